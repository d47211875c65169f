-- The nightly SCD type 2 load of edw.dim_store. Run ddl.hql once before the first.
-- Written by scd2hive from dim_store_scd2.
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
set hivevar:run_id=cast(${run_time} as string);
set hivevar:new_start_dt=date_sub(cast(${run_time} as date), 1);
set hivevar:closed_end_dt=date_sub(cast(${run_time} as date), 2);
-- The rows that the last run changed, for a rerun, and a record of every run.
create table if not exists edw.dim_store_tmp_undo stored as parquet tblproperties ('transactional' = 'false') as
select t.store_sk, t.store_no, t.store_name, t.channel, t.region, t.start_dt, t.end_dt, t.is_current, t.loaded_at, t.changed_at,
       cast(null as string) as scd_row, cast(null as string) as scd_run, cast(null as string) as scd_result, cast(null as bigint) as scd_kept_rows,
       cast(null as bigint) as scd_current_rows, cast(null as decimal(38,0)) as scd_highest_key from edw.dim_store t where false;
create table if not exists edw.dim_store_tmp_runs (run string, finished_at timestamp, rows_read bigint, new_keys bigint, changed bigint, deleted bigint,
  closed bigint, overwritten bigint, unchanged bigint, previous_rows bigint) stored as parquet tblproperties ('transactional' = 'false');

-- Rows at which the job would stop: link own of job dim_store_scd2 takes no NULL in store_no, channel.
create temporary table edw.dim_store__stop_1 stored as orc as
select own.store_no, own.channel
from (
  select cast(own_store.store_no as string) as store_no,
-- Text below: 直营
         '\u76F4\u8425'                     as channel
  from pos.own_store own_store
-- Text below: 筹建
  where nullif(concat(own_store.status, ''), '') <> '\u7B79\u5EFA'
) own
where case when own.store_no <> '' then own.store_no end is null or own.channel is null;

-- Rows at which the job would stop: link franchised of job dim_store_scd2 takes no NULL in store_no, channel.
create temporary table edw.dim_store__stop_2 stored as orc as
select franchised.store_no, franchised.channel
from (
  select cast(franchise.shop_code as string) as store_no,
-- Text below: 加盟
         '\u52A0\u76DF'                      as channel
  from pos.franchise franchise
) franchised
where case when franchised.store_no <> '' then franchised.store_no end is null or franchised.channel is null;

-- Rows at which the job would stop: link online of job dim_store_scd2 takes no NULL in store_no, channel.
create temporary table edw.dim_store__stop_3 stored as orc as
select online.store_no, online.channel
from (
  select cast(online_shop.shop_id as string) as store_no,
-- Text below: 網店
         '\u7DB2\u5E97'                      as channel
  from pos.online_shop online_shop
  where cast(online_shop.is_test as decimal(38,10)) = 0
) online
where case when online.store_no <> '' then online.store_no end is null or online.channel is null;

-- The source, evaluated once. Legacy: dim_store_scd2.dsx:1007, job dim_store_scd2, stage own_stores, link own, dim_store_scd2.dsx:580, job
-- dim_store_scd2, stage franchises, link franchised, dim_store_scd2.dsx:902, job dim_store_scd2, stage online_shops, link online
create temporary table edw.dim_store__new stored as orc as
select case when src.store_no <> '' then src.store_no end     as store_no,
       case when src.store_name <> '' then src.store_name end as store_name,
       src.channel,
       case when src.region <> '' then src.region end         as region
from (
  select cast(own_store.store_no as string)   as store_no,
         cast(own_store.store_name as string) as store_name,
-- Text below: 直营
         '\u76F4\u8425'                       as channel,
         cast(own_store.region as string)     as region
  from pos.own_store own_store
-- Text below: 筹建
  where nullif(concat(own_store.status, ''), '') <> '\u7B79\u5EFA'
  union all
  select cast(franchise.shop_code as string) as store_no,
         cast(franchise.shop_name as string) as store_name,
-- Text below: 加盟
         '\u52A0\u76DF'                      as channel,
         cast(franchise.province as string)  as region
  from pos.franchise franchise
  union all
  select cast(online_shop.shop_id as string) as store_no,
         cast(online_shop.title as string)   as store_name,
-- Text below: 網店
         '\u7DB2\u5E97'                      as channel,
-- Text below: 全国
         '\u5168\u56FD'                      as region
  from pos.online_shop online_shop
  where cast(online_shop.is_test as decimal(38,10)) = 0
) src;

