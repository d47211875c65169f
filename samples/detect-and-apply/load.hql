-- The nightly SCD type 2 load of core_dw.meter_hist. Run ddl.hql once before the first.
-- Written by scd2hive from meter_detect, meter_apply.
-- Status: ready
-- Run:    beeline -f load.hql --hivevar run_ts=... --hivevar pcutoff=...
--
-- Hivevars:
--   run_ts = YYYY-MM-DD[ HH:MM:SS]  (the clock of the job, the same for a rerun)
--   pcutoff = TEXT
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
-- Legacy: meter_nightly.isx, job meter_detect, stage meters, link source
drop table if exists core_dw.meter_hist__new;
create temporary table core_dw.meter_hist__new stored as parquet as
select case when cast(src.meter_id as string) <> '' then cast(src.meter_id as string) end as meter_id,
       case when cast(src.tariff as string) <> '' then cast(src.tariff as string) end as tariff,
       case when cast(src.site as string) <> '' then cast(src.site as string) end as site,
       case when cast(src.tariff as string) <> '' then cast(src.tariff as string) end as src_tariff,
       coalesce(case when cast(src.site as string) <> '' then cast(src.site as string) end, '?') as src_site
from grid.meter src;

-- ================================================================================================================
-- Guards on the hivevars, the table and the source. Nothing has been changed yet.
-- ================================================================================================================
-- Hive writes by position. The probe puts a row of numbered values under the real columns, to see where each name
-- is.
drop table if exists core_dw.meter_hist__before;
create temporary table core_dw.meter_hist__before stored as parquet as
select case
         when not ('${hivevar:run_ts}' rlike '^[0-9]{4}-[0-9]{2}-[0-9]{2}( [0-9]{2}:[0-9]{2}:[0-9]{2}([.][0-9]{1,9})?)?$')
           or coalesce(instr(cast(cast('${hivevar:run_ts}' as timestamp) as string), substr('${hivevar:run_ts}', 1, 19)), 0) <> 1
           then 'STOP bad-hivevar: run_ts is not set or not well formed. Pass --hivevar run_ts=YYYY-MM-DD[ HH:MM:SS]'
         when '${hivevar:pcutoff}' like '_{hivevar:%'
           then 'STOP bad-hivevar: pcutoff is not set or not well formed. Pass --hivevar pcutoff=TEXT'
         when not coalesce(case when '${hivevar:pcutoff}' <> '' then '${hivevar:pcutoff}' end is null
             or cast(substr(cast(cast(case when '${hivevar:pcutoff}' <> '' then '${hivevar:pcutoff}' end as timestamp) as string), 9,
                 2) as int)
               = cast(regexp_extract(case when '${hivevar:pcutoff}' <> '' then '${hivevar:pcutoff}' end,
                 '^(\\d{4})\\-(0[1-9]|1[0-2])\\-([0-3]\\d) ([01]\\d|2[0-3]):([0-5]\\d):([0-5]\\d)$', 3) as int), false)
           then 'STOP bad-hivevar: pcutoff is not a date in the form %yyyy-%mm-%dd %hh:%nn:%ss. Check the hivevars.'
         when staged.any_rows > 0
           and tbl.row_count < greatest(seal.rows_before, seal.rows_after)
           and tbl.fingerprint <> seal.fingerprint_after
           and not (tbl.fingerprint = seal.fingerprint_before
             and tbl.row_count > 0
             and seal.run = concat_ws('',
                 cast(cast('${hivevar:run_ts}' as timestamp) as string), ' pcutoff=', '${hivevar:pcutoff}'))
           then concat('STOP unfinished-publish: core_dw.meter_hist has ', tbl.row_count, ' rows, but the run of ', seal.run,
             ' made ', seal.rows_after,
             '. Run publish.hql, which restores them from core_dw.meter_hist_tmp. Only if the rows were removed ',
             'on purpose, truncate core_dw.meter_hist_tmp_seal instead.')
         when probe.tables_in_order <> 2
           then concat('STOP column-order: the columns of core_dw.meter_hist or core_dw.meter_hist_tmp are not in the ',
             'order of ddl.hql. Translate the job again with the real definition, or rebuild the table.')
         when tbl.row_count = 0 and lower('${hivevar:first_load}') <> 'true'
           then concat('STOP empty-table: core_dw.meter_hist is empty. Import or restore its history, or pass --hivevar ',
             'first_load=true if it has none.')
         when tbl.row_count > 0 and tbl.any_current = 0
           then concat('STOP no-current-rows: none of the ', tbl.row_count,
             ' rows of core_dw.meter_hist is current. See whether the import kept the open end and the flag.')
         when tbl.newest_start > cast(case when '${hivevar:pcutoff}' <> '' then '${hivevar:pcutoff}' end as timestamp)
           then concat('STOP backdated-run: the table has a version that starts on ', tbl.newest_start,
             ', later than those of this run. Check run_ts and the other hivevars. History cannot be loaded out ', 'of order.')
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
  select count(*)                                                         as row_count,
         concat(count(*), '/', coalesce(sum(hash(t.meter_sk, t.from_ts, t.to_ts)), 0)) as fingerprint,
         count(*)                                                         as kept_rows,
         count(case when t.to_ts = cast('9999-12-31 00:00:00' as timestamp) then 1 end) as current_rows,
         count(case when t.from_ts is null then 1 end)                    as null_starts,
         count(case when t.to_ts < t.from_ts and t.to_ts <> cast('9999-12-31 00:00:00' as timestamp) then 1 end) as reversed_rows,
         cast(greatest(coalesce(max(t.meter_sk), 0), 0) as decimal(38,0)) as highest_key,
         count(case when t.to_ts = cast('9999-12-31 00:00:00' as timestamp) then 1 end) as any_current,
         max(t.from_ts)                                                   as newest_start
  from core_dw.meter_hist t
) tbl
cross join (
  select max(s.run)                as run,
         max(s.rows_before)        as rows_before,
         max(s.fingerprint_before) as fingerprint_before,
         max(s.rows_after)         as rows_after,
         max(s.fingerprint_after)  as fingerprint_after
  from core_dw.meter_hist_tmp_seal s
) seal
cross join (
  select count(*) as any_rows
  from (select 1 as one from core_dw.meter_hist_tmp t limit 1) k
) staged
cross join (
  select count(*) as tables_in_order
  from (
    select t.meter_sk, t.meter_id, t.tariff, t.site, t.from_ts, t.to_ts
    from (
      select t.* from core_dw.meter_hist t where false
      union all
      select 1, '2', '3', '4', cast('2000-01-05' as timestamp), cast('2000-01-06' as timestamp)
    ) t
    union all
    select t.meter_sk, t.meter_id, t.tariff, t.site, t.from_ts, t.to_ts
    from (
      select t.* from core_dw.meter_hist_tmp t where false
      union all
      select 1, '2', '3', '4', cast('2000-01-05' as timestamp), cast('2000-01-06' as timestamp)
    ) t
  ) t
  where t.meter_sk <=> 1
    and t.meter_id <=> '2'
    and t.tariff <=> '3'
    and t.site <=> '4'
    and t.from_ts <=> cast('2000-01-05' as timestamp)
    and t.to_ts <=> cast('2000-01-06' as timestamp)
) probe
cross join (
  select count(*)        as found,
         min(k.key_text) as example
  from (
    select coalesce(cast(t.meter_id as string), 'NULL') as key_text
    from core_dw.meter_hist__new t
    group by t.meter_id
    having count(*) > 1
  ) k
) repeated;

