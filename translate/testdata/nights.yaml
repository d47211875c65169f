# One night of each history in refused/ and of some in wrong/, from a table that has rows. The clock is 2025-03-05 02:00:00.
# The wanted rows are model-labelled: worked out from the Oracle text, without running anything.

- input: refused/bitemporal-replace-all.sql
  target: fee_hist
  params: {p_day: "2025-03-05"}
  sources:
    in_fee: band int | fee decimal(7,2)
  before:
    in_fee: |
      band | fee
      1    | 12.5
    fee_hist: |
      band | fee | due_from   | due_to     | known_from | known_to
      1    | 9   | 2025-01-01 | 2025-02-28 | 2025-03-01 | 9999-12-31
      1    | 10  | 2025-03-01 | 9999-12-31 | 2025-03-01 | 9999-12-31
      2    | 20  | 2025-04-01 | 9999-12-31 | 2025-03-01 | 9999-12-31
  want:
    fee_hist: |
      band | fee  | due_from   | due_to     | known_from          | known_to
      1    | 9    | 2025-01-01 | 2025-02-28 | 2025-03-01          | 9999-12-31
      1    | 10   | 2025-03-01 | 9999-12-31 | 2025-03-01          | 2025-03-05 02:00:00
      1    | 10   | 2025-03-01 | 2025-03-04 | 2025-03-05 02:00:00 | 9999-12-31
      2    | 20   | 2025-04-01 | 9999-12-31 | 2025-03-01          | 2025-03-05 02:00:00
      1    | 12.5 | 2025-03-05 | 9999-12-31 | 2025-03-05 02:00:00 | 9999-12-31

- input: refused/bucket-loop.sql
  target: shop_hist
  sources:
    src_shop: shop_no int | city string | slice int
  before:
    src_shop: |
      shop_no | city | slice
      1       | Ayr  | 0
      2       | Bude | 7
      3       | Deal | 8
      4       | Ely  | 3
    shop_hist: |
      shop_no | city | from_dt    | to_dt
      1       | Ayr  | 2025-03-01 | NULL
      2       | Bath | 2025-03-01 | NULL
      3       | Cork | 2025-03-01 | NULL
  want:
    shop_hist: |
      shop_no | city | from_dt             | to_dt
      1       | Ayr  | 2025-03-01          | NULL
      2       | Bath | 2025-03-01          | 2025-03-05 02:00:00
      2       | Bude | 2025-03-05 02:00:00 | NULL
      3       | Cork | 2025-03-01          | NULL
      4       | Ely  | 2025-03-05 02:00:00 | NULL

- input: refused/every-change.sql
  target: dim_tariff
  sources:
    stg_tariff_chg: tariff_cd string | unit_price decimal(10,4) | currency string | changed_at timestamp
  before:
    stg_tariff_chg: |
      tariff_cd | unit_price | currency | changed_at
      A         | 2          | EUR      | 2025-03-04 08:00:00
      A         | 3          | EUR      | 2025-03-04 09:00:00
      C         | 7          | NULL     | 2025-03-04 10:00:00
    dim_tariff: |
      tariff_sk | tariff_cd | unit_price | currency | valid_from | valid_to   | current_flag
      1         | A         | 0.5        | EUR      | 2025-01-01 | 2025-03-01 | 0
      2         | A         | 1          | EUR      | 2025-03-01 | 9999-12-31 | 1
      3         | B         | 5          | EUR      | 2025-03-01 | 9999-12-31 | 1
  want:
    dim_tariff: |
      tariff_sk | tariff_cd | unit_price | currency | valid_from          | valid_to            | current_flag
      1         | A         | 0.5        | EUR      | 2025-01-01          | 2025-03-01          | 0
      2         | A         | 1          | EUR      | 2025-03-01          | 2025-03-04 08:00:00 | 0
      3         | B         | 5          | EUR      | 2025-03-01          | 9999-12-31          | 1
      4         | A         | 2          | EUR      | 2025-03-04 08:00:00 | 2025-03-04 09:00:00 | 0
      5         | A         | 3          | EUR      | 2025-03-04 09:00:00 | 9999-12-31          | 1
      6         | C         | 7          | NULL     | 2025-03-04 10:00:00 | 9999-12-31          | 1
    stg_tariff_chg: |
      tariff_cd

