-- The nightly SCD type 2 load of acq.terminal_hist. Run ddl.hql once before the first.
-- Written by scd2hive from load_terminals.
-- Status: ready
-- Run:    beeline -f load.hql --hivevar run_ts=...
-- Hivevar run_ts = YYYY-MM-DD[ HH:MM:SS], the clock of the job and the same for a rerun. Only to load an empty table, add first_load=true.
-- A guard that fires prints STOP and what to do, and the next statement fails. Never run this with --force, nor twice at once.

-- Facts of one row are cross joined. Guards count the files, not statistics, and working copies need none.
set hive.mapred.mode=nonstrict; set hive.strict.checks.cartesian.product=false;
set hive.compute.query.using.stats=false; set hive.stats.column.autogather=false;
-- Each of these fails or gives wrong rows in some release. So do anti joins, which hash(x) is not null keeps Hive 4 from planning.
set hive.merge.mapfiles=false; set hive.mapjoin.hybridgrace.hashtable=false;
set hive.optimize.cte.materialize.threshold=-1; set hive.vectorized.execution.enabled=false;
-- The dates and parameters of this run.
set hivevar:run_time=cast('${hivevar:run_ts}' as timestamp);
set hivevar:open_end=cast('2999-12-31 00:00:00' as timestamp);
set hivevar:run_id=cast(${run_time} as string);
set hivevar:deleted_effective_to=cast(${run_time} - interval '1' second as timestamp);
-- The rows that the last run changed, for a rerun, and a record of every run.
create table if not exists acq.terminal_hist_tmp_undo stored as parquet tblproperties ('transactional' = 'false') as
select t.terminal_id, t.terminal_type, t.address, t.effective_from, t.effective_to, t.deleted_flg, cast(null as string) as scd_row,
       cast(null as string) as scd_run, cast(null as string) as scd_result, cast(null as bigint) as scd_kept_rows,
       cast(null as bigint) as scd_current_rows from acq.terminal_hist t where false;
create table if not exists acq.terminal_hist_tmp_runs (run string, finished_at timestamp, rows_read bigint, new_keys bigint, changed bigint,
  deleted bigint, closed bigint, overwritten bigint, unchanged bigint, previous_rows bigint) stored as parquet tblproperties ('transactional' = 'false');

-- Rows at which the job would stop: a key is in the source, but not in the list of the keys that exist, the job would load it and delete it at
-- once.
create temporary table acq.terminal_hist__stop_1 stored as orc as
select cast(src.terminal_id as string) as terminal_id
from acq_stg.terminal_delta src
left join (
  select distinct nullif(concat(lst.terminal_id, ''), '') as terminal_id, 1 as found from acq_stg.terminal_keys lst
) e on cast(src.terminal_id as string) = e.terminal_id
where e.found is null and hash(e.found) is not null;

-- The source, evaluated once. Legacy: MERGE at load_terminals.sql:4 (Close what has changed or come back, and add terminals never seen
-- before.)
create temporary table acq.terminal_hist__new stored as orc as
select nullif(concat(src.terminal_id, ''), '')   as terminal_id,
       nullif(concat(src.terminal_type, ''), '') as terminal_type,
       nullif(concat(src.address, ''), '')       as address,
       cast(src.update_dt as timestamp)          as effective_from
from acq_stg.terminal_delta src;

-- The keys by which deletions are told. Legacy: INSERT at load_terminals.sql:32 (Removed terminals get an open-ended copy that is marked as
-- deleted...), UPDATE at load_terminals.sql:41 (...and their last live version ends a second before it.)
create temporary table acq.terminal_hist__key_list stored as orc as
select nullif(concat(lst.terminal_id, ''), '') as terminal_id from acq_stg.terminal_keys lst;

