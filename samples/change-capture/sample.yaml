# A parallel job in an XML export. Change Capture finds the inserts, edits and deletes; closed rows and new rows
# are funnelled into one upsert on the business key and the start date.
loads:
  - target: mart.carrier_hist
    keys: [carrier_code]
    tracked: [carrier_name, rating]
    valid_from: valid_from
    valid_to: valid_to
    current_flag: active
    deletes: close

sources:
  freight.carrier: carrier_code string | carrier_name string | rating bigint

days:
  - about: first load
    run_ts: 2025-04-01 23:00:00
    params: {prundate: 2025-04-01}
    rows:
      freight.carrier: |
        carrier_code | carrier_name | rating
        AX           | Axle Haulage | 3
        BL           | Blue Line    | NULL
        CR           | Crane & Co   | 5
    want:
      mart.carrier_hist: |
        carrier_code | carrier_name | rating | valid_from | valid_to   | active
        AX           | Axle Haulage | 3      | 2025-04-01 | 9999-12-31 | Y
        BL           | Blue Line    | NULL   | 2025-04-01 | 9999-12-31 | Y
        CR           | Crane & Co   | 5      | 2025-04-01 | 9999-12-31 | Y

  - about: AX loses its rating, BL stays without one, CR is deleted, DV is new
    run_ts: 2025-04-03 23:00:00
    params: {prundate: 2025-04-03}
    rows:
      freight.carrier: |
        carrier_code | carrier_name | rating
        AX           | Axle Haulage | NULL
        BL           | Blue Line    | NULL
        DV           | Dove Air     | 4
    want:
      mart.carrier_hist: |
        carrier_code | carrier_name | rating | valid_from | valid_to   | active
        AX           | Axle Haulage | 3      | 2025-04-01 | 2025-04-02 | N
        AX           | Axle Haulage | NULL   | 2025-04-03 | 9999-12-31 | Y
        BL           | Blue Line    | NULL   | 2025-04-01 | 9999-12-31 | Y
        CR           | Crane & Co   | 5      | 2025-04-01 | 2025-04-02 | N
        DV           | Dove Air     | 4      | 2025-04-03 | 9999-12-31 | Y

  - about: BL gets a rating, CR comes back as it was
    run_ts: 2025-04-04 23:00:00
    params: {prundate: 2025-04-04}
    rows:
      freight.carrier: |
        carrier_code | carrier_name | rating
        AX           | Axle Haulage | NULL
        BL           | Blue Line    | 2
        CR           | Crane & Co   | 5
        DV           | Dove Air     | 4
    want:
      mart.carrier_hist: |
        carrier_code | carrier_name | rating | valid_from | valid_to   | active
        AX           | Axle Haulage | 3      | 2025-04-01 | 2025-04-02 | N
        AX           | Axle Haulage | NULL   | 2025-04-03 | 9999-12-31 | Y
        BL           | Blue Line    | NULL   | 2025-04-01 | 2025-04-03 | N
        BL           | Blue Line    | 2      | 2025-04-04 | 9999-12-31 | Y
        CR           | Crane & Co   | 5      | 2025-04-01 | 2025-04-02 | N
        CR           | Crane & Co   | 5      | 2025-04-04 | 9999-12-31 | Y
        DV           | Dove Air     | 4      | 2025-04-03 | 9999-12-31 | Y

  - about: a rerun changes nothing
    run_ts: 2025-04-05 06:00:00
    params: {prundate: 2025-04-04}
