package datemask

import (
	"testing"

	"scd2hive/translate/program"
)

func TestLayouts(t *testing.T) {
	for _, test := range []struct {
		dialect      program.Dialect
		format, want string
	}{
		{program.Oracle, `yyyy-MM-dd"T"HH24:mi:ssXFF3`, "2006-01-02T15:04:05"},
		{program.Oracle, "fmDD Mon RR HH12 AM", "2 Jan 06 3 PM"},
		{program.Oracle, `YYYY "week 1"`, ""},
		{program.Oracle, "IYYY-IW", ""},
		{program.DataStage, "%m/%d/%yyyy %hh:%nn:%ss.6", "1/2/2006 15:04:05"},
	} {
		if mask, err := Parse(test.dialect, test.format); err != nil || mask.Layout() != test.want {
			t.Errorf("%s: got %q and %v, want %q", test.format, mask.Layout(), err, test.want)
		}
	}
}

func TestShortYears(t *testing.T) {
	for _, test := range []struct {
		dialect      program.Dialect
		format       string
		digits, want int
	}{
		{program.Oracle, "YY", 99, 2099}, {program.Oracle, "RR", 49, 2049}, {program.Oracle, "RRRR", 50, 1950},
		{program.DataStage, "%yy", 15, 1915}, {program.DataStage, "%1930yy", 29, 2029}, {program.DataStage, "%1930yy", 30, 1930},
	} {
		mask, _ := Parse(test.dialect, test.format)
		if year, _ := mask.Find(Year, ShortYear); year.FullYear(test.digits) != test.want {
			t.Errorf("%+v: got %d", test, year.FullYear(test.digits))
		}
	}
}
