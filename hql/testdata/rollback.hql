-- Puts dw.customer back as it was before the last run of load.hql that passed its guards. If it dies, run it again.
-- Written by scd2hive from load.sql.
-- Status: ready
-- Run:    beeline -f rollback.hql

-- Facts of one row are cross joined. Guards count the files, not statistics, and working copies need none.
set hive.mapred.mode=nonstrict; set hive.strict.checks.cartesian.product=false;
set hive.compute.query.using.stats=false; set hive.stats.column.autogather=false;
-- Each of these fails or gives wrong rows in some release. So do anti joins, which hash(x) is not null keeps Hive 4 from planning.
set hive.merge.mapfiles=false; set hive.mapjoin.hybridgrace.hashtable=false;
set hive.optimize.cte.materialize.threshold=-1; set hive.vectorized.execution.enabled=false;

-- Hive writes by position. The probe puts a row of numbered values under the real columns, to see where each name is.
create temporary table dw.customer__rollback stored as orc as
with tmp_markers as (select 1, 2, '3', '4', cast('2000-01-05' as date), cast('2000-01-06' as date), 7, cast('2000-01-08' as timestamp))
select case
         when probe.tables_in_order <> 1 then 'STOP column-order: dw.customer or a copy has another column order than ddl.hql. See the runbook.'
         when not coalesce(kept.row_count > 0 and seal.fingerprint_before in (kept.fingerprint, kept.first_fingerprint), false)
           then concat('STOP no-previous-table: dw.customer_prev does not hold the table as it was before the last load. That load was the first, has ',
             'been rolled back already, or died before it kept a copy.')
         else 'ok'
       end as verdict
from (select count(*) as row_count, concat(count(*), '/', coalesce(sum(hash(t.sk, t.id, t.name, t.city, t.start_dt, t.end_dt, t.flag, t.changed_at)), 0))
         as fingerprint, concat(count(*), '/', coalesce(sum(hash(t.sk, t.start_dt, t.flag)), 0)) as first_fingerprint from dw.customer_prev t) kept
cross join (select max(s.fingerprint_before) as fingerprint_before, count(*) as row_count from dw.customer_tmp_seal s) seal
cross join (select count(*) as tables_in_order
  from (select t.sk, t.id, t.name, t.city, t.start_dt, t.end_dt, t.flag, t.changed_at
    from (select t.* from dw.customer t where false union all select m.* from tmp_markers m) t) t
  where t.sk <=> 1 and t.id <=> 2 and t.name <=> '3' and t.city <=> '4' and t.start_dt <=> cast('2000-01-05' as date)
    and t.end_dt <=> cast('2000-01-06' as date) and t.flag <=> 7 and t.changed_at <=> cast('2000-01-08' as timestamp)) probe;
select g.verdict from dw.customer__rollback g;
select assert_true(max(g.verdict) = 'ok') as passed from dw.customer__rollback g;

reset hive.stats.column.autogather;
insert overwrite table dw.customer select t.sk, t.id, t.name, t.city, t.start_dt, t.end_dt, t.flag, t.changed_at from dw.customer_prev t;

-- The tmp table still holds the load that was taken back. Without its seal, it cannot be published.
insert overwrite table dw.customer_tmp_seal
select cast(null as string), cast(null as bigint), cast(null as string), cast(null as bigint), cast(null as string), cast(null as boolean),
       cast(null as decimal(38,0));
drop table if exists dw.customer__rollback;
