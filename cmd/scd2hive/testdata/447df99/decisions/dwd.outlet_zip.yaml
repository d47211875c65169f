# Decisions for one load, kept by scd2hive. You may edit this file, and your comments stay.

version: 1
target: dwd.outlet_zip
confirmed: true
fingerprint:
  steps: 5398d837b3ad41b6
  source: 9688f710
  columns:
    channel: 1cd527e7
    end_date: 46c797c0
    grade: 6960825b
    last_ts: "32291429"
    load_ts: "32291429"
    outlet_no: 9ada576e
    sk: 91169d71
    start_date: 42dc749b
    城市: 1c4eaa1b
    是否有效: 9807908b
    网点名称: ef282024
