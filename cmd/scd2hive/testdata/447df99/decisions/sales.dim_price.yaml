# Decisions for one load, kept by scd2hive. You may edit this file, and your comments stay.

version: 1
target: sales.dim_price
confirmed: true
fingerprint:
  steps: 18d59c9e6a26105d
  source: bf3808b5
  columns:
    category: 600e8930
    list_price: fe14196a
    market: bdc03a0e
    price_key: 87c071ef
    sku: 3cf0e6b7
    valid_from: 23b34d59
    valid_to: 46c797c0
