-- The nightly SCD type 2 load of sales.dim_price. Run ddl.hql once before the first.
-- Written by scd2hive from load_prices.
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
set hivevar:new_valid_from=cast(cast(${run_time} as date) as timestamp);
-- The rows that the last run changed, for a rerun, and a record of every run.
create table if not exists sales.dim_price_tmp_undo stored as parquet tblproperties ('transactional' = 'false') as
select t.price_key, t.sku, t.market, t.list_price, t.category, t.valid_from, t.valid_to, cast(null as string) as scd_row, cast(null as string) as scd_run,
       cast(null as string) as scd_result, cast(null as bigint) as scd_kept_rows, cast(null as bigint) as scd_current_rows,
       cast(null as decimal(38,0)) as scd_highest_key from sales.dim_price t where false;
create table if not exists sales.dim_price_tmp_runs (run string, finished_at timestamp, rows_read bigint, new_keys bigint, changed bigint, deleted bigint,
  closed bigint, overwritten bigint, unchanged bigint, previous_rows bigint) stored as parquet tblproperties ('transactional' = 'false');

-- The source, evaluated once. Legacy: INSERT at load_prices.sql:7
create temporary table sales.dim_price__new stored as orc as
select nullif(concat(src.item_code, ''), '') as sku,
       nullif(concat(src.market, ''), '')    as market,
       cast(src.net_price as decimal(10,2))  as list_price,
       nullif(concat(g.group_name, ''), '')  as category
from erp.price_list src
left join erp.item_group g on cast(g.group_id as int) = cast(src.group_id as int);

-- ==== Guards on the hivevars, the table and the source. Nothing has been changed yet. ====
-- The checks read the facts below them: tbl is the table, staged the tmp table, seal and runs the earlier runs, and the rest the source.
-- Hive writes by position. The probe puts a row of numbered values under the real columns, to see where each name is.
create temporary table sales.dim_price__before stored as orc as
with tmp_markers as (select 1, '2', '3', 4BD, '5', cast('2000-01-06' as timestamp), cast('2000-01-07' as timestamp))
select case
         when not ('${hivevar:run_ts}' rlike '^[0-9]{4}-[0-9]{2}-[0-9]{2}( [0-9]{2}:[0-9]{2}:[0-9]{2}([.][0-9]{1,9})?)?$')
           or coalesce(instr(${run_id}, substr('${hivevar:run_ts}', 1, 19)), 0) <> 1
           then 'STOP bad-hivevar: run_ts is not set or not well formed. Pass --hivevar run_ts=YYYY-MM-DD[ HH:MM:SS]'
         when staged.any_rows > 0 and tbl.fingerprint <> seal.fingerprint_after
           and if(tbl.row_count > 0 and tbl.fingerprint = seal.fingerprint_before, seal.run <> ${run_id},
             tbl.row_count <> seal.rows_after and tbl.row_count < greatest(seal.rows_before, seal.rows_after))
           then concat('STOP unfinished-publish: sales.dim_price has ', tbl.row_count, ' rows, but the run of ', seal.run, ' made ', seal.rows_after,
             '. Run publish.hql. Only if you changed the rows on purpose, empty sales.dim_price_tmp_seal instead.')
         when probe.tables_in_order <> 3 then 'STOP column-order: sales.dim_price or a copy has another column order than ddl.hql. See the runbook.'
         when staged.any_rows > 0 and seal.row_count + runs.row_count = 0
           then 'STOP foreign-table: sales.dim_price_tmp has rows that no load wrote. Choose another tmp_table, or empty it.'
         when tbl.row_count = 0 and lower('${hivevar:first_load}') <> 'true'
           then 'STOP empty-table: sales.dim_price is empty. Import or restore its history, or pass --hivevar first_load=true if it has none.'
         when tbl.kept_rows > 0 and tbl.current_rows = 0
           then 'STOP no-current-rows: no row of sales.dim_price is current. See whether the import kept the open end and the flag.'
         when tbl.newest_start > ${new_valid_from}
           then concat('STOP backdated-run: a version starts on ', tbl.newest_start, ', later than those of this run. Check the hivevars.')
         when tbl.row_count = seal.rows_after and substr(seal.run, 1, 10) > substr('${hivevar:run_ts}', 1, 10)
           then concat('STOP backdated-run: the table was last loaded for ', seal.run, ', a later day than this run. Check the hivevars.')
         when landed_1.found > 0
           then concat('STOP source-values: ', landed_1.found, ' rows of erp.price_list hold a bad value. In one, ', landed_1.example,
             '. Mend the source, or say in scd2hive.yaml how to read it.')
         when landed_2.found > 0
           then concat('STOP source-values: ', landed_2.found, ' rows of erp.item_group hold a bad value. In one, ', landed_2.example,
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
             coalesce(sum(hash(t.price_key, t.sku, t.market, t.list_price, t.category, t.valid_from, t.valid_to)), 0)) as fingerprint,
           count(*) as kept_rows, count(case when t.valid_to = ${open_end} then 1 end) as current_rows,
           cast(greatest(coalesce(max(t.price_key), 0), 0) as decimal(38,0)) as highest_key,
           max(case when t.valid_to = ${open_end} then t.valid_from end) as newest_start from sales.dim_price t) m
  left join (select distinct t.scd_result as result, t.scd_kept_rows as kept_rows, t.scd_current_rows as current_rows, t.scd_highest_key as highest_key
    from sales.dim_price_tmp_undo t where t.scd_run = ${run_id}) u on u.result = m.fingerprint) tbl
