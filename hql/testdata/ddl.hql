-- Creates the tables of dw.customer that are missing, and drops nothing.
-- Written by scd2hive from load.sql.
-- Status: ready
-- Run:    beeline -f ddl.hql

create database if not exists dw;

create table if not exists dw.customer (
  sk         bigint,
  id         int comment 'the customer\047s number\073 never reused',
  name       string,
  city       string,
  start_dt   date,
  end_dt     date,
  flag       int,
  changed_at timestamp
)
stored as parquet
tblproperties ('transactional' = 'false');

-- Each load is built here before it is published. After a broken publish this is the only whole copy.
create table if not exists dw.customer_tmp like dw.customer tblproperties ('transactional' = 'false');

-- One row that describes the last load to pass its guards.
create table if not exists dw.customer_tmp_seal (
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

-- The table as it was before the last load.
create table if not exists dw.customer_prev like dw.customer tblproperties ('transactional' = 'false');
