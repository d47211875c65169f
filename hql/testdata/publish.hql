-- Finishes a load of dw.customer that died while it was publishing. It checks dw.customer_tmp again and copies it
-- over the table. It can be repeated.
-- Written by scd2hive from load.sql.
-- Status: ready
-- Run:    beeline -f publish.hql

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

-- Hive writes by position. The probe puts a row of numbered values under the real columns, to see where each name
-- is.
-- Surrogate keys are checked 32 at a time, so that the history is not shuffled. Each key adds one bit to a sum,
-- and a repeated key leaves fewer bits than rows.
create temporary table dw.customer__publish stored as orc as
select case
         when probe.tables_in_order <> 1
           then concat('STOP column-order: the columns of dw.customer are not in the order of ddl.hql. Translate the job again with the real ',
             'definition, or rebuild the table.')
         when twice_current.found > 0
           then concat('STOP two-current-rows: ', twice_current.found, ' keys would have more than one current row, such as (', twice_current.example,
             '). Run check.hql and mend the rows that it lists.')
         when bad_keys.found > 0
           then concat('STOP duplicate-surrogate-key: a value of sk would be repeated or NULL, at or just above ', bad_keys.example,
             '. Run check.hql and mend the rows that it lists. If it lists none, see whether the type of the column has run out of numbers.')
         when staged.fingerprint <> coalesce(seal.fingerprint_after, '')
           then 'STOP unchecked-tmp: dw.customer_tmp does not hold a result that passed the guards of load.hql. Run load.hql instead.'
         when tbl.row_count > greatest(seal.rows_before, seal.rows_after)
           then concat('STOP history-shrinks: dw.customer has grown to ', tbl.row_count, ' rows since dw.customer_tmp was built with ', staged.row_count,
             '. Run load.hql instead.')
         else 'ok'
       end as verdict
from (select count(*) as row_count, concat(count(*), '/', coalesce(sum(hash(t.sk, t.start_dt, t.flag)), 0)) as fingerprint from dw.customer_tmp t) staged
cross join (select count(*) as row_count from dw.customer t) tbl
cross join (
  select max(s.rows_before) as rows_before, max(s.rows_after) as rows_after, max(s.fingerprint_after) as fingerprint_after
  from dw.customer_tmp_seal s) seal
cross join (
  select count(*) as tables_in_order
  from (
    select t.sk, t.id, t.name, t.city, t.start_dt, t.end_dt, t.flag, t.changed_at
    from (
      select t.* from dw.customer t where false
      union all select 1, 2, '3', '4', cast('2000-01-05' as date), cast('2000-01-06' as date), 7, cast('2000-01-08' as timestamp)) t) t
  where t.sk <=> 1
    and t.id <=> 2
    and t.name <=> '3'
    and t.city <=> '4'
    and t.start_dt <=> cast('2000-01-05' as date)
    and t.end_dt <=> cast('2000-01-06' as date)
    and t.flag <=> 7
    and t.changed_at <=> cast('2000-01-08' as timestamp)) probe
cross join (
  select count(*) as found, min(k.key_text) as example
  from (select coalesce(cast(t.id as string), 'NULL') as key_text from dw.customer_tmp t where t.flag = 1 group by t.id having count(*) > 1) k) twice_current
cross join (
  select count(*) as found, min(k.key_text) as example
  from (
    select coalesce(cast(min(t.sk) as string), 'NULL') as key_text
    from dw.customer_tmp t group by shiftright(cast(t.sk as bigint), 5)
    having not (count(*) <=> length(translate(bin(sum(shiftleft(1L, cast(cast(t.sk as bigint) & 31 as int)))), '0', '')))) k) bad_keys;
select g.verdict from dw.customer__publish g;
select assert_true(max(g.verdict) = 'ok') as passed from dw.customer__publish g;

reset hive.stats.column.autogather;
insert overwrite table dw.customer
select t.sk, t.id, t.name, t.city, t.start_dt, t.end_dt, t.flag, t.changed_at
from dw.customer_tmp t;

drop table if exists dw.customer__publish;
