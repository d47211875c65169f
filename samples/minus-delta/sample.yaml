# Two work tables filled by MINUS, one each way, so a supplier that leaves the snapshot is closed.
# The open end and the flag are column defaults.
loads:
  - target: proc_dw.dim_supplier
    keys: [supplier_id]
    tracked: [supplier_name, country, payment_days]
    surrogate_key: supplier_key
    valid_from: eff_date
    valid_to: exp_date
    current_flag: row_status
    deletes: close

sources:
  proc_stg.supplier: supplier_id int | supplier_name string | country string | payment_days int

h2:
  setup: [{file: schema.sql}]
  nightly: [{file: load_suppliers.sql}]

days:
  - about: first load
    run_ts: 2025-01-30 04:00:00
    rows:
      proc_stg.supplier: |
        supplier_id | supplier_name | country | payment_days
        1           | Nails; Screws | DE      | NULL
        2           | Papier Süd    | AT      | 30
        3           | Copperworks   | PL      | 45
        4           | Dune Sand     | NL      | 14
    want:
      proc_dw.dim_supplier: |
        supplier_id | supplier_name | country | payment_days | eff_date   | exp_date   | row_status
        1           | Nails; Screws | DE      | NULL         | 2025-01-30 | 9999-12-31 | CURRENT
        2           | Papier Süd    | AT      | 30           | 2025-01-30 | 9999-12-31 | CURRENT
        3           | Copperworks   | PL      | 45           | 2025-01-30 | 9999-12-31 | CURRENT
        4           | Dune Sand     | NL      | 14           | 2025-01-30 | 9999-12-31 | CURRENT

  - about: 2 changes its terms, 3 loses its country, 4 is gone and closed, 5 is new
    run_ts: 2025-01-31 04:00:00
    rows:
      proc_stg.supplier: |
        supplier_id | supplier_name | country | payment_days
        1           | Nails; Screws | DE      | NULL
        2           | Papier Süd    | AT      | 60
        3           | Copperworks   | NULL    | 45
        5           | East Glass    | CZ      | 30
    want:
      proc_dw.dim_supplier: |
        supplier_id | supplier_name | country | payment_days | eff_date   | exp_date   | row_status
        1           | Nails; Screws | DE      | NULL         | 2025-01-30 | 9999-12-31 | CURRENT
        2           | Papier Süd    | AT      | 30           | 2025-01-30 | 2025-01-30 | EXPIRED
        2           | Papier Süd    | AT      | 60           | 2025-01-31 | 9999-12-31 | CURRENT
        3           | Copperworks   | PL      | 45           | 2025-01-30 | 2025-01-30 | EXPIRED
        3           | Copperworks   | NULL    | 45           | 2025-01-31 | 9999-12-31 | CURRENT
        4           | Dune Sand     | NL      | 14           | 2025-01-30 | 2025-01-30 | EXPIRED
        5           | East Glass    | CZ      | 30           | 2025-01-31 | 9999-12-31 | CURRENT

  - about: after a night without a run, 2 changes back, 3 has a country again, 4 is back, 5 is gone
    run_ts: 2025-02-02 04:00:00
    rows:
      proc_stg.supplier: |
        supplier_id | supplier_name | country | payment_days
        1           | Nails; Screws | DE      | NULL
        2           | Papier Süd    | AT      | 30
        3           | Copperworks   | SK      | 45
        4           | Dune Sand     | NL      | 14
    want:
      proc_dw.dim_supplier: |
        supplier_id | supplier_name | country | payment_days | eff_date   | exp_date   | row_status
        1           | Nails; Screws | DE      | NULL         | 2025-01-30 | 9999-12-31 | CURRENT
        2           | Papier Süd    | AT      | 30           | 2025-01-30 | 2025-01-30 | EXPIRED
        2           | Papier Süd    | AT      | 60           | 2025-01-31 | 2025-02-01 | EXPIRED
        2           | Papier Süd    | AT      | 30           | 2025-02-02 | 9999-12-31 | CURRENT
        3           | Copperworks   | PL      | 45           | 2025-01-30 | 2025-01-30 | EXPIRED
        3           | Copperworks   | NULL    | 45           | 2025-01-31 | 2025-02-01 | EXPIRED
        3           | Copperworks   | SK      | 45           | 2025-02-02 | 9999-12-31 | CURRENT
        4           | Dune Sand     | NL      | 14           | 2025-01-30 | 2025-01-30 | EXPIRED
        4           | Dune Sand     | NL      | 14           | 2025-02-02 | 9999-12-31 | CURRENT
        5           | East Glass    | CZ      | 30           | 2025-01-31 | 2025-02-01 | EXPIRED

  - about: a rerun changes nothing
    run_ts: 2025-02-02 08:00:00
