-- The nightly SCD type 2 load of mart.carrier_hist. Run ddl.hql once before the first.
-- Written by scd2hive from carrier_history.
-- Status: ready
-- Run:    beeline -f load.hql --hivevar run_ts=... --hivevar prundate=...
-- Hivevar run_ts = YYYY-MM-DD[ HH:MM:SS], the clock of the job and the same for a rerun. Only to load an empty table, add first_load=true.
-- Hivevar prundate = YYYY-MM-DD[ HH:MM:SS]
-- A guard that fires prints STOP and what to do, and the next statement fails. Never run this with --force, nor twice at once.

-- Facts of one row are cross joined. Guards count the files, not statistics, and working copies need none.
set hive.mapred.mode=nonstrict; set hive.strict.checks.cartesian.product=false;
set hive.compute.query.using.stats=false; set hive.stats.column.autogather=false;
-- Each of these fails or gives wrong rows in some release. So do anti joins, which hash(x) is not null keeps Hive 4 from planning.
set hive.merge.mapfiles=false; set hive.mapjoin.hybridgrace.hashtable=false;
set hive.optimize.cte.materialize.threshold=-1; set hive.vectorized.execution.enabled=false;

-- Hive would alter a value that holds a quote or a backslash. This fails instead, as it cannot find the field.
select greatest(named_struct('bad-hivevar prundate=${hivevar:prundate}', 'ok').`bad-hivevar prundate=${hivevar:prundate}`, 'ok') as verdict;
-- The dates and parameters of this run.
set hivevar:open_end=cast('9999-12-31' as date);
set hivevar:new_valid_from=cast('${hivevar:prundate}' as date);
set hivevar:run_time=cast('${hivevar:run_ts}' as timestamp);
set hivevar:closed_valid_to=date_sub(${new_valid_from}, 1);
set hivevar:run_id=concat_ws('', cast(${run_time} as string), ' prundate=', '${hivevar:prundate}');
-- The rows that the last run changed, for a rerun, and a record of every run.
create table if not exists mart.carrier_hist_tmp_undo stored as parquet tblproperties ('transactional' = 'false') as
select t.carrier_code, t.valid_from, t.valid_to, t.carrier_name, t.rating, t.active, cast(null as string) as scd_row, cast(null as string) as scd_run,
       cast(null as string) as scd_result, cast(null as bigint) as scd_kept_rows, cast(null as bigint) as scd_current_rows
from mart.carrier_hist t where false;
create table if not exists mart.carrier_hist_tmp_runs (run string, finished_at timestamp, rows_read bigint, new_keys bigint, changed bigint,
  deleted bigint, closed bigint, overwritten bigint, unchanged bigint, previous_rows bigint) stored as parquet tblproperties ('transactional' = 'false');

-- Rows at which the job would stop: link after of job carrier_history takes no NULL in carrier_code.
create temporary table mart.carrier_hist__stop_1 stored as orc as
select cast(after.carrier_code as string) as carrier_code
from freight.carrier after
where nullif(concat(after.carrier_code, ''), '') is null;

-- The source, evaluated once. Legacy: carrier_history.xml:245, job carrier_history, stage carriers, link after
create temporary table mart.carrier_hist__new stored as orc as
select nullif(concat(src.carrier_code, ''), '') as carrier_code,
       nullif(concat(src.carrier_name, ''), '') as carrier_name,
       cast(src.rating as bigint)               as rating
from freight.carrier src;

