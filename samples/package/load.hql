-- The nightly SCD type 2 load of ins.policy_dim. Run ddl.hql once before the first.
-- Written by scd2hive from policy_etl.find_changes, policy_etl.close_versions, policy_etl.open_versions.
-- Status: ready
-- Run:    beeline -f load.hql --hivevar run_ts=... --hivevar p_business_date=...
-- Hivevar run_ts = YYYY-MM-DD[ HH:MM:SS], the clock of the job and the same for a rerun. Only to load an empty table, add first_load=true.
-- Hivevar p_business_date = YYYY-MM-DD[ HH:MM:SS]
-- A guard that fires prints STOP and what to do, and the next statement fails. Never run this with --force, nor twice at once.

-- Facts of one row are cross joined. Guards count the files, not statistics, and working copies need none.
set hive.mapred.mode=nonstrict; set hive.strict.checks.cartesian.product=false;
set hive.compute.query.using.stats=false; set hive.stats.column.autogather=false;
-- Each of these fails or gives wrong rows in some release. So do anti joins, which hash(x) is not null keeps Hive 4 from planning.
set hive.merge.mapfiles=false; set hive.mapjoin.hybridgrace.hashtable=false;
set hive.optimize.cte.materialize.threshold=-1; set hive.vectorized.execution.enabled=false;

-- Hive would alter a value that holds a quote or a backslash. This fails instead, as it cannot find the field.
select greatest(named_struct('bad-hivevar p_business_date=${hivevar:p_business_date}', 'ok').`bad-hivevar p_business_date=${hivevar:p_business_date}`,
         'ok') as verdict;
-- The dates and parameters of this run.
set hivevar:run_time=cast('${hivevar:run_ts}' as timestamp);
set hivevar:open_end=cast('4712-12-31 00:00:00' as timestamp);
set hivevar:new_row_from=cast('${hivevar:p_business_date}' as timestamp);
set hivevar:run_id=concat_ws('', cast(${run_time} as string), ' p_business_date=', '${hivevar:p_business_date}');
set hivevar:closed_row_to=cast(concat(date_sub(${new_row_from}, 1), substr(cast(${new_row_from} as string), 11)) as timestamp);
-- The rows that the last run changed, for a rerun, and a record of every run.
create table if not exists ins.policy_dim_tmp_undo stored as parquet tblproperties ('transactional' = 'false') as
select t.policy_id, t.policy_no, t.product, t.premium, t.broker_code, t.row_from, t.row_to, t.created_on, cast(null as string) as scd_row,
       cast(null as string) as scd_run, cast(null as string) as scd_result, cast(null as bigint) as scd_kept_rows,
       cast(null as bigint) as scd_current_rows, cast(null as decimal(38,0)) as scd_highest_key from ins.policy_dim t where false;
create table if not exists ins.policy_dim_tmp_runs (run string, finished_at timestamp, rows_read bigint, new_keys bigint, changed bigint, deleted bigint,
  closed bigint, overwritten bigint, unchanged bigint, previous_rows bigint) stored as parquet tblproperties ('transactional' = 'false');

-- The source, evaluated once. Legacy: INSERT at policy_etl.pkb:17
create temporary table ins.policy_dim__new stored as orc as
select nullif(concat(src.policy_no, ''), '')         as policy_no,
       nullif(concat(src.product, ''), '')           as product,
       cast(src.premium as decimal(11,2))            as premium,
       nullif(concat(src.broker_code, ''), '')       as broker_code,
       rpad(cast(src.change_type as string), 1, ' ') as change_type
from ins.policy_feed src;

