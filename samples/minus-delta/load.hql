-- The nightly SCD type 2 load of proc_dw.dim_supplier. Run ddl.hql once before the first.
-- Written by scd2hive from load_suppliers.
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
set hivevar:open_end=cast('9999-12-31 00:00:00' as timestamp);
set hivevar:run_id=cast(${run_time} as string);
set hivevar:new_eff_date=cast(cast(${run_time} as date) as timestamp);
set hivevar:closed_exp_date=cast(date_sub(cast(${run_time} as date), 1) as timestamp);
-- The rows that the last run changed, for a rerun, and a record of every run.
create table if not exists proc_dw.dim_supplier_tmp_undo stored as parquet tblproperties ('transactional' = 'false') as
select t.supplier_key, t.supplier_id, t.supplier_name, t.country, t.payment_days, t.eff_date, t.exp_date, t.row_status, cast(null as string) as scd_row,
       cast(null as string) as scd_run, cast(null as string) as scd_result, cast(null as bigint) as scd_kept_rows,
       cast(null as bigint) as scd_current_rows, cast(null as decimal(38,0)) as scd_highest_key from proc_dw.dim_supplier t where false;
create table if not exists proc_dw.dim_supplier_tmp_runs (run string, finished_at timestamp, rows_read bigint, new_keys bigint, changed bigint,
  deleted bigint, closed bigint, overwritten bigint, unchanged bigint, previous_rows bigint) stored as parquet tblproperties ('transactional' = 'false');

-- The source, evaluated once. Legacy: INSERT at load_suppliers.sql:7 (In the snapshot but not current: new suppliers, and the new state of
-- changed ones.)
create temporary table proc_dw.dim_supplier__new stored as orc as
select distinct cast(src.supplier_id as int)              as supplier_id,
                nullif(concat(src.supplier_name, ''), '') as supplier_name,
                nullif(concat(src.country, ''), '')       as country,
                cast(src.payment_days as int)             as payment_days
from proc_stg.supplier src;

-- ==== Guards on the hivevars, the table and the source. Nothing has been changed yet. ====
-- The checks read the facts below them: tbl is the table, staged the tmp table, seal and runs the earlier runs, and the rest the source.
-- Hive writes by position. The probe puts a row of numbered values under the real columns, to see where each name is.
create temporary table proc_dw.dim_supplier__before stored as orc as
with tmp_markers as (select 1, 2, '3', '4', 5, cast('2000-01-06' as timestamp), cast('2000-01-07' as timestamp), '8')
select case
         when not ('${hivevar:run_ts}' rlike '^[0-9]{4}-[0-9]{2}-[0-9]{2}( [0-9]{2}:[0-9]{2}:[0-9]{2}([.][0-9]{1,9})?)?$')
           or coalesce(instr(${run_id}, substr('${hivevar:run_ts}', 1, 19)), 0) <> 1
           then 'STOP bad-hivevar: run_ts is not set or not well formed. Pass --hivevar run_ts=YYYY-MM-DD[ HH:MM:SS]'
         when staged.any_rows > 0 and tbl.fingerprint <> seal.fingerprint_after
           and if(tbl.row_count > 0 and tbl.fingerprint = seal.fingerprint_before, seal.run <> ${run_id},
             tbl.row_count <> seal.rows_after and tbl.row_count < greatest(seal.rows_before, seal.rows_after))
           then concat('STOP unfinished-publish: proc_dw.dim_supplier has ', tbl.row_count, ' rows, but the run of ', seal.run, ' made ', seal.rows_after,
             '. Run publish.hql. Only if you changed the rows on purpose, empty proc_dw.dim_supplier_tmp_seal instead.')
         when probe.tables_in_order <> 3 then 'STOP column-order: proc_dw.dim_supplier or a copy has another column order than ddl.hql. See the runbook.'
         when staged.any_rows > 0 and seal.row_count + runs.row_count = 0
           then 'STOP foreign-table: proc_dw.dim_supplier_tmp has rows that no load wrote. Choose another tmp_table, or empty it.'
         when tbl.row_count = 0 and lower('${hivevar:first_load}') <> 'true'
           then concat('STOP empty-table: proc_dw.dim_supplier is empty. Import or restore its history, or pass --hivevar first_load=true if it has ',
             'none.')
         when tbl.kept_rows > 0 and tbl.current_rows = 0
           then 'STOP no-current-rows: no row of proc_dw.dim_supplier is current. See whether the import kept the open end and the flag.'
         when tbl.newest_start > ${new_eff_date}
           then concat('STOP backdated-run: a version starts on ', tbl.newest_start, ', later than those of this run. Check the hivevars.')
         when tbl.row_count = seal.rows_after and substr(seal.run, 1, 10) > substr('${hivevar:run_ts}', 1, 10)
           then concat('STOP backdated-run: the table was last loaded for ', seal.run, ', a later day than this run. Check the hivevars.')
         when landed_1.found > 0
           then concat('STOP source-values: ', landed_1.found, ' rows of proc_stg.supplier hold a bad value. In one, ', landed_1.example,
             '. Mend the source, or say in scd2hive.yaml how to read it.')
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
  from (select count(*) as row_count, concat(count(*), '/',
             coalesce(sum(hash(t.supplier_key, t.supplier_id, t.supplier_name, t.country, t.payment_days, t.eff_date, t.exp_date, t.row_status)), 0))
           as fingerprint, count(*) as kept_rows, count(case when t.row_status = 'CURRENT' then 1 end) as current_rows,
           cast(greatest(coalesce(max(t.supplier_key), 0), 0) as decimal(38,0)) as highest_key,
           max(case when t.row_status = 'CURRENT' then t.eff_date end) as newest_start from proc_dw.dim_supplier t) m
  left join (select distinct t.scd_result as result, t.scd_kept_rows as kept_rows, t.scd_current_rows as current_rows, t.scd_highest_key as highest_key
    from proc_dw.dim_supplier_tmp_undo t where t.scd_run = ${run_id}) u on u.result = m.fingerprint) tbl
