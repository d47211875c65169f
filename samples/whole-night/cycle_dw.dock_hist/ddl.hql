-- Creates the tables of cycle_dw.dock_hist that are missing, and drops nothing.
-- Written by scd2hive from dock_history.
-- Status: ready
-- Run:    beeline -f ddl.hql

create database if not exists cycle_dw;

create table if not exists cycle_dw.dock_hist (
  dock_sk    bigint,
  dock_code  string,
  zone       string,
  valid_from timestamp,
  valid_to   timestamp
)
stored as parquet
tblproperties ('transactional' = 'false');

-- Each load is built here before it is published. After a broken publish this is the only whole copy.
create table if not exists cycle_dw.dock_hist_tmp like cycle_dw.dock_hist tblproperties ('transactional' = 'false');

-- One row that describes the last load to pass its guards.
create table if not exists cycle_dw.dock_hist_tmp_seal (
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
