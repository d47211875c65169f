-- The nightly SCD type 2 load of ins.policy_dim. Run ddl.hql once before the first.
-- Written by scd2hive from policy_etl.find_changes, policy_etl.close_versions, policy_etl.open_versions.
-- Status: ready
-- Run:    beeline -f load.hql --hivevar run_ts=... --hivevar p_business_date=...
--
-- Hivevars:
--   run_ts = YYYY-MM-DD[ HH:MM:SS]  (the clock of the job, the same for a rerun)
--   p_business_date = YYYY-MM-DD[ HH:MM:SS]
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
-- Legacy: INSERT at policy_etl.pkb:17
drop table if exists ins.policy_dim__new;
create temporary table ins.policy_dim__new stored as parquet as
select case when src.policy_no <> '' then src.policy_no end     as policy_no,
       case when src.product <> '' then src.product end         as product,
       src.premium,
       case when src.broker_code <> '' then src.broker_code end as broker_code,
       case when src.change_type <> '' then src.change_type end as change_type
from ins.policy_feed src;

-- ================================================================================================================
-- Guards on the hivevars, the table and the source. Nothing has been changed yet.
-- ================================================================================================================
-- Hive writes by position. The probe puts a row of numbered values under the real columns, to see where each name
-- is.
drop table if exists ins.policy_dim__before;
create temporary table ins.policy_dim__before stored as parquet as
select case
         when not ('${hivevar:run_ts}' rlike '^[0-9]{4}-[0-9]{2}-[0-9]{2}( [0-9]{2}:[0-9]{2}:[0-9]{2}([.][0-9]{1,9})?)?$')
           or coalesce(instr(cast(cast('${hivevar:run_ts}' as timestamp) as string), substr('${hivevar:run_ts}', 1, 19)), 0) <> 1
           then 'STOP bad-hivevar: run_ts is not set or not well formed. Pass --hivevar run_ts=YYYY-MM-DD[ HH:MM:SS]'
         when not ('${hivevar:p_business_date}' rlike '^[0-9]{4}-[0-9]{2}-[0-9]{2}( [0-9]{2}:[0-9]{2}:[0-9]{2}([.][0-9]{1,9})?)?$')
           or coalesce(instr(cast(cast('${hivevar:p_business_date}' as timestamp) as string),
                 substr('${hivevar:p_business_date}', 1, 19)), 0) <> 1
           then concat('STOP bad-hivevar: p_business_date is not set or not well formed. Pass --hivevar ',
             'p_business_date=YYYY-MM-DD[ HH:MM:SS]')
         when staged.any_rows > 0
           and tbl.row_count < greatest(seal.rows_before, seal.rows_after)
           and tbl.fingerprint <> seal.fingerprint_after
           and not (tbl.fingerprint = seal.fingerprint_before
             and tbl.row_count > 0
             and seal.run
               = concat_ws('',
                 cast(cast('${hivevar:run_ts}' as timestamp) as string), ' p_business_date=', '${hivevar:p_business_date}'))
           then concat('STOP unfinished-publish: ins.policy_dim has ', tbl.row_count, ' rows, but the run of ', seal.run, ' made ',
             seal.rows_after, '. Run publish.hql, which restores them from ins.policy_dim_tmp. Only if the rows were removed on ',
             'purpose, truncate ins.policy_dim_tmp_seal instead.')
         when probe.tables_in_order <> 2
           then concat('STOP column-order: the columns of ins.policy_dim or ins.policy_dim_tmp are not in the order of ',
             'ddl.hql. Translate the job again with the real definition, or rebuild the table.')
         when tbl.row_count = 0 and lower('${hivevar:first_load}') <> 'true'
           then concat('STOP empty-table: ins.policy_dim is empty. Import or restore its history, or pass --hivevar ',
             'first_load=true if it has none.')
         when tbl.row_count > 0 and tbl.any_current = 0
           then concat('STOP no-current-rows: none of the ', tbl.row_count,
             ' rows of ins.policy_dim is current. See whether the import kept the open end and the flag.')
         when tbl.newest_start > cast('${hivevar:p_business_date}' as timestamp)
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
  select count(*)                                       as row_count,
         concat(count(*), '/', coalesce(sum(hash(t.policy_id, t.row_from, t.row_to)), 0)) as fingerprint,
         count(*)                                       as kept_rows,
         count(case when t.row_to = cast('4712-12-31 00:00:00' as timestamp) then 1 end) as current_rows,
         count(case when t.row_from is null then 1 end) as null_starts,
         count(case when t.row_to < t.row_from and t.row_to <> cast('4712-12-31 00:00:00' as timestamp) then 1 end) as reversed_rows,
         cast(greatest(coalesce(max(t.policy_id), 0), 0) as decimal(38,0)) as highest_key,
         count(case when t.row_to = cast('4712-12-31 00:00:00' as timestamp) then 1 end) as any_current,
         max(t.row_from)                                as newest_start
  from ins.policy_dim t
) tbl
cross join (
  select max(s.run)                as run,
         max(s.rows_before)        as rows_before,
         max(s.fingerprint_before) as fingerprint_before,
         max(s.rows_after)         as rows_after,
         max(s.fingerprint_after)  as fingerprint_after
  from ins.policy_dim_tmp_seal s
) seal
cross join (
  select count(*) as any_rows
  from (select 1 as one from ins.policy_dim_tmp t limit 1) k
) staged
cross join (
  select count(*) as tables_in_order
  from (
    select t.policy_id, t.policy_no, t.product, t.premium, t.broker_code, t.row_from, t.row_to, t.created_on
    from (
      select t.* from ins.policy_dim t where false
      union all
      select 1, '2', '3', 4BD, '5', cast('2000-01-06' as timestamp), cast('2000-01-07' as timestamp),
             cast('2000-01-08' as timestamp)
    ) t
    union all
    select t.policy_id, t.policy_no, t.product, t.premium, t.broker_code, t.row_from, t.row_to, t.created_on
    from (
      select t.* from ins.policy_dim_tmp t where false
      union all
      select 1, '2', '3', 4BD, '5', cast('2000-01-06' as timestamp), cast('2000-01-07' as timestamp),
             cast('2000-01-08' as timestamp)
    ) t
  ) t
  where t.policy_id <=> 1
    and t.policy_no <=> '2'
    and t.product <=> '3'
    and t.premium <=> 4BD
    and t.broker_code <=> '5'
    and t.row_from <=> cast('2000-01-06' as timestamp)
    and t.row_to <=> cast('2000-01-07' as timestamp)
    and t.created_on <=> cast('2000-01-08' as timestamp)
) probe
cross join (
  select count(*)        as found,
         min(k.key_text) as example
  from (
    select coalesce(cast(t.policy_no as string), 'NULL') as key_text
    from ins.policy_dim__new t
    group by t.policy_no
    having count(*) > 1
  ) k
) repeated;

