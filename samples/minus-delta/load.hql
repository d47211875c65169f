-- The nightly SCD type 2 load of proc_dw.dim_supplier. Run ddl.hql once before the first.
-- Written by scd2hive from load_suppliers.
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
-- Legacy: INSERT at load_suppliers.sql:7
drop table if exists proc_dw.dim_supplier__new;
create temporary table proc_dw.dim_supplier__new stored as parquet as
select distinct src.supplier_id,
                case when src.supplier_name <> '' then src.supplier_name end as supplier_name,
                case when src.country <> '' then src.country end             as country,
                src.payment_days
from proc_stg.supplier src;

-- ================================================================================================================
-- Guards on the hivevars, the table and the source. Nothing has been changed yet.
-- ================================================================================================================
-- Hive writes by position. The probe puts a row of numbered values under the real columns, to see where each name
-- is.
drop table if exists proc_dw.dim_supplier__before;
create temporary table proc_dw.dim_supplier__before stored as parquet as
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
           then concat('STOP unfinished-publish: proc_dw.dim_supplier has ', tbl.row_count, ' rows, but the run of ', seal.run,
             ' made ', seal.rows_after,
             '. Run publish.hql, which restores them from proc_dw.dim_supplier_tmp. Only if the rows were ',
             'removed on purpose, truncate proc_dw.dim_supplier_tmp_seal instead.')
         when probe.tables_in_order <> 2
           then concat('STOP column-order: the columns of proc_dw.dim_supplier or proc_dw.dim_supplier_tmp are not in the ',
             'order of ddl.hql. Translate the job again with the real definition, or rebuild the table.')
         when tbl.row_count = 0 and lower('${hivevar:first_load}') <> 'true'
           then concat('STOP empty-table: proc_dw.dim_supplier is empty. Import or restore its history, or pass --hivevar ',
             'first_load=true if it has none.')
         when tbl.row_count > 0 and tbl.any_current = 0
           then concat('STOP no-current-rows: none of the ', tbl.row_count,
             ' rows of proc_dw.dim_supplier is current. See whether the import kept the open end and the flag.')
         when tbl.newest_start > cast(cast(cast('${hivevar:run_ts}' as timestamp) as date) as timestamp)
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
       tbl.row_count, tbl.fingerprint, tbl.kept_rows, tbl.current_rows, tbl.null_starts, tbl.reversed_rows, tbl.highest_key
from (
  select count(*)                                             as row_count,
         concat(count(*), '/', coalesce(sum(hash(t.supplier_key, t.eff_date, t.row_status)), 0)) as fingerprint,
         count(*)                                             as kept_rows,
         count(case when t.row_status = 'CURRENT' then 1 end) as current_rows,
         count(case when t.eff_date is null then 1 end)       as null_starts,
         count(case when t.exp_date < t.eff_date and t.exp_date <> cast('9999-12-31 00:00:00' as timestamp) then 1 end) as reversed_rows,
         cast(greatest(coalesce(max(t.supplier_key), 0), 0) as decimal(38,0)) as highest_key,
         count(case when t.row_status = 'CURRENT' then 1 end) as any_current,
         max(t.eff_date)                                      as newest_start
  from proc_dw.dim_supplier t
) tbl
cross join (
  select max(s.run)                as run,
         max(s.rows_before)        as rows_before,
         max(s.fingerprint_before) as fingerprint_before,
         max(s.rows_after)         as rows_after,
         max(s.fingerprint_after)  as fingerprint_after
  from proc_dw.dim_supplier_tmp_seal s
) seal
cross join (
  select count(*) as any_rows
  from (select 1 as one from proc_dw.dim_supplier_tmp t limit 1) k
) staged
cross join (
  select count(*) as tables_in_order
  from (
    select t.supplier_key, t.supplier_id, t.supplier_name, t.country, t.payment_days, t.eff_date, t.exp_date, t.row_status
    from (
      select t.* from proc_dw.dim_supplier t where false
      union all
      select 1, 2, '3', '4', 5, cast('2000-01-06' as timestamp), cast('2000-01-07' as timestamp), '8'
    ) t
    union all
    select t.supplier_key, t.supplier_id, t.supplier_name, t.country, t.payment_days, t.eff_date, t.exp_date, t.row_status
    from (
      select t.* from proc_dw.dim_supplier_tmp t where false
      union all
      select 1, 2, '3', '4', 5, cast('2000-01-06' as timestamp), cast('2000-01-07' as timestamp), '8'
    ) t
  ) t
  where t.supplier_key <=> 1
    and t.supplier_id <=> 2
    and t.supplier_name <=> '3'
    and t.country <=> '4'
    and t.payment_days <=> 5
    and t.eff_date <=> cast('2000-01-06' as timestamp)
    and t.exp_date <=> cast('2000-01-07' as timestamp)
    and t.row_status <=> '8'
) probe
cross join (select count(*) as row_count from proc_dw.dim_supplier__new t) in_new
cross join (
  select count(*)        as found,
         min(k.key_text) as example
  from (
    select coalesce(cast(t.supplier_id as string), 'NULL') as key_text
    from proc_dw.dim_supplier__new t
    group by t.supplier_id
    having count(*) > 1
  ) k
) repeated;

