-- Writes cycle_dw.day_summary, statement by statement as the legacy job does. Run ddl.hql once before.
-- Written by scd2hive from summarise_days.
-- Status: ready
-- Run:    beeline -f run.hql --hivevar run_ts=...
--
-- Hivevars:
--   run_ts = YYYY-MM-DD[ HH:MM:SS]
--
-- A guard that fires prints a line that begins with STOP, and the next statement fails: never use --force. A run with the same hivevars as the
-- last one replaces it. Never run this twice at once.

-- Facts of one row are cross joined. Guards count the files, not statistics, and working copies need none.
set hive.mapred.mode=nonstrict; set hive.strict.checks.cartesian.product=false;
set hive.compute.query.using.stats=false; set hive.stats.column.autogather=false;
-- Each of these fails or gives wrong rows in some release. So do anti joins, which hash(x) is not null keeps Hive 4 from planning.
set hive.merge.mapfiles=false; set hive.mapjoin.hybridgrace.hashtable=false;
set hive.optimize.cte.materialize.threshold=-1; set hive.vectorized.execution.enabled=false;
set hive.exec.dynamic.partition=false;

-- ==== Guards on the hivevars and the tables. Nothing has been changed yet. ====
create temporary table cycle_dw.job_summarise_days__found stored as orc as
select case
         when not ('${hivevar:run_ts}' rlike '^[0-9]{4}-[0-9]{2}-[0-9]{2}( [0-9]{2}:[0-9]{2}:[0-9]{2}([.][0-9]{1,9})?)?$')
           or coalesce(instr(cast(cast('${hivevar:run_ts}' as timestamp) as string), substr('${hivevar:run_ts}', 1, 19)), 0) <> 1
           then 'STOP bad-hivevar: run_ts is not set or not well formed. Pass --hivevar run_ts=YYYY-MM-DD[ HH:MM:SS]'
         when landed_1.found > 0
           then concat('STOP source-values: ', landed_1.found, ' rows of cycle_dw.stg_trip hold a bad value. In one, ', landed_1.example,
             '. Mend the source, or say in scd2hive.yaml how to read it.')
         when landed_2.found > 0
           then concat('STOP source-values: ', landed_2.found, ' rows of cycle_dw.f_trip hold a bad value. In one, ', landed_2.example,
             '. Mend the source, or say in scd2hive.yaml how to read it.')
         when not f.in_order
           then concat('STOP column-order: the columns of ', f.table_name,
             ' or of its copies are not those of ddl.hql, in its order. Translate the job again with the real definition, or rebuild the ', 'table.')
         when s.state = 'publishing' and not s.is_this_run
           then concat('STOP unfinished-publish: the run of ', s.run, ' died while it was publishing. Run publish.hql, or that run again.')
         when s.state_of_this_run = 'published' and not s.is_this_run
           then concat('STOP already-applied: this run has been applied, and so has a later one, of ', s.run,
             '. To apply the job once more, pass another run_ts.')
         when s.is_this_run and s.state <> 'rolled back' and f.fingerprint <> s.before_run
           and not coalesce(f.fingerprint = s.before_run
               or f.fingerprint = s.before_attempt
               or f.fingerprint = s.after_run
               or (s.state = 'publishing' and not f.appends and f.row_count < greatest(s.rows_before, s.rows_after)), false)
           then concat('STOP changed-since: this run has been applied, and something else has written to ', f.table_name,
             ' since, so it cannot be taken back. To apply the job once more, pass another run_ts.')
         when s.is_this_run and s.state <> 'rolled back' and f.fingerprint <> s.before_run and f.of_prev <> s.of_prev
           then concat('STOP changed-since: an earlier attempt at this run has written to ', f.table_name,
             ', and the copy from before it is gone. Run publish.hql if that attempt died.')
         else 'ok'
       end as verdict, f.table_name, coalesce(s.entry, 0) + 1 as entry,
       coalesce(s.is_this_run and s.state <> 'rolled back' and f.fingerprint <> s.before_run, false) as is_applied, f.fingerprint as before_attempt,
       s.of_appended,
       case when s.is_this_run and s.state <> 'rolled back' and f.fingerprint <> s.before_run then s.rows_before else f.row_count end as rows_before,
       case when s.is_this_run and s.state <> 'rolled back' and f.fingerprint <> s.before_run then s.before_run else f.fingerprint end as before_run,
       case when s.is_this_run and s.state <> 'rolled back' and f.fingerprint <> s.before_run then s.of_prev else f.to_copy end as of_prev