select g.verdict from ins.policy_dim__before g;
select assert_true(max(g.verdict) = 'ok') as passed from ins.policy_dim__before g;

-- ================================================================================================================
-- Build the whole table anew in ins.policy_dim_tmp.
-- ================================================================================================================
with
-- Source: the new data.
-- Legacy: INSERT at policy_etl.pkb:17
tmp_new as (
  select t.policy_no   as new_policy_no,
         t.product     as new_product,
         t.premium     as new_premium,
         t.broker_code as new_broker_code,
         t.change_type as new_change_type,
         true          as in_source
  from ins.policy_dim__new t
),
-- The current rows, and those that an earlier attempt at this run closed. If a corrected rerun brings back a key
-- that was taken for deleted, its latest row is reopened.
-- Legacy: UPDATE at policy_etl.pkb:33
tmp_latest as (
  select t.policy_id, t.policy_no, t.product, t.premium, t.broker_code, t.row_from, t.row_to, t.created_on,
         row_number() over (
           partition by t.policy_no
           order by case when t.row_to = cast('4712-12-31 00:00:00' as timestamp) then 0 else 1 end,
             t.row_from desc nulls last,
             t.policy_id desc nulls last) as recency
  from ins.policy_dim t
  where t.row_to = cast('4712-12-31 00:00:00' as timestamp)
    or t.row_to
      = case
        when cast(concat(date_sub(cast('${hivevar:p_business_date}' as timestamp), 1),
            substr(cast(cast('${hivevar:p_business_date}' as timestamp) as string), 11)) as timestamp) < t.row_from
          then t.row_from
        else cast(concat(date_sub(cast('${hivevar:p_business_date}' as timestamp), 1),
          substr(cast(cast('${hivevar:p_business_date}' as timestamp) as string), 11)) as timestamp)
      end
),
-- Lookup: the current rows.
-- Legacy: INSERT at policy_etl.pkb:17
tmp_self1 as (
  select t.policy_id   as old_policy_id,
         t.policy_no   as old_policy_no,
         t.product     as old_product,
         t.premium     as old_premium,
         t.broker_code as old_broker_code,
         t.row_from    as old_row_from,
         t.row_to      as old_row_to,
         t.created_on  as old_created_on,
         true          as in_table,
         not coalesce(t.row_to = cast('4712-12-31 00:00:00' as timestamp), false) as was_closed
  from tmp_latest t
  where t.row_to = cast('4712-12-31 00:00:00' as timestamp) or t.recency = 1
),
-- Lookup and compare: each source row beside the current row of its key, and the action to take.
-- Legacy: INSERT at policy_etl.pkb:17
-- Legacy: UPDATE at policy_etl.pkb:33
--   new:     the key has no current row
--   keep:    the current row stays
--   change:  it is closed and gets a successor
--   delete:  the key is gone
--   correct: it has the same start as its successor would, as in a rerun, and is replaced in place
tmp_main as (
  select n.new_policy_no, n.new_product, n.new_premium, n.new_broker_code, n.new_change_type, n.in_source, o.old_policy_id,
         o.old_policy_no, o.old_product, o.old_premium, o.old_broker_code, o.old_row_from,
         case
           when o.was_closed and n.in_source is not null and not coalesce(n.new_change_type = 'D', false)
             then cast('4712-12-31 00:00:00' as timestamp)
           else o.old_row_to
         end as old_row_to,
         o.old_created_on,
         case
           when o.in_table is null then case when n.new_change_type = 'D' then 'skip' else 'new' end
           when n.in_source is not null and n.new_change_type = 'D' and not o.was_closed then 'delete'
           when n.in_source is null or n.new_change_type = 'D' then 'keep'
           when not (n.new_product <=> o.old_product) or not (n.new_premium <=> o.old_premium)
             then case when cast('${hivevar:p_business_date}' as timestamp) = o.old_row_from then 'correct' else 'change' end
           else 'keep'
         end as action
  from tmp_new n
  full outer join tmp_self1 o on n.new_policy_no <=> o.old_policy_no
),
-- Compare: the keys whose current row ends tonight.
-- Legacy: INSERT at policy_etl.pkb:17
tmp_change as (
  select m.new_policy_no, m.new_product, m.new_premium, m.new_broker_code, m.new_change_type, m.old_policy_id, m.old_policy_no,
         m.old_product, m.old_premium, m.old_broker_code, m.old_row_from, m.old_row_to, m.old_created_on, m.action
  from tmp_main m
  where m.action in ('change', 'delete')
),
-- Compare: the source rows that have no current row.
-- Legacy: INSERT at policy_etl.pkb:42
tmp_exists_no as (
  select m.new_policy_no, m.new_product, m.new_premium, m.new_broker_code, m.new_change_type
  from tmp_main m
  where m.action = 'new'
),
-- Insert: the first version of each new key. Generated keys continue from the highest in the table.
-- Legacy: INSERT at policy_etl.pkb:42
tmp_exists_no_ins as (
  select cast(b.highest_key + row_number() over (order by e.new_policy_no nulls first) as bigint) as policy_id,
         cast(e.new_policy_no as string)                 as policy_no,
         cast(e.new_product as string)                   as product,
         cast(e.new_premium as decimal(11,2))            as premium,
         cast(e.new_broker_code as string)               as broker_code,
         cast('${hivevar:p_business_date}' as timestamp) as row_from,
         cast('4712-12-31 00:00:00' as timestamp)        as row_to,
         cast('${hivevar:run_ts}' as timestamp)          as created_on
  from tmp_exists_no e
  cross join ins.policy_dim__before b
),
-- Update: the rows that are closed tonight.
-- Legacy: UPDATE at policy_etl.pkb:33
tmp_change_update as (
  select c.old_policy_id   as policy_id,
         c.old_policy_no   as policy_no,
         c.old_product     as product,
         c.old_premium     as premium,
         c.old_broker_code as broker_code,
         c.old_row_from    as row_from,
         case
           when cast(concat(date_sub(cast('${hivevar:p_business_date}' as timestamp), 1),
               substr(cast(cast('${hivevar:p_business_date}' as timestamp) as string), 11)) as timestamp) < c.old_row_from
             then c.old_row_from
           else cast(concat(date_sub(cast('${hivevar:p_business_date}' as timestamp), 1),
             substr(cast(cast('${hivevar:p_business_date}' as timestamp) as string), 11)) as timestamp)
         end               as row_to,
         c.old_created_on  as created_on
  from tmp_change c
),
-- Insert: the successors of the closed rows. Their generated keys follow those of the new keys.
-- Legacy: INSERT at policy_etl.pkb:42
tmp_change_ins as (
  select cast(b.highest_key + (e.key_count + row_number() over (order by c.old_policy_no nulls first)) as bigint) as policy_id,
         cast(c.new_policy_no as string)                 as policy_no,
         cast(c.new_product as string)                   as product,
         cast(c.new_premium as decimal(11,2))            as premium,
         cast(c.new_broker_code as string)               as broker_code,
         cast('${hivevar:p_business_date}' as timestamp) as row_from,
         cast('4712-12-31 00:00:00' as timestamp)        as row_to,
         cast('${hivevar:run_ts}' as timestamp)          as created_on
  from tmp_change c
  cross join ins.policy_dim__before b
  cross join (select count(*) as key_count from tmp_exists_no x) e
  where c.action = 'change'
),
-- Update: the rows that were closed before tonight, and the current rows that stay open.
-- Legacy: UPDATE at policy_etl.pkb:33
tmp_his as (
  select t.policy_id, t.policy_no, t.product, t.premium, t.broker_code, t.row_from, t.row_to, t.created_on
  from ins.policy_dim t
  where not coalesce(t.row_to = cast('4712-12-31 00:00:00' as timestamp)
      or t.row_to
        = case
          when cast(concat(date_sub(cast('${hivevar:p_business_date}' as timestamp), 1),
              substr(cast(cast('${hivevar:p_business_date}' as timestamp) as string), 11)) as timestamp) < t.row_from
            then t.row_from
          else cast(concat(date_sub(cast('${hivevar:p_business_date}' as timestamp), 1),
            substr(cast(cast('${hivevar:p_business_date}' as timestamp) as string), 11)) as timestamp)
        end, false)
  union all
  select t.policy_id, t.policy_no, t.product, t.premium, t.broker_code, t.row_from, t.row_to, t.created_on
  from tmp_latest t
  where not coalesce(t.row_to = cast('4712-12-31 00:00:00' as timestamp) or t.recency = 1, false)
  union all
  select m.old_policy_id as policy_id,
         m.old_policy_no as policy_no,
         case when m.action = 'correct' then cast(m.new_product as string) else m.old_product end as product,
         case when m.action = 'correct' then cast(m.new_premium as decimal(11,2)) else m.old_premium end as premium,
         case when m.action = 'correct' then cast(m.new_broker_code as string) else m.old_broker_code end as broker_code,
         m.old_row_from  as row_from,
         m.old_row_to    as row_to,
         case when m.action = 'correct' then cast('${hivevar:run_ts}' as timestamp) else m.old_created_on end as created_on
  from tmp_main m
  where m.action in ('keep', 'correct')
)
insert overwrite table ins.policy_dim_tmp
select t.policy_id, t.policy_no, t.product, t.premium, t.broker_code, t.row_from, t.row_to, t.created_on
from tmp_his t
union all
select t.policy_id, t.policy_no, t.product, t.premium, t.broker_code, t.row_from, t.row_to, t.created_on
from tmp_change_update t
union all
select t.policy_id, t.policy_no, t.product, t.premium, t.broker_code, t.row_from, t.row_to, t.created_on
from tmp_change_ins t
union all
select t.policy_id, t.policy_no, t.product, t.premium, t.broker_code, t.row_from, t.row_to, t.created_on
from tmp_exists_no_ins t;

