-- Writes cycle_dw.watermark, statement by statement as the legacy job does. Run ddl.hql once before.
-- Written by scd2hive from advance_watermark.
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
create temporary table cycle_dw.job_advance_watermark__found stored as orc as
select case
         when not ('${hivevar:run_ts}' rlike '^[0-9]{4}-[0-9]{2}-[0-9]{2}( [0-9]{2}:[0-9]{2}:[0-9]{2}([.][0-9]{1,9})?)?$')
           or coalesce(instr(cast(cast('${hivevar:run_ts}' as timestamp) as string), substr('${hivevar:run_ts}', 1, 19)), 0) <> 1
           then 'STOP bad-hivevar: run_ts is not set or not well formed. Pass --hivevar run_ts=YYYY-MM-DD[ HH:MM:SS]'
         when landed_1.found > 0
           then concat('STOP source-values: ', landed_1.found, ' rows of cycle_dw.stg_trip hold a bad value. In one, ', landed_1.example,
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
from (select 'cycle_dw.watermark' as table_name, false as appends, probe.in_order = 3 as in_order, f2.row_count, f2.fingerprint, f2.fingerprint as to_copy,
         f3.fingerprint as of_prev
  from (select count(*) as in_order
    from (select t.feed, t.loaded_until
      from (select t.* from cycle_dw.watermark t where false union all select '1', cast('2000-01-02' as timestamp)) t
      union all select t.feed, t.loaded_until
      from (select t.* from cycle_dw.job_advance_watermark__steps_next_watermark t where false union all select '1', cast('2000-01-02' as timestamp)) t
      union all select t.feed, t.loaded_until
      from (select t.* from cycle_dw.job_advance_watermark__steps_prev_watermark t where false union all select '1', cast('2000-01-02' as timestamp)) t) t
    where t.feed <=> '1' and t.loaded_until <=> cast('2000-01-02' as timestamp)) probe
  cross join (select count(*) as row_count, coalesce(sum(crc32(cast(hash(t.feed, t.loaded_until) as string))), 0) as fingerprint
    from cycle_dw.watermark t) f2
  cross join (select count(*) as row_count, coalesce(sum(crc32(cast(hash(t.feed, t.loaded_until) as string))), 0) as fingerprint
    from cycle_dw.job_advance_watermark__steps_prev_watermark t) f3) f
left join (select e.table_name, e.entry, e.run, e.state, e.rows_before, e.rows_after, e.before_run, e.before_attempt, e.after_run, e.of_prev, e.of_next,
         e.of_appended, row_number() over (partition by e.table_name order by e.entry desc) as recency,
         e.run = cast(cast('${hivevar:run_ts}' as timestamp) as string) as is_this_run,
         substr(max(case
             when e.run = cast(cast('${hivevar:run_ts}' as timestamp) as string) then concat(lpad(cast(e.entry as string), 12, '0'), e.state)
           end) over (
             partition by e.table_name), 13) as state_of_this_run from cycle_dw.job_advance_watermark__steps_seal e) s
  on s.table_name = f.table_name and s.recency = 1
cross join (select count(k.fault) as found, min(k.fault) as example
  from (select case
             when trim(concat(stg_trip.changed_at, '')) <> ''
               and not coalesce(trim(concat(stg_trip.changed_at, '')) rlike '^.{10}(.{9}([.][0-9]*)?)?$'
                   and instr(cast(cast(stg_trip.changed_at as timestamp) as string),
                       replace(substr(trim(concat(stg_trip.changed_at, '')), 1, 19), 'T', ' ')) = 1
                   and length(cast(cast(stg_trip.changed_at as timestamp) as string)) <= 19, false)
               then concat('changed_at is not a date in the form YYYY-MM-DD[ HH24:MI:SS]: (', trim(concat(stg_trip.changed_at, '')), ')')
           end as fault from cycle_dw.stg_trip stg_trip) k) landed_1;
select g.verdict from cycle_dw.job_advance_watermark__found g;
select assert_true(count(*) = 0) as passed from cycle_dw.job_advance_watermark__found g where g.verdict <> 'ok';

-- The steps read this copy of cycle_dw.watermark. A rerun keeps the one that its first attempt made.
insert overwrite table cycle_dw.job_advance_watermark__steps_prev_watermark
select t.feed, t.loaded_until
from cycle_dw.watermark t
cross join (
  select 1 as holds_one
  from cycle_dw.job_advance_watermark__found g
  where g.table_name = 'cycle_dw.watermark' and not g.is_applied
) holds
union all
select t.feed, t.loaded_until
from cycle_dw.job_advance_watermark__steps_prev_watermark t
cross join (
  select 1 as holds_one
  from cycle_dw.job_advance_watermark__found g
  where g.table_name = 'cycle_dw.watermark' and g.is_applied
) holds;

-- Each guard that fires puts its message here.
create temporary table cycle_dw.job_advance_watermark__stops (verdict string) stored as orc;

-- ---- cycle_night.dsx:2250, job advance_watermark, stage marks, link latest
-- Holds the rows that are merged.
create temporary table cycle_dw.job_advance_watermark__watermark_source_1 stored as orc as
select latest.feed, latest.loaded_until
from (
  select 'TRIP'  as feed,
         g.value as loaded_until
  from (
    select max(cast(stg_trip.changed_at as timestamp)) as value,
           count(*)                                    as value_2
    from cycle_dw.stg_trip stg_trip
  ) g
  where g.value_2 > 0
) latest;

-- Holds cycle_dw.watermark after the update.
create temporary table cycle_dw.job_advance_watermark__watermark_1 stored as orc as
select target.feed,
       case when latest.matched is not null then latest.loaded_until else cast(target.loaded_until as timestamp) end as loaded_until
from cycle_dw.job_advance_watermark__steps_prev_watermark target
left join (
  select latest.feed, latest.loaded_until,
         1 as matched
  from (
    select latest.feed, latest.loaded_until,
           row_number() over (partition by latest.feed order by latest.feed nulls last, latest.loaded_until nulls last) as turn
    from cycle_dw.job_advance_watermark__watermark_source_1 latest
  ) latest
  where latest.turn = 1 or latest.feed is null
) latest on target.feed = latest.feed;

-- Holds the rows that are added to cycle_dw.watermark.
create temporary table cycle_dw.job_advance_watermark__watermark_new_1 stored as orc as
select latest.feed, latest.loaded_until
from (
  select latest.feed, latest.loaded_until,
         row_number() over (partition by latest.feed order by latest.feed nulls last, latest.loaded_until nulls last) as turn
  from cycle_dw.job_advance_watermark__watermark_source_1 latest
) latest
left join (
  select distinct case when target.feed <> '' then target.feed end as feed,
                  1                                                as found
  from cycle_dw.job_advance_watermark__steps_prev_watermark target
) e on latest.feed = e.feed
where (latest.turn = 1 or latest.feed is null) and e.found is null and hash(e.found) is not null;

-- Holds the new rows of cycle_dw.watermark.
create temporary table cycle_dw.job_advance_watermark__watermark_2 stored as orc as
select t.feed, t.loaded_until
from (
  select t.feed,
         cast(t.loaded_until as timestamp) as loaded_until
  from cycle_dw.job_advance_watermark__watermark_1 t
  union all
  select t.feed,
         cast(t.loaded_until as timestamp) as loaded_until
  from cycle_dw.job_advance_watermark__watermark_new_1 t
) t;

-- Stop unless all is well.
insert into table cycle_dw.job_advance_watermark__stops
select concat('STOP dependent-rows: the link has several rows for one key, and which of them comes last is not known.', ' Rows: ', g.found,
         ', such as (feed) = (', g.example, ').') as verdict
from (select count(*) as found, min(coalesce(cast(r.feed as string), 'NULL')) as example
  from (
    select latest.feed
    from (
      select distinct latest.feed, latest.loaded_until
      from cycle_dw.job_advance_watermark__watermark_source_1 latest
    ) latest
    where latest.feed is not null
    group by latest.feed
    having count(*) > 1
  ) r) g
where g.found > 0
union all
select concat('STOP not-null: a row of cycle_dw.watermark would have NULL in feed.', ' Rows: ', g.found, ', such as (feed, loaded_until) = (', g.example,
         ').') as verdict
from (select count(*) as found,
         min(concat_ws(', ', coalesce(cast(r.feed as string), 'NULL'), coalesce(cast(r.loaded_until as string), 'NULL'))) as example
  from (
    select t.feed,
           cast(t.loaded_until as timestamp) as loaded_until
    from cycle_dw.job_advance_watermark__watermark_new_1 t
    where t.feed is null
  ) r) g
where g.found > 0
union all
select concat('STOP unique-key: two rows of cycle_dw.watermark would have the same feed.', ' Rows: ', g.found, ', such as (feed) = (', g.example, ').')
       as verdict
from (select count(*) as found, min(coalesce(cast(r.feed as string), 'NULL')) as example
  from (
    select case when t.feed <> '' then t.feed end as feed
    from (
      select t.feed from cycle_dw.job_advance_watermark__watermark_1 t
      union all
      select t.feed from cycle_dw.job_advance_watermark__watermark_new_1 t
    ) t
    where case when t.feed <> '' then t.feed end is not null
    group by case when t.feed <> '' then t.feed end
    having count(*) > 1
  ) r) g
where g.found > 0;
select g.verdict from cycle_dw.job_advance_watermark__stops g;
select assert_true(g.verdict is null) as passed from cycle_dw.job_advance_watermark__stops g;

-- ==== Guards on the result. No real table has been changed yet. ====

insert overwrite table cycle_dw.job_advance_watermark__steps_next_watermark
select t.feed, t.loaded_until from cycle_dw.job_advance_watermark__watermark_2 t;

create temporary table cycle_dw.job_advance_watermark__staged stored as orc as
select g.table_name, g.entry, g.is_applied, g.rows_before, g.before_run, g.before_attempt, g.of_prev, f.of_next, f.of_appended,
       cast(cast('${hivevar:run_ts}' as timestamp) as string) as run, f.row_count + if(f.appends, g.rows_before, 0L) as rows_after,
       f.of_next + if(f.appends, g.before_run, 0L) as after_run
from (select 'cycle_dw.watermark' as table_name, false as appends, f1.row_count, f1.fingerprint as of_next, 0L as of_appended
  from (select count(*) as row_count, coalesce(sum(crc32(cast(hash(t.feed, t.loaded_until) as string))), 0) as fingerprint
    from cycle_dw.job_advance_watermark__steps_next_watermark t) f1) f
join cycle_dw.job_advance_watermark__found g on g.table_name = f.table_name;

-- Stop unless all is well.
insert into table cycle_dw.job_advance_watermark__stops
select 'STOP inexact-time: in the time zone of the server, Parquet would alter a date or time of cycle_dw.watermark.' as verdict
from (select count(*) as found
  from (
    select made.times
    from (
      select sum(hash(cast(cast(t.loaded_until as timestamp) as string))) as times
      from (select t.feed, t.loaded_until from cycle_dw.job_advance_watermark__watermark_2 t) t
    ) made
    cross join (
      select sum(hash(cast(cast(t.loaded_until as timestamp) as string))) as times
      from cycle_dw.job_advance_watermark__steps_next_watermark t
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
      from cycle_dw.job_advance_watermark__staged g
      where g.is_applied
    ) u
    where u.is_undone
  ) r) g
where g.found > 0;
select g.verdict from cycle_dw.job_advance_watermark__stops g;
select assert_true(g.verdict is null) as passed from cycle_dw.job_advance_watermark__stops g;

select assert_true(count(*) = 0) as passed from cycle_dw.job_advance_watermark__stops g;
-- The seal records that the new rows are whole, and may be published.
insert into table cycle_dw.job_advance_watermark__steps_seal
select g.table_name, g.entry, g.run, 'publishing', g.rows_before, g.rows_after, g.before_run, g.before_attempt, g.after_run,
       g.of_prev, g.of_next, g.of_appended
from cycle_dw.job_advance_watermark__staged g;

-- ==== Publish. If this dies, run publish.hql, or the whole script again. ====
reset hive.stats.column.autogather;
insert overwrite table cycle_dw.watermark
select t.feed, t.loaded_until from cycle_dw.job_advance_watermark__steps_next_watermark t;

insert into table cycle_dw.job_advance_watermark__steps_seal
select g.table_name, g.entry + 1, g.run, 'published', g.rows_before, g.rows_after, g.before_run, g.before_attempt, g.after_run,
       g.of_prev, g.of_next, g.of_appended
from cycle_dw.job_advance_watermark__staged g;
drop table if exists cycle_dw.job_advance_watermark__found; drop table if exists cycle_dw.job_advance_watermark__stops;
drop table if exists cycle_dw.job_advance_watermark__watermark_source_1; drop table if exists cycle_dw.job_advance_watermark__watermark_1;
drop table if exists cycle_dw.job_advance_watermark__watermark_new_1; drop table if exists cycle_dw.job_advance_watermark__watermark_2;
drop table if exists cycle_dw.job_advance_watermark__staged;
