package hql

import (
	"slices"
	"strconv"
	"strings"
)

// The seal of the steps form is a journal with an entry for each table, before and after each publish. Adding a row
// cannot damage those before it, as a broken overwrite would. By the last entry and a table's fingerprint, a script
// tells whether the table holds an earlier attempt at its run, and then reads the copy that that attempt made.
var journalColumns = []Column{
	{Name: "table_name", Type: "string"},
	{Name: "entry", Type: "bigint"},
	{Name: "run", Type: "string"},
	{Name: "state", Type: "string"},
	{Name: "rows_before", Type: "bigint"},
	{Name: "rows_after", Type: "bigint"},
	{Name: "before_run", Type: "bigint", Comment: "fingerprint of the table before the first attempt at the run"},
	{Name: "before_attempt", Type: "bigint", Comment: "before the last attempt"},
	{Name: "after_run", Type: "bigint", Comment: "once the run is published"},
	{Name: "of_prev", Type: "bigint", Comment: "of the copy of the old rows"},
	{Name: "of_next", Type: "bigint", Comment: "of the new rows"},
	{Name: "of_appended", Type: "bigint", Comment: "of the text of appended rows"},
}

// The states of a run.
var publishing, published, rolledBack = Text("publishing"), Text("published"), Text("rolled back")

func (w *stepsWriter) sealTable() Table { return w.Target.Work(lastingWork + "seal") }

func fraction(share float64) Expr { return Number(strconv.FormatFloat(share, 'f', -1, 64)) }

// label is a table's name in the seal.
func (r result) label() Expr { return Text(strings.ToLower(r.Table.plain())) }

// fingerprint adds up over rows, so that of a table with appended rows is known beforehand. A plain sum of hashes would
// not change when two rows swap a value.
func (w *stepsWriter) fingerprint(columns []string) Expr {
	return Format("coalesce(sum(crc32(cast(hash({1...}) as string))), 0)", refs(w.alias, columns...)...)
}

// appended is a closer fingerprint of a few rows: to hash, NULL is the same as 0 and as empty text.
func (w *stepsWriter) appended(r result) *Select {
	columns := refs(w.alias, r.columnNames()...)
	text := Call("printf", slices.Concat([]Expr{Call("repeat", Text("%s|"), integer(len(columns)+1)), Call("hash", columns...)}, columns)...)
	return selectFrom([]Item{{Format("coalesce(sum(crc32({1})), 0)", text), "of_appended"}}, from(w.names[r.Rows], w.alias))
}

func (w *stepsWriter) measure(table Table, columns []string, more ...Item) *Select {
	return selectFrom(append([]Item{{countAll, "row_count"}, {w.fingerprint(columns), "fingerprint"}}, more...), from(table, w.alias))
}

// facts builds one row about a result, from relations of one row each.
type facts struct{ Select }

func factsOf(r result) *facts {
	appends := False
	if r.appends {
		appends = True
	}
	return &facts{Select{Items: []Item{{r.label(), "table_name"}, {appends, "appends"}}}}
}

// add gives the row columns of a query, as pairs of the query's name and the row's. With no query they are 0.
func (f *facts) add(wanted bool, query func() *Select, names ...string) {
	alias := "f" + strconv.Itoa(len(f.From)+1)
	if wanted {
		f.From = append(f.From, from(query(), alias))
	}
	for pair := range slices.Chunk(names, 2) {
		value := Number("0L")
		if wanted {
			value = Ref(alias, pair[0])
		}
		f.Items = append(f.Items, Item{value, pair[1]})
	}
}

// asFound describes each real table and its copies as they are now. A table that is simply replaced is not read.
func (w *stepsWriter) asFound(more func(result, *facts)) From {
	return from(UnionAll(mapped(w.results, func(r result) Relation {
		f := factsOf(r)
		tables := []Table{r.Table, r.next}
		if r.dependsOnOld() {
			tables = append(tables, r.prev)
		}
		f.From = append(f.From, from(w.probe(r, tables...), "probe"))
		f.Items = append(f.Items, Item{Format("probe.in_order = {1}", integer(len(tables))), "in_order"})
		f.add(r.dependsOnOld(), func() *Select {
			if r.toCopy() == "fingerprint" {
				return w.measure(r.Table, r.columnNames())
			}
			return w.measure(r.Table, r.columnNames(), Item{w.fingerprint(r.copied), "to_copy"})
		}, "row_count", "row_count", "fingerprint", "fingerprint", r.toCopy(), "to_copy")
		more(r, f)
		return &f.Select
	})), "f")
}