-- ==== Guards on the hivevars, the table and the source. Nothing has been changed yet. ====
-- The checks read the facts below them: tbl is the table, staged the tmp table, seal and runs the earlier runs, and the rest the source.
-- Hive writes by position. The probe puts a row of numbered values under the real columns, to see where each name is.
create temporary table ins.policy_dim__before stored as orc as
with tmp_markers as (select 1, '2', '3', 4BD, '5', cast('2000-01-06' as timestamp), cast('2000-01-07' as timestamp), cast('2000-01-08' as timestamp))
select case
         when not ('${hivevar:run_ts}' rlike '^[0-9]{4}-[0-9]{2}-[0-9]{2}( [0-9]{2}:[0-9]{2}:[0-9]{2}([.][0-9]{1,9})?)?$')
           or coalesce(instr(cast(${run_time} as string), substr('${hivevar:run_ts}', 1, 19)), 0) <> 1
           then 'STOP bad-hivevar: run_ts is not set or not well formed. Pass --hivevar run_ts=YYYY-MM-DD[ HH:MM:SS]'
         when not ('${hivevar:p_business_date}' rlike '^[0-9]{4}-[0-9]{2}-[0-9]{2}( [0-9]{2}:[0-9]{2}:[0-9]{2}([.][0-9]{1,9})?)?$')
           or coalesce(instr(cast(${new_row_from} as string), substr('${hivevar:p_business_date}', 1, 19)), 0) <> 1
           then 'STOP bad-hivevar: p_business_date is not set or not well formed. Pass --hivevar p_business_date=YYYY-MM-DD[ HH:MM:SS]'
         when staged.any_rows > 0 and tbl.fingerprint <> seal.fingerprint_after
           and if(tbl.row_count > 0 and tbl.fingerprint = seal.fingerprint_before, seal.run <> ${run_id},
             tbl.row_count <> seal.rows_after and tbl.row_count < greatest(seal.rows_before, seal.rows_after))
           then concat('STOP unfinished-publish: ins.policy_dim has ', tbl.row_count, ' rows, but the run of ', seal.run, ' made ', seal.rows_after,
             '. Run publish.hql. Only if you changed the rows on purpose, empty ins.policy_dim_tmp_seal instead.')
         when probe.tables_in_order <> 3 then 'STOP column-order: ins.policy_dim or a copy has another column order than ddl.hql. See the runbook.'
         when staged.any_rows > 0 and seal.row_count + runs.row_count = 0
           then 'STOP foreign-table: ins.policy_dim_tmp has rows that no load wrote. Choose another tmp_table, or empty it.'
         when tbl.row_count = 0 and lower('${hivevar:first_load}') <> 'true'
           then 'STOP empty-table: ins.policy_dim is empty. Import or restore its history, or pass --hivevar first_load=true if it has none.'
         when tbl.kept_rows > 0 and tbl.current_rows = 0
           then 'STOP no-current-rows: no row of ins.policy_dim is current. See whether the import kept the open end and the flag.'
         when tbl.newest_start > ${new_row_from}
           then concat('STOP backdated-run: a version starts on ', tbl.newest_start, ', later than those of this run. Check the hivevars.')
         when tbl.row_count = seal.rows_after and substr(seal.run, 1, 10) > substr('${hivevar:run_ts}', 1, 10)
           then concat('STOP backdated-run: the table was last loaded for ', seal.run, ', a later day than this run. Check the hivevars.')
         when landed_1.found > 0
           then concat('STOP source-values: ', landed_1.found, ' rows of ins.policy_feed hold a bad value. In one, ', landed_1.example,
             '. Mend the source, or say in scd2hive.yaml how to read it.')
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
  from (select count(*) as row_count, concat(count(*), '/',
             coalesce(sum(hash(t.policy_id, t.policy_no, t.product, t.premium, t.broker_code, t.row_from, t.row_to, t.created_on)), 0)) as fingerprint,
           count(*) as kept_rows, count(case when t.row_to = ${open_end} then 1 end) as current_rows,
           cast(greatest(coalesce(max(t.policy_id), 0), 0) as decimal(38,0)) as highest_key,
           max(case when t.row_to = ${open_end} then t.row_from end) as newest_start from ins.policy_dim t) m
  left join (select distinct t.scd_result as result, t.scd_kept_rows as kept_rows, t.scd_current_rows as current_rows, t.scd_highest_key as highest_key
    from ins.policy_dim_tmp_undo t where t.scd_run = ${run_id}) u on u.result = m.fingerprint) tbl
