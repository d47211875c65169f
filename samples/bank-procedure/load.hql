-- The nightly SCD type 2 load of edw.dep_acct_h. Run ddl.hql once before the first.
-- Written by scd2hive from p_dep_acct_h.
-- Status: ready
-- Run:    beeline -f load.hql --hivevar run_ts=... --hivevar p_date=...
--
-- Hivevars:
--   run_ts = YYYY-MM-DD[ HH:MM:SS]  (the clock of the job, the same for a rerun)
--   p_date = TEXT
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
-- Legacy: INSERT at p_dep_acct_h.prc:27
-- Legacy: INSERT at p_dep_acct_h.prc:34
drop table if exists edw.dep_acct_h__new;
create temporary table edw.dep_acct_h__new stored as parquet as
select distinct case when src.acct_no <> '' then src.acct_no end     as acct_no,
                case when src.ccy <> '' then src.ccy end             as ccy,
                case when src.branch_no <> '' then src.branch_no end as branch_no,
                coalesce(src.bal, 0)                                 as bal
from core.dep_acct src
where src.data_dt = case when '${hivevar:p_date}' <> '' then '${hivevar:p_date}' end;

-- ================================================================================================================
-- Guards on the hivevars, the table and the source. Nothing has been changed yet.
-- ================================================================================================================
-- Hive writes by position. The probe puts a row of numbered values under the real columns, to see where each name
-- is.
drop table if exists edw.dep_acct_h__before;
create temporary table edw.dep_acct_h__before stored as parquet as
select case
         when not ('${hivevar:run_ts}' rlike '^[0-9]{4}-[0-9]{2}-[0-9]{2}( [0-9]{2}:[0-9]{2}:[0-9]{2}([.][0-9]{1,9})?)?$')
           or coalesce(instr(cast(cast('${hivevar:run_ts}' as timestamp) as string), substr('${hivevar:run_ts}', 1, 19)), 0) <> 1
           then 'STOP bad-hivevar: run_ts is not set or not well formed. Pass --hivevar run_ts=YYYY-MM-DD[ HH:MM:SS]'
         when '${hivevar:p_date}' like '_{hivevar:%'
           then 'STOP bad-hivevar: p_date is not set or not well formed. Pass --hivevar p_date=TEXT'
         when staged.any_rows > 0
           and tbl.row_count < greatest(seal.rows_before, seal.rows_after)
           and tbl.fingerprint <> seal.fingerprint_after
           and not (tbl.fingerprint = seal.fingerprint_before
             and tbl.row_count > 0
             and seal.run = concat_ws('', cast(cast('${hivevar:run_ts}' as timestamp) as string), ' p_date=', '${hivevar:p_date}'))
           then concat('STOP unfinished-publish: edw.dep_acct_h has ', tbl.row_count, ' rows, but the run of ', seal.run, ' made ',
             seal.rows_after, '. Run publish.hql, which restores them from edw.dep_acct_h_tmp. Only if the rows were removed on ',
             'purpose, truncate edw.dep_acct_h_tmp_seal instead.')
         when probe.tables_in_order <> 2
           then concat('STOP column-order: the columns of edw.dep_acct_h or edw.dep_acct_h_tmp are not in the order of ',
             'ddl.hql. Translate the job again with the real definition, or rebuild the table.')
         when tbl.row_count = 0 and lower('${hivevar:first_load}') <> 'true'
           then concat('STOP empty-table: edw.dep_acct_h is empty. Import or restore its history, or pass --hivevar ',
             'first_load=true if it has none.')
         when tbl.row_count > 0 and tbl.any_current = 0
           then concat('STOP no-current-rows: none of the ', tbl.row_count,
             ' rows of edw.dep_acct_h is current. See whether the import kept the open end and the flag.')
         when tbl.newest_start > cast(case when '${hivevar:p_date}' <> '' then '${hivevar:p_date}' end as string)
           then concat('STOP backdated-run: the table has a version that starts on ', tbl.newest_start,
             ', later than those of this run. Check run_ts and the other hivevars. History cannot be loaded out ', 'of order.')
         when in_new.row_count = 0 and tbl.current_rows > 0
           then concat('STOP empty-source: the source is empty, so the ', tbl.current_rows,
             ' current rows would be taken for deleted. See whether the extract has arrived.')
         when repeated.found > 0
           then concat('STOP duplicate-keys: ', repeated.found, ' keys have more than one source row, such as (', repeated.example,
             '). Mend the source, or decide which column tells the latest row.')
         else 'ok'
       end as verdict,
       tbl.row_count, tbl.fingerprint, tbl.kept_rows, tbl.current_rows, tbl.null_starts
