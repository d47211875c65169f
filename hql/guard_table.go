package hql

import (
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
	c.gather("seal", selectFrom(mapped(columns, func(name string) Item { return Item{Call("max", Ref("s", name)), name} }), from(w.seal, "s")))
}

// sizeItems count a table's rows and take its fingerprint, which tells two states with as many rows apart.
func (w *writer) sizeItems() []Item {
	columns := w.columnNames()
	if (w.SurrogateKey != "" || w.Validity.From != "") && !w.asksSealForRerun() {
		identity := append(w.Current.oldColumns(), w.SurrogateKey, w.Validity.From)
		if w.SurrogateKey == "" {
			identity = append(identity, together(w.targetKeys()...).oldColumns()...)
		}
		columns = slices.DeleteFunc(columns, func(name string) bool { return !slices.Contains(identity, name) })
	}
	hashed := refs(w.t, columns...)
	return []Item{{countAll, "row_count"}, {Format("concat(count(*), '/', coalesce(sum(hash({1...})), 0))", hashed...), "fingerprint"}}
}

// guardColumnOrder protects INSERT OVERWRITE, which goes by position. So does UNION ALL, which takes its names from the
// first branch: a row of distinct values put under a table's real columns shows where each name is. It needs no data,
// and does not compile if the number of columns is wrong. The planner of Hive 3.1 fails on the probe, and <=> keeps
// that planner out.
func (w *writer) guardColumnOrder(c *checkpoint, tables ...Table) {
	c.notes = append(c.notes, "Hive writes by position. The probe puts a row of numbered values under the real columns, to see where each name is.")
	markers := positionMarkers(w.Columns)
	tests := make([]Expr, len(markers))
	for i, marker := range markers {
		tests[i] = Infix(Ref(w.t, w.Columns[i].Name), "<=>", marker)
	}
	probes := mapped(tables, func(table Table) Relation {
		probe := UnionAll{selectFrom(unnamed(Format(w.t+".*")), w.from(table)).where(False), selectFrom(unnamed(markers...))}
		return w.rowsOf(probe)
	})
	c.gather("probe", selectFrom([]Item{{countAll, "tables_in_order"}}, w.from(UnionAll(probes))).where(And(tests...)))
	c.stop(ColumnOrder, Format("probe.tables_in_order <> {1}", integer(len(tables))),
		"the columns of "+strings.Join(mapped(tables, Table.plain), " or ")+" are not in the order of "+DDLFile+
			". Translate the job again with the real definition, or rebuild the table.")
}

func positionMarkers(columns []Column) []Expr {
	markers := make([]Expr, len(columns))
	booleans := 0
	for i, c := range columns {
		switch position := strconv.Itoa(i + 1); {
		case isTemporal(c.Type):
			markers[i] = Cast(Text(time.Date(2000, time.January, i+1, 0, 0, 0, 0, time.UTC).Format(time.DateOnly)), c.Type)
		case isText(c.Type):
			markers[i] = Text(position)
		case c.Type == "binary":
			markers[i] = Cast(Text(position), c.Type)
		case c.Type == "boolean":
			markers[i] = []Expr{True, False}[booleans%2]
			booleans++
		case strings.HasPrefix(c.Type, "decimal"):
			markers[i] = Number(position + "BD")
		default:
			markers[i] = Number(position)
		}
	}
	return markers
}

// groups counts the groups of rows for which a condition holds, as found, and gives the shown value of one as example.
func (w *writer) groups(table Table, filter Expr, by []Expr, having, shown Expr) *Select {
	groups := selectFrom([]Item{{shown.on(w.t), "key_text"}}, w.from(table)).where(filter.on(w.t))
	groups.GroupBy, groups.Having = w.onTable(varying(by)), having.on(w.t)
	return selectFrom([]Item{{countAll, "found"}, {Format("min(k.key_text)"), "example"}}, from(groups, "k"))
}

func (w *writer) repeats(table Table, filter Expr, keys []Expr) *Select {
	return w.groups(table, filter, keys, Format("count(*) > 1"), keyText(keys))
}

// guardStagedRows looks for the faults that no history table may have.
func (w *writer) guardStagedRows(c *checkpoint) {
	if c.wants(TwoCurrentRows) {
		c.gather("twice_current", w.repeats(w.Tmp, w.Current, w.targetKeys()))
		c.stop(TwoCurrentRows, Format("twice_current.found > 0"),
			"%s keys would have more than one current row, such as (%s). Run "+CheckFile+" and mend the rows that it lists.",
			Format("twice_current.found"), Format("twice_current.example"))
	}
	if c.wants(DuplicateSurrogateKey) && w.SurrogateKey != "" {
		w.gatherBadSurrogateKeys(c)
		c.stop(DuplicateSurrogateKey, Format("bad_keys.found > 0"),
			"a value of "+w.SurrogateKey+" would be repeated or NULL, at or just above %s. Run "+CheckFile+
				" and mend the rows that it lists. If it lists none, see whether the type of the column has run out of numbers.",
			Format("bad_keys.example"))
	}
}

func (w *writer) gatherBadSurrogateKeys(c *checkpoint) {
	key := Old(w.SurrogateKey)
	by, having := key, Or(Format("count(*) > 1"), isNull(key))
	if hiveType := w.column(w.SurrogateKey).Type; hiveType == "int" || hiveType == "bigint" {
		c.notes = append(c.notes, "Surrogate keys are checked 32 at a time, so that the history is not shuffled. "+
			"Each key adds one bit to a sum, and a repeated key leaves fewer bits than rows.")
		number := Format("cast({1} as bigint)", key)
		by = Format("shiftright({1}, 5)", number)
		having = differ(countAll, Format("length(translate(bin(sum(shiftleft(1L, cast({1} & 31 as int)))), '0', ''))", number))
	}
	c.gather("bad_keys", w.groups(w.Tmp, Expr{}, []Expr{by}, having, keyText([]Expr{Format("min({1})", key)})))
}
