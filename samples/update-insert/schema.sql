-- Customer dimension: tables, sequence and the view that cleans the CRM extract.

CREATE TABLE crm_stg.customer (
  customer_no  NUMBER(10)    NOT NULL,
  full_name    VARCHAR2(100),
  city         VARCHAR2(60),
  tier         VARCHAR2(10),
  email        VARCHAR2(120),
  is_test      CHAR(1)       DEFAULT 'N' NOT NULL
) NOLOGGING TABLESPACE stg_data;

CREATE OR REPLACE VIEW crm_stg.v_customer AS
SELECT customer_no, full_name, TRIM(city) AS city, UPPER(tier) AS tier, email
  FROM crm_stg.customer
 WHERE is_test = 'N';

CREATE SEQUENCE dw.dim_customer_seq START WITH 1 INCREMENT BY 1 CACHE 100;

CREATE TABLE dw.dim_customer (
  customer_sk  NUMBER(12)    NOT NULL,
  customer_no  NUMBER(10)    NOT NULL,
  full_name    VARCHAR2(100),
  city         VARCHAR2(60),
  tier         VARCHAR2(10),
  email        VARCHAR2(120),
  start_dt     DATE          NOT NULL,
  end_dt       DATE          NOT NULL,
  is_current   CHAR(1)       NOT NULL,
  CONSTRAINT dim_customer_pk PRIMARY KEY (customer_sk)
) PCTFREE 10 STORAGE (INITIAL 64K NEXT 1M) TABLESPACE dw_data;

CREATE INDEX dw.dim_customer_nk ON dw.dim_customer (customer_no, is_current);

COMMENT ON COLUMN dw.dim_customer.email IS 'As it was when the version began; not tracked';

GRANT SELECT ON dw.dim_customer TO bi_reader;
