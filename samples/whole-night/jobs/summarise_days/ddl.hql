-- Creates the tables of run.hql that are missing, and drops nothing.
-- Written by scd2hive from summarise_days.
-- Status: ready
-- Run:    beeline -f ddl.hql

create database if not exists cycle_dw;

create table if not exists cycle_dw.day_summary (
  trip_day   timestamp,
  zone       string,
  trips      bigint,
  fare_cents bigint
)
stored as parquet tblproperties ('transactional' = 'false');

-- The new rows of cycle_dw.day_summary, until they are published.
create table if not exists cycle_dw.job_summarise_days__steps_next_day_summary like cycle_dw.day_summary tblproperties ('transactional' = 'false');

-- cycle_dw.day_summary as it was before the last run, as far as a rerun needs it.
create table if not exists cycle_dw.job_summarise_days__steps_prev_day_summary like cycle_dw.day_summary tblproperties ('transactional' = 'false');

-- What each run has done to each table. Rows are only ever added.
create table if not exists cycle_dw.job_summarise_days__steps_seal (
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
