-- The nightly SCD type 2 load of leasing.van_hist. Run ddl.hql once before the first.
-- Written by scd2hive from van_history.
-- Status: ready
-- Run:    beeline -f load.hql --hivevar run_ts=... --hivevar pday=...
--
-- Hivevars:
--   run_ts = YYYY-MM-DD[ HH:MM:SS]  (the clock of the job, the same for a rerun)
--   pday = YYYY-MM-DD[ HH:MM:SS]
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

-- Hive would alter a value that holds a quote or a backslash. This fails instead, as it cannot find the field.
select greatest(named_struct('bad-hivevar pday=${hivevar:pday}', 'ok').`bad-hivevar pday=${hivevar:pday}`, 'ok') as verdict;

-- The source, evaluated once.
-- Legacy: van_history.dsx:882, job van_history, stage vans, link after
create temporary table leasing.van_hist__new stored as orc as
select case when cast(src.plate as string) <> '' then cast(src.plate as string) end as plate,
       case when cast(src.depot as string) <> '' then cast(src.depot as string) end as depot,
       src.seats
from fleet.van src;

-- ==== Guards on the hivevars, the table and the source. Nothing has been changed yet. ====
-- Hive writes by position. The probe puts a row of numbered values under the real columns, to see where each name
-- is.
create temporary table leasing.van_hist__before stored as orc as
select case
         when not ('${hivevar:run_ts}' rlike '^[0-9]{4}-[0-9]{2}-[0-9]{2}( [0-9]{2}:[0-9]{2}:[0-9]{2}([.][0-9]{1,9})?)?$')
           or coalesce(instr(cast(cast('${hivevar:run_ts}' as timestamp) as string), substr('${hivevar:run_ts}', 1, 19)), 0) <> 1
           then 'STOP bad-hivevar: run_ts is not set or not well formed. Pass --hivevar run_ts=YYYY-MM-DD[ HH:MM:SS]'
         when not ('${hivevar:pday}' rlike '^[0-9]{4}-[0-9]{2}-[0-9]{2}( [0-9]{2}:[0-9]{2}:[0-9]{2}([.][0-9]{1,9})?)?$')
           or coalesce(instr(cast(cast('${hivevar:pday}' as timestamp) as string), substr('${hivevar:pday}', 1, 19)), 0) <> 1
           then 'STOP bad-hivevar: pday is not set or not well formed. Pass --hivevar pday=YYYY-MM-DD[ HH:MM:SS]'
         when not coalesce(length('${hivevar:pday}') = 10, false) then 'STOP bad-hivevar: pday is a date, and takes no time of day. Check the hivevars.'
         when staged.any_rows > 0 and tbl.row_count < greatest(seal.rows_before, seal.rows_after) and tbl.fingerprint <> seal.fingerprint_after
           and not (tbl.fingerprint = seal.fingerprint_before
             and tbl.row_count > 0
             and seal.run = concat_ws('', cast(cast('${hivevar:run_ts}' as timestamp) as string), ' pday=', '${hivevar:pday}'))
           then concat('STOP unfinished-publish: leasing.van_hist has ', tbl.row_count, ' rows, but the run of ', seal.run, ' made ', seal.rows_after,
             '. Run publish.hql, which restores them from leasing.van_hist_tmp. Only if the rows were removed on purpose, truncate ',
             'leasing.van_hist_tmp_seal instead.')
         when probe.tables_in_order <> 2
           then concat('STOP column-order: the columns of leasing.van_hist or leasing.van_hist_tmp are not in the order of ddl.hql. Translate the job ',
             'again with the real definition, or rebuild the table.')
         when tbl.row_count = 0 and lower('${hivevar:first_load}') <> 'true'
           then 'STOP empty-table: leasing.van_hist is empty. Import or restore its history, or pass --hivevar first_load=true if it has none.'
         when tbl.row_count > 0 and tbl.any_current = 0
           then concat('STOP no-current-rows: none of the ', tbl.row_count,
             ' rows of leasing.van_hist is current. See whether the import kept the open end and the flag.')
         when tbl.newest_start > cast('${hivevar:pday}' as date)
           then concat('STOP backdated-run: the table has a version that starts on ', tbl.newest_start,
             ', later than those of this run. Check run_ts and the other hivevars. History cannot be loaded out of order.')
         when tbl.fingerprint = seal.fingerprint_after and substr(seal.run, 1, 10) > substr('${hivevar:run_ts}', 1, 10)
           then concat('STOP backdated-run: the table was last loaded for ', seal.run,
             ', a later day than this run. Check run_ts and the other hivevars. History cannot be loaded out of order.')
         when in_new.row_count = 0 and tbl.current_rows > 0
           then concat('STOP empty-source: the source is empty, so the ', tbl.current_rows,
             ' current rows would be taken for deleted. See whether the extract has arrived.')
         when repeated.found > 0
           then concat('STOP duplicate-keys: ', repeated.found, ' keys have more than one source row, such as (', repeated.example,
             '). Mend the source, or decide which column tells the latest row.')
         else 'ok'
       end as verdict,
       tbl.row_count, tbl.fingerprint, tbl.kept_rows, tbl.current_rows, tbl.null_starts, tbl.reversed_rows, tbl.highest_key
