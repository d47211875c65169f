create table ev (cust_no varchar2(10), amt number(9,2));
create table c_in (cust_no varchar2(10) primary key, nm varchar2(40), tier varchar2(5));
create table c_dim (sk number(9), cust_no varchar2(10), nm varchar2(40), tier varchar2(5), inferred char(1), start_dt date, end_dt date);
create sequence c_sq;
create or replace procedure night is begin
 update c_dim d set (nm, tier, inferred) = (select nm, tier, 'N' from c_in i where i.cust_no = d.cust_no) where inferred = 'Y' and cust_no in (select cust_no from c_in);
 update c_dim d set end_dt = trunc(sysdate) where end_dt is null and exists (select 1 from c_in i where i.cust_no = d.cust_no and decode(i.tier,d.tier,0,1) = 1);
 insert into c_dim select c_sq.nextval, cust_no, nm, tier, 'N', trunc(sysdate), null from c_in i where not exists (select 1 from c_dim d where d.cust_no = i.cust_no and end_dt is null);
 insert into c_dim select c_sq.nextval, cust_no, 'Unknown', null, 'Y', date '1900-01-01', null from (select distinct cust_no from ev minus select cust_no from c_dim);
end;
/
