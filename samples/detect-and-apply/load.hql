-- The nightly SCD type 2 load of core_dw.meter_hist. Run ddl.hql once before the first.
-- Written by scd2hive from meter_detect, meter_apply.
-- Status: ready
-- Run:    beeline -f load.hql --hivevar run_ts=... --hivevar pcutoff=...
-- Hivevar run_ts = YYYY-MM-DD[ HH:MM:SS], the clock of the job and the same for a rerun. Only to load an empty table, add first_load=true.
-- Hivevar pcutoff = TEXT
-- A guard that fires prints STOP and what to do, and the next statement fails. Never run this with --force, nor twice at once.

-- Facts of one row are cross joined. Guards count the files, not statistics, and working copies need none.
set hive.mapred.mode=nonstrict; set hive.strict.checks.cartesian.product=false;
set hive.compute.query.using.stats=false; set hive.stats.column.autogather=false;
-- Each of these fails or gives wrong rows in some release. So do anti joins, which hash(x) is not null keeps Hive 4 from planning.
set hive.merge.mapfiles=false; set hive.mapjoin.hybridgrace.hashtable=false;
set hive.optimize.cte.materialize.threshold=-1; set hive.vectorized.execution.enabled=false;

-- Hive would alter a value that holds a quote or a backslash. This fails instead, as it cannot find the field.
select greatest(named_struct('bad-hivevar pcutoff=${hivevar:pcutoff}', 'ok').`bad-hivevar pcutoff=${hivevar:pcutoff}`, 'ok') as verdict;
-- The dates and parameters of this run.
set hivevar:run_time=cast('${hivevar:run_ts}' as timestamp);
set hivevar:open_end=cast('9999-12-31 00:00:00' as timestamp);
set hivevar:new_from_ts=cast(concat(case when '${hivevar:pcutoff}' <> '' then '${hivevar:pcutoff}' end) as timestamp);
set hivevar:run_id=concat_ws('', cast(${run_time} as string), ' pcutoff=', '${hivevar:pcutoff}');
-- The rows that the last run changed, for a rerun, and a record of every run.
create table if not exists core_dw.meter_hist_tmp_undo stored as parquet tblproperties ('transactional' = 'false') as
select t.meter_sk, t.meter_id, t.tariff, t.site, t.from_ts, t.to_ts, cast(null as string) as scd_row, cast(null as string) as scd_run,
       cast(null as string) as scd_result, cast(null as bigint) as scd_kept_rows, cast(null as bigint) as scd_current_rows,
       cast(null as decimal(38,0)) as scd_highest_key from core_dw.meter_hist t where false;
create table if not exists core_dw.meter_hist_tmp_runs (run string, finished_at timestamp, rows_read bigint, new_keys bigint, changed bigint,
  deleted bigint, closed bigint, overwritten bigint, unchanged bigint, previous_rows bigint) stored as parquet tblproperties ('transactional' = 'false');

-- Rows at which the job would stop: link source of job meter_detect takes no NULL in meter_id, tariff.
create temporary table core_dw.meter_hist__stop_1 stored as orc as
select cast(source.meter_id as string) as meter_id,
       cast(source.tariff as string)   as tariff
from grid.meter source
where nullif(concat(source.meter_id, ''), '') is null or nullif(concat(source.tariff, ''), '') is null;

-- The source, evaluated once. Legacy: meter_nightly.isx, job meter_detect, stage meters, link source
create temporary table core_dw.meter_hist__new stored as orc as
select nullif(concat(src.meter_id, ''), '')            as meter_id,
       nullif(concat(src.tariff, ''), '')              as tariff,
       nullif(concat(src.site, ''), '')                as site,
       nullif(concat(src.tariff, ''), '')              as src_tariff,
       coalesce(nullif(concat(src.site, ''), ''), '?') as src_site
from grid.meter src;

