-- Creates the tables of dw.dim_customer that are missing, and drops nothing.
-- Written by scd2hive from load_customer.
-- Status: ready
-- Run:    beeline -f ddl.hql

create database if not exists dw;

create table if not exists dw.dim_customer (
  customer_sk bigint,
  customer_no bigint,
  full_name   string,
  city        string,
  tier        string,
  email       string comment 'As it was when the version began\073 not tracked',
  start_dt    timestamp,
  end_dt      timestamp,
  is_current  string
)
stored as parquet tblproperties ('transactional' = 'false');

-- Each load is built here before it is published. After a broken publish this is the only whole copy.
create table if not exists dw.dim_customer_tmp like dw.dim_customer tblproperties ('transactional' = 'false');

-- One row that describes the last load to pass its guards.
create table if not exists dw.dim_customer_tmp_seal (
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
create table if not exists dw.dim_customer_tmp_undo stored as parquet tblproperties ('transactional' = 'false') as
select t.customer_sk, t.customer_no, t.full_name, t.city, t.tier, t.email, t.start_dt, t.end_dt, t.is_current, cast(null as string) as scd_row,
       cast(null as string) as scd_run, cast(null as string) as scd_result, cast(null as bigint) as scd_kept_rows,
       cast(null as bigint) as scd_current_rows, cast(null as decimal(38,0)) as scd_highest_key from dw.dim_customer t where false;
create table if not exists dw.dim_customer_tmp_runs (run string, finished_at timestamp, rows_read bigint, new_keys bigint, changed bigint, deleted bigint,
  closed bigint, overwritten bigint, unchanged bigint, previous_rows bigint) stored as parquet tblproperties ('transactional' = 'false');
