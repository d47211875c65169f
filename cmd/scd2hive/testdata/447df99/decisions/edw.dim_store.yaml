# Decisions for one load, kept by scd2hive. You may edit this file, and your comments stay.

version: 1
target: edw.dim_store
confirmed: true
fingerprint:
  steps: ed0be54a5000fdb4
  source: 115de278
  columns:
    changed_at: "32291429"
    channel: d3a724eb
    end_dt: 257da6ba
    is_current: 04845c4f
    loaded_at: "32291429"
    region: 097b3abe
    start_dt: 43b41f2b
    store_name: aec6037d
    store_no: 21eedd7c
    store_sk: b98e9052
