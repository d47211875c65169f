-- Writes ins.broker_hist, statement by statement as the legacy job does. Run ddl.hql once before.
-- Written by scd2hive from load_brokers.
-- Status: ready
-- Run:    beeline -f load.hql --hivevar run_ts=...
--
-- Hivevars:
--   run_ts = YYYY-MM-DD[ HH:MM:SS]
--   first_load = true  (only to load an empty table)
--
-- A guard that fires prints a line that begins with STOP, and the next statement fails: never use --force. A run with the same hivevars as the
-- last one replaces it. Never run this twice at once.

-- Facts of one row are cross joined. Guards count the files, not statistics, and working copies need none.
set hive.mapred.mode=nonstrict; set hive.strict.checks.cartesian.product=false;
set hive.compute.query.using.stats=false; set hive.stats.column.autogather=false;
-- Each of these fails or gives wrong rows in some release. So do anti joins, which hash(x) is not null keeps Hive 4 from planning.
set hive.merge.mapfiles=false; set hive.mapjoin.hybridgrace.hashtable=false;
set hive.optimize.cte.materialize.threshold=-1; set hive.vectorized.execution.enabled=false;
set hive.exec.dynamic.partition=false;

-- ==== Guards on the hivevars and the tables. Nothing has been changed yet. ====
create temporary table ins.broker_hist__found stored as orc as
select case
         when not ('${hivevar:run_ts}' rlike '^[0-9]{4}-[0-9]{2}-[0-9]{2}( [0-9]{2}:[0-9]{2}:[0-9]{2}([.][0-9]{1,9})?)?$')
           or coalesce(instr(cast(cast('${hivevar:run_ts}' as timestamp) as string), substr('${hivevar:run_ts}', 1, 19)), 0) <> 1
           then 'STOP bad-hivevar: run_ts is not set or not well formed. Pass --hivevar run_ts=YYYY-MM-DD[ HH:MM:SS]'
         when landed_1.found > 0
           then concat('STOP source-values: ', landed_1.found, ' rows of ins.web_broker hold a bad value. In one, ', landed_1.example,
             '. Mend the source, or say in scd2hive.yaml how to read it.')
         when landed_2.found > 0
           then concat('STOP source-values: ', landed_2.found, ' rows of ins.branch_broker hold a bad value. In one, ', landed_2.example,
             '. Mend the source, or say in scd2hive.yaml how to read it.')
         when landed_3.found > 0
           then concat('STOP source-values: ', landed_3.found, ' rows of ins.web_broker hold a bad value. In one, ', landed_3.example,
             '. Mend the source, or say in scd2hive.yaml how to read it.')
         when landed_4.found > 0
           then concat('STOP source-values: ', landed_4.found, ' rows of ins.branch_broker hold a bad value. In one, ', landed_4.example,
             '. Mend the source, or say in scd2hive.yaml how to read it.')
         when not f.in_order
           then concat('STOP column-order: the columns of ', f.table_name,
             ' or of its copies are not those of ddl.hql, in its order. Translate the job again with the real definition, or rebuild the ', 'table.')
         when s.state = 'publishing' and not s.is_this_run
           then concat('STOP unfinished-publish: the run of ', s.run, ' died while it was publishing. Run publish.hql, or that run again.')
         when s.state_of_this_run = 'published' and not s.is_this_run
           then concat('STOP already-applied: this run has been applied, and so has a later one, of ', s.run,
             '. To apply the job once more, pass another run_ts.')
         when s.is_this_run and s.state <> 'rolled back' and f.fingerprint <> s.before_run
           and not coalesce(f.fingerprint = s.before_run
               or f.fingerprint = s.before_attempt
               or f.fingerprint = s.after_run
               or (s.state = 'publishing' and not f.appends and f.row_count < greatest(s.rows_before, s.rows_after)), false)
           then concat('STOP changed-since: this run has been applied, and something else has written to ', f.table_name,
             ' since, so it cannot be taken back. To apply the job once more, pass another run_ts.')
         when s.is_this_run and s.state <> 'rolled back' and f.fingerprint <> s.before_run and f.of_prev <> s.of_prev
           then concat('STOP changed-since: an earlier attempt at this run has written to ', f.table_name,
             ', and the copy from before it is gone. Run publish.hql if that attempt died.')
         when f.table_name = 'ins.broker_hist'
             and f.row_count = 0
             and not coalesce(s.is_this_run and s.state <> 'rolled back' and f.fingerprint <> s.before_run, false)
           and lower('${hivevar:first_load}') <> 'true'
           then 'STOP empty-table: ins.broker_hist is empty. Import or restore its history, or pass --hivevar first_load=true if it has none.'
         when s.state = 'published' and substr(s.run, 1, 10) > substr('${hivevar:run_ts}', 1, 10)
           then concat('STOP backdated-run: the table was last loaded for ', s.run, ', a later day than this run. History cannot be loaded out of order.')
         else 'ok'
       end as verdict, f.table_name, coalesce(s.entry, 0) + 1 as entry,
       coalesce(s.is_this_run and s.state <> 'rolled back' and f.fingerprint <> s.before_run, false) as is_applied, f.fingerprint as before_attempt,
       s.of_appended,
       case when s.is_this_run and s.state <> 'rolled back' and f.fingerprint <> s.before_run then s.rows_before else f.row_count end as rows_before,
       case when s.is_this_run and s.state <> 'rolled back' and f.fingerprint <> s.before_run then s.before_run else f.fingerprint end as before_run,
       case when s.is_this_run and s.state <> 'rolled back' and f.fingerprint <> s.before_run then s.of_prev else f.to_copy end as of_prev
