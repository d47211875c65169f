package lower

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"scd2hive/hql"
	"scd2hive/translate/finding"
	"scd2hive/translate/oracle"
	"scd2hive/translate/program"
	"scd2hive/translate/scd2/mapping"
)

func legacyType(t testing.TB, spelling string) program.Type {
	t.Helper()
	legacy, ok := parseLegacyType(spelling)
	if !ok && spelling != "" {
		t.Fatalf("%q is not a type", spelling)
	}
	return legacy
}

// slot reads Oracle text in which :v is the source's column, :old_v the target's, and #name# a parameter.
func slot(t testing.TB, text string) program.Expr {
	t.Helper()
	e, findings := oracle.Host{
		Param: func(name string) program.Expr { return &program.Param{Name: name} },
		Bind: func(name string) program.Expr {
			if column, isOld := strings.CutPrefix(name, "old_"); isOld {
				return &program.Column{Table: mapping.Old, Name: column}
			}
			return &program.Column{Table: mapping.New, Name: name}
		},
	}.Expr(text)
	if len(findings) > 0 {
		t.Fatalf("%s: %v", text, findings)
	}
	return e
}

// oneColumn is a load whose only column v is also its key. It is filled by a slot from the column v of the table feed.
func oneColumn(t testing.TB, from, to, value string) *mapping.Mapping {
	t.Helper()
	column := &program.Column{Table: "s", Name: "v", Type: legacyType(t, from)}
	return &mapping.Mapping{
		Target:  program.TableName{Schema: "dw", Name: "history"},
		Columns: []mapping.Column{{Name: "v", Type: legacyType(t, to)}},
		Source: &program.Select{
			Items: []program.Item{{Name: "v", Value: column}},
			From:  &program.Scan{Table: program.TableName{Name: "feed"}, Alias: "s"},
		},
		Keys:   []mapping.Key{{Column: "v", Source: slot(t, ":v"), Target: slot(t, ":old_v")}},
		NewKey: []program.Assignment{{Column: "v", Value: slot(t, value)}},
	}
}

func codesOf(findings []finding.Finding) []finding.Code {
	var codes []finding.Code
	for _, f := range findings {
		codes = append(codes, f.Code)
	}
	return slices.Compact(slices.Sorted(slices.Values(codes)))
}

func TestCommonSlotsStayPlain(t *testing.T) {
	for _, test := range []struct{ from, to, value, want string }{
		{"varchar2(10)", "varchar2(10)", ":v", "new.v"},
		{"number(5)", "number(12,2)", ":v", "new.v"},
		{"", "date", ":v", "new.v"},
		{"number(5)", "number(9)", ":v * 100 + 1", "new.v * 100 + 1"},
		{"varchar2(10)", "varchar2(10)", "nvl(lower(:v), '?')", "coalesce(lower(new.v), '?')"},
		{"date", "date", "to_date('31.12.9999', 'DD.MM.YYYY')", "cast('9999-12-31 00:00:00' as timestamp)"},
		{"date", "date", "trunc(:v) - 1", "date_sub(cast(new.v as date), 1)"},
		{"date", "date", ":v - 1 / 86400", "new.v - interval '1' second"},
		{"date", "varchar2(8)", "to_char(:v, 'YYYYMMDD')", "replace(cast(cast(new.v as date) as string), '-', '')"},
		{"char(1)", "char(3)", "'Y'", "'Y  '"},
	} {
		m := oneColumn(t, test.from, test.to, test.value)
		m.Keys = nil
		load, findings := Load(m, Options{})
		if got := load.NewKey[0].Value.String(); got != test.want || finding.Gravest(findings) > finding.Warns {
			t.Errorf("%s from %s to %s: got %s and %v, want %s", test.value, test.from, test.to, got, findings, test.want)
		}
	}
}

func TestADigestIsWrittenOnce(t *testing.T) {
	load, _ := Load(oneColumn(t, "varchar2(10)", "char(32)", "cast(rawtohex(standard_hash(:v, 'MD5')) as char(32))"), Options{})
	if got := load.NewKey[0].Value.String(); strings.Count(got, "md5(") != 1 {
		t.Errorf("hexadecimal digits need no check of their bytes: %s", got)
	}
}

func TestParametersBecomeHivevarsUnlessKnown(t *testing.T) {
	m := oneColumn(t, "date", "date", "to_date(#day#, 'YYYYMMDD') + #lag#")
	m.Target.Schema, m.Target.SchemaIsParam = "dw_schema", true
	load, _ := Load(m, Options{Filter: func(program.TableName) string { return "dt = '${hivevar:part}'" }})
	want := []hql.Param{{Name: "day"}, {Name: "dw_schema", Kind: hql.NameParam}, {Name: "lag"}, {Name: "part"}}
	if !slices.Equal(load.Params, want) {
		t.Errorf("got the hivevars %v, want %v", load.Params, want)
	}
	if !strings.Contains(hql.Print(load.Source.Body), "(select * from feed where dt = '${hivevar:part}') s") {
		t.Errorf("the source is not filtered:\n%s", hql.Print(load.Source.Body))
	}
	if !slices.ContainsFunc(load.ParamChecks, func(c hql.Check) bool { return c.Problem == "day is not a date in the form YYYYMMDD" }) ||
		strings.Contains(load.NewKey[0].Value.String(), "assert_true") {
		t.Errorf("the parameter is not checked up front: %v", load.ParamChecks)
	}

	load, _ = Load(m, Options{Params: map[string]string{"day": "20240228", "lag": "2", "dw_schema": "mart"}})
	if got := load.NewKey[0].Value.String(); got != "cast('2024-03-01 00:00:00' as timestamp)" || len(load.Params) > 0 || load.Target.Database != "mart" {
		t.Errorf("with known values: got %s, %v and %v", got, load.Params, load.Target)
	}
}

