-- The nightly SCD type 2 load of dwd.outlet_zip. Run ddl.hql once before the first.
-- Written by scd2hive from load_outlets.
-- Status: ready
-- Run:    beeline -f load.hql --hivevar run_ts=...
-- Hivevar run_ts = YYYY-MM-DD[ HH:MM:SS], the clock of the job and the same for a rerun. Only to load an empty table, add first_load=true.
-- A guard that fires prints STOP and what to do, and the next statement fails. Never run this with --force, nor twice at once.
-- Findings:
--   * null-blind-compare: a change to or from NULL in 网点名称, 城市, grade opens no version

select case
-- Text below: 网
         when '网 ' <> '\u7F51 '
           then concat('STOP bad-encoding: the client does not read this file as UTF-8, which its names need. Run it with LC_ALL=C.UTF-8 or another ',
             'such locale.')
         else 'ok'
       end as verdict;
select assert_true(max(g.verdict) = 'ok') as passed
from (select case
-- Text below: 网
           when '网 ' <> '\u7F51 '
             then concat('STOP bad-encoding: the client does not read this file as UTF-8, which its names need. Run it with LC_ALL=C.UTF-8 or another ',
               'such locale.')
           else 'ok'
         end as verdict) g;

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
set hivevar:run_ts_time=cast(cast(${run_time} as date) as timestamp);
set hivevar:new_start_date=cast(date_sub(cast(${run_time} as date), 1) as timestamp);
set hivevar:closed_end_date=cast(date_sub(cast(${run_time} as date), 2) as timestamp);
-- The rows that the last run changed, for a rerun, and a record of every run.
create table if not exists dwd.outlet_zip_tmp_undo stored as parquet tblproperties ('transactional' = 'false') as
select t.sk, t.outlet_no, t.`网点名称`, t.`城市`, t.grade, t.channel, t.start_date, t.end_date, t.`是否有效`, t.load_ts, t.last_ts,
       cast(null as string) as scd_row, cast(null as string) as scd_run, cast(null as string) as scd_result, cast(null as bigint) as scd_kept_rows,
       cast(null as bigint) as scd_current_rows, cast(null as decimal(38,0)) as scd_highest_key from dwd.outlet_zip t where false;
create table if not exists dwd.outlet_zip_tmp_runs (run string, finished_at timestamp, rows_read bigint, new_keys bigint, changed bigint, deleted bigint,
  closed bigint, overwritten bigint, unchanged bigint, previous_rows bigint) stored as parquet tblproperties ('transactional' = 'false');

-- The source, evaluated once. Legacy: INSERT at load_outlets.sql:6, UPDATE at load_outlets.sql:20 (第二步:非主键字段有变化的,关闭旧版本)
create temporary table dwd.outlet_zip__new stored as orc as
select case when src.outlet_no <> '' then src.outlet_no end     as outlet_no,
       case when src.outlet_name <> '' then src.outlet_name end as `网点名称`,
       case when src.city <> '' then src.city end               as `城市`,
       src.grade, src.channel
from (
  select cast(outlet_direct.outlet_no as string)   as outlet_no,
         cast(outlet_direct.outlet_name as string) as outlet_name,
         cast(outlet_direct.city as string)        as city,
         cast(outlet_direct.grade as int)          as grade,
-- Text below: 直营
         '\u76F4\u8425'                            as channel
  from ods.outlet_direct outlet_direct
  where cast(outlet_direct.status as string) in ('A', 'S')
  union all
  select cast(outlet_franchise.shop_code as string) as outlet_no,
         cast(outlet_franchise.shop_name as string) as outlet_name,
         cast(outlet_franchise.city_name as string) as city,
         cast(outlet_franchise.star as int)         as grade,
-- Text below: 加盟
         '\u52A0\u76DF'                             as channel
  from ods.outlet_franchise outlet_franchise
  where cast(outlet_franchise.signed_dt as timestamp) < ${run_ts_time}
  union all
  select cast(outlet_online.`店铺编号` as string) as outlet_no,
         cast(outlet_online.`店铺名称` as string) as outlet_name,
         cast(outlet_online.`发货城市` as string) as city,
         0                                        as grade,
-- Text below: 线上
         '\u7EBF\u4E0A'                           as channel
  from ods.outlet_online outlet_online
  where coalesce(cast(outlet_online.`是否测试` as int), 0) = 0
) src;