from (
  select count(*) as row_count,
         concat(count(*), '/', coalesce(sum(hash(t.van_sk, t.from_day, t.latest)), 0)) as fingerprint,
         count(*) as kept_rows, count(case when t.latest = 'Y' then 1 end) as current_rows, count(case when t.from_day is null then 1 end) as null_starts,
         count(case when t.to_day < t.from_day then 1 end) as reversed_rows,
         cast(greatest(coalesce(max(t.van_sk), 0), 0) as decimal(38,0)) as highest_key,
         count(case when t.latest = 'Y' then 1 end) as any_current, max(t.from_day) as newest_start from leasing.van_hist t) tbl
cross join (
  select max(s.run) as run, max(s.rows_before) as rows_before, max(s.fingerprint_before) as fingerprint_before, max(s.rows_after) as rows_after,
         max(s.fingerprint_after) as fingerprint_after from leasing.van_hist_tmp_seal s) seal
cross join (select count(*) as any_rows from (select 1 as one from leasing.van_hist_tmp t limit 1) k) staged
cross join (
  select count(*) as tables_in_order
  from (
    select t.van_sk, t.plate, t.depot, t.seats, t.from_day, t.to_day, t.latest
    from (select t.* from leasing.van_hist t where false union all select 1, '2', '3', 4, cast('2000-01-05' as date), cast('2000-01-06' as date), '7') t
    union all select t.van_sk, t.plate, t.depot, t.seats, t.from_day, t.to_day, t.latest
    from (
      select t.* from leasing.van_hist_tmp t where false union all select 1, '2', '3', 4, cast('2000-01-05' as date), cast('2000-01-06' as date), '7') t) t
  where t.van_sk <=> 1
    and t.plate <=> '2'
    and t.depot <=> '3'
    and t.seats <=> 4
    and t.from_day <=> cast('2000-01-05' as date)
    and t.to_day <=> cast('2000-01-06' as date)
    and t.latest <=> '7') probe
cross join (select count(*) as row_count from leasing.van_hist__new t) in_new
cross join (
  select count(*) as found, min(k.key_text) as example
  from (select coalesce(cast(t.plate as string), 'NULL') as key_text from leasing.van_hist__new t group by t.plate having count(*) > 1) k) repeated;
select g.verdict from leasing.van_hist__before g;
select assert_true(max(g.verdict) = 'ok') as passed from leasing.van_hist__before g;

