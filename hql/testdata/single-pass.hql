-- The nightly SCD type 2 load of dw.customer. Run ddl.hql once before the first.
-- Written by scd2hive.
-- Status: ready
-- Run:    beeline -f load.hql --hivevar run_ts=...
--
-- Hivevars:
--   run_ts = YYYY-MM-DD[ HH:MM:SS]  (the clock of the job, the same for a rerun)
--   first_load = true  (only to load an empty table)
--
-- A guard that fires prints a line that begins with STOP and says what to do, and the next statement fails. Never
-- run this with --force, nor twice at once.

-- Facts of one row are cross joined. Guards must count the files, not trust statistics.
set hive.mapred.mode=nonstrict;
set hive.strict.checks.cartesian.product=false;
set hive.compute.query.using.stats=false;
-- Working copies need no column statistics. The merge of small files fails on Parquet in Hive 2.3.
set hive.stats.column.autogather=false;
set hive.merge.mapfiles=false;
-- A map join that spills fails on decimals in Hive 3.1. Hive 4 has spilling off already.
set hive.mapjoin.hybridgrace.hashtable=false;
-- Vectorized execution gives wrong values in Hive 3.1 and 4, such as 1970 for the first of a month.
set hive.vectorized.execution.enabled=false;

-- The source, evaluated once.
-- Legacy: view customer_feed at load.sql:3
create temporary table dw.customer__new stored as orc as
select s.id, s.name, s.city
from customer_feed s;

-- ==== Guards on the hivevars, the table and the source. Nothing has been changed yet. ====
-- Hive writes by position. The probe puts a row of numbered values under the real columns, to see where each name
-- is.
create temporary table dw.customer__before stored as orc as
select case
         when not ('${hivevar:run_ts}' rlike '^[0-9]{4}-[0-9]{2}-[0-9]{2}( [0-9]{2}:[0-9]{2}:[0-9]{2}([.][0-9]{1,9})?)?$')
           or coalesce(instr(cast(cast('${hivevar:run_ts}' as timestamp) as string), substr('${hivevar:run_ts}', 1, 19)), 0) <> 1
           then 'STOP bad-hivevar: run_ts is not set or not well formed. Pass --hivevar run_ts=YYYY-MM-DD[ HH:MM:SS]'
         when staged.any_rows > 0 and tbl.row_count < greatest(seal.rows_before, seal.rows_after) and tbl.fingerprint <> seal.fingerprint_after
           and not (tbl.fingerprint = seal.fingerprint_before and tbl.row_count > 0 and seal.run = cast(cast('${hivevar:run_ts}' as timestamp) as string))
           then concat('STOP unfinished-publish: dw.customer has ', tbl.row_count, ' rows, but the run of ', seal.run, ' made ', seal.rows_after,
             '. Run publish.hql, which restores them from dw.customer_tmp. Only if the rows were removed on purpose, truncate ',
             'dw.customer_tmp_seal instead.')
         when probe.tables_in_order <> 2
           then concat('STOP column-order: the columns of dw.customer or dw.customer_tmp are not in the order of ddl.hql. Translate the job again with ',
             'the real definition, or rebuild the table.')
         when tbl.row_count = 0 and lower('${hivevar:first_load}') <> 'true'
           then 'STOP empty-table: dw.customer is empty. Import or restore its history, or pass --hivevar first_load=true if it has none.'
         when tbl.row_count > 0 and tbl.any_current = 0
           then concat('STOP no-current-rows: none of the ', tbl.row_count,
             ' rows of dw.customer is current. See whether the import kept the open end and the flag.')
         when tbl.newest_start > to_date(cast('${hivevar:run_ts}' as timestamp))
           then concat('STOP backdated-run: the table has a version that starts on ', tbl.newest_start,
             ', later than those of this run. Check run_ts and the other hivevars. History cannot be loaded out of order.')
         when tbl.fingerprint = seal.fingerprint_after and substr(seal.run, 1, 10) > substr('${hivevar:run_ts}', 1, 10)
           then concat('STOP backdated-run: the table was last loaded for ', seal.run,
             ', a later day than this run. Check run_ts and the other hivevars. History cannot be loaded out of order.')
         when in_new.row_count = 0 and tbl.current_rows > 0
           then concat('STOP empty-source: the source is empty, so the ', tbl.current_rows,
             ' current rows would be taken for deleted. See whether the extract has arrived.')
         when repeated.found > 0
           then concat('STOP duplicate-keys: ', repeated.found, ' keys have more than one source row, such as (', repeated.example,
             '). Mend the source, or decide which column tells the latest row.')
         else 'ok'
       end as verdict,
       tbl.row_count, tbl.fingerprint, tbl.kept_rows, tbl.current_rows, tbl.null_starts, tbl.reversed_rows, tbl.highest_key
