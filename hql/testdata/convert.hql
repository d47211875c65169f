-- Converts dw.customer to the partitioned layout, once, between two nights. The old table stays as dw.customer_unpartitioned. If it dies
-- before the renames, drop dw.customer__partitioned and run it again. If it dies later, run the statements that are left.
-- Written by scd2hive.
-- Status: ready
-- Run:    beeline -f convert.hql

-- Facts of one row are cross joined. Guards count the files, not statistics, and working copies need none.
set hive.mapred.mode=nonstrict; set hive.strict.checks.cartesian.product=false;
set hive.compute.query.using.stats=false; set hive.stats.column.autogather=false;
-- Each of these fails or gives wrong rows in some release. So do anti joins, which hash(x) is not null keeps Hive 4 from planning.
set hive.merge.mapfiles=false; set hive.mapjoin.hybridgrace.hashtable=false;
set hive.optimize.cte.materialize.threshold=-1; set hive.vectorized.execution.enabled=false;

-- The rows that the last run changed, for a rerun, and a record of every run.
create table if not exists dw.customer_tmp_undo stored as parquet tblproperties ('transactional' = 'false') as
select t.sk, t.id, t.name, t.city, t.start_dt, t.end_dt, t.flag, t.changed_at, cast(null as string) as scd_row, cast(null as string) as scd_run,
       cast(null as string) as scd_result, cast(null as bigint) as scd_kept_rows, cast(null as bigint) as scd_current_rows,
       cast(null as decimal(38,0)) as scd_highest_key from dw.customer t where false;
create table if not exists dw.customer_tmp_runs (run string, finished_at timestamp, rows_read bigint, new_keys bigint, changed bigint, deleted bigint,
  closed bigint, overwritten bigint, unchanged bigint, previous_rows bigint) stored as parquet tblproperties ('transactional' = 'false');

-- Hive writes by position. The probe puts a row of numbered values under the real columns, to see where each name is.
create temporary table dw.customer__before stored as orc as
with tmp_markers as (select 1, 2, '3', '4', cast('2000-01-05' as date), cast('2000-01-06' as date), 7, cast('2000-01-08' as timestamp))
select case
         when staged.any_rows > 0 and tbl.fingerprint <> seal.fingerprint_after
           and if(tbl.row_count > 0 and tbl.fingerprint = seal.fingerprint_before, seal.run <> '',
             tbl.row_count <> seal.rows_after and tbl.row_count < greatest(seal.rows_before, seal.rows_after))
           then concat('STOP unfinished-publish: dw.customer has ', tbl.row_count, ' rows, but the run of ', seal.run, ' made ', seal.rows_after,
             '. Run publish.hql. Only if you changed the rows on purpose, empty dw.customer_tmp_seal instead.')
         when probe.tables_in_order <> 2 then 'STOP column-order: dw.customer or a copy has another column order than ddl.hql. See the runbook.'
         when staged.any_rows > 0 and seal.row_count + runs.row_count = 0
           then 'STOP foreign-table: dw.customer_tmp has rows that no load wrote. Choose another tmp_table, or empty it.'
         else 'ok'
       end as verdict, tbl.highest_key
from (select m.row_count, m.fingerprint, u.result is not null as is_rerun, coalesce(u.kept_rows, m.kept_rows) as kept_rows,
         coalesce(u.current_rows, m.current_rows) as current_rows, coalesce(u.highest_key, m.highest_key) as highest_key, m.newest_start
  from (select count(*) as row_count, concat(count(*), '/', coalesce(sum(hash(t.sk, t.id, t.name, t.city, t.start_dt, t.end_dt, t.flag, t.changed_at)), 0))
           as fingerprint, count(*) as kept_rows, count(case when t.flag = 1 then 1 end) as current_rows,
           cast(greatest(coalesce(max(t.sk), 0), 0) as decimal(38,0)) as highest_key, max(case when t.flag = 1 then t.start_dt end) as newest_start
    from dw.customer t) m
  left join (select distinct t.scd_result as result, t.scd_kept_rows as kept_rows, t.scd_current_rows as current_rows, t.scd_highest_key as highest_key
    from dw.customer_tmp_undo t where t.scd_run = cast(cast('${hivevar:run_ts}' as timestamp) as string)) u on u.result = m.fingerprint) tbl
