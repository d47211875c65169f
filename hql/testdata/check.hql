-- Audits the history in dw.customer for faults, and changes nothing. It prints the first rows of each kind of finding, and then fails unless
-- all are gaps.
-- Written by scd2hive from load.sql.
-- Status: ready
-- Run:    beeline -f check.hql

-- Facts of one row are cross joined. Guards count the files, not statistics, and working copies need none.
set hive.mapred.mode=nonstrict; set hive.strict.checks.cartesian.product=false;
set hive.compute.query.using.stats=false; set hive.stats.column.autogather=false;
-- Each of these fails or gives wrong rows in some release. So do anti joins, which hash(x) is not null keeps Hive 4 from planning.
set hive.merge.mapfiles=false; set hive.mapjoin.hybridgrace.hashtable=false;
set hive.optimize.cte.materialize.threshold=-1; set hive.vectorized.execution.enabled=false;

create temporary table dw.customer__check stored as orc as
select f.finding,
       coalesce(cast(v.old_id as string), 'NULL')                  as business_key,
       cast(v.old_start_dt as string)                              as valid_from,
       concat('sk = ', coalesce(cast(v.old_sk as string), 'NULL')) as detail
from (
  select t.sk                                                            as old_sk,
         t.id                                                            as old_id,
         t.name                                                          as old_name,
         t.city                                                          as old_city,
         t.start_dt                                                      as old_start_dt,
         t.end_dt                                                        as old_end_dt,
         t.flag                                                          as old_flag,
         t.changed_at                                                    as old_changed_at,
         count(case when t.flag = 1 then 1 end) over (partition by t.id) as current_rows,
         row_number() over (
           partition by t.id
           order by t.start_dt desc nulls last, case when t.flag = 1 then 1 else 0 end desc nulls last, t.end_dt desc nulls last) as recency,
         lag(t.start_dt) over (
           partition by t.id
           order by t.start_dt desc nulls last, case when t.flag = 1 then 1 else 0 end desc nulls last, t.end_dt desc nulls last) as next_start,
         count(*) over (partition by t.sk)                               as key_copies
  from dw.customer t
) v
lateral view explode(array(concat(case when v.old_flag = 1 and v.current_rows > 1 then 'two-current-rows' end),
  concat(case when v.current_rows = 0 and v.recency = 1 then 'no-current-row' end),
  concat(case when v.key_copies > 1 or v.old_sk is null then 'duplicate-surrogate-key' end),
  concat(case
    when case when v.old_end_dt <=> cast('9999-12-31' as date) then not (v.old_flag <=> 1) else not (v.old_flag <=> 0) end
      then 'flag-disagrees'
  end),
  concat(case when v.old_start_dt is null then 'null-start' end),
  concat(case when v.old_end_dt < v.old_start_dt and v.old_end_dt <> cast('9999-12-31' as date) then 'ends-before-start' end),
  concat(case
    when ((v.old_end_dt <=> cast('9999-12-31' as date) or v.old_end_dt is null) and v.next_start is not null)
      or v.next_start <= v.old_end_dt
      then 'overlap'
  end),
  concat(case when datediff(v.next_start, v.old_end_dt) > 1 then 'gap' end))) f as finding
where f.finding is not null;

select c.finding, c.rows_found, c.business_key, c.valid_from, c.detail
from (
  select f.finding, f.business_key, f.valid_from, f.detail,
         count(*) over (partition by f.finding) as rows_found,
         row_number() over (partition by f.finding order by f.business_key, f.valid_from) as place
  from dw.customer__check f
) c
where c.place <= 20
order by finding, business_key, valid_from;

select assert_true(count(*) = 0) as passed from dw.customer__check f where f.finding <> 'gap';

select concat('CHECKED ', c1.row_count, ' rows, and found no fault.') as record from (select count(*) as row_count from dw.customer) c1;
drop table if exists dw.customer__check;