-- ==== Guards on the hivevars, the table and the source. Nothing has been changed yet. ====
-- The checks read the facts below them: tbl is the table, staged the tmp table, seal and runs the earlier runs, and the rest the source.
-- Hive writes by position. The probe puts a row of numbered values under the real columns, to see where each name is.
create temporary table acq.terminal_hist__before stored as orc as
with tmp_markers as (select '1', '2', '3', cast('2000-01-04' as timestamp), cast('2000-01-05' as timestamp), '6')
select case
         when not ('${hivevar:run_ts}' rlike '^[0-9]{4}-[0-9]{2}-[0-9]{2}( [0-9]{2}:[0-9]{2}:[0-9]{2}([.][0-9]{1,9})?)?$')
           or coalesce(instr(${run_id}, substr('${hivevar:run_ts}', 1, 19)), 0) <> 1
           then 'STOP bad-hivevar: run_ts is not set or not well formed. Pass --hivevar run_ts=YYYY-MM-DD[ HH:MM:SS]'
         when staged.any_rows > 0 and tbl.fingerprint <> seal.fingerprint_after
           and if(tbl.row_count > 0 and tbl.fingerprint = seal.fingerprint_before, seal.run <> ${run_id},
             tbl.row_count <> seal.rows_after and tbl.row_count < greatest(seal.rows_before, seal.rows_after))
           then concat('STOP unfinished-publish: acq.terminal_hist has ', tbl.row_count, ' rows, but the run of ', seal.run, ' made ', seal.rows_after,
             '. Run publish.hql. Only if you changed the rows on purpose, empty acq.terminal_hist_tmp_seal instead.')
         when probe.tables_in_order <> 3 then 'STOP column-order: acq.terminal_hist or a copy has another column order than ddl.hql. See the runbook.'
         when staged.any_rows > 0 and seal.row_count + runs.row_count = 0
           then 'STOP foreign-table: acq.terminal_hist_tmp has rows that no load wrote. Choose another tmp_table, or empty it.'
         when tbl.row_count = 0 and lower('${hivevar:first_load}') <> 'true'
           then 'STOP empty-table: acq.terminal_hist is empty. Import or restore its history, or pass --hivevar first_load=true if it has none.'
         when tbl.kept_rows > 0 and tbl.current_rows = 0
           then 'STOP no-current-rows: no row of acq.terminal_hist is current. See whether the import kept the open end and the flag.'
         when tbl.row_count = seal.rows_after and substr(seal.run, 1, 10) > substr('${hivevar:run_ts}', 1, 10)
           then concat('STOP backdated-run: the table was last loaded for ', seal.run, ', a later day than this run. Check the hivevars.')
         when landed_1.found > 0
           then concat('STOP source-values: ', landed_1.found, ' rows of acq_stg.terminal_keys hold a bad value. In one, ', landed_1.example,
             '. Mend the source, or say in scd2hive.yaml how to read it.')
         when landed_2.found > 0
           then concat('STOP source-values: ', landed_2.found, ' rows of acq_stg.terminal_delta hold a bad value. In one, ', landed_2.example,
             '. Mend the source, or say in scd2hive.yaml how to read it.')
         when in_stop_1.failed_1 > 0
           then concat('STOP source-values: in ', in_stop_1.failed_1, ' source rows, such as (', in_stop_1.example_1,
             '), a key is in the source, but not in the list of the keys that exist\073 the job would load it and delete it at once. Mend the ', 'source.')
         when src.keyless > 0 then concat('STOP null-key: ', src.keyless, ' rows of the source lack a key, which the job cannot match.')
         when listed.keyless > 0 then concat('STOP null-key: ', listed.keyless, ' rows of the key list lack a key, which the job cannot match.')
         when listed.any_rows = 0 and tbl.current_rows > 0
           then concat('STOP empty-source: the key list is empty, so the ', tbl.current_rows,
             ' current rows would be taken for deleted. See whether the extract has arrived.')
         when src.any_rows = 0 and tbl.is_rerun and runs.rows_read > 0
           then 'STOP empty-source: the source is empty now, so this rerun would only take the night back.'
         when dup.found > 0
           then concat('STOP duplicate-keys: ', dup.found, ' keys repeat, such as (', dup.example, '). Mend the source, or set keep_latest_by.')
         else 'ok'
       end as verdict, ${run_id} as run, tbl.*, seal.row_count = 0 as is_unsealed,
       if(seal.run = ${run_id}, seal.is_rerun or tbl.fingerprint <> seal.fingerprint_before, seal.run <> ${run_id} and runs.rows_read >= 0) as was_sealed
