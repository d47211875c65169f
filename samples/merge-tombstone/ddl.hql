-- Creates the tables of acq.terminal_hist that are missing, and drops nothing.
-- Written by scd2hive from load_terminals.
-- Status: ready
-- Run:    beeline -f ddl.hql

create database if not exists acq;

create table if not exists acq.terminal_hist (
  terminal_id    string,
  terminal_type  string,
  address        string,
  effective_from timestamp,
  effective_to   timestamp,
  deleted_flg    string
)
stored as parquet tblproperties ('transactional' = 'false');

-- Each load is built here before it is published. After a broken publish this is the only whole copy.
create table if not exists acq.terminal_hist_tmp like acq.terminal_hist tblproperties ('transactional' = 'false');

-- One row that describes the last load to pass its guards.
create table if not exists acq.terminal_hist_tmp_seal (
  run                string,
  rows_before        bigint,
  fingerprint_before string,
  rows_after         bigint,
  fingerprint_after  string,
  is_rerun           boolean,
  highest_before_run decimal(38,0)
)
stored as parquet tblproperties ('transactional' = 'false');

-- The rows that the last run changed, for a rerun, and a record of every run.
create table if not exists acq.terminal_hist_tmp_undo stored as parquet tblproperties ('transactional' = 'false') as
select t.terminal_id, t.terminal_type, t.address, t.effective_from, t.effective_to, t.deleted_flg, cast(null as string) as scd_row,
       cast(null as string) as scd_run, cast(null as string) as scd_result, cast(null as bigint) as scd_kept_rows,
       cast(null as bigint) as scd_current_rows from acq.terminal_hist t where false;
create table if not exists acq.terminal_hist_tmp_runs (run string, finished_at timestamp, rows_read bigint, new_keys bigint, changed bigint,
  deleted bigint, closed bigint, overwritten bigint, unchanged bigint, previous_rows bigint) stored as parquet tblproperties ('transactional' = 'false');
