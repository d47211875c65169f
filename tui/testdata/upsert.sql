merge into dw.country d
using stg.country s on (d.iso = s.iso)
 when matched then update set d.name = s.name
 when not matched then insert (iso, name) values (s.iso, s.name);