- input: refused/false-null-blind.sql
  target: dim_sku
  sources:
    stg_sku: sku string | descr string | list_price decimal(10,2) | brand string
  before:
    stg_sku: |
      sku | descr | list_price | brand
      A   | nut   | 1          | NULL
      B   | bolt  | 2          | NULL
      C   | pin   | 3          | Z
    dim_sku: |
      sku_key | sku | descr | list_price | brand | eff_date   | end_date   | curr_ind
      1       | A   | NUT   | 1          | NULL  | 2025-03-01 | 9999-12-31 | Y
      2       | B   | BOLT  | 2          | Z     | 2025-03-01 | 9999-12-31 | Y
  want:
    dim_sku: |
      sku | descr | list_price | brand | eff_date   | end_date   | curr_ind
      A   | NUT   | 1          | NULL  | 2025-03-01 | 9999-12-31 | Y
      B   | BOLT  | 2          | Z     | 2025-03-01 | 2025-03-04 | N
      B   | BOLT  | 2          | NULL  | 2025-03-05 | 9999-12-31 | Y
      C   | PIN   | 3          | Z     | 2025-03-05 | 9999-12-31 | Y

- input: refused/insert-only-history.sql
  target: shop_sat
  sources:
    src_shop: shop_no int | city string
  before:
    src_shop: |
      shop_no | city
      1       | Ayr
      2       | Cork
      3       | Deal
    shop_sat: |
      shop_no | seen_at    | city
      1       | 2025-02-01 | Ayr
      1       | 2025-03-01 | Bath
      2       | 2025-03-01 | Cork
  want:
    shop_sat: |
      shop_no | seen_at             | city
      1       | 2025-02-01          | Ayr
      1       | 2025-03-01          | Bath
      2       | 2025-03-01          | Cork
      1       | 2025-03-05 02:00:00 | Ayr
      3       | 2025-03-05 02:00:00 | Deal

- input: refused/keyword-as-alias.sql
  target: gate_h
  sources:
    gate: gate_no int | lane string
  before:
    gate: |
      gate_no | lane
      1       | a
      2       | c
      3       | d
    gate_h: |
      gate_no | lane | d_from     | d_to
      1       | a    | 2025-03-01 | NULL
      2       | b    | 2025-03-01 | NULL
  want:
    gate_h: |
      gate_no | lane | d_from              | d_to
      1       | a    | 2025-03-01          | NULL
      2       | b    | 2025-03-01          | 2025-03-05 02:00:00
      2       | c    | 2025-03-05 02:00:00 | NULL
      3       | d    | 2025-03-05 02:00:00 | NULL

- input: refused/lead-derived.sql
  target: price_hist
  sources:
    src_price: item_no int | price decimal(7,2) | priced_on timestamp
  before:
    src_price: |
      item_no | price | priced_on
      1       | 5     | 2025-03-01
      1       | 6     | 2025-03-03
      2       | 7     | 2025-03-01
    price_hist: |
      item_no | price | from_dt    | to_dt
      9       | 1     | 2025-03-01 | NULL
  want:
    price_hist: |
      item_no | price | from_dt    | to_dt
      1       | 5     | 2025-03-01 | 2025-03-03
      1       | 6     | 2025-03-03 | NULL
      2       | 7     | 2025-03-01 | NULL

- input: refused/partition-exchange.sql
  target: wallet_his
  params: {p_dt: "2025-03-05"}
  sources:
    ods_wallet: wallet_id bigint | balance decimal(16,2) | status string
  before:
    ods_wallet: |
      wallet_id | balance | status
      1         | 10      | A
      2         | 25      | A
      4         | 40      | A
    wallet_his: |
      wallet_id | balance | status | start_dt   | end_dt
      1         | 5       | A      | 2025-02-01 | 2025-03-01
      1         | 10      | A      | 2025-03-01 | 9999-12-31
      2         | 20      | A      | 2025-03-01 | 9999-12-31
      3         | 30      | A      | 2025-03-01 | 9999-12-31
  want:
    wallet_his: |
      wallet_id | balance | status | start_dt   | end_dt
      1         | 5       | A      | 2025-02-01 | 2025-03-01
      1         | 10      | A      | 2025-03-01 | 9999-12-31
      2         | 20      | A      | 2025-03-01 | 2025-03-05
      2         | 25      | A      | 2025-03-05 | 9999-12-31
      3         | 30      | A      | 2025-03-01 | 2025-03-05
      4         | 40      | A      | 2025-03-05 | 9999-12-31

