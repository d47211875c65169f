# Decisions for one load, kept by scd2hive. You may edit this file, and your comments stay.

version: 1
target: hist.agent_dim
confirmed: true
fingerprint:
  steps: 35c69a964532cc9c
  source: bd8bd29f
  columns:
    agent_key: 120554dd
    agent_no: 2135d8e1
    curr_ind: 537d7a7d
    eff_date: ba903b26
    exp_date: ddb5f9a1
    grade: 161f6cb3
    office: 5c05fb50