-- ==== Guards on the hivevars, the table and the source. Nothing has been changed yet. ====
-- The checks read the facts below them: tbl is the table, staged the tmp table, seal and runs the earlier runs, and the rest the source.
-- Hive writes by position. The probe puts a row of numbered values under the real columns, to see where each name is.
create temporary table edw.dim_store__before stored as orc as
with tmp_markers as (select 1, '2', '3', '4', '5', cast('2000-01-06' as date), cast('2000-01-07' as date), 8, cast('2000-01-09' as timestamp),
         cast('2000-01-10' as timestamp))
select case
         when not ('${hivevar:run_ts}' rlike '^[0-9]{4}-[0-9]{2}-[0-9]{2}( [0-9]{2}:[0-9]{2}:[0-9]{2}([.][0-9]{1,9})?)?$')
           or coalesce(instr(${run_id}, substr('${hivevar:run_ts}', 1, 19)), 0) <> 1
           then 'STOP bad-hivevar: run_ts is not set or not well formed. Pass --hivevar run_ts=YYYY-MM-DD[ HH:MM:SS]'
         when staged.any_rows > 0 and tbl.fingerprint <> seal.fingerprint_after
           and if(tbl.row_count > 0 and tbl.fingerprint = seal.fingerprint_before, seal.run <> ${run_id},
             tbl.row_count <> seal.rows_after and tbl.row_count < greatest(seal.rows_before, seal.rows_after))
           then concat('STOP unfinished-publish: edw.dim_store has ', tbl.row_count, ' rows, but the run of ', seal.run, ' made ', seal.rows_after,
             '. Run publish.hql. Only if you changed the rows on purpose, empty edw.dim_store_tmp_seal instead.')
         when probe.tables_in_order <> 3 then 'STOP column-order: edw.dim_store or a copy has another column order than ddl.hql. See the runbook.'
         when staged.any_rows > 0 and seal.row_count + runs.row_count = 0
           then 'STOP foreign-table: edw.dim_store_tmp has rows that no load wrote. Choose another tmp_table, or empty it.'
         when tbl.row_count = 0 and lower('${hivevar:first_load}') <> 'true'
           then 'STOP empty-table: edw.dim_store is empty. Import or restore its history, or pass --hivevar first_load=true if it has none.'
         when tbl.kept_rows > 0 and tbl.current_rows = 0
           then 'STOP no-current-rows: no row of edw.dim_store is current. See whether the import kept the open end and the flag.'
         when tbl.newest_start > ${new_start_dt}
           then concat('STOP backdated-run: a version starts on ', tbl.newest_start, ', later than those of this run. Check the hivevars.')
         when tbl.row_count = seal.rows_after and substr(seal.run, 1, 10) > substr('${hivevar:run_ts}', 1, 10)
           then concat('STOP backdated-run: the table was last loaded for ', seal.run, ', a later day than this run. Check the hivevars.')
         when landed_1.found > 0
           then concat('STOP source-values: ', landed_1.found, ' rows of pos.online_shop hold a bad value. In one, ', landed_1.example,
             '. Mend the source, or say in scd2hive.yaml how to read it.')
         when in_stop_1.failed_1 > 0
           then concat('STOP source-values: in ', in_stop_1.failed_1, ' source rows, such as (', in_stop_1.example_1,
             '), link own of job dim_store_scd2 takes no NULL in store_no, channel. Mend the source.')
         when in_stop_2.failed_1 > 0
           then concat('STOP source-values: in ', in_stop_2.failed_1, ' source rows, such as (', in_stop_2.example_1,
             '), link franchised of job dim_store_scd2 takes no NULL in store_no, channel. Mend the source.')
         when in_stop_3.failed_1 > 0
           then concat('STOP source-values: in ', in_stop_3.failed_1, ' source rows, such as (', in_stop_3.example_1,
             '), link online of job dim_store_scd2 takes no NULL in store_no, channel. Mend the source.')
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
             coalesce(sum(hash(t.store_sk, t.store_no, t.store_name, t.channel, t.region, t.start_dt, t.end_dt, t.is_current, t.loaded_at, t.changed_at)),
               0)) as fingerprint, count(*) as kept_rows, count(case when t.is_current = 1 then 1 end) as current_rows,
           cast(greatest(coalesce(max(t.store_sk), 0), 0) as decimal(38,0)) as highest_key,
           max(case when t.is_current = 1 then t.start_dt end) as newest_start from edw.dim_store t) m
  left join (select distinct t.scd_result as result, t.scd_kept_rows as kept_rows, t.scd_current_rows as current_rows, t.scd_highest_key as highest_key
    from edw.dim_store_tmp_undo t where t.scd_run = ${run_id}) u on u.result = m.fingerprint) tbl