from (
  select count(*) as row_count,
         concat(count(*), '/', coalesce(sum(hash(t.sk, t.start_dt, t.flag)), 0)) as fingerprint,
         count(*) as kept_rows, count(case when t.flag = 1 then 1 end) as current_rows, count(case when t.start_dt is null then 1 end) as null_starts,
         count(case when t.end_dt < t.start_dt and t.end_dt <> cast('9999-12-31' as date) then 1 end) as reversed_rows,
         cast(greatest(coalesce(max(t.sk), 0), 0) as decimal(38,0)) as highest_key,
         count(case when t.flag = 1 then 1 end) as any_current, max(t.start_dt) as newest_start from dw.customer t) tbl
cross join (
  select max(s.run) as run, max(s.rows_before) as rows_before, max(s.fingerprint_before) as fingerprint_before, max(s.rows_after) as rows_after,
         max(s.fingerprint_after) as fingerprint_after from dw.customer_tmp_seal s) seal
cross join (select count(*) as any_rows from (select 1 as one from dw.customer_tmp t limit 1) k) staged
cross join (
  select count(*) as tables_in_order
  from (
    select t.sk, t.id, t.name, t.city, t.start_dt, t.end_dt, t.flag, t.changed_at
    from (
      select t.* from dw.customer t where false
      union all select 1, 2, '3', '4', cast('2000-01-05' as date), cast('2000-01-06' as date), 7, cast('2000-01-08' as timestamp)) t
    union all select t.sk, t.id, t.name, t.city, t.start_dt, t.end_dt, t.flag, t.changed_at
    from (
      select t.* from dw.customer_tmp t where false
      union all select 1, 2, '3', '4', cast('2000-01-05' as date), cast('2000-01-06' as date), 7, cast('2000-01-08' as timestamp)) t) t
  where t.sk <=> 1
    and t.id <=> 2
    and t.name <=> '3'
    and t.city <=> '4'
    and t.start_dt <=> cast('2000-01-05' as date)
    and t.end_dt <=> cast('2000-01-06' as date)
    and t.flag <=> 7
    and t.changed_at <=> cast('2000-01-08' as timestamp)) probe
cross join (select count(*) as row_count from dw.customer__new t) in_new
cross join (
  select count(*) as found, min(k.key_text) as example
  from (select coalesce(cast(t.id as string), 'NULL') as key_text from dw.customer__new t group by t.id having count(*) > 1) k) repeated;
select g.verdict from dw.customer__before g;
select assert_true(max(g.verdict) = 'ok') as passed from dw.customer__before g;

