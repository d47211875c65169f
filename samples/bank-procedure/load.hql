-- The nightly SCD type 2 load of edw.dep_acct_h. Run ddl.hql once before the first.
-- Written by scd2hive from p_dep_acct_h.
-- Status: ready
-- Run:    beeline -f load.hql --hivevar run_ts=... --hivevar p_date=...
-- Hivevar run_ts = YYYY-MM-DD[ HH:MM:SS], the clock of the job and the same for a rerun. Only to load an empty table, add first_load=true.
-- Hivevar p_date = TEXT
-- A guard that fires prints STOP and what to do, and the next statement fails. Never run this with --force, nor twice at once.

-- Facts of one row are cross joined. Guards count the files, not statistics, and working copies need none.
set hive.mapred.mode=nonstrict; set hive.strict.checks.cartesian.product=false;
set hive.compute.query.using.stats=false; set hive.stats.column.autogather=false;
-- Each of these fails or gives wrong rows in some release. So do anti joins, which hash(x) is not null keeps Hive 4 from planning.
set hive.merge.mapfiles=false; set hive.mapjoin.hybridgrace.hashtable=false;
set hive.optimize.cte.materialize.threshold=-1; set hive.vectorized.execution.enabled=false;

-- Hive would alter a value that holds a quote or a backslash. This fails instead, as it cannot find the field.
select greatest(named_struct('bad-hivevar p_date=${hivevar:p_date}', 'ok').`bad-hivevar p_date=${hivevar:p_date}`, 'ok') as verdict;
-- The dates and parameters of this run.
set hivevar:run_time=cast('${hivevar:run_ts}' as timestamp);
set hivevar:p_date_value=concat(case when '${hivevar:p_date}' <> '' then '${hivevar:p_date}' end);
set hivevar:new_start_dt=cast(${p_date_value} as string);
set hivevar:run_id=concat_ws('', cast(${run_time} as string), ' p_date=', '${hivevar:p_date}');
-- The rows that the last run changed, for a rerun, and a record of every run.
create table if not exists edw.dep_acct_h_tmp_undo stored as parquet tblproperties ('transactional' = 'false') as
select t.acct_no, t.ccy, t.branch_no, t.bal, t.start_dt, t.end_dt, cast(null as string) as scd_row, cast(null as string) as scd_run,
       cast(null as string) as scd_result, cast(null as bigint) as scd_kept_rows, cast(null as bigint) as scd_current_rows
from edw.dep_acct_h t where false;
create table if not exists edw.dep_acct_h_tmp_runs (run string, finished_at timestamp, rows_read bigint, new_keys bigint, changed bigint, deleted bigint,
  closed bigint, overwritten bigint, unchanged bigint, previous_rows bigint) stored as parquet tblproperties ('transactional' = 'false');

-- The source, evaluated once. Legacy: INSERT at p_dep_acct_h.prc:27, INSERT at p_dep_acct_h.prc:34
create temporary table edw.dep_acct_h__new stored as orc as
select distinct nullif(concat(src.acct_no, ''), '')         as acct_no,
                nullif(concat(src.ccy, ''), '')             as ccy,
                nullif(concat(src.branch_no, ''), '')       as branch_no,
                coalesce(cast(src.bal as decimal(18,2)), 0) as bal
from core.dep_acct src
where cast(src.data_dt as string) = ${p_date_value};

