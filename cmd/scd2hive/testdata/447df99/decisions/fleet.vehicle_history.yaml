# Decisions for one load, kept by scd2hive. You may edit this file, and your comments stay.

version: 1
target: fleet.vehicle_history
confirmed: true
fingerprint:
  steps: eff63b5e66eb8b7e
  source: aa6869f8
  columns:
    date_from: c6bd58a2
    date_to: 6f13e564
    depot: a60af099
    history_id: 664de04c
    max_load_kg: 56ef2654
    vin: 9193685f