-- ==== Guards on the hivevars, the table and the source. Nothing has been changed yet. ====
-- The checks read the facts below them: tbl is the table, staged the tmp table, seal and runs the earlier runs, and the rest the source.
-- Hive writes by position. The probe puts a row of numbered values under the real columns, to see where each name is.
create temporary table mart.carrier_hist__before stored as orc as
with tmp_markers as (select '1', cast('2000-01-02' as date), cast('2000-01-03' as date), '4', 5, '6')
select case
         when not ('${hivevar:run_ts}' rlike '^[0-9]{4}-[0-9]{2}-[0-9]{2}( [0-9]{2}:[0-9]{2}:[0-9]{2}([.][0-9]{1,9})?)?$')
           or coalesce(instr(cast(${run_time} as string), substr('${hivevar:run_ts}', 1, 19)), 0) <> 1
           then 'STOP bad-hivevar: run_ts is not set or not well formed. Pass --hivevar run_ts=YYYY-MM-DD[ HH:MM:SS]'
         when not ('${hivevar:prundate}' rlike '^[0-9]{4}-[0-9]{2}-[0-9]{2}( [0-9]{2}:[0-9]{2}:[0-9]{2}([.][0-9]{1,9})?)?$')
           or coalesce(instr(cast(cast('${hivevar:prundate}' as timestamp) as string), substr('${hivevar:prundate}', 1, 19)), 0) <> 1
           then 'STOP bad-hivevar: prundate is not set or not well formed. Pass --hivevar prundate=YYYY-MM-DD[ HH:MM:SS]'
         when not coalesce(length('${hivevar:prundate}') = 10, false)
           then 'STOP bad-hivevar: prundate is a date, and takes no time of day. Check the hivevars.'
         when staged.any_rows > 0 and tbl.fingerprint <> seal.fingerprint_after
           and if(tbl.row_count > 0 and tbl.fingerprint = seal.fingerprint_before, seal.run <> ${run_id},
             tbl.row_count <> seal.rows_after and tbl.row_count < greatest(seal.rows_before, seal.rows_after))
           then concat('STOP unfinished-publish: mart.carrier_hist has ', tbl.row_count, ' rows, but the run of ', seal.run, ' made ', seal.rows_after,
             '. Run publish.hql. Only if you changed the rows on purpose, empty mart.carrier_hist_tmp_seal instead.')
         when probe.tables_in_order <> 3 then 'STOP column-order: mart.carrier_hist or a copy has another column order than ddl.hql. See the runbook.'
         when staged.any_rows > 0 and seal.row_count + runs.row_count = 0
           then 'STOP foreign-table: mart.carrier_hist_tmp has rows that no load wrote. Choose another tmp_table, or empty it.'
         when tbl.row_count = 0 and lower('${hivevar:first_load}') <> 'true'
           then 'STOP empty-table: mart.carrier_hist is empty. Import or restore its history, or pass --hivevar first_load=true if it has none.'
         when tbl.kept_rows > 0 and tbl.current_rows = 0
           then 'STOP no-current-rows: no row of mart.carrier_hist is current. See whether the import kept the open end and the flag.'
         when tbl.newest_start > ${new_valid_from}
           then concat('STOP backdated-run: a version starts on ', tbl.newest_start, ', later than those of this run. Check the hivevars.')
         when tbl.row_count = seal.rows_after and substr(seal.run, 1, 10) > substr('${hivevar:run_ts}', 1, 10)
           then concat('STOP backdated-run: the table was last loaded for ', seal.run, ', a later day than this run. Check the hivevars.')
         when landed_1.found > 0
           then concat('STOP source-values: ', landed_1.found, ' rows of freight.carrier hold a bad value. In one, ', landed_1.example,
             '. Mend the source, or say in scd2hive.yaml how to read it.')
         when in_stop_1.failed_1 > 0
           then concat('STOP source-values: in ', in_stop_1.failed_1, ' source rows, such as (', in_stop_1.example_1,
             '), link after of job carrier_history takes no NULL in carrier_code. Mend the source.')
         when src.keyless > 0 then concat('STOP null-key: ', src.keyless, ' rows of the source lack a key, which the job cannot match.')
         when src.any_rows = 0 and tbl.current_rows > 0
           then concat('STOP empty-source: the source is empty, so the ', tbl.current_rows,
             ' current rows would be taken for deleted. See whether the extract has arrived.')
         when dup.found > 0
           then concat('STOP duplicate-keys: ', dup.found, ' keys repeat, such as (', dup.example, '). Mend the source, or set keep_latest_by.')
         else 'ok'
       end as verdict, ${run_id} as run, tbl.*, seal.row_count = 0 as is_unsealed,
       if(seal.run = ${run_id}, seal.is_rerun or tbl.fingerprint <> seal.fingerprint_before, seal.run <> ${run_id} and runs.rows_read >= 0) as was_sealed
