package builtin

import (
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"scd2hive/hql/proptest"
	"scd2hive/translate/program"
	"scd2hive/translate/replay/value"
)

func now() time.Time { return time.Date(2025, time.March, 2, 1, 30, 0, 0, time.UTC) }

func TestMasksReadWhatTheyWrite(t *testing.T) {
	masks := []Mask{
		OracleMask("YYYY-MM-DD HH24:MI:SS"), OracleMask("yyyymmddhh24miss"), OracleMask("fmDay, DD Month YYYY HH:MI:SS AM"),
		OracleMask(`YYYY DDD "at" HH24.MI.SS`), TransformerMask("%dd/%mmm/%yyyy %hh:%nn:%ss.3"), TransformerMask("%m/%d/%yyyy %h:%n:%s"),
	}
	proptest.Check(t, func(t *rapid.T) {
		at := time.Unix(rapid.Int64Range(-2e9, 2e11).Draw(t, "seconds"), 0).UTC()
		mask := rapid.SampledFrom(masks).Draw(t, "mask")
		if read, err := mask.parse(mask.Format(at), now()); err != nil || !read.Equal(at) {
			t.Fatalf("%s is read as %s (error %v)", mask.Format(at), read, err)
		}
	})
}

func TestAnUnknownFunctionIsRepeatable(t *testing.T) {
	apply := func(name string, arg value.Value) value.Value {
		result, err := Lookup(program.Oracle, name, now)([]value.Value{arg})
		if err != nil {
			t.Fatal(err)
		}
		return result
	}
	first := apply("mystery", value.Text("a"))
	if first != apply("mystery", value.Char("a")) || first == apply("mystery", value.Text("b")) || first == apply("riddle", value.Text("a")) {
		t.Error("the value does not depend on just the name and the arguments")
	}
}

// Whatever the arguments, a function gives a value or an error, and the same one again.
func FuzzFunctions(f *testing.F) {
	for _, seed := range []string{"abc|2|-1", "2024-02-29|YYYY-MM-DD", "-12.5|FM$9,990.00MI", "a1b2|([a-z])|\\1|1|0|i", "15 Mar 24|%dd %mmm %yy", "1e30|-200|||||"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		var texts, typed []value.Value
		for part := range strings.SplitSeq(text, "|") {
			v := value.Varchar(part)
			texts = append(texts, v)
			if at, err := v.AsTime(); err == nil {
				v = at
			} else if n, err := v.AsNumber(); err == nil {
				v = n
			}
			typed = append(typed, v)
		}
		for dialect, tables := range definitions {
			for _, table := range tables {
				for _, name := range slices.Sorted(maps.Keys(table)) {
					for _, args := range [][]value.Value{texts, typed} {
						function := Lookup(program.Dialect(dialect), name, now)
						first, _ := function(args)
						if second, _ := function(args); first != second {
							t.Errorf("%s%v gives %s and then %s", name, args, first, second)
						}
					}
				}
			}
		}
	})
}

func TestTheCatalogueKnowsEveryFunction(t *testing.T) {
	for dialect, tables := range definitions {
		for _, table := range tables {
			for name := range table {
				if program.LookUp(program.Dialect(dialect), name) == nil {
					t.Errorf("%s has no row", name)
				}
			}
		}
	}
}