cross join (select max(s.run) as run, max(s.rows_before) as rows_before, max(s.fingerprint_before) as fingerprint_before, max(s.rows_after) as rows_after,
         max(s.fingerprint_after) as fingerprint_after, max(s.is_rerun) as is_rerun, count(*) as row_count from sales.dim_price_tmp_seal s) seal
cross join (select count(*) as any_rows from (select 1 as one from sales.dim_price_tmp t limit 1) k) staged
cross join (select count(*) as tables_in_order
  from (select t.price_key, t.sku, t.market, t.list_price, t.category, t.valid_from, t.valid_to
    from (select t.* from sales.dim_price t where false union all select m.* from tmp_markers m) t
    union all select t.price_key, t.sku, t.market, t.list_price, t.category, t.valid_from, t.valid_to
    from (select t.* from sales.dim_price_tmp t where false union all select m.* from tmp_markers m) t
    union all select t.price_key, t.sku, t.market, t.list_price, t.category, t.valid_from, t.valid_to
    from (select t.* from sales.dim_price_tmp_undo t where false
      union all select m.*, null as n1, null as n2, null as n3, null as n4, null as n5, null as n6 from tmp_markers m) t) t
  where t.price_key <=> 1 and t.sku <=> '2' and t.market <=> '3' and t.list_price <=> 4BD and t.category <=> '5'
    and t.valid_from <=> cast('2000-01-06' as timestamp) and t.valid_to <=> cast('2000-01-07' as timestamp)) probe
cross join (select count(*) as row_count, max(case when r.run = ${run_id} then r.rows_read end) as rows_read from sales.dim_price_tmp_runs r) runs
cross join (select count(k.fault) as found, min(k.fault) as example
  from (select case
             when trim(concat(src.group_id, '')) <> ''
               and not coalesce(cast(src.group_id as int) = cast(trim(concat(src.group_id, '')) as decimal(10,6)), false)
               then concat('group_id is not a number(4): (', trim(concat(src.group_id, '')), ')')
             when length(rtrim(cast(src.item_code as string))) > 20
               then concat('item_code is too long for a varchar(20): (', cast(src.item_code as string), ')')
             when length(rtrim(cast(src.market as string))) > 2 then concat('market is too long for a varchar(2): (', cast(src.market as string), ')')
             when trim(concat(src.net_price, '')) <> ''
               and not coalesce(cast(src.net_price as decimal(10,2)) = cast(trim(concat(src.net_price, '')) as decimal(16,8)), false)
               then concat('net_price is not a number(10,2): (', trim(concat(src.net_price, '')), ')')
           end as fault from erp.price_list src) k) landed_1
