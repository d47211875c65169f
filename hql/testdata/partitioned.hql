-- The nightly SCD type 2 load of dw.customer. Run ddl.hql once before the first.
-- Written by scd2hive.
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
set hivevar:open_end=cast('9999-12-31' as date);
set hivevar:run_time=cast('${hivevar:run_ts}' as timestamp);
set hivevar:new_start_dt=to_date(${run_time});
set hivevar:run_id=cast(${run_time} as string);
set hivevar:closed_end_dt=date_sub(${new_start_dt}, 1);
-- The rows that the last run changed, for a rerun, and a record of every run.
create table if not exists dw.customer_tmp_undo stored as parquet tblproperties ('transactional' = 'false') as
select t.sk, t.id, t.name, t.city, t.start_dt, t.end_dt, t.flag, t.changed_at, cast(null as string) as scd_row, cast(null as string) as scd_run,
       cast(null as string) as scd_result, cast(null as bigint) as scd_kept_rows, cast(null as bigint) as scd_current_rows,
       cast(null as decimal(38,0)) as scd_highest_key from dw.customer t where false;
create table if not exists dw.customer_tmp_runs (run string, finished_at timestamp, rows_read bigint, new_keys bigint, changed bigint, deleted bigint,
  closed bigint, overwritten bigint, unchanged bigint, previous_rows bigint) stored as parquet tblproperties ('transactional' = 'false');

-- The source, evaluated once. Legacy: view customer_feed at load.sql:3
create temporary table dw.customer__new stored as orc as
select s.id, s.name, s.city
from customer_feed s;

-- ==== Guards on the hivevars, the table and the source. Nothing has been changed yet. ====
-- The checks read the facts below them: tbl is the table, staged the tmp table, seal and runs the earlier runs, and the rest the source.
-- Hive writes by position. The probe puts a row of numbered values under the real columns, to see where each name is.
create temporary table dw.customer__before stored as orc as
with tmp_markers as (select 1, 2, '3', '4', cast('2000-01-05' as date), cast('2000-01-06' as date), 7, cast('2000-01-08' as timestamp))
select case
         when not ('${hivevar:run_ts}' rlike '^[0-9]{4}-[0-9]{2}-[0-9]{2}( [0-9]{2}:[0-9]{2}:[0-9]{2}([.][0-9]{1,9})?)?$')
           or coalesce(instr(${run_id}, substr('${hivevar:run_ts}', 1, 19)), 0) <> 1
           then 'STOP bad-hivevar: run_ts is not set or not well formed. Pass --hivevar run_ts=YYYY-MM-DD[ HH:MM:SS]'
         when staged.any_rows > 0 and tbl.fingerprint <> seal.fingerprint_after
           and if(tbl.row_count > 0 and tbl.fingerprint = seal.fingerprint_before, seal.run <> ${run_id}, true)
           then concat('STOP unfinished-publish: dw.customer has ', tbl.row_count, ' rows, but the run of ', seal.run, ' made ', seal.rows_after,
             '. Run publish.hql. Only if you changed the rows on purpose, empty dw.customer_tmp_seal instead.')
         when probe.tables_in_order <> 3 then 'STOP column-order: dw.customer or a copy has another column order than ddl.hql. See the runbook.'
         when staged.any_rows > 0 and seal.row_count + runs.row_count = 0
           then 'STOP foreign-table: dw.customer_tmp has rows that no load wrote. Choose another tmp_table, or empty it.'
         when tbl.row_count = 0 and lower('${hivevar:first_load}') <> 'true'
           then 'STOP empty-table: dw.customer is empty. Import or restore its history, or pass --hivevar first_load=true if it has none.'
         when tbl.kept_rows > 0 and tbl.current_rows = 0
           then 'STOP no-current-rows: no row of dw.customer is current. See whether the import kept the open end and the flag.'
         when tbl.newest_start > ${new_start_dt}
           then concat('STOP backdated-run: a version starts on ', tbl.newest_start, ', later than those of this run. Check the hivevars.')
         when tbl.row_count = seal.rows_after and substr(seal.run, 1, 10) > substr('${hivevar:run_ts}', 1, 10)
           then concat('STOP backdated-run: the table was last loaded for ', seal.run, ', a later day than this run. Check the hivevars.')
         when src.any_rows = 0 and tbl.is_rerun and runs.rows_read > 0
           then 'STOP empty-source: the source is empty now, so this rerun would only take the night back.'
         when dup.found > 0
           then concat('STOP duplicate-keys: ', dup.found, ' keys repeat, such as (', dup.example, '). Mend the source, or set keep_latest_by.')
         else 'ok'
       end as verdict, ${run_id} as run, tbl.*, seal.row_count = 0 as is_unsealed, tbl.fingerprint = seal.fingerprint_after as was_checked,
       if(seal.run = ${run_id}, seal.is_rerun or tbl.fingerprint <> seal.fingerprint_before, seal.run <> ${run_id} and runs.rows_read >= 0) as was_sealed,
       case
         when not tbl.is_rerun and tbl.kept_rows - tbl.current_rows >= greatest(10000, tbl.current_rows div 4)
           then concat('closed_', substr('${hivevar:run_ts}', 1, 10), '_', crc32(tbl.fingerprint))
       end as archive_name
