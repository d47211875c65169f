package view

import (
	"slices"
	"strings"
	"testing"

	"github.com/charmbracelet/x/ansi"
	"github.com/muesli/termenv"
	"pgregory.net/rapid"

	"scd2hive/hql/proptest"
)

func TestLinesAreCutBetweenWholeCharacters(t *testing.T) {
	for _, c := range []struct {
		got  Line
		want string
	}{
		{Plain.Of("客户名称").Fit(6), "客户 …"},
		{Plain.Of("客户名称").Cut(1, 5), " 户 "},
		{Plain.Of("cafe\u0301s").Fit(4), "caf…"},
		{Plain.Of("cafe\u0301").Fit(5), "cafe\u0301 "},
		{Plain.Of("jobs/客户.sql").Tail(9), "…客户.sql"},
		{Plain.Of("a\x1b[2Jb\tc"), "a\ufffd[2Jb c"},
		{Spread(Plain.Of("a long name"), Plain.Of("ready"), 12), "a lon… ready"},
	} {
		if c.got.String() != c.want {
			t.Errorf("got %q, want %q", c.got, c.want)
		}
	}
}

func TestMarkingFindsEachPlaceInAnyCase(t *testing.T) {
	var marked []string
	for _, s := range Join(Plain.Of("城市 Ci"), Keyword.Of("ty, city")).Marking("CITY", Match) {
		if s.tone == Match {
			marked = append(marked, s.text)
		}
	}
	if want := []string{"Ci", "ty", "city"}; !slices.Equal(marked, want) {
		t.Errorf("marked %q, want %q", marked, want)
	}
}

func TestWrappingLosesNothingAndFits(t *testing.T) {
	pieces := rapid.SliceOf(rapid.SampledFrom([]string{" ", "  ", "a", "word", "客", "名称", "e\u0301", "averyveryverylongword"}))
	proptest.Check(t, func(t *rapid.T) {
		text, width := strings.Join(pieces.Draw(t, "pieces"), ""), rapid.IntRange(2, 30).Draw(t, "width")
		var all string
		for _, line := range Plain.Of(text).Wrap(width) {
			if all += line.String(); ansi.StringWidth(line.String()) > width {
				t.Fatalf("%q is wider than %d", line, width)
			}
		}
		if strings.ReplaceAll(all, " ", "") != strings.ReplaceAll(text, " ", "") {
			t.Fatalf("%q became %q", text, all)
		}
	})
}

func TestACommentIsColouredOnEachOfItsLines(t *testing.T) {
	text := NewOracleHighlighter().Text("/* select\r\nfrom */ select")
	if len(text) != 2 || text[1][0].tone != Comment || text[1][len(text[1])-1].tone != Keyword {
		t.Errorf("got %#v", text)
	}
}

func TestCodeIsFoldedBelowItsMargin(t *testing.T) {
	code := NewOracleHighlighter().Line("  select first_name,      last_name, city from t")
	for _, c := range []struct {
		line    Line
		maxRows int
		want    []string
	}{
		{Join(Border.Of("7 "), code), 3, []string{"7   select first_name, ", "      last_name, city ", "      from t"}},
		{Join(Border.Of("│ "), code), 2, []string{"│ " + code.String()}},
		{Join(Border.Of("│ "), code), 3, []string{"│   select first_name, ", "│     last_name, city ", "│     from t"}},
		{Plain.Of("a drawing or a table is never folded"), 3, []string{"a drawing or a table is never folded"}},
	} {
		var got []string
		for _, row := range c.line.fold(24, c.maxRows) {
			got = append(got, row.String())
		}
		if !slices.Equal(got, c.want) {
			t.Errorf("got %q, want %q", got, c.want)
		}
	}
}

func TestFoldingLosesNothing(t *testing.T) {
	pieces := rapid.SliceOf(rapid.SampledFrom([]string{" ", "     ", "select", "'a  b'", "客", "名称", ",", "averyveryverylongword"}))
	highlighter := NewOracleHighlighter()
	proptest.Check(t, func(t *rapid.T) {
		text, width := strings.Join(pieces.Draw(t, "pieces"), ""), rapid.IntRange(0, 40).Draw(t, "width")
		var all string
		for _, row := range highlighter.Line(text).fold(width, rapid.IntRange(1, 9).Draw(t, "rows")) {
			all += row.String()
		}
		if strings.ReplaceAll(all, " ", "") != strings.ReplaceAll(text, " ", "") {
			t.Fatalf("%q became %q", text, all)
		}
	})
}

func TestASelectedRowSetsBothItsColours(t *testing.T) {
	for _, dark := range []bool{true, false} {
		if row := NewPalette(termenv.ANSI256, dark).Render(Text{Plain.Of("a").Selected()}); !strings.Contains(row, "38;5;") || !strings.Contains(row, "48;5;") {
			t.Errorf("got %q", row)
		}
	}
}