-- ==== Guards on the hivevars, the table and the source. Nothing has been changed yet. ====
-- The checks read the facts below them: tbl is the table, staged the tmp table, seal and runs the earlier runs, and the rest the source.
-- Hive writes by position. The probe puts a row of numbered values under the real columns, to see where each name is.
create temporary table core_dw.meter_hist__before stored as orc as
with tmp_markers as (select 1, '2', '3', '4', cast('2000-01-05' as timestamp), cast('2000-01-06' as timestamp))
select case
         when not ('${hivevar:run_ts}' rlike '^[0-9]{4}-[0-9]{2}-[0-9]{2}( [0-9]{2}:[0-9]{2}:[0-9]{2}([.][0-9]{1,9})?)?$')
           or coalesce(instr(cast(${run_time} as string), substr('${hivevar:run_ts}', 1, 19)), 0) <> 1
           then 'STOP bad-hivevar: run_ts is not set or not well formed. Pass --hivevar run_ts=YYYY-MM-DD[ HH:MM:SS]'
         when '${hivevar:pcutoff}' rlike '^.[{]hivevar:|\\uFFFD'
           then 'STOP bad-hivevar: pcutoff is not set or not well formed. Pass --hivevar pcutoff=TEXT'
         when not coalesce(concat(case when '${hivevar:pcutoff}' <> '' then '${hivevar:pcutoff}' end) is null
             or cast(substr(cast(${new_from_ts} as string), 9, 2) as int)
               = cast(regexp_extract(concat(case when '${hivevar:pcutoff}' <> '' then '${hivevar:pcutoff}' end),
                 '^(\\d{4})\\-(0[1-9]|1[0-2])\\-([0-3]\\d) ([01]\\d|2[0-3]):([0-5]\\d):([0-5]\\d)$', 3) as int), false)
           then 'STOP bad-hivevar: pcutoff is not a date in the form %yyyy-%mm-%dd %hh:%nn:%ss. Check the hivevars.'
         when staged.any_rows > 0 and tbl.fingerprint <> seal.fingerprint_after
           and if(tbl.row_count > 0 and tbl.fingerprint = seal.fingerprint_before, seal.run <> ${run_id},
             tbl.row_count <> seal.rows_after and tbl.row_count < greatest(seal.rows_before, seal.rows_after))
           then concat('STOP unfinished-publish: core_dw.meter_hist has ', tbl.row_count, ' rows, but the run of ', seal.run, ' made ', seal.rows_after,
             '. Run publish.hql. Only if you changed the rows on purpose, empty core_dw.meter_hist_tmp_seal instead.')
         when probe.tables_in_order <> 3 then 'STOP column-order: core_dw.meter_hist or a copy has another column order than ddl.hql. See the runbook.'
         when staged.any_rows > 0 and seal.row_count + runs.row_count = 0
           then 'STOP foreign-table: core_dw.meter_hist_tmp has rows that no load wrote. Choose another tmp_table, or empty it.'
         when tbl.row_count = 0 and lower('${hivevar:first_load}') <> 'true'
           then 'STOP empty-table: core_dw.meter_hist is empty. Import or restore its history, or pass --hivevar first_load=true if it has none.'
         when tbl.kept_rows > 0 and tbl.current_rows = 0
           then 'STOP no-current-rows: no row of core_dw.meter_hist is current. See whether the import kept the open end and the flag.'
         when tbl.newest_start > ${new_from_ts}
           then concat('STOP backdated-run: a version starts on ', tbl.newest_start, ', later than those of this run. Check the hivevars.')
         when tbl.row_count = seal.rows_after and substr(seal.run, 1, 10) > substr('${hivevar:run_ts}', 1, 10)
           then concat('STOP backdated-run: the table was last loaded for ', seal.run, ', a later day than this run. Check the hivevars.')
         when in_stop_1.failed_1 > 0
           then concat('STOP source-values: in ', in_stop_1.failed_1, ' source rows, such as (', in_stop_1.example_1,
             '), link source of job meter_detect takes no NULL in meter_id, tariff. Mend the source.')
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
  from (select count(*) as row_count, concat(count(*), '/', coalesce(sum(hash(t.meter_sk, t.meter_id, t.tariff, t.site, t.from_ts, t.to_ts)), 0))
           as fingerprint, count(*) as kept_rows, count(case when t.to_ts = ${open_end} then 1 end) as current_rows,
           cast(greatest(coalesce(max(t.meter_sk), 0), 0) as decimal(38,0)) as highest_key,
           max(case when t.to_ts = ${open_end} then t.from_ts end) as newest_start from core_dw.meter_hist t) m
  left join (select distinct t.scd_result as result, t.scd_kept_rows as kept_rows, t.scd_current_rows as current_rows, t.scd_highest_key as highest_key
    from core_dw.meter_hist_tmp_undo t where t.scd_run = ${run_id}) u on u.result = m.fingerprint) tbl
