create table dw.customer (
  sk number(12), customer_no number(10), region varchar2(10), city varchar2(60), tier varchar2(10), email varchar2(120),
  start_dt date, end_dt date, is_current char(1));
create table stg.customer (
  customer_no number(10), region varchar2(10), city varchar2(60), tier varchar2(10), email varchar2(120));

update dw.customer d
   set end_dt = trunc(sysdate) - 1, is_current = 'N'
 where d.is_current = 'Y'
   and exists (select 1 from stg.customer s
                where s.customer_no = d.customer_no
                  and (s.city <> d.city
                       or s.tier <> d.tier));

insert into dw.customer (sk, customer_no, region, city, tier, email, start_dt, end_dt, is_current)
select dw.customer_seq.nextval, s.customer_no, s.region, s.city, s.tier, s.email, trunc(sysdate), date '9999-12-31', 'Y'
  from stg.customer s
 where not exists (select 1 from dw.customer d where d.customer_no = s.customer_no and d.is_current = 'Y');
