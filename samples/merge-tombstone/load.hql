-- The nightly SCD type 2 load of acq.terminal_hist. Run ddl.hql once before the first.
-- Written by scd2hive from load_terminals.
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
-- Legacy: MERGE at load_terminals.sql:4
drop table if exists acq.terminal_hist__new;
create temporary table acq.terminal_hist__new stored as parquet as
select case when src.terminal_id <> '' then src.terminal_id end     as terminal_id,
       case when src.terminal_type <> '' then src.terminal_type end as terminal_type,
       case when src.address <> '' then src.address end             as address,
       cast(src.update_dt as timestamp)                             as effective_from
from acq_stg.terminal_delta src;

-- The keys by which deletions are told.
-- Legacy: INSERT at load_terminals.sql:32
-- Legacy: UPDATE at load_terminals.sql:41
drop table if exists acq.terminal_hist__key_list;
create temporary table acq.terminal_hist__key_list stored as parquet as
select case when lst.terminal_id <> '' then lst.terminal_id end as terminal_id from acq_stg.terminal_keys lst;

-- ================================================================================================================
-- Guards on the hivevars, the table and the source. Nothing has been changed yet.
-- ================================================================================================================
-- Hive writes by position. The probe puts a row of numbered values under the real columns, to see where each name
-- is.
drop table if exists acq.terminal_hist__before;
create temporary table acq.terminal_hist__before stored as parquet as
select case
         when not ('${hivevar:run_ts}' rlike '^[0-9]{4}-[0-9]{2}-[0-9]{2}( [0-9]{2}:[0-9]{2}:[0-9]{2}([.][0-9]{1,9})?)?$')
           or coalesce(instr(cast(cast('${hivevar:run_ts}' as timestamp) as string), substr('${hivevar:run_ts}', 1, 19)), 0) <> 1
           then 'STOP bad-hivevar: run_ts is not set or not well formed. Pass --hivevar run_ts=YYYY-MM-DD[ HH:MM:SS]'
         when staged.any_rows > 0
           and tbl.row_count < greatest(seal.rows_before, seal.rows_after)
           and tbl.fingerprint <> seal.fingerprint_after
           and not (tbl.fingerprint = seal.fingerprint_before
             and tbl.row_count > 0
             and seal.run = cast(cast('${hivevar:run_ts}' as timestamp) as string))
           then concat('STOP unfinished-publish: acq.terminal_hist has ', tbl.row_count, ' rows, but the run of ', seal.run,
             ' made ', seal.rows_after,
             '. Run publish.hql, which restores them from acq.terminal_hist_tmp. Only if the rows were removed ',
             'on purpose, truncate acq.terminal_hist_tmp_seal instead.')
         when probe.tables_in_order <> 2
           then concat('STOP column-order: the columns of acq.terminal_hist or acq.terminal_hist_tmp are not in the order ',
             'of ddl.hql. Translate the job again with the real definition, or rebuild the table.')
         when tbl.row_count = 0 and lower('${hivevar:first_load}') <> 'true'
           then concat('STOP empty-table: acq.terminal_hist is empty. Import or restore its history, or pass --hivevar ',
             'first_load=true if it has none.')
         when tbl.row_count > 0 and tbl.any_current = 0
           then concat('STOP no-current-rows: none of the ', tbl.row_count,
             ' rows of acq.terminal_hist is current. See whether the import kept the open end and the flag.')
         when tbl.fingerprint = seal.fingerprint_after and substr(seal.run, 1, 10) > substr('${hivevar:run_ts}', 1, 10)
           then concat('STOP backdated-run: the table was last loaded for ', seal.run,
             ', a later day than this run. Check run_ts and the other hivevars. History cannot be loaded out of ', 'order.')
         when in_key_list.row_count = 0 and tbl.current_rows > 0
           then concat('STOP empty-source: the key list is empty, so the ', tbl.current_rows,
             ' current rows would be taken for deleted. See whether the extract has arrived.')
         when repeated.found > 0
           then concat('STOP duplicate-keys: ', repeated.found, ' keys have more than one source row, such as (', repeated.example,
             '). Mend the source, or decide which column tells the latest row.')
         else 'ok'
       end as verdict,
       tbl.row_count, tbl.fingerprint, tbl.kept_rows, tbl.current_rows, tbl.null_starts, tbl.reversed_rows
