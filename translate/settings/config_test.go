package settings

import (
	"os"
	"reflect"
	"regexp"
	"strings"
	"testing"

	"scd2hive/hql"
	"scd2hive/translate/program"
)

func version1(t *testing.T) Config {
	t.Helper()
	config, err := ReadConfig("testdata/version1.yaml")
	if err != nil {
		t.Fatal(err)
	}
	return config
}

func TestVersion1GivesOptions(t *testing.T) {
	config := version1(t)
	policy := Policy{Guards: map[Guard]bool{"empty-source": true}, KeepPrevious: new(false)}
	got := config.Options(hql.Table{Database: "dwd", Name: "t"}, policy)
	want := hql.Options{
		Layout: hql.SinglePassLayout, Format: hql.ORC, GuardsOff: []hql.Guard{hql.CloseShare}, MaxCloseShare: 0.25,
		KeepLatestBy: "changed_at",
		Tmp:          hql.Table{Database: "scratch", Name: "dwd_t"},
		Previous:     hql.Table{Database: "dwd", Name: "t_old"},
		Legacy:       hql.Table{Database: "dwd_oracle", Name: "t"},
		Settings:     []hql.Setting{{Name: "hive.exec.parallel", Value: "true"}, {Name: "tez.queue.name", Value: "etl"}},
	}
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got  %+v\nwant %+v", got, want)
	}
	if config.Parameters["branch"] != "007" || config.Types["date"] != "date" || config.Functions["util.clean"] != "upper(trim({1}))" {
		t.Errorf("got %v, %v and %v", config.Parameters, config.Types, config.Functions)
	}
}

func TestTableNames(t *testing.T) {
	config := version1(t)
	const daily = "dt = '${hivevar:dt}'"
	for _, c := range []struct {
		name                   program.TableName
		target, source, filter string
	}{
		{program.TableName{Schema: "dw", Name: "dim_a"}, "dwd.dim_a_his", "dw.dim_a", daily},
		{program.TableName{Name: "dim_a"}, "dim_a", "dim_a", daily},
		{program.TableName{Schema: "crm", Name: "a"}, "crm.a", "ods.ods_crm_a_df", daily},
		{program.TableName{Schema: "crm", Name: "rates"}, "crm.rates", "ref.rates", "true"},
		{program.TableName{Schema: "src_schema", SchemaIsParam: true, Name: "a"}, "crm.a", "ods.ods_crm_a_df", daily},
		{program.TableName{Schema: "unset", SchemaIsParam: true, Name: "a"}, "${unset}.a", "${unset}.a", daily},
	} {
		source := config.Source(c.name)
		got := []string{string(NameOf(config.Target(c.name))), string(NameOf(source.Table)), source.Filter}
		if want := []string{c.target, c.source, c.filter}; !reflect.DeepEqual(got, want) {
			t.Errorf("%+v: got %q, want %q", c.name, got, want)
		}
	}
}

func TestANameWithNoRuleIsLeftAlone(t *testing.T) {
	for _, name := range []string{"a.b", "{table}", "客户"} {
		want := hql.Table{Name: name}
		if got := (Config{}).Source(program.TableName{Name: name}).Table; got != want {
			t.Errorf("got %+v, want %+v", got, want)
		}
	}
}

