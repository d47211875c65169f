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
		items = append(items, Item{countIf(t.condition).on(w.t), t.name})
	}
	c.gather("staged", selectFrom(items, w.from(w.Tmp)))
	c.relations = append(c.relations, from(w.Target.Work(beforeWork), "tbl"))

	if w.Validity.From != "" {
		c.stop(NullStart, Format("staged.null_starts > tbl.null_starts"),
			"%s new rows have no "+w.Validity.From+". Mend the source.", Format("staged.null_starts - tbl.null_starts"))
	}
	w.guardBackdatedVersions(c)
	w.guardStagedRows(c)
	c.stop(HistoryShrinks, Format("staged.row_count < tbl.kept_rows"),
		w.Tmp.plain()+" has %s rows, fewer than the %s that it should keep. See whether something else wrote to either table, and run again.",
		Format("staged.row_count"), Format("tbl.kept_rows"))
	if !w.isReversed().IsZero() {
		c.stop(EndsBeforeStart, Format("staged.reversed_rows > tbl.reversed_rows"),
			"%s rows would end before they start. Mend the dates in the source.", Format("staged.reversed_rows - tbl.reversed_rows"))
	}
	closing := Format("(staged.row_count - staged.current_rows) - (tbl.kept_rows - tbl.current_rows)")
	share := Number(strconv.FormatFloat(w.MaxCloseShare, 'f', -1, 64))
	c.stop(CloseShare, Format("tbl.current_rows > {1} and {2} > {3} * tbl.current_rows", integer(closeShareMinimum), closing, share),
		"%s of the %s current rows would close. Look for a partial extract, or a change in how a compared value is written. "+
			"If the changes are real, raise the share in the decisions.", closing, Format("tbl.current_rows"))
	c.facts = w.sealItems()
	return c
}

// guardBackdatedVersions repeats the lookup, for loads whose starts the before checkpoint cannot foresee.
func (w *writer) guardBackdatedVersions(c *checkpoint) {
	if w.Validity.From == "" || len(w.runStarts()) == 1 && w.start(w.NewVersion).isSetByRun() || !c.wants(BackdatedRun) {
		return
	}
	c.ctes = mapped(w.lookupCTEs(), func(lookup cte) CTE { return CTE{Name: lookup.Name, Body: lookup.Body} })
	c.ctes[0].Heading = prose("The lookup again, to find a version that would start before the one it follows.")
	start := w.column(w.Validity.From)
	closes := actionIs(openVersion)
	if w.Deletes.Policy == Tombstone {
		closes = actionIs(openVersion, deleteKey)
	}
	isEarlier := Infix(w.startTime(w.successorValue(start, Expr{})), "<", w.startTime(Old(start.Name)))
	c.gather("earlier", selectFrom([]Item{{countAll, "found"}, {Format("min({1})", keyText(w.oldKeys())).in("m"), "example"}},
		fromMain).where(And(closes, isEarlier).in("m")))
	c.stop(BackdatedRun, Format("earlier.found > 0"),
		"%s keys would get a version that starts before their current one, such as (%s). Mend the source, or leave the late rows out.",
		Format("earlier.found"), Format("earlier.example"))
}

// sealItems are the values of sealColumns.
func (w *writer) sealItems() []Item {
	values := slices.Concat([]Expr{w.runIdentity()}, refs("tbl", "row_count", "fingerprint"), refs("staged", "row_count", "fingerprint"))
	if w.remembersRun() {
		values = append(values, isRerun.in("tbl"))
	}
	if w.tellsFirstVersionsByKey() {
		values = append(values, highestBeforeRun.in("tbl"))
	}
	items := make([]Item, len(values))
	for i, value := range values {
		items[i] = Item{value, sealColumns[i].Name}
	}
	return items
}

// sealStatement is also the assertion of the after checkpoint.
func (w *writer) sealStatement(c *checkpoint) string {
	values := mapped(sealColumns, func(column Column) Expr {
		if slices.ContainsFunc(c.facts, func(it Item) bool { return it.Name == column.Name }) {
			return Ref("g", column.Name)
		}
		return Cast(Null, column.Type)
	})
	return insertOverwrite(w.seal, selectFrom(unnamed(values...), from(c.table, "g")).where(Format("assert_true(g.verdict = {1}) is null", verdictOK)))
}
