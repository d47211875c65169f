CREATE TABLE ins.web_broker (
  broker_no  NUMBER(8) PRIMARY KEY,
  name       VARCHAR2(60),
  region     VARCHAR2(10),
  is_deleted CHAR(1) NOT NULL
);

CREATE TABLE ins.branch_broker (
  agent_no   NUMBER(8) PRIMARY KEY,
  agent_name VARCHAR2(60)
);

CREATE TABLE ins.broker_hist (
  channel    VARCHAR2(6) NOT NULL,
  broker_no  NUMBER(8)   NOT NULL,
  name       VARCHAR2(60),
  region     VARCHAR2(10),
  valid_from DATE        NOT NULL,
  valid_to   DATE        NOT NULL
);
