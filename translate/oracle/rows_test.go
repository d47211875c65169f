package oracle_test

import (
	"slices"
	"strings"
	"testing"

	"scd2hive/translate/bind"
	"scd2hive/translate/finding"
	"scd2hive/translate/oracle"
	"scd2hive/translate/program"
	"scd2hive/translate/replay/interp"
)

const smallTables = `
create table s (k number(9), kind varchar2(9), a number(9), b number(9)) partition by range (a)
  (partition low values less than (10), partition middle values less than (20), partition high values less than (maxvalue));
insert into s values (1, 'x', 5, null); insert into s values (1, 'y', 10, 2); insert into s values (2, 'x', null, null); insert into s values (3, null, 30, 4);
create table r (p varchar2(9) unique, q varchar2(9));
create table t (p varchar2(9), q varchar2(9));
`

// The reader spells these constructs with others. The rows that t must end with were worked out by hand, from Oracle's manual.
var spelledOut = map[string]string{
	"insert into t select k || what, v from s unpivot (v for what in (a, b as 'b'))":                                                           "1A 10|1A 5|1b 2|3A 30|3b 4",
	"insert into t select count(*), count(v) from s unpivot include nulls (v for what in (a, b))":                                              "8 5",
	"insert into t select k, x_sum || '/' || no_n from (select k, kind, a from s) pivot (sum(a) sum, count(*) n for kind in ('x' x, null no))": "1 5/0|2 /0|3 /1",
	"insert into t select kind || grouping(kind), sum(a) from s group by rollup (kind)":                                                        "0 30|1 45|x0 5|y0 10",
	"insert into t select count(*), sum(n) from (select count(*) n from s group by cube (k, kind))":                                            "11 16",
	"insert into t select k, a from s where a > all (select b * 2 from s where b is not null)":                                                 "1 10|3 30",
	"insert into t select k, a from s where not (a > all (select b * 2 from s))":                                                               "1 5",
	"insert into t select k, a from s where a < all (select b from s where 1 = 0) and k = 2":                                                   "2 -",
	"insert into t select count(*), sum(n) from (select level n from dual connect by level <= 120)":                                            "120 7260",
	"insert into t select level, null from dual connect by level < 0":                                                                          "1 -",
	"insert into t select k, a from s partition (high)":                                                                                        "2 -|3 30",
	"alter table s truncate partition middle; insert into t select count(*), sum(a) from s":                                                    "3 35",
	`create table x (k number(9), kind varchar2(9), a number(9), b number(9)); insert into x values (9, 'z', 1, 1);
	 alter table s exchange partition low with table x; insert into t select 's', sum(k) from s union all select 'x', a from x`: "s 15|x 5",
	`create view v (id, amount) as select k, a from s where kind = 'x'; update v set amount = id; insert into t select k, a from s`: "1 1|1 10|2 2|3 30",
	`begin for c in (select k from s) loop
	   begin insert into r values (c.k, 1); exception when dup_val_on_index then update r set q = q + 1 where p = c.k; end;
	 end loop; insert into t select * from r; end`: "1 2|2 1|3 1",
	`declare n number := 0; begin for i in reverse 1..4 loop exit when i = 1; n := n * 10 + i; end loop; insert into t values (n, null); end`: "432 -",
	`declare d date := date '2024-02-27'; begin
	   loop insert into t values (to_char(d, 'MMDD'), null); d := d + 2; exit when d > date '2024-03-02'; end loop;
	   insert into t values ('last', to_char(d, 'MMDD')); end`: "0227 -|0229 -|0302 -|last 0304",
	`declare type ns is table of number; ks ns := ns(); vs ns := ns(); begin
	   for c in (select k, b from s) loop if c.b > 0 then ks.extend; vs.extend; ks(ks.last) := c.k; vs(vs.last) := c.b; end if; end loop;
	   forall i in 1..ks.count insert into t values (ks(i), vs(i)); end`: "1 2|3 4",
	`declare names varchar2(99); total varchar2(99) := '0'; of_table varchar2(9) := 's'; begin
	   select listagg(column_name, '||') within group (order by column_id) into names from user_tab_columns where table_name = upper(of_table) and column_id < 3;
	   for c in (select column_name from user_tab_cols where table_name = 'S' and column_name not in ('K', 'KIND') order by column_id) loop
	     total := total || ' * 100 + nvl(' || c.column_name || ', 0)'; end loop;
	   execute immediate 'insert into t select ' || names || ', ' || total || ' from s'; end`: "1x 500|1y 1002|2x 0|3 3004",
	`create procedure fill(source varchar2) is names varchar2(99); begin
	   select listagg(column_name, ',') within group (order by column_id) into names from user_tab_columns where table_name = source and column_id > 2;
	   execute immediate 'insert into t select ' || names || ' from ' || source || ' where k = 3'; end;
/
begin fill('S'); end`: "30 4",
	`declare q varchar2(99) := 'insert into t select k, a from s where a > 5'; n number; begin
	   select count(*) into n from s; if n > 3 then q := q || ' and k = 3'; end if; execute immediate q; end`: "3 30",
}

func TestSpelledOutConstructsGiveOraclesRows(t *testing.T) {
	for script, want := range spelledOut {
		project := bind.Project(oracle.Read("a.sql", smallTables+script+";"))
		if all := findings(project); finding.Gravest(all) > finding.Warns {
			t.Errorf("%s: %v", script, all)
			continue
		}
		machine := interp.New(func(name program.TableName) *program.Table {
			return project.Tables[slices.IndexFunc(project.Tables, func(table *program.Table) bool { return table.Name == name })]
		})
		if err := machine.Run(machine.Scope().Steps(project.Runs[0].Steps)); err != nil {
			t.Errorf("%s: %v", script, err)
		}
		var rows []string
		for _, row := range machine.Table(program.TableName{Name: "t"}).Rows {
			cells := []string{"-", "-"}
			for i, cell := range row[:len(cells)] {
				if !cell.IsNull() {
					cells[i] = cell.Plain()
				}
			}
			rows = append(rows, strings.Join(cells, " "))
		}
		if slices.Sort(rows); strings.Join(rows, "|") != want {
			t.Errorf("%s\ngot  %s\nwant %s", script, strings.Join(rows, "|"), want)
		}
	}
}
