-- The nightly SCD type 2 load of cycle_dw.rider_hist. Run ddl.hql once before the first.
-- Written by scd2hive from rider_history.
-- Status: ready
-- Run:    beeline -f load.hql --hivevar run_ts=...
--
-- Hivevars:
--   run_ts = YYYY-MM-DD[ HH:MM:SS]  (the clock of the job, the same for a rerun)
--   first_load = true  (only to load an empty table)
--
-- A guard that fires prints a line that begins with STOP and says what to do, and the next statement fails. Never
-- run this with --force, nor twice at once.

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

-- The source, evaluated once.
-- Legacy: UPDATE at rider_history.prc:3
create temporary table cycle_dw.rider_hist__new stored as orc as
select src.rider_id,
       case when src.pass_code <> '' then src.pass_code end as pass_code
from hire.rider src;

-- ==== Guards on the hivevars, the table and the source. Nothing has been changed yet. ====
-- Hive writes by position. The probe puts a row of numbered values under the real columns, to see where each name
-- is.
create temporary table cycle_dw.rider_hist__before stored as orc as
select case
         when not ('${hivevar:run_ts}' rlike '^[0-9]{4}-[0-9]{2}-[0-9]{2}( [0-9]{2}:[0-9]{2}:[0-9]{2}([.][0-9]{1,9})?)?$')
           or coalesce(instr(cast(cast('${hivevar:run_ts}' as timestamp) as string), substr('${hivevar:run_ts}', 1, 19)), 0) <> 1
           then 'STOP bad-hivevar: run_ts is not set or not well formed. Pass --hivevar run_ts=YYYY-MM-DD[ HH:MM:SS]'
         when staged.any_rows > 0 and tbl.row_count < greatest(seal.rows_before, seal.rows_after) and tbl.fingerprint <> seal.fingerprint_after
           and not (tbl.fingerprint = seal.fingerprint_before and tbl.row_count > 0 and seal.run = cast(cast('${hivevar:run_ts}' as timestamp) as string))
           then concat('STOP unfinished-publish: cycle_dw.rider_hist has ', tbl.row_count, ' rows, but the run of ', seal.run, ' made ', seal.rows_after,
             '. Run publish.hql, which restores them from cycle_dw.rider_hist_tmp. Only if the rows were removed on purpose, truncate ',
             'cycle_dw.rider_hist_tmp_seal instead.')
         when probe.tables_in_order <> 2
           then concat('STOP column-order: the columns of cycle_dw.rider_hist or cycle_dw.rider_hist_tmp are not in the order of ddl.hql. Translate ',
             'the job again with the real definition, or rebuild the table.')
         when tbl.row_count = 0 and lower('${hivevar:first_load}') <> 'true'
           then concat('STOP empty-table: cycle_dw.rider_hist is empty. Import or restore its history, or pass --hivevar first_load=true if it has ',
             'none.')
         when tbl.row_count > 0 and tbl.any_current = 0
           then concat('STOP no-current-rows: none of the ', tbl.row_count,
             ' rows of cycle_dw.rider_hist is current. See whether the import kept the open end and the flag.')
         when tbl.newest_start > cast('${hivevar:run_ts}' as timestamp)
           then concat('STOP backdated-run: the table has a version that starts on ', tbl.newest_start,
             ', later than those of this run. Check run_ts and the other hivevars. History cannot be loaded out of order.')
         when tbl.fingerprint = seal.fingerprint_after and substr(seal.run, 1, 10) > substr('${hivevar:run_ts}', 1, 10)
           then concat('STOP backdated-run: the table was last loaded for ', seal.run,
             ', a later day than this run. Check run_ts and the other hivevars. History cannot be loaded out of order.')
         when repeated.found > 0
           then concat('STOP duplicate-keys: ', repeated.found, ' keys have more than one source row, such as (', repeated.example,
             '). Mend the source, or decide which column tells the latest row.')
         else 'ok'
       end as verdict,
       tbl.row_count, tbl.fingerprint, tbl.kept_rows, tbl.current_rows, tbl.null_starts, tbl.reversed_rows, tbl.highest_key
