-- One MERGE does it all. A changed employee appears twice in USING: once with the
-- key of the row to close, and once with no key, so that it is inserted.
MERGE INTO hr_dw.dim_employee t
USING (
    SELECT cur.emp_sk AS merge_key, s.emp_no,
           TRIM(s.first_name || ' ' || s.last_name) AS emp_name, s.dept_code, s.salary
      FROM hr_stg.employee s
      JOIN hr_dw.dim_employee cur ON cur.emp_no = s.emp_no AND cur.active_ind = 1
     WHERE DECODE(s.dept_code, cur.dept_code, 0, 1) = 1
        OR DECODE(s.salary, cur.salary, 0, 1) = 1
    UNION ALL
    SELECT NULL, s.emp_no,
           TRIM(s.first_name || ' ' || s.last_name), s.dept_code, s.salary
      FROM hr_stg.employee s
      LEFT JOIN hr_dw.dim_employee cur ON cur.emp_no = s.emp_no AND cur.active_ind = 1
     WHERE cur.emp_sk IS NULL
        OR DECODE(s.dept_code, cur.dept_code, 0, 1) = 1
        OR DECODE(s.salary, cur.salary, 0, 1) = 1
) x
ON (t.emp_sk = x.merge_key)
WHEN MATCHED THEN
    UPDATE SET t.end_ts = SYSDATE, t.active_ind = 0
WHEN NOT MATCHED THEN
    INSERT (emp_no, emp_name, dept_code, salary, begin_ts)
    VALUES (x.emp_no, x.emp_name, x.dept_code, x.salary, SYSDATE);

COMMIT;