cross join (select count(k.fault) as found, min(k.fault) as example
  from (select case
             when trim(concat(g.group_id, '')) <> ''
               and not coalesce(cast(g.group_id as int) = cast(trim(concat(g.group_id, '')) as decimal(10,6)), false)
               then concat('group_id is not a number(4): (', trim(concat(g.group_id, '')), ')')
             when length(rtrim(cast(g.group_name as string))) > 40
               then concat('group_name is too long for a varchar(40): (', cast(g.group_name as string), ')')
           end as fault from erp.item_group g) k) landed_2
cross join (select count(*) as any_rows, count(case when t.sku is null or t.market is null then 1 end) as keyless from sales.dim_price__new t) src
cross join (select count(*) as found, min(k.key_text) as example
  from (select concat_ws(', ', coalesce(cast(t.sku as string), 'NULL'), coalesce(cast(t.market as string), 'NULL')) as key_text
    from sales.dim_price__new t group by t.sku, t.market having count(*) > 1) k) dup;
select g.verdict from sales.dim_price__before g;
insert into table sales.dim_price_tmp_seal (is_rerun)
select false from sales.dim_price__before g where coalesce(assert_true(g.verdict = 'ok'), g.is_unsealed);
-- In a rerun, the rows that the earlier attempt replaced, updated and inserted. Otherwise none.
create temporary table sales.dim_price__undo stored as orc as
select t.* from sales.dim_price_tmp_undo t cross join sales.dim_price__before b where t.scd_run = b.run and t.scd_result = b.fingerprint;

-- ==== Find the keys that change. ====
create temporary table sales.dim_price__changes stored as orc as
-- Source: the new data.
with tmp_new as (select t.sku as new_sku, t.market as new_market, t.list_price as new_list_price, t.category as new_category, true as in_source
  from sales.dim_price__new t),
-- The table as it was before any attempt at this run.
tmp_base as (select t.price_key, t.sku, t.market, t.list_price, t.category, t.valid_from, t.valid_to
  from sales.dim_price t left join sales.dim_price__undo u on t.price_key = u.price_key and u.scd_row <> 'replaced'
  where u.scd_row is null and hash(u.scd_row) is not null
  union all select t.price_key, t.sku, t.market, t.list_price, t.category, t.valid_from, t.valid_to
  from sales.dim_price__undo t where t.scd_row = 'replaced'),
-- Lookup: the current rows.
tmp_self1 as (select t.price_key as old_price_key, t.sku as old_sku, t.market as old_market, t.list_price as old_list_price, t.category as old_category,
         t.valid_from as old_valid_from, t.valid_to as old_valid_to, true as in_table from tmp_base t where t.valid_to = ${open_end}),
-- Lookup and compare: each source row beside the current row of its key, and the action to take.
tmp_main as (select n.*, o.*,
         case
           when o.in_table is null then 'new'
           when not (n.new_list_price <=> o.old_list_price) or not (n.new_category <=> o.old_category) then 'change'
           else 'keep'
         end as action
  from tmp_new n left join tmp_self1 o on n.new_sku <=> o.old_sku and n.new_market <=> o.old_market where hash(o.in_table) is not null)
select m.* from tmp_main m where m.action in ('new', 'change');

-- ==== Work out the rows that are replaced, updated and inserted. ====
create temporary table sales.dim_price__delta stored as parquet as
-- Compare: the keys whose current row ends tonight.
with tmp_change as (select m.* from sales.dim_price__changes m where m.action = 'change'),
-- Update: the rows that are closed tonight. Legacy: MERGE at load_prices.sql:29
tmp_change_update as (select c.old_price_key as price_key, c.old_sku as sku, c.old_market as market, c.old_list_price as list_price,
         c.old_category as category, c.old_valid_from as valid_from, ${new_valid_from} as valid_to, 'updated' as scd_row from tmp_change c),