select g.verdict from core_dw.meter_hist__before g;
select assert_true(max(g.verdict) = 'ok') as passed from core_dw.meter_hist__before g;

-- ================================================================================================================
-- Build the whole table anew in core_dw.meter_hist_tmp.
-- ================================================================================================================
with
-- Source: the new data.
-- Legacy: meter_nightly.isx, job meter_detect, stage meters, link source
tmp_new as (
  select t.meter_id   as new_meter_id,
         t.tariff     as new_tariff,
         t.site       as new_site,
         t.src_tariff as new_src_tariff,
         t.src_site   as new_src_site,
         true         as in_source
  from core_dw.meter_hist__new t
),
-- Lookup: the current rows.
-- Legacy: meter_nightly.isx, job meter_detect, stage jn_meter, link open
tmp_self1 as (
  select t.meter_sk as old_meter_sk,
         t.meter_id as old_meter_id,
         t.tariff   as old_tariff,
         t.site     as old_site,
         t.from_ts  as old_from_ts,
         t.to_ts    as old_to_ts,
         true       as in_table
  from core_dw.meter_hist t
  where t.to_ts = cast('9999-12-31 00:00:00' as timestamp)
),
-- Lookup and compare: each source row beside the current row of its key, and the action to take.
-- Legacy: meter_nightly.isx, job meter_detect, stage jn_meter, link open
-- Legacy: meter_nightly.isx, job meter_detect, stage xfm_delta, link differing
--   new:     the key has no current row
--   keep:    the current row stays
--   change:  it is closed and gets a successor
--   correct: it has the same start as its successor would, as in a rerun, and is replaced in place
tmp_main as (
  select n.new_meter_id, n.new_tariff, n.new_site, n.new_src_tariff, n.new_src_site, n.in_source, o.old_meter_sk, o.old_meter_id,
         o.old_tariff, o.old_site, o.old_from_ts, o.old_to_ts,
         case
           when o.in_table is null then 'new'
           when n.in_source is null then 'keep'
           when n.new_src_tariff <> o.old_tariff or n.new_src_site <> coalesce(o.old_site, '?')
             then case
               when cast(case when '${hivevar:pcutoff}' <> '' then '${hivevar:pcutoff}' end as timestamp) = o.old_from_ts
                 then 'correct'
               else 'change'
             end
           else 'keep'
         end as action
  from tmp_new n
  full outer join tmp_self1 o on n.new_meter_id <=> o.old_meter_id
),
-- Compare: the keys whose current row ends tonight.
-- Legacy: meter_nightly.isx, job meter_detect, stage xfm_delta, link differing
tmp_change as (
  select m.new_meter_id, m.new_tariff, m.new_site, m.new_src_tariff, m.new_src_site, m.old_meter_sk, m.old_meter_id, m.old_tariff,
         m.old_site, m.old_from_ts, m.old_to_ts, m.action
  from tmp_main m
  where m.action = 'change'
),
-- Compare: the source rows that have no current row.
-- Legacy: meter_nightly.isx, job meter_apply, stage add_new, link keyed
tmp_exists_no as (
  select m.new_meter_id, m.new_tariff, m.new_site, m.new_src_tariff, m.new_src_site
  from tmp_main m
  where m.action = 'new'
),
-- Insert: the first version of each new key. Generated keys continue from the highest in the table.
-- Legacy: meter_nightly.isx, job meter_apply, stage add_new, link keyed
tmp_exists_no_ins as (
  select cast(b.highest_key + row_number() over (order by e.new_meter_id nulls first) as bigint) as meter_sk,
         cast(e.new_meter_id as string)           as meter_id,
         cast(e.new_tariff as string)             as tariff,
         cast(e.new_site as string)               as site,
         cast(case when '${hivevar:pcutoff}' <> '' then '${hivevar:pcutoff}' end as timestamp) as from_ts,
         cast('9999-12-31 00:00:00' as timestamp) as to_ts
  from tmp_exists_no e
  cross join core_dw.meter_hist__before b
),
-- Update: the rows that are closed tonight.
-- Legacy: meter_nightly.isx, job meter_apply, stage close_old, link closing
tmp_change_update as (
  select c.old_meter_sk as meter_sk,
         c.old_meter_id as meter_id,
         c.old_tariff   as tariff,
         c.old_site     as site,
         c.old_from_ts  as from_ts,
         case
           when cast(case when '${hivevar:pcutoff}' <> '' then '${hivevar:pcutoff}' end as timestamp) < c.old_from_ts
             then c.old_from_ts
           else cast(case when '${hivevar:pcutoff}' <> '' then '${hivevar:pcutoff}' end as timestamp)
         end            as to_ts
  from tmp_change c
),
-- Insert: the successors of the closed rows. Their generated keys follow those of the new keys.
-- Legacy: meter_nightly.isx, job meter_apply, stage add_new, link keyed
tmp_change_ins as (
  select cast(b.highest_key + (e.key_count + row_number() over (order by c.old_meter_id nulls first)) as bigint) as meter_sk,
         cast(c.new_meter_id as string)           as meter_id,
         cast(c.new_tariff as string)             as tariff,
         cast(c.new_site as string)               as site,
         cast(case when '${hivevar:pcutoff}' <> '' then '${hivevar:pcutoff}' end as timestamp) as from_ts,
         cast('9999-12-31 00:00:00' as timestamp) as to_ts
  from tmp_change c
  cross join core_dw.meter_hist__before b
  cross join (select count(*) as key_count from tmp_exists_no x) e
),
-- Update: the rows that were closed before tonight, and the current rows that stay open.
-- Legacy: meter_nightly.isx, job meter_apply, stage close_old, link closing
tmp_his as (
  select t.meter_sk, t.meter_id, t.tariff, t.site, t.from_ts, t.to_ts
  from core_dw.meter_hist t
  where not coalesce(t.to_ts = cast('9999-12-31 00:00:00' as timestamp), false)
  union all
  select m.old_meter_sk as meter_sk,
         m.old_meter_id as meter_id,
         case when m.action = 'correct' then cast(m.new_tariff as string) else m.old_tariff end as tariff,
         case when m.action = 'correct' then cast(m.new_site as string) else m.old_site end as site,
         m.old_from_ts  as from_ts,
         m.old_to_ts    as to_ts
  from tmp_main m
  where m.action in ('keep', 'correct')
)
insert overwrite table core_dw.meter_hist_tmp
select t.meter_sk, t.meter_id, t.tariff, t.site, t.from_ts, t.to_ts from tmp_his t
union all
select t.meter_sk, t.meter_id, t.tariff, t.site, t.from_ts, t.to_ts
from tmp_change_update t
union all
select t.meter_sk, t.meter_id, t.tariff, t.site, t.from_ts, t.to_ts
from tmp_change_ins t
union all
select t.meter_sk, t.meter_id, t.tariff, t.site, t.from_ts, t.to_ts
from tmp_exists_no_ins t;

