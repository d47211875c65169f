-- The nightly SCD type 2 load of club.member_dim. Run ddl.hql once before the first.
-- Written by scd2hive from load_members.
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
-- Legacy: FOR at load_members.sql:12
drop table if exists club.member_dim__new;
create temporary table club.member_dim__new stored as parquet as
select src.member_no,
       case when src.plan_code <> '' then src.plan_code end     as plan_code,
       case when src.home_branch <> '' then src.home_branch end as home_branch,
       case when src.phone <> '' then src.phone end             as phone
from club.member_extract src;

-- ================================================================================================================
-- Guards on the hivevars, the table and the source. Nothing has been changed yet.
-- ================================================================================================================
-- Hive writes by position. The probe puts a row of numbered values under the real columns, to see where each name
-- is.
drop table if exists club.member_dim__before;
create temporary table club.member_dim__before stored as parquet as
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
           then concat('STOP unfinished-publish: club.member_dim has ', tbl.row_count, ' rows, but the run of ', seal.run, ' made ',
             seal.rows_after, '. Run publish.hql, which restores them from club.member_dim_tmp. Only if the rows were removed on ',
             'purpose, truncate club.member_dim_tmp_seal instead.')
         when probe.tables_in_order <> 2
           then concat('STOP column-order: the columns of club.member_dim or club.member_dim_tmp are not in the order of ',
             'ddl.hql. Translate the job again with the real definition, or rebuild the table.')
         when tbl.row_count = 0 and lower('${hivevar:first_load}') <> 'true'
           then concat('STOP empty-table: club.member_dim is empty. Import or restore its history, or pass --hivevar ',
             'first_load=true if it has none.')
         when tbl.row_count > 0 and tbl.any_current = 0
           then concat('STOP no-current-rows: none of the ', tbl.row_count,
             ' rows of club.member_dim is current. See whether the import kept the open end and the flag.')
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
       tbl.row_count, tbl.fingerprint, tbl.kept_rows, tbl.current_rows, tbl.null_starts, tbl.reversed_rows, tbl.highest_key
from (
  select count(*)                                                 as row_count,
         concat(count(*), '/', coalesce(sum(hash(t.member_key, t.valid_from, t.current_yn)), 0)) as fingerprint,
         count(*)                                                 as kept_rows,
         count(case when t.current_yn = 'Y' then 1 end)           as current_rows,
         count(case when t.valid_from is null then 1 end)         as null_starts,
         count(case when t.valid_until < t.valid_from then 1 end) as reversed_rows,
         cast(greatest(coalesce(max(t.member_key), 0), 0) as decimal(38,0)) as highest_key,
         count(case when t.current_yn = 'Y' then 1 end)           as any_current,
         max(t.valid_from)                                        as newest_start
  from club.member_dim t
) tbl
cross join (
  select max(s.run)                as run,
         max(s.rows_before)        as rows_before,
         max(s.fingerprint_before) as fingerprint_before,
         max(s.rows_after)         as rows_after,
         max(s.fingerprint_after)  as fingerprint_after
  from club.member_dim_tmp_seal s
) seal
cross join (
  select count(*) as any_rows
  from (select 1 as one from club.member_dim_tmp t limit 1) k
) staged
cross join (
  select count(*) as tables_in_order
  from (
    select t.member_key, t.member_no, t.plan_code, t.home_branch, t.phone, t.version_no, t.valid_from, t.valid_until, t.current_yn
    from (
      select t.* from club.member_dim t where false
      union all
      select 1, 2, '3', '4', '5', 6, cast('2000-01-07' as timestamp), cast('2000-01-08' as timestamp), '9'
    ) t
    union all
    select t.member_key, t.member_no, t.plan_code, t.home_branch, t.phone, t.version_no, t.valid_from, t.valid_until, t.current_yn
    from (
      select t.* from club.member_dim_tmp t where false
      union all
      select 1, 2, '3', '4', '5', 6, cast('2000-01-07' as timestamp), cast('2000-01-08' as timestamp), '9'
    ) t
  ) t
  where t.member_key <=> 1
    and t.member_no <=> 2
    and t.plan_code <=> '3'
    and t.home_branch <=> '4'
    and t.phone <=> '5'
    and t.version_no <=> 6
    and t.valid_from <=> cast('2000-01-07' as timestamp)
    and t.valid_until <=> cast('2000-01-08' as timestamp)
    and t.current_yn <=> '9'
) probe
cross join (
  select count(*)        as found,
         min(k.key_text) as example
  from (
    select coalesce(cast(t.member_no as string), 'NULL') as key_text
    from club.member_dim__new t
    group by t.member_no
    having count(*) > 1
  ) k
) repeated;

