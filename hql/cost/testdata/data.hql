-- Some versions of each of the customers, the last of them current, and tonight's extract in three tables.
-- Of the extract, 2% of the rows have a new city, and 1% have a new key in place of one that is absent.
create table numbers stored as parquet as
select thousands.n * 1000 + units.n as n
from (select posexplode(split(space(cast(${hivevar:keys} / 1000 as int) - 1), ' ')) as (n, blank)) thousands
lateral view posexplode(split(space(999), ' ')) units as n, blank;

create table history like customer;
insert overwrite table history
select v.version * ${hivevar:keys} + k.n + 1,
       k.n,
       concat('name ', substr(md5(cast(k.n as string)), 1, 12)),
       concat('city ', pmod(k.n * 7 + v.version, 500)),
       concat('tier ', pmod(k.n, 5)),
       cast(13000000000 + pmod(k.n * 7919L, 999999999) as string),
       cast(pmod(k.n * 31, 100000) / 100 as decimal(12,2)),
       date_add('2020-01-01', v.version * 60 + pmod(k.n, 60)),
       if(v.version = ${hivevar:last}, date '9999-12-31', date_add('2020-01-01', v.version * 60 + pmod(k.n, 60) + 59)),
       if(v.version = ${hivevar:last}, 1, 0),
       cast(date_add('2020-01-02', v.version * 60 + pmod(k.n, 60)) as timestamp),
       cast(date_add('2020-01-02', v.version * 60 + pmod(k.n, 60)) as timestamp)
from numbers k
lateral view posexplode(split(space(${hivevar:last}), ' ')) v as version, blank;

create table extracted stored as parquet as
select if(pmod(h.id, 100) = 1, h.id + ${hivevar:keys}, h.id) as id,
       h.name,
       if(pmod(h.id, 50) = 0, 'moved', h.city) as city,
       h.tier, h.phone, h.credit, '2025-03-01' as dt
from history h
where h.flag = 1;

create table ods_1 stored as parquet as select * from extracted e where pmod(e.id, 3) = 0;
create table ods_2 stored as parquet as select * from extracted e where pmod(e.id, 3) = 1;
create table ods_3 stored as parquet as select * from extracted e where pmod(e.id, 3) = 2;