from (select 'ins.broker_hist' as table_name, false as appends, probe.in_order = 3 as in_order, f2.row_count, f2.fingerprint, f2.fingerprint as to_copy,
         f3.fingerprint as of_prev
  from (select count(*) as in_order
    from (select t.channel, t.broker_no, t.name, t.region, t.valid_from, t.valid_to
      from (select t.* from ins.broker_hist t where false
        union all select '1', 2, '3', '4', cast('2000-01-05' as timestamp), cast('2000-01-06' as timestamp)) t
      union all select t.channel, t.broker_no, t.name, t.region, t.valid_from, t.valid_to
      from (select t.* from ins.broker_hist__steps_next t where false
        union all select '1', 2, '3', '4', cast('2000-01-05' as timestamp), cast('2000-01-06' as timestamp)) t
      union all select t.channel, t.broker_no, t.name, t.region, t.valid_from, t.valid_to
      from (select t.* from ins.broker_hist__steps_prev t where false
        union all select '1', 2, '3', '4', cast('2000-01-05' as timestamp), cast('2000-01-06' as timestamp)) t) t
    where t.channel <=> '1'
      and t.broker_no <=> 2
      and t.name <=> '3'
      and t.region <=> '4'
      and t.valid_from <=> cast('2000-01-05' as timestamp)
      and t.valid_to <=> cast('2000-01-06' as timestamp)) probe
  cross join (select count(*) as row_count,
           coalesce(sum(crc32(cast(hash(t.channel, t.broker_no, t.name, t.region, t.valid_from, t.valid_to) as string))), 0) as fingerprint
    from ins.broker_hist t) f2
  cross join (select count(*) as row_count,
           coalesce(sum(crc32(cast(hash(t.channel, t.broker_no, t.name, t.region, t.valid_from, t.valid_to) as string))), 0) as fingerprint
    from ins.broker_hist__steps_prev t) f3) f
left join (select e.table_name, e.entry, e.run, e.state, e.rows_before, e.rows_after, e.before_run, e.before_attempt, e.after_run, e.of_prev, e.of_next,
         e.of_appended, row_number() over (partition by e.table_name order by e.entry desc) as recency,
         e.run = cast(cast('${hivevar:run_ts}' as timestamp) as string) as is_this_run,
         substr(max(case
             when e.run = cast(cast('${hivevar:run_ts}' as timestamp) as string) then concat(lpad(cast(e.entry as string), 12, '0'), e.state)
           end) over (
             partition by e.table_name), 13) as state_of_this_run from ins.broker_hist__steps_seal e) s on s.table_name = f.table_name and s.recency = 1
