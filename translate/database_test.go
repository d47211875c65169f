package translate

import (
	"os"
	"path/filepath"
	"slices"
	"testing"

	"scd2hive/translate/finding"
	"scd2hive/translate/settings"
)

func TestALoadThatDependsOnTheDatabaseWaitsForItsSettings(t *testing.T) {
	for _, test := range []struct {
		session, column, value, config string
		want                           finding.Code
	}{
		{"", "varchar2(9)", "rawtohex(standard_hash(s.v))", "", finding.AssumedUTF8},
		{"", "varchar2(9)", "rawtohex(standard_hash(s.v))", "oracle: {charset: ZHS16GBK}", ""},
		{"", "date", "'on ' || s.v", "", finding.SessionFormat},
		{"", "date", "'on ' || s.v", "oracle: {date_format: DD-MON-RR}", ""},
		{"alter session set nls_date_format = 'YYYYMMDD';", "date", "'on ' || s.v", "", ""},
		{"", "timestamp with time zone", "to_char(s.v, 'YYYYMMDD')", "", finding.TimeZoneDropped},
	} {
		path := filepath.Join(t.TempDir(), "job.sql")
		job := test.session + `
create table src (id number(9), v ` + test.column + `);
create table dim (id number(9), v varchar2(40), start_dt date, end_dt date);
update dim d set end_dt = trunc(sysdate) where end_dt = date '9999-12-31'
   and exists (select 1 from src s where s.id = d.id and nvl(` + test.value + `, '~') <> nvl(d.v, '~'));
insert into dim select s.id, ` + test.value + `, trunc(sysdate), date '9999-12-31' from src s
 where not exists (select 1 from dim d where d.id = s.id and d.end_dt = date '9999-12-31');`
		if err := os.WriteFile(path, []byte(job), 0o644); err != nil {
			t.Fatal(err)
		}
		config := must(settings.ParseConfig(settings.DefaultFile, []byte("version: 1\n"+test.config)))
		var open []finding.Code
		for _, f := range must(Open(t.Context(), Options{Paths: []string{path}, Config: config}, nil)).Loads[0].Findings {
			if f.Holds != Ready {
				open = append(open, f.Code)
			}
		}
		if open = append(slices.Compact(open), ""); open[0] != test.want || len(open) > 2 {
			t.Errorf("%+v: the load is held by %q", test, open)
		}
	}
}

func TestUnknownSettingsOfTheDatabaseAreRefused(t *testing.T) {
	for _, config := range []string{"oracle: {charset: gbk}", "oracle: {date_format: '%Y'}", "sources: [{match: s, date_formats: {born: HH24MI}}]"} {
		if _, err := settings.ParseConfig(settings.DefaultFile, []byte("version: 1\n"+config)); err == nil {
			t.Errorf("%s is taken", config)
		}
	}
}
