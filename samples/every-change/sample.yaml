# The steps form: several changes of a key in one night, each of which becomes a version, numbered by a sequence.
loads:
  - target: fx.rate_hist
    form: steps
    surrogate_key: rate_key

sources:
  fx.rate_change: currency string | changed_at timestamp | rate decimal(12,4)

h2:
  setup: [{file: schema.sql}]
  nightly: [{file: load_rates.sql}]

days:
  - about: first load
    run_ts: 2025-05-06 01:00:00
    rows:
      fx.rate_change: |
        currency | changed_at          | rate
        USD      | 2025-05-05 09:00:00 | 1.13
        USD      | 2025-05-05 15:00:00 | 1.135
        GBP      | 2025-05-05 09:00:00 | 0.85
    want:
      fx.rate_hist: |
        currency | rate  | valid_from          | valid_to
        USD      | 1.13  | 2025-05-05 09:00:00 | 2025-05-05 15:00:00
        USD      | 1.135 | 2025-05-05 15:00:00 | NULL
        GBP      | 0.85  | 2025-05-05 09:00:00 | NULL

  - about: one change is sent again, USD changes three times, and JPY is new
    run_ts: 2025-05-07 01:00:00
    rows:
      fx.rate_change: |
        currency | changed_at          | rate
        USD      | 2025-05-05 15:00:00 | 1.135
        USD      | 2025-05-06 09:00:00 | 1.14
        USD      | 2025-05-06 12:00:00 | NULL
        USD      | 2025-05-06 15:00:00 | 1.14
        JPY      | 2025-05-06 09:00:00 | 162.5
    want:
      fx.rate_hist: |
        currency | rate  | valid_from          | valid_to
        USD      | 1.13  | 2025-05-05 09:00:00 | 2025-05-05 15:00:00
        USD      | 1.135 | 2025-05-05 15:00:00 | 2025-05-06 09:00:00
        USD      | 1.14  | 2025-05-06 09:00:00 | 2025-05-06 12:00:00
        USD      | NULL  | 2025-05-06 12:00:00 | 2025-05-06 15:00:00
        USD      | 1.14  | 2025-05-06 15:00:00 | NULL
        GBP      | 0.85  | 2025-05-05 09:00:00 | NULL
        JPY      | 162.5 | 2025-05-06 09:00:00 | NULL
