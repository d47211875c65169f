-- The nightly SCD type 2 load of mart.carrier_hist. Run ddl.hql once before the first.
-- Written by scd2hive from carrier_history.
-- Status: ready
-- Run:    beeline -f load.hql --hivevar run_ts=... --hivevar prundate=...
--
-- Hivevars:
--   run_ts = YYYY-MM-DD[ HH:MM:SS]  (the clock of the job, the same for a rerun)
--   prundate = YYYY-MM-DD[ HH:MM:SS]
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
-- Legacy: carrier_history.xml:245, job carrier_history, stage carriers, link after
drop table if exists mart.carrier_hist__new;
create temporary table mart.carrier_hist__new stored as parquet as
select case when cast(src.carrier_code as string) <> '' then cast(src.carrier_code as string) end as carrier_code,
       case when cast(src.carrier_name as string) <> '' then cast(src.carrier_name as string) end as carrier_name,
       src.rating
from freight.carrier src;

-- ================================================================================================================
-- Guards on the hivevars, the table and the source. Nothing has been changed yet.
-- ================================================================================================================
-- Hive writes by position. The probe puts a row of numbered values under the real columns, to see where each name
-- is.
drop table if exists mart.carrier_hist__before;
create temporary table mart.carrier_hist__before stored as parquet as
select case
         when not ('${hivevar:run_ts}' rlike '^[0-9]{4}-[0-9]{2}-[0-9]{2}( [0-9]{2}:[0-9]{2}:[0-9]{2}([.][0-9]{1,9})?)?$')
           or coalesce(instr(cast(cast('${hivevar:run_ts}' as timestamp) as string), substr('${hivevar:run_ts}', 1, 19)), 0) <> 1
           then 'STOP bad-hivevar: run_ts is not set or not well formed. Pass --hivevar run_ts=YYYY-MM-DD[ HH:MM:SS]'
         when not ('${hivevar:prundate}' rlike '^[0-9]{4}-[0-9]{2}-[0-9]{2}( [0-9]{2}:[0-9]{2}:[0-9]{2}([.][0-9]{1,9})?)?$')
           or coalesce(instr(cast(cast('${hivevar:prundate}' as timestamp) as string), substr('${hivevar:prundate}', 1, 19)), 0) <> 1
           then concat('STOP bad-hivevar: prundate is not set or not well formed. Pass --hivevar prundate=YYYY-MM-DD[ ', 'HH:MM:SS]')
         when not coalesce(length('${hivevar:prundate}') = 10, false)
           then 'STOP bad-hivevar: prundate is a date, and takes no time of day. Check the hivevars.'
         when staged.any_rows > 0
           and tbl.row_count < greatest(seal.rows_before, seal.rows_after)
           and tbl.fingerprint <> seal.fingerprint_after
           and not (tbl.fingerprint = seal.fingerprint_before
             and tbl.row_count > 0
             and seal.run
               = concat_ws('', cast(cast('${hivevar:run_ts}' as timestamp) as string), ' prundate=', '${hivevar:prundate}'))
           then concat('STOP unfinished-publish: mart.carrier_hist has ', tbl.row_count, ' rows, but the run of ', seal.run,
             ' made ', seal.rows_after,
             '. Run publish.hql, which restores them from mart.carrier_hist_tmp. Only if the rows were removed ',
             'on purpose, truncate mart.carrier_hist_tmp_seal instead.')
         when probe.tables_in_order <> 2
           then concat('STOP column-order: the columns of mart.carrier_hist or mart.carrier_hist_tmp are not in the order ',
             'of ddl.hql. Translate the job again with the real definition, or rebuild the table.')
         when tbl.row_count = 0 and lower('${hivevar:first_load}') <> 'true'
           then concat('STOP empty-table: mart.carrier_hist is empty. Import or restore its history, or pass --hivevar ',
             'first_load=true if it has none.')
         when tbl.row_count > 0 and tbl.any_current = 0
           then concat('STOP no-current-rows: none of the ', tbl.row_count,
             ' rows of mart.carrier_hist is current. See whether the import kept the open end and the flag.')
         when tbl.newest_start > cast('${hivevar:prundate}' as date)
           then concat('STOP backdated-run: the table has a version that starts on ', tbl.newest_start,
             ', later than those of this run. Check run_ts and the other hivevars. History cannot be loaded out ', 'of order.')
         when tbl.fingerprint = seal.fingerprint_after and substr(seal.run, 1, 10) > substr('${hivevar:run_ts}', 1, 10)
           then concat('STOP backdated-run: the table was last loaded for ', seal.run,
             ', a later day than this run. Check run_ts and the other hivevars. History cannot be loaded out of ', 'order.')
         when in_new.row_count = 0 and tbl.current_rows > 0
           then concat('STOP empty-source: the source is empty, so the ', tbl.current_rows,
             ' current rows would be taken for deleted. See whether the extract has arrived.')
         when repeated.found > 0
           then concat('STOP duplicate-keys: ', repeated.found, ' keys have more than one source row, such as (', repeated.example,
             '). Mend the source, or decide which column tells the latest row.')
         else 'ok'
       end as verdict,
       tbl.row_count, tbl.fingerprint, tbl.kept_rows, tbl.current_rows, tbl.null_starts, tbl.reversed_rows
