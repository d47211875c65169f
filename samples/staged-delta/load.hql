-- The nightly SCD type 2 load of sales.dim_price. Run ddl.hql once before the first.
-- Written by scd2hive from load_prices.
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
-- Legacy: INSERT at load_prices.sql:7
drop table if exists sales.dim_price__new;
create temporary table sales.dim_price__new stored as parquet as
select case when src.item_code <> '' then src.item_code end as sku,
       case when src.market <> '' then src.market end       as market,
       src.net_price                                        as list_price,
       case when g.group_name <> '' then g.group_name end   as category
from erp.price_list src
left join erp.item_group g on g.group_id = src.group_id;

-- ================================================================================================================
-- Guards on the hivevars, the table and the source. Nothing has been changed yet.
-- ================================================================================================================
-- Hive writes by position. The probe puts a row of numbered values under the real columns, to see where each name
-- is.
drop table if exists sales.dim_price__before;
create temporary table sales.dim_price__before stored as parquet as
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
           then concat('STOP unfinished-publish: sales.dim_price has ', tbl.row_count, ' rows, but the run of ', seal.run, ' made ',
             seal.rows_after, '. Run publish.hql, which restores them from sales.dim_price_tmp. Only if the rows were removed on ',
             'purpose, truncate sales.dim_price_tmp_seal instead.')
         when probe.tables_in_order <> 2
           then concat('STOP column-order: the columns of sales.dim_price or sales.dim_price_tmp are not in the order of ',
             'ddl.hql. Translate the job again with the real definition, or rebuild the table.')
         when tbl.row_count = 0 and lower('${hivevar:first_load}') <> 'true'
           then concat('STOP empty-table: sales.dim_price is empty. Import or restore its history, or pass --hivevar ',
             'first_load=true if it has none.')
         when tbl.row_count > 0 and tbl.any_current = 0
           then concat('STOP no-current-rows: none of the ', tbl.row_count,
             ' rows of sales.dim_price is current. See whether the import kept the open end and the flag.')
         when tbl.newest_start > cast(cast(cast('${hivevar:run_ts}' as timestamp) as date) as timestamp)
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
       tbl.row_count, tbl.fingerprint, tbl.kept_rows, tbl.current_rows, tbl.null_starts, tbl.reversed_rows, tbl.highest_key,
       coalesce(seal.run = cast(cast('${hivevar:run_ts}' as timestamp) as string)
           and (tbl.fingerprint = seal.fingerprint_after or (tbl.fingerprint = seal.fingerprint_before and seal.is_rerun)), false) as is_rerun,
       case
         when seal.run = cast(cast('${hivevar:run_ts}' as timestamp) as string)
           and (tbl.fingerprint = seal.fingerprint_after or (tbl.fingerprint = seal.fingerprint_before and seal.is_rerun))
           then seal.highest_before_run
         else tbl.highest_key
       end as highest_before_run