from (select m.row_count, m.fingerprint, u.result is not null as is_rerun, coalesce(u.kept_rows, m.kept_rows) as kept_rows,
         coalesce(u.current_rows, m.current_rows) as current_rows, m.newest_start
  from (select count(*) as row_count, concat(count(*), '/',
             coalesce(sum(hash(t.carrier_code, t.valid_from, t.valid_to, t.carrier_name, t.rating, t.active)), 0)) as fingerprint, count(*) as kept_rows,
           count(case when t.active = 'Y' then 1 end) as current_rows, max(case when t.active = 'Y' then t.valid_from end) as newest_start
    from mart.carrier_hist t) m
  left join (select distinct t.scd_result as result, t.scd_kept_rows as kept_rows, t.scd_current_rows as current_rows
    from mart.carrier_hist_tmp_undo t where t.scd_run = ${run_id}) u on u.result = m.fingerprint) tbl
cross join (select max(s.run) as run, max(s.rows_before) as rows_before, max(s.fingerprint_before) as fingerprint_before, max(s.rows_after) as rows_after,
         max(s.fingerprint_after) as fingerprint_after, max(s.is_rerun) as is_rerun, count(*) as row_count from mart.carrier_hist_tmp_seal s) seal
cross join (select count(*) as any_rows from (select 1 as one from mart.carrier_hist_tmp t limit 1) k) staged
cross join (select count(*) as tables_in_order
  from (select t.carrier_code, t.valid_from, t.valid_to, t.carrier_name, t.rating, t.active
    from (select t.* from mart.carrier_hist t where false union all select m.* from tmp_markers m) t
    union all select t.carrier_code, t.valid_from, t.valid_to, t.carrier_name, t.rating, t.active
    from (select t.* from mart.carrier_hist_tmp t where false union all select m.* from tmp_markers m) t
    union all select t.carrier_code, t.valid_from, t.valid_to, t.carrier_name, t.rating, t.active
    from (select t.* from mart.carrier_hist_tmp_undo t where false
      union all select m.*, null as n1, null as n2, null as n3, null as n4, null as n5 from tmp_markers m) t) t
  where t.carrier_code <=> '1' and t.valid_from <=> cast('2000-01-02' as date) and t.valid_to <=> cast('2000-01-03' as date) and t.carrier_name <=> '4'
    and t.rating <=> 5 and t.active <=> '6') probe
cross join (select count(*) as row_count, max(case when r.run = ${run_id} then r.rows_read end) as rows_read from mart.carrier_hist_tmp_runs r) runs
cross join (select count(k.fault) as found, min(k.fault) as example
  from (select case
             when trim(concat(src.rating, '')) <> ''
               and not coalesce(cast(src.rating as bigint) = cast(trim(concat(src.rating, '')) as decimal(10,0)), false)
               then concat('rating is not a number(10): (', trim(concat(src.rating, '')), ')')
           end as fault from freight.carrier src) k) landed_1
cross join (select count(*) as failed_1, min(case when true then coalesce(cast(t.carrier_code as string), 'NULL') end) as example_1
  from mart.carrier_hist__stop_1 t) in_stop_1
cross join (select count(*) as any_rows, count(case when t.carrier_code is null then 1 end) as keyless from mart.carrier_hist__new t) src
cross join (select count(*) as found, min(k.key_text) as example
  from (select coalesce(cast(t.carrier_code as string), 'NULL') as key_text
  from mart.carrier_hist__new t group by t.carrier_code having count(*) > 1) k) dup;
select g.verdict from mart.carrier_hist__before g;
insert into table mart.carrier_hist_tmp_seal (is_rerun)
select false from mart.carrier_hist__before g where coalesce(assert_true(g.verdict = 'ok'), g.is_unsealed);
-- In a rerun, the rows that the earlier attempt replaced, updated and inserted. Otherwise none.
create temporary table mart.carrier_hist__undo stored as orc as
with tmp_undo as (select t.carrier_code, t.valid_from, t.valid_to, t.carrier_name, t.rating, t.active, t.scd_row
  from mart.carrier_hist_tmp_undo t cross join mart.carrier_hist__before b where t.scd_run = b.run and t.scd_result = b.fingerprint)