from (
  select count(*)                                             as row_count,
         concat(count(*), '/', coalesce(sum(hash(t.terminal_id, t.effective_from, t.effective_to)), 0)) as fingerprint,
         count(*)                                             as kept_rows,
         count(case when t.effective_to = cast('2999-12-31 00:00:00' as timestamp) then 1 end) as current_rows,
         count(case when t.effective_from is null then 1 end) as null_starts,
         count(case when t.effective_to < t.effective_from and t.effective_to <> cast('2999-12-31 00:00:00' as timestamp) then 1 end) as reversed_rows,
         count(case when t.effective_to = cast('2999-12-31 00:00:00' as timestamp) then 1 end) as any_current
  from acq.terminal_hist t
) tbl
cross join (
  select max(s.run)                as run,
         max(s.rows_before)        as rows_before,
         max(s.fingerprint_before) as fingerprint_before,
         max(s.rows_after)         as rows_after,
         max(s.fingerprint_after)  as fingerprint_after
  from acq.terminal_hist_tmp_seal s
) seal
cross join (
  select count(*) as any_rows
  from (select 1 as one from acq.terminal_hist_tmp t limit 1) k
) staged
cross join (
  select count(*) as tables_in_order
  from (
    select t.terminal_id, t.terminal_type, t.address, t.effective_from, t.effective_to, t.deleted_flg
    from (
      select t.* from acq.terminal_hist t where false
      union all
      select '1', '2', '3', cast('2000-01-04' as timestamp), cast('2000-01-05' as timestamp), '6'
    ) t
    union all
    select t.terminal_id, t.terminal_type, t.address, t.effective_from, t.effective_to, t.deleted_flg
    from (
      select t.* from acq.terminal_hist_tmp t where false
      union all
      select '1', '2', '3', cast('2000-01-04' as timestamp), cast('2000-01-05' as timestamp), '6'
    ) t
  ) t
  where t.terminal_id <=> '1'
    and t.terminal_type <=> '2'
    and t.address <=> '3'
    and t.effective_from <=> cast('2000-01-04' as timestamp)
    and t.effective_to <=> cast('2000-01-05' as timestamp)
    and t.deleted_flg <=> '6'
) probe
cross join (select count(*) as row_count from acq.terminal_hist__key_list t) in_key_list
cross join (
  select count(*)        as found,
         min(k.key_text) as example
  from (
    select coalesce(cast(t.terminal_id as string), 'NULL') as key_text
    from acq.terminal_hist__new t
    group by t.terminal_id
    having count(*) > 1
  ) k
) repeated;

select g.verdict from acq.terminal_hist__before g;
select assert_true(max(g.verdict) = 'ok') as passed from acq.terminal_hist__before g;

