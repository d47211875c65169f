# A cursor loop with a NO_DATA_FOUND probe, a version counter, and a type 1 column that is
# overwritten in every version. H2 has no PL/SQL, so it cannot run this one.
loads:
  - target: club.member_dim
    keys: [member_no]
    tracked: [plan_code, home_branch]
    overwritten: [phone]
    surrogate_key: member_key
    valid_from: valid_from
    valid_to: valid_until
    current_flag: current_yn
    deletes: ignore

sources:
  club.member_extract: member_no int | plan_code string | home_branch string | phone string

days:
  - about: first load
    run_ts: 2025-08-30 02:15:00
    rows:
      club.member_extract: |
        member_no | plan_code | home_branch | phone
        1         | BASIC     | NULL        | NULL
        2         | BASIC     | Harbour     | 555-0102
        3         | PLUS      | Centre      | 555-0103
        4         | PLUS      | Centre      | 555-0104
        5         | BASIC     | Airport     | 555-0105
    want:
      club.member_dim: |
        member_no | plan_code | home_branch | phone    | version_no | valid_from | valid_until | current_yn
        1         | BASIC     | NULL        | NULL     | 1          | 2025-08-30 | NULL        | Y
        2         | BASIC     | Harbour     | 555-0102 | 1          | 2025-08-30 | NULL        | Y
        3         | PLUS      | Centre      | 555-0103 | 1          | 2025-08-30 | NULL        | Y
        4         | PLUS      | Centre      | 555-0104 | 1          | 2025-08-30 | NULL        | Y
        5         | BASIC     | Airport     | 555-0105 | 1          | 2025-08-30 | NULL        | Y

  - about: 2 changes plan, 3 loses its branch, 4 is gone, 5 changes only its phone, 6 is new
    run_ts: 2025-08-31 02:15:00
    rows:
      club.member_extract: |
        member_no | plan_code | home_branch | phone
        1         | BASIC     | NULL        | NULL
        2         | PLUS      | Harbour     | 555-0102
        3         | PLUS      | NULL        | 555-0103
        5         | BASIC     | Airport     | 555-0155
        6         | TRIAL     | Harbour     | NULL
    want:
      club.member_dim: |
        member_no | plan_code | home_branch | phone    | version_no | valid_from | valid_until | current_yn
        1         | BASIC     | NULL        | NULL     | 1          | 2025-08-30 | NULL        | Y
        2         | BASIC     | Harbour     | 555-0102 | 1          | 2025-08-30 | 2025-08-31  | N
        2         | PLUS      | Harbour     | 555-0102 | 2          | 2025-08-31 | NULL        | Y
        3         | PLUS      | Centre      | 555-0103 | 1          | 2025-08-30 | 2025-08-31  | N
        3         | PLUS      | NULL        | 555-0103 | 2          | 2025-08-31 | NULL        | Y
        4         | PLUS      | Centre      | 555-0104 | 1          | 2025-08-30 | NULL        | Y
        5         | BASIC     | Airport     | 555-0155 | 1          | 2025-08-30 | NULL        | Y
        6         | TRIAL     | Harbour     | NULL     | 1          | 2025-08-31 | NULL        | Y

  - about: 2 changes back with a new phone, 3 has a branch again and no phone, 4 is back, 6 gets a phone
    run_ts: 2025-09-01 02:15:00
    rows:
      club.member_extract: |
        member_no | plan_code | home_branch | phone
        1         | BASIC     | NULL        | NULL
        2         | BASIC     | Harbour     | 555-0122
        3         | PLUS      | Airport     | NULL
        4         | PLUS      | Centre      | 555-0104
        5         | BASIC     | Airport     | 555-0155
        6         | TRIAL     | Harbour     | 555-0106
    want:
      club.member_dim: |
        member_no | plan_code | home_branch | phone    | version_no | valid_from | valid_until | current_yn
        1         | BASIC     | NULL        | NULL     | 1          | 2025-08-30 | NULL        | Y
        2         | BASIC     | Harbour     | 555-0122 | 1          | 2025-08-30 | 2025-08-31  | N
        2         | PLUS      | Harbour     | 555-0122 | 2          | 2025-08-31 | 2025-09-01  | N
        2         | BASIC     | Harbour     | 555-0122 | 3          | 2025-09-01 | NULL        | Y
        3         | PLUS      | Centre      | NULL     | 1          | 2025-08-30 | 2025-08-31  | N
        3         | PLUS      | NULL        | NULL     | 2          | 2025-08-31 | 2025-09-01  | N
        3         | PLUS      | Airport     | NULL     | 3          | 2025-09-01 | NULL        | Y
        4         | PLUS      | Centre      | 555-0104 | 1          | 2025-08-30 | NULL        | Y
        5         | BASIC     | Airport     | 555-0155 | 1          | 2025-08-30 | NULL        | Y
        6         | TRIAL     | Harbour     | 555-0106 | 1          | 2025-08-31 | NULL        | Y

  - about: a rerun changes nothing
    run_ts: 2025-09-01 07:00:00
