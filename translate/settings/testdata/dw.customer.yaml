# Version 1 of the format, with every key. Users keep such files for years: never edit this one to make a test pass.

version: 1
target: dw.customer
confirmed: true
jobs: [nightly, late_rows]
by_hand: true
roles:
  # Marketing asked for no history of this.
  tier: overwritten
  note: tracked # since March
null_safe:
  - city
overwrite: all_versions
history:
  start: run_day
  ending: second_before
  open_end: null
  flag_current: "Y"
  flag_closed: "N"
  skip_rewind: true
deletes: close
all_null_safe: false
keep_latest_by: changed_at
layout: single-pass
guards:
  empty-source: false
max_close_share: 0.25
keep_previous: true
hive_table: dwd.customer
tmp_table: scratch.customer
sources:
  crm.customer: ${ods}.crm_customer
parameters:
  region: "007"
accepted:
  # Checked with the DBA.
  - code: guessed-column
    message: city was taken from crm.customer
  - code: guessed-layout
fingerprint:
  steps: 0123456789abcdef
  source: 89abcdef
  columns:
    city: 01234567
