package jobtest

import (
	"fmt"
	"slices"
	"strings"

	"scd2hive/translate/scd2/mapping"
)

func list(parts ...string) string {
	return strings.Join(slices.DeleteFunc(slices.Clone(parts), func(part string) bool { return part == "" }), ", ")
}

// spell fills a format in for each column, with its name in the target as %[1]s and that in the source as %[2]s.
func spell(columns []column, format, separator string) string {
	return strings.Join(each(columns, func(c column) string { return fmt.Sprintf("%.0[1]s%.0[2]s"+format, c.name, c.source) }), separator)
}

// script wraps an idiom's statements in definitions, noise and the extra writes.
func script(statements func(*load) string) func(*load) (string, []byte) {
	return func(l *load) (string, []byte) {
		body := statements(l)
		if len(l.carried) > 1 && l.chance() {
			body = pick(l, l.overwrite()+body, body+l.overwrite())
		}
		if l.start != startsInSource && l.Twist != FilteredSource && l.random.IntN(3) == 0 {
			l.Deletes = mapping.CloseRow
			body += l.closeAbsent()
		}
		l.Statements = body + l.extraWrite() + only(l.Twist == ExtraUpdate || l.Twist == ExtraDelete, ";\n") + "commit;\n"
		text := l.definitions() + l.Statements
		if l.chance() {
			text = strings.NewReplacer("select", "SELECT", "where", "WHERE", l.Target, strings.ToUpper(l.Target), "\n", "\r\n").Replace(text)
		}
		return l.Target + ".sql", []byte(text)
	}
}

func (l *load) extraWrite() string {
	switch l.Twist {
	case ExtraUpdate:
		return fmt.Sprintf("update %s set %s = null where %[2]s = '%s'", l.Target, l.carried[0].name, Marker)
	case ExtraDelete:
		return fmt.Sprintf("delete from %s where %s = '%s'", l.Target, l.carried[0].name, Marker)
	}
	return ""
}

func (l *load) definitions() string {
	types := [...]string{text: "varchar2(20)", number: "number(9)", date: "date"}
	typed := func(name func(column) string) string {
		return list(each(l.attributes(), func(c column) string { return name(c) + " " + types[c.kind] })...)
	}
	target, source := typed(func(c column) string { return c.name }), typed(func(c column) string { return c.source })
	flag := only(l.Flag != "", l.Flag+map[bool]string{true: " number(1)", false: " char(1)"}[l.live == "1"])
	dates := list(l.From+" date", l.To+" date")
	return fmt.Sprintf("create table %s (%s);\ncreate table %s (%s);\ncreate table %s (%s);\ncreate sequence %s;\n"+
		"create table %s (code varchar2(20), label varchar2(20), grade number(3));\n",
		l.Target, list(only(l.SurrogateKey != "", l.SurrogateKey+" number(18)"), target, dates, flag),
		l.source, list(source, l.changedAt+" date"),
		l.work, list(target, dates, flag, l.changedAt+" date"), l.sequence, l.lookup)
}

// predicates are the forms of an extra predicate over the column %[1]s. %[2]s is the lookup table.
var predicates = []string{
	"%[1]s <> 'MARKER'",
	"nvl(%[1]s, '-') not in ('MARKER', 'x')",
	"upper(%[1]s) not like upper('MARKER%%')",
	"(%[1]s is null or %[1]s < 'MARKER')",
	"decode(%[1]s, 'MARKER', 0, 1) = 1",
	"not exists (select 1 from %[2]s z where z.code = %[1]s and z.label = 'MARKER')",
}

func (l *load) extra(column string) string {
	return fmt.Sprintf(strings.ReplaceAll(predicates[l.predicate], "MARKER", Marker)+"%.0[2]s", column, l.lookup)
}

// feeds are the forms of the source, given its table, the lookup table and a text column.
var feeds = []string{
	"%[1]s",
	"%[1]s",
	"(select * from %[1]s)",
	"(select i.* from %[1]s i join %[2]s j on j.code = i.%[3]s and j.grade > 2)",
	"(select i.* from %[1]s i, %[2]s j where j.code(+) = i.%[3]s and j.code is null)",
	"(select * from %[1]s where %[3]s = 'p' union all select * from %[1]s where %[3]s like 'q%%')",
}

// rows is the source as a relation.
func (l *load) rows() string {
	rows := fmt.Sprintf(feeds[l.feed]+"%.0[2]s%.0[3]s", l.source, l.lookup, l.carried[0].source)
	if l.Twist == FilteredSource {
		return fmt.Sprintf("(select * from %s f where %s)", rows, l.extra("f."+l.carried[0].source))
	}
	return rows
}

// closeTwist is a further conjunct over the target's row h, if the load has that twist.
func (l *load) closeTwist() string {
	return only(l.Twist == FilteredClose, " and "+l.extra("h."+l.carried[0].name))
}

// insertTwist is one over the source's row s.
func (l *load) insertTwist() string {
	return only(l.Twist == FilteredInsert, " and "+l.extra("s."+l.carried[0].source))
}

func (l *load) openEndSQL() string {
	if l.openEnd == "" {
		return "null"
	}
	year, _, _ := strings.Cut(l.openEnd, "-")
	return pick(l, "date '"+l.openEnd+"'", "to_date('"+l.openEnd+"', 'YYYY-MM-DD')", "to_date('31.12."+year+"', 'dd.mm.yyyy')")
}

