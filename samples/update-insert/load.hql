-- The nightly SCD type 2 load of dw.dim_customer. Run ddl.hql once before the first.
-- Written by scd2hive from load_customer.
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
set hivevar:new_start_dt=cast(cast(${run_time} as date) as timestamp);
set hivevar:closed_end_dt=cast(date_sub(cast(${run_time} as date), 1) as timestamp);
-- The rows that the last run changed, for a rerun, and a record of every run.
create table if not exists dw.dim_customer_tmp_undo stored as parquet tblproperties ('transactional' = 'false') as
select t.customer_sk, t.customer_no, t.full_name, t.city, t.tier, t.email, t.start_dt, t.end_dt, t.is_current, cast(null as string) as scd_row,
       cast(null as string) as scd_run, cast(null as string) as scd_result, cast(null as bigint) as scd_kept_rows,
       cast(null as bigint) as scd_current_rows, cast(null as decimal(38,0)) as scd_highest_key from dw.dim_customer t where false;
create table if not exists dw.dim_customer_tmp_runs (run string, finished_at timestamp, rows_read bigint, new_keys bigint, changed bigint, deleted bigint,
  closed bigint, overwritten bigint, unchanged bigint, previous_rows bigint) stored as parquet tblproperties ('transactional' = 'false');

-- The source, evaluated once. Legacy: UPDATE at load_customer.sql:6 (1. Expire the customers whose name, city or tier has changed.)
create temporary table dw.dim_customer__new stored as orc as
select cast(src.customer_no as bigint)       as customer_no,
       nullif(concat(src.full_name, ''), '') as full_name,
       case when trim(cast(src.city as string)) <> '' then trim(cast(src.city as string)) end as city,
-- Text below: ß
       nullif(concat(replace(upper(replace(cast(src.tier as string), '\u00DF', '\001')), '\001', '\u00DF')), '') as tier,
       nullif(concat(src.email, ''), '')     as email
from crm_stg.customer src
where rtrim(cast(src.is_test as string)) = 'N';

-- ==== Guards on the hivevars, the table and the source. Nothing has been changed yet. ====
-- The checks read the facts below them: tbl is the table, staged the tmp table, seal and runs the earlier runs, and the rest the source.
-- Hive writes by position. The probe puts a row of numbered values under the real columns, to see where each name is.
create temporary table dw.dim_customer__before stored as orc as
with tmp_markers as (select 1, 2, '3', '4', '5', '6', cast('2000-01-07' as timestamp), cast('2000-01-08' as timestamp), '9')
select case
         when not ('${hivevar:run_ts}' rlike '^[0-9]{4}-[0-9]{2}-[0-9]{2}( [0-9]{2}:[0-9]{2}:[0-9]{2}([.][0-9]{1,9})?)?$')
           or coalesce(instr(${run_id}, substr('${hivevar:run_ts}', 1, 19)), 0) <> 1
           then 'STOP bad-hivevar: run_ts is not set or not well formed. Pass --hivevar run_ts=YYYY-MM-DD[ HH:MM:SS]'
         when staged.any_rows > 0 and tbl.fingerprint <> seal.fingerprint_after
           and if(tbl.row_count > 0 and tbl.fingerprint = seal.fingerprint_before, seal.run <> ${run_id},
             tbl.row_count <> seal.rows_after and tbl.row_count < greatest(seal.rows_before, seal.rows_after))
           then concat('STOP unfinished-publish: dw.dim_customer has ', tbl.row_count, ' rows, but the run of ', seal.run, ' made ', seal.rows_after,
             '. Run publish.hql. Only if you changed the rows on purpose, empty dw.dim_customer_tmp_seal instead.')
         when probe.tables_in_order <> 3 then 'STOP column-order: dw.dim_customer or a copy has another column order than ddl.hql. See the runbook.'
         when staged.any_rows > 0 and seal.row_count + runs.row_count = 0
           then 'STOP foreign-table: dw.dim_customer_tmp has rows that no load wrote. Choose another tmp_table, or empty it.'
         when tbl.row_count = 0 and lower('${hivevar:first_load}') <> 'true'
           then 'STOP empty-table: dw.dim_customer is empty. Import or restore its history, or pass --hivevar first_load=true if it has none.'
         when tbl.kept_rows > 0 and tbl.current_rows = 0
           then 'STOP no-current-rows: no row of dw.dim_customer is current. See whether the import kept the open end and the flag.'
         when tbl.newest_start > ${new_start_dt}
           then concat('STOP backdated-run: a version starts on ', tbl.newest_start, ', later than those of this run. Check the hivevars.')
         when tbl.row_count = seal.rows_after and substr(seal.run, 1, 10) > substr('${hivevar:run_ts}', 1, 10)
           then concat('STOP backdated-run: the table was last loaded for ', seal.run, ', a later day than this run. Check the hivevars.')
         when landed_1.found > 0
           then concat('STOP source-values: ', landed_1.found, ' rows of crm_stg.customer hold a bad value. In one, ', landed_1.example,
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
             coalesce(sum(hash(t.customer_sk, t.customer_no, t.full_name, t.city, t.tier, t.email, t.start_dt, t.end_dt, t.is_current)), 0)) as fingerprint,
           count(*) as kept_rows, count(case when t.is_current = 'Y' then 1 end) as current_rows,
           cast(greatest(coalesce(max(t.customer_sk), 0), 0) as decimal(38,0)) as highest_key,
           max(case when t.is_current = 'Y' then t.start_dt end) as newest_start from dw.dim_customer t) m
  left join (select distinct t.scd_result as result, t.scd_kept_rows as kept_rows, t.scd_current_rows as current_rows, t.scd_highest_key as highest_key
    from dw.dim_customer_tmp_undo t where t.scd_run = ${run_id}) u on u.result = m.fingerprint) tbl
