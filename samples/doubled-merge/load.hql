-- The nightly SCD type 2 load of hr_dw.dim_employee. Run ddl.hql once before the first.
-- Written by scd2hive from merge_employees.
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
-- Legacy: MERGE at merge_employees.sql:3
drop table if exists hr_dw.dim_employee__new;
create temporary table hr_dw.dim_employee__new stored as parquet as
select src.emp_no,
       nullif(concat(trim(concat_ws('', src.first_name, ' ', src.last_name))), '') as emp_name,
       case when src.dept_code <> '' then src.dept_code end as dept_code,
       src.salary
from hr_stg.employee src;

-- ================================================================================================================
-- Guards on the hivevars, the table and the source. Nothing has been changed yet.
-- ================================================================================================================
-- Hive writes by position. The probe puts a row of numbered values under the real columns, to see where each name
-- is.
drop table if exists hr_dw.dim_employee__before;
create temporary table hr_dw.dim_employee__before stored as parquet as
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
           then concat('STOP unfinished-publish: hr_dw.dim_employee has ', tbl.row_count, ' rows, but the run of ', seal.run,
             ' made ', seal.rows_after,
             '. Run publish.hql, which restores them from hr_dw.dim_employee_tmp. Only if the rows were removed ',
             'on purpose, truncate hr_dw.dim_employee_tmp_seal instead.')
         when probe.tables_in_order <> 2
           then concat('STOP column-order: the columns of hr_dw.dim_employee or hr_dw.dim_employee_tmp are not in the ',
             'order of ddl.hql. Translate the job again with the real definition, or rebuild the table.')
         when tbl.row_count = 0 and lower('${hivevar:first_load}') <> 'true'
           then concat('STOP empty-table: hr_dw.dim_employee is empty. Import or restore its history, or pass --hivevar ',
             'first_load=true if it has none.')
         when tbl.row_count > 0 and tbl.any_current = 0
           then concat('STOP no-current-rows: none of the ', tbl.row_count,
             ' rows of hr_dw.dim_employee is current. See whether the import kept the open end and the flag.')
         when tbl.newest_start > cast('${hivevar:run_ts}' as timestamp)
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
  select count(*)                                                       as row_count,
         concat(count(*), '/', coalesce(sum(hash(t.emp_sk, t.begin_ts, t.active_ind)), 0)) as fingerprint,
         count(*)                                                       as kept_rows,
         count(case when t.active_ind = 1 then 1 end)                   as current_rows,
         count(case when t.begin_ts is null then 1 end)                 as null_starts,
         count(case when t.end_ts < t.begin_ts then 1 end)              as reversed_rows,
         cast(greatest(coalesce(max(t.emp_sk), 0), 0) as decimal(38,0)) as highest_key,
         count(case when t.active_ind = 1 then 1 end)                   as any_current,
         max(t.begin_ts)                                                as newest_start
  from hr_dw.dim_employee t
) tbl
cross join (
  select max(s.run)                as run,
         max(s.rows_before)        as rows_before,
         max(s.fingerprint_before) as fingerprint_before,
         max(s.rows_after)         as rows_after,
         max(s.fingerprint_after)  as fingerprint_after
  from hr_dw.dim_employee_tmp_seal s
) seal
cross join (
  select count(*) as any_rows
  from (select 1 as one from hr_dw.dim_employee_tmp t limit 1) k
) staged
cross join (
  select count(*) as tables_in_order
  from (
    select t.emp_sk, t.emp_no, t.emp_name, t.dept_code, t.salary, t.begin_ts, t.end_ts, t.active_ind
    from (
      select t.* from hr_dw.dim_employee t where false
      union all
      select 1, 2, '3', '4', 5BD, cast('2000-01-06' as timestamp), cast('2000-01-07' as timestamp), 8
    ) t
    union all
    select t.emp_sk, t.emp_no, t.emp_name, t.dept_code, t.salary, t.begin_ts, t.end_ts, t.active_ind
    from (
      select t.* from hr_dw.dim_employee_tmp t where false
      union all
      select 1, 2, '3', '4', 5BD, cast('2000-01-06' as timestamp), cast('2000-01-07' as timestamp), 8
    ) t
  ) t
  where t.emp_sk <=> 1
    and t.emp_no <=> 2
    and t.emp_name <=> '3'
    and t.dept_code <=> '4'
    and t.salary <=> 5BD
    and t.begin_ts <=> cast('2000-01-06' as timestamp)
    and t.end_ts <=> cast('2000-01-07' as timestamp)
    and t.active_ind <=> 8
) probe
cross join (
  select count(*)        as found,
         min(k.key_text) as example
  from (
    select coalesce(cast(t.emp_no as string), 'NULL') as key_text
    from hr_dw.dim_employee__new t
    group by t.emp_no
    having count(*) > 1
  ) k
) repeated;

select g.verdict from hr_dw.dim_employee__before g;
select assert_true(max(g.verdict) = 'ok') as passed from hr_dw.dim_employee__before g;

