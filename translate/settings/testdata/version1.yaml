# Version 1 of the format, with every key. Users keep such files for years: never edit this one to make a test pass.
version: 1
targets:
  - match: DW.dim_*
    hive: dwd.{table}_his
sources:
  - match: crm.rates
    hive: ref.rates
    filter: "true"
  - match: crm.*
    hive: ods.ods_{schema}_{table}_df
  - match: "*"
    filter: dt = '${hivevar:dt}'
    partitioned_by: [dt]
tmp_table: scratch.{schema}_{table}
previous_table: "{table}_old"
legacy_table: "{schema}_oracle.{table}"
parameters:
  SRC_SCHEMA: CRM
  branch: 007
types:
  DATE: date
functions:
  Util.Clean: upper(trim({1}))
storage_format: orc
hive_settings:
  tez.queue.name: etl
  hive.exec.parallel: true
defaults:
  all_null_safe: true
  keep_latest_by: changed_at
  layout: single-pass
  guards:
    close-share: off
    empty-source: false
  max_close_share: 0.25
  keep_previous: true