cross join (select max(s.run) as run, max(s.rows_before) as rows_before, max(s.fingerprint_before) as fingerprint_before, max(s.rows_after) as rows_after,
         max(s.fingerprint_after) as fingerprint_after, max(s.is_rerun) as is_rerun, count(*) as row_count from dw.dim_customer_tmp_seal s) seal
cross join (select count(*) as any_rows from (select 1 as one from dw.dim_customer_tmp t limit 1) k) staged
cross join (select count(*) as tables_in_order
  from (select t.customer_sk, t.customer_no, t.full_name, t.city, t.tier, t.email, t.start_dt, t.end_dt, t.is_current
    from (select t.* from dw.dim_customer t where false union all select m.* from tmp_markers m) t
    union all select t.customer_sk, t.customer_no, t.full_name, t.city, t.tier, t.email, t.start_dt, t.end_dt, t.is_current
    from (select t.* from dw.dim_customer_tmp t where false union all select m.* from tmp_markers m) t
    union all select t.customer_sk, t.customer_no, t.full_name, t.city, t.tier, t.email, t.start_dt, t.end_dt, t.is_current
    from (select t.* from dw.dim_customer_tmp_undo t where false
      union all select m.*, null as n1, null as n2, null as n3, null as n4, null as n5, null as n6 from tmp_markers m) t) t
  where t.customer_sk <=> 1 and t.customer_no <=> 2 and t.full_name <=> '3' and t.city <=> '4' and t.tier <=> '5' and t.email <=> '6'
    and t.start_dt <=> cast('2000-01-07' as timestamp) and t.end_dt <=> cast('2000-01-08' as timestamp) and t.is_current <=> '9') probe
