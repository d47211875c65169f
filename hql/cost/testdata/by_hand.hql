with tmp_new as (
  select s.id, s.name, s.city, s.tier, s.phone, s.credit from ods_1 s where s.dt = '2025-03-01'
  union all
  select s.id, s.name, s.city, s.tier, s.phone, s.credit from ods_2 s where s.dt = '2025-03-01'
  union all
  select s.id, s.name, s.city, s.tier, s.phone, s.credit from ods_3 s where s.dt = '2025-03-01'
),
tmp_self1 as (
  select r.sk, r.id, r.name, r.city, r.tier, r.phone, r.credit from customer r where r.flag = 1
),
tmp_main as (
  select n.id, n.name, n.city, n.tier, n.phone, n.credit,
         o.sk as old_sk, o.name as old_name, o.city as old_city, o.tier as old_tier, o.phone as old_phone, o.credit as old_credit
  from tmp_new n
  left join tmp_self1 o on n.id = o.id
),
tmp_change as (
  select m.id, m.name, m.city, m.tier, m.phone, m.credit, m.old_sk
  from tmp_main m
  where m.old_sk is not null
    and (m.name != m.old_name or m.city != m.old_city or m.tier != m.old_tier or m.phone != m.old_phone or m.credit != m.old_credit)
),
tmp_exists_no as (
  select m.id, m.name, m.city, m.tier, m.phone, m.credit from tmp_main m where m.old_sk is null
),
tmp_exists_no_ins as (
  select coalesce(top.sk, 0) + row_number() over (order by e.id) as sk,
         e.id, e.name, e.city, e.tier, e.phone, e.credit,
         date '2025-03-01' as start_dt, date '9999-12-31' as end_dt, 1 as flag,
         current_timestamp() as loaded_at, current_timestamp() as changed_at
  from tmp_exists_no e
  left join (select r.id, r.sk from customer r where r.end_dt = date '2025-02-28') ended on e.id = ended.id
  cross join (select max(r.sk) as sk from customer r) top
),
tmp_change_update as (
  select c.old_sk as sk, r.id, r.name, r.city, r.tier, r.phone, r.credit,
         r.start_dt, date '2025-02-28' as end_dt, 0 as flag,
         r.loaded_at, current_timestamp() as changed_at
  from tmp_change c
  join customer r on c.id = r.id and r.flag = 1
),
tmp_change_ins as (
  select coalesce(top.sk, 0) + row_number() over (order by c.id) as sk,
         c.id, c.name, c.city, c.tier, c.phone, c.credit,
         date '2025-03-01' as start_dt, date '9999-12-31' as end_dt, 1 as flag,
         current_timestamp() as loaded_at, current_timestamp() as changed_at
  from tmp_change c
  cross join (
    select max(k.sk) as sk from (select r.sk from customer r union all select i.sk from tmp_exists_no_ins i) k
  ) top
),
tmp_his as (
  select r.sk, r.id, r.name, r.city, r.tier, r.phone, r.credit, r.start_dt, r.end_dt, r.flag, r.loaded_at, r.changed_at
  from customer r
  where r.sk not in (select u.sk from tmp_change_update u)
)
