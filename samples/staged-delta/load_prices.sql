/* List prices by article and market.
   A price holds from valid_from up to, but not including, valid_to.
   The first price of an article is back-dated, so that old orders find one. */

TRUNCATE TABLE sales.wrk_price;

INSERT INTO sales.wrk_price (w_sku, w_market, w_price, w_category, w_from, w_to)
WITH incoming AS (
  SELECT p.item_code, p.market, p.net_price, g.group_name
    FROM erp.price_list p
    LEFT JOIN erp.item_group g ON g.group_id = p.group_id
)
-- versions to open
SELECT i.item_code, i.market, i.net_price, i.group_name,
       NVL2(d.sku, TRUNC(SYSDATE), DATE '1900-01-01'), DATE '9999-12-31'
  FROM incoming i
  LEFT JOIN sales.dim_price d
    ON d.sku = i.item_code AND d.market = i.market AND d.valid_to > TRUNC(SYSDATE)
 WHERE d.sku IS NULL
    OR DECODE(i.net_price, d.list_price, 0, 1) + DECODE(i.group_name, d.category, 0, 1) > 0
UNION ALL
-- versions to end
SELECT d.sku, d.market, d.list_price, d.category, d.valid_from, TRUNC(SYSDATE)
  FROM incoming i
  JOIN sales.dim_price d
    ON d.sku = i.item_code AND d.market = i.market AND d.valid_to > TRUNC(SYSDATE)
 WHERE DECODE(i.net_price, d.list_price, 0, 1) + DECODE(i.group_name, d.category, 0, 1) > 0;

MERGE INTO sales.dim_price d
USING sales.wrk_price w
   ON (d.sku = w.w_sku AND d.market = w.w_market AND d.valid_from = w.w_from)
 WHEN MATCHED THEN
      UPDATE SET d.valid_to = w.w_to
 WHEN NOT MATCHED THEN
      INSERT (price_key, sku, market, list_price, category, valid_from, valid_to)
      VALUES (sales.seq_dim_price.NEXTVAL, w.w_sku, w.w_market, w.w_price, w.w_category, w.w_from, w.w_to);

COMMIT;
