package hql

import (
	"cmp"
	"slices"
	"strings"
)

// writer is a load with its options, and their defaults filled in.
type writer struct {
	*Load
	Options
	// seal is a table of one row that describes the last tmp table to pass its guards.
	seal Table
	// undo holds the delta of the last run, and runs a row for each that has finished.
	undo, runs Table
	// t is the alias of every relation that has the user's own column names, b that of the before table, and u of a delta. Hive
	// confuses an alias with a column of the same name, so no column has these.
	t, b, u string
	// taken has the names of the user's columns, in lower case, and positions those of the target.
	taken     map[string]bool
	positions map[string]int
	// names are those of load.hql, while it is being written.
	names namedValues
	// cited is what the last heading said of the legacy job, and quoted the origins whose remarks have been given.
	cited, quoted []string
}

// The load's own temporary tables, as arguments of Table.Work.
const (
	sourceWork      = "new"
	allRowsWork     = "all_new"
	keyListWork     = "key_list"
	sourceGuardWork = "source"
	undoWork        = "undo"
	changesWork     = "changes"
	deltaWork       = "delta"
	partitionsWork  = "partitions"
	beforeWork      = "before"
	afterWork       = "after"
	publishWork     = "publish"
	rollbackWork    = "rollback"
	checkWork       = "check"
	reconcileWork   = "reconcile"
)

func newWriter(load *Load, options Options) *writer {
	options.Layout = cmp.Or(options.Layout, CTELayout)
	if load.PartitionColumns > 0 && options.Layout == PartitionedLayout {
		options.Layout = CTELayout // The table keeps the partitions that it has.
	}
	options.Format = cmp.Or(options.Format, Parquet)
	options.MaxCloseShare = cmp.Or(options.MaxCloseShare, DefaultMaxCloseShare)
	options.Tmp = cmp.Or(options.Tmp, load.Target.withSuffix("_tmp"))
	options.Previous = cmp.Or(options.Previous, load.Target.withSuffix("_prev"))
	options.Legacy = cmp.Or(options.Legacy, load.Target.withSuffix("_legacy"))
	w := &writer{Load: load, Options: options, seal: options.Tmp.withSuffix("_seal")}
	w.taken, w.positions = map[string]bool{}, map[string]int{}
	for i, c := range load.Columns {
		w.taken[strings.ToLower(c.Name)], w.positions[c.Name] = true, i
	}
	for _, query := range w.queries() {
		for _, name := range query.Columns {
			w.taken[strings.ToLower(name)] = true
		}
	}
	w.undo, w.runs = options.Tmp.withSuffix("_undo"), options.Tmp.withSuffix("_runs")
	w.t, w.b, w.u = w.unusedName("t"), w.unusedName("b"), w.unusedName("u")
	return w
}

// unusedName lengthens a name until no column of the user's has it.
func (w *writer) unusedName(name string) string {
	for w.taken[name] {
		name += "_"
	}
	return name
}

// queries returns all that the load stages, in order, each under the name of its temporary table.
func (w *writer) queries() []Query {
	source := w.Source
	source.Name = sourceWork
	queries := append(slices.Clone(w.Staging), source)
	if w.usesKeyList() && w.Deletes.KeyList != nil {
		keyList := *w.Deletes.KeyList
		keyList.Name = keyListWork
		queries = append(queries, keyList)
	}
	return queries
}

func (w *writer) from(relation Relation) From { return from(relation, w.t) }

func (w *writer) columnNames() []string {
	return mapped(w.Columns, func(c Column) string { return c.Name })
}

// column returns the target's column of that name, or the zero Column.
func (w *writer) column(name string) Column {
	if i, ok := w.positions[name]; ok {
		return w.Columns[i]
	}
	return Column{}
}

// allColumns selects the target's columns by name, in order.
func (w *writer) allColumns() []Item { return columnsOf(w.t, w.columnNames()...) }

func (w *writer) onTable(exprs []Expr) []Expr {
	return mapped(exprs, func(e Expr) Expr { return e.on(w.t) })
}

func (w *writer) sourceKeys() []Expr { return mapped(w.Keys, func(k Key) Expr { return k.Source }) }
func (w *writer) targetKeys() []Expr { return mapped(w.Keys, func(k Key) Expr { return k.Target }) }