-- ================================================================================================================
-- Build the whole table anew in acq.terminal_hist_tmp.
-- ================================================================================================================
with
-- Source: the new data.
-- Legacy: MERGE at load_terminals.sql:4
tmp_new as (
  select t.terminal_id    as new_terminal_id,
         t.terminal_type  as new_terminal_type,
         t.address        as new_address,
         t.effective_from as new_effective_from,
         true             as in_source
  from acq.terminal_hist__new t
),
-- Lookup: the current rows, and whether the key list has them.
-- Legacy: MERGE at load_terminals.sql:4
-- Legacy: INSERT at load_terminals.sql:32
-- Legacy: UPDATE at load_terminals.sql:41
tmp_self1 as (
  select o.old_terminal_id, o.old_terminal_type, o.old_address, o.old_effective_from, o.old_effective_to, o.old_deleted_flg,
         o.in_table, k.in_key_list
  from (
    select t.terminal_id    as old_terminal_id,
           t.terminal_type  as old_terminal_type,
           t.address        as old_address,
           t.effective_from as old_effective_from,
           t.effective_to   as old_effective_to,
           t.deleted_flg    as old_deleted_flg,
           true             as in_table
    from acq.terminal_hist t
    where t.effective_to = cast('2999-12-31 00:00:00' as timestamp)
  ) o
  left join (
    select t.terminal_id as new_terminal_id,
           true          as in_key_list
    from acq.terminal_hist__key_list t
    group by t.terminal_id
  ) k on k.new_terminal_id <=> o.old_terminal_id
),
-- Lookup and compare: each source row beside the current row of its key, and the action to take.
-- Legacy: MERGE at load_terminals.sql:4
-- Legacy: INSERT at load_terminals.sql:32
-- Legacy: UPDATE at load_terminals.sql:41
--   new:     the key has no current row
--   keep:    the current row stays
--   change:  it is closed and gets a successor
--   delete:  the key is gone
--   correct: it has the same start as its successor would, as in a rerun, and is replaced in place
--   correct to deleted: the same for a tombstone
tmp_main as (
  select n.new_terminal_id, n.new_terminal_type, n.new_address, n.new_effective_from, n.in_source, o.old_terminal_id,
         o.old_terminal_type, o.old_address, o.old_effective_from, o.old_effective_to, o.old_deleted_flg,
         case
           when o.in_table is null then 'new'
           when n.in_source is null and o.in_key_list is null and o.old_deleted_flg = 'N'
             then case
               when cast('${hivevar:run_ts}' as timestamp) = o.old_effective_from then 'correct to deleted'
               else 'delete'
             end
           when n.in_source is null then 'keep'
           when not (n.new_terminal_type <=> o.old_terminal_type)
             or not (n.new_address <=> o.old_address)
             or o.old_deleted_flg = 'Y'
             then case when cast(n.new_effective_from as timestamp) = o.old_effective_from then 'correct' else 'change' end
           else 'keep'
         end as action
  from tmp_new n
  full outer join tmp_self1 o on n.new_terminal_id <=> o.old_terminal_id
),
-- Compare: the keys whose current row ends tonight.
-- Legacy: MERGE at load_terminals.sql:4
tmp_change as (
  select m.new_terminal_id, m.new_terminal_type, m.new_address, m.new_effective_from, m.old_terminal_id, m.old_terminal_type,
         m.old_address, m.old_effective_from, m.old_effective_to, m.old_deleted_flg, m.action
  from tmp_main m
  where m.action in ('change', 'delete')
),
-- Compare: the source rows that have no current row.
-- Legacy: MERGE at load_terminals.sql:4
tmp_exists_no as (
  select m.new_terminal_id, m.new_terminal_type, m.new_address, m.new_effective_from
  from tmp_main m
  where m.action = 'new'
),
-- Insert: the first version of each new key.
-- Legacy: MERGE at load_terminals.sql:4
tmp_exists_no_ins as (
  select cast(e.new_terminal_id as string)        as terminal_id,
         cast(e.new_terminal_type as string)      as terminal_type,
         cast(e.new_address as string)            as address,
         cast(e.new_effective_from as timestamp)  as effective_from,
         cast('2999-12-31 00:00:00' as timestamp) as effective_to,
         'N'                                      as deleted_flg
  from tmp_exists_no e
),
-- Update: the rows that are closed tonight.
-- Legacy: MERGE at load_terminals.sql:4
-- Legacy: INSERT at load_terminals.sql:32
-- Legacy: UPDATE at load_terminals.sql:41
tmp_change_update as (
  select c.old_terminal_id    as terminal_id,
         c.old_terminal_type  as terminal_type,
         c.old_address        as address,
         c.old_effective_from as effective_from,
         case
           when c.action = 'delete'
             then case
               when cast(cast('${hivevar:run_ts}' as timestamp) - interval '1' second as timestamp) < c.old_effective_from
                 then c.old_effective_from
               else cast(cast('${hivevar:run_ts}' as timestamp) - interval '1' second as timestamp)
             end
           else case
             when cast(c.new_effective_from - interval '1' second as timestamp) < c.old_effective_from then c.old_effective_from
             else cast(c.new_effective_from - interval '1' second as timestamp)
           end
         end                  as effective_to,
         c.old_deleted_flg    as deleted_flg
  from tmp_change c
),
-- Insert: the successors of the closed rows.
-- Legacy: INSERT at load_terminals.sql:23
-- Legacy: INSERT at load_terminals.sql:32
-- Legacy: UPDATE at load_terminals.sql:41
tmp_change_ins as (
  select case when c.action = 'delete' then c.old_terminal_id else cast(c.new_terminal_id as string) end as terminal_id,
         case when c.action = 'delete' then c.old_terminal_type else cast(c.new_terminal_type as string) end as terminal_type,
         case when c.action = 'delete' then c.old_address else cast(c.new_address as string) end as address,
         case when c.action = 'delete' then cast('${hivevar:run_ts}' as timestamp) else cast(c.new_effective_from as timestamp) end as effective_from,
         cast('2999-12-31 00:00:00' as timestamp)            as effective_to,
         case when c.action = 'delete' then 'Y' else 'N' end as deleted_flg
  from tmp_change c
),
-- Update: the rows that were closed before tonight, and the current rows that stay open.
-- Legacy: MERGE at load_terminals.sql:4
tmp_his as (
  select t.terminal_id, t.terminal_type, t.address, t.effective_from, t.effective_to, t.deleted_flg
  from acq.terminal_hist t
  where not coalesce(t.effective_to = cast('2999-12-31 00:00:00' as timestamp), false)
  union all
  select m.old_terminal_id    as terminal_id,
         case when m.action = 'correct' then cast(m.new_terminal_type as string) else m.old_terminal_type end as terminal_type,
         case when m.action = 'correct' then cast(m.new_address as string) else m.old_address end as address,
         m.old_effective_from as effective_from,
         m.old_effective_to   as effective_to,
         case when m.action = 'correct' then 'N' when m.action = 'correct to deleted' then 'Y' else m.old_deleted_flg end as deleted_flg
  from tmp_main m
  where m.action in ('keep', 'correct', 'correct to deleted')
)
insert overwrite table acq.terminal_hist_tmp
select t.terminal_id, t.terminal_type, t.address, t.effective_from, t.effective_to, t.deleted_flg
from tmp_his t
union all
select t.terminal_id, t.terminal_type, t.address, t.effective_from, t.effective_to, t.deleted_flg
from tmp_change_update t
union all
select t.terminal_id, t.terminal_type, t.address, t.effective_from, t.effective_to, t.deleted_flg
from tmp_change_ins t
union all
select t.terminal_id, t.terminal_type, t.address, t.effective_from, t.effective_to, t.deleted_flg
from tmp_exists_no_ins t;

