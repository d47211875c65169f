-- The nightly SCD type 2 load of club.member_dim. Run ddl.hql once before the first.
-- Written by scd2hive from load_members.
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
set hivevar:open_end=cast(null as timestamp);
set hivevar:run_time=cast('${hivevar:run_ts}' as timestamp);
set hivevar:run_id=cast(${run_time} as string);
set hivevar:new_valid_from=cast(cast(${run_time} as date) as timestamp);
-- The rows that the last run changed, for a rerun, and a record of every run.
create table if not exists club.member_dim_tmp_undo stored as parquet tblproperties ('transactional' = 'false') as
select t.member_key, t.member_no, t.plan_code, t.home_branch, t.phone, t.version_no, t.valid_from, t.valid_until, t.current_yn,
       cast(null as string) as scd_row, cast(null as string) as scd_run, cast(null as string) as scd_result, cast(null as bigint) as scd_kept_rows,
       cast(null as bigint) as scd_current_rows, cast(null as decimal(38,0)) as scd_highest_key from club.member_dim t where false;
create table if not exists club.member_dim_tmp_runs (run string, finished_at timestamp, rows_read bigint, new_keys bigint, changed bigint, deleted bigint,
  closed bigint, overwritten bigint, unchanged bigint, previous_rows bigint) stored as parquet tblproperties ('transactional' = 'false');

-- The source, evaluated once. Legacy: FOR at load_members.sql:12
create temporary table club.member_dim__new stored as orc as
select cast(src.member_no as int)              as member_no,
       nullif(concat(src.plan_code, ''), '')   as plan_code,
       nullif(concat(src.home_branch, ''), '') as home_branch,
       nullif(concat(src.phone, ''), '')       as phone
from club.member_extract src;

-- ==== Guards on the hivevars, the table and the source. Nothing has been changed yet. ====
-- The checks read the facts below them: tbl is the table, staged the tmp table, seal and runs the earlier runs, and the rest the source.
-- Hive writes by position. The probe puts a row of numbered values under the real columns, to see where each name is.
create temporary table club.member_dim__before stored as orc as
with tmp_markers as (select 1, 2, '3', '4', '5', 6, cast('2000-01-07' as timestamp), cast('2000-01-08' as timestamp), '9')
select case
         when not ('${hivevar:run_ts}' rlike '^[0-9]{4}-[0-9]{2}-[0-9]{2}( [0-9]{2}:[0-9]{2}:[0-9]{2}([.][0-9]{1,9})?)?$')
           or coalesce(instr(${run_id}, substr('${hivevar:run_ts}', 1, 19)), 0) <> 1
           then 'STOP bad-hivevar: run_ts is not set or not well formed. Pass --hivevar run_ts=YYYY-MM-DD[ HH:MM:SS]'
         when staged.any_rows > 0 and tbl.fingerprint <> seal.fingerprint_after
           and if(tbl.row_count > 0 and tbl.fingerprint = seal.fingerprint_before, seal.run <> ${run_id},
             tbl.row_count <> seal.rows_after and tbl.row_count < greatest(seal.rows_before, seal.rows_after))
           then concat('STOP unfinished-publish: club.member_dim has ', tbl.row_count, ' rows, but the run of ', seal.run, ' made ', seal.rows_after,
             '. Run publish.hql. Only if you changed the rows on purpose, empty club.member_dim_tmp_seal instead.')
         when probe.tables_in_order <> 3 then 'STOP column-order: club.member_dim or a copy has another column order than ddl.hql. See the runbook.'
         when staged.any_rows > 0 and seal.row_count + runs.row_count = 0
           then 'STOP foreign-table: club.member_dim_tmp has rows that no load wrote. Choose another tmp_table, or empty it.'
         when tbl.row_count = 0 and lower('${hivevar:first_load}') <> 'true'
           then 'STOP empty-table: club.member_dim is empty. Import or restore its history, or pass --hivevar first_load=true if it has none.'
         when tbl.kept_rows > 0 and tbl.current_rows = 0
           then 'STOP no-current-rows: no row of club.member_dim is current. See whether the import kept the open end and the flag.'
         when tbl.newest_start > ${new_valid_from}
           then concat('STOP backdated-run: a version starts on ', tbl.newest_start, ', later than those of this run. Check the hivevars.')
         when tbl.row_count = seal.rows_after and substr(seal.run, 1, 10) > substr('${hivevar:run_ts}', 1, 10)
           then concat('STOP backdated-run: the table was last loaded for ', seal.run, ', a later day than this run. Check the hivevars.')
         when landed_1.found > 0
           then concat('STOP source-values: ', landed_1.found, ' rows of club.member_extract hold a bad value. In one, ', landed_1.example,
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
             coalesce(sum(hash(t.member_key, t.member_no, t.plan_code, t.home_branch, t.phone, t.version_no, t.valid_from, t.valid_until, t.current_yn)),
               0)) as fingerprint, count(*) as kept_rows, count(case when t.current_yn = 'Y' then 1 end) as current_rows,
           cast(greatest(coalesce(max(t.member_key), 0), 0) as decimal(38,0)) as highest_key,
           max(case when t.current_yn = 'Y' then t.valid_from end) as newest_start from club.member_dim t) m
  left join (select distinct t.scd_result as result, t.scd_kept_rows as kept_rows, t.scd_current_rows as current_rows, t.scd_highest_key as highest_key
    from club.member_dim_tmp_undo t where t.scd_run = ${run_id}) u on u.result = m.fingerprint) tbl