-- ==== Guards on the hivevars, the table and the source. Nothing has been changed yet. ====
-- The checks read the facts below them: tbl is the table, staged the tmp table, seal and runs the earlier runs, and the rest the source.
-- Hive writes by position. The probe puts a row of numbered values under the real columns, to see where each name is.
create temporary table dwd.outlet_zip__before stored as orc as
with tmp_markers as (select 1, '2', '3', '4', 5, '6', cast('2000-01-07' as timestamp), cast('2000-01-08' as timestamp), 9, cast('2000-01-10' as timestamp),
         cast('2000-01-11' as timestamp))
select case
         when not ('${hivevar:run_ts}' rlike '^[0-9]{4}-[0-9]{2}-[0-9]{2}( [0-9]{2}:[0-9]{2}:[0-9]{2}([.][0-9]{1,9})?)?$')
           or coalesce(instr(${run_id}, substr('${hivevar:run_ts}', 1, 19)), 0) <> 1
           then 'STOP bad-hivevar: run_ts is not set or not well formed. Pass --hivevar run_ts=YYYY-MM-DD[ HH:MM:SS]'
         when staged.any_rows > 0 and tbl.fingerprint <> seal.fingerprint_after
           and if(tbl.row_count > 0 and tbl.fingerprint = seal.fingerprint_before, seal.run <> ${run_id},
             tbl.row_count <> seal.rows_after and tbl.row_count < greatest(seal.rows_before, seal.rows_after))
           then concat('STOP unfinished-publish: dwd.outlet_zip has ', tbl.row_count, ' rows, but the run of ', seal.run, ' made ', seal.rows_after,
             '. Run publish.hql. Only if you changed the rows on purpose, empty dwd.outlet_zip_tmp_seal instead.')
         when probe.tables_in_order <> 3 then 'STOP column-order: dwd.outlet_zip or a copy has another column order than ddl.hql. See the runbook.'
         when staged.any_rows > 0 and seal.row_count + runs.row_count = 0
           then 'STOP foreign-table: dwd.outlet_zip_tmp has rows that no load wrote. Choose another tmp_table, or empty it.'
         when tbl.row_count = 0 and lower('${hivevar:first_load}') <> 'true'
           then 'STOP empty-table: dwd.outlet_zip is empty. Import or restore its history, or pass --hivevar first_load=true if it has none.'
         when tbl.kept_rows > 0 and tbl.current_rows = 0
           then 'STOP no-current-rows: no row of dwd.outlet_zip is current. See whether the import kept the open end and the flag.'
         when tbl.newest_start > ${new_start_date}
           then concat('STOP backdated-run: a version starts on ', tbl.newest_start, ', later than those of this run. Check the hivevars.')
         when tbl.row_count = seal.rows_after and substr(seal.run, 1, 10) > substr('${hivevar:run_ts}', 1, 10)
           then concat('STOP backdated-run: the table was last loaded for ', seal.run, ', a later day than this run. Check the hivevars.')
         when landed_1.found > 0
           then concat('STOP source-values: ', landed_1.found, ' rows of ods.outlet_direct hold a bad value. In one, ', landed_1.example,
             '. Mend the source, or say in scd2hive.yaml how to read it.')
         when landed_2.found > 0
           then concat('STOP source-values: ', landed_2.found, ' rows of ods.outlet_franchise hold a bad value. In one, ', landed_2.example,
             '. Mend the source, or say in scd2hive.yaml how to read it.')
         when landed_3.found > 0
           then concat('STOP source-values: ', landed_3.found, ' rows of ods.outlet_online hold a bad value. In one, ', landed_3.example,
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
             coalesce(sum(hash(t.sk, t.outlet_no, t.`网点名称`, t.`城市`, t.grade, t.channel, t.start_date, t.end_date, t.`是否有效`, t.load_ts, t.last_ts)),
               0)) as fingerprint, count(*) as kept_rows, count(case when t.`是否有效` = 1 then 1 end) as current_rows,
           cast(greatest(coalesce(max(t.sk), 0), 0) as decimal(38,0)) as highest_key,
           max(case when t.`是否有效` = 1 then t.start_date end) as newest_start from dwd.outlet_zip t) m
  left join (select distinct t.scd_result as result, t.scd_kept_rows as kept_rows, t.scd_current_rows as current_rows, t.scd_highest_key as highest_key
    from dwd.outlet_zip_tmp_undo t where t.scd_run = ${run_id}) u on u.result = m.fingerprint) tbl
