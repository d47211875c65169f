-- Members. Plan and branch keep their history; the phone number is corrected in every version.
create or replace procedure club.load_members is
  cursor c_members is
    select member_no, plan_code, home_branch, phone
      from club.member_extract;

  l_today    constant date := trunc(sysdate);
  l_old      club.member_dim%rowtype;
  l_known    boolean;
  l_written  pls_integer := 0;
begin
  for r in c_members loop
    begin
      select *
        into l_old
        from club.member_dim
       where member_no = r.member_no
         and current_yn = 'Y';
      l_known := true;
    exception
      when no_data_found then
        l_known := false;
    end;

    if not l_known then
      insert into club.member_dim
      values (club.member_dim_seq.nextval, r.member_no, r.plan_code, r.home_branch, r.phone,
              1, l_today, null, 'Y');
      l_written := l_written + 1;
    else
      if nvl(r.phone, '-') <> nvl(l_old.phone, '-') then
        update club.member_dim
           set phone = r.phone
         where member_no = r.member_no;
      end if;

      if nvl(r.plan_code, '-') <> nvl(l_old.plan_code, '-')
         or nvl(r.home_branch, '-') <> nvl(l_old.home_branch, '-') then
        update club.member_dim
           set valid_until = l_today,
               current_yn  = 'N'
         where member_key = l_old.member_key;

        insert into club.member_dim
        values (club.member_dim_seq.nextval, r.member_no, r.plan_code, r.home_branch, r.phone,
                l_old.version_no + 1, l_today, null, 'Y');
        l_written := l_written + 1;
      end if;
    end if;
  end loop;

  commit;
  dbms_output.put_line(l_written || ' versions written');
exception
  when others then
    rollback;
    raise;
end load_members;
/
show errors