-- ================================================================================================================
-- Guards on the result. ins.policy_dim has not been changed yet.
-- ================================================================================================================
-- Surrogate keys are checked 32 at a time, so that the history is not shuffled. Each key adds one bit to a sum,
-- and a repeated key leaves fewer bits than rows.
drop table if exists ins.policy_dim__after;
create temporary table ins.policy_dim__after stored as parquet as
select case
         when staged.null_starts > tbl.null_starts
           then concat('STOP null-start: ', staged.null_starts - tbl.null_starts, ' new rows have no row_from. Mend the source.')
         when twice_current.found > 0
           then concat('STOP two-current-rows: ', twice_current.found, ' keys would have more than one current row, such as (',
             twice_current.example, '). Run check.hql and mend the rows that it lists.')
         when bad_keys.found > 0
           then concat('STOP duplicate-surrogate-key: a value of policy_id would be repeated or NULL, at or just above ',
             bad_keys.example, '. Run check.hql and mend the rows that it lists. If it lists none, see whether the type of the ',
             'column has run out of numbers.')
         when staged.row_count < tbl.kept_rows
           then concat('STOP history-shrinks: ins.policy_dim_tmp has ', staged.row_count, ' rows, fewer than the ', tbl.kept_rows,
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
       concat_ws('', cast(cast('${hivevar:run_ts}' as timestamp) as string), ' p_business_date=', '${hivevar:p_business_date}') as run,
       tbl.row_count      as rows_before,
       tbl.fingerprint    as fingerprint_before,
       staged.row_count   as rows_after,
       staged.fingerprint as fingerprint_after
from (
  select count(*)                                       as row_count,
         concat(count(*), '/', coalesce(sum(hash(t.policy_id, t.row_from, t.row_to)), 0)) as fingerprint,
         count(case when t.row_to = cast('4712-12-31 00:00:00' as timestamp) then 1 end) as current_rows,
         count(case when t.row_from is null then 1 end) as null_starts,
         count(case when t.row_to < t.row_from and t.row_to <> cast('4712-12-31 00:00:00' as timestamp) then 1 end) as reversed_rows
  from ins.policy_dim_tmp t
) staged
cross join ins.policy_dim__before tbl
cross join (
  select count(*)        as found,
         min(k.key_text) as example
  from (
    select coalesce(cast(t.policy_no as string), 'NULL') as key_text
    from ins.policy_dim_tmp t
    where t.row_to = cast('4712-12-31 00:00:00' as timestamp)
    group by t.policy_no
    having count(*) > 1
  ) k
) twice_current
cross join (
  select count(*)        as found,
         min(k.key_text) as example
  from (
    select coalesce(cast(min(t.policy_id) as string), 'NULL') as key_text
    from ins.policy_dim_tmp t
    group by shiftright(cast(t.policy_id as bigint), 5)
    having not (count(*) <=> length(translate(bin(sum(shiftleft(1L, cast(cast(t.policy_id as bigint) & 31 as int)))), '0', '')))
  ) k
) bad_keys;

select g.verdict from ins.policy_dim__after g;

-- Stop here unless the verdict is ok. The seal records that the tmp table is whole, and may be published.
insert overwrite table ins.policy_dim_tmp_seal
select g.run, g.rows_before, g.fingerprint_before, g.rows_after, g.fingerprint_after, cast(null as boolean),
       cast(null as decimal(38,0))
from ins.policy_dim__after g
where assert_true(g.verdict = 'ok') is null;

-- ================================================================================================================
-- Publish. If this statement dies, run publish.hql.
-- ================================================================================================================
reset hive.stats.column.autogather;
insert overwrite table ins.policy_dim
select t.policy_id, t.policy_no, t.product, t.premium, t.broker_code, t.row_from, t.row_to, t.created_on
from ins.policy_dim_tmp t;
