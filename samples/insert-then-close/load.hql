-- The nightly SCD type 2 load of fleet.vehicle_history. Run ddl.hql once before the first.
-- Written by scd2hive from vehicle_history.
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
-- Legacy: INSERT at vehicle_history.sql:4
drop table if exists fleet.vehicle_history__new;
create temporary table fleet.vehicle_history__new stored as parquet as
select case when src.vin <> '' then src.vin end     as vin,
       case when src.depot <> '' then src.depot end as depot,
       src.max_load_kg,
       cast(src.reported_at as timestamp)           as date_from
from fleet.vehicle_feed src;

-- ================================================================================================================
-- Guards on the hivevars, the table and the source. Nothing has been changed yet.
-- ================================================================================================================
-- Hive writes by position. The probe puts a row of numbered values under the real columns, to see where each name
-- is.
drop table if exists fleet.vehicle_history__before;
create temporary table fleet.vehicle_history__before stored as parquet as
select case
         when not ('${hivevar:run_ts}' rlike '^[0-9]{4}-[0-9]{2}-[0-9]{2}( [0-9]{2}:[0-9]{2}:[0-9]{2}([.][0-9]{1,9})?)?$')
           or coalesce(instr(cast(cast('${hivevar:run_ts}' as timestamp) as string), substr('${hivevar:run_ts}', 1, 19)), 0) <> 1
           then 'STOP bad-hivevar: run_ts is not set or not well formed. Pass --hivevar run_ts=YYYY-MM-DD[ HH:MM:SS]'
         when staged.any_rows > 0
           and tbl.row_count < greatest(seal.rows_before, seal.rows_after)
           and tbl.fingerprint <> seal.fingerprint_after
           and not (tbl.fingerprint = seal.fingerprint_before
             and tbl.row_count > 0
             and seal.run = cast(cast('${hivevar:run_ts}' as timestamp) as string))
           then concat('STOP unfinished-publish: fleet.vehicle_history has ', tbl.row_count, ' rows, but the run of ', seal.run,
             ' made ', seal.rows_after,
             '. Run publish.hql, which restores them from fleet.vehicle_history_tmp. Only if the rows were ',
             'removed on purpose, truncate fleet.vehicle_history_tmp_seal instead.')
         when probe.tables_in_order <> 2
           then concat('STOP column-order: the columns of fleet.vehicle_history or fleet.vehicle_history_tmp are not in ',
             'the order of ddl.hql. Translate the job again with the real definition, or rebuild the table.')
         when tbl.row_count = 0 and lower('${hivevar:first_load}') <> 'true'
           then concat('STOP empty-table: fleet.vehicle_history is empty. Import or restore its history, or pass --hivevar ',
             'first_load=true if it has none.')
         when tbl.row_count > 0 and tbl.any_current = 0
           then concat('STOP no-current-rows: none of the ', tbl.row_count,
             ' rows of fleet.vehicle_history is current. See whether the import kept the open end and the flag.')
         when tbl.fingerprint = seal.fingerprint_after and substr(seal.run, 1, 10) > substr('${hivevar:run_ts}', 1, 10)
           then concat('STOP backdated-run: the table was last loaded for ', seal.run,
             ', a later day than this run. Check run_ts and the other hivevars. History cannot be loaded out of ', 'order.')
         when repeated.found > 0
           then concat('STOP duplicate-keys: ', repeated.found, ' keys have more than one source row, such as (', repeated.example,
             '). Mend the source, or decide which column tells the latest row.')
         else 'ok'
       end as verdict,
       tbl.row_count, tbl.fingerprint, tbl.kept_rows, tbl.current_rows, tbl.null_starts, tbl.reversed_rows, tbl.highest_key