cross join (select max(s.run) as run, max(s.rows_before) as rows_before, max(s.fingerprint_before) as fingerprint_before, max(s.rows_after) as rows_after,
         max(s.fingerprint_after) as fingerprint_after, max(s.is_rerun) as is_rerun, count(*) as row_count from edw.dim_store_tmp_seal s) seal
cross join (select count(*) as any_rows from (select 1 as one from edw.dim_store_tmp t limit 1) k) staged
cross join (select count(*) as tables_in_order
  from (select t.store_sk, t.store_no, t.store_name, t.channel, t.region, t.start_dt, t.end_dt, t.is_current, t.loaded_at, t.changed_at
    from (select t.* from edw.dim_store t where false union all select m.* from tmp_markers m) t
    union all select t.store_sk, t.store_no, t.store_name, t.channel, t.region, t.start_dt, t.end_dt, t.is_current, t.loaded_at, t.changed_at
    from (select t.* from edw.dim_store_tmp t where false union all select m.* from tmp_markers m) t
    union all select t.store_sk, t.store_no, t.store_name, t.channel, t.region, t.start_dt, t.end_dt, t.is_current, t.loaded_at, t.changed_at
    from (select t.* from edw.dim_store_tmp_undo t where false
      union all select m.*, null as n1, null as n2, null as n3, null as n4, null as n5, null as n6 from tmp_markers m) t) t
  where t.store_sk <=> 1 and t.store_no <=> '2' and t.store_name <=> '3' and t.channel <=> '4' and t.region <=> '5'
    and t.start_dt <=> cast('2000-01-06' as date) and t.end_dt <=> cast('2000-01-07' as date) and t.is_current <=> 8
    and t.loaded_at <=> cast('2000-01-09' as timestamp) and t.changed_at <=> cast('2000-01-10' as timestamp)) probe
cross join (select count(*) as row_count, max(case when r.run = ${run_id} then r.rows_read end) as rows_read from edw.dim_store_tmp_runs r) runs
cross join (select count(k.fault) as found, min(k.fault) as example
  from (select case
             when trim(concat(online_shop.is_test, '')) <> ''
               and not coalesce(coalesce(cast(cast(online_shop.is_test as decimal(38,10)) as decimal(38,16))
                     = cast(trim(concat(online_shop.is_test, '')) as decimal(38,16)),
                   cast(online_shop.is_test as decimal(38,10)) = cast(trim(concat(online_shop.is_test, '')) as decimal(38,10))), false)
               then concat('is_test is not a number of up to 10 decimals: (', trim(concat(online_shop.is_test, '')), ')')
           end as fault from pos.online_shop online_shop where coalesce(cast(online_shop.is_test as decimal(38,10)) = 0, true)) k) landed_1
cross join (select count(*) as failed_1,
         min(case when true then concat_ws(', ', coalesce(cast(t.store_no as string), 'NULL'), coalesce(cast(t.channel as string), 'NULL')) end) as example_1
  from edw.dim_store__stop_1 t) in_stop_1
cross join (select count(*) as failed_1,
         min(case when true then concat_ws(', ', coalesce(cast(t.store_no as string), 'NULL'), coalesce(cast(t.channel as string), 'NULL')) end) as example_1
  from edw.dim_store__stop_2 t) in_stop_2
cross join (select count(*) as failed_1,
         min(case when true then concat_ws(', ', coalesce(cast(t.store_no as string), 'NULL'), coalesce(cast(t.channel as string), 'NULL')) end) as example_1
  from edw.dim_store__stop_3 t) in_stop_3
cross join (select count(*) as any_rows, count(case when t.store_no is null then 1 end) as keyless from edw.dim_store__new t) src
cross join (select count(*) as found, min(k.key_text) as example
  from (select coalesce(cast(t.store_no as string), 'NULL') as key_text from edw.dim_store__new t group by t.store_no having count(*) > 1) k) dup;
select g.verdict from edw.dim_store__before g;
insert into table edw.dim_store_tmp_seal (is_rerun) select false
from edw.dim_store__before g where coalesce(assert_true(g.verdict = 'ok'), g.is_unsealed);
-- In a rerun, the rows that the earlier attempt replaced, updated and inserted. Otherwise none.
create temporary table edw.dim_store__undo stored as orc as
select t.* from edw.dim_store_tmp_undo t cross join edw.dim_store__before b where t.scd_run = b.run and t.scd_result = b.fingerprint;

