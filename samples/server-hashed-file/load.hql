-- The nightly SCD type 2 load of hist.agent_dim. Run ddl.hql once before the first.
-- Written by scd2hive from LoadAgentDim.
-- Status: ready
-- Run:    beeline -f load.hql --hivevar run_ts=...
-- Hivevar run_ts = YYYY-MM-DD[ HH:MM:SS], the clock of the job and the same for a rerun. Only to load an empty table, add first_load=true.
-- A guard that fires prints STOP and what to do, and the next statement fails. Never run this with --force, nor twice at once.
-- Findings:
--   * arbitrary-row: a lookup keeps the first rows in no stated order
--   * digits-as-numbers: Transformer Compare: stage variable IsChanged compares text
--   * digits-as-numbers: Transformer Compare: the constraint of link Expire compares text
--   * digits-as-numbers: Transformer Compare: the constraint of link Insert compares text

-- Facts of one row are cross joined. Guards count the files, not statistics, and working copies need none.
set hive.mapred.mode=nonstrict; set hive.strict.checks.cartesian.product=false;
set hive.compute.query.using.stats=false; set hive.stats.column.autogather=false;
-- Each of these fails or gives wrong rows in some release. So do anti joins, which hash(x) is not null keeps Hive 4 from planning.
set hive.merge.mapfiles=false; set hive.mapjoin.hybridgrace.hashtable=false;
set hive.optimize.cte.materialize.threshold=-1; set hive.vectorized.execution.enabled=false;
-- The dates and parameters of this run.
set hivevar:open_end=cast('2999-12-31' as date);
set hivevar:run_time=cast('${hivevar:run_ts}' as timestamp);
set hivevar:new_eff_date=cast(${run_time} as date);
set hivevar:run_id=cast(${run_time} as string);
set hivevar:closed_exp_date=date_sub(${new_eff_date}, 1);
-- The rows that the last run changed, for a rerun, and a record of every run.
create table if not exists hist.agent_dim_tmp_undo stored as parquet tblproperties ('transactional' = 'false') as
select t.agent_key, t.agent_no, t.office, t.grade, t.eff_date, t.exp_date, t.curr_ind, cast(null as string) as scd_row, cast(null as string) as scd_run,
       cast(null as string) as scd_result, cast(null as bigint) as scd_kept_rows, cast(null as bigint) as scd_current_rows,
       cast(null as decimal(38,0)) as scd_highest_key from hist.agent_dim t where false;
create table if not exists hist.agent_dim_tmp_runs (run string, finished_at timestamp, rows_read bigint, new_keys bigint, changed bigint, deleted bigint,
  closed bigint, overwritten bigint, unchanged bigint, previous_rows bigint) stored as parquet tblproperties ('transactional' = 'false');

-- ==== Guards on the hivevars and the table. Nothing has been changed yet. ====
-- The checks read the facts below them: tbl is the table, staged the tmp table, seal and runs the earlier runs, and the rest the source.
-- Hive writes by position. The probe puts a row of numbered values under the real columns, to see where each name is.
create temporary table hist.agent_dim__before stored as orc as
with tmp_markers as (select 1, '2', '3', '4', cast('2000-01-05' as date), cast('2000-01-06' as date), '7')
select case
         when not ('${hivevar:run_ts}' rlike '^[0-9]{4}-[0-9]{2}-[0-9]{2}( [0-9]{2}:[0-9]{2}:[0-9]{2}([.][0-9]{1,9})?)?$')
           or coalesce(instr(${run_id}, substr('${hivevar:run_ts}', 1, 19)), 0) <> 1
           then 'STOP bad-hivevar: run_ts is not set or not well formed. Pass --hivevar run_ts=YYYY-MM-DD[ HH:MM:SS]'
         when staged.any_rows > 0 and tbl.fingerprint <> seal.fingerprint_after
           and if(tbl.row_count > 0 and tbl.fingerprint = seal.fingerprint_before, seal.run <> ${run_id},
             tbl.row_count <> seal.rows_after and tbl.row_count < greatest(seal.rows_before, seal.rows_after))
           then concat('STOP unfinished-publish: hist.agent_dim has ', tbl.row_count, ' rows, but the run of ', seal.run, ' made ', seal.rows_after,
             '. Run publish.hql. Only if you changed the rows on purpose, empty hist.agent_dim_tmp_seal instead.')
         when probe.tables_in_order <> 3 then 'STOP column-order: hist.agent_dim or a copy has another column order than ddl.hql. See the runbook.'
         when staged.any_rows > 0 and seal.row_count + runs.row_count = 0
           then 'STOP foreign-table: hist.agent_dim_tmp has rows that no load wrote. Choose another tmp_table, or empty it.'
         when tbl.row_count = 0 and lower('${hivevar:first_load}') <> 'true'
           then 'STOP empty-table: hist.agent_dim is empty. Import or restore its history, or pass --hivevar first_load=true if it has none.'
         when tbl.kept_rows > 0 and tbl.current_rows = 0
           then 'STOP no-current-rows: no row of hist.agent_dim is current. See whether the import kept the open end and the flag.'
         when tbl.newest_start > ${new_eff_date}
           then concat('STOP backdated-run: a version starts on ', tbl.newest_start, ', later than those of this run. Check the hivevars.')
         when tbl.row_count = seal.rows_after and substr(seal.run, 1, 10) > substr('${hivevar:run_ts}', 1, 10)
           then concat('STOP backdated-run: the table was last loaded for ', seal.run, ', a later day than this run. Check the hivevars.')
         else 'ok'
       end as verdict, ${run_id} as run, tbl.*, seal.row_count = 0 as is_unsealed, tbl.fingerprint = seal.fingerprint_after as was_checked,
       if(seal.run = ${run_id}, seal.is_rerun or tbl.fingerprint <> seal.fingerprint_before, seal.run <> ${run_id} and runs.rows_read >= 0) as was_sealed
