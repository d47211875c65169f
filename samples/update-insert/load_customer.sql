WHENEVER SQLERROR EXIT FAILURE ROLLBACK
SET ECHO ON FEEDBACK ON
PROMPT Loading DW.DIM_CUSTOMER

-- 1. Expire the customers whose name, city or tier has changed.
UPDATE dw.dim_customer d
   SET d.end_dt     = TRUNC(SYSDATE) - 1,
       d.is_current = 'N'
 WHERE d.is_current = 'Y'
   AND EXISTS (SELECT 1
                 FROM crm_stg.v_customer s
                WHERE s.customer_no = d.customer_no
                  AND (   NVL(s.full_name, '~') <> NVL(d.full_name, '~')
                       OR NVL(s.city, '~')      <> NVL(d.city, '~')
                       OR NVL(s.tier, '~')      <> NVL(d.tier, '~')));

-- 2. Whoever has no current row now is either new or has just been expired.
INSERT /*+ APPEND */ INTO dw.dim_customer
       (customer_sk, customer_no, full_name, city, tier, email, start_dt, end_dt, is_current)
SELECT dw.dim_customer_seq.NEXTVAL, s.customer_no, s.full_name, s.city, s.tier, s.email,
       TRUNC(SYSDATE), TO_DATE('9999-12-31', 'YYYY-MM-DD'), 'Y'
  FROM crm_stg.v_customer s
 WHERE NOT EXISTS (SELECT 1
                     FROM dw.dim_customer d
                    WHERE d.customer_no = s.customer_no
                      AND d.is_current = 'Y');

COMMIT;

SELECT is_current, COUNT(*) FROM dw.dim_customer GROUP BY is_current;

EXEC DBMS_STATS.GATHER_TABLE_STATS('DW', 'DIM_CUSTOMER')
EXIT