from (
  select count(*)                                          as row_count,
         concat(count(*), '/', coalesce(sum(hash(t.acct_no, t.ccy, t.start_dt, t.end_dt)), 0)) as fingerprint,
         count(case
           when not coalesce(t.start_dt >= case when '${hivevar:p_date}' <> '' then '${hivevar:p_date}' end, false) then 1
         end)                                              as kept_rows,
         count(case
           when case
             when not coalesce(t.start_dt >= case when '${hivevar:p_date}' <> '' then '${hivevar:p_date}' end, false)
               then case
                   when t.end_dt >= case when '${hivevar:p_date}' <> '' then '${hivevar:p_date}' end and t.end_dt <> '99991231'
                     then '99991231'
                   else t.end_dt
                 end = '99991231'
           end
             then 1
         end)                                              as current_rows,
         count(case
           when case
             when not coalesce(t.start_dt >= case when '${hivevar:p_date}' <> '' then '${hivevar:p_date}' end, false)
               then t.start_dt is null
           end
             then 1
         end)                                              as null_starts,
         count(case when t.end_dt = '99991231' then 1 end) as any_current,
         max(case
           when not coalesce(t.start_dt >= case when '${hivevar:p_date}' <> '' then '${hivevar:p_date}' end, false) then t.start_dt
         end)                                              as newest_start
  from edw.dep_acct_h t
) tbl
cross join (
  select max(s.run)                as run,
         max(s.rows_before)        as rows_before,
         max(s.fingerprint_before) as fingerprint_before,
         max(s.rows_after)         as rows_after,
         max(s.fingerprint_after)  as fingerprint_after
  from edw.dep_acct_h_tmp_seal s
) seal
cross join (
  select count(*) as any_rows
  from (select 1 as one from edw.dep_acct_h_tmp t limit 1) k
) staged
cross join (
  select count(*) as tables_in_order
  from (
    select t.acct_no, t.ccy, t.branch_no, t.bal, t.start_dt, t.end_dt
    from (
      select t.* from edw.dep_acct_h t where false
      union all
      select '1', '2', '3', 4BD, '5', '6'
    ) t
    union all
    select t.acct_no, t.ccy, t.branch_no, t.bal, t.start_dt, t.end_dt
    from (
      select t.* from edw.dep_acct_h_tmp t where false
      union all
      select '1', '2', '3', 4BD, '5', '6'
    ) t
  ) t
  where t.acct_no <=> '1' and t.ccy <=> '2' and t.branch_no <=> '3' and t.bal <=> 4BD and t.start_dt <=> '5' and t.end_dt <=> '6'
) probe
cross join (select count(*) as row_count from edw.dep_acct_h__new t) in_new
cross join (
  select count(*)        as found,
         min(k.key_text) as example
  from (
    select concat_ws(', ', coalesce(cast(t.acct_no as string), 'NULL'), coalesce(cast(t.ccy as string), 'NULL')) as key_text
    from edw.dep_acct_h__new t
    group by t.acct_no, t.ccy
    having count(*) > 1
  ) k
) repeated;

select g.verdict from edw.dep_acct_h__before g;
select assert_true(max(g.verdict) = 'ok') as passed from edw.dep_acct_h__before g;

