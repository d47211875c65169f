## Configuration of scd2hive. To use a setting, remove the single # in front of its lines.
version: 1

## Hive names of the history tables. The first rule that matches is used; with none, the name stays.
## In a name, {schema} and {table} stand for the parts of the legacy name.
targets:
  - match: "acq.*"
    hive: "{schema}.{table}"
  - match: "club.*"
    hive: "{schema}.{table}"
  - match: "core_dw.*"
    hive: "{schema}.{table}"
  - match: "dw.*"
    hive: "{schema}.{table}"
  - match: "dwd.*"
    hive: "{schema}.{table}"
  - match: "edw.*"
    hive: "{schema}.{table}"
  - match: "fleet.*"
    hive: "{schema}.{table}"
  - match: "hist.*"
    hive: "{schema}.{table}"
  - match: "hr_dw.*"
    hive: "{schema}.{table}"
  - match: "ins.*"
    hive: "{schema}.{table}"
  - match: "mart.*"
    hive: "{schema}.{table}"
  - match: "proc_dw.*"
    hive: "{schema}.{table}"
  - match: "sales.*"
    hive: "{schema}.{table}"

## Where the tables that the loads read are found in Hive. A filter is added to every read.
sources:
  - match: "acq_stg.*"
    hive: "ods.ods_{schema}_{table}"
  - match: "club.*"
    hive: "ods.ods_{schema}_{table}"
  - match: "core.*"
    hive: "ods.ods_{schema}_{table}"
  - match: "crm_stg.*"
    hive: "ods.ods_{schema}_{table}"
  - match: "erp.*"
    hive: "ods.ods_{schema}_{table}"
  - match: "fleet.*"
    hive: "ods.ods_{schema}_{table}"
  - match: "freight.*"
    hive: "ods.ods_{schema}_{table}"
  - match: "grid.*"
    hive: "ods.ods_{schema}_{table}"
  - match: "hr_stg.*"
    hive: "ods.ods_{schema}_{table}"
  - match: "ins.*"
    hive: "ods.ods_{schema}_{table}"
  - match: "ods.*"
    hive: "ods.ods_{schema}_{table}"
  - match: "pos.*"
    hive: "ods.ods_{schema}_{table}"
  - match: "proc_stg.*"
    hive: "ods.ods_{schema}_{table}"
  - match: "*"
    filter: "dt = '${hivevar:dt}'"
    partitioned_by: [dt]

## Each load's other tables. Here {schema} and {table} are those of its Hive name.
tmp_table: "{schema}.{table}_tmp"
previous_table: "{schema}.{table}_prev"
legacy_table: "{schema}.{table}_legacy"

## Values of job parameters. One that has no value here stays a hivevar, to be passed with each run.
#parameters:
#  p_business_date: value
#  p_date: value
#  pcutoff: value
#  prundate: value

## Hive types for legacy types. Those shown are the defaults.
types:
  char: string
  date: timestamp
  number(1): int
  number(10): bigint
  number(10,2): decimal(10,2)
  number(11,2): decimal(11,2)
  number(12): bigint
  number(15): bigint
  number(18): bigint
  number(18,2): decimal(18,2)
  number(2): int
  number(3): int
  number(5): int
  number(6): int
  number(8): int
  number(9): int
  number(9,2): decimal(9,2)
  timestamp: timestamp
  varchar: string

## Hive functions for legacy ones: a name, or an expression in which {1}, {2} stand for the arguments.
#functions:
#  util.clean_name: "upper(trim({1}))"

## parquet or orc.
storage_format: parquet

## Set at the top of each script.
hive_settings:
  tez.queue.name: etl

## Decisions for every load. A load's own decisions file wins.
defaults:
  layout: cte
  all_null_safe: false
  keep_previous: false
  max_close_share: 0.5
  guards:
    empty-source: true