from (select m.row_count, m.fingerprint, u.result is not null as is_rerun, coalesce(u.kept_rows, m.kept_rows) as kept_rows,
         coalesce(u.current_rows, m.current_rows) as current_rows, coalesce(u.highest_key, m.highest_key) as highest_key, m.newest_start
  from (select count(*) as row_count, concat(count(*), '/',
             coalesce(sum(hash(t.agent_key, t.agent_no, t.office, t.grade, t.eff_date, t.exp_date, t.curr_ind)), 0)) as fingerprint, count(*) as kept_rows,
           count(case when t.curr_ind = 'Y' then 1 end) as current_rows, cast(greatest(coalesce(max(t.agent_key), 0), 0) as decimal(38,0)) as highest_key,
           max(case when t.curr_ind = 'Y' then t.eff_date end) as newest_start from hist.agent_dim t) m
  left join (select distinct t.scd_result as result, t.scd_kept_rows as kept_rows, t.scd_current_rows as current_rows, t.scd_highest_key as highest_key
    from hist.agent_dim_tmp_undo t where t.scd_run = ${run_id}) u on u.result = m.fingerprint) tbl
cross join (select max(s.run) as run, max(s.rows_before) as rows_before, max(s.fingerprint_before) as fingerprint_before, max(s.rows_after) as rows_after,
         max(s.fingerprint_after) as fingerprint_after, max(s.is_rerun) as is_rerun, count(*) as row_count from hist.agent_dim_tmp_seal s) seal
cross join (select count(*) as any_rows from (select 1 as one from hist.agent_dim_tmp t limit 1) k) staged
cross join (select count(*) as tables_in_order
  from (select t.agent_key, t.agent_no, t.office, t.grade, t.eff_date, t.exp_date, t.curr_ind
    from (select t.* from hist.agent_dim t where false union all select m.* from tmp_markers m) t
    union all select t.agent_key, t.agent_no, t.office, t.grade, t.eff_date, t.exp_date, t.curr_ind
    from (select t.* from hist.agent_dim_tmp t where false union all select m.* from tmp_markers m) t
    union all select t.agent_key, t.agent_no, t.office, t.grade, t.eff_date, t.exp_date, t.curr_ind
    from (select t.* from hist.agent_dim_tmp_undo t where false
      union all select m.*, null as n1, null as n2, null as n3, null as n4, null as n5, null as n6 from tmp_markers m) t) t
  where t.agent_key <=> 1 and t.agent_no <=> '2' and t.office <=> '3' and t.grade <=> '4' and t.eff_date <=> cast('2000-01-05' as date)
    and t.exp_date <=> cast('2000-01-06' as date) and t.curr_ind <=> '7') probe
cross join (select count(*) as row_count, max(case when r.run = ${run_id} then r.rows_read end) as rows_read from hist.agent_dim_tmp_runs r) runs;
select g.verdict from hist.agent_dim__before g;
insert into table hist.agent_dim_tmp_seal (is_rerun)
select false from hist.agent_dim__before g where coalesce(assert_true(g.verdict = 'ok'), g.is_unsealed);

