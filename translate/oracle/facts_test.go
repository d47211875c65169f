package oracle_test

import (
	"fmt"
	"slices"
	"testing"

	"scd2hive/translate/oracle"
	"scd2hive/translate/program"
)

func expect(t *testing.T, got []string, want ...string) {
	t.Helper()
	if !slices.Equal(got, want) {
		t.Errorf("got  %q\nwant %q", got, want)
	}
}

func TestOnlyEnforcedConstraintsAreFacts(t *testing.T) {
	table := oracle.Read("a.sql", `
create table h (a number(9) constraint h_a unique disable, b date not null disable check (b > date '2000-01-01'), c char(1) unique,
  d number, e number, constraint h_pk primary key (a, b) using index tablespace x enable, constraint h_d check (d > 0), unique (e));
create unique index h_now on h (case when c = 'Y' then a end desc);
create unique index h_pk on h (a, b);
create unique index h_old on h (d);
drop index h_old;
alter table h disable constraint h_d;
alter table h drop column e;
alter table h rename column c to flag;`).Tables[0]
	var got []string
	for _, key := range table.UniqueKeys {
		got = append(got, program.Format(&program.Call{Name: key.Name, Args: key.Values}))
	}
	for _, check := range table.Checks {
		got = append(got, program.Format(check.Cond), check.Cond.(*program.Operation).Args[0].(*program.Column).Type.String())
	}
	expect(t, append(got, fmt.Sprint(table.Columns[1].NotNull)),
		"(flag)", "h_pk(a, b)", "h_now(case when flag = 'Y' then a end)", "b > date '2000-01-01'", "date", "false")
}

func TestSequencesKnowTheirSeries(t *testing.T) {
	project := oracle.Read("a.sql", `
create sequence up minvalue 5 increment by 10; create sequence down increment by -2; create sequence late start with 100;
create table h (k number generated always as identity (start with 7 increment by 3));
insert into t values (up.nextval, down.nextval, late.nextval + 1, unseen.nextval);`)
	var got []string
	visitor := program.Visitor{OnExpr: func(e program.Expr) {
		if next, ok := e.(*program.NextValue); ok {
			got = append(got, fmt.Sprint(next.Start, next.Increment))
		}
	}}
	visitor.Expr(project.Tables[0].Columns[0].Default)
	program.EachStep(project.Runs[0].Steps, visitor.Step)
	expect(t, got, "7 3", "5 10", "-1 -2", "100 1", "0 0")
}

func TestWritesKnowWhatTheJobSurvives(t *testing.T) {
	project := oracle.Read("a.sql", `
begin
  begin insert into a select * from s; exception when dup_val_on_index then null; end;
  begin delete from b; exception when others then raise; end;
  insert into c select * from s log errors reject limit unlimited;
  insert into d select * from s log errors into err$_d ('x');
  commit;
  delete from e;
  rollback;
exception when others then null;
end;`)
	var got []string
	program.EachStep(project.Runs[0].Steps, func(step program.Step) {
		if table, ok := program.Written(step); ok {
			got = append(got, fmt.Sprint(table, step.Head().Survives, step.Head().SkipsRows, step.Head().Undone))
		}
	})
	expect(t, got, "a 1 0 false", "b 0 0 false", "c 0 3 false", "d 0 0 false", "e 0 0 true")
}

func TestCallsAreKeptInOrder(t *testing.T) {
	project := oracle.Read("a.sql", `
create procedure leaf is begin delete from t; end;
create procedure middle is begin leaf; end;
create procedure driver is begin middle; leaf; middle; end;`)
	var got []string
	for _, job := range project.Jobs {
		for _, callee := range job.Calls {
			got = append(got, job.Name+">"+callee.Name)
		}
	}
	for _, caller := range headers(project)[0].Callers {
		got = append(got, caller.Job)
	}
	expect(t, got, "middle>leaf", "driver>middle", "driver>leaf", "driver", "middle")
}

func TestCommentsAreKeptUnlessTheyMayHoldASecret(t *testing.T) {
	project := oracle.Read("a.sql", `
create table h (a number);
comment on table h is 'The   history';
comment on column h.a is '客户号';
-- ======
-- close the rows
-- that have changed
delete from h;
/* the customer's
 * new rows */
delete from h;
-- exec ftp.login('u', 'Tiger9')
delete from h;
-- far above

delete from h;`)
	got := []string{project.Tables[0].Comment, project.Tables[0].Columns[0].Comment}
	for _, header := range headers(project)[2:] {
		got = append(got, header.Comment)
	}
	expect(t, got, "The history", "客户号", "close the rows that have changed", "the customer's new rows", "", "")
}

const hiveDefinition = "CREATE EXTERNAL TABLE IF NOT EXISTS `ods`.`shop` (\n" +
	"  `no` bigint COMMENT 'date', tags map<string,array<int>>, price decimal(9,2))\n" +
	"COMMENT 'shops' PARTITIONED BY (`dt` string COMMENT 'day')\n" +
	"ROW FORMAT DELIMITED FIELDS TERMINATED BY '\\001' NULL DEFINED AS '' STORED AS TEXTFILE LOCATION '/d/shop' TBLPROPERTIES ('a'='b');"

func TestHiveDefinitionsAreRead(t *testing.T) {
	project := oracle.Read("a.sql", hiveDefinition)
	table := project.Tables[0]
	expect(t, []string{printProject(project), table.Comment, table.Columns[0].Comment, fmt.Sprint(table.PartitionedBy)},
		"table ods.shop (no number(18), tags unknown, price number(9,2), dt varchar)\n", "shops", "date", "[dt]")
}

func FuzzHiveDefinitions(f *testing.F) {
	f.Add(hiveDefinition)
	f.Add("create table t (a struct<b:int,`c d`:array<string>>, e double, f timestamp, g varchar(9)) clustered by (e) sorted by (f desc) into 4 buckets " +
		"row format serde 'x.Y' with serdeproperties ('a'=';') stored as inputformat 'i' outputformat 'o';")
	f.Fuzz(func(t *testing.T, script string) {
		project := oracle.Read("a.sql", script)
		checkResolved(t, project)
		for _, table := range project.Tables {
			if slices.Contains(table.PartitionedBy, "") {
				t.Fatalf("%v is partitioned by a column without a name", table.Name)
			}
		}
	})
}