from (select m.row_count, m.fingerprint, u.result is not null as is_rerun, coalesce(u.kept_rows, m.kept_rows) as kept_rows,
         coalesce(u.current_rows, m.current_rows) as current_rows
  from (select count(*) as row_count, concat(count(*), '/',
             coalesce(sum(hash(t.terminal_id, t.terminal_type, t.address, t.effective_from, t.effective_to, t.deleted_flg)), 0)) as fingerprint,
           count(*) as kept_rows, count(case when t.effective_to = ${open_end} then 1 end) as current_rows from acq.terminal_hist t) m
  left join (select distinct t.scd_result as result, t.scd_kept_rows as kept_rows, t.scd_current_rows as current_rows
    from acq.terminal_hist_tmp_undo t where t.scd_run = ${run_id}) u on u.result = m.fingerprint) tbl
cross join (select max(s.run) as run, max(s.rows_before) as rows_before, max(s.fingerprint_before) as fingerprint_before, max(s.rows_after) as rows_after,
         max(s.fingerprint_after) as fingerprint_after, max(s.is_rerun) as is_rerun, count(*) as row_count from acq.terminal_hist_tmp_seal s) seal
cross join (select count(*) as any_rows from (select 1 as one from acq.terminal_hist_tmp t limit 1) k) staged
cross join (select count(*) as tables_in_order
  from (select t.terminal_id, t.terminal_type, t.address, t.effective_from, t.effective_to, t.deleted_flg
    from (select t.* from acq.terminal_hist t where false union all select m.* from tmp_markers m) t
    union all select t.terminal_id, t.terminal_type, t.address, t.effective_from, t.effective_to, t.deleted_flg
    from (select t.* from acq.terminal_hist_tmp t where false union all select m.* from tmp_markers m) t
    union all select t.terminal_id, t.terminal_type, t.address, t.effective_from, t.effective_to, t.deleted_flg
    from (select t.* from acq.terminal_hist_tmp_undo t where false
      union all select m.*, null as n1, null as n2, null as n3, null as n4, null as n5 from tmp_markers m) t) t
  where t.terminal_id <=> '1' and t.terminal_type <=> '2' and t.address <=> '3' and t.effective_from <=> cast('2000-01-04' as timestamp)
    and t.effective_to <=> cast('2000-01-05' as timestamp) and t.deleted_flg <=> '6') probe
cross join (select count(*) as row_count, max(case when r.run = ${run_id} then r.rows_read end) as rows_read from acq.terminal_hist_tmp_runs r) runs
cross join (select count(k.fault) as found, min(k.fault) as example
  from (select case
             when length(rtrim(cast(lst.terminal_id as string))) > 12
               then concat('terminal_id is too long for a varchar(12): (', cast(lst.terminal_id as string), ')')
           end as fault from acq_stg.terminal_keys lst) k) landed_1
cross join (select count(k.fault) as found, min(k.fault) as example
  from (select case
             when length(rtrim(cast(src.terminal_id as string))) > 12
               then concat('terminal_id is too long for a varchar(12): (', cast(src.terminal_id as string), ')')
             when length(rtrim(cast(src.terminal_type as string))) > 3
               then concat('terminal_type is too long for a varchar(3): (', cast(src.terminal_type as string), ')')
             when length(rtrim(cast(src.address as string))) > 200
               then concat('address is too long for a varchar(200): (', cast(src.address as string), ')')
             when trim(concat(src.update_dt, '')) <> ''
               and not coalesce(trim(concat(src.update_dt, '')) rlike '^.{10}(.{9}([.][0-9]*)?)?$'
                   and instr(cast(cast(src.update_dt as timestamp) as string), replace(substr(trim(concat(src.update_dt, '')), 1, 19), 'T', ' ')) = 1
                   and length(cast(cast(src.update_dt as timestamp) as string)) <= 19, false)
               then concat('update_dt is not a date in the form YYYY-MM-DD[ HH24:MI:SS]: (', trim(concat(src.update_dt, '')), ')')
           end as fault from acq_stg.terminal_delta src) k) landed_2
