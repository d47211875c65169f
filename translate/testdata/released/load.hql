-- The nightly SCD type 2 load of dw.dim_customer. Run ddl.hql once before the first.
-- Written by scd2hive from load_customer.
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
-- Legacy: UPDATE at load_customer.sql:6
drop table if exists `dw`.`dim_customer__new`;
create temporary table `dw`.`dim_customer__new` stored as parquet as
select `src`.`customer_no`,
       case when `src`.`full_name` <> '' then `src`.`full_name` end as `full_name`,
       case when trim(`src`.`city`) <> '' then trim(`src`.`city`) end as `city`,
       case when upper(`src`.`tier`) <> '' then upper(`src`.`tier`) end as `tier`,
       case when `src`.`email` <> '' then `src`.`email` end         as `email`
from `crm_stg`.`customer` `src`
where `src`.`is_test` = 'N';

-- ================================================================================================================
-- Guards on the hivevars, the table and the source. Nothing has been changed yet.
-- ================================================================================================================
-- Hive writes by position. The probe puts a row of numbered values under the real columns, to see where each name
-- is.
drop table if exists `dw`.`dim_customer__before`;
create temporary table `dw`.`dim_customer__before` stored as parquet as
select case
         when not ('${hivevar:run_ts}' rlike '^[0-9]{4}-[0-9]{2}-[0-9]{2}( [0-9]{2}:[0-9]{2}:[0-9]{2}([.][0-9]{1,9})?)?$')
           or coalesce(instr(cast(cast('${hivevar:run_ts}' as timestamp) as string), substr('${hivevar:run_ts}', 1, 19)), 0) <> 1
           then concat('STOP bad-hivevar: run_ts is not set or not well formed. Pass --hivevar ',
                       'run_ts=YYYY-MM-DD[ HH:MM:SS]')
         when staged.any_rows > 0 and tbl.row_count < greatest(seal.rows_before, seal.rows_after)
           and tbl.fingerprint <> seal.fingerprint_after
           and not (tbl.fingerprint = seal.fingerprint_before and tbl.row_count > 0 and seal.run = cast(cast('${hivevar:run_ts}' as timestamp) as string))
           then concat('STOP unfinished-publish: dw.dim_customer has ', tbl.row_count,
                       ' rows, but the run of ', seal.run, ' made ', seal.rows_after,
                       '. Run publish.hql, which restores them from dw.dim_customer_tmp. Only if the rows ',
                       'were removed on purpose, truncate dw.dim_customer_tmp_seal instead.')
         when probe.tables_in_order <> 2
           then concat('STOP column-order: the columns of dw.dim_customer or dw.dim_customer_tmp are not ',
                       'in the order of ddl.hql. Translate the job again with the real definition, or ',
                       'rebuild the table.')
         when tbl.row_count = 0 and lower('${hivevar:first_load}') <> 'true'
           then concat('STOP empty-table: dw.dim_customer is empty. Import or restore its history, or pass ',
                       '--hivevar first_load=true if it has none.')
         when tbl.row_count > 0 and tbl.any_current = 0
           then concat('STOP no-current-rows: none of the ', tbl.row_count,
                       ' rows of dw.dim_customer is current. See whether the import kept the open end and ',
                       'the flag.')
         when tbl.newest_start > cast(cast(cast('${hivevar:run_ts}' as timestamp) as date) as timestamp)
           then concat('STOP backdated-run: the table has a version that starts on ', tbl.newest_start,
                       ', later than those of this run. Check run_ts and the other hivevars. History ',
                       'cannot be loaded out of order.')
         when tbl.fingerprint = seal.fingerprint_after
           and substr(seal.run, 1, 10) > substr('${hivevar:run_ts}', 1, 10)
           then concat('STOP backdated-run: the table was last loaded for ', seal.run,
                       ', a later day than this run. Check run_ts and the other hivevars. History cannot ',
                       'be loaded out of order.')
         when repeated.found > 0
           then concat('STOP duplicate-keys: ', repeated.found,
                       ' keys have more than one source row, such as (', repeated.example,
                       '). Mend the source, or decide which column tells the latest row.')
         else 'ok'
       end as verdict,
       tbl.row_count, tbl.fingerprint, tbl.kept_rows, tbl.current_rows, tbl.null_starts,
       tbl.reversed_rows, tbl.highest_key
