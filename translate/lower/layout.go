package lower

import (
	"slices"
	"strconv"
	"strings"

	"github.com/mattn/go-runewidth"

	"scd2hive/hql"
)

// alignedWidth is the longest expression after which the names of a select list are still lined up.
const alignedWidth = 60

// cells measures text alike in every locale.
var cells = &runewidth.Condition{}

// layOut writes a block with a column on each line.
func (l *lowerer) layOut(b block) string {
	keyword := "select "
	if b.distinct {
		keyword = "select distinct "
	}
	names := safeNames(b.names)
	texts, width := make([]string, len(b.columns)), 0
	for i, v := range b.columns {
		if v.null {
			v = l.typed(v)
		}
		texts[i] = pinned(l.settle(v)).sql
		if length := cells.StringWidth(texts[i]); length <= alignedWidth && !namesItself(texts[i], names[i]) {
			width = max(width, length)
		}
	}
	for i, text := range texts {
		if !namesItself(text, names[i]) {
			texts[i] += strings.Repeat(" ", max(width-cells.StringWidth(text), 0)) + " as " + hql.Identifier(names[i])
		}
	}
	text := strings.TrimSuffix(keyword+strings.Join(texts, ",\n"+strings.Repeat(" ", len(keyword)))+"\n"+b.rest, "\n")
	if len(text) > maxText {
		return l.tooLong(shape{}).sql
	}
	return text
}

// pinned casts a calculated decimal to its own type. Without its optimizer, Hive puts in constants after it has fixed
// the types, as for "qty * price ... where qty = 1", and then fails or stores the digits with the point moved.
func pinned(v value) value {
	holds := func(part string) bool { return strings.Contains(v.sql, part) }
	isCast := v.binds == atom && strings.HasPrefix(v.sql, "cast(")
	if v.hive.name != decimalName || isCast || !slices.ContainsFunc([]string{"case ", " + ", " - ", " * ", " / ", " % "}, holds) {
		return v
	}
	v.sql, v.binds = "cast("+v.sql+" as "+v.hive.String()+")", atom
	return v
}

// namesItself reports whether the text is just a column of that name.
func namesItself(text, name string) bool {
	alias, isColumn := strings.CutSuffix(text, "."+hql.Identifier(name))
	return isColumn && !strings.ContainsAny(alias, " (-")
}

// indented shifts every line. No literal spans lines, since hql.String escapes line breaks.
func indented(text string) string { return "    " + strings.ReplaceAll(text, "\n", "\n    ") }

// safeNames replaces the names of columns that Hive would refuse.
func safeNames(names []string) []string {
	safe := slices.Clone(names)
	for i, name := range safe {
		for n := i + 1; hql.CheckColumnName(name) != nil; n++ {
			if candidate := "column_" + strconv.Itoa(n); !slices.Contains(safe, candidate) {
				name = candidate
			}
		}
		safe[i] = name
	}
	return safe
}
