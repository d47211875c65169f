# A server job in a DSX. The current rows are loaded into a hashed file, and a Transformer looks each line of a
# sequential file up in it. In Hive the sequential file is a table of the ODS schema.
loads:
  - target: hist.agent_dim
    keys: [agent_no]
    tracked: [office, grade]
    surrogate_key: agent_key
    valid_from: eff_date
    valid_to: exp_date
    current_flag: curr_ind
    deletes: ignore

sources:
  ods.agent_roster: agent_no string | office string | grade string

days:
  - about: first load; Trim also squeezes the blanks inside a name
    run_ts: 2025-05-01 02:00:00
    rows:
      ods.agent_roster: |
        agent_no | office           | grade
        A1       | ' Port   Louis ' | B
        A2       | Nairobi          | A
    want:
      hist.agent_dim: |
        agent_no | office     | grade | eff_date   | exp_date   | curr_ind
        A1       | Port Louis | B     | 2025-05-01 | 2999-12-31 | Y
        A2       | Nairobi    | A     | 2025-05-01 | 2999-12-31 | Y

  - about: A1 differs only in blanks, A2 moves, A3 is new
    run_ts: 2025-05-02 02:00:00
    rows:
      ods.agent_roster: |
        agent_no | office      | grade
        A1       | Port  Louis | B
        A2       | Mombasa     | A
        A3       | Kigali      | C
    want:
      hist.agent_dim: |
        agent_no | office     | grade | eff_date   | exp_date   | curr_ind
        A1       | Port Louis | B     | 2025-05-01 | 2999-12-31 | Y
        A2       | Nairobi    | A     | 2025-05-01 | 2025-05-01 | N
        A2       | Mombasa    | A     | 2025-05-02 | 2999-12-31 | Y
        A3       | Kigali     | C     | 2025-05-02 | 2999-12-31 | Y

  - about: A1 is promoted, and the others are not in the file
    run_ts: 2025-05-09 02:00:00
    rows:
      ods.agent_roster: |
        agent_no | office     | grade
        A1       | Port Louis | A
    want:
      hist.agent_dim: |
        agent_no | office     | grade | eff_date   | exp_date   | curr_ind
        A1       | Port Louis | B     | 2025-05-01 | 2025-05-08 | N
        A1       | Port Louis | A     | 2025-05-09 | 2999-12-31 | Y
        A2       | Nairobi    | A     | 2025-05-01 | 2025-05-01 | N
        A2       | Mombasa    | A     | 2025-05-02 | 2999-12-31 | Y
        A3       | Kigali     | C     | 2025-05-02 | 2999-12-31 | Y

  - about: a rerun changes nothing
    run_ts: 2025-05-09 04:00:00
