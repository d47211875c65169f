-- Creates the tables of run.hql that are missing, and drops nothing.
-- Written by scd2hive from stage_trips.
-- Status: ready
-- Run:    beeline -f ddl.hql

create database if not exists cycle_dw;

create table if not exists cycle_dw.stg_trip (
  trip_id    bigint,
  rider_id   bigint,
  dock_code  string,
  trip_day   timestamp,
  minutes    bigint,
  changed_at timestamp
)
stored as parquet tblproperties ('transactional' = 'false');
