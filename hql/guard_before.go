package hql

import (
	"cmp"
	"slices"
	"strconv"
)

// beforeCheckpoint runs before the tmp table is touched, since after a broken publish that is the only whole copy.
func (w *writer) beforeCheckpoint() *checkpoint {
	c, run := w.newCheckpoint(beforeWork), w.runIdentity()
	c.notes = []string{"The checks read the facts below them: tbl is the table, staged the tmp table, seal and runs the earlier runs, and the rest the source."}
	w.guardHivevars(c)
	w.gatherTable(c)
	w.guardUnfinishedPublish(c, run)
	w.guardColumnOrder(c, append(w.ownTables(), w.undo)...)
	w.guardForeignTables(c, run)
	isNotFirst := Format("lower({1}) <> 'true'", Hivevar(firstLoadVar))
	c.stop(EmptyTable, And(Format("tbl.row_count = 0"), isNotFirst),
		w.Target.plain()+" is empty. Import or restore its history, or pass --hivevar first_load=true if it has none.")
	c.stop(NoCurrentRows, And(Format("tbl.kept_rows > 0 and tbl.current_rows = 0"), w.ifSlice(isNotFirst)),
		"no row of "+w.Target.plain()+" is current. See whether the import kept the open end and the flag.")
	w.guardBackdatedRun(c)

	// The job's own undo step makes any run repeatable.
	wasSealed := False
	if w.Rewind == nil {
		wasSealed = Format("if(seal.run = {1}, seal.is_rerun or tbl.fingerprint <> seal.fingerprint_before, seal.run <> {1} and runs.rows_read >= 0)", run)
	}
	c.facts = append(c.facts, Item{run, "run"}, Item{Value: star("tbl")}, Item{Format("seal.row_count = 0"), "is_unsealed"})
	if w.keySequence() != "" {
		c.facts = append(c.facts, Item{Format("tbl.fingerprint = seal.fingerprint_after"), "was_checked"})
	}
	c.facts = append(c.facts, Item{wasSealed, "was_sealed"})
	if w.archives() {
		c.facts = append(c.facts, Item{w.archiveName(), "archive_name"})
	}
	return c
}

// ifSlice is absent unless the test for a current row also picks the load's share of a table that holds other rows.
func (w *writer) ifSlice(e Expr) Expr {
	if slices.ContainsFunc(w.Current.oldColumns(), func(name string) bool { return name != w.Validity.To && w.column(name).Role != CurrentFlag }) {
		return e
	}
	return Expr{}
}

// claimStatement is the assertion of the before checkpoint. It also marks the tmp table as ours before its first rows.
func (w *writer) claimStatement() string {
	claim := selectFrom(unnamed(False), from(w.Target.Work(beforeWork), "g")).where(passes("g", Ref("g", "is_unsealed")))
	return statement("", compact{headed{"insert into table " + w.seal.String() + " (is_rerun)", claim}})
}

// ownTables are the tables that have the target's columns.
func (w *writer) ownTables() []Table {
	if w.KeepPrevious {
		return []Table{w.Target, w.Tmp, w.Previous}
	}
	return []Table{w.Target, w.Tmp}
}

// inBase gives an expression's value after the job's undo step, and NULL for a row that the step removes.
func (w *writer) inBase(e Expr) Expr {
	if w.Rewind == nil {
		return e
	}
	e = e.after(mapped(w.Rewind.Set, func(a Assignment) Assignment { return Assignment{Column: a.Column, Value: w.rewound(a.Column)} })...)
	if w.Rewind.Drop.IsZero() {
		return e
	}
	return ifElse(w.survivesRewind(), e, Expr{})
}