from (
  select count(*)                                                              as row_count,
         concat(count(*), '/', coalesce(sum(hash(t.`customer_sk`, t.`start_dt`, t.`is_current`)), 0)) as fingerprint,
         count(*)                                                              as kept_rows,
         count(case when t.`is_current` = 'Y' then 1 end)                      as current_rows,
         count(case when t.`start_dt` is null then 1 end)                      as null_starts,
         count(case when t.`end_dt` < t.`start_dt`
           and t.`end_dt` <> cast('9999-12-31 00:00:00' as timestamp) then 1 end) as reversed_rows,
         cast(greatest(coalesce(max(t.`customer_sk`), 0), 0) as decimal(38,0)) as highest_key,
         count(case when t.`is_current` = 'Y' then 1 end)                      as any_current,
         max(t.`start_dt`)                                                     as newest_start
  from `dw`.`dim_customer` t
) tbl
cross join (
  select max(s.run)                as run,
         max(s.rows_before)        as rows_before,
         max(s.fingerprint_before) as fingerprint_before,
         max(s.rows_after)         as rows_after,
         max(s.fingerprint_after)  as fingerprint_after
  from `dw`.`dim_customer_tmp_seal` s
) seal
cross join (
  select count(*) as any_rows
  from (select 1 as one from `dw`.`dim_customer_tmp` t limit 1) k
) staged
cross join (
  select count(*) as tables_in_order
  from (
    select t.`customer_sk`, t.`customer_no`, t.`full_name`, t.`city`, t.`tier`, t.`email`,
           t.`start_dt`, t.`end_dt`, t.`is_current`
    from (
      select t.* from `dw`.`dim_customer` t where false
      union all
      select 1, 2, '3', '4', '5', '6', cast('2000-01-07' as timestamp),
             cast('2000-01-08' as timestamp), '9'
    ) t
    union all
    select t.`customer_sk`, t.`customer_no`, t.`full_name`, t.`city`, t.`tier`, t.`email`,
           t.`start_dt`, t.`end_dt`, t.`is_current`
    from (
      select t.* from `dw`.`dim_customer_tmp` t where false
      union all
      select 1, 2, '3', '4', '5', '6', cast('2000-01-07' as timestamp),
             cast('2000-01-08' as timestamp), '9'
    ) t
  ) t
  where t.`customer_sk` <=> 1
    and t.`customer_no` <=> 2
    and t.`full_name` <=> '3'
    and t.`city` <=> '4'
    and t.`tier` <=> '5'
    and t.`email` <=> '6'
    and t.`start_dt` <=> cast('2000-01-07' as timestamp)
    and t.`end_dt` <=> cast('2000-01-08' as timestamp)
    and t.`is_current` <=> '9'
) probe
cross join (
  select count(*)        as found,
         min(k.key_text) as example
  from (
    select coalesce(cast(t.`customer_no` as string), 'NULL') as key_text
    from `dw`.`dim_customer__new` t
    group by t.`customer_no`
    having count(*) > 1
  ) k
) repeated;

select g.verdict from `dw`.`dim_customer__before` g;
select assert_true(max(g.verdict) = 'ok') as passed from `dw`.`dim_customer__before` g;

