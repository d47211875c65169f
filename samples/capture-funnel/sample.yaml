# A parallel job that funnels closed and new rows into one "update, else insert" link after Change Capture. The link
# goes by the surrogate key and sets only the end and the flag, so a closed row keeps its old values.
loads:
  - target: leasing.van_hist
    keys: [plate]
    tracked: [depot, seats]
    surrogate_key: van_sk
    valid_from: from_day
    valid_to: to_day
    current_flag: latest
    deletes: close

sources:
  fleet.van: plate string | depot string | seats bigint

days:
  - about: first load
    run_ts: 2025-04-01 02:00:00
    params: {pday: 2025-04-01}
    rows:
      fleet.van: |
        plate | depot | seats
        AB1   | North | 3
        CD2   | South | NULL
        EF3   | South | 9
    want:
      leasing.van_hist: |
        plate | depot | seats | from_day   | to_day | latest
        AB1   | North | 3     | 2025-04-01 | NULL   | Y
        CD2   | South | NULL  | 2025-04-01 | NULL   | Y
        EF3   | South | 9     | 2025-04-01 | NULL   | Y

  - about: AB1 moves, CD2 gets its seats, EF3 is sold
    run_ts: 2025-04-05 02:00:00
    params: {pday: 2025-04-05}
    rows:
      fleet.van: |
        plate | depot | seats
        AB1   | East  | 3
        CD2   | South | 2
    want:
      leasing.van_hist: |
        plate | depot | seats | from_day   | to_day     | latest
        AB1   | North | 3     | 2025-04-01 | 2025-04-04 | N
        AB1   | East  | 3     | 2025-04-05 | NULL       | Y
        CD2   | South | NULL  | 2025-04-01 | 2025-04-04 | N
        CD2   | South | 2     | 2025-04-05 | NULL       | Y
        EF3   | South | 9     | 2025-04-01 | 2025-04-04 | N

  - about: EF3 is bought back, and the others stay
    run_ts: 2025-04-09 02:00:00
    params: {pday: 2025-04-09}
    rows:
      fleet.van: |
        plate | depot | seats
        AB1   | East  | 3
        CD2   | South | 2
        EF3   | North | 9
    want:
      leasing.van_hist: |
        plate | depot | seats | from_day   | to_day     | latest
        AB1   | North | 3     | 2025-04-01 | 2025-04-04 | N
        AB1   | East  | 3     | 2025-04-05 | NULL       | Y
        CD2   | South | NULL  | 2025-04-01 | 2025-04-04 | N
        CD2   | South | 2     | 2025-04-05 | NULL       | Y
        EF3   | South | 9     | 2025-04-01 | 2025-04-04 | N
        EF3   | North | 9     | 2025-04-09 | NULL       | Y