// gatherTable describes the table. In a rerun, the facts of the base are those that the first attempt found.
func (w *writer) gatherTable(c *checkpoint) {
	measures := []Expr{countIf(w.survivesRewind()), countIf(w.inBase(w.Current))}
	for _, sequence := range w.sequences() {
		measures = append(measures, w.highest(sequence, func(column string) Expr { return w.inBase(Old(column)) }))
	}
	measured, items := w.sizeItems(), append(columnsOf("m", "row_count", "fingerprint"), Item{Format("u.result is not null"), "is_rerun"})
	recorded := []Item{{Ref(w.t, w.ownColumn("result")), "result"}}
	for i, fact := range w.baseFacts() {
		measured = append(measured, Item{measures[i].on(w.t), fact.Name})
		recorded = append(recorded, Item{Ref(w.t, w.ownColumn(fact.Name)), fact.Name})
		items = append(items, Item{Call("coalesce", Ref("u", fact.Name), Ref("m", fact.Name)), fact.Name})
	}
	if c.wants(BackdatedRun) && len(w.runStarts()) > 0 {
		// Other rows may be those of another load.
		start := ifElse(And(append(w.fixedKeys(), w.Current)...), w.startTime(Old(w.Validity.From)), Expr{})
		measured, items = append(measured, Item{Call("max", w.inBase(start)).on(w.t), "newest_start"}), append(items, Item{Value: Ref("m", "newest_start")})
	}
	attempts := &Select{Distinct: true, Items: recorded, From: []From{w.from(w.undo)}, Where: Infix(Ref(w.t, w.ownColumn("run")), "=", w.runIdentity())}
	c.gather("tbl", selectFrom(items, from(selectFrom(measured, w.from(w.Target)).where(w.isActive()), "m"),
		from(attempts, "u").joined(LeftJoin, Format("u.result = m.fingerprint"))))
}

// fixedKeys tests the parts of the key that are the same in every source row.
func (w *writer) fixedKeys() []Expr {
	var tests []Expr
	for _, key := range w.Keys {
		if key.Source.readsNoRow() {
			tests = append(tests, Infix(key.Target, "<=>", key.Source))
		}
	}
	return tests
}

// guardUnfinishedPublish lets a run go on if the table is as the last run left it, or if the last attempt at this same
// run died before it touched the table. An unpartitioned table is replaced in one step, so it may also have grown.
func (w *writer) guardUnfinishedPublish(c *checkpoint, run Expr) {
	w.gatherSeal(c, "run", "rows_before", "fingerprint_before", "rows_after", "fingerprint_after", "is_rerun")
	c.gather("staged", anyRows(w.from(w.Tmp), Expr{}))
	isDamaged := Format("tbl.row_count <> seal.rows_after and tbl.row_count < greatest(seal.rows_before, seal.rows_after)")
	if w.Layout == PartitionedLayout {
		isDamaged = True
	}
	c.stop(UnfinishedPublish, And(Format("staged.any_rows > 0"), Format("tbl.fingerprint <> seal.fingerprint_after"),
		filled(Format("if(tbl.row_count > 0 and tbl.fingerprint = seal.fingerprint_before, seal.run <> {1}, {2})", run, isDamaged))),
		w.Target.plain()+" has %s rows, but the run of %s made %s. Run "+PublishFile+". Only if you changed the rows on purpose, empty "+w.seal.plain()+" instead.",
		Format("tbl.row_count"), Format("seal.run"), Format("seal.rows_after"))
}

// runsSoFar has as rows_read the most that a finished attempt at this run has read, and NULL if there is none.
func (w *writer) runsSoFar(run Expr) *Select {
	return selectFrom([]Item{{countAll, "row_count"}, {Format("max(case when r.run = {1} then r.rows_read end)", run), "rows_read"}}, from(w.runs, "r"))
}

// guardForeignTables stops before a table with rows is overwritten, unless the seal or the runs table shows that a
// load put them there. It reads the facts of guardUnfinishedPublish.
func (w *writer) guardForeignTables(c *checkpoint, run Expr) {
	runs := w.runsSoFar(run)
	c.gather("runs", runs)
	c.stop(ForeignTable, Format("staged.any_rows > 0 and seal.row_count + runs.row_count = 0"),
		w.Tmp.plain()+" has rows that no load wrote. Choose another tmp_table, or empty it.")
	if w.KeepPrevious {
		runs.Items = append(runs.Items, Item{Format("collect_set(r.previous_rows)"), "previous_rows"})
		c.gather("kept", selectFrom([]Item{{countAll, "row_count"}}, w.from(w.Previous)))
		c.stop(ForeignTable, Format("kept.row_count > 0 and not array_contains(runs.previous_rows, kept.row_count) "+
			"and not coalesce(kept.row_count = seal.rows_before and (runs.row_count = 0 or seal.run = {1}), false)", run),
			w.Previous.plain()+" has rows that no load wrote. Choose another previous_table, or empty it.")
	}
}

// runStarts returns the starts that this run gives, if no start depends on a row.
func (w *writer) runStarts() []Expr {
	var starts []Expr
	for _, list := range w.insertions() {
		start := w.start(list)
		if !start.readsNoRow() {
			return nil
		}
		if start.isSetByRun() && !slices.ContainsFunc(starts, start.Equal) {
			starts = append(starts, start)
		}
	}
	return starts
}

