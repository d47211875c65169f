-- Creates the tables of dwd.outlet_zip that are missing, and drops nothing.
-- Written by scd2hive from load_outlets.
-- Status: ready
-- Run:    beeline -f ddl.hql

create database if not exists dwd;

create table if not exists dwd.outlet_zip (
  sk         bigint,
  outlet_no  string,
  `网点名称` string,
  `城市`     string,
  grade      int,
  channel    string,
  start_date timestamp,
  end_date   timestamp,
  `是否有效` int,
  load_ts    timestamp,
  last_ts    timestamp
)
stored as parquet
tblproperties ('transactional' = 'false');

-- Each load is built here before it is published. After a broken publish this is the only whole copy.
create table if not exists dwd.outlet_zip_tmp like dwd.outlet_zip
tblproperties ('transactional' = 'false');

-- One row that describes the last load to pass its guards.
create table if not exists dwd.outlet_zip_tmp_seal (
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