cross join (select count(*) as row_count, max(case when r.run = ${run_id} then r.rows_read end) as rows_read from dw.dim_customer_tmp_runs r) runs
cross join (select count(k.fault) as found, min(k.fault) as example
  from (select case
             when length(rtrim(cast(src.is_test as string))) > 1 then concat('is_test is too long for a char(1): (', cast(src.is_test as string), ')')
             when trim(concat(src.customer_no, '')) <> ''
               and not coalesce(cast(src.customer_no as bigint) = cast(trim(concat(src.customer_no, '')) as decimal(16,6)), false)
               then concat('customer_no is not a number(10): (', trim(concat(src.customer_no, '')), ')')
             when length(rtrim(cast(src.full_name as string))) > 100
               then concat('full_name is too long for a varchar(100): (', cast(src.full_name as string), ')')
             when length(rtrim(cast(src.city as string))) > 60 then concat('city is too long for a varchar(60): (', cast(src.city as string), ')')
             when length(rtrim(cast(src.tier as string))) > 10 then concat('tier is too long for a varchar(10): (', cast(src.tier as string), ')')
             when length(rtrim(cast(src.email as string))) > 120 then concat('email is too long for a varchar(120): (', cast(src.email as string), ')')
           end as fault from crm_stg.customer src where rtrim(cast(src.is_test as string)) = 'N') k) landed_1
cross join (select count(*) as any_rows, count(case when t.customer_no is null then 1 end) as keyless from dw.dim_customer__new t) src
cross join (select count(*) as found, min(k.key_text) as example
  from (select coalesce(cast(t.customer_no as string), 'NULL') as key_text from dw.dim_customer__new t group by t.customer_no having count(*) > 1) k) dup;
select g.verdict from dw.dim_customer__before g;
insert into table dw.dim_customer_tmp_seal (is_rerun)
select false from dw.dim_customer__before g where coalesce(assert_true(g.verdict = 'ok'), g.is_unsealed);
-- In a rerun, the rows that the earlier attempt replaced, updated and inserted. Otherwise none.
create temporary table dw.dim_customer__undo stored as orc as
select t.* from dw.dim_customer_tmp_undo t cross join dw.dim_customer__before b where t.scd_run = b.run and t.scd_result = b.fingerprint;

-- ==== Find the keys that change. ====
create temporary table dw.dim_customer__changes stored as orc as
-- Source: the new data.
with tmp_new as (select t.customer_no as new_customer_no, t.full_name as new_full_name, t.city as new_city, t.tier as new_tier, t.email as new_email,
         true as in_source from dw.dim_customer__new t),
-- The table as it was before any attempt at this run.
tmp_base as (select t.customer_sk, t.customer_no, t.full_name, t.city, t.tier, t.email, t.start_dt, t.end_dt, t.is_current
  from dw.dim_customer t left join dw.dim_customer__undo u on t.customer_sk = u.customer_sk and u.scd_row <> 'replaced'
  where u.scd_row is null and hash(u.scd_row) is not null
  union all select t.customer_sk, t.customer_no, t.full_name, t.city, t.tier, t.email, t.start_dt, t.end_dt, t.is_current
  from dw.dim_customer__undo t where t.scd_row = 'replaced'),
-- Lookup: the current rows.
tmp_self1 as (select t.customer_sk as old_customer_sk, t.customer_no as old_customer_no, t.full_name as old_full_name, t.city as old_city,
         t.tier as old_tier, t.email as old_email, t.start_dt as old_start_dt, t.end_dt as old_end_dt, t.is_current as old_is_current, true as in_table
  from tmp_base t where t.is_current = 'Y'),
-- Lookup and compare: each source row beside the current row of its key, and the action to take.
tmp_main as (select n.*, o.*,
         case
           when o.in_table is null then 'new'
           when coalesce(n.new_full_name, '~') <> coalesce(o.old_full_name, '~')
             or coalesce(n.new_city, '~') <> coalesce(o.old_city, '~')
             or coalesce(n.new_tier, '~') <> coalesce(o.old_tier, '~')
             then 'change'
           else 'keep'
         end as action
  from tmp_new n left join tmp_self1 o on n.new_customer_no <=> o.old_customer_no where hash(o.in_table) is not null)
select m.* from tmp_main m where m.action in ('new', 'change');

-- ==== Work out the rows that are replaced, updated and inserted. ====
create temporary table dw.dim_customer__delta stored as parquet as
-- Compare: the keys whose current row ends tonight.
with tmp_change as (select m.* from dw.dim_customer__changes m where m.action = 'change'),
-- Update: the rows that are closed tonight.
tmp_change_update as (select c.old_customer_sk as customer_sk, c.old_customer_no as customer_no, c.old_full_name as full_name, c.old_city as city,
         c.old_tier as tier, c.old_email as email, c.old_start_dt as start_dt, ${closed_end_dt} as end_dt, 'N' as is_current, 'updated' as scd_row
  from tmp_change c),