select t.* from tmp_undo t
union all select t.carrier_code, t.valid_from, t.valid_to, t.carrier_name, t.rating, t.active, 'replaced' as scd_row
from (select t.carrier_code, t.valid_from, t.valid_to, t.carrier_name, t.rating, t.active, u.scd_copies,
         row_number() over (partition by t.carrier_code, t.valid_from, t.valid_to, t.carrier_name, t.rating, t.active order by u.scd_copies) as scd_place
  from mart.carrier_hist t
  join (select t.carrier_code, t.valid_from, t.valid_to, t.carrier_name, t.rating, t.active, count(*) as scd_copies
    from tmp_undo t where t.scd_row <> 'replaced' group by t.carrier_code, t.valid_from, t.valid_to, t.carrier_name, t.rating, t.active) u
    on t.carrier_code <=> u.carrier_code and t.valid_from <=> u.valid_from and t.valid_to <=> u.valid_to and t.carrier_name <=> u.carrier_name
      and t.rating <=> u.rating and t.active <=> u.active) t
where t.scd_place > t.scd_copies;

-- ==== Find the keys that change. ====
create temporary table mart.carrier_hist__changes stored as orc as
-- Source: the new data.
with tmp_new as (select t.carrier_code as new_carrier_code, t.carrier_name as new_carrier_name, t.rating as new_rating, true as in_source
  from mart.carrier_hist__new t),
-- The table as it was before any attempt at this run.
tmp_base as (select t.carrier_code, t.valid_from, t.valid_to, t.carrier_name, t.rating, t.active
  from mart.carrier_hist t
  left join mart.carrier_hist__undo u
    on t.carrier_code <=> u.carrier_code and t.valid_from <=> u.valid_from and t.valid_to <=> u.valid_to and t.carrier_name <=> u.carrier_name
      and t.rating <=> u.rating and t.active <=> u.active and u.scd_row <> 'replaced'
  where u.scd_row is null and hash(u.scd_row) is not null
  union all select t.carrier_code, t.valid_from, t.valid_to, t.carrier_name, t.rating, t.active
  from mart.carrier_hist__undo t where t.scd_row = 'replaced'),
-- Lookup: the current rows. Legacy: carrier_history.xml:327, job carrier_history, stage cdc_carrier, link before, carrier_history.xml:861, job
-- carrier_history, stage jn_old, link old
tmp_self1 as (select t.carrier_code as old_carrier_code, t.valid_from as old_valid_from, t.valid_to as old_valid_to, t.carrier_name as old_carrier_name,
         t.rating as old_rating, t.active as old_active, true as in_table from tmp_base t where t.active = 'Y'),
-- Lookup and compare: each source row beside the current row of its key, and the action to take. Legacy: carrier_history.xml:327, job
-- carrier_history, stage cdc_carrier, link before, carrier_history.xml:861, job carrier_history, stage jn_old, link old,
-- carrier_history.xml:327, job carrier_history, stage cdc_carrier, link changes, carrier_history.xml:1148, job carrier_history, stage
-- xfm_route, link ended, carrier_history.xml:1148, job carrier_history, stage xfm_route, link opened, carrier_history.xml:828, job
-- carrier_history, stage history, link versions
tmp_main as (select n.*, o.*,
         case
           when o.in_table is null then 'new'
           when n.in_source is null then 'delete'
           when not (n.new_carrier_name <=> o.old_carrier_name) or not (n.new_rating <=> o.old_rating) then 'change'
           else 'keep'
         end as action
  from tmp_new n full outer join tmp_self1 o on n.new_carrier_code <=> o.old_carrier_code
  where hash(n.in_source) is not null and hash(o.in_table) is not null)
select m.* from tmp_main m where m.action in ('new', 'change', 'delete');

-- ==== Work out the rows that are replaced, updated and inserted. ====
create temporary table mart.carrier_hist__delta stored as parquet as
-- Compare: the keys whose current row ends tonight. Legacy: carrier_history.xml:327, job carrier_history, stage cdc_carrier, link changes,
-- carrier_history.xml:1148, job carrier_history, stage xfm_route, link ended, carrier_history.xml:1148, job carrier_history, stage xfm_route,
-- link opened
with tmp_change as (select m.* from mart.carrier_hist__changes m where m.action in ('change', 'delete')),
-- Update: the rows that are closed tonight. Legacy: carrier_history.xml:828, job carrier_history, stage history, link versions
tmp_change_update as (select c.old_carrier_code as carrier_code, c.old_valid_from as valid_from, ${closed_valid_to} as valid_to,
         c.old_carrier_name as carrier_name, c.old_rating as rating, 'N' as active, 'updated' as scd_row from tmp_change c),
