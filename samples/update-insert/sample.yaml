# UPDATE to expire, then INSERT. A SQL*Plus script over a view, with inclusive end dates.
loads:
  - target: dw.dim_customer
    keys: [customer_no]
    tracked: [full_name, city, tier]
    surrogate_key: customer_sk
    valid_from: start_dt
    valid_to: end_dt
    current_flag: is_current
    deletes: ignore

sources:
  crm_stg.customer: customer_no bigint | full_name string | city string | tier string | email string | is_test string

h2:
  setup: [{file: schema.sql, until: GRANT}]
  nightly: [{file: load_customer.sql, from: UPDATE, until: EXEC}]
  replace:
    NOLOGGING TABLESPACE stg_data: ""
    PCTFREE 10 STORAGE (INITIAL 64K NEXT 1M) TABLESPACE dw_data: ""

days:
  - about: first load; the view leaves out a test customer
    run_ts: 2024-02-28 01:30:00
    rows:
      crm_stg.customer: |
        customer_no | full_name    | city  | tier   | email         | is_test
        1           | Alder Ltd    | Leeds | NULL   | a@example.com | N
        2           | O'Birch & Co | York  | gold   | NULL          | N
        3           | Cedar plc    | Bath  | silver | c@example.com | N
        4           | Elm Stores   | Hull  | gold   | e@example.com | N
        5           | Fir Foods    | Derby | basic  | f@example.com | N
        9           | Test         | Test  | NULL   | NULL          | Y
    want:
      dw.dim_customer: |
        customer_no | full_name    | city  | tier   | email         | start_dt   | end_dt     | is_current
        1           | Alder Ltd    | Leeds | NULL   | a@example.com | 2024-02-28 | 9999-12-31 | Y
        2           | O'Birch & Co | York  | GOLD   | NULL          | 2024-02-28 | 9999-12-31 | Y
        3           | Cedar plc    | Bath  | SILVER | c@example.com | 2024-02-28 | 9999-12-31 | Y
        4           | Elm Stores   | Hull  | GOLD   | e@example.com | 2024-02-28 | 9999-12-31 | Y
        5           | Fir Foods    | Derby | BASIC  | f@example.com | 2024-02-28 | 9999-12-31 | Y

  - about: 1 is the same once trimmed, 2 moves, the blank city of 3 is NULL, 4 is gone, 5 changes only its email, 6 is new
    run_ts: 2024-02-29 01:30:00
    rows:
      crm_stg.customer: |
        customer_no | full_name    | city      | tier   | email           | is_test
        1           | Alder Ltd    | ' Leeds ' | NULL   | a@example.com   | N
        2           | O'Birch & Co | Ely       | gold   | NULL            | N
        3           | Cedar plc    | '  '      | silver | c@example.com   | N
        5           | Fir Foods    | Derby     | BASIC  | fir@example.com | N
        6           | Gum Tree     | NULL      | NULL   | NULL            | N
    want:
      dw.dim_customer: |
        customer_no | full_name    | city  | tier   | email         | start_dt   | end_dt     | is_current
        1           | Alder Ltd    | Leeds | NULL   | a@example.com | 2024-02-28 | 9999-12-31 | Y
        2           | O'Birch & Co | York  | GOLD   | NULL          | 2024-02-28 | 2024-02-28 | N
        2           | O'Birch & Co | Ely   | GOLD   | NULL          | 2024-02-29 | 9999-12-31 | Y
        3           | Cedar plc    | Bath  | SILVER | c@example.com | 2024-02-28 | 2024-02-28 | N
        3           | Cedar plc    | NULL  | SILVER | c@example.com | 2024-02-29 | 9999-12-31 | Y
        4           | Elm Stores   | Hull  | GOLD   | e@example.com | 2024-02-28 | 9999-12-31 | Y
        5           | Fir Foods    | Derby | BASIC  | f@example.com | 2024-02-28 | 9999-12-31 | Y
        6           | Gum Tree     | NULL  | NULL   | NULL          | 2024-02-29 | 9999-12-31 | Y

  - about: 2 moves back, 3 has a city again, 4 is back as it was, 5 changes tier and takes the new email along
    run_ts: 2024-03-01 01:30:00
    rows:
      crm_stg.customer: |
        customer_no | full_name    | city  | tier   | email           | is_test
        1           | Alder Ltd    | Leeds | NULL   | a@example.com   | N
        2           | O'Birch & Co | York  | gold   | NULL            | N
        3           | Cedar plc    | Wells | silver | c@example.com   | N
        4           | Elm Stores   | Hull  | gold   | e@example.com   | N
        5           | Fir Foods    | Derby | gold   | fir@example.com | N
        6           | Gum Tree     | NULL  | NULL   | NULL            | N
    want:
      dw.dim_customer: |
        customer_no | full_name    | city  | tier   | email           | start_dt   | end_dt     | is_current
        1           | Alder Ltd    | Leeds | NULL   | a@example.com   | 2024-02-28 | 9999-12-31 | Y
        2           | O'Birch & Co | York  | GOLD   | NULL            | 2024-02-28 | 2024-02-28 | N
        2           | O'Birch & Co | Ely   | GOLD   | NULL            | 2024-02-29 | 2024-02-29 | N
        2           | O'Birch & Co | York  | GOLD   | NULL            | 2024-03-01 | 9999-12-31 | Y
        3           | Cedar plc    | Bath  | SILVER | c@example.com   | 2024-02-28 | 2024-02-28 | N
        3           | Cedar plc    | NULL  | SILVER | c@example.com   | 2024-02-29 | 2024-02-29 | N
        3           | Cedar plc    | Wells | SILVER | c@example.com   | 2024-03-01 | 9999-12-31 | Y
        4           | Elm Stores   | Hull  | GOLD   | e@example.com   | 2024-02-28 | 9999-12-31 | Y
        5           | Fir Foods    | Derby | BASIC  | f@example.com   | 2024-02-28 | 2024-02-29 | N
        5           | Fir Foods    | Derby | GOLD   | fir@example.com | 2024-03-01 | 9999-12-31 | Y
        6           | Gum Tree     | NULL  | NULL   | NULL            | 2024-02-29 | 9999-12-31 | Y

  - about: a rerun changes nothing
    run_ts: 2024-03-01 09:15:00