cross join (select count(k.fault) as found, min(k.fault) as example
  from (select case
             when trim(concat(w.broker_no, '')) <> ''
               and not coalesce(cast(w.broker_no as int) = cast(trim(concat(w.broker_no, '')) as decimal(14,6)), false)
               then concat('broker_no is not a number(8): (', trim(concat(w.broker_no, '')), ')')
             when length(rtrim(cast(w.is_deleted as string))) > 1
               then concat('is_deleted is too long for a char(1): (', cast(w.is_deleted as string), ')')
             when length(rtrim(cast(w.name as string))) > 60 then concat('name is too long for a varchar(60): (', cast(w.name as string), ')')
             when length(rtrim(cast(w.region as string))) > 10 then concat('region is too long for a varchar(10): (', cast(w.region as string), ')')
           end as fault from ins.web_broker w) k) landed_1
cross join (select count(k.fault) as found, min(k.fault) as example
  from (select case
             when trim(concat(b.agent_no, '')) <> ''
               and not coalesce(cast(b.agent_no as int) = cast(trim(concat(b.agent_no, '')) as decimal(14,6)), false)
               then concat('agent_no is not a number(8): (', trim(concat(b.agent_no, '')), ')')
             when length(rtrim(cast(b.agent_name as string))) > 60
               then concat('agent_name is too long for a varchar(60): (', cast(b.agent_name as string), ')')
           end as fault from ins.branch_broker b) k) landed_2
cross join (select count(k.fault) as found, min(k.fault) as example
  from (select case
             when length(rtrim(cast(web_broker.is_deleted as string))) > 1
               then concat('is_deleted is too long for a char(1): (', cast(web_broker.is_deleted as string), ')')
             when trim(concat(web_broker.broker_no, '')) <> ''
               and not coalesce(cast(web_broker.broker_no as int) = cast(trim(concat(web_broker.broker_no, '')) as decimal(14,6)), false)
               then concat('broker_no is not a number(8): (', trim(concat(web_broker.broker_no, '')), ')')
             when length(rtrim(cast(web_broker.name as string))) > 60
               then concat('name is too long for a varchar(60): (', cast(web_broker.name as string), ')')
             when length(rtrim(cast(web_broker.region as string))) > 10
               then concat('region is too long for a varchar(10): (', cast(web_broker.region as string), ')')
           end as fault from ins.web_broker web_broker where rtrim(cast(web_broker.is_deleted as string)) = 'N') k) landed_3
cross join (select count(k.fault) as found, min(k.fault) as example
  from (select case
             when trim(concat(branch_broker.agent_no, '')) <> ''
               and not coalesce(cast(branch_broker.agent_no as int) = cast(trim(concat(branch_broker.agent_no, '')) as decimal(14,6)), false)
               then concat('agent_no is not a number(8): (', trim(concat(branch_broker.agent_no, '')), ')')
             when length(rtrim(cast(branch_broker.agent_name as string))) > 60
               then concat('agent_name is too long for a varchar(60): (', cast(branch_broker.agent_name as string), ')')
           end as fault from ins.branch_broker branch_broker) k) landed_4;
select g.verdict from ins.broker_hist__found g;
select assert_true(count(*) = 0) as passed from ins.broker_hist__found g where g.verdict <> 'ok';

-- The steps read this copy of ins.broker_hist. A rerun keeps the one that its first attempt made.
insert overwrite table ins.broker_hist__steps_prev
select t.channel, t.broker_no, t.name, t.region, t.valid_from, t.valid_to
from ins.broker_hist t
cross join (
  select 1 as holds_one from ins.broker_hist__found g where g.table_name = 'ins.broker_hist' and not g.is_applied
) holds
union all
select t.channel, t.broker_no, t.name, t.region, t.valid_from, t.valid_to
from ins.broker_hist__steps_prev t
cross join (
  select 1 as holds_one from ins.broker_hist__found g where g.table_name = 'ins.broker_hist' and g.is_applied
) holds;

-- Each guard that fires puts its message here.
create temporary table ins.broker_hist__stops (verdict string) stored as orc;

