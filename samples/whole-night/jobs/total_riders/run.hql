-- Writes cycle_dw.rider_total, statement by statement as the legacy job does. Run ddl.hql once before.
-- Written by scd2hive from total_riders.
-- Status: ready
-- Run:    beeline -f run.hql --hivevar run_ts=...
--
-- Hivevars:
--   run_ts = YYYY-MM-DD[ HH:MM:SS]
--
-- A guard that fires prints a line that begins with STOP, and the next statement fails: never use --force. If this fails, run it again.

-- Facts of one row are cross joined. Guards count the files, not statistics, and working copies need none.
set hive.mapred.mode=nonstrict; set hive.strict.checks.cartesian.product=false;
set hive.compute.query.using.stats=false; set hive.stats.column.autogather=false;
-- Each of these fails or gives wrong rows in some release. So do anti joins, which hash(x) is not null keeps Hive 4 from planning.
set hive.merge.mapfiles=false; set hive.mapjoin.hybridgrace.hashtable=false;
set hive.optimize.cte.materialize.threshold=-1; set hive.vectorized.execution.enabled=false;
set hive.exec.dynamic.partition=false;

-- Guards on the hivevars, and on the order of the columns, by which Hive writes.
create temporary table cycle_dw.job_total_riders__found stored as orc as
select case
         when not ('${hivevar:run_ts}' rlike '^[0-9]{4}-[0-9]{2}-[0-9]{2}( [0-9]{2}:[0-9]{2}:[0-9]{2}([.][0-9]{1,9})?)?$')
           or coalesce(instr(cast(cast('${hivevar:run_ts}' as timestamp) as string), substr('${hivevar:run_ts}', 1, 19)), 0) <> 1
           then 'STOP bad-hivevar: run_ts is not set or not well formed. Pass --hivevar run_ts=YYYY-MM-DD[ HH:MM:SS]'
         when landed_1.found > 0
           then concat('STOP source-values: ', landed_1.found, ' rows of cycle_dw.f_trip hold a bad value. In one, ', landed_1.example,
             '. Mend the source, or say in scd2hive.yaml how to read it.')
         when probe_1.in_order = 0
           then concat('STOP column-order: the columns of cycle_dw.rider_total are not those of ddl.hql, in its order. Translate the job again with ',
             'the real definition, or rebuild the table.')
         else 'ok'
       end as verdict
from (select count(k.fault) as found, min(k.fault) as example
  from (select case
             when trim(concat(f.rider_sk, '')) <> ''
               and not coalesce(cast(f.rider_sk as bigint) = cast(trim(concat(f.rider_sk, '')) as decimal(24,6)), false)
               then concat('rider_sk is not a number(18): (', trim(concat(f.rider_sk, '')), ')')
             when trim(concat(f.minutes, '')) <> ''
               and not coalesce(cast(f.minutes as bigint) = cast(trim(concat(f.minutes, '')) as decimal(16,6)), false)
               then concat('minutes is not a number(10): (', trim(concat(f.minutes, '')), ')')
           end as fault from cycle_dw.f_trip f) k) landed_1
cross join (select count(*) as in_order
  from (select t.* from cycle_dw.rider_total t where false union all select 1, 2, 3) t where t.rider_id <=> 1 and t.trips <=> 2 and t.minutes <=> 3) probe_1;
select g.verdict from cycle_dw.job_total_riders__found g;
select assert_true(max(g.verdict) = 'ok') as passed from cycle_dw.job_total_riders__found g;

-- ---- TRUNCATE at summaries.prc:18
-- cycle_dw.rider_total starts empty: nothing below reads its old rows

-- ---- INSERT at summaries.prc:20
reset hive.stats.column.autogather;
insert overwrite table cycle_dw.rider_total
select h.rider_id,
       cast(coalesce(assert_true(abs(cast(count(*) as decimal(10,0))) >= 0), cast(count(*) as decimal(10,0))) as bigint) as trips,
       cast(coalesce(assert_true(regexp_extract('',
             case
               when sum(cast(cast(f.minutes as bigint) as decimal(10,0))) is null
                 or abs(cast(sum(cast(cast(f.minutes as bigint) as decimal(10,0))) as decimal(12,0))) >= 0
                 then ''
               else concat('* STOP: the value for minutes is too large for decimal(12,0), at ',
                 sum(cast(cast(f.minutes as bigint) as decimal(10,0))))
             end, 0) = ''),
         cast(sum(cast(cast(f.minutes as bigint) as decimal(10,0))) as decimal(12,0))) as bigint) as minutes
from cycle_dw.f_trip f
join cycle_dw.rider_hist h on h.rider_sk = cast(f.rider_sk as bigint)
group by h.rider_id;
drop table if exists cycle_dw.job_total_riders__found;