-- ==== Guards on the hivevars, the table and the source. Nothing has been changed yet. ====
-- The checks read the facts below them: tbl is the table, staged the tmp table, seal and runs the earlier runs, and the rest the source.
-- Hive writes by position. The probe puts a row of numbered values under the real columns, to see where each name is.
create temporary table edw.dep_acct_h__before stored as orc as
with tmp_markers as (select '1', '2', '3', 4BD, '5', '6')
select case
         when not ('${hivevar:run_ts}' rlike '^[0-9]{4}-[0-9]{2}-[0-9]{2}( [0-9]{2}:[0-9]{2}:[0-9]{2}([.][0-9]{1,9})?)?$')
           or coalesce(instr(cast(${run_time} as string), substr('${hivevar:run_ts}', 1, 19)), 0) <> 1
           then 'STOP bad-hivevar: run_ts is not set or not well formed. Pass --hivevar run_ts=YYYY-MM-DD[ HH:MM:SS]'
         when '${hivevar:p_date}' rlike '^.[{]hivevar:|\\uFFFD' then 'STOP bad-hivevar: p_date is not set or not well formed. Pass --hivevar p_date=TEXT'
         when not coalesce(${p_date_value} is null or length(${p_date_value}) <= 8, false)
           then 'STOP bad-hivevar: p_date is too long for its column. Check the hivevars.'
         when staged.any_rows > 0 and tbl.fingerprint <> seal.fingerprint_after
           and if(tbl.row_count > 0 and tbl.fingerprint = seal.fingerprint_before, seal.run <> ${run_id},
             tbl.row_count <> seal.rows_after and tbl.row_count < greatest(seal.rows_before, seal.rows_after))
           then concat('STOP unfinished-publish: edw.dep_acct_h has ', tbl.row_count, ' rows, but the run of ', seal.run, ' made ', seal.rows_after,
             '. Run publish.hql. Only if you changed the rows on purpose, empty edw.dep_acct_h_tmp_seal instead.')
         when probe.tables_in_order <> 3 then 'STOP column-order: edw.dep_acct_h or a copy has another column order than ddl.hql. See the runbook.'
         when staged.any_rows > 0 and seal.row_count + runs.row_count = 0
           then 'STOP foreign-table: edw.dep_acct_h_tmp has rows that no load wrote. Choose another tmp_table, or empty it.'
         when tbl.row_count = 0 and lower('${hivevar:first_load}') <> 'true'
           then 'STOP empty-table: edw.dep_acct_h is empty. Import or restore its history, or pass --hivevar first_load=true if it has none.'
         when tbl.kept_rows > 0 and tbl.current_rows = 0
           then 'STOP no-current-rows: no row of edw.dep_acct_h is current. See whether the import kept the open end and the flag.'
         when tbl.newest_start > ${new_start_dt}
           then concat('STOP backdated-run: a version starts on ', tbl.newest_start, ', later than those of this run. Check the hivevars.')
         when landed_1.found > 0
           then concat('STOP source-values: ', landed_1.found, ' rows of core.dep_acct hold a bad value. In one, ', landed_1.example,
             '. Mend the source, or say in scd2hive.yaml how to read it.')
         when src.keyless > 0 then concat('STOP null-key: ', src.keyless, ' rows of the source lack a key, which the job cannot match.')
         when src.any_rows = 0 and tbl.current_rows > 0
           then concat('STOP empty-source: the source is empty, so the ', tbl.current_rows,
             ' current rows would be taken for deleted. See whether the extract has arrived.')
         when dup.found > 0
           then concat('STOP duplicate-keys: ', dup.found, ' keys repeat, such as (', dup.example, '). Mend the source, or set keep_latest_by.')
         else 'ok'
       end as verdict, ${run_id} as run, tbl.*, seal.row_count = 0 as is_unsealed, false as was_sealed
from (select m.row_count, m.fingerprint, u.result is not null as is_rerun, coalesce(u.kept_rows, m.kept_rows) as kept_rows,
         coalesce(u.current_rows, m.current_rows) as current_rows, m.newest_start
  from (select count(*) as row_count, concat(count(*), '/', coalesce(sum(hash(t.acct_no, t.ccy, t.branch_no, t.bal, t.start_dt, t.end_dt)), 0))
           as fingerprint,
           count(case when not coalesce(t.start_dt >= ${p_date_value}, false) then 1 end) as kept_rows,
           count(case
             when case
               when not coalesce(t.start_dt >= ${p_date_value}, false)
                 then case when t.end_dt >= ${p_date_value} and t.end_dt <> '99991231' then '99991231' else t.end_dt end = '99991231'
             end
               then 1
           end) as current_rows,
           max(case
             when not coalesce(t.start_dt >= ${p_date_value}, false)
               then case
                 when case when t.end_dt >= ${p_date_value} and t.end_dt <> '99991231' then '99991231' else t.end_dt end = '99991231' then t.start_dt
               end
           end) as newest_start from edw.dep_acct_h t) m
  left join (select distinct t.scd_result as result, t.scd_kept_rows as kept_rows, t.scd_current_rows as current_rows
    from edw.dep_acct_h_tmp_undo t where t.scd_run = ${run_id}) u on u.result = m.fingerprint) tbl