cross join (select max(s.run) as run, max(s.rows_before) as rows_before, max(s.fingerprint_before) as fingerprint_before, max(s.rows_after) as rows_after,
         max(s.fingerprint_after) as fingerprint_after, max(s.is_rerun) as is_rerun, count(*) as row_count from club.member_dim_tmp_seal s) seal
cross join (select count(*) as any_rows from (select 1 as one from club.member_dim_tmp t limit 1) k) staged
cross join (select count(*) as tables_in_order
  from (select t.member_key, t.member_no, t.plan_code, t.home_branch, t.phone, t.version_no, t.valid_from, t.valid_until, t.current_yn
    from (select t.* from club.member_dim t where false union all select m.* from tmp_markers m) t
    union all select t.member_key, t.member_no, t.plan_code, t.home_branch, t.phone, t.version_no, t.valid_from, t.valid_until, t.current_yn
    from (select t.* from club.member_dim_tmp t where false union all select m.* from tmp_markers m) t
    union all select t.member_key, t.member_no, t.plan_code, t.home_branch, t.phone, t.version_no, t.valid_from, t.valid_until, t.current_yn
    from (select t.* from club.member_dim_tmp_undo t where false
      union all select m.*, null as n1, null as n2, null as n3, null as n4, null as n5, null as n6 from tmp_markers m) t) t
  where t.member_key <=> 1 and t.member_no <=> 2 and t.plan_code <=> '3' and t.home_branch <=> '4' and t.phone <=> '5' and t.version_no <=> 6
    and t.valid_from <=> cast('2000-01-07' as timestamp) and t.valid_until <=> cast('2000-01-08' as timestamp) and t.current_yn <=> '9') probe
cross join (select count(*) as row_count, max(case when r.run = ${run_id} then r.rows_read end) as rows_read from club.member_dim_tmp_runs r) runs
cross join (select count(k.fault) as found, min(k.fault) as example
  from (select case
             when trim(concat(src.member_no, '')) <> ''
               and not coalesce(cast(src.member_no as int) = cast(trim(concat(src.member_no, '')) as decimal(15,6)), false)
               then concat('member_no is not a number(9): (', trim(concat(src.member_no, '')), ')')
             when length(rtrim(cast(src.plan_code as string))) > 10
               then concat('plan_code is too long for a varchar(10): (', cast(src.plan_code as string), ')')
             when length(rtrim(cast(src.home_branch as string))) > 30
               then concat('home_branch is too long for a varchar(30): (', cast(src.home_branch as string), ')')
             when length(rtrim(cast(src.phone as string))) > 20 then concat('phone is too long for a varchar(20): (', cast(src.phone as string), ')')
           end as fault from club.member_extract src) k) landed_1
