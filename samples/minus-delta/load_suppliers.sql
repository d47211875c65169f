-- Suppliers arrive as a full snapshot, so one that is missing has been removed.

DELETE FROM proc_dw.supplier_added;
DELETE FROM proc_dw.supplier_removed;

-- In the snapshot but not current: new suppliers, and the new state of changed ones.
INSERT INTO proc_dw.supplier_added
SELECT supplier_id, supplier_name, country, payment_days FROM proc_stg.supplier
MINUS
SELECT supplier_id, supplier_name, country, payment_days FROM proc_dw.dim_supplier WHERE row_status = 'CURRENT';

-- Current but not in the snapshot: removed suppliers, and the old state of changed ones.
INSERT INTO proc_dw.supplier_removed
SELECT supplier_id, supplier_name, country, payment_days FROM proc_dw.dim_supplier WHERE row_status = 'CURRENT'
MINUS
SELECT supplier_id, supplier_name, country, payment_days FROM proc_stg.supplier;

UPDATE proc_dw.dim_supplier
   SET exp_date = TRUNC(SYSDATE) - 1, row_status = 'EXPIRED'
 WHERE row_status = 'CURRENT'
   AND supplier_id IN (SELECT supplier_id FROM proc_dw.supplier_removed);

INSERT INTO proc_dw.dim_supplier (supplier_key, supplier_id, supplier_name, country, payment_days, eff_date)
SELECT proc_dw.supplier_key_seq.NEXTVAL, a.*, TRUNC(SYSDATE)
  FROM proc_dw.supplier_added a;

COMMIT;