-- ==== Find the keys that change. ====
create temporary table edw.dim_store__changes stored as orc as
-- Source: the new data.
with tmp_new as (select t.store_no as new_store_no, t.store_name as new_store_name, t.channel as new_channel, t.region as new_region, true as in_source
  from edw.dim_store__new t),
-- The table as it was before any attempt at this run.
tmp_base as (select t.store_sk, t.store_no, t.store_name, t.channel, t.region, t.start_dt, t.end_dt, t.is_current, t.loaded_at, t.changed_at
  from edw.dim_store t left join edw.dim_store__undo u on t.store_sk = u.store_sk and u.scd_row <> 'replaced'
  where u.scd_row is null and hash(u.scd_row) is not null
  union all select t.store_sk, t.store_no, t.store_name, t.channel, t.region, t.start_dt, t.end_dt, t.is_current, t.loaded_at, t.changed_at
  from edw.dim_store__undo t where t.scd_row = 'replaced'),
-- Lookup: the current rows. Legacy: dim_store_scd2.dsx:685, job dim_store_scd2, stage lkp_store, link known
tmp_self1 as (select t.store_sk as old_store_sk, t.store_no as old_store_no, t.store_name as old_store_name, t.channel as old_channel,
         t.region as old_region, t.start_dt as old_start_dt, t.end_dt as old_end_dt, t.is_current as old_is_current, t.loaded_at as old_loaded_at,
         t.changed_at as old_changed_at, true as in_table from tmp_base t where t.is_current = 1),
-- Lookup and compare: each source row beside the current row of its key, and the action to take. Legacy: dim_store_scd2.dsx:685, job
-- dim_store_scd2, stage lkp_store, link known, dim_store_scd2.dsx:1112, job dim_store_scd2, stage xfm_compare, link to_insert
tmp_main as (select n.*, o.*,
         case
           when o.in_table is null then 'new'
           when coalesce(n.new_store_name, '') <> coalesce(o.old_store_name, '')
             or n.new_channel <> o.old_channel
             or coalesce(n.new_region, '') <> coalesce(o.old_region, '')
             then 'change'
           else 'keep'
         end as action
  from tmp_new n left join tmp_self1 o on n.new_store_no <=> o.old_store_no where hash(o.in_table) is not null)
select m.* from tmp_main m where m.action in ('new', 'change');

-- ==== Work out the rows that are replaced, updated and inserted. ====
create temporary table edw.dim_store__delta stored as parquet as
-- Compare: the keys whose current row ends tonight. Legacy: dim_store_scd2.dsx:1112, job dim_store_scd2, stage xfm_compare, link to_insert
with tmp_change as (select m.* from edw.dim_store__changes m where m.action = 'change'),
-- Update: the rows that are closed tonight. Legacy: dim_store_scd2.dsx:264, job dim_store_scd2, stage close_old, link to_update
tmp_change_update as (select c.old_store_sk as store_sk, c.old_store_no as store_no, c.old_store_name as store_name, c.old_channel as channel,
         c.old_region as region, c.old_start_dt as start_dt, ${closed_end_dt} as end_dt, 0 as is_current, c.old_loaded_at as loaded_at,
         ${run_time} as changed_at, 'updated' as scd_row from tmp_change c),
-- Compare: the new keys. Legacy: dim_store_scd2.dsx:227, job dim_store_scd2, stage add_new, link to_insert
tmp_exists_no as (select m.* from edw.dim_store__changes m where m.action = 'new'),
-- Insert: the first version of each new key. Generated keys continue from the highest in the table.
tmp_exists_no_ins as (select cast(b.highest_key + row_number() over (order by e.new_store_no nulls first) as bigint) as store_sk,
         cast(coalesce(assert_true(regexp_extract('',
               case
                 when e.new_store_no is null or length(e.new_store_no) <= 20 then ''
                 else concat('* STOP: store_no is too long for its column, at ', e.new_store_no)
               end, 0) = ''),
           e.new_store_no) as string) as store_no,
         cast(coalesce(assert_true(regexp_extract('',
               case
                 when e.new_store_name is null or length(e.new_store_name) <= 60 then ''
                 else concat('* STOP: store_name is too long for its column, at ', e.new_store_name)
               end, 0) = ''),
           e.new_store_name) as string) as store_name, e.new_channel as channel,
         cast(coalesce(assert_true(regexp_extract('',
               case
                 when e.new_region is null or length(e.new_region) <= 30 then ''
                 else concat('* STOP: region is too long for its column, at ', e.new_region)
               end, 0) = ''),
           e.new_region) as string) as region, ${new_start_dt} as start_dt, ${open_end} as end_dt, 1 as is_current, ${run_time} as loaded_at,
         ${run_time} as changed_at, 'inserted' as scd_row
  from tmp_exists_no e cross join edw.dim_store__before b),
