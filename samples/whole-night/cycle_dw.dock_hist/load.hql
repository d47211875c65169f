-- The nightly SCD type 2 load of cycle_dw.dock_hist. Run ddl.hql once before the first.
-- Written by scd2hive from dock_history.
-- Status: ready
-- Run:    beeline -f load.hql --hivevar run_ts=... --hivevar pday=...
-- Hivevar run_ts = YYYY-MM-DD[ HH:MM:SS], the clock of the job and the same for a rerun. Only to load an empty table, add first_load=true.
-- Hivevar pday = YYYY-MM-DD[ HH:MM:SS]
-- A guard that fires prints STOP and what to do, and the next statement fails. Never run this with --force, nor twice at once.

-- Facts of one row are cross joined. Guards count the files, not statistics, and working copies need none.
set hive.mapred.mode=nonstrict; set hive.strict.checks.cartesian.product=false;
set hive.compute.query.using.stats=false; set hive.stats.column.autogather=false;
-- Each of these fails or gives wrong rows in some release. So do anti joins, which hash(x) is not null keeps Hive 4 from planning.
set hive.merge.mapfiles=false; set hive.mapjoin.hybridgrace.hashtable=false;
set hive.optimize.cte.materialize.threshold=-1; set hive.vectorized.execution.enabled=false;

-- Hive would alter a value that holds a quote or a backslash. This fails instead, as it cannot find the field.
select greatest(named_struct('bad-hivevar pday=${hivevar:pday}', 'ok').`bad-hivevar pday=${hivevar:pday}`, 'ok') as verdict;
-- The dates and parameters of this run.
set hivevar:open_end=cast('9999-12-31' as date);
set hivevar:new_valid_from=cast('${hivevar:pday}' as date);
set hivevar:run_time=cast('${hivevar:run_ts}' as timestamp);
set hivevar:run_id=concat_ws('', cast(${run_time} as string), ' pday=', '${hivevar:pday}');
-- The rows that the last run changed, for a rerun, and a record of every run.
create table if not exists cycle_dw.dock_hist_tmp_undo stored as parquet tblproperties ('transactional' = 'false') as
select t.dock_sk, t.dock_code, t.zone, t.valid_from, t.valid_to, cast(null as string) as scd_row, cast(null as string) as scd_run,
       cast(null as string) as scd_result, cast(null as bigint) as scd_kept_rows, cast(null as bigint) as scd_current_rows,
       cast(null as decimal(38,0)) as scd_highest_key from cycle_dw.dock_hist t where false;
create table if not exists cycle_dw.dock_hist_tmp_runs (run string, finished_at timestamp, rows_read bigint, new_keys bigint, changed bigint,
  deleted bigint, closed bigint, overwritten bigint, unchanged bigint, previous_rows bigint) stored as parquet tblproperties ('transactional' = 'false');

-- Rows at which the job would stop: link source of job dock_history takes no NULL in dock_code, zone.
create temporary table cycle_dw.dock_hist__stop_1 stored as orc as
select cast(source.dock_code as string) as dock_code,
       cast(source.zone as string)      as zone
from hire.dock source
where nullif(concat(source.dock_code, ''), '') is null or nullif(concat(source.zone, ''), '') is null;

-- The source, evaluated once. Legacy: cycle_night.dsx:938, job dock_history, stage docks, link source
create temporary table cycle_dw.dock_hist__new stored as orc as
select nullif(concat(src.dock_code, ''), '') as dock_code,
       nullif(concat(src.zone, ''), '')      as zone
from hire.dock src;

