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
stored as parquet tblproperties ('transactional' = 'false');

-- Each load is built here before it is published. After a broken publish this is the only whole copy.
create table if not exists ins.policy_dim_tmp like ins.policy_dim tblproperties ('transactional' = 'false');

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
stored as parquet tblproperties ('transactional' = 'false');

-- The rows that the last run changed, for a rerun, and a record of every run.
create table if not exists ins.policy_dim_tmp_undo stored as parquet tblproperties ('transactional' = 'false') as
select t.policy_id, t.policy_no, t.product, t.premium, t.broker_code, t.row_from, t.row_to, t.created_on, cast(null as string) as scd_row,
       cast(null as string) as scd_run, cast(null as string) as scd_result, cast(null as bigint) as scd_kept_rows,
       cast(null as bigint) as scd_current_rows, cast(null as decimal(38,0)) as scd_highest_key from ins.policy_dim t where false;
create table if not exists ins.policy_dim_tmp_runs (run string, finished_at timestamp, rows_read bigint, new_keys bigint, changed bigint, deleted bigint,
  closed bigint, overwritten bigint, unchanged bigint, previous_rows bigint) stored as parquet tblproperties ('transactional' = 'false');