func (r result) toCopy() string {
	if r.copied == nil || len(r.copied) == len(r.Columns) {
		return "fingerprint"
	}
	return "to_copy"
}

// addPrev gives the fingerprint of the copy, if there is one.
func (w *stepsWriter) addPrev(r result, f *facts) {
	if r.copied == nil {
		f.Items = append(f.Items, Item{Cast(Null, "bigint"), "of_prev"})
		return
	}
	f.add(true, func() *Select { return w.measure(r.prev, r.copied) }, "fingerprint", "of_prev")
}

// lastEntries joins each table's last entry, as s.
func (w *stepsWriter) lastEntries(more ...Item) From {
	table := refs("e", "table_name")
	items := append(columnsOf("e", mapped(journalColumns, func(c Column) string { return c.Name })...),
		Item{Over(rowNumber, table, []Expr{SortKey(Ref("e", "entry"), "desc")}, ""), "recency"})
	return from(selectFrom(append(items, more...), from(w.sealTable(), "e")), "s").joined(LeftJoin, Format("s.table_name = f.table_name and s.recency = 1"))
}

// isAsSealed holds for a table that nothing but the sealed run has written, perhaps in part.
var isAsSealed = Format("f.fingerprint = s.before_run or f.fingerprint = s.before_attempt or f.fingerprint = s.after_run "+
	"or s.state = {1} and not f.appends and f.row_count < greatest(s.rows_before, s.rows_after)", publishing)

// perTable evaluates guards with a row for each table, prints their verdicts, and fails unless all are ok.
func perTable(c *checkpoint) string {
	query := selectFrom(append(c.verdictItems(), c.facts...), c.relations...)
	return lines(
		temporaryTable(c.table, compact{query}),
		c.printVerdict(),
		statement("", selectFrom([]Item{{Format("assert_true(count(*) = 0)"), "passed"}}, from(c.table, "g")).where(Format("g.verdict <> {1}", verdictOK))),
	)
}

func (w *stepsWriter) guardOrder(c *checkpoint) {
	c.stop(ColumnOrder, Format("not f.in_order"), w.wrongOrder("%s or of its copies"), Ref("f", "table_name"))
}

// foundStatements decide for each table whether it holds an earlier attempt at this run, which is then taken back.
func (w *stepsWriter) foundStatements() string {
	c := w.newCheckpoint(foundWork)
	run, name := w.runIdentity(), Ref("f", "table_name")
	lastSuch := Over(Format("max(case when e.run = {1} then concat(lpad(cast(e.entry as string), 12, '0'), e.state) end)", run), refs("e", "table_name"), nil, "")
	c.relations = []From{w.asFound(w.addPrev), w.lastEntries(Item{Infix(Ref("e", "run"), "=", run), "is_this_run"}, Item{Format("substr({1}, 13)", lastSuch), "state_of_this_run"})}
	takesBack := Format("s.is_this_run and s.state <> {1} and f.fingerprint <> s.before_run", rolledBack)

	w.guardInput(c)
	w.guardOrder(c)
	c.stop(UnfinishedPublish, Format("s.state = {1} and not s.is_this_run", publishing),
		"the run of %s died while it was publishing. Run "+w.companion(PublishFile)+", or that run again.", Ref("s", "run"))
	c.stop(AlreadyApplied, Format("s.state_of_this_run = {1} and not s.is_this_run", published),
		"this run has been applied, and so has a later one, of %s. To apply the job once more, pass another run_ts.", Ref("s", "run"))
	c.stop(ChangedSince, And(takesBack, notTrue(isAsSealed)),
		"this run has been applied, and something else has written to %s since, so it cannot be taken back. To apply the job once more, pass another run_ts.", name)
	c.stop(ChangedSince, And(takesBack, Format("f.of_prev <> s.of_prev")),
		"an earlier attempt at this run has written to %s, and the copy from before it is gone. Run "+w.companion(PublishFile)+" if that attempt died.", name)
	for _, r := range w.results {
		if w.isHistory(r.Table) && (r.Read != nil || r.KeepsOld) {
			c.stop(EmptyTable, Format("{1} = {2} and f.row_count = 0 and {3} and lower({4}) <> 'true'", name, r.label(), notTrue(takesBack), Hivevar(firstLoadVar)),
				r.Table.plain()+" is empty. Import or restore its history, or pass --hivevar first_load=true if it has none.")
			c.stop(BackdatedRun, Format("s.state = {1} and substr(s.run, 1, 10) > substr({2}, 1, 10)", published, Hivevar(runTimeVar)),
				"the table was last loaded for %s, a later day than this run. History cannot be loaded out of order.", Ref("s", "run"))
		}
	}
	either := func(sealed, found string) Item {
		return Item{ifElse(takesBack, Ref("s", sealed), Ref("f", found)), sealed}
	}
	c.facts = []Item{
		{Value: name}, {Format("coalesce(s.entry, 0) + 1"), "entry"}, {Call("coalesce", takesBack, False), "is_applied"}, {Ref("f", "fingerprint"), "before_attempt"},
		{Value: Ref("s", "of_appended")}, either("rows_before", "row_count"), either("before_run", "fingerprint"), either("of_prev", "to_copy"),
	}
	return perTable(c)
}