cross join (select max(s.run) as run, max(s.rows_before) as rows_before, max(s.fingerprint_before) as fingerprint_before, max(s.rows_after) as rows_after,
         max(s.fingerprint_after) as fingerprint_after, max(s.is_rerun) as is_rerun, count(*) as row_count from ins.policy_dim_tmp_seal s) seal
cross join (select count(*) as any_rows from (select 1 as one from ins.policy_dim_tmp t limit 1) k) staged
cross join (select count(*) as tables_in_order
  from (select t.policy_id, t.policy_no, t.product, t.premium, t.broker_code, t.row_from, t.row_to, t.created_on
    from (select t.* from ins.policy_dim t where false union all select m.* from tmp_markers m) t
    union all select t.policy_id, t.policy_no, t.product, t.premium, t.broker_code, t.row_from, t.row_to, t.created_on
    from (select t.* from ins.policy_dim_tmp t where false union all select m.* from tmp_markers m) t
    union all select t.policy_id, t.policy_no, t.product, t.premium, t.broker_code, t.row_from, t.row_to, t.created_on
    from (select t.* from ins.policy_dim_tmp_undo t where false
      union all select m.*, null as n1, null as n2, null as n3, null as n4, null as n5, null as n6 from tmp_markers m) t) t
  where t.policy_id <=> 1 and t.policy_no <=> '2' and t.product <=> '3' and t.premium <=> 4BD and t.broker_code <=> '5'
    and t.row_from <=> cast('2000-01-06' as timestamp) and t.row_to <=> cast('2000-01-07' as timestamp)
    and t.created_on <=> cast('2000-01-08' as timestamp)) probe
cross join (select count(*) as row_count, max(case when r.run = ${run_id} then r.rows_read end) as rows_read from ins.policy_dim_tmp_runs r) runs
cross join (select count(k.fault) as found, min(k.fault) as example
  from (select case
             when length(rtrim(cast(src.policy_no as string))) > 12
               then concat('policy_no is too long for a varchar(12): (', cast(src.policy_no as string), ')')
             when length(rtrim(cast(src.product as string))) > 20
               then concat('product is too long for a varchar(20): (', cast(src.product as string), ')')
             when trim(concat(src.premium, '')) <> ''
               and not coalesce(cast(src.premium as decimal(11,2)) = cast(trim(concat(src.premium, '')) as decimal(17,8)), false)
               then concat('premium is not a number(11,2): (', trim(concat(src.premium, '')), ')')
             when length(rtrim(cast(src.broker_code as string))) > 10
               then concat('broker_code is too long for a varchar(10): (', cast(src.broker_code as string), ')')
             when length(rtrim(cast(src.change_type as string))) > 1
               then concat('change_type is too long for a char(1): (', cast(src.change_type as string), ')')
           end as fault from ins.policy_feed src) k) landed_1
cross join (select count(*) as any_rows, count(case when t.policy_no is null then 1 end) as keyless from ins.policy_dim__new t) src
cross join (select count(*) as found, min(k.key_text) as example
  from (select coalesce(cast(t.policy_no as string), 'NULL') as key_text from ins.policy_dim__new t group by t.policy_no having count(*) > 1) k) dup;
select g.verdict from ins.policy_dim__before g;
insert into table ins.policy_dim_tmp_seal (is_rerun)
select false from ins.policy_dim__before g where coalesce(assert_true(g.verdict = 'ok'), g.is_unsealed);
-- In a rerun, the rows that the earlier attempt replaced, updated and inserted. Otherwise none.
create temporary table ins.policy_dim__undo stored as orc as
select t.* from ins.policy_dim_tmp_undo t cross join ins.policy_dim__before b where t.scd_run = b.run and t.scd_result = b.fingerprint;