-- In a rerun, the rows that the earlier attempt replaced, updated and inserted. Otherwise none.
create temporary table hist.agent_dim__undo stored as orc as
select t.* from hist.agent_dim_tmp_undo t cross join hist.agent_dim__before b where t.scd_run = b.run and t.scd_result = b.fingerprint;

-- Rows at which the job would stop: stage Compare of job LoadAgentDim takes two different texts for the same number.
create temporary table hist.agent_dim__stop_1 stored as orc as
select cast(agents.agent_no as string) as agent_no,
       regexp_replace(cast(agents.office as string), '^[ \\t]+|[ \\t]+\\z|([ \\t])[ \\t]+', '$1') as compared_1,
       known.office                    as compared_2,
       cast(agents.grade as string)    as compared_3
from ods.agent_roster agents
left join (
  select row_number() over (
           partition by case when agent_dim.agent_no <> '' then agent_dim.agent_no end
           order by case when agent_dim.office <> '' then agent_dim.office end nulls last,
             case when agent_dim.grade <> '' then agent_dim.grade end nulls last) as match_no,
         agent_dim.agent_no, agent_dim.office, agent_dim.grade
  from (
    select t.agent_key, t.agent_no, t.office, t.grade, t.eff_date, t.exp_date, t.curr_ind
    from hist.agent_dim t left join hist.agent_dim__undo u on t.agent_key = u.agent_key and u.scd_row <> 'replaced'
    where u.scd_row is null and hash(u.scd_row) is not null
    union all select t.agent_key, t.agent_no, t.office, t.grade, t.eff_date, t.exp_date, t.curr_ind
    from hist.agent_dim__undo t where t.scd_row = 'replaced'
  ) agent_dim
  where agent_dim.curr_ind = 'Y'
) known
  on cast(agents.agent_no as string) = case when known.agent_no <> '' then known.agent_no end
    and (cast(agents.agent_no as string) is null) <=> (case when known.agent_no <> '' then known.agent_no end is null)
    and known.match_no = 1