cross join (select count(*) as failed_1, min(case when true then coalesce(cast(t.terminal_id as string), 'NULL') end) as example_1
  from acq.terminal_hist__stop_1 t) in_stop_1
cross join (select count(*) as any_rows, count(case when t.terminal_id is null then 1 end) as keyless from acq.terminal_hist__new t) src
cross join (select count(*) as any_rows, count(case when t.terminal_id is null then 1 end) as keyless from acq.terminal_hist__key_list t) listed
cross join (select count(*) as found, min(k.key_text) as example
  from (select coalesce(cast(t.terminal_id as string), 'NULL') as key_text from acq.terminal_hist__new t group by t.terminal_id having count(*) > 1) k) dup;
select g.verdict from acq.terminal_hist__before g;
insert into table acq.terminal_hist_tmp_seal (is_rerun)
select false from acq.terminal_hist__before g where coalesce(assert_true(g.verdict = 'ok'), g.is_unsealed);
-- In a rerun, the rows that the earlier attempt replaced, updated and inserted. Otherwise none.
create temporary table acq.terminal_hist__undo stored as orc as
with tmp_undo as (select t.terminal_id, t.terminal_type, t.address, t.effective_from, t.effective_to, t.deleted_flg, t.scd_row
  from acq.terminal_hist_tmp_undo t cross join acq.terminal_hist__before b where t.scd_run = b.run and t.scd_result = b.fingerprint)
select t.* from tmp_undo t
union all select t.terminal_id, t.terminal_type, t.address, t.effective_from, t.effective_to, t.deleted_flg, 'replaced' as scd_row
from (select t.terminal_id, t.terminal_type, t.address, t.effective_from, t.effective_to, t.deleted_flg, u.scd_copies,
         row_number() over (partition by t.terminal_id, t.terminal_type, t.address, t.effective_from, t.effective_to, t.deleted_flg order by u.scd_copies)
         as scd_place
  from acq.terminal_hist t
  join (select t.terminal_id, t.terminal_type, t.address, t.effective_from, t.effective_to, t.deleted_flg, count(*) as scd_copies
    from tmp_undo t where t.scd_row <> 'replaced' group by t.terminal_id, t.terminal_type, t.address, t.effective_from, t.effective_to, t.deleted_flg) u
    on t.terminal_id <=> u.terminal_id and t.terminal_type <=> u.terminal_type and t.address <=> u.address and t.effective_from <=> u.effective_from
      and t.effective_to <=> u.effective_to and t.deleted_flg <=> u.deleted_flg) t
where t.scd_place > t.scd_copies;

-- ==== Find the keys that change. ====
create temporary table acq.terminal_hist__changes stored as orc as
-- Source: the new data. Legacy: MERGE at load_terminals.sql:4
with tmp_new as (select t.terminal_id as new_terminal_id, t.terminal_type as new_terminal_type, t.address as new_address,
         t.effective_from as new_effective_from, true as in_source from acq.terminal_hist__new t),
-- The table as it was before any attempt at this run.
tmp_base as (select t.terminal_id, t.terminal_type, t.address, t.effective_from, t.effective_to, t.deleted_flg
  from acq.terminal_hist t
  left join acq.terminal_hist__undo u
    on t.terminal_id <=> u.terminal_id and t.terminal_type <=> u.terminal_type and t.address <=> u.address and t.effective_from <=> u.effective_from
      and t.effective_to <=> u.effective_to and t.deleted_flg <=> u.deleted_flg and u.scd_row <> 'replaced'
  where u.scd_row is null and hash(u.scd_row) is not null
  union all select t.terminal_id, t.terminal_type, t.address, t.effective_from, t.effective_to, t.deleted_flg
  from acq.terminal_hist__undo t where t.scd_row = 'replaced'),
