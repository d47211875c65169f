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
stored as parquet
tblproperties ('transactional' = 'false');

-- Each load is built here before it is published. After a broken publish this is the only whole copy.
create table if not exists hr_dw.dim_employee_tmp like hr_dw.dim_employee
tblproperties ('transactional' = 'false');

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
stored as parquet
tblproperties ('transactional' = 'false');