where ((not (regexp_replace(cast(agents.office as string), '^[ \\t]+|[ \\t]+\\z|([ \\t])[ \\t]+', '$1')
        = case when known.office <> '' then known.office end)
      and coalesce(assert_true(case
              when nullif(concat(regexp_replace(cast(agents.office as string), '^[ \\t]+|[ \\t]+\\z|([ \\t])[ \\t]+', '$1')), '')
                rlike '(?d)^[\\-\\+]?([0-9]{1,18}([\\.][0-9]{0,9})?|[\\.][0-9]{1,9})$'
                then regexp_replace(cast(agents.office as string), '^[ \\t]+|[ \\t]+\\z|([ \\t])[ \\t]+', '$1')
            end is null
            or abs(cast(case
                when nullif(concat(regexp_replace(cast(agents.office as string), '^[ \\t]+|[ \\t]+\\z|([ \\t])[ \\t]+', '$1')), '')
                  rlike '(?d)^[\\-\\+]?([0-9]{1,18}([\\.][0-9]{0,9})?|[\\.][0-9]{1,9})$'
                  then regexp_replace(cast(agents.office as string), '^[ \\t]+|[ \\t]+\\z|([ \\t])[ \\t]+', '$1')
              end as decimal(38,10))) >= 0),
          cast(case
            when nullif(concat(regexp_replace(cast(agents.office as string), '^[ \\t]+|[ \\t]+\\z|([ \\t])[ \\t]+', '$1')), '')
              rlike '(?d)^[\\-\\+]?([0-9]{1,18}([\\.][0-9]{0,9})?|[\\.][0-9]{1,9})$'
              then regexp_replace(cast(agents.office as string), '^[ \\t]+|[ \\t]+\\z|([ \\t])[ \\t]+', '$1')
          end as decimal(38,10)))
        = coalesce(assert_true(nullif(concat(case
                when case when known.office <> '' then known.office end
                  rlike '(?d)^[\\-\\+]?([0-9]{1,18}([\\.][0-9]{0,9})?|[\\.][0-9]{1,9})$'
                  then known.office
              end), '') is null
            or abs(cast(case
                when case when known.office <> '' then known.office end
                  rlike '(?d)^[\\-\\+]?([0-9]{1,18}([\\.][0-9]{0,9})?|[\\.][0-9]{1,9})$'
                  then known.office
              end as decimal(38,10))) >= 0),
          cast(case
            when case when known.office <> '' then known.office end
              rlike '(?d)^[\\-\\+]?([0-9]{1,18}([\\.][0-9]{0,9})?|[\\.][0-9]{1,9})$'
              then known.office
          end as decimal(38,10)))
      and (coalesce(assert_true(case
              when nullif(concat(regexp_replace(cast(agents.office as string), '^[ \\t]+|[ \\t]+\\z|([ \\t])[ \\t]+', '$1')), '')
                rlike '(?d)^[\\-\\+]?([0-9]{1,18}([\\.][0-9]{0,9})?|[\\.][0-9]{1,9})$'
                then regexp_replace(cast(agents.office as string), '^[ \\t]+|[ \\t]+\\z|([ \\t])[ \\t]+', '$1')
            end is null
            or abs(cast(case
                when nullif(concat(regexp_replace(cast(agents.office as string), '^[ \\t]+|[ \\t]+\\z|([ \\t])[ \\t]+', '$1')), '')
                  rlike '(?d)^[\\-\\+]?([0-9]{1,18}([\\.][0-9]{0,9})?|[\\.][0-9]{1,9})$'
                  then regexp_replace(cast(agents.office as string), '^[ \\t]+|[ \\t]+\\z|([ \\t])[ \\t]+', '$1')
              end as decimal(38,10))) >= 0),
          cast(case
            when nullif(concat(regexp_replace(cast(agents.office as string), '^[ \\t]+|[ \\t]+\\z|([ \\t])[ \\t]+', '$1')), '')
              rlike '(?d)^[\\-\\+]?([0-9]{1,18}([\\.][0-9]{0,9})?|[\\.][0-9]{1,9})$'
              then regexp_replace(cast(agents.office as string), '^[ \\t]+|[ \\t]+\\z|([ \\t])[ \\t]+', '$1')
          end as decimal(38,10))) is null)
        <=> (coalesce(assert_true(nullif(concat(case
                when case when known.office <> '' then known.office end
                  rlike '(?d)^[\\-\\+]?([0-9]{1,18}([\\.][0-9]{0,9})?|[\\.][0-9]{1,9})$'
                  then known.office
              end), '') is null
            or abs(cast(case
                when case when known.office <> '' then known.office end
                  rlike '(?d)^[\\-\\+]?([0-9]{1,18}([\\.][0-9]{0,9})?|[\\.][0-9]{1,9})$'
                  then known.office
              end as decimal(38,10))) >= 0),
          cast(case
            when case when known.office <> '' then known.office end
              rlike '(?d)^[\\-\\+]?([0-9]{1,18}([\\.][0-9]{0,9})?|[\\.][0-9]{1,9})$'
              then known.office
          end as decimal(38,10))) is null))
    or (not (cast(agents.grade as string) = case when known.grade <> '' then known.grade end)
      and coalesce(assert_true(case
              when nullif(concat(agents.grade, ''), '') rlike '(?d)^[\\-\\+]?([0-9]{1,18}([\\.][0-9]{0,9})?|[\\.][0-9]{1,9})$'
                then cast(agents.grade as string)
            end is null
            or abs(cast(case
                when nullif(concat(agents.grade, ''), '') rlike '(?d)^[\\-\\+]?([0-9]{1,18}([\\.][0-9]{0,9})?|[\\.][0-9]{1,9})$'
                  then cast(agents.grade as string)
              end as decimal(38,10))) >= 0),
          cast(case
            when nullif(concat(agents.grade, ''), '') rlike '(?d)^[\\-\\+]?([0-9]{1,18}([\\.][0-9]{0,9})?|[\\.][0-9]{1,9})$'
              then cast(agents.grade as string)
          end as decimal(38,10)))
        = coalesce(assert_true(nullif(concat(case
                when case when known.grade <> '' then known.grade end
                  rlike '(?d)^[\\-\\+]?([0-9]{1,18}([\\.][0-9]{0,9})?|[\\.][0-9]{1,9})$'
                  then known.grade
              end), '') is null
            or abs(cast(case
                when case when known.grade <> '' then known.grade end
                  rlike '(?d)^[\\-\\+]?([0-9]{1,18}([\\.][0-9]{0,9})?|[\\.][0-9]{1,9})$'
                  then known.grade
              end as decimal(38,10))) >= 0),
          cast(case
            when case when known.grade <> '' then known.grade end
              rlike '(?d)^[\\-\\+]?([0-9]{1,18}([\\.][0-9]{0,9})?|[\\.][0-9]{1,9})$'
              then known.grade
          end as decimal(38,10)))
      and (coalesce(assert_true(case
              when nullif(concat(agents.grade, ''), '') rlike '(?d)^[\\-\\+]?([0-9]{1,18}([\\.][0-9]{0,9})?|[\\.][0-9]{1,9})$'
                then cast(agents.grade as string)
            end is null
            or abs(cast(case
                when nullif(concat(agents.grade, ''), '') rlike '(?d)^[\\-\\+]?([0-9]{1,18}([\\.][0-9]{0,9})?|[\\.][0-9]{1,9})$'
                  then cast(agents.grade as string)
              end as decimal(38,10))) >= 0),
          cast(case
            when nullif(concat(agents.grade, ''), '') rlike '(?d)^[\\-\\+]?([0-9]{1,18}([\\.][0-9]{0,9})?|[\\.][0-9]{1,9})$'
              then cast(agents.grade as string)
          end as decimal(38,10))) is null)
        <=> (coalesce(assert_true(nullif(concat(case
                when case when known.grade <> '' then known.grade end
                  rlike '(?d)^[\\-\\+]?([0-9]{1,18}([\\.][0-9]{0,9})?|[\\.][0-9]{1,9})$'
                  then known.grade
              end), '') is null
            or abs(cast(case
                when case when known.grade <> '' then known.grade end
                  rlike '(?d)^[\\-\\+]?([0-9]{1,18}([\\.][0-9]{0,9})?|[\\.][0-9]{1,9})$'
                  then known.grade
              end as decimal(38,10))) >= 0),
          cast(case
            when case when known.grade <> '' then known.grade end
              rlike '(?d)^[\\-\\+]?([0-9]{1,18}([\\.][0-9]{0,9})?|[\\.][0-9]{1,9})$'
              then known.grade
          end as decimal(38,10))) is null)))
  and hash(known.office) is not null;

