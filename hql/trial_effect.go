package hql

// shownRows is the most rows that an Effect or a KeyCheck shows.
const shownRows = 8

// sample selects the first rows in the order of a key, each before what takes its place.
func sample(rows Relation, alias string, isBefore Expr, columns []string, keys []Expr) string {
	items := []Item{{ifElse(isBefore, Text("before"), Text("after")), "side"}}
	for i, name := range columns {
		items = append(items, Item{Cast(Ref(alias, name), "string"), "c" + integer(i).text})
	}
	items = append(items, Item{keyText(keys).on(alias), "key_text"})
	first := selectFrom(items, from(rows, alias))
	first.OrderBy, first.Limit = []Expr{Ref("", "key_text"), descending(Ref("", "side"))}, shownRows
	return Print(first)
}

func (w *writer) effect(real Table) Effect {
	return Effect{
		Table: real, Columns: w.columnNames(),
		Counts: Print(selectFrom(mapped(tallies, func(name string) Item { return Item{Ref("g", name), name} }), from(w.Target.Work(afterWork), "g"))),
		Rows:   sample(w.Target.Work(deltaWork), w.t, w.imageIs(w.t, "=", replacedRow), w.columnNames(), w.targetKeys()),
	}
}

// compare finds the rows in which a stand-in has come to differ from its table.
func (t *Trial) compare(r result, standIn Table, n Night, site Site) error {
	w := newWriter(&Load{Columns: r.Columns}, Options{})
	gain, differences := w.ownColumn("gain"), standIn.Work("differences")
	counted := func(table Table, weight int) Relation {
		return selectFrom(append(w.allColumns(), Item{integer(weight), gain}), w.from(table))
	}
	both := UnionAll{counted(standIn, 1)}
	if site.Has(r.Table) {
		both = append(both, counted(r.Table, -1))
	}
	sum := Call("sum", Ref(w.t, gain))
	rows := selectFrom(append(w.allColumns(), Item{sum, gain}), w.from(both))
	rows.GroupBy, rows.Having = refs(w.t, w.columnNames()...), Format("{1} <> 0", sum)

	comes, goes := Format("{1} > 0", Ref(w.t, gain)), Format("{1} < 0", Ref(w.t, gain))
	total := func(condition Expr, name string) Item {
		return Item{Format("coalesce(sum(case when {1} then abs({2}) end), 0)", condition, Ref(w.t, gain)), name}
	}
	counts, keys := selectFrom([]Item{total(comes, "rows_added"), total(goes, "rows_removed")}, w.from(differences)), []Expr{Old(r.Columns[0].Name)}
	if history := n.History(); history != nil && history.Target == r.Table {
		keys = mapped(history.Keys, func(k Key) Expr { return k.Target })
		perKey := selectFrom([]Item{total(comes, "comes"), total(goes, "goes")}, w.from(differences)).where(history.Current.on(w.t))
		perKey.GroupBy = w.onTable(varying(keys))
		counts = selectFrom([]Item{
			{countIf(Format("k.goes = 0")), "new_keys"}, {countIf(Format("k.goes > 0 and k.comes > 0")), "changed"}, {countIf(Format("k.comes = 0")), "deleted"},
		}, from(perKey, "k"))
	}
	t.Effects = append(t.Effects, Effect{r.Table, Print(counts), sample(differences, w.t, goes, w.columnNames(), keys), w.columnNames()})
	return t.add(temporaryTable(differences, rows))
}
