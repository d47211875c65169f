# Decisions for one load, kept by scd2hive. You may edit this file, and your comments stay.

version: 1
target: club.member_dim
confirmed: true
fingerprint:
  steps: 737e66a5ec9d8165
  source: 12e78465
  columns:
    current_yn: "81728169"
    home_branch: acaf9d18
    member_key: b8a154f6
    member_no: cf61ea92
    phone: 430d6636
    plan_code: 0201ad14
    valid_from: 2dc94f5d
    valid_until: 27922b42
    version_no: 742d6842
