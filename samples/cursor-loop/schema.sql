create table club.member_extract (
  member_no    number(9) not null,
  plan_code    varchar2(10),
  home_branch  varchar2(30),
  phone        varchar2(20)
);

create sequence club.member_dim_seq;

create table club.member_dim (
  member_key   number(12) not null primary key,
  member_no    number(9)  not null,
  plan_code    varchar2(10),
  home_branch  varchar2(30),
  phone        varchar2(20),
  version_no   number(5)  not null,
  valid_from   date       not null,
  valid_until  date,
  current_yn   varchar2(1) not null
);