cross join (select max(s.run) as run, max(s.rows_before) as rows_before, max(s.fingerprint_before) as fingerprint_before, max(s.rows_after) as rows_after,
         max(s.fingerprint_after) as fingerprint_after, max(s.is_rerun) as is_rerun, count(*) as row_count from core_dw.meter_hist_tmp_seal s) seal
cross join (select count(*) as any_rows from (select 1 as one from core_dw.meter_hist_tmp t limit 1) k) staged
cross join (select count(*) as tables_in_order
  from (select t.meter_sk, t.meter_id, t.tariff, t.site, t.from_ts, t.to_ts
    from (select t.* from core_dw.meter_hist t where false union all select m.* from tmp_markers m) t
    union all select t.meter_sk, t.meter_id, t.tariff, t.site, t.from_ts, t.to_ts
    from (select t.* from core_dw.meter_hist_tmp t where false union all select m.* from tmp_markers m) t
    union all select t.meter_sk, t.meter_id, t.tariff, t.site, t.from_ts, t.to_ts
    from (select t.* from core_dw.meter_hist_tmp_undo t where false
      union all select m.*, null as n1, null as n2, null as n3, null as n4, null as n5, null as n6 from tmp_markers m) t) t
  where t.meter_sk <=> 1 and t.meter_id <=> '2' and t.tariff <=> '3' and t.site <=> '4' and t.from_ts <=> cast('2000-01-05' as timestamp)
    and t.to_ts <=> cast('2000-01-06' as timestamp)) probe
cross join (select count(*) as row_count, max(case when r.run = ${run_id} then r.rows_read end) as rows_read from core_dw.meter_hist_tmp_runs r) runs
cross join (select count(*) as failed_1,
         min(case when true then concat_ws(', ', coalesce(cast(t.meter_id as string), 'NULL'), coalesce(cast(t.tariff as string), 'NULL')) end) as example_1
  from core_dw.meter_hist__stop_1 t) in_stop_1
cross join (select count(*) as any_rows, count(case when t.meter_id is null then 1 end) as keyless from core_dw.meter_hist__new t) src
cross join (select count(*) as found, min(k.key_text) as example
  from (select coalesce(cast(t.meter_id as string), 'NULL') as key_text from core_dw.meter_hist__new t group by t.meter_id having count(*) > 1) k) dup;
select g.verdict from core_dw.meter_hist__before g;
insert into table core_dw.meter_hist_tmp_seal (is_rerun)
select false from core_dw.meter_hist__before g where coalesce(assert_true(g.verdict = 'ok'), g.is_unsealed);
-- In a rerun, the rows that the earlier attempt replaced, updated and inserted. Otherwise none.
create temporary table core_dw.meter_hist__undo stored as orc as
select t.* from core_dw.meter_hist_tmp_undo t cross join core_dw.meter_hist__before b where t.scd_run = b.run and t.scd_result = b.fingerprint;

-- ==== Find the keys that change. ====
create temporary table core_dw.meter_hist__changes stored as orc as
-- Source: the new data.
with tmp_new as (select t.meter_id as new_meter_id, t.tariff as new_tariff, t.site as new_site, t.src_tariff as new_src_tariff, t.src_site as new_src_site,
         true as in_source from core_dw.meter_hist__new t),
