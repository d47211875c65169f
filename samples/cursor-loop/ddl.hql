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
stored as parquet
tblproperties ('transactional' = 'false');

-- Each load is built here before it is published. After a broken publish this is the only whole copy.
create table if not exists club.member_dim_tmp like club.member_dim
tblproperties ('transactional' = 'false');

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
stored as parquet
tblproperties ('transactional' = 'false');
