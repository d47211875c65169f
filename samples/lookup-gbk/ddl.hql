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
stored as parquet
tblproperties ('transactional' = 'false');

-- Each load is built here before it is published. After a broken publish this is the only whole copy.
create table if not exists edw.dim_store_tmp like edw.dim_store
tblproperties ('transactional' = 'false');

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
stored as parquet
tblproperties ('transactional' = 'false');