from (select 'cycle_dw.day_summary' as table_name, false as appends, probe.in_order = 3 as in_order, f2.row_count, f2.fingerprint,
         f2.fingerprint as to_copy, f3.fingerprint as of_prev
  from (select count(*) as in_order
    from (select t.trip_day, t.zone, t.trips, t.fare_cents
      from (select t.* from cycle_dw.day_summary t where false union all select cast('2000-01-01' as timestamp), '2', 3, 4) t
      union all select t.trip_day, t.zone, t.trips, t.fare_cents
      from (select t.* from cycle_dw.job_summarise_days__steps_next_day_summary t where false union all select cast('2000-01-01' as timestamp), '2', 3, 4) t
      union all select t.trip_day, t.zone, t.trips, t.fare_cents
      from (select t.* from cycle_dw.job_summarise_days__steps_prev_day_summary t where false union all select cast('2000-01-01' as timestamp), '2', 3, 4) t)
    t
    where t.trip_day <=> cast('2000-01-01' as timestamp) and t.zone <=> '2' and t.trips <=> 3 and t.fare_cents <=> 4) probe
  cross join (select count(*) as row_count, coalesce(sum(crc32(cast(hash(t.trip_day, t.zone, t.trips, t.fare_cents) as string))), 0) as fingerprint
    from cycle_dw.day_summary t) f2
  cross join (select count(*) as row_count, coalesce(sum(crc32(cast(hash(t.trip_day, t.zone, t.trips, t.fare_cents) as string))), 0) as fingerprint
    from cycle_dw.job_summarise_days__steps_prev_day_summary t) f3) f
left join (select e.table_name, e.entry, e.run, e.state, e.rows_before, e.rows_after, e.before_run, e.before_attempt, e.after_run, e.of_prev, e.of_next,
         e.of_appended, row_number() over (partition by e.table_name order by e.entry desc) as recency,
         e.run = cast(cast('${hivevar:run_ts}' as timestamp) as string) as is_this_run,
         substr(max(case
             when e.run = cast(cast('${hivevar:run_ts}' as timestamp) as string) then concat(lpad(cast(e.entry as string), 12, '0'), e.state)
           end) over (
             partition by e.table_name), 13) as state_of_this_run from cycle_dw.job_summarise_days__steps_seal e) s
  on s.table_name = f.table_name and s.recency = 1
cross join (select count(k.fault) as found, min(k.fault) as example
  from (select case
             when trim(concat(stg_trip.trip_day, '')) <> ''
               and not coalesce(trim(concat(stg_trip.trip_day, '')) rlike '^.{10}(.{9}([.][0-9]*)?)?$'
                   and instr(cast(cast(stg_trip.trip_day as timestamp) as string), replace(substr(trim(concat(stg_trip.trip_day, '')), 1, 19), 'T', ' ')) = 1
                   and length(cast(cast(stg_trip.trip_day as timestamp) as string)) <= 19, false)
               then concat('trip_day is not a date in the form YYYY-MM-DD[ HH24:MI:SS]: (', trim(concat(stg_trip.trip_day, '')), ')')
           end as fault from cycle_dw.stg_trip stg_trip) k) landed_1
cross join (select count(k.fault) as found, min(k.fault) as example
  from (select case
             when trim(concat(f_trip.trip_day, '')) <> ''
               and not coalesce(trim(concat(f_trip.trip_day, '')) rlike '^.{10}(.{9}([.][0-9]*)?)?$'
                   and instr(cast(cast(f_trip.trip_day as timestamp) as string), replace(substr(trim(concat(f_trip.trip_day, '')), 1, 19), 'T', ' ')) = 1
                   and length(cast(cast(f_trip.trip_day as timestamp) as string)) <= 19, false)
               then concat('trip_day is not a date in the form YYYY-MM-DD[ HH24:MI:SS]: (', trim(concat(f_trip.trip_day, '')), ')')
             when length(rtrim(cast(f_trip.zone as string))) > 20 then concat('zone is too long for a varchar(20): (', cast(f_trip.zone as string), ')')
             when trim(concat(f_trip.fare_cents, '')) <> ''
               and not coalesce(cast(f_trip.fare_cents as bigint) = cast(trim(concat(f_trip.fare_cents, '')) as decimal(16,6)), false)
               then concat('fare_cents is not a number(10): (', trim(concat(f_trip.fare_cents, '')), ')')
           end as fault from cycle_dw.f_trip f_trip) k) landed_2;
