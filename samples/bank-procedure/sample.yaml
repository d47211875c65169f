# A bank's zipper procedure: dates are YYYYMMDD strings, MINUS fills the work tables, and an undo
# step on top lets it run again from any day.
loads:
  - target: edw.dep_acct_h
    keys: [acct_no, ccy]
    tracked: [branch_no, bal]
    valid_from: start_dt
    valid_to: end_dt
    deletes: close

sources:
  core.dep_acct: acct_no string | ccy string | branch_no string | bal decimal(18,2) | data_dt string

h2:
  setup: [{file: schema.sql}]
  nightly: [{file: p_dep_acct_h.prc, from: EXECUTE IMMEDIATE, until: "V_MSG :="}]
  replace:
    ON COMMIT PRESERVE ROWS: ""
    "V_STEP :=": SET @step =
    V_MAX_DT: "'99991231'"
    P_DATE: "'${p_date}'"

days:
  - about: first load
    run_ts: 2025-01-31 00:30:00
    params: {p_date: "20250130"}
    rows:
      core.dep_acct: |
        acct_no | ccy | branch_no | bal                 | data_dt
        A1      | CNY | 0101      | 100.5               | 20250130
        A1      | USD | 0101      | 20                  | 20250130
        A2      | CNY | 0102      | NULL                | 20250130
        A3      | CNY | 0103      | 7                   | 20250130
        A4      | CNY | 0101      | 9999999999999999.99 | 20250130
    want:
      edw.dep_acct_h: |
        acct_no | ccy | branch_no | bal                 | start_dt | end_dt
        A1      | CNY | 0101      | 100.5               | 20250130 | 99991231
        A1      | USD | 0101      | 20                  | 20250130 | 99991231
        A2      | CNY | 0102      | 0                   | 20250130 | 99991231
        A3      | CNY | 0103      | 7                   | 20250130 | 99991231
        A4      | CNY | 0101      | 9999999999999999.99 | 20250130 | 99991231

  - about: A1 changes in one currency, the balance of A2 is still zero, A3 loses its branch, A4 is closed, A5 is new
    run_ts: 2025-02-01 00:30:00
    params: {p_date: "20250131"}
    rows:
      core.dep_acct: |
        acct_no | ccy | branch_no | bal                 | data_dt
        A1      | CNY | 0101      | 80                  | 20250131
        A1      | USD | 0101      | 20                  | 20250131
        A2      | CNY | 0102      | 0                   | 20250131
        A3      | CNY | NULL      | 7                   | 20250131
        A5      | CNY | 0102      | 1                   | 20250131
        A4      | CNY | 0101      | 9999999999999999.99 | 20250130
    want:
      edw.dep_acct_h: |
        acct_no | ccy | branch_no | bal                 | start_dt | end_dt
        A1      | CNY | 0101      | 100.5               | 20250130 | 20250131
        A1      | CNY | 0101      | 80                  | 20250131 | 99991231
        A1      | USD | 0101      | 20                  | 20250130 | 99991231
        A2      | CNY | 0102      | 0                   | 20250130 | 99991231
        A3      | CNY | 0103      | 7                   | 20250130 | 20250131
        A3      | CNY | NULL      | 7                   | 20250131 | 99991231
        A4      | CNY | 0101      | 9999999999999999.99 | 20250130 | 20250131
        A5      | CNY | 0102      | 1                   | 20250131 | 99991231

  - about: A1 changes back, A3 has a branch again, A4 is back, A5 is closed
    run_ts: 2025-02-02 00:30:00
    params: {p_date: "20250201"}
    rows:
      core.dep_acct: |
        acct_no | ccy | branch_no | bal   | data_dt
        A1      | CNY | 0101      | 100.5 | 20250201
        A1      | USD | 0101      | 20    | 20250201
        A2      | CNY | 0102      | 0     | 20250201
        A3      | CNY | 0104      | 7     | 20250201
        A4      | CNY | 0101      | 3     | 20250201
    want:
      edw.dep_acct_h: |
        acct_no | ccy | branch_no | bal                 | start_dt | end_dt
        A1      | CNY | 0101      | 100.5               | 20250130 | 20250131
        A1      | CNY | 0101      | 80                  | 20250131 | 20250201
        A1      | CNY | 0101      | 100.5               | 20250201 | 99991231
        A1      | USD | 0101      | 20                  | 20250130 | 99991231
        A2      | CNY | 0102      | 0                   | 20250130 | 99991231
        A3      | CNY | 0103      | 7                   | 20250130 | 20250131
        A3      | CNY | NULL      | 7                   | 20250131 | 20250201
        A3      | CNY | 0104      | 7                   | 20250201 | 99991231
        A4      | CNY | 0101      | 9999999999999999.99 | 20250130 | 20250131
        A4      | CNY | 0101      | 3                   | 20250201 | 99991231
        A5      | CNY | 0102      | 1                   | 20250131 | 20250201

  - about: the day before is run again with corrected rows, which undoes both days
    run_ts: 2025-02-02 10:00:00
    params: {p_date: "20250131"}
    rows:
      core.dep_acct: |
        acct_no | ccy | branch_no | bal                 | data_dt
        A1      | CNY | 0101      | 85                  | 20250131
        A1      | USD | 0101      | 20                  | 20250131
        A2      | CNY | 0102      | 0                   | 20250131
        A3      | CNY | 0103      | 7                   | 20250131
        A4      | CNY | 0101      | 9999999999999999.99 | 20250131
    want:
      edw.dep_acct_h: |
        acct_no | ccy | branch_no | bal                 | start_dt | end_dt
        A1      | CNY | 0101      | 100.5               | 20250130 | 20250131
        A1      | CNY | 0101      | 85                  | 20250131 | 99991231
        A1      | USD | 0101      | 20                  | 20250130 | 99991231
        A2      | CNY | 0102      | 0                   | 20250130 | 99991231
        A3      | CNY | 0103      | 7                   | 20250130 | 99991231
        A4      | CNY | 0101      | 9999999999999999.99 | 20250130 | 99991231
