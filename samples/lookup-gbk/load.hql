-- The nightly SCD type 2 load of edw.dim_store. Run ddl.hql once before the first.
-- Written by scd2hive from dim_store_scd2.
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
-- Legacy: dim_store_scd2.dsx:1007, job dim_store_scd2, stage own_stores, link own
-- Legacy: dim_store_scd2.dsx:580, job dim_store_scd2, stage franchises, link franchised
-- Legacy: dim_store_scd2.dsx:902, job dim_store_scd2, stage online_shops, link online
drop table if exists edw.dim_store__new;
create temporary table edw.dim_store__new stored as parquet as
select case when src.store_no <> '' then src.store_no end     as store_no,
       case when src.store_name <> '' then src.store_name end as store_name,
       src.channel,
       case when src.region <> '' then src.region end         as region
from (
  select cast(own_store.store_no as string)   as store_no,
         cast(own_store.store_name as string) as store_name,
-- Text below: 直营
         '\u76F4\u8425'                       as channel,
         cast(own_store.region as string)     as region
  from pos.own_store own_store
-- Text below: 筹建
  where case when cast(own_store.status as string) <> '' then cast(own_store.status as string) end <> '\u7B79\u5EFA'
  union all
  select cast(franchise.shop_code as string) as store_no,
         cast(franchise.shop_name as string) as store_name,
-- Text below: 加盟
         '\u52A0\u76DF'                      as channel,
         cast(franchise.province as string)  as region
  from pos.franchise franchise
  union all
  select cast(online_shop.shop_id as string) as store_no,
         cast(online_shop.title as string)   as store_name,
-- Text below: 網店
         '\u7DB2\u5E97'                      as channel,
-- Text below: 全国
         '\u5168\u56FD'                      as region
  from pos.online_shop online_shop
  where online_shop.is_test = 0
) src;

-- ================================================================================================================
-- Guards on the hivevars, the table and the source. Nothing has been changed yet.
-- ================================================================================================================
-- Hive writes by position. The probe puts a row of numbered values under the real columns, to see where each name
-- is.
drop table if exists edw.dim_store__before;
create temporary table edw.dim_store__before stored as parquet as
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
           then concat('STOP unfinished-publish: edw.dim_store has ', tbl.row_count, ' rows, but the run of ', seal.run, ' made ',
             seal.rows_after, '. Run publish.hql, which restores them from edw.dim_store_tmp. Only if the rows were removed on ',
             'purpose, truncate edw.dim_store_tmp_seal instead.')
         when probe.tables_in_order <> 2
           then concat('STOP column-order: the columns of edw.dim_store or edw.dim_store_tmp are not in the order of ',
             'ddl.hql. Translate the job again with the real definition, or rebuild the table.')
         when tbl.row_count = 0 and lower('${hivevar:first_load}') <> 'true'
           then concat('STOP empty-table: edw.dim_store is empty. Import or restore its history, or pass --hivevar ',
             'first_load=true if it has none.')
         when tbl.row_count > 0 and tbl.any_current = 0
           then concat('STOP no-current-rows: none of the ', tbl.row_count,
             ' rows of edw.dim_store is current. See whether the import kept the open end and the flag.')
         when tbl.newest_start > date_sub(cast(cast('${hivevar:run_ts}' as timestamp) as date), 1)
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
         concat(count(*), '/', coalesce(sum(hash(t.store_sk, t.start_dt, t.is_current)), 0)) as fingerprint,
         count(*)                                                         as kept_rows,
         count(case when t.is_current = 1 then 1 end)                     as current_rows,
         count(case when t.start_dt is null then 1 end)                   as null_starts,
         count(case when t.end_dt < t.start_dt and t.end_dt <> cast('9999-12-31' as date) then 1 end) as reversed_rows,
         cast(greatest(coalesce(max(t.store_sk), 0), 0) as decimal(38,0)) as highest_key,
         count(case when t.is_current = 1 then 1 end)                     as any_current,
         max(t.start_dt)                                                  as newest_start
  from edw.dim_store t
) tbl
cross join (
  select max(s.run)                as run,
         max(s.rows_before)        as rows_before,
         max(s.fingerprint_before) as fingerprint_before,
         max(s.rows_after)         as rows_after,
         max(s.fingerprint_after)  as fingerprint_after
  from edw.dim_store_tmp_seal s
) seal
cross join (
  select count(*) as any_rows
  from (select 1 as one from edw.dim_store_tmp t limit 1) k
) staged
cross join (
  select count(*) as tables_in_order
  from (
    select t.store_sk, t.store_no, t.store_name, t.channel, t.region, t.start_dt, t.end_dt, t.is_current, t.loaded_at, t.changed_at
    from (
      select t.* from edw.dim_store t where false
      union all
      select 1, '2', '3', '4', '5', cast('2000-01-06' as date), cast('2000-01-07' as date), 8, cast('2000-01-09' as timestamp),
             cast('2000-01-10' as timestamp)
    ) t
    union all
    select t.store_sk, t.store_no, t.store_name, t.channel, t.region, t.start_dt, t.end_dt, t.is_current, t.loaded_at, t.changed_at
    from (
      select t.* from edw.dim_store_tmp t where false
      union all
      select 1, '2', '3', '4', '5', cast('2000-01-06' as date), cast('2000-01-07' as date), 8, cast('2000-01-09' as timestamp),
             cast('2000-01-10' as timestamp)
    ) t
  ) t
  where t.store_sk <=> 1
    and t.store_no <=> '2'
    and t.store_name <=> '3'
    and t.channel <=> '4'
    and t.region <=> '5'
    and t.start_dt <=> cast('2000-01-06' as date)
    and t.end_dt <=> cast('2000-01-07' as date)
    and t.is_current <=> 8
    and t.loaded_at <=> cast('2000-01-09' as timestamp)
    and t.changed_at <=> cast('2000-01-10' as timestamp)
) probe
cross join (
  select count(*)        as found,
         min(k.key_text) as example
  from (
    select coalesce(cast(t.store_no as string), 'NULL') as key_text
    from edw.dim_store__new t
    group by t.store_no
    having count(*) > 1
  ) k
) repeated;