-- ==== Guards on the hivevars, the table and the source. Nothing has been changed yet. ====
-- The checks read the facts below them: tbl is the table, staged the tmp table, seal and runs the earlier runs, and the rest the source.
-- Hive writes by position. The probe puts a row of numbered values under the real columns, to see where each name is.
create temporary table cycle_dw.dock_hist__before stored as orc as
with tmp_markers as (select 1, '2', '3', cast('2000-01-04' as date), cast('2000-01-05' as date))
select case
         when not ('${hivevar:run_ts}' rlike '^[0-9]{4}-[0-9]{2}-[0-9]{2}( [0-9]{2}:[0-9]{2}:[0-9]{2}([.][0-9]{1,9})?)?$')
           or coalesce(instr(cast(${run_time} as string), substr('${hivevar:run_ts}', 1, 19)), 0) <> 1
           then 'STOP bad-hivevar: run_ts is not set or not well formed. Pass --hivevar run_ts=YYYY-MM-DD[ HH:MM:SS]'
         when not ('${hivevar:pday}' rlike '^[0-9]{4}-[0-9]{2}-[0-9]{2}( [0-9]{2}:[0-9]{2}:[0-9]{2}([.][0-9]{1,9})?)?$')
           or coalesce(instr(cast(cast('${hivevar:pday}' as timestamp) as string), substr('${hivevar:pday}', 1, 19)), 0) <> 1
           then 'STOP bad-hivevar: pday is not set or not well formed. Pass --hivevar pday=YYYY-MM-DD[ HH:MM:SS]'
         when not coalesce(length('${hivevar:pday}') = 10, false) then 'STOP bad-hivevar: pday is a date, and takes no time of day. Check the hivevars.'
         when staged.any_rows > 0 and tbl.fingerprint <> seal.fingerprint_after
           and if(tbl.row_count > 0 and tbl.fingerprint = seal.fingerprint_before, seal.run <> ${run_id},
             tbl.row_count <> seal.rows_after and tbl.row_count < greatest(seal.rows_before, seal.rows_after))
           then concat('STOP unfinished-publish: cycle_dw.dock_hist has ', tbl.row_count, ' rows, but the run of ', seal.run, ' made ', seal.rows_after,
             '. Run publish.hql. Only if you changed the rows on purpose, empty cycle_dw.dock_hist_tmp_seal instead.')
         when probe.tables_in_order <> 3 then 'STOP column-order: cycle_dw.dock_hist or a copy has another column order than ddl.hql. See the runbook.'
         when staged.any_rows > 0 and seal.row_count + runs.row_count = 0
           then 'STOP foreign-table: cycle_dw.dock_hist_tmp has rows that no load wrote. Choose another tmp_table, or empty it.'
         when tbl.row_count = 0 and lower('${hivevar:first_load}') <> 'true'
           then 'STOP empty-table: cycle_dw.dock_hist is empty. Import or restore its history, or pass --hivevar first_load=true if it has none.'
         when tbl.kept_rows > 0 and tbl.current_rows = 0
           then 'STOP no-current-rows: no row of cycle_dw.dock_hist is current. See whether the import kept the open end and the flag.'
         when tbl.newest_start > ${new_valid_from}
           then concat('STOP backdated-run: a version starts on ', tbl.newest_start, ', later than those of this run. Check the hivevars.')
         when tbl.row_count = seal.rows_after and substr(seal.run, 1, 10) > substr('${hivevar:run_ts}', 1, 10)
           then concat('STOP backdated-run: the table was last loaded for ', seal.run, ', a later day than this run. Check the hivevars.')
         when landed_1.found > 0
           then concat('STOP source-values: ', landed_1.found, ' rows of hire.dock hold a bad value. In one, ', landed_1.example,
             '. Mend the source, or say in scd2hive.yaml how to read it.')
         when landed_2.found > 0
           then concat('STOP source-values: ', landed_2.found, ' rows of hire.dock hold a bad value. In one, ', landed_2.example,
             '. Mend the source, or say in scd2hive.yaml how to read it.')
         when in_stop_1.failed_1 > 0
           then concat('STOP source-values: in ', in_stop_1.failed_1, ' source rows, such as (', in_stop_1.example_1,
             '), link source of job dock_history takes no NULL in dock_code, zone. Mend the source.')
         when src.keyless > 0 then concat('STOP null-key: ', src.keyless, ' rows of the source lack a key, which the job cannot match.')
         when src.any_rows = 0 and tbl.is_rerun and runs.rows_read > 0
           then 'STOP empty-source: the source is empty now, so this rerun would only take the night back.'
         when dup.found > 0
           then concat('STOP duplicate-keys: ', dup.found, ' keys repeat, such as (', dup.example, '). Mend the source, or set keep_latest_by.')
         else 'ok'
       end as verdict, ${run_id} as run, tbl.*, seal.row_count = 0 as is_unsealed, tbl.fingerprint = seal.fingerprint_after as was_checked,
       if(seal.run = ${run_id}, seal.is_rerun or tbl.fingerprint <> seal.fingerprint_before, seal.run <> ${run_id} and runs.rows_read >= 0) as was_sealed