-- ================================================================================================================
-- Build the whole table anew in hr_dw.dim_employee_tmp.
-- ================================================================================================================
with
-- Source: the new data.
-- Legacy: MERGE at merge_employees.sql:3
tmp_new as (
  select t.emp_no    as new_emp_no,
         t.emp_name  as new_emp_name,
         t.dept_code as new_dept_code,
         t.salary    as new_salary,
         true        as in_source
  from hr_dw.dim_employee__new t
),
-- Lookup: the current rows.
-- Legacy: MERGE at merge_employees.sql:3
tmp_self1 as (
  select t.emp_sk     as old_emp_sk,
         t.emp_no     as old_emp_no,
         t.emp_name   as old_emp_name,
         t.dept_code  as old_dept_code,
         t.salary     as old_salary,
         t.begin_ts   as old_begin_ts,
         t.end_ts     as old_end_ts,
         t.active_ind as old_active_ind,
         true         as in_table
  from hr_dw.dim_employee t
  where t.active_ind = 1
),
-- Lookup and compare: each source row beside the current row of its key, and the action to take.
-- Legacy: MERGE at merge_employees.sql:3
--   new:     the key has no current row
--   keep:    the current row stays
--   change:  it is closed and gets a successor
--   correct: it has the same start as its successor would, as in a rerun, and is replaced in place
tmp_main as (
  select n.new_emp_no, n.new_emp_name, n.new_dept_code, n.new_salary, n.in_source, o.old_emp_sk, o.old_emp_no, o.old_emp_name,
         o.old_dept_code, o.old_salary, o.old_begin_ts, o.old_end_ts, o.old_active_ind,
         case
           when o.in_table is null then 'new'
           when n.in_source is null then 'keep'
           when not (n.new_dept_code <=> o.old_dept_code) or not (n.new_salary <=> o.old_salary)
             then case when cast('${hivevar:run_ts}' as timestamp) = o.old_begin_ts then 'correct' else 'change' end
           else 'keep'
         end as action
  from tmp_new n
  full outer join tmp_self1 o on n.new_emp_no <=> o.old_emp_no
),
-- Compare: the keys whose current row ends tonight.
-- Legacy: MERGE at merge_employees.sql:3
tmp_change as (
  select m.new_emp_no, m.new_emp_name, m.new_dept_code, m.new_salary, m.old_emp_sk, m.old_emp_no, m.old_emp_name, m.old_dept_code,
         m.old_salary, m.old_begin_ts, m.old_end_ts, m.old_active_ind, m.action
  from tmp_main m
  where m.action = 'change'
),
-- Compare: the source rows that have no current row.
-- Legacy: MERGE at merge_employees.sql:3
tmp_exists_no as (
  select m.new_emp_no, m.new_emp_name, m.new_dept_code, m.new_salary
  from tmp_main m
  where m.action = 'new'
),
-- Insert: the first version of each new key. Generated keys continue from the highest in the table.
-- Legacy: MERGE at merge_employees.sql:3
tmp_exists_no_ins as (
  select cast(b.highest_key + row_number() over (order by e.new_emp_no nulls first) as bigint) as emp_sk,
         cast(e.new_emp_no as int)              as emp_no,
         cast(e.new_emp_name as string)         as emp_name,
         cast(e.new_dept_code as string)        as dept_code,
         cast(e.new_salary as decimal(9,2))     as salary,
         cast('${hivevar:run_ts}' as timestamp) as begin_ts,
         cast(null as timestamp)                as end_ts,
         1                                      as active_ind
  from tmp_exists_no e
  cross join hr_dw.dim_employee__before b
),
-- Update: the rows that are closed tonight.
-- Legacy: MERGE at merge_employees.sql:3
tmp_change_update as (
  select c.old_emp_sk    as emp_sk,
         c.old_emp_no    as emp_no,
         c.old_emp_name  as emp_name,
         c.old_dept_code as dept_code,
         c.old_salary    as salary,
         c.old_begin_ts  as begin_ts,
         case
           when cast('${hivevar:run_ts}' as timestamp) < c.old_begin_ts then c.old_begin_ts
           else cast('${hivevar:run_ts}' as timestamp)
         end             as end_ts,
         0               as active_ind
  from tmp_change c
),
-- Insert: the successors of the closed rows. Their generated keys follow those of the new keys.
-- Legacy: MERGE at merge_employees.sql:3
tmp_change_ins as (
  select cast(b.highest_key + (e.key_count + row_number() over (order by c.old_emp_no nulls first)) as bigint) as emp_sk,
         cast(c.new_emp_no as int)              as emp_no,
         cast(c.new_emp_name as string)         as emp_name,
         cast(c.new_dept_code as string)        as dept_code,
         cast(c.new_salary as decimal(9,2))     as salary,
         cast('${hivevar:run_ts}' as timestamp) as begin_ts,
         cast(null as timestamp)                as end_ts,
         1                                      as active_ind
  from tmp_change c
  cross join hr_dw.dim_employee__before b
  cross join (select count(*) as key_count from tmp_exists_no x) e
),
-- Update: the rows that were closed before tonight, and the current rows that stay open.
-- Legacy: MERGE at merge_employees.sql:3
tmp_his as (
  select t.emp_sk, t.emp_no, t.emp_name, t.dept_code, t.salary, t.begin_ts, t.end_ts, t.active_ind
  from hr_dw.dim_employee t
  where not coalesce(t.active_ind = 1, false)
  union all
  select m.old_emp_sk     as emp_sk,
         m.old_emp_no     as emp_no,
         case when m.action = 'correct' then cast(m.new_emp_name as string) else m.old_emp_name end as emp_name,
         case when m.action = 'correct' then cast(m.new_dept_code as string) else m.old_dept_code end as dept_code,
         case when m.action = 'correct' then cast(m.new_salary as decimal(9,2)) else m.old_salary end as salary,
         m.old_begin_ts   as begin_ts,
         m.old_end_ts     as end_ts,
         m.old_active_ind as active_ind
  from tmp_main m
  where m.action in ('keep', 'correct')
)
insert overwrite table hr_dw.dim_employee_tmp
select t.emp_sk, t.emp_no, t.emp_name, t.dept_code, t.salary, t.begin_ts, t.end_ts, t.active_ind
from tmp_his t
union all
select t.emp_sk, t.emp_no, t.emp_name, t.dept_code, t.salary, t.begin_ts, t.end_ts, t.active_ind
from tmp_change_update t
union all
select t.emp_sk, t.emp_no, t.emp_name, t.dept_code, t.salary, t.begin_ts, t.end_ts, t.active_ind
from tmp_change_ins t
union all
select t.emp_sk, t.emp_no, t.emp_name, t.dept_code, t.salary, t.begin_ts, t.end_ts, t.active_ind
from tmp_exists_no_ins t;

