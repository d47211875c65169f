create table s_ccy (code varchar2(3) primary key, nm varchar2(30), dp number(1));
create table h_ccy (code varchar2(3), nm varchar2(30), dp number(1), f date, t date);
create or replace procedure scd2(p_src varchar2, p_tgt varchar2, p_key varchar2, p_cols varchar2) is
 l_sql clob;
begin
 l_sql := q'[update #T set t = :d where t is null and #K in (select #K from (select #K, #C from #T where t is null minus select #K, #C from #S))]';
 l_sql := replace(replace(replace(replace(l_sql, '#T', p_tgt), '#S', p_src), '#K', p_key), '#C', p_cols);
 execute immediate l_sql using trunc(sysdate);
 l_sql := 'insert into ' || p_tgt || ' (' || p_key || ',' || p_cols || ', f) select ' || p_key || ',' || p_cols || ', :1 from ' || p_src || chr(10) ||
   ' where ' || p_key || ' not in (select ' || p_key || ' from ' || p_tgt || ' where t is null)';
 execute immediate l_sql using trunc(sysdate);
 dbms_output.put_line(sql%rowcount || ' rows');
end;
/
call scd2('S_CCY', 'H_CCY', 'CODE', 'NM, DP');
