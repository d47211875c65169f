# A parallel job in a GBK DSX: three sources, Funnel, left Lookup, Transformer, an update link and an insert link.
# A version starts yesterday, and the one before it ends the day before that.
loads:
  - target: edw.dim_store
    keys: [store_no]
    tracked: [store_name, channel, region]
    surrogate_key: store_sk
    valid_from: start_dt
    valid_to: end_dt
    current_flag: is_current
    deletes: ignore

sources:
  pos.own_store: store_no string | store_name string | region string | status string
  pos.franchise: shop_code string | shop_name string | province string
  pos.online_shop: shop_id string | title string | is_test int

days:
  - about: first load; a store that is being built and a test shop are left out
    run_ts: 2025-03-02 01:00:00
    rows:
      pos.own_store: |
        store_no | store_name | region | status
        S1       | 西单店     | 北京   | 营业
        S2       | 外滩店     | NULL   | 营业
        S3       | 天河店     | 广东   | 筹建
      pos.franchise: |
        shop_code | shop_name | province
        F1        | 春熙路店  | 四川
      pos.online_shop: |
        shop_id | title  | is_test
        W1      | 旗舰店 | 0
        W2      | 测试店 | 1
    want:
      edw.dim_store: |
        store_no | store_name | channel | region | start_dt   | end_dt     | is_current
        S1       | 西单店     | 直营    | 北京   | 2025-03-01 | 9999-12-31 | 1
        S2       | 外滩店     | 直营    | NULL   | 2025-03-01 | 9999-12-31 | 1
        F1       | 春熙路店   | 加盟    | 四川   | 2025-03-01 | 9999-12-31 | 1
        W1       | 旗舰店     | 網店    | 全国   | 2025-03-01 | 9999-12-31 | 1

  - about: S1 becomes a franchise, S2 gets a region, S3 opens, F1 leaves the source
    run_ts: 2025-03-05 01:00:00
    rows:
      pos.own_store: |
        store_no | store_name | region | status
        S2       | 外滩店     | 上海   | 营业
        S3       | 天河店     | 广东   | 营业
      pos.franchise: |
        shop_code | shop_name | province
        S1        | 西单店    | 北京
    want:
      edw.dim_store: |
        store_no | store_name | channel | region | start_dt   | end_dt     | is_current
        S1       | 西单店     | 直营    | 北京   | 2025-03-01 | 2025-03-03 | 0
        S1       | 西单店     | 加盟    | 北京   | 2025-03-04 | 9999-12-31 | 1
        S2       | 外滩店     | 直营    | NULL   | 2025-03-01 | 2025-03-03 | 0
        S2       | 外滩店     | 直营    | 上海   | 2025-03-04 | 9999-12-31 | 1
        S3       | 天河店     | 直营    | 广东   | 2025-03-04 | 9999-12-31 | 1
        F1       | 春熙路店   | 加盟    | 四川   | 2025-03-01 | 9999-12-31 | 1
        W1       | 旗舰店     | 網店    | 全国   | 2025-03-01 | 9999-12-31 | 1

  - about: S2 loses its region again, W1 loses its name
    run_ts: 2025-03-06 01:00:00
    rows:
      pos.own_store: |
        store_no | store_name | region | status
        S2       | 外滩店     | NULL   | 营业
        S3       | 天河店     | 广东   | 营业
      pos.online_shop: |
        shop_id | title | is_test
        W1      | NULL  | 0
    want:
      edw.dim_store: |
        store_no | store_name | channel | region | start_dt   | end_dt     | is_current
        S1       | 西单店     | 直营    | 北京   | 2025-03-01 | 2025-03-03 | 0
        S1       | 西单店     | 加盟    | 北京   | 2025-03-04 | 9999-12-31 | 1
        S2       | 外滩店     | 直营    | NULL   | 2025-03-01 | 2025-03-03 | 0
        S2       | 外滩店     | 直营    | 上海   | 2025-03-04 | 2025-03-04 | 0
        S2       | 外滩店     | 直营    | NULL   | 2025-03-05 | 9999-12-31 | 1
        S3       | 天河店     | 直营    | 广东   | 2025-03-04 | 9999-12-31 | 1
        F1       | 春熙路店   | 加盟    | 四川   | 2025-03-01 | 9999-12-31 | 1
        W1       | 旗舰店     | 網店    | 全国   | 2025-03-01 | 2025-03-04 | 0
        W1       | NULL       | 網店    | 全国   | 2025-03-05 | 9999-12-31 | 1

  - about: a rerun changes nothing
    run_ts: 2025-03-06 05:00:00