-- ================================================================================================================
-- Build the whole table anew in dw.dim_customer_tmp.
-- ================================================================================================================
with
-- Source: the new data.
-- Legacy: UPDATE at load_customer.sql:6
tmp_new as (
  select t.`customer_no` as new_customer_no,
         t.`full_name`   as new_full_name,
         t.`city`        as new_city,
         t.`tier`        as new_tier,
         t.`email`       as new_email,
         true            as in_source
  from `dw`.`dim_customer__new` t
),
-- Lookup: the current rows.
-- Legacy: UPDATE at load_customer.sql:6
tmp_self1 as (
  select t.`customer_sk` as old_customer_sk,
         t.`customer_no` as old_customer_no,
         t.`full_name`   as old_full_name,
         t.`city`        as old_city,
         t.`tier`        as old_tier,
         t.`email`       as old_email,
         t.`start_dt`    as old_start_dt,
         t.`end_dt`      as old_end_dt,
         t.`is_current`  as old_is_current,
         true            as in_table
  from `dw`.`dim_customer` t
  where t.`is_current` = 'Y'
),
-- Lookup and compare: each source row beside the current row of its key, and the action to take.
-- Legacy: UPDATE at load_customer.sql:6
--   new:     the key has no current row
--   keep:    the current row stays
--   change:  it is closed and gets a successor
--   correct: it has the same start as its successor would, as in a rerun, and is replaced in place
tmp_main as (
  select n.new_customer_no, n.new_full_name, n.new_city, n.new_tier, n.new_email, n.in_source,
         o.old_customer_sk, o.old_customer_no, o.old_full_name, o.old_city, o.old_tier,
         o.old_email, o.old_start_dt, o.old_end_dt, o.old_is_current,
         case
           when o.in_table is null then 'new'
           when n.in_source is null then 'keep'
           when coalesce(n.new_full_name, '~') <> coalesce(o.old_full_name, '~')
             or coalesce(n.new_city, '~') <> coalesce(o.old_city, '~')
             or coalesce(n.new_tier, '~') <> coalesce(o.old_tier, '~')
             then case
               when cast(cast(cast('${hivevar:run_ts}' as timestamp) as date) as timestamp) = o.old_start_dt
                 then 'correct'
               else 'change'
             end
           else 'keep'
         end as action
  from tmp_new n
  full outer join tmp_self1 o
    on n.new_customer_no <=> o.old_customer_no
),
-- Compare: the keys whose current row ends tonight.
-- Legacy: UPDATE at load_customer.sql:6
tmp_change as (
  select m.new_customer_no, m.new_full_name, m.new_city, m.new_tier, m.new_email,
         m.old_customer_sk, m.old_customer_no, m.old_full_name, m.old_city, m.old_tier,
         m.old_email, m.old_start_dt, m.old_end_dt, m.old_is_current, m.action
  from tmp_main m
  where m.action = 'change'
),
-- Compare: the source rows that have no current row.
-- Legacy: INSERT at load_customer.sql:18
tmp_exists_no as (
  select m.new_customer_no, m.new_full_name, m.new_city, m.new_tier, m.new_email
  from tmp_main m
  where m.action = 'new'
),
-- Insert: the first version of each new key. Generated keys continue from the highest in the table.
-- Legacy: INSERT at load_customer.sql:18
tmp_exists_no_ins as (
  select cast(b.highest_key + row_number() over (order by e.new_customer_no nulls first) as bigint) as `customer_sk`,
         cast(e.new_customer_no as bigint)                                       as `customer_no`,
         cast(e.new_full_name as string)                                         as `full_name`,
         cast(e.new_city as string)                                              as `city`,
         cast(e.new_tier as string)                                              as `tier`,
         cast(e.new_email as string)                                             as `email`,
         cast(cast(cast('${hivevar:run_ts}' as timestamp) as date) as timestamp) as `start_dt`,
         cast('9999-12-31 00:00:00' as timestamp)                                as `end_dt`,
         'Y'                                                                     as `is_current`
  from tmp_exists_no e
  cross join `dw`.`dim_customer__before` b
),
-- Update: the rows that are closed tonight.
-- Legacy: UPDATE at load_customer.sql:6
tmp_change_update as (
  select c.old_customer_sk as `customer_sk`,
         c.old_customer_no as `customer_no`,
         c.old_full_name   as `full_name`,
         c.old_city        as `city`,
         c.old_tier        as `tier`,
         c.old_email       as `email`,
         c.old_start_dt    as `start_dt`,
         case
           when cast(date_sub(cast(cast('${hivevar:run_ts}' as timestamp) as date), 1) as timestamp) < c.old_start_dt
             then c.old_start_dt
           else cast(date_sub(cast(cast('${hivevar:run_ts}' as timestamp) as date), 1) as timestamp)
         end               as `end_dt`,
         'N'               as `is_current`
  from tmp_change c
),
-- Insert: the successors of the closed rows. Their generated keys follow those of the new keys.
-- Legacy: INSERT at load_customer.sql:18
tmp_change_ins as (
  select cast(b.highest_key + e.key_count + row_number() over (order by c.old_customer_no nulls first) as bigint) as `customer_sk`,
         cast(c.new_customer_no as bigint)                                       as `customer_no`,
         cast(c.new_full_name as string)                                         as `full_name`,
         cast(c.new_city as string)                                              as `city`,
         cast(c.new_tier as string)                                              as `tier`,
         cast(c.new_email as string)                                             as `email`,
         cast(cast(cast('${hivevar:run_ts}' as timestamp) as date) as timestamp) as `start_dt`,
         cast('9999-12-31 00:00:00' as timestamp)                                as `end_dt`,
         'Y'                                                                     as `is_current`
  from tmp_change c
  cross join `dw`.`dim_customer__before` b
  cross join (select count(*) as key_count from tmp_exists_no x) e
),
-- Update: the rows that were closed before tonight, and the current rows that stay open.
-- Legacy: UPDATE at load_customer.sql:6
tmp_his as (
  select t.`customer_sk`, t.`customer_no`, t.`full_name`, t.`city`, t.`tier`, t.`email`,
         t.`start_dt`, t.`end_dt`, t.`is_current`
  from `dw`.`dim_customer` t
  where not coalesce(t.`is_current` = 'Y', false)
  union all
  select m.old_customer_sk as `customer_sk`,
         m.old_customer_no as `customer_no`,
         case
           when m.action = 'correct' then cast(m.new_full_name as string)
           else m.old_full_name
         end               as `full_name`,
         case
           when m.action = 'correct' then cast(m.new_city as string)
           else m.old_city
         end               as `city`,
         case
           when m.action = 'correct' then cast(m.new_tier as string)
           else m.old_tier
         end               as `tier`,
         case
           when m.action = 'correct' then cast(m.new_email as string)
           else m.old_email
         end               as `email`,
         m.old_start_dt    as `start_dt`,
         m.old_end_dt      as `end_dt`,
         m.old_is_current  as `is_current`
  from tmp_main m
  where m.action in ('keep', 'correct')
)
insert overwrite table `dw`.`dim_customer_tmp`
select t.`customer_sk`, t.`customer_no`, t.`full_name`, t.`city`, t.`tier`, t.`email`,
       t.`start_dt`, t.`end_dt`, t.`is_current`
