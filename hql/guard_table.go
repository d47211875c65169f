package hql

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"
)

// sealColumns describe the table before and after the last run whose tmp table passed its guards.
var sealColumns = []Column{
	{Name: "run", Type: "string"},
	{Name: "rows_before", Type: "bigint"},
	{Name: "fingerprint_before", Type: "string"},
	{Name: "rows_after", Type: "bigint"},
	{Name: "fingerprint_after", Type: "string"},
	{Name: isRerun.name(), Type: "boolean"},
	{Name: highestBeforeRun.name(), Type: keyType},
}

// gatherSeal gives one row of NULLs if there is no seal.
func (w *writer) gatherSeal(c *checkpoint, columns ...string) {
	c.gather("seal", mapped(columns, func(name string) item { return item{"max(s." + name + ")", name} }), "from "+w.seal.String()+" s")
}

// sizeItems count a table's rows and take its fingerprint, which tells two states with as many rows apart.
func (w *writer) sizeItems() []item {
	columns := w.columnNames()
	if (w.SurrogateKey != "" || w.Validity.From != "") && !w.asksSealForRerun() {
		identity := append(w.Current.oldColumns(), w.SurrogateKey, w.Validity.From)
		if w.SurrogateKey == "" {
			identity = append(identity, Concat(w.targetKeys()...).oldColumns()...)
		}
		columns = slices.DeleteFunc(columns, func(name string) bool { return !slices.Contains(identity, name) })
	}
	hashed := commaList(w.onTable(mapped(columns, Old)), "  ")
	return []item{{"count(*)", "row_count"}, {"concat(count(*), '/', coalesce(sum(hash(" + hashed + ")), 0))", "fingerprint"}}
}

// guardColumnOrder protects INSERT OVERWRITE, which goes by position. So does UNION ALL, which takes its names from the
// first branch: a row of distinct values put under a table's real columns shows where each name is. It needs no data,
// and does not compile if the number of columns is wrong. The planner of Hive 3.1 fails on the probe, and <=> keeps
// that planner out.
func (w *writer) guardColumnOrder(c *checkpoint, tables ...Table) {
	c.notes = append(c.notes, "Hive writes by position. The probe puts a row of numbered values under the real columns, to see where each name is.")
	markers := w.positionMarkers()
	tests := make([]Expr, len(markers))
	for i, marker := range markers {
		tests[i] = compare(Old(w.Columns[i].Name), "<=>", Text(marker))
	}
	probes := mapped(tables, func(table Table) string {
		return unionAll("select "+w.t+".* "+w.from(table)+" where false", selectAll(markers))
	})
	for i, probe := range probes {
		probes[i] = lines(w.selectColumns(), "from "+subquery(probe, w.t))
	}
	c.gather("probe", []item{{"count(*)", "tables_in_order"}}, "from "+subquery(unionAll(probes...), w.t), where(and(tests...).on(w.t)))
	c.stop(ColumnOrder, "probe.tables_in_order <> "+strconv.Itoa(len(tables)),
		"the columns of "+strings.Join(mapped(tables, Table.plain), " or ")+" are not in the order of "+DDLFile+
			". Translate the job again with the real definition, or rebuild the table.")
}

func (w *writer) positionMarkers() []string {
	markers := make([]string, len(w.Columns))
	booleans := 0
	for i, c := range w.Columns {
		switch position := strconv.Itoa(i + 1); {
		case isTemporal(c.Type):
			day := time.Date(2000, time.January, i+1, 0, 0, 0, 0, time.UTC)
			markers[i] = fmt.Sprintf("cast('%s' as %s)", day.Format(time.DateOnly), c.Type)
		case isText(c.Type):
			markers[i] = String(position)
		case c.Type == "binary":
			markers[i] = "cast('" + position + "' as binary)"
		case c.Type == "boolean":
			markers[i] = strconv.FormatBool(booleans%2 == 0)
			booleans++
		case strings.HasPrefix(c.Type, "decimal"):
			markers[i] = position + "BD"
		default:
			markers[i] = position
		}
	}
	return markers
}

// groups selects, as k.key_text, the shown value of each group of rows for which a condition holds.
func (w *writer) groups(table Table, filter Expr, by []Expr, having, shown Expr) string {
	return "from " + subquery(lines(
		selectList([]item{{shown.on(w.t), "key_text"}}),
		w.from(table),
		where(filter.on(w.t)),
		"group by "+strings.Join(w.onTable(varying(by)), ", "),
		"having "+having.on(w.t),
	), "k")
}

func (w *writer) repeats(table Table, filter Expr, keys []Expr) string {
	return w.groups(table, filter, keys, Text("count(*) > 1"), keyText(keys))
}

var countAndExample = []item{{"count(*)", "found"}, {"min(k.key_text)", "example"}}

// guardStagedRows looks for the faults that no history table may have.
func (w *writer) guardStagedRows(c *checkpoint) {
	if c.wants(TwoCurrentRows) {
		c.gather("twice_current", countAndExample, w.repeats(w.Tmp, w.Current, w.targetKeys()))
		c.stop(TwoCurrentRows, "twice_current.found > 0",
			"%s keys would have more than one current row, such as (%s). Run "+CheckFile+" and mend the rows that it lists.",
			"twice_current.found", "twice_current.example")
	}
	if c.wants(DuplicateSurrogateKey) && w.SurrogateKey != "" {
		w.gatherBadSurrogateKeys(c)
		c.stop(DuplicateSurrogateKey, "bad_keys.found > 0",
			"a value of "+w.SurrogateKey+" would be repeated or NULL, at or just above %s. Run "+CheckFile+
				" and mend the rows that it lists. If it lists none, see whether the type of the column has run out of numbers.",
			"bad_keys.example")
	}
}

func (w *writer) gatherBadSurrogateKeys(c *checkpoint) {
	key := Old(w.SurrogateKey)
	by, having := key, or(Text("count(*) > 1"), isNull(key))
	if hiveType := w.column(w.SurrogateKey).Type; hiveType == "int" || hiveType == "bigint" {
		c.notes = append(c.notes, "Surrogate keys are checked 32 at a time, so that the history is not shuffled. "+
			"Each key adds one bit to a sum, and a repeated key leaves fewer bits than rows.")
		number := Format("cast(%s as bigint)", key)
		by = Format("shiftright(%s, 5)", number)
		having = differ(Text("count(*)"), Format("length(translate(bin(sum(shiftleft(1L, cast(%s & 31 as int)))), '0', ''))", number))
	}
	c.gather("bad_keys", countAndExample, w.groups(w.Tmp, Expr{}, []Expr{by}, having, keyText([]Expr{Format("min(%s)", key)})))
}