select g.verdict from edw.dim_store__before g;
select assert_true(max(g.verdict) = 'ok') as passed from edw.dim_store__before g;

-- ================================================================================================================
-- Build the whole table anew in edw.dim_store_tmp.
-- ================================================================================================================
with
-- Source: the new data.
-- Legacy: dim_store_scd2.dsx:1007, job dim_store_scd2, stage own_stores, link own
-- Legacy: dim_store_scd2.dsx:580, job dim_store_scd2, stage franchises, link franchised
-- Legacy: dim_store_scd2.dsx:902, job dim_store_scd2, stage online_shops, link online
tmp_new as (
  select t.store_no   as new_store_no,
         t.store_name as new_store_name,
         t.channel    as new_channel,
         t.region     as new_region,
         true         as in_source
  from edw.dim_store__new t
),
-- Lookup: the current rows.
-- Legacy: dim_store_scd2.dsx:685, job dim_store_scd2, stage lkp_store, link known
tmp_self1 as (
  select t.store_sk   as old_store_sk,
         t.store_no   as old_store_no,
         t.store_name as old_store_name,
         t.channel    as old_channel,
         t.region     as old_region,
         t.start_dt   as old_start_dt,
         t.end_dt     as old_end_dt,
         t.is_current as old_is_current,
         t.loaded_at  as old_loaded_at,
         t.changed_at as old_changed_at,
         true         as in_table
  from edw.dim_store t
  where t.is_current = 1
),
-- Lookup and compare: each source row beside the current row of its key, and the action to take.
-- Legacy: dim_store_scd2.dsx:685, job dim_store_scd2, stage lkp_store, link known
-- Legacy: dim_store_scd2.dsx:1112, job dim_store_scd2, stage xfm_compare, link to_insert
--   new:     the key has no current row
--   keep:    the current row stays
--   change:  it is closed and gets a successor
--   correct: it has the same start as its successor would, as in a rerun, and is replaced in place
tmp_main as (
  select n.new_store_no, n.new_store_name, n.new_channel, n.new_region, n.in_source, o.old_store_sk, o.old_store_no,
         o.old_store_name, o.old_channel, o.old_region, o.old_start_dt, o.old_end_dt, o.old_is_current, o.old_loaded_at,
         o.old_changed_at,
         case
           when o.in_table is null then 'new'
           when n.in_source is null then 'keep'
           when coalesce(n.new_store_name, '') <> coalesce(o.old_store_name, '')
             or n.new_channel <> o.old_channel
             or coalesce(n.new_region, '') <> coalesce(o.old_region, '')
             then case
               when date_sub(cast(cast('${hivevar:run_ts}' as timestamp) as date), 1) = o.old_start_dt then 'correct'
               else 'change'
             end
           else 'keep'
         end as action
  from tmp_new n
  full outer join tmp_self1 o on n.new_store_no <=> o.old_store_no
),
-- Compare: the keys whose current row ends tonight.
-- Legacy: dim_store_scd2.dsx:1112, job dim_store_scd2, stage xfm_compare, link to_insert
tmp_change as (
  select m.new_store_no, m.new_store_name, m.new_channel, m.new_region, m.old_store_sk, m.old_store_no, m.old_store_name,
         m.old_channel, m.old_region, m.old_start_dt, m.old_end_dt, m.old_is_current, m.old_loaded_at, m.old_changed_at, m.action
  from tmp_main m
  where m.action = 'change'
),
-- Compare: the source rows that have no current row.
-- Legacy: dim_store_scd2.dsx:227, job dim_store_scd2, stage add_new, link to_insert
tmp_exists_no as (
  select m.new_store_no, m.new_store_name, m.new_channel, m.new_region
  from tmp_main m
  where m.action = 'new'
),
-- Insert: the first version of each new key. Generated keys continue from the highest in the table.
-- Legacy: dim_store_scd2.dsx:227, job dim_store_scd2, stage add_new, link to_insert
tmp_exists_no_ins as (
  select cast(b.highest_key + row_number() over (order by e.new_store_no nulls first) as bigint) as store_sk,
         cast(e.new_store_no as string)         as store_no,
         cast(e.new_store_name as string)       as store_name,
         cast(e.new_channel as string)          as channel,
         cast(e.new_region as string)           as region,
         date_sub(cast(cast('${hivevar:run_ts}' as timestamp) as date), 1) as start_dt,
         cast('9999-12-31' as date)             as end_dt,
         1                                      as is_current,
         cast('${hivevar:run_ts}' as timestamp) as loaded_at,
         cast('${hivevar:run_ts}' as timestamp) as changed_at
  from tmp_exists_no e
  cross join edw.dim_store__before b
),
-- Update: the rows that are closed tonight.
-- Legacy: dim_store_scd2.dsx:264, job dim_store_scd2, stage close_old, link to_update
tmp_change_update as (
  select c.old_store_sk                         as store_sk,
         c.old_store_no                         as store_no,
         c.old_store_name                       as store_name,
         c.old_channel                          as channel,
         c.old_region                           as region,
         c.old_start_dt                         as start_dt,
         case
           when date_sub(cast(cast('${hivevar:run_ts}' as timestamp) as date), 2) < c.old_start_dt then c.old_start_dt
           else date_sub(cast(cast('${hivevar:run_ts}' as timestamp) as date), 2)
         end                                    as end_dt,
         0                                      as is_current,
         c.old_loaded_at                        as loaded_at,
         cast('${hivevar:run_ts}' as timestamp) as changed_at
  from tmp_change c
),
-- Insert: the successors of the closed rows. Their generated keys follow those of the new keys.
-- Legacy: dim_store_scd2.dsx:227, job dim_store_scd2, stage add_new, link to_insert
tmp_change_ins as (
  select cast(b.highest_key + (e.key_count + row_number() over (order by c.old_store_no nulls first)) as bigint) as store_sk,
         cast(c.new_store_no as string)         as store_no,
         cast(c.new_store_name as string)       as store_name,
         cast(c.new_channel as string)          as channel,
         cast(c.new_region as string)           as region,
         date_sub(cast(cast('${hivevar:run_ts}' as timestamp) as date), 1) as start_dt,
         cast('9999-12-31' as date)             as end_dt,
         1                                      as is_current,
         cast('${hivevar:run_ts}' as timestamp) as loaded_at,
         cast('${hivevar:run_ts}' as timestamp) as changed_at
  from tmp_change c
  cross join edw.dim_store__before b
  cross join (select count(*) as key_count from tmp_exists_no x) e
),
-- Update: the rows that were closed before tonight, and the current rows that stay open.
-- Legacy: dim_store_scd2.dsx:264, job dim_store_scd2, stage close_old, link to_update
tmp_his as (
  select t.store_sk, t.store_no, t.store_name, t.channel, t.region, t.start_dt, t.end_dt, t.is_current, t.loaded_at, t.changed_at
  from edw.dim_store t
  where not coalesce(t.is_current = 1, false)
  union all
  select m.old_store_sk   as store_sk,
         m.old_store_no   as store_no,
         case when m.action = 'correct' then cast(m.new_store_name as string) else m.old_store_name end as store_name,
         case when m.action = 'correct' then cast(m.new_channel as string) else m.old_channel end as channel,
         case when m.action = 'correct' then cast(m.new_region as string) else m.old_region end as region,
         m.old_start_dt   as start_dt,
         m.old_end_dt     as end_dt,
         m.old_is_current as is_current,
         case when m.action = 'correct' then cast('${hivevar:run_ts}' as timestamp) else m.old_loaded_at end as loaded_at,
         case when m.action = 'correct' then cast('${hivevar:run_ts}' as timestamp) else m.old_changed_at end as changed_at
  from tmp_main m
  where m.action in ('keep', 'correct')
)
insert overwrite table edw.dim_store_tmp
select t.store_sk, t.store_no, t.store_name, t.channel, t.region, t.start_dt, t.end_dt, t.is_current, t.loaded_at, t.changed_at
from tmp_his t
union all
select t.store_sk, t.store_no, t.store_name, t.channel, t.region, t.start_dt, t.end_dt, t.is_current, t.loaded_at, t.changed_at
from tmp_change_update t
union all
select t.store_sk, t.store_no, t.store_name, t.channel, t.region, t.start_dt, t.end_dt, t.is_current, t.loaded_at, t.changed_at
from tmp_change_ins t
union all
select t.store_sk, t.store_no, t.store_name, t.channel, t.region, t.start_dt, t.end_dt, t.is_current, t.loaded_at, t.changed_at
from tmp_exists_no_ins t;