-- ================================================================================================================
-- Build the whole table anew in edw.dep_acct_h_tmp.
-- ================================================================================================================
with
-- Source: the new data.
-- Legacy: INSERT at p_dep_acct_h.prc:27
-- Legacy: INSERT at p_dep_acct_h.prc:34
tmp_new as (
  select t.acct_no   as new_acct_no,
         t.ccy       as new_ccy,
         t.branch_no as new_branch_no,
         t.bal       as new_bal,
         true        as in_source
  from edw.dep_acct_h__new t
),
-- Undo: the table after the job has taken back an earlier attempt.
-- Legacy: DELETE at p_dep_acct_h.prc:21
-- Legacy: UPDATE at p_dep_acct_h.prc:22
tmp_base as (
  select t.acct_no, t.ccy, t.branch_no, t.bal, t.start_dt,
         case
           when t.end_dt >= case when '${hivevar:p_date}' <> '' then '${hivevar:p_date}' end and t.end_dt <> '99991231'
             then '99991231'
           else t.end_dt
         end as end_dt
  from edw.dep_acct_h t
  where not coalesce(t.start_dt >= case when '${hivevar:p_date}' <> '' then '${hivevar:p_date}' end, false)
),
-- Lookup: the current rows.
-- Legacy: INSERT at p_dep_acct_h.prc:34
tmp_self1 as (
  select t.acct_no   as old_acct_no,
         t.ccy       as old_ccy,
         t.branch_no as old_branch_no,
         t.bal       as old_bal,
         t.start_dt  as old_start_dt,
         t.end_dt    as old_end_dt,
         true        as in_table
  from tmp_base t
  where t.end_dt = '99991231'
),
-- Lookup and compare: each source row beside the current row of its key, and the action to take.
-- Legacy: INSERT at p_dep_acct_h.prc:34
-- Legacy: UPDATE at p_dep_acct_h.prc:46
--   new:     the key has no current row
--   keep:    the current row stays
--   change:  it is closed and gets a successor
--   delete:  the key is gone
--   correct: it has the same start as its successor would, as in a rerun, and is replaced in place
tmp_main as (
  select n.new_acct_no, n.new_ccy, n.new_branch_no, n.new_bal, n.in_source, o.old_acct_no, o.old_ccy, o.old_branch_no, o.old_bal,
         o.old_start_dt, o.old_end_dt,
         case
           when o.in_table is null then 'new'
           when n.in_source is null then 'delete'
           when n.in_source is null then 'keep'
           when not (n.new_branch_no <=> o.old_branch_no) or not (n.new_bal <=> o.old_bal)
             then case
               when cast(case when '${hivevar:p_date}' <> '' then '${hivevar:p_date}' end as string) = o.old_start_dt then 'correct'
               else 'change'
             end
           else 'keep'
         end as action
  from tmp_new n
  full outer join tmp_self1 o on n.new_acct_no <=> o.old_acct_no and n.new_ccy <=> o.old_ccy
),
-- Compare: the keys whose current row ends tonight.
-- Legacy: INSERT at p_dep_acct_h.prc:34
tmp_change as (
  select m.new_acct_no, m.new_ccy, m.new_branch_no, m.new_bal, m.old_acct_no, m.old_ccy, m.old_branch_no, m.old_bal, m.old_start_dt,
         m.old_end_dt, m.action
  from tmp_main m
  where m.action in ('change', 'delete')
),
-- Compare: the source rows that have no current row.
-- Legacy: INSERT at p_dep_acct_h.prc:53
tmp_exists_no as (
  select m.new_acct_no, m.new_ccy, m.new_branch_no, m.new_bal from tmp_main m where m.action = 'new'
),
-- Insert: the first version of each new key.
-- Legacy: INSERT at p_dep_acct_h.prc:53
tmp_exists_no_ins as (
  select cast(e.new_acct_no as string)    as acct_no,
         cast(e.new_ccy as string)        as ccy,
         cast(e.new_branch_no as string)  as branch_no,
         cast(e.new_bal as decimal(18,2)) as bal,
         cast(case when '${hivevar:p_date}' <> '' then '${hivevar:p_date}' end as string) as start_dt,
         '99991231'                       as end_dt
  from tmp_exists_no e
),
-- Update: the rows that are closed tonight.
-- Legacy: UPDATE at p_dep_acct_h.prc:46
tmp_change_update as (
  select c.old_acct_no   as acct_no,
         c.old_ccy       as ccy,
         c.old_branch_no as branch_no,
         c.old_bal       as bal,
         c.old_start_dt  as start_dt,
         cast(case when '${hivevar:p_date}' <> '' then '${hivevar:p_date}' end as string) as end_dt
  from tmp_change c
),
-- Insert: the successors of the closed rows.
-- Legacy: INSERT at p_dep_acct_h.prc:53
tmp_change_ins as (
  select cast(c.new_acct_no as string)    as acct_no,
         cast(c.new_ccy as string)        as ccy,
         cast(c.new_branch_no as string)  as branch_no,
         cast(c.new_bal as decimal(18,2)) as bal,
         cast(case when '${hivevar:p_date}' <> '' then '${hivevar:p_date}' end as string) as start_dt,
         '99991231'                       as end_dt
  from tmp_change c
  where c.action = 'change'
),
-- Update: the rows that were closed before tonight, and the current rows that stay open.
-- Legacy: UPDATE at p_dep_acct_h.prc:46
tmp_his as (
  select t.acct_no, t.ccy, t.branch_no, t.bal, t.start_dt, t.end_dt
  from tmp_base t
  where not coalesce(t.end_dt = '99991231', false)
  union all
  select m.old_acct_no  as acct_no,
         m.old_ccy      as ccy,
         case when m.action = 'correct' then cast(m.new_branch_no as string) else m.old_branch_no end as branch_no,
         case when m.action = 'correct' then cast(m.new_bal as decimal(18,2)) else m.old_bal end as bal,
         m.old_start_dt as start_dt,
         m.old_end_dt   as end_dt
  from tmp_main m
  where m.action in ('keep', 'correct')
)
insert overwrite table edw.dep_acct_h_tmp
select t.acct_no, t.ccy, t.branch_no, t.bal, t.start_dt, t.end_dt from tmp_his t
union all
select t.acct_no, t.ccy, t.branch_no, t.bal, t.start_dt, t.end_dt
from tmp_change_update t
union all
select t.acct_no, t.ccy, t.branch_no, t.bal, t.start_dt, t.end_dt
from tmp_change_ins t
union all
select t.acct_no, t.ccy, t.branch_no, t.bal, t.start_dt, t.end_dt
from tmp_exists_no_ins t;