from (select m.row_count, m.fingerprint, u.result is not null as is_rerun, coalesce(u.kept_rows, m.kept_rows) as kept_rows,
         coalesce(u.current_rows, m.current_rows) as current_rows, coalesce(u.highest_key, m.highest_key) as highest_key, m.newest_start
  from (select count(*) as row_count, concat(count(*), '/',
             coalesce(sum(hash(t.sk, t.id, t.name, t.city, t.start_dt, t.end_dt, t.flag, t.changed_at, t.scd_part)), 0)) as fingerprint,
           count(*) as kept_rows, count(case when t.flag = 1 then 1 end) as current_rows,
           cast(greatest(coalesce(max(t.sk), 0), 0) as decimal(38,0)) as highest_key, max(case when t.flag = 1 then t.start_dt end) as newest_start
    from dw.customer t where t.scd_part in ('current', 'recent')) m
  left join (select distinct t.scd_result as result, t.scd_kept_rows as kept_rows, t.scd_current_rows as current_rows, t.scd_highest_key as highest_key
    from dw.customer_tmp_undo t where t.scd_run = ${run_id}) u on u.result = m.fingerprint) tbl
cross join (select max(s.run) as run, max(s.rows_before) as rows_before, max(s.fingerprint_before) as fingerprint_before, max(s.rows_after) as rows_after,
         max(s.fingerprint_after) as fingerprint_after, max(s.is_rerun) as is_rerun, count(*) as row_count from dw.customer_tmp_seal s) seal
cross join (select count(*) as any_rows from (select 1 as one from dw.customer_tmp t limit 1) k) staged
cross join (select count(*) as tables_in_order
  from (select t.sk, t.id, t.name, t.city, t.start_dt, t.end_dt, t.flag, t.changed_at
    from (select t.* from dw.customer t where false union all select m.*, null as n1 from tmp_markers m) t
    union all select t.sk, t.id, t.name, t.city, t.start_dt, t.end_dt, t.flag, t.changed_at
    from (select t.* from dw.customer_tmp t where false union all select m.*, null as n1 from tmp_markers m) t
    union all select t.sk, t.id, t.name, t.city, t.start_dt, t.end_dt, t.flag, t.changed_at
    from (select t.* from dw.customer_tmp_undo t where false
      union all select m.*, null as n1, null as n2, null as n3, null as n4, null as n5, null as n6 from tmp_markers m) t) t
  where t.sk <=> 1 and t.id <=> 2 and t.name <=> '3' and t.city <=> '4' and t.start_dt <=> cast('2000-01-05' as date)
    and t.end_dt <=> cast('2000-01-06' as date) and t.flag <=> 7 and t.changed_at <=> cast('2000-01-08' as timestamp)) probe
cross join (select count(*) as row_count, max(case when r.run = ${run_id} then r.rows_read end) as rows_read from dw.customer_tmp_runs r) runs
cross join (select count(*) as any_rows from (select 1 as one from dw.customer__new t limit 1) k) src
cross join (select count(*) as found, min(k.key_text) as example
  from (select coalesce(cast(t.id as string), 'NULL') as key_text from dw.customer__new t group by t.id having count(*) > 1) k) dup;
