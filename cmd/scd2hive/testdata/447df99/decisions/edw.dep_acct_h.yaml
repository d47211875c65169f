# Decisions for one load, kept by scd2hive. You may edit this file, and your comments stay.

version: 1
target: edw.dep_acct_h
confirmed: true
fingerprint:
  steps: 0b197c4983311aeb
  source: 4cf210aa
  columns:
    acct_no: 522eaabd
    bal: 4a1a1c60
    branch_no: 462b539b
    ccy: 6aa21875
    end_dt: 4658c6e9
    start_dt: 283d68ae
