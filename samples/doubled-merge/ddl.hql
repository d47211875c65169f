-- Creates the tables of hr_dw.dim_employee that are missing, and drops nothing.
-- Written by scd2hive from merge_employees.
-- Status: ready
-- Run:    beeline -f ddl.hql

create database if not exists hr_dw;

create table if not exists hr_dw.dim_employee (
  emp_sk     bigint,
  emp_no     int,
  emp_name   string,
  dept_code  string,
  salary     decimal(9,2),
  begin_ts   timestamp,
  end_ts     timestamp,
  active_ind int
)
stored as parquet tblproperties ('transactional' = 'false');

-- Each load is built here before it is published. After a broken publish this is the only whole copy.
create table if not exists hr_dw.dim_employee_tmp like hr_dw.dim_employee tblproperties ('transactional' = 'false');

-- One row that describes the last load to pass its guards.
create table if not exists hr_dw.dim_employee_tmp_seal (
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
create table if not exists hr_dw.dim_employee_tmp_undo stored as parquet tblproperties ('transactional' = 'false') as
select t.emp_sk, t.emp_no, t.emp_name, t.dept_code, t.salary, t.begin_ts, t.end_ts, t.active_ind, cast(null as string) as scd_row,
       cast(null as string) as scd_run, cast(null as string) as scd_result, cast(null as bigint) as scd_kept_rows,
       cast(null as bigint) as scd_current_rows, cast(null as decimal(38,0)) as scd_highest_key from hr_dw.dim_employee t where false;
create table if not exists hr_dw.dim_employee_tmp_runs (run string, finished_at timestamp, rows_read bigint, new_keys bigint, changed bigint,
  deleted bigint, closed bigint, overwritten bigint, unchanged bigint, previous_rows bigint) stored as parquet tblproperties ('transactional' = 'false');
