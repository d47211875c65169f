# The steps form: two feeds with their own rules, a soft-delete flag and a purge, in one history.
loads:
  - target: ins.broker_hist
    form: steps
    valid_from: valid_from
    valid_to: valid_to

sources:
  ins.web_broker: broker_no int | name string | region string | is_deleted string
  ins.branch_broker: agent_no int | agent_name string

h2:
  setup: [{file: schema.sql}]
  nightly: [{file: load_brokers.sql}]

days:
  - about: first load
    run_ts: 2025-04-01 01:00:00
    rows:
      ins.web_broker: |
        broker_no | name  | region | is_deleted
        1         | Alder | north  | N
        2         | Birch | NULL   | N
        3         | Cedar | south  | N
        4         | Elm   | south  | Y
      ins.branch_broker: |
        agent_no | agent_name
        1        | Fir
        2        | Hazel
    want:
      ins.broker_hist: |
        channel | broker_no | name  | region | valid_from | valid_to
        WEB     | 1         | Alder | north  | 2025-04-01 | 9999-12-31
        WEB     | 2         | Birch | NULL   | 2025-04-01 | 9999-12-31
        WEB     | 3         | Cedar | south  | 2025-04-01 | 9999-12-31
        BRANCH  | 1         | Fir   | NULL   | 2025-04-01 | 9999-12-31
        BRANCH  | 2         | Hazel | NULL   | 2025-04-01 | 9999-12-31

  - about: on the web 1 is not sent, 2 gets a region and 3 leaves; in the branches 1 is gone
    run_ts: 2025-04-02 01:00:00
    rows:
      ins.web_broker: |
        broker_no | name  | region | is_deleted
        2         | Birch | east   | N
        3         | Cedar | south  | Y
      ins.branch_broker: |
        agent_no | agent_name
        2        | Hazel
    want:
      ins.broker_hist: |
        channel | broker_no | name  | region | valid_from | valid_to
        WEB     | 1         | Alder | north  | 2025-04-01 | 9999-12-31
        WEB     | 2         | Birch | NULL   | 2025-04-01 | 2025-04-02
        WEB     | 2         | Birch | east   | 2025-04-02 | 9999-12-31
        WEB     | 3         | Cedar | south  | 2025-04-01 | 2025-04-02
        BRANCH  | 1         | Fir   | NULL   | 2025-04-01 | 2025-04-02
        BRANCH  | 2         | Hazel | NULL   | 2025-04-01 | 9999-12-31

  - about: a year on, the closed versions are purged, and 2 is renamed in the branches
    run_ts: 2026-04-03 01:00:00
    rows:
      ins.branch_broker: |
        agent_no | agent_name
        2        | Holly
    want:
      ins.broker_hist: |
        channel | broker_no | name  | region | valid_from | valid_to
        WEB     | 1         | Alder | north  | 2025-04-01 | 9999-12-31
        WEB     | 2         | Birch | east   | 2025-04-02 | 9999-12-31
        BRANCH  | 2         | Hazel | NULL   | 2025-04-01 | 2026-04-03
        BRANCH  | 2         | Holly | NULL   | 2026-04-03 | 9999-12-31