from (select m.row_count, m.fingerprint, u.result is not null as is_rerun, coalesce(u.kept_rows, m.kept_rows) as kept_rows,
         coalesce(u.current_rows, m.current_rows) as current_rows, coalesce(u.highest_key, m.highest_key) as highest_key, m.newest_start
  from (select count(*) as row_count, concat(count(*), '/', coalesce(sum(hash(t.dock_sk, t.dock_code, t.zone, t.valid_from, t.valid_to)), 0)) as fingerprint,
           count(*) as kept_rows, count(case when t.valid_to = ${open_end} then 1 end) as current_rows,
           cast(greatest(coalesce(max(t.dock_sk), 0), 0) as decimal(38,0)) as highest_key,
           max(case when t.valid_to = ${open_end} then t.valid_from end) as newest_start from cycle_dw.dock_hist t) m
  left join (select distinct t.scd_result as result, t.scd_kept_rows as kept_rows, t.scd_current_rows as current_rows, t.scd_highest_key as highest_key
    from cycle_dw.dock_hist_tmp_undo t where t.scd_run = ${run_id}) u on u.result = m.fingerprint) tbl
cross join (select max(s.run) as run, max(s.rows_before) as rows_before, max(s.fingerprint_before) as fingerprint_before, max(s.rows_after) as rows_after,
         max(s.fingerprint_after) as fingerprint_after, max(s.is_rerun) as is_rerun, count(*) as row_count from cycle_dw.dock_hist_tmp_seal s) seal
cross join (select count(*) as any_rows from (select 1 as one from cycle_dw.dock_hist_tmp t limit 1) k) staged
cross join (select count(*) as tables_in_order
  from (select t.dock_sk, t.dock_code, t.zone, t.valid_from, t.valid_to
    from (select t.* from cycle_dw.dock_hist t where false union all select m.* from tmp_markers m) t
    union all select t.dock_sk, t.dock_code, t.zone, t.valid_from, t.valid_to
    from (select t.* from cycle_dw.dock_hist_tmp t where false union all select m.* from tmp_markers m) t
    union all select t.dock_sk, t.dock_code, t.zone, t.valid_from, t.valid_to
    from (select t.* from cycle_dw.dock_hist_tmp_undo t where false
      union all select m.*, null as n1, null as n2, null as n3, null as n4, null as n5, null as n6 from tmp_markers m) t) t
  where t.dock_sk <=> 1 and t.dock_code <=> '2' and t.zone <=> '3' and t.valid_from <=> cast('2000-01-04' as date)
    and t.valid_to <=> cast('2000-01-05' as date)) probe
cross join (select count(*) as row_count, max(case when r.run = ${run_id} then r.rows_read end) as rows_read from cycle_dw.dock_hist_tmp_runs r) runs
cross join (select count(k.fault) as found, min(k.fault) as example
  from (select case
             when length(rtrim(cast(source.dock_code as string))) > 6
               then concat('dock_code is too long for a varchar(6): (', cast(source.dock_code as string), ')')
             when length(rtrim(cast(source.zone as string))) > 20 then concat('zone is too long for a varchar(20): (', cast(source.zone as string), ')')
           end as fault from hire.dock source) k) landed_1