-- ---- UPDATE at load_brokers.sql:2
-- The web shop sends only what has changed, and marks brokers who have left.
-- Holds ins.broker_hist after the update.
create temporary table ins.broker_hist__broker_hist_1 stored as orc as
select h.channel, h.broker_no, h.name, h.region, h.valid_from,
       case
         when h.channel = 'WEB' and h.valid_to = cast('9999-12-31 00:00:00' as timestamp) and e.found is not null
           then cast(cast(cast('${hivevar:run_ts}' as timestamp) as date) as timestamp)
         else h.valid_to
       end as valid_to
from ins.broker_hist__steps_prev h
left join (
  select distinct v.broker_no, v.name, v.region,
                  1 as found
  from ins.web_broker w
  join (
    select distinct h.broker_no, h.name, h.region from ins.broker_hist__steps_prev h
  ) v on cast(w.broker_no as int) = v.broker_no
  where rtrim(cast(w.is_deleted as string)) = 'Y'
    or case
          when coalesce(nullif(concat(w.name, ''), ''), '') = coalesce(v.name, '')
            and (nullif(concat(w.name, ''), '') is null) <=> (v.name is null)
            then 0
          else 1
        end
        + case
          when coalesce(nullif(concat(w.region, ''), ''), '') = coalesce(v.region, '')
            and (nullif(concat(w.region, ''), '') is null) <=> (v.region is null)
            then 0
          else 1
        end > 0
) e
  on coalesce(h.broker_no, 0) = coalesce(e.broker_no, 0)
    and (h.broker_no is null) <=> (e.broker_no is null)
    and coalesce(h.name, '') = coalesce(e.name, '')
    and (h.name is null) <=> (e.name is null)
    and coalesce(h.region, '') = coalesce(e.region, '')
    and (h.region is null) <=> (e.region is null);

-- ---- UPDATE at load_brokers.sql:9
-- The branches send all their brokers.
-- Holds ins.broker_hist after the update.
create temporary table ins.broker_hist__broker_hist_2 stored as orc as
select h.channel, h.broker_no, h.name, h.region, h.valid_from,
       case
         when h.channel = 'BRANCH' and h.valid_to = cast('9999-12-31 00:00:00' as timestamp) and e.found is null
           then cast(cast(cast('${hivevar:run_ts}' as timestamp) as date) as timestamp)
         else h.valid_to
       end as valid_to
from ins.broker_hist__broker_hist_1 h
left join (
  select distinct v.broker_no, v.name,
                  1 as found
  from ins.branch_broker b
  join (select distinct h.broker_no, h.name from ins.broker_hist__broker_hist_1 h) v on cast(b.agent_no as int) = v.broker_no
  where case
      when coalesce(nullif(concat(b.agent_name, ''), ''), '') = coalesce(v.name, '')
        and (nullif(concat(b.agent_name, ''), '') is null) <=> (v.name is null)
        then 0
      else 1
    end = 0
) e
  on coalesce(h.broker_no, 0) = coalesce(e.broker_no, 0)
    and (h.broker_no is null) <=> (e.broker_no is null)
    and coalesce(h.name, '') = coalesce(e.name, '')
    and (h.name is null) <=> (e.name is null);

-- ---- INSERT at load_brokers.sql:14
-- Holds the rows that are added to ins.broker_hist.
create temporary table ins.broker_hist__broker_hist_new_1 stored as orc as
select f.channel, f.broker_no,
       case when f.name <> '' then f.name end     as name,
       case when f.region <> '' then f.region end as region,
       cast(cast(cast('${hivevar:run_ts}' as timestamp) as date) as timestamp) as valid_from,
       cast('9999-12-31 00:00:00' as timestamp)   as valid_to
from (
  select 'WEB'                             as channel,
         cast(web_broker.broker_no as int) as broker_no,
         cast(web_broker.name as string)   as name,
         cast(web_broker.region as string) as region
  from ins.web_broker web_broker
  where rtrim(cast(web_broker.is_deleted as string)) = 'N'
  union all
  select 'BRANCH'                                 as channel,
         cast(branch_broker.agent_no as int)      as broker_no,
         cast(branch_broker.agent_name as string) as name,
         case when cast(null as string) <> '' then cast(null as string) end as region
  from ins.branch_broker branch_broker
) f
left join (
  select distinct h.channel, h.broker_no,
                  1 as found
  from ins.broker_hist__broker_hist_2 h
  where h.valid_to = cast('9999-12-31 00:00:00' as timestamp)
) e on f.channel = e.channel and f.broker_no = e.broker_no
where e.found is null and hash(e.found) is not null;

