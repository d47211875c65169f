-- Creates the tables of ins.policy_dim that are missing, and drops nothing.
-- Written by scd2hive from policy_etl.find_changes, policy_etl.close_versions, policy_etl.open_versions.
-- Status: ready
-- Run:    beeline -f ddl.hql

create database if not exists ins;

create table if not exists ins.policy_dim (
  policy_id   bigint,
  policy_no   string,
  product     string,
  premium     decimal(11,2),
  broker_code string,
  row_from    timestamp,
  row_to      timestamp,
  created_on  timestamp
)
stored as parquet
tblproperties ('transactional' = 'false');

-- Each load is built here before it is published. After a broken publish this is the only whole copy.
create table if not exists ins.policy_dim_tmp like ins.policy_dim
tblproperties ('transactional' = 'false');

-- One row that describes the last load to pass its guards.
create table if not exists ins.policy_dim_tmp_seal (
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
