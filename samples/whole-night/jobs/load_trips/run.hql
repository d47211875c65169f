-- Writes cycle_dw.f_trip, statement by statement as the legacy job does. Run ddl.hql once before.
-- Written by scd2hive from load_trips.
-- Status: ready
-- Run:    beeline -f run.hql --hivevar run_ts=...
-- Findings:
--   * arbitrary-row: a lookup keeps the first rows in no stated order
--   * arbitrary-row: a lookup keeps the first rows in no stated order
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
create temporary table cycle_dw.job_load_trips__found stored as orc as
select case
         when not ('${hivevar:run_ts}' rlike '^[0-9]{4}-[0-9]{2}-[0-9]{2}( [0-9]{2}:[0-9]{2}:[0-9]{2}([.][0-9]{1,9})?)?$')
           or coalesce(instr(cast(cast('${hivevar:run_ts}' as timestamp) as string), substr('${hivevar:run_ts}', 1, 19)), 0) <> 1
           then 'STOP bad-hivevar: run_ts is not set or not well formed. Pass --hivevar run_ts=YYYY-MM-DD[ HH:MM:SS]'
         when landed_1.found > 0
           then concat('STOP source-values: ', landed_1.found, ' rows of cycle_dw.stg_trip hold a bad value. In one, ', landed_1.example,
             '. Mend the source, or say in scd2hive.yaml how to read it.')
         when landed_2.found > 0
           then concat('STOP source-values: ', landed_2.found, ' rows of cycle_dw.pass_rate hold a bad value. In one, ', landed_2.example,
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
from (select 'cycle_dw.f_trip' as table_name, false as appends, probe.in_order = 3 as in_order, f2.row_count, f2.fingerprint, f2.fingerprint as to_copy,
         f3.fingerprint as of_prev
  from (select count(*) as in_order
    from (select t.trip_id, t.trip_day, t.dock_sk, t.rider_sk, t.zone, t.pass_code, t.minutes, t.fare_cents
      from (select t.* from cycle_dw.f_trip t where false union all select 1, cast('2000-01-02' as timestamp), 3, 4, '5', '6', 7, 8) t
      union all select t.trip_id, t.trip_day, t.dock_sk, t.rider_sk, t.zone, t.pass_code, t.minutes, t.fare_cents
      from (select t.* from cycle_dw.job_load_trips__steps_next_f_trip t where false
        union all select 1, cast('2000-01-02' as timestamp), 3, 4, '5', '6', 7, 8) t
      union all select t.trip_id, t.trip_day, t.dock_sk, t.rider_sk, t.zone, t.pass_code, t.minutes, t.fare_cents
      from (select t.* from cycle_dw.job_load_trips__steps_prev_f_trip t where false
        union all select 1, cast('2000-01-02' as timestamp), 3, 4, '5', '6', 7, 8) t) t
    where t.trip_id <=> 1
      and t.trip_day <=> cast('2000-01-02' as timestamp)
      and t.dock_sk <=> 3
      and t.rider_sk <=> 4
      and t.zone <=> '5'
      and t.pass_code <=> '6'
      and t.minutes <=> 7
      and t.fare_cents <=> 8) probe
  cross join (select count(*) as row_count,
           coalesce(sum(crc32(cast(hash(t.trip_id, t.trip_day, t.dock_sk, t.rider_sk, t.zone, t.pass_code, t.minutes, t.fare_cents) as string))), 0)
           as fingerprint from cycle_dw.f_trip t) f2
  cross join (select count(*) as row_count,
           coalesce(sum(crc32(cast(hash(t.trip_id, t.trip_day, t.dock_sk, t.rider_sk, t.zone, t.pass_code, t.minutes, t.fare_cents) as string))), 0)
           as fingerprint from cycle_dw.job_load_trips__steps_prev_f_trip t) f3) f
left join (select e.table_name, e.entry, e.run, e.state, e.rows_before, e.rows_after, e.before_run, e.before_attempt, e.after_run, e.of_prev, e.of_next,
         e.of_appended, row_number() over (partition by e.table_name order by e.entry desc) as recency,
         e.run = cast(cast('${hivevar:run_ts}' as timestamp) as string) as is_this_run,
         substr(max(case
             when e.run = cast(cast('${hivevar:run_ts}' as timestamp) as string) then concat(lpad(cast(e.entry as string), 12, '0'), e.state)
           end) over (
             partition by e.table_name), 13) as state_of_this_run from cycle_dw.job_load_trips__steps_seal e) s
  on s.table_name = f.table_name and s.recency = 1
cross join (select count(k.fault) as found, min(k.fault) as example
  from (select case
             when length(rtrim(cast(staged.dock_code as string))) > 6
               then concat('dock_code is too long for a varchar(6): (', cast(staged.dock_code as string), ')')
             when trim(concat(staged.trip_id, '')) <> ''
               and not coalesce(cast(staged.trip_id as bigint) = cast(trim(concat(staged.trip_id, '')) as decimal(16,6)), false)
               then concat('trip_id is not a number(10): (', trim(concat(staged.trip_id, '')), ')')
             when trim(concat(staged.rider_id, '')) <> ''
               and not coalesce(cast(staged.rider_id as bigint) = cast(trim(concat(staged.rider_id, '')) as decimal(16,6)), false)
               then concat('rider_id is not a number(10): (', trim(concat(staged.rider_id, '')), ')')
             when trim(concat(staged.trip_day, '')) <> ''
               and not coalesce(trim(concat(staged.trip_day, '')) rlike '^.{10}(.{9}([.][0-9]*)?)?$'
                   and instr(cast(cast(staged.trip_day as timestamp) as string), replace(substr(trim(concat(staged.trip_day, '')), 1, 19), 'T', ' ')) = 1,
                 false)
               then concat('trip_day is not a date in the form YYYY-MM-DD[ HH24:MI:SS]: (', trim(concat(staged.trip_day, '')), ')')
             when trim(concat(staged.minutes, '')) <> ''
               and not coalesce(cast(staged.minutes as bigint) = cast(trim(concat(staged.minutes, '')) as decimal(16,6)), false)
               then concat('minutes is not a number(10): (', trim(concat(staged.minutes, '')), ')')
           end as fault from cycle_dw.stg_trip staged) k) landed_1
cross join (select count(k.fault) as found, min(k.fault) as example
  from (select case
             when length(rtrim(cast(p.pass_code as string))) > 6
               then concat('pass_code is too long for a varchar(6): (', cast(p.pass_code as string), ')')
             when trim(concat(p.cents_a_minute, '')) <> ''
               and not coalesce(cast(p.cents_a_minute as bigint) = cast(trim(concat(p.cents_a_minute, '')) as decimal(16,6)), false)
               then concat('cents_a_minute is not a number(10): (', trim(concat(p.cents_a_minute, '')), ')')
           end as fault from cycle_dw.pass_rate p) k) landed_2;
select g.verdict from cycle_dw.job_load_trips__found g;
select assert_true(count(*) = 0) as passed from cycle_dw.job_load_trips__found g where g.verdict <> 'ok';

-- The steps read this copy of cycle_dw.f_trip. A rerun keeps the one that its first attempt made.
insert overwrite table cycle_dw.job_load_trips__steps_prev_f_trip
select t.trip_id, t.trip_day, t.dock_sk, t.rider_sk, t.zone, t.pass_code, t.minutes, t.fare_cents
from cycle_dw.f_trip t
cross join (
  select 1 as holds_one
  from cycle_dw.job_load_trips__found g
  where g.table_name = 'cycle_dw.f_trip' and not g.is_applied
) holds
union all
select t.trip_id, t.trip_day, t.dock_sk, t.rider_sk, t.zone, t.pass_code, t.minutes, t.fare_cents
from cycle_dw.job_load_trips__steps_prev_f_trip t
cross join (
  select 1 as holds_one from cycle_dw.job_load_trips__found g where g.table_name = 'cycle_dw.f_trip' and g.is_applied
) holds;

-- Each guard that fires puts its message here.
create temporary table cycle_dw.job_load_trips__stops (verdict string) stored as orc;

-- ---- cycle_night.dsx:1564, job load_trips, stage lkp_keys, link dock
-- Stop unless all is well.
insert into table cycle_dw.job_load_trips__stops
select concat('STOP job-raises: a row has no match on link dock, which aborts job load_trips.', ' Rows: ', g.found, ', such as (trip_id, dock_code) = (',
         g.example, ').') as verdict
from (select count(*) as found,
         min(concat_ws(', ', coalesce(cast(r.trip_id as string), 'NULL'), coalesce(cast(r.dock_code as string), 'NULL'))) as example
  from (
    select cast(staged.trip_id as bigint)   as trip_id,
           cast(staged.dock_code as string) as dock_code
    from cycle_dw.stg_trip staged
    left join (
      select row_number() over (
               partition by case when dock_hist.dock_code <> '' then dock_hist.dock_code end
               order by case when dock_hist.dock_code <> '' then dock_hist.dock_code end nulls last) as match_no,
             dock_hist.dock_code,
             dock_hist.dock_code as dock_code_2
      from cycle_dw.dock_hist dock_hist
      where cast(dock_hist.valid_to as date) = cast('9999-12-31' as date)
    ) dock on cast(staged.dock_code as string) = dock.dock_code and cast(staged.dock_code as string) <> '' and dock.match_no = 1
    where coalesce(case when dock.dock_code_2 <> '' then dock.dock_code_2 end is null) <=> true
      and hash(dock.dock_code_2) is not null
  ) r) g
where g.found > 0;
select g.verdict from cycle_dw.job_load_trips__stops g;
select assert_true(g.verdict is null) as passed from cycle_dw.job_load_trips__stops g;

-- ---- cycle_night.dsx:1527, job load_trips, stage facts, link priced
-- Holds the rows that are merged.
create temporary table cycle_dw.job_load_trips__f_trip_source_1 stored as orc as
select cast(staged.trip_id as bigint) as trip_id,
       cast(staged.trip_day as date)  as trip_day,
       dock.dock_sk, rider_2.rider_sk, dock.zone,
       coalesce(case when rider_2.pass_code <> '' then rider_2.pass_code end, 'GUEST') as pass_code,
       cast(staged.minutes as bigint) as minutes,
       cast(cast(cast(staged.minutes as bigint) as decimal(10,0)) * coalesce(rider_2.cents_a_minute, 20) as decimal(30,0)) as fare_cents
from cycle_dw.stg_trip staged
join (
  select row_number() over (
           partition by case when dock_hist.dock_code <> '' then dock_hist.dock_code end
           order by dock_hist.dock_sk nulls last, case when dock_hist.zone <> '' then dock_hist.zone end nulls last) as match_no,
         dock_hist.dock_code, dock_hist.dock_sk, dock_hist.zone
  from cycle_dw.dock_hist dock_hist
  where cast(dock_hist.valid_to as date) = cast('9999-12-31' as date)
) dock on cast(staged.dock_code as string) = dock.dock_code and cast(staged.dock_code as string) <> '' and dock.match_no = 1
left join (
  select row_number() over (
           partition by r.rider_id
           order by r.rider_sk nulls last,
             case when r.pass_code <> '' then r.pass_code end nulls last,
             cast(p.cents_a_minute as bigint) nulls last) as match_no,
         r.rider_id, r.rider_sk, r.pass_code,
         cast(p.cents_a_minute as bigint) as cents_a_minute
  from cycle_dw.rider_hist r
  left join cycle_dw.pass_rate p on cast(p.pass_code as string) = r.pass_code and cast(p.pass_code as string) <> ''
  where r.is_current = 'Y' and hash(p.cents_a_minute) is not null
) rider_2
  on coalesce(cast(staged.rider_id as bigint), 0) = coalesce(rider_2.rider_id, 0)
    and (cast(staged.rider_id as bigint) is null) <=> (rider_2.rider_id is null)
    and rider_2.match_no = 1;

-- Holds cycle_dw.f_trip after the update.
create temporary table cycle_dw.job_load_trips__f_trip_1 stored as orc as
select target.trip_id,
       case when priced.matched is not null then cast(priced.trip_day as timestamp) else cast(target.trip_day as timestamp) end as trip_day,
       case when priced.matched is not null then priced.dock_sk else target.dock_sk end as dock_sk,
       case when priced.matched is not null then priced.rider_sk else target.rider_sk end as rider_sk,
       nullif(concat(case when priced.matched is not null then priced.zone else target.zone end), '') as zone,
       nullif(concat(case when priced.matched is not null then priced.pass_code else target.pass_code end), '') as pass_code,
       case when priced.matched is not null then priced.minutes else target.minutes end as minutes,
       cast(coalesce(assert_true(regexp_extract('',
             case
               when case when priced.matched is not null then priced.fare_cents else target.fare_cents end is null
                 or abs(cast(case when priced.matched is not null then priced.fare_cents else target.fare_cents end as decimal(10,0))) >= 0
                 then ''
               else concat('* STOP: the value for fare_cents is too large for decimal(10,0), at ',
                 case when priced.matched is not null then priced.fare_cents else target.fare_cents end)
             end, 0) = ''),
         cast(case when priced.matched is not null then priced.fare_cents else target.fare_cents end as decimal(10,0))) as bigint) as fare_cents
from cycle_dw.job_load_trips__steps_prev_f_trip target
left join (
  select priced.trip_id, priced.trip_day, priced.dock_sk, priced.rider_sk, priced.zone, priced.pass_code, priced.minutes,
         priced.fare_cents,
         1 as matched
  from (
    select priced.trip_id, priced.trip_day, priced.dock_sk, priced.rider_sk, priced.zone, priced.pass_code, priced.minutes,
           priced.fare_cents,
           row_number() over (
             partition by priced.trip_id
             order by priced.trip_id nulls last,
               priced.trip_day nulls last,
               priced.dock_sk nulls last,
               priced.rider_sk nulls last,
               case when priced.zone <> '' then priced.zone end nulls last,
               priced.pass_code nulls last,
               priced.minutes nulls last,
               priced.fare_cents nulls last) as turn
    from cycle_dw.job_load_trips__f_trip_source_1 priced
  ) priced
  where priced.turn = 1 or priced.trip_id is null
) priced on target.trip_id = priced.trip_id;

-- Holds the rows that are added to cycle_dw.f_trip.
create temporary table cycle_dw.job_load_trips__f_trip_new_1 stored as orc as
select priced.trip_id,
       cast(priced.trip_day as timestamp)               as trip_day,
       priced.dock_sk, priced.rider_sk,
       case when priced.zone <> '' then priced.zone end as zone,
       priced.pass_code, priced.minutes,
       cast(coalesce(assert_true(regexp_extract('',
             case
               when priced.fare_cents is null or abs(cast(priced.fare_cents as decimal(10,0))) >= 0 then ''
               else concat('* STOP: fare_cents is too large for decimal(10,0), at ', priced.fare_cents)
             end, 0) = ''),
         cast(priced.fare_cents as decimal(10,0))) as bigint) as fare_cents
from (
  select priced.trip_id, priced.trip_day, priced.dock_sk, priced.rider_sk, priced.zone, priced.pass_code, priced.minutes,
         priced.fare_cents,
         row_number() over (
           partition by priced.trip_id
           order by priced.trip_id nulls last,
             priced.trip_day nulls last,
             priced.dock_sk nulls last,
             priced.rider_sk nulls last,
             case when priced.zone <> '' then priced.zone end nulls last,
             priced.pass_code nulls last,
             priced.minutes nulls last,
             priced.fare_cents nulls last) as turn
  from cycle_dw.job_load_trips__f_trip_source_1 priced
) priced
left join (
  select distinct target.trip_id, 1 as found from cycle_dw.job_load_trips__steps_prev_f_trip target
) e on priced.trip_id = e.trip_id
where (priced.turn = 1 or priced.trip_id is null) and e.found is null and hash(e.found) is not null;

-- Holds the new rows of cycle_dw.f_trip.
create temporary table cycle_dw.job_load_trips__f_trip_2 stored as orc as
select t.trip_id, t.trip_day, t.dock_sk, t.rider_sk, t.zone, t.pass_code, t.minutes, t.fare_cents
from (
  select t.trip_id,
         cast(t.trip_day as timestamp) as trip_day,
         t.dock_sk, t.rider_sk, t.zone, t.pass_code, t.minutes, t.fare_cents
  from cycle_dw.job_load_trips__f_trip_1 t
  union all
  select t.trip_id,
         cast(t.trip_day as timestamp) as trip_day,
         t.dock_sk, t.rider_sk, t.zone, t.pass_code, t.minutes, t.fare_cents
  from cycle_dw.job_load_trips__f_trip_new_1 t
) t;

-- Stop unless all is well.
insert into table cycle_dw.job_load_trips__stops
select concat('STOP dependent-rows: the link has several rows for one key, and which of them comes last is not known.', ' Rows: ', g.found,
         ', such as (trip_id) = (', g.example, ').') as verdict
from (select count(*) as found, min(coalesce(cast(r.trip_id as string), 'NULL')) as example
  from (
    select priced.trip_id
    from (
      select distinct priced.trip_id, priced.trip_day, priced.dock_sk, priced.rider_sk,
                      case when priced.zone <> '' then priced.zone end as zone,
                      priced.pass_code, priced.minutes, priced.fare_cents
      from cycle_dw.job_load_trips__f_trip_source_1 priced
    ) priced
    where priced.trip_id is not null
    group by priced.trip_id
    having count(*) > 1
  ) r) g
where g.found > 0
union all
select concat('STOP not-null: a row of cycle_dw.f_trip would have NULL in trip_id.', ' Rows: ', g.found, ', such as (trip_id, trip_day, dock_sk) = (',
         g.example, ').') as verdict
from (select count(*) as found,
         min(concat_ws(', ',
           coalesce(cast(r.trip_id as string), 'NULL'),
           coalesce(cast(r.trip_day as string), 'NULL'),
           coalesce(cast(r.dock_sk as string), 'NULL'))) as example
  from (
    select t.trip_id,
           cast(t.trip_day as timestamp) as trip_day,
           t.dock_sk
    from cycle_dw.job_load_trips__f_trip_new_1 t
    where t.trip_id is null
  ) r) g
where g.found > 0
union all
select concat('STOP unique-key: two rows of cycle_dw.f_trip would have the same trip_id.', ' Rows: ', g.found, ', such as (trip_id) = (', g.example, ').')
       as verdict
from (select count(*) as found, min(coalesce(cast(r.trip_id as string), 'NULL')) as example
  from (
    select t.trip_id
    from (
      select t.trip_id from cycle_dw.job_load_trips__f_trip_1 t
      union all
      select t.trip_id from cycle_dw.job_load_trips__f_trip_new_1 t
    ) t
    where t.trip_id is not null
    group by t.trip_id
    having count(*) > 1
  ) r) g
where g.found > 0;
select g.verdict from cycle_dw.job_load_trips__stops g;
select assert_true(g.verdict is null) as passed from cycle_dw.job_load_trips__stops g;

-- ==== Guards on the result. No real table has been changed yet. ====

insert overwrite table cycle_dw.job_load_trips__steps_next_f_trip
select t.trip_id, t.trip_day, t.dock_sk, t.rider_sk, t.zone, t.pass_code, t.minutes, t.fare_cents
from cycle_dw.job_load_trips__f_trip_2 t;

create temporary table cycle_dw.job_load_trips__staged stored as orc as
select g.table_name, g.entry, g.is_applied, g.rows_before, g.before_run, g.before_attempt, g.of_prev, f.of_next, f.of_appended,
       cast(cast('${hivevar:run_ts}' as timestamp) as string) as run, f.row_count + if(f.appends, g.rows_before, 0L) as rows_after,
       f.of_next + if(f.appends, g.before_run, 0L) as after_run
from (select 'cycle_dw.f_trip' as table_name, false as appends, f1.row_count, f1.fingerprint as of_next, 0L as of_appended
  from (select count(*) as row_count,
           coalesce(sum(crc32(cast(hash(t.trip_id, t.trip_day, t.dock_sk, t.rider_sk, t.zone, t.pass_code, t.minutes, t.fare_cents) as string))), 0)
           as fingerprint from cycle_dw.job_load_trips__steps_next_f_trip t) f1) f
join cycle_dw.job_load_trips__found g on g.table_name = f.table_name;

-- Stop unless all is well.
insert into table cycle_dw.job_load_trips__stops
select 'STOP inexact-time: in the time zone of the server, Parquet would alter a date or time of cycle_dw.f_trip.' as verdict
from (select count(*) as found
  from (
    select made.times
    from (
      select sum(hash(cast(cast(t.trip_day as timestamp) as string))) as times
      from (
        select t.trip_id, t.trip_day, t.dock_sk, t.rider_sk, t.zone, t.pass_code, t.minutes, t.fare_cents
        from cycle_dw.job_load_trips__f_trip_2 t
      ) t
    ) made
    cross join (
      select sum(hash(cast(cast(t.trip_day as timestamp) as string))) as times
      from cycle_dw.job_load_trips__steps_next_f_trip t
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
      from cycle_dw.job_load_trips__staged g
      where g.is_applied
    ) u
    where u.is_undone
  ) r) g
where g.found > 0;
select g.verdict from cycle_dw.job_load_trips__stops g;
select assert_true(g.verdict is null) as passed from cycle_dw.job_load_trips__stops g;

select assert_true(count(*) = 0) as passed from cycle_dw.job_load_trips__stops g;
-- The seal records that the new rows are whole, and may be published.
insert into table cycle_dw.job_load_trips__steps_seal
select g.table_name, g.entry, g.run, 'publishing', g.rows_before, g.rows_after, g.before_run, g.before_attempt, g.after_run,
       g.of_prev, g.of_next, g.of_appended
from cycle_dw.job_load_trips__staged g;

-- ==== Publish. If this dies, run publish.hql, or the whole script again. ====
reset hive.stats.column.autogather;
insert overwrite table cycle_dw.f_trip
select t.trip_id, t.trip_day, t.dock_sk, t.rider_sk, t.zone, t.pass_code, t.minutes, t.fare_cents
from cycle_dw.job_load_trips__steps_next_f_trip t;

insert into table cycle_dw.job_load_trips__steps_seal
select g.table_name, g.entry + 1, g.run, 'published', g.rows_before, g.rows_after, g.before_run, g.before_attempt, g.after_run,
       g.of_prev, g.of_next, g.of_appended
from cycle_dw.job_load_trips__staged g;
drop table if exists cycle_dw.job_load_trips__found; drop table if exists cycle_dw.job_load_trips__stops;
drop table if exists cycle_dw.job_load_trips__f_trip_source_1; drop table if exists cycle_dw.job_load_trips__f_trip_1;
drop table if exists cycle_dw.job_load_trips__f_trip_new_1; drop table if exists cycle_dw.job_load_trips__f_trip_2;
drop table if exists cycle_dw.job_load_trips__staged;
