package hql

import (
	"cmp"
	"slices"
	"strconv"
)

// baseCTE is the table that the night starts from.
const baseCTE = "tmp_base"

// lookupCTEs lead up to tmp_main, which has one row for each key that is in the source, or whose absence matters.
func (w *writer) lookupCTEs() []cte {
	return []cte{w.newCTE(), w.baseCTE(), w.currentCTE(), w.mainCTE()}
}

func inRelation(alias string, exprs []Expr) []Item {
	return mapped(exprs, func(e Expr) Item { return Item{Value: e.in(alias)} })
}

// joinKeys returns the column by which each key is joined: its own, or one that holds its expression.
func joinKeys(keys []Expr, side row, prefix string) []Expr {
	columns := slices.Clone(keys)
	for i, key := range keys {
		if key.kind != columnNode || key.readsNoRow() {
			columns[i] = mark(side, prefix+strconv.Itoa(i+1))
		}
	}
	return columns
}

func (w *writer) newKeys() []Expr { return joinKeys(w.sourceKeys(), newMark, "source_key_") }
func (w *writer) oldKeys() []Expr { return joinKeys(w.targetKeys(), oldMark, "table_key_") }

func (w *writer) keyItems(keys, columns []Expr) []Item {
	var items []Item
	for i, key := range keys {
		if !key.Equal(columns[i]) {
			items = append(items, Item{key.on(w.t), columns[i].name()})
		}
	}
	return items
}

func (w *writer) keysMatch() Expr { return matching(w.newKeys(), w.oldKeys()).between("n", "o") }

func matching(left, right []Expr) Expr {
	pairs := make([]Expr, len(left))
	for i := range pairs {
		pairs[i] = Infix(left[i], "<=>", right[i])
	}
	return And(pairs...)
}

func withKeys(columns, keys []Expr) []Expr {
	for _, key := range keys {
		if !slices.ContainsFunc(columns, key.Equal) {
			columns = append(columns, key)
		}
	}
	return columns
}

// newColumns are all the columns of tmp_new, and oldColumns those of the old row with its keys.
func (w *writer) newColumns() []Expr {
	return append(withKeys(mapped(w.Source.Columns, New), w.newKeys()), inSource)
}

func (w *writer) renamed(columns []Expr) []Item {
	return mapped(columns, func(column Expr) Item { return Item{column.on(w.t), column.name()} })
}

func (w *writer) oldItems() []Item {
	return append(w.renamed(mapped(w.columnNames(), Old)), w.keyItems(w.targetKeys(), w.oldKeys())...)
}

func (w *writer) newCTE() cte {
	items := slices.Concat(w.renamed(mapped(w.Source.Columns, New)), w.keyItems(w.sourceKeys(), w.newKeys()), []Item{{True, inSource.name()}})
	return w.cte("tmp_new", "Source: the new data.", selectFrom(items, w.from(w.Target.Work(sourceWork))), SourceStage)
}

// rewound is a column of the target's row after the job's undo step.
func (w *writer) rewound(column string) Expr {
	if w.Rewind == nil || w.Rewind.Reopen.IsZero() {
		return Old(column)
	}
	return ifElse(w.Rewind.Reopen, w.stored(w.Rewind.Set, column), Old(column))
}

func (w *writer) survivesRewind() Expr {
	if w.Rewind == nil {
		return Expr{}
	}
	return notTrue(w.Rewind.Drop)
}

func (w *writer) baseCTE() cte {
	restored := w.respelled(w.restored(w.active(w.Target)))
	if w.Rewind == nil {
		return w.cte(baseCTE, "The table as it was before any attempt at this run.", restored)
	}
	items := mapped(w.columnNames(), func(name string) Item { return Item{w.rewound(name).on(w.t), name} })
	query := selectFrom(items, w.from(restored)).where(w.survivesRewind().on(w.t))
	return w.cte(baseCTE, "Undo: the table as it was before any attempt at this run, after the undo step of the job.", query, RewindStage)
}

// respelled gives an imported row the spelling of those that the load writes.
func (w *writer) respelled(rows Relation) Relation {
	if !slices.ContainsFunc(w.Columns, func(c Column) bool { return !c.Respelled.IsZero() }) {
		return rows
	}
	return selectFrom(mapped(w.Columns, func(c Column) Item { return Item{cmp.Or(c.Respelled, Old(c.Name)).on(w.t), c.Name} }), w.from(rows))
}

func (w *writer) currentCTE() cte {
	query := selectFrom(append(w.oldItems(), Item{True, inTable.name()}), w.from(named(baseCTE))).where(w.Current.on(w.t))
	if w.usesKeyList() {
		return w.cte("tmp_self1", "Lookup: the current rows, and whether the key list has them.", w.withKeyList(query), LookupStage, DeleteStage)
	}
	return w.cte("tmp_self1", "Lookup: the current rows.", query, LookupStage)
}

func (w *writer) withKeyList(current *Select) *Select {
	listed := mapped(w.Deletes.KeyList.Columns, New)
	list := selectFrom(append(w.renamed(listed), Item{True, inKeyList.name()}), w.from(w.Target.Work(keyListWork)))
	list.GroupBy = w.onTable(listed)
	return selectFrom(unnamed(star("o"), inKeyList.in("k")),
		from(current, "o"), from(list, "k").joined(LeftJoin, matching(listed, w.oldKeys()).between("k", "o")))
}

func (w *writer) mainCTE() cte {
	items := unnamed(star("n"), star("o"))
	for i, o := range w.Overwrites {
		items = append(items, Item{And(w.isLive(), isNotNull(inTable), o.Test).between("n", "o"), overwriteMark(i).name()})
	}
	join := LeftJoin
	if w.looksAtAbsent() {
		join = FullJoin
	}
	query := selectFrom(append(items, Item{outsidePlanner(w.decideAction().between("n", "o")), actionOf.name()}),
		from(named("tmp_new"), "n"), from(named("tmp_self1"), "o").joined(join, w.keysMatch()))
	return w.cte("tmp_main", "Lookup and compare: each source row beside the current row of its key, and the action to take.",
		query, LookupStage, CompareStage, DeleteStage)
}

// rowsOf selects the target's columns from a relation that has them.
func (w *writer) rowsOf(relation Relation) *Select {
	return selectFrom(w.allColumns(), w.from(relation))
}

// allOf selects every column. The guard on the order of columns makes that safe for a stored table.
func (w *writer) allOf(relation Relation) *Select {
	return selectFrom(unnamed(star(w.t)), w.from(relation))
}

func star(alias string) Expr { return Number(alias + ".*") }
