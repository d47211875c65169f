-- The nightly SCD type 2 load of hist.agent_dim. Run ddl.hql once before the first.
-- Written by scd2hive from LoadAgentDim.
-- Status: ready
-- Run:    beeline -f load.hql --hivevar run_ts=...
--
-- Findings:
--   * digits-as-numbers: Transformer Compare: stage variable IsChanged compares text
--   * digits-as-numbers: Transformer Compare: the constraint of link Expire compares text
--   * digits-as-numbers: Transformer Compare: the constraint of link Insert compares text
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
-- Legacy: LoadAgentDim.dsx:170, job LoadAgentDim, stage AgentFile, link Agents
drop table if exists hist.agent_dim__new;
create temporary table hist.agent_dim__new stored as parquet as
select case when cast(src.agent_no as string) <> '' then cast(src.agent_no as string) end as agent_no,
       nullif(concat(regexp_replace(cast(src.office as string), '^[ \\t]+|[ \\t]+\\z|([ \\t])[ \\t]+', '$1')), '') as office,
       case when cast(src.grade as string) <> '' then cast(src.grade as string) end as grade,
       regexp_replace(cast(src.office as string), '^[ \\t]+|[ \\t]+\\z|([ \\t])[ \\t]+', '$1') as src_office,
       cast(src.grade as string) as src_grade
from ods.agent_roster src;

-- ================================================================================================================
-- Guards on the hivevars, the table and the source. Nothing has been changed yet.
-- ================================================================================================================
-- Hive writes by position. The probe puts a row of numbered values under the real columns, to see where each name
-- is.
drop table if exists hist.agent_dim__before;
create temporary table hist.agent_dim__before stored as parquet as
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
           then concat('STOP unfinished-publish: hist.agent_dim has ', tbl.row_count, ' rows, but the run of ', seal.run, ' made ',
             seal.rows_after, '. Run publish.hql, which restores them from hist.agent_dim_tmp. Only if the rows were removed on ',
             'purpose, truncate hist.agent_dim_tmp_seal instead.')
         when probe.tables_in_order <> 2
           then concat('STOP column-order: the columns of hist.agent_dim or hist.agent_dim_tmp are not in the order of ',
             'ddl.hql. Translate the job again with the real definition, or rebuild the table.')
         when tbl.row_count = 0 and lower('${hivevar:first_load}') <> 'true'
           then concat('STOP empty-table: hist.agent_dim is empty. Import or restore its history, or pass --hivevar ',
             'first_load=true if it has none.')
         when tbl.row_count > 0 and tbl.any_current = 0
           then concat('STOP no-current-rows: none of the ', tbl.row_count,
             ' rows of hist.agent_dim is current. See whether the import kept the open end and the flag.')
         when tbl.newest_start > cast(cast('${hivevar:run_ts}' as timestamp) as date)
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
         concat(count(*), '/', coalesce(sum(hash(t.agent_key, t.eff_date, t.curr_ind)), 0)) as fingerprint,
         count(*)                                       as kept_rows,
         count(case when t.curr_ind = 'Y' then 1 end)   as current_rows,
         count(case when t.eff_date is null then 1 end) as null_starts,
         count(case when t.exp_date < t.eff_date and t.exp_date <> cast('2999-12-31' as date) then 1 end) as reversed_rows,
         cast(greatest(coalesce(max(t.agent_key), 0), 0) as decimal(38,0)) as highest_key,
         count(case when t.curr_ind = 'Y' then 1 end)   as any_current,
         max(t.eff_date)                                as newest_start
  from hist.agent_dim t
) tbl
cross join (
  select max(s.run)                as run,
         max(s.rows_before)        as rows_before,
         max(s.fingerprint_before) as fingerprint_before,
         max(s.rows_after)         as rows_after,
         max(s.fingerprint_after)  as fingerprint_after
  from hist.agent_dim_tmp_seal s
) seal
cross join (
  select count(*) as any_rows
  from (select 1 as one from hist.agent_dim_tmp t limit 1) k
) staged
cross join (
  select count(*) as tables_in_order
  from (
    select t.agent_key, t.agent_no, t.office, t.grade, t.eff_date, t.exp_date, t.curr_ind
    from (
      select t.* from hist.agent_dim t where false
      union all
      select 1, '2', '3', '4', cast('2000-01-05' as date), cast('2000-01-06' as date), '7'
    ) t
    union all
    select t.agent_key, t.agent_no, t.office, t.grade, t.eff_date, t.exp_date, t.curr_ind
    from (
      select t.* from hist.agent_dim_tmp t where false
      union all
      select 1, '2', '3', '4', cast('2000-01-05' as date), cast('2000-01-06' as date), '7'
    ) t
  ) t
  where t.agent_key <=> 1
    and t.agent_no <=> '2'
    and t.office <=> '3'
    and t.grade <=> '4'
    and t.eff_date <=> cast('2000-01-05' as date)
    and t.exp_date <=> cast('2000-01-06' as date)
    and t.curr_ind <=> '7'
) probe
cross join (
  select count(*)        as found,
         min(k.key_text) as example
  from (
    select coalesce(cast(t.agent_no as string), 'NULL') as key_text
    from hist.agent_dim__new t
    group by t.agent_no
    having count(*) > 1
  ) k
) repeated;

