package lower

import (
	"strings"
	"testing"

	"scd2hive/hql"
	"scd2hive/hql/hivetest"
	"scd2hive/translate/exprtest"
	"scd2hive/translate/program"
)

const stops = "stops"

// storeCases put a Hive value, of a declared legacy type or of none, into a column. Oracle's result is from the SQL
// Language Reference, "Data Types", or is stops where it raises an error or Hive has no room.
var storeCases = []struct{ hive, from, to, value, want string }{
	{"2.5", "number(5,1)", "number(9)", ":v", "3"},
	{"-2.5", "number(5,1)", "number(18)", ":v", "-3"},
	{"1250", "number(5)", "number(5,-2)", ":v", "1300"},
	{"3000000000", "number(12)", "number(9)", ":v", stops},
	{"99.95", "number(4,2)", "number(3,1)", ":v", stops},
	{"2", "number(5)", "number", ":v / 3", "0.6666666667"},
	{"12345678901234567", "number(18)", "number", ":v * cast(:v as number(30,10))", stops},
	{"' 12.345 '", "varchar2(9)", "number(5,2)", ":v", "12.35"},
	{"'twelve'", "varchar2(9)", "number(5,2)", ":v", stops},
	{"0.50", "number(5,2)", "varchar2(9)", ":v", ".5"},
	{"' '", "varchar2(9)", "varchar2(9)", "trim(:v)", hivetest.Null},
	{"'ab'", "varchar2(9)", "char(4)", ":v", "ab  "},
	{"'abcde'", "varchar2(9)", "char(4)", ":v", stops},
	{"'2024-03-15 13:45:10.9'", "timestamp", "date", ":v", "2024-03-15 13:45:10"},
	{"'2024-03-15 23:59:59.9996'", "timestamp", "timestamp(3)", ":v", "2024-03-16 00:00:00"},
	{"'2024-03-15'", "date", "number(8)", "to_char(:v, 'YYYYMMDD')", "20240315"},
	{"''", "", "varchar2(9)", ":v", hivetest.Null},
	{"''", "", "date", ":v", hivetest.Null},
	{"'2024-03-15'", "", "date", ":v", "2024-03-15 00:00:00"},
	{"'15.03.2024'", "", "date", ":v", stops},
	{"'2024-02-30'", "", "date", ":v", stops},
	{"'007'", "", "number(9)", ":v", "7"},
	{"cast('2024-03-15' as timestamp)", "", "number", ":v", stops},
	{"cast('2024-03-15' as date)", "", "date", ":v - 1", "2024-03-14 00:00:00"},
	{"7", "", "", ":v", "7"},
}

func TestStoringOnHive(t *testing.T) {
	hivetest.ForEachVersion(t, func(t *testing.T, hive *hivetest.Hive) {
		hive.NewSession(nil)
		for _, test := range storeCases {
			load, _ := Load(oneColumn(t, test.from, test.to, test.value), Options{})
			source := strings.Replace(hql.Print(load.Source.Body), "feed", "(select if(rand() >= 0, "+test.hive+", null) as v)", 1)
			text := "select cast(" + load.NewKey[0].Value.String() + " as " + load.Columns[0].Type + ") from (" + source + ") new"
			switch result, err := hive.Exec(text); {
			case test.want == stops && failsCheck(err):
			case err != nil || result.Rows[0][0] != test.want:
				t.Errorf("%+v: got %q and %.300v\n%s", test, result.Rows, err, text)
			}
		}
	})
}

func TestParameterChecksOnHive(t *testing.T) {
	load, _ := Load(oneColumn(t, "date", "date", "to_date(#day#, 'YYYYMMDD')"), Options{})
	hivetest.ForEachVersion(t, func(t *testing.T, hive *hivetest.Hive) {
		for day, fails := range map[string]string{"20240229": "false", "": "false", "20230229": "true", "20241301": "true", "today": "true"} {
			hive.NewSession(hivetest.Vars{"day": day})
			if got := hive.Query("select " + load.ParamChecks[0].Fails.String())[0][0]; got != fails {
				t.Errorf("the check of %q fails: got %s, want %s", day, got, fails)
			}
		}
	})
}

func TestTextDatesReadAsTimestampsOnHive(t *testing.T) {
	m := oneColumn(t, "date", "varchar2(10)", "to_char(:v, 'DD.MM.YYYY')")
	m.Validity.From = "v"
	load, _ := Load(m, Options{})
	hivetest.ForEachVersion(t, func(t *testing.T, hive *hivetest.Hive) {
		text := "select " + load.Validity.FromTime.String() + " from (select " + hql.String("02.03.2024") + " as v) old"
		if got := hive.Query(text)[0][0]; got != "2024-03-02 00:00:00" {
			t.Errorf("got %s from %s", got, text)
		}
	})
}

// checkLookups runs joins that keep only the first match, which no SQL can spell.
func checkLookups(t *testing.T, hive *hivetest.Hive) {
	t.Helper()
	for _, c := range []exprtest.Case{
		{Input: "left join (select * from ship order by came) s on s.berth_id = b.id", Want: "1, 'bea'; 2, 'cy'; 3, NULL; NULL, NULL"},
		{Input: "join ship s on s.berth_id = b.id and b.depth < 10", Want: "1, 'ada'"},
		{Input: "left join (select * from ship order by name desc) s on s.tons > b.depth", Want: "1, 'di'; 2, 'bea'; 3, NULL; NULL, 'di'"},
	} {
		query := *exprtest.Bound(t, "select b.id, s.name from berth b "+c.Input)
		lookup := *query.From.(*program.Join)
		lookup.FirstMatch, query.From = true, &lookup
		text, _ := lowerQuery(&query, Database{})
		if result, err := hive.Exec(text); err != nil || !c.Matches(result.Rows) {
			t.Errorf("%s\ngives %q and %.300v, want %s\n%s", c.Input, result.Rows, err, c.Want, text)
		}
	}
}