cross join (select max(s.run) as run, max(s.rows_before) as rows_before, max(s.fingerprint_before) as fingerprint_before, max(s.rows_after) as rows_after,
         max(s.fingerprint_after) as fingerprint_after, max(s.is_rerun) as is_rerun, count(*) as row_count from edw.dep_acct_h_tmp_seal s) seal
cross join (select count(*) as any_rows from (select 1 as one from edw.dep_acct_h_tmp t limit 1) k) staged
cross join (select count(*) as tables_in_order
  from (select t.acct_no, t.ccy, t.branch_no, t.bal, t.start_dt, t.end_dt
    from (select t.* from edw.dep_acct_h t where false union all select m.* from tmp_markers m) t
    union all select t.acct_no, t.ccy, t.branch_no, t.bal, t.start_dt, t.end_dt
    from (select t.* from edw.dep_acct_h_tmp t where false union all select m.* from tmp_markers m) t
    union all select t.acct_no, t.ccy, t.branch_no, t.bal, t.start_dt, t.end_dt
    from (select t.* from edw.dep_acct_h_tmp_undo t where false
      union all select m.*, null as n1, null as n2, null as n3, null as n4, null as n5 from tmp_markers m) t) t
  where t.acct_no <=> '1' and t.ccy <=> '2' and t.branch_no <=> '3' and t.bal <=> 4BD and t.start_dt <=> '5' and t.end_dt <=> '6') probe
cross join (select count(*) as row_count, max(case when r.run = ${run_id} then r.rows_read end) as rows_read from edw.dep_acct_h_tmp_runs r) runs
cross join (select count(k.fault) as found, min(k.fault) as example
  from (select case
             when length(rtrim(cast(src.data_dt as string))) > 8 then concat('data_dt is too long for a varchar(8): (', cast(src.data_dt as string), ')')
             when length(rtrim(cast(src.acct_no as string))) > 32
               then concat('acct_no is too long for a varchar(32): (', cast(src.acct_no as string), ')')
             when length(rtrim(cast(src.ccy as string))) > 3 then concat('ccy is too long for a varchar(3): (', cast(src.ccy as string), ')')
             when length(rtrim(cast(src.branch_no as string))) > 6
               then concat('branch_no is too long for a varchar(6): (', cast(src.branch_no as string), ')')
             when trim(concat(src.bal, '')) <> ''
               and not coalesce(cast(src.bal as decimal(18,2)) = cast(trim(concat(src.bal, '')) as decimal(24,8)), false)
               then concat('bal is not a number(18,2): (', trim(concat(src.bal, '')), ')')
           end as fault from core.dep_acct src where cast(src.data_dt as string) = ${p_date_value}) k) landed_1
cross join (select count(*) as any_rows, count(case when t.acct_no is null or t.ccy is null then 1 end) as keyless from edw.dep_acct_h__new t) src
cross join (select count(*) as found, min(k.key_text) as example
  from (select concat_ws(', ', coalesce(cast(t.acct_no as string), 'NULL'), coalesce(cast(t.ccy as string), 'NULL')) as key_text
    from edw.dep_acct_h__new t group by t.acct_no, t.ccy having count(*) > 1) k) dup;
select g.verdict from edw.dep_acct_h__before g;
insert into table edw.dep_acct_h_tmp_seal (is_rerun)
select false from edw.dep_acct_h__before g where coalesce(assert_true(g.verdict = 'ok'), g.is_unsealed);
-- In a rerun, the rows that the earlier attempt replaced, updated and inserted. Otherwise none.
create temporary table edw.dep_acct_h__undo stored as orc as
with tmp_undo as (select t.acct_no, t.ccy, t.branch_no, t.bal, t.start_dt, t.end_dt, t.scd_row
  from edw.dep_acct_h_tmp_undo t cross join edw.dep_acct_h__before b where t.scd_run = b.run and t.scd_result = b.fingerprint)
