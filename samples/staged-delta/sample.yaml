# A work table of versions to open and to end, then one MERGE on key and start date. The key has two
# columns, ends are exclusive, and a first version starts in 1900.
loads:
  - target: sales.dim_price
    keys: [sku, market]
    tracked: [list_price, category]
    surrogate_key: price_key
    valid_from: valid_from
    valid_to: valid_to
    deletes: ignore

sources:
  erp.price_list: item_code string | market string | net_price decimal(10,2) | group_id int
  erp.item_group: group_id int | group_name string

h2:
  setup: [{file: schema.sql}]
  nightly: [{file: load_prices.sql}]

days:
  - about: first load; the group of SAW is unknown
    run_ts: 2024-12-30 23:10:00
    rows:
      erp.price_list: |
        item_code | market | net_price | group_id
        AXE       | DE     | 19.99     | 1
        AXE       | FR     | 21.5      | 1
        HOE       | DE     | 12        | 2
        PEG       | DE     | 0.05      | 1
        SAW       | DE     | 30        | 7
      erp.item_group: |
        group_id | group_name
        1        | Tools
        2        | Garden
    want:
      sales.dim_price: |
        sku | market | list_price | category | valid_from | valid_to
        AXE | DE     | 19.99      | Tools    | 1900-01-01 | 9999-12-31
        AXE | FR     | 21.5       | Tools    | 1900-01-01 | 9999-12-31
        HOE | DE     | 12         | Garden   | 1900-01-01 | 9999-12-31
        PEG | DE     | 0.05       | Tools    | 1900-01-01 | 9999-12-31
        SAW | DE     | 30         | NULL     | 1900-01-01 | 9999-12-31

  - about: AXE changes in one market only, HOE loses its price, PEG is gone, TAP is new with nothing but NULL
    run_ts: 2024-12-31 23:10:00
    rows:
      erp.price_list: |
        item_code | market | net_price | group_id
        AXE       | DE     | 19.99     | 1
        AXE       | FR     | 21.51     | 1
        HOE       | DE     | NULL      | 2
        SAW       | DE     | 30        | 7
        TAP       | FR     | NULL      | NULL
    want:
      sales.dim_price: |
        sku | market | list_price | category | valid_from | valid_to
        AXE | DE     | 19.99      | Tools    | 1900-01-01 | 9999-12-31
        AXE | FR     | 21.5       | Tools    | 1900-01-01 | 2024-12-31
        AXE | FR     | 21.51      | Tools    | 2024-12-31 | 9999-12-31
        HOE | DE     | 12         | Garden   | 1900-01-01 | 2024-12-31
        HOE | DE     | NULL       | Garden   | 2024-12-31 | 9999-12-31
        PEG | DE     | 0.05       | Tools    | 1900-01-01 | 9999-12-31
        SAW | DE     | 30         | NULL     | 1900-01-01 | 9999-12-31
        TAP | FR     | NULL       | NULL     | 1900-01-01 | 9999-12-31

  - about: AXE changes back, HOE has a price again, PEG is back with another, the group of SAW gets a name
    run_ts: 2025-01-01 23:10:00
    rows:
      erp.price_list: |
        item_code | market | net_price | group_id
        AXE       | DE     | 19.99     | 1
        AXE       | FR     | 21.5      | 1
        HOE       | DE     | 12.5      | 2
        PEG       | DE     | 0.06      | 1
        SAW       | DE     | 30        | 7
        TAP       | FR     | NULL      | NULL
      erp.item_group: |
        group_id | group_name
        1        | Tools
        2        | Garden
        7        | Timber
    want:
      sales.dim_price: |
        sku | market | list_price | category | valid_from | valid_to
        AXE | DE     | 19.99      | Tools    | 1900-01-01 | 9999-12-31
        AXE | FR     | 21.5       | Tools    | 1900-01-01 | 2024-12-31
        AXE | FR     | 21.51      | Tools    | 2024-12-31 | 2025-01-01
        AXE | FR     | 21.5       | Tools    | 2025-01-01 | 9999-12-31
        HOE | DE     | 12         | Garden   | 1900-01-01 | 2024-12-31
        HOE | DE     | NULL       | Garden   | 2024-12-31 | 2025-01-01
        HOE | DE     | 12.5       | Garden   | 2025-01-01 | 9999-12-31
        PEG | DE     | 0.05       | Tools    | 1900-01-01 | 2025-01-01
        PEG | DE     | 0.06       | Tools    | 2025-01-01 | 9999-12-31
        SAW | DE     | 30         | NULL     | 1900-01-01 | 2025-01-01
        SAW | DE     | 30         | Timber   | 2025-01-01 | 9999-12-31
        TAP | FR     | NULL       | NULL     | 1900-01-01 | 9999-12-31

  - about: a rerun changes nothing
    run_ts: 2025-01-01 23:40:00