-- Compare: the new keys.
tmp_exists_no as (select m.* from sales.dim_price__changes m where m.action = 'new'),
-- Insert: the first version of each new key. Generated keys continue from the highest in the table.
tmp_exists_no_ins as (select cast(b.highest_key + row_number() over (order by e.new_sku nulls first, e.new_market nulls first) as bigint) as price_key,
         e.new_sku as sku, e.new_market as market, e.new_list_price as list_price, e.new_category as category,
         cast('1900-01-01 00:00:00' as timestamp) as valid_from, ${open_end} as valid_to, 'inserted' as scd_row
  from tmp_exists_no e cross join sales.dim_price__before b),
-- Insert: the successors of the closed rows. Their generated keys follow those of the new keys.
tmp_change_ins as (select cast(b.highest_key + (e.key_count + row_number() over (order by c.old_sku nulls first, c.old_market nulls first)) as bigint)
         as price_key, c.new_sku as sku, c.new_market as market, c.new_list_price as list_price, c.new_category as category,
         ${new_valid_from} as valid_from, ${open_end} as valid_to, 'inserted' as scd_row
  from tmp_change c cross join sales.dim_price__before b cross join (select count(*) as key_count from tmp_exists_no x) e)
select t.*, hash(cast(t.valid_from as string), cast(t.valid_to as string)) as scd_times
from (select t.* from tmp_change_update t
  union all select t.* from tmp_exists_no_ins t
  union all select t.* from tmp_change_ins t
  union all select m.old_price_key, m.old_sku, m.old_market, m.old_list_price, m.old_category, m.old_valid_from, m.old_valid_to, 'replaced'
  from sales.dim_price__changes m where m.action = 'change') t;

-- ==== Build the result in sales.dim_price_tmp. ====
with tmp_base as (select t.price_key, t.sku, t.market, t.list_price, t.category, t.valid_from, t.valid_to
  from sales.dim_price t left join sales.dim_price__undo u on t.price_key = u.price_key and u.scd_row <> 'replaced'
  where u.scd_row is null and hash(u.scd_row) is not null
  union all select t.price_key, t.sku, t.market, t.list_price, t.category, t.valid_from, t.valid_to
  from sales.dim_price__undo t where t.scd_row = 'replaced'),
-- Update: the rows that stay as they are.
tmp_his as (select t.* from tmp_base t left join sales.dim_price__delta u on t.price_key = u.price_key and u.scd_row = 'replaced'
  where u.scd_row is null and hash(u.scd_row) is not null)
insert overwrite table sales.dim_price_tmp
select t.* from tmp_his t
union all select t.price_key, t.sku, t.market, t.list_price, t.category, t.valid_from, t.valid_to
from sales.dim_price__delta t where t.scd_row <> 'replaced';

-- ==== Guards on the result. sales.dim_price has not been changed yet. ====
create temporary table sales.dim_price__after stored as orc as
select case
         when delta.null_starts > 0 then concat('STOP null-start: ', delta.null_starts, ' new rows have no valid_from. Mend the source.')
         when delta.inexact is not null
           then concat('STOP inexact-time: in the time zone of the server, Parquet would alter a date or time of (', delta.inexact, ').')
         when acted.standing is not null
           then concat('STOP start-not-later: the key (', acted.standing,
             ') has changed but does not start later, which the job cannot load. To correct a night, run it again with its own run_ts.')
         when twice_current.found > 0
           then concat('STOP two-current-rows: ', twice_current.found, ' keys would have several, such as (', twice_current.example, '). Run check.hql.')
         when bad_keys.found > 0
           then concat('STOP duplicate-surrogate-key: price_key would be repeated or NULL, as in (', bad_keys.example, '). Run check.hql.')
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
from sales.dim_price__before tbl
cross join (select count(*) as row_count, concat(count(*), '/',
           coalesce(sum(hash(t.price_key, t.sku, t.market, t.list_price, t.category, t.valid_from, t.valid_to)), 0)) as fingerprint
  from sales.dim_price_tmp t) staged
