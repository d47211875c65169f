CREATE TABLE erp.price_list (
  item_code   VARCHAR2(20) NOT NULL,
  market      VARCHAR2(2)  NOT NULL,
  net_price   NUMBER(10,2),
  group_id    NUMBER(4)
);

CREATE TABLE erp.item_group (
  group_id    NUMBER(4)    PRIMARY KEY,
  group_name  VARCHAR2(40) NOT NULL
);

CREATE TABLE sales.wrk_price (
  w_sku       VARCHAR2(20),
  w_market    VARCHAR2(2),
  w_price     NUMBER(10,2),
  w_category  VARCHAR2(40),
  w_from      DATE,
  w_to        DATE
);

CREATE SEQUENCE sales.seq_dim_price;

CREATE TABLE sales.dim_price (
  price_key   NUMBER(18)   PRIMARY KEY,
  sku         VARCHAR2(20) NOT NULL,
  market      VARCHAR2(2)  NOT NULL,
  list_price  NUMBER(10,2),
  category    VARCHAR2(40),
  valid_from  DATE         NOT NULL,
  valid_to    DATE         NOT NULL
);
