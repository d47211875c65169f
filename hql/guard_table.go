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
	// is_rerun says that the run had been loaded before, and could not be taken back.
	{Name: "is_rerun", Type: "boolean"},
	// Only the first release, whose seals are still in use, filled this one.
	{Name: "highest_before_run", Type: keyType},
}

// gatherSeal gives NULLs if there is no seal.
func (w *writer) gatherSeal(c *checkpoint, columns ...string) {
	items := mapped(columns, func(name string) Item { return Item{Call("max", Ref("s", name)), name} })
	c.gather("seal", selectFrom(append(items, Item{countAll, "row_count"}), from(w.seal, "s")))
}

// sizeItems count a table's rows and take its fingerprint, which tells two states with as many rows apart.
func (w *writer) sizeItems() []Item {
	return []Item{{countAll, "row_count"}, {fingerprint(w.storedValues()...), "fingerprint"}}
}

func (w *writer) storedValues() []Expr {
	return mapped(w.storedColumns(), func(c Column) Expr { return Ref(w.t, c.Name) })
}

func fingerprint(values ...Expr) Expr {
	return filled(Format("concat(count(*), '/', coalesce(sum(hash({1...})), 0))", values...))
}

// firstFingerprint is how the first release took that of most tables.
func (w *writer) firstFingerprint() Item {
	identity := append(w.Current.oldColumns(), w.SurrogateKey, w.Validity.From)
	if w.SurrogateKey == "" {
		identity = append(identity, together(w.targetKeys()...).oldColumns()...)
	}
	columns := slices.DeleteFunc(w.columnNames(), func(name string) bool { return !slices.Contains(identity, name) })
	if len(columns) == 0 {
		columns = w.columnNames()
	}
	return Item{fingerprint(refs(w.t, columns...)...), "first_fingerprint"}
}

// guardColumnOrder protects INSERT OVERWRITE, which goes by position. So does UNION ALL, which takes its names from the
// first branch: a row of distinct values put under a table's real columns shows where each name is. It needs no data,
// and does not compile if the number of columns is wrong. The planner of Hive 3.1 fails on the probe, and <=> keeps
// that planner out.
func (w *writer) guardColumnOrder(c *checkpoint, tables ...Table) {
	c.notes = append(c.notes, "Hive writes by position. The probe puts a row of numbered values under the real columns, to see where each name is.")
	markers := positionMarkers(w.Columns)
	numbered, tests := make([]Item, len(markers)), make([]Expr, len(markers))
	for i, marker := range markers {
		numbered[i].Value, tests[i] = marker, Infix(Ref(w.t, w.Columns[i].Name), "<=>", marker)
	}
	probes := mapped(tables, func(table Table) Relation {
		others := w.storedColumns()[len(w.Columns):]
		if table == w.undo {
			others = w.undoColumns()
		}
		row := selectFrom(unnamed(star("m")), from(named(markersCTE), "m"))
		for i := range others {
			row.Items = append(row.Items, Item{Null, "n" + strconv.Itoa(i+1)})
		}
		return w.rowsOf(UnionAll{w.allOf(table).where(False), row})
	})
	c.ctes = append(c.ctes, CTE{Name: markersCTE, Body: selectFrom(numbered)})
	c.gather("probe", selectFrom([]Item{{countAll, "tables_in_order"}}, w.from(UnionAll(probes))).where(filled(And(tests...))))
	c.stop(ColumnOrder, Format("probe.tables_in_order <> {1}", integer(len(tables))),
		tables[0].plain()+" or a copy has another column order than "+DDLFile+". See the runbook.")
}

const markersCTE = "tmp_markers"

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
func (w *writer) groups(rows *Select, by []Expr, having, shown Expr) *Select {
	groups := selectFrom([]Item{{shown.on(w.t), "key_text"}}, rows.From...).where(rows.Where)
	groups.GroupBy, groups.Having = w.onTable(varying(by)), having.on(w.t)
	return selectFrom([]Item{{countAll, "found"}, {Format("min(k.key_text)"), "example"}}, from(groups, "k"))
}

func (w *writer) repeats(table Relation, filter Expr, keys []Expr) *Select {
	return w.groups(w.allOf(table).where(filter.on(w.t)), keys, Format("count(*) > 1"), keyText(keys))
}

// guardStagedRows looks for the faults that no history table may have. keyed has the rows of the tmp table among which
// a surrogate key could repeat.
func (w *writer) guardStagedRows(c *checkpoint, keyed *Select) {
	if c.wants(TwoCurrentRows) {
		c.gather("twice_current", w.repeats(w.Tmp, w.Current, w.targetKeys()))
		c.stop(TwoCurrentRows, Format("twice_current.found > 0"),
			"%s keys would have several, such as (%s). Run "+CheckFile+".",
			Format("twice_current.found"), Format("twice_current.example"))
	}
	if c.wants(DuplicateSurrogateKey) && w.SurrogateKey != "" {
		key := Old(w.SurrogateKey)
		c.gather("bad_keys", w.groups(keyed, []Expr{key}, Or(Format("count(*) > 1"), isNull(key)), keyText([]Expr{key})))
		c.stop(DuplicateSurrogateKey, Format("bad_keys.found > 0"),
			w.SurrogateKey+" would be repeated or NULL, as in (%s). Run "+CheckFile+".",
			Format("bad_keys.example"))
	}
}