-- Lookup: the current rows, and whether the key list has them. Legacy: MERGE at load_terminals.sql:4, INSERT at load_terminals.sql:32, UPDATE
-- at load_terminals.sql:41
tmp_self1 as (select o.*, k.in_key_list
  from (select t.terminal_id as old_terminal_id, t.terminal_type as old_terminal_type, t.address as old_address, t.effective_from as old_effective_from,
           t.effective_to as old_effective_to, t.deleted_flg as old_deleted_flg, true as in_table from tmp_base t where t.effective_to = ${open_end}) o
  left join (select t.terminal_id as new_terminal_id, true as in_key_list from acq.terminal_hist__key_list t group by t.terminal_id) k
    on k.new_terminal_id <=> o.old_terminal_id
  where hash(k.in_key_list) is not null),
-- Lookup and compare: each source row beside the current row of its key, and the action to take.
tmp_main as (select n.*, o.*,
         case
           when o.in_table is null then 'new'
           when n.in_source is null and o.in_key_list is null and o.old_deleted_flg = 'N' then 'delete'
           when n.in_source is null then 'keep'
           when not (n.new_terminal_type <=> o.old_terminal_type) or not (n.new_address <=> o.old_address) or o.old_deleted_flg = 'Y' then 'change'
           else 'keep'
         end as action
  from tmp_new n full outer join tmp_self1 o on n.new_terminal_id <=> o.old_terminal_id
  where hash(n.in_source) is not null and hash(o.in_table) is not null)
select m.* from tmp_main m where m.action in ('new', 'change', 'delete');

-- ==== Work out the rows that are replaced, updated and inserted. ====
create temporary table acq.terminal_hist__delta stored as parquet as
-- Compare: the keys whose current row ends tonight. Legacy: MERGE at load_terminals.sql:4
with tmp_change as (select m.* from acq.terminal_hist__changes m where m.action in ('change', 'delete')),
-- Update: the rows that are closed tonight. Legacy: MERGE at load_terminals.sql:4, INSERT at load_terminals.sql:32, UPDATE at
-- load_terminals.sql:41
tmp_change_update as (select c.old_terminal_id as terminal_id, c.old_terminal_type as terminal_type, c.old_address as address,
         c.old_effective_from as effective_from,
         case when c.action = 'delete' then ${deleted_effective_to} else cast(c.new_effective_from - interval '1' second as timestamp) end as effective_to,
         c.old_deleted_flg as deleted_flg, 'updated' as scd_row from tmp_change c),
-- Compare: the new keys. Legacy: MERGE at load_terminals.sql:4
tmp_exists_no as (select m.* from acq.terminal_hist__changes m where m.action = 'new'),
-- Insert: the first version of each new key.
tmp_exists_no_ins as (select e.new_terminal_id as terminal_id, e.new_terminal_type as terminal_type, e.new_address as address,
         e.new_effective_from as effective_from, ${open_end} as effective_to, 'N' as deleted_flg, 'inserted' as scd_row from tmp_exists_no e),
-- Insert: the successors of the closed rows. Legacy: INSERT at load_terminals.sql:23 (Open the next version of what was just closed.), INSERT
-- at load_terminals.sql:32, UPDATE at load_terminals.sql:41
tmp_change_ins as (select case when c.action = 'delete' then c.old_terminal_id else c.new_terminal_id end as terminal_id,
         case when c.action = 'delete' then c.old_terminal_type else c.new_terminal_type end as terminal_type,
         case when c.action = 'delete' then c.old_address else c.new_address end as address,
         case when c.action = 'delete' then ${run_time} else c.new_effective_from end as effective_from, ${open_end} as effective_to,
         case when c.action = 'delete' then 'Y' else 'N' end as deleted_flg, 'inserted' as scd_row from tmp_change c)
select t.*, hash(cast(t.effective_from as string), cast(t.effective_to as string)) as scd_times
from (select t.* from tmp_change_update t
  union all select t.* from tmp_exists_no_ins t
  union all select t.* from tmp_change_ins t
  union all select m.old_terminal_id, m.old_terminal_type, m.old_address, m.old_effective_from, m.old_effective_to, m.old_deleted_flg, 'replaced'
  from acq.terminal_hist__changes m where m.action in ('change', 'delete')) t;

