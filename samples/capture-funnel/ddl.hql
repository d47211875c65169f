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
stored as parquet
tblproperties ('transactional' = 'false');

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
stored as parquet
tblproperties ('transactional' = 'false');