func (l *load) current(alias string) string {
	switch {
	case l.byFlag:
		return alias + "." + l.Flag + " = " + l.live
	case l.openEnd == "":
		return alias + "." + l.To + " is null"
	}
	return alias + "." + l.To + " = " + l.openEndSQL()
}

func (l *load) startSQL(alias string) string {
	return [...]string{startsNow: "sysdate", startsToday: "trunc(sysdate)", startsInSource: alias + "." + l.changedAt}[l.start]
}

func (l *load) endSQL(alias string) string {
	switch l.Ending {
	case mapping.DayBefore:
		return l.startSQL(alias) + pick(l, " - 1", " - interval '1' day")
	case mapping.SecondBefore:
		return l.startSQL(alias) + pick(l, " - 1/86400", " - interval '1' second", " - 1/24/60/60")
	}
	return l.startSQL(alias)
}

func (l *load) closing(end string) string {
	return list(l.To+" = "+end, only(l.Flag != "", l.Flag+" = "+l.dead))
}

// matching joins a row of the target to one of the source.
func (l *load) matching(target, source string) string {
	return spell(l.keys, pick(l, target+".%[1]s = "+source+".%[2]s", source+".%[2]s = "+target+".%[1]s"), " and ")
}

// comparisons are the ways to test that two values differ, given also a value that stands for NULL.
var comparisons = []string{
	"%[1]s <> %[2]s",
	"decode(%[1]s, %[2]s, 0, 1) = 1",
	"nvl(%[1]s, %[3]s) != nvl(%[2]s, %[3]s)",
	"%[1]s <> %[2]s or (%[1]s is null and %[2]s is not null) or (%[1]s is not null and %[2]s is null)",
	"not (coalesce(%[1]s, %[3]s) = coalesce(%[2]s, %[3]s))",
	"case when %[1]s = %[2]s or %[1]s is null and %[2]s is null then 0 else 1 end > 0",
	"lnnvl(%[1]s = %[2]s) and (%[1]s is not null or %[2]s is not null)",
}

// differing compares the tracked columns, which old and fresh spell: one by one, or else by a hash.
func (l *load) differing(old, fresh string) string {
	if l.comparison == len(comparisons) {
		digest := func(format string) string {
			return "standard_hash(" + strings.Join(each(l.tracked, func(c column) string {
				return fmt.Sprintf([...]string{text: "%s", number: "to_char(%s)", date: "to_char(%s, 'yyyymmddhh24miss')"}[c.kind], spell([]column{c}, format, ""))
			}), " || '|' || ") + " || '|', 'MD5')"
		}
		return digest(old) + " <> " + digest(fresh)
	}
	stand := [...]string{text: "'~'", number: "-1", date: "date '1900-01-01'"}
	return "(" + strings.Join(each(l.tracked, func(c column) string {
		return fmt.Sprintf(comparisons[l.comparison]+"%.0[3]s", spell([]column{c}, old, ""), spell([]column{c}, fresh, ""), stand[c.kind])
	}), " or ") + ")"
}

func (l *load) differs() string { return l.differing("h.%[1]s", "s.%[2]s") }

func (l *load) targetColumns() string {
	return list(l.SurrogateKey, list(names(l.attributes())...), l.From, l.To, l.Flag)
}

// into is the head of an insert, which may leave the columns to the definition.
func (l *load) into() string {
	return "insert into " + l.Target + only(l.random.IntN(4) > 0, " ("+l.targetColumns()+")")
}

// opening is the values of a new row, whose attributes format spells.
func (l *load) opening(format, alias string) string {
	return list(l.nextValue(), l.inserted(format), l.startSQL(alias), l.openEndSQL(), l.live)
}

func (l *load) inserted(format string) string {
	return list(each(l.attributes(), func(c column) string {
		value := spell([]column{c}, format, "")
		if l.Twist == LateLookup && c == l.carried[0] {
			return fmt.Sprintf("nvl((select max(z.label) from %s z where z.code = %s), '%s')", l.lookup, value, Marker)
		}
		return value
	})...)
}

// overwrite keeps the last carried column up to date, in the current row or in all.
func (l *load) overwrite() string {
	c := l.carried[len(l.carried)-1]
	l.Overwritten = []string{c.name}
	scope := only(l.chance(), " and "+l.current("h"))
	if l.chance() {
		return fmt.Sprintf("merge into %s h using %s s on (%s) when matched then update set h.%s = s.%s where decode(h.%[4]s, s.%[5]s, 0, 1) = 1%[6]s;\n",
			l.Target, l.rows(), l.matching("h", "s"), c.name, c.source, scope)
	}
	return fmt.Sprintf("update %s h set %s = (select s.%s from %s s where %s) where exists (select 1 from %[4]s s where %[5]s)%[6]s;\n",
		l.Target, c.name, c.source, l.rows(), l.matching("h", "s"), scope)
}

func (l *load) nextValue() string { return only(l.SurrogateKey != "", l.sequence+".nextval") }

func (l *load) closeAbsent() string {
	return fmt.Sprintf("update %s h set %s where %s and not exists (select 1 from %s s where %s);\n",
		l.Target, l.closing(l.endSQL("")), l.current("h"), l.rows(), l.matching("h", "s"))
}