-- Compare: the new keys.
tmp_exists_no as (select m.* from mart.carrier_hist__changes m where m.action = 'new'),
-- Insert: the first version of each new key.
tmp_exists_no_ins as (select cast(coalesce(assert_true(regexp_extract('',
               case
                 when e.new_carrier_code is null or length(e.new_carrier_code) <= 8 then ''
                 else concat('* STOP: carrier_code is too long for its column, at ', e.new_carrier_code)
               end, 0) = ''),
           e.new_carrier_code) as string) as carrier_code, ${new_valid_from} as valid_from, ${open_end} as valid_to,
         cast(coalesce(assert_true(regexp_extract('',
               case
                 when e.new_carrier_name is null or length(e.new_carrier_name) <= 60 then ''
                 else concat('* STOP: carrier_name is too long for its column, at ', e.new_carrier_name)
               end, 0) = ''),
           e.new_carrier_name) as string) as carrier_name, e.new_rating as rating, 'Y' as active, 'inserted' as scd_row from tmp_exists_no e),
-- Insert: the successors of the closed rows.
tmp_change_ins as (select cast(coalesce(assert_true(regexp_extract('',
               case
                 when c.new_carrier_code is null or length(c.new_carrier_code) <= 8 then ''
                 else concat('* STOP: carrier_code is too long for its column, at ', c.new_carrier_code)
               end, 0) = ''),
           c.new_carrier_code) as string) as carrier_code, ${new_valid_from} as valid_from, ${open_end} as valid_to,
         cast(coalesce(assert_true(regexp_extract('',
               case
                 when c.new_carrier_name is null or length(c.new_carrier_name) <= 60 then ''
                 else concat('* STOP: carrier_name is too long for its column, at ', c.new_carrier_name)
               end, 0) = ''),
           c.new_carrier_name) as string) as carrier_name, c.new_rating as rating, 'Y' as active, 'inserted' as scd_row
  from tmp_change c where c.action = 'change')
select t.*, hash(cast(t.valid_from as string), cast(t.valid_to as string)) as scd_times
from (select t.* from tmp_change_update t
  union all select t.* from tmp_exists_no_ins t
  union all select t.* from tmp_change_ins t
  union all select m.old_carrier_code, m.old_valid_from, m.old_valid_to, m.old_carrier_name, m.old_rating, m.old_active, 'replaced'
  from mart.carrier_hist__changes m where m.action in ('change', 'delete')) t;

-- ==== Build the result in mart.carrier_hist_tmp. ====
with tmp_base as (select t.carrier_code, t.valid_from, t.valid_to, t.carrier_name, t.rating, t.active
  from mart.carrier_hist t
  left join mart.carrier_hist__undo u
    on t.carrier_code <=> u.carrier_code and t.valid_from <=> u.valid_from and t.valid_to <=> u.valid_to and t.carrier_name <=> u.carrier_name
      and t.rating <=> u.rating and t.active <=> u.active and u.scd_row <> 'replaced'
  where u.scd_row is null and hash(u.scd_row) is not null
  union all select t.carrier_code, t.valid_from, t.valid_to, t.carrier_name, t.rating, t.active
  from mart.carrier_hist__undo t where t.scd_row = 'replaced'),
-- Update: the rows that stay as they are.
tmp_his as (select t.*
  from tmp_base t
  left join mart.carrier_hist__delta u
    on t.carrier_code <=> u.carrier_code and t.valid_from <=> u.valid_from and t.valid_to <=> u.valid_to and t.carrier_name <=> u.carrier_name
      and t.rating <=> u.rating and t.active <=> u.active and u.scd_row = 'replaced'
  where u.scd_row is null and hash(u.scd_row) is not null)
insert overwrite table mart.carrier_hist_tmp
select t.* from tmp_his t
union all select t.carrier_code, t.valid_from, t.valid_to, t.carrier_name, t.rating, t.active
from mart.carrier_hist__delta t where t.scd_row <> 'replaced';

