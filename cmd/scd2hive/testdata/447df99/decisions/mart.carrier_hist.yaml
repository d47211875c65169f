# Decisions for one load, kept by scd2hive. You may edit this file, and your comments stay.

version: 1
target: mart.carrier_hist
confirmed: true
fingerprint:
  steps: dcf30ff014cde854
  source: f3e5e232
  columns:
    active: 537d7a7d
    carrier_code: e2e0b2be
    carrier_name: 1b7318d8
    rating: de79e64c
    valid_from: ab52f80e
    valid_to: 257da6ba