from tmp_his t
union all
select t.`customer_sk`, t.`customer_no`, t.`full_name`, t.`city`, t.`tier`, t.`email`,
       t.`start_dt`, t.`end_dt`, t.`is_current`
from tmp_change_update t
union all
select t.`customer_sk`, t.`customer_no`, t.`full_name`, t.`city`, t.`tier`, t.`email`,
       t.`start_dt`, t.`end_dt`, t.`is_current`
from tmp_change_ins t
union all
select t.`customer_sk`, t.`customer_no`, t.`full_name`, t.`city`, t.`tier`, t.`email`,
       t.`start_dt`, t.`end_dt`, t.`is_current`
from tmp_exists_no_ins t;

-- ================================================================================================================
-- Guards on the result. dw.dim_customer has not been changed yet.
-- ================================================================================================================
-- Surrogate keys are checked 32 at a time, so that the history is not shuffled. Each key adds one bit to a sum,
-- and a repeated key leaves fewer bits than rows.
drop table if exists `dw`.`dim_customer__after`;
create temporary table `dw`.`dim_customer__after` stored as parquet as
select case
         when staged.null_starts > tbl.null_starts
           then concat('STOP null-start: ', staged.null_starts - tbl.null_starts,
                       ' new rows have no start_dt. Mend the source.')
         when twice_current.found > 0
           then concat('STOP two-current-rows: ', twice_current.found,
                       ' keys would have more than one current row, such as (', twice_current.example,
                       '). Run check.hql and mend the rows that it lists.')
         when bad_keys.found > 0
           then concat('STOP duplicate-surrogate-key: a value of customer_sk would be repeated or NULL, at or just above ',
                       bad_keys.example,
                       '. Run check.hql and mend the rows that it lists. If it lists none, see whether the ',
                       'type of the column has run out of numbers.')
         when staged.row_count < tbl.kept_rows
           then concat('STOP history-shrinks: dw.dim_customer_tmp has ', staged.row_count,
                       ' rows, fewer than the ', tbl.kept_rows,
                       ' that it should keep. See whether something else wrote to either table, and run ',
                       'again.')
         when staged.reversed_rows > tbl.reversed_rows
           then concat('STOP ends-before-start: ', staged.reversed_rows - tbl.reversed_rows,
                       ' rows would end before they start. Mend the dates in the source.')
         when tbl.current_rows > 1000
           and (staged.row_count - staged.current_rows) - (tbl.kept_rows - tbl.current_rows) > 0.5 * tbl.current_rows
           then concat('STOP close-share: ',
                       (staged.row_count - staged.current_rows) - (tbl.kept_rows - tbl.current_rows),
                       ' of the ', tbl.current_rows,
                       ' current rows would close. Look for a partial extract, or a change in how a ',
                       'compared value is written. If the changes are real, raise the share in the ',
                       'decisions.')
         else 'ok'
       end                                                    as verdict,
       cast(cast('${hivevar:run_ts}' as timestamp) as string) as run,
       tbl.row_count                                          as rows_before,
       tbl.fingerprint                                        as fingerprint_before,
       staged.row_count                                       as rows_after,
       staged.fingerprint                                     as fingerprint_after