-- ================================================================================================================
-- Guards on the result. core_dw.meter_hist has not been changed yet.
-- ================================================================================================================
-- Surrogate keys are checked 32 at a time, so that the history is not shuffled. Each key adds one bit to a sum,
-- and a repeated key leaves fewer bits than rows.
drop table if exists core_dw.meter_hist__after;
create temporary table core_dw.meter_hist__after stored as parquet as
select case
         when staged.null_starts > tbl.null_starts
           then concat('STOP null-start: ', staged.null_starts - tbl.null_starts, ' new rows have no from_ts. Mend the source.')
         when twice_current.found > 0
           then concat('STOP two-current-rows: ', twice_current.found, ' keys would have more than one current row, such as (',
             twice_current.example, '). Run check.hql and mend the rows that it lists.')
         when bad_keys.found > 0
           then concat('STOP duplicate-surrogate-key: a value of meter_sk would be repeated or NULL, at or just above ',
             bad_keys.example, '. Run check.hql and mend the rows that it lists. If it lists none, see whether the type of the ',
             'column has run out of numbers.')
         when staged.row_count < tbl.kept_rows
           then concat('STOP history-shrinks: core_dw.meter_hist_tmp has ', staged.row_count, ' rows, fewer than the ',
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
       end                as verdict,
       concat_ws('', cast(cast('${hivevar:run_ts}' as timestamp) as string), ' pcutoff=', '${hivevar:pcutoff}') as run,
       tbl.row_count      as rows_before,
       tbl.fingerprint    as fingerprint_before,
       staged.row_count   as rows_after,
       staged.fingerprint as fingerprint_after
from (
  select count(*)                                      as row_count,
         concat(count(*), '/', coalesce(sum(hash(t.meter_sk, t.from_ts, t.to_ts)), 0)) as fingerprint,
         count(case when t.to_ts = cast('9999-12-31 00:00:00' as timestamp) then 1 end) as current_rows,
         count(case when t.from_ts is null then 1 end) as null_starts,
         count(case when t.to_ts < t.from_ts and t.to_ts <> cast('9999-12-31 00:00:00' as timestamp) then 1 end) as reversed_rows
  from core_dw.meter_hist_tmp t
) staged
cross join core_dw.meter_hist__before tbl
cross join (
  select count(*)        as found,
         min(k.key_text) as example
  from (
    select coalesce(cast(t.meter_id as string), 'NULL') as key_text
    from core_dw.meter_hist_tmp t
    where t.to_ts = cast('9999-12-31 00:00:00' as timestamp)
    group by t.meter_id
    having count(*) > 1
  ) k
) twice_current
cross join (
  select count(*)        as found,
         min(k.key_text) as example
  from (
    select coalesce(cast(min(t.meter_sk) as string), 'NULL') as key_text
    from core_dw.meter_hist_tmp t
    group by shiftright(cast(t.meter_sk as bigint), 5)
    having not (count(*) <=> length(translate(bin(sum(shiftleft(1L, cast(cast(t.meter_sk as bigint) & 31 as int)))), '0', '')))
  ) k
) bad_keys;

select g.verdict from core_dw.meter_hist__after g;

-- Stop here unless the verdict is ok. The seal records that the tmp table is whole, and may be published.
insert overwrite table core_dw.meter_hist_tmp_seal
select g.run, g.rows_before, g.fingerprint_before, g.rows_after, g.fingerprint_after, cast(null as boolean),
       cast(null as decimal(38,0))
from core_dw.meter_hist__after g
where assert_true(g.verdict = 'ok') is null;

-- ================================================================================================================
-- Publish. If this statement dies, run publish.hql.
-- ================================================================================================================
reset hive.stats.column.autogather;
insert overwrite table core_dw.meter_hist
select t.meter_sk, t.meter_id, t.tariff, t.site, t.from_ts, t.to_ts
from core_dw.meter_hist_tmp t;
