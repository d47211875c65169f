-- Creates the tables of load.hql that are missing, and drops nothing.
-- Written by scd2hive from load_rates.
-- Status: ready
-- Run:    beeline -f ddl.hql

create database if not exists fx;

create table if not exists fx.rate_hist (
  rate_key   bigint,
  currency   string,
  rate       decimal(12,4),
  valid_from timestamp,
  valid_to   timestamp
)
stored as parquet tblproperties ('transactional' = 'false');

-- The new rows of fx.rate_hist, until they are published.
create table if not exists fx.rate_hist__steps_next like fx.rate_hist tblproperties ('transactional' = 'false');

-- fx.rate_hist as it was before the last run, as far as a rerun needs it.
create table if not exists fx.rate_hist__steps_prev like fx.rate_hist tblproperties ('transactional' = 'false');

create table if not exists rate_hist_seq_last (
  last_number decimal(28,0)
)
stored as parquet tblproperties ('transactional' = 'false');

-- The new rows of rate_hist_seq_last, until they are published.
create table if not exists fx.rate_hist__steps_next_rate_hist_seq_last like rate_hist_seq_last tblproperties ('transactional' = 'false');

-- rate_hist_seq_last as it was before the last run, as far as a rerun needs it.
create table if not exists fx.rate_hist__steps_prev_rate_hist_seq_last like rate_hist_seq_last tblproperties ('transactional' = 'false');

-- What each run has done to each table. Rows are only ever added.
create table if not exists fx.rate_hist__steps_seal (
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