-- Compare: the new keys. Legacy: INSERT at load_customer.sql:18 (2. Whoever has no current row now is either new or has just been expired.)
tmp_exists_no as (select m.* from dw.dim_customer__changes m where m.action = 'new'),
-- Insert: the first version of each new key. Generated keys continue from the highest in the table.
tmp_exists_no_ins as (select cast(b.highest_key + row_number() over (order by e.new_customer_no nulls first) as bigint) as customer_sk,
         e.new_customer_no as customer_no, e.new_full_name as full_name, e.new_city as city, e.new_tier as tier, e.new_email as email,
         ${new_start_dt} as start_dt, ${open_end} as end_dt, 'Y' as is_current, 'inserted' as scd_row
  from tmp_exists_no e cross join dw.dim_customer__before b),
-- Insert: the successors of the closed rows. Their generated keys follow those of the new keys.
tmp_change_ins as (select cast(b.highest_key + (e.key_count + row_number() over (order by c.old_customer_no nulls first)) as bigint) as customer_sk,
         c.new_customer_no as customer_no, c.new_full_name as full_name, c.new_city as city, c.new_tier as tier, c.new_email as email,
         ${new_start_dt} as start_dt, ${open_end} as end_dt, 'Y' as is_current, 'inserted' as scd_row
  from tmp_change c cross join dw.dim_customer__before b cross join (select count(*) as key_count from tmp_exists_no x) e)
select t.*, hash(cast(t.start_dt as string), cast(t.end_dt as string)) as scd_times
from (select t.* from tmp_change_update t
  union all select t.* from tmp_exists_no_ins t
  union all select t.* from tmp_change_ins t
  union all select m.old_customer_sk, m.old_customer_no, m.old_full_name, m.old_city, m.old_tier, m.old_email, m.old_start_dt, m.old_end_dt,
         m.old_is_current, 'replaced' from dw.dim_customer__changes m where m.action = 'change') t;

-- ==== Build the result in dw.dim_customer_tmp. ====
with tmp_base as (select t.customer_sk, t.customer_no, t.full_name, t.city, t.tier, t.email, t.start_dt, t.end_dt, t.is_current
  from dw.dim_customer t left join dw.dim_customer__undo u on t.customer_sk = u.customer_sk and u.scd_row <> 'replaced'
  where u.scd_row is null and hash(u.scd_row) is not null
  union all select t.customer_sk, t.customer_no, t.full_name, t.city, t.tier, t.email, t.start_dt, t.end_dt, t.is_current
  from dw.dim_customer__undo t where t.scd_row = 'replaced'),
-- Update: the rows that stay as they are. Legacy: UPDATE at load_customer.sql:6
tmp_his as (select t.* from tmp_base t left join dw.dim_customer__delta u on t.customer_sk = u.customer_sk and u.scd_row = 'replaced'
  where u.scd_row is null and hash(u.scd_row) is not null)
insert overwrite table dw.dim_customer_tmp
select t.* from tmp_his t
union all select t.customer_sk, t.customer_no, t.full_name, t.city, t.tier, t.email, t.start_dt, t.end_dt, t.is_current
from dw.dim_customer__delta t where t.scd_row <> 'replaced';

-- ==== Guards on the result. dw.dim_customer has not been changed yet. ====
create temporary table dw.dim_customer__after stored as orc as
select case
         when delta.null_starts > 0 then concat('STOP null-start: ', delta.null_starts, ' new rows have no start_dt. Mend the source.')
         when delta.inexact is not null
           then concat('STOP inexact-time: in the time zone of the server, Parquet would alter a date or time of (', delta.inexact, ').')
         when twice_current.found > 0
           then concat('STOP two-current-rows: ', twice_current.found, ' keys would have several, such as (', twice_current.example, '). Run check.hql.')
         when bad_keys.found > 0
           then concat('STOP duplicate-surrogate-key: customer_sk would be repeated or NULL, as in (', bad_keys.example, '). Run check.hql.')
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
from dw.dim_customer__before tbl
cross join (select count(*) as row_count, concat(count(*), '/',
           coalesce(sum(hash(t.customer_sk, t.customer_no, t.full_name, t.city, t.tier, t.email, t.start_dt, t.end_dt, t.is_current)), 0)) as fingerprint
  from dw.dim_customer_tmp t) staged