from (
  select count(*) as row_count,
         concat(count(*), '/', coalesce(sum(hash(t.rider_sk, t.valid_from, t.is_current)), 0)) as fingerprint,
         count(*) as kept_rows, count(case when t.is_current = 'Y' then 1 end) as current_rows,
         count(case when t.valid_from is null then 1 end) as null_starts, count(case when t.valid_to < t.valid_from then 1 end) as reversed_rows,
         cast(greatest(coalesce(max(t.rider_sk), 0), 0) as decimal(38,0)) as highest_key,
         count(case when t.is_current = 'Y' then 1 end) as any_current, max(t.valid_from) as newest_start from cycle_dw.rider_hist t) tbl
cross join (
  select max(s.run) as run, max(s.rows_before) as rows_before, max(s.fingerprint_before) as fingerprint_before, max(s.rows_after) as rows_after,
         max(s.fingerprint_after) as fingerprint_after from cycle_dw.rider_hist_tmp_seal s) seal
cross join (select count(*) as any_rows from (select 1 as one from cycle_dw.rider_hist_tmp t limit 1) k) staged
cross join (
  select count(*) as tables_in_order
  from (
    select t.rider_sk, t.rider_id, t.pass_code, t.valid_from, t.valid_to, t.is_current
    from (
      select t.* from cycle_dw.rider_hist t where false union all select 1, 2, '3', cast('2000-01-04' as timestamp), cast('2000-01-05' as timestamp), '6') t
    union all select t.rider_sk, t.rider_id, t.pass_code, t.valid_from, t.valid_to, t.is_current
    from (
      select t.* from cycle_dw.rider_hist_tmp t where false
      union all select 1, 2, '3', cast('2000-01-04' as timestamp), cast('2000-01-05' as timestamp), '6') t) t
  where t.rider_sk <=> 1
    and t.rider_id <=> 2
    and t.pass_code <=> '3'
    and t.valid_from <=> cast('2000-01-04' as timestamp)
    and t.valid_to <=> cast('2000-01-05' as timestamp)
    and t.is_current <=> '6') probe
cross join (
  select count(*) as found, min(k.key_text) as example
  from (select coalesce(cast(t.rider_id as string), 'NULL') as key_text from cycle_dw.rider_hist__new t group by t.rider_id having count(*) > 1) k) repeated;
select g.verdict from cycle_dw.rider_hist__before g;
select assert_true(max(g.verdict) = 'ok') as passed from cycle_dw.rider_hist__before g;

