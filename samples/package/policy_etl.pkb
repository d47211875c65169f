CREATE OR REPLACE PACKAGE BODY ins.policy_etl AS

  PROCEDURE trace(p_text IN VARCHAR2) IS
  BEGIN
    DBMS_OUTPUT.PUT_LINE(TO_CHAR(SYSDATE, 'HH24:MI:SS') || ' ' || p_text);
  END trace;

  FUNCTION day_before(p_day IN DATE) RETURN DATE IS
  BEGIN
    RETURN p_day - 1;
  END day_before;

  PROCEDURE find_changes IS
  BEGIN
    DELETE FROM ins.policy_changes;

    INSERT INTO ins.policy_changes (policy_no, product, premium, broker_code, action)
    SELECT f.policy_no, f.product, f.premium, f.broker_code,
           CASE
             WHEN f.change_type = 'D' THEN 'CANCEL'
             WHEN d.policy_id IS NULL THEN 'NEW'
             WHEN DECODE(f.product, d.product, 1, 0) = 0
               OR DECODE(f.premium, d.premium, 1, 0) = 0 THEN 'CHANGE'
             ELSE 'NONE'
           END
      FROM ins.policy_feed f
      LEFT JOIN ins.policy_dim d ON d.policy_no = f.policy_no AND d.row_to = c_end_of_time;
    trace(SQL%ROWCOUNT || ' policies compared');
  END find_changes;

  PROCEDURE close_versions(p_last_day IN DATE) IS
  BEGIN
    UPDATE ins.policy_dim d
       SET d.row_to = p_last_day
     WHERE d.row_to = c_end_of_time
       AND d.policy_no IN (SELECT c.policy_no FROM ins.policy_changes c WHERE c.action IN ('CHANGE', 'CANCEL'));
    trace(SQL%ROWCOUNT || ' versions closed');
  END close_versions;

  PROCEDURE open_versions(p_first_day IN DATE) IS
  BEGIN
    INSERT INTO ins.policy_dim (policy_id, policy_no, product, premium, broker_code, row_from, row_to, created_on)
    SELECT ins.policy_dim_s.NEXTVAL, c.policy_no, c.product, c.premium, c.broker_code,
           p_first_day, c_end_of_time, SYSDATE
      FROM ins.policy_changes c
     WHERE c.action IN ('NEW', 'CHANGE');
    trace(SQL%ROWCOUNT || ' versions opened');
  END open_versions;

  PROCEDURE run(p_business_date IN DATE) IS
  BEGIN
    find_changes;
    close_versions(p_last_day => day_before(p_business_date));
    open_versions(p_business_date);
    COMMIT;
  EXCEPTION
    WHEN OTHERS THEN
      ROLLBACK;
      trace('failed: ' || SQLERRM);
      RAISE;
  END run;

END policy_etl;
/
