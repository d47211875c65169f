-- Writes cycle_dw.stg_trip, statement by statement as the legacy job does. Run ddl.hql once before.
-- Written by scd2hive from stage_trips.
-- Status: ready
-- Run:    beeline -f run.hql --hivevar run_ts=...
--
-- Hivevars:
--   run_ts = YYYY-MM-DD[ HH:MM:SS]
--
-- A guard that fires prints a line that begins with STOP, and the next statement fails: never use --force. If this fails, run it again.

-- Facts of one row are cross joined. Guards count the files, not statistics, and working copies need none.
set hive.mapred.mode=nonstrict; set hive.strict.checks.cartesian.product=false;
set hive.compute.query.using.stats=false; set hive.stats.column.autogather=false;
-- Each of these fails or gives wrong rows in some release. So do anti joins, which hash(x) is not null keeps Hive 4 from planning.
set hive.merge.mapfiles=false; set hive.mapjoin.hybridgrace.hashtable=false;
set hive.optimize.cte.materialize.threshold=-1; set hive.vectorized.execution.enabled=false;
set hive.exec.dynamic.partition=false;

-- Guards on the hivevars, and on the order of the columns, by which Hive writes.
create temporary table cycle_dw.job_stage_trips__found stored as orc as
select case
         when not ('${hivevar:run_ts}' rlike '^[0-9]{4}-[0-9]{2}-[0-9]{2}( [0-9]{2}:[0-9]{2}:[0-9]{2}([.][0-9]{1,9})?)?$')
           or coalesce(instr(cast(cast('${hivevar:run_ts}' as timestamp) as string), substr('${hivevar:run_ts}', 1, 19)), 0) <> 1
           then 'STOP bad-hivevar: run_ts is not set or not well formed. Pass --hivevar run_ts=YYYY-MM-DD[ HH:MM:SS]'
         when landed_1.found > 0
           then concat('STOP source-values: ', landed_1.found, ' rows of cycle_dw.watermark hold a bad value. In one, ', landed_1.example,
             '. Mend the source, or say in scd2hive.yaml how to read it.')
         when landed_2.found > 0
           then concat('STOP source-values: ', landed_2.found, ' rows of hire.trip hold a bad value. In one, ', landed_2.example,
             '. Mend the source, or say in scd2hive.yaml how to read it.')
         when probe_1.in_order = 0
           then concat('STOP column-order: the columns of cycle_dw.stg_trip are not those of ddl.hql, in its order. Translate the job again with the ',
             'real definition, or rebuild the table.')
         else 'ok'
       end as verdict
from (select count(k.fault) as found, min(k.fault) as example
  from (select case
             when length(rtrim(cast(watermark.feed as string))) > 10
               then concat('feed is too long for a varchar(10): (', cast(watermark.feed as string), ')')
             when trim(concat(watermark.loaded_until, '')) <> ''
               and not coalesce(trim(concat(watermark.loaded_until, '')) rlike '^.{10}(.{9}([.][0-9]*)?)?$'
                   and instr(cast(cast(watermark.loaded_until as timestamp) as string),
                       replace(substr(trim(concat(watermark.loaded_until, '')), 1, 19), 'T', ' ')) = 1
                   and length(cast(cast(watermark.loaded_until as timestamp) as string)) <= 19, false)
               then concat('loaded_until is not a date in the form YYYY-MM-DD[ HH24:MI:SS]: (', trim(concat(watermark.loaded_until, '')), ')')
           end as fault from cycle_dw.watermark watermark where cast(watermark.feed as string) = 'TRIP') k) landed_1
cross join (select count(k.fault) as found, min(k.fault) as example
  from (select case
             when trim(concat(trip.changed_at, '')) <> ''
               and not coalesce(trim(concat(trip.changed_at, '')) rlike '^.{10}(.{9}([.][0-9]*)?)?$'
                   and instr(cast(cast(trip.changed_at as timestamp) as string), replace(substr(trim(concat(trip.changed_at, '')), 1, 19), 'T', ' ')) = 1
                   and length(cast(cast(trip.changed_at as timestamp) as string)) <= 19, false)
               then concat('changed_at is not a date in the form YYYY-MM-DD[ HH24:MI:SS]: (', trim(concat(trip.changed_at, '')), ')')
             when trim(concat(trip.trip_id, '')) <> ''
               and not coalesce(cast(trip.trip_id as bigint) = cast(trim(concat(trip.trip_id, '')) as decimal(16,6)), false)
               then concat('trip_id is not a number(10): (', trim(concat(trip.trip_id, '')), ')')
             when trim(concat(trip.rider_id, '')) <> ''
               and not coalesce(cast(trip.rider_id as bigint) = cast(trim(concat(trip.rider_id, '')) as decimal(16,6)), false)
               then concat('rider_id is not a number(10): (', trim(concat(trip.rider_id, '')), ')')
             when length(rtrim(cast(trip.dock_code as string))) > 6
               then concat('dock_code is too long for a varchar(6): (', cast(trip.dock_code as string), ')')
             when trim(concat(trip.started_at, '')) <> ''
               and not coalesce(trim(concat(trip.started_at, '')) rlike '^.{10}(.{9}([.][0-9]*)?)?$'
                   and instr(cast(cast(trip.started_at as timestamp) as string), replace(substr(trim(concat(trip.started_at, '')), 1, 19), 'T', ' ')) = 1
                   and length(cast(cast(trip.started_at as timestamp) as string)) <= 19, false)
               then concat('started_at is not a date in the form YYYY-MM-DD[ HH24:MI:SS]: (', trim(concat(trip.started_at, '')), ')')
             when trim(concat(trip.minutes, '')) <> ''
               and not coalesce(cast(trip.minutes as bigint) = cast(trim(concat(trip.minutes, '')) as decimal(16,6)), false)
               then concat('minutes is not a number(10): (', trim(concat(trip.minutes, '')), ')')
           end as fault from hire.trip trip) k) landed_2
