REM Vehicle history. A version starts when the depot reported it, not when this script runs.

-- Add each reported state that is not the open one already.
INSERT INTO fleet.vehicle_history
SELECT (SELECT NVL(MAX(history_id), 0) FROM fleet.vehicle_history) + ROWNUM,
       f.vin, f.depot, f.max_load_kg, f.reported_at, TO_DATE('31.12.2999', 'DD.MM.YYYY')
  FROM fleet.vehicle_feed f
 WHERE NOT EXISTS (SELECT 'x'
                     FROM fleet.vehicle_history h
                    WHERE h.vin = f.vin
                      AND h.date_to = TO_DATE('31.12.2999', 'DD.MM.YYYY')
                      AND COALESCE(h.depot, '?') = COALESCE(f.depot, '?')
                      AND COALESCE(h.max_load_kg, -1) = COALESCE(f.max_load_kg, -1))
/

-- A changed vehicle has two open rows now. End the older one.
MERGE INTO fleet.vehicle_history h
USING fleet.vehicle_feed f
   ON (h.vin = f.vin AND h.date_from < f.reported_at)
 WHEN MATCHED THEN UPDATE
      SET h.date_to = f.reported_at - 1/86400
    WHERE h.date_to = TO_DATE('31.12.2999', 'DD.MM.YYYY')
      AND (COALESCE(h.depot, '?') <> COALESCE(f.depot, '?')
           OR COALESCE(h.max_load_kg, -1) <> COALESCE(f.max_load_kg, -1))
/

COMMIT
/
