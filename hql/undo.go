package hql

import "slices"

// A run's whole effect is its delta: the rows that it replaces, and those that it updates and inserts. The undo table
// keeps the delta, under the run's identity and the fingerprint of its result. A run that finds its own identity there,
// with the table's fingerprint, takes that delta back and is then an ordinary night.

// image says what a row of a delta is.
type image string

const (
	replacedRow image = "replaced"
	updatedRow  image = "updated"
	insertedRow image = "inserted"
)

func (i image) literal() Expr { return Text(string(i)) }

// ownColumn names a column of ours that stands beside the user's.
func (w *writer) ownColumn(name string) string { return w.unusedName("scd_" + name) }

func (w *writer) imageOf(alias string) Expr { return Ref(alias, w.ownColumn("row")) }

func (w *writer) imageIs(alias, operator string, i image) Expr {
	return Infix(w.imageOf(alias), operator, i.literal())
}

// baseFacts describe the table that a night starts from. A rerun reads them from the undo table.
func (w *writer) baseFacts() []Column {
	facts := []Column{{Name: "kept_rows", Type: "bigint"}, {Name: "current_rows", Type: "bigint"}}
	for _, sequence := range w.sequences() {
		facts = append(facts, Column{Name: w.highestName(sequence), Type: keyType})
	}
	return facts
}

// undoColumns follow the target's in the undo table.
func (w *writer) undoColumns() []Column {
	columns := append([]Column{{Name: "row", Type: "string"}, {Name: "run", Type: "string"}, {Name: "result", Type: "string"}}, w.baseFacts()...)
	for i := range columns {
		columns[i].Name = w.ownColumn(columns[i].Name)
	}
	return columns
}

// hasUniqueKey reports whether the guards make sure that the surrogate key tells every row from all others.
func (w *writer) hasUniqueKey() bool {
	return w.SurrogateKey != "" && !slices.Contains(w.GuardsOff, DuplicateSurrogateKey) && !slices.Contains(w.GuardsOff, HistoryShrinks)
}

// sameRow pairs a row of the table with its image in a delta.
func (w *writer) sameRow() Expr {
	if w.hasUniqueKey() {
		return Infix(Ref(w.t, w.SurrogateKey), "=", Ref(w.u, w.SurrogateKey))
	}
	return matching(refs(w.t, w.columnNames()...), refs(w.u, w.columnNames()...))
}

// without selects the rows that have no image in a delta for which a condition holds.
func (w *writer) without(rows Relation, delta Table, condition Expr) *Select {
	images := from(delta, w.u).joined(LeftJoin, filled(And(append(conjuncts(w.sameRow()), condition)...)))
	return selectFrom(w.allColumns(), w.from(rows), images).where(isNull(w.imageOf(w.u)))
}

func conjuncts(e Expr) []Expr {
	if e.Op() == "and" {
		return slices.Clone(e.args)
	}
	return []Expr{e}
}

// restored is the table as it was before any attempt at this run.
func (w *writer) restored(table Relation) Relation {
	undone := w.Target.Work(undoWork)
	return UnionAll{w.without(table, undone, w.imageIs(w.u, "<>", replacedRow)), w.rowsOf(undone).where(w.imageIs(w.t, "=", replacedRow))}
}

// readsTarget reports whether the job's own queries read the table, which they must then see restored.
func (w *writer) readsTarget() bool {
	found := false
	for _, query := range w.queries() {
		visit(query.Body, func(part Relation) { found = found || w.isTarget(part) })
	}
	return found
}

func (w *writer) isTarget(part Relation) bool {
	table, ok := part.(Table)
	return ok && table == w.Target
}

func (w *writer) overRestored(query Relation) Relation {
	return rewritten(query, func(part Relation) Relation {
		if w.isTarget(part) {
			return compact{w.restored(w.Target)}
		}
		return part
	})
}

func (w *writer) undoOf(run, result string) *Select {
	return selectFrom(nil, w.from(w.undo), w.joinBefore()).where(And(
		Infix(Ref(w.t, w.ownColumn("run")), "=", Ref(w.b, run)), Infix(Ref(w.t, w.ownColumn("result")), "=", Ref(w.b, result))))
}

func (w *writer) undoStatement() string {
	attempt := w.undoOf("run", "fingerprint")
	attempt.Items = unnamed(star(w.t))
	var query Relation = attempt
	if !w.hasUniqueKey() {
		attempt.Items = append(w.allColumns(), Item{Value: w.imageOf(w.t)})
		query = With{[]CTE{{Name: "tmp_undo", Body: attempt}}, UnionAll{w.allOf(named("tmp_undo")), w.olderCopies()}}
	}
	return lines(Comment("In a rerun, the rows that the earlier attempt replaced, updated and inserted. Otherwise none."), w.temporary(undoWork, query))
}

// olderCopies gives back the rows that would be taken for the attempt's own, since they are equal in every column.
func (w *writer) olderCopies() *Select {
	copies, place := w.ownColumn("copies"), w.ownColumn("place")
	written := selectFrom(append(w.allColumns(), Item{countAll, copies}), w.from(named("tmp_undo"))).where(w.imageIs(w.t, "<>", replacedRow))
	written.GroupBy = refs(w.t, w.columnNames()...)
	numbered := selectFrom(append(w.allColumns(), Item{Value: Ref(w.u, copies)}, Item{Over(rowNumber, written.GroupBy, []Expr{Ref(w.u, copies)}, ""), place}),
		w.from(w.active(w.Target)), from(written, w.u).joined(InnerJoin, filled(w.sameRow())))
	return selectFrom(append(w.allColumns(), Item{replacedRow.literal(), w.ownColumn("row")}), w.from(numbered)).
		where(Infix(Ref(w.t, place), ">", Ref(w.t, copies)))
}

// keepUndoStatement is also the first assertion of the after checkpoint. Until the publish the table still holds the
// earlier attempt, so its delta stays. A row with no image stands for a delta that is empty.
func (w *writer) keepUndoStatement() string {
	after := from(w.Target.Work(afterWork), w.b)
	items := append(w.allColumns(), unnamed(w.imageOf(w.t), Ref(w.b, "run"), Ref(w.b, "fingerprint_after"))...)
	for _, fact := range w.baseFacts() {
		items = append(items, Item{Value: Ref(w.b, fact.Name)})
	}
	tonight := selectFrom(items, after, w.from(w.Target.Work(deltaWork)).joined(LeftJoin, True)).where(passes(w.b, Format("not {1}", Ref(w.b, "was_loaded"))))
	earlier := w.undoOf("run", "fingerprint_before")
	earlier.Items, earlier.From[1] = unnamed(star(w.t)), after
	earlier.Where = And(earlier.Where, Infix(Ref(w.b, "fingerprint_before"), "<>", Ref(w.b, "fingerprint_after")))
	return w.overwrite(w.undo, UnionAll{tonight, earlier})
}

// passes fails unless a checkpoint's verdict is ok, and is then the condition.
func passes(alias string, condition Expr) Expr {
	return Format("coalesce(assert_true({1} = {2}), {3})", Ref(alias, "verdict"), verdictOK, condition)
}
