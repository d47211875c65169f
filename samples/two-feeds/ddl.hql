-- Creates the tables of load.hql that are missing, and drops nothing.
-- Written by scd2hive from load_brokers.
-- Status: ready
-- Run:    beeline -f ddl.hql

create database if not exists ins;

create table if not exists ins.broker_hist (
  channel    string,
  broker_no  int,
  name       string,
  region     string,
  valid_from timestamp,
  valid_to   timestamp
)
stored as parquet tblproperties ('transactional' = 'false');

-- The new rows of ins.broker_hist, until they are published.
create table if not exists ins.broker_hist__steps_next like ins.broker_hist tblproperties ('transactional' = 'false');

-- ins.broker_hist as it was before the last run, as far as a rerun needs it.
create table if not exists ins.broker_hist__steps_prev like ins.broker_hist tblproperties ('transactional' = 'false');

-- What each run has done to each table. Rows are only ever added.
create table if not exists ins.broker_hist__steps_seal (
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