select t.* from tmp_undo t
union all select t.acct_no, t.ccy, t.branch_no, t.bal, t.start_dt, t.end_dt, 'replaced' as scd_row
from (select t.acct_no, t.ccy, t.branch_no, t.bal, t.start_dt, t.end_dt, u.scd_copies,
         row_number() over (partition by t.acct_no, t.ccy, t.branch_no, t.bal, t.start_dt, t.end_dt order by u.scd_copies) as scd_place
  from edw.dep_acct_h t
  join (select t.acct_no, t.ccy, t.branch_no, t.bal, t.start_dt, t.end_dt, count(*) as scd_copies
    from tmp_undo t where t.scd_row <> 'replaced' group by t.acct_no, t.ccy, t.branch_no, t.bal, t.start_dt, t.end_dt) u
    on t.acct_no <=> u.acct_no and t.ccy <=> u.ccy and t.branch_no <=> u.branch_no and t.bal <=> u.bal and t.start_dt <=> u.start_dt
      and t.end_dt <=> u.end_dt) t
where t.scd_place > t.scd_copies;

-- ==== Find the keys that change. ====
create temporary table edw.dep_acct_h__changes stored as orc as
-- Source: the new data.
with tmp_new as (select t.acct_no as new_acct_no, t.ccy as new_ccy, t.branch_no as new_branch_no, t.bal as new_bal, true as in_source
  from edw.dep_acct_h__new t),
-- Undo: the table as it was before any attempt at this run, after the undo step of the job. Legacy: DELETE at p_dep_acct_h.prc:21, UPDATE at
-- p_dep_acct_h.prc:22
tmp_base as (select t.acct_no, t.ccy, t.branch_no, t.bal, t.start_dt,
         case when t.end_dt >= ${p_date_value} and t.end_dt <> '99991231' then '99991231' else t.end_dt end as end_dt
  from (select t.acct_no, t.ccy, t.branch_no, t.bal, t.start_dt, t.end_dt
    from edw.dep_acct_h t
    left join edw.dep_acct_h__undo u
      on t.acct_no <=> u.acct_no and t.ccy <=> u.ccy and t.branch_no <=> u.branch_no and t.bal <=> u.bal and t.start_dt <=> u.start_dt
        and t.end_dt <=> u.end_dt and u.scd_row <> 'replaced'
    where u.scd_row is null and hash(u.scd_row) is not null
    union all select t.acct_no, t.ccy, t.branch_no, t.bal, t.start_dt, t.end_dt from edw.dep_acct_h__undo t where t.scd_row = 'replaced') t
  where not coalesce(t.start_dt >= ${p_date_value}, false)),
-- Lookup: the current rows. Legacy: INSERT at p_dep_acct_h.prc:34
tmp_self1 as (select t.acct_no as old_acct_no, t.ccy as old_ccy, t.branch_no as old_branch_no, t.bal as old_bal, t.start_dt as old_start_dt,
         t.end_dt as old_end_dt, true as in_table from tmp_base t where t.end_dt = '99991231'),
-- Lookup and compare: each source row beside the current row of its key, and the action to take. Legacy: INSERT at p_dep_acct_h.prc:34, UPDATE
-- at p_dep_acct_h.prc:46
tmp_main as (select n.*, o.*,
         case
           when o.in_table is null then 'new'
           when n.in_source is null then 'delete'
           when not (n.new_branch_no <=> o.old_branch_no) or not (n.new_bal <=> o.old_bal) then 'change'
           else 'keep'
         end as action
  from tmp_new n full outer join tmp_self1 o on n.new_acct_no <=> o.old_acct_no and n.new_ccy <=> o.old_ccy
  where hash(n.in_source) is not null and hash(o.in_table) is not null)
select m.* from tmp_main m where m.action in ('new', 'change', 'delete');

-- ==== Work out the rows that are replaced, updated and inserted. ====
create temporary table edw.dep_acct_h__delta stored as parquet as
-- Compare: the keys whose current row ends tonight. Legacy: INSERT at p_dep_acct_h.prc:34
with tmp_change as (select m.* from edw.dep_acct_h__changes m where m.action in ('change', 'delete')),
-- Update: the rows that are closed tonight. Legacy: UPDATE at p_dep_acct_h.prc:46
tmp_change_update as (select c.old_acct_no as acct_no, c.old_ccy as ccy, c.old_branch_no as branch_no, c.old_bal as bal, c.old_start_dt as start_dt,
         ${new_start_dt} as end_dt, 'updated' as scd_row from tmp_change c),
