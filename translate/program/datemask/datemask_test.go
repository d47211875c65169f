package datemask

import (
	"reflect"
	"strings"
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

func FuzzParse(f *testing.F) {
	for _, format := range []string{`yyyy-MM-dd"T"HH24:mi:ssXFF3`, "fxfmDD Mon RR HH12 AM", `YYYY"年"IW`, "J SSSSS", StageTimestamp + ".6", "%1930yy%ddd %H%aa %eeee"} {
		f.Add(format)
	}
	f.Fuzz(func(t *testing.T, format string) {
		for _, dialect := range []program.Dialect{program.Oracle, program.DataStage} {
			mask, err := Parse(dialect, format)
			if err != nil {
				continue
			}
			for i, e := range mask.Elements {
				switch year := e.FullYear(i % 100); {
				case e.Field >= Fields, e.Width < 0, e.Width > 9:
					t.Fatalf("%q has the element %+v", format, e)
				case e.Field == Literal && (e.Text == "" || i > 0 && mask.Elements[i-1].Field == Literal):
					t.Fatalf("%q has an empty or a split literal: %+v", format, mask.Elements)
				case e.Field == ShortYear && (e.FirstYear <= 0 || year < e.FirstYear || year >= e.FirstYear+100 || year%100 != i%100):
					t.Fatalf("%q reads the year %02d as %d", format, i%100, year)
				}
			}
			if mask.Layout() != "" && mask.Has(Quarter, ISOWeek, Julian, DayName) {
				t.Fatalf("the layout %q leaves a field of %q out", mask.Layout(), format)
			}
			if dialect == program.Oracle && strings.IndexFunc(format, func(r rune) bool { return r > '~' }) < 0 {
				upper, err := Parse(dialect, strings.ToUpper(format))
				for i := range mask.Elements {
					mask.Elements[i].Text = strings.ToUpper(mask.Elements[i].Text)
				}
				if err != nil || !reflect.DeepEqual(upper, mask) {
					t.Fatalf("%q is read otherwise in capitals: %+v, %v", format, upper, err)
				}
			}
		}
	})
}
