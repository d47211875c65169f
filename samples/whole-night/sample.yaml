# The whole night of a cycle hire's warehouse. A DataStage sequence stages the trips that changed since a watermark,
# upserts the rates, keeps the docks' history, loads a fact that looks both histories up, and advances the watermark.
# Three PL/SQL procedures, which nothing calls, keep the riders' history and two summaries: only their tables order them.
loads:
  - target: cycle_dw.dock_hist
    keys: [dock_code]
    tracked: [zone]
    surrogate_key: dock_sk
    valid_from: valid_from
    valid_to: valid_to
    deletes: ignore
  - target: cycle_dw.rider_hist
    keys: [rider_id]
    tracked: [pass_code]
    surrogate_key: rider_sk
    valid_from: valid_from
    valid_to: valid_to
    current_flag: is_current
    deletes: ignore

jobs:
  - {name: stage_trips, writes: [cycle_dw.stg_trip]}
  - {name: merge_passes, writes: [cycle_dw.pass_rate]}
  - {name: load_trips, writes: [cycle_dw.f_trip]}
  - {name: advance_watermark, writes: [cycle_dw.watermark]}
  - {name: summarise_days, writes: [cycle_dw.day_summary]}
  - {name: total_riders, writes: [cycle_dw.rider_total]}

sources:
  hire.trip: trip_id bigint | rider_id bigint | dock_code string | started_at timestamp | minutes bigint | changed_at timestamp
  hire.pass: pass_code string | cents_a_minute bigint
  hire.dock: dock_code string | zone string
  hire.rider: rider_id bigint | pass_code string

