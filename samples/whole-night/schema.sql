CREATE TABLE hire.trip (
  trip_id    NUMBER(10) NOT NULL,
  rider_id   NUMBER(10),
  dock_code  VARCHAR2(6),
  started_at DATE,
  minutes    NUMBER(10),
  changed_at DATE
);
CREATE TABLE hire.pass  (pass_code VARCHAR2(6) NOT NULL, cents_a_minute NUMBER(10));
CREATE TABLE hire.dock  (dock_code VARCHAR2(6) NOT NULL, zone VARCHAR2(20) NOT NULL);
CREATE TABLE hire.rider (rider_id NUMBER(10) NOT NULL, pass_code VARCHAR2(6) NOT NULL);

CREATE TABLE cycle_dw.watermark (feed VARCHAR2(10) PRIMARY KEY, loaded_until DATE);
CREATE TABLE cycle_dw.pass_rate (pass_code VARCHAR2(6) PRIMARY KEY, cents_a_minute NUMBER(10));

CREATE TABLE cycle_dw.stg_trip (
  trip_id    NUMBER(10),
  rider_id   NUMBER(10),
  dock_code  VARCHAR2(6),
  trip_day   DATE,
  minutes    NUMBER(10),
  changed_at DATE
);

CREATE TABLE cycle_dw.dock_hist (
  dock_sk    NUMBER(18) PRIMARY KEY,
  dock_code  VARCHAR2(6) NOT NULL,
  zone       VARCHAR2(20) NOT NULL,
  valid_from DATE NOT NULL,
  valid_to   DATE NOT NULL
);

CREATE SEQUENCE cycle_dw.rider_seq;
CREATE TABLE cycle_dw.rider_hist (
  rider_sk   NUMBER(18) PRIMARY KEY,
  rider_id   NUMBER(10) NOT NULL,
  pass_code  VARCHAR2(6) NOT NULL,
  valid_from DATE NOT NULL,
  valid_to   DATE,
  is_current CHAR(1) NOT NULL
);

CREATE TABLE cycle_dw.f_trip (
  trip_id    NUMBER(10) PRIMARY KEY,
  trip_day   DATE,
  dock_sk    NUMBER(18),
  rider_sk   NUMBER(18),
  zone       VARCHAR2(20),
  pass_code  VARCHAR2(6),
  minutes    NUMBER(10),
  fare_cents NUMBER(10)
);

CREATE TABLE cycle_dw.day_summary (trip_day DATE, zone VARCHAR2(20), trips NUMBER(10), fare_cents NUMBER(12));
CREATE TABLE cycle_dw.rider_total (rider_id NUMBER(10), trips NUMBER(10), minutes NUMBER(12));