-- Stop unless all is well.
insert into table ins.broker_hist__stops
select concat('STOP not-null: a row of ins.broker_hist would have NULL in channel or broker_no.', ' Rows: ', g.found,
         ', such as (channel, broker_no, name) = (', g.example, ').') as verdict
from (select count(*) as found,
         min(concat_ws(', ',
           coalesce(cast(r.channel as string), 'NULL'),
           coalesce(cast(r.broker_no as string), 'NULL'),
           coalesce(cast(r.name as string), 'NULL'))) as example
  from (
    select t.channel, t.broker_no, t.name
    from ins.broker_hist__broker_hist_new_1 t
    where t.channel is null or t.broker_no is null
  ) r) g
where g.found > 0;
select g.verdict from ins.broker_hist__stops g;
select assert_true(g.verdict is null) as passed from ins.broker_hist__stops g;

-- ---- DELETE at load_brokers.sql:23
-- Closed versions are kept for a year.
-- Holds ins.broker_hist after the delete.
create temporary table ins.broker_hist__broker_hist_3 stored as orc as
select broker_hist.channel, broker_hist.broker_no, broker_hist.name, broker_hist.region, broker_hist.valid_from,
       broker_hist.valid_to
from (
  select broker_hist.channel, broker_hist.broker_no, broker_hist.name, broker_hist.region, broker_hist.valid_from,
         broker_hist.valid_to
  from ins.broker_hist__broker_hist_2 broker_hist
  union all
  select broker_hist.channel, broker_hist.broker_no, broker_hist.name, broker_hist.region, broker_hist.valid_from,
         broker_hist.valid_to
  from ins.broker_hist__broker_hist_new_1 broker_hist
) broker_hist
where not coalesce(broker_hist.valid_to
    < cast(cast(add_months(cast(cast('${hivevar:run_ts}' as timestamp) as date), -12) as date) as timestamp), false);

-- ==== Guards on the result. No real table has been changed yet. ====

insert overwrite table ins.broker_hist__steps_next
select t.channel, t.broker_no, t.name, t.region, t.valid_from, t.valid_to
from ins.broker_hist__broker_hist_3 t;

-- Guards on the history.
create temporary table ins.broker_hist__history stored as orc as
select case
         when staged.reversed_rows > tbl.reversed_rows
           then concat('STOP ends-before-start: ', staged.reversed_rows - tbl.reversed_rows,
             ' rows would end before they start. Mend the dates in the source.')
         when tbl.row_count > 0 and tbl.current_rows = 0 and staged.current_rows > 0 and lower('${hivevar:first_load}') <> 'true'
           then concat('STOP no-current-rows: none of the ', tbl.row_count,
             ' rows of ins.broker_hist is current. See whether the import kept the open end and the flag, or pass --hivevar first_load=true ',
             'if every key is closed.')
         when (tbl.current_rows > 1000 and greatest(staged.row_count - tbl.row_count, 0) + tbl.current_rows - staged.current_rows > 0.5 * tbl.current_rows)
           or (tbl.current_rows - staged.current_rows > 20 and tbl.current_rows - staged.current_rows > 0.5 * tbl.current_rows)
           then concat('STOP close-share: ', greatest(staged.row_count - tbl.row_count, 0) + tbl.current_rows - staged.current_rows, ' of the ',
             tbl.current_rows, ' current rows would close. Look for a partial extract. If the changes are real, raise the share in the decisions.')
         else 'ok'
       end as verdict
from (select count(*) as row_count,
         count(case when t.valid_to = cast('9999-12-31 00:00:00' as timestamp) then 1 end) as current_rows,
         count(case when not coalesce(t.valid_to = cast('9999-12-31 00:00:00' as timestamp), false) and datediff(t.valid_from, t.valid_to) > 1 then 1 end)
         as reversed_rows from ins.broker_hist__steps_prev t) tbl