-- ================================================================================================================
-- Guards on the result. acq.terminal_hist has not been changed yet.
-- ================================================================================================================
drop table if exists acq.terminal_hist__after;
create temporary table acq.terminal_hist__after stored as parquet as
with
-- The lookup again, to find a version that would start before the one it follows.
tmp_new as (
  select t.terminal_id    as new_terminal_id,
         t.terminal_type  as new_terminal_type,
         t.address        as new_address,
         t.effective_from as new_effective_from,
         true             as in_source
  from acq.terminal_hist__new t
),
tmp_self1 as (
  select o.old_terminal_id, o.old_terminal_type, o.old_address, o.old_effective_from, o.old_effective_to, o.old_deleted_flg,
         o.in_table, k.in_key_list
  from (
    select t.terminal_id    as old_terminal_id,
           t.terminal_type  as old_terminal_type,
           t.address        as old_address,
           t.effective_from as old_effective_from,
           t.effective_to   as old_effective_to,
           t.deleted_flg    as old_deleted_flg,
           true             as in_table
    from acq.terminal_hist t
    where t.effective_to = cast('2999-12-31 00:00:00' as timestamp)
  ) o
  left join (
    select t.terminal_id as new_terminal_id,
           true          as in_key_list
    from acq.terminal_hist__key_list t
    group by t.terminal_id
  ) k on k.new_terminal_id <=> o.old_terminal_id
),
tmp_main as (
  select n.new_terminal_id, n.new_terminal_type, n.new_address, n.new_effective_from, n.in_source, o.old_terminal_id,
         o.old_terminal_type, o.old_address, o.old_effective_from, o.old_effective_to, o.old_deleted_flg,
         case
           when o.in_table is null then 'new'
           when n.in_source is null and o.in_key_list is null and o.old_deleted_flg = 'N'
             then case
               when cast('${hivevar:run_ts}' as timestamp) = o.old_effective_from then 'correct to deleted'
               else 'delete'
             end
           when n.in_source is null then 'keep'
           when not (n.new_terminal_type <=> o.old_terminal_type)
             or not (n.new_address <=> o.old_address)
             or o.old_deleted_flg = 'Y'
             then case when cast(n.new_effective_from as timestamp) = o.old_effective_from then 'correct' else 'change' end
           else 'keep'
         end as action
  from tmp_new n
  full outer join tmp_self1 o on n.new_terminal_id <=> o.old_terminal_id
)
select case
         when staged.null_starts > tbl.null_starts
           then concat('STOP null-start: ',
             staged.null_starts - tbl.null_starts, ' new rows have no effective_from. Mend the source.')
         when earlier.found > 0
           then concat('STOP backdated-run: ', earlier.found,
             ' keys would get a version that starts before their current one, such as (', earlier.example,
             '). Mend the source, or leave the late rows out.')
         when twice_current.found > 0
           then concat('STOP two-current-rows: ', twice_current.found, ' keys would have more than one current row, such as (',
             twice_current.example, '). Run check.hql and mend the rows that it lists.')
         when staged.row_count < tbl.kept_rows
           then concat('STOP history-shrinks: acq.terminal_hist_tmp has ', staged.row_count, ' rows, fewer than the ', tbl.kept_rows,
             ' that it should keep. See whether something else wrote to either table, and run again.')
         when staged.reversed_rows > tbl.reversed_rows
           then concat('STOP ends-before-start: ',
             staged.reversed_rows - tbl.reversed_rows, ' rows would end before they start. Mend the dates in the source.')
         when tbl.current_rows > 1000
           and staged.row_count - staged.current_rows - (tbl.kept_rows - tbl.current_rows) > 0.5 * tbl.current_rows
           then concat('STOP close-share: ',
             staged.row_count - staged.current_rows - (tbl.kept_rows - tbl.current_rows), ' of the ',
             tbl.current_rows, ' current rows would close. Look for a partial extract, or a change in how a compared value is ',
             'written. If the changes are real, raise the share in the decisions.')
         else 'ok'
       end                                                    as verdict,
       cast(cast('${hivevar:run_ts}' as timestamp) as string) as run,
       tbl.row_count                                          as rows_before,
       tbl.fingerprint                                        as fingerprint_before,
       staged.row_count                                       as rows_after,
       staged.fingerprint                                     as fingerprint_after