-- Compare: the new keys. Legacy: INSERT at p_dep_acct_h.prc:53
tmp_exists_no as (select m.* from edw.dep_acct_h__changes m where m.action = 'new'),
-- Insert: the first version of each new key.
tmp_exists_no_ins as (select e.new_acct_no as acct_no, e.new_ccy as ccy, e.new_branch_no as branch_no, e.new_bal as bal, ${new_start_dt} as start_dt,
         '99991231' as end_dt, 'inserted' as scd_row from tmp_exists_no e),
-- Insert: the successors of the closed rows.
tmp_change_ins as (select c.new_acct_no as acct_no, c.new_ccy as ccy, c.new_branch_no as branch_no, c.new_bal as bal, ${new_start_dt} as start_dt,
         '99991231' as end_dt, 'inserted' as scd_row from tmp_change c where c.action = 'change')
select t.* from tmp_change_update t
union all select t.* from tmp_exists_no_ins t
union all select t.* from tmp_change_ins t
union all select m.old_acct_no, m.old_ccy, m.old_branch_no, m.old_bal, m.old_start_dt, m.old_end_dt, 'replaced'
from edw.dep_acct_h__changes m where m.action in ('change', 'delete');

-- ==== Build the result in edw.dep_acct_h_tmp. ====
with tmp_base as (select t.acct_no, t.ccy, t.branch_no, t.bal, t.start_dt,
         case when t.end_dt >= ${p_date_value} and t.end_dt <> '99991231' then '99991231' else t.end_dt end as end_dt
  from (select t.acct_no, t.ccy, t.branch_no, t.bal, t.start_dt, t.end_dt
    from edw.dep_acct_h t
    left join edw.dep_acct_h__undo u
      on t.acct_no <=> u.acct_no and t.ccy <=> u.ccy and t.branch_no <=> u.branch_no and t.bal <=> u.bal and t.start_dt <=> u.start_dt
        and t.end_dt <=> u.end_dt and u.scd_row <> 'replaced'
    where u.scd_row is null and hash(u.scd_row) is not null
    union all select t.acct_no, t.ccy, t.branch_no, t.bal, t.start_dt, t.end_dt from edw.dep_acct_h__undo t where t.scd_row = 'replaced') t
  where not coalesce(t.start_dt >= ${p_date_value}, false)),
-- Update: the rows that stay as they are. Legacy: UPDATE at p_dep_acct_h.prc:46
tmp_his as (select t.*
  from tmp_base t
  left join edw.dep_acct_h__delta u
    on t.acct_no <=> u.acct_no and t.ccy <=> u.ccy and t.branch_no <=> u.branch_no and t.bal <=> u.bal and t.start_dt <=> u.start_dt
      and t.end_dt <=> u.end_dt and u.scd_row = 'replaced'
  where u.scd_row is null and hash(u.scd_row) is not null)
insert overwrite table edw.dep_acct_h_tmp
select t.* from tmp_his t
union all select t.acct_no, t.ccy, t.branch_no, t.bal, t.start_dt, t.end_dt from edw.dep_acct_h__delta t where t.scd_row <> 'replaced';

-- ==== Guards on the result. edw.dep_acct_h has not been changed yet. ====
create temporary table edw.dep_acct_h__after stored as orc as
select case
         when delta.null_starts > 0 then concat('STOP null-start: ', delta.null_starts, ' new rows have no start_dt. Mend the source.')
         when twice_current.found > 0
           then concat('STOP two-current-rows: ', twice_current.found, ' keys would have several, such as (', twice_current.example, '). Run check.hql.')
         when staged.row_count <> tbl.kept_rows + delta.inserted
           then concat('STOP history-shrinks: the result has ', staged.row_count, ' rows, not ', tbl.kept_rows + delta.inserted, '. Run again.')
         when (tbl.current_rows > 1000 and acted.changed + acted.deleted > 0.5 * tbl.current_rows)
           or (acted.absent > 20 and acted.absent > 0.5 * tbl.current_rows)
           then concat('STOP close-share: ', acted.changed + acted.deleted, ' of the ', tbl.current_rows,
             ' current rows would close. Is the extract whole?')
         else 'ok'
       end as verdict, tbl.run, tbl.row_count as rows_before, tbl.fingerprint as fingerprint_before, staged.row_count as rows_after,
       staged.fingerprint as fingerprint_after, coalesce(tbl.was_sealed, false) and not tbl.is_rerun as was_loaded, tbl.kept_rows, tbl.current_rows,
       src.rows_read, acted.new_keys, acted.changed, acted.deleted, acted.changed + acted.deleted as closed, 0 as overwritten,
       src.rows_read - acted.new_keys - acted.changed - (acted.deleted - acted.absent) as unchanged