select g.verdict from proc_dw.dim_supplier__before g;
select assert_true(max(g.verdict) = 'ok') as passed from proc_dw.dim_supplier__before g;

-- ================================================================================================================
-- Build the whole table anew in proc_dw.dim_supplier_tmp.
-- ================================================================================================================
with
-- Source: the new data.
-- Legacy: INSERT at load_suppliers.sql:7
tmp_new as (
  select t.supplier_id   as new_supplier_id,
         t.supplier_name as new_supplier_name,
         t.country       as new_country,
         t.payment_days  as new_payment_days,
         true            as in_source
  from proc_dw.dim_supplier__new t
),
-- The current rows, and those that an earlier attempt at this run closed. If a corrected rerun brings back a key
-- that was taken for deleted, its latest row is reopened.
-- Legacy: UPDATE at load_suppliers.sql:18
tmp_latest as (
  select t.supplier_key, t.supplier_id, t.supplier_name, t.country, t.payment_days, t.eff_date, t.exp_date, t.row_status,
         row_number() over (
           partition by t.supplier_id
           order by case when t.row_status = 'CURRENT' then 0 else 1 end,
             t.eff_date desc nulls last,
             t.supplier_key desc nulls last) as recency
  from proc_dw.dim_supplier t
  where t.row_status = 'CURRENT'
    or t.exp_date
      = case
        when cast(date_sub(cast(cast('${hivevar:run_ts}' as timestamp) as date), 1) as timestamp) < t.eff_date then t.eff_date
        else cast(date_sub(cast(cast('${hivevar:run_ts}' as timestamp) as date), 1) as timestamp)
      end
),
-- Lookup: the current rows.
-- Legacy: INSERT at load_suppliers.sql:7
tmp_self1 as (
  select t.supplier_key                                as old_supplier_key,
         t.supplier_id                                 as old_supplier_id,
         t.supplier_name                               as old_supplier_name,
         t.country                                     as old_country,
         t.payment_days                                as old_payment_days,
         t.eff_date                                    as old_eff_date,
         t.exp_date                                    as old_exp_date,
         t.row_status                                  as old_row_status,
         true                                          as in_table,
         not coalesce(t.row_status = 'CURRENT', false) as was_closed
  from tmp_latest t
  where t.row_status = 'CURRENT' or t.recency = 1
),
-- Lookup and compare: each source row beside the current row of its key, and the action to take.
-- Legacy: INSERT at load_suppliers.sql:7
-- Legacy: UPDATE at load_suppliers.sql:18
--   new:     the key has no current row
--   keep:    the current row stays
--   change:  it is closed and gets a successor
--   delete:  the key is gone
--   correct: it has the same start as its successor would, as in a rerun, and is replaced in place
tmp_main as (
  select n.new_supplier_id, n.new_supplier_name, n.new_country, n.new_payment_days, n.in_source, o.old_supplier_key,
         o.old_supplier_id, o.old_supplier_name, o.old_country, o.old_payment_days, o.old_eff_date,
         case when o.was_closed and n.in_source is not null then cast('9999-12-31 00:00:00' as timestamp) else o.old_exp_date end as old_exp_date,
         case when o.was_closed and n.in_source is not null then 'CURRENT' else o.old_row_status end as old_row_status,
         case
           when o.in_table is null then 'new'
           when n.in_source is null and not o.was_closed then 'delete'
           when n.in_source is null then 'keep'
           when not (n.new_supplier_name <=> o.old_supplier_name)
             or not (n.new_country <=> o.old_country)
             or not (n.new_payment_days <=> o.old_payment_days)
             then case
               when cast(cast(cast('${hivevar:run_ts}' as timestamp) as date) as timestamp) = o.old_eff_date then 'correct'
               else 'change'
             end
           else 'keep'
         end as action
  from tmp_new n
  full outer join tmp_self1 o on n.new_supplier_id <=> o.old_supplier_id
),
-- Compare: the keys whose current row ends tonight.
-- Legacy: INSERT at load_suppliers.sql:7
tmp_change as (
  select m.new_supplier_id, m.new_supplier_name, m.new_country, m.new_payment_days, m.old_supplier_key, m.old_supplier_id,
         m.old_supplier_name, m.old_country, m.old_payment_days, m.old_eff_date, m.old_exp_date, m.old_row_status, m.action
  from tmp_main m
  where m.action in ('change', 'delete')
),
-- Compare: the source rows that have no current row.
-- Legacy: INSERT at load_suppliers.sql:23
tmp_exists_no as (
  select m.new_supplier_id, m.new_supplier_name, m.new_country, m.new_payment_days
  from tmp_main m
  where m.action = 'new'
),
-- Insert: the first version of each new key. Generated keys continue from the highest in the table.
-- Legacy: INSERT at load_suppliers.sql:23
tmp_exists_no_ins as (
  select cast(b.highest_key + row_number() over (order by e.new_supplier_id nulls first) as bigint) as supplier_key,
         cast(e.new_supplier_id as int)           as supplier_id,
         cast(e.new_supplier_name as string)      as supplier_name,
         cast(e.new_country as string)            as country,
         cast(e.new_payment_days as int)          as payment_days,
         cast(cast(cast('${hivevar:run_ts}' as timestamp) as date) as timestamp) as eff_date,
         cast('9999-12-31 00:00:00' as timestamp) as exp_date,
         'CURRENT'                                as row_status
  from tmp_exists_no e
  cross join proc_dw.dim_supplier__before b
),
-- Update: the rows that are closed tonight.
-- Legacy: UPDATE at load_suppliers.sql:18
tmp_change_update as (
  select c.old_supplier_key  as supplier_key,
         c.old_supplier_id   as supplier_id,
         c.old_supplier_name as supplier_name,
         c.old_country       as country,
         c.old_payment_days  as payment_days,
         c.old_eff_date      as eff_date,
         case
           when cast(date_sub(cast(cast('${hivevar:run_ts}' as timestamp) as date), 1) as timestamp) < c.old_eff_date
             then c.old_eff_date
           else cast(date_sub(cast(cast('${hivevar:run_ts}' as timestamp) as date), 1) as timestamp)
         end                 as exp_date,
         'EXPIRED'           as row_status
  from tmp_change c
),
-- Insert: the successors of the closed rows. Their generated keys follow those of the new keys.
-- Legacy: INSERT at load_suppliers.sql:23
tmp_change_ins as (
  select cast(b.highest_key + (e.key_count + row_number() over (order by c.old_supplier_id nulls first)) as bigint) as supplier_key,
         cast(c.new_supplier_id as int)           as supplier_id,
         cast(c.new_supplier_name as string)      as supplier_name,
         cast(c.new_country as string)            as country,
         cast(c.new_payment_days as int)          as payment_days,
         cast(cast(cast('${hivevar:run_ts}' as timestamp) as date) as timestamp) as eff_date,
         cast('9999-12-31 00:00:00' as timestamp) as exp_date,
         'CURRENT'                                as row_status
  from tmp_change c
  cross join proc_dw.dim_supplier__before b
  cross join (select count(*) as key_count from tmp_exists_no x) e
  where c.action = 'change'
),
-- Update: the rows that were closed before tonight, and the current rows that stay open.
-- Legacy: UPDATE at load_suppliers.sql:18
tmp_his as (
  select t.supplier_key, t.supplier_id, t.supplier_name, t.country, t.payment_days, t.eff_date, t.exp_date, t.row_status
  from proc_dw.dim_supplier t
  where not coalesce(t.row_status = 'CURRENT'
      or t.exp_date
        = case
          when cast(date_sub(cast(cast('${hivevar:run_ts}' as timestamp) as date), 1) as timestamp) < t.eff_date then t.eff_date
          else cast(date_sub(cast(cast('${hivevar:run_ts}' as timestamp) as date), 1) as timestamp)
        end, false)
  union all
  select t.supplier_key, t.supplier_id, t.supplier_name, t.country, t.payment_days, t.eff_date, t.exp_date, t.row_status
  from tmp_latest t
  where not coalesce(t.row_status = 'CURRENT' or t.recency = 1, false)
  union all
  select m.old_supplier_key as supplier_key,
         m.old_supplier_id  as supplier_id,
         case when m.action = 'correct' then cast(m.new_supplier_name as string) else m.old_supplier_name end as supplier_name,
         case when m.action = 'correct' then cast(m.new_country as string) else m.old_country end as country,
         case when m.action = 'correct' then cast(m.new_payment_days as int) else m.old_payment_days end as payment_days,
         m.old_eff_date     as eff_date,
         m.old_exp_date     as exp_date,
         m.old_row_status   as row_status
  from tmp_main m
  where m.action in ('keep', 'correct')
)
insert overwrite table proc_dw.dim_supplier_tmp
select t.supplier_key, t.supplier_id, t.supplier_name, t.country, t.payment_days, t.eff_date, t.exp_date, t.row_status
from tmp_his t
union all
select t.supplier_key, t.supplier_id, t.supplier_name, t.country, t.payment_days, t.eff_date, t.exp_date, t.row_status
from tmp_change_update t
union all
select t.supplier_key, t.supplier_id, t.supplier_name, t.country, t.payment_days, t.eff_date, t.exp_date, t.row_status
from tmp_change_ins t
union all
select t.supplier_key, t.supplier_id, t.supplier_name, t.country, t.payment_days, t.eff_date, t.exp_date, t.row_status
from tmp_exists_no_ins t;