from (
  select count(*)                                        as row_count,
         concat(count(*), '/', coalesce(sum(hash(t.history_id, t.date_from, t.date_to)), 0)) as fingerprint,
         count(*)                                        as kept_rows,
         count(case when t.date_to = cast('2999-12-31 00:00:00' as timestamp) then 1 end) as current_rows,
         count(case when t.date_from is null then 1 end) as null_starts,
         count(case when t.date_to < t.date_from and t.date_to <> cast('2999-12-31 00:00:00' as timestamp) then 1 end) as reversed_rows,
         cast(greatest(coalesce(max(t.history_id), 0), 0) as decimal(38,0)) as highest_key,
         count(case when t.date_to = cast('2999-12-31 00:00:00' as timestamp) then 1 end) as any_current
  from fleet.vehicle_history t
) tbl
cross join (
  select max(s.run)                as run,
         max(s.rows_before)        as rows_before,
         max(s.fingerprint_before) as fingerprint_before,
         max(s.rows_after)         as rows_after,
         max(s.fingerprint_after)  as fingerprint_after
  from fleet.vehicle_history_tmp_seal s
) seal
cross join (
  select count(*) as any_rows
  from (select 1 as one from fleet.vehicle_history_tmp t limit 1) k
) staged
cross join (
  select count(*) as tables_in_order
  from (
    select t.history_id, t.vin, t.depot, t.max_load_kg, t.date_from, t.date_to
    from (
      select t.* from fleet.vehicle_history t where false
      union all
      select 1, '2', '3', 4, cast('2000-01-05' as timestamp), cast('2000-01-06' as timestamp)
    ) t
    union all
    select t.history_id, t.vin, t.depot, t.max_load_kg, t.date_from, t.date_to
    from (
      select t.* from fleet.vehicle_history_tmp t where false
      union all
      select 1, '2', '3', 4, cast('2000-01-05' as timestamp), cast('2000-01-06' as timestamp)
    ) t
  ) t
  where t.history_id <=> 1
    and t.vin <=> '2'
    and t.depot <=> '3'
    and t.max_load_kg <=> 4
    and t.date_from <=> cast('2000-01-05' as timestamp)
    and t.date_to <=> cast('2000-01-06' as timestamp)
) probe
cross join (
  select count(*)        as found,
         min(k.key_text) as example
  from (
    select coalesce(cast(t.vin as string), 'NULL') as key_text
    from fleet.vehicle_history__new t
    group by t.vin
    having count(*) > 1
  ) k
) repeated;

select g.verdict from fleet.vehicle_history__before g;
select assert_true(max(g.verdict) = 'ok') as passed from fleet.vehicle_history__before g;

-- ================================================================================================================
-- Build the whole table anew in fleet.vehicle_history_tmp.
-- ================================================================================================================
with
-- Source: the new data.
-- Legacy: INSERT at vehicle_history.sql:4
tmp_new as (
  select t.vin         as new_vin,
         t.depot       as new_depot,
         t.max_load_kg as new_max_load_kg,
         t.date_from   as new_date_from,
         true          as in_source
  from fleet.vehicle_history__new t
),
-- Lookup: the current rows.
-- Legacy: INSERT at vehicle_history.sql:4
tmp_self1 as (
  select t.history_id  as old_history_id,
         t.vin         as old_vin,
         t.depot       as old_depot,
         t.max_load_kg as old_max_load_kg,
         t.date_from   as old_date_from,
         t.date_to     as old_date_to,
         true          as in_table
  from fleet.vehicle_history t
  where t.date_to = cast('2999-12-31 00:00:00' as timestamp)
),
-- Lookup and compare: each source row beside the current row of its key, and the action to take.
-- Legacy: INSERT at vehicle_history.sql:4
--   new:     the key has no current row
--   keep:    the current row stays
--   change:  it is closed and gets a successor
--   correct: it has the same start as its successor would, as in a rerun, and is replaced in place
tmp_main as (
  select n.new_vin, n.new_depot, n.new_max_load_kg, n.new_date_from, n.in_source, o.old_history_id, o.old_vin, o.old_depot,
         o.old_max_load_kg, o.old_date_from, o.old_date_to,
         case
           when o.in_table is null then 'new'
           when n.in_source is null then 'keep'
           when coalesce(n.new_depot, '?') <> coalesce(o.old_depot, '?')
             or coalesce(n.new_max_load_kg, -1) <> coalesce(o.old_max_load_kg, -1)
             then case when cast(n.new_date_from as timestamp) = o.old_date_from then 'correct' else 'change' end
           else 'keep'
         end as action
  from tmp_new n
  full outer join tmp_self1 o on n.new_vin <=> o.old_vin
),
-- Compare: the keys whose current row ends tonight.
-- Legacy: INSERT at vehicle_history.sql:4
tmp_change as (
  select m.new_vin, m.new_depot, m.new_max_load_kg, m.new_date_from, m.old_history_id, m.old_vin, m.old_depot, m.old_max_load_kg,
         m.old_date_from, m.old_date_to, m.action
  from tmp_main m
  where m.action = 'change'
),
-- Compare: the source rows that have no current row.
-- Legacy: INSERT at vehicle_history.sql:4
tmp_exists_no as (
  select m.new_vin, m.new_depot, m.new_max_load_kg, m.new_date_from
  from tmp_main m
  where m.action = 'new'
),
-- Insert: the first version of each new key. Generated keys continue from the highest in the table.
-- Legacy: INSERT at vehicle_history.sql:4
tmp_exists_no_ins as (
  select cast(b.highest_key + row_number() over (order by e.new_vin nulls first) as bigint) as history_id,
         cast(e.new_vin as string)                as vin,
         cast(e.new_depot as string)              as depot,
         cast(e.new_max_load_kg as int)           as max_load_kg,
         cast(e.new_date_from as timestamp)       as date_from,
         cast('2999-12-31 00:00:00' as timestamp) as date_to
  from tmp_exists_no e
  cross join fleet.vehicle_history__before b
),
-- Update: the rows that are closed tonight.
-- Legacy: MERGE at vehicle_history.sql:17
tmp_change_update as (
  select c.old_history_id  as history_id,
         c.old_vin         as vin,
         c.old_depot       as depot,
         c.old_max_load_kg as max_load_kg,
         c.old_date_from   as date_from,
         case
           when cast(c.new_date_from - interval '1' second as timestamp) < c.old_date_from then c.old_date_from
           else cast(c.new_date_from - interval '1' second as timestamp)
         end               as date_to
  from tmp_change c
),
-- Insert: the successors of the closed rows. Their generated keys follow those of the new keys.
-- Legacy: INSERT at vehicle_history.sql:4
tmp_change_ins as (
  select cast(b.highest_key + (e.key_count + row_number() over (order by c.old_vin nulls first)) as bigint) as history_id,
         cast(c.new_vin as string)                as vin,
         cast(c.new_depot as string)              as depot,
         cast(c.new_max_load_kg as int)           as max_load_kg,
         cast(c.new_date_from as timestamp)       as date_from,
         cast('2999-12-31 00:00:00' as timestamp) as date_to
  from tmp_change c
  cross join fleet.vehicle_history__before b
  cross join (select count(*) as key_count from tmp_exists_no x) e
),
-- Update: the rows that were closed before tonight, and the current rows that stay open.
-- Legacy: MERGE at vehicle_history.sql:17
tmp_his as (
  select t.history_id, t.vin, t.depot, t.max_load_kg, t.date_from, t.date_to
  from fleet.vehicle_history t
  where not coalesce(t.date_to = cast('2999-12-31 00:00:00' as timestamp), false)
  union all
  select m.old_history_id as history_id,
         m.old_vin        as vin,
         case when m.action = 'correct' then cast(m.new_depot as string) else m.old_depot end as depot,
         case when m.action = 'correct' then cast(m.new_max_load_kg as int) else m.old_max_load_kg end as max_load_kg,
         m.old_date_from  as date_from,
         m.old_date_to    as date_to
  from tmp_main m
  where m.action in ('keep', 'correct')
)
insert overwrite table fleet.vehicle_history_tmp
select t.history_id, t.vin, t.depot, t.max_load_kg, t.date_from, t.date_to
from tmp_his t
union all
select t.history_id, t.vin, t.depot, t.max_load_kg, t.date_from, t.date_to
from tmp_change_update t
union all
select t.history_id, t.vin, t.depot, t.max_load_kg, t.date_from, t.date_to
from tmp_change_ins t
union all
select t.history_id, t.vin, t.depot, t.max_load_kg, t.date_from, t.date_to
from tmp_exists_no_ins t;