-- The source, evaluated once. Legacy: LoadAgentDim.dsx:170, job LoadAgentDim, stage AgentFile, link Agents
create temporary table hist.agent_dim__new stored as orc as
select nullif(concat(src.agent_no, ''), '') as agent_no,
       nullif(concat(regexp_replace(cast(src.office as string), '^[ \\t]+|[ \\t]+\\z|([ \\t])[ \\t]+', '$1')), '') as office,
       nullif(concat(src.grade, ''), '')    as grade,
       regexp_replace(cast(src.office as string), '^[ \\t]+|[ \\t]+\\z|([ \\t])[ \\t]+', '$1') as src_office,
       cast(src.grade as string)            as src_grade
from ods.agent_roster src;

-- ==== Guards on the source. ====
create temporary table hist.agent_dim__source stored as orc as
select case
         when in_stop_1.failed_1 > 0
           then concat('STOP source-values: in ', in_stop_1.failed_1, ' source rows, such as (', in_stop_1.example_1,
             '), stage Compare of job LoadAgentDim takes two different texts for the same number. Mend the source.')
         when src.keyless > 0 then concat('STOP null-key: ', src.keyless, ' rows of the source lack a key, which the job cannot match.')
         when src.any_rows = 0 and tbl.is_rerun and runs.rows_read > 0
           then 'STOP empty-source: the source is empty now, so this rerun would only take the night back.'
         when dup.found > 0
           then concat('STOP duplicate-keys: ', dup.found, ' keys repeat, such as (', dup.example, '). Mend the source, or set keep_latest_by.')
         else 'ok'
       end as verdict
from hist.agent_dim__before tbl
cross join (select count(*) as row_count, max(case when r.run = ${run_id} then r.rows_read end) as rows_read from hist.agent_dim_tmp_runs r) runs
cross join (select count(*) as failed_1,
         min(case
           when true
             then concat_ws(', ',
               coalesce(cast(t.agent_no as string), 'NULL'),
               coalesce(cast(t.compared_1 as string), 'NULL'),
               coalesce(cast(t.compared_2 as string), 'NULL'),
               coalesce(cast(t.compared_3 as string), 'NULL'))
         end) as example_1 from hist.agent_dim__stop_1 t) in_stop_1
cross join (select count(*) as any_rows, count(case when t.agent_no is null then 1 end) as keyless from hist.agent_dim__new t) src
cross join (select count(*) as found, min(k.key_text) as example
  from (select coalesce(cast(t.agent_no as string), 'NULL') as key_text from hist.agent_dim__new t group by t.agent_no having count(*) > 1) k) dup;
select g.verdict from hist.agent_dim__source g;
select assert_true(max(g.verdict) = 'ok') as passed from hist.agent_dim__source g;

