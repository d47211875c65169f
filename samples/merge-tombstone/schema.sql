-- Terminals changed since the last extract.
create table acq_stg.terminal_delta (
    terminal_id   varchar2(12) not null,
    terminal_type varchar2(3),
    address       varchar2(200),
    update_dt     date not null
);

-- Every terminal that exists in the source system tonight.
create table acq_stg.terminal_keys (
    terminal_id varchar2(12) not null
);

create table acq.terminal_hist (
    terminal_id    varchar2(12) not null,
    terminal_type  varchar2(3),
    address        varchar2(200),
    effective_from date not null,
    effective_to   date not null,
    deleted_flg    char(1) not null
);