cross join (select count(*) as any_rows, count(case when t.member_no is null then 1 end) as keyless from club.member_dim__new t) src
cross join (select count(*) as found, min(k.key_text) as example
  from (select coalesce(cast(t.member_no as string), 'NULL') as key_text from club.member_dim__new t group by t.member_no having count(*) > 1) k) dup;
select g.verdict from club.member_dim__before g;
insert into table club.member_dim_tmp_seal (is_rerun)
select false from club.member_dim__before g where coalesce(assert_true(g.verdict = 'ok'), g.is_unsealed);
-- In a rerun, the rows that the earlier attempt replaced, updated and inserted. Otherwise none.
create temporary table club.member_dim__undo stored as orc as
select t.* from club.member_dim_tmp_undo t cross join club.member_dim__before b where t.scd_run = b.run and t.scd_result = b.fingerprint;

-- ==== Find the keys that change. ====
create temporary table club.member_dim__changes stored as orc as
-- Source: the new data.
with tmp_new as (select t.member_no as new_member_no, t.plan_code as new_plan_code, t.home_branch as new_home_branch, t.phone as new_phone,
         true as in_source from club.member_dim__new t),
-- The table as it was before any attempt at this run.
tmp_base as (select t.member_key, t.member_no, t.plan_code, t.home_branch, t.phone, t.version_no, t.valid_from, t.valid_until, t.current_yn
  from club.member_dim t left join club.member_dim__undo u on t.member_key = u.member_key and u.scd_row <> 'replaced'
  where u.scd_row is null and hash(u.scd_row) is not null
  union all select t.member_key, t.member_no, t.plan_code, t.home_branch, t.phone, t.version_no, t.valid_from, t.valid_until, t.current_yn
  from club.member_dim__undo t where t.scd_row = 'replaced'),
-- Lookup: the current rows. Legacy: SELECT at load_members.sql:14
tmp_self1 as (select t.member_key as old_member_key, t.member_no as old_member_no, t.plan_code as old_plan_code, t.home_branch as old_home_branch,
         t.phone as old_phone, t.version_no as old_version_no, t.valid_from as old_valid_from, t.valid_until as old_valid_until,
         t.current_yn as old_current_yn, true as in_table from tmp_base t where t.current_yn = 'Y'),
-- Lookup and compare: each source row beside the current row of its key, and the action to take. Legacy: SELECT at load_members.sql:14, IF at
-- load_members.sql:37
tmp_main as (select n.*, o.*,
         n.in_source is not null and o.in_table is not null and coalesce(n.new_phone, '-') <> coalesce(o.old_phone, '-') as overwrite_1,
         case
           when o.in_table is null then 'new'
           when coalesce(n.new_plan_code, '-') <> coalesce(o.old_plan_code, '-') or coalesce(n.new_home_branch, '-') <> coalesce(o.old_home_branch, '-')
             then 'change'
           else 'keep'
         end as action
  from tmp_new n left join tmp_self1 o on n.new_member_no <=> o.old_member_no where hash(o.in_table) is not null)
select m.*
from (select m.*, m.action = 'keep' and m.overwrite_1 and not (m.new_phone <=> m.old_phone) as is_overwritten from tmp_main m) m
where m.action in ('new', 'change') or m.is_overwritten or m.overwrite_1;

-- ==== Work out the rows that are replaced, updated and inserted. ====
create temporary table club.member_dim__delta stored as parquet as
-- Compare: the keys whose current row ends tonight. Legacy: IF at load_members.sql:37
with tmp_change as (select m.* from club.member_dim__changes m where m.action = 'change'),
-- Update: the rows that are closed tonight. Legacy: UPDATE at load_members.sql:39
tmp_change_update as (select c.old_member_key as member_key, c.old_member_no as member_no, c.old_plan_code as plan_code, c.old_home_branch as home_branch,
         case when c.overwrite_1 then c.new_phone else c.old_phone end as phone, c.old_version_no as version_no, c.old_valid_from as valid_from,
         ${new_valid_from} as valid_until, 'N' as current_yn, 'updated' as scd_row from tmp_change c),
