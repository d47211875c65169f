-- Creates the tables of dwd.outlet_zip that are missing, and drops nothing.
-- Written by scd2hive from load_outlets.
-- Status: ready
-- Run:    beeline -f ddl.hql

select case
-- Text below: 网
         when '网 ' <> '\u7F51 '
           then concat('STOP bad-encoding: the client does not read this file as UTF-8, which its names need. Run it with LC_ALL=C.UTF-8 or another ',
             'such locale.')
         else 'ok'
       end as verdict;
select assert_true(max(g.verdict) = 'ok') as passed
from (select case
-- Text below: 网
           when '网 ' <> '\u7F51 '
             then concat('STOP bad-encoding: the client does not read this file as UTF-8, which its names need. Run it with LC_ALL=C.UTF-8 or another ',
               'such locale.')
           else 'ok'
         end as verdict) g;

create database if not exists dwd;

create table if not exists dwd.outlet_zip (
-- Text below: 代理键
  sk         bigint comment '\u4EE3\u7406\u952E',
  outlet_no  string,
  `网点名称` string,
  `城市`     string,
  grade      int,
  channel    string,
  start_date timestamp,
  end_date   timestamp,
  `是否有效` int,
  load_ts    timestamp,
  last_ts    timestamp
)
-- Text below: 网点拉链表
comment '\u7F51\u70B9\u62C9\u94FE\u8868'
stored as parquet tblproperties ('transactional' = 'false');

-- Each load is built here before it is published. After a broken publish this is the only whole copy.
create table if not exists dwd.outlet_zip_tmp like dwd.outlet_zip tblproperties ('transactional' = 'false');

-- One row that describes the last load to pass its guards.
create table if not exists dwd.outlet_zip_tmp_seal (
  run                string,
  rows_before        bigint,
  fingerprint_before string,
  rows_after         bigint,
  fingerprint_after  string,
  is_rerun           boolean,
  highest_before_run decimal(38,0)
)
stored as parquet tblproperties ('transactional' = 'false');

-- The rows that the last run changed, for a rerun, and a record of every run.
create table if not exists dwd.outlet_zip_tmp_undo stored as parquet tblproperties ('transactional' = 'false') as
select t.sk, t.outlet_no, t.`网点名称`, t.`城市`, t.grade, t.channel, t.start_date, t.end_date, t.`是否有效`, t.load_ts, t.last_ts,
       cast(null as string) as scd_row, cast(null as string) as scd_run, cast(null as string) as scd_result, cast(null as bigint) as scd_kept_rows,
       cast(null as bigint) as scd_current_rows, cast(null as decimal(38,0)) as scd_highest_key from dwd.outlet_zip t where false;
create table if not exists dwd.outlet_zip_tmp_runs (run string, finished_at timestamp, rows_read bigint, new_keys bigint, changed bigint, deleted bigint,
  closed bigint, overwritten bigint, unchanged bigint, previous_rows bigint) stored as parquet tblproperties ('transactional' = 'false');
