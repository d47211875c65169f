-- Creates the tables of leasing.van_hist that are missing, and drops nothing.
-- Written by scd2hive from van_history.
-- Status: ready
-- Run:    beeline -f ddl.hql

create database if not exists leasing;

create table if not exists leasing.van_hist (
  van_sk   bigint,
  plate    string,
  depot    string,
  seats    bigint,
  from_day date,
  to_day   date,
  latest   string
)
stored as parquet tblproperties ('transactional' = 'false');

-- Each load is built here before it is published. After a broken publish this is the only whole copy.
create table if not exists leasing.van_hist_tmp like leasing.van_hist tblproperties ('transactional' = 'false');

-- One row that describes the last load to pass its guards.
create table if not exists leasing.van_hist_tmp_seal (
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
create table if not exists leasing.van_hist_tmp_undo stored as parquet tblproperties ('transactional' = 'false') as
select t.van_sk, t.plate, t.depot, t.seats, t.from_day, t.to_day, t.latest, cast(null as string) as scd_row, cast(null as string) as scd_run,
       cast(null as string) as scd_result, cast(null as bigint) as scd_kept_rows, cast(null as bigint) as scd_current_rows,
       cast(null as decimal(38,0)) as scd_highest_key from leasing.van_hist t where false;
create table if not exists leasing.van_hist_tmp_runs (run string, finished_at timestamp, rows_read bigint, new_keys bigint, changed bigint,
  deleted bigint, closed bigint, overwritten bigint, unchanged bigint, previous_rows bigint) stored as parquet tblproperties ('transactional' = 'false');
