-- Creates the tables of proc_dw.dim_supplier that are missing, and drops nothing.
-- Written by scd2hive from load_suppliers.
-- Status: ready
-- Run:    beeline -f ddl.hql

create database if not exists proc_dw;

create table if not exists proc_dw.dim_supplier (
  supplier_key  bigint,
  supplier_id   int,
  supplier_name string,
  country       string,
  payment_days  int,
  eff_date      timestamp,
  exp_date      timestamp,
  row_status    string
)
stored as parquet tblproperties ('transactional' = 'false');

-- Each load is built here before it is published. After a broken publish this is the only whole copy.
create table if not exists proc_dw.dim_supplier_tmp like proc_dw.dim_supplier tblproperties ('transactional' = 'false');

-- One row that describes the last load to pass its guards.
create table if not exists proc_dw.dim_supplier_tmp_seal (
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
create table if not exists proc_dw.dim_supplier_tmp_undo stored as parquet tblproperties ('transactional' = 'false') as
select t.supplier_key, t.supplier_id, t.supplier_name, t.country, t.payment_days, t.eff_date, t.exp_date, t.row_status, cast(null as string) as scd_row,
       cast(null as string) as scd_run, cast(null as string) as scd_result, cast(null as bigint) as scd_kept_rows,
       cast(null as bigint) as scd_current_rows, cast(null as decimal(38,0)) as scd_highest_key from proc_dw.dim_supplier t where false;
create table if not exists proc_dw.dim_supplier_tmp_runs (run string, finished_at timestamp, rows_read bigint, new_keys bigint, changed bigint,
  deleted bigint, closed bigint, overwritten bigint, unchanged bigint, previous_rows bigint) stored as parquet tblproperties ('transactional' = 'false');
