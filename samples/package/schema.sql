CREATE TABLE ins.policy_feed (
  policy_no    VARCHAR2(12) NOT NULL,
  product      VARCHAR2(20),
  premium      NUMBER(11,2),
  broker_code  VARCHAR2(10),
  change_type  CHAR(1)      NOT NULL   -- I, U or D
);

CREATE TABLE ins.policy_changes (
  policy_no    VARCHAR2(12),
  product      VARCHAR2(20),
  premium      NUMBER(11,2),
  broker_code  VARCHAR2(10),
  action       VARCHAR2(7)
);

CREATE SEQUENCE ins.policy_dim_s;

CREATE TABLE ins.policy_dim (
  policy_id    NUMBER(15)   NOT NULL,
  policy_no    VARCHAR2(12) NOT NULL,
  product      VARCHAR2(20),
  premium      NUMBER(11,2),
  broker_code  VARCHAR2(10),
  row_from     DATE         NOT NULL,
  row_to       DATE         NOT NULL,
  created_on   DATE
);