select g.verdict from cycle_dw.job_summarise_days__found g;
select assert_true(count(*) = 0) as passed from cycle_dw.job_summarise_days__found g where g.verdict <> 'ok';

-- The steps read this copy of cycle_dw.day_summary. A rerun keeps the one that its first attempt made.
insert overwrite table cycle_dw.job_summarise_days__steps_prev_day_summary
select t.trip_day, t.zone, t.trips, t.fare_cents
from cycle_dw.day_summary t
cross join (
  select 1 as holds_one
  from cycle_dw.job_summarise_days__found g
  where g.table_name = 'cycle_dw.day_summary' and not g.is_applied
) holds
union all
select t.trip_day, t.zone, t.trips, t.fare_cents
from cycle_dw.job_summarise_days__steps_prev_day_summary t
cross join (
  select 1 as holds_one
  from cycle_dw.job_summarise_days__found g
  where g.table_name = 'cycle_dw.day_summary' and g.is_applied
) holds;

-- Each guard that fires puts its message here.
create temporary table cycle_dw.job_summarise_days__stops (verdict string) stored as orc;

-- ---- DELETE at summaries.prc:4
-- Holds cycle_dw.day_summary after the delete.
create temporary table cycle_dw.job_summarise_days__day_summary_1 stored as orc as
select cast(day_summary.trip_day as timestamp) as trip_day,
       day_summary.zone, day_summary.trips, day_summary.fare_cents
from cycle_dw.job_summarise_days__steps_prev_day_summary day_summary
left join (
  select distinct cast(stg_trip.trip_day as timestamp) as trip_day, 1 as found from cycle_dw.stg_trip stg_trip
) e on cast(day_summary.trip_day as timestamp) = e.trip_day
cross join (
  select count(*)                                    as count_value,
         count(cast(stg_trip.trip_day as timestamp)) as count_trip_day
  from cycle_dw.stg_trip stg_trip
) a
where coalesce(not coalesce(case
        when e.found is not null then true
        when a.count_value > 0 and (cast(day_summary.trip_day as timestamp) is null or a.count_trip_day < a.count_value)
          then cast(nullif('', '') as boolean)
        else false
      end, false)) <=> true
  and hash(e.found) is not null;

-- ---- INSERT at summaries.prc:6
-- Holds the rows that are added to cycle_dw.day_summary.
create temporary table cycle_dw.job_summarise_days__day_summary_new_1 stored as orc as
select cast(f_trip.trip_day as timestamp)  as trip_day,
       nullif(concat(f_trip.zone, ''), '') as zone,
       cast(coalesce(assert_true(abs(cast(count(*) as decimal(10,0))) >= 0), cast(count(*) as decimal(10,0))) as bigint) as trips,
       cast(coalesce(assert_true(regexp_extract('',
             case
               when sum(cast(cast(f_trip.fare_cents as bigint) as decimal(10,0))) is null
                 or abs(cast(sum(cast(cast(f_trip.fare_cents as bigint) as decimal(10,0))) as decimal(12,0))) >= 0
                 then ''
               else concat('* STOP: the value for fare_cents is too large for decimal(12,0), at ',
                 sum(cast(cast(f_trip.fare_cents as bigint) as decimal(10,0))))
             end, 0) = ''),
         cast(sum(cast(cast(f_trip.fare_cents as bigint) as decimal(10,0))) as decimal(12,0))) as bigint) as fare_cents
from cycle_dw.f_trip f_trip
left join (
  select distinct cast(stg_trip.trip_day as timestamp) as trip_day, 1 as found from cycle_dw.stg_trip stg_trip
) e on cast(f_trip.trip_day as timestamp) = e.trip_day
where e.found is not null and hash(e.found) is not null
group by cast(f_trip.trip_day as timestamp), nullif(concat(f_trip.zone, ''), '');

