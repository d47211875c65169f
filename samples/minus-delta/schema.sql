CREATE TABLE proc_stg.supplier (
  supplier_id    NUMBER(8) NOT NULL,
  supplier_name  VARCHAR2(80),
  country        VARCHAR2(2),
  payment_days   NUMBER(3)
);

CREATE TABLE proc_dw.supplier_added (
  supplier_id    NUMBER(8),
  supplier_name  VARCHAR2(80),
  country        VARCHAR2(2),
  payment_days   NUMBER(3)
);

CREATE TABLE proc_dw.supplier_removed (
  supplier_id    NUMBER(8),
  supplier_name  VARCHAR2(80),
  country        VARCHAR2(2),
  payment_days   NUMBER(3)
);

CREATE SEQUENCE proc_dw.supplier_key_seq NOCACHE;

CREATE TABLE proc_dw.dim_supplier (
  supplier_key   NUMBER(10) NOT NULL,
  supplier_id    NUMBER(8)  NOT NULL,
  supplier_name  VARCHAR2(80),
  country        VARCHAR2(2),
  payment_days   NUMBER(3),
  eff_date       DATE NOT NULL,
  exp_date       DATE DEFAULT DATE '9999-12-31' NOT NULL,
  row_status     VARCHAR2(7) DEFAULT 'CURRENT' NOT NULL
);