-- ================================================================================================================
-- Guards on the result. proc_dw.dim_supplier has not been changed yet.
-- ================================================================================================================
-- Surrogate keys are checked 32 at a time, so that the history is not shuffled. Each key adds one bit to a sum,
-- and a repeated key leaves fewer bits than rows.
drop table if exists proc_dw.dim_supplier__after;
create temporary table proc_dw.dim_supplier__after stored as parquet as
select case
         when staged.null_starts > tbl.null_starts
           then concat('STOP null-start: ', staged.null_starts - tbl.null_starts, ' new rows have no eff_date. Mend the source.')
         when twice_current.found > 0
           then concat('STOP two-current-rows: ', twice_current.found, ' keys would have more than one current row, such as (',
             twice_current.example, '). Run check.hql and mend the rows that it lists.')
         when bad_keys.found > 0
           then concat('STOP duplicate-surrogate-key: a value of supplier_key would be repeated or NULL, at or just above ',
             bad_keys.example, '. Run check.hql and mend the rows that it lists. If it lists none, see whether the type of the ',
             'column has run out of numbers.')
         when staged.row_count < tbl.kept_rows
           then concat('STOP history-shrinks: proc_dw.dim_supplier_tmp has ', staged.row_count, ' rows, fewer than the ',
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
  select count(*)                                             as row_count,
         concat(count(*), '/', coalesce(sum(hash(t.supplier_key, t.eff_date, t.row_status)), 0)) as fingerprint,
         count(case when t.row_status = 'CURRENT' then 1 end) as current_rows,
         count(case when t.eff_date is null then 1 end)       as null_starts,
         count(case when t.exp_date < t.eff_date and t.exp_date <> cast('9999-12-31 00:00:00' as timestamp) then 1 end) as reversed_rows
  from proc_dw.dim_supplier_tmp t
) staged
cross join proc_dw.dim_supplier__before tbl
cross join (
  select count(*)        as found,
         min(k.key_text) as example
  from (
    select coalesce(cast(t.supplier_id as string), 'NULL') as key_text
    from proc_dw.dim_supplier_tmp t
    where t.row_status = 'CURRENT'
    group by t.supplier_id
    having count(*) > 1
  ) k
) twice_current
cross join (
  select count(*)        as found,
         min(k.key_text) as example
  from (
    select coalesce(cast(min(t.supplier_key) as string), 'NULL') as key_text
    from proc_dw.dim_supplier_tmp t
    group by shiftright(cast(t.supplier_key as bigint), 5)
    having not (count(*) <=> length(translate(bin(sum(shiftleft(1L, cast(cast(t.supplier_key as bigint) & 31 as int)))), '0', '')))
  ) k
) bad_keys;

select g.verdict from proc_dw.dim_supplier__after g;

-- Stop here unless the verdict is ok. The seal records that the tmp table is whole, and may be published.
insert overwrite table proc_dw.dim_supplier_tmp_seal
select g.run, g.rows_before, g.fingerprint_before, g.rows_after, g.fingerprint_after, cast(null as boolean),
       cast(null as decimal(38,0))
from proc_dw.dim_supplier__after g
where assert_true(g.verdict = 'ok') is null;

-- ================================================================================================================
-- Publish. If this statement dies, run publish.hql.
-- ================================================================================================================
reset hive.stats.column.autogather;
insert overwrite table proc_dw.dim_supplier
select t.supplier_key, t.supplier_id, t.supplier_name, t.country, t.payment_days, t.eff_date, t.exp_date, t.row_status
from proc_dw.dim_supplier_tmp t;