cross join (select count(k.fault) as found, min(k.fault) as example
  from (select case
             when length(rtrim(cast(src.dock_code as string))) > 6
               then concat('dock_code is too long for a varchar(6): (', cast(src.dock_code as string), ')')
             when length(rtrim(cast(src.zone as string))) > 20 then concat('zone is too long for a varchar(20): (', cast(src.zone as string), ')')
           end as fault from hire.dock src) k) landed_2
cross join (select count(*) as failed_1,
         min(case when true then concat_ws(', ', coalesce(cast(t.dock_code as string), 'NULL'), coalesce(cast(t.zone as string), 'NULL')) end) as example_1
  from cycle_dw.dock_hist__stop_1 t) in_stop_1
cross join (select count(*) as any_rows, count(case when t.dock_code is null then 1 end) as keyless from cycle_dw.dock_hist__new t) src
cross join (select count(*) as found, min(k.key_text) as example
  from (select coalesce(cast(t.dock_code as string), 'NULL') as key_text from cycle_dw.dock_hist__new t group by t.dock_code having count(*) > 1) k) dup;
select g.verdict from cycle_dw.dock_hist__before g;
insert into table cycle_dw.dock_hist_tmp_seal (is_rerun)
select false from cycle_dw.dock_hist__before g where coalesce(assert_true(g.verdict = 'ok'), g.is_unsealed);
-- In a rerun, the rows that the earlier attempt replaced, updated and inserted. Otherwise none.
create temporary table cycle_dw.dock_hist__undo stored as orc as
select t.* from cycle_dw.dock_hist_tmp_undo t cross join cycle_dw.dock_hist__before b where t.scd_run = b.run and t.scd_result = b.fingerprint;

-- ==== Find the keys that change. ====
create temporary table cycle_dw.dock_hist__changes stored as orc as
-- Source: the new data.
with tmp_new as (select t.dock_code as new_dock_code, t.zone as new_zone, true as in_source from cycle_dw.dock_hist__new t),
-- The table as it was before any attempt at this run.
tmp_base as (select t.dock_sk, t.dock_code, t.zone, t.valid_from, t.valid_to
  from cycle_dw.dock_hist t left join cycle_dw.dock_hist__undo u on t.dock_sk = u.dock_sk and u.scd_row <> 'replaced'
  where u.scd_row is null and hash(u.scd_row) is not null
  union all select t.dock_sk, t.dock_code, t.zone, t.valid_from, t.valid_to from cycle_dw.dock_hist__undo t where t.scd_row = 'replaced'),
-- Lookup: the current rows. Legacy: cycle_night.dsx:1005, job dock_history, stage lkp_open, link open
tmp_self1 as (select t.dock_sk as old_dock_sk, t.dock_code as old_dock_code, t.zone as old_zone, t.valid_from as old_valid_from,
         t.valid_to as old_valid_to, true as in_table from tmp_base t where t.valid_to = ${open_end}),
-- Lookup and compare: each source row beside the current row of its key, and the action to take. Legacy: cycle_night.dsx:1005, job
-- dock_history, stage lkp_open, link open, cycle_night.dsx:1225, job dock_history, stage xfm_split, link opening
tmp_main as (select n.*, o.*, case when o.in_table is null then 'new' when n.new_zone <> o.old_zone then 'change' else 'keep' end as action
  from tmp_new n left join tmp_self1 o on n.new_dock_code <=> o.old_dock_code where hash(o.in_table) is not null)
select m.* from tmp_main m where m.action in ('new', 'change');

-- ==== Work out the rows that are replaced, updated and inserted. ====
create temporary table cycle_dw.dock_hist__delta stored as parquet as
-- Compare: the keys whose current row ends tonight. Legacy: cycle_night.dsx:1225, job dock_history, stage xfm_split, link opening
with tmp_change as (select m.* from cycle_dw.dock_hist__changes m where m.action = 'change'),
-- Update: the rows that are closed tonight. Legacy: cycle_night.dsx:901, job dock_history, stage close_old, link closing
tmp_change_update as (select c.old_dock_sk as dock_sk, c.old_dock_code as dock_code, c.old_zone as zone, c.old_valid_from as valid_from,
         ${new_valid_from} as valid_to, 'updated' as scd_row from tmp_change c),
