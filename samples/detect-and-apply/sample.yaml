# An ISX with a sequence and two parallel jobs. The first writes new and changed rows to a data set; the second
# closes and inserts. The sequence passes its cut-off time down, and a version ends where the next one starts.
loads:
  - target: core_dw.meter_hist
    keys: [meter_id]
    tracked: [tariff, site]
    surrogate_key: meter_sk
    valid_from: from_ts
    valid_to: to_ts
    deletes: ignore

sources:
  grid.meter: meter_id string | tariff string | site string

days:
  - about: first load
    run_ts: 2025-06-01 00:30:00
    params: {pcutoff: "2025-05-31 22:00:00"}
    rows:
      grid.meter: |
        meter_id | tariff | site
        M1       | DAY    | Mill
        M2       | NIGHT  | NULL
    want:
      core_dw.meter_hist: |
        meter_id | tariff | site | from_ts             | to_ts
        M1       | DAY    | Mill | 2025-05-31 22:00:00 | 9999-12-31
        M2       | NIGHT  | NULL | 2025-05-31 22:00:00 | 9999-12-31

  - about: M1 changes tariff, M3 is new
    run_ts: 2025-06-02 00:30:00
    params: {pcutoff: "2025-06-01 22:00:00"}
    rows:
      grid.meter: |
        meter_id | tariff | site
        M1       | FLAT   | Mill
        M2       | NIGHT  | NULL
        M3       | DAY    | Dock
    want:
      core_dw.meter_hist: |
        meter_id | tariff | site | from_ts             | to_ts
        M1       | DAY    | Mill | 2025-05-31 22:00:00 | 2025-06-01 22:00:00
        M1       | FLAT   | Mill | 2025-06-01 22:00:00 | 9999-12-31
        M2       | NIGHT  | NULL | 2025-05-31 22:00:00 | 9999-12-31
        M3       | DAY    | Dock | 2025-06-01 22:00:00 | 9999-12-31

  - about: M1 changes back, M2 gets a site, M3 leaves the source
    run_ts: 2025-06-03 00:30:00
    params: {pcutoff: "2025-06-02 21:15:00"}
    rows:
      grid.meter: |
        meter_id | tariff | site
        M1       | DAY    | Mill
        M2       | NIGHT  | Barn
    want:
      core_dw.meter_hist: |
        meter_id | tariff | site | from_ts             | to_ts
        M1       | DAY    | Mill | 2025-05-31 22:00:00 | 2025-06-01 22:00:00
        M1       | FLAT   | Mill | 2025-06-01 22:00:00 | 2025-06-02 21:15:00
        M1       | DAY    | Mill | 2025-06-02 21:15:00 | 9999-12-31
        M2       | NIGHT  | NULL | 2025-05-31 22:00:00 | 2025-06-02 21:15:00
        M2       | NIGHT  | Barn | 2025-06-02 21:15:00 | 9999-12-31
        M3       | DAY    | Dock | 2025-06-01 22:00:00 | 9999-12-31

  - about: a rerun changes nothing
    run_ts: 2025-06-03 05:00:00
    params: {pcutoff: "2025-06-02 21:15:00"}
