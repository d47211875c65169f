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
stored as parquet
tblproperties ('transactional' = 'false');

-- Each load is built here before it is published. After a broken publish this is the only whole copy.
create table if not exists proc_dw.dim_supplier_tmp like proc_dw.dim_supplier
tblproperties ('transactional' = 'false');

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
stored as parquet
tblproperties ('transactional' = 'false');
