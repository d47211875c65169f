-- The nightly SCD type 2 load of dwd.outlet_zip. Run ddl.hql once before the first.
-- Written by scd2hive from load_outlets.
-- Status: ready
-- Run:    beeline -f load.hql --hivevar run_ts=...
--
-- Findings:
--   * null-blind-compare: a change to or from NULL in 网点名称, 城市, grade opens no version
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
-- Legacy: INSERT at load_outlets.sql:6
-- Legacy: UPDATE at load_outlets.sql:20
drop table if exists dwd.outlet_zip__new;
create temporary table dwd.outlet_zip__new stored as parquet as
select case when src.outlet_no <> '' then src.outlet_no end     as outlet_no,
       case when src.outlet_name <> '' then src.outlet_name end as `网点名称`,
       case when src.city <> '' then src.city end               as `城市`,
       src.grade, src.channel
from (
  select outlet_direct.outlet_no, outlet_direct.outlet_name, outlet_direct.city, outlet_direct.grade,
-- Text below: 直营
         '\u76F4\u8425' as channel
  from ods.outlet_direct outlet_direct
  where outlet_direct.status in ('A', 'S')
  union all
  select outlet_franchise.shop_code as outlet_no,
         outlet_franchise.shop_name as outlet_name,
         outlet_franchise.city_name as city,
         outlet_franchise.star      as grade,
-- Text below: 加盟
         '\u52A0\u76DF'             as channel
  from ods.outlet_franchise outlet_franchise
  where cast(outlet_franchise.signed_dt as timestamp) < cast(cast(cast('${hivevar:run_ts}' as timestamp) as date) as timestamp)
  union all
  select outlet_online.`店铺编号` as outlet_no,
         outlet_online.`店铺名称` as outlet_name,
         outlet_online.`发货城市` as city,
         0                        as grade,
-- Text below: 线上
         '\u7EBF\u4E0A'           as channel
  from ods.outlet_online outlet_online
  where coalesce(outlet_online.`是否测试`, 0) = 0
) src;

-- ================================================================================================================
-- Guards on the hivevars, the table and the source. Nothing has been changed yet.
-- ================================================================================================================
-- Hive writes by position. The probe puts a row of numbered values under the real columns, to see where each name
-- is.
drop table if exists dwd.outlet_zip__before;
create temporary table dwd.outlet_zip__before stored as parquet as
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
           then concat('STOP unfinished-publish: dwd.outlet_zip has ', tbl.row_count, ' rows, but the run of ', seal.run, ' made ',
             seal.rows_after, '. Run publish.hql, which restores them from dwd.outlet_zip_tmp. Only if the rows were removed on ',
             'purpose, truncate dwd.outlet_zip_tmp_seal instead.')
         when probe.tables_in_order <> 2
           then concat('STOP column-order: the columns of dwd.outlet_zip or dwd.outlet_zip_tmp are not in the order of ',
             'ddl.hql. Translate the job again with the real definition, or rebuild the table.')
         when tbl.row_count = 0 and lower('${hivevar:first_load}') <> 'true'
           then concat('STOP empty-table: dwd.outlet_zip is empty. Import or restore its history, or pass --hivevar ',
             'first_load=true if it has none.')
         when tbl.row_count > 0 and tbl.any_current = 0
           then concat('STOP no-current-rows: none of the ', tbl.row_count,
             ' rows of dwd.outlet_zip is current. See whether the import kept the open end and the flag.')
         when tbl.newest_start > cast(date_sub(cast(cast('${hivevar:run_ts}' as timestamp) as date), 1) as timestamp)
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
  select count(*)                                                   as row_count,
         concat(count(*), '/', coalesce(sum(hash(t.sk, t.start_date, t.`是否有效`)), 0)) as fingerprint,
         count(*)                                                   as kept_rows,
         count(case when t.`是否有效` = 1 then 1 end)               as current_rows,
         count(case when t.start_date is null then 1 end)           as null_starts,
         count(case when t.end_date < t.start_date and t.end_date <> cast('9999-12-31 00:00:00' as timestamp) then 1 end) as reversed_rows,
         cast(greatest(coalesce(max(t.sk), 0), 0) as decimal(38,0)) as highest_key,
         count(case when t.`是否有效` = 1 then 1 end)               as any_current,
         max(t.start_date)                                          as newest_start
  from dwd.outlet_zip t
) tbl
cross join (
  select max(s.run)                as run,
         max(s.rows_before)        as rows_before,
         max(s.fingerprint_before) as fingerprint_before,
         max(s.rows_after)         as rows_after,
         max(s.fingerprint_after)  as fingerprint_after
  from dwd.outlet_zip_tmp_seal s
) seal
cross join (
  select count(*) as any_rows
  from (select 1 as one from dwd.outlet_zip_tmp t limit 1) k
) staged
cross join (
  select count(*) as tables_in_order
  from (
    select t.sk, t.outlet_no, t.`网点名称`, t.`城市`, t.grade, t.channel, t.start_date, t.end_date, t.`是否有效`, t.load_ts,
           t.last_ts
    from (
      select t.* from dwd.outlet_zip t where false
      union all
      select 1, '2', '3', '4', 5, '6', cast('2000-01-07' as timestamp), cast('2000-01-08' as timestamp), 9,
             cast('2000-01-10' as timestamp), cast('2000-01-11' as timestamp)
    ) t
    union all
    select t.sk, t.outlet_no, t.`网点名称`, t.`城市`, t.grade, t.channel, t.start_date, t.end_date, t.`是否有效`, t.load_ts,
           t.last_ts
    from (
      select t.* from dwd.outlet_zip_tmp t where false
      union all
      select 1, '2', '3', '4', 5, '6', cast('2000-01-07' as timestamp), cast('2000-01-08' as timestamp), 9,
             cast('2000-01-10' as timestamp), cast('2000-01-11' as timestamp)
    ) t
  ) t
  where t.sk <=> 1
    and t.outlet_no <=> '2'
    and t.`网点名称` <=> '3'
    and t.`城市` <=> '4'
    and t.grade <=> 5
    and t.channel <=> '6'
    and t.start_date <=> cast('2000-01-07' as timestamp)
    and t.end_date <=> cast('2000-01-08' as timestamp)
    and t.`是否有效` <=> 9
    and t.load_ts <=> cast('2000-01-10' as timestamp)
    and t.last_ts <=> cast('2000-01-11' as timestamp)
) probe
cross join (
  select count(*)        as found,
         min(k.key_text) as example
  from (
    select coalesce(cast(t.outlet_no as string), 'NULL') as key_text
    from dwd.outlet_zip__new t
    group by t.outlet_no
    having count(*) > 1
  ) k
) repeated;