-- ================================================================================================================
-- Guards on the result. fleet.vehicle_history has not been changed yet.
-- ================================================================================================================
-- Surrogate keys are checked 32 at a time, so that the history is not shuffled. Each key adds one bit to a sum,
-- and a repeated key leaves fewer bits than rows.
drop table if exists fleet.vehicle_history__after;
create temporary table fleet.vehicle_history__after stored as parquet as
with
-- The lookup again, to find a version that would start before the one it follows.
tmp_new as (
  select t.vin         as new_vin,
         t.depot       as new_depot,
         t.max_load_kg as new_max_load_kg,
         t.date_from   as new_date_from,
         true          as in_source
  from fleet.vehicle_history__new t
),
tmp_self1 as (
  select t.history_id  as old_history_id,
         t.vin         as old_vin,
         t.depot       as old_depot,
         t.max_load_kg as old_max_load_kg,
         t.date_from   as old_date_from,
         t.date_to     as old_date_to,
         true          as in_table
  from fleet.vehicle_history t
  where t.date_to = cast('2999-12-31 00:00:00' as timestamp)
),
tmp_main as (
  select n.new_vin, n.new_depot, n.new_max_load_kg, n.new_date_from, n.in_source, o.old_history_id, o.old_vin, o.old_depot,
         o.old_max_load_kg, o.old_date_from, o.old_date_to,
         case
           when o.in_table is null then 'new'
           when n.in_source is null then 'keep'
           when coalesce(n.new_depot, '?') <> coalesce(o.old_depot, '?')
             or coalesce(n.new_max_load_kg, -1) <> coalesce(o.old_max_load_kg, -1)
             then case when cast(n.new_date_from as timestamp) = o.old_date_from then 'correct' else 'change' end
           else 'keep'
         end as action
  from tmp_new n
  full outer join tmp_self1 o on n.new_vin <=> o.old_vin
)
select case
         when staged.null_starts > tbl.null_starts
           then concat('STOP null-start: ', staged.null_starts - tbl.null_starts, ' new rows have no date_from. Mend the source.')
         when earlier.found > 0
           then concat('STOP backdated-run: ', earlier.found,
             ' keys would get a version that starts before their current one, such as (', earlier.example,
             '). Mend the source, or leave the late rows out.')
         when twice_current.found > 0
           then concat('STOP two-current-rows: ', twice_current.found, ' keys would have more than one current row, such as (',
             twice_current.example, '). Run check.hql and mend the rows that it lists.')
         when bad_keys.found > 0
           then concat('STOP duplicate-surrogate-key: a value of history_id would be repeated or NULL, at or just above ',
             bad_keys.example, '. Run check.hql and mend the rows that it lists. If it lists none, see whether the type of the ',
             'column has run out of numbers.')
         when staged.row_count < tbl.kept_rows
           then concat('STOP history-shrinks: fleet.vehicle_history_tmp has ', staged.row_count, ' rows, fewer than the ',
             tbl.kept_rows, ' that it should keep. See whether something else wrote to either table, and run again.')
         when staged.reversed_rows > tbl.reversed_rows
           then concat('STOP ends-before-start: ',
             staged.reversed_rows - tbl.reversed_rows, ' rows would end before they start. Mend the dates in the source.')
         when tbl.current_rows > 1000
           and staged.row_count - staged.current_rows - (tbl.kept_rows - tbl.current_rows) > 0.5 * tbl.current_rows
           then concat('STOP close-share: ',
             staged.row_count - staged.current_rows - (tbl.kept_rows - tbl.current_rows), ' of the ',
             tbl.current_rows, ' current rows would close. Look for a partial extract, or a change in how a compared value is ',
             'written. If the changes are real, raise the share in the decisions.')
         else 'ok'
       end                                                    as verdict,
       cast(cast('${hivevar:run_ts}' as timestamp) as string) as run,
       tbl.row_count                                          as rows_before,
       tbl.fingerprint                                        as fingerprint_before,
       staged.row_count                                       as rows_after,
       staged.fingerprint                                     as fingerprint_after
