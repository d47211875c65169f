-- Creates the tables of edw.dim_store that are missing, and drops nothing.
-- Written by scd2hive from dim_store_scd2.
-- Status: ready
-- Run:    beeline -f ddl.hql

create database if not exists edw;

create table if not exists edw.dim_store (
  store_sk   bigint,
  store_no   string,
  store_name string,
  channel    string,
  region     string,
  start_dt   date,
  end_dt     date,
  is_current int,
  loaded_at  timestamp,
  changed_at timestamp
)
stored as parquet tblproperties ('transactional' = 'false');

-- Each load is built here before it is published. After a broken publish this is the only whole copy.
create table if not exists edw.dim_store_tmp like edw.dim_store tblproperties ('transactional' = 'false');

-- One row that describes the last load to pass its guards.
create table if not exists edw.dim_store_tmp_seal (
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
create table if not exists edw.dim_store_tmp_undo stored as parquet tblproperties ('transactional' = 'false') as
select t.store_sk, t.store_no, t.store_name, t.channel, t.region, t.start_dt, t.end_dt, t.is_current, t.loaded_at, t.changed_at,
       cast(null as string) as scd_row, cast(null as string) as scd_run, cast(null as string) as scd_result, cast(null as bigint) as scd_kept_rows,
       cast(null as bigint) as scd_current_rows, cast(null as decimal(38,0)) as scd_highest_key from edw.dim_store t where false;
create table if not exists edw.dim_store_tmp_runs (run string, finished_at timestamp, rows_read bigint, new_keys bigint, changed bigint, deleted bigint,
  closed bigint, overwritten bigint, unchanged bigint, previous_rows bigint) stored as parquet tblproperties ('transactional' = 'false');
