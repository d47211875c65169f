-- Card terminals. The extract is incremental, so removals are found from the full key list.

-- Close what has changed or come back, and add terminals never seen before.
merge into acq.terminal_hist h
using acq_stg.terminal_delta s
   on (h.terminal_id = s.terminal_id)
 when matched then update
      set h.effective_to = s.update_dt - interval '1' second
    where h.effective_to = to_date('2999-12-31', 'yyyy-mm-dd')
      and (1 = 0
           or h.terminal_type <> s.terminal_type
           or (h.terminal_type is null and s.terminal_type is not null)
           or (h.terminal_type is not null and s.terminal_type is null)
           or h.address <> s.address
           or (h.address is null and s.address is not null)
           or (h.address is not null and s.address is null)
           or h.deleted_flg = 'Y')
 when not matched then
      insert (terminal_id, terminal_type, address, effective_from, effective_to, deleted_flg)
      values (s.terminal_id, s.terminal_type, s.address, s.update_dt, to_date('2999-12-31', 'yyyy-mm-dd'), 'N');

-- Open the next version of what was just closed.
insert into acq.terminal_hist (terminal_id, terminal_type, address, effective_from, effective_to, deleted_flg)
select s.terminal_id, s.terminal_type, s.address, s.update_dt, to_date('2999-12-31', 'yyyy-mm-dd'), 'N'
  from acq_stg.terminal_delta s
  left join acq.terminal_hist h
    on h.terminal_id = s.terminal_id
   and h.effective_to = to_date('2999-12-31', 'yyyy-mm-dd')
 where h.terminal_id is null;

-- Removed terminals get an open-ended copy that is marked as deleted...
insert into acq.terminal_hist (terminal_id, terminal_type, address, effective_from, effective_to, deleted_flg)
select h.terminal_id, h.terminal_type, h.address, sysdate, to_date('2999-12-31', 'yyyy-mm-dd'), 'Y'
  from acq.terminal_hist h
  left join acq_stg.terminal_keys k on k.terminal_id = h.terminal_id
 where k.terminal_id is null
   and h.effective_to = to_date('2999-12-31', 'yyyy-mm-dd')
   and h.deleted_flg = 'N';

-- ...and their last live version ends a second before it.
update acq.terminal_hist h
   set h.effective_to = sysdate - interval '1' second
 where h.effective_to = to_date('2999-12-31', 'yyyy-mm-dd')
   and h.deleted_flg = 'N'
   and not exists (select null from acq_stg.terminal_keys k where k.terminal_id = h.terminal_id);

commit;