-- ==== Guards on the result. mart.carrier_hist has not been changed yet. ====
create temporary table mart.carrier_hist__after stored as orc as
select case
         when delta.null_starts > 0 then concat('STOP null-start: ', delta.null_starts, ' new rows have no valid_from. Mend the source.')
         when delta.inexact is not null
           then concat('STOP inexact-time: in the time zone of the server, Parquet would alter a date or time of (', delta.inexact, ').')
         when acted.standing is not null
           then concat('STOP start-not-later: the key (', acted.standing,
             ') has changed but does not start later, which the job cannot load. To correct a night, run it again with its own run_ts.')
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
from mart.carrier_hist__before tbl
cross join (select count(*) as row_count, concat(count(*), '/',
           coalesce(sum(hash(t.carrier_code, t.valid_from, t.valid_to, t.carrier_name, t.rating, t.active)), 0)) as fingerprint
  from mart.carrier_hist_tmp t) staged
cross join (select count(*) as row_count, count(case when t.scd_row = 'inserted' then 1 end) as inserted,
         count(case when t.scd_row = 'inserted' and t.valid_from is null then 1 end) as null_starts,
         min(if(t.scd_row <> 'replaced' and hash(cast(t.valid_from as string), cast(t.valid_to as string)) <> t.scd_times,
           coalesce(cast(t.carrier_code as string), 'NULL'), null)) as inexact from mart.carrier_hist__delta t) delta
cross join (select count(case when m.action = 'new' then 1 end) as new_keys, count(case when m.action = 'change' then 1 end) as changed,
         count(case when m.action = 'delete' then 1 end) as deleted, count(case when m.action = 'delete' and m.in_source is null then 1 end) as absent,
         min(case when m.action = 'change' and ${new_valid_from} <= m.old_valid_from then coalesce(cast(m.old_carrier_code as string), 'NULL') end)
         as standing from mart.carrier_hist__changes m) acted
cross join (select count(*) as rows_read from mart.carrier_hist__new t) src
cross join (select count(*) as found, min(k.key_text) as example
  from (select coalesce(cast(t.carrier_code as string), 'NULL') as key_text
    from mart.carrier_hist_tmp t where t.active = 'Y' group by t.carrier_code having count(*) > 1) k) twice_current;
select g.verdict from mart.carrier_hist__after g;
-- Stop here unless the verdict is ok. The seal records that the tmp table is whole, and may be published.
insert overwrite table mart.carrier_hist_tmp_undo
select t.carrier_code, t.valid_from, t.valid_to, t.carrier_name, t.rating, t.active, t.scd_row, b.run, b.fingerprint_after, b.kept_rows, b.current_rows
from mart.carrier_hist__after b left join mart.carrier_hist__delta t on true where coalesce(assert_true(b.verdict = 'ok'), not b.was_loaded)
union all select t.* from mart.carrier_hist_tmp_undo t cross join mart.carrier_hist__after b
where t.scd_run = b.run and t.scd_result = b.fingerprint_before and b.fingerprint_before <> b.fingerprint_after;
insert overwrite table mart.carrier_hist_tmp_seal
select g.run, g.rows_before, g.fingerprint_before, g.rows_after, g.fingerprint_after, g.was_loaded, null
from mart.carrier_hist__after g where coalesce(assert_true(g.verdict = 'ok'), true);

-- ==== Publish. If it dies, run publish.hql. ====
reset hive.stats.column.autogather;
insert overwrite table mart.carrier_hist select t.carrier_code, t.valid_from, t.valid_to, t.carrier_name, t.rating, t.active
from mart.carrier_hist_tmp t;
insert into table mart.carrier_hist_tmp_runs
select g.run, current_timestamp(), g.rows_read, g.new_keys, g.changed, g.deleted, g.closed, g.overwritten, g.unchanged, null
from mart.carrier_hist__after g;
select concat('LOADED rows_read ', g.rows_read, ', new_keys ', g.new_keys, ', changed ', g.changed, ', deleted ', g.deleted, ', closed ', g.closed,
         ', overwritten ', g.overwritten, ', unchanged ', g.unchanged) as record from mart.carrier_hist__after g;
drop table if exists mart.carrier_hist__stop_1; drop table if exists mart.carrier_hist__new; drop table if exists mart.carrier_hist__before;
drop table if exists mart.carrier_hist__undo; drop table if exists mart.carrier_hist__changes; drop table if exists mart.carrier_hist__delta;
drop table if exists mart.carrier_hist__after;