-- ==== Build the whole table anew in cycle_dw.rider_hist_tmp. ====
with
-- Source: the new data.
-- Legacy: UPDATE at rider_history.prc:3
tmp_new as (
  select t.rider_id  as new_rider_id,
         t.pass_code as new_pass_code,
         true        as in_source
  from cycle_dw.rider_hist__new t
),
-- Lookup: the current rows.
-- Legacy: UPDATE at rider_history.prc:3
tmp_self1 as (
  select t.rider_sk   as old_rider_sk,
         t.rider_id   as old_rider_id,
         t.pass_code  as old_pass_code,
         t.valid_from as old_valid_from,
         t.valid_to   as old_valid_to,
         t.is_current as old_is_current,
         true         as in_table
  from cycle_dw.rider_hist t
  where t.is_current = 'Y'
),
-- Lookup and compare: each source row beside the current row of its key, and the action to take.
-- Legacy: UPDATE at rider_history.prc:3
--   new:     the key has no current row
--   keep:    the current row stays
--   change:  it is closed and gets a successor
--   correct: it has the same start as its successor would, as in a rerun, and is replaced in place
tmp_main as (
  select n.new_rider_id, n.new_pass_code, n.in_source, o.old_rider_sk, o.old_rider_id, o.old_pass_code, o.old_valid_from,
         o.old_valid_to, o.old_is_current,
         case
           when o.in_table is null then 'new'
           when n.in_source is null then 'keep'
           when n.new_pass_code <> o.old_pass_code
             then case when cast('${hivevar:run_ts}' as timestamp) = o.old_valid_from then 'correct' else 'change' end
           else 'keep'
         end as action
  from tmp_new n
  full outer join tmp_self1 o on n.new_rider_id <=> o.old_rider_id
  where hash(n.new_pass_code) is not null and hash(o.old_valid_from) is not null
),
-- Compare: the keys whose current row ends tonight.
-- Legacy: UPDATE at rider_history.prc:3
tmp_change as (
  select m.new_rider_id, m.new_pass_code, m.old_rider_sk, m.old_rider_id, m.old_pass_code, m.old_valid_from, m.old_valid_to,
         m.old_is_current, m.action
  from tmp_main m
  where m.action = 'change'
),
-- Compare: the source rows that have no current row.
-- Legacy: INSERT at rider_history.prc:8
tmp_exists_no as (
  select m.new_rider_id, m.new_pass_code from tmp_main m where m.action = 'new'
),
-- Insert: the first version of each new key. Generated keys continue from the highest in the table.
-- Legacy: INSERT at rider_history.prc:8
tmp_exists_no_ins as (
  select cast(b.highest_key + row_number() over (order by e.new_rider_id nulls first) as bigint) as rider_sk,
         cast(e.new_rider_id as bigint)         as rider_id,
         cast(e.new_pass_code as string)        as pass_code,
         cast('${hivevar:run_ts}' as timestamp) as valid_from,
         cast(null as timestamp)                as valid_to,
         'Y'                                    as is_current
  from tmp_exists_no e
  cross join cycle_dw.rider_hist__before b
),
-- Update: the rows that are closed tonight.
-- Legacy: UPDATE at rider_history.prc:3
tmp_change_update as (
  select c.old_rider_sk   as rider_sk,
         c.old_rider_id   as rider_id,
         c.old_pass_code  as pass_code,
         c.old_valid_from as valid_from,
         case
           when cast('${hivevar:run_ts}' as timestamp) < c.old_valid_from then c.old_valid_from
           else cast('${hivevar:run_ts}' as timestamp)
         end              as valid_to,
         'N'              as is_current
  from tmp_change c
),
-- Insert: the successors of the closed rows. Their generated keys follow those of the new keys.
-- Legacy: INSERT at rider_history.prc:8
tmp_change_ins as (
  select cast(b.highest_key + (e.key_count + row_number() over (order by c.old_rider_id nulls first)) as bigint) as rider_sk,
         cast(c.new_rider_id as bigint)         as rider_id,
         cast(c.new_pass_code as string)        as pass_code,
         cast('${hivevar:run_ts}' as timestamp) as valid_from,
         cast(null as timestamp)                as valid_to,
         'Y'                                    as is_current
  from tmp_change c
  cross join cycle_dw.rider_hist__before b
  cross join (select count(*) as key_count from tmp_exists_no x) e
),
-- Update: the rows that were closed before tonight, and the current rows that stay open.
-- Legacy: UPDATE at rider_history.prc:3
tmp_his as (
  select t.rider_sk, t.rider_id, t.pass_code, t.valid_from, t.valid_to, t.is_current
  from cycle_dw.rider_hist t
  where not coalesce(t.is_current = 'Y', false)
  union all
  select m.old_rider_sk   as rider_sk,
         m.old_rider_id   as rider_id,
         case when m.action = 'correct' then cast(m.new_pass_code as string) else m.old_pass_code end as pass_code,
         m.old_valid_from as valid_from,
         m.old_valid_to   as valid_to,
         m.old_is_current as is_current
  from tmp_main m
  where m.action in ('keep', 'correct')
)
insert overwrite table cycle_dw.rider_hist_tmp
select t.rider_sk, t.rider_id, t.pass_code, t.valid_from, t.valid_to, t.is_current
from tmp_his t
union all
select t.rider_sk, t.rider_id, t.pass_code, t.valid_from, t.valid_to, t.is_current
from tmp_change_update t
union all
select t.rider_sk, t.rider_id, t.pass_code, t.valid_from, t.valid_to, t.is_current
from tmp_change_ins t
union all
select t.rider_sk, t.rider_id, t.pass_code, t.valid_from, t.valid_to, t.is_current
from tmp_exists_no_ins t;