func TestOrderOfUntypedColumnsNeedsReview(t *testing.T) {
	m := oneColumn(t, "", "", ":v")
	m.Comparisons = []mapping.Comparison{{Test: slot(t, ":v <> :old_v")}}
	if _, findings := Load(m, Options{}); finding.Gravest(findings) != finding.Warns {
		t.Errorf("for <>: got %v", findings)
	}
	m.ChangeOnlyIf = slot(t, ":v > :old_v")
	if _, findings := Load(m, Options{}); !slices.Contains(codesOf(findings), finding.GuessedType) {
		t.Errorf("for >: got %v", findings)
	}
}

func TestRoundingTakesItsScaleFromTheColumn(t *testing.T) {
	for rounding, want := range map[string]string{"ceil": "-2.5", "floor": "-2.6", "round_inf": "-2.6"} {
		m := oneColumn(t, "number(5,1)", "number(5,1)", ":v")
		m.NewKey[0].Value = &program.Call{Dialect: program.DataStage, Name: "stringtodecimal", Args: []program.Expr{program.Text("-2.55"), program.Text(rounding)}}
		if load, findings := Load(m, Options{}); load.NewKey[0].Value.String() != want {
			t.Errorf("%s: got %s and %v, want %s", rounding, load.NewKey[0].Value, findings, want)
		}
	}
}

func TestDateParameterTakesNoTime(t *testing.T) {
	m := oneColumn(t, "date", "date", ":v")
	m.NewKey[0].Value = &program.Param{Name: "day", Type: program.Type{Kind: program.DayType}}
	load, _ := Load(m, Options{})
	if len(load.ParamChecks) != 1 || !strings.Contains(load.ParamChecks[0].Fails.String(), "length('${hivevar:day}') = 10") {
		t.Errorf("got the checks %v", load.ParamChecks)
	}
}

func TestMappedFunctions(t *testing.T) {
	for _, test := range []struct {
		mapped, want string
		code         finding.Code
	}{
		{"udfs.dues", "udfs.dues(new.v + 1, 'x')", finding.MappedFunction},
		{"{1} * length({2})", "(new.v + 1) * length('x')", finding.MappedFunction},
		{"f({3})", notTranslated.String(), finding.Unsupported},
	} {
		load, findings := Load(oneColumn(t, "number(5)", "varchar2", "dues(:v + 1, 'x')"), Options{Functions: map[string]string{"dues": test.mapped}})
		if got := load.NewKey[0].Value.String(); !strings.Contains(got, test.want) || !slices.Contains(codesOf(findings), test.code) {
			t.Errorf("%s: got %s and %v, want %s", test.mapped, got, findings, test.want)
		}
	}
}

func TestHiveTypes(t *testing.T) {
	configured := Options{Types: map[string]string{"DATE": "date", "number": "bigint", "varchar2": "varchar(50)", "VARCHAR2 (3)": "char(3)"}}
	for _, test := range []struct{ legacy, usual, configured string }{
		{"date", "timestamp", "date"},
		{"timestamp(3)", "timestamp", "timestamp"},
		{"number", "decimal(38,10)", "bigint"},
		{"number(9)", "int", "int"},
		{"number(10)", "bigint", "bigint"},
		{"number(19)", "decimal(19,0)", "decimal(19,0)"},
		{"number(8,-2)", "bigint", "bigint"},
		{"number(2,5)", "decimal(5,5)", "decimal(5,5)"},
		{"varchar2(9)", "string", "varchar(50)"},
		{"varchar2(3)", "string", "char(3)"},
	} {
		legacy := legacyType(t, test.legacy)
		if usual, got := (Options{}).HiveType(legacy), configured.HiveType(legacy); usual != test.usual || got != test.configured {
			t.Errorf("%s: got %s and %s, want %s and %s", test.legacy, usual, got, test.usual, test.configured)
		}
	}
	for _, entry := range [][2]string{{"datum", "date"}, {"date", "decimal"}, {"number(", "int"}, {"number", "decimal(39,0)"}, {"date", "date; drop"}} {
		if CheckType(entry[0], entry[1]) == nil {
			t.Errorf("%q is accepted", entry)
		}
	}
}

