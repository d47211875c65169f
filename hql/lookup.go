package hql

import (
	"slices"
	"strconv"
)

var fromMain = from(named("tmp_main"), "m")

// lookupCTEs lead up to tmp_main, which has one row for each key that is in the source or has a current row.
func (w *writer) lookupCTEs() []cte {
	ctes := []cte{w.newCTE()}
	if w.Rewind != nil {
		ctes = append(ctes, w.rewindCTE())
	}
	if w.reopens() {
		ctes = append(ctes, w.latestCTE())
	}
	return append(ctes, w.currentCTE(), w.mainCTE())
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
	columns := append(w.sourceColumns(), inSource)
	if w.asksSealForRerun() {
		columns = append(columns, isRerun)
	}
	return columns
}

func (w *writer) sourceColumns() []Expr { return withKeys(mapped(w.Source.Columns, New), w.newKeys()) }

func (w *writer) oldColumns() []Expr { return withKeys(mapped(w.columnNames(), Old), w.oldKeys()) }

func (w *writer) renamed(columns []Expr) []Item {
	return mapped(columns, func(column Expr) Item { return Item{column.on(w.t), column.name()} })
}

func (w *writer) oldItems() []Item {
	return append(w.renamed(mapped(w.columnNames(), Old)), w.keyItems(w.targetKeys(), w.oldKeys())...)
}

func (w *writer) newCTE() cte {
	query := selectFrom(append(w.renamed(mapped(w.Source.Columns, New)), w.keyItems(w.sourceKeys(), w.newKeys())...), w.from(w.Target.Work(sourceWork)))
	if w.asksSealForRerun() {
		query.Items, query.From = append(query.Items, Item{Value: isRerun.in(w.b)}), append(query.From, w.joinBefore())
	}
	query.Items = append(query.Items, Item{True, inSource.name()})
	return w.cte("tmp_new", "Source: the new data.", query, SourceStage)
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

func (w *writer) rewindCTE() cte {
	items := mapped(w.columnNames(), func(name string) Item { return Item{w.rewound(name).on(w.t), name} })
	query := selectFrom(items, w.from(w.Target)).where(w.survivesRewind().on(w.t))
	return w.cte("tmp_base", "Undo: the table after the job has taken back an earlier attempt.", query, RewindStage)
}

func (w *writer) fromBase() From {
	if w.Rewind != nil {
		return w.from(named("tmp_base"))
	}
	return w.from(w.Target)
}

func (w *writer) recency() string { return w.unusedName("recency") }

func (w *writer) latestCTE() cte {
	order := []Expr{ifElse(w.Current, integer(0), integer(1))}
	tieBreakers := w.columnNames()
	if i := slices.IndexFunc(w.Columns, func(c Column) bool { return c.Role == Counter }); i >= 0 {
		tieBreakers = slices.Concat(tieBreakers[i:], tieBreakers[:i])
	}
	if w.SurrogateKey != "" {
		tieBreakers = []string{w.SurrogateKey}
	}
	if w.Validity.From != "" {
		order = append(order, descending(w.startTime(Old(w.Validity.From))))
	}
	for _, name := range tieBreakers {
		if name != w.Validity.From && !slices.ContainsFunc(w.targetKeys(), Old(name).Equal) {
			order = append(order, descending(Old(name)))
		}
	}
	rank := over(rowNumber, w.targetKeys(), order)
	query := selectFrom(append(w.allColumns(), Item{rank.on(w.t), w.recency()}), w.fromBase()).where(Or(w.Current, w.closedByThisRun()).on(w.t))
	const purpose = "The current rows, and those that an earlier attempt at this run closed. If a corrected rerun brings back " +
		"a key that was taken for deleted, its latest row is reopened."
	return w.cte("tmp_latest", purpose, query, DeleteStage)
}

func (w *writer) isLookedUp() Expr { return Or(w.Current, Infix(Old(w.recency()), "=", integer(1))) }

func (w *writer) currentCTE() cte {
	query := selectFrom(append(w.oldItems(), Item{True, inTable.name()}), w.fromBase()).where(w.Current.on(w.t))
	if w.reopens() {
		query = selectFrom(append(query.Items, Item{notTrue(w.Current).on(w.t), wasClosed.name()}), w.from(named("tmp_latest"))).where(w.isLookedUp().on(w.t))
	}
	if w.tellsFirstVersionsByKey() {
		query.Items, query.From = append(query.Items, Item{Value: highestBeforeRun.in(w.b)}), append(query.From, w.joinBefore())
	}
	if w.usesKeyList() {
		return w.cte("tmp_self1", "Lookup: the current rows, and whether the key list has them.", w.withKeyList(query), LookupStage, DeleteStage)
	}
	return w.cte("tmp_self1", "Lookup: the current rows.", query, LookupStage)
}

func (w *writer) withKeyList(current *Select) *Select {
	columns := append(w.oldColumns(), inTable)
	if w.reopens() {
		columns = append(columns, wasClosed)
	}
	if w.tellsFirstVersionsByKey() {
		columns = append(columns, highestBeforeRun)
	}
	listed := mapped(w.Deletes.KeyList.Columns, New)
	list := selectFrom(append(w.renamed(listed), Item{True, inKeyList.name()}), w.from(w.Target.Work(keyListWork)))
	list.GroupBy = w.onTable(listed)
	return selectFrom(append(inRelation("o", columns), Item{Value: inKeyList.in("k")}),
		from(current, "o"), from(list, "k").joined(LeftJoin, matching(listed, w.oldKeys()).between("k", "o")))
}

// mainColumns are the columns of tmp_main that later CTEs may read.
func (w *writer) mainColumns() []Expr {
	return slices.Concat(w.sourceColumns(), w.oldColumns(), w.overwriteMarks(), []Expr{actionOf})
}

func (w *writer) mainCTE() cte {
	reopened := w.reopened()
	joined := func(e Expr) Expr { return e.after(reopened...).between("n", "o") }
	items := inRelation("n", w.newColumns())
	for _, column := range w.oldColumns() {
		items = append(items, Item{joined(column), column.name()})
	}
	for i, o := range w.Overwrites {
		items = append(items, Item{joined(And(w.isLive(), isNotNull(inTable), w.overwriteTest(o))), overwriteMark(i).name()})
	}
	items = append(items, Item{joined(w.decideAction()), actionOf.name()})
	query := selectFrom(items, from(named("tmp_new"), "n"), from(named("tmp_self1"), "o").joined(FullJoin, w.keysMatch()))

	main := w.cte("tmp_main", "Lookup and compare: each source row beside the current row of its key, and the action to take.",
		query, LookupStage, CompareStage, DeleteStage)
	main.Heading = lines(main.Heading, w.actionLegend())
	return main
}

// pastRows selects the rows that tmp_self1 leaves out.
func (w *writer) pastRows() Relation {
	past := selectFrom(w.allColumns(), w.fromBase()).where(notTrue(Or(w.Current, w.closedByThisRun())).on(w.t))
	if !w.reopens() {
		return past
	}
	return UnionAll{past, w.rowsOf(named("tmp_latest")).where(notTrue(w.isLookedUp()).on(w.t))}
}

// rowsOf selects the target's columns from a relation that has them.
func (w *writer) rowsOf(relation Relation) *Select {
	return selectFrom(w.allColumns(), w.from(relation))
}

// ofMain selects columns of the rows of tmp_main for which a condition holds.
func ofMain(columns []Expr, condition Expr) *Select {
	return selectFrom(inRelation("m", columns), fromMain).where(condition.in("m"))
}