-- The table as it was before any attempt at this run.
tmp_base as (select t.meter_sk, t.meter_id, t.tariff, t.site, t.from_ts, t.to_ts
  from core_dw.meter_hist t left join core_dw.meter_hist__undo u on t.meter_sk = u.meter_sk and u.scd_row <> 'replaced'
  where u.scd_row is null and hash(u.scd_row) is not null
  union all select t.meter_sk, t.meter_id, t.tariff, t.site, t.from_ts, t.to_ts from core_dw.meter_hist__undo t where t.scd_row = 'replaced'),
-- Lookup: the current rows. Legacy: meter_nightly.isx, job meter_detect, stage jn_meter, link open
tmp_self1 as (select t.meter_sk as old_meter_sk, t.meter_id as old_meter_id, t.tariff as old_tariff, t.site as old_site, t.from_ts as old_from_ts,
         t.to_ts as old_to_ts, true as in_table from tmp_base t where t.to_ts = ${open_end}),
-- Lookup and compare: each source row beside the current row of its key, and the action to take. Legacy: meter_nightly.isx, job meter_detect,
-- stage jn_meter, link open, meter_nightly.isx, job meter_detect, stage xfm_delta, link differing
tmp_main as (select n.*, o.*,
         case
           when o.in_table is null then 'new'
           when n.new_src_tariff <> o.old_tariff or n.new_src_site <> coalesce(o.old_site, '?') then 'change'
           else 'keep'
         end as action
  from tmp_new n left join tmp_self1 o on n.new_meter_id <=> o.old_meter_id where hash(o.in_table) is not null)
select m.* from tmp_main m where m.action in ('new', 'change');

-- ==== Work out the rows that are replaced, updated and inserted. ====
create temporary table core_dw.meter_hist__delta stored as parquet as
-- Compare: the keys whose current row ends tonight. Legacy: meter_nightly.isx, job meter_detect, stage xfm_delta, link differing
with tmp_change as (select m.* from core_dw.meter_hist__changes m where m.action = 'change'),
-- Update: the rows that are closed tonight. Legacy: meter_nightly.isx, job meter_apply, stage close_old, link closing
tmp_change_update as (select c.old_meter_sk as meter_sk, c.old_meter_id as meter_id, c.old_tariff as tariff, c.old_site as site, c.old_from_ts as from_ts,
         ${new_from_ts} as to_ts, 'updated' as scd_row from tmp_change c),
-- Compare: the new keys. Legacy: meter_nightly.isx, job meter_apply, stage add_new, link keyed
tmp_exists_no as (select m.* from core_dw.meter_hist__changes m where m.action = 'new'),
-- Insert: the first version of each new key. Generated keys continue from the highest in the table.
tmp_exists_no_ins as (select cast(b.highest_key + row_number() over (order by e.new_meter_id nulls first) as bigint) as meter_sk,
         cast(coalesce(assert_true(regexp_extract('',
               case
                 when e.new_meter_id is null or length(e.new_meter_id) <= 12 then ''
                 else concat('* STOP: meter_id is too long for its column, at ', e.new_meter_id)
               end, 0) = ''),
           e.new_meter_id) as string) as meter_id,
         cast(coalesce(assert_true(regexp_extract('',
               case
                 when e.new_tariff is null or length(e.new_tariff) <= 8 then ''
                 else concat('* STOP: tariff is too long for its column, at ', e.new_tariff)
               end, 0) = ''),
           e.new_tariff) as string) as tariff,
         cast(coalesce(assert_true(regexp_extract('',
               case
                 when e.new_site is null or length(e.new_site) <= 40 then ''
                 else concat('* STOP: site is too long for its column, at ', e.new_site)
               end, 0) = ''),
           e.new_site) as string) as site, ${new_from_ts} as from_ts, ${open_end} as to_ts, 'inserted' as scd_row
  from tmp_exists_no e cross join core_dw.meter_hist__before b),