select g.verdict from dw.customer__before g;
insert into table dw.customer_tmp_seal (is_rerun) select false
from dw.customer__before g where coalesce(assert_true(g.verdict = 'ok'), g.is_unsealed);
-- In a rerun, the rows that the earlier attempt replaced, updated and inserted. Otherwise none.
create temporary table dw.customer__undo stored as orc as
select t.* from dw.customer_tmp_undo t cross join dw.customer__before b where t.scd_run = b.run and t.scd_result = b.fingerprint;

-- ==== Find the keys that change. ====
create temporary table dw.customer__changes stored as orc as
-- Source: the new data.
with tmp_new as (select t.id as new_id, t.name as new_name, t.city as new_city, true as in_source from dw.customer__new t),
-- The table as it was before any attempt at this run.
tmp_base as (select t.sk, t.id, t.name, t.city, t.start_dt, t.end_dt, t.flag, t.changed_at
  from (select t.* from dw.customer t where t.scd_part in ('current', 'recent')) t
  left join dw.customer__undo u on t.sk = u.sk and u.scd_row <> 'replaced' where u.scd_row is null and hash(u.scd_row) is not null
  union all select t.sk, t.id, t.name, t.city, t.start_dt, t.end_dt, t.flag, t.changed_at from dw.customer__undo t where t.scd_row = 'replaced'),
-- Lookup: the current rows.
tmp_self1 as (select t.sk as old_sk, t.id as old_id, t.name as old_name, t.city as old_city, t.start_dt as old_start_dt, t.end_dt as old_end_dt,
         t.flag as old_flag, t.changed_at as old_changed_at, true as in_table from tmp_base t where t.flag = 1),
-- Lookup and compare: each source row beside the current row of its key, and the action to take.
tmp_main as (select n.*, o.*,
         case when o.in_table is null then 'new' when not (n.new_name <=> o.old_name) or not (n.new_city <=> o.old_city) then 'change' else 'keep' end
         as action
  from tmp_new n left join tmp_self1 o on n.new_id <=> o.old_id where hash(o.in_table) is not null)
select m.* from tmp_main m where m.action in ('new', 'change');

-- ==== Work out the rows that are replaced, updated and inserted. ====
create temporary table dw.customer__delta stored as parquet as
-- Compare: the keys whose current row ends tonight.
with tmp_change as (select m.* from dw.customer__changes m where m.action = 'change'),
-- Update: the rows that are closed tonight. Legacy: UPDATE at load.sql:12: set end_dt = ’x’, -- $ {hivevar:run_ts}
tmp_change_update as (select c.old_sk as sk, c.old_id as id, c.old_name as name, c.old_city as city, c.old_start_dt as start_dt,
         ${closed_end_dt} as end_dt, 0 as flag, current_timestamp() as changed_at, 'updated' as scd_row from tmp_change c),
-- Compare: the new keys.
tmp_exists_no as (select m.* from dw.customer__changes m where m.action = 'new'),
-- Insert: the first version of each new key. Generated keys continue from the highest in the table.
tmp_exists_no_ins as (select cast(b.highest_key + row_number() over (order by e.new_id nulls first) as bigint) as sk, cast(e.new_id as int) as id,
         cast(e.new_name as string) as name, cast(e.new_city as string) as city, ${new_start_dt} as start_dt, ${open_end} as end_dt, 1 as flag,
         current_timestamp() as changed_at, 'inserted' as scd_row
  from tmp_exists_no e cross join dw.customer__before b),
-- Insert: the successors of the closed rows. Their generated keys follow those of the new keys.
tmp_change_ins as (select cast(b.highest_key + (e.key_count + row_number() over (order by c.old_id nulls first)) as bigint) as sk,
         cast(c.new_id as int) as id, cast(c.new_name as string) as name, cast(c.new_city as string) as city, ${new_start_dt} as start_dt,
         ${open_end} as end_dt, 1 as flag, current_timestamp() as changed_at, 'inserted' as scd_row
  from tmp_change c cross join dw.customer__before b cross join (select count(*) as key_count from tmp_exists_no x) e)
