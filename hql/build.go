package hql

import "slices"

// A night takes three statements. Only the first joins the source, and only the last copies the history.

// changesStatement keeps the rows of tmp_main to which something happens.
func (w *writer) changesStatement() string {
	ctes, main := w.lookupCTEs(), from(named("tmp_main"), "m")
	if len(w.Overwrites) > 0 {
		main = from(selectFrom([]Item{{Value: star("m")}, {And(actionIs(keepRow), w.alters(overwriteMark)).in("m"), isOverwritten.name()}}, main), "m")
	}
	return w.temporary(changesWork, with(ctes, selectFrom(unnamed(star("m")), main).where(Or(w.hasEffect(), w.reachesPast()).in("m"))))
}

// hasEffect holds for a row of tmp_main that changes or adds a current row.
func (w *writer) hasEffect() Expr {
	acts := actionIs(append([]action{insertKey}, w.closingActions()...)...)
	if len(w.Overwrites) > 0 {
		return Or(acts, isOverwritten)
	}
	return acts
}

// deltaStatement stores the delta as the table will, so that a guard can see whether its times have survived.
func (w *writer) deltaStatement() string {
	delta := w.Target.Work(deltaWork)
	create := func(ctes []cte, images UnionAll) string {
		return temporaryTableAs(w.Format, delta, w.names.in(compact{with(ctes, w.withTimeChecksum(images))}))
	}
	if w.Layout != SinglePassLayout {
		return create(append(w.deltaCTEs(), w.pastCTEs()...), append(w.cteImages(), w.pastImages()...))
	}
	current := create(w.singlePassCTEs(), UnionAll{w.allOf(named("tmp_rows"))})
	if !w.overwritesHistory() {
		return current
	}
	// MapReduce gets a broken plan for a union that has a lateral view over a window.
	past := with(w.pastCTEs(), headed{"insert into table " + delta.String(), w.withTimeChecksum(w.pastImages())})
	return lines(current, statement("", w.names.in(compact{past})))
}

func (w *writer) withTimeChecksum(images UnionAll) Relation {
	if sum := w.timeChecksum(); !sum.IsZero() {
		return selectFrom([]Item{{Value: star(w.t)}, {sum, w.ownColumn("times")}}, w.from(images))
	}
	return images
}

// alterableTimes returns the columns whose dates or times the format may not hold exactly.
func (w *writer) alterableTimes(columns []Column) []Column {
	return slices.DeleteFunc(slices.Clone(columns), func(c Column) bool { return w.Format != Parquet || !isTemporal(c.Type) })
}

// timeChecksum is absent unless the format may alter a date or time of the table.
func (w *writer) timeChecksum() Expr {
	times := w.alterableTimes(w.Columns)
	if len(times) == 0 {
		return Expr{}
	}
	// The hash of a timestamp goes through the server's zone itself, and is the same for 02:30 in a gap as for 03:30.
	return filled(Call("hash", mapped(times, func(c Column) Expr { return Cast(Ref(w.t, c.Name), "string") })...))
}

func (w *writer) keptCTE() cte {
	query := w.without(named(baseCTE), w.Target.Work(deltaWork), w.imageIs(w.u, "=", replacedRow))
	query.Items = unnamed(star(w.t))
	return w.cte("tmp_his", "Update: the rows that stay as they are.", query, UpdateStage)
}

func (w *writer) buildStatement() string {
	base := w.baseCTE()
	base.Heading = ""
	kept, written := w.allOf(named("tmp_his")), w.rowsOf(w.Target.Work(deltaWork)).where(w.imageIs(w.t, "<>", replacedRow))
	if w.Layout == PartitionedLayout {
		w.assignPartitions(kept, written)
	}
	return w.overwrite(w.Tmp, with([]cte{base, w.keptCTE()}, UnionAll{kept, written}))
}
