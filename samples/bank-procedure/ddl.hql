-- Creates the tables of edw.dep_acct_h that are missing, and drops nothing.
-- Written by scd2hive from p_dep_acct_h.
-- Status: ready
-- Run:    beeline -f ddl.hql

create database if not exists edw;

create table if not exists edw.dep_acct_h (
  acct_no   string,
  ccy       string,
  branch_no string,
  bal       decimal(18,2),
  start_dt  string,
  end_dt    string
)
-- Text below: 存款账户历史拉链表
comment '\u5B58\u6B3E\u8D26\u6237\u5386\u53F2\u62C9\u94FE\u8868'
stored as parquet tblproperties ('transactional' = 'false');

-- Each load is built here before it is published. After a broken publish this is the only whole copy.
create table if not exists edw.dep_acct_h_tmp like edw.dep_acct_h tblproperties ('transactional' = 'false');

-- One row that describes the last load to pass its guards.
create table if not exists edw.dep_acct_h_tmp_seal (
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
create table if not exists edw.dep_acct_h_tmp_undo stored as parquet tblproperties ('transactional' = 'false') as
select t.acct_no, t.ccy, t.branch_no, t.bal, t.start_dt, t.end_dt, cast(null as string) as scd_row, cast(null as string) as scd_run,
       cast(null as string) as scd_result, cast(null as bigint) as scd_kept_rows, cast(null as bigint) as scd_current_rows
from edw.dep_acct_h t where false;
create table if not exists edw.dep_acct_h_tmp_runs (run string, finished_at timestamp, rows_read bigint, new_keys bigint, changed bigint, deleted bigint,
  closed bigint, overwritten bigint, unchanged bigint, previous_rows bigint) stored as parquet tblproperties ('transactional' = 'false');