cross join (select count(*) as in_order
  from (select t.* from cycle_dw.stg_trip t where false union all select 1, 2, '3', cast('2000-01-04' as timestamp), 5, cast('2000-01-06' as timestamp)) t
  where t.trip_id <=> 1
    and t.rider_id <=> 2
    and t.dock_code <=> '3'
    and t.trip_day <=> cast('2000-01-04' as timestamp)
    and t.minutes <=> 5
    and t.changed_at <=> cast('2000-01-06' as timestamp)) probe_1;
select g.verdict from cycle_dw.job_stage_trips__found g;
select assert_true(max(g.verdict) = 'ok') as passed from cycle_dw.job_stage_trips__found g;

-- Each guard that fires puts its message here.
create temporary table cycle_dw.job_stage_trips__stops (verdict string) stored as orc;

-- ---- cycle_night.dsx:370, job stage_trips, stage staging, link clean
-- cycle_dw.stg_trip starts empty: nothing below reads its old rows

-- ---- cycle_night.dsx:370, job stage_trips, stage staging, link clean
-- Holds the rows that are added to cycle_dw.stg_trip.
create temporary table cycle_dw.job_stage_trips__stg_trip_new_1 stored as orc as
select cast(trip.trip_id as bigint)              as trip_id,
       cast(trip.rider_id as bigint)             as rider_id,
-- Text below: ß
       replace(upper(replace(nullif(concat(trip.dock_code, ''), ''), '\u00DF', '\001')), '\001', '\u00DF') as dock_code,
       cast(cast(cast(trip.started_at as timestamp) as date) as timestamp) as trip_day,
       coalesce(cast(trip.minutes as bigint), 0) as minutes,
       cast(trip.changed_at as timestamp)        as changed_at
from hire.trip trip
cross join (
  select max(cast(watermark.loaded_until as timestamp)) as max_loaded_until
  from cycle_dw.watermark watermark
  where cast(watermark.feed as string) = 'TRIP'
) a
where cast(trip.changed_at as timestamp) > coalesce(a.max_loaded_until, cast('2000-01-01 00:00:00' as timestamp));

-- The dates and times of cycle_dw.stg_trip, as Parquet keeps them.
create temporary table cycle_dw.job_stage_trips___times_1 stored as parquet as
select cast(t.trip_day as timestamp)   as trip_day,
       cast(t.changed_at as timestamp) as changed_at
from cycle_dw.job_stage_trips__stg_trip_new_1 t;

-- Stop unless all is well.
insert into table cycle_dw.job_stage_trips__stops
select 'STOP inexact-time: in the time zone of the server, Parquet would alter a date or time of cycle_dw.stg_trip.' as verdict
from (select count(*) as found
  from (
    select made.times
    from (
      select sum(hash(cast(cast(t.trip_day as timestamp) as string), cast(cast(t.changed_at as timestamp) as string))) as times
      from cycle_dw.job_stage_trips__stg_trip_new_1 t
    ) made
    cross join (
      select sum(hash(cast(cast(t.trip_day as timestamp) as string), cast(cast(t.changed_at as timestamp) as string))) as times
      from cycle_dw.job_stage_trips___times_1 t
    ) kept
    where made.times <> kept.times
  ) r) g
where g.found > 0;
select g.verdict from cycle_dw.job_stage_trips__stops g;
select assert_true(g.verdict is null) as passed from cycle_dw.job_stage_trips__stops g;

-- Every step and guard has passed.
select assert_true(count(*) = 0) as passed from cycle_dw.job_stage_trips__stops g;
reset hive.stats.column.autogather;

insert overwrite table cycle_dw.stg_trip
select t.trip_id, t.rider_id, t.dock_code, t.trip_day, t.minutes, t.changed_at
from cycle_dw.job_stage_trips__stg_trip_new_1 t;
drop table if exists cycle_dw.job_stage_trips__found; drop table if exists cycle_dw.job_stage_trips__stops;
drop table if exists cycle_dw.job_stage_trips__stg_trip_new_1; drop table if exists cycle_dw.job_stage_trips___times_1;