from (
  select count(*)                                        as row_count,
         concat(count(*), '/', coalesce(sum(hash(t.history_id, t.date_from, t.date_to)), 0)) as fingerprint,
         count(case when t.date_to = cast('2999-12-31 00:00:00' as timestamp) then 1 end) as current_rows,
         count(case when t.date_from is null then 1 end) as null_starts,
         count(case when t.date_to < t.date_from and t.date_to <> cast('2999-12-31 00:00:00' as timestamp) then 1 end) as reversed_rows
  from fleet.vehicle_history_tmp t
) staged
cross join fleet.vehicle_history__before tbl
cross join (
  select count(*)                                         as found,
         min(coalesce(cast(m.old_vin as string), 'NULL')) as example
  from tmp_main m
  where m.action = 'change' and cast(m.new_date_from as timestamp) < m.old_date_from
) earlier
cross join (
  select count(*)        as found,
         min(k.key_text) as example
  from (
    select coalesce(cast(t.vin as string), 'NULL') as key_text
    from fleet.vehicle_history_tmp t
    where t.date_to = cast('2999-12-31 00:00:00' as timestamp)
    group by t.vin
    having count(*) > 1
  ) k
) twice_current
cross join (
  select count(*)        as found,
         min(k.key_text) as example
  from (
    select coalesce(cast(min(t.history_id) as string), 'NULL') as key_text
    from fleet.vehicle_history_tmp t
    group by shiftright(cast(t.history_id as bigint), 5)
    having not (count(*) <=> length(translate(bin(sum(shiftleft(1L, cast(cast(t.history_id as bigint) & 31 as int)))), '0', '')))
  ) k
) bad_keys;

select g.verdict from fleet.vehicle_history__after g;

-- Stop here unless the verdict is ok. The seal records that the tmp table is whole, and may be published.
insert overwrite table fleet.vehicle_history_tmp_seal
select g.run, g.rows_before, g.fingerprint_before, g.rows_after, g.fingerprint_after, cast(null as boolean),
       cast(null as decimal(38,0))
from fleet.vehicle_history__after g
where assert_true(g.verdict = 'ok') is null;

-- ================================================================================================================
-- Publish. If this statement dies, run publish.hql.
-- ================================================================================================================
reset hive.stats.column.autogather;
insert overwrite table fleet.vehicle_history
select t.history_id, t.vin, t.depot, t.max_load_kg, t.date_from, t.date_to
from fleet.vehicle_history_tmp t;