// when selects a result's rows from a relation if a condition holds for its row, g, in a table of verdicts.
func (w *stepsWriter) when(condition string, verdicts Table, r result, rows *Select) *Select {
	alias := r.unused("holds")
	row := selectFrom([]Item{{integer(1), alias + "_one"}}, from(verdicts, "g")).where(And(Infix(Ref("g", "table_name"), "=", r.label()), Format(condition)))
	rows.From = append(rows.From, from(row, alias))
	return rows
}

// copyStatements make the copies that the steps read.
func (w *stepsWriter) copyStatements() string {
	var statements []string
	for _, r := range w.results {
		if r.copied == nil {
			continue
		}
		side := func(table Table, condition string) Relation {
			rows := w.selectRows(r, table)
			for i, c := range r.Columns {
				if !slices.Contains(r.copied, c.Name) {
					rows.Items[i] = Item{Cast(Null, c.Type), c.Name}
				}
			}
			return w.when(condition, w.Target.Work(foundWork), r, rows)
		}
		statements = append(statements, lines(
			prose("The steps read this copy of "+r.Table.plain()+". A rerun keeps the one that its first attempt made."),
			insertOverwrite(r.prev, UnionAll{side(r.Table, "not g.is_applied"), side(r.prev, "g.is_applied")})))
	}
	return paragraphs(statements...)
}

// stageStatements put all the new rows in lasting tables, check them, and seal them.
func (w *stepsWriter) stageStatements() string {
	stops := w.partitionStops()
	var statements []string
	var afterwards []Stop
	for _, r := range w.results {
		var rows Relation = w.selectRows(r, w.names[r.Rows])
		switch _, isDirect := w.direct[r.Rows]; {
		case isDirect:
			continue
		case r.appends:
			other := selectFrom(columnsOf("g", "table_name"), from(w.Target.Work(foundWork), "g"), from(w.appended(r), "n"))
			stops = append(stops, Stop{
				Guard: AlreadyApplied, Rows: other.where(Format("g.table_name = {1} and g.is_applied and g.of_appended <> n.of_appended", r.label())),
				Problem: "an earlier attempt at this run added other rows to " + r.Table.plain() + ". Run " + w.companion(RollbackFile) + ", and then this again",
			})
		case r.KeepsOld:
			rows = UnionAll{w.selectRows(r, r.prev).where(notTrue(r.Except).on(w.alias)), rows}
		}
		statements = append(statements, insertOverwrite(r.next, rows))
		if w.checksTimes(r) {
			afterwards = append(afterwards, w.inexactTimeStop(r, rows, r.next))
		}
	}
	staged := UnionAll(mapped(w.results, func(r result) Relation {
		f := factsOf(r)
		f.add(true, func() *Select { return w.measure(r.next, r.columnNames()) }, "row_count", "row_count", "fingerprint", "of_next")
		f.add(r.appends, func() *Select { return w.appended(r) }, "of_appended", "of_appended")
		return &f.Select
	}))
	entries := selectFrom(
		slices.Concat(columnsOf("g", "table_name", "entry", "is_applied", "rows_before", "before_run", "before_attempt", "of_prev"), columnsOf("f", "of_next", "of_appended"), []Item{
			{w.runIdentity(), "run"},
			{Format("f.row_count + if(f.appends, g.rows_before, 0L)"), "rows_after"},
			{Format("f.of_next + if(f.appends, g.before_run, 0L)"), "after_run"},
		}),
		from(staged, "f"), from(w.Target.Work(foundWork), "g").joined(InnerJoin, Format("g.table_name = f.table_name")))
	var first string
	if len(stops) > 0 {
		first = lines(w.stopStatements(stops), w.assertNoStops())
	}
	return paragraphs(
		section("Guards on the result. No real table has been changed yet."),
		first, paragraphs(statements...), w.historyGuards(), temporaryTable(w.Target.Work(stagedWork), compact{entries}),
		w.stopStatements(append(afterwards, w.emptyRerunStops()...)),
		lines(w.assertNoStops(), prose("The seal records that the new rows are whole, and may be published."), w.record(stagedWork, publishing, 0)),
	)
}