-- ================================================================================================================
-- Guards on the result. edw.dep_acct_h has not been changed yet.
-- ================================================================================================================
drop table if exists edw.dep_acct_h__after;
create temporary table edw.dep_acct_h__after stored as parquet as
select case
         when staged.null_starts > tbl.null_starts
           then concat('STOP null-start: ', staged.null_starts - tbl.null_starts, ' new rows have no start_dt. Mend the source.')
         when twice_current.found > 0
           then concat('STOP two-current-rows: ', twice_current.found, ' keys would have more than one current row, such as (',
             twice_current.example, '). Run check.hql and mend the rows that it lists.')
         when staged.row_count < tbl.kept_rows
           then concat('STOP history-shrinks: edw.dep_acct_h_tmp has ', staged.row_count, ' rows, fewer than the ', tbl.kept_rows,
             ' that it should keep. See whether something else wrote to either table, and run again.')
         when tbl.current_rows > 1000
           and staged.row_count - staged.current_rows - (tbl.kept_rows - tbl.current_rows) > 0.5 * tbl.current_rows
           then concat('STOP close-share: ',
             staged.row_count - staged.current_rows - (tbl.kept_rows - tbl.current_rows), ' of the ',
             tbl.current_rows, ' current rows would close. Look for a partial extract, or a change in how a compared value is ',
             'written. If the changes are real, raise the share in the decisions.')
         else 'ok'
       end                as verdict,
       concat_ws('', cast(cast('${hivevar:run_ts}' as timestamp) as string), ' p_date=', '${hivevar:p_date}') as run,
       tbl.row_count      as rows_before,
       tbl.fingerprint    as fingerprint_before,
       staged.row_count   as rows_after,
       staged.fingerprint as fingerprint_after
from (
  select count(*)                                          as row_count,
         concat(count(*), '/', coalesce(sum(hash(t.acct_no, t.ccy, t.start_dt, t.end_dt)), 0)) as fingerprint,
         count(case when t.end_dt = '99991231' then 1 end) as current_rows,
         count(case when t.start_dt is null then 1 end)    as null_starts
  from edw.dep_acct_h_tmp t
) staged
cross join edw.dep_acct_h__before tbl
cross join (
  select count(*)        as found,
         min(k.key_text) as example
  from (
    select concat_ws(', ', coalesce(cast(t.acct_no as string), 'NULL'), coalesce(cast(t.ccy as string), 'NULL')) as key_text
    from edw.dep_acct_h_tmp t
    where t.end_dt = '99991231'
    group by t.acct_no, t.ccy
    having count(*) > 1
  ) k
) twice_current;

select g.verdict from edw.dep_acct_h__after g;

-- Stop here unless the verdict is ok. The seal records that the tmp table is whole, and may be published.
insert overwrite table edw.dep_acct_h_tmp_seal
select g.run, g.rows_before, g.fingerprint_before, g.rows_after, g.fingerprint_after, cast(null as boolean),
       cast(null as decimal(38,0))
from edw.dep_acct_h__after g
where assert_true(g.verdict = 'ok') is null;

-- ================================================================================================================
-- Publish. If this statement dies, run publish.hql.
-- ================================================================================================================
reset hive.stats.column.autogather;
insert overwrite table edw.dep_acct_h
select t.acct_no, t.ccy, t.branch_no, t.bal, t.start_dt, t.end_dt
from edw.dep_acct_h_tmp t;