-- ==== Find the keys that change. ====
create temporary table hist.agent_dim__changes stored as orc as
-- Source: the new data.
with tmp_new as (select t.agent_no as new_agent_no, t.office as new_office, t.grade as new_grade, t.src_office as new_src_office,
         t.src_grade as new_src_grade, true as in_source from hist.agent_dim__new t),
-- The table as it was before any attempt at this run.
tmp_base as (select t.agent_key, t.agent_no, t.office, t.grade, t.eff_date, t.exp_date, t.curr_ind
  from hist.agent_dim t left join hist.agent_dim__undo u on t.agent_key = u.agent_key and u.scd_row <> 'replaced'
  where u.scd_row is null and hash(u.scd_row) is not null
  union all select t.agent_key, t.agent_no, t.office, t.grade, t.eff_date, t.exp_date, t.curr_ind
  from hist.agent_dim__undo t where t.scd_row = 'replaced'),
-- Lookup: the current rows. Legacy: LoadAgentDim.dsx:355, job LoadAgentDim, stage Compare, link Known
tmp_self1 as (select t.agent_key as old_agent_key, t.agent_no as old_agent_no, t.office as old_office, t.grade as old_grade, t.eff_date as old_eff_date,
         t.exp_date as old_exp_date, t.curr_ind as old_curr_ind, true as in_table from tmp_base t where t.curr_ind = 'Y'),
-- Lookup and compare: each source row beside the current row of its key, and the action to take. Legacy: LoadAgentDim.dsx:355, job
-- LoadAgentDim, stage Compare, link Known, LoadAgentDim.dsx:355, job LoadAgentDim, stage Compare, link Expire
tmp_main as (select n.*, o.*,
         case when o.in_table is null then 'new' when n.new_src_office <> o.old_office or n.new_src_grade <> o.old_grade then 'change' else 'keep' end
         as action
  from tmp_new n left join tmp_self1 o on n.new_agent_no <=> o.old_agent_no where hash(o.in_table) is not null)
select m.* from tmp_main m where m.action in ('new', 'change');

-- ==== Work out the rows that are replaced, updated and inserted. ====
create temporary table hist.agent_dim__delta stored as parquet as
-- Compare: the keys whose current row ends tonight. Legacy: LoadAgentDim.dsx:355, job LoadAgentDim, stage Compare, link Expire
with tmp_change as (select m.* from hist.agent_dim__changes m where m.action = 'change'),
-- Update: the rows that are closed tonight. Legacy: LoadAgentDim.dsx:740, job LoadAgentDim, stage ExpireAgent, link Expire
tmp_change_update as (select c.old_agent_key as agent_key, c.old_agent_no as agent_no, c.old_office as office, c.old_grade as grade,
         c.old_eff_date as eff_date, ${closed_exp_date} as exp_date, 'N' as curr_ind, 'updated' as scd_row from tmp_change c),
-- Compare: the new keys. Legacy: LoadAgentDim.dsx:777, job LoadAgentDim, stage InsertAgent, link Insert
tmp_exists_no as (select m.* from hist.agent_dim__changes m where m.action = 'new'),
-- Insert: the first version of each new key. Generated keys continue from the highest in the table.
tmp_exists_no_ins as (select cast(b.highest_key + row_number() over (order by e.new_agent_no nulls first) as bigint) as agent_key,
         cast(coalesce(assert_true(regexp_extract('',
               case
                 when e.new_agent_no is null or length(e.new_agent_no) <= 10 then ''
                 else concat('* STOP: agent_no is too long for its column, at ', e.new_agent_no)
               end, 0) = ''),
           e.new_agent_no) as string) as agent_no,
         cast(coalesce(assert_true(regexp_extract('',
               case
                 when e.new_office is null or length(e.new_office) <= 30 then ''
                 else concat('* STOP: office is too long for its column, at ', e.new_office)
               end, 0) = ''),
           e.new_office) as string) as office,
         cast(coalesce(assert_true(regexp_extract('',
               case
                 when e.new_grade is null or length(e.new_grade) <= 4 then ''
                 else concat('* STOP: grade is too long for its column, at ', e.new_grade)
               end, 0) = ''),
           e.new_grade) as string) as grade, ${new_eff_date} as eff_date, ${open_end} as exp_date, 'Y' as curr_ind, 'inserted' as scd_row
  from tmp_exists_no e cross join hist.agent_dim__before b),
