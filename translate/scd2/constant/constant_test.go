package constant_test

import (
	"testing"
	"time"

	"scd2hive/translate/oracle"
	"scd2hive/translate/program"
	"scd2hive/translate/scd2/constant"
)

func parse(t *testing.T, text string) program.Expr {
	t.Helper()
	e, findings := oracle.Host{}.Expr(text)
	if len(findings) > 0 {
		t.Fatalf("%s: %v", text, findings)
	}
	return e
}

func TestValue(t *testing.T) {
	const unfolded, endless = "", "date '9999-12-31'"
	for text, want := range map[string]string{
		"to_date('31.12.9999', 'DD.MM.YYYY')":                               endless,
		"to_date('31/12/9999', 'dd-mm-yyyy')":                               endless,
		"to_date('12319999', 'MMDDYYYY')":                                   endless,
		"to_date('31-DEC-9999', 'DD-MON-YYYY')":                             endless,
		"to_date('9999-12-31', 'YYYY-MM-DD HH24:MI:SS')":                    endless,
		"to_date(99991231, 'YYYYMMDD')":                                     endless,
		"trunc(to_date('9999-12-31 23:59:59', 'YYYY-MM-DD HH24:MI:SS'))":    endless,
		"to_date('1/2/1900', 'DD/MM/YYYY')":                                 "date '1900-02-01'",
		"to_timestamp('2999-01-01 00:00:00.5', 'YYYY-MM-DD HH24:MI:SS.FF')": "timestamp '2999-01-01 00:00:00.5'",
		"to_char(date '9999-12-31', 'YYYYMMDD')":                            "'99991231'",
		"to_date('12/31/9999')":                                             endless,
		"to_date('01.01.3000')":                                             "date '3000-01-01'",
		"upper('y')":                                                        "'Y'",
		"greatest(0, 2 * 3 - 1)":                                            "5",
		"to_date('31-DEC-99', 'DD-MON-RR')":                                 "date '1999-12-31'",
		"to_date('30-DEC-20', 'DD-MON-RR')":                                 unfolded,
		"to_date('01/02/2999')":                                             unfolded,
		"to_date('2024-02-30', 'YYYY-MM-DD')":                               unfolded,
		"to_date('2024-01-01 01:00', 'YYYY-MM-DD HH:MI')":                   unfolded,
		"to_char(date '9999-12-31', 'DD-MON-YYYY')":                         unfolded,
		"cast('Y' as char(3))":                                              unfolded,
		"1 / 3":                                                             unfolded,
	} {
		got := unfolded
		if literal := constant.Value(parse(t, text)); literal != nil {
			got = program.Format(literal)
		}
		if got != want {
			t.Errorf("%s = %q, want %q", text, got, want)
		}
	}
}

func TestDuration(t *testing.T) {
	for text, want := range map[string]time.Duration{
		"1": 24 * time.Hour, "1 / 86400": time.Second, "1 / 24 / 60 / 60": time.Second, "1 / (24 * 60)": time.Minute,
		"interval '1' second": time.Second, "numtodsinterval(2, 'HOUR')": 2 * time.Hour,
	} {
		if got, ok := constant.Duration(parse(t, text)); !ok || got != want {
			t.Errorf("%s = %v, %v; want %v", text, got, ok, want)
		}
	}
	for _, text := range []string{"interval '1' month", "1 / 0", "n"} {
		if got, ok := constant.Duration(parse(t, text)); ok {
			t.Errorf("%s = %v, want no duration", text, got)
		}
	}
}