select g.verdict from dwd.outlet_zip__before g;
select assert_true(max(g.verdict) = 'ok') as passed from dwd.outlet_zip__before g;

-- ================================================================================================================
-- Build the whole table anew in dwd.outlet_zip_tmp.
-- ================================================================================================================
with
-- Source: the new data.
-- Legacy: INSERT at load_outlets.sql:6
-- Legacy: UPDATE at load_outlets.sql:20
tmp_new as (
  select t.outlet_no  as new_outlet_no,
         t.`网点名称` as `new_网点名称`,
         t.`城市`     as `new_城市`,
         t.grade      as new_grade,
         t.channel    as new_channel,
         true         as in_source
  from dwd.outlet_zip__new t
),
-- Lookup: the current rows.
-- Legacy: UPDATE at load_outlets.sql:20
tmp_self1 as (
  select t.sk         as old_sk,
         t.outlet_no  as old_outlet_no,
         t.`网点名称` as `old_网点名称`,
         t.`城市`     as `old_城市`,
         t.grade      as old_grade,
         t.channel    as old_channel,
         t.start_date as old_start_date,
         t.end_date   as old_end_date,
         t.`是否有效` as `old_是否有效`,
         t.load_ts    as old_load_ts,
         t.last_ts    as old_last_ts,
         true         as in_table
  from dwd.outlet_zip t
  where t.`是否有效` = 1
),
-- Lookup and compare: each source row beside the current row of its key, and the action to take.
-- Legacy: UPDATE at load_outlets.sql:20
--   new:     the key has no current row
--   keep:    the current row stays
--   change:  it is closed and gets a successor
--   correct: it has the same start as its successor would, as in a rerun, and is replaced in place
tmp_main as (
  select n.new_outlet_no, n.`new_网点名称`, n.`new_城市`, n.new_grade, n.new_channel, n.in_source, o.old_sk, o.old_outlet_no,
         o.`old_网点名称`, o.`old_城市`, o.old_grade, o.old_channel, o.old_start_date, o.old_end_date, o.`old_是否有效`,
         o.old_load_ts, o.old_last_ts,
         case
           when o.in_table is null then 'new'
           when n.in_source is null then 'keep'
           when n.`new_网点名称` <> o.`old_网点名称` or n.`new_城市` <> o.`old_城市` or n.new_grade <> o.old_grade
             then case
               when cast(date_sub(cast(cast('${hivevar:run_ts}' as timestamp) as date), 1) as timestamp) = o.old_start_date
                 then 'correct'
               else 'change'
             end
           else 'keep'
         end as action
  from tmp_new n
  full outer join tmp_self1 o on n.new_outlet_no <=> o.old_outlet_no
),
-- Compare: the keys whose current row ends tonight.
-- Legacy: UPDATE at load_outlets.sql:20
tmp_change as (
  select m.new_outlet_no, m.`new_网点名称`, m.`new_城市`, m.new_grade, m.new_channel, m.old_sk, m.old_outlet_no, m.`old_网点名称`,
         m.`old_城市`, m.old_grade, m.old_channel, m.old_start_date, m.old_end_date, m.`old_是否有效`, m.old_load_ts, m.old_last_ts,
         m.action
  from tmp_main m
  where m.action = 'change'
),
-- Compare: the source rows that have no current row.
-- Legacy: INSERT at load_outlets.sql:31
tmp_exists_no as (
  select m.new_outlet_no, m.`new_网点名称`, m.`new_城市`, m.new_grade, m.new_channel
  from tmp_main m
  where m.action = 'new'
),
-- Insert: the first version of each new key. Generated keys continue from the highest in the table.
-- Legacy: INSERT at load_outlets.sql:31
tmp_exists_no_ins as (
  select cast(b.highest_key + row_number() over (order by e.new_outlet_no nulls first) as bigint) as sk,
         cast(e.new_outlet_no as string)          as outlet_no,
         cast(e.`new_网点名称` as string)         as `网点名称`,
         cast(e.`new_城市` as string)             as `城市`,
         cast(e.new_grade as int)                 as grade,
         cast(e.new_channel as string)            as channel,
         cast(date_sub(cast(cast('${hivevar:run_ts}' as timestamp) as date), 1) as timestamp) as start_date,
         cast('9999-12-31 00:00:00' as timestamp) as end_date,
         1                                        as `是否有效`,
         cast('${hivevar:run_ts}' as timestamp)   as load_ts,
         cast('${hivevar:run_ts}' as timestamp)   as last_ts
  from tmp_exists_no e
  cross join dwd.outlet_zip__before b
),
-- Update: the rows that are closed tonight.
-- Legacy: UPDATE at load_outlets.sql:20
tmp_change_update as (
  select c.old_sk                               as sk,
         c.old_outlet_no                        as outlet_no,
         c.`old_网点名称`                       as `网点名称`,
         c.`old_城市`                           as `城市`,
         c.old_grade                            as grade,
         c.old_channel                          as channel,
         c.old_start_date                       as start_date,
         case
           when cast(date_sub(cast(cast('${hivevar:run_ts}' as timestamp) as date), 2) as timestamp) < c.old_start_date
             then c.old_start_date
           else cast(date_sub(cast(cast('${hivevar:run_ts}' as timestamp) as date), 2) as timestamp)
         end                                    as end_date,
         0                                      as `是否有效`,
         c.old_load_ts                          as load_ts,
         cast('${hivevar:run_ts}' as timestamp) as last_ts
  from tmp_change c
),
-- Insert: the successors of the closed rows. Their generated keys follow those of the new keys.
-- Legacy: INSERT at load_outlets.sql:31
tmp_change_ins as (
  select cast(b.highest_key + (e.key_count + row_number() over (order by c.old_outlet_no nulls first)) as bigint) as sk,
         cast(c.new_outlet_no as string)          as outlet_no,
         cast(c.`new_网点名称` as string)         as `网点名称`,
         cast(c.`new_城市` as string)             as `城市`,
         cast(c.new_grade as int)                 as grade,
         cast(c.new_channel as string)            as channel,
         cast(date_sub(cast(cast('${hivevar:run_ts}' as timestamp) as date), 1) as timestamp) as start_date,
         cast('9999-12-31 00:00:00' as timestamp) as end_date,
         1                                        as `是否有效`,
         cast('${hivevar:run_ts}' as timestamp)   as load_ts,
         cast('${hivevar:run_ts}' as timestamp)   as last_ts
  from tmp_change c
  cross join dwd.outlet_zip__before b
  cross join (select count(*) as key_count from tmp_exists_no x) e
),
-- Update: the rows that were closed before tonight, and the current rows that stay open.
-- Legacy: UPDATE at load_outlets.sql:20
tmp_his as (
  select t.sk, t.outlet_no, t.`网点名称`, t.`城市`, t.grade, t.channel, t.start_date, t.end_date, t.`是否有效`, t.load_ts, t.last_ts
  from dwd.outlet_zip t
  where not coalesce(t.`是否有效` = 1, false)
  union all
  select m.old_sk         as sk,
         m.old_outlet_no  as outlet_no,
         case when m.action = 'correct' then cast(m.`new_网点名称` as string) else m.`old_网点名称` end as `网点名称`,
         case when m.action = 'correct' then cast(m.`new_城市` as string) else m.`old_城市` end as `城市`,
         case when m.action = 'correct' then cast(m.new_grade as int) else m.old_grade end as grade,
         case when m.action = 'correct' then cast(m.new_channel as string) else m.old_channel end as channel,
         m.old_start_date as start_date,
         m.old_end_date   as end_date,
         m.`old_是否有效` as `是否有效`,
         case when m.action = 'correct' then cast('${hivevar:run_ts}' as timestamp) else m.old_load_ts end as load_ts,
         case when m.action = 'correct' then cast('${hivevar:run_ts}' as timestamp) else m.old_last_ts end as last_ts
  from tmp_main m
  where m.action in ('keep', 'correct')
)
insert overwrite table dwd.outlet_zip_tmp
select t.sk, t.outlet_no, t.`网点名称`, t.`城市`, t.grade, t.channel, t.start_date, t.end_date, t.`是否有效`, t.load_ts, t.last_ts
from tmp_his t
union all
select t.sk, t.outlet_no, t.`网点名称`, t.`城市`, t.grade, t.channel, t.start_date, t.end_date, t.`是否有效`, t.load_ts, t.last_ts
from tmp_change_update t
union all
select t.sk, t.outlet_no, t.`网点名称`, t.`城市`, t.grade, t.channel, t.start_date, t.end_date, t.`是否有效`, t.load_ts, t.last_ts
from tmp_change_ins t
union all
select t.sk, t.outlet_no, t.`网点名称`, t.`城市`, t.grade, t.channel, t.start_date, t.end_date, t.`是否有效`, t.load_ts, t.last_ts
from tmp_exists_no_ins t;

