-- Creates the tables of dw.dim_customer that are missing, and drops nothing.
-- Written by scd2hive from load_customer.
-- Status: ready
-- Run:    beeline -f ddl.hql

create database if not exists `dw`;

create table if not exists `dw`.`dim_customer` (
  `customer_sk` bigint,
  `customer_no` bigint,
  `full_name`   string,
  `city`        string,
  `tier`        string,
  `email`       string,
  `start_dt`    timestamp,
  `end_dt`      timestamp,
  `is_current`  string
)
stored as parquet
tblproperties ('transactional' = 'false');

-- Each load is built here before it is published. After a broken publish this is the only whole copy.
create table if not exists `dw`.`dim_customer_tmp` like `dw`.`dim_customer`
tblproperties ('transactional' = 'false');

-- One row that describes the last load to pass its guards.
create table if not exists `dw`.`dim_customer_tmp_seal` (
  `run`                string,
  `rows_before`        bigint,
  `fingerprint_before` string,
  `rows_after`         bigint,
  `fingerprint_after`  string,
  `is_rerun`           boolean,
  `highest_before_run` decimal(38,0)
)
stored as parquet
tblproperties ('transactional' = 'false');