func (w *writer) deletes() bool { return w.Deletes.Policy != Ignore }

func (w *writer) usesKeyList() bool {
	return w.deletes() && (w.Deletes.Absence == GoneIfUnlisted || w.Deletes.Absence == GoneIfListed)
}

// insertions returns the assignment lists of the rows that the load inserts.
func (w *writer) insertions() [][]Assignment {
	if w.Deletes.Policy == Tombstone {
		return [][]Assignment{w.NewKey, w.NewVersion, w.Deletes.Tombstone}
	}
	return [][]Assignment{w.NewKey, w.NewVersion}
}

// stored is what a list stores in a column: its value cast to the column's type, or else the old row's.
func (w *writer) stored(list []Assignment, column string) Expr {
	a, ok := assignmentTo(list, column)
	if !ok || a.Value.IsZero() || a.Value.Equal(Old(column)) {
		return Old(column)
	}
	if hiveType := w.column(column).Type; w.typeOf(a.Value) != hiveType {
		return cast(a.Value, hiveType)
	}
	return a.Value
}

// typeOf is the type of a column of either row, and empty for any other value.
func (w *writer) typeOf(e Expr) string {
	switch i := slices.Index(w.Source.Columns, e.text); {
	case e.row == oldRow:
		return w.column(e.text).Type
	case e.row == newRow && i >= 0 && i < len(w.Source.Types):
		return w.Source.Types[i]
	}
	return ""
}

// applied returns a list's assignments as they are stored, for Expr.after.
func (w *writer) applied(list []Assignment) []Assignment {
	return mapped(list, func(a Assignment) Assignment { return Assignment{Column: a.Column, Value: w.stored(list, a.Column)} })
}

// row is the select list of one row of the target, over one of the template's relations.
func (w *writer) row(alias string, value func(Column) Expr) []Item {
	return mapped(w.Columns, func(c Column) Item { return Item{value(c).in(alias), c.Name} })
}

// heading says what a part of the script does, and which legacy steps it stands for, unless the last one did.
func (w *writer) heading(purpose string, stages ...Stage) string {
	var origins []string
	for _, stage := range stages {
		for _, origin := range w.Origins[stage] {
			if !slices.Contains(origins, origin) {
				origins = append(origins, origin)
			}
		}
	}
	if len(origins) == 0 || slices.Equal(origins, w.cited) {
		return prose(purpose)
	}
	w.cited = origins
	return prose(purpose + " Legacy: " + strings.Join(mapped(origins, func(origin string) string {
		if remark := w.Remarks[origin]; remark != "" && !slices.Contains(w.quoted, origin) {
			w.quoted = append(slices.Clip(w.quoted), origin)
			return origin + " (" + remark + ")"
		}
		return origin
	}), ", "))
}

// temporary and overwrite write statements of the template's own.
func (w *writer) temporary(work string, query Relation) string {
	return temporaryTable(w.Target.Work(work), w.names.in(compact{query}))
}

func (w *writer) overwrite(table Table, query Relation) string {
	head := "insert overwrite table " + table.String()
	if with, ok := query.(With); ok {
		return statement("", w.names.in(compact{With{with.CTEs, headed{head, with.Body}}}))
	}
	return statement("", w.names.in(compact{headed{head, query}}))
}

// cte is one of the template's named queries, with the stages that it stands for.
type cte struct {
	CTE
	stages []Stage
}

func with(ctes []cte, body Relation) With {
	return With{mapped(ctes, func(c cte) CTE { return c.CTE }), body}
}

// named is a CTE as a query reads it.
func named(name string) Table { return Table{Name: name} }

func (w *writer) cte(name, purpose string, query Relation, stages ...Stage) cte {
	return cte{CTE{name, w.heading(purpose, stages...), query}, stages}
}

// plain is a table's name for messages and comments.
func (t Table) plain() string {
	switch {
	case t.DatabaseVar != "":
		return "<" + t.DatabaseVar + ">." + t.Name
	case t.Database != "":
		return t.Database + "." + t.Name
	}
	return t.Name
}