-- Compare: the new keys. Legacy: INSERT at load_members.sql:26
tmp_exists_no as (select m.* from club.member_dim__changes m where m.action = 'new'),
-- Insert: the first version of each new key. Generated keys continue from the highest in the table.
tmp_exists_no_ins as (select cast(b.highest_key + row_number() over (order by e.new_member_no nulls first) as bigint) as member_key,
         e.new_member_no as member_no, e.new_plan_code as plan_code, e.new_home_branch as home_branch, e.new_phone as phone, 1 as version_no,
         ${new_valid_from} as valid_from, ${open_end} as valid_until, 'Y' as current_yn, 'inserted' as scd_row
  from tmp_exists_no e cross join club.member_dim__before b),
-- Insert: the successors of the closed rows. Their generated keys follow those of the new keys. Legacy: INSERT at load_members.sql:44
tmp_change_ins as (select cast(b.highest_key + (e.key_count + row_number() over (order by c.old_member_no nulls first)) as bigint) as member_key,
         c.new_member_no as member_no, c.new_plan_code as plan_code, c.new_home_branch as home_branch, c.new_phone as phone,
         cast(c.old_version_no + 1 as int) as version_no, ${new_valid_from} as valid_from, ${open_end} as valid_until, 'Y' as current_yn,
         'inserted' as scd_row
  from tmp_change c cross join club.member_dim__before b cross join (select count(*) as key_count from tmp_exists_no x) e),
-- Overwrite: the current rows that change in place. Legacy: UPDATE at load_members.sql:32
tmp_overwrite as (select m.old_member_key as member_key, m.old_member_no as member_no, m.old_plan_code as plan_code, m.old_home_branch as home_branch,
         case when m.overwrite_1 then m.new_phone else m.old_phone end as phone, m.old_version_no as version_no, m.old_valid_from as valid_from,
         m.old_valid_until as valid_until, m.old_current_yn as current_yn, 'updated' as scd_row
  from club.member_dim__changes m where m.is_overwritten),
-- The table as it was before any attempt at this run.
tmp_base as (select t.member_key, t.member_no, t.plan_code, t.home_branch, t.phone, t.version_no, t.valid_from, t.valid_until, t.current_yn
  from club.member_dim t left join club.member_dim__undo u on t.member_key = u.member_key and u.scd_row <> 'replaced'
  where u.scd_row is null and hash(u.scd_row) is not null
  union all select t.member_key, t.member_no, t.plan_code, t.home_branch, t.phone, t.version_no, t.valid_from, t.valid_until, t.current_yn
  from club.member_dim__undo t where t.scd_row = 'replaced'),
-- Overwrite: the closed rows in which the job changes a column.
tmp_his_update as (select o.*, n.new_member_no, n.new_plan_code, n.new_home_branch, n.new_phone, n.in_source, n.overwrite_1, n.action
  from (select t.member_key as old_member_key, t.member_no as old_member_no, t.plan_code as old_plan_code, t.home_branch as old_home_branch,
           t.phone as old_phone, t.version_no as old_version_no, t.valid_from as old_valid_from, t.valid_until as old_valid_until,
           t.current_yn as old_current_yn from tmp_base t where not coalesce(t.current_yn = 'Y', false)) o
  join (select m.new_member_no, m.new_plan_code, m.new_home_branch, m.new_phone, m.in_source, m.overwrite_1, m.action
    from club.member_dim__changes m where m.overwrite_1) n on n.new_member_no <=> o.old_member_no
  where n.overwrite_1 and not (n.new_phone <=> o.old_phone))