-- Insert: the successors of the closed rows. Their generated keys follow those of the new keys.
tmp_change_ins as (select cast(b.highest_key + (e.key_count + row_number() over (order by c.old_store_no nulls first)) as bigint) as store_sk,
         cast(coalesce(assert_true(regexp_extract('',
               case
                 when c.new_store_no is null or length(c.new_store_no) <= 20 then ''
                 else concat('* STOP: store_no is too long for its column, at ', c.new_store_no)
               end, 0) = ''),
           c.new_store_no) as string) as store_no,
         cast(coalesce(assert_true(regexp_extract('',
               case
                 when c.new_store_name is null or length(c.new_store_name) <= 60 then ''
                 else concat('* STOP: store_name is too long for its column, at ', c.new_store_name)
               end, 0) = ''),
           c.new_store_name) as string) as store_name, c.new_channel as channel,
         cast(coalesce(assert_true(regexp_extract('',
               case
                 when c.new_region is null or length(c.new_region) <= 30 then ''
                 else concat('* STOP: region is too long for its column, at ', c.new_region)
               end, 0) = ''),
           c.new_region) as string) as region, ${new_start_dt} as start_dt, ${open_end} as end_dt, 1 as is_current, ${run_time} as loaded_at,
         ${run_time} as changed_at, 'inserted' as scd_row
  from tmp_change c cross join edw.dim_store__before b cross join (select count(*) as key_count from tmp_exists_no x) e)
select t.*, hash(cast(t.start_dt as string), cast(t.end_dt as string), cast(t.loaded_at as string), cast(t.changed_at as string)) as scd_times
from (select t.* from tmp_change_update t
  union all select t.* from tmp_exists_no_ins t
  union all select t.* from tmp_change_ins t
  union all select m.old_store_sk, m.old_store_no, m.old_store_name, m.old_channel, m.old_region, m.old_start_dt, m.old_end_dt, m.old_is_current,
         m.old_loaded_at, m.old_changed_at, 'replaced' from edw.dim_store__changes m where m.action = 'change') t;

-- ==== Build the result in edw.dim_store_tmp. ====
with tmp_base as (select t.store_sk, t.store_no, t.store_name, t.channel, t.region, t.start_dt, t.end_dt, t.is_current, t.loaded_at, t.changed_at
  from edw.dim_store t left join edw.dim_store__undo u on t.store_sk = u.store_sk and u.scd_row <> 'replaced'
  where u.scd_row is null and hash(u.scd_row) is not null
  union all select t.store_sk, t.store_no, t.store_name, t.channel, t.region, t.start_dt, t.end_dt, t.is_current, t.loaded_at, t.changed_at
  from edw.dim_store__undo t where t.scd_row = 'replaced'),
-- Update: the rows that stay as they are. Legacy: dim_store_scd2.dsx:264, job dim_store_scd2, stage close_old, link to_update
tmp_his as (select t.* from tmp_base t left join edw.dim_store__delta u on t.store_sk = u.store_sk and u.scd_row = 'replaced'
  where u.scd_row is null and hash(u.scd_row) is not null)
insert overwrite table edw.dim_store_tmp
select t.* from tmp_his t
union all select t.store_sk, t.store_no, t.store_name, t.channel, t.region, t.start_dt, t.end_dt, t.is_current, t.loaded_at, t.changed_at
from edw.dim_store__delta t where t.scd_row <> 'replaced';

