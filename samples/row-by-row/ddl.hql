-- Creates the tables of load.hql that are missing, and drops nothing.
-- Written by scd2hive from load_books.
-- Status: ready
-- Run:    beeline -f ddl.hql

create database if not exists lib;

create table if not exists lib.book_hist (
  book_key   bigint,
  isbn       string,
  room       string,
  valid_from timestamp,
  valid_to   timestamp
)
stored as parquet tblproperties ('transactional' = 'false');

-- The new rows of lib.book_hist, until they are published.
create table if not exists lib.book_hist__steps_next like lib.book_hist tblproperties ('transactional' = 'false');

-- lib.book_hist as it was before the last run, as far as a rerun needs it.
create table if not exists lib.book_hist__steps_prev like lib.book_hist tblproperties ('transactional' = 'false');

create table if not exists book_seq_last (
  last_number decimal(28,0)
)
stored as parquet tblproperties ('transactional' = 'false');

-- The new rows of book_seq_last, until they are published.
create table if not exists lib.book_hist__steps_next_book_seq_last like book_seq_last tblproperties ('transactional' = 'false');

-- book_seq_last as it was before the last run, as far as a rerun needs it.
create table if not exists lib.book_hist__steps_prev_book_seq_last like book_seq_last tblproperties ('transactional' = 'false');

-- What each run has done to each table. Rows are only ever added.
create table if not exists lib.book_hist__steps_seal (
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
