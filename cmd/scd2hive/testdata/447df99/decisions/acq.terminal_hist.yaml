# Decisions for one load, kept by scd2hive. You may edit this file, and your comments stay.

version: 1
target: acq.terminal_hist
confirmed: true
fingerprint:
  steps: 5df2f98f34d815dd
  source: 081c351f
  columns:
    address: 6fa0b4de
    deleted_flg: 3524bcd3
    effective_from: 5aa703dc
    effective_to: 6f13e564
    terminal_id: 3c75e5b2
    terminal_type: 62e5adcd