-- ==== Guards on the result. edw.dim_store has not been changed yet. ====
create temporary table edw.dim_store__after stored as orc as
select case
         when delta.null_starts > 0 then concat('STOP null-start: ', delta.null_starts, ' new rows have no start_dt. Mend the source.')
         when delta.inexact is not null
           then concat('STOP inexact-time: in the time zone of the server, Parquet would alter a date or time of (', delta.inexact, ').')
         when twice_current.found > 0
           then concat('STOP two-current-rows: ', twice_current.found, ' keys would have several, such as (', twice_current.example, '). Run check.hql.')
         when bad_keys.found > 0
           then concat('STOP duplicate-surrogate-key: store_sk would be repeated or NULL, as in (', bad_keys.example, '). Run check.hql.')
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
from edw.dim_store__before tbl
cross join (select count(*) as row_count, concat(count(*), '/',
           coalesce(sum(hash(t.store_sk, t.store_no, t.store_name, t.channel, t.region, t.start_dt, t.end_dt, t.is_current, t.loaded_at, t.changed_at)), 0))
         as fingerprint from edw.dim_store_tmp t) staged
cross join (select count(*) as row_count, count(case when t.scd_row = 'inserted' then 1 end) as inserted,
         count(case when t.scd_row = 'inserted' and t.start_dt is null then 1 end) as null_starts,
         min(if(t.scd_row <> 'replaced'
             and hash(cast(t.start_dt as string), cast(t.end_dt as string), cast(t.loaded_at as string), cast(t.changed_at as string)) <> t.scd_times,
           coalesce(cast(t.store_no as string), 'NULL'), null)) as inexact from edw.dim_store__delta t) delta
cross join (select count(case when m.action = 'new' then 1 end) as new_keys, count(case when m.action = 'change' then 1 end) as changed
  from edw.dim_store__changes m) acted
cross join (select count(*) as rows_read from edw.dim_store__new t) src
cross join (select count(*) as found, min(k.key_text) as example
  from (select coalesce(cast(t.store_no as string), 'NULL') as key_text
    from edw.dim_store_tmp t where t.is_current = 1 group by t.store_no having count(*) > 1) k) twice_current
cross join (select count(*) as found, min(k.key_text) as example
  from (select coalesce(cast(t.store_sk as string), 'NULL') as key_text from edw.dim_store_tmp t cross join edw.dim_store__before b
    where not coalesce(b.was_checked and t.store_sk >= 0 and t.store_sk <= b.highest_key, false) group by t.store_sk
    having count(*) > 1 or t.store_sk is null) k) bad_keys;
select g.verdict from edw.dim_store__after g;
-- Stop here unless the verdict is ok. The seal records that the tmp table is whole, and may be published.
insert overwrite table edw.dim_store_tmp_undo
select t.store_sk, t.store_no, t.store_name, t.channel, t.region, t.start_dt, t.end_dt, t.is_current, t.loaded_at, t.changed_at, t.scd_row, b.run,
       b.fingerprint_after, b.kept_rows, b.current_rows, b.highest_key
from edw.dim_store__after b left join edw.dim_store__delta t on true where coalesce(assert_true(b.verdict = 'ok'), not b.was_loaded)
union all select t.* from edw.dim_store_tmp_undo t cross join edw.dim_store__after b
where t.scd_run = b.run and t.scd_result = b.fingerprint_before and b.fingerprint_before <> b.fingerprint_after;
insert overwrite table edw.dim_store_tmp_seal
select g.run, g.rows_before, g.fingerprint_before, g.rows_after, g.fingerprint_after, g.was_loaded, null
from edw.dim_store__after g where coalesce(assert_true(g.verdict = 'ok'), true);

-- ==== Publish. If it dies, run publish.hql. ====
reset hive.stats.column.autogather;
insert overwrite table edw.dim_store
select t.store_sk, t.store_no, t.store_name, t.channel, t.region, t.start_dt, t.end_dt, t.is_current, t.loaded_at, t.changed_at
from edw.dim_store_tmp t;
insert into table edw.dim_store_tmp_runs
select g.run, current_timestamp(), g.rows_read, g.new_keys, g.changed, g.deleted, g.closed, g.overwritten, g.unchanged, null
from edw.dim_store__after g;
select concat('LOADED rows_read ', g.rows_read, ', new_keys ', g.new_keys, ', changed ', g.changed, ', deleted ', g.deleted, ', closed ', g.closed,
         ', overwritten ', g.overwritten, ', unchanged ', g.unchanged) as record from edw.dim_store__after g;
drop table if exists edw.dim_store__stop_1; drop table if exists edw.dim_store__stop_2; drop table if exists edw.dim_store__stop_3;
drop table if exists edw.dim_store__new; drop table if exists edw.dim_store__before; drop table if exists edw.dim_store__undo;
drop table if exists edw.dim_store__changes; drop table if exists edw.dim_store__delta; drop table if exists edw.dim_store__after;