from (
  select count(*)                                         as row_count,
         concat(count(*), '/', coalesce(sum(hash(t.price_key, t.valid_from, t.valid_to)), 0)) as fingerprint,
         count(*)                                         as kept_rows,
         count(case when t.valid_to = cast('9999-12-31 00:00:00' as timestamp) then 1 end) as current_rows,
         count(case when t.valid_from is null then 1 end) as null_starts,
         count(case when t.valid_to < t.valid_from and t.valid_to <> cast('9999-12-31 00:00:00' as timestamp) then 1 end) as reversed_rows,
         cast(greatest(coalesce(max(t.price_key), 0), 0) as decimal(38,0)) as highest_key,
         count(case when t.valid_to = cast('9999-12-31 00:00:00' as timestamp) then 1 end) as any_current,
         max(t.valid_from)                                as newest_start
  from sales.dim_price t
) tbl
cross join (
  select max(s.run)                as run,
         max(s.rows_before)        as rows_before,
         max(s.fingerprint_before) as fingerprint_before,
         max(s.rows_after)         as rows_after,
         max(s.fingerprint_after)  as fingerprint_after,
         max(s.is_rerun)           as is_rerun,
         max(s.highest_before_run) as highest_before_run
  from sales.dim_price_tmp_seal s
) seal
cross join (
  select count(*) as any_rows
  from (select 1 as one from sales.dim_price_tmp t limit 1) k
) staged
cross join (
  select count(*) as tables_in_order
  from (
    select t.price_key, t.sku, t.market, t.list_price, t.category, t.valid_from, t.valid_to
    from (
      select t.* from sales.dim_price t where false
      union all
      select 1, '2', '3', 4BD, '5', cast('2000-01-06' as timestamp), cast('2000-01-07' as timestamp)
    ) t
    union all
    select t.price_key, t.sku, t.market, t.list_price, t.category, t.valid_from, t.valid_to
    from (
      select t.* from sales.dim_price_tmp t where false
      union all
      select 1, '2', '3', 4BD, '5', cast('2000-01-06' as timestamp), cast('2000-01-07' as timestamp)
    ) t
  ) t
  where t.price_key <=> 1
    and t.sku <=> '2'
    and t.market <=> '3'
    and t.list_price <=> 4BD
    and t.category <=> '5'
    and t.valid_from <=> cast('2000-01-06' as timestamp)
    and t.valid_to <=> cast('2000-01-07' as timestamp)
) probe
cross join (
  select count(*)        as found,
         min(k.key_text) as example
  from (
    select concat_ws(', ', coalesce(cast(t.sku as string), 'NULL'), coalesce(cast(t.market as string), 'NULL')) as key_text
    from sales.dim_price__new t
    group by t.sku, t.market
    having count(*) > 1
  ) k
) repeated;

select g.verdict from sales.dim_price__before g;
select assert_true(max(g.verdict) = 'ok') as passed from sales.dim_price__before g;