cross join (select count(*) as row_count, count(case when t.scd_row = 'inserted' then 1 end) as inserted,
         count(case when t.scd_row = 'inserted' and t.start_dt is null then 1 end) as null_starts,
         min(if(t.scd_row <> 'replaced' and hash(cast(t.start_dt as string), cast(t.end_dt as string)) <> t.scd_times,
           coalesce(cast(t.customer_no as string), 'NULL'), null)) as inexact from dw.dim_customer__delta t) delta
cross join (select count(case when m.action = 'new' then 1 end) as new_keys, count(case when m.action = 'change' then 1 end) as changed
  from dw.dim_customer__changes m) acted
cross join (select count(*) as rows_read from dw.dim_customer__new t) src
cross join (select count(*) as found, min(k.key_text) as example
  from (select coalesce(cast(t.customer_no as string), 'NULL') as key_text
    from dw.dim_customer_tmp t where t.is_current = 'Y' group by t.customer_no having count(*) > 1) k) twice_current
cross join (select count(*) as found, min(k.key_text) as example
  from (select coalesce(cast(t.customer_sk as string), 'NULL') as key_text from dw.dim_customer_tmp t cross join dw.dim_customer__before b
    where not coalesce(b.was_checked and t.customer_sk >= 0 and t.customer_sk <= b.highest_key, false) group by t.customer_sk
    having count(*) > 1 or t.customer_sk is null) k) bad_keys;
select g.verdict from dw.dim_customer__after g;
-- Stop here unless the verdict is ok. The seal records that the tmp table is whole, and may be published.
insert overwrite table dw.dim_customer_tmp_undo
select t.customer_sk, t.customer_no, t.full_name, t.city, t.tier, t.email, t.start_dt, t.end_dt, t.is_current, t.scd_row, b.run, b.fingerprint_after,
       b.kept_rows, b.current_rows, b.highest_key
from dw.dim_customer__after b left join dw.dim_customer__delta t on true where coalesce(assert_true(b.verdict = 'ok'), not b.was_loaded)
union all select t.* from dw.dim_customer_tmp_undo t cross join dw.dim_customer__after b
where t.scd_run = b.run and t.scd_result = b.fingerprint_before and b.fingerprint_before <> b.fingerprint_after;
insert overwrite table dw.dim_customer_tmp_seal
select g.run, g.rows_before, g.fingerprint_before, g.rows_after, g.fingerprint_after, g.was_loaded, null
from dw.dim_customer__after g where coalesce(assert_true(g.verdict = 'ok'), true);

-- ==== Publish. If it dies, run publish.hql. ====
reset hive.stats.column.autogather;
insert overwrite table dw.dim_customer
select t.customer_sk, t.customer_no, t.full_name, t.city, t.tier, t.email, t.start_dt, t.end_dt, t.is_current from dw.dim_customer_tmp t;
insert into table dw.dim_customer_tmp_runs
select g.run, current_timestamp(), g.rows_read, g.new_keys, g.changed, g.deleted, g.closed, g.overwritten, g.unchanged, null
from dw.dim_customer__after g;
select concat('LOADED rows_read ', g.rows_read, ', new_keys ', g.new_keys, ', changed ', g.changed, ', deleted ', g.deleted, ', closed ', g.closed,
         ', overwritten ', g.overwritten, ', unchanged ', g.unchanged) as record from dw.dim_customer__after g;
drop table if exists dw.dim_customer__new; drop table if exists dw.dim_customer__before; drop table if exists dw.dim_customer__undo;
drop table if exists dw.dim_customer__changes; drop table if exists dw.dim_customer__delta; drop table if exists dw.dim_customer__after;