from (
  select count(*)                                         as row_count,
         concat(count(*), '/', coalesce(sum(hash(t.carrier_code, t.valid_from, t.active)), 0)) as fingerprint,
         count(*)                                         as kept_rows,
         count(case when t.active = 'Y' then 1 end)       as current_rows,
         count(case when t.valid_from is null then 1 end) as null_starts,
         count(case when t.valid_to < t.valid_from and t.valid_to <> cast('9999-12-31' as date) then 1 end) as reversed_rows,
         count(case when t.active = 'Y' then 1 end)       as any_current,
         max(t.valid_from)                                as newest_start
  from mart.carrier_hist t
) tbl
cross join (
  select max(s.run)                as run,
         max(s.rows_before)        as rows_before,
         max(s.fingerprint_before) as fingerprint_before,
         max(s.rows_after)         as rows_after,
         max(s.fingerprint_after)  as fingerprint_after
  from mart.carrier_hist_tmp_seal s
) seal
cross join (
  select count(*) as any_rows
  from (select 1 as one from mart.carrier_hist_tmp t limit 1) k
) staged
cross join (
  select count(*) as tables_in_order
  from (
    select t.carrier_code, t.valid_from, t.valid_to, t.carrier_name, t.rating, t.active
    from (
      select t.* from mart.carrier_hist t where false
      union all
      select '1', cast('2000-01-02' as date), cast('2000-01-03' as date), '4', 5, '6'
    ) t
    union all
    select t.carrier_code, t.valid_from, t.valid_to, t.carrier_name, t.rating, t.active
    from (
      select t.* from mart.carrier_hist_tmp t where false
      union all
      select '1', cast('2000-01-02' as date), cast('2000-01-03' as date), '4', 5, '6'
    ) t
  ) t
  where t.carrier_code <=> '1'
    and t.valid_from <=> cast('2000-01-02' as date)
    and t.valid_to <=> cast('2000-01-03' as date)
    and t.carrier_name <=> '4'
    and t.rating <=> 5
    and t.active <=> '6'
) probe
cross join (select count(*) as row_count from mart.carrier_hist__new t) in_new
cross join (
  select count(*)        as found,
         min(k.key_text) as example
  from (
    select coalesce(cast(t.carrier_code as string), 'NULL') as key_text
    from mart.carrier_hist__new t
    group by t.carrier_code
    having count(*) > 1
  ) k
) repeated;

select g.verdict from mart.carrier_hist__before g;
select assert_true(max(g.verdict) = 'ok') as passed from mart.carrier_hist__before g;

