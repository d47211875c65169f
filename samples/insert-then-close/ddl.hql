-- Creates the tables of fleet.vehicle_history that are missing, and drops nothing.
-- Written by scd2hive from vehicle_history.
-- Status: ready
-- Run:    beeline -f ddl.hql

create database if not exists fleet;

create table if not exists fleet.vehicle_history (
  history_id  bigint,
  vin         string,
  depot       string,
  max_load_kg int,
  date_from   timestamp,
  date_to     timestamp
)
stored as parquet
tblproperties ('transactional' = 'false');

-- Each load is built here before it is published. After a broken publish this is the only whole copy.
create table if not exists fleet.vehicle_history_tmp like fleet.vehicle_history
tblproperties ('transactional' = 'false');

-- One row that describes the last load to pass its guards.
create table if not exists fleet.vehicle_history_tmp_seal (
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