-- ==== Build the whole table anew in leasing.van_hist_tmp. ====
with
-- Source: the new data.
-- Legacy: van_history.dsx:882, job van_history, stage vans, link after
tmp_new as (
  select t.plate as new_plate,
         t.depot as new_depot,
         t.seats as new_seats,
         true    as in_source
  from leasing.van_hist__new t
),
-- The current rows, and those that an earlier attempt at this run closed. If a corrected rerun brings back a key
-- that was taken for deleted, its latest row is reopened.
-- Legacy: van_history.dsx:537, job van_history, stage history, link versions
tmp_latest as (
  select t.van_sk, t.plate, t.depot, t.seats, t.from_day, t.to_day, t.latest,
         row_number() over (
           partition by t.plate
           order by case when t.latest = 'Y' then 0 else 1 end, t.from_day desc nulls last, t.van_sk desc nulls last) as recency
  from leasing.van_hist t
  where t.latest = 'Y'
    or t.to_day
      = case
        when date_sub(cast('${hivevar:pday}' as date), 1) < t.from_day then t.from_day
        else date_sub(cast('${hivevar:pday}' as date), 1)
      end
),
-- Lookup: the current rows.
-- Legacy: van_history.dsx:178, job van_history, stage cdc_van, link before
-- Legacy: van_history.dsx:728, job van_history, stage lkp_key, link known
tmp_self1 as (
  select t.van_sk                            as old_van_sk,
         t.plate                             as old_plate,
         t.depot                             as old_depot,
         t.seats                             as old_seats,
         t.from_day                          as old_from_day,
         t.to_day                            as old_to_day,
         t.latest                            as old_latest,
         true                                as in_table,
         not coalesce(t.latest = 'Y', false) as was_closed
  from tmp_latest t
  where t.latest = 'Y' or t.recency = 1
),
-- Lookup and compare: each source row beside the current row of its key, and the action to take.
-- Legacy: van_history.dsx:178, job van_history, stage cdc_van, link before
-- Legacy: van_history.dsx:728, job van_history, stage lkp_key, link known
-- Legacy: van_history.dsx:178, job van_history, stage cdc_van, link changes
-- Legacy: van_history.dsx:968, job van_history, stage xfm_split, link closed
-- Legacy: van_history.dsx:968, job van_history, stage xfm_split, link opened
-- Legacy: van_history.dsx:537, job van_history, stage history, link versions
--   new:     the key has no current row
--   keep:    the current row stays
--   change:  it is closed and gets a successor
--   delete:  the key is gone
--   correct: it has the same start as its successor would, as in a rerun, and is replaced in place
tmp_main as (
  select n.new_plate, n.new_depot, n.new_seats, n.in_source, o.old_van_sk, o.old_plate, o.old_depot, o.old_seats, o.old_from_day,
         case when o.was_closed and n.in_source is not null then cast(null as date) else o.old_to_day end as old_to_day,
         case when o.was_closed and n.in_source is not null then 'Y' else o.old_latest end as old_latest,
         case
           when o.in_table is null then 'new'
           when n.in_source is null and not o.was_closed then 'delete'
           when n.in_source is null then 'keep'
           when n.new_depot <> o.old_depot or not (n.new_seats <=> o.old_seats)
             then case when cast('${hivevar:pday}' as date) = o.old_from_day then 'correct' else 'change' end
           else 'keep'
         end as action
  from tmp_new n
  full outer join tmp_self1 o on n.new_plate <=> o.old_plate
  where hash(n.new_seats) is not null and hash(o.old_from_day) is not null
),
-- Compare: the keys whose current row ends tonight.
-- Legacy: van_history.dsx:178, job van_history, stage cdc_van, link changes
-- Legacy: van_history.dsx:968, job van_history, stage xfm_split, link closed
-- Legacy: van_history.dsx:968, job van_history, stage xfm_split, link opened
tmp_change as (
  select m.new_plate, m.new_depot, m.new_seats, m.old_van_sk, m.old_plate, m.old_depot, m.old_seats, m.old_from_day, m.old_to_day,
         m.old_latest, m.action
  from tmp_main m
  where m.action in ('change', 'delete')
),
-- Compare: the source rows that have no current row.
-- Legacy: van_history.dsx:537, job van_history, stage history, link versions
tmp_exists_no as (
  select m.new_plate, m.new_depot, m.new_seats from tmp_main m where m.action = 'new'
),
-- Insert: the first version of each new key. Generated keys continue from the highest in the table.
-- Legacy: van_history.dsx:537, job van_history, stage history, link versions
tmp_exists_no_ins as (
  select cast(b.highest_key + row_number() over (order by e.new_plate nulls first) as bigint) as van_sk,
         cast(e.new_plate as string)     as plate,
         cast(e.new_depot as string)     as depot,
         cast(e.new_seats as bigint)     as seats,
         cast('${hivevar:pday}' as date) as from_day,
         cast(null as date)              as to_day,
         'Y'                             as latest
  from tmp_exists_no e
  cross join leasing.van_hist__before b
),
-- Update: the rows that are closed tonight.
-- Legacy: van_history.dsx:537, job van_history, stage history, link versions
tmp_change_update as (
  select c.old_van_sk   as van_sk,
         c.old_plate    as plate,
         c.old_depot    as depot,
         c.old_seats    as seats,
         c.old_from_day as from_day,
         case
           when date_sub(cast('${hivevar:pday}' as date), 1) < c.old_from_day then c.old_from_day
           else date_sub(cast('${hivevar:pday}' as date), 1)
         end            as to_day,
         'N'            as latest
  from tmp_change c
),
-- Insert: the successors of the closed rows. Their generated keys follow those of the new keys.
-- Legacy: van_history.dsx:537, job van_history, stage history, link versions
tmp_change_ins as (
  select cast(b.highest_key + (e.key_count + row_number() over (order by c.old_plate nulls first)) as bigint) as van_sk,
         cast(c.new_plate as string)     as plate,
         cast(c.new_depot as string)     as depot,
         cast(c.new_seats as bigint)     as seats,
         cast('${hivevar:pday}' as date) as from_day,
         cast(null as date)              as to_day,
         'Y'                             as latest
  from tmp_change c
  cross join leasing.van_hist__before b
  cross join (select count(*) as key_count from tmp_exists_no x) e
  where c.action = 'change'
),
-- Update: the rows that were closed before tonight, and the current rows that stay open.
-- Legacy: van_history.dsx:537, job van_history, stage history, link versions
tmp_his as (
  select t.van_sk, t.plate, t.depot, t.seats, t.from_day, t.to_day, t.latest
  from leasing.van_hist t
  where not coalesce(t.latest = 'Y'
      or t.to_day
        = case
          when date_sub(cast('${hivevar:pday}' as date), 1) < t.from_day then t.from_day
          else date_sub(cast('${hivevar:pday}' as date), 1)
        end, false)
  union all
  select t.van_sk, t.plate, t.depot, t.seats, t.from_day, t.to_day, t.latest
  from tmp_latest t
  where not coalesce(t.latest = 'Y' or t.recency = 1, false)
  union all
  select m.old_van_sk   as van_sk,
         m.old_plate    as plate,
         case when m.action = 'correct' then cast(m.new_depot as string) else m.old_depot end as depot,
         case when m.action = 'correct' then cast(m.new_seats as bigint) else m.old_seats end as seats,
         m.old_from_day as from_day,
         m.old_to_day   as to_day,
         m.old_latest   as latest
  from tmp_main m
  where m.action in ('keep', 'correct')
)
insert overwrite table leasing.van_hist_tmp
select t.van_sk, t.plate, t.depot, t.seats, t.from_day, t.to_day, t.latest
from tmp_his t
union all
select t.van_sk, t.plate, t.depot, t.seats, t.from_day, t.to_day, t.latest
from tmp_change_update t
union all
select t.van_sk, t.plate, t.depot, t.seats, t.from_day, t.to_day, t.latest
from tmp_change_ins t
union all
select t.van_sk, t.plate, t.depot, t.seats, t.from_day, t.to_day, t.latest
from tmp_exists_no_ins t;

