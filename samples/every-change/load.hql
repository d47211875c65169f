-- Writes fx.rate_hist, rate_hist_seq_last, statement by statement as the legacy job does. Run ddl.hql once before.
-- Written by scd2hive from load_rates.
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
create temporary table fx.rate_hist__found stored as orc as
select case
         when not ('${hivevar:run_ts}' rlike '^[0-9]{4}-[0-9]{2}-[0-9]{2}( [0-9]{2}:[0-9]{2}:[0-9]{2}([.][0-9]{1,9})?)?$')
           or coalesce(instr(cast(cast('${hivevar:run_ts}' as timestamp) as string), substr('${hivevar:run_ts}', 1, 19)), 0) <> 1
           then 'STOP bad-hivevar: run_ts is not set or not well formed. Pass --hivevar run_ts=YYYY-MM-DD[ HH:MM:SS]'
         when landed_1.found > 0
           then concat('STOP source-values: ', landed_1.found, ' rows of fx.rate_change hold a bad value. In one, ', landed_1.example,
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
         when f.table_name = 'fx.rate_hist'
             and f.row_count = 0
             and not coalesce(s.is_this_run and s.state <> 'rolled back' and f.fingerprint <> s.before_run, false)
           and lower('${hivevar:first_load}') <> 'true'
           then 'STOP empty-table: fx.rate_hist is empty. Import or restore its history, or pass --hivevar first_load=true if it has none.'
         when s.state = 'published' and substr(s.run, 1, 10) > substr('${hivevar:run_ts}', 1, 10)
           then concat('STOP backdated-run: the table was last loaded for ', s.run, ', a later day than this run. History cannot be loaded out of order.')
         else 'ok'
       end as verdict, f.table_name, coalesce(s.entry, 0) + 1 as entry,
       coalesce(s.is_this_run and s.state <> 'rolled back' and f.fingerprint <> s.before_run, false) as is_applied, f.fingerprint as before_attempt,
       s.of_appended,
       case when s.is_this_run and s.state <> 'rolled back' and f.fingerprint <> s.before_run then s.rows_before else f.row_count end as rows_before,
       case when s.is_this_run and s.state <> 'rolled back' and f.fingerprint <> s.before_run then s.before_run else f.fingerprint end as before_run,
       case when s.is_this_run and s.state <> 'rolled back' and f.fingerprint <> s.before_run then s.of_prev else f.to_copy end as of_prev
from (select 'fx.rate_hist' as table_name, false as appends, probe.in_order = 3 as in_order, f2.row_count, f2.fingerprint, f2.fingerprint as to_copy,
         f3.fingerprint as of_prev
  from (select count(*) as in_order
    from (select t.rate_key, t.currency, t.rate, t.valid_from, t.valid_to
      from (select t.* from fx.rate_hist t where false union all select 1, '2', 3BD, cast('2000-01-04' as timestamp), cast('2000-01-05' as timestamp)) t
      union all select t.rate_key, t.currency, t.rate, t.valid_from, t.valid_to
      from (select t.* from fx.rate_hist__steps_next t where false
        union all select 1, '2', 3BD, cast('2000-01-04' as timestamp), cast('2000-01-05' as timestamp)) t
      union all select t.rate_key, t.currency, t.rate, t.valid_from, t.valid_to
      from (select t.* from fx.rate_hist__steps_prev t where false
        union all select 1, '2', 3BD, cast('2000-01-04' as timestamp), cast('2000-01-05' as timestamp)) t) t
    where t.rate_key <=> 1
      and t.currency <=> '2'
      and t.rate <=> 3BD
      and t.valid_from <=> cast('2000-01-04' as timestamp)
      and t.valid_to <=> cast('2000-01-05' as timestamp)) probe
  cross join (select count(*) as row_count,
           coalesce(sum(crc32(cast(hash(t.rate_key, t.currency, t.rate, t.valid_from, t.valid_to) as string))), 0) as fingerprint
    from fx.rate_hist t) f2
  cross join (select count(*) as row_count,
           coalesce(sum(crc32(cast(hash(t.rate_key, t.currency, t.rate, t.valid_from, t.valid_to) as string))), 0) as fingerprint
    from fx.rate_hist__steps_prev t) f3
  union all select 'rate_hist_seq_last' as table_name, false as appends, probe.in_order = 3 as in_order, f2.row_count, f2.fingerprint,
         f2.fingerprint as to_copy, f3.fingerprint as of_prev
  from (select count(*) as in_order
    from (select t.last_number from (select t.* from rate_hist_seq_last t where false union all select 1BD) t
      union all select t.last_number from (select t.* from fx.rate_hist__steps_next_rate_hist_seq_last t where false union all select 1BD) t
      union all select t.last_number from (select t.* from fx.rate_hist__steps_prev_rate_hist_seq_last t where false union all select 1BD) t) t
    where t.last_number <=> 1BD) probe
  cross join (select count(*) as row_count, coalesce(sum(crc32(cast(hash(t.last_number) as string))), 0) as fingerprint from rate_hist_seq_last t) f2
  cross join (select count(*) as row_count, coalesce(sum(crc32(cast(hash(t.last_number) as string))), 0) as fingerprint
    from fx.rate_hist__steps_prev_rate_hist_seq_last t) f3) f
left join (select e.table_name, e.entry, e.run, e.state, e.rows_before, e.rows_after, e.before_run, e.before_attempt, e.after_run, e.of_prev, e.of_next,
         e.of_appended, row_number() over (partition by e.table_name order by e.entry desc) as recency,
         e.run = cast(cast('${hivevar:run_ts}' as timestamp) as string) as is_this_run,
         substr(max(case
             when e.run = cast(cast('${hivevar:run_ts}' as timestamp) as string) then concat(lpad(cast(e.entry as string), 12, '0'), e.state)
           end) over (
             partition by e.table_name), 13) as state_of_this_run from fx.rate_hist__steps_seal e) s on s.table_name = f.table_name and s.recency = 1
cross join (select count(k.fault) as found, min(k.fault) as example
  from (select case
             when length(rtrim(cast(c.currency as string))) > 3 then concat('currency is too long for a char(3): (', cast(c.currency as string), ')')
             when trim(concat(c.changed_at, '')) <> ''
               and not coalesce(trim(concat(c.changed_at, '')) rlike '^.{10}(.{9}([.][0-9]*)?)?$'
                   and instr(cast(cast(c.changed_at as timestamp) as string), replace(substr(trim(concat(c.changed_at, '')), 1, 19), 'T', ' ')) = 1
                   and length(cast(cast(c.changed_at as timestamp) as string)) <= 19, false)
               then concat('changed_at is not a date in the form YYYY-MM-DD[ HH24:MI:SS]: (', trim(concat(c.changed_at, '')), ')')
             when not coalesce(octet_length(cast(c.currency as string)) >= 3
                 or octet_length(cast(c.currency as string)) = length(cast(c.currency as string)), true)
               then concat('currency cannot be padded until scd2hive.yaml gives oracle.charset: (', cast(c.currency as string), ')')
             when trim(concat(c.rate, '')) <> '' and not coalesce(cast(c.rate as decimal(12,4)) = cast(trim(concat(c.rate, '')) as decimal(18,10)), false)
               then concat('rate is not a number(12,4): (', trim(concat(c.rate, '')), ')')
           end as fault from fx.rate_change c) k) landed_1;
select g.verdict from fx.rate_hist__found g;
select assert_true(count(*) = 0) as passed from fx.rate_hist__found g where g.verdict <> 'ok';

-- The steps read this copy of fx.rate_hist. A rerun keeps the one that its first attempt made.
insert overwrite table fx.rate_hist__steps_prev
select t.rate_key, t.currency, t.rate, t.valid_from, t.valid_to
from fx.rate_hist t
cross join (
  select 1 as holds_one from fx.rate_hist__found g where g.table_name = 'fx.rate_hist' and not g.is_applied
) holds
union all
select t.rate_key, t.currency, t.rate, t.valid_from, t.valid_to
from fx.rate_hist__steps_prev t
cross join (
  select 1 as holds_one from fx.rate_hist__found g where g.table_name = 'fx.rate_hist' and g.is_applied
) holds;

-- The steps read this copy of rate_hist_seq_last. A rerun keeps the one that its first attempt made.
insert overwrite table fx.rate_hist__steps_prev_rate_hist_seq_last
select t.last_number
from rate_hist_seq_last t
cross join (
  select 1 as holds_one from fx.rate_hist__found g where g.table_name = 'rate_hist_seq_last' and not g.is_applied
) holds
union all
select t.last_number
from fx.rate_hist__steps_prev_rate_hist_seq_last t
cross join (
  select 1 as holds_one from fx.rate_hist__found g where g.table_name = 'rate_hist_seq_last' and g.is_applied
) holds;

-- Each guard that fires puts its message here.
create temporary table fx.rate_hist__stops (verdict string) stored as orc;

-- ---- MERGE at load_rates.sql:2
-- The open version ends at the first change that is newer than it.
-- Holds the rows that are merged.
create temporary table fx.rate_hist__rate_hist_source_1 stored as orc as
select n.rate_key, n.first_change
from (
  select o.rate_key,
         min(cast(c.changed_at as timestamp)) as first_change
  from fx.rate_hist__steps_prev o
  join fx.rate_change c on rtrim(cast(c.currency as string)) = rtrim(o.currency) and cast(c.changed_at as timestamp) > o.valid_from
  where o.valid_to is null
  group by o.rate_key
) n;

-- Holds fx.rate_hist after the update.
create temporary table fx.rate_hist__rate_hist_1 stored as orc as
select h.rate_key,
       coalesce(assert_true(regexp_extract('',
             case
               when coalesce(octet_length(h.currency) >= 3 or octet_length(h.currency) = length(h.currency), true) then ''
               else concat('* STOP: currency cannot be padded until scd2hive.yaml gives oracle.charset, at ', h.currency)
             end, 0) = ''),
         concat(h.currency, space(3 - octet_length(h.currency)))) as currency,
       h.rate, h.valid_from,
       case when n.matched is not null then n.first_change else h.valid_to end as valid_to
from fx.rate_hist__steps_prev h
left join (
  select n.rate_key, n.first_change,
         1 as matched
  from fx.rate_hist__rate_hist_source_1 n
) n on h.rate_key = n.rate_key;

-- ---- INSERT at load_rates.sql:11
-- Each new change is a version, which lasts until the next.
-- Holds the last number that rate_hist_seq gave.
create temporary table fx.rate_hist__rate_hist_seq_1 stored as orc as
select a.max_last_number as rate_hist_seq
from (
  select max(n_2.last_number) as max_last_number
  from (
    select cast(0 as decimal(28,0)) as last_number
    union all
    select max(t.last_number) as last_number from fx.rate_hist__steps_prev_rate_hist_seq_last t
    union all
    select cast(max(t.rate_key) as decimal(28,0)) as last_number from fx.rate_hist__steps_prev t
  ) n_2
) a;

-- Holds the rows that are added to fx.rate_hist.
create temporary table fx.rate_hist__rate_hist_new_1 stored as orc as
select cast(coalesce(assert_true(regexp_extract('',
             case
               when v.rate_hist_seq is null
                 or abs(cast(v.rate_hist_seq
                     + row_number() over (
                       order by coalesce(assert_true(regexp_extract('',
                               case
                                 when coalesce(octet_length(q.currency) >= 3 or octet_length(q.currency) = length(q.currency), true)
                                   then ''
                                 else concat('* STOP: currency cannot be padded until scd2hive.yaml gives oracle.charset, at ',
                                   q.currency)
                               end, 0) = ''),
                           concat(q.currency, space(3 - octet_length(q.currency)))) nulls last,
                         q.rate nulls last,
                         q.changed_at nulls last,
                         q.next_change nulls last) as decimal(12,0))) >= 0
                 then ''
               else concat('* STOP: the value for rate_key is too large for decimal(12,0), at ', v.rate_hist_seq)
             end, 0) = ''),
         cast(v.rate_hist_seq
           + row_number() over (
             order by coalesce(assert_true(regexp_extract('',
                     case
                       when coalesce(octet_length(q.currency) >= 3 or octet_length(q.currency) = length(q.currency), true) then ''
                       else concat('* STOP: currency cannot be padded until scd2hive.yaml gives oracle.charset, at ', q.currency)
                     end, 0) = ''),
                 concat(q.currency, space(3 - octet_length(q.currency)))) nulls last,
               q.rate nulls last,
               q.changed_at nulls last,
               q.next_change nulls last) as decimal(12,0))) as bigint) as rate_key,
       coalesce(assert_true(regexp_extract('',
             case
               when coalesce(octet_length(q.currency) >= 3 or octet_length(q.currency) = length(q.currency), true) then ''
               else concat('* STOP: currency cannot be padded until scd2hive.yaml gives oracle.charset, at ', q.currency)
             end, 0) = ''),
         concat(q.currency, space(3 - octet_length(q.currency)))) as currency,
       q.rate,
       q.changed_at  as valid_from,
       q.next_change as valid_to
from (
  select cast(c.currency as string)      as currency,
         cast(c.rate as decimal(12,4))   as rate,
         cast(c.changed_at as timestamp) as changed_at,
         lead(cast(c.changed_at as timestamp)) over (
           partition by concat(cast(c.currency as string), space(3 - octet_length(cast(c.currency as string))))
           order by cast(c.changed_at as timestamp) nulls last) as next_change
  from fx.rate_change c
  left join (
    select distinct v.currency, v.changed_at,
                    1 as found
    from fx.rate_hist__rate_hist_1 h
    join (
      select distinct concat(cast(c.currency as string), space(3 - octet_length(cast(c.currency as string)))) as currency,
                      cast(c.changed_at as timestamp) as changed_at
      from fx.rate_change c
    ) v on rtrim(h.currency) = rtrim(v.currency)
    where h.valid_from >= v.changed_at
  ) e
    on coalesce(rtrim(cast(c.currency as string)), '') = coalesce(rtrim(e.currency), '')
      and (rtrim(cast(c.currency as string)) is null) <=> (rtrim(e.currency) is null)
      and coalesce(cast(c.changed_at as timestamp), cast(cast('2001-01-01' as date) as timestamp))
        = coalesce(e.changed_at, cast(cast('2001-01-01' as date) as timestamp))
      and (cast(c.changed_at as timestamp) is null) <=> (e.changed_at is null)
  where e.found is null and hash(e.found) is not null
) q
cross join fx.rate_hist__rate_hist_seq_1 v;

-- Holds the new rows of fx.rate_hist.
create temporary table fx.rate_hist__rate_hist_2 stored as orc as
select t.rate_key, t.currency, t.rate, t.valid_from, t.valid_to
from (
  select t.rate_key, t.currency, t.rate, t.valid_from, t.valid_to
  from fx.rate_hist__rate_hist_1 t
  union all
  select t.rate_key, t.currency, t.rate, t.valid_from, t.valid_to
  from fx.rate_hist__rate_hist_new_1 t
) t;

-- Holds the last number that rate_hist_seq gave, for the next run.
insert overwrite table fx.rate_hist__steps_next_rate_hist_seq_last
select cast(coalesce(assert_true(regexp_extract('',
             case
               when v.rate_hist_seq is null
                 or a.count_value is null
                 or abs(cast(v.rate_hist_seq + a.count_value as decimal(28,0))) >= 0
                 then ''
               else concat('* STOP: the value for last_number is too large for decimal(28,0), at ', v.rate_hist_seq, ', ',
                 a.count_value)
             end, 0) = ''),
         cast(v.rate_hist_seq + a.count_value as decimal(28,0))) as decimal(28,0)) as last_number
from fx.rate_hist__rate_hist_seq_1 v
cross join (select count(*) as count_value from fx.rate_hist__rate_hist_new_1 c_2) a;

-- Stop unless all is well.
insert into table fx.rate_hist__stops
select concat('STOP not-null: a row of fx.rate_hist would have NULL in currency or valid_from.', ' Rows: ', g.found,
         ', such as (rate_key, currency, rate, valid_from) = (', g.example, ').') as verdict
from (select count(*) as found,
         min(concat_ws(', ',
           coalesce(cast(r.rate_key as string), 'NULL'),
           coalesce(cast(r.currency as string), 'NULL'),
           coalesce(cast(r.rate as string), 'NULL'),
           coalesce(cast(r.valid_from as string), 'NULL'))) as example
  from (
    select t.rate_key, t.currency, t.rate, t.valid_from
    from fx.rate_hist__rate_hist_new_1 t
    where t.currency is null or t.valid_from is null
  ) r) g
where g.found > 0;
select g.verdict from fx.rate_hist__stops g;
select assert_true(g.verdict is null) as passed from fx.rate_hist__stops g;

-- ==== Guards on the result. No real table has been changed yet. ====

insert overwrite table fx.rate_hist__steps_next
select t.rate_key, t.currency, t.rate, t.valid_from, t.valid_to
from fx.rate_hist__rate_hist_2 t;

-- Guards on the history.
create temporary table fx.rate_hist__history stored as orc as
select case
         when bad_keys.found > 0
           then concat('STOP duplicate-surrogate-key: rate_key would be repeated or NULL, as in (', bad_keys.example, '). Run check.hql.')
         else 'ok'
       end as verdict
from (select count(*) as found, min(k.key_text) as example
  from (select coalesce(cast(t.rate_key as string), 'NULL') as key_text
    from fx.rate_hist__steps_next t group by t.rate_key having count(*) > 1 or t.rate_key is null) k) bad_keys;
select g.verdict from fx.rate_hist__history g;
select assert_true(max(g.verdict) = 'ok') as passed from fx.rate_hist__history g;

create temporary table fx.rate_hist__staged stored as orc as
select g.table_name, g.entry, g.is_applied, g.rows_before, g.before_run, g.before_attempt, g.of_prev, f.of_next, f.of_appended,
       cast(cast('${hivevar:run_ts}' as timestamp) as string) as run, f.row_count + if(f.appends, g.rows_before, 0L) as rows_after,
       f.of_next + if(f.appends, g.before_run, 0L) as after_run
from (select 'fx.rate_hist' as table_name, false as appends, f1.row_count, f1.fingerprint as of_next, 0L as of_appended
  from (select count(*) as row_count,
           coalesce(sum(crc32(cast(hash(t.rate_key, t.currency, t.rate, t.valid_from, t.valid_to) as string))), 0) as fingerprint
    from fx.rate_hist__steps_next t) f1
  union all select 'rate_hist_seq_last' as table_name, false as appends, f1.row_count, f1.fingerprint as of_next, 0L as of_appended
  from (select count(*) as row_count, coalesce(sum(crc32(cast(hash(t.last_number) as string))), 0) as fingerprint
    from fx.rate_hist__steps_next_rate_hist_seq_last t) f1) f
join fx.rate_hist__found g on g.table_name = f.table_name;

-- Stop unless all is well.
insert into table fx.rate_hist__stops
select 'STOP inexact-time: in the time zone of the server, Parquet would alter a date or time of fx.rate_hist.' as verdict
from (select count(*) as found
  from (
    select made.times
    from (
      select sum(hash(cast(cast(t.valid_from as timestamp) as string), cast(cast(t.valid_to as timestamp) as string))) as times
      from (
        select t.rate_key, t.currency, t.rate, t.valid_from, t.valid_to
        from fx.rate_hist__rate_hist_2 t
      ) t
    ) made
    cross join (
      select sum(hash(cast(cast(t.valid_from as timestamp) as string), cast(cast(t.valid_to as timestamp) as string))) as times
      from fx.rate_hist__steps_next t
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
      from fx.rate_hist__staged g
      where g.is_applied and g.table_name = 'fx.rate_hist'
    ) u
    where u.is_undone
  ) r) g
where g.found > 0;
select g.verdict from fx.rate_hist__stops g;
select assert_true(g.verdict is null) as passed from fx.rate_hist__stops g;

select assert_true(count(*) = 0) as passed from fx.rate_hist__stops g;
-- The seal records that the new rows are whole, and may be published.
insert into table fx.rate_hist__steps_seal
select g.table_name, g.entry, g.run, 'publishing', g.rows_before, g.rows_after, g.before_run, g.before_attempt, g.after_run,
       g.of_prev, g.of_next, g.of_appended
from fx.rate_hist__staged g;

-- ==== Publish. If this dies, run publish.hql, or the whole script again. ====
reset hive.stats.column.autogather;
insert overwrite table fx.rate_hist
select t.rate_key, t.currency, t.rate, t.valid_from, t.valid_to
from fx.rate_hist__steps_next t;

insert overwrite table rate_hist_seq_last
select t.last_number from fx.rate_hist__steps_next_rate_hist_seq_last t;

insert into table fx.rate_hist__steps_seal
select g.table_name, g.entry + 1, g.run, 'published', g.rows_before, g.rows_after, g.before_run, g.before_attempt, g.after_run,
       g.of_prev, g.of_next, g.of_appended
from fx.rate_hist__staged g;
drop table if exists fx.rate_hist__found; drop table if exists fx.rate_hist__stops; drop table if exists fx.rate_hist__rate_hist_source_1;
drop table if exists fx.rate_hist__rate_hist_1; drop table if exists fx.rate_hist__rate_hist_seq_1; drop table if exists fx.rate_hist__rate_hist_new_1;
drop table if exists fx.rate_hist__rate_hist_2; drop table if exists fx.rate_hist__history; drop table if exists fx.rate_hist__staged;