select g.verdict from hist.agent_dim__before g;
select assert_true(max(g.verdict) = 'ok') as passed from hist.agent_dim__before g;

-- ================================================================================================================
-- Build the whole table anew in hist.agent_dim_tmp.
-- ================================================================================================================
with
-- Source: the new data.
-- Legacy: LoadAgentDim.dsx:170, job LoadAgentDim, stage AgentFile, link Agents
tmp_new as (
  select t.agent_no   as new_agent_no,
         t.office     as new_office,
         t.grade      as new_grade,
         t.src_office as new_src_office,
         t.src_grade  as new_src_grade,
         true         as in_source
  from hist.agent_dim__new t
),
-- Lookup: the current rows.
-- Legacy: LoadAgentDim.dsx:355, job LoadAgentDim, stage Compare, link Known
tmp_self1 as (
  select t.agent_key as old_agent_key,
         t.agent_no  as old_agent_no,
         t.office    as old_office,
         t.grade     as old_grade,
         t.eff_date  as old_eff_date,
         t.exp_date  as old_exp_date,
         t.curr_ind  as old_curr_ind,
         true        as in_table
  from hist.agent_dim t
  where t.curr_ind = 'Y'
),
-- Lookup and compare: each source row beside the current row of its key, and the action to take.
-- Legacy: LoadAgentDim.dsx:355, job LoadAgentDim, stage Compare, link Known
-- Legacy: LoadAgentDim.dsx:355, job LoadAgentDim, stage Compare, link Expire
--   new:     the key has no current row
--   keep:    the current row stays
--   change:  it is closed and gets a successor
--   correct: it has the same start as its successor would, as in a rerun, and is replaced in place
tmp_main as (
  select n.new_agent_no, n.new_office, n.new_grade, n.new_src_office, n.new_src_grade, n.in_source, o.old_agent_key, o.old_agent_no,
         o.old_office, o.old_grade, o.old_eff_date, o.old_exp_date, o.old_curr_ind,
         case
           when o.in_table is null then 'new'
           when n.in_source is null then 'keep'
           when n.new_src_office <> o.old_office or n.new_src_grade <> o.old_grade
             then case when cast(cast('${hivevar:run_ts}' as timestamp) as date) = o.old_eff_date then 'correct' else 'change' end
           else 'keep'
         end as action
  from tmp_new n
  full outer join tmp_self1 o on n.new_agent_no <=> o.old_agent_no
),
-- Compare: the keys whose current row ends tonight.
-- Legacy: LoadAgentDim.dsx:355, job LoadAgentDim, stage Compare, link Expire
tmp_change as (
  select m.new_agent_no, m.new_office, m.new_grade, m.new_src_office, m.new_src_grade, m.old_agent_key, m.old_agent_no, m.old_office,
         m.old_grade, m.old_eff_date, m.old_exp_date, m.old_curr_ind, m.action
  from tmp_main m
  where m.action = 'change'
),
-- Compare: the source rows that have no current row.
-- Legacy: LoadAgentDim.dsx:777, job LoadAgentDim, stage InsertAgent, link Insert
tmp_exists_no as (
  select m.new_agent_no, m.new_office, m.new_grade, m.new_src_office, m.new_src_grade
  from tmp_main m
  where m.action = 'new'
),
-- Insert: the first version of each new key. Generated keys continue from the highest in the table.
-- Legacy: LoadAgentDim.dsx:777, job LoadAgentDim, stage InsertAgent, link Insert
tmp_exists_no_ins as (
  select cast(b.highest_key + row_number() over (order by e.new_agent_no nulls first) as bigint) as agent_key,
         cast(e.new_agent_no as string)                       as agent_no,
         cast(e.new_office as string)                         as office,
         cast(e.new_grade as string)                          as grade,
         cast(cast('${hivevar:run_ts}' as timestamp) as date) as eff_date,
         cast('2999-12-31' as date)                           as exp_date,
         'Y'                                                  as curr_ind
  from tmp_exists_no e
  cross join hist.agent_dim__before b
),
-- Update: the rows that are closed tonight.
-- Legacy: LoadAgentDim.dsx:740, job LoadAgentDim, stage ExpireAgent, link Expire
tmp_change_update as (
  select c.old_agent_key as agent_key,
         c.old_agent_no  as agent_no,
         c.old_office    as office,
         c.old_grade     as grade,
         c.old_eff_date  as eff_date,
         case
           when date_sub(cast(cast('${hivevar:run_ts}' as timestamp) as date), 1) < c.old_eff_date then c.old_eff_date
           else date_sub(cast(cast('${hivevar:run_ts}' as timestamp) as date), 1)
         end             as exp_date,
         'N'             as curr_ind
  from tmp_change c
),
-- Insert: the successors of the closed rows. Their generated keys follow those of the new keys.
-- Legacy: LoadAgentDim.dsx:777, job LoadAgentDim, stage InsertAgent, link Insert
tmp_change_ins as (
  select cast(b.highest_key + (e.key_count + row_number() over (order by c.old_agent_no nulls first)) as bigint) as agent_key,
         cast(c.new_agent_no as string)                       as agent_no,
         cast(c.new_office as string)                         as office,
         cast(c.new_grade as string)                          as grade,
         cast(cast('${hivevar:run_ts}' as timestamp) as date) as eff_date,
         cast('2999-12-31' as date)                           as exp_date,
         'Y'                                                  as curr_ind
  from tmp_change c
  cross join hist.agent_dim__before b
  cross join (select count(*) as key_count from tmp_exists_no x) e
),
-- Update: the rows that were closed before tonight, and the current rows that stay open.
-- Legacy: LoadAgentDim.dsx:740, job LoadAgentDim, stage ExpireAgent, link Expire
tmp_his as (
  select t.agent_key, t.agent_no, t.office, t.grade, t.eff_date, t.exp_date, t.curr_ind
  from hist.agent_dim t
  where not coalesce(t.curr_ind = 'Y', false)
  union all
  select m.old_agent_key as agent_key,
         m.old_agent_no  as agent_no,
         case when m.action = 'correct' then cast(m.new_office as string) else m.old_office end as office,
         case when m.action = 'correct' then cast(m.new_grade as string) else m.old_grade end as grade,
         m.old_eff_date  as eff_date,
         m.old_exp_date  as exp_date,
         m.old_curr_ind  as curr_ind
  from tmp_main m
  where m.action in ('keep', 'correct')
)
insert overwrite table hist.agent_dim_tmp
select t.agent_key, t.agent_no, t.office, t.grade, t.eff_date, t.exp_date, t.curr_ind
from tmp_his t
union all
select t.agent_key, t.agent_no, t.office, t.grade, t.eff_date, t.exp_date, t.curr_ind
from tmp_change_update t
union all
select t.agent_key, t.agent_no, t.office, t.grade, t.eff_date, t.exp_date, t.curr_ind
from tmp_change_ins t
union all
select t.agent_key, t.agent_no, t.office, t.grade, t.eff_date, t.exp_date, t.curr_ind
from tmp_exists_no_ins t;

