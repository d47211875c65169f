-- The nightly SCD type 2 load of leasing.van_hist. Run ddl.hql once before the first.
-- Written by scd2hive from van_history.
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
set hivevar:open_end=cast(null as date);
set hivevar:new_from_day=cast('${hivevar:pday}' as date);
set hivevar:run_time=cast('${hivevar:run_ts}' as timestamp);
set hivevar:closed_to_day=date_sub(${new_from_day}, 1);
set hivevar:run_id=concat_ws('', cast(${run_time} as string), ' pday=', '${hivevar:pday}');
-- The rows that the last run changed, for a rerun, and a record of every run.
create table if not exists leasing.van_hist_tmp_undo stored as parquet tblproperties ('transactional' = 'false') as
select t.van_sk, t.plate, t.depot, t.seats, t.from_day, t.to_day, t.latest, cast(null as string) as scd_row, cast(null as string) as scd_run,
       cast(null as string) as scd_result, cast(null as bigint) as scd_kept_rows, cast(null as bigint) as scd_current_rows,
       cast(null as decimal(38,0)) as scd_highest_key from leasing.van_hist t where false;
create table if not exists leasing.van_hist_tmp_runs (run string, finished_at timestamp, rows_read bigint, new_keys bigint, changed bigint,
  deleted bigint, closed bigint, overwritten bigint, unchanged bigint, previous_rows bigint) stored as parquet tblproperties ('transactional' = 'false');

-- Rows at which the job would stop: link after of job van_history takes no NULL in plate, depot.
create temporary table leasing.van_hist__stop_1 stored as orc as
select cast(after.plate as string) as plate,
       cast(after.depot as string) as depot
from fleet.van after
where nullif(concat(after.plate, ''), '') is null or nullif(concat(after.depot, ''), '') is null;

-- The source, evaluated once. Legacy: van_history.dsx:882, job van_history, stage vans, link after
create temporary table leasing.van_hist__new stored as orc as
select nullif(concat(src.plate, ''), '') as plate,
       nullif(concat(src.depot, ''), '') as depot,
       cast(src.seats as bigint)         as seats
from fleet.van src;

-- ==== Guards on the hivevars, the table and the source. Nothing has been changed yet. ====
-- The checks read the facts below them: tbl is the table, staged the tmp table, seal and runs the earlier runs, and the rest the source.
-- Hive writes by position. The probe puts a row of numbered values under the real columns, to see where each name is.
create temporary table leasing.van_hist__before stored as orc as
with tmp_markers as (select 1, '2', '3', 4, cast('2000-01-05' as date), cast('2000-01-06' as date), '7')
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
           then concat('STOP unfinished-publish: leasing.van_hist has ', tbl.row_count, ' rows, but the run of ', seal.run, ' made ', seal.rows_after,
             '. Run publish.hql. Only if you changed the rows on purpose, empty leasing.van_hist_tmp_seal instead.')
         when probe.tables_in_order <> 3 then 'STOP column-order: leasing.van_hist or a copy has another column order than ddl.hql. See the runbook.'
         when staged.any_rows > 0 and seal.row_count + runs.row_count = 0
           then 'STOP foreign-table: leasing.van_hist_tmp has rows that no load wrote. Choose another tmp_table, or empty it.'
         when tbl.row_count = 0 and lower('${hivevar:first_load}') <> 'true'
           then 'STOP empty-table: leasing.van_hist is empty. Import or restore its history, or pass --hivevar first_load=true if it has none.'
         when tbl.kept_rows > 0 and tbl.current_rows = 0
           then 'STOP no-current-rows: no row of leasing.van_hist is current. See whether the import kept the open end and the flag.'
         when tbl.newest_start > ${new_from_day}
           then concat('STOP backdated-run: a version starts on ', tbl.newest_start, ', later than those of this run. Check the hivevars.')
         when tbl.row_count = seal.rows_after and substr(seal.run, 1, 10) > substr('${hivevar:run_ts}', 1, 10)
           then concat('STOP backdated-run: the table was last loaded for ', seal.run, ', a later day than this run. Check the hivevars.')
         when landed_1.found > 0
           then concat('STOP source-values: ', landed_1.found, ' rows of fleet.van hold a bad value. In one, ', landed_1.example,
             '. Mend the source, or say in scd2hive.yaml how to read it.')
         when in_stop_1.failed_1 > 0
           then concat('STOP source-values: in ', in_stop_1.failed_1, ' source rows, such as (', in_stop_1.example_1,
             '), link after of job van_history takes no NULL in plate, depot. Mend the source.')
         when src.keyless > 0 then concat('STOP null-key: ', src.keyless, ' rows of the source lack a key, which the job cannot match.')
         when src.any_rows = 0 and tbl.current_rows > 0
           then concat('STOP empty-source: the source is empty, so the ', tbl.current_rows,
             ' current rows would be taken for deleted. See whether the extract has arrived.')
         when dup.found > 0
           then concat('STOP duplicate-keys: ', dup.found, ' keys repeat, such as (', dup.example, '). Mend the source, or set keep_latest_by.')
         else 'ok'
       end as verdict, ${run_id} as run, tbl.*, seal.row_count = 0 as is_unsealed, tbl.fingerprint = seal.fingerprint_after as was_checked,
       if(seal.run = ${run_id}, seal.is_rerun or tbl.fingerprint <> seal.fingerprint_before, seal.run <> ${run_id} and runs.rows_read >= 0) as was_sealed
