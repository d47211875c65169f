package hql

import "slices"

// tallies are the counts of a run, in the order of the runs table.
var tallies = []string{"rows_read", "new_keys", "changed", "deleted", "closed", "overwritten", "unchanged"}

func runsColumns() []Column {
	counts := mapped(append(slices.Clone(tallies), "previous_rows"), func(name string) Column { return Column{Name: name, Type: "bigint"} })
	return append([]Column{{Name: "run", Type: "string"}, {Name: "finished_at", Type: "timestamp"}}, counts...)
}

// gatherActions counts what happens to the keys, and keeps the tallies that the load can have as facts.
func (w *writer) gatherActions(c *checkpoint, more ...Item) {
	count := func(condition Expr, name string) Item { return Item{countIf(condition).in("m"), name} }
	items := []Item{count(actionIs(insertKey), "new_keys"), count(actionIs(openVersion), "changed")}
	if w.deletes() {
		items = append(items, count(actionIs(deleteKey), "deleted"), count(And(actionIs(deleteKey), isNull(inSource)), "absent"))
	}
	if len(w.Overwrites) > 0 {
		items = append(items, count(isOverwritten, "overwritten"))
	}
	c.gather("acted", selectFrom(append(items, more...), w.fromChanges()))
	c.gather("src", selectFrom([]Item{{countAll, "rows_read"}}, w.from(w.Target.Work(sourceWork))))

	deleted, overwritten, unchanged := integer(0), integer(0), Format("src.rows_read - acted.new_keys - acted.changed")
	if w.deletes() {
		deleted, unchanged = Format("acted.deleted"), Format("{1} - (acted.deleted - acted.absent)", unchanged)
	}
	if len(w.Overwrites) > 0 {
		overwritten, unchanged = Format("acted.overwritten"), Format("{1} - acted.overwritten", unchanged)
	}
	for i, value := range []Expr{Format("src.rows_read"), Format("acted.new_keys"), Format("acted.changed"), deleted, w.closing(), overwritten, unchanged} {
		c.facts = append(c.facts, Item{value, tallies[i]})
	}
}

// closing is the number of current rows that end tonight.
func (w *writer) closing() Expr {
	if w.deletes() {
		return Format("acted.changed + acted.deleted")
	}
	return Format("acted.changed")
}

// recordStatements append the run to the runs table, and print it.
func (w *writer) recordStatements() string {
	after := from(w.Target.Work(afterWork), "g")
	previous := Null
	if w.KeepPrevious {
		previous = Ref("g", "rows_before")
	}
	record := slices.Concat(unnamed(Ref("g", "run"), Call("current_timestamp")), columnsOf("g", tallies...), unnamed(previous))
	var summary []Expr
	for i, name := range tallies {
		label := ", " + name + " "
		if i == 0 {
			label = "LOADED " + name + " "
		}
		summary = append(summary, Text(label), Ref("g", name))
	}
	return lines(
		statement("", compact{headed{"insert into table " + w.runs.String(), selectFrom(record, after)}}),
		statement("", compact{selectFrom([]Item{{filled(Call("concat", summary...)), "record"}}, after)}),
	)
}