-- ==== Find the keys that change. ====
create temporary table ins.policy_dim__changes stored as orc as
-- Source: the new data.
with tmp_new as (select t.policy_no as new_policy_no, t.product as new_product, t.premium as new_premium, t.broker_code as new_broker_code,
         t.change_type as new_change_type, true as in_source from ins.policy_dim__new t),
-- The table as it was before any attempt at this run.
tmp_base as (select t.policy_id, t.policy_no, t.product, t.premium, t.broker_code, t.row_from, t.row_to, t.created_on
  from ins.policy_dim t left join ins.policy_dim__undo u on t.policy_id = u.policy_id and u.scd_row <> 'replaced'
  where u.scd_row is null and hash(u.scd_row) is not null
  union all select t.policy_id, t.policy_no, t.product, t.premium, t.broker_code, t.row_from, t.row_to, t.created_on
  from ins.policy_dim__undo t where t.scd_row = 'replaced'),
-- Lookup: the current rows.
tmp_self1 as (select t.policy_id as old_policy_id, t.policy_no as old_policy_no, t.product as old_product, t.premium as old_premium,
         t.broker_code as old_broker_code, t.row_from as old_row_from, t.row_to as old_row_to, t.created_on as old_created_on, true as in_table
  from tmp_base t where t.row_to = ${open_end}),
-- Lookup and compare: each source row beside the current row of its key, and the action to take. Legacy: INSERT at policy_etl.pkb:17, UPDATE
-- at policy_etl.pkb:33
tmp_main as (select n.*, o.*,
         case
           when o.in_table is null then concat(case when n.new_change_type = 'D' then 'skip' else 'new' end)
           when n.in_source is not null and n.new_change_type = 'D' then 'delete'
           when n.new_change_type = 'D' then 'keep'
           when not (n.new_product <=> o.old_product) or not (n.new_premium <=> o.old_premium) then 'change'
           else 'keep'
         end as action
  from tmp_new n left join tmp_self1 o on n.new_policy_no <=> o.old_policy_no where hash(o.in_table) is not null)
select m.* from tmp_main m where m.action in ('new', 'change', 'delete');

-- ==== Work out the rows that are replaced, updated and inserted. ====
create temporary table ins.policy_dim__delta stored as parquet as
-- Compare: the keys whose current row ends tonight. Legacy: INSERT at policy_etl.pkb:17
with tmp_change as (select m.* from ins.policy_dim__changes m where m.action in ('change', 'delete')),
-- Update: the rows that are closed tonight. Legacy: UPDATE at policy_etl.pkb:33
tmp_change_update as (select c.old_policy_id as policy_id, c.old_policy_no as policy_no, c.old_product as product, c.old_premium as premium,
         c.old_broker_code as broker_code, c.old_row_from as row_from, ${closed_row_to} as row_to, c.old_created_on as created_on, 'updated' as scd_row
  from tmp_change c),
-- Compare: the new keys. Legacy: INSERT at policy_etl.pkb:42
tmp_exists_no as (select m.* from ins.policy_dim__changes m where m.action = 'new'),
-- Insert: the first version of each new key. Generated keys continue from the highest in the table.
tmp_exists_no_ins as (select cast(b.highest_key + row_number() over (order by e.new_policy_no nulls first) as bigint) as policy_id,
         e.new_policy_no as policy_no, e.new_product as product, e.new_premium as premium, e.new_broker_code as broker_code, ${new_row_from} as row_from,
         ${open_end} as row_to, ${run_time} as created_on, 'inserted' as scd_row
  from tmp_exists_no e cross join ins.policy_dim__before b),
-- Insert: the successors of the closed rows. Their generated keys follow those of the new keys.
tmp_change_ins as (select cast(b.highest_key + (e.key_count + row_number() over (order by c.old_policy_no nulls first)) as bigint) as policy_id,
         c.new_policy_no as policy_no, c.new_product as product, c.new_premium as premium, c.new_broker_code as broker_code, ${new_row_from} as row_from,
         ${open_end} as row_to, ${run_time} as created_on, 'inserted' as scd_row
  from tmp_change c cross join ins.policy_dim__before b cross join (select count(*) as key_count from tmp_exists_no x) e where c.action = 'change')
