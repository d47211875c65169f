package hql

import (
	"strings"
	"unicode/utf8"

	eastasian "golang.org/x/text/width"
)

const (
	// shortLine is the length up to which an expression stays on one line, and aliases are aligned.
	shortLine = 84
	// commentWidth is the length at which comments are wrapped.
	commentWidth = 112
)

// width counts the cells that text takes in an editor.
func width(text string) int {
	cells := 0
	for _, r := range text {
		cells++
		if r < utf8.RuneSelf {
			continue
		}
		if kind := eastasian.LookupRune(r).Kind(); kind == eastasian.EastAsianWide || kind == eastasian.EastAsianFullwidth {
			cells++
		}
	}
	return cells
}

func fitsOnLine(text string) bool {
	return !strings.Contains(text, "\n") && (len(text) <= shortLine || width(text) <= shortLine)
}

// indent pads every line but the first.
func indent(text, padding string) string { return strings.ReplaceAll(text, "\n", "\n"+padding) }

// lines joins the parts that are not empty, and paragraphs puts a blank line between them.
func lines(parts ...string) string      { return joinPresent(parts, "\n") }
func paragraphs(parts ...string) string { return joinPresent(parts, "\n\n") }

func joinPresent(parts []string, separator string) string {
	// A fixed capacity keeps the usual list on the stack.
	kept := make([]string, 0, 16)
	for _, part := range parts {
		if part != "" {
			kept = append(kept, part)
		}
	}
	return strings.Join(kept, separator)
}

func script(parts ...string) string { return paragraphs(parts...) + "\n" }

// item is an entry of a select list. Its alias may be empty.
type item struct {
	value, alias string
}

func (it item) needsAlias() bool {
	relation, column, _ := strings.Cut(it.value, ".")
	return it.alias != "" && (column != it.alias || !isWord(relation))
}

func selectList(items []item) string {
	column := 0
	for _, it := range items {
		if it.needsAlias() && fitsOnLine(it.value) {
			column = max(column, width(it.value))
		}
	}
	entries := mapped(items, func(it item) string {
		if !it.needsAlias() {
			return it.value
		}
		last := it.value[strings.LastIndexByte(it.value, '\n')+1:]
		return it.value + strings.Repeat(" ", max(0, column-width(last))) + " as " + it.alias
	})
	const padding = "       "
	return "select " + strings.Join(mapped(entries, func(entry string) string { return indent(entry, padding) }), ",\n"+padding)
}

// commaList writes values one after the other, on as few lines as fit.
func commaList(values []string, padding string) string {
	return strings.Join(packed(values, ", ", shortLine), ",\n"+padding)
}

// packed joins parts into rows of up to about the given width.
func packed(parts []string, separator string, limit int) []string {
	var rows []string
	first, used := 0, 0
	for i, part := range parts {
		cells := width(part)
		if i > 0 && used+cells >= limit {
			rows, first, used = append(rows, strings.Join(parts[first:i], separator)), i, 0
		}
		if used += cells; i > first {
			used += len(separator)
		}
	}
	return append(rows, strings.Join(parts[first:], separator))
}

func selectAll(values []string) string { return "select " + commaList(values, "       ") }

func where(condition string) string {
	if condition == "" {
		return ""
	}
	return "where " + condition
}

func subquery(query, alias string) string { return "(\n  " + indent(query, "  ") + "\n) " + alias }

func array(values []string) string {
	return "array(\n  " + indent(strings.Join(values, ",\n"), "  ") + "\n)"
}

func unionAll(queries ...string) string { return joinPresent(queries, "\nunion all\n") }

// prose is a comment of wrapped text.
func prose(text string) string {
	return Comment(strings.Join(packed(strings.Fields(text), " ", commentWidth), "\n"))
}

// cte is a named query, with the comment that heads it.
type cte struct {
	name, heading, query string
	stages               []Stage
}

func (c cte) String() string {
	return lines(c.heading, c.name+" as (", "  "+indent(c.query, "  "), ")")
}

func with(ctes []cte) string {
	if len(ctes) == 0 {
		return ""
	}
	return "with\n" + strings.Join(mapped(ctes, cte.String), ",\n")
}

// temporaryTable drops the table first, since a session may run a script twice.
func temporaryTable(table Table, query string) string {
	return lines(
		"drop table if exists "+table.String()+";",
		"create temporary table "+table.String()+" stored as parquet as",
		query+";",
	)
}