-- Insert: the successors of the closed rows. Their generated keys follow those of the new keys.
tmp_change_ins as (select cast(b.highest_key + (e.key_count + row_number() over (order by c.old_meter_id nulls first)) as bigint) as meter_sk,
         cast(coalesce(assert_true(regexp_extract('',
               case
                 when c.new_meter_id is null or length(c.new_meter_id) <= 12 then ''
                 else concat('* STOP: meter_id is too long for its column, at ', c.new_meter_id)
               end, 0) = ''),
           c.new_meter_id) as string) as meter_id,
         cast(coalesce(assert_true(regexp_extract('',
               case
                 when c.new_tariff is null or length(c.new_tariff) <= 8 then ''
                 else concat('* STOP: tariff is too long for its column, at ', c.new_tariff)
               end, 0) = ''),
           c.new_tariff) as string) as tariff,
         cast(coalesce(assert_true(regexp_extract('',
               case
                 when c.new_site is null or length(c.new_site) <= 40 then ''
                 else concat('* STOP: site is too long for its column, at ', c.new_site)
               end, 0) = ''),
           c.new_site) as string) as site, ${new_from_ts} as from_ts, ${open_end} as to_ts, 'inserted' as scd_row
  from tmp_change c cross join core_dw.meter_hist__before b cross join (select count(*) as key_count from tmp_exists_no x) e)
select t.*, hash(cast(t.from_ts as string), cast(t.to_ts as string)) as scd_times
from (select t.* from tmp_change_update t
  union all select t.* from tmp_exists_no_ins t
  union all select t.* from tmp_change_ins t
  union all select m.old_meter_sk, m.old_meter_id, m.old_tariff, m.old_site, m.old_from_ts, m.old_to_ts, 'replaced'
  from core_dw.meter_hist__changes m where m.action = 'change') t;

-- ==== Build the result in core_dw.meter_hist_tmp. ====
with tmp_base as (select t.meter_sk, t.meter_id, t.tariff, t.site, t.from_ts, t.to_ts
  from core_dw.meter_hist t left join core_dw.meter_hist__undo u on t.meter_sk = u.meter_sk and u.scd_row <> 'replaced'
  where u.scd_row is null and hash(u.scd_row) is not null
  union all select t.meter_sk, t.meter_id, t.tariff, t.site, t.from_ts, t.to_ts from core_dw.meter_hist__undo t where t.scd_row = 'replaced'),
-- Update: the rows that stay as they are. Legacy: meter_nightly.isx, job meter_apply, stage close_old, link closing
tmp_his as (select t.* from tmp_base t left join core_dw.meter_hist__delta u on t.meter_sk = u.meter_sk and u.scd_row = 'replaced'
  where u.scd_row is null and hash(u.scd_row) is not null)
insert overwrite table core_dw.meter_hist_tmp
select t.* from tmp_his t
union all select t.meter_sk, t.meter_id, t.tariff, t.site, t.from_ts, t.to_ts from core_dw.meter_hist__delta t where t.scd_row <> 'replaced';

-- ==== Guards on the result. core_dw.meter_hist has not been changed yet. ====
create temporary table core_dw.meter_hist__after stored as orc as
select case
         when delta.null_starts > 0 then concat('STOP null-start: ', delta.null_starts, ' new rows have no from_ts. Mend the source.')
         when delta.inexact is not null
           then concat('STOP inexact-time: in the time zone of the server, Parquet would alter a date or time of (', delta.inexact, ').')
         when twice_current.found > 0
           then concat('STOP two-current-rows: ', twice_current.found, ' keys would have several, such as (', twice_current.example, '). Run check.hql.')
         when bad_keys.found > 0
           then concat('STOP duplicate-surrogate-key: meter_sk would be repeated or NULL, as in (', bad_keys.example, '). Run check.hql.')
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
from core_dw.meter_hist__before tbl
cross join (select count(*) as row_count, concat(count(*), '/', coalesce(sum(hash(t.meter_sk, t.meter_id, t.tariff, t.site, t.from_ts, t.to_ts)), 0))
         as fingerprint from core_dw.meter_hist_tmp t) staged
