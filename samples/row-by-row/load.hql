-- Writes lib.book_hist, book_seq_last, statement by statement as the legacy job does. Run ddl.hql once before.
-- Written by scd2hive from load_books.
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
create temporary table lib.book_hist__found stored as orc as
select case
         when not ('${hivevar:run_ts}' rlike '^[0-9]{4}-[0-9]{2}-[0-9]{2}( [0-9]{2}:[0-9]{2}:[0-9]{2}([.][0-9]{1,9})?)?$')
           or coalesce(instr(cast(cast('${hivevar:run_ts}' as timestamp) as string), substr('${hivevar:run_ts}', 1, 19)), 0) <> 1
           then 'STOP bad-hivevar: run_ts is not set or not well formed. Pass --hivevar run_ts=YYYY-MM-DD[ HH:MM:SS]'
         when landed_1.found > 0
           then concat('STOP source-values: ', landed_1.found, ' rows of lib.book_extract hold a bad value. In one, ', landed_1.example,
             '. Mend the source, or say in scd2hive.yaml how to read it.')
         when landed_2.found > 0
           then concat('STOP source-values: ', landed_2.found, ' rows of lib.shelf hold a bad value. In one, ', landed_2.example,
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
         when f.table_name = 'lib.book_hist'
             and f.row_count = 0
             and not coalesce(s.is_this_run and s.state <> 'rolled back' and f.fingerprint <> s.before_run, false)
           and lower('${hivevar:first_load}') <> 'true'
           then 'STOP empty-table: lib.book_hist is empty. Import or restore its history, or pass --hivevar first_load=true if it has none.'
         when s.state = 'published' and substr(s.run, 1, 10) > substr('${hivevar:run_ts}', 1, 10)
           then concat('STOP backdated-run: the table was last loaded for ', s.run, ', a later day than this run. History cannot be loaded out of order.')
         else 'ok'
       end as verdict, f.table_name, coalesce(s.entry, 0) + 1 as entry,
       coalesce(s.is_this_run and s.state <> 'rolled back' and f.fingerprint <> s.before_run, false) as is_applied, f.fingerprint as before_attempt,
       s.of_appended,
       case when s.is_this_run and s.state <> 'rolled back' and f.fingerprint <> s.before_run then s.rows_before else f.row_count end as rows_before,
       case when s.is_this_run and s.state <> 'rolled back' and f.fingerprint <> s.before_run then s.before_run else f.fingerprint end as before_run,
       case when s.is_this_run and s.state <> 'rolled back' and f.fingerprint <> s.before_run then s.of_prev else f.to_copy end as of_prev
from (select 'lib.book_hist' as table_name, false as appends, probe.in_order = 3 as in_order, f2.row_count, f2.fingerprint, f2.fingerprint as to_copy,
         f3.fingerprint as of_prev
  from (select count(*) as in_order
    from (select t.book_key, t.isbn, t.room, t.valid_from, t.valid_to
      from (select t.* from lib.book_hist t where false union all select 1, '2', '3', cast('2000-01-04' as timestamp), cast('2000-01-05' as timestamp)) t
      union all select t.book_key, t.isbn, t.room, t.valid_from, t.valid_to
      from (select t.* from lib.book_hist__steps_next t where false
        union all select 1, '2', '3', cast('2000-01-04' as timestamp), cast('2000-01-05' as timestamp)) t
      union all select t.book_key, t.isbn, t.room, t.valid_from, t.valid_to
      from (select t.* from lib.book_hist__steps_prev t where false
        union all select 1, '2', '3', cast('2000-01-04' as timestamp), cast('2000-01-05' as timestamp)) t) t
    where t.book_key <=> 1
      and t.isbn <=> '2'
      and t.room <=> '3'
      and t.valid_from <=> cast('2000-01-04' as timestamp)
      and t.valid_to <=> cast('2000-01-05' as timestamp)) probe
  cross join (select count(*) as row_count,
           coalesce(sum(crc32(cast(hash(t.book_key, t.isbn, t.room, t.valid_from, t.valid_to) as string))), 0) as fingerprint from lib.book_hist t) f2
  cross join (select count(*) as row_count,
           coalesce(sum(crc32(cast(hash(t.book_key, t.isbn, t.room, t.valid_from, t.valid_to) as string))), 0) as fingerprint
    from lib.book_hist__steps_prev t) f3
  union all select 'book_seq_last' as table_name, false as appends, probe.in_order = 3 as in_order, f2.row_count, f2.fingerprint,
         f2.fingerprint as to_copy, f3.fingerprint as of_prev
  from (select count(*) as in_order
    from (select t.last_number from (select t.* from book_seq_last t where false union all select 1BD) t
      union all select t.last_number from (select t.* from lib.book_hist__steps_next_book_seq_last t where false union all select 1BD) t
      union all select t.last_number from (select t.* from lib.book_hist__steps_prev_book_seq_last t where false union all select 1BD) t) t
    where t.last_number <=> 1BD) probe
  cross join (select count(*) as row_count, coalesce(sum(crc32(cast(hash(t.last_number) as string))), 0) as fingerprint from book_seq_last t) f2
  cross join (select count(*) as row_count, coalesce(sum(crc32(cast(hash(t.last_number) as string))), 0) as fingerprint
    from lib.book_hist__steps_prev_book_seq_last t) f3) f
left join (select e.table_name, e.entry, e.run, e.state, e.rows_before, e.rows_after, e.before_run, e.before_attempt, e.after_run, e.of_prev, e.of_next,
         e.of_appended, row_number() over (partition by e.table_name order by e.entry desc) as recency,
         e.run = cast(cast('${hivevar:run_ts}' as timestamp) as string) as is_this_run,
         substr(max(case
             when e.run = cast(cast('${hivevar:run_ts}' as timestamp) as string) then concat(lpad(cast(e.entry as string), 12, '0'), e.state)
           end) over (
             partition by e.table_name), 13) as state_of_this_run from lib.book_hist__steps_seal e) s on s.table_name = f.table_name and s.recency = 1
cross join (select count(k.fault) as found, min(k.fault) as example
  from (select case
             when length(rtrim(cast(book_extract.isbn as string))) > 13
               then concat('isbn is too long for a varchar(13): (', cast(book_extract.isbn as string), ')')
             when length(rtrim(cast(book_extract.shelf_code as string))) > 4
               then concat('shelf_code is too long for a varchar(4): (', cast(book_extract.shelf_code as string), ')')
             when trim(concat(book_extract.changed_on, '')) <> ''
               and not coalesce(trim(concat(book_extract.changed_on, '')) rlike '^.{10}(.{9}([.][0-9]*)?)?$'
                   and instr(cast(cast(book_extract.changed_on as timestamp) as string),
                       replace(substr(trim(concat(book_extract.changed_on, '')), 1, 19), 'T', ' ')) = 1
                   and length(cast(cast(book_extract.changed_on as timestamp) as string)) <= 19, false)
               then concat('changed_on is not a date in the form YYYY-MM-DD[ HH24:MI:SS]: (', trim(concat(book_extract.changed_on, '')), ')')
           end as fault from lib.book_extract book_extract) k) landed_1
cross join (select count(k.fault) as found, min(k.fault) as example
  from (select case
             when length(rtrim(cast(shelf.shelf_code as string))) > 4
               then concat('shelf_code is too long for a varchar(4): (', cast(shelf.shelf_code as string), ')')
             when length(rtrim(cast(shelf.room as string))) > 20 then concat('room is too long for a varchar(20): (', cast(shelf.room as string), ')')
           end as fault from lib.shelf shelf) k) landed_2;
select g.verdict from lib.book_hist__found g;
select assert_true(count(*) = 0) as passed from lib.book_hist__found g where g.verdict <> 'ok';

-- The steps read this copy of lib.book_hist. A rerun keeps the one that its first attempt made.
insert overwrite table lib.book_hist__steps_prev
select t.book_key, t.isbn, t.room, t.valid_from, t.valid_to
from lib.book_hist t
cross join (
  select 1 as holds_one from lib.book_hist__found g where g.table_name = 'lib.book_hist' and not g.is_applied
) holds
union all
select t.book_key, t.isbn, t.room, t.valid_from, t.valid_to
from lib.book_hist__steps_prev t
cross join (
  select 1 as holds_one from lib.book_hist__found g where g.table_name = 'lib.book_hist' and g.is_applied
) holds;

-- The steps read this copy of book_seq_last. A rerun keeps the one that its first attempt made.
insert overwrite table lib.book_hist__steps_prev_book_seq_last
select t.last_number
from book_seq_last t
cross join (
  select 1 as holds_one from lib.book_hist__found g where g.table_name = 'book_seq_last' and not g.is_applied
) holds
union all
select t.last_number
from lib.book_hist__steps_prev_book_seq_last t
cross join (
  select 1 as holds_one from lib.book_hist__found g where g.table_name = 'book_seq_last' and g.is_applied
) holds;

-- Each guard that fires puts its message here.
create temporary table lib.book_hist__stops (verdict string) stored as orc;

-- ---- FOR at load_books.sql:6
-- Holds the rows of the loop.
create temporary table lib.book_hist__b_rows_1 stored as orc as
select cast(book_extract.isbn as string)          as isbn,
       cast(book_extract.shelf_code as string)    as shelf_code,
       cast(book_extract.changed_on as timestamp) as changed_on,
       row_number() over (
         order by nullif(concat(book_extract.isbn, ''), '') nulls last,
           nullif(concat(book_extract.shelf_code, ''), '') nulls last,
           cast(book_extract.changed_on as timestamp) nulls last) as pass_no
from lib.book_extract book_extract;

-- ---- SELECT at load_books.sql:8
-- Holds each row of the loop, with the values of v_room.
create temporary table lib.book_hist__b_rows_2 stored as orc as
select pass.isbn, pass.shelf_code, pass.changed_on, pass.pass_no, found.v_room, found.rows_found
from lib.book_hist__b_rows_1 pass
left join (
  select max(nullif(concat(shelf.room, ''), '')) as v_room,
         sum(1)                                  as rows_found,
         pass.pass_no
  from lib.shelf shelf
  join lib.book_hist__b_rows_1 pass on cast(shelf.shelf_code as string) = pass.shelf_code and cast(shelf.shelf_code as string) <> ''
  group by pass.pass_no
) found on found.pass_no = pass.pass_no;

-- Stop unless all is well.
insert into table lib.book_hist__stops
select concat('STOP too-many-rows: SELECT INTO finds more than one row.', ' Rows: ', g.found, ', such as (isbn, shelf_code, changed_on) = (', g.example,
         ').') as verdict
from (select count(*) as found,
         min(concat_ws(', ',
           coalesce(cast(r.isbn as string), 'NULL'),
           coalesce(cast(r.shelf_code as string), 'NULL'),
           coalesce(cast(r.changed_on as string), 'NULL'))) as example
  from (
    select pass.isbn, pass.shelf_code, pass.changed_on
    from lib.book_hist__b_rows_2 pass
    where pass.rows_found > 1
  ) r) g
where g.found > 0;
select g.verdict from lib.book_hist__stops g;
select assert_true(g.verdict is null) as passed from lib.book_hist__stops g;

-- ---- SELECT at load_books.sql:16
-- Holds each row of the loop, with the values of v_old_book_key, v_old_isbn, v_old_room, v_old_valid_from, v_old_valid_to.
create temporary table lib.book_hist__b_rows_3 stored as orc as
select pass.isbn, pass.shelf_code, pass.changed_on, pass.pass_no, pass.v_room, pass.rows_found, found.v_old_book_key,
       found.v_old_room, found.v_old_valid_from,
       found.rows_found as rows_found_2
from lib.book_hist__b_rows_2 pass
left join (
  select max(book_hist.book_key)   as v_old_book_key,
         max(book_hist.room)       as v_old_room,
         max(book_hist.valid_from) as v_old_valid_from,
         sum(1)                    as rows_found,
         pass.pass_no
  from lib.book_hist__steps_prev book_hist
  join lib.book_hist__b_rows_2 pass on book_hist.isbn = pass.isbn
  where book_hist.valid_to is null
  group by pass.pass_no
) found on found.pass_no = pass.pass_no;

-- Stop unless all is well.
insert into table lib.book_hist__stops
select concat('STOP too-many-rows: SELECT INTO finds more than one row.', ' Rows: ', g.found, ', such as (isbn, shelf_code, changed_on) = (', g.example,
         ').') as verdict
from (select count(*) as found,
         min(concat_ws(', ',
           coalesce(cast(r.isbn as string), 'NULL'),
           coalesce(cast(r.shelf_code as string), 'NULL'),
           coalesce(cast(r.changed_on as string), 'NULL'))) as example
  from (
    select pass.isbn, pass.shelf_code, pass.changed_on
    from lib.book_hist__b_rows_3 pass
    where pass.rows_found_2 > 1
  ) r) g
where g.found > 0;
select g.verdict from lib.book_hist__stops g;
select assert_true(g.verdict is null) as passed from lib.book_hist__stops g;

-- ---- UPDATE at load_books.sql:20
-- A correction, not a move.
-- Holds lib.book_hist after the update.
create temporary table lib.book_hist__book_hist_1 stored as orc as
select book_hist.book_key, book_hist.isbn,
       case when s.matched is not null then case when s.rows_found is null then 'unknown' else s.v_room end else book_hist.room end as room,
       book_hist.valid_from, book_hist.valid_to
from lib.book_hist__steps_prev book_hist
left join (
  select pass.v_old_book_key, pass.rows_found, pass.v_room,
         1 as matched
  from lib.book_hist__b_rows_3 pass
  where pass.rows_found_2 is not null
    and not coalesce(pass.v_old_room = case when pass.rows_found is null then 'unknown' else pass.v_room end, false)
    and pass.changed_on <= pass.v_old_valid_from
) s on book_hist.book_key = s.v_old_book_key;

-- ---- UPDATE at load_books.sql:23
-- Holds lib.book_hist after the update.
create temporary table lib.book_hist__book_hist_2 stored as orc as
select book_hist.book_key, book_hist.isbn, book_hist.room, book_hist.valid_from,
       case when s.matched is not null then s.changed_on else book_hist.valid_to end as valid_to
from lib.book_hist__book_hist_1 book_hist
left join (
  select pass.v_old_book_key, pass.changed_on,
         1 as matched
  from lib.book_hist__b_rows_3 pass
  where pass.rows_found_2 is not null
    and not coalesce(pass.v_old_room = case when pass.rows_found is null then 'unknown' else pass.v_room end, false)
    and not coalesce(pass.changed_on <= pass.v_old_valid_from, false)
) s on book_hist.book_key = s.v_old_book_key;

-- ---- SELECT at load_books.sql:16
-- Holds each row of the loop, with whether the condition holds.
create temporary table lib.book_hist__b_rows_4 stored as orc as
select pass.isbn, pass.changed_on, pass.pass_no, pass.v_room, pass.rows_found,
       case
         when pass.rows_found_2 is null
           or (pass.rows_found_2 is not null
             and not coalesce(pass.v_old_room = case when pass.rows_found is null then 'unknown' else pass.v_room end, false)
             and not coalesce(pass.changed_on <= pass.v_old_valid_from, false))
           then 1
       end as if_line_16
from lib.book_hist__b_rows_3 pass;

-- ---- INSERT at load_books.sql:28
-- Holds the last number that book_seq gave.
create temporary table lib.book_hist__book_seq_1 stored as orc as
select a.max_last_number as book_seq
from (
  select max(n.last_number) as max_last_number
  from (
    select cast(0 as decimal(28,0)) as last_number
    union all
    select max(t.last_number) as last_number from lib.book_hist__steps_prev_book_seq_last t
    union all
    select cast(max(t.book_key) as decimal(28,0)) as last_number from lib.book_hist__steps_prev t
  ) n
) a;

-- Holds the rows that are added to lib.book_hist.
create temporary table lib.book_hist__book_hist_new_1 stored as orc as
select cast(coalesce(assert_true(regexp_extract('',
             case
               when v.book_seq is null
                 or abs(cast(v.book_seq
                     + row_number() over (
                       order by n.pass_no nulls last,
                         case when n.isbn <> '' then n.isbn end nulls last,
                         n.room nulls last,
                         n.changed_on nulls last) as decimal(10,0))) >= 0
                 then ''
               else concat('* STOP: the value for book_key is too large for decimal(10,0), at ', v.book_seq)
             end, 0) = ''),
         cast(v.book_seq
           + row_number() over (
             order by n.pass_no nulls last,
               case when n.isbn <> '' then n.isbn end nulls last,
               n.room nulls last,
               n.changed_on nulls last) as decimal(10,0))) as bigint) as book_key,
       case when n.isbn <> '' then n.isbn end as isbn,
       n.room,
       n.changed_on                           as valid_from,
       cast(null as timestamp)                as valid_to,
       n.pass_no
from (
  select pass.isbn,
         case when pass.rows_found is null then 'unknown' else pass.v_room end as room,
         pass.changed_on, pass.pass_no
  from lib.book_hist__b_rows_4 pass
  where pass.if_line_16 is not null
) n
cross join lib.book_hist__book_seq_1 v;

-- Holds the new rows of lib.book_hist.
create temporary table lib.book_hist__book_hist_3 stored as orc as
select t.book_key, t.isbn, t.room, t.valid_from, t.valid_to
from (
  select t.book_key, t.isbn, t.room, t.valid_from, t.valid_to
  from lib.book_hist__book_hist_2 t
  union all
  select t.book_key, t.isbn, t.room, t.valid_from,
         cast(null as timestamp) as valid_to
  from lib.book_hist__book_hist_new_1 t
) t;

-- Holds the last number that book_seq gave, for the next run.
insert overwrite table lib.book_hist__steps_next_book_seq_last
select cast(coalesce(assert_true(regexp_extract('',
             case
               when v.book_seq is null or a.count_value is null or abs(cast(v.book_seq + a.count_value as decimal(28,0))) >= 0
                 then ''
               else concat('* STOP: the value for last_number is too large for decimal(28,0), at ', v.book_seq, ', ', a.count_value)
             end, 0) = ''),
         cast(v.book_seq + a.count_value as decimal(28,0))) as decimal(28,0)) as last_number
from lib.book_hist__book_seq_1 v
cross join (select count(*) as count_value from lib.book_hist__book_hist_new_1 c) a;

-- ---- FOR at load_books.sql:6
-- Holds the rows of lib.book_hist that each row of the loop writes.
create temporary table lib.book_hist__book_hist_touched_1 stored as orc as
select book_hist.isbn, book_hist.valid_to, book_hist.book_key,
       s.pass_no as by_pass
from lib.book_hist__steps_prev book_hist
join (
  select pass.v_old_book_key, pass.pass_no
  from lib.book_hist__b_rows_3 pass
  where pass.rows_found_2 is not null
    and not coalesce(pass.v_old_room = case when pass.rows_found is null then 'unknown' else pass.v_room end, false)
    and pass.changed_on <= pass.v_old_valid_from
) s on book_hist.book_key = s.v_old_book_key
union all
select book_hist.isbn, book_hist.valid_to, book_hist.book_key,
       s.pass_no as by_pass
from lib.book_hist__book_hist_1 book_hist
join (
  select pass.v_old_book_key, pass.pass_no
  from lib.book_hist__b_rows_3 pass
  where pass.rows_found_2 is not null
    and not coalesce(pass.v_old_room = case when pass.rows_found is null then 'unknown' else pass.v_room end, false)
    and not coalesce(pass.changed_on <= pass.v_old_valid_from, false)
) s on book_hist.book_key = s.v_old_book_key
union all
select book_hist.isbn,
       s.changed_on as valid_to,
       book_hist.book_key,
       s.pass_no    as by_pass
from lib.book_hist__book_hist_1 book_hist
join (
  select pass.v_old_book_key, pass.changed_on, pass.pass_no
  from lib.book_hist__b_rows_3 pass
  where pass.rows_found_2 is not null
    and not coalesce(pass.v_old_room = case when pass.rows_found is null then 'unknown' else pass.v_room end, false)
    and not coalesce(pass.changed_on <= pass.v_old_valid_from, false)
) s on book_hist.book_key = s.v_old_book_key
union all
select t.isbn,
       cast(null as timestamp) as valid_to,
       t.book_key,
       t.pass_no               as by_pass
from lib.book_hist__book_hist_new_1 t;

-- Stop unless all is well.
insert into table lib.book_hist__stops
select concat('STOP dependent-rows: two rows of the loop work on the same row of lib.book_hist, so the result depends on their order.', ' Rows: ', g.found,
         ', such as (isbn, shelf_code, changed_on, pass_no) = (', g.example, ').') as verdict
from (select count(*) as found,
         min(concat_ws(', ',
           coalesce(cast(r.isbn as string), 'NULL'),
           coalesce(cast(r.shelf_code as string), 'NULL'),
           coalesce(cast(r.changed_on as string), 'NULL'),
           coalesce(cast(r.pass_no as string), 'NULL'))) as example
  from (
    select q.isbn, q.shelf_code, q.changed_on, q.pass_no
    from (
      select pass.isbn, pass.shelf_code, pass.changed_on, pass.pass_no
      from lib.book_hist__book_hist_touched_1 book_hist
      join lib.book_hist__b_rows_2 pass on book_hist.isbn = pass.isbn
      where book_hist.valid_to is null and book_hist.by_pass <> pass.pass_no
      union all
      select pass.isbn, pass.shelf_code, pass.changed_on, pass.pass_no
      from lib.book_hist__book_hist_touched_1 book_hist
      join lib.book_hist__b_rows_3 pass on book_hist.book_key = pass.v_old_book_key
      where pass.rows_found_2 is not null
        and not coalesce(pass.v_old_room = case when pass.rows_found is null then 'unknown' else pass.v_room end
            and (pass.v_old_room is null) <=> (case when pass.rows_found is null then 'unknown' else pass.v_room end is null), false)
        and pass.changed_on <= pass.v_old_valid_from
        and book_hist.by_pass <> pass.pass_no
      union all
      select pass.isbn, pass.shelf_code, pass.changed_on, pass.pass_no
      from lib.book_hist__book_hist_touched_1 book_hist
      join lib.book_hist__b_rows_3 pass on book_hist.book_key = pass.v_old_book_key
      where pass.rows_found_2 is not null
        and not coalesce(pass.v_old_room = case when pass.rows_found is null then 'unknown' else pass.v_room end
            and (pass.v_old_room is null) <=> (case when pass.rows_found is null then 'unknown' else pass.v_room end is null), false)
        and not coalesce(pass.changed_on <= pass.v_old_valid_from, false)
        and book_hist.by_pass <> pass.pass_no
    ) q
  ) r) g
where g.found > 0;
select g.verdict from lib.book_hist__stops g;
select assert_true(g.verdict is null) as passed from lib.book_hist__stops g;

-- ==== Guards on the result. No real table has been changed yet. ====

insert overwrite table lib.book_hist__steps_next
select t.book_key, t.isbn, t.room, t.valid_from, t.valid_to
from lib.book_hist__book_hist_3 t;

-- Guards on the history.
create temporary table lib.book_hist__history stored as orc as
select case
         when twice_current.found > 0
           then concat('STOP two-current-rows: ', twice_current.found, ' keys would have several, such as (', twice_current.example, '). Run check.hql.')
         when bad_keys.found > 0
           then concat('STOP duplicate-surrogate-key: book_key would be repeated or NULL, as in (', bad_keys.example, '). Run check.hql.')
         when staged.reversed_rows > tbl.reversed_rows
           then concat('STOP ends-before-start: ', staged.reversed_rows - tbl.reversed_rows,
             ' rows would end before they start. Mend the dates in the source.')
         when tbl.row_count > 0 and tbl.current_rows = 0 and staged.current_rows > 0 and lower('${hivevar:first_load}') <> 'true'
           then concat('STOP no-current-rows: none of the ', tbl.row_count,
             ' rows of lib.book_hist is current. See whether the import kept the open end and the flag, or pass --hivevar first_load=true if ',
             'every key is closed.')
         when (tbl.current_rows > 1000 and greatest(staged.row_count - tbl.row_count, 0) + tbl.current_rows - staged.current_rows > 0.5 * tbl.current_rows)
           or (tbl.current_rows - staged.current_rows > 20 and tbl.current_rows - staged.current_rows > 0.5 * tbl.current_rows)
           then concat('STOP close-share: ', greatest(staged.row_count - tbl.row_count, 0) + tbl.current_rows - staged.current_rows, ' of the ',
             tbl.current_rows, ' current rows would close. Look for a partial extract. If the changes are real, raise the share in the decisions.')
         else 'ok'
       end as verdict
from (select count(*) as found, min(k.key_text) as example
  from (select coalesce(cast(t.isbn as string), 'NULL') as key_text
    from lib.book_hist__steps_next t where t.valid_to is null group by t.isbn having count(*) > 1) k) twice_current
cross join (select count(*) as found, min(k.key_text) as example
  from (select coalesce(cast(t.book_key as string), 'NULL') as key_text
    from lib.book_hist__steps_next t group by t.book_key having count(*) > 1 or t.book_key is null) k) bad_keys
cross join (select count(*) as row_count, count(case when t.valid_to is null then 1 end) as current_rows,
         count(case when not coalesce(t.valid_to is null, false) and datediff(t.valid_from, t.valid_to) > 1 then 1 end) as reversed_rows
  from lib.book_hist__steps_prev t) tbl
cross join (select count(*) as row_count, count(case when t.valid_to is null then 1 end) as current_rows,
         count(case when not coalesce(t.valid_to is null, false) and datediff(t.valid_from, t.valid_to) > 1 then 1 end) as reversed_rows
  from lib.book_hist__steps_next t) staged;
select g.verdict from lib.book_hist__history g;
select assert_true(max(g.verdict) = 'ok') as passed from lib.book_hist__history g;

create temporary table lib.book_hist__staged stored as orc as
select g.table_name, g.entry, g.is_applied, g.rows_before, g.before_run, g.before_attempt, g.of_prev, f.of_next, f.of_appended,
       cast(cast('${hivevar:run_ts}' as timestamp) as string) as run, f.row_count + if(f.appends, g.rows_before, 0L) as rows_after,
       f.of_next + if(f.appends, g.before_run, 0L) as after_run
from (select 'lib.book_hist' as table_name, false as appends, f1.row_count, f1.fingerprint as of_next, 0L as of_appended
  from (select count(*) as row_count, coalesce(sum(crc32(cast(hash(t.book_key, t.isbn, t.room, t.valid_from, t.valid_to) as string))), 0) as fingerprint
    from lib.book_hist__steps_next t) f1
  union all select 'book_seq_last' as table_name, false as appends, f1.row_count, f1.fingerprint as of_next, 0L as of_appended
  from (select count(*) as row_count, coalesce(sum(crc32(cast(hash(t.last_number) as string))), 0) as fingerprint
    from lib.book_hist__steps_next_book_seq_last t) f1) f
join lib.book_hist__found g on g.table_name = f.table_name;

-- Stop unless all is well.
insert into table lib.book_hist__stops
select 'STOP inexact-time: in the time zone of the server, Parquet would alter a date or time of lib.book_hist.' as verdict
from (select count(*) as found
  from (
    select made.times
    from (
      select sum(hash(cast(cast(t.valid_from as timestamp) as string), cast(cast(t.valid_to as timestamp) as string))) as times
      from (
        select t.book_key, t.isbn, t.room, t.valid_from, t.valid_to
        from lib.book_hist__book_hist_3 t
      ) t
    ) made
    cross join (
      select sum(hash(cast(cast(t.valid_from as timestamp) as string), cast(cast(t.valid_to as timestamp) as string))) as times
      from lib.book_hist__steps_next t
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
      from lib.book_hist__staged g
      where g.is_applied and g.table_name = 'lib.book_hist'
    ) u
    where u.is_undone
  ) r) g
where g.found > 0;
select g.verdict from lib.book_hist__stops g;
select assert_true(g.verdict is null) as passed from lib.book_hist__stops g;

select assert_true(count(*) = 0) as passed from lib.book_hist__stops g;
-- The seal records that the new rows are whole, and may be published.
insert into table lib.book_hist__steps_seal
select g.table_name, g.entry, g.run, 'publishing', g.rows_before, g.rows_after, g.before_run, g.before_attempt, g.after_run,
       g.of_prev, g.of_next, g.of_appended
from lib.book_hist__staged g;

-- ==== Publish. If this dies, run publish.hql, or the whole script again. ====
reset hive.stats.column.autogather;
insert overwrite table lib.book_hist
select t.book_key, t.isbn, t.room, t.valid_from, t.valid_to
from lib.book_hist__steps_next t;

insert overwrite table book_seq_last
select t.last_number from lib.book_hist__steps_next_book_seq_last t;

insert into table lib.book_hist__steps_seal
select g.table_name, g.entry + 1, g.run, 'published', g.rows_before, g.rows_after, g.before_run, g.before_attempt, g.after_run,
       g.of_prev, g.of_next, g.of_appended
from lib.book_hist__staged g;
drop table if exists lib.book_hist__found; drop table if exists lib.book_hist__stops; drop table if exists lib.book_hist__b_rows_1;
drop table if exists lib.book_hist__b_rows_2; drop table if exists lib.book_hist__b_rows_3; drop table if exists lib.book_hist__book_hist_1;
drop table if exists lib.book_hist__book_hist_2; drop table if exists lib.book_hist__b_rows_4; drop table if exists lib.book_hist__book_seq_1;
drop table if exists lib.book_hist__book_hist_new_1; drop table if exists lib.book_hist__book_hist_3; drop table if exists lib.book_hist__book_hist_touched_1;
drop table if exists lib.book_hist__history; drop table if exists lib.book_hist__staged;
