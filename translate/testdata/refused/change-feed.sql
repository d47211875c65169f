CREATE TABLE gg.acct_cdc (acct_id NUMBER(12), op_type CHAR(1), op_ts TIMESTAMP, pos NUMBER(18), status VARCHAR2(10), credit_limit NUMBER(12,2));
CREATE TABLE dw.acct_hist (acct_id NUMBER(12), status VARCHAR2(10), credit_limit NUMBER(12,2), valid_from TIMESTAMP, valid_to TIMESTAMP, deleted CHAR(1));
CREATE TABLE dw.ctl (tab VARCHAR2(30) PRIMARY KEY, last_pos NUMBER(18));
DECLARE lo NUMBER; hi NUMBER;
BEGIN
  SELECT last_pos INTO lo FROM dw.ctl WHERE tab = 'ACCT' FOR UPDATE NOWAIT;
  SELECT NVL(MAX(pos), lo) INTO hi FROM gg.acct_cdc;
  MERGE INTO dw.acct_hist h USING (SELECT acct_id, MIN(op_ts) KEEP (DENSE_RANK FIRST ORDER BY pos) ts FROM gg.acct_cdc WHERE pos > lo AND pos <= hi GROUP BY acct_id) c
  ON (h.acct_id = c.acct_id) WHEN MATCHED THEN UPDATE SET h.valid_to = c.ts WHERE h.valid_to = TIMESTAMP '9999-12-31 00:00:00';
  INSERT INTO dw.acct_hist
  SELECT acct_id, status, credit_limit, op_ts, LEAD(op_ts, 1, TIMESTAMP '9999-12-31 00:00:00') OVER (PARTITION BY acct_id ORDER BY pos), DECODE(op_type, 'D', 'Y', 'N') FROM gg.acct_cdc WHERE pos > lo AND pos <= hi;
  UPDATE dw.ctl SET last_pos = hi WHERE tab = 'ACCT';
  DELETE FROM gg.acct_cdc WHERE pos <= hi AND op_ts < SYSDATE - 7;
  COMMIT;
END;
/
