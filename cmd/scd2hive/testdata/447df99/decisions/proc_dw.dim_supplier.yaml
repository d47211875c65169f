# Decisions for one load, kept by scd2hive. You may edit this file, and your comments stay.

version: 1
target: proc_dw.dim_supplier
confirmed: true
fingerprint:
  steps: ee36bf0a483d3c21
  source: f9e8ffa8
  columns:
    country: f3783b01
    eff_date: 2dc94f5d
    exp_date: 46c797c0
    payment_days: ba457a23
    row_status: 6d3d9843
    supplier_id: ba634906
    supplier_key: 932061aa
    supplier_name: 20378ed9
