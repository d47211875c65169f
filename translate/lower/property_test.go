package lower

import (
	"math/big"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"scd2hive/hql/hivetest"
	"scd2hive/hql/proptest"
	"scd2hive/translate/exprtest"
	"scd2hive/translate/finding"
	"scd2hive/translate/oracle"
	"scd2hive/translate/program/datemask"
)

// formula is Oracle text with its exact value.
type formula struct {
	text  string
	exact *big.Rat
}

func (f formula) isLarge() bool { return new(big.Rat).Abs(f.exact).Cmp(powerOfTen(9)) > 0 }

// formulas generates arithmetic over the numbers of the table r, of every type, that stays within the stated limits.
func formulas(depth int) *rapid.Generator[formula] {
	leaves := map[string]string{"x": "12.75", "half": "0.5", "i": "7", "neg": "-2", "p": "-1234.5", "digits": "12.75", "3": "3", "0.125": "0.125"}
	return rapid.Custom(func(t *rapid.T) formula {
		if depth == 0 {
			name := rapid.SampledFrom([]string{"x", "half", "i", "neg", "p", "digits", "3", "0.125"}).Draw(t, "leaf")
			exact, _ := new(big.Rat).SetString(leaves[name])
			return formula{name, exact}
		}
		a, b := formulas(depth-1).Draw(t, "a"), formulas(rapid.IntRange(0, depth-1).Draw(t, "depth")).Draw(t, "b")
		operator := rapid.SampledFrom([]string{"+", "-", "*", "/"}).Draw(t, "operator")
		if operator == "/" && new(big.Rat).Abs(b.exact).Cmp(big.NewRat(1, 10)) < 0 {
			operator = "+"
		}
		if a.isLarge() || b.isLarge() {
			return formula{"half", big.NewRat(1, 2)}
		}
		calculate := map[string]func(z, x, y *big.Rat) *big.Rat{"+": (*big.Rat).Add, "-": (*big.Rat).Sub, "*": (*big.Rat).Mul, "/": (*big.Rat).Quo}[operator]
		return formula{"(" + a.text + " " + operator + " " + b.text + ")", calculate(new(big.Rat), a.exact, b.exact)}
	})
}

// checkFormulas compares Hive's decimal arithmetic with exact fractions.
func checkFormulas(t *testing.T, hive *hivetest.Hive) {
	t.Helper()
	const count = 90
	for seed := range count {
		f := formulas(1 + seed%3).Example(seed)
		text, _ := lowerQuery(exprtest.Bound(t, "select "+f.text+" from r"), Database{})
		if result, err := hive.Exec(text); err != nil || !f.isNear(result.Rows[0][0]) {
			t.Errorf("%s gives %q and %.100v, want %s\n%s", f.text, result.Rows, err, f.exact.FloatString(12), text)
		}
	}
}

func (f formula) isNear(text string) bool {
	got, ok := new(big.Rat).SetString(text)
	if !ok {
		return false
	}
	size, _ := new(big.Rat).Abs(f.exact).Float64()
	difference, _ := got.Abs(got.Sub(got, f.exact)).Float64()
	return difference <= 1e-9*max(size, 1)
}

func TestConstantDatesAreReadBack(t *testing.T) {
	layouts := [][2]string{
		{"YYYYMMDDHH24MISS", "20060102150405"}, {"DD.MM.YYYY HH24:MI:SS", "2.1.2006 15:4:5"},
		{"Month DD, YYYY HH:MI:SS AM", "January 2, 2006 3:04:05 pm"}, {"DD-MON-RRRR HH24:MI:SS", "02-Jan-2006 15:04:05"},
	}
	first, last := time.Date(1, 1, 1, 0, 0, 0, 0, time.UTC), time.Date(lastYear, 12, 31, 23, 59, 59, 0, time.UTC)
	proptest.Check(t, func(t *rapid.T) {
		moment := time.Unix(rapid.Int64Range(first.Unix(), last.Unix()).Draw(t, "seconds"), 0).UTC()
		layout := rapid.SampledFrom(layouts).Draw(t, "layout")
		if got, ok := readDate(moment.Format(layout[1]), datemask.Oracle(layout[0])); !ok || !got.Equal(moment) {
			t.Fatalf("%s is read as %s", moment.Format(layout[1]), got)
		}
	})
}

func TestLikePatternsMatchWhatTheyWereMadeFrom(t *testing.T) {
	proptest.Check(t, func(t *rapid.T) {
		text := rapid.StringOf(rapid.RuneFrom([]rune("a.*\\[]$%_!\n文"))).Draw(t, "text")
		pattern := strings.NewReplacer("%", "!%", "_", "!_", "!", "!!").Replace(text)
		regex, _ := likeRegex(pattern+"_", "!")
		if compiled := regexp.MustCompile(regex); !compiled.MatchString(text+"\n") || compiled.MatchString(text) {
			t.Fatalf("%q gives %q", pattern, regex)
		}
	})
}

// FuzzQuery covers the readers of formats and patterns too, since it reaches them through their functions.
func FuzzQuery(f *testing.F) {
	for i, c := range slices.Concat(exprtest.Expressions(f), exprtest.Queries(f)) {
		if i%5 == 0 || !strings.HasSuffix(c.SQL, " from r") {
			f.Add(c.SQL)
		}
	}
	f.Fuzz(func(t *testing.T, sql string) {
		if query, _ := (oracle.Host{}).Query(sql); query == nil {
			return
		}
		query := exprtest.Bound(t, sql)
		text, findings := lowerQuery(query, Database{})
		if again, _ := lowerQuery(query, Database{}); again != text {
			t.Errorf("two texts:\n%s\n%s", text, again)
		}
		if strings.Contains(text, ";") && finding.Gravest(findings) < finding.Blocks {
			t.Errorf("a client would split %s", text)
		}
	})
}