- input: refused/per-branch.sql
  target: teller_his
  params: {p_branch: "B1", p_data_dt: "20250305"}
  sources:
    ods_teller: branch_no string | teller_no string | teller_name string | auth_lvl int
  before:
    ods_teller: |
      branch_no | teller_no | teller_name | auth_lvl
      B1        | T1        | Ann         | 1
      B1        | T2        | Bo          | 3
      B2        | T1        | Di          | 9
    teller_his: |
      branch_no | teller_no | teller_name | auth_lvl | start_dt | end_dt
      B1        | T1        | Ann         | 1        | 20250301 | 20250305
      B1        | T1        | Anne        | 1        | 20250305 | 99991231
      B1        | T2        | Bo          | NULL     | 20250301 | 99991231
      B1        | T3        | Cy          | 1        | 20250301 | 99991231
      B2        | T1        | Di          | 1        | 20250301 | 99991231
  want:
    teller_his: |
      branch_no | teller_no | teller_name | auth_lvl | start_dt | end_dt
      B1        | T1        | Ann         | 1        | 20250301 | 99991231
      B1        | T2        | Bo          | NULL     | 20250301 | 20250305
      B1        | T2        | Bo          | 3        | 20250305 | 99991231
      B1        | T3        | Cy          | 1        | 20250301 | 20250305
      B2        | T1        | Di          | 1        | 20250301 | 99991231

- input: refused/replay-false-alarm-control-date.sql
  target: shop_hist
  sources:
    src_shop: shop_no int | city string
    ctl_day: biz_day int
  before:
    ctl_day: |
      biz_day
      20250304
    src_shop: |
      shop_no | city
      1       | Ayr
      2       | Bude
    shop_hist: |
      shop_no | city  | from_day | to_day
      1       | Ayr   | 20250301 | 20250304
      1       | Alloa | 20250304 | 99991231
      2       | Bath  | 20250301 | 99991231
      3       | Cork  | 20250301 | 99991231
  want:
    shop_hist: |
      shop_no | city | from_day | to_day
      1       | Ayr  | 20250301 | 99991231
      2       | Bath | 20250301 | 20250304
      2       | Bude | 20250304 | 99991231
      3       | Cork | 20250301 | 20250304

- input: refused/spaced-not-equal.sql
  target: shop_hist
  sources:
    src_shop: shop_no int | city string | open_sk int
  before:
    src_shop: |
      shop_no | city | open_sk
      1       | Ayr  | 0
      2       | Bude | 0
      4       | Ely  | 0
    shop_hist: |
      shop_sk | shop_no | city | from_dt    | to_dt
      1       | 1       | Ayr  | 2025-03-01 | NULL
      2       | 2       | Bath | 2025-03-01 | NULL
  want:
    shop_hist: |
      shop_no | city | from_dt             | to_dt
      1       | Ayr  | 2025-03-01          | NULL
      2       | Bath | 2025-03-01          | 2025-03-05 02:00:00
      2       | Bude | 2025-03-05 02:00:00 | NULL
      4       | Ely  | 2025-03-05 02:00:00 | NULL

- &customers
  input: refused/spool-prompt
  target: dw.cust_h
  sources:
    stg.cust: id int | name string | city string | kind string
  before:
    stg.cust: |
      id | name | city | kind
      1  | Li   | Xian | 正常
      2  | Wu   | Wuxi | 测试
      3  | Ma   | NULL | 正常
    dw.cust_h: |
      id | name | city | start_dt   | end_dt
      1  | Li   | NULL | 2025-03-01 | 9999-12-31
      2  | Wu   | Dali | 2025-03-01 | 9999-12-31
  want:
    dw.cust_h: |
      id | name | city | start_dt   | end_dt
      1  | Li   | NULL | 2025-03-01 | 2025-03-05
      1  | Li   | Xian | 2025-03-05 | 9999-12-31
      2  | Wu   | Dali | 2025-03-01 | 9999-12-31
      3  | Ma   | NULL | 2025-03-05 | 9999-12-31