select t.*, hash(cast(t.start_dt as string), cast(t.end_dt as string), cast(t.changed_at as string)) as scd_times
from (select t.* from tmp_change_update t
  union all select t.* from tmp_exists_no_ins t
  union all select t.* from tmp_change_ins t
  union all select m.old_sk, m.old_id, m.old_name, m.old_city, m.old_start_dt, m.old_end_dt, m.old_flag, m.old_changed_at, 'replaced'
  from dw.customer__changes m where m.action = 'change') t;

-- ==== Build the result in dw.customer_tmp. ====
with tmp_base as (select t.sk, t.id, t.name, t.city, t.start_dt, t.end_dt, t.flag, t.changed_at
  from (select t.* from dw.customer t where t.scd_part in ('current', 'recent')) t
  left join dw.customer__undo u on t.sk = u.sk and u.scd_row <> 'replaced' where u.scd_row is null and hash(u.scd_row) is not null
  union all select t.sk, t.id, t.name, t.city, t.start_dt, t.end_dt, t.flag, t.changed_at from dw.customer__undo t where t.scd_row = 'replaced'),
-- Update: the rows that stay as they are.
tmp_his as (select t.* from tmp_base t left join dw.customer__delta u on t.sk = u.sk and u.scd_row = 'replaced'
  where u.scd_row is null and hash(u.scd_row) is not null)
insert overwrite table dw.customer_tmp
select t.*,
       case when t.flag = 1 then 'current' when b.archive_name is not null and coalesce(t.sk, -1) < b.highest_key then b.archive_name else 'recent' end
       as scd_part
from tmp_his t cross join dw.customer__before b
union all select t.sk, t.id, t.name, t.city, t.start_dt, t.end_dt, t.flag, t.changed_at,
       concat(case when t.flag = 1 then 'current' else 'recent' end) as scd_part from dw.customer__delta t where t.scd_row <> 'replaced';

-- ==== Guards on the result. dw.customer has not been changed yet. ====
create temporary table dw.customer__after stored as orc as
select case
         when delta.null_starts > 0 then concat('STOP null-start: ', delta.null_starts, ' new rows have no start_dt. Mend the source.')
         when delta.inexact is not null
           then concat('STOP inexact-time: in the time zone of the server, Parquet would alter a date or time of (', delta.inexact, ').')
         when twice_current.found > 0
           then concat('STOP two-current-rows: ', twice_current.found, ' keys would have several, such as (', twice_current.example, '). Run check.hql.')
         when bad_keys.found > 0 then concat('STOP duplicate-surrogate-key: sk would be repeated or NULL, as in (', bad_keys.example, '). Run check.hql.')
         when staged.row_count <> tbl.kept_rows + delta.inserted
           then concat('STOP history-shrinks: the result has ', staged.row_count, ' rows, not ', tbl.kept_rows + delta.inserted, '. Run again.')
         when tbl.current_rows > 1000 and acted.changed > 0.5 * tbl.current_rows
           then concat('STOP close-share: ', acted.changed, ' of the ', tbl.current_rows, ' current rows would close. Is the extract whole?')
         when coalesce(tbl.was_sealed, false) and not tbl.is_rerun and delta.row_count > 0
           then 'STOP repeated-run: this run was loaded before, and can no longer be taken back. Load the changes with a later run_ts.'
         else 'ok'
       end as verdict, tbl.run, tbl.row_count as rows_before, tbl.fingerprint as fingerprint_before, staged.row_count as rows_after,
       staged.fingerprint as fingerprint_after, coalesce(tbl.was_sealed, false) and not tbl.is_rerun as was_loaded,
       tbl.kept_rows - staged.archived as kept_rows, tbl.current_rows, tbl.highest_key, src.rows_read, acted.new_keys, acted.changed, 0 as deleted,
       acted.changed as closed, 0 as overwritten, src.rows_read - acted.new_keys - acted.changed as unchanged
