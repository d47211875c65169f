# Decisions for one load, kept by scd2hive. You may edit this file, and your comments stay.

version: 1
target: ins.policy_dim
confirmed: true
fingerprint:
  steps: 3ed4da2136c3f76a
  source: b98f2bbf
  columns:
    broker_code: abc9a66f
    created_on: 2939037b
    policy_id: 3d71fc31
    policy_no: 82b2ae80
    premium: 70746d4e
    product: 7ab3cbdf
    row_from: a3059ae1
    row_to: "13534061"