-- ==== Build the whole table anew in dw.customer_tmp. ====
with
-- Source: the new data.
-- Legacy: view customer_feed at load.sql:3
tmp_new as (
  select t.id as new_id, t.name as new_name, t.city as new_city, true as in_source from dw.customer__new t
),
-- The current rows, and those that an earlier attempt at this run closed. If a corrected rerun brings back a key
-- that was taken for deleted, its latest row is reopened.
tmp_latest as (
  select t.sk, t.id, t.name, t.city, t.start_dt, t.end_dt, t.flag, t.changed_at,
         row_number() over (
           partition by t.id
           order by case when t.flag = 1 then 0 else 1 end, t.start_dt desc nulls last, t.sk desc nulls last) as recency
  from dw.customer t
  where t.flag = 1
    or t.end_dt
      = case
        when date_sub(to_date(cast('${hivevar:run_ts}' as timestamp)), 1) < t.start_dt then t.start_dt
        else date_sub(to_date(cast('${hivevar:run_ts}' as timestamp)), 1)
      end
),
-- Lookup: the current rows.
tmp_self1 as (
  select t.sk                            as old_sk,
         t.id                            as old_id,
         t.name                          as old_name,
         t.city                          as old_city,
         t.start_dt                      as old_start_dt,
         t.end_dt                        as old_end_dt,
         t.flag                          as old_flag,
         t.changed_at                    as old_changed_at,
         true                            as in_table,
         not coalesce(t.flag = 1, false) as was_closed
  from tmp_latest t
  where t.flag = 1 or t.recency = 1
),
-- Lookup and compare: each source row beside the current row of its key, and the action to take.
--   new:     the key has no current row
--   keep:    the current row stays
--   change:  it is closed and gets a successor
--   delete:  the key is gone
--   correct: it has the same start as its successor would, as in a rerun, and is replaced in place
tmp_main as (
  select n.new_id, n.new_name, n.new_city, n.in_source, o.old_sk, o.old_id, o.old_name, o.old_city, o.old_start_dt,
         case when o.was_closed and n.in_source is not null then cast('9999-12-31' as date) else o.old_end_dt end as old_end_dt,
         case when o.was_closed and n.in_source is not null then 1 else o.old_flag end as old_flag,
         case when o.was_closed and n.in_source is not null then current_timestamp() else o.old_changed_at end as old_changed_at,
         case
           when o.in_table is null then 'new'
           when n.in_source is null and not o.was_closed then 'delete'
           when n.in_source is null then 'keep'
           when not (n.new_name <=> o.old_name) or not (n.new_city <=> o.old_city)
             then case when to_date(cast('${hivevar:run_ts}' as timestamp)) = o.old_start_dt then 'correct' else 'change' end
           else 'keep'
         end as action
  from tmp_new n
  full outer join tmp_self1 o on n.new_id <=> o.old_id
),
-- Update and insert: the rows of each key after tonight. A change gives two, the closed row and its successor.
-- Legacy: UPDATE at load.sql:12: set end_dt = ’x’, -- $ {hivevar:run_ts}
tmp_rows as (
  select case when p.part in ('new', 'successor') then cast(null as bigint) else m.old_sk end as sk,
         case when p.part in ('new', 'successor') then cast(m.new_id as int) else m.old_id end as id,
         case
           when p.part in ('new', 'successor') then cast(m.new_name as string)
           when m.action = 'correct' then cast(m.new_name as string)
           else m.old_name
         end                                                        as name,
         case
           when p.part in ('new', 'successor') then cast(m.new_city as string)
           when m.action = 'correct' then cast(m.new_city as string)
           else m.old_city
         end                                                        as city,
         case when p.part in ('new', 'successor') then to_date(cast('${hivevar:run_ts}' as timestamp)) else m.old_start_dt end as start_dt,
         case
           when p.part in ('new', 'successor') then cast('9999-12-31' as date)
           when p.part = 'closed'
             then case
               when date_sub(to_date(cast('${hivevar:run_ts}' as timestamp)), 1) < m.old_start_dt then m.old_start_dt
               else date_sub(to_date(cast('${hivevar:run_ts}' as timestamp)), 1)
             end
           else m.old_end_dt
         end                                                        as end_dt,
         case when p.part in ('new', 'successor') then 1 when p.part = 'closed' then 0 else m.old_flag end as flag,
         case
           when p.part in ('new', 'successor') then current_timestamp()
           when p.part = 'closed' then current_timestamp()
           when m.action = 'correct' then current_timestamp()
           else m.old_changed_at
         end                                                        as changed_at,
         case when p.part in ('new', 'successor') then m.action end as inserted_as,
         case when m.action = 'new' then m.new_id else m.old_id end as sort_key_1
  from tmp_main m
  lateral view explode(case
    when m.action = 'change' then array('closed', 'successor')
    when m.action = 'delete' then array('closed')
    else array(m.action)
  end) p as part
),
-- Insert: generated keys continue from the highest in the table, for new keys first. The inserted rows share one
-- window, and the others are spread out.
tmp_numbered as (
  select case when t.inserted_as is not null then cast(b.highest_key + t.row_no as bigint) else t.sk end as sk,
         t.id, t.name, t.city, t.start_dt, t.end_dt, t.flag, t.changed_at
  from (
    select t.sk, t.id, t.name, t.city, t.start_dt, t.end_dt, t.flag, t.changed_at, t.inserted_as,
           row_number() over (
             partition by case when t.inserted_as is null then pmod(hash(t.sort_key_1), 1024) else -1 end
             order by case when t.inserted_as = 'new' then 0 else 1 end, t.sort_key_1 nulls first) as row_no
    from tmp_rows t
  ) t
  cross join dw.customer__before b
)
insert overwrite table dw.customer_tmp
select t.sk, t.id, t.name, t.city, t.start_dt, t.end_dt, t.flag, t.changed_at
from dw.customer t
where not coalesce(t.flag = 1
    or t.end_dt
      = case
        when date_sub(to_date(cast('${hivevar:run_ts}' as timestamp)), 1) < t.start_dt then t.start_dt
        else date_sub(to_date(cast('${hivevar:run_ts}' as timestamp)), 1)
      end, false)
