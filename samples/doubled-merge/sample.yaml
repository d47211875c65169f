# One MERGE over doubled rows. The key is an identity column, an open version has no end, and
# the flag of a new row is left to its default.
loads:
  - target: hr_dw.dim_employee
    keys: [emp_no]
    tracked: [dept_code, salary]
    surrogate_key: emp_sk
    valid_from: begin_ts
    valid_to: end_ts
    current_flag: active_ind
    deletes: ignore

sources:
  hr_stg.employee: emp_no int | first_name string | last_name string | dept_code string | salary decimal(9,2)

h2:
  setup: [{file: schema.sql}]
  nightly: [{file: merge_employees.sql}]
  replace: {" ENABLE": "", SEGMENT CREATION IMMEDIATE: "", " BYTE": ""}

days:
  - about: first load; Oracle joins a name to a NULL, and 14 has no name at all
    run_ts: 2025-06-01 03:00:07
    rows:
      hr_stg.employee: |
        emp_no | first_name | last_name | dept_code | salary
        11     | Ann        | Ash       | OPS       | NULL
        12     | NULL       | Beech     | FIN       | 5200.5
        13     | Cy         | Cork      | OPS       | 4100
        14     | NULL       | NULL      | LAB       | 3900
        15     | Eve        | Elder     | FIN       | 6000
    want:
      hr_dw.dim_employee: |
        emp_no | emp_name  | dept_code | salary | begin_ts            | end_ts | active_ind
        11     | Ann Ash   | OPS       | NULL   | 2025-06-01 03:00:07 | NULL   | 1
        12     | Beech     | FIN       | 5200.5 | 2025-06-01 03:00:07 | NULL   | 1
        13     | Cy Cork   | OPS       | 4100   | 2025-06-01 03:00:07 | NULL   | 1
        14     | NULL      | LAB       | 3900   | 2025-06-01 03:00:07 | NULL   | 1
        15     | Eve Elder | FIN       | 6000   | 2025-06-01 03:00:07 | NULL   | 1

  - about: 12 moves, 13 loses its salary, 14 is gone, 15 changes only its name, 16 is new
    run_ts: 2025-06-02 03:00:02
    rows:
      hr_stg.employee: |
        emp_no | first_name | last_name | dept_code | salary
        11     | Ann        | Ash       | OPS       | NULL
        12     | NULL       | Beech     | LAB       | 5200.5
        13     | Cy         | Cork      | OPS       | NULL
        15     | Eve        | Hazel     | FIN       | 6000
        16     | Flo        | NULL      | NULL      | 2800
    want:
      hr_dw.dim_employee: |
        emp_no | emp_name  | dept_code | salary | begin_ts            | end_ts              | active_ind
        11     | Ann Ash   | OPS       | NULL   | 2025-06-01 03:00:07 | NULL                | 1
        12     | Beech     | FIN       | 5200.5 | 2025-06-01 03:00:07 | 2025-06-02 03:00:02 | 0
        12     | Beech     | LAB       | 5200.5 | 2025-06-02 03:00:02 | NULL                | 1
        13     | Cy Cork   | OPS       | 4100   | 2025-06-01 03:00:07 | 2025-06-02 03:00:02 | 0
        13     | Cy Cork   | OPS       | NULL   | 2025-06-02 03:00:02 | NULL                | 1
        14     | NULL      | LAB       | 3900   | 2025-06-01 03:00:07 | NULL                | 1
        15     | Eve Elder | FIN       | 6000   | 2025-06-01 03:00:07 | NULL                | 1
        16     | Flo       | NULL      | 2800   | 2025-06-02 03:00:02 | NULL                | 1

  - about: a second run on the same day, in which 12 moves back, 13 has a salary again, 14 is back and 15 gets a rise
    run_ts: 2025-06-02 15:30:00
    rows:
      hr_stg.employee: |
        emp_no | first_name | last_name | dept_code | salary
        11     | Ann        | Ash       | OPS       | NULL
        12     | NULL       | Beech     | FIN       | 5200.5
        13     | Cy         | Cork      | OPS       | 4150
        14     | NULL       | NULL      | LAB       | 3900
        15     | Eve        | Hazel     | FIN       | 6300
        16     | Flo        | NULL      | NULL      | 2800
    want:
      hr_dw.dim_employee: |
        emp_no | emp_name  | dept_code | salary | begin_ts            | end_ts              | active_ind
        11     | Ann Ash   | OPS       | NULL   | 2025-06-01 03:00:07 | NULL                | 1
        12     | Beech     | FIN       | 5200.5 | 2025-06-01 03:00:07 | 2025-06-02 03:00:02 | 0
        12     | Beech     | LAB       | 5200.5 | 2025-06-02 03:00:02 | 2025-06-02 15:30:00 | 0
        12     | Beech     | FIN       | 5200.5 | 2025-06-02 15:30:00 | NULL                | 1
        13     | Cy Cork   | OPS       | 4100   | 2025-06-01 03:00:07 | 2025-06-02 03:00:02 | 0
        13     | Cy Cork   | OPS       | NULL   | 2025-06-02 03:00:02 | 2025-06-02 15:30:00 | 0
        13     | Cy Cork   | OPS       | 4150   | 2025-06-02 15:30:00 | NULL                | 1
        14     | NULL      | LAB       | 3900   | 2025-06-01 03:00:07 | NULL                | 1
        15     | Eve Elder | FIN       | 6000   | 2025-06-01 03:00:07 | 2025-06-02 15:30:00 | 0
        15     | Eve Hazel | FIN       | 6300   | 2025-06-02 15:30:00 | NULL                | 1
        16     | Flo       | NULL      | 2800   | 2025-06-02 03:00:02 | NULL                | 1

  - about: a rerun changes nothing
    run_ts: 2025-06-02 15:30:00
