-- Manual: the last statement fits no part of the template, and its function has no translation.
create table dw.tariff (code varchar2(10), rate number(9,2), valid_from date, valid_to date);
create table stg.tariff (code varchar2(10), rate number(9,2));

update dw.tariff d
   set valid_to = sysdate
 where d.valid_to is null
   and exists (select 1 from stg.tariff s where s.code = d.code and decode(s.rate, d.rate, 0, 1) = 1);

insert into dw.tariff (code, rate, valid_from, valid_to)
select s.code, s.rate, sysdate, null
  from stg.tariff s
 where not exists (select 1 from dw.tariff d where d.code = s.code and d.valid_to is null);

delete from dw.tariff where valid_to < archive.cutoff(code);