cross join (select max(s.run) as run, max(s.rows_before) as rows_before, max(s.fingerprint_before) as fingerprint_before, max(s.rows_after) as rows_after,
         max(s.fingerprint_after) as fingerprint_after, max(s.is_rerun) as is_rerun, count(*) as row_count from dwd.outlet_zip_tmp_seal s) seal
cross join (select count(*) as any_rows from (select 1 as one from dwd.outlet_zip_tmp t limit 1) k) staged
cross join (select count(*) as tables_in_order
  from (select t.sk, t.outlet_no, t.`网点名称`, t.`城市`, t.grade, t.channel, t.start_date, t.end_date, t.`是否有效`, t.load_ts, t.last_ts
    from (select t.* from dwd.outlet_zip t where false union all select m.* from tmp_markers m) t
    union all select t.sk, t.outlet_no, t.`网点名称`, t.`城市`, t.grade, t.channel, t.start_date, t.end_date, t.`是否有效`, t.load_ts, t.last_ts
    from (select t.* from dwd.outlet_zip_tmp t where false union all select m.* from tmp_markers m) t
    union all select t.sk, t.outlet_no, t.`网点名称`, t.`城市`, t.grade, t.channel, t.start_date, t.end_date, t.`是否有效`, t.load_ts, t.last_ts
    from (select t.* from dwd.outlet_zip_tmp_undo t where false
      union all select m.*, null as n1, null as n2, null as n3, null as n4, null as n5, null as n6 from tmp_markers m) t) t
  where t.sk <=> 1 and t.outlet_no <=> '2' and t.`网点名称` <=> '3' and t.`城市` <=> '4' and t.grade <=> 5 and t.channel <=> '6'
    and t.start_date <=> cast('2000-01-07' as timestamp) and t.end_date <=> cast('2000-01-08' as timestamp) and t.`是否有效` <=> 9
    and t.load_ts <=> cast('2000-01-10' as timestamp) and t.last_ts <=> cast('2000-01-11' as timestamp)) probe
cross join (select count(*) as row_count, max(case when r.run = ${run_id} then r.rows_read end) as rows_read from dwd.outlet_zip_tmp_runs r) runs
cross join (select count(k.fault) as found, min(k.fault) as example
  from (select case
             when length(rtrim(cast(outlet_direct.status as string))) > 1
               then concat('status is too long for a varchar(1): (', cast(outlet_direct.status as string), ')')
             when length(rtrim(cast(outlet_direct.outlet_no as string))) > 10
               then concat('outlet_no is too long for a varchar(10): (', cast(outlet_direct.outlet_no as string), ')')
             when length(rtrim(cast(outlet_direct.outlet_name as string))) > 60
               then concat('outlet_name is too long for a varchar(60): (', cast(outlet_direct.outlet_name as string), ')')
             when length(rtrim(cast(outlet_direct.city as string))) > 30
               then concat('city is too long for a varchar(30): (', cast(outlet_direct.city as string), ')')
             when trim(concat(outlet_direct.grade, '')) <> ''
               and not coalesce(cast(outlet_direct.grade as int) = cast(trim(concat(outlet_direct.grade, '')) as decimal(8,6)), false)
               then concat('grade is not a number(2): (', trim(concat(outlet_direct.grade, '')), ')')
           end as fault from ods.outlet_direct outlet_direct where cast(outlet_direct.status as string) in ('A', 'S')) k) landed_1