func (w *writer) guardBackdatedRun(c *checkpoint) {
	const advice = " Check the hivevars."
	if starts := w.runStarts(); len(starts) > 0 {
		newer := mapped(starts, func(start Expr) Expr { return Format("tbl.newest_start > {1}", w.startTime(start)) })
		c.stop(BackdatedRun, And(newer...), "a version starts on %s, later than those of this run."+advice, Format("tbl.newest_start"))
	}
	if w.Rewind == nil {
		c.stop(BackdatedRun, Format("tbl.row_count = seal.rows_after and substr(seal.run, 1, 10) > substr({1}, 1, 10)", Hivevar(runTimeVar)),
			"the table was last loaded for %s, a later day than this run."+advice, Format("seal.run"))
	}
}

// sourceCheckpoint is for a source that cannot be evaluated until the before checkpoint has told a rerun.
func (w *writer) sourceCheckpoint() *checkpoint {
	c := w.newCheckpoint(sourceGuardWork)
	c.relations = append(c.relations, from(w.Target.Work(beforeWork), "tbl"), from(w.runsSoFar(w.runIdentity()), "runs"))
	w.guardSource(c)
	return c
}

// guardSource reads the facts of the table and of the runs.
func (w *writer) guardSource(c *checkpoint) {
	c.guardFilters(mapped(w.queries(), func(q Query) Relation { return q.Body })...)
	for _, query := range w.queries() {
		w.guardChecks(c, query)
	}
	w.gatherKeyed(c, "src", sourceWork, "source", w.sourceKeys())
	if w.usesKeyList() {
		w.gatherKeyed(c, "listed", keyListWork, "key list", mapped(w.Deletes.KeyList.Columns, New))
	}
	if c.wants(EmptySource) {
		w.guardEmptySource(c)
	}
	if c.wants(DuplicateKeys) {
		c.gather("dup", w.repeats(w.Target.Work(sourceWork), Expr{}, w.sourceKeys()))
		c.stop(DuplicateKeys, Format("dup.found > 0"), "%s keys repeat, such as (%s). Mend the source, or set keep_latest_by.",
			Format("dup.found"), Format("dup.example"))
	}
}

// shownColumns is the number of a source row's columns that a message shows.
const shownColumns = 4

func (w *writer) guardChecks(c *checkpoint, query Query) {
	if len(query.Checks) == 0 || !c.wants(SourceValues) {
		return
	}
	alias, shown := "in_"+query.Name, keyText(mapped(query.Columns[:min(len(query.Columns), shownColumns)], New))
	var items []Item
	for i, check := range query.Checks {
		failed, example := "failed_"+strconv.Itoa(i+1), "example_"+strconv.Itoa(i+1)
		items = append(items, Item{countIf(check.Fails).on(w.t), failed}, Item{Call("min", ifElse(cmp.Or(check.Fails, True), shown, Expr{})).on(w.t), example})
		c.stop(SourceValues, Format("{1} > 0", Ref(alias, failed)), "in %s source rows, such as (%s), "+check.Problem+". Mend the source.",
			Ref(alias, failed), Ref(alias, example))
	}
	c.gather(alias, selectFrom(items, w.from(w.Target.Work(query.Name))))
}

// guardEmptySource refuses an empty query if every key that it lacks is deleted. It also refuses a rerun whose source
// has been cleared since, which would take the night back and load nothing in its place.
func (w *writer) guardEmptySource(c *checkpoint) {
	const advice = ", so the %s current rows would be taken for deleted. See whether the extract has arrived."
	switch {
	case w.deletes() && w.Deletes.Absence == Gone:
		c.stop(EmptySource, Format("src.any_rows = 0 and tbl.current_rows > 0"), "the source is empty"+advice, Format("tbl.current_rows"))
	case w.deletes() && w.Deletes.Absence == GoneIfUnlisted:
		c.stop(EmptySource, Format("listed.any_rows = 0 and tbl.current_rows > 0"), "the key list is empty"+advice, Format("tbl.current_rows"))
	}
	if !w.deletes() || w.Deletes.Absence != Gone {
		c.stop(EmptySource, Format("src.any_rows = 0 and tbl.is_rerun and runs.rows_read > 0"),
			"the source is empty now, so this rerun would only take the night back.")
	}
}