func TestWhatCannotBeWrittenBlocks(t *testing.T) {
	for name, test := range map[string]struct {
		change func(*mapping.Mapping)
		want   finding.Code
	}{
		"Chinese table name": {func(m *mapping.Mapping) { m.Target.Name = "客户" }, finding.HiveName},
		"space in a column":  {func(m *mapping.Mapping) { m.Columns = append(m.Columns, mapping.Column{Name: "a b"}) }, finding.HiveName},
		"window in a slot":   {func(m *mapping.Mapping) { m.NewKey[0].Value = slot(t, "max(:v) over ()") }, finding.Unsupported},
		"constant too large": {func(m *mapping.Mapping) { m.NewKey[0].Value = slot(t, "3000000000") }, finding.AlwaysFails},
		"shared expression":  {func(m *mapping.Mapping) { m.Current = doubled(slot(t, ":old_v")) }, finding.LimitExceeded},
		"shared query":       {func(m *mapping.Mapping) { m.Source = doubledQuery(m.Source) }, finding.LimitExceeded},
		"repeated arguments": {func(m *mapping.Mapping) {
			m.NewKey[0].Value = slot(t, strings.Repeat("mod(", 40)+":v"+strings.Repeat(", :v)", 40))
		}, finding.LimitExceeded},
	} {
		m := oneColumn(t, "number(9)", "number(9)", ":v")
		test.change(m)
		if _, findings := Load(m, Options{}); !slices.Contains(codesOf(findings), test.want) {
			t.Errorf("%s: got %v, want %s", name, findings, test.want)
		}
	}
}

const doublings = 60

func doubled(e program.Expr) program.Expr {
	for range doublings {
		e = program.Apply(program.Add, e, e)
	}
	return e
}

func doubledQuery(query *program.Select) *program.Select {
	for range doublings {
		query = &program.Select{
			Items: []program.Item{{Name: "v", Value: &program.Column{Table: "u", Name: "v"}}},
			From:  &program.Derived{Query: &program.SetOp{Left: query, Right: query}, Alias: "u"},
		}
	}
	return query
}

func TestSourceKeepsOnlyTheColumnsInUse(t *testing.T) {
	m := oneColumn(t, "date", "date", ":v")
	m.Source.Items = append(m.Source.Items,
		program.Item{Name: "unread", Value: &program.Call{Name: "mystery"}}, program.Item{Name: "a; b", Value: program.Int(1)})
	load, findings := Load(m, Options{SourceColumns: []string{"a; b"}})
	if want := []string{"v", "column_2"}; !slices.Equal(load.Source.Columns, want) || len(findings) > 0 {
		t.Errorf("got %v and %v, want %v", load.Source.Columns, findings, want)
	}
}

func TestKeysAndKeyListShareOneType(t *testing.T) {
	m := oneColumn(t, "number(12)", "number(5)", ":v")
	m.Deletes.KeyList = oneColumn(t, "varchar2(9)", "", ":v").Source
	load, _ := Load(m, Options{})
	key := load.Keys[0]
	if key.Source.String() != "new.v" || key.Target.String() != "cast(old.v as bigint)" || !strings.Contains(hql.Print(load.Deletes.KeyList.Body), " as bigint)") {
		t.Errorf("got %s, %s and\n%s", key.Source, key.Target, hql.Print(load.Deletes.KeyList.Body))
	}
}

func BenchmarkLoad(b *testing.B) {
	m := oneColumn(b, "number(9)", "number(9)", ":v")
	for i := range 30 {
		name, legacy := fmt.Sprint("c", i), legacyType(b, []string{"varchar2(20)", "number(12,2)", "date"}[i%3])
		m.Columns = append(m.Columns, mapping.Column{Name: name, Type: legacy})
		m.Source.Items = append(m.Source.Items, program.Item{Name: name, Value: &program.Column{Table: "s", Name: name, Type: legacy}})
		m.NewKey = append(m.NewKey, program.Assignment{Column: name, Value: slot(b, ":"+name)})
		m.Comparisons = append(m.Comparisons, mapping.Comparison{Test: slot(b, "decode(:"+name+", :old_"+name+", 0, 1) = 1")})
	}
	m.NewVersion = m.NewKey
	for b.Loop() {
		Load(m, Options{})
	}
}

func TestUntypedValidityColumnsAreDates(t *testing.T) {
	for _, endType := range []string{"date", ""} {
		m := oneColumn(t, "", "", ":v")
		m.Columns = append(m.Columns, mapping.Column{Name: "d1"}, mapping.Column{Name: "d2", Type: legacyType(t, endType)})
		m.NewKey = append(m.NewKey, program.Assignment{Column: "d1", Value: slot(t, "#day#")}, program.Assignment{Column: "d2", Value: program.Null()})
		m.Close = []program.Assignment{{Column: "d2", Value: slot(t, "#day# - 1")}}
		m.Validity = mapping.Validity{From: "d1", To: "d2", OpenEnd: program.Null()}
		load, _ := Load(m, Options{})
		if from, to := load.Columns[1].Type, load.Columns[2].Type; from != "timestamp" || to != "timestamp" {
			t.Errorf("with an end of type %q, the columns are %s and %s", endType, from, to)
		}
	}
}
