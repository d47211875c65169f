# The steps form: a cursor loop with a lookup, handlers, a counter, and a branch that corrects a version in place.
# H2 has no PL/SQL, so it cannot run this one.
loads:
  - target: lib.book_hist
    form: steps
    keys: [isbn]
    tracked: [room]
    surrogate_key: book_key
    valid_from: valid_from
    valid_to: valid_to

sources:
  lib.book_extract: isbn string | shelf_code string | changed_on timestamp
  lib.shelf: shelf_code string | room string

days:
  - about: first load
    run_ts: 2025-06-11 02:00:00
    rows:
      lib.shelf: |
        shelf_code | room
        A1         | hall
        A2         | hall
        B1         | annex
      lib.book_extract: |
        isbn | shelf_code | changed_on
        1001 | A1         | 2025-06-10
        1002 | A1         | 2025-06-10
        1003 | Z9         | 2025-06-10
    want:
      lib.book_hist: |
        isbn | room    | valid_from | valid_to
        1001 | hall    | 2025-06-10 | NULL
        1002 | hall    | 2025-06-10 | NULL
        1003 | unknown | 2025-06-10 | NULL

  - about: 1001 stays in its room, 1002 moves, 1003 is corrected, and 1004 is new
    run_ts: 2025-06-12 02:00:00
    rows:
      lib.book_extract: |
        isbn | shelf_code | changed_on
        1001 | A2         | 2025-06-11
        1002 | B1         | 2025-06-11
        1003 | B1         | 2025-06-10
        1004 | NULL       | 2025-06-11
    want:
      lib.book_hist: |
        isbn | room    | valid_from | valid_to
        1001 | hall    | 2025-06-10 | NULL
        1002 | hall    | 2025-06-10 | 2025-06-11
        1002 | annex   | 2025-06-11 | NULL
        1003 | annex   | 2025-06-10 | NULL
        1004 | unknown | 2025-06-11 | NULL