-- ================================================================================================================
-- Build the whole table anew in mart.carrier_hist_tmp.
-- ================================================================================================================
with
-- Source: the new data.
-- Legacy: carrier_history.xml:245, job carrier_history, stage carriers, link after
tmp_new as (
  select t.carrier_code as new_carrier_code,
         t.carrier_name as new_carrier_name,
         t.rating       as new_rating,
         true           as in_source
  from mart.carrier_hist__new t
),
-- The current rows, and those that an earlier attempt at this run closed. If a corrected rerun brings back a key
-- that was taken for deleted, its latest row is reopened.
-- Legacy: carrier_history.xml:828, job carrier_history, stage history, link versions
tmp_latest as (
  select t.carrier_code, t.valid_from, t.valid_to, t.carrier_name, t.rating, t.active,
         row_number() over (
           partition by t.carrier_code
           order by case when t.active = 'Y' then 0 else 1 end,
             t.valid_from desc nulls last,
             t.valid_to desc nulls last,
             t.carrier_name desc nulls last,
             t.rating desc nulls last,
             t.active desc nulls last) as recency
  from mart.carrier_hist t
  where t.active = 'Y'
    or t.valid_to
      = case
        when date_sub(cast('${hivevar:prundate}' as date), 1) < t.valid_from then t.valid_from
        else date_sub(cast('${hivevar:prundate}' as date), 1)
      end
),
-- Lookup: the current rows.
-- Legacy: carrier_history.xml:327, job carrier_history, stage cdc_carrier, link before
-- Legacy: carrier_history.xml:861, job carrier_history, stage jn_old, link old
tmp_self1 as (
  select t.carrier_code                      as old_carrier_code,
         t.valid_from                        as old_valid_from,
         t.valid_to                          as old_valid_to,
         t.carrier_name                      as old_carrier_name,
         t.rating                            as old_rating,
         t.active                            as old_active,
         true                                as in_table,
         not coalesce(t.active = 'Y', false) as was_closed
  from tmp_latest t
  where t.active = 'Y' or t.recency = 1
),
-- Lookup and compare: each source row beside the current row of its key, and the action to take.
-- Legacy: carrier_history.xml:327, job carrier_history, stage cdc_carrier, link before
-- Legacy: carrier_history.xml:861, job carrier_history, stage jn_old, link old
-- Legacy: carrier_history.xml:327, job carrier_history, stage cdc_carrier, link changes
-- Legacy: carrier_history.xml:1148, job carrier_history, stage xfm_route, link ended
-- Legacy: carrier_history.xml:1148, job carrier_history, stage xfm_route, link opened
-- Legacy: carrier_history.xml:828, job carrier_history, stage history, link versions
--   new:     the key has no current row
--   keep:    the current row stays
--   change:  it is closed and gets a successor
--   delete:  the key is gone
--   correct: it has the same start as its successor would, as in a rerun, and is replaced in place
tmp_main as (
  select n.new_carrier_code, n.new_carrier_name, n.new_rating, n.in_source, o.old_carrier_code, o.old_valid_from,
         case when o.was_closed and n.in_source is not null then cast('9999-12-31' as date) else o.old_valid_to end as old_valid_to,
         o.old_carrier_name, o.old_rating,
         case when o.was_closed and n.in_source is not null then 'Y' else o.old_active end as old_active,
         case
           when o.in_table is null then 'new'
           when n.in_source is null and not o.was_closed then 'delete'
           when n.in_source is null then 'keep'
           when not (n.new_carrier_name <=> o.old_carrier_name) or not (n.new_rating <=> o.old_rating)
             then case when cast('${hivevar:prundate}' as date) = o.old_valid_from then 'correct' else 'change' end
           else 'keep'
         end as action
  from tmp_new n
  full outer join tmp_self1 o on n.new_carrier_code <=> o.old_carrier_code
),
-- Compare: the keys whose current row ends tonight.
-- Legacy: carrier_history.xml:327, job carrier_history, stage cdc_carrier, link changes
-- Legacy: carrier_history.xml:1148, job carrier_history, stage xfm_route, link ended
-- Legacy: carrier_history.xml:1148, job carrier_history, stage xfm_route, link opened
tmp_change as (
  select m.new_carrier_code, m.new_carrier_name, m.new_rating, m.old_carrier_code, m.old_valid_from, m.old_valid_to,
         m.old_carrier_name, m.old_rating, m.old_active, m.action
  from tmp_main m
  where m.action in ('change', 'delete')
),
-- Compare: the source rows that have no current row.
-- Legacy: carrier_history.xml:828, job carrier_history, stage history, link versions
tmp_exists_no as (
  select m.new_carrier_code, m.new_carrier_name, m.new_rating from tmp_main m where m.action = 'new'
),
-- Insert: the first version of each new key.
-- Legacy: carrier_history.xml:828, job carrier_history, stage history, link versions
tmp_exists_no_ins as (
  select cast(e.new_carrier_code as string)  as carrier_code,
         cast('${hivevar:prundate}' as date) as valid_from,
         cast('9999-12-31' as date)          as valid_to,
         cast(e.new_carrier_name as string)  as carrier_name,
         cast(e.new_rating as bigint)        as rating,
         'Y'                                 as active
  from tmp_exists_no e
),
-- Update: the rows that are closed tonight.
-- Legacy: carrier_history.xml:828, job carrier_history, stage history, link versions
tmp_change_update as (
  select c.old_carrier_code as carrier_code,
         c.old_valid_from   as valid_from,
         case
           when date_sub(cast('${hivevar:prundate}' as date), 1) < c.old_valid_from then c.old_valid_from
           else date_sub(cast('${hivevar:prundate}' as date), 1)
         end                as valid_to,
         c.old_carrier_name as carrier_name,
         c.old_rating       as rating,
         'N'                as active
  from tmp_change c
),
-- Insert: the successors of the closed rows.
-- Legacy: carrier_history.xml:828, job carrier_history, stage history, link versions
tmp_change_ins as (
  select cast(c.new_carrier_code as string)  as carrier_code,
         cast('${hivevar:prundate}' as date) as valid_from,
         cast('9999-12-31' as date)          as valid_to,
         cast(c.new_carrier_name as string)  as carrier_name,
         cast(c.new_rating as bigint)        as rating,
         'Y'                                 as active
  from tmp_change c
  where c.action = 'change'
),
-- Update: the rows that were closed before tonight, and the current rows that stay open.
-- Legacy: carrier_history.xml:828, job carrier_history, stage history, link versions
tmp_his as (
  select t.carrier_code, t.valid_from, t.valid_to, t.carrier_name, t.rating, t.active
  from mart.carrier_hist t
  where not coalesce(t.active = 'Y'
      or t.valid_to
        = case
          when date_sub(cast('${hivevar:prundate}' as date), 1) < t.valid_from then t.valid_from
          else date_sub(cast('${hivevar:prundate}' as date), 1)
        end, false)
  union all
  select t.carrier_code, t.valid_from, t.valid_to, t.carrier_name, t.rating, t.active
  from tmp_latest t
  where not coalesce(t.active = 'Y' or t.recency = 1, false)
  union all
  select m.old_carrier_code as carrier_code,
         m.old_valid_from   as valid_from,
         m.old_valid_to     as valid_to,
         case when m.action = 'correct' then cast(m.new_carrier_name as string) else m.old_carrier_name end as carrier_name,
         case when m.action = 'correct' then cast(m.new_rating as bigint) else m.old_rating end as rating,
         m.old_active       as active
  from tmp_main m
  where m.action in ('keep', 'correct')
)
insert overwrite table mart.carrier_hist_tmp
select t.carrier_code, t.valid_from, t.valid_to, t.carrier_name, t.rating, t.active
from tmp_his t
union all
select t.carrier_code, t.valid_from, t.valid_to, t.carrier_name, t.rating, t.active
from tmp_change_update t
union all
select t.carrier_code, t.valid_from, t.valid_to, t.carrier_name, t.rating, t.active
from tmp_change_ins t
union all
select t.carrier_code, t.valid_from, t.valid_to, t.carrier_name, t.rating, t.active
from tmp_exists_no_ins t;