from (
  select count(*)                                             as row_count,
         concat(count(*), '/', coalesce(sum(hash(t.terminal_id, t.effective_from, t.effective_to)), 0)) as fingerprint,
         count(case when t.effective_to = cast('2999-12-31 00:00:00' as timestamp) then 1 end) as current_rows,
         count(case when t.effective_from is null then 1 end) as null_starts,
         count(case when t.effective_to < t.effective_from and t.effective_to <> cast('2999-12-31 00:00:00' as timestamp) then 1 end) as reversed_rows
  from acq.terminal_hist_tmp t
) staged
cross join acq.terminal_hist__before tbl
cross join (
  select count(*)                                                 as found,
         min(coalesce(cast(m.old_terminal_id as string), 'NULL')) as example
  from tmp_main m
  where m.action in ('change', 'delete')
    and case when m.action = 'delete' then cast('${hivevar:run_ts}' as timestamp) else cast(m.new_effective_from as timestamp) end
      < m.old_effective_from
) earlier
cross join (
  select count(*)        as found,
         min(k.key_text) as example
  from (
    select coalesce(cast(t.terminal_id as string), 'NULL') as key_text
    from acq.terminal_hist_tmp t
    where t.effective_to = cast('2999-12-31 00:00:00' as timestamp)
    group by t.terminal_id
    having count(*) > 1
  ) k
) twice_current;

select g.verdict from acq.terminal_hist__after g;

-- Stop here unless the verdict is ok. The seal records that the tmp table is whole, and may be published.
insert overwrite table acq.terminal_hist_tmp_seal
select g.run, g.rows_before, g.fingerprint_before, g.rows_after, g.fingerprint_after, cast(null as boolean),
       cast(null as decimal(38,0))
from acq.terminal_hist__after g
where assert_true(g.verdict = 'ok') is null;

-- ================================================================================================================
-- Publish. If this statement dies, run publish.hql.
-- ================================================================================================================
reset hive.stats.column.autogather;
insert overwrite table acq.terminal_hist
select t.terminal_id, t.terminal_type, t.address, t.effective_from, t.effective_to, t.deleted_flg
from acq.terminal_hist_tmp t;
