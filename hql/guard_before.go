package hql

import (
	"slices"
	"strconv"
)

// beforeCheckpoint runs before the tmp table is touched, since after a broken publish that is the only whole copy.
func (w *writer) beforeCheckpoint() *checkpoint {
	c := w.newCheckpoint(beforeWork)
	w.guardHivevars(c)
	w.gatherTable(c)
	w.guardUnfinishedPublish(c)
	w.guardColumnOrder(c, w.ownTables()...)
	c.stop(EmptyTable, Format("tbl.row_count = 0 and lower({1}) <> 'true'", Hivevar(firstLoadVar)),
		w.Target.plain()+" is empty. Import or restore its history, or pass --hivevar first_load=true if it has none.")
	c.stop(NoCurrentRows, Format("tbl.row_count > 0 and tbl.any_current = 0"),
		"none of the %s rows of "+w.Target.plain()+" is current. See whether the import kept the open end and the flag.", Format("tbl.row_count"))
	w.guardBackdatedRun(c)
	c.guardFilters(mapped(w.queries(), func(q Query) Relation { return q.Body })...)
	for _, query := range w.queries() {
		w.guardQuery(c, query)
	}
	if c.wants(DuplicateKeys) {
		c.gather("repeated", w.repeats(w.Target.Work(sourceWork), Expr{}, w.sourceKeys()))
		c.stop(DuplicateKeys, Format("repeated.found > 0"),
			"%s keys have more than one source row, such as (%s). Mend the source, or decide which column tells the latest row.",
			Format("repeated.found"), Format("repeated.example"))
	}
	w.keepRerunFacts(c)
	return c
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

// tally counts the rows for which a condition holds, in the table and in the tmp table alike.
type tally struct {
	name      string
	condition Expr
}

func (w *writer) tallies() []tally {
	tallies := []tally{{"current_rows", w.Current}}
	if w.Validity.From != "" {
		tallies = append(tallies, tally{"null_starts", isNull(Old(w.Validity.From))})
	}
	if reversed := w.isReversed(); !reversed.IsZero() && !slices.Contains(w.GuardsOff, EndsBeforeStart) {
		tallies = append(tallies, tally{"reversed_rows", reversed})
	}
	return tallies
}

// isReversed holds for a closed row that ends before it starts.
func (w *writer) isReversed() Expr {
	reversed := w.endsBeforeStart(Old(w.Validity.To))
	if reversed.IsZero() || w.Validity.OpenEnd.IsZero() {
		return reversed
	}
	return And(reversed, Infix(Old(w.Validity.To), "<>", w.openEnd()))
}

func (w *writer) gatherTable(c *checkpoint) {
	kept := append(w.sizeItems(), Item{countIf(w.survivesRewind()).on(w.t), "kept_rows"})
	for _, t := range w.tallies() {
		kept = append(kept, Item{countIf(w.inBase(t.condition)).on(w.t), t.name})
	}
	for _, sequence := range w.sequences() {
		highest := w.highest(sequence, func(column string) Expr { return w.inBase(Old(column)) })
		kept = append(kept, Item{highest.on(w.t), w.highestName(sequence)})
	}
	c.facts = append(c.facts, mapped(kept, func(it Item) Item { return Item{Value: Ref("tbl", it.Name)} })...)

	if c.wants(NoCurrentRows) {
		kept = append(kept, Item{countIf(w.Current).on(w.t), "any_current"})
	}
	if c.wants(BackdatedRun) && len(w.runStarts()) > 0 {
		kept = append(kept, Item{Format("max({1})", w.inBase(w.startTime(Old(w.Validity.From)))).on(w.t), "newest_start"})
	}
	c.gather("tbl", selectFrom(kept, w.from(w.Target)))
}

// guardUnfinishedPublish lets a run go on if the table is as the last run left it or has grown, or if the last attempt
// at this same run died before it touched the table.
func (w *writer) guardUnfinishedPublish(c *checkpoint) {
	columns := []string{"run", "rows_before", "fingerprint_before", "rows_after", "fingerprint_after"}
	if w.remembersRun() {
		columns = append(columns, isRerun.name(), highestBeforeRun.name())
	}
	w.gatherSeal(c, columns...)
	firstRow := &Select{Items: []Item{{integer(1), "one"}}, From: []From{w.from(w.Tmp)}, Limit: 1}
	c.gather("staged", selectFrom([]Item{{countAll, "any_rows"}}, from(firstRow, "k")))
	c.stop(UnfinishedPublish, Format("staged.any_rows > 0 and tbl.row_count < greatest(seal.rows_before, seal.rows_after) "+
		"and tbl.fingerprint <> seal.fingerprint_after "+
		"and not (tbl.fingerprint = seal.fingerprint_before and tbl.row_count > 0 and seal.run = {1})", w.runIdentity()),
		w.Target.plain()+" has %s rows, but the run of %s made %s. Run "+PublishFile+", which restores them from "+w.Tmp.plain()+
			". Only if the rows were removed on purpose, truncate "+w.seal.plain()+" instead.",
		Format("tbl.row_count"), Format("seal.run"), Format("seal.rows_after"))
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
	const advice = " Check run_ts and the other hivevars. History cannot be loaded out of order."
	if starts := w.runStarts(); len(starts) > 0 {
		newer := mapped(starts, func(start Expr) Expr { return Infix(Format("tbl.newest_start"), ">", w.startTime(start)) })
		c.stop(BackdatedRun, And(newer...), "the table has a version that starts on %s, later than those of this run."+advice,
			Format("tbl.newest_start"))
	}
	if w.Rewind == nil {
		c.stop(BackdatedRun, Format("tbl.fingerprint = seal.fingerprint_after and substr(seal.run, 1, 10) > substr({1}, 1, 10)", Hivevar(runTimeVar)),
			"the table was last loaded for %s, a later day than this run."+advice, Format("seal.run"))
	}
}

// guardQuery applies a staged query's own checks, and refuses an empty one if every key that it lacks is deleted.
func (w *writer) guardQuery(c *checkpoint, query Query) {
	alias := "in_" + query.Name
	var items []Item
	for i, check := range query.Checks {
		if !c.wants(SourceValues) {
			break
		}
		name := "failed_" + strconv.Itoa(i+1)
		items = append(items, Item{countIf(check.Fails).on(w.t), name})
		c.stop(SourceValues, Format("{1} > 0", Ref(alias, name)), "in %s source rows, "+check.Problem+". Mend the source.", Ref(alias, name))
	}
	listsAllKeys := query.Name == sourceWork && w.Deletes.Absence == Gone || query.Name == keyListWork && w.Deletes.Absence == GoneIfUnlisted
	if w.deletes() && listsAllKeys && c.wants(EmptySource) {
		what := map[string]string{sourceWork: "source", keyListWork: "key list"}[query.Name]
		items = append(items, Item{countAll, "row_count"})
		c.stop(EmptySource, Format("{1} = 0 and tbl.current_rows > 0", Ref(alias, "row_count")),
			"the "+what+" is empty, so the %s current rows would be taken for deleted. See whether the extract has arrived.", Format("tbl.current_rows"))
	}
	if len(items) > 0 {
		c.gather(alias, selectFrom(items, w.from(w.Target.Work(query.Name))))
	}
}

func (w *writer) keepRerunFacts(c *checkpoint) {
	if !w.remembersRun() {
		return
	}
	rerun := Format("seal.run = {1} and (tbl.fingerprint = seal.fingerprint_after "+
		"or tbl.fingerprint = seal.fingerprint_before and seal.is_rerun)", w.runIdentity())
	c.facts = append(c.facts, Item{Format("coalesce({1}, false)", rerun), isRerun.name()})
	if w.tellsFirstVersionsByKey() {
		highest := ifElse(rerun, highestBeforeRun.in("seal"), Ref("tbl", w.highestName(w.surrogateSequence())))
		c.facts = append(c.facts, Item{highest, highestBeforeRun.name()})
	}
}