-- ================================================================================================================
-- Guards on the result. dwd.outlet_zip has not been changed yet.
-- ================================================================================================================
-- Surrogate keys are checked 32 at a time, so that the history is not shuffled. Each key adds one bit to a sum,
-- and a repeated key leaves fewer bits than rows.
drop table if exists dwd.outlet_zip__after;
create temporary table dwd.outlet_zip__after stored as parquet as
select case
         when staged.null_starts > tbl.null_starts
           then concat('STOP null-start: ', staged.null_starts - tbl.null_starts, ' new rows have no start_date. Mend the source.')
         when twice_current.found > 0
           then concat('STOP two-current-rows: ', twice_current.found, ' keys would have more than one current row, such as (',
             twice_current.example, '). Run check.hql and mend the rows that it lists.')
         when bad_keys.found > 0
           then concat('STOP duplicate-surrogate-key: a value of sk would be repeated or NULL, at or just above ', bad_keys.example,
             '. Run check.hql and mend the rows that it lists. If it lists none, see whether the type of the ',
             'column has run out of numbers.')
         when staged.row_count < tbl.kept_rows
           then concat('STOP history-shrinks: dwd.outlet_zip_tmp has ', staged.row_count, ' rows, fewer than the ', tbl.kept_rows,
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
  select count(*)                                         as row_count,
         concat(count(*), '/', coalesce(sum(hash(t.sk, t.start_date, t.`是否有效`)), 0)) as fingerprint,
         count(case when t.`是否有效` = 1 then 1 end)     as current_rows,
         count(case when t.start_date is null then 1 end) as null_starts,
         count(case when t.end_date < t.start_date and t.end_date <> cast('9999-12-31 00:00:00' as timestamp) then 1 end) as reversed_rows
  from dwd.outlet_zip_tmp t
) staged
cross join dwd.outlet_zip__before tbl
cross join (
  select count(*)        as found,
         min(k.key_text) as example
  from (
    select coalesce(cast(t.outlet_no as string), 'NULL') as key_text
    from dwd.outlet_zip_tmp t
    where t.`是否有效` = 1
    group by t.outlet_no
    having count(*) > 1
  ) k
) twice_current
cross join (
  select count(*)        as found,
         min(k.key_text) as example
  from (
    select coalesce(cast(min(t.sk) as string), 'NULL') as key_text
    from dwd.outlet_zip_tmp t
    group by shiftright(cast(t.sk as bigint), 5)
    having not (count(*) <=> length(translate(bin(sum(shiftleft(1L, cast(cast(t.sk as bigint) & 31 as int)))), '0', '')))
  ) k
) bad_keys;

select g.verdict from dwd.outlet_zip__after g;

-- Stop here unless the verdict is ok. The seal records that the tmp table is whole, and may be published.
insert overwrite table dwd.outlet_zip_tmp_seal
select g.run, g.rows_before, g.fingerprint_before, g.rows_after, g.fingerprint_after, cast(null as boolean),
       cast(null as decimal(38,0))
from dwd.outlet_zip__after g
where assert_true(g.verdict = 'ok') is null;

-- ================================================================================================================
-- Publish. If this statement dies, run publish.hql.
-- ================================================================================================================
reset hive.stats.column.autogather;
insert overwrite table dwd.outlet_zip
select t.sk, t.outlet_no, t.`网点名称`, t.`城市`, t.grade, t.channel, t.start_date, t.end_date, t.`是否有效`, t.load_ts, t.last_ts
from dwd.outlet_zip_tmp t;
