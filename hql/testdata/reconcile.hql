-- Compares dw.customer with dw.customer_legacy, a copy of the result of the legacy job, and changes nothing. Rows are paired by key and start
-- date. It prints the first rows that are missing from the table, are extra, or differ in each column, and then fails if there are any. Audit
-- stamps and the values of generated keys are not compared.
-- Written by scd2hive from load.sql.
-- Status: ready
-- Run:    beeline -f reconcile.hql

-- Facts of one row are cross joined. Guards count the files, not statistics, and working copies need none.
set hive.mapred.mode=nonstrict; set hive.strict.checks.cartesian.product=false;
set hive.compute.query.using.stats=false; set hive.stats.column.autogather=false;
-- Each of these fails or gives wrong rows in some release. So do anti joins, which hash(x) is not null keeps Hive 4 from planning.
set hive.merge.mapfiles=false; set hive.mapjoin.hybridgrace.hashtable=false;
set hive.optimize.cte.materialize.threshold=-1; set hive.vectorized.execution.enabled=false;

create temporary table dw.customer__reconcile stored as orc as
select f.finding, p.business_key, p.valid_from,
       p.details[f.place] as detail
from (
  select coalesce(cast(coalesce(n.pair_1, o.pair_1) as string), 'NULL') as business_key,
         cast(coalesce(n.pair_2, o.pair_2) as string)                   as valid_from,
         array(concat(case when n.place is null then 'missing' end),
           concat(case when o.place is null then 'extra' end),
           concat(case when n.place = o.place and not (n.new_id <=> o.old_id) then 'differs: id' end),
           concat(case when n.place = o.place and not (n.new_name <=> o.old_name) then 'differs: name' end),
           concat(case when n.place = o.place and not (n.new_city <=> o.old_city) then 'differs: city' end),
           concat(case when n.place = o.place and not (n.new_start_dt <=> o.old_start_dt) then 'differs: start_dt' end),
           concat(case when n.place = o.place and not (n.new_end_dt <=> o.old_end_dt) then 'differs: end_dt' end),
           concat(case when n.place = o.place and not (n.new_flag <=> o.old_flag) then 'differs: flag' end)) as findings,
         array('', '',
           concat('table ', coalesce(cast(n.new_id as string), 'NULL'), ', legacy ', coalesce(cast(o.old_id as string), 'NULL')),
           concat('table ',
             coalesce(cast(n.new_name as string), 'NULL'), ', legacy ',
             coalesce(cast(o.old_name as string), 'NULL')),
           concat('table ',
             coalesce(cast(n.new_city as string), 'NULL'), ', legacy ',
             coalesce(cast(o.old_city as string), 'NULL')),
           concat('table ',
             coalesce(cast(n.new_start_dt as string), 'NULL'), ', legacy ',
             coalesce(cast(o.old_start_dt as string), 'NULL')),
           concat('table ',
             coalesce(cast(n.new_end_dt as string), 'NULL'), ', legacy ',
             coalesce(cast(o.old_end_dt as string), 'NULL')),
           concat('table ',
             coalesce(cast(n.new_flag as string), 'NULL'), ', legacy ',
             coalesce(cast(o.old_flag as string), 'NULL')))             as details
  from (
    select t.id       as new_id,
           t.name     as new_name,
           t.city     as new_city,
           t.start_dt as new_start_dt,
           t.end_dt   as new_end_dt,
           t.flag     as new_flag,
           t.id       as pair_1,
           t.start_dt as pair_2,
           row_number() over (
             partition by t.id, t.start_dt
             order by t.start_dt, case when t.flag = 1 then 1 else 0 end, t.end_dt, t.name, t.city, t.flag) as place
    from dw.customer t
  ) n
  full outer join (
    select t.id       as old_id,
           t.name     as old_name,
           t.city     as old_city,
           t.start_dt as old_start_dt,
           t.end_dt   as old_end_dt,
           t.flag     as old_flag,
           t.id       as pair_1,
           t.start_dt as pair_2,
           row_number() over (
             partition by t.id, t.start_dt
             order by t.start_dt, case when t.flag = 1 then 1 else 0 end, t.end_dt, t.name, t.city, t.flag) as place
    from dw.customer_legacy t
  ) o on n.pair_1 <=> o.pair_1 and n.pair_2 <=> o.pair_2 and n.place = o.place
) p
lateral view posexplode(p.findings) f as place, finding
where f.finding is not null;

select c.finding, c.rows_found, c.business_key, c.valid_from, c.detail
from (
  select f.finding, f.business_key, f.valid_from, f.detail,
         count(*) over (partition by f.finding) as rows_found,
         row_number() over (partition by f.finding order by f.business_key, f.valid_from) as place
  from dw.customer__reconcile f
) c
where c.place <= 20
order by finding, business_key, valid_from;

select assert_true(count(*) = 0) as passed from dw.customer__reconcile f;

select concat('COMPARED ', c1.row_count, ' rows with ', c2.row_count, ' of the legacy copy, and found no difference.') as record
from (select count(*) as row_count from dw.customer) c1 cross join (select count(*) as row_count from dw.customer_legacy) c2;
drop table if exists dw.customer__reconcile;
