# As version 1 of the screens saved it for customer.sql. Never edit: users have files like this one.

version: 1
target: dw.customer
confirmed: true
roles:
  tier: carried
fingerprint:
  steps: 454b17445a2b253b
  source: f22ca52c
  columns:
    city: bbddf337
    customer_no: 0749f3e0
    email: fbf71842
    end_dt: 46c797c0
    is_current: 537d7a7d
    region: 158ff2ab
    sk: d54d6855
    start_dt: 2dc94f5d
    tier: 1806260a