select g.verdict from club.member_dim__before g;
select assert_true(max(g.verdict) = 'ok') as passed from club.member_dim__before g;

-- ================================================================================================================
-- Build the whole table anew in club.member_dim_tmp.
-- ================================================================================================================
with
-- Source: the new data.
-- Legacy: FOR at load_members.sql:12
tmp_new as (
  select t.member_no   as new_member_no,
         t.plan_code   as new_plan_code,
         t.home_branch as new_home_branch,
         t.phone       as new_phone,
         true          as in_source
  from club.member_dim__new t
),
-- Lookup: the current rows.
-- Legacy: SELECT at load_members.sql:14
tmp_self1 as (
  select t.member_key  as old_member_key,
         t.member_no   as old_member_no,
         t.plan_code   as old_plan_code,
         t.home_branch as old_home_branch,
         t.phone       as old_phone,
         t.version_no  as old_version_no,
         t.valid_from  as old_valid_from,
         t.valid_until as old_valid_until,
         t.current_yn  as old_current_yn,
         true          as in_table
  from club.member_dim t
  where t.current_yn = 'Y'
),
-- Lookup and compare: each source row beside the current row of its key, and the action to take.
-- Legacy: SELECT at load_members.sql:14
-- Legacy: IF at load_members.sql:37
--   new:     the key has no current row
--   keep:    the current row stays
--   change:  it is closed and gets a successor
--   correct: it has the same start as its successor would, as in a rerun, and is replaced in place
tmp_main as (
  select n.new_member_no, n.new_plan_code, n.new_home_branch, n.new_phone, n.in_source, o.old_member_key, o.old_member_no,
         o.old_plan_code, o.old_home_branch, o.old_phone, o.old_version_no, o.old_valid_from, o.old_valid_until, o.old_current_yn,
         n.in_source is not null and o.in_table is not null and coalesce(n.new_phone, '-') <> coalesce(o.old_phone, '-') as overwrite_1,
         case
           when o.in_table is null then 'new'
           when n.in_source is null then 'keep'
           when coalesce(n.new_plan_code, '-') <> coalesce(o.old_plan_code, '-')
             or coalesce(n.new_home_branch, '-') <> coalesce(o.old_home_branch, '-')
             then case
               when cast(cast(cast('${hivevar:run_ts}' as timestamp) as date) as timestamp) = o.old_valid_from then 'correct'
               else 'change'
             end
           else 'keep'
         end as action
  from tmp_new n
  full outer join tmp_self1 o on n.new_member_no <=> o.old_member_no
),
-- Compare: the keys whose current row ends tonight.
-- Legacy: IF at load_members.sql:37
tmp_change as (
  select m.new_member_no, m.new_plan_code, m.new_home_branch, m.new_phone, m.old_member_key, m.old_member_no, m.old_plan_code,
         m.old_home_branch, m.old_phone, m.old_version_no, m.old_valid_from, m.old_valid_until, m.old_current_yn, m.overwrite_1,
         m.action
  from tmp_main m
  where m.action = 'change'
),
-- Compare: the source rows that have no current row.
-- Legacy: INSERT at load_members.sql:26
tmp_exists_no as (
  select m.new_member_no, m.new_plan_code, m.new_home_branch, m.new_phone
  from tmp_main m
  where m.action = 'new'
),
-- Insert: the first version of each new key. Generated keys continue from the highest in the table.
-- Legacy: INSERT at load_members.sql:26
tmp_exists_no_ins as (
  select cast(b.highest_key + row_number() over (order by e.new_member_no nulls first) as bigint) as member_key,
         cast(e.new_member_no as int)      as member_no,
         cast(e.new_plan_code as string)   as plan_code,
         cast(e.new_home_branch as string) as home_branch,
         cast(e.new_phone as string)       as phone,
         1                                 as version_no,
         cast(cast(cast('${hivevar:run_ts}' as timestamp) as date) as timestamp) as valid_from,
         cast(null as timestamp)           as valid_until,
         'Y'                               as current_yn
  from tmp_exists_no e
  cross join club.member_dim__before b
),
-- Update: the rows that are closed tonight.
-- Legacy: UPDATE at load_members.sql:39
tmp_change_update as (
  select c.old_member_key  as member_key,
         c.old_member_no   as member_no,
         c.old_plan_code   as plan_code,
         c.old_home_branch as home_branch,
         case when c.overwrite_1 then cast(c.new_phone as string) else c.old_phone end as phone,
         c.old_version_no  as version_no,
         c.old_valid_from  as valid_from,
         case
           when cast(cast(cast('${hivevar:run_ts}' as timestamp) as date) as timestamp) < c.old_valid_from then c.old_valid_from
           else cast(cast(cast('${hivevar:run_ts}' as timestamp) as date) as timestamp)
         end               as valid_until,
         'N'               as current_yn
  from tmp_change c
),
-- Insert: the successors of the closed rows. Their generated keys follow those of the new keys.
-- Legacy: INSERT at load_members.sql:44
tmp_change_ins as (
  select cast(b.highest_key + (e.key_count + row_number() over (order by c.old_member_no nulls first)) as bigint) as member_key,
         cast(c.new_member_no as int)      as member_no,
         cast(c.new_plan_code as string)   as plan_code,
         cast(c.new_home_branch as string) as home_branch,
         cast(c.new_phone as string)       as phone,
         cast(c.old_version_no + 1 as int) as version_no,
         cast(cast(cast('${hivevar:run_ts}' as timestamp) as date) as timestamp) as valid_from,
         cast(null as timestamp)           as valid_until,
         'Y'                               as current_yn
  from tmp_change c
  cross join club.member_dim__before b
  cross join (select count(*) as key_count from tmp_exists_no x) e
),
-- The closed rows, with the columns that the job overwrites in every version.
-- Legacy: UPDATE at load_members.sql:32
tmp_his_update as (
  select o.old_member_key  as member_key,
         o.old_member_no   as member_no,
         o.old_plan_code   as plan_code,
         o.old_home_branch as home_branch,
         case when n.overwrite_1 then cast(n.new_phone as string) else o.old_phone end as phone,
         o.old_version_no  as version_no,
         o.old_valid_from  as valid_from,
         o.old_valid_until as valid_until,
         o.old_current_yn  as current_yn
  from (
    select t.member_key  as old_member_key,
           t.member_no   as old_member_no,
           t.plan_code   as old_plan_code,
           t.home_branch as old_home_branch,
           t.phone       as old_phone,
           t.version_no  as old_version_no,
           t.valid_from  as old_valid_from,
           t.valid_until as old_valid_until,
           t.current_yn  as old_current_yn
    from (
      select t.member_key, t.member_no, t.plan_code, t.home_branch, t.phone, t.version_no, t.valid_from, t.valid_until, t.current_yn
      from club.member_dim t
      where not coalesce(t.current_yn = 'Y', false)
    ) t
  ) o
  left join (
    select m.new_member_no, m.new_plan_code, m.new_home_branch, m.new_phone, m.in_source, m.overwrite_1, m.action
    from tmp_main m
    where m.in_source is not null
  ) n on n.new_member_no <=> o.old_member_no
),
-- Update: the rows that were closed before tonight, and the current rows that stay open. Overwritten columns get
-- their new values here.
-- Legacy: UPDATE at load_members.sql:39
-- Legacy: UPDATE at load_members.sql:32
tmp_his as (
  select t.member_key, t.member_no, t.plan_code, t.home_branch, t.phone, t.version_no, t.valid_from, t.valid_until, t.current_yn
  from tmp_his_update t
  union all
  select m.old_member_key  as member_key,
         m.old_member_no   as member_no,
         case when m.action = 'correct' then cast(m.new_plan_code as string) else m.old_plan_code end as plan_code,
         case when m.action = 'correct' then cast(m.new_home_branch as string) else m.old_home_branch end as home_branch,
         case
           when m.action = 'correct' then cast(m.new_phone as string)
           when m.overwrite_1 then cast(m.new_phone as string)
           else m.old_phone
         end               as phone,
         m.old_version_no  as version_no,
         m.old_valid_from  as valid_from,
         m.old_valid_until as valid_until,
         m.old_current_yn  as current_yn
  from tmp_main m
  where m.action in ('keep', 'correct')
)
insert overwrite table club.member_dim_tmp
select t.member_key, t.member_no, t.plan_code, t.home_branch, t.phone, t.version_no, t.valid_from, t.valid_until, t.current_yn
from tmp_his t
union all
select t.member_key, t.member_no, t.plan_code, t.home_branch, t.phone, t.version_no, t.valid_from, t.valid_until, t.current_yn
from tmp_change_update t
union all
select t.member_key, t.member_no, t.plan_code, t.home_branch, t.phone, t.version_no, t.valid_from, t.valid_until, t.current_yn
from tmp_change_ins t
union all
select t.member_key, t.member_no, t.plan_code, t.home_branch, t.phone, t.version_no, t.valid_from, t.valid_until, t.current_yn
from tmp_exists_no_ins t;