-- ==== Guards on the result. leasing.van_hist has not been changed yet. ====
-- Surrogate keys are checked 32 at a time, so that the history is not shuffled. Each key adds one bit to a sum,
-- and a repeated key leaves fewer bits than rows.
create temporary table leasing.van_hist__after stored as orc as
select case
         when staged.null_starts > tbl.null_starts
           then concat('STOP null-start: ', staged.null_starts - tbl.null_starts, ' new rows have no from_day. Mend the source.')
         when twice_current.found > 0
           then concat('STOP two-current-rows: ', twice_current.found, ' keys would have more than one current row, such as (', twice_current.example,
             '). Run check.hql and mend the rows that it lists.')
         when bad_keys.found > 0
           then concat('STOP duplicate-surrogate-key: a value of van_sk would be repeated or NULL, at or just above ', bad_keys.example,
             '. Run check.hql and mend the rows that it lists. If it lists none, see whether the type of the column has run out of numbers.')
         when staged.row_count < tbl.kept_rows
           then concat('STOP history-shrinks: leasing.van_hist_tmp has ', staged.row_count, ' rows, fewer than the ', tbl.kept_rows,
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
       concat_ws('', cast(cast('${hivevar:run_ts}' as timestamp) as string), ' pday=', '${hivevar:pday}') as run,
       tbl.row_count as rows_before, tbl.fingerprint as fingerprint_before, staged.row_count as rows_after, staged.fingerprint as fingerprint_after
from (
  select count(*) as row_count,
         concat(count(*), '/', coalesce(sum(hash(t.van_sk, t.from_day, t.latest)), 0)) as fingerprint,
         count(case when t.latest = 'Y' then 1 end) as current_rows, count(case when t.from_day is null then 1 end) as null_starts,
         count(case when t.to_day < t.from_day then 1 end) as reversed_rows from leasing.van_hist_tmp t) staged
cross join leasing.van_hist__before tbl
cross join (
  select count(*) as found, min(k.key_text) as example
  from (
    select coalesce(cast(t.plate as string), 'NULL') as key_text
    from leasing.van_hist_tmp t where t.latest = 'Y' group by t.plate having count(*) > 1) k) twice_current
cross join (
  select count(*) as found, min(k.key_text) as example
  from (
    select coalesce(cast(min(t.van_sk) as string), 'NULL') as key_text
    from leasing.van_hist_tmp t group by shiftright(cast(t.van_sk as bigint), 5)
    having not (count(*) <=> length(translate(bin(sum(shiftleft(1L, cast(cast(t.van_sk as bigint) & 31 as int)))), '0', '')))) k) bad_keys;
select g.verdict from leasing.van_hist__after g;

-- Stop here unless the verdict is ok. The seal records that the tmp table is whole, and may be published.
insert overwrite table leasing.van_hist_tmp_seal
select g.run, g.rows_before, g.fingerprint_before, g.rows_after, g.fingerprint_after, cast(null as boolean),
       cast(null as decimal(38,0))
from leasing.van_hist__after g
where assert_true(g.verdict = 'ok') is null;

-- ==== Publish. If this statement dies, run publish.hql. ====
reset hive.stats.column.autogather;
insert overwrite table leasing.van_hist
select t.van_sk, t.plate, t.depot, t.seats, t.from_day, t.to_day, t.latest
from leasing.van_hist_tmp t;

drop table if exists leasing.van_hist__new; drop table if exists leasing.van_hist__before; drop table if exists leasing.van_hist__after;