from dw.customer__before tbl
cross join (select count(*) as row_count,
         concat(count(case when t.scd_part in ('current', 'recent') then 1 end), '/',
           coalesce(sum(case
               when t.scd_part in ('current', 'recent') then hash(t.sk, t.id, t.name, t.city, t.start_dt, t.end_dt, t.flag, t.changed_at, t.scd_part)
             end), 0)) as fingerprint, count(case when not (t.scd_part in ('current', 'recent')) then 1 end) as archived from dw.customer_tmp t) staged
cross join (select count(*) as row_count, count(case when t.scd_row = 'inserted' then 1 end) as inserted,
         count(case when t.scd_row = 'inserted' and t.start_dt is null then 1 end) as null_starts,
         min(if(t.scd_row <> 'replaced' and hash(cast(t.start_dt as string), cast(t.end_dt as string), cast(t.changed_at as string)) <> t.scd_times,
           coalesce(cast(t.id as string), 'NULL'), null)) as inexact from dw.customer__delta t) delta
cross join (select count(case when m.action = 'new' then 1 end) as new_keys, count(case when m.action = 'change' then 1 end) as changed
  from dw.customer__changes m) acted
cross join (select count(*) as rows_read from dw.customer__new t) src
cross join (select count(*) as found, min(k.key_text) as example
  from (select coalesce(cast(t.id as string), 'NULL') as key_text from dw.customer_tmp t where t.flag = 1 group by t.id having count(*) > 1) k) twice_current
cross join (select count(*) as found, min(k.key_text) as example
  from (select coalesce(cast(t.sk as string), 'NULL') as key_text from dw.customer_tmp t cross join dw.customer__before b
    where not coalesce(b.was_checked and t.sk >= 0 and t.sk <= b.highest_key, false) group by t.sk having count(*) > 1 or t.sk is null) k) bad_keys;
select g.verdict from dw.customer__after g;
-- Stop here unless the verdict is ok. The seal records that the tmp table is whole, and may be published.
insert overwrite table dw.customer_tmp_undo
select t.sk, t.id, t.name, t.city, t.start_dt, t.end_dt, t.flag, t.changed_at, t.scd_row, b.run, b.fingerprint_after, b.kept_rows, b.current_rows,
       b.highest_key
from dw.customer__after b left join dw.customer__delta t on true where coalesce(assert_true(b.verdict = 'ok'), not b.was_loaded)
union all select t.* from dw.customer_tmp_undo t cross join dw.customer__after b
where t.scd_run = b.run and t.scd_result = b.fingerprint_before and b.fingerprint_before <> b.fingerprint_after;
insert overwrite table dw.customer_tmp_seal
select g.run, g.rows_before, g.fingerprint_before, g.rows_after, g.fingerprint_after, g.was_loaded, null
from dw.customer__after g where coalesce(assert_true(g.verdict = 'ok'), true);

-- ==== Publish. If it dies, run publish.hql. ====
set hive.exec.dynamic.partition=true;
set hive.exec.dynamic.partition.mode=nonstrict;
insert overwrite table dw.customer partition (scd_part) select t.* from dw.customer_tmp t where t.scd_part < 'current';
insert overwrite table dw.customer partition (scd_part = 'recent')
select t.sk, t.id, t.name, t.city, t.start_dt, t.end_dt, t.flag, t.changed_at from dw.customer_tmp t where t.scd_part = 'recent';
insert overwrite table dw.customer partition (scd_part = 'current')
select t.sk, t.id, t.name, t.city, t.start_dt, t.end_dt, t.flag, t.changed_at from dw.customer_tmp t where t.scd_part = 'current';
insert into table dw.customer_tmp_runs
select g.run, current_timestamp(), g.rows_read, g.new_keys, g.changed, g.deleted, g.closed, g.overwritten, g.unchanged, null
from dw.customer__after g;
select concat('LOADED rows_read ', g.rows_read, ', new_keys ', g.new_keys, ', changed ', g.changed, ', deleted ', g.deleted, ', closed ', g.closed,
         ', overwritten ', g.overwritten, ', unchanged ', g.unchanged) as record from dw.customer__after g;
drop table if exists dw.customer__new; drop table if exists dw.customer__before; drop table if exists dw.customer__undo;
drop table if exists dw.customer__changes; drop table if exists dw.customer__delta; drop table if exists dw.customer__after;