-- ==== Build the result in acq.terminal_hist_tmp. ====
with tmp_base as (select t.terminal_id, t.terminal_type, t.address, t.effective_from, t.effective_to, t.deleted_flg
  from acq.terminal_hist t
  left join acq.terminal_hist__undo u
    on t.terminal_id <=> u.terminal_id and t.terminal_type <=> u.terminal_type and t.address <=> u.address and t.effective_from <=> u.effective_from
      and t.effective_to <=> u.effective_to and t.deleted_flg <=> u.deleted_flg and u.scd_row <> 'replaced'
  where u.scd_row is null and hash(u.scd_row) is not null
  union all select t.terminal_id, t.terminal_type, t.address, t.effective_from, t.effective_to, t.deleted_flg
  from acq.terminal_hist__undo t where t.scd_row = 'replaced'),
-- Update: the rows that stay as they are. Legacy: MERGE at load_terminals.sql:4
tmp_his as (select t.*
  from tmp_base t
  left join acq.terminal_hist__delta u
    on t.terminal_id <=> u.terminal_id and t.terminal_type <=> u.terminal_type and t.address <=> u.address and t.effective_from <=> u.effective_from
      and t.effective_to <=> u.effective_to and t.deleted_flg <=> u.deleted_flg and u.scd_row = 'replaced'
  where u.scd_row is null and hash(u.scd_row) is not null)
insert overwrite table acq.terminal_hist_tmp
select t.* from tmp_his t
union all select t.terminal_id, t.terminal_type, t.address, t.effective_from, t.effective_to, t.deleted_flg
from acq.terminal_hist__delta t where t.scd_row <> 'replaced';

-- ==== Guards on the result. acq.terminal_hist has not been changed yet. ====
create temporary table acq.terminal_hist__after stored as orc as
select case
         when delta.null_starts > 0 then concat('STOP null-start: ', delta.null_starts, ' new rows have no effective_from. Mend the source.')
         when delta.inexact is not null
           then concat('STOP inexact-time: in the time zone of the server, Parquet would alter a date or time of (', delta.inexact, ').')
         when acted.late > 0
           then concat('STOP backdated-run: ', acted.late, ' keys would get a version that starts before their current one, such as (', acted.example,
             '). Mend the source, or leave the late rows out.')
         when twice_current.found > 0
           then concat('STOP two-current-rows: ', twice_current.found, ' keys would have several, such as (', twice_current.example, '). Run check.hql.')
         when staged.row_count <> tbl.kept_rows + delta.inserted
           then concat('STOP history-shrinks: the result has ', staged.row_count, ' rows, not ', tbl.kept_rows + delta.inserted, '. Run again.')
         when (tbl.current_rows > 1000 and acted.changed + acted.deleted > 0.5 * tbl.current_rows)
           or (acted.absent > 20 and acted.absent > 0.5 * tbl.current_rows)
           then concat('STOP close-share: ', acted.changed + acted.deleted, ' of the ', tbl.current_rows,
             ' current rows would close. Is the extract whole?')
         when coalesce(tbl.was_sealed, false) and not tbl.is_rerun and delta.row_count > 0
           then 'STOP repeated-run: this run was loaded before, and can no longer be taken back. Load the changes with a later run_ts.'
         else 'ok'
       end as verdict, tbl.run, tbl.row_count as rows_before, tbl.fingerprint as fingerprint_before, staged.row_count as rows_after,
       staged.fingerprint as fingerprint_after, coalesce(tbl.was_sealed, false) and not tbl.is_rerun as was_loaded, tbl.kept_rows, tbl.current_rows,
       src.rows_read, acted.new_keys, acted.changed, acted.deleted, acted.changed + acted.deleted as closed, 0 as overwritten,
       src.rows_read - acted.new_keys - acted.changed - (acted.deleted - acted.absent) as unchanged
from acq.terminal_hist__before tbl
cross join (select count(*) as row_count, concat(count(*), '/',
           coalesce(sum(hash(t.terminal_id, t.terminal_type, t.address, t.effective_from, t.effective_to, t.deleted_flg)), 0)) as fingerprint
  from acq.terminal_hist_tmp t) staged
