package hql

// Any share of the current rows may close in a table of up to closeShareMinimum, and up to absentMinimum may always be
// absent.
const (
	closeShareMinimum = 1000
	absentMinimum     = 20
)

// wasLoaded holds if the table has this run's changes, and the undo table cannot take them back.
var wasLoaded = Format("coalesce(tbl.was_sealed, false) and not tbl.is_rerun")

// afterCheckpoint looks at what the night does, and at the tmp table.
func (w *writer) afterCheckpoint() *checkpoint {
	c := w.newCheckpoint(afterWork)
	c.relations = append(c.relations, from(w.Target.Work(beforeWork), "tbl"))
	c.gather("staged", selectFrom(w.stagedItems(), w.from(w.Tmp)))
	c.facts = []Item{
		{Value: Format("tbl.run")}, {Format("tbl.row_count"), "rows_before"}, {Format("tbl.fingerprint"), "fingerprint_before"},
		{Format("staged.row_count"), "rows_after"}, {Format("staged.fingerprint"), "fingerprint_after"}, {wasLoaded, "was_loaded"},
	}
	for _, fact := range w.baseFacts() {
		value := Ref("tbl", fact.Name)
		if fact.Name == "kept_rows" && w.archives() {
			value = Format("{1} - staged.archived", value)
		}
		c.facts = append(c.facts, Item{value, fact.Name})
	}
	w.guardDelta(c)
	w.gatherActions(c, append(w.guardBackdatedVersions(c), w.guardAdvance(c)...)...)
	w.guardStagedRows(c, w.uncheckedKeys())
	// With several source rows of a key, each closes its own copy of the current row.
	expected, operator := Format("tbl.kept_rows + delta.inserted"), map[bool]string{true: "<>", false: "<"}[c.wants(DuplicateKeys)]
	c.stop(HistoryShrinks, Infix(Format("staged.row_count"), operator, expected),
		"the result has %s rows, not %s. Run again.", Format("staged.row_count"), expected)
	w.guardCloseShare(c)
	if w.Rewind == nil {
		c.stop(RepeatedRun, And(wasLoaded, Format("delta.row_count > 0")),
			"this run was loaded before, and can no longer be taken back. Load the changes with a later run_ts.")
	}
	return c
}

// stagedItems count all rows of the tmp table, and take the fingerprint of those that the next night will read.
func (w *writer) stagedItems() []Item {
	if !w.archives() {
		return w.sizeItems()
	}
	active := Format("concat({1}, '/', coalesce(sum(case when {2} then {3} end), 0))", countIf(w.isActive()), w.isActive(), Call("hash", w.storedValues()...))
	return []Item{{countAll, "row_count"}, {active, "fingerprint"}, {countIf(Format("not {1}", w.isActive())), "archived"}}
}

// uncheckedKeys leaves out the rows whose surrogate keys an earlier night has found unique. A sort of all keys costs as
// much as a copy of the table, and Tez's sorter can take five times that once its buffer is full.
func (w *writer) uncheckedKeys() *Select {
	sequence := w.keySequence()
	if sequence == "" {
		return w.allOf(w.Tmp)
	}
	key := Ref(w.t, w.SurrogateKey)
	// A key that wraps around in a column that is narrower than we believe is negative.
	isChecked := And(Ref(w.b, "was_checked"), Format("{1} >= 0", key), Infix(key, "<=", Ref(w.b, w.highestName(sequence))))
	return selectFrom(unnamed(star(w.t)), w.from(w.Tmp), w.joinBefore()).where(notTrue(isChecked))
}