select t.*, hash(cast(t.valid_from as string), cast(t.valid_until as string)) as scd_times
from (select t.* from tmp_change_update t
  union all select t.* from tmp_exists_no_ins t
  union all select t.* from tmp_change_ins t
  union all select t.* from tmp_overwrite t
  union all select m.old_member_key, m.old_member_no, m.old_plan_code, m.old_home_branch, m.old_phone, m.old_version_no, m.old_valid_from,
         m.old_valid_until, m.old_current_yn, 'replaced' from club.member_dim__changes m where m.action = 'change' or m.is_overwritten
  union all select m.old_member_key as member_key, m.old_member_no as member_no, m.old_plan_code as plan_code, m.old_home_branch as home_branch,
         case when m.overwrite_1 then m.new_phone else m.old_phone end as phone, m.old_version_no as version_no, m.old_valid_from as valid_from,
         m.old_valid_until as valid_until, m.old_current_yn as current_yn, 'updated' as scd_row from tmp_his_update m
  union all select m.old_member_key, m.old_member_no, m.old_plan_code, m.old_home_branch, m.old_phone, m.old_version_no, m.old_valid_from,
         m.old_valid_until, m.old_current_yn, 'replaced' from tmp_his_update m) t;

-- ==== Build the result in club.member_dim_tmp. ====
with tmp_base as (select t.member_key, t.member_no, t.plan_code, t.home_branch, t.phone, t.version_no, t.valid_from, t.valid_until, t.current_yn
  from club.member_dim t left join club.member_dim__undo u on t.member_key = u.member_key and u.scd_row <> 'replaced'
  where u.scd_row is null and hash(u.scd_row) is not null
  union all select t.member_key, t.member_no, t.plan_code, t.home_branch, t.phone, t.version_no, t.valid_from, t.valid_until, t.current_yn
  from club.member_dim__undo t where t.scd_row = 'replaced'),
-- Update: the rows that stay as they are. Legacy: UPDATE at load_members.sql:39
tmp_his as (select t.* from tmp_base t left join club.member_dim__delta u on t.member_key = u.member_key and u.scd_row = 'replaced'
  where u.scd_row is null and hash(u.scd_row) is not null)
insert overwrite table club.member_dim_tmp
select t.* from tmp_his t
union all select t.member_key, t.member_no, t.plan_code, t.home_branch, t.phone, t.version_no, t.valid_from, t.valid_until, t.current_yn
from club.member_dim__delta t where t.scd_row <> 'replaced';

-- ==== Guards on the result. club.member_dim has not been changed yet. ====
create temporary table club.member_dim__after stored as orc as
select case
         when delta.null_starts > 0 then concat('STOP null-start: ', delta.null_starts, ' new rows have no valid_from. Mend the source.')
         when delta.inexact is not null
           then concat('STOP inexact-time: in the time zone of the server, Parquet would alter a date or time of (', delta.inexact, ').')
         when twice_current.found > 0
           then concat('STOP two-current-rows: ', twice_current.found, ' keys would have several, such as (', twice_current.example, '). Run check.hql.')
         when bad_keys.found > 0
           then concat('STOP duplicate-surrogate-key: member_key would be repeated or NULL, as in (', bad_keys.example, '). Run check.hql.')
         when staged.row_count <> tbl.kept_rows + delta.inserted
           then concat('STOP history-shrinks: the result has ', staged.row_count, ' rows, not ', tbl.kept_rows + delta.inserted, '. Run again.')
         when tbl.current_rows > 1000 and acted.changed > 0.5 * tbl.current_rows
           then concat('STOP close-share: ', acted.changed, ' of the ', tbl.current_rows, ' current rows would close. Is the extract whole?')
         when coalesce(tbl.was_sealed, false) and not tbl.is_rerun and delta.row_count > 0
           then 'STOP repeated-run: this run was loaded before, and can no longer be taken back. Load the changes with a later run_ts.'
         else 'ok'
       end as verdict, tbl.run, tbl.row_count as rows_before, tbl.fingerprint as fingerprint_before, staged.row_count as rows_after,
       staged.fingerprint as fingerprint_after, coalesce(tbl.was_sealed, false) and not tbl.is_rerun as was_loaded, tbl.kept_rows, tbl.current_rows,
       tbl.highest_key, src.rows_read, acted.new_keys, acted.changed, 0 as deleted, acted.changed as closed, acted.overwritten,
       src.rows_read - acted.new_keys - acted.changed - acted.overwritten as unchanged
