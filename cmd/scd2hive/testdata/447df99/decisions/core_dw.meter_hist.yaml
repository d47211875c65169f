# Decisions for one load, kept by scd2hive. You may edit this file, and your comments stay.

version: 1
target: core_dw.meter_hist
confirmed: true
fingerprint:
  steps: a0ebee5b4df3910b
  source: c50d3ecd
  columns:
    from_ts: be9e19a2
    meter_id: fa327759
    meter_sk: 68838cef
    site: 45b10f4b
    tariff: 32a17063
    to_ts: c8c5c349