from (select m.row_count, m.fingerprint, u.result is not null as is_rerun, coalesce(u.kept_rows, m.kept_rows) as kept_rows,
         coalesce(u.current_rows, m.current_rows) as current_rows, coalesce(u.highest_key, m.highest_key) as highest_key, m.newest_start
  from (select count(*) as row_count, concat(count(*), '/', coalesce(sum(hash(t.van_sk, t.plate, t.depot, t.seats, t.from_day, t.to_day, t.latest)), 0))
           as fingerprint, count(*) as kept_rows, count(case when t.latest = 'Y' then 1 end) as current_rows,
           cast(greatest(coalesce(max(t.van_sk), 0), 0) as decimal(38,0)) as highest_key,
           max(case when t.latest = 'Y' then t.from_day end) as newest_start from leasing.van_hist t) m
  left join (select distinct t.scd_result as result, t.scd_kept_rows as kept_rows, t.scd_current_rows as current_rows, t.scd_highest_key as highest_key
    from leasing.van_hist_tmp_undo t where t.scd_run = ${run_id}) u on u.result = m.fingerprint) tbl
cross join (select max(s.run) as run, max(s.rows_before) as rows_before, max(s.fingerprint_before) as fingerprint_before, max(s.rows_after) as rows_after,
         max(s.fingerprint_after) as fingerprint_after, max(s.is_rerun) as is_rerun, count(*) as row_count from leasing.van_hist_tmp_seal s) seal
cross join (select count(*) as any_rows from (select 1 as one from leasing.van_hist_tmp t limit 1) k) staged
cross join (select count(*) as tables_in_order
  from (select t.van_sk, t.plate, t.depot, t.seats, t.from_day, t.to_day, t.latest
    from (select t.* from leasing.van_hist t where false union all select m.* from tmp_markers m) t
    union all select t.van_sk, t.plate, t.depot, t.seats, t.from_day, t.to_day, t.latest
    from (select t.* from leasing.van_hist_tmp t where false union all select m.* from tmp_markers m) t
    union all select t.van_sk, t.plate, t.depot, t.seats, t.from_day, t.to_day, t.latest
    from (select t.* from leasing.van_hist_tmp_undo t where false
      union all select m.*, null as n1, null as n2, null as n3, null as n4, null as n5, null as n6 from tmp_markers m) t) t
  where t.van_sk <=> 1 and t.plate <=> '2' and t.depot <=> '3' and t.seats <=> 4 and t.from_day <=> cast('2000-01-05' as date)
    and t.to_day <=> cast('2000-01-06' as date) and t.latest <=> '7') probe
cross join (select count(*) as row_count, max(case when r.run = ${run_id} then r.rows_read end) as rows_read from leasing.van_hist_tmp_runs r) runs
cross join (select count(k.fault) as found, min(k.fault) as example
  from (select case
             when trim(concat(src.seats, '')) <> ''
               and not coalesce(cast(src.seats as bigint) = cast(trim(concat(src.seats, '')) as decimal(10,0)), false)
               then concat('seats is not a number(10): (', trim(concat(src.seats, '')), ')')
           end as fault from fleet.van src) k) landed_1
