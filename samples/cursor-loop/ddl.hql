-- Creates the tables of club.member_dim that are missing, and drops nothing.
-- Written by scd2hive from load_members.
-- Status: ready
-- Run:    beeline -f ddl.hql

create database if not exists club;

create table if not exists club.member_dim (
  member_key  bigint,
  member_no   int,
  plan_code   string,
  home_branch string,
  phone       string,
  version_no  int,
  valid_from  timestamp,
  valid_until timestamp,
  current_yn  string
)
stored as parquet tblproperties ('transactional' = 'false');

-- Each load is built here before it is published. After a broken publish this is the only whole copy.
create table if not exists club.member_dim_tmp like club.member_dim tblproperties ('transactional' = 'false');

-- One row that describes the last load to pass its guards.
create table if not exists club.member_dim_tmp_seal (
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
create table if not exists club.member_dim_tmp_undo stored as parquet tblproperties ('transactional' = 'false') as
select t.member_key, t.member_no, t.plan_code, t.home_branch, t.phone, t.version_no, t.valid_from, t.valid_until, t.current_yn,
       cast(null as string) as scd_row, cast(null as string) as scd_run, cast(null as string) as scd_result, cast(null as bigint) as scd_kept_rows,
       cast(null as bigint) as scd_current_rows, cast(null as decimal(38,0)) as scd_highest_key from club.member_dim t where false;
create table if not exists club.member_dim_tmp_runs (run string, finished_at timestamp, rows_read bigint, new_keys bigint, changed bigint, deleted bigint,
  closed bigint, overwritten bigint, unchanged bigint, previous_rows bigint) stored as parquet tblproperties ('transactional' = 'false');