-- ================================================================================================================
-- Build the whole table anew in sales.dim_price_tmp.
-- ================================================================================================================
with
-- Source: the new data.
-- Legacy: INSERT at load_prices.sql:7
tmp_new as (
  select t.sku        as new_sku,
         t.market     as new_market,
         t.list_price as new_list_price,
         t.category   as new_category,
         true         as in_source
  from sales.dim_price__new t
),
-- Lookup: the current rows.
-- Legacy: INSERT at load_prices.sql:7
tmp_self1 as (
  select t.price_key  as old_price_key,
         t.sku        as old_sku,
         t.market     as old_market,
         t.list_price as old_list_price,
         t.category   as old_category,
         t.valid_from as old_valid_from,
         t.valid_to   as old_valid_to,
         true         as in_table,
         b.highest_before_run
  from sales.dim_price t
  cross join sales.dim_price__before b
  where t.valid_to = cast('9999-12-31 00:00:00' as timestamp)
),
-- Lookup and compare: each source row beside the current row of its key, and the action to take.
-- Legacy: INSERT at load_prices.sql:7
--   new:     the key has no current row
--   keep:    the current row stays
--   change:  it is closed and gets a successor
--   correct: it has the same start as its successor would, as in a rerun, and is replaced in place
tmp_main as (
  select n.new_sku, n.new_market, n.new_list_price, n.new_category, n.in_source, o.old_price_key, o.old_sku, o.old_market,
         o.old_list_price, o.old_category, o.old_valid_from, o.old_valid_to,
         case
           when o.in_table is null then 'new'
           when n.in_source is null then 'keep'
           when not (n.new_list_price <=> o.old_list_price) or not (n.new_category <=> o.old_category)
             then case
               when cast(cast(cast('${hivevar:run_ts}' as timestamp) as date) as timestamp) = o.old_valid_from
                 or cast(o.old_price_key as decimal(38,0)) > o.highest_before_run
                 then 'correct'
               else 'change'
             end
           else 'keep'
         end as action
  from tmp_new n
  full outer join tmp_self1 o on n.new_sku <=> o.old_sku and n.new_market <=> o.old_market
),
-- Compare: the keys whose current row ends tonight.
-- Legacy: INSERT at load_prices.sql:7
tmp_change as (
  select m.new_sku, m.new_market, m.new_list_price, m.new_category, m.old_price_key, m.old_sku, m.old_market, m.old_list_price,
         m.old_category, m.old_valid_from, m.old_valid_to, m.action
  from tmp_main m
  where m.action = 'change'
),
-- Compare: the source rows that have no current row.
-- Legacy: MERGE at load_prices.sql:29
tmp_exists_no as (
  select m.new_sku, m.new_market, m.new_list_price, m.new_category
  from tmp_main m
  where m.action = 'new'
),
-- Insert: the first version of each new key. Generated keys continue from the highest in the table.
-- Legacy: MERGE at load_prices.sql:29
tmp_exists_no_ins as (
  select cast(b.highest_key + row_number() over (order by e.new_sku nulls first, e.new_market nulls first) as bigint) as price_key,
         cast(e.new_sku as string)                as sku,
         cast(e.new_market as string)             as market,
         cast(e.new_list_price as decimal(10,2))  as list_price,
         cast(e.new_category as string)           as category,
         cast('1900-01-01 00:00:00' as timestamp) as valid_from,
         cast('9999-12-31 00:00:00' as timestamp) as valid_to
  from tmp_exists_no e
  cross join sales.dim_price__before b
),
-- Update: the rows that are closed tonight.
-- Legacy: MERGE at load_prices.sql:29
tmp_change_update as (
  select c.old_price_key  as price_key,
         c.old_sku        as sku,
         c.old_market     as market,
         c.old_list_price as list_price,
         c.old_category   as category,
         c.old_valid_from as valid_from,
         case
           when cast(cast(cast('${hivevar:run_ts}' as timestamp) as date) as timestamp) < c.old_valid_from then c.old_valid_from
           else cast(cast(cast('${hivevar:run_ts}' as timestamp) as date) as timestamp)
         end              as valid_to
  from tmp_change c
),
-- Insert: the successors of the closed rows. Their generated keys follow those of the new keys.
-- Legacy: MERGE at load_prices.sql:29
tmp_change_ins as (
  select cast(b.highest_key + (e.key_count + row_number() over (order by c.old_sku nulls first, c.old_market nulls first)) as bigint) as price_key,
         cast(c.new_sku as string)                as sku,
         cast(c.new_market as string)             as market,
         cast(c.new_list_price as decimal(10,2))  as list_price,
         cast(c.new_category as string)           as category,
         cast(cast(cast('${hivevar:run_ts}' as timestamp) as date) as timestamp) as valid_from,
         cast('9999-12-31 00:00:00' as timestamp) as valid_to
  from tmp_change c
  cross join sales.dim_price__before b
  cross join (select count(*) as key_count from tmp_exists_no x) e
),
-- Update: the rows that were closed before tonight, and the current rows that stay open.
-- Legacy: MERGE at load_prices.sql:29
tmp_his as (
  select t.price_key, t.sku, t.market, t.list_price, t.category, t.valid_from, t.valid_to
  from sales.dim_price t
  where not coalesce(t.valid_to = cast('9999-12-31 00:00:00' as timestamp), false)
  union all
  select m.old_price_key  as price_key,
         m.old_sku        as sku,
         m.old_market     as market,
         case when m.action = 'correct' then cast(m.new_list_price as decimal(10,2)) else m.old_list_price end as list_price,
         case when m.action = 'correct' then cast(m.new_category as string) else m.old_category end as category,
         m.old_valid_from as valid_from,
         m.old_valid_to   as valid_to
  from tmp_main m
  where m.action in ('keep', 'correct')
)
insert overwrite table sales.dim_price_tmp
select t.price_key, t.sku, t.market, t.list_price, t.category, t.valid_from, t.valid_to
from tmp_his t
union all
select t.price_key, t.sku, t.market, t.list_price, t.category, t.valid_from, t.valid_to
from tmp_change_update t
union all
select t.price_key, t.sku, t.market, t.list_price, t.category, t.valid_from, t.valid_to
from tmp_change_ins t
union all
select t.price_key, t.sku, t.market, t.list_price, t.category, t.valid_from, t.valid_to
from tmp_exists_no_ins t;