select t.*, hash(cast(t.row_from as string), cast(t.row_to as string), cast(t.created_on as string)) as scd_times
from (select t.* from tmp_change_update t
  union all select t.* from tmp_exists_no_ins t
  union all select t.* from tmp_change_ins t
  union all select m.old_policy_id, m.old_policy_no, m.old_product, m.old_premium, m.old_broker_code, m.old_row_from, m.old_row_to, m.old_created_on,
         'replaced' from ins.policy_dim__changes m where m.action in ('change', 'delete')) t;

-- ==== Build the result in ins.policy_dim_tmp. ====
with tmp_base as (select t.policy_id, t.policy_no, t.product, t.premium, t.broker_code, t.row_from, t.row_to, t.created_on
  from ins.policy_dim t left join ins.policy_dim__undo u on t.policy_id = u.policy_id and u.scd_row <> 'replaced'
  where u.scd_row is null and hash(u.scd_row) is not null
  union all select t.policy_id, t.policy_no, t.product, t.premium, t.broker_code, t.row_from, t.row_to, t.created_on
  from ins.policy_dim__undo t where t.scd_row = 'replaced'),
-- Update: the rows that stay as they are. Legacy: UPDATE at policy_etl.pkb:33
tmp_his as (select t.* from tmp_base t left join ins.policy_dim__delta u on t.policy_id = u.policy_id and u.scd_row = 'replaced'
  where u.scd_row is null and hash(u.scd_row) is not null)
insert overwrite table ins.policy_dim_tmp
select t.* from tmp_his t
union all select t.policy_id, t.policy_no, t.product, t.premium, t.broker_code, t.row_from, t.row_to, t.created_on
from ins.policy_dim__delta t where t.scd_row <> 'replaced';

-- ==== Guards on the result. ins.policy_dim has not been changed yet. ====
create temporary table ins.policy_dim__after stored as orc as
select case
         when delta.null_starts > 0 then concat('STOP null-start: ', delta.null_starts, ' new rows have no row_from. Mend the source.')
         when delta.inexact is not null
           then concat('STOP inexact-time: in the time zone of the server, Parquet would alter a date or time of (', delta.inexact, ').')
         when twice_current.found > 0
           then concat('STOP two-current-rows: ', twice_current.found, ' keys would have several, such as (', twice_current.example, '). Run check.hql.')
         when bad_keys.found > 0
           then concat('STOP duplicate-surrogate-key: policy_id would be repeated or NULL, as in (', bad_keys.example, '). Run check.hql.')
         when staged.row_count <> tbl.kept_rows + delta.inserted
           then concat('STOP history-shrinks: the result has ', staged.row_count, ' rows, not ', tbl.kept_rows + delta.inserted, '. Run again.')
         when tbl.current_rows > 1000 and acted.changed + acted.deleted > 0.5 * tbl.current_rows
           then concat('STOP close-share: ', acted.changed + acted.deleted, ' of the ', tbl.current_rows,
             ' current rows would close. Is the extract whole?')
         when coalesce(tbl.was_sealed, false) and not tbl.is_rerun and delta.row_count > 0
           then 'STOP repeated-run: this run was loaded before, and can no longer be taken back. Load the changes with a later run_ts.'
         else 'ok'
       end as verdict, tbl.run, tbl.row_count as rows_before, tbl.fingerprint as fingerprint_before, staged.row_count as rows_after,
       staged.fingerprint as fingerprint_after, coalesce(tbl.was_sealed, false) and not tbl.is_rerun as was_loaded, tbl.kept_rows, tbl.current_rows,
       tbl.highest_key, src.rows_read, acted.new_keys, acted.changed, acted.deleted, acted.changed + acted.deleted as closed, 0 as overwritten,
       src.rows_read - acted.new_keys - acted.changed - (acted.deleted - acted.absent) as unchanged
