# Decisions for one load, kept by scd2hive. You may edit this file, and your comments stay.

version: 1
target: dw.dim_customer
confirmed: true
fingerprint:
  steps: 9d89c297a38a7d7c
  source: 4bea239c
  columns:
    city: bbddf337
    customer_no: 0749f3e0
    customer_sk: 34f19c87
    email: fbf71842
    end_dt: 46c797c0
    full_name: 6d099154
    is_current: 537d7a7d
    start_dt: 2dc94f5d
    tier: 1806260a