cross join (select count(*) as row_count,
         count(case when t.valid_to = cast('9999-12-31 00:00:00' as timestamp) then 1 end) as current_rows,
         count(case when not coalesce(t.valid_to = cast('9999-12-31 00:00:00' as timestamp), false) and datediff(t.valid_from, t.valid_to) > 1 then 1 end)
         as reversed_rows from ins.broker_hist__steps_next t) staged;
select g.verdict from ins.broker_hist__history g;
select assert_true(max(g.verdict) = 'ok') as passed from ins.broker_hist__history g;

create temporary table ins.broker_hist__staged stored as orc as
select g.table_name, g.entry, g.is_applied, g.rows_before, g.before_run, g.before_attempt, g.of_prev, f.of_next, f.of_appended,
       cast(cast('${hivevar:run_ts}' as timestamp) as string) as run, f.row_count + if(f.appends, g.rows_before, 0L) as rows_after,
       f.of_next + if(f.appends, g.before_run, 0L) as after_run
from (select 'ins.broker_hist' as table_name, false as appends, f1.row_count, f1.fingerprint as of_next, 0L as of_appended
  from (select count(*) as row_count,
           coalesce(sum(crc32(cast(hash(t.channel, t.broker_no, t.name, t.region, t.valid_from, t.valid_to) as string))), 0) as fingerprint
    from ins.broker_hist__steps_next t) f1) f
join ins.broker_hist__found g on g.table_name = f.table_name;

-- Stop unless all is well.
insert into table ins.broker_hist__stops
select 'STOP inexact-time: in the time zone of the server, Parquet would alter a date or time of ins.broker_hist.' as verdict
from (select count(*) as found
  from (
    select made.times
    from (
      select sum(hash(cast(cast(t.valid_from as timestamp) as string), cast(cast(t.valid_to as timestamp) as string))) as times
      from (
        select t.channel, t.broker_no, t.name, t.region, t.valid_from, t.valid_to
        from ins.broker_hist__broker_hist_3 t
      ) t
    ) made
    cross join (
      select sum(hash(cast(cast(t.valid_from as timestamp) as string), cast(cast(t.valid_to as timestamp) as string))) as times
      from ins.broker_hist__steps_next t
    ) kept
    where made.times <> kept.times
  ) r) g
where g.found > 0
union all
select 'STOP empty-source: this rerun finds nothing to do, so it would only take the night back. See whether the source is still there.' as verdict
from (select count(*) as found
  from (
    select u.is_undone
    from (
      select max(if(g.after_run = g.before_run, 0, 1)) = 0 as is_undone
      from ins.broker_hist__staged g
      where g.is_applied and g.table_name = 'ins.broker_hist'
    ) u
    where u.is_undone
  ) r) g
where g.found > 0;
select g.verdict from ins.broker_hist__stops g;
select assert_true(g.verdict is null) as passed from ins.broker_hist__stops g;

select assert_true(count(*) = 0) as passed from ins.broker_hist__stops g;
-- The seal records that the new rows are whole, and may be published.
insert into table ins.broker_hist__steps_seal
select g.table_name, g.entry, g.run, 'publishing', g.rows_before, g.rows_after, g.before_run, g.before_attempt, g.after_run,
       g.of_prev, g.of_next, g.of_appended
from ins.broker_hist__staged g;

-- ==== Publish. If this dies, run publish.hql, or the whole script again. ====
reset hive.stats.column.autogather;
insert overwrite table ins.broker_hist
select t.channel, t.broker_no, t.name, t.region, t.valid_from, t.valid_to
from ins.broker_hist__steps_next t;

insert into table ins.broker_hist__steps_seal
select g.table_name, g.entry + 1, g.run, 'published', g.rows_before, g.rows_after, g.before_run, g.before_attempt, g.after_run,
       g.of_prev, g.of_next, g.of_appended
from ins.broker_hist__staged g;
drop table if exists ins.broker_hist__found; drop table if exists ins.broker_hist__stops; drop table if exists ins.broker_hist__broker_hist_1;
drop table if exists ins.broker_hist__broker_hist_2; drop table if exists ins.broker_hist__broker_hist_new_1;
drop table if exists ins.broker_hist__broker_hist_3; drop table if exists ins.broker_hist__history; drop table if exists ins.broker_hist__staged;
