-- Creates the tables of mart.carrier_hist that are missing, and drops nothing.
-- Written by scd2hive from carrier_history.
-- Status: ready
-- Run:    beeline -f ddl.hql

create database if not exists mart;

create table if not exists mart.carrier_hist (
  carrier_code string,
  valid_from   date,
  valid_to     date,
  carrier_name string,
  rating       bigint,
  active       string
)
stored as parquet tblproperties ('transactional' = 'false');

-- Each load is built here before it is published. After a broken publish this is the only whole copy.
create table if not exists mart.carrier_hist_tmp like mart.carrier_hist tblproperties ('transactional' = 'false');

-- One row that describes the last load to pass its guards.
create table if not exists mart.carrier_hist_tmp_seal (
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
create table if not exists mart.carrier_hist_tmp_undo stored as parquet tblproperties ('transactional' = 'false') as
select t.carrier_code, t.valid_from, t.valid_to, t.carrier_name, t.rating, t.active, cast(null as string) as scd_row, cast(null as string) as scd_run,
       cast(null as string) as scd_result, cast(null as bigint) as scd_kept_rows, cast(null as bigint) as scd_current_rows
from mart.carrier_hist t where false;
create table if not exists mart.carrier_hist_tmp_runs (run string, finished_at timestamp, rows_read bigint, new_keys bigint, changed bigint,
  deleted bigint, closed bigint, overwritten bigint, unchanged bigint, previous_rows bigint) stored as parquet tblproperties ('transactional' = 'false');
