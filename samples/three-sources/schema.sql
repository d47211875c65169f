-- 三个渠道的网点信息,每晚全量入 ODS
CREATE TABLE ods.outlet_direct (
  outlet_no    VARCHAR2(10),
  outlet_name  VARCHAR2(60),
  city         VARCHAR2(30),
  grade        NUMBER(2),
  status       VARCHAR2(1)
);

CREATE TABLE ods.outlet_franchise (
  shop_code    VARCHAR2(10),
  shop_name    VARCHAR2(60),
  city_name    VARCHAR2(30),
  star         NUMBER(2),
  signed_dt    DATE
);

CREATE TABLE ods.outlet_online (
  店铺编号     VARCHAR2(10),
  店铺名称     VARCHAR2(60),
  发货城市     VARCHAR2(30),
  是否测试     NUMBER(1)
);

-- 当天的新数据
CREATE TABLE dwd.outlet_today (
  outlet_no    VARCHAR2(10),
  网点名称     VARCHAR2(60),
  城市         VARCHAR2(30),
  grade        NUMBER(2),
  channel      VARCHAR2(10)
);

-- 网点拉链表
CREATE TABLE dwd.outlet_zip (
  sk           NUMBER(18) NOT NULL,
  outlet_no    VARCHAR2(10) NOT NULL,
  网点名称     VARCHAR2(60),
  城市         VARCHAR2(30),
  grade        NUMBER(2),
  channel      VARCHAR2(10),
  start_date   DATE NOT NULL,
  end_date     DATE NOT NULL,
  是否有效     NUMBER(1) NOT NULL,
  load_ts      TIMESTAMP,
  last_ts      TIMESTAMP
);

COMMENT ON TABLE dwd.outlet_zip IS '网点拉链表';
COMMENT ON COLUMN dwd.outlet_zip.sk IS '代理键';
