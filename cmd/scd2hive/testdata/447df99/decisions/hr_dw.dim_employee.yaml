# Decisions for one load, kept by scd2hive. You may edit this file, and your comments stay.

version: 1
target: hr_dw.dim_employee
confirmed: true
fingerprint:
  steps: 1acf15345c39dbcc
  source: 076340eb
  columns:
    active_ind: 9807908b
    begin_ts: 76ad70cd
    dept_code: 473f82ba
    emp_name: 83a9d5e5
    emp_no: da87fe45
    emp_sk: c7a217b0
    end_ts: 27922b42
    salary: 31cbe191