-- Insert: the successors of the closed rows. Their generated keys follow those of the new keys.
tmp_change_ins as (select cast(b.highest_key + (e.key_count + row_number() over (order by c.old_agent_no nulls first)) as bigint) as agent_key,
         cast(coalesce(assert_true(regexp_extract('',
               case
                 when c.new_agent_no is null or length(c.new_agent_no) <= 10 then ''
                 else concat('* STOP: agent_no is too long for its column, at ', c.new_agent_no)
               end, 0) = ''),
           c.new_agent_no) as string) as agent_no,
         cast(coalesce(assert_true(regexp_extract('',
               case
                 when c.new_office is null or length(c.new_office) <= 30 then ''
                 else concat('* STOP: office is too long for its column, at ', c.new_office)
               end, 0) = ''),
           c.new_office) as string) as office,
         cast(coalesce(assert_true(regexp_extract('',
               case
                 when c.new_grade is null or length(c.new_grade) <= 4 then ''
                 else concat('* STOP: grade is too long for its column, at ', c.new_grade)
               end, 0) = ''),
           c.new_grade) as string) as grade, ${new_eff_date} as eff_date, ${open_end} as exp_date, 'Y' as curr_ind, 'inserted' as scd_row
  from tmp_change c cross join hist.agent_dim__before b cross join (select count(*) as key_count from tmp_exists_no x) e)
select t.*, hash(cast(t.eff_date as string), cast(t.exp_date as string)) as scd_times
from (select t.* from tmp_change_update t
  union all select t.* from tmp_exists_no_ins t
  union all select t.* from tmp_change_ins t
  union all select m.old_agent_key, m.old_agent_no, m.old_office, m.old_grade, m.old_eff_date, m.old_exp_date, m.old_curr_ind, 'replaced'
  from hist.agent_dim__changes m where m.action = 'change') t;

-- ==== Build the result in hist.agent_dim_tmp. ====
with tmp_base as (select t.agent_key, t.agent_no, t.office, t.grade, t.eff_date, t.exp_date, t.curr_ind
  from hist.agent_dim t left join hist.agent_dim__undo u on t.agent_key = u.agent_key and u.scd_row <> 'replaced'
  where u.scd_row is null and hash(u.scd_row) is not null
  union all select t.agent_key, t.agent_no, t.office, t.grade, t.eff_date, t.exp_date, t.curr_ind
  from hist.agent_dim__undo t where t.scd_row = 'replaced'),
-- Update: the rows that stay as they are. Legacy: LoadAgentDim.dsx:740, job LoadAgentDim, stage ExpireAgent, link Expire
tmp_his as (select t.* from tmp_base t left join hist.agent_dim__delta u on t.agent_key = u.agent_key and u.scd_row = 'replaced'
  where u.scd_row is null and hash(u.scd_row) is not null)
insert overwrite table hist.agent_dim_tmp
select t.* from tmp_his t
union all select t.agent_key, t.agent_no, t.office, t.grade, t.eff_date, t.exp_date, t.curr_ind
from hist.agent_dim__delta t where t.scd_row <> 'replaced';

-- ==== Guards on the result. hist.agent_dim has not been changed yet. ====
create temporary table hist.agent_dim__after stored as orc as
select case
         when delta.null_starts > 0 then concat('STOP null-start: ', delta.null_starts, ' new rows have no eff_date. Mend the source.')
         when delta.inexact is not null
           then concat('STOP inexact-time: in the time zone of the server, Parquet would alter a date or time of (', delta.inexact, ').')
         when twice_current.found > 0
           then concat('STOP two-current-rows: ', twice_current.found, ' keys would have several, such as (', twice_current.example, '). Run check.hql.')
         when bad_keys.found > 0
           then concat('STOP duplicate-surrogate-key: agent_key would be repeated or NULL, as in (', bad_keys.example, '). Run check.hql.')
         when staged.row_count <> tbl.kept_rows + delta.inserted
           then concat('STOP history-shrinks: the result has ', staged.row_count, ' rows, not ', tbl.kept_rows + delta.inserted, '. Run again.')
         when tbl.current_rows > 1000 and acted.changed > 0.5 * tbl.current_rows
           then concat('STOP close-share: ', acted.changed, ' of the ', tbl.current_rows, ' current rows would close. Is the extract whole?')
         when coalesce(tbl.was_sealed, false) and not tbl.is_rerun and delta.row_count > 0
           then 'STOP repeated-run: this run was loaded before, and can no longer be taken back. Load the changes with a later run_ts.'
         else 'ok'
       end as verdict, tbl.run, tbl.row_count as rows_before, tbl.fingerprint as fingerprint_before, staged.row_count as rows_after,
       staged.fingerprint as fingerprint_after, coalesce(tbl.was_sealed, false) and not tbl.is_rerun as was_loaded, tbl.kept_rows, tbl.current_rows,
       tbl.highest_key, src.rows_read, acted.new_keys, acted.changed, 0 as deleted, acted.changed as closed, 0 as overwritten,
       src.rows_read - acted.new_keys - acted.changed as unchanged