-- Compare: the new keys. Legacy: cycle_night.dsx:864, job dock_history, stage add_new, link opening
tmp_exists_no as (select m.* from cycle_dw.dock_hist__changes m where m.action = 'new'),
-- Insert: the first version of each new key. Generated keys continue from the highest in the table.
tmp_exists_no_ins as (select cast(b.highest_key + row_number() over (order by e.new_dock_code nulls first) as bigint) as dock_sk,
         e.new_dock_code as dock_code, e.new_zone as zone, ${new_valid_from} as valid_from, ${open_end} as valid_to, 'inserted' as scd_row
  from tmp_exists_no e cross join cycle_dw.dock_hist__before b),
-- Insert: the successors of the closed rows. Their generated keys follow those of the new keys.
tmp_change_ins as (select cast(b.highest_key + (e.key_count + row_number() over (order by c.old_dock_code nulls first)) as bigint) as dock_sk,
         c.new_dock_code as dock_code, c.new_zone as zone, ${new_valid_from} as valid_from, ${open_end} as valid_to, 'inserted' as scd_row
  from tmp_change c cross join cycle_dw.dock_hist__before b cross join (select count(*) as key_count from tmp_exists_no x) e)
select t.*, hash(cast(t.valid_from as string), cast(t.valid_to as string)) as scd_times
from (select t.* from tmp_change_update t
  union all select t.* from tmp_exists_no_ins t
  union all select t.* from tmp_change_ins t
  union all select m.old_dock_sk, m.old_dock_code, m.old_zone, m.old_valid_from, m.old_valid_to, 'replaced'
  from cycle_dw.dock_hist__changes m where m.action = 'change') t;

-- ==== Build the result in cycle_dw.dock_hist_tmp. ====
with tmp_base as (select t.dock_sk, t.dock_code, t.zone, t.valid_from, t.valid_to
  from cycle_dw.dock_hist t left join cycle_dw.dock_hist__undo u on t.dock_sk = u.dock_sk and u.scd_row <> 'replaced'
  where u.scd_row is null and hash(u.scd_row) is not null
  union all select t.dock_sk, t.dock_code, t.zone, t.valid_from, t.valid_to from cycle_dw.dock_hist__undo t where t.scd_row = 'replaced'),
-- Update: the rows that stay as they are. Legacy: cycle_night.dsx:901, job dock_history, stage close_old, link closing
tmp_his as (select t.* from tmp_base t left join cycle_dw.dock_hist__delta u on t.dock_sk = u.dock_sk and u.scd_row = 'replaced'
  where u.scd_row is null and hash(u.scd_row) is not null)
insert overwrite table cycle_dw.dock_hist_tmp
select t.* from tmp_his t
union all select t.dock_sk, t.dock_code, t.zone, t.valid_from, t.valid_to from cycle_dw.dock_hist__delta t where t.scd_row <> 'replaced';

-- ==== Guards on the result. cycle_dw.dock_hist has not been changed yet. ====
create temporary table cycle_dw.dock_hist__after stored as orc as
select case
         when delta.null_starts > 0 then concat('STOP null-start: ', delta.null_starts, ' new rows have no valid_from. Mend the source.')
         when delta.inexact is not null
           then concat('STOP inexact-time: in the time zone of the server, Parquet would alter a date or time of (', delta.inexact, ').')
         when twice_current.found > 0
           then concat('STOP two-current-rows: ', twice_current.found, ' keys would have several, such as (', twice_current.example, '). Run check.hql.')
         when bad_keys.found > 0
           then concat('STOP duplicate-surrogate-key: dock_sk would be repeated or NULL, as in (', bad_keys.example, '). Run check.hql.')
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
from cycle_dw.dock_hist__before tbl
cross join (select count(*) as row_count, concat(count(*), '/', coalesce(sum(hash(t.dock_sk, t.dock_code, t.zone, t.valid_from, t.valid_to)), 0))
         as fingerprint from cycle_dw.dock_hist_tmp t) staged
