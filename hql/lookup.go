package hql

import (
	"slices"
	"strconv"
	"strings"
)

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

func inRelation(alias string, exprs []Expr) []string {
	return mapped(exprs, func(e Expr) string { return e.in(alias) })
}

// joinKeys returns the column by which each key is joined: its own, or one that holds its expression.
func joinKeys(keys []Expr, side row, prefix string) []Expr {
	columns := slices.Clone(keys)
	for i, key := range keys {
		if len(key.pieces) > 1 || key.readsNoRow() {
			columns[i] = mark(side, prefix+strconv.Itoa(i+1))
		}
	}
	return columns
}

func (w *writer) newKeys() []Expr { return joinKeys(w.sourceKeys(), newMark, "source_key_") }
func (w *writer) oldKeys() []Expr { return joinKeys(w.targetKeys(), oldMark, "table_key_") }

func (w *writer) keyItems(keys, columns []Expr) []item {
	var items []item
	for i, key := range keys {
		if !key.equal(columns[i]) {
			items = append(items, item{key.on(w.t), columns[i].name()})
		}
	}
	return items
}

func (w *writer) keysMatch() string { return matching(w.newKeys(), w.oldKeys()).between("n", "o") }

func matching(left, right []Expr) Expr {
	pairs := make([]Expr, len(left))
	for i := range pairs {
		pairs[i] = compare(left[i], "<=>", right[i])
	}
	return and(pairs...)
}

func withKeys(columns, keys []Expr) []Expr {
	for _, key := range keys {
		if !slices.ContainsFunc(columns, key.equal) {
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

func (w *writer) renamed(columns []Expr) []item {
	return mapped(columns, func(column Expr) item { return item{column.on(w.t), column.name()} })
}

func (w *writer) oldItems() []item {
	return append(w.renamed(mapped(w.columnNames(), Old)), w.keyItems(w.targetKeys(), w.oldKeys())...)
}

func (w *writer) newCTE() cte {
	items := append(w.renamed(mapped(w.Source.Columns, New)), w.keyItems(w.sourceKeys(), w.newKeys())...)
	var join string
	if w.asksSealForRerun() {
		items, join = append(items, item{value: isRerun.in(w.b)}), w.joinBefore()
	}
	items = append(items, item{"true", inSource.name()})
	return w.cte("tmp_new", "Source: the new data.", lines(selectList(items), w.from(w.Target.Work(sourceWork)), join), SourceStage)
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
	items := mapped(w.columnNames(), func(name string) item { return item{w.rewound(name).on(w.t), Identifier(name)} })
	query := lines(selectList(items), w.from(w.Target), where(w.survivesRewind().on(w.t)))
	return w.cte("tmp_base", "Undo: the table after the job has taken back an earlier attempt.", query, RewindStage)
}

func (w *writer) fromBase() string {
	if w.Rewind != nil {
		return "from tmp_base " + w.t
	}
	return w.from(w.Target)
}

func (w *writer) recency() string { return w.unusedName("recency") }

func (w *writer) latestCTE() cte {
	order := []Expr{ifElse(w.Current, Text("0"), Text("1"))}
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
		if name != w.Validity.From && !slices.ContainsFunc(w.targetKeys(), Old(name).equal) {
			order = append(order, descending(Old(name)))
		}
	}
	rank := over(Text("row_number()"), w.targetKeys(), order)
	query := lines(
		selectList([]item{w.allColumns(), {rank.on(w.t), w.recency()}}),
		w.fromBase(),
		where(or(w.Current, w.closedByThisRun()).on(w.t)),
	)
	const purpose = "The current rows, and those that an earlier attempt at this run closed. If a corrected rerun brings back " +
		"a key that was taken for deleted, its latest row is reopened."
	return w.cte("tmp_latest", purpose, query, DeleteStage)
}

func (w *writer) isLookedUp() Expr { return or(w.Current, compare(Old(w.recency()), "=", Text("1"))) }

func (w *writer) currentCTE() cte {
	items := append(w.oldItems(), item{"true", inTable.name()})
	from, filter := w.fromBase(), w.Current
	if w.reopens() {
		items = append(items, item{notTrue(w.Current).on(w.t), wasClosed.name()})
		from, filter = "from tmp_latest "+w.t, w.isLookedUp()
	}
	if w.tellsFirstVersionsByKey() {
		items, from = append(items, item{value: highestBeforeRun.in(w.b)}), lines(from, w.joinBefore())
	}
	query := lines(selectList(items), from, where(filter.on(w.t)))
	if w.usesKeyList() {
		return w.cte("tmp_self1", "Lookup: the current rows, and whether the key list has them.", w.withKeyList(query), LookupStage, DeleteStage)
	}
	return w.cte("tmp_self1", "Lookup: the current rows.", query, LookupStage)
}

func (w *writer) withKeyList(current string) string {
	columns := append(w.oldColumns(), inTable)
	if w.reopens() {
		columns = append(columns, wasClosed)
	}
	if w.tellsFirstVersionsByKey() {
		columns = append(columns, highestBeforeRun)
	}
	listed := mapped(w.Deletes.KeyList.Columns, New)
	list := lines(
		selectList(append(w.renamed(listed), item{"true", inKeyList.name()})),
		w.from(w.Target.Work(keyListWork)),
		"group by "+strings.Join(w.onTable(listed), ", "),
	)
	return lines(
		selectAll(append(inRelation("o", columns), inKeyList.in("k"))),
		"from "+subquery(current, "o"),
		"left join "+subquery(list, "k"),
		"  on "+matching(listed, w.oldKeys()).between("k", "o"),
	)
}

// mainColumns are the columns of tmp_main that later CTEs may read.
func (w *writer) mainColumns() []Expr {
	return slices.Concat(w.sourceColumns(), w.oldColumns(), w.overwriteMarks(), []Expr{actionOf})
}

func (w *writer) mainCTE() cte {
	reopened := w.reopened()
	joined := func(e Expr) string { return e.after(reopened...).between("n", "o") }
	var kept []string
	var items []item
	for _, column := range w.oldColumns() {
		if a, ok := assignmentTo(reopened, column.pieces[0].text); ok && column.reads(oldRow) {
			items = append(items, item{a.Value.between("n", "o"), column.name()})
		} else {
			kept = append(kept, column.in("o"))
		}
	}
	for i, o := range w.Overwrites {
		items = append(items, item{joined(and(w.isLive(), isNotNull(inTable), w.overwriteTest(o))), overwriteMark(i).name()})
	}
	items = append(items, item{joined(w.decideAction()), actionOf.name()})
	items = slices.Insert(items, 0, item{value: commaList(inRelation("n", w.newColumns()), "")}, item{value: commaList(kept, "")})
	query := lines(selectList(items), "from tmp_new n", "full outer join tmp_self1 o", "  on "+w.keysMatch())

	main := w.cte("tmp_main", "Lookup and compare: each source row beside the current row of its key, and the action to take.",
		query, LookupStage, CompareStage, DeleteStage)
	main.heading = lines(main.heading, w.actionLegend())
	return main
}

// pastRows selects the rows that tmp_self1 leaves out.
func (w *writer) pastRows() string {
	past := lines(w.selectColumns(), w.fromBase(), where(notTrue(or(w.Current, w.closedByThisRun())).on(w.t)))
	if !w.reopens() {
		return past
	}
	return unionAll(past, lines(w.rowsOf("tmp_latest"), where(notTrue(w.isLookedUp()).on(w.t))))
}

// rowsOf selects the target's columns from a CTE that has them.
func (w *writer) rowsOf(name string) string { return lines(w.selectColumns(), "from "+name+" "+w.t) }