cross join (select count(*) as row_count, count(case when t.scd_row = 'inserted' then 1 end) as inserted,
         count(case when t.scd_row = 'inserted' and t.effective_from is null then 1 end) as null_starts,
         min(if(t.scd_row <> 'replaced' and hash(cast(t.effective_from as string), cast(t.effective_to as string)) <> t.scd_times,
           coalesce(cast(t.terminal_id as string), 'NULL'), null)) as inexact from acq.terminal_hist__delta t) delta
cross join (select count(case when m.action = 'new' then 1 end) as new_keys, count(case when m.action = 'change' then 1 end) as changed,
         count(case when m.action = 'delete' then 1 end) as deleted, count(case when m.action = 'delete' and m.in_source is null then 1 end) as absent,
         count(case
           when m.action in ('change', 'delete')
             and case when m.action = 'delete' then ${run_time} else m.new_effective_from end < m.old_effective_from
             and case when m.action = 'delete' then ${deleted_effective_to} else cast(m.new_effective_from - interval '1' second as timestamp) end
               < m.old_effective_from
             then 1
         end) as late,
         min(case
           when m.action in ('change', 'delete')
             and case when m.action = 'delete' then ${run_time} else m.new_effective_from end < m.old_effective_from
             and case when m.action = 'delete' then ${deleted_effective_to} else cast(m.new_effective_from - interval '1' second as timestamp) end
               < m.old_effective_from
             then coalesce(cast(m.old_terminal_id as string), 'NULL')
         end) as example from acq.terminal_hist__changes m) acted
cross join (select count(*) as rows_read from acq.terminal_hist__new t) src
cross join (select count(*) as found, min(k.key_text) as example
  from (select coalesce(cast(t.terminal_id as string), 'NULL') as key_text
    from acq.terminal_hist_tmp t where t.effective_to = ${open_end} group by t.terminal_id having count(*) > 1) k) twice_current;
select g.verdict from acq.terminal_hist__after g;
-- Stop here unless the verdict is ok. The seal records that the tmp table is whole, and may be published.
insert overwrite table acq.terminal_hist_tmp_undo
select t.terminal_id, t.terminal_type, t.address, t.effective_from, t.effective_to, t.deleted_flg, t.scd_row, b.run, b.fingerprint_after, b.kept_rows,
       b.current_rows
from acq.terminal_hist__after b left join acq.terminal_hist__delta t on true where coalesce(assert_true(b.verdict = 'ok'), not b.was_loaded)
union all select t.* from acq.terminal_hist_tmp_undo t cross join acq.terminal_hist__after b
where t.scd_run = b.run and t.scd_result = b.fingerprint_before and b.fingerprint_before <> b.fingerprint_after;
insert overwrite table acq.terminal_hist_tmp_seal
select g.run, g.rows_before, g.fingerprint_before, g.rows_after, g.fingerprint_after, g.was_loaded, null
from acq.terminal_hist__after g where coalesce(assert_true(g.verdict = 'ok'), true);

-- ==== Publish. If it dies, run publish.hql. ====
reset hive.stats.column.autogather;
insert overwrite table acq.terminal_hist
select t.terminal_id, t.terminal_type, t.address, t.effective_from, t.effective_to, t.deleted_flg from acq.terminal_hist_tmp t;
insert into table acq.terminal_hist_tmp_runs
select g.run, current_timestamp(), g.rows_read, g.new_keys, g.changed, g.deleted, g.closed, g.overwritten, g.unchanged, null
from acq.terminal_hist__after g;
select concat('LOADED rows_read ', g.rows_read, ', new_keys ', g.new_keys, ', changed ', g.changed, ', deleted ', g.deleted, ', closed ', g.closed,
         ', overwritten ', g.overwritten, ', unchanged ', g.unchanged) as record from acq.terminal_hist__after g;
drop table if exists acq.terminal_hist__stop_1; drop table if exists acq.terminal_hist__new; drop table if exists acq.terminal_hist__key_list;
drop table if exists acq.terminal_hist__before; drop table if exists acq.terminal_hist__undo; drop table if exists acq.terminal_hist__changes;
drop table if exists acq.terminal_hist__delta; drop table if exists acq.terminal_hist__after;