-- ================================================================================================================
-- Guards on the result. hist.agent_dim has not been changed yet.
-- ================================================================================================================
-- Surrogate keys are checked 32 at a time, so that the history is not shuffled. Each key adds one bit to a sum,
-- and a repeated key leaves fewer bits than rows.
drop table if exists hist.agent_dim__after;
create temporary table hist.agent_dim__after stored as parquet as
select case
         when staged.null_starts > tbl.null_starts
           then concat('STOP null-start: ', staged.null_starts - tbl.null_starts, ' new rows have no eff_date. Mend the source.')
         when twice_current.found > 0
           then concat('STOP two-current-rows: ', twice_current.found, ' keys would have more than one current row, such as (',
             twice_current.example, '). Run check.hql and mend the rows that it lists.')
         when bad_keys.found > 0
           then concat('STOP duplicate-surrogate-key: a value of agent_key would be repeated or NULL, at or just above ',
             bad_keys.example, '. Run check.hql and mend the rows that it lists. If it lists none, see whether the type of the ',
             'column has run out of numbers.')
         when staged.row_count < tbl.kept_rows
           then concat('STOP history-shrinks: hist.agent_dim_tmp has ', staged.row_count, ' rows, fewer than the ', tbl.kept_rows,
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
         concat(count(*), '/', coalesce(sum(hash(t.agent_key, t.eff_date, t.curr_ind)), 0)) as fingerprint,
         count(case when t.curr_ind = 'Y' then 1 end)   as current_rows,
         count(case when t.eff_date is null then 1 end) as null_starts,
         count(case when t.exp_date < t.eff_date and t.exp_date <> cast('2999-12-31' as date) then 1 end) as reversed_rows
  from hist.agent_dim_tmp t
) staged
cross join hist.agent_dim__before tbl
cross join (
  select count(*)        as found,
         min(k.key_text) as example
  from (
    select coalesce(cast(t.agent_no as string), 'NULL') as key_text
    from hist.agent_dim_tmp t
    where t.curr_ind = 'Y'
    group by t.agent_no
    having count(*) > 1
  ) k
) twice_current
cross join (
  select count(*)        as found,
         min(k.key_text) as example
  from (
    select coalesce(cast(min(t.agent_key) as string), 'NULL') as key_text
    from hist.agent_dim_tmp t
    group by shiftright(cast(t.agent_key as bigint), 5)
    having not (count(*) <=> length(translate(bin(sum(shiftleft(1L, cast(cast(t.agent_key as bigint) & 31 as int)))), '0', '')))
  ) k
) bad_keys;

select g.verdict from hist.agent_dim__after g;

-- Stop here unless the verdict is ok. The seal records that the tmp table is whole, and may be published.
insert overwrite table hist.agent_dim_tmp_seal
select g.run, g.rows_before, g.fingerprint_before, g.rows_after, g.fingerprint_after, cast(null as boolean),
       cast(null as decimal(38,0))
from hist.agent_dim__after g
where assert_true(g.verdict = 'ok') is null;

-- ================================================================================================================
-- Publish. If this statement dies, run publish.hql.
-- ================================================================================================================
reset hive.stats.column.autogather;
insert overwrite table hist.agent_dim
select t.agent_key, t.agent_no, t.office, t.grade, t.eff_date, t.exp_date, t.curr_ind
from hist.agent_dim_tmp t;