-- ================================================================================================================
-- Guards on the result. sales.dim_price has not been changed yet.
-- ================================================================================================================
-- Surrogate keys are checked 32 at a time, so that the history is not shuffled. Each key adds one bit to a sum,
-- and a repeated key leaves fewer bits than rows.
drop table if exists sales.dim_price__after;
create temporary table sales.dim_price__after stored as parquet as
select case
         when staged.null_starts > tbl.null_starts
           then concat('STOP null-start: ', staged.null_starts - tbl.null_starts, ' new rows have no valid_from. Mend the source.')
         when twice_current.found > 0
           then concat('STOP two-current-rows: ', twice_current.found, ' keys would have more than one current row, such as (',
             twice_current.example, '). Run check.hql and mend the rows that it lists.')
         when bad_keys.found > 0
           then concat('STOP duplicate-surrogate-key: a value of price_key would be repeated or NULL, at or just above ',
             bad_keys.example, '. Run check.hql and mend the rows that it lists. If it lists none, see whether the type of the ',
             'column has run out of numbers.')
         when staged.row_count < tbl.kept_rows
           then concat('STOP history-shrinks: sales.dim_price_tmp has ', staged.row_count, ' rows, fewer than the ', tbl.kept_rows,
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
       staged.fingerprint                                     as fingerprint_after,
       tbl.is_rerun, tbl.highest_before_run
from (
  select count(*)                                         as row_count,
         concat(count(*), '/', coalesce(sum(hash(t.price_key, t.valid_from, t.valid_to)), 0)) as fingerprint,
         count(case when t.valid_to = cast('9999-12-31 00:00:00' as timestamp) then 1 end) as current_rows,
         count(case when t.valid_from is null then 1 end) as null_starts,
         count(case when t.valid_to < t.valid_from and t.valid_to <> cast('9999-12-31 00:00:00' as timestamp) then 1 end) as reversed_rows
  from sales.dim_price_tmp t
) staged
cross join sales.dim_price__before tbl
cross join (
  select count(*)        as found,
         min(k.key_text) as example
  from (
    select concat_ws(', ', coalesce(cast(t.sku as string), 'NULL'), coalesce(cast(t.market as string), 'NULL')) as key_text
    from sales.dim_price_tmp t
    where t.valid_to = cast('9999-12-31 00:00:00' as timestamp)
    group by t.sku, t.market
    having count(*) > 1
  ) k
) twice_current
cross join (
  select count(*)        as found,
         min(k.key_text) as example
  from (
    select coalesce(cast(min(t.price_key) as string), 'NULL') as key_text
    from sales.dim_price_tmp t
    group by shiftright(cast(t.price_key as bigint), 5)
    having not (count(*) <=> length(translate(bin(sum(shiftleft(1L, cast(cast(t.price_key as bigint) & 31 as int)))), '0', '')))
  ) k
) bad_keys;

select g.verdict from sales.dim_price__after g;

-- Stop here unless the verdict is ok. The seal records that the tmp table is whole, and may be published.
insert overwrite table sales.dim_price_tmp_seal
select g.run, g.rows_before, g.fingerprint_before, g.rows_after, g.fingerprint_after, g.is_rerun, g.highest_before_run
from sales.dim_price__after g
where assert_true(g.verdict = 'ok') is null;

-- ================================================================================================================
-- Publish. If this statement dies, run publish.hql.
-- ================================================================================================================
reset hive.stats.column.autogather;
insert overwrite table sales.dim_price
select t.price_key, t.sku, t.market, t.list_price, t.category, t.valid_from, t.valid_to
from sales.dim_price_tmp t;
