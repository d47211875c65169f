-- Creates the tables of run.hql that are missing, and drops nothing.
-- Written by scd2hive from total_riders.
-- Status: ready
-- Run:    beeline -f ddl.hql

create database if not exists cycle_dw;

create table if not exists cycle_dw.rider_total (
  rider_id bigint,
  trips    bigint,
  minutes  bigint
)
stored as parquet tblproperties ('transactional' = 'false');
