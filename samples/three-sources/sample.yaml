# Three filtered ODS tables under UNION ALL, with Chinese comments and column names. A version starts
# yesterday and its predecessor ends the day before. The job compares with !=, so it misses a change
# to or from NULL, and so must the translation.
loads:
  - target: dwd.outlet_zip
    keys: [outlet_no]
    tracked: [网点名称, 城市, grade]
    surrogate_key: sk
    valid_from: start_date
    valid_to: end_date
    current_flag: 是否有效
    deletes: ignore

sources:
  ods.outlet_direct: outlet_no string | outlet_name string | city string | grade int | status string
  ods.outlet_franchise: shop_code string | shop_name string | city_name string | star int | signed_dt timestamp
  ods.outlet_online: 店铺编号 string | 店铺名称 string | 发货城市 string | 是否测试 int

h2:
  setup: [{file: schema.sql}]
  nightly: [{file: load_outlets.sql}]

days:
  - about: first load; each filter leaves out one row
    run_ts: 2025-03-01 01:00:00
    rows:
      ods.outlet_direct: |
        outlet_no | outlet_name | city | grade | status
        D1        | 西湖店      | 杭州 | 1     | A
        D2        | 外滩店      | 上海 | 2     | A
        D3        | 鼓楼店      | 南京 | 1     | P
      ods.outlet_franchise: |
        shop_code | shop_name | city_name | star | signed_dt
        F1        | 春熙路店  | 成都      | 3    | 2024-05-01
        F2        | 江汉路店  | NULL      | 2    | 2024-06-01
        F3        | 钟楼店    | 西安      | 1    | 2025-03-01
      ods.outlet_online: |
        店铺编号 | 店铺名称 | 发货城市 | 是否测试
        W1       | 旗舰店   | 广州     | NULL
        W2       | 测试店   | 广州     | 1
    want:
      dwd.outlet_zip: |
        outlet_no | 网点名称 | 城市 | grade | channel | start_date | end_date   | 是否有效
        D1        | 西湖店   | 杭州 | 1     | 直营    | 2025-02-28 | 9999-12-31 | 1
        D2        | 外滩店   | 上海 | 2     | 直营    | 2025-02-28 | 9999-12-31 | 1
        F1        | 春熙路店 | 成都 | 3     | 加盟    | 2025-02-28 | 9999-12-31 | 1
        F2        | 江汉路店 | NULL | 2     | 加盟    | 2025-02-28 | 9999-12-31 | 1
        W1        | 旗舰店   | 广州 | 0     | 线上    | 2025-02-28 | 9999-12-31 | 1

  - about: D2 changes grade, the changes of F1 to NULL and of F2 from NULL go unseen, F3 passes its filter, W1 is gone
    run_ts: 2025-03-02 01:00:00
    rows:
      ods.outlet_direct: |
        outlet_no | outlet_name | city | grade | status
        D1        | 西湖店      | 杭州 | 1     | S
        D2        | 外滩店      | 上海 | 3     | A
        D3        | 鼓楼店      | 南京 | 1     | P
      ods.outlet_franchise: |
        shop_code | shop_name | city_name | star | signed_dt
        F1        | 春熙路店  | NULL      | 3    | 2024-05-01
        F2        | 江汉路店  | 武汉      | 2    | 2024-06-01
        F3        | 钟楼店    | 西安      | 1    | 2025-03-01
      ods.outlet_online: |
        店铺编号 | 店铺名称 | 发货城市 | 是否测试
        W2       | 测试店   | 广州     | 1
    want:
      dwd.outlet_zip: |
        outlet_no | 网点名称 | 城市 | grade | channel | start_date | end_date   | 是否有效
        D1        | 西湖店   | 杭州 | 1     | 直营    | 2025-02-28 | 9999-12-31 | 1
        D2        | 外滩店   | 上海 | 2     | 直营    | 2025-02-28 | 2025-02-28 | 0
        D2        | 外滩店   | 上海 | 3     | 直营    | 2025-03-01 | 9999-12-31 | 1
        F1        | 春熙路店 | 成都 | 3     | 加盟    | 2025-02-28 | 9999-12-31 | 1
        F2        | 江汉路店 | NULL | 2     | 加盟    | 2025-02-28 | 9999-12-31 | 1
        F3        | 钟楼店   | 西安 | 1     | 加盟    | 2025-03-01 | 9999-12-31 | 1
        W1        | 旗舰店   | 广州 | 0     | 线上    | 2025-02-28 | 9999-12-31 | 1

  - about: D2 changes back, D3 opens, a new grade brings the city of F2 along, W1 is back from another city
    run_ts: 2025-03-03 01:00:00
    rows:
      ods.outlet_direct: |
        outlet_no | outlet_name | city | grade | status
        D1        | 西湖店      | 杭州 | 1     | A
        D2        | 外滩店      | 上海 | 2     | A
        D3        | 鼓楼店      | 南京 | 1     | A
      ods.outlet_franchise: |
        shop_code | shop_name | city_name | star | signed_dt
        F1        | 春熙路店  | 成都      | 3    | 2024-05-01
        F2        | 江汉路店  | 武汉      | 4    | 2024-06-01
        F3        | 钟楼店    | 西安      | 1    | 2025-03-01
      ods.outlet_online: |
        店铺编号 | 店铺名称 | 发货城市 | 是否测试
        W1       | 旗舰店   | 深圳     | 0
    want:
      dwd.outlet_zip: |
        outlet_no | 网点名称 | 城市 | grade | channel | start_date | end_date   | 是否有效
        D1        | 西湖店   | 杭州 | 1     | 直营    | 2025-02-28 | 9999-12-31 | 1
        D2        | 外滩店   | 上海 | 2     | 直营    | 2025-02-28 | 2025-02-28 | 0
        D2        | 外滩店   | 上海 | 3     | 直营    | 2025-03-01 | 2025-03-01 | 0
        D2        | 外滩店   | 上海 | 2     | 直营    | 2025-03-02 | 9999-12-31 | 1
        D3        | 鼓楼店   | 南京 | 1     | 直营    | 2025-03-02 | 9999-12-31 | 1
        F1        | 春熙路店 | 成都 | 3     | 加盟    | 2025-02-28 | 9999-12-31 | 1
        F2        | 江汉路店 | NULL | 2     | 加盟    | 2025-02-28 | 2025-03-01 | 0
        F2        | 江汉路店 | 武汉 | 4     | 加盟    | 2025-03-02 | 9999-12-31 | 1
        F3        | 钟楼店   | 西安 | 1     | 加盟    | 2025-03-01 | 9999-12-31 | 1
        W1        | 旗舰店   | 广州 | 0     | 线上    | 2025-02-28 | 2025-03-01 | 0
        W1        | 旗舰店   | 深圳 | 0     | 线上    | 2025-03-02 | 9999-12-31 | 1

  - about: a rerun changes nothing
    run_ts: 2025-03-03 05:00:00
