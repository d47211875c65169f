CREATE OR REPLACE PROCEDURE cycle_dw.rider_history AS
BEGIN
  UPDATE cycle_dw.rider_hist h
     SET h.valid_to = SYSDATE, h.is_current = 'N'
   WHERE h.is_current = 'Y'
     AND EXISTS (SELECT 1 FROM hire.rider r WHERE r.rider_id = h.rider_id AND r.pass_code <> h.pass_code);

  INSERT INTO cycle_dw.rider_hist (rider_sk, rider_id, pass_code, valid_from, valid_to, is_current)
  SELECT cycle_dw.rider_seq.NEXTVAL, r.rider_id, r.pass_code, SYSDATE, NULL, 'Y'
    FROM hire.rider r
   WHERE NOT EXISTS (SELECT 1 FROM cycle_dw.rider_hist h WHERE h.rider_id = r.rider_id AND h.is_current = 'Y');
  COMMIT;
END;
/