cross join (select max(s.run) as run, max(s.rows_before) as rows_before, max(s.fingerprint_before) as fingerprint_before, max(s.rows_after) as rows_after,
         max(s.fingerprint_after) as fingerprint_after, max(s.is_rerun) as is_rerun, count(*) as row_count from proc_dw.dim_supplier_tmp_seal s) seal
cross join (select count(*) as any_rows from (select 1 as one from proc_dw.dim_supplier_tmp t limit 1) k) staged
cross join (select count(*) as tables_in_order
  from (select t.supplier_key, t.supplier_id, t.supplier_name, t.country, t.payment_days, t.eff_date, t.exp_date, t.row_status
    from (select t.* from proc_dw.dim_supplier t where false union all select m.* from tmp_markers m) t
    union all select t.supplier_key, t.supplier_id, t.supplier_name, t.country, t.payment_days, t.eff_date, t.exp_date, t.row_status
    from (select t.* from proc_dw.dim_supplier_tmp t where false union all select m.* from tmp_markers m) t
    union all select t.supplier_key, t.supplier_id, t.supplier_name, t.country, t.payment_days, t.eff_date, t.exp_date, t.row_status
    from (select t.* from proc_dw.dim_supplier_tmp_undo t where false
      union all select m.*, null as n1, null as n2, null as n3, null as n4, null as n5, null as n6 from tmp_markers m) t) t
  where t.supplier_key <=> 1 and t.supplier_id <=> 2 and t.supplier_name <=> '3' and t.country <=> '4' and t.payment_days <=> 5
    and t.eff_date <=> cast('2000-01-06' as timestamp) and t.exp_date <=> cast('2000-01-07' as timestamp) and t.row_status <=> '8') probe
cross join (select count(*) as row_count, max(case when r.run = ${run_id} then r.rows_read end) as rows_read from proc_dw.dim_supplier_tmp_runs r) runs
cross join (select count(k.fault) as found, min(k.fault) as example
  from (select case
             when trim(concat(src.supplier_id, '')) <> ''
               and not coalesce(cast(src.supplier_id as int) = cast(trim(concat(src.supplier_id, '')) as decimal(14,6)), false)
               then concat('supplier_id is not a number(8): (', trim(concat(src.supplier_id, '')), ')')
             when length(rtrim(cast(src.supplier_name as string))) > 80
               then concat('supplier_name is too long for a varchar(80): (', cast(src.supplier_name as string), ')')
             when length(rtrim(cast(src.country as string))) > 2 then concat('country is too long for a varchar(2): (', cast(src.country as string), ')')
             when trim(concat(src.payment_days, '')) <> ''
               and not coalesce(cast(src.payment_days as int) = cast(trim(concat(src.payment_days, '')) as decimal(9,6)), false)
               then concat('payment_days is not a number(3): (', trim(concat(src.payment_days, '')), ')')
           end as fault from proc_stg.supplier src) k) landed_1