cross join (select count(*) as row_count, count(case when t.scd_row = 'inserted' then 1 end) as inserted,
         count(case when t.scd_row = 'inserted' and t.from_ts is null then 1 end) as null_starts,
         min(if(t.scd_row <> 'replaced' and hash(cast(t.from_ts as string), cast(t.to_ts as string)) <> t.scd_times,
           coalesce(cast(t.meter_id as string), 'NULL'), null)) as inexact from core_dw.meter_hist__delta t) delta
cross join (select count(case when m.action = 'new' then 1 end) as new_keys, count(case when m.action = 'change' then 1 end) as changed
  from core_dw.meter_hist__changes m) acted
cross join (select count(*) as rows_read from core_dw.meter_hist__new t) src
cross join (select count(*) as found, min(k.key_text) as example
  from (select coalesce(cast(t.meter_id as string), 'NULL') as key_text
    from core_dw.meter_hist_tmp t where t.to_ts = ${open_end} group by t.meter_id having count(*) > 1) k) twice_current
cross join (select count(*) as found, min(k.key_text) as example
  from (select coalesce(cast(t.meter_sk as string), 'NULL') as key_text from core_dw.meter_hist_tmp t cross join core_dw.meter_hist__before b
    where not coalesce(b.was_checked and t.meter_sk >= 0 and t.meter_sk <= b.highest_key, false) group by t.meter_sk
    having count(*) > 1 or t.meter_sk is null) k) bad_keys;
select g.verdict from core_dw.meter_hist__after g;
-- Stop here unless the verdict is ok. The seal records that the tmp table is whole, and may be published.
insert overwrite table core_dw.meter_hist_tmp_undo
select t.meter_sk, t.meter_id, t.tariff, t.site, t.from_ts, t.to_ts, t.scd_row, b.run, b.fingerprint_after, b.kept_rows, b.current_rows, b.highest_key
from core_dw.meter_hist__after b left join core_dw.meter_hist__delta t on true where coalesce(assert_true(b.verdict = 'ok'), not b.was_loaded)
union all select t.* from core_dw.meter_hist_tmp_undo t cross join core_dw.meter_hist__after b
where t.scd_run = b.run and t.scd_result = b.fingerprint_before and b.fingerprint_before <> b.fingerprint_after;
insert overwrite table core_dw.meter_hist_tmp_seal
select g.run, g.rows_before, g.fingerprint_before, g.rows_after, g.fingerprint_after, g.was_loaded, null
from core_dw.meter_hist__after g where coalesce(assert_true(g.verdict = 'ok'), true);

-- ==== Publish. If it dies, run publish.hql. ====
reset hive.stats.column.autogather;
insert overwrite table core_dw.meter_hist select t.meter_sk, t.meter_id, t.tariff, t.site, t.from_ts, t.to_ts from core_dw.meter_hist_tmp t;
insert into table core_dw.meter_hist_tmp_runs
select g.run, current_timestamp(), g.rows_read, g.new_keys, g.changed, g.deleted, g.closed, g.overwritten, g.unchanged, null
from core_dw.meter_hist__after g;
select concat('LOADED rows_read ', g.rows_read, ', new_keys ', g.new_keys, ', changed ', g.changed, ', deleted ', g.deleted, ', closed ', g.closed,
         ', overwritten ', g.overwritten, ', unchanged ', g.unchanged) as record from core_dw.meter_hist__after g;
drop table if exists core_dw.meter_hist__stop_1; drop table if exists core_dw.meter_hist__new; drop table if exists core_dw.meter_hist__before;
drop table if exists core_dw.meter_hist__undo; drop table if exists core_dw.meter_hist__changes; drop table if exists core_dw.meter_hist__delta;
drop table if exists core_dw.meter_hist__after;