cross join (select count(*) as failed_1,
         min(case when true then concat_ws(', ', coalesce(cast(t.plate as string), 'NULL'), coalesce(cast(t.depot as string), 'NULL')) end) as example_1
  from leasing.van_hist__stop_1 t) in_stop_1
cross join (select count(*) as any_rows, count(case when t.plate is null then 1 end) as keyless from leasing.van_hist__new t) src
cross join (select count(*) as found, min(k.key_text) as example
  from (select coalesce(cast(t.plate as string), 'NULL') as key_text from leasing.van_hist__new t group by t.plate having count(*) > 1) k) dup;
select g.verdict from leasing.van_hist__before g;
insert into table leasing.van_hist_tmp_seal (is_rerun)
select false from leasing.van_hist__before g where coalesce(assert_true(g.verdict = 'ok'), g.is_unsealed);
-- In a rerun, the rows that the earlier attempt replaced, updated and inserted. Otherwise none.
create temporary table leasing.van_hist__undo stored as orc as
select t.* from leasing.van_hist_tmp_undo t cross join leasing.van_hist__before b where t.scd_run = b.run and t.scd_result = b.fingerprint;

-- ==== Find the keys that change. ====
create temporary table leasing.van_hist__changes stored as orc as
-- Source: the new data.
with tmp_new as (select t.plate as new_plate, t.depot as new_depot, t.seats as new_seats, true as in_source from leasing.van_hist__new t),
-- The table as it was before any attempt at this run.
tmp_base as (select t.van_sk, t.plate, t.depot, t.seats, t.from_day, t.to_day, t.latest
  from leasing.van_hist t left join leasing.van_hist__undo u on t.van_sk = u.van_sk and u.scd_row <> 'replaced'
  where u.scd_row is null and hash(u.scd_row) is not null
  union all select t.van_sk, t.plate, t.depot, t.seats, t.from_day, t.to_day, t.latest from leasing.van_hist__undo t where t.scd_row = 'replaced'),
-- Lookup: the current rows. Legacy: van_history.dsx:178, job van_history, stage cdc_van, link before, van_history.dsx:728, job van_history,
-- stage lkp_key, link known
tmp_self1 as (select t.van_sk as old_van_sk, t.plate as old_plate, t.depot as old_depot, t.seats as old_seats, t.from_day as old_from_day,
         t.to_day as old_to_day, t.latest as old_latest, true as in_table from tmp_base t where t.latest = 'Y'),
-- Lookup and compare: each source row beside the current row of its key, and the action to take. Legacy: van_history.dsx:178, job van_history,
-- stage cdc_van, link before, van_history.dsx:728, job van_history, stage lkp_key, link known, van_history.dsx:178, job van_history, stage
-- cdc_van, link changes, van_history.dsx:968, job van_history, stage xfm_split, link closed, van_history.dsx:968, job van_history, stage
-- xfm_split, link opened, van_history.dsx:537, job van_history, stage history, link versions
tmp_main as (select n.*, o.*,
         case
           when o.in_table is null then 'new'
           when n.in_source is null then 'delete'
           when n.new_depot <> o.old_depot or not (n.new_seats <=> o.old_seats) then 'change'
           else 'keep'
         end as action
  from tmp_new n full outer join tmp_self1 o on n.new_plate <=> o.old_plate where hash(n.in_source) is not null and hash(o.in_table) is not null)
select m.* from tmp_main m where m.action in ('new', 'change', 'delete');

-- ==== Work out the rows that are replaced, updated and inserted. ====
create temporary table leasing.van_hist__delta stored as parquet as
-- Compare: the keys whose current row ends tonight. Legacy: van_history.dsx:178, job van_history, stage cdc_van, link changes,
-- van_history.dsx:968, job van_history, stage xfm_split, link closed, van_history.dsx:968, job van_history, stage xfm_split, link opened
with tmp_change as (select m.* from leasing.van_hist__changes m where m.action in ('change', 'delete')),
-- Update: the rows that are closed tonight. Legacy: van_history.dsx:537, job van_history, stage history, link versions
tmp_change_update as (select c.old_van_sk as van_sk, c.old_plate as plate, c.old_depot as depot, c.old_seats as seats, c.old_from_day as from_day,
         ${closed_to_day} as to_day, 'N' as latest, 'updated' as scd_row from tmp_change c),
