-- The open version ends at the first change that is newer than it.
MERGE INTO fx.rate_hist h
USING (SELECT o.rate_key, MIN(c.changed_at) AS first_change
         FROM fx.rate_hist o JOIN fx.rate_change c ON c.currency = o.currency AND c.changed_at > o.valid_from
        WHERE o.valid_to IS NULL
        GROUP BY o.rate_key) n
   ON (h.rate_key = n.rate_key)
 WHEN MATCHED THEN UPDATE SET h.valid_to = n.first_change;

-- Each new change is a version, which lasts until the next.
INSERT INTO fx.rate_hist (rate_key, currency, rate, valid_from, valid_to)
SELECT fx.rate_hist_seq.NEXTVAL, currency, rate, changed_at, next_change
  FROM (SELECT c.currency, c.rate, c.changed_at,
               LEAD(c.changed_at) OVER (PARTITION BY c.currency ORDER BY c.changed_at) AS next_change
          FROM fx.rate_change c
         WHERE NOT EXISTS (SELECT 1 FROM fx.rate_hist h WHERE h.currency = c.currency AND h.valid_from >= c.changed_at));

COMMIT;
