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
	// t is the alias of every relation that has the user's own column names, and b that of the before table. Hive
	// confuses an alias with a column of the same name, so no column has these.
	t, b string
}

// The load's own temporary tables, as arguments of Table.Work.
const (
	sourceWork    = "new"
	allRowsWork   = "all_new"
	keyListWork   = "key_list"
	beforeWork    = "before"
	afterWork     = "after"
	publishWork   = "publish"
	rollbackWork  = "rollback"
	checkWork     = "check"
	reconcileWork = "reconcile"
)

func newWriter(load *Load, options Options) *writer {
	options.Layout = cmp.Or(options.Layout, CTELayout)
	options.Format = cmp.Or(options.Format, Parquet)
	options.MaxCloseShare = cmp.Or(options.MaxCloseShare, DefaultMaxCloseShare)
	options.Tmp = cmp.Or(options.Tmp, load.Target.withSuffix("_tmp"))
	options.Previous = cmp.Or(options.Previous, load.Target.withSuffix("_prev"))
	options.Legacy = cmp.Or(options.Legacy, load.Target.withSuffix("_legacy"))
	w := &writer{Load: load, Options: options, seal: options.Tmp.withSuffix("_seal")}
	w.t, w.b = w.unusedName("t"), w.unusedName("b")
	return w
}

// unusedName lengthens a name until no column of the user's has it.
func (w *writer) unusedName(name string) string {
	taken := w.columnNames()
	for _, query := range w.queries() {
		taken = append(taken, query.Columns...)
	}
	for slices.ContainsFunc(taken, func(column string) bool { return strings.EqualFold(column, name) }) {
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
	if i := slices.IndexFunc(w.Columns, func(c Column) bool { return c.Name == name }); i >= 0 {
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
	return cast(a.Value, w.column(column).Type)
}

// applied returns a list's assignments as they are stored, for Expr.after.
func (w *writer) applied(list []Assignment) []Assignment {
	return mapped(list, func(a Assignment) Assignment { return Assignment{Column: a.Column, Value: w.stored(list, a.Column)} })
}

// row is the select list of one row of the target, over one of the template's relations.
func (w *writer) row(alias string, value func(Column) Expr) []Item {
	return mapped(w.Columns, func(c Column) Item { return Item{value(c).in(alias), c.Name} })
}

// heading says what a part of the script does, and which legacy steps it stands for.
func (w *writer) heading(purpose string, stages ...Stage) string {
	rows := []string{prose(purpose)}
	for _, stage := range stages {
		for _, origin := range w.Origins[stage] {
			if row := Comment("Legacy: " + origin); !slices.Contains(rows, row) {
				rows = append(rows, row)
			}
		}
	}
	return lines(rows...)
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