- input: refused/two-sources.sql
  target: t01_party_h
  params: {p_dt: "2025-03-05"}
  sources:
    cbs_customer: cust_no string | cust_name string | id_no string
    ccs_cardholder: holder_no string | holder_name string | cert_no string
  before:
    cbs_customer: |
      cust_no | cust_name | id_no
      1       | Ann       | NULL
      2       | Bo        | 22
    ccs_cardholder: |
      holder_no | holder_name | cert_no
      2         | Cy          | NULL
    t01_party_h: |
      src_sys | party_no | party_name | cert_no | start_dt   | end_dt
      CBS     | 1        | Ann        | NULL    | 2025-03-01 | 3000-12-31
      CBS     | 2        | Bo         | NULL    | 2025-03-01 | 3000-12-31
      CCS     | 1        | Di         | 11      | 2025-03-01 | 3000-12-31
  want:
    t01_party_h: |
      src_sys | party_no | party_name | cert_no | start_dt   | end_dt
      CBS     | 1        | Ann        | NULL    | 2025-03-01 | 3000-12-31
      CBS     | 2        | Bo         | NULL    | 2025-03-01 | 2025-03-05
      CBS     | 2        | Bo         | 22      | 2025-03-05 | 3000-12-31
      CCS     | 1        | Di         | 11      | 2025-03-01 | 2025-03-05
      CCS     | 2        | Cy         | NULL    | 2025-03-05 | 3000-12-31

- input: refused/undo-with-versions.sql
  target: h04
  params: {p_dt: "2025-03-05"}
  sources:
    s04: id string | premium decimal(12,2)
  before:
    s04: |
      id | premium
      a  | 3
      b  | 5
      c  | NULL
    h04: |
      id | ver | premium | from_dt    | to_dt
      a  | 1   | 1       | 2025-03-01 | 2025-03-05
      a  | 2   | 2       | 2025-03-05 | 9999-12-31
      b  | 1   | 4       | 2025-02-01 | 2025-03-01
      c  | 1   | NULL    | 2025-03-01 | 9999-12-31
  want:
    h04: |
      id | ver | premium | from_dt    | to_dt
      a  | 1   | 1       | 2025-03-01 | 2025-03-05
      a  | 2   | 3       | 2025-03-05 | 9999-12-31
      b  | 1   | 4       | 2025-02-01 | 2025-03-01
      b  | 2   | 5       | 2025-03-05 | 9999-12-31
      c  | 1   | NULL    | 2025-03-01 | 9999-12-31

- input: refused/unknown-member-row.sql
  target: shop_dim
  params: {p_seed: "0", dw_const_no_key: "-1"}
  sources:
    src_shop: shop_no int | city string
  before:
    src_shop: |
      shop_no | city
      1       | Ayr
      2       | NULL
    shop_dim: |
      shop_sk | shop_no | city | from_dt    | to_dt
      1       | 1       | Ayr  | 2025-03-01 | NULL
      2       | 2       | Bath | 2025-03-01 | NULL
  want:
    shop_dim: |
      shop_sk | shop_no | city | from_dt             | to_dt
      1       | 1       | Ayr  | 2025-03-01          | NULL
      2       | 2       | Bath | 2025-03-01          | 2025-03-05 02:00:00
      3       | 2       | NULL | 2025-03-05 02:00:00 | NULL

- input: refused/unseen-out-parameter-kills-job.sql
  target: item_dim
  params: {v_on: "1"}
  sources:
    src_item: item_no int | title string
  before:
    src_item: |
      item_no | title
      1       | new
      3       | third
    item_dim: |
      item_sk | item_no | title  | live
      1       | 1       | old    | Y
      2       | 2       | second | Y
  want:
    item_dim: |
      item_no | title  | live
      1       | old    | N
      1       | new    | Y
      2       | second | Y
      3       | third  | Y

