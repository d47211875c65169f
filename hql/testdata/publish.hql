-- Finishes a load of dw.customer that died while it was publishing. It checks dw.customer_tmp again and copies it over the table. It can be
-- repeated.
-- Written by scd2hive from load.sql.
-- Status: ready
-- Run:    beeline -f publish.hql

-- Facts of one row are cross joined. Guards count the files, not statistics, and working copies need none.
set hive.mapred.mode=nonstrict; set hive.strict.checks.cartesian.product=false;
set hive.compute.query.using.stats=false; set hive.stats.column.autogather=false;
-- Each of these fails or gives wrong rows in some release. So do anti joins, which hash(x) is not null keeps Hive 4 from planning.
set hive.merge.mapfiles=false; set hive.mapjoin.hybridgrace.hashtable=false;
set hive.optimize.cte.materialize.threshold=-1; set hive.vectorized.execution.enabled=false;

-- Hive writes by position. The probe puts a row of numbered values under the real columns, to see where each name is.
create temporary table dw.customer__publish stored as orc as
with tmp_markers as (select 1, 2, '3', '4', cast('2000-01-05' as date), cast('2000-01-06' as date), 7, cast('2000-01-08' as timestamp))
select case
         when probe.tables_in_order <> 1 then 'STOP column-order: dw.customer or a copy has another column order than ddl.hql. See the runbook.'
         when twice_current.found > 0
           then concat('STOP two-current-rows: ', twice_current.found, ' keys would have several, such as (', twice_current.example, '). Run check.hql.')
         when bad_keys.found > 0 then concat('STOP duplicate-surrogate-key: sk would be repeated or NULL, as in (', bad_keys.example, '). Run check.hql.')
         when not coalesce(staged.row_count = seal.rows_after and seal.fingerprint_after in (staged.fingerprint, staged.first_fingerprint), false)
           then 'STOP unchecked-tmp: dw.customer_tmp does not hold a result that passed the guards of load.hql. Run load.hql instead.'
         when tbl.row_count > greatest(seal.rows_before, seal.rows_after)
           then concat('STOP history-shrinks: dw.customer has grown to ', tbl.row_count, ' rows since dw.customer_tmp was built with ', staged.row_count,
             '. Run load.hql instead.')
         else 'ok'
       end as verdict
from (select count(*) as row_count, concat(count(*), '/', coalesce(sum(hash(t.sk, t.id, t.name, t.city, t.start_dt, t.end_dt, t.flag, t.changed_at)), 0))
         as fingerprint, concat(count(*), '/', coalesce(sum(hash(t.sk, t.start_dt, t.flag)), 0)) as first_fingerprint from dw.customer_tmp t) staged
cross join (select count(*) as row_count from dw.customer t) tbl
cross join (select max(s.rows_before) as rows_before, max(s.rows_after) as rows_after, max(s.fingerprint_after) as fingerprint_after,
         count(*) as row_count from dw.customer_tmp_seal s) seal
cross join (select count(*) as tables_in_order
  from (select t.sk, t.id, t.name, t.city, t.start_dt, t.end_dt, t.flag, t.changed_at
    from (select t.* from dw.customer t where false union all select m.* from tmp_markers m) t) t
  where t.sk <=> 1 and t.id <=> 2 and t.name <=> '3' and t.city <=> '4' and t.start_dt <=> cast('2000-01-05' as date)
    and t.end_dt <=> cast('2000-01-06' as date) and t.flag <=> 7 and t.changed_at <=> cast('2000-01-08' as timestamp)) probe
cross join (select count(*) as found, min(k.key_text) as example
  from (select coalesce(cast(t.id as string), 'NULL') as key_text from dw.customer_tmp t where t.flag = 1 group by t.id having count(*) > 1) k) twice_current
cross join (select count(*) as found, min(k.key_text) as example
  from (select coalesce(cast(t.sk as string), 'NULL') as key_text from dw.customer_tmp t group by t.sk having count(*) > 1 or t.sk is null) k) bad_keys;
select g.verdict from dw.customer__publish g;
select assert_true(max(g.verdict) = 'ok') as passed from dw.customer__publish g;

reset hive.stats.column.autogather;
insert overwrite table dw.customer select t.sk, t.id, t.name, t.city, t.start_dt, t.end_dt, t.flag, t.changed_at from dw.customer_tmp t;
drop table if exists dw.customer__publish;