from edw.dep_acct_h__before tbl
cross join (select count(*) as row_count, concat(count(*), '/', coalesce(sum(hash(t.acct_no, t.ccy, t.branch_no, t.bal, t.start_dt, t.end_dt)), 0))
         as fingerprint from edw.dep_acct_h_tmp t) staged
cross join (select count(*) as row_count, count(case when t.scd_row = 'inserted' then 1 end) as inserted,
         count(case when t.scd_row = 'inserted' and t.start_dt is null then 1 end) as null_starts from edw.dep_acct_h__delta t) delta
cross join (select count(case when m.action = 'new' then 1 end) as new_keys, count(case when m.action = 'change' then 1 end) as changed,
         count(case when m.action = 'delete' then 1 end) as deleted, count(case when m.action = 'delete' and m.in_source is null then 1 end) as absent
  from edw.dep_acct_h__changes m) acted
cross join (select count(*) as rows_read from edw.dep_acct_h__new t) src
cross join (select count(*) as found, min(k.key_text) as example
  from (select concat_ws(', ', coalesce(cast(t.acct_no as string), 'NULL'), coalesce(cast(t.ccy as string), 'NULL')) as key_text
    from edw.dep_acct_h_tmp t where t.end_dt = '99991231' group by t.acct_no, t.ccy having count(*) > 1) k) twice_current;
select g.verdict from edw.dep_acct_h__after g;
-- Stop here unless the verdict is ok. The seal records that the tmp table is whole, and may be published.
insert overwrite table edw.dep_acct_h_tmp_undo
select t.acct_no, t.ccy, t.branch_no, t.bal, t.start_dt, t.end_dt, t.scd_row, b.run, b.fingerprint_after, b.kept_rows, b.current_rows
from edw.dep_acct_h__after b left join edw.dep_acct_h__delta t on true where coalesce(assert_true(b.verdict = 'ok'), not b.was_loaded)
union all select t.* from edw.dep_acct_h_tmp_undo t cross join edw.dep_acct_h__after b
where t.scd_run = b.run and t.scd_result = b.fingerprint_before and b.fingerprint_before <> b.fingerprint_after;
insert overwrite table edw.dep_acct_h_tmp_seal
select g.run, g.rows_before, g.fingerprint_before, g.rows_after, g.fingerprint_after, g.was_loaded, null
from edw.dep_acct_h__after g where coalesce(assert_true(g.verdict = 'ok'), true);

-- ==== Publish. If it dies, run publish.hql. ====
reset hive.stats.column.autogather;
insert overwrite table edw.dep_acct_h select t.acct_no, t.ccy, t.branch_no, t.bal, t.start_dt, t.end_dt from edw.dep_acct_h_tmp t;
insert into table edw.dep_acct_h_tmp_runs
select g.run, current_timestamp(), g.rows_read, g.new_keys, g.changed, g.deleted, g.closed, g.overwritten, g.unchanged, null
from edw.dep_acct_h__after g;
select concat('LOADED rows_read ', g.rows_read, ', new_keys ', g.new_keys, ', changed ', g.changed, ', deleted ', g.deleted, ', closed ', g.closed,
         ', overwritten ', g.overwritten, ', unchanged ', g.unchanged) as record from edw.dep_acct_h__after g;
drop table if exists edw.dep_acct_h__new; drop table if exists edw.dep_acct_h__before; drop table if exists edw.dep_acct_h__undo;
drop table if exists edw.dep_acct_h__changes; drop table if exists edw.dep_acct_h__delta; drop table if exists edw.dep_acct_h__after;
