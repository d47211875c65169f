-- Creates the tables of sales.dim_price that are missing, and drops nothing.
-- Written by scd2hive from load_prices.
-- Status: ready
-- Run:    beeline -f ddl.hql

create database if not exists sales;

create table if not exists sales.dim_price (
  price_key  bigint,
  sku        string,
  market     string,
  list_price decimal(10,2),
  category   string,
  valid_from timestamp,
  valid_to   timestamp
)
stored as parquet tblproperties ('transactional' = 'false');

-- Each load is built here before it is published. After a broken publish this is the only whole copy.
create table if not exists sales.dim_price_tmp like sales.dim_price tblproperties ('transactional' = 'false');

-- One row that describes the last load to pass its guards.
create table if not exists sales.dim_price_tmp_seal (
  run                string,
  rows_before        bigint,
  fingerprint_before string,
  rows_after         bigint,
  fingerprint_after  string,
  is_rerun           boolean,
  highest_before_run decimal(38,0)
)
stored as parquet tblproperties ('transactional' = 'false');

-- The rows that the last run changed, for a rerun, and a record of every run.
create table if not exists sales.dim_price_tmp_undo stored as parquet tblproperties ('transactional' = 'false') as
select t.price_key, t.sku, t.market, t.list_price, t.category, t.valid_from, t.valid_to, cast(null as string) as scd_row, cast(null as string) as scd_run,
       cast(null as string) as scd_result, cast(null as bigint) as scd_kept_rows, cast(null as bigint) as scd_current_rows,
       cast(null as decimal(38,0)) as scd_highest_key from sales.dim_price t where false;
create table if not exists sales.dim_price_tmp_runs (run string, finished_at timestamp, rows_read bigint, new_keys bigint, changed bigint, deleted bigint,
  closed bigint, overwritten bigint, unchanged bigint, previous_rows bigint) stored as parquet tblproperties ('transactional' = 'false');
