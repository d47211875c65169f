-- 网点拉链:凌晨处理昨天的数据。新版本从昨天开始,旧版本到前天结束。

-- 第一步:合并三个渠道的新数据
TRUNCATE TABLE dwd.outlet_today;

INSERT INTO dwd.outlet_today (outlet_no, 网点名称, 城市, grade, channel)
SELECT outlet_no, outlet_name, city, grade, '直营'
  FROM ods.outlet_direct
 WHERE status IN ('A', 'S')              -- 营业中或暂停;筹建的不要
UNION ALL
SELECT shop_code, shop_name, city_name, star, '加盟'
  FROM ods.outlet_franchise
 WHERE signed_dt < TRUNC(SYSDATE)        -- 合同已生效
UNION ALL
SELECT 店铺编号, 店铺名称, 发货城市, 0, '线上'
  FROM ods.outlet_online
 WHERE NVL(是否测试, 0) = 0;

-- 第二步:非主键字段有变化的,关闭旧版本
UPDATE dwd.outlet_zip z
   SET z.end_date = TRUNC(SYSDATE) - 2,
       z.是否有效 = 0,
       z.last_ts  = SYSTIMESTAMP
 WHERE z.是否有效 = 1
   AND EXISTS (SELECT 1
                 FROM dwd.outlet_today n
                WHERE n.outlet_no = z.outlet_no
                  AND (n.网点名称 != z.网点名称 OR n.城市 != z.城市 OR n.grade != z.grade));

-- 第三步:新增的和变化的,插入新版本;代理键接着最大值往下排
INSERT INTO dwd.outlet_zip
       (sk, outlet_no, 网点名称, 城市, grade, channel, start_date, end_date, 是否有效, load_ts, last_ts)
SELECT m.max_sk + ROW_NUMBER() OVER (ORDER BY n.outlet_no),
       n.outlet_no, n.网点名称, n.城市, n.grade, n.channel,
       TRUNC(SYSDATE) - 1, DATE '9999-12-31', 1, SYSTIMESTAMP, SYSTIMESTAMP
  FROM dwd.outlet_today n
  LEFT JOIN dwd.outlet_zip z ON z.outlet_no = n.outlet_no AND z.是否有效 = 1
 CROSS JOIN (SELECT NVL(MAX(sk), 0) AS max_sk FROM dwd.outlet_zip) m
 WHERE z.sk IS NULL;

COMMIT;
