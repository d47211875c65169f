# A package that spreads one load over three procedures, with its specification and body in separate
# files. The feed is incremental, and marks a cancelled policy with a D.
loads:
  - target: ins.policy_dim
    keys: [policy_no]
    tracked: [product, premium]
    surrogate_key: policy_id
    valid_from: row_from
    valid_to: row_to
    deletes: close

sources:
  ins.policy_feed: policy_no string | product string | premium decimal(11,2) | broker_code string | change_type string

h2:
  setup: [{file: schema.sql}]
  nightly:
    - {file: policy_etl.pkb, from: DELETE FROM, until: trace(}
    - {file: policy_etl.pkb, from: UPDATE ins., until: trace(}
    - {file: policy_etl.pkb, from: INSERT INTO ins.policy_dim, until: trace(}
  replace:
    c_end_of_time: DATE '4712-12-31'
    p_first_day: DATE '${p_business_date}'
    p_last_day: DATE '${p_business_date}' - 1

days:
  - about: first load; P9 is cancelled before it was ever seen
    run_ts: 2025-10-31 01:00:00
    params: {p_business_date: "2025-10-30"}
    rows:
      ins.policy_feed: |
        policy_no | product | premium | broker_code | change_type
        P1        | HOME    | 310     | B1          | I
        P2        | MOTOR   | 540.25  | B1          | I
        P3        | TRAVEL  | 45      | B2          | I
        P4        | HOME    | 280     | NULL        | I
        P5        | PET     | NULL    | B2          | I
        P9        | PET     | 60      | B2          | D
    want:
      ins.policy_dim: |
        policy_no | product | premium | broker_code | row_from   | row_to
        P1        | HOME    | 310     | B1          | 2025-10-30 | 4712-12-31
        P2        | MOTOR   | 540.25  | B1          | 2025-10-30 | 4712-12-31
        P3        | TRAVEL  | 45      | B2          | 2025-10-30 | 4712-12-31
        P4        | HOME    | 280     | NULL        | 2025-10-30 | 4712-12-31
        P5        | PET     | NULL    | B2          | 2025-10-30 | 4712-12-31

  - about: P1 is not in the feed, P2 changes, P3 loses its premium, P4 is cancelled, P5 changes only its broker
    run_ts: 2025-11-01 01:00:00
    params: {p_business_date: "2025-10-31"}
    rows:
      ins.policy_feed: |
        policy_no | product | premium | broker_code | change_type
        P2        | MOTOR   | 575     | B1          | U
        P3        | TRAVEL  | NULL    | B2          | U
        P4        | NULL    | NULL    | NULL        | D
        P5        | PET     | NULL    | B3          | U
        P6        | HOME    | 199.99  | B3          | I
    want:
      ins.policy_dim: |
        policy_no | product | premium | broker_code | row_from   | row_to
        P1        | HOME    | 310     | B1          | 2025-10-30 | 4712-12-31
        P2        | MOTOR   | 540.25  | B1          | 2025-10-30 | 2025-10-30
        P2        | MOTOR   | 575     | B1          | 2025-10-31 | 4712-12-31
        P3        | TRAVEL  | 45      | B2          | 2025-10-30 | 2025-10-30
        P3        | TRAVEL  | NULL    | B2          | 2025-10-31 | 4712-12-31
        P4        | HOME    | 280     | NULL        | 2025-10-30 | 2025-10-30
        P5        | PET     | NULL    | B2          | 2025-10-30 | 4712-12-31
        P6        | HOME    | 199.99  | B3          | 2025-10-31 | 4712-12-31

  - about: P2 changes back, P3 has a premium again, P4 is reinstated, P6 is cancelled
    run_ts: 2025-11-04 01:00:00
    params: {p_business_date: "2025-11-03"}
    rows:
      ins.policy_feed: |
        policy_no | product | premium | broker_code | change_type
        P2        | MOTOR   | 540.25  | B1          | U
        P3        | TRAVEL  | 48      | B2          | U
        P4        | HOME    | 280     | NULL        | I
        P6        | HOME    | 199.99  | B3          | D
    want:
      ins.policy_dim: |
        policy_no | product | premium | broker_code | row_from   | row_to
        P1        | HOME    | 310     | B1          | 2025-10-30 | 4712-12-31
        P2        | MOTOR   | 540.25  | B1          | 2025-10-30 | 2025-10-30
        P2        | MOTOR   | 575     | B1          | 2025-10-31 | 2025-11-02
        P2        | MOTOR   | 540.25  | B1          | 2025-11-03 | 4712-12-31
        P3        | TRAVEL  | 45      | B2          | 2025-10-30 | 2025-10-30
        P3        | TRAVEL  | NULL    | B2          | 2025-10-31 | 2025-11-02
        P3        | TRAVEL  | 48      | B2          | 2025-11-03 | 4712-12-31
        P4        | HOME    | 280     | NULL        | 2025-10-30 | 2025-10-30
        P4        | HOME    | 280     | NULL        | 2025-11-03 | 4712-12-31
        P5        | PET     | NULL    | B2          | 2025-10-30 | 4712-12-31
        P6        | HOME    | 199.99  | B3          | 2025-10-31 | 2025-11-02

  - about: a rerun changes nothing
    run_ts: 2025-11-04 08:00:00
    params: {p_business_date: "2025-11-03"}