- input: refused/work-table-names-from-helper.sql
  target: shop_hist
  params: {p_day: "2025-03-05"}
  sources:
    src_shop: shop_no int | city string
  before:
    src_shop: |
      shop_no | city
      1       | Ayr
      2       | NULL
      4       | Ely
    shop_hist: |
      shop_no | city | from_dt    | to_dt
      1       | Ayr  | 2025-03-01 | 9999-12-31
      2       | Bath | 2025-03-01 | 9999-12-31
      3       | Cork | 2025-03-01 | 9999-12-31
  want:
    shop_hist: |
      shop_no | city | from_dt    | to_dt
      1       | Ayr  | 2025-03-01 | 9999-12-31
      2       | Bath | 2025-03-01 | 2025-03-05
      2       | NULL | 2025-03-05 | 9999-12-31
      3       | Cork | 2025-03-01 | 2025-03-05
      4       | Ely  | 2025-03-05 | 9999-12-31

- {<<: *customers, input: refused/spool-numbered}
- {<<: *customers, input: refused/mixed, config: "encodings: [{match: load.sql, name: gbk}]"}
- {<<: *customers, input: wrong/shell-var, params: {yesterday: 正常}}

- &deleted
  input: wrong/shell-func-drops-delete
  target: dw.cust_h
  sources:
    stg.cust: id int | name string | city string | kind string
  before:
    stg.cust: |
      id | name | city | kind
      1  | Li   | Xian | A
      2  | Wu   | Dali | HOLD
    dw.cust_h: |
      id | name | city | start_dt   | end_dt
      1  | Li   | Xian | 2025-03-01 | 9999-12-31
      2  | Wu   | Dali | 2025-03-01 | 9999-12-31
  want:
    dw.cust_h: |
      id | name | city | start_dt   | end_dt
      1  | Li   | Xian | 2025-03-01 | 9999-12-31
      2  | Wu   | Dali | 2025-03-01 | 2025-03-05
- {<<: *deleted, input: wrong/shell-glob-drops-delete}

- input: wrong/tmp-name
  target: dw.cust_h
  sources:
    stg.cust: id int | name string | city string | kind string
    dw.cust_h_tmp: id int | name string | city string | start_dt timestamp | end_dt timestamp
  before:
    stg.cust: |
      id | name | city | kind
      1  | Li   | Xian | A
      2  | Wu   | Dali | HOLD
    dw.cust_h: |
      id | name | city | start_dt   | end_dt
      1  | Li   | Xian | 2025-03-01 | 9999-12-31
      2  | Wu   | Dali | 2025-03-01 | 9999-12-31
    dw.cust_h_tmp: &own |
      id | name | city | start_dt   | end_dt
      9  | Ma   | Wuxi | 2025-02-01 | NULL
  want:
    dw.cust_h: |
      id | name | city | start_dt   | end_dt
      1  | Li   | Xian | 2025-03-01 | 9999-12-31
      2  | Wu   | Dali | 2025-03-01 | 2025-03-05
    dw.cust_h_tmp: *own

- input: wrong/half-the-key.sql
  target: h21
  params: {p_dt: "20250305"}
  sources:
    s21: br string | id string | nm string
  before:
    s21: |
      br | id | nm
      B1 | T1 | x
      B1 | T2 | y
    h21: |
      br | id | nm | from_dt  | to_dt
      B1 | T3 | z  | 20250301 | 99991231
      B2 | T1 | w  | 20250301 | 99991231
  want:
    h21: |
      br | id | nm | from_dt  | to_dt
      B1 | T1 | x  | 20250305 | 99991231
      B1 | T2 | y  | 20250305 | 99991231
      B1 | T3 | z  | 20250301 | 20250305
      B2 | T1 | w  | 20250301 | 99991231

- input: wrong/business-date-taken-for-start.sql
  target: shop_dim
  sources:
    src_shop: shop_no int | title string | boss_since timestamp
  before:
    src_shop: |
      shop_no | title | boss_since
      1       | New   | 2020-01-01
      2       | Same  | 2019-01-01
    shop_dim: |
      shop_sk | shop_no | title | boss_since | retired
      1       | 1       | Old   | 2020-01-01 | N
      2       | 2       | Same  | 2020-01-01 | N
  want:
    shop_dim: |
      shop_no | title | boss_since | retired
      1       | Old   | 2020-01-01 | Y
      1       | New   | 2020-01-01 | N
      2       | Same  | 2020-01-01 | Y
      2       | Same  | 2019-01-01 | N