-- Compare: the new keys.
tmp_exists_no as (select m.* from leasing.van_hist__changes m where m.action = 'new'),
-- Insert: the first version of each new key. Generated keys continue from the highest in the table.
tmp_exists_no_ins as (select cast(b.highest_key + row_number() over (order by e.new_plate nulls first) as bigint) as van_sk,
         cast(coalesce(assert_true(regexp_extract('',
               case
                 when e.new_plate is null or length(e.new_plate) <= 10 then ''
                 else concat('* STOP: plate is too long for its column, at ', e.new_plate)
               end, 0) = ''),
           e.new_plate) as string) as plate,
         cast(coalesce(assert_true(regexp_extract('',
               case
                 when e.new_depot is null or length(e.new_depot) <= 20 then ''
                 else concat('* STOP: depot is too long for its column, at ', e.new_depot)
               end, 0) = ''),
           e.new_depot) as string) as depot, e.new_seats as seats, ${new_from_day} as from_day, ${open_end} as to_day, 'Y' as latest,
         'inserted' as scd_row
  from tmp_exists_no e cross join leasing.van_hist__before b),
-- Insert: the successors of the closed rows. Their generated keys follow those of the new keys.
tmp_change_ins as (select cast(b.highest_key + (e.key_count + row_number() over (order by c.old_plate nulls first)) as bigint) as van_sk,
         cast(coalesce(assert_true(regexp_extract('',
               case
                 when c.new_plate is null or length(c.new_plate) <= 10 then ''
                 else concat('* STOP: plate is too long for its column, at ', c.new_plate)
               end, 0) = ''),
           c.new_plate) as string) as plate,
         cast(coalesce(assert_true(regexp_extract('',
               case
                 when c.new_depot is null or length(c.new_depot) <= 20 then ''
                 else concat('* STOP: depot is too long for its column, at ', c.new_depot)
               end, 0) = ''),
           c.new_depot) as string) as depot, c.new_seats as seats, ${new_from_day} as from_day, ${open_end} as to_day, 'Y' as latest,
         'inserted' as scd_row
  from tmp_change c cross join leasing.van_hist__before b cross join (select count(*) as key_count from tmp_exists_no x) e where c.action = 'change')
select t.*, hash(cast(t.from_day as string), cast(t.to_day as string)) as scd_times
from (select t.* from tmp_change_update t
  union all select t.* from tmp_exists_no_ins t
  union all select t.* from tmp_change_ins t
  union all select m.old_van_sk, m.old_plate, m.old_depot, m.old_seats, m.old_from_day, m.old_to_day, m.old_latest, 'replaced'
  from leasing.van_hist__changes m where m.action in ('change', 'delete')) t;

-- ==== Build the result in leasing.van_hist_tmp. ====
with tmp_base as (select t.van_sk, t.plate, t.depot, t.seats, t.from_day, t.to_day, t.latest
  from leasing.van_hist t left join leasing.van_hist__undo u on t.van_sk = u.van_sk and u.scd_row <> 'replaced'
  where u.scd_row is null and hash(u.scd_row) is not null
  union all select t.van_sk, t.plate, t.depot, t.seats, t.from_day, t.to_day, t.latest from leasing.van_hist__undo t where t.scd_row = 'replaced'),
-- Update: the rows that stay as they are.
tmp_his as (select t.* from tmp_base t left join leasing.van_hist__delta u on t.van_sk = u.van_sk and u.scd_row = 'replaced'
  where u.scd_row is null and hash(u.scd_row) is not null)
insert overwrite table leasing.van_hist_tmp
select t.* from tmp_his t
union all select t.van_sk, t.plate, t.depot, t.seats, t.from_day, t.to_day, t.latest from leasing.van_hist__delta t where t.scd_row <> 'replaced';

-- ==== Guards on the result. leasing.van_hist has not been changed yet. ====
create temporary table leasing.van_hist__after stored as orc as
select case
         when delta.null_starts > 0 then concat('STOP null-start: ', delta.null_starts, ' new rows have no from_day. Mend the source.')
         when delta.inexact is not null
           then concat('STOP inexact-time: in the time zone of the server, Parquet would alter a date or time of (', delta.inexact, ').')
         when twice_current.found > 0
           then concat('STOP two-current-rows: ', twice_current.found, ' keys would have several, such as (', twice_current.example, '). Run check.hql.')
         when bad_keys.found > 0
           then concat('STOP duplicate-surrogate-key: van_sk would be repeated or NULL, as in (', bad_keys.example, '). Run check.hql.')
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
       tbl.highest_key, src.rows_read, acted.new_keys, acted.changed, acted.deleted, acted.changed + acted.deleted as closed, 0 as overwritten,
       src.rows_read - acted.new_keys - acted.changed - (acted.deleted - acted.absent) as unchanged
