-- Writes cycle_dw.stg_trip, statement by statement as the legacy job does. Run ddl.hql once before.
-- Written by scd2hive from stage_trips.
-- Status: ready
-- Run:    beeline -f run.hql --hivevar run_ts=...
--
-- Hivevars:
--   run_ts = YYYY-MM-DD[ HH:MM:SS]
--
-- A guard that fires prints a line that begins with STOP, and the next statement fails: never use --force. If this
-- fails, run it again.

-- Facts of one row are cross joined. Guards must count the files, not trust statistics.
set hive.mapred.mode=nonstrict;
set hive.strict.checks.cartesian.product=false;
set hive.compute.query.using.stats=false;
-- Working copies need no column statistics. The merge of small files fails on Parquet in Hive 2.3.
set hive.stats.column.autogather=false;
set hive.merge.mapfiles=false;
-- A map join that spills fails on decimals in Hive 3.1. Hive 4 has spilling off already.
set hive.mapjoin.hybridgrace.hashtable=false;
-- Vectorized execution gives wrong values in Hive 3.1 and 4, such as 1970 for the first of a month.
set hive.vectorized.execution.enabled=false;
set hive.exec.dynamic.partition=false;

-- Guards on the hivevars, and on the order of the columns, by which Hive writes.
create temporary table cycle_dw.job_stage_trips__found stored as orc as
select case
         when not ('${hivevar:run_ts}' rlike '^[0-9]{4}-[0-9]{2}-[0-9]{2}( [0-9]{2}:[0-9]{2}:[0-9]{2}([.][0-9]{1,9})?)?$')
           or coalesce(instr(cast(cast('${hivevar:run_ts}' as timestamp) as string), substr('${hivevar:run_ts}', 1, 19)), 0) <> 1
           then 'STOP bad-hivevar: run_ts is not set or not well formed. Pass --hivevar run_ts=YYYY-MM-DD[ HH:MM:SS]'
         when probe_1.in_order = 0
           then concat('STOP column-order: the columns of cycle_dw.stg_trip are not those of ddl.hql, in its order. Translate the job again with the ',
             'real definition, or rebuild the table.')
         else 'ok'
       end as verdict
from (
  select count(*) as in_order
  from (select t.* from cycle_dw.stg_trip t where false union all select 1, 2, '3', cast('2000-01-04' as timestamp), 5, cast('2000-01-06' as timestamp)) t
  where t.trip_id <=> 1
    and t.rider_id <=> 2
    and t.dock_code <=> '3'
    and t.trip_day <=> cast('2000-01-04' as timestamp)
    and t.minutes <=> 5
    and t.changed_at <=> cast('2000-01-06' as timestamp)) probe_1;
select g.verdict from cycle_dw.job_stage_trips__found g;
select assert_true(max(g.verdict) = 'ok') as passed from cycle_dw.job_stage_trips__found g;

-- ---- cycle_night.dsx:370, job stage_trips, stage staging, link clean
-- cycle_dw.stg_trip starts empty: nothing below reads its old rows

-- ---- cycle_night.dsx:370, job stage_trips, stage staging, link clean
reset hive.stats.column.autogather;
insert overwrite table cycle_dw.stg_trip
select trip.trip_id, trip.rider_id,
       upper(case when trip.dock_code <> '' then trip.dock_code end) as dock_code,
       cast(cast(cast(trip.started_at as timestamp) as date) as timestamp) as trip_day,
       coalesce(trip.minutes, 0)                                     as minutes,
       cast(trip.changed_at as timestamp)                            as changed_at
from hire.trip trip
cross join (
  select max(cast(watermark.loaded_until as timestamp)) as max_loaded_until
  from cycle_dw.watermark watermark
  where watermark.feed = 'TRIP'
) a
where cast(trip.changed_at as timestamp) > coalesce(a.max_loaded_until, cast('2000-01-01 00:00:00' as timestamp));

drop table if exists cycle_dw.job_stage_trips__found;
