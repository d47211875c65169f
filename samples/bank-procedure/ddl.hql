-- Creates the tables of edw.dep_acct_h that are missing, and drops nothing.
-- Written by scd2hive from p_dep_acct_h.
-- Status: ready
-- Run:    beeline -f ddl.hql

create database if not exists edw;

create table if not exists edw.dep_acct_h (
  acct_no   string,
  ccy       string,
  branch_no string,
  bal       decimal(18,2),
  start_dt  string,
  end_dt    string
)
stored as parquet
tblproperties ('transactional' = 'false');

-- Each load is built here before it is published. After a broken publish this is the only whole copy.
create table if not exists edw.dep_acct_h_tmp like edw.dep_acct_h
tblproperties ('transactional' = 'false');

-- One row that describes the last load to pass its guards.
create table if not exists edw.dep_acct_h_tmp_seal (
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
