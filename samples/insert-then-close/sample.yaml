# INSERT first, then MERGE to close the older open row. Keys are MAX + ROWNUM, and the
# start comes from the data.
loads:
  - target: fleet.vehicle_history
    keys: [vin]
    tracked: [depot, max_load_kg]
    surrogate_key: history_id
    valid_from: date_from
    valid_to: date_to
    deletes: ignore

sources:
  fleet.vehicle_feed: vin string | depot string | max_load_kg int | reported_at timestamp

h2:
  setup: [{file: schema.sql}]
  nightly: [{file: vehicle_history.sql, from: INSERT}]
  replace: {1/86400: INTERVAL '1' SECOND} # H2 divides integers as integers

days:
  - about: first load
    run_ts: 2025-04-30 22:00:00
    rows:
      fleet.vehicle_feed: |
        vin | depot | max_load_kg | reported_at
        V1  | North | NULL        | 2025-04-30 06:00:00
        V2  | North | 3500        | 2025-04-30 06:05:00
        V3  | South | 7500        | 2025-04-30 07:00:00
        V4  | South | 1200        | 2025-04-29 19:00:00
    want:
      fleet.vehicle_history: |
        vin | depot | max_load_kg | date_from           | date_to
        V1  | North | NULL        | 2025-04-30 06:00:00 | 2999-12-31
        V2  | North | 3500        | 2025-04-30 06:05:00 | 2999-12-31
        V3  | South | 7500        | 2025-04-30 07:00:00 | 2999-12-31
        V4  | South | 1200        | 2025-04-29 19:00:00 | 2999-12-31

  - about: V1 reports the same state, V2 moves at midnight, V3 has no depot, V4 is silent, V5 is new
    run_ts: 2025-05-01 22:00:00
    rows:
      fleet.vehicle_feed: |
        vin | depot | max_load_kg | reported_at
        V1  | North | NULL        | 2025-05-01 06:00:00
        V2  | South | 3500        | 2025-05-01
        V3  | NULL  | 7500        | 2025-05-01 07:10:30
        V5  | East  | 900         | 2025-05-01 12:00:00
    want:
      fleet.vehicle_history: |
        vin | depot | max_load_kg | date_from           | date_to
        V1  | North | NULL        | 2025-04-30 06:00:00 | 2999-12-31
        V2  | North | 3500        | 2025-04-30 06:05:00 | 2025-04-30 23:59:59
        V2  | South | 3500        | 2025-05-01          | 2999-12-31
        V3  | South | 7500        | 2025-04-30 07:00:00 | 2025-05-01 07:10:29
        V3  | NULL  | 7500        | 2025-05-01 07:10:30 | 2999-12-31
        V4  | South | 1200        | 2025-04-29 19:00:00 | 2999-12-31
        V5  | East  | 900         | 2025-05-01 12:00:00 | 2999-12-31

  - about: V2 moves back, V3 has a depot again, V4 reports again with a new limit
    run_ts: 2025-05-02 22:00:00
    rows:
      fleet.vehicle_feed: |
        vin | depot | max_load_kg | reported_at
        V1  | North | NULL        | 2025-05-02 06:00:00
        V2  | North | 3500        | 2025-05-02 08:00:00
        V3  | West  | 7500        | 2025-05-02 07:00:00
        V4  | South | 1250        | 2025-05-02 19:00:00
    want:
      fleet.vehicle_history: |
        vin | depot | max_load_kg | date_from           | date_to
        V1  | North | NULL        | 2025-04-30 06:00:00 | 2999-12-31
        V2  | North | 3500        | 2025-04-30 06:05:00 | 2025-04-30 23:59:59
        V2  | South | 3500        | 2025-05-01          | 2025-05-02 07:59:59
        V2  | North | 3500        | 2025-05-02 08:00:00 | 2999-12-31
        V3  | South | 7500        | 2025-04-30 07:00:00 | 2025-05-01 07:10:29
        V3  | NULL  | 7500        | 2025-05-01 07:10:30 | 2025-05-02 06:59:59
        V3  | West  | 7500        | 2025-05-02 07:00:00 | 2999-12-31
        V4  | South | 1200        | 2025-04-29 19:00:00 | 2025-05-02 18:59:59
        V4  | South | 1250        | 2025-05-02 19:00:00 | 2999-12-31
        V5  | East  | 900         | 2025-05-01 12:00:00 | 2999-12-31

  - about: a rerun changes nothing
    run_ts: 2025-05-02 23:00:00