-- ================================================================================================================
-- Guards on the result. mart.carrier_hist has not been changed yet.
-- ================================================================================================================
drop table if exists mart.carrier_hist__after;
create temporary table mart.carrier_hist__after stored as parquet as
select case
         when staged.null_starts > tbl.null_starts
           then concat('STOP null-start: ', staged.null_starts - tbl.null_starts, ' new rows have no valid_from. Mend the source.')
         when twice_current.found > 0
           then concat('STOP two-current-rows: ', twice_current.found, ' keys would have more than one current row, such as (',
             twice_current.example, '). Run check.hql and mend the rows that it lists.')
         when staged.row_count < tbl.kept_rows
           then concat('STOP history-shrinks: mart.carrier_hist_tmp has ', staged.row_count, ' rows, fewer than the ', tbl.kept_rows,
             ' that it should keep. See whether something else wrote to either table, and run again.')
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
       end                as verdict,
       concat_ws('', cast(cast('${hivevar:run_ts}' as timestamp) as string), ' prundate=', '${hivevar:prundate}') as run,
       tbl.row_count      as rows_before,
       tbl.fingerprint    as fingerprint_before,
       staged.row_count   as rows_after,
       staged.fingerprint as fingerprint_after
from (
  select count(*)                                         as row_count,
         concat(count(*), '/', coalesce(sum(hash(t.carrier_code, t.valid_from, t.active)), 0)) as fingerprint,
         count(case when t.active = 'Y' then 1 end)       as current_rows,
         count(case when t.valid_from is null then 1 end) as null_starts,
         count(case when t.valid_to < t.valid_from and t.valid_to <> cast('9999-12-31' as date) then 1 end) as reversed_rows
  from mart.carrier_hist_tmp t
) staged
cross join mart.carrier_hist__before tbl
cross join (
  select count(*)        as found,
         min(k.key_text) as example
  from (
    select coalesce(cast(t.carrier_code as string), 'NULL') as key_text
    from mart.carrier_hist_tmp t
    where t.active = 'Y'
    group by t.carrier_code
    having count(*) > 1
  ) k
) twice_current;

select g.verdict from mart.carrier_hist__after g;

-- Stop here unless the verdict is ok. The seal records that the tmp table is whole, and may be published.
insert overwrite table mart.carrier_hist_tmp_seal
select g.run, g.rows_before, g.fingerprint_before, g.rows_after, g.fingerprint_after, cast(null as boolean),
       cast(null as decimal(38,0))
from mart.carrier_hist__after g
where assert_true(g.verdict = 'ok') is null;

-- ================================================================================================================
-- Publish. If this statement dies, run publish.hql.
-- ================================================================================================================
reset hive.stats.column.autogather;
insert overwrite table mart.carrier_hist
select t.carrier_code, t.valid_from, t.valid_to, t.carrier_name, t.rating, t.active
from mart.carrier_hist_tmp t;
