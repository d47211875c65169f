create table s (id number(9) primary key, a varchar2(9), b varchar2(9)); create table h (sk number(9), id number(9), a varchar2(9), start_dt date, end_dt date); create table h2 (sk number(9), id number(9), b varchar2(9), start_dt date, end_dt date); create sequence q;
create table notes (msg varchar2(99), at date);
create or replace procedure p1 is n number; begin
for r in (select * from s) loop
 select count(*) into n from h where id = r.id and end_dt is null and a = r.a;
 if n = 0 then update h set end_dt = sysdate where id = r.id and end_dt is null; insert into h values (q.nextval, r.id, r.a, sysdate, null); end if;
 select count(*) into n from h2 where id = r.id and end_dt is null and b = r.b;
 if n = 0 then update h2 set end_dt = sysdate where id = r.id and end_dt is null; insert into h2 values (q.nextval, r.id, r.b, sysdate, null); end if;
 insert into notes values ('saw ' || r.id, sysdate);
end loop; end;
/