// checksTimes reports whether a result's dates and times are compared before and after they are stored.
func (w *stepsWriter) checksTimes(r result) bool { return len(w.alterableTimes(r.Columns)) > 0 }

// trialOfTimes stores the dates and times of the results on trial, for a script that has no next tables.
func (w *stepsWriter) trialOfTimes() (statements []string, stops []Stop) {
	for i, r := range w.results {
		if !w.checksTimes(r) {
			continue
		}
		trial := w.Target.Work("_times_" + strconv.Itoa(i+1))
		times := selectFrom(mapped(w.alterableTimes(r.Columns), func(c Column) Item { return Item{Cast(Ref(w.alias, c.Name), c.Type), c.Name} }), from(w.names[r.Rows], w.alias))
		statements = append(statements, lines(prose("The dates and times of "+r.Table.plain()+", as Parquet keeps them."), temporaryTableAs(Parquet, trial, times)))
		stops = append(stops, w.inexactTimeStop(r, w.names[r.Rows], trial))
	}
	return statements, stops
}

func (w *stepsWriter) inexactTimeStop(r result, rows, stored Relation) Stop {
	texts := mapped(w.alterableTimes(r.Columns), func(c Column) Expr { return Cast(Cast(Ref(w.alias, c.Name), c.Type), "string") })
	sum := func(rows Relation, alias string) From {
		return from(selectFrom([]Item{{Format("sum(hash({1...}))", texts...), "times"}}, from(rows, w.alias)), alias)
	}
	return Stop{
		Guard: InexactTime, Rows: selectFrom(columnsOf("made", "times"), sum(rows, "made"), sum(stored, "kept")).where(Format("made.times <> kept.times")),
		Problem: "in the time zone of the server, Parquet would alter a date or time of " + r.Table.plain(),
	}
}

// emptyRerunStops keep a late retry, whose source has been cleared since, from undoing its night.
func (w *stepsWriter) emptyRerunStops() []Stop {
	if slices.Contains(w.GuardsOff, EmptySource) || !slices.ContainsFunc(w.results, func(r result) bool { return r.copied != nil && !r.appends }) {
		return nil
	}
	applied := Ref("g", "is_applied")
	for _, r := range w.results {
		if w.isHistory(r.Table) {
			applied = And(applied, Infix(Ref("g", "table_name"), "=", r.label()))
		}
	}
	undone := selectFrom([]Item{{Format("max(if(g.after_run = g.before_run, 0, 1)) = 0"), "is_undone"}}, from(w.Target.Work(stagedWork), "g")).where(applied)
	return []Stop{{
		Guard: EmptySource, Rows: selectFrom(columnsOf("u", "is_undone"), from(undone, "u")).where(Ref("u", "is_undone")),
		Problem: "this rerun finds nothing to do, so it would only take the night back. See whether the source is still there",
	}}
}

// record adds an entry for each row of a temporary table.
func (w *stepsWriter) record(work string, state Expr, later int) string {
	values := mapped(journalColumns, func(c Column) Expr {
		switch {
		case c.Name == "state":
			return state
		case c.Name == "entry" && later > 0:
			return Format("g.entry + {1}", integer(later))
		}
		return Ref("g", c.Name)
	})
	return insert("insert into table "+w.sealTable().String(), selectFrom(unnamed(values...), from(w.Target.Work(work), "g")))
}

func (w *stepsWriter) publishStatements() string {
	return lines(section("Publish. If this dies, run "+w.companion(PublishFile)+", or the whole script again."), w.publishFrom(stagedWork))
}

// publishFrom reads in a temporary table which appends have been made.
func (w *stepsWriter) publishFrom(work string) string {
	statements := mapped(w.results, func(r result) string {
		rows := w.selectRows(r, r.next)
		if !r.appends {
			return w.replace(r, rows)
		}
		rows.OrderBy = refs("", r.Columns[0].Name)
		return lines(prose("In order, so that the rows arrive in one file: all or none."),
			insert("insert into table "+r.Table.String(), w.when("not g.is_applied", w.Target.Work(work), r, rows)))
	})
	return lines(w.restoreStatistics(), paragraphs(append(statements, w.record(work, published, 1))...))
}

