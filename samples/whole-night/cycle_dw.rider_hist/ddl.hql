-- Creates the tables of cycle_dw.rider_hist that are missing, and drops nothing.
-- Written by scd2hive from rider_history.
-- Status: ready
-- Run:    beeline -f ddl.hql

create database if not exists cycle_dw;

create table if not exists cycle_dw.rider_hist (
  rider_sk   bigint,
  rider_id   bigint,
  pass_code  string,
  valid_from timestamp,
  valid_to   timestamp,
  is_current string
)
stored as parquet tblproperties ('transactional' = 'false');

-- Each load is built here before it is published. After a broken publish this is the only whole copy.
create table if not exists cycle_dw.rider_hist_tmp like cycle_dw.rider_hist tblproperties ('transactional' = 'false');

-- One row that describes the last load to pass its guards.
create table if not exists cycle_dw.rider_hist_tmp_seal (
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
create table if not exists cycle_dw.rider_hist_tmp_undo stored as parquet tblproperties ('transactional' = 'false') as
select t.rider_sk, t.rider_id, t.pass_code, t.valid_from, t.valid_to, t.is_current, cast(null as string) as scd_row, cast(null as string) as scd_run,
       cast(null as string) as scd_result, cast(null as bigint) as scd_kept_rows, cast(null as bigint) as scd_current_rows,
       cast(null as decimal(38,0)) as scd_highest_key from cycle_dw.rider_hist t where false;
create table if not exists cycle_dw.rider_hist_tmp_runs (run string, finished_at timestamp, rows_read bigint, new_keys bigint, changed bigint,
  deleted bigint, closed bigint, overwritten bigint, unchanged bigint, previous_rows bigint) stored as parquet tblproperties ('transactional' = 'false');