union all
select t.sk, t.id, t.name, t.city, t.start_dt, t.end_dt, t.flag, t.changed_at
from tmp_latest t
where not coalesce(t.flag = 1 or t.recency = 1, false)
union all
select t.sk, t.id, t.name, t.city, t.start_dt, t.end_dt, t.flag, t.changed_at
from tmp_numbered t;

-- ==== Guards on the result. dw.customer has not been changed yet. ====
-- Surrogate keys are checked 32 at a time, so that the history is not shuffled. Each key adds one bit to a sum,
-- and a repeated key leaves fewer bits than rows.
create temporary table dw.customer__after stored as orc as
select case
         when staged.null_starts > tbl.null_starts
           then concat('STOP null-start: ', staged.null_starts - tbl.null_starts, ' new rows have no start_dt. Mend the source.')
         when twice_current.found > 0
           then concat('STOP two-current-rows: ', twice_current.found, ' keys would have more than one current row, such as (', twice_current.example,
             '). Run check.hql and mend the rows that it lists.')
         when bad_keys.found > 0
           then concat('STOP duplicate-surrogate-key: a value of sk would be repeated or NULL, at or just above ', bad_keys.example,
             '. Run check.hql and mend the rows that it lists. If it lists none, see whether the type of the column has run out of numbers.')
         when staged.row_count < tbl.kept_rows
           then concat('STOP history-shrinks: dw.customer_tmp has ', staged.row_count, ' rows, fewer than the ', tbl.kept_rows,
             ' that it should keep. See whether something else wrote to either table, and run again.')
         when staged.reversed_rows > tbl.reversed_rows
           then concat('STOP ends-before-start: ', staged.reversed_rows - tbl.reversed_rows,
             ' rows would end before they start. Mend the dates in the source.')
         when tbl.current_rows > 1000 and staged.row_count - staged.current_rows - (tbl.kept_rows - tbl.current_rows) > 0.5 * tbl.current_rows
           then concat('STOP close-share: ', staged.row_count - staged.current_rows - (tbl.kept_rows - tbl.current_rows), ' of the ', tbl.current_rows,
             ' current rows would close. Look for a partial extract, or a change in how a compared value is written. If the changes are ',
             'real, raise the share in the decisions.')
         else 'ok'
       end as verdict,
       cast(cast('${hivevar:run_ts}' as timestamp) as string) as run, tbl.row_count as rows_before, tbl.fingerprint as fingerprint_before,
       staged.row_count as rows_after, staged.fingerprint as fingerprint_after
from (
  select count(*) as row_count,
         concat(count(*), '/', coalesce(sum(hash(t.sk, t.start_dt, t.flag)), 0)) as fingerprint,
         count(case when t.flag = 1 then 1 end) as current_rows, count(case when t.start_dt is null then 1 end) as null_starts,
         count(case when t.end_dt < t.start_dt and t.end_dt <> cast('9999-12-31' as date) then 1 end) as reversed_rows from dw.customer_tmp t) staged
cross join dw.customer__before tbl
cross join (
  select count(*) as found, min(k.key_text) as example
  from (select coalesce(cast(t.id as string), 'NULL') as key_text from dw.customer_tmp t where t.flag = 1 group by t.id having count(*) > 1) k) twice_current
cross join (
  select count(*) as found, min(k.key_text) as example
  from (
    select coalesce(cast(min(t.sk) as string), 'NULL') as key_text
    from dw.customer_tmp t group by shiftright(cast(t.sk as bigint), 5)
    having not (count(*) <=> length(translate(bin(sum(shiftleft(1L, cast(cast(t.sk as bigint) & 31 as int)))), '0', '')))) k) bad_keys;
select g.verdict from dw.customer__after g;

-- Stop here unless the verdict is ok. The seal records that the tmp table is whole, and may be published.
insert overwrite table dw.customer_tmp_seal
select g.run, g.rows_before, g.fingerprint_before, g.rows_after, g.fingerprint_after, cast(null as boolean),
       cast(null as decimal(38,0))
from dw.customer__after g
where assert_true(g.verdict = 'ok') is null;

-- ==== Publish. If this statement dies, run publish.hql. ====
reset hive.stats.column.autogather;
insert overwrite table dw.customer
select t.sk, t.id, t.name, t.city, t.start_dt, t.end_dt, t.flag, t.changed_at
from dw.customer_tmp t;

drop table if exists dw.customer__new; drop table if exists dw.customer__before; drop table if exists dw.customer__after;