days:
  - about: first night; trip 3 is a guest's, at 20 cents a minute
    run_ts: 2025-05-02 01:00:00
    params: {pday: 2025-05-02}
    rows:
      hire.trip: |
        trip_id | rider_id | dock_code | started_at          | minutes | changed_at
        1       | 10       | a1        | 2025-05-01 08:00:00 | 12      | 2025-05-01 08:12:00
        2       | 11       | B2        | 2025-05-01 09:00:00 | 30      | 2025-05-01 09:30:00
        3       | NULL     | A1        | 2025-05-01 18:00:00 | 5       | 2025-05-01 18:05:00
        4       | 10       | B2        | 2025-05-01 23:50:00 | NULL    | 2025-05-01 23:50:00
      hire.pass: |
        pass_code | cents_a_minute
        DAY       | 10
        YEAR      | 2
      hire.dock: |
        dock_code | zone
        A1        | Centre
        B2        | Harbour
      hire.rider: |
        rider_id | pass_code
        10       | DAY
        11       | YEAR
    want:
      cycle_dw.stg_trip: |
        trip_id | rider_id | dock_code | trip_day   | minutes | changed_at
        1       | 10       | A1        | 2025-05-01 | 12      | 2025-05-01 08:12:00
        2       | 11       | B2        | 2025-05-01 | 30      | 2025-05-01 09:30:00
        3       | NULL     | A1        | 2025-05-01 | 5       | 2025-05-01 18:05:00
        4       | 10       | B2        | 2025-05-01 | 0       | 2025-05-01 23:50:00
      cycle_dw.pass_rate: |
        pass_code | cents_a_minute
        DAY       | 10
        YEAR      | 2
      cycle_dw.dock_hist: |
        dock_code | zone    | valid_from | valid_to
        A1        | Centre  | 2025-05-02 | 9999-12-31
        B2        | Harbour | 2025-05-02 | 9999-12-31
      cycle_dw.rider_hist: |
        rider_id | pass_code | valid_from          | valid_to | is_current
        10       | DAY       | 2025-05-02 01:00:00 | NULL     | Y
        11       | YEAR      | 2025-05-02 01:00:00 | NULL     | Y
      cycle_dw.f_trip: |
        trip_id | trip_day   | zone    | pass_code | minutes | fare_cents
        1       | 2025-05-01 | Centre  | DAY       | 12      | 120
        2       | 2025-05-01 | Harbour | YEAR      | 30      | 60
        3       | 2025-05-01 | Centre  | GUEST     | 5       | 100
        4       | 2025-05-01 | Harbour | DAY       | 0       | 0
      cycle_dw.watermark: |
        feed | loaded_until
        TRIP | 2025-05-01 23:50:00
      cycle_dw.day_summary: |
        trip_day   | zone    | trips | fare_cents
        2025-05-01 | Centre  | 2     | 220
        2025-05-01 | Harbour | 2     | 60
      cycle_dw.rider_total: |
        rider_id | trips | minutes
        10       | 2     | 12
        11       | 1     | 30

  - about: trip 4 ends, rider 10 buys a year's pass, its rate rises, dock B2 changes zone, and C3 opens
    run_ts: 2025-05-03 01:00:00
    params: {pday: 2025-05-03}
    rows:
      hire.trip: |
        trip_id | rider_id | dock_code | started_at          | minutes | changed_at
        1       | 10       | a1        | 2025-05-01 08:00:00 | 12      | 2025-05-01 08:12:00
        2       | 11       | B2        | 2025-05-01 09:00:00 | 30      | 2025-05-01 09:30:00
        3       | NULL     | A1        | 2025-05-01 18:00:00 | 5       | 2025-05-01 18:05:00
        4       | 10       | B2        | 2025-05-01 23:50:00 | 25      | 2025-05-02 00:15:00
        5       | 12       | C3        | 2025-05-02 07:00:00 | 8       | 2025-05-02 07:08:00
        6       | 11       | A1        | 2025-05-02 17:00:00 | 20      | 2025-05-02 17:20:00
      hire.pass: |
        pass_code | cents_a_minute
        YEAR      | 3
        WEEK      | 6
      hire.dock: |
        dock_code | zone
        A1        | Centre
        B2        | Quay
        C3        | Centre
      hire.rider: |
        rider_id | pass_code
        10       | YEAR
        11       | YEAR
        12       | WEEK
    want:
      cycle_dw.stg_trip: |
        trip_id | rider_id | dock_code | trip_day   | minutes | changed_at
        4       | 10       | B2        | 2025-05-01 | 25      | 2025-05-02 00:15:00
        5       | 12       | C3        | 2025-05-02 | 8       | 2025-05-02 07:08:00
        6       | 11       | A1        | 2025-05-02 | 20      | 2025-05-02 17:20:00
      cycle_dw.pass_rate: |
        pass_code | cents_a_minute
        DAY       | 10
        YEAR      | 3
        WEEK      | 6
      cycle_dw.dock_hist: |
        dock_code | zone    | valid_from | valid_to
        A1        | Centre  | 2025-05-02 | 9999-12-31
        B2        | Harbour | 2025-05-02 | 2025-05-03
        B2        | Quay    | 2025-05-03 | 9999-12-31
        C3        | Centre  | 2025-05-03 | 9999-12-31
      cycle_dw.rider_hist: |
        rider_id | pass_code | valid_from          | valid_to            | is_current
        10       | DAY       | 2025-05-02 01:00:00 | 2025-05-03 01:00:00 | N
        10       | YEAR      | 2025-05-03 01:00:00 | NULL                | Y
        11       | YEAR      | 2025-05-02 01:00:00 | NULL                | Y
        12       | WEEK      | 2025-05-03 01:00:00 | NULL                | Y
      cycle_dw.f_trip: |
        trip_id | trip_day   | zone    | pass_code | minutes | fare_cents
        1       | 2025-05-01 | Centre  | DAY       | 12      | 120
        2       | 2025-05-01 | Harbour | YEAR      | 30      | 60
        3       | 2025-05-01 | Centre  | GUEST     | 5       | 100
        4       | 2025-05-01 | Quay    | YEAR      | 25      | 75
        5       | 2025-05-02 | Centre  | WEEK      | 8       | 48
        6       | 2025-05-02 | Centre  | YEAR      | 20      | 60
      cycle_dw.watermark: |
        feed | loaded_until
        TRIP | 2025-05-02 17:20:00
      cycle_dw.day_summary: |
        trip_day   | zone    | trips | fare_cents
        2025-05-01 | Centre  | 2     | 220
        2025-05-01 | Harbour | 1     | 60
        2025-05-01 | Quay    | 1     | 75
        2025-05-02 | Centre  | 2     | 108
      cycle_dw.rider_total: |
        rider_id | trips | minutes
        10       | 2     | 37
        11       | 2     | 50
        12       | 1     | 8

  - about: old trips are purged from the source, and rider 12 takes a day pass, whose rate only the warehouse still has
    run_ts: 2025-05-04 01:00:00
    params: {pday: 2025-05-04}
    rows:
      hire.trip: |
        trip_id | rider_id | dock_code | started_at          | minutes | changed_at
        6       | 11       | A1        | 2025-05-02 17:00:00 | 20      | 2025-05-02 17:20:00
        7       | 12       | b2        | 2025-05-03 10:00:00 | 40      | 2025-05-03 10:40:00
        8       | 99       | C3        | 2025-05-03 11:00:00 | 3       | 2025-05-03 11:03:00
      hire.rider: |
        rider_id | pass_code
        10       | YEAR
        12       | DAY
    want:
      cycle_dw.stg_trip: |
        trip_id | rider_id | dock_code | trip_day   | minutes | changed_at
        7       | 12       | B2        | 2025-05-03 | 40      | 2025-05-03 10:40:00
        8       | 99       | C3        | 2025-05-03 | 3       | 2025-05-03 11:03:00
      cycle_dw.rider_hist: |
        rider_id | pass_code | valid_from          | valid_to            | is_current
        10       | DAY       | 2025-05-02 01:00:00 | 2025-05-03 01:00:00 | N
        10       | YEAR      | 2025-05-03 01:00:00 | NULL                | Y
        11       | YEAR      | 2025-05-02 01:00:00 | NULL                | Y
        12       | WEEK      | 2025-05-03 01:00:00 | 2025-05-04 01:00:00 | N
        12       | DAY       | 2025-05-04 01:00:00 | NULL                | Y
      cycle_dw.f_trip: |
        trip_id | trip_day   | zone    | pass_code | minutes | fare_cents
        1       | 2025-05-01 | Centre  | DAY       | 12      | 120
        2       | 2025-05-01 | Harbour | YEAR      | 30      | 60
        3       | 2025-05-01 | Centre  | GUEST     | 5       | 100
        4       | 2025-05-01 | Quay    | YEAR      | 25      | 75
        5       | 2025-05-02 | Centre  | WEEK      | 8       | 48
        6       | 2025-05-02 | Centre  | YEAR      | 20      | 60
        7       | 2025-05-03 | Quay    | DAY       | 40      | 400
        8       | 2025-05-03 | Centre  | GUEST     | 3       | 60
      cycle_dw.watermark: |
        feed | loaded_until
        TRIP | 2025-05-03 11:03:00
      cycle_dw.day_summary: |
        trip_day   | zone    | trips | fare_cents
        2025-05-01 | Centre  | 2     | 220
        2025-05-01 | Harbour | 1     | 60
        2025-05-01 | Quay    | 1     | 75
        2025-05-02 | Centre  | 2     | 108
        2025-05-03 | Quay    | 1     | 400
        2025-05-03 | Centre  | 1     | 60
      cycle_dw.rider_total: |
        rider_id | trips | minutes
        10       | 2     | 37
        11       | 2     | 50
        12       | 2     | 48
