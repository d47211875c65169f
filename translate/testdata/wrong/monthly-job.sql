create table s (id number(9) not null, a varchar2(9)); create table m (id number(9), n number(9));
create or replace procedure monthly is begin insert into m select id, 1 from s; end;
/
begin
 dbms_scheduler.create_job(job_name => 'J', job_type => 'STORED_PROCEDURE', job_action => 'monthly', repeat_interval => 'FREQ=MONTHLY;BYMONTHDAY=1', enabled => true);
end;
/