// afterSeal is a checkpoint on the last entries, which it keeps.
func (w *stepsWriter) afterSeal(more func(result, *facts)) *checkpoint {
	c := w.newCheckpoint(foundWork)
	c.relations = []From{w.asFound(more), w.lastEntries()}
	c.facts = append(columnsOf("s", mapped(journalColumns, func(c Column) string { return c.Name })...), Item{Format("f.fingerprint <> s.before_run"), "is_applied"})
	w.guardOrder(c)
	return c
}

func (w *stepsWriter) addNext(r result, f *facts) {
	f.add(true, func() *Select { return w.measure(r.next, r.columnNames()) }, "fingerprint", "of_next")
}

func (w *stepsWriter) stepsPublishScript() string {
	c, name := w.afterSeal(w.addNext), Ref("f", "table_name")
	c.stop(UncheckedTmp, notTrue(Format("f.of_next = s.of_next and s.state <> {1}", rolledBack)),
		"the new rows of %s are not those that passed the guards. Run "+w.file+" instead.", name)
	c.stop(ChangedSince, notTrue(isAsSealed), "something else has written to %s since the run of %s, and publishing would undo that.", name, Ref("s", "run"))
	return script(
		w.header(w.companion(PublishFile), "Finishes a run of "+w.file+" that died while it was publishing "+w.tableNames()+". It can be repeated.", w.ownNames()),
		w.preamble(), perTable(c), w.publishFrom(foundWork),
	)
}

// stepsRollbackScript first makes each prev a whole copy of its table as it was, and then publishes those.
func (w *stepsWriter) stepsRollbackScript() string {
	found, name := w.Target.Work(foundWork), Ref("f", "table_name")
	c := w.afterSeal(func(r result, f *facts) {
		f.add(r.dependsOnOld(), func() *Select { return w.measure(r.prev, r.columnNames()) }, "fingerprint", "of_prev")
		w.addNext(r, f)
	})
	isCopied := Format("f.of_prev = s.before_run")
	c.facts = append(c.facts, Item{isCopied, "is_copied"})
	c.stop(NoPreviousTable, Format("s.state is null or s.state = {1}", rolledBack), "no run of "+w.file+" is left to take back.")
	c.stop(ChangedSince, notTrue(Or(isAsSealed, Format("s.state = {1} and {2} and f.row_count < s.rows_before", publishing, isCopied))),
		"something else has written to %s since the run of %s, and a rollback would undo that.", name, Ref("s", "run"))
	c.stop(NoPreviousTable, notTrue(Or(isCopied, Format("f.fingerprint = s.before_run or f.appends and f.of_next = s.of_next"))),
		"there is no copy of %s as it was before the run of %s.", name, Ref("s", "run"))
	var copies, restores []string
	for _, r := range w.results {
		if !r.dependsOnOld() {
			continue
		}
		sides := UnionAll{w.when("g.is_copied", found, r, w.selectRows(r, r.prev)), w.when("not g.is_copied and not g.is_applied", found, r, w.selectRows(r, r.Table))}
		if r.appends {
			sides = append(sides, w.when("not g.is_copied and g.is_applied", found, r, w.withoutAppended(r)))
		}
		copies, restores = append(copies, insertOverwrite(r.prev, sides)), append(restores, insertOverwrite(r.Table, w.selectRows(r, r.prev)))
	}
	return script(
		w.header(w.companion(RollbackFile), "Takes back the last run of "+w.file+". A table that the job replaces without reading it stays as it is. If this dies, run it again.", w.ownNames()),
		w.preamble(), perTable(c), paragraphs(copies...), w.record(foundWork, publishing, 1),
		lines(w.restoreStatistics(), paragraphs(restores...)), w.record(foundWork, rolledBack, 2),
	)
}

// withoutAppended takes one copy of each row of next out of the table.
func (w *stepsWriter) withoutAppended(r result) *Select {
	side := func(table Table, isAppended int) Relation {
		rows := w.selectRows(r, table)
		rows.Items = append(rows.Items, Item{integer(isAppended), r.unused("is_appended")})
		return rows
	}
	columns, isAppended := refs(w.alias, r.columnNames()...), Ref(w.alias, r.unused("is_appended"))
	counted := w.selectRows(r, UnionAll{side(r.Table, 0), side(r.next, 1)})
	counted.Items = append(counted.Items,
		Item{Over(rowNumber, columns, []Expr{SortKey(isAppended, "desc")}, ""), r.unused("copy_no")},
		Item{Over(Call("sum", isAppended), columns, nil, ""), r.unused("appended")})
	return w.selectRows(r, counted).where(Format("{1} > 2 * {2}", Ref(w.alias, r.unused("copy_no")), Ref(w.alias, r.unused("appended"))))
}