-- ================================================================================================================
-- Guards on the result. edw.dim_store has not been changed yet.
-- ================================================================================================================
-- Surrogate keys are checked 32 at a time, so that the history is not shuffled. Each key adds one bit to a sum,
-- and a repeated key leaves fewer bits than rows.
drop table if exists edw.dim_store__after;
create temporary table edw.dim_store__after stored as parquet as
select case
         when staged.null_starts > tbl.null_starts
           then concat('STOP null-start: ', staged.null_starts - tbl.null_starts, ' new rows have no start_dt. Mend the source.')
         when twice_current.found > 0
           then concat('STOP two-current-rows: ', twice_current.found, ' keys would have more than one current row, such as (',
             twice_current.example, '). Run check.hql and mend the rows that it lists.')
         when bad_keys.found > 0
           then concat('STOP duplicate-surrogate-key: a value of store_sk would be repeated or NULL, at or just above ',
             bad_keys.example, '. Run check.hql and mend the rows that it lists. If it lists none, see whether the type of the ',
             'column has run out of numbers.')
         when staged.row_count < tbl.kept_rows
           then concat('STOP history-shrinks: edw.dim_store_tmp has ', staged.row_count, ' rows, fewer than the ', tbl.kept_rows,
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
       end                                                    as verdict,
       cast(cast('${hivevar:run_ts}' as timestamp) as string) as run,
       tbl.row_count                                          as rows_before,
       tbl.fingerprint                                        as fingerprint_before,
       staged.row_count                                       as rows_after,
       staged.fingerprint                                     as fingerprint_after
from (
  select count(*)                                       as row_count,
         concat(count(*), '/', coalesce(sum(hash(t.store_sk, t.start_dt, t.is_current)), 0)) as fingerprint,
         count(case when t.is_current = 1 then 1 end)   as current_rows,
         count(case when t.start_dt is null then 1 end) as null_starts,
         count(case when t.end_dt < t.start_dt and t.end_dt <> cast('9999-12-31' as date) then 1 end) as reversed_rows
  from edw.dim_store_tmp t
) staged
cross join edw.dim_store__before tbl
cross join (
  select count(*)        as found,
         min(k.key_text) as example
  from (
    select coalesce(cast(t.store_no as string), 'NULL') as key_text
    from edw.dim_store_tmp t
    where t.is_current = 1
    group by t.store_no
    having count(*) > 1
  ) k
) twice_current
cross join (
  select count(*)        as found,
         min(k.key_text) as example
  from (
    select coalesce(cast(min(t.store_sk) as string), 'NULL') as key_text
    from edw.dim_store_tmp t
    group by shiftright(cast(t.store_sk as bigint), 5)
    having not (count(*) <=> length(translate(bin(sum(shiftleft(1L, cast(cast(t.store_sk as bigint) & 31 as int)))), '0', '')))
  ) k
) bad_keys;

select g.verdict from edw.dim_store__after g;

-- Stop here unless the verdict is ok. The seal records that the tmp table is whole, and may be published.
insert overwrite table edw.dim_store_tmp_seal
select g.run, g.rows_before, g.fingerprint_before, g.rows_after, g.fingerprint_after, cast(null as boolean),
       cast(null as decimal(38,0))
from edw.dim_store__after g
where assert_true(g.verdict = 'ok') is null;

-- ================================================================================================================
-- Publish. If this statement dies, run publish.hql.
-- ================================================================================================================
reset hive.stats.column.autogather;
insert overwrite table edw.dim_store
select t.store_sk, t.store_no, t.store_name, t.channel, t.region, t.start_dt, t.end_dt, t.is_current, t.loaded_at, t.changed_at
from edw.dim_store_tmp t;