cross join (select count(k.fault) as found, min(k.fault) as example
  from (select case
             when trim(concat(outlet_franchise.signed_dt, '')) <> ''
               and not coalesce(trim(concat(outlet_franchise.signed_dt, '')) rlike '^.{10}(.{9}([.][0-9]*)?)?$'
                   and instr(cast(cast(outlet_franchise.signed_dt as timestamp) as string),
                       replace(substr(trim(concat(outlet_franchise.signed_dt, '')), 1, 19), 'T', ' ')) = 1
                   and length(cast(cast(outlet_franchise.signed_dt as timestamp) as string)) <= 19, false)
               then concat('signed_dt is not a date in the form YYYY-MM-DD[ HH24:MI:SS]: (', trim(concat(outlet_franchise.signed_dt, '')), ')')
             when length(rtrim(cast(outlet_franchise.shop_code as string))) > 10
               then concat('shop_code is too long for a varchar(10): (', cast(outlet_franchise.shop_code as string), ')')
             when length(rtrim(cast(outlet_franchise.shop_name as string))) > 60
               then concat('shop_name is too long for a varchar(60): (', cast(outlet_franchise.shop_name as string), ')')
             when length(rtrim(cast(outlet_franchise.city_name as string))) > 30
               then concat('city_name is too long for a varchar(30): (', cast(outlet_franchise.city_name as string), ')')
             when trim(concat(outlet_franchise.star, '')) <> ''
               and not coalesce(cast(outlet_franchise.star as int) = cast(trim(concat(outlet_franchise.star, '')) as decimal(8,6)), false)
               then concat('star is not a number(2): (', trim(concat(outlet_franchise.star, '')), ')')
           end as fault
    from ods.outlet_franchise outlet_franchise where coalesce(cast(outlet_franchise.signed_dt as timestamp) < ${run_ts_time}, true)) k) landed_2
