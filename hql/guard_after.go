package hql

import (
	"slices"
	"strconv"
)

// closeShareMinimum is the number of current rows up to which any share of them may close.
const closeShareMinimum = 1000

// afterCheckpoint compares the tmp table with the table as it was.
func (w *writer) afterCheckpoint() *checkpoint {
	c := w.newCheckpoint(afterWork)
	items := w.sizeItems()
	for _, t := range w.tallies() {
		items = append(items, item{countIf(t.condition).on(w.t), t.name})
	}
	c.gather("staged", items, w.from(w.Tmp))
	c.relations = append(c.relations, w.Target.Work(beforeWork).String()+" tbl")

	if w.Validity.From != "" {
		c.stop(NullStart, "staged.null_starts > tbl.null_starts",
			"%s new rows have no "+w.Validity.From+". Mend the source.", "staged.null_starts - tbl.null_starts")
	}
	w.guardBackdatedVersions(c)
	w.guardStagedRows(c)
	c.stop(HistoryShrinks, "staged.row_count < tbl.kept_rows",
		w.Tmp.plain()+" has %s rows, fewer than the %s that it should keep. See whether something else wrote to either table, and run again.",
		"staged.row_count", "tbl.kept_rows")
	if !w.isReversed().IsZero() {
		c.stop(EndsBeforeStart, "staged.reversed_rows > tbl.reversed_rows",
			"%s rows would end before they start. Mend the dates in the source.", "staged.reversed_rows - tbl.reversed_rows")
	}
	const closing = "(staged.row_count - staged.current_rows) - (tbl.kept_rows - tbl.current_rows)"
	c.stop(CloseShare,
		"tbl.current_rows > "+strconv.Itoa(closeShareMinimum)+"\n  and "+closing+" > "+strconv.FormatFloat(w.MaxCloseShare, 'f', -1, 64)+" * tbl.current_rows",
		"%s of the %s current rows would close. Look for a partial extract, or a change in how a compared value is written. "+
			"If the changes are real, raise the share in the decisions.", closing, "tbl.current_rows")
	c.facts = w.sealItems()
	return c
}

// guardBackdatedVersions repeats the lookup, for loads whose starts the before checkpoint cannot foresee.
func (w *writer) guardBackdatedVersions(c *checkpoint) {
	if w.Validity.From == "" || len(w.runStarts()) == 1 && w.start(w.NewVersion).isSetByRun() || !c.wants(BackdatedRun) {
		return
	}
	c.ctes = mapped(w.lookupCTEs(), func(lookup cte) cte {
		lookup.heading = ""
		return lookup
	})
	c.ctes[0].heading = prose("The lookup again, to find a version that would start before the one it follows.")
	from := w.column(w.Validity.From)
	closes := actionIs(openVersion)
	if w.Deletes.Policy == Tombstone {
		closes = actionIs(openVersion, deleteKey)
	}
	isEarlier := compare(w.startTime(w.successorValue(from, Expr{})), "<", w.startTime(Old(from.Name)))
	c.gather("earlier", []item{{"count(*)", "found"}, {Format("min(%s)", keyText(w.oldKeys())).in("m"), "example"}},
		"from tmp_main m", where(and(closes, isEarlier).in("m")))
	c.stop(BackdatedRun, "earlier.found > 0",
		"%s keys would get a version that starts before their current one, such as (%s). Mend the source, or leave the late rows out.",
		"earlier.found", "earlier.example")
}

// sealItems are the values of sealColumns.
func (w *writer) sealItems() []item {
	values := []string{w.runIdentity(), "tbl.row_count", "tbl.fingerprint", "staged.row_count", "staged.fingerprint"}
	if w.remembersRun() {
		values = append(values, isRerun.in("tbl"))
	}
	if w.tellsFirstVersionsByKey() {
		values = append(values, highestBeforeRun.in("tbl"))
	}
	items := make([]item, len(values))
	for i, value := range values {
		items[i] = item{value, sealColumns[i].Name}
	}
	return items
}

// sealStatement is also the assertion of the after checkpoint.
func (w *writer) sealStatement(c *checkpoint) string {
	values := mapped(sealColumns, func(column Column) string {
		if slices.ContainsFunc(c.facts, func(it item) bool { return it.alias == column.Name }) {
			return "g." + column.Name
		}
		return "cast(null as " + column.Type + ")"
	})
	return lines(
		"insert overwrite table "+w.seal.String(),
		selectAll(values),
		"from "+c.table.String()+" g",
		"where assert_true(g.verdict = "+verdictOK+") is null;",
	)
}