-- ================================================================================================================
-- Guards on the result. hr_dw.dim_employee has not been changed yet.
-- ================================================================================================================
-- Surrogate keys are checked 32 at a time, so that the history is not shuffled. Each key adds one bit to a sum,
-- and a repeated key leaves fewer bits than rows.
drop table if exists hr_dw.dim_employee__after;
create temporary table hr_dw.dim_employee__after stored as parquet as
select case
         when staged.null_starts > tbl.null_starts
           then concat('STOP null-start: ', staged.null_starts - tbl.null_starts, ' new rows have no begin_ts. Mend the source.')
         when twice_current.found > 0
           then concat('STOP two-current-rows: ', twice_current.found, ' keys would have more than one current row, such as (',
             twice_current.example, '). Run check.hql and mend the rows that it lists.')
         when bad_keys.found > 0
           then concat('STOP duplicate-surrogate-key: a value of emp_sk would be repeated or NULL, at or just above ',
             bad_keys.example, '. Run check.hql and mend the rows that it lists. If it lists none, see whether the type of the ',
             'column has run out of numbers.')
         when staged.row_count < tbl.kept_rows
           then concat('STOP history-shrinks: hr_dw.dim_employee_tmp has ', staged.row_count, ' rows, fewer than the ',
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
  select count(*)                                          as row_count,
         concat(count(*), '/', coalesce(sum(hash(t.emp_sk, t.begin_ts, t.active_ind)), 0)) as fingerprint,
         count(case when t.active_ind = 1 then 1 end)      as current_rows,
         count(case when t.begin_ts is null then 1 end)    as null_starts,
         count(case when t.end_ts < t.begin_ts then 1 end) as reversed_rows
  from hr_dw.dim_employee_tmp t
) staged
cross join hr_dw.dim_employee__before tbl
cross join (
  select count(*)        as found,
         min(k.key_text) as example
  from (
    select coalesce(cast(t.emp_no as string), 'NULL') as key_text
    from hr_dw.dim_employee_tmp t
    where t.active_ind = 1
    group by t.emp_no
    having count(*) > 1
  ) k
) twice_current
cross join (
  select count(*)        as found,
         min(k.key_text) as example
  from (
    select coalesce(cast(min(t.emp_sk) as string), 'NULL') as key_text
    from hr_dw.dim_employee_tmp t
    group by shiftright(cast(t.emp_sk as bigint), 5)
    having not (count(*) <=> length(translate(bin(sum(shiftleft(1L, cast(cast(t.emp_sk as bigint) & 31 as int)))), '0', '')))
  ) k
) bad_keys;

select g.verdict from hr_dw.dim_employee__after g;

-- Stop here unless the verdict is ok. The seal records that the tmp table is whole, and may be published.
insert overwrite table hr_dw.dim_employee_tmp_seal
select g.run, g.rows_before, g.fingerprint_before, g.rows_after, g.fingerprint_after, cast(null as boolean),
       cast(null as decimal(38,0))
from hr_dw.dim_employee__after g
where assert_true(g.verdict = 'ok') is null;

-- ================================================================================================================
-- Publish. If this statement dies, run publish.hql.
-- ================================================================================================================
reset hive.stats.column.autogather;
insert overwrite table hr_dw.dim_employee
select t.emp_sk, t.emp_no, t.emp_name, t.dept_code, t.salary, t.begin_ts, t.end_ts, t.active_ind
from hr_dw.dim_employee_tmp t;
