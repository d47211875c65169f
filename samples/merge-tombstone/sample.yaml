# MERGE to close, then INSERT. An incremental source dates the changes, each version ends a second
# before the next, and a key that leaves the key list gets a tombstone.
loads:
  - target: acq.terminal_hist
    keys: [terminal_id]
    tracked: [terminal_type, address]
    valid_from: effective_from
    valid_to: effective_to
    deletes: tombstone

sources:
  acq_stg.terminal_delta: terminal_id string | terminal_type string | address string | update_dt timestamp
  acq_stg.terminal_keys: terminal_id string

h2:
  setup: [{file: schema.sql}]
  nightly: [{file: load_terminals.sql}]

days:
  - about: first load
    run_ts: 2025-03-01 02:00:00
    rows:
      acq_stg.terminal_delta: |
        terminal_id | terminal_type | address       | update_dt
        T1          | ATM           | 1 Mill Lane   | 2025-02-20 10:00:00
        T2          | POS           | 2 High Street | 2025-02-21 11:30:00
        T3          | POS           | 3 Quay Side   | 2025-02-22
        T4          | ATM           | 4 Park Row    | 2025-02-23 08:00:05
        T5          | POS           | NULL          | 2025-02-24 12:00:00
      acq_stg.terminal_keys: |
        terminal_id
        T1
        T2
        T3
        T4
        T5
    want:
      acq.terminal_hist: |
        terminal_id | terminal_type | address       | effective_from      | effective_to | deleted_flg
        T1          | ATM           | 1 Mill Lane   | 2025-02-20 10:00:00 | 2999-12-31   | N
        T2          | POS           | 2 High Street | 2025-02-21 11:30:00 | 2999-12-31   | N
        T3          | POS           | 3 Quay Side   | 2025-02-22          | 2999-12-31   | N
        T4          | ATM           | 4 Park Row    | 2025-02-23 08:00:05 | 2999-12-31   | N
        T5          | POS           | NULL          | 2025-02-24 12:00:00 | 2999-12-31   | N

  - about: T1 is not in the extract but still exists, T2 changes at midnight, T3 loses its address, T4 is removed, T5 is touched but the same
    run_ts: 2025-03-02 02:00:00
    rows:
      acq_stg.terminal_delta: |
        terminal_id | terminal_type | address       | update_dt
        T2          | ATM           | 2 High Street | 2025-03-02
        T3          | POS           | NULL          | 2025-03-01 14:45:10
        T5          | POS           | NULL          | 2025-03-01 09:00:00
        T6          | POS           | 6 Cross Road  | 2025-03-01 16:00:00
      acq_stg.terminal_keys: |
        terminal_id
        T1
        T2
        T3
        T5
        T6
    want:
      acq.terminal_hist: |
        terminal_id | terminal_type | address       | effective_from      | effective_to        | deleted_flg
        T1          | ATM           | 1 Mill Lane   | 2025-02-20 10:00:00 | 2999-12-31          | N
        T2          | POS           | 2 High Street | 2025-02-21 11:30:00 | 2025-03-01 23:59:59 | N
        T2          | ATM           | 2 High Street | 2025-03-02          | 2999-12-31          | N
        T3          | POS           | 3 Quay Side   | 2025-02-22          | 2025-03-01 14:45:09 | N
        T3          | POS           | NULL          | 2025-03-01 14:45:10 | 2999-12-31          | N
        T4          | ATM           | 4 Park Row    | 2025-02-23 08:00:05 | 2025-03-02 01:59:59 | N
        T4          | ATM           | 4 Park Row    | 2025-03-02 02:00:00 | 2999-12-31          | Y
        T5          | POS           | NULL          | 2025-02-24 12:00:00 | 2999-12-31          | N
        T6          | POS           | 6 Cross Road  | 2025-03-01 16:00:00 | 2999-12-31          | N

  - about: T2 changes back, T3 has an address again, T4 returns as it was, T6 is removed
    run_ts: 2025-03-03 02:00:00
    rows:
      acq_stg.terminal_delta: |
        terminal_id | terminal_type | address       | update_dt
        T2          | POS           | 2 High Street | 2025-03-02 18:00:00
        T3          | POS           | 3 Dock Road   | 2025-03-02 07:20:00
        T4          | ATM           | 4 Park Row    | 2025-03-02 13:00:00
      acq_stg.terminal_keys: |
        terminal_id
        T1
        T2
        T3
        T4
        T5
    want:
      acq.terminal_hist: |
        terminal_id | terminal_type | address       | effective_from      | effective_to        | deleted_flg
        T1          | ATM           | 1 Mill Lane   | 2025-02-20 10:00:00 | 2999-12-31          | N
        T2          | POS           | 2 High Street | 2025-02-21 11:30:00 | 2025-03-01 23:59:59 | N
        T2          | ATM           | 2 High Street | 2025-03-02          | 2025-03-02 17:59:59 | N
        T2          | POS           | 2 High Street | 2025-03-02 18:00:00 | 2999-12-31          | N
        T3          | POS           | 3 Quay Side   | 2025-02-22          | 2025-03-01 14:45:09 | N
        T3          | POS           | NULL          | 2025-03-01 14:45:10 | 2025-03-02 07:19:59 | N
        T3          | POS           | 3 Dock Road   | 2025-03-02 07:20:00 | 2999-12-31          | N
        T4          | ATM           | 4 Park Row    | 2025-02-23 08:00:05 | 2025-03-02 01:59:59 | N
        T4          | ATM           | 4 Park Row    | 2025-03-02 02:00:00 | 2025-03-02 12:59:59 | Y
        T4          | ATM           | 4 Park Row    | 2025-03-02 13:00:00 | 2999-12-31          | N
        T5          | POS           | NULL          | 2025-02-24 12:00:00 | 2999-12-31          | N
        T6          | POS           | 6 Cross Road  | 2025-03-01 16:00:00 | 2025-03-03 01:59:59 | N
        T6          | POS           | 6 Cross Road  | 2025-03-03 02:00:00 | 2999-12-31          | Y

  - about: a rerun changes nothing, and adds no second tombstone
    run_ts: 2025-03-03 06:00:00