-- ==== Guards on the result. cycle_dw.rider_hist has not been changed yet. ====
-- Surrogate keys are checked 32 at a time, so that the history is not shuffled. Each key adds one bit to a sum,
-- and a repeated key leaves fewer bits than rows.
create temporary table cycle_dw.rider_hist__after stored as orc as
select case
         when staged.null_starts > tbl.null_starts
           then concat('STOP null-start: ', staged.null_starts - tbl.null_starts, ' new rows have no valid_from. Mend the source.')
         when twice_current.found > 0
           then concat('STOP two-current-rows: ', twice_current.found, ' keys would have more than one current row, such as (', twice_current.example,
             '). Run check.hql and mend the rows that it lists.')
         when bad_keys.found > 0
           then concat('STOP duplicate-surrogate-key: a value of rider_sk would be repeated or NULL, at or just above ', bad_keys.example,
             '. Run check.hql and mend the rows that it lists. If it lists none, see whether the type of the column has run out of numbers.')
         when staged.row_count < tbl.kept_rows
           then concat('STOP history-shrinks: cycle_dw.rider_hist_tmp has ', staged.row_count, ' rows, fewer than the ', tbl.kept_rows,
             ' that it should keep. See whether something else wrote to either table, and run again.')
         when staged.reversed_rows > tbl.reversed_rows
           then concat('STOP ends-before-start: ', staged.reversed_rows - tbl.reversed_rows,
             ' rows would end before they start. Mend the dates in the source.')
         when tbl.current_rows > 1000 and staged.row_count - staged.current_rows - (tbl.kept_rows - tbl.current_rows) > 0.5 * tbl.current_rows
           then concat('STOP close-share: ', staged.row_count - staged.current_rows - (tbl.kept_rows - tbl.current_rows), ' of the ', tbl.current_rows,
             ' current rows would close. Look for a partial extract, or a change in how a compared value is written. If the changes are ',
             'real, raise the share in the decisions.')
         else 'ok'
       end as verdict,
       cast(cast('${hivevar:run_ts}' as timestamp) as string) as run, tbl.row_count as rows_before, tbl.fingerprint as fingerprint_before,
       staged.row_count as rows_after, staged.fingerprint as fingerprint_after
from (
  select count(*) as row_count,
         concat(count(*), '/', coalesce(sum(hash(t.rider_sk, t.valid_from, t.is_current)), 0)) as fingerprint,
         count(case when t.is_current = 'Y' then 1 end) as current_rows, count(case when t.valid_from is null then 1 end) as null_starts,
         count(case when t.valid_to < t.valid_from then 1 end) as reversed_rows from cycle_dw.rider_hist_tmp t) staged
cross join cycle_dw.rider_hist__before tbl
cross join (
  select count(*) as found, min(k.key_text) as example
  from (
    select coalesce(cast(t.rider_id as string), 'NULL') as key_text
    from cycle_dw.rider_hist_tmp t where t.is_current = 'Y' group by t.rider_id having count(*) > 1) k) twice_current
cross join (
  select count(*) as found, min(k.key_text) as example
  from (
    select coalesce(cast(min(t.rider_sk) as string), 'NULL') as key_text
    from cycle_dw.rider_hist_tmp t group by shiftright(cast(t.rider_sk as bigint), 5)
    having not (count(*) <=> length(translate(bin(sum(shiftleft(1L, cast(cast(t.rider_sk as bigint) & 31 as int)))), '0', '')))) k) bad_keys;
select g.verdict from cycle_dw.rider_hist__after g;

-- Stop here unless the verdict is ok. The seal records that the tmp table is whole, and may be published.
insert overwrite table cycle_dw.rider_hist_tmp_seal
select g.run, g.rows_before, g.fingerprint_before, g.rows_after, g.fingerprint_after, cast(null as boolean),
       cast(null as decimal(38,0))
from cycle_dw.rider_hist__after g
where assert_true(g.verdict = 'ok') is null;

-- ==== Publish. If this statement dies, run publish.hql. ====
reset hive.stats.column.autogather;
insert overwrite table cycle_dw.rider_hist
select t.rider_sk, t.rider_id, t.pass_code, t.valid_from, t.valid_to, t.is_current
from cycle_dw.rider_hist_tmp t;

drop table if exists cycle_dw.rider_hist__new; drop table if exists cycle_dw.rider_hist__before; drop table if exists cycle_dw.rider_hist__after;