cross join (select count(*) as row_count, count(case when t.scd_row = 'inserted' then 1 end) as inserted,
         count(case when t.scd_row = 'inserted' and t.valid_from is null then 1 end) as null_starts,
         min(if(t.scd_row <> 'replaced' and hash(cast(t.valid_from as string), cast(t.valid_to as string)) <> t.scd_times,
           concat_ws(', ', coalesce(cast(t.sku as string), 'NULL'), coalesce(cast(t.market as string), 'NULL')), null)) as inexact
  from sales.dim_price__delta t) delta
cross join (select count(case when m.action = 'new' then 1 end) as new_keys, count(case when m.action = 'change' then 1 end) as changed,
         min(case
           when m.action = 'change' and ${new_valid_from} <= m.old_valid_from
             then concat_ws(', ', coalesce(cast(m.old_sku as string), 'NULL'), coalesce(cast(m.old_market as string), 'NULL'))
         end) as standing from sales.dim_price__changes m) acted
cross join (select count(*) as rows_read from sales.dim_price__new t) src
cross join (select count(*) as found, min(k.key_text) as example
  from (select concat_ws(', ', coalesce(cast(t.sku as string), 'NULL'), coalesce(cast(t.market as string), 'NULL')) as key_text
    from sales.dim_price_tmp t where t.valid_to = ${open_end} group by t.sku, t.market having count(*) > 1) k) twice_current
cross join (select count(*) as found, min(k.key_text) as example
  from (select coalesce(cast(t.price_key as string), 'NULL') as key_text from sales.dim_price_tmp t cross join sales.dim_price__before b
    where not coalesce(b.was_checked and t.price_key >= 0 and t.price_key <= b.highest_key, false) group by t.price_key
    having count(*) > 1 or t.price_key is null) k) bad_keys;
select g.verdict from sales.dim_price__after g;
-- Stop here unless the verdict is ok. The seal records that the tmp table is whole, and may be published.
insert overwrite table sales.dim_price_tmp_undo
select t.price_key, t.sku, t.market, t.list_price, t.category, t.valid_from, t.valid_to, t.scd_row, b.run, b.fingerprint_after, b.kept_rows,
       b.current_rows, b.highest_key
from sales.dim_price__after b left join sales.dim_price__delta t on true where coalesce(assert_true(b.verdict = 'ok'), not b.was_loaded)
union all select t.* from sales.dim_price_tmp_undo t cross join sales.dim_price__after b
where t.scd_run = b.run and t.scd_result = b.fingerprint_before and b.fingerprint_before <> b.fingerprint_after;
insert overwrite table sales.dim_price_tmp_seal
select g.run, g.rows_before, g.fingerprint_before, g.rows_after, g.fingerprint_after, g.was_loaded, null
from sales.dim_price__after g where coalesce(assert_true(g.verdict = 'ok'), true);

-- ==== Publish. If it dies, run publish.hql. ====
reset hive.stats.column.autogather;
insert overwrite table sales.dim_price select t.price_key, t.sku, t.market, t.list_price, t.category, t.valid_from, t.valid_to
from sales.dim_price_tmp t;
insert into table sales.dim_price_tmp_runs
select g.run, current_timestamp(), g.rows_read, g.new_keys, g.changed, g.deleted, g.closed, g.overwritten, g.unchanged, null
from sales.dim_price__after g;
select concat('LOADED rows_read ', g.rows_read, ', new_keys ', g.new_keys, ', changed ', g.changed, ', deleted ', g.deleted, ', closed ', g.closed,
         ', overwritten ', g.overwritten, ', unchanged ', g.unchanged) as record from sales.dim_price__after g;
drop table if exists sales.dim_price__new; drop table if exists sales.dim_price__before; drop table if exists sales.dim_price__undo;
drop table if exists sales.dim_price__changes; drop table if exists sales.dim_price__delta; drop table if exists sales.dim_price__after;