from (
  select count(*)                                         as row_count,
         concat(count(*), '/', coalesce(sum(hash(t.`customer_sk`, t.`start_dt`, t.`is_current`)), 0)) as fingerprint,
         count(case when t.`is_current` = 'Y' then 1 end) as current_rows,
         count(case when t.`start_dt` is null then 1 end) as null_starts,
         count(case when t.`end_dt` < t.`start_dt`
           and t.`end_dt` <> cast('9999-12-31 00:00:00' as timestamp) then 1 end) as reversed_rows
  from `dw`.`dim_customer_tmp` t
) staged
cross join `dw`.`dim_customer__before` tbl
cross join (
  select count(*)        as found,
         min(k.key_text) as example
  from (
    select coalesce(cast(t.`customer_no` as string), 'NULL') as key_text
    from `dw`.`dim_customer_tmp` t
    where t.`is_current` = 'Y'
    group by t.`customer_no`
    having count(*) > 1
  ) k
) twice_current
cross join (
  select count(*)        as found,
         min(k.key_text) as example
  from (
    select coalesce(cast(min(t.`customer_sk`) as string), 'NULL') as key_text
    from `dw`.`dim_customer_tmp` t
    group by shiftright(cast(t.`customer_sk` as bigint), 5)
    having not (count(*) <=> length(translate(bin(sum(shiftleft(1L, cast(cast(t.`customer_sk` as bigint) & 31 as int)))), '0', '')))
  ) k
) bad_keys;

select g.verdict from `dw`.`dim_customer__after` g;

-- Stop here unless the verdict is ok. The seal records that the tmp table is whole, and may be published.
insert overwrite table `dw`.`dim_customer_tmp_seal`
select g.run, g.rows_before, g.fingerprint_before, g.rows_after, g.fingerprint_after,
       cast(null as boolean), cast(null as decimal(38,0))
from `dw`.`dim_customer__after` g
where assert_true(g.verdict = 'ok') is null;

-- ================================================================================================================
-- Publish. If this statement dies, run publish.hql.
-- ================================================================================================================
reset hive.stats.column.autogather;
insert overwrite table `dw`.`dim_customer`
select t.`customer_sk`, t.`customer_no`, t.`full_name`, t.`city`, t.`tier`, t.`email`,
       t.`start_dt`, t.`end_dt`, t.`is_current`
from `dw`.`dim_customer_tmp` t;
