-- Needs review: neither table is defined.
update dw.supplier d
   set valid_to = sysdate
 where d.valid_to is null
   and exists (select 1 from stg.supplier s where s.code = d.code and nvl(s.name, '~') <> nvl(d.name, '~'));

insert into dw.supplier (code, name, valid_from, valid_to)
select s.code, s.name, sysdate, null
  from stg.supplier s
 where not exists (select 1 from dw.supplier d where d.code = s.code and d.valid_to is null);