cross join (select max(s.run) as run, max(s.rows_before) as rows_before, max(s.fingerprint_before) as fingerprint_before, max(s.rows_after) as rows_after,
         max(s.fingerprint_after) as fingerprint_after, max(s.is_rerun) as is_rerun, count(*) as row_count from dw.customer_tmp_seal s) seal
cross join (select count(*) as any_rows from (select 1 as one from dw.customer_tmp t limit 1) k) staged
cross join (select count(*) as tables_in_order
  from (select t.sk, t.id, t.name, t.city, t.start_dt, t.end_dt, t.flag, t.changed_at
    from (select t.* from dw.customer t where false union all select m.* from tmp_markers m) t
    union all select t.sk, t.id, t.name, t.city, t.start_dt, t.end_dt, t.flag, t.changed_at
    from (select t.* from dw.customer_tmp t where false union all select m.* from tmp_markers m) t) t
  where t.sk <=> 1 and t.id <=> 2 and t.name <=> '3' and t.city <=> '4' and t.start_dt <=> cast('2000-01-05' as date)
    and t.end_dt <=> cast('2000-01-06' as date) and t.flag <=> 7 and t.changed_at <=> cast('2000-01-08' as timestamp)) probe
cross join (select count(*) as row_count, max(case when r.run = '' then r.rows_read end) as rows_read from dw.customer_tmp_runs r) runs;
select g.verdict from dw.customer__before g;
select assert_true(max(g.verdict) = 'ok') as passed from dw.customer__before g;

create table dw.customer__partitioned (
  sk         bigint,
  id         int comment 'the customer\047s number\073 never reused',
  name       string,
  city       string,
  start_dt   date,
  end_dt     date,
  flag       int,
  changed_at timestamp
)
partitioned by (scd_part string)
stored as parquet tblproperties ('transactional' = 'false');
set hive.exec.dynamic.partition=true;
set hive.exec.dynamic.partition.mode=nonstrict;
insert overwrite table dw.customer__partitioned partition (scd_part)
select t.*,
       concat(case
         when t.flag = 1 then 'current'
         when 'closed_converted' is not null and coalesce(t.sk, -1) < b.highest_key then 'closed_converted'
         else 'recent'
       end) as scd_part
from dw.customer t cross join dw.customer__before b;

create temporary table dw.customer__after stored as orc as
select case
         when flat.fingerprint <> fresh.fingerprint
           then concat('STOP column-order: the copy differs from dw.customer, whose types may be wider than in ddl.hql. Drop dw.customer__partitioned, ',
             'and translate the job again with the real definition.')
         else 'ok'
       end as verdict
from (select concat(count(*), '/',
           coalesce(sum(hash(cast(t.sk as string),
               cast(t.id as string),
               cast(t.name as string),
               cast(t.city as string),
               cast(t.start_dt as string),
               cast(t.end_dt as string),
               cast(t.flag as string),
               cast(t.changed_at as string))), 0)) as fingerprint from dw.customer t) flat
cross join (select concat(count(*), '/',
           coalesce(sum(hash(cast(t.sk as string),
               cast(t.id as string),
               cast(t.name as string),
               cast(t.city as string),
               cast(t.start_dt as string),
               cast(t.end_dt as string),
               cast(t.flag as string),
               cast(t.changed_at as string))), 0)) as fingerprint from dw.customer__partitioned t) fresh;
select g.verdict from dw.customer__after g;
select assert_true(max(g.verdict) = 'ok') as passed from dw.customer__after g;

insert overwrite table dw.customer_tmp_seal
select cast(null as string), cast(null as bigint), cast(null as string), cast(null as bigint), cast(null as string), cast(null as boolean),
       cast(null as decimal(38,0));
alter table dw.customer rename to dw.customer_unpartitioned;
alter table dw.customer__partitioned rename to dw.customer;

-- The working copies get the new column.
drop table dw.customer_tmp;
create table if not exists dw.customer_tmp stored as parquet tblproperties ('transactional' = 'false') as
select t.sk, t.id, t.name, t.city, t.start_dt, t.end_dt, t.flag, t.changed_at, t.scd_part from dw.customer t where false;
drop table if exists dw.customer__before; drop table if exists dw.customer__after;