-- ================================================================================================================
-- Guards on the result. club.member_dim has not been changed yet.
-- ================================================================================================================
-- Surrogate keys are checked 32 at a time, so that the history is not shuffled. Each key adds one bit to a sum,
-- and a repeated key leaves fewer bits than rows.
drop table if exists club.member_dim__after;
create temporary table club.member_dim__after stored as parquet as
select case
         when staged.null_starts > tbl.null_starts
           then concat('STOP null-start: ', staged.null_starts - tbl.null_starts, ' new rows have no valid_from. Mend the source.')
         when twice_current.found > 0
           then concat('STOP two-current-rows: ', twice_current.found, ' keys would have more than one current row, such as (',
             twice_current.example, '). Run check.hql and mend the rows that it lists.')
         when bad_keys.found > 0
           then concat('STOP duplicate-surrogate-key: a value of member_key would be repeated or NULL, at or just above ',
             bad_keys.example, '. Run check.hql and mend the rows that it lists. If it lists none, see whether the type of the ',
             'column has run out of numbers.')
         when staged.row_count < tbl.kept_rows
           then concat('STOP history-shrinks: club.member_dim_tmp has ', staged.row_count, ' rows, fewer than the ', tbl.kept_rows,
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
  select count(*)                                                 as row_count,
         concat(count(*), '/', coalesce(sum(hash(t.member_key, t.valid_from, t.current_yn)), 0)) as fingerprint,
         count(case when t.current_yn = 'Y' then 1 end)           as current_rows,
         count(case when t.valid_from is null then 1 end)         as null_starts,
         count(case when t.valid_until < t.valid_from then 1 end) as reversed_rows
  from club.member_dim_tmp t
) staged
cross join club.member_dim__before tbl
cross join (
  select count(*)        as found,
         min(k.key_text) as example
  from (
    select coalesce(cast(t.member_no as string), 'NULL') as key_text
    from club.member_dim_tmp t
    where t.current_yn = 'Y'
    group by t.member_no
    having count(*) > 1
  ) k
) twice_current
cross join (
  select count(*)        as found,
         min(k.key_text) as example
  from (
    select coalesce(cast(min(t.member_key) as string), 'NULL') as key_text
    from club.member_dim_tmp t
    group by shiftright(cast(t.member_key as bigint), 5)
    having not (count(*) <=> length(translate(bin(sum(shiftleft(1L, cast(cast(t.member_key as bigint) & 31 as int)))), '0', '')))
  ) k
) bad_keys;

select g.verdict from club.member_dim__after g;

-- Stop here unless the verdict is ok. The seal records that the tmp table is whole, and may be published.
insert overwrite table club.member_dim_tmp_seal
select g.run, g.rows_before, g.fingerprint_before, g.rows_after, g.fingerprint_after, cast(null as boolean),
       cast(null as decimal(38,0))
from club.member_dim__after g
where assert_true(g.verdict = 'ok') is null;

-- ================================================================================================================
-- Publish. If this statement dies, run publish.hql.
-- ================================================================================================================
reset hive.stats.column.autogather;
insert overwrite table club.member_dim
select t.member_key, t.member_no, t.plan_code, t.home_branch, t.phone, t.version_no, t.valid_from, t.valid_until, t.current_yn
from club.member_dim_tmp t;
