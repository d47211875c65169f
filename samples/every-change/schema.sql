CREATE TABLE fx.rate_change (
  currency   CHAR(3) NOT NULL,
  changed_at DATE    NOT NULL,
  rate       NUMBER(12,4),
  PRIMARY KEY (currency, changed_at)
);

CREATE TABLE fx.rate_hist (
  rate_key   NUMBER(12) PRIMARY KEY,
  currency   CHAR(3) NOT NULL,
  rate       NUMBER(12,4),
  valid_from DATE    NOT NULL,
  valid_to   DATE
);

CREATE SEQUENCE fx.rate_hist_seq;