func TestMistakesNameLineAndCause(t *testing.T) {
	for text, want := range map[string]string{
		"":                                               `c.yaml:1: the file is empty`,
		"types: {}":                                      `c.yaml:1: the line "version: 1" is missing`,
		"new_key: 1\nversion: 2":                         `c.yaml:2: version "2" is not known`,
		"version: 1\n\nparamters: {}":                    `c.yaml:3: unknown key "paramters" in the file; did you mean "parameters"?`,
		"version: 1\ndefaults:\n  layuot: cte":           `c.yaml:3: unknown key "layuot" in defaults; did you mean "layout"?`,
		"version: 1\ndefaults:\n  layout: pass":          `c.yaml:3: layout cannot be "pass"`,
		"version: 1\nstorage_format:":                    `c.yaml:2: storage_format has no value`,
		"version: '1'":                                   `c.yaml:1: version must be a number, without quotes`,
		"version: 1\n\n# \xbf\xcd\xbb\xa7":               `c.yaml:3: the text is not UTF-8`,
		"version: 1\nsources: crm":                       `c.yaml:2: sources must be a list`,
		"version: 1\nsources:\n- hive: a":                `c.yaml:3: an item of sources: a rule needs match`,
		"version: 1\ntmp_table: {table}":                 `c.yaml:2: tmp_table must be a single value; put quotes`,
		"version: 1\ntmp_table: a.{tabel}":               `c.yaml:2: tmp_table: the name "{tabel}"`,
		"version: 1\ntypes:\n  date: datetime":           `c.yaml:3: "datetime" is not a Hive type`,
		"version: 1\nparameters:\n  $Set.A: 1":           `c.yaml:3: "$set.a" is not the name of a hivevar`,
		"version: 1\nparameters:\n a: 1\n A: 2":          `c.yaml:4: "A" is already set on line 3`,
		"version: 1\nhive_settings: {a: 'b;c'}":          `c.yaml:2: the value of the setting a holds`,
		"version: 1\ndefaults:\n\tlayout: cte":           `c.yaml:3: found character that cannot start any token; indent with spaces`,
		"version: 1\n---\nversion: 1":                    `c.yaml:2: the file holds a second document`,
		"version: 1\ndefaults: {guards: {a: 1}}":         `c.yaml:2: a key of guards cannot be "a"`,
		"version: 1\ndefaults:\n  max_close_share: 50":   `c.yaml:3: max_close_share: a share is above 0 and at most 1`,
		"version: 1\ndefaults:\n  max_close_share: 50%":  `c.yaml:3: max_close_share must be a number`,
		"version: 1\ndefaults:\n  keep_previous: always": `c.yaml:3: keep_previous must be true or false`,
	} {
		if _, err := ParseConfig("c.yaml", []byte(text)); err == nil || !strings.HasPrefix(err.Error(), want) {
			t.Errorf("%q: got %v, want %s", text, err, want)
		}
	}
}

func TestAFileSavedOnWindowsReadsTheSame(t *testing.T) {
	text, err := os.ReadFile("testdata/version1.yaml")
	if err != nil {
		t.Fatal(err)
	}
	got, err := ParseConfig("c.yaml", []byte("\uFEFF"+strings.ReplaceAll(string(text), "\n", "\r\n")))
	if err != nil || !reflect.DeepEqual(got, version1(t)) {
		t.Errorf("got %+v, %v", got, err)
	}
}

func TestStarterChangesNothingUntilUncommented(t *testing.T) {
	for _, usage := range []Usage{{}, {
		TargetSchemas: []string{"", "dw"}, SourceSchemas: []string{"", "crm"}, Parameters: []string{"batch"},
		Types: map[string]string{"number(10,2)": "decimal(10,2)"}, Questions: []OpenEntry{
			{Question: "What is\npkg.f?", Entries: []Entry{{Functions, "pkg.f", "f({1})"}}},
			{Entries: []Entry{{Routines, "f('c')", "current_value"}}}, {Entries: []Entry{{Routines, "f('c')", "sequence"}}},
			{Entries: []Entry{{Oracle, "charset", "zhs16gbk"}}}, {Entries: []Entry{{Parameters, "batch", "1"}}},
		},
	}} {
		text := Starter(usage)
		if got, err := ParseConfig("c.yaml", []byte(text)); err != nil || !reflect.DeepEqual(got, Config{Version: 1}) {
			t.Errorf("as written: %+v, %v", got, err)
		}
		got, err := ParseConfig("c.yaml", []byte(regexp.MustCompile(`(?m)^#`).ReplaceAllString(text, "")))
		if err != nil {
			t.Fatal(err)
		}
		for field, value := range reflect.ValueOf(got).Fields() {
			if value.IsZero() {
				t.Errorf("the starter does not show %s", field.Name)
			}
		}
	}
}

func FuzzParse(f *testing.F) {
	seed, _ := os.ReadFile("testdata/version1.yaml")
	f.Add(seed)
	f.Fuzz(func(t *testing.T, text []byte) {
		config, err := ParseConfig("c.yaml", text)
		if err != nil && !strings.HasPrefix(err.Error(), "c.yaml:") {
			t.Errorf("the error names no file: %v", err)
		}
		config.Options(config.Source(program.TableName{Name: "t"}).Table, Policy{})
	})
}