from hist.agent_dim__before tbl
cross join (select count(*) as row_count, concat(count(*), '/',
           coalesce(sum(hash(t.agent_key, t.agent_no, t.office, t.grade, t.eff_date, t.exp_date, t.curr_ind)), 0)) as fingerprint
  from hist.agent_dim_tmp t) staged
cross join (select count(*) as row_count, count(case when t.scd_row = 'inserted' then 1 end) as inserted,
         count(case when t.scd_row = 'inserted' and t.eff_date is null then 1 end) as null_starts,
         min(if(t.scd_row <> 'replaced' and hash(cast(t.eff_date as string), cast(t.exp_date as string)) <> t.scd_times,
           coalesce(cast(t.agent_no as string), 'NULL'), null)) as inexact from hist.agent_dim__delta t) delta
cross join (select count(case when m.action = 'new' then 1 end) as new_keys, count(case when m.action = 'change' then 1 end) as changed
  from hist.agent_dim__changes m) acted
cross join (select count(*) as rows_read from hist.agent_dim__new t) src
cross join (select count(*) as found, min(k.key_text) as example
  from (select coalesce(cast(t.agent_no as string), 'NULL') as key_text
    from hist.agent_dim_tmp t where t.curr_ind = 'Y' group by t.agent_no having count(*) > 1) k) twice_current
cross join (select count(*) as found, min(k.key_text) as example
  from (select coalesce(cast(t.agent_key as string), 'NULL') as key_text from hist.agent_dim_tmp t cross join hist.agent_dim__before b
    where not coalesce(b.was_checked and t.agent_key >= 0 and t.agent_key <= b.highest_key, false) group by t.agent_key
    having count(*) > 1 or t.agent_key is null) k) bad_keys;
select g.verdict from hist.agent_dim__after g;
-- Stop here unless the verdict is ok. The seal records that the tmp table is whole, and may be published.
insert overwrite table hist.agent_dim_tmp_undo
select t.agent_key, t.agent_no, t.office, t.grade, t.eff_date, t.exp_date, t.curr_ind, t.scd_row, b.run, b.fingerprint_after, b.kept_rows, b.current_rows,
       b.highest_key
from hist.agent_dim__after b left join hist.agent_dim__delta t on true where coalesce(assert_true(b.verdict = 'ok'), not b.was_loaded)
union all select t.* from hist.agent_dim_tmp_undo t cross join hist.agent_dim__after b
where t.scd_run = b.run and t.scd_result = b.fingerprint_before and b.fingerprint_before <> b.fingerprint_after;
insert overwrite table hist.agent_dim_tmp_seal
select g.run, g.rows_before, g.fingerprint_before, g.rows_after, g.fingerprint_after, g.was_loaded, null
from hist.agent_dim__after g where coalesce(assert_true(g.verdict = 'ok'), true);

-- ==== Publish. If it dies, run publish.hql. ====
reset hive.stats.column.autogather;
insert overwrite table hist.agent_dim select t.agent_key, t.agent_no, t.office, t.grade, t.eff_date, t.exp_date, t.curr_ind
from hist.agent_dim_tmp t;
insert into table hist.agent_dim_tmp_runs
select g.run, current_timestamp(), g.rows_read, g.new_keys, g.changed, g.deleted, g.closed, g.overwritten, g.unchanged, null
from hist.agent_dim__after g;
select concat('LOADED rows_read ', g.rows_read, ', new_keys ', g.new_keys, ', changed ', g.changed, ', deleted ', g.deleted, ', closed ', g.closed,
         ', overwritten ', g.overwritten, ', unchanged ', g.unchanged) as record from hist.agent_dim__after g;
drop table if exists hist.agent_dim__before; drop table if exists hist.agent_dim__undo; drop table if exists hist.agent_dim__stop_1;
drop table if exists hist.agent_dim__new; drop table if exists hist.agent_dim__source; drop table if exists hist.agent_dim__changes;
drop table if exists hist.agent_dim__delta; drop table if exists hist.agent_dim__after;