// guardDelta looks at the rows that the night writes.
func (w *writer) guardDelta(c *checkpoint) {
	isInserted := w.imageIs(w.t, "=", insertedRow)
	items := []Item{{countAll, "row_count"}, {countIf(isInserted), "inserted"}}
	stop := func(guard Guard, name string, condition Expr, message string) {
		if c.wants(guard) {
			items = append(items, Item{countIf(condition.on(w.t)), name})
			c.stop(guard, Format("{1} > 0", Ref("delta", name)), message, Ref("delta", name))
		}
	}
	if w.Validity.From != "" {
		stop(NullStart, "null_starts", And(isInserted, isNull(Old(w.Validity.From))), "%s new rows have no "+w.Validity.From+". Mend the source.")
	}
	// A row that is inserted with the open end cannot be reversed.
	for _, list := range w.insertions() {
		if reversed := w.isReversed(); !reversed.IsZero() && !w.stored(list, w.Validity.To).Equal(w.openEnd()) {
			stop(EndsBeforeStart, "reversed", And(isInserted, reversed), "%s new rows would end before they start. Mend the source.")
			break
		}
	}
	if sum := w.timeChecksum(); !sum.IsZero() {
		altered := And(w.imageIs(w.t, "<>", replacedRow), Infix(sum, "<>", Ref(w.t, w.ownColumn("times"))))
		items = append(items, Item{Call("min", filled(Call("if", altered, keyText(w.targetKeys()).on(w.t), Null))), "inexact"})
		c.stop(InexactTime, Format("delta.inexact is not null"),
			"in the time zone of the server, Parquet would alter a date or time of (%s).", Format("delta.inexact"))
	}
	c.gather("delta", selectFrom(items, w.from(w.Target.Work(deltaWork))))
}

// isReversed holds for a closed row that ends before it starts.
func (w *writer) isReversed() Expr {
	reversed := w.endsBeforeStart(Old(w.Validity.To))
	if reversed.IsZero() || w.Validity.OpenEnd.IsZero() {
		return reversed
	}
	return And(reversed, Infix(Old(w.Validity.To), "<>", w.openEnd()))
}

// guardBackdatedVersions is for loads whose starts the before checkpoint cannot foresee. It returns what to count among
// the changes. An equal start is no fault, and nor is an earlier one that leaves the closed row sound.
func (w *writer) guardBackdatedVersions(c *checkpoint) []Item {
	if w.Validity.From == "" || len(w.runStarts()) == 1 && w.start(w.NewVersion).isSetByRun() || !c.wants(BackdatedRun) {
		return nil
	}
	from := w.column(w.Validity.From)
	isLate := And(actionIs(w.succeedingActions()...), Infix(w.startTime(w.successorValue(from, Expr{})), "<", w.startTime(Old(from.Name))))
	if w.Validity.To != "" {
		isLate = And(isLate, w.endsBeforeStart(w.closedValue(w.column(w.Validity.To))))
	}
	c.stop(BackdatedRun, Format("acted.late > 0"),
		"%s keys would get a version that starts before their current one, such as (%s). Mend the source, or leave the late rows out.",
		Format("acted.late"), Format("acted.example"))
	return []Item{{countIf(isLate).in("m"), "late"}, {Call("min", ifElse(isLate, keyText(w.oldKeys()), Expr{})).in("m"), "example"}}
}

// guardAdvance returns what to count among the changes.
func (w *writer) guardAdvance(c *checkpoint) []Item {
	if !w.Validity.MustAdvance || w.Validity.From == "" {
		return nil
	}
	stands := And(actionIs(openVersion), Infix(w.startTime(w.start(w.NewVersion)), "<=", w.startTime(Old(w.Validity.From))))
	c.stop(StartNotLater, Format("acted.standing is not null"), "the key (%s) has changed but does not start later, which the job cannot load. "+
		"To correct a night, run it again with its own run_ts.", Format("acted.standing"))
	return []Item{{Call("min", ifElse(stands, keyText(w.oldKeys()), Expr{})).in("m"), "standing"}}
}

func (w *writer) guardCloseShare(c *checkpoint) {
	limit := Format("{1} * tbl.current_rows", fraction(w.MaxCloseShare))
	tooMany := Format("tbl.current_rows > {1} and {2} > {3}", integer(closeShareMinimum), w.closing(), limit)
	if w.looksAtAbsent() && w.Deletes.Absence != GoneIfListed {
		tooMany = Or(tooMany, Format("acted.absent > {1} and acted.absent > {2}", integer(absentMinimum), limit))
	}
	c.stop(CloseShare, tooMany, "%s of the %s current rows would close. Is the extract whole?",
		w.closing(), Format("tbl.current_rows"))
}

func (w *writer) sealStatement() string {
	values := append(refs("g", "run", "rows_before", "fingerprint_before", "rows_after", "fingerprint_after", "was_loaded"), Null)
	return w.overwrite(w.seal, selectFrom(unnamed(values...), from(w.Target.Work(afterWork), "g")).where(passes("g", True)))
}

// unsealStatement leaves a seal that vouches for no result.
func (w *writer) unsealStatement() string {
	return w.overwrite(w.seal, selectFrom(unnamed(mapped(sealColumns, func(c Column) Expr { return Cast(Null, c.Type) })...)))
}