-- Holds the new rows of cycle_dw.day_summary.
create temporary table cycle_dw.job_summarise_days__day_summary_2 stored as orc as
select t.trip_day, t.zone, t.trips, t.fare_cents
from (
  select cast(t.trip_day as timestamp) as trip_day,
         t.zone, t.trips, t.fare_cents
  from cycle_dw.job_summarise_days__day_summary_1 t
  union all
  select cast(t.trip_day as timestamp) as trip_day,
         t.zone, t.trips, t.fare_cents
  from cycle_dw.job_summarise_days__day_summary_new_1 t
) t;

-- ==== Guards on the result. No real table has been changed yet. ====

insert overwrite table cycle_dw.job_summarise_days__steps_next_day_summary
select t.trip_day, t.zone, t.trips, t.fare_cents
from cycle_dw.job_summarise_days__day_summary_2 t;

create temporary table cycle_dw.job_summarise_days__staged stored as orc as
select g.table_name, g.entry, g.is_applied, g.rows_before, g.before_run, g.before_attempt, g.of_prev, f.of_next, f.of_appended,
       cast(cast('${hivevar:run_ts}' as timestamp) as string) as run, f.row_count + if(f.appends, g.rows_before, 0L) as rows_after,
       f.of_next + if(f.appends, g.before_run, 0L) as after_run
from (select 'cycle_dw.day_summary' as table_name, false as appends, f1.row_count, f1.fingerprint as of_next, 0L as of_appended
  from (select count(*) as row_count, coalesce(sum(crc32(cast(hash(t.trip_day, t.zone, t.trips, t.fare_cents) as string))), 0) as fingerprint
    from cycle_dw.job_summarise_days__steps_next_day_summary t) f1) f
join cycle_dw.job_summarise_days__found g on g.table_name = f.table_name;

-- Stop unless all is well.
insert into table cycle_dw.job_summarise_days__stops
select 'STOP inexact-time: in the time zone of the server, Parquet would alter a date or time of cycle_dw.day_summary.' as verdict
from (select count(*) as found
  from (
    select made.times
    from (
      select sum(hash(cast(cast(t.trip_day as timestamp) as string))) as times
      from (
        select t.trip_day, t.zone, t.trips, t.fare_cents
        from cycle_dw.job_summarise_days__day_summary_2 t
      ) t
    ) made
    cross join (
      select sum(hash(cast(cast(t.trip_day as timestamp) as string))) as times
      from cycle_dw.job_summarise_days__steps_next_day_summary t
    ) kept
    where made.times <> kept.times
  ) r) g
where g.found > 0
union all
select 'STOP empty-source: this rerun finds nothing to do, so it would only take the night back. See whether the source is still there.' as verdict
from (select count(*) as found
  from (
    select u.is_undone
    from (
      select max(if(g.after_run = g.before_run, 0, 1)) = 0 as is_undone
      from cycle_dw.job_summarise_days__staged g
      where g.is_applied
    ) u
    where u.is_undone
  ) r) g
where g.found > 0;
select g.verdict from cycle_dw.job_summarise_days__stops g;
select assert_true(g.verdict is null) as passed from cycle_dw.job_summarise_days__stops g;

select assert_true(count(*) = 0) as passed from cycle_dw.job_summarise_days__stops g;
-- The seal records that the new rows are whole, and may be published.
insert into table cycle_dw.job_summarise_days__steps_seal
select g.table_name, g.entry, g.run, 'publishing', g.rows_before, g.rows_after, g.before_run, g.before_attempt, g.after_run,
       g.of_prev, g.of_next, g.of_appended
from cycle_dw.job_summarise_days__staged g;

-- ==== Publish. If this dies, run publish.hql, or the whole script again. ====
reset hive.stats.column.autogather;
insert overwrite table cycle_dw.day_summary
select t.trip_day, t.zone, t.trips, t.fare_cents
from cycle_dw.job_summarise_days__steps_next_day_summary t;

insert into table cycle_dw.job_summarise_days__steps_seal
select g.table_name, g.entry + 1, g.run, 'published', g.rows_before, g.rows_after, g.before_run, g.before_attempt, g.after_run,
       g.of_prev, g.of_next, g.of_appended
from cycle_dw.job_summarise_days__staged g;
drop table if exists cycle_dw.job_summarise_days__found; drop table if exists cycle_dw.job_summarise_days__stops;
drop table if exists cycle_dw.job_summarise_days__day_summary_1; drop table if exists cycle_dw.job_summarise_days__day_summary_new_1;
drop table if exists cycle_dw.job_summarise_days__day_summary_2; drop table if exists cycle_dw.job_summarise_days__staged;