from ins.policy_dim__before tbl
cross join (select count(*) as row_count, concat(count(*), '/',
           coalesce(sum(hash(t.policy_id, t.policy_no, t.product, t.premium, t.broker_code, t.row_from, t.row_to, t.created_on)), 0)) as fingerprint
  from ins.policy_dim_tmp t) staged
cross join (select count(*) as row_count, count(case when t.scd_row = 'inserted' then 1 end) as inserted,
         count(case when t.scd_row = 'inserted' and t.row_from is null then 1 end) as null_starts,
         min(if(t.scd_row <> 'replaced' and hash(cast(t.row_from as string), cast(t.row_to as string), cast(t.created_on as string)) <> t.scd_times,
           coalesce(cast(t.policy_no as string), 'NULL'), null)) as inexact from ins.policy_dim__delta t) delta
cross join (select count(case when m.action = 'new' then 1 end) as new_keys, count(case when m.action = 'change' then 1 end) as changed,
         count(case when m.action = 'delete' then 1 end) as deleted, count(case when m.action = 'delete' and m.in_source is null then 1 end) as absent
  from ins.policy_dim__changes m) acted
cross join (select count(*) as rows_read from ins.policy_dim__new t) src
cross join (select count(*) as found, min(k.key_text) as example
  from (select coalesce(cast(t.policy_no as string), 'NULL') as key_text
    from ins.policy_dim_tmp t where t.row_to = ${open_end} group by t.policy_no having count(*) > 1) k) twice_current
cross join (select count(*) as found, min(k.key_text) as example
  from (select coalesce(cast(t.policy_id as string), 'NULL') as key_text from ins.policy_dim_tmp t cross join ins.policy_dim__before b
    where not coalesce(b.was_checked and t.policy_id >= 0 and t.policy_id <= b.highest_key, false) group by t.policy_id
    having count(*) > 1 or t.policy_id is null) k) bad_keys;
select g.verdict from ins.policy_dim__after g;
-- Stop here unless the verdict is ok. The seal records that the tmp table is whole, and may be published.
insert overwrite table ins.policy_dim_tmp_undo
select t.policy_id, t.policy_no, t.product, t.premium, t.broker_code, t.row_from, t.row_to, t.created_on, t.scd_row, b.run, b.fingerprint_after,
       b.kept_rows, b.current_rows, b.highest_key
from ins.policy_dim__after b left join ins.policy_dim__delta t on true where coalesce(assert_true(b.verdict = 'ok'), not b.was_loaded)
union all select t.* from ins.policy_dim_tmp_undo t cross join ins.policy_dim__after b
where t.scd_run = b.run and t.scd_result = b.fingerprint_before and b.fingerprint_before <> b.fingerprint_after;
insert overwrite table ins.policy_dim_tmp_seal
select g.run, g.rows_before, g.fingerprint_before, g.rows_after, g.fingerprint_after, g.was_loaded, null
from ins.policy_dim__after g where coalesce(assert_true(g.verdict = 'ok'), true);

-- ==== Publish. If it dies, run publish.hql. ====
reset hive.stats.column.autogather;
insert overwrite table ins.policy_dim
select t.policy_id, t.policy_no, t.product, t.premium, t.broker_code, t.row_from, t.row_to, t.created_on from ins.policy_dim_tmp t;
insert into table ins.policy_dim_tmp_runs
select g.run, current_timestamp(), g.rows_read, g.new_keys, g.changed, g.deleted, g.closed, g.overwritten, g.unchanged, null
from ins.policy_dim__after g;
select concat('LOADED rows_read ', g.rows_read, ', new_keys ', g.new_keys, ', changed ', g.changed, ', deleted ', g.deleted, ', closed ', g.closed,
         ', overwritten ', g.overwritten, ', unchanged ', g.unchanged) as record from ins.policy_dim__after g;
drop table if exists ins.policy_dim__new; drop table if exists ins.policy_dim__before; drop table if exists ins.policy_dim__undo;
drop table if exists ins.policy_dim__changes; drop table if exists ins.policy_dim__delta; drop table if exists ins.policy_dim__after;
