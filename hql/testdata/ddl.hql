-- Creates the tables of dw.customer that are missing, and drops nothing.
-- Written by scd2hive from load.sql.
-- Status: ready
-- Run:    beeline -f ddl.hql

create database if not exists dw;

create table if not exists dw.customer (
  sk         bigint,
  id         int comment 'the customer\047s number\073 never reused',
  name       string,
  city       string,
  start_dt   date,
  end_dt     date,
  flag       int,
  changed_at timestamp
)
stored as parquet tblproperties ('transactional' = 'false');

-- Each load is built here before it is published. After a broken publish this is the only whole copy.
create table if not exists dw.customer_tmp like dw.customer tblproperties ('transactional' = 'false');

-- One row that describes the last load to pass its guards.
create table if not exists dw.customer_tmp_seal (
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
create table if not exists dw.customer_tmp_undo stored as parquet tblproperties ('transactional' = 'false') as
select t.sk, t.id, t.name, t.city, t.start_dt, t.end_dt, t.flag, t.changed_at, cast(null as string) as scd_row, cast(null as string) as scd_run,
       cast(null as string) as scd_result, cast(null as bigint) as scd_kept_rows, cast(null as bigint) as scd_current_rows,
       cast(null as decimal(38,0)) as scd_highest_key from dw.customer t where false;
create table if not exists dw.customer_tmp_runs (run string, finished_at timestamp, rows_read bigint, new_keys bigint, changed bigint, deleted bigint,
  closed bigint, overwritten bigint, unchanged bigint, previous_rows bigint) stored as parquet tblproperties ('transactional' = 'false');

-- The table as it was before the last load.
create table if not exists dw.customer_prev like dw.customer tblproperties ('transactional' = 'false');