cross join (select count(*) as any_rows, count(case when t.supplier_id is null then 1 end) as keyless from proc_dw.dim_supplier__new t) src
cross join (select count(*) as found, min(k.key_text) as example
  from (select coalesce(cast(t.supplier_id as string), 'NULL') as key_text
  from proc_dw.dim_supplier__new t group by t.supplier_id having count(*) > 1) k) dup;
select g.verdict from proc_dw.dim_supplier__before g;
insert into table proc_dw.dim_supplier_tmp_seal (is_rerun)
select false from proc_dw.dim_supplier__before g where coalesce(assert_true(g.verdict = 'ok'), g.is_unsealed);
-- In a rerun, the rows that the earlier attempt replaced, updated and inserted. Otherwise none.
create temporary table proc_dw.dim_supplier__undo stored as orc as
select t.* from proc_dw.dim_supplier_tmp_undo t cross join proc_dw.dim_supplier__before b where t.scd_run = b.run and t.scd_result = b.fingerprint;

-- ==== Find the keys that change. ====
create temporary table proc_dw.dim_supplier__changes stored as orc as
-- Source: the new data.
with tmp_new as (select t.supplier_id as new_supplier_id, t.supplier_name as new_supplier_name, t.country as new_country,
         t.payment_days as new_payment_days, true as in_source from proc_dw.dim_supplier__new t),
-- The table as it was before any attempt at this run.
tmp_base as (select t.supplier_key, t.supplier_id, t.supplier_name, t.country, t.payment_days, t.eff_date, t.exp_date, t.row_status
  from proc_dw.dim_supplier t left join proc_dw.dim_supplier__undo u on t.supplier_key = u.supplier_key and u.scd_row <> 'replaced'
  where u.scd_row is null and hash(u.scd_row) is not null
  union all select t.supplier_key, t.supplier_id, t.supplier_name, t.country, t.payment_days, t.eff_date, t.exp_date, t.row_status
  from proc_dw.dim_supplier__undo t where t.scd_row = 'replaced'),
-- Lookup: the current rows.
tmp_self1 as (select t.supplier_key as old_supplier_key, t.supplier_id as old_supplier_id, t.supplier_name as old_supplier_name, t.country as old_country,
         t.payment_days as old_payment_days, t.eff_date as old_eff_date, t.exp_date as old_exp_date, t.row_status as old_row_status, true as in_table
  from tmp_base t where t.row_status = 'CURRENT'),
-- Lookup and compare: each source row beside the current row of its key, and the action to take. Legacy: INSERT at load_suppliers.sql:7,
-- UPDATE at load_suppliers.sql:18
tmp_main as (select n.*, o.*,
         case
           when o.in_table is null then 'new'
           when n.in_source is null then 'delete'
           when not (n.new_supplier_name <=> o.old_supplier_name)
             or not (n.new_country <=> o.old_country)
             or not (n.new_payment_days <=> o.old_payment_days)
             then 'change'
           else 'keep'
         end as action
  from tmp_new n full outer join tmp_self1 o on n.new_supplier_id <=> o.old_supplier_id
  where hash(n.in_source) is not null and hash(o.in_table) is not null)
select m.* from tmp_main m where m.action in ('new', 'change', 'delete');

-- ==== Work out the rows that are replaced, updated and inserted. ====
create temporary table proc_dw.dim_supplier__delta stored as parquet as
-- Compare: the keys whose current row ends tonight. Legacy: INSERT at load_suppliers.sql:7
with tmp_change as (select m.* from proc_dw.dim_supplier__changes m where m.action in ('change', 'delete')),
-- Update: the rows that are closed tonight. Legacy: UPDATE at load_suppliers.sql:18
tmp_change_update as (select c.old_supplier_key as supplier_key, c.old_supplier_id as supplier_id, c.old_supplier_name as supplier_name,
         c.old_country as country, c.old_payment_days as payment_days, c.old_eff_date as eff_date, ${closed_exp_date} as exp_date, 'EXPIRED' as row_status,
         'updated' as scd_row from tmp_change c),