cross join (select count(k.fault) as found, min(k.fault) as example
  from (select case
             when trim(concat(outlet_online.`是否测试`, '')) <> ''
               and not coalesce(cast(outlet_online.`是否测试` as int) = cast(trim(concat(outlet_online.`是否测试`, '')) as decimal(7,6)), false)
-- Text below: 是否测试 is not a number(1): (
               then concat('\u662F\u5426\u6D4B\u8BD5 is not a number(1): (', trim(concat(outlet_online.`是否测试`, '')), ')')
             when length(rtrim(cast(outlet_online.`店铺编号` as string))) > 10
-- Text below: 店铺编号 is too long for a varchar(10): (
               then concat('\u5E97\u94FA\u7F16\u53F7 is too long for a varchar(10): (', cast(outlet_online.`店铺编号` as string), ')')
             when length(rtrim(cast(outlet_online.`店铺名称` as string))) > 60
-- Text below: 店铺名称 is too long for a varchar(60): (
               then concat('\u5E97\u94FA\u540D\u79F0 is too long for a varchar(60): (', cast(outlet_online.`店铺名称` as string), ')')
             when length(rtrim(cast(outlet_online.`发货城市` as string))) > 30
-- Text below: 发货城市 is too long for a varchar(30): (
               then concat('\u53D1\u8D27\u57CE\u5E02 is too long for a varchar(30): (', cast(outlet_online.`发货城市` as string), ')')
           end as fault from ods.outlet_online outlet_online) k) landed_3
cross join (select count(*) as any_rows, count(case when t.outlet_no is null then 1 end) as keyless from dwd.outlet_zip__new t) src
cross join (select count(*) as found, min(k.key_text) as example
  from (select coalesce(cast(t.outlet_no as string), 'NULL') as key_text from dwd.outlet_zip__new t group by t.outlet_no having count(*) > 1) k) dup;
select g.verdict from dwd.outlet_zip__before g;
insert into table dwd.outlet_zip_tmp_seal (is_rerun)
select false from dwd.outlet_zip__before g where coalesce(assert_true(g.verdict = 'ok'), g.is_unsealed);
-- In a rerun, the rows that the earlier attempt replaced, updated and inserted. Otherwise none.
create temporary table dwd.outlet_zip__undo stored as orc as
select t.* from dwd.outlet_zip_tmp_undo t cross join dwd.outlet_zip__before b where t.scd_run = b.run and t.scd_result = b.fingerprint;

-- ==== Find the keys that change. ====
create temporary table dwd.outlet_zip__changes stored as orc as
-- Source: the new data.
with tmp_new as (select t.outlet_no as new_outlet_no, t.`网点名称` as `new_网点名称`, t.`城市` as `new_城市`, t.grade as new_grade,
         t.channel as new_channel, true as in_source from dwd.outlet_zip__new t),
-- The table as it was before any attempt at this run.
tmp_base as (select t.sk, t.outlet_no, t.`网点名称`, t.`城市`, t.grade, t.channel, t.start_date, t.end_date, t.`是否有效`, t.load_ts, t.last_ts
  from dwd.outlet_zip t left join dwd.outlet_zip__undo u on t.sk = u.sk and u.scd_row <> 'replaced'
  where u.scd_row is null and hash(u.scd_row) is not null
  union all select t.sk, t.outlet_no, t.`网点名称`, t.`城市`, t.grade, t.channel, t.start_date, t.end_date, t.`是否有效`, t.load_ts, t.last_ts
  from dwd.outlet_zip__undo t where t.scd_row = 'replaced'),
-- Lookup: the current rows. Legacy: UPDATE at load_outlets.sql:20
tmp_self1 as (select t.sk as old_sk, t.outlet_no as old_outlet_no, t.`网点名称` as `old_网点名称`, t.`城市` as `old_城市`, t.grade as old_grade,
         t.channel as old_channel, t.start_date as old_start_date, t.end_date as old_end_date, t.`是否有效` as `old_是否有效`, t.load_ts as old_load_ts,
         t.last_ts as old_last_ts, true as in_table from tmp_base t where t.`是否有效` = 1),
-- Lookup and compare: each source row beside the current row of its key, and the action to take.
tmp_main as (select n.*, o.*,
         case
           when o.in_table is null then 'new'
           when n.`new_网点名称` <> o.`old_网点名称` or n.`new_城市` <> o.`old_城市` or n.new_grade <> o.old_grade then 'change'
           else 'keep'
         end as action
  from tmp_new n left join tmp_self1 o on n.new_outlet_no <=> o.old_outlet_no where hash(o.in_table) is not null)
select m.* from tmp_main m where m.action in ('new', 'change');

-- ==== Work out the rows that are replaced, updated and inserted. ====
create temporary table dwd.outlet_zip__delta stored as parquet as
-- Compare: the keys whose current row ends tonight.
with tmp_change as (select m.* from dwd.outlet_zip__changes m where m.action = 'change'),
-- Update: the rows that are closed tonight.
tmp_change_update as (select c.old_sk as sk, c.old_outlet_no as outlet_no, c.`old_网点名称` as `网点名称`, c.`old_城市` as `城市`, c.old_grade as grade,
         c.old_channel as channel, c.old_start_date as start_date, ${closed_end_date} as end_date, 0 as `是否有效`, c.old_load_ts as load_ts,
         ${run_time} as last_ts, 'updated' as scd_row from tmp_change c),
-- Compare: the new keys. Legacy: INSERT at load_outlets.sql:31
tmp_exists_no as (select m.* from dwd.outlet_zip__changes m where m.action = 'new'),
-- Insert: the first version of each new key. Generated keys continue from the highest in the table.
tmp_exists_no_ins as (select cast(b.highest_key + row_number() over (order by e.new_outlet_no nulls first) as bigint) as sk, e.new_outlet_no as outlet_no,
         e.`new_网点名称` as `网点名称`, e.`new_城市` as `城市`, e.new_grade as grade, e.new_channel as channel, ${new_start_date} as start_date,
         ${open_end} as end_date, 1 as `是否有效`, ${run_time} as load_ts, ${run_time} as last_ts, 'inserted' as scd_row
  from tmp_exists_no e cross join dwd.outlet_zip__before b),
-- Insert: the successors of the closed rows. Their generated keys follow those of the new keys.
tmp_change_ins as (select cast(b.highest_key + (e.key_count + row_number() over (order by c.old_outlet_no nulls first)) as bigint) as sk,
         c.new_outlet_no as outlet_no, c.`new_网点名称` as `网点名称`, c.`new_城市` as `城市`, c.new_grade as grade, c.new_channel as channel,
         ${new_start_date} as start_date, ${open_end} as end_date, 1 as `是否有效`, ${run_time} as load_ts, ${run_time} as last_ts, 'inserted' as scd_row
  from tmp_change c cross join dwd.outlet_zip__before b cross join (select count(*) as key_count from tmp_exists_no x) e)
select t.*, hash(cast(t.start_date as string), cast(t.end_date as string), cast(t.load_ts as string), cast(t.last_ts as string)) as scd_times
from (select t.* from tmp_change_update t
  union all select t.* from tmp_exists_no_ins t
  union all select t.* from tmp_change_ins t
  union all select m.old_sk, m.old_outlet_no, m.`old_网点名称`, m.`old_城市`, m.old_grade, m.old_channel, m.old_start_date, m.old_end_date,
         m.`old_是否有效`, m.old_load_ts, m.old_last_ts, 'replaced' from dwd.outlet_zip__changes m where m.action = 'change') t;

-- ==== Build the result in dwd.outlet_zip_tmp. ====
with tmp_base as (select t.sk, t.outlet_no, t.`网点名称`, t.`城市`, t.grade, t.channel, t.start_date, t.end_date, t.`是否有效`, t.load_ts, t.last_ts
  from dwd.outlet_zip t left join dwd.outlet_zip__undo u on t.sk = u.sk and u.scd_row <> 'replaced'
  where u.scd_row is null and hash(u.scd_row) is not null
  union all select t.sk, t.outlet_no, t.`网点名称`, t.`城市`, t.grade, t.channel, t.start_date, t.end_date, t.`是否有效`, t.load_ts, t.last_ts
  from dwd.outlet_zip__undo t where t.scd_row = 'replaced'),
-- Update: the rows that stay as they are. Legacy: UPDATE at load_outlets.sql:20
tmp_his as (select t.* from tmp_base t left join dwd.outlet_zip__delta u on t.sk = u.sk and u.scd_row = 'replaced'
  where u.scd_row is null and hash(u.scd_row) is not null)
insert overwrite table dwd.outlet_zip_tmp
select t.* from tmp_his t
union all select t.sk, t.outlet_no, t.`网点名称`, t.`城市`, t.grade, t.channel, t.start_date, t.end_date, t.`是否有效`, t.load_ts, t.last_ts
from dwd.outlet_zip__delta t where t.scd_row <> 'replaced';

-- ==== Guards on the result. dwd.outlet_zip has not been changed yet. ====
create temporary table dwd.outlet_zip__after stored as orc as
select case
         when delta.null_starts > 0 then concat('STOP null-start: ', delta.null_starts, ' new rows have no start_date. Mend the source.')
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
       staged.fingerprint as fingerprint_after, coalesce(tbl.was_sealed, false) and not tbl.is_rerun as was_loaded, tbl.kept_rows, tbl.current_rows,
       tbl.highest_key, src.rows_read, acted.new_keys, acted.changed, 0 as deleted, acted.changed as closed, 0 as overwritten,
       src.rows_read - acted.new_keys - acted.changed as unchanged
from dwd.outlet_zip__before tbl
cross join (select count(*) as row_count, concat(count(*), '/',
           coalesce(sum(hash(t.sk, t.outlet_no, t.`网点名称`, t.`城市`, t.grade, t.channel, t.start_date, t.end_date, t.`是否有效`, t.load_ts, t.last_ts)),
             0)) as fingerprint from dwd.outlet_zip_tmp t) staged
cross join (select count(*) as row_count, count(case when t.scd_row = 'inserted' then 1 end) as inserted,
         count(case when t.scd_row = 'inserted' and t.start_date is null then 1 end) as null_starts,
         min(if(t.scd_row <> 'replaced'
             and hash(cast(t.start_date as string), cast(t.end_date as string), cast(t.load_ts as string), cast(t.last_ts as string)) <> t.scd_times,
           coalesce(cast(t.outlet_no as string), 'NULL'), null)) as inexact from dwd.outlet_zip__delta t) delta
cross join (select count(case when m.action = 'new' then 1 end) as new_keys, count(case when m.action = 'change' then 1 end) as changed
  from dwd.outlet_zip__changes m) acted
cross join (select count(*) as rows_read from dwd.outlet_zip__new t) src
cross join (select count(*) as found, min(k.key_text) as example
  from (select coalesce(cast(t.outlet_no as string), 'NULL') as key_text
    from dwd.outlet_zip_tmp t where t.`是否有效` = 1 group by t.outlet_no having count(*) > 1) k) twice_current
cross join (select count(*) as found, min(k.key_text) as example
  from (select coalesce(cast(t.sk as string), 'NULL') as key_text from dwd.outlet_zip_tmp t cross join dwd.outlet_zip__before b
    where not coalesce(b.was_checked and t.sk >= 0 and t.sk <= b.highest_key, false) group by t.sk having count(*) > 1 or t.sk is null) k) bad_keys;
select g.verdict from dwd.outlet_zip__after g;
-- Stop here unless the verdict is ok. The seal records that the tmp table is whole, and may be published.
insert overwrite table dwd.outlet_zip_tmp_undo
select t.sk, t.outlet_no, t.`网点名称`, t.`城市`, t.grade, t.channel, t.start_date, t.end_date, t.`是否有效`, t.load_ts, t.last_ts, t.scd_row, b.run,
       b.fingerprint_after, b.kept_rows, b.current_rows, b.highest_key
from dwd.outlet_zip__after b left join dwd.outlet_zip__delta t on true where coalesce(assert_true(b.verdict = 'ok'), not b.was_loaded)
union all select t.* from dwd.outlet_zip_tmp_undo t cross join dwd.outlet_zip__after b
where t.scd_run = b.run and t.scd_result = b.fingerprint_before and b.fingerprint_before <> b.fingerprint_after;
insert overwrite table dwd.outlet_zip_tmp_seal
select g.run, g.rows_before, g.fingerprint_before, g.rows_after, g.fingerprint_after, g.was_loaded, null
from dwd.outlet_zip__after g where coalesce(assert_true(g.verdict = 'ok'), true);

-- ==== Publish. If it dies, run publish.hql. ====
reset hive.stats.column.autogather;
insert overwrite table dwd.outlet_zip
select t.sk, t.outlet_no, t.`网点名称`, t.`城市`, t.grade, t.channel, t.start_date, t.end_date, t.`是否有效`, t.load_ts, t.last_ts
from dwd.outlet_zip_tmp t;
insert into table dwd.outlet_zip_tmp_runs
select g.run, current_timestamp(), g.rows_read, g.new_keys, g.changed, g.deleted, g.closed, g.overwritten, g.unchanged, null
from dwd.outlet_zip__after g;
select concat('LOADED rows_read ', g.rows_read, ', new_keys ', g.new_keys, ', changed ', g.changed, ', deleted ', g.deleted, ', closed ', g.closed,
         ', overwritten ', g.overwritten, ', unchanged ', g.unchanged) as record from dwd.outlet_zip__after g;
drop table if exists dwd.outlet_zip__new; drop table if exists dwd.outlet_zip__before; drop table if exists dwd.outlet_zip__undo;
drop table if exists dwd.outlet_zip__changes; drop table if exists dwd.outlet_zip__delta; drop table if exists dwd.outlet_zip__after;
