-- The web shop sends only what has changed, and marks brokers who have left.
UPDATE ins.broker_hist h SET valid_to = TRUNC(SYSDATE)
 WHERE h.channel = 'WEB' AND h.valid_to = DATE '9999-12-31'
   AND EXISTS (SELECT 1 FROM ins.web_broker w
                WHERE w.broker_no = h.broker_no
                  AND (w.is_deleted = 'Y' OR DECODE(w.name, h.name, 0, 1) + DECODE(w.region, h.region, 0, 1) > 0));

-- The branches send all their brokers.
UPDATE ins.broker_hist h SET valid_to = TRUNC(SYSDATE)
 WHERE h.channel = 'BRANCH' AND h.valid_to = DATE '9999-12-31'
   AND NOT EXISTS (SELECT 1 FROM ins.branch_broker b
                    WHERE b.agent_no = h.broker_no AND DECODE(b.agent_name, h.name, 0, 1) = 0);

INSERT INTO ins.broker_hist (channel, broker_no, name, region, valid_from, valid_to)
SELECT f.channel, f.broker_no, f.name, f.region, TRUNC(SYSDATE), DATE '9999-12-31'
  FROM (SELECT 'WEB' AS channel, broker_no, name, region FROM ins.web_broker WHERE is_deleted = 'N'
        UNION ALL
        SELECT 'BRANCH', agent_no, agent_name, NULL FROM ins.branch_broker) f
 WHERE NOT EXISTS (SELECT 1 FROM ins.broker_hist h
                    WHERE h.channel = f.channel AND h.broker_no = f.broker_no AND h.valid_to = DATE '9999-12-31');

-- Closed versions are kept for a year.
DELETE FROM ins.broker_hist WHERE valid_to < ADD_MONTHS(TRUNC(SYSDATE), -12);

COMMIT;
