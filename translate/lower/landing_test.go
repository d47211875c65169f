package lower

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"scd2hive/hql"
	"scd2hive/hql/hivetest"
	"scd2hive/translate/program"
)

// landedValues are Hive values in a column of a declared legacy type, with what is read or else stops.
var landedValues = []struct{ hive, legacy, format, want string }{
	{"'2030-12-31'", "date", "", "2030-12-31 00:00:00"},
	{"'2030-12-31 23:59:59.0'", "date", "", "2030-12-31 23:59:59"},
	{"cast('2030-12-31' as date)", "date", "", "2030-12-31 00:00:00"},
	{"cast('0001-01-01 00:00:00' as timestamp)", "date", "", "0001-01-01 00:00:00"},
	{"'2030-12-31 23:59:59.250'", "timestamp", "", "2030-12-31 23:59:59.25"},
	{"' '", "date", "", hivetest.Null},
	{"'20301231'", "date", "", stops},
	{"'2030/01/01'", "date", "", stops},
	{"'2030-02-30'", "date", "", stops},
	{"'2030-12-31 25:00:00'", "date", "", stops},
	{"'2030-12-31 23:59:59+08:00'", "timestamp", "", stops},
	{"'2030-12-31 23:59:59.5'", "date", "", stops},
	{"'0000-00-00'", "date", "", stops},
	{"'20301231'", "date", "YYYYMMDD", "2030-12-31 00:00:00"},
	{"20301231", "date", "YYYYMMDD", "2030-12-31 00:00:00"},
	{"'31.12.2030 08:05'", "date", "DD.MM.YYYY HH24:MI", "2030-12-31 08:05:00"},
	{"''", "date", "YYYYMMDD", hivetest.Null},
	{"'20300230'", "date", "YYYYMMDD", stops},
	{"'007'", "number(9)", "", "7"},
	{"cast(7 as double)", "number(9)", "", "7"},
	{"''", "number(9)", "", hivetest.Null},
	{"'7.4'", "number(9)", "", stops},
	{"'1000'", "number(3)", "", stops},
	{"4294967303L", "number(9)", "", stops},
	{"'null'", "number(18)", "", stops},
	{"cast(0.1 as double) + cast(0.2 as double)", "number(5,2)", "", "0.3"},
	{"'1.005'", "number(5,2)", "", stops},
	{"'1,5'", "number", "", stops},
	{"'0.12345678901'", "number", "", stops},
	{"cast(0.1 as double) + cast(0.2 as double)", "number", "", "0.3"},
	{"123456789012345678901234567890BD", "number", "", stops},
	{"1234567890123456789012345BD", "number", "", "1234567890123456789012345"},
	{"'1e3'", "float", "", "1000.0"},
	{"'n/a'", "float", "", stops},
	{"7", "varchar2(3)", "", "7"},
	{"'four'", "varchar2(3)", "", stops},
	{"'ab'", "char(3)", "", "ab "},
	{"'abcd'", "char(3)", "", stops},
}

func TestLandedValuesOnHive(t *testing.T) {
	table := &program.Table{Name: program.TableName{Name: "feed"}}
	query := &program.Select{From: &program.Scan{Table: table.Name, Alias: "s"}}
	formats := map[string]string{}
	var names, cells []string
	for i, test := range landedValues {
		name, legacy := fmt.Sprint("v", i), legacyType(t, test.legacy)
		table.Columns, formats[name] = append(table.Columns, program.ColumnDef{Name: name, Type: legacy}), test.format
		query.Items = append(query.Items, program.Item{Name: name, Value: &program.Column{Table: "s", Name: name, Type: legacy}})
		names, cells = append(names, name), append(cells, test.hive+" as "+name)
	}
	l := &lowerer{options: Options{Oracle: Database{Charset: "al32utf8"}, Holding: func(program.TableName) Holding { return Holding{Definition: table, DateFormats: formats} }}}
	b := l.query(query, names, nil)
	b.columns = mapped(b.columns, l.exact)
	read := l.finished(b)
	for _, check := range read.Landed[0].Checks {
		read.Items = append(read.Items, hql.Item{Value: hql.Format("coalesce({1}, false)", check.Fails)})
	}
	hivetest.ForEachVersion(t, func(t *testing.T, hive *hivetest.Hive) {
		hive.NewSession(nil)
		hive.Query("set hive.vectorized.execution.enabled=false")
		hive.Query("create table feed stored as textfile as select " + strings.Join(cells, ", "))
		row := hive.Query(hql.Print(read))[0]
		for i, test := range landedValues {
			got := row[i]
			if row[len(names)+i] == "true" {
				got = stops
			}
			if got != test.want {
				t.Errorf("%+v: got %q", test, got)
			}
		}
	})
}

func TestBadValuesAreShownOnHive(t *testing.T) {
	scripts := stepsOf(t, `
create table feed (dt varchar2(8), born date, joined varchar2(8), sex char(4));
create table member (born date, joined date, sex char(4));
truncate table member;
insert into member select born, to_date(joined, 'YYYYMMDD'), sex from feed where dt = '&day';`, nil)
	hivetest.ForEachVersion(t, func(t *testing.T, hive *hivetest.Hive) {
		hive.NewSession(nil)
		hive.Query(`create table feed as select stack(4, 'good', '2030-12-31', '20301231', '\u7537  ', 'landed', '20301231', '20301231', 'M',
			'parsed', '2030-12-31', '20301331', 'M', 'trimmed', '2030-12-31', '20301231', '\u7537') as (dt, born, joined, sex)`)
		for day, want := range map[string]string{
			"good": "", "landed": `born is not a date in the form YYYY-MM-DD[ HH24:MI:SS]: (20301231)`,
			"parsed": "joined is not a date in the form YYYYMMDD, at 20301331", "trimmed": "sex cannot be padded until scd2hive.yaml gives oracle.charset",
		} {
			results, err := hive.Run(textOf(scripts, hql.DDLFile)+textOf(scripts, hql.LoadFile), hivetest.Vars{"day": day, "run_ts": "2031-01-01"})
			shown := results.Printed()
			if failure, ok := errors.AsType[*hivetest.Error](err); ok {
				shown += failure.Trace
			}
			if (err != nil) != (want != "") || !strings.Contains(shown, want) {
				t.Errorf("%s: got %.2000s and %v, want %s", day, shown, err, want)
			}
		}
	})
}

func TestValuesThatAJobWouldAlterStopItOnHive(t *testing.T) {
	scripts := stepsOf(t, `
create table queue (dt varchar2(8), fee number(5,2), done char(1));
create table labels (label varchar2(40));
truncate table labels;
insert into labels select 'no. ' || code from untyped where dt = '&day';
update queue set done = 'Y' where dt = '&day';`, nil)
	hive := hivetest.Open(t, hivetest.Hive4)
	hive.Query("create table queue as select 'whole' as dt, 1234.5BD as fee, 'N' as done")
	hive.Query("create table untyped as select stack(2, 'whole', '7', 'padded', '7.50') as (dt, code)")
	for day, want := range map[string]string{"whole": "fee is not a number(5,2): (1234.5)", "padded": "code has no known type"} {
		results, err := hive.Run(textOf(scripts, hql.DDLFile)+textOf(scripts, hql.LoadFile), hivetest.Vars{"day": day, "run_ts": "2031-01-01"})
		if err == nil || !strings.Contains(results.Printed(), want) {
			t.Errorf("%s: got %.2000s and %v, want %s", day, results.Printed(), err, want)
		}
	}
}