from club.member_dim__before tbl
cross join (select count(*) as row_count, concat(count(*), '/',
           coalesce(sum(hash(t.member_key, t.member_no, t.plan_code, t.home_branch, t.phone, t.version_no, t.valid_from, t.valid_until, t.current_yn)), 0))
         as fingerprint from club.member_dim_tmp t) staged
cross join (select count(*) as row_count, count(case when t.scd_row = 'inserted' then 1 end) as inserted,
         count(case when t.scd_row = 'inserted' and t.valid_from is null then 1 end) as null_starts,
         min(if(t.scd_row <> 'replaced' and hash(cast(t.valid_from as string), cast(t.valid_until as string)) <> t.scd_times,
           coalesce(cast(t.member_no as string), 'NULL'), null)) as inexact from club.member_dim__delta t) delta
cross join (select count(case when m.action = 'new' then 1 end) as new_keys, count(case when m.action = 'change' then 1 end) as changed,
         count(case when m.is_overwritten then 1 end) as overwritten from club.member_dim__changes m) acted
cross join (select count(*) as rows_read from club.member_dim__new t) src
cross join (select count(*) as found, min(k.key_text) as example
  from (select coalesce(cast(t.member_no as string), 'NULL') as key_text
    from club.member_dim_tmp t where t.current_yn = 'Y' group by t.member_no having count(*) > 1) k) twice_current
cross join (select count(*) as found, min(k.key_text) as example
  from (select coalesce(cast(t.member_key as string), 'NULL') as key_text from club.member_dim_tmp t cross join club.member_dim__before b
    where not coalesce(b.was_checked and t.member_key >= 0 and t.member_key <= b.highest_key, false) group by t.member_key
    having count(*) > 1 or t.member_key is null) k) bad_keys;
select g.verdict from club.member_dim__after g;
-- Stop here unless the verdict is ok. The seal records that the tmp table is whole, and may be published.
insert overwrite table club.member_dim_tmp_undo
select t.member_key, t.member_no, t.plan_code, t.home_branch, t.phone, t.version_no, t.valid_from, t.valid_until, t.current_yn, t.scd_row, b.run,
       b.fingerprint_after, b.kept_rows, b.current_rows, b.highest_key
from club.member_dim__after b left join club.member_dim__delta t on true where coalesce(assert_true(b.verdict = 'ok'), not b.was_loaded)
union all select t.* from club.member_dim_tmp_undo t cross join club.member_dim__after b
where t.scd_run = b.run and t.scd_result = b.fingerprint_before and b.fingerprint_before <> b.fingerprint_after;
insert overwrite table club.member_dim_tmp_seal
select g.run, g.rows_before, g.fingerprint_before, g.rows_after, g.fingerprint_after, g.was_loaded, null
from club.member_dim__after g where coalesce(assert_true(g.verdict = 'ok'), true);

-- ==== Publish. If it dies, run publish.hql. ====
reset hive.stats.column.autogather;
insert overwrite table club.member_dim
select t.member_key, t.member_no, t.plan_code, t.home_branch, t.phone, t.version_no, t.valid_from, t.valid_until, t.current_yn
from club.member_dim_tmp t;
insert into table club.member_dim_tmp_runs
select g.run, current_timestamp(), g.rows_read, g.new_keys, g.changed, g.deleted, g.closed, g.overwritten, g.unchanged, null
from club.member_dim__after g;
select concat('LOADED rows_read ', g.rows_read, ', new_keys ', g.new_keys, ', changed ', g.changed, ', deleted ', g.deleted, ', closed ', g.closed,
         ', overwritten ', g.overwritten, ', unchanged ', g.unchanged) as record from club.member_dim__after g;
drop table if exists club.member_dim__new; drop table if exists club.member_dim__before; drop table if exists club.member_dim__undo;
drop table if exists club.member_dim__changes; drop table if exists club.member_dim__delta; drop table if exists club.member_dim__after;
