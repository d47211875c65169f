package dialect_test

import (
	"strings"
	"testing"

	"scd2hive/translate/datastage/dialect"
)

var spellings = [][2]string{
	{"select [a b], `c` from [db]..[t] with (nolock)", `select "a b", "c" from "db"."t"`},
	{"SEL a FROM t (NOLOCK) FOR READ ONLY WITH UR", "SELECT a FROM t"},
	{"with ur as (select 1 from sysibm.sysdummy1) select * from ur", "with ur as (select 1 from DUAL) select * from ur"},
	{"current date - 1 day, current timestamp - 2 seconds", "TRUNC(SYSDATE) - (1), LOCALTIMESTAMP - NUMTODSINTERVAL(2, 'SECOND')"},
	{"a - 1 d, t.current_date, a - 1 month", "a - 1 d, t.current_date, a - 1 month"},
	{"current_date() - interval '3 days'", "TRUNC(SYSDATE) - (3)"},
	{"dateadd(day, -1, cast(getdate() as date))", "((TRUNC(CAST(LOCALTIMESTAMP AS DATE))) + (-1))"},
	{"dateadd(month, 1, d), convert(date, x, 112)", "dateadd(month, 1, d), convert(date, x, 112)"},
	{"convert(varchar(9), n), isnull(len(s), 0)", "CAST(n AS varchar(9)), COALESCE(LENGTH(RTRIM(s)), 0)"},
	{"1 + t.a::numeric(9, 2), '9999-12-31'::date, f(x)::date", "1 + CAST(t.a AS numeric(9, 2)), DATE '9999-12-31', TRUNC(CAST(f(x) AS DATE))"},
	{"date('9999-12-31'), date(a), timestamp('2020-01-02')", "DATE '9999-12-31', TRUNC(CAST(a AS DATE)), DATE '2020-01-02'"},
	{"cast(a as nvarchar(9)), b::int8", "CAST(a AS VARCHAR(9)), CAST(b AS BIGINT)"},
	{"truncate table t reuse storage immediate; delete from t all;", "truncate table t; delete from t;"},
	{"update t x set a = 1, b = s.b from s where x.k = s.k",
		"MERGE INTO t x USING s ON (1 = 1) WHEN MATCHED THEN UPDATE SET a = 1, b = s.b WHERE (x.k = s.k)"},
	{"update x set a = 1 from dbo.t x inner join s on x.k = s.k where p or q",
		"MERGE INTO dbo.t x USING s ON (1 = 1) WHEN MATCHED THEN UPDATE SET a = 1 WHERE (x.k = s.k) AND (p or q)"},
	{"update t from s, t set a = 1 where t.k = s.k", "MERGE INTO t USING s ON (1 = 1) WHEN MATCHED THEN UPDATE SET a = 1 WHERE (t.k = s.k)"},
	{"update x set a = 1 from t x left join s on x.k = s.k", "update x set a = 1 from t x left join s on x.k = s.k"},
	{"update t set a = 1 from t x where x.k = 1", "update t set a = 1 from t x where x.k = 1"},
	{"truncate table t drop table u", "truncate table t drop table u"},
	{"update t set a = 1 where a is distinct from b", "update t set a = 1 where a is distinct from b"},
	{"values (next value for dw.keys, ?, '', ?)", "values (dw.keys.NEXTVAL, :1, :empty_text_, :2)"},
	{"select 'with ur [a] ?' from #p.Schema#.t_#n# -- getdate()\nwhere a = ORCHESTRATE.A", "select 'with ur [a] ?' from #p.Schema#.t_#n# -- getdate()\nwhere a = ORCHESTRATE.A"},
}

func TestAsOracle(t *testing.T) {
	for _, c := range spellings {
		if got := dialect.AsOracle(c[0]); strings.ReplaceAll(got, " ", "") != strings.ReplaceAll(c[1], " ", "") {
			t.Errorf("%s\n got %s\nwant %s", c[0], got, c[1])
		}
	}
}

func FuzzAsOracle(f *testing.F) {
	for _, c := range spellings {
		f.Add(c[0])
	}
	f.Fuzz(func(t *testing.T, sql string) {
		if got := dialect.AsOracle(sql); len(got) > 40*len(sql) {
			t.Errorf("%q grew to %d bytes", sql, len(got))
		}
	})
}
