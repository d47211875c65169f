-- Writes cycle_dw.pass_rate, statement by statement as the legacy job does. Run ddl.hql once before.
-- Written by scd2hive from merge_passes.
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
create temporary table cycle_dw.job_merge_passes__found stored as orc as
select case
         when not ('${hivevar:run_ts}' rlike '^[0-9]{4}-[0-9]{2}-[0-9]{2}( [0-9]{2}:[0-9]{2}:[0-9]{2}([.][0-9]{1,9})?)?$')
           or coalesce(instr(cast(cast('${hivevar:run_ts}' as timestamp) as string), substr('${hivevar:run_ts}', 1, 19)), 0) <> 1
           then 'STOP bad-hivevar: run_ts is not set or not well formed. Pass --hivevar run_ts=YYYY-MM-DD[ HH:MM:SS]'
         when landed_1.found > 0
           then concat('STOP source-values: ', landed_1.found, ' rows of hire.pass hold a bad value. In one, ', landed_1.example,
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
from (select 'cycle_dw.pass_rate' as table_name, false as appends, probe.in_order = 3 as in_order, f2.row_count, f2.fingerprint, f2.fingerprint as to_copy,
         f3.fingerprint as of_prev
  from (select count(*) as in_order
    from (select t.pass_code, t.cents_a_minute from (select t.* from cycle_dw.pass_rate t where false union all select '1', 2) t
      union all select t.pass_code, t.cents_a_minute
      from (select t.* from cycle_dw.job_merge_passes__steps_next_pass_rate t where false union all select '1', 2) t
      union all select t.pass_code, t.cents_a_minute
      from (select t.* from cycle_dw.job_merge_passes__steps_prev_pass_rate t where false union all select '1', 2) t) t
    where t.pass_code <=> '1' and t.cents_a_minute <=> 2) probe
  cross join (select count(*) as row_count, coalesce(sum(crc32(cast(hash(t.pass_code, t.cents_a_minute) as string))), 0) as fingerprint
    from cycle_dw.pass_rate t) f2
  cross join (select count(*) as row_count, coalesce(sum(crc32(cast(hash(t.pass_code, t.cents_a_minute) as string))), 0) as fingerprint
    from cycle_dw.job_merge_passes__steps_prev_pass_rate t) f3) f
left join (select e.table_name, e.entry, e.run, e.state, e.rows_before, e.rows_after, e.before_run, e.before_attempt, e.after_run, e.of_prev, e.of_next,
         e.of_appended, row_number() over (partition by e.table_name order by e.entry desc) as recency,
         e.run = cast(cast('${hivevar:run_ts}' as timestamp) as string) as is_this_run,
         substr(max(case
             when e.run = cast(cast('${hivevar:run_ts}' as timestamp) as string) then concat(lpad(cast(e.entry as string), 12, '0'), e.state)
           end) over (
             partition by e.table_name), 13) as state_of_this_run from cycle_dw.job_merge_passes__steps_seal e) s
  on s.table_name = f.table_name and s.recency = 1
cross join (select count(k.fault) as found, min(k.fault) as example
  from (select case
             when length(rtrim(cast(`rows`.pass_code as string))) > 6
               then concat('pass_code is too long for a varchar(6): (', cast(`rows`.pass_code as string), ')')
             when trim(concat(`rows`.cents_a_minute, '')) <> ''
               and not coalesce(cast(`rows`.cents_a_minute as bigint) = cast(trim(concat(`rows`.cents_a_minute, '')) as decimal(16,6)), false)
               then concat('cents_a_minute is not a number(10): (', trim(concat(`rows`.cents_a_minute, '')), ')')
           end as fault from hire.pass `rows`) k) landed_1;
select g.verdict from cycle_dw.job_merge_passes__found g;
select assert_true(count(*) = 0) as passed from cycle_dw.job_merge_passes__found g where g.verdict <> 'ok';

-- The steps read this copy of cycle_dw.pass_rate. A rerun keeps the one that its first attempt made.
insert overwrite table cycle_dw.job_merge_passes__steps_prev_pass_rate
select t.pass_code, t.cents_a_minute
from cycle_dw.pass_rate t
cross join (
  select 1 as holds_one
  from cycle_dw.job_merge_passes__found g
  where g.table_name = 'cycle_dw.pass_rate' and not g.is_applied
) holds
union all
select t.pass_code, t.cents_a_minute
from cycle_dw.job_merge_passes__steps_prev_pass_rate t
cross join (
  select 1 as holds_one
  from cycle_dw.job_merge_passes__found g
  where g.table_name = 'cycle_dw.pass_rate' and g.is_applied
) holds;

-- Each guard that fires puts its message here.
create temporary table cycle_dw.job_merge_passes__stops (verdict string) stored as orc;

-- ---- cycle_night.dsx:731, job merge_passes, stage known_passes, link rows
-- Holds the rows that are merged.
create temporary table cycle_dw.job_merge_passes__pass_rate_source_1 stored as orc as
select cast(`rows`.pass_code as string)      as pass_code,
       cast(`rows`.cents_a_minute as bigint) as cents_a_minute
from hire.pass `rows`;

-- Holds cycle_dw.pass_rate after the update.
create temporary table cycle_dw.job_merge_passes__pass_rate_1 stored as orc as
select target.pass_code,
       case when `rows`.matched is not null then `rows`.cents_a_minute else target.cents_a_minute end as cents_a_minute
from cycle_dw.job_merge_passes__steps_prev_pass_rate target
left join (
  select `rows`.pass_code, `rows`.cents_a_minute,
         1 as matched
  from (
    select `rows`.pass_code, `rows`.cents_a_minute,
           row_number() over (
             partition by case when `rows`.pass_code <> '' then `rows`.pass_code end
             order by case when `rows`.pass_code <> '' then `rows`.pass_code end nulls last, `rows`.cents_a_minute nulls last) as turn
    from cycle_dw.job_merge_passes__pass_rate_source_1 `rows`
  ) `rows`
  where `rows`.turn = 1 or case when `rows`.pass_code <> '' then `rows`.pass_code end is null
) `rows` on target.pass_code = `rows`.pass_code and target.pass_code <> '';

-- Holds the rows that are added to cycle_dw.pass_rate.
create temporary table cycle_dw.job_merge_passes__pass_rate_new_1 stored as orc as
select case when `rows`.pass_code <> '' then `rows`.pass_code end as pass_code,
       `rows`.cents_a_minute
from (
  select `rows`.pass_code, `rows`.cents_a_minute,
         row_number() over (
           partition by case when `rows`.pass_code <> '' then `rows`.pass_code end
           order by case when `rows`.pass_code <> '' then `rows`.pass_code end nulls last, `rows`.cents_a_minute nulls last) as turn
  from cycle_dw.job_merge_passes__pass_rate_source_1 `rows`
) `rows`
left join (
  select distinct case when target.pass_code <> '' then target.pass_code end as pass_code,
                  1                                                          as found
  from cycle_dw.job_merge_passes__steps_prev_pass_rate target
) e on `rows`.pass_code = e.pass_code
where coalesce(`rows`.turn = 1 or case when `rows`.pass_code <> '' then `rows`.pass_code end is null) <=> true
  and e.found is null
  and hash(e.found) is not null;

-- Holds the new rows of cycle_dw.pass_rate.
insert overwrite table cycle_dw.job_merge_passes__steps_next_pass_rate
select t.pass_code, t.cents_a_minute
from (
  select t.pass_code, t.cents_a_minute
  from cycle_dw.job_merge_passes__pass_rate_1 t
  union all
  select t.pass_code, t.cents_a_minute
  from cycle_dw.job_merge_passes__pass_rate_new_1 t
) t;

-- Stop unless all is well.
insert into table cycle_dw.job_merge_passes__stops
select concat('STOP dependent-rows: the link has several rows for one key, and which of them comes last is not known.', ' Rows: ', g.found,
         ', such as (pass_code) = (', g.example, ').') as verdict
from (select count(*) as found, min(coalesce(cast(r.pass_code as string), 'NULL')) as example
  from (
    select `rows`.pass_code
    from (
      select distinct case when `rows`.pass_code <> '' then `rows`.pass_code end as pass_code,
                      `rows`.cents_a_minute
      from cycle_dw.job_merge_passes__pass_rate_source_1 `rows`
    ) `rows`
    where `rows`.pass_code is not null
    group by `rows`.pass_code
    having count(*) > 1
  ) r) g
where g.found > 0
union all
select concat('STOP not-null: a row of cycle_dw.pass_rate would have NULL in pass_code.', ' Rows: ', g.found, ', such as (pass_code, cents_a_minute) = (',
         g.example, ').') as verdict
from (select count(*) as found,
         min(concat_ws(', ', coalesce(cast(r.pass_code as string), 'NULL'), coalesce(cast(r.cents_a_minute as string), 'NULL'))) as example
  from (
    select t.pass_code, t.cents_a_minute
    from cycle_dw.job_merge_passes__pass_rate_new_1 t
    where t.pass_code is null
  ) r) g
where g.found > 0
union all
select concat('STOP unique-key: two rows of cycle_dw.pass_rate would have the same pass_code.', ' Rows: ', g.found, ', such as (pass_code) = (', g.example,
         ').') as verdict
from (select count(*) as found, min(coalesce(cast(r.pass_code as string), 'NULL')) as example
  from (
    select case when t.pass_code <> '' then t.pass_code end as pass_code
    from (
      select t.pass_code from cycle_dw.job_merge_passes__pass_rate_1 t
      union all
      select t.pass_code from cycle_dw.job_merge_passes__pass_rate_new_1 t
    ) t
    where case when t.pass_code <> '' then t.pass_code end is not null
    group by case when t.pass_code <> '' then t.pass_code end
    having count(*) > 1
  ) r) g
where g.found > 0;
select g.verdict from cycle_dw.job_merge_passes__stops g;
select assert_true(g.verdict is null) as passed from cycle_dw.job_merge_passes__stops g;

-- ==== Guards on the result. No real table has been changed yet. ====

create temporary table cycle_dw.job_merge_passes__staged stored as orc as
select g.table_name, g.entry, g.is_applied, g.rows_before, g.before_run, g.before_attempt, g.of_prev, f.of_next, f.of_appended,
       cast(cast('${hivevar:run_ts}' as timestamp) as string) as run, f.row_count + if(f.appends, g.rows_before, 0L) as rows_after,
       f.of_next + if(f.appends, g.before_run, 0L) as after_run
from (select 'cycle_dw.pass_rate' as table_name, false as appends, f1.row_count, f1.fingerprint as of_next, 0L as of_appended
  from (select count(*) as row_count, coalesce(sum(crc32(cast(hash(t.pass_code, t.cents_a_minute) as string))), 0) as fingerprint
    from cycle_dw.job_merge_passes__steps_next_pass_rate t) f1) f
join cycle_dw.job_merge_passes__found g on g.table_name = f.table_name;

-- Stop unless all is well.
insert into table cycle_dw.job_merge_passes__stops
select 'STOP empty-source: this rerun finds nothing to do, so it would only take the night back. See whether the source is still there.' as verdict
from (select count(*) as found
  from (
    select u.is_undone
    from (
      select max(if(g.after_run = g.before_run, 0, 1)) = 0 as is_undone
      from cycle_dw.job_merge_passes__staged g
      where g.is_applied
    ) u
    where u.is_undone
  ) r) g
where g.found > 0;
select g.verdict from cycle_dw.job_merge_passes__stops g;
select assert_true(g.verdict is null) as passed from cycle_dw.job_merge_passes__stops g;

select assert_true(count(*) = 0) as passed from cycle_dw.job_merge_passes__stops g;
-- The seal records that the new rows are whole, and may be published.
insert into table cycle_dw.job_merge_passes__steps_seal
select g.table_name, g.entry, g.run, 'publishing', g.rows_before, g.rows_after, g.before_run, g.before_attempt, g.after_run,
       g.of_prev, g.of_next, g.of_appended
from cycle_dw.job_merge_passes__staged g;

-- ==== Publish. If this dies, run publish.hql, or the whole script again. ====
reset hive.stats.column.autogather;
insert overwrite table cycle_dw.pass_rate
select t.pass_code, t.cents_a_minute from cycle_dw.job_merge_passes__steps_next_pass_rate t;

insert into table cycle_dw.job_merge_passes__steps_seal
select g.table_name, g.entry + 1, g.run, 'published', g.rows_before, g.rows_after, g.before_run, g.before_attempt, g.after_run,
       g.of_prev, g.of_next, g.of_appended
from cycle_dw.job_merge_passes__staged g;
drop table if exists cycle_dw.job_merge_passes__found; drop table if exists cycle_dw.job_merge_passes__stops;
drop table if exists cycle_dw.job_merge_passes__pass_rate_source_1; drop table if exists cycle_dw.job_merge_passes__pass_rate_1;
drop table if exists cycle_dw.job_merge_passes__pass_rate_new_1; drop table if exists cycle_dw.job_merge_passes__staged;