from leasing.van_hist__before tbl
cross join (select count(*) as row_count, concat(count(*), '/',
           coalesce(sum(hash(t.van_sk, t.plate, t.depot, t.seats, t.from_day, t.to_day, t.latest)), 0)) as fingerprint from leasing.van_hist_tmp t) staged
cross join (select count(*) as row_count, count(case when t.scd_row = 'inserted' then 1 end) as inserted,
         count(case when t.scd_row = 'inserted' and t.from_day is null then 1 end) as null_starts,
         min(if(t.scd_row <> 'replaced' and hash(cast(t.from_day as string), cast(t.to_day as string)) <> t.scd_times,
           coalesce(cast(t.plate as string), 'NULL'), null)) as inexact from leasing.van_hist__delta t) delta
cross join (select count(case when m.action = 'new' then 1 end) as new_keys, count(case when m.action = 'change' then 1 end) as changed,
         count(case when m.action = 'delete' then 1 end) as deleted, count(case when m.action = 'delete' and m.in_source is null then 1 end) as absent
  from leasing.van_hist__changes m) acted
cross join (select count(*) as rows_read from leasing.van_hist__new t) src
cross join (select count(*) as found, min(k.key_text) as example
  from (select coalesce(cast(t.plate as string), 'NULL') as key_text
    from leasing.van_hist_tmp t where t.latest = 'Y' group by t.plate having count(*) > 1) k) twice_current
cross join (select count(*) as found, min(k.key_text) as example
  from (select coalesce(cast(t.van_sk as string), 'NULL') as key_text from leasing.van_hist_tmp t cross join leasing.van_hist__before b
    where not coalesce(b.was_checked and t.van_sk >= 0 and t.van_sk <= b.highest_key, false) group by t.van_sk having count(*) > 1 or t.van_sk is null) k)
bad_keys;
select g.verdict from leasing.van_hist__after g;
-- Stop here unless the verdict is ok. The seal records that the tmp table is whole, and may be published.
insert overwrite table leasing.van_hist_tmp_undo
select t.van_sk, t.plate, t.depot, t.seats, t.from_day, t.to_day, t.latest, t.scd_row, b.run, b.fingerprint_after, b.kept_rows, b.current_rows,
       b.highest_key
from leasing.van_hist__after b left join leasing.van_hist__delta t on true where coalesce(assert_true(b.verdict = 'ok'), not b.was_loaded)
union all select t.* from leasing.van_hist_tmp_undo t cross join leasing.van_hist__after b
where t.scd_run = b.run and t.scd_result = b.fingerprint_before and b.fingerprint_before <> b.fingerprint_after;
insert overwrite table leasing.van_hist_tmp_seal
select g.run, g.rows_before, g.fingerprint_before, g.rows_after, g.fingerprint_after, g.was_loaded, null
from leasing.van_hist__after g where coalesce(assert_true(g.verdict = 'ok'), true);

-- ==== Publish. If it dies, run publish.hql. ====
reset hive.stats.column.autogather;
insert overwrite table leasing.van_hist select t.van_sk, t.plate, t.depot, t.seats, t.from_day, t.to_day, t.latest from leasing.van_hist_tmp t;
insert into table leasing.van_hist_tmp_runs
select g.run, current_timestamp(), g.rows_read, g.new_keys, g.changed, g.deleted, g.closed, g.overwritten, g.unchanged, null
from leasing.van_hist__after g;
select concat('LOADED rows_read ', g.rows_read, ', new_keys ', g.new_keys, ', changed ', g.changed, ', deleted ', g.deleted, ', closed ', g.closed,
         ', overwritten ', g.overwritten, ', unchanged ', g.unchanged) as record from leasing.van_hist__after g;
drop table if exists leasing.van_hist__stop_1; drop table if exists leasing.van_hist__new; drop table if exists leasing.van_hist__before;
drop table if exists leasing.van_hist__undo; drop table if exists leasing.van_hist__changes; drop table if exists leasing.van_hist__delta;
drop table if exists leasing.van_hist__after;