-- Compare: the new keys. Legacy: INSERT at load_suppliers.sql:23
tmp_exists_no as (select m.* from proc_dw.dim_supplier__changes m where m.action = 'new'),
-- Insert: the first version of each new key. Generated keys continue from the highest in the table.
tmp_exists_no_ins as (select cast(b.highest_key + row_number() over (order by e.new_supplier_id nulls first) as bigint) as supplier_key,
         e.new_supplier_id as supplier_id, e.new_supplier_name as supplier_name, e.new_country as country, e.new_payment_days as payment_days,
         ${new_eff_date} as eff_date, ${open_end} as exp_date, 'CURRENT' as row_status, 'inserted' as scd_row
  from tmp_exists_no e cross join proc_dw.dim_supplier__before b),
-- Insert: the successors of the closed rows. Their generated keys follow those of the new keys.
tmp_change_ins as (select cast(b.highest_key + (e.key_count + row_number() over (order by c.old_supplier_id nulls first)) as bigint) as supplier_key,
         c.new_supplier_id as supplier_id, c.new_supplier_name as supplier_name, c.new_country as country, c.new_payment_days as payment_days,
         ${new_eff_date} as eff_date, ${open_end} as exp_date, 'CURRENT' as row_status, 'inserted' as scd_row
  from tmp_change c cross join proc_dw.dim_supplier__before b cross join (select count(*) as key_count from tmp_exists_no x) e where c.action = 'change')
select t.*, hash(cast(t.eff_date as string), cast(t.exp_date as string)) as scd_times
from (select t.* from tmp_change_update t
  union all select t.* from tmp_exists_no_ins t
  union all select t.* from tmp_change_ins t
  union all select m.old_supplier_key, m.old_supplier_id, m.old_supplier_name, m.old_country, m.old_payment_days, m.old_eff_date, m.old_exp_date,
         m.old_row_status, 'replaced' from proc_dw.dim_supplier__changes m where m.action in ('change', 'delete')) t;

-- ==== Build the result in proc_dw.dim_supplier_tmp. ====
with tmp_base as (select t.supplier_key, t.supplier_id, t.supplier_name, t.country, t.payment_days, t.eff_date, t.exp_date, t.row_status
  from proc_dw.dim_supplier t left join proc_dw.dim_supplier__undo u on t.supplier_key = u.supplier_key and u.scd_row <> 'replaced'
  where u.scd_row is null and hash(u.scd_row) is not null
  union all select t.supplier_key, t.supplier_id, t.supplier_name, t.country, t.payment_days, t.eff_date, t.exp_date, t.row_status
  from proc_dw.dim_supplier__undo t where t.scd_row = 'replaced'),
-- Update: the rows that stay as they are. Legacy: UPDATE at load_suppliers.sql:18
tmp_his as (select t.* from tmp_base t left join proc_dw.dim_supplier__delta u on t.supplier_key = u.supplier_key and u.scd_row = 'replaced'
  where u.scd_row is null and hash(u.scd_row) is not null)
insert overwrite table proc_dw.dim_supplier_tmp
select t.* from tmp_his t
union all select t.supplier_key, t.supplier_id, t.supplier_name, t.country, t.payment_days, t.eff_date, t.exp_date, t.row_status
from proc_dw.dim_supplier__delta t where t.scd_row <> 'replaced';

-- ==== Guards on the result. proc_dw.dim_supplier has not been changed yet. ====
create temporary table proc_dw.dim_supplier__after stored as orc as
select case
         when delta.null_starts > 0 then concat('STOP null-start: ', delta.null_starts, ' new rows have no eff_date. Mend the source.')
         when delta.inexact is not null
           then concat('STOP inexact-time: in the time zone of the server, Parquet would alter a date or time of (', delta.inexact, ').')
         when twice_current.found > 0
           then concat('STOP two-current-rows: ', twice_current.found, ' keys would have several, such as (', twice_current.example, '). Run check.hql.')
         when bad_keys.found > 0
           then concat('STOP duplicate-surrogate-key: supplier_key would be repeated or NULL, as in (', bad_keys.example, '). Run check.hql.')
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
from proc_dw.dim_supplier__before tbl
cross join (select count(*) as row_count, concat(count(*), '/',
           coalesce(sum(hash(t.supplier_key, t.supplier_id, t.supplier_name, t.country, t.payment_days, t.eff_date, t.exp_date, t.row_status)), 0))
         as fingerprint from proc_dw.dim_supplier_tmp t) staged
