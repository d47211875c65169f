-- Creates the tables of run.hql that are missing, and drops nothing.
-- Written by scd2hive from load_trips.
-- Status: ready
-- Run:    beeline -f ddl.hql

create database if not exists cycle_dw;

create table if not exists cycle_dw.f_trip (
  trip_id    bigint,
  trip_day   timestamp,
  dock_sk    bigint,
  rider_sk   bigint,
  zone       string,
  pass_code  string,
  minutes    bigint,
  fare_cents bigint
)
stored as parquet tblproperties ('transactional' = 'false');

-- The new rows of cycle_dw.f_trip, until they are published.
create table if not exists cycle_dw.job_load_trips__steps_next_f_trip like cycle_dw.f_trip tblproperties ('transactional' = 'false');

-- cycle_dw.f_trip as it was before the last run, as far as a rerun needs it.
create table if not exists cycle_dw.job_load_trips__steps_prev_f_trip like cycle_dw.f_trip tblproperties ('transactional' = 'false');

-- What each run has done to each table. Rows are only ever added.
create table if not exists cycle_dw.job_load_trips__steps_seal (
  table_name     string,
  entry          bigint,
  run            string,
  state          string,
  rows_before    bigint,
  rows_after     bigint,
  before_run     bigint comment 'fingerprint of the table before the first attempt at the run',
  before_attempt bigint comment 'before the last attempt',
  after_run      bigint comment 'once the run is published',
  of_prev        bigint comment 'of the copy of the old rows',
  of_next        bigint comment 'of the new rows',
  of_appended    bigint comment 'of the text of appended rows'
)
stored as parquet tblproperties ('transactional' = 'false');