cross join (select count(*) as row_count, count(case when t.scd_row = 'inserted' then 1 end) as inserted,
         count(case when t.scd_row = 'inserted' and t.valid_from is null then 1 end) as null_starts,
         min(if(t.scd_row <> 'replaced' and hash(cast(t.valid_from as string), cast(t.valid_to as string)) <> t.scd_times,
           coalesce(cast(t.dock_code as string), 'NULL'), null)) as inexact from cycle_dw.dock_hist__delta t) delta
cross join (select count(case when m.action = 'new' then 1 end) as new_keys, count(case when m.action = 'change' then 1 end) as changed
  from cycle_dw.dock_hist__changes m) acted
cross join (select count(*) as rows_read from cycle_dw.dock_hist__new t) src
cross join (select count(*) as found, min(k.key_text) as example
  from (select coalesce(cast(t.dock_code as string), 'NULL') as key_text
    from cycle_dw.dock_hist_tmp t where t.valid_to = ${open_end} group by t.dock_code having count(*) > 1) k) twice_current
cross join (select count(*) as found, min(k.key_text) as example
  from (select coalesce(cast(t.dock_sk as string), 'NULL') as key_text from cycle_dw.dock_hist_tmp t cross join cycle_dw.dock_hist__before b
    where not coalesce(b.was_checked and t.dock_sk >= 0 and t.dock_sk <= b.highest_key, false) group by t.dock_sk having count(*) > 1 or t.dock_sk is null) k
  ) bad_keys;
select g.verdict from cycle_dw.dock_hist__after g;
-- Stop here unless the verdict is ok. The seal records that the tmp table is whole, and may be published.
insert overwrite table cycle_dw.dock_hist_tmp_undo
select t.dock_sk, t.dock_code, t.zone, t.valid_from, t.valid_to, t.scd_row, b.run, b.fingerprint_after, b.kept_rows, b.current_rows, b.highest_key
from cycle_dw.dock_hist__after b left join cycle_dw.dock_hist__delta t on true where coalesce(assert_true(b.verdict = 'ok'), not b.was_loaded)
union all select t.* from cycle_dw.dock_hist_tmp_undo t cross join cycle_dw.dock_hist__after b
where t.scd_run = b.run and t.scd_result = b.fingerprint_before and b.fingerprint_before <> b.fingerprint_after;
insert overwrite table cycle_dw.dock_hist_tmp_seal
select g.run, g.rows_before, g.fingerprint_before, g.rows_after, g.fingerprint_after, g.was_loaded, null
from cycle_dw.dock_hist__after g where coalesce(assert_true(g.verdict = 'ok'), true);

-- ==== Publish. If it dies, run publish.hql. ====
reset hive.stats.column.autogather;
insert overwrite table cycle_dw.dock_hist select t.dock_sk, t.dock_code, t.zone, t.valid_from, t.valid_to from cycle_dw.dock_hist_tmp t;
insert into table cycle_dw.dock_hist_tmp_runs
select g.run, current_timestamp(), g.rows_read, g.new_keys, g.changed, g.deleted, g.closed, g.overwritten, g.unchanged, null
from cycle_dw.dock_hist__after g;
select concat('LOADED rows_read ', g.rows_read, ', new_keys ', g.new_keys, ', changed ', g.changed, ', deleted ', g.deleted, ', closed ', g.closed,
         ', overwritten ', g.overwritten, ', unchanged ', g.unchanged) as record from cycle_dw.dock_hist__after g;
drop table if exists cycle_dw.dock_hist__stop_1; drop table if exists cycle_dw.dock_hist__new; drop table if exists cycle_dw.dock_hist__before;
drop table if exists cycle_dw.dock_hist__undo; drop table if exists cycle_dw.dock_hist__changes; drop table if exists cycle_dw.dock_hist__delta;
drop table if exists cycle_dw.dock_hist__after;