cross join (select count(*) as row_count, count(case when t.scd_row = 'inserted' then 1 end) as inserted,
         count(case when t.scd_row = 'inserted' and t.eff_date is null then 1 end) as null_starts,
         min(if(t.scd_row <> 'replaced' and hash(cast(t.eff_date as string), cast(t.exp_date as string)) <> t.scd_times,
           coalesce(cast(t.supplier_id as string), 'NULL'), null)) as inexact from proc_dw.dim_supplier__delta t) delta
cross join (select count(case when m.action = 'new' then 1 end) as new_keys, count(case when m.action = 'change' then 1 end) as changed,
         count(case when m.action = 'delete' then 1 end) as deleted, count(case when m.action = 'delete' and m.in_source is null then 1 end) as absent
  from proc_dw.dim_supplier__changes m) acted
cross join (select count(*) as rows_read from proc_dw.dim_supplier__new t) src
cross join (select count(*) as found, min(k.key_text) as example
  from (select coalesce(cast(t.supplier_id as string), 'NULL') as key_text
    from proc_dw.dim_supplier_tmp t where t.row_status = 'CURRENT' group by t.supplier_id having count(*) > 1) k) twice_current
cross join (select count(*) as found, min(k.key_text) as example
  from (select coalesce(cast(t.supplier_key as string), 'NULL') as key_text
    from proc_dw.dim_supplier_tmp t cross join proc_dw.dim_supplier__before b
    where not coalesce(b.was_checked and t.supplier_key >= 0 and t.supplier_key <= b.highest_key, false) group by t.supplier_key
    having count(*) > 1 or t.supplier_key is null) k) bad_keys;
select g.verdict from proc_dw.dim_supplier__after g;
-- Stop here unless the verdict is ok. The seal records that the tmp table is whole, and may be published.
insert overwrite table proc_dw.dim_supplier_tmp_undo
select t.supplier_key, t.supplier_id, t.supplier_name, t.country, t.payment_days, t.eff_date, t.exp_date, t.row_status, t.scd_row, b.run,
       b.fingerprint_after, b.kept_rows, b.current_rows, b.highest_key
from proc_dw.dim_supplier__after b left join proc_dw.dim_supplier__delta t on true where coalesce(assert_true(b.verdict = 'ok'), not b.was_loaded)
union all select t.* from proc_dw.dim_supplier_tmp_undo t cross join proc_dw.dim_supplier__after b
where t.scd_run = b.run and t.scd_result = b.fingerprint_before and b.fingerprint_before <> b.fingerprint_after;
insert overwrite table proc_dw.dim_supplier_tmp_seal
select g.run, g.rows_before, g.fingerprint_before, g.rows_after, g.fingerprint_after, g.was_loaded, null
from proc_dw.dim_supplier__after g where coalesce(assert_true(g.verdict = 'ok'), true);

-- ==== Publish. If it dies, run publish.hql. ====
reset hive.stats.column.autogather;
insert overwrite table proc_dw.dim_supplier
select t.supplier_key, t.supplier_id, t.supplier_name, t.country, t.payment_days, t.eff_date, t.exp_date, t.row_status
from proc_dw.dim_supplier_tmp t;
insert into table proc_dw.dim_supplier_tmp_runs
select g.run, current_timestamp(), g.rows_read, g.new_keys, g.changed, g.deleted, g.closed, g.overwritten, g.unchanged, null
from proc_dw.dim_supplier__after g;
select concat('LOADED rows_read ', g.rows_read, ', new_keys ', g.new_keys, ', changed ', g.changed, ', deleted ', g.deleted, ', closed ', g.closed,
         ', overwritten ', g.overwritten, ', unchanged ', g.unchanged) as record from proc_dw.dim_supplier__after g;
drop table if exists proc_dw.dim_supplier__new; drop table if exists proc_dw.dim_supplier__before; drop table if exists proc_dw.dim_supplier__undo;
drop table if exists proc_dw.dim_supplier__changes; drop table if exists proc_dw.dim_supplier__delta; drop table if exists proc_dw.dim_supplier__after;
