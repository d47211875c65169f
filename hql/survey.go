package hql

import "slices"

// Surveys ask about tonight's rows. They evaluate the source into a temporary table, and only read the target.

// KeyCheck has a query for the source and one for the current rows; either may be empty. Each gives at most a few rows,
// with the worst keys first: key_text, copies, is_null, and the totals row_count, repeated_keys and null_rows.
type KeyCheck struct {
	*Trial
	Source, Current string
}

// survey returns a writer whose temporary tables stand apart, and whose queries read the real tables.
func (n Night) survey() (*Trial, *writer, error) {
	t := newTrial()
	if n.Load == nil {
		w := newWriter(n.History(), n.Options)
		return t, w, t.add(w.settings())
	}
	w := newWriter(t.movedLoad(n.Load, map[Table]Table{}), n.Options)
	return t, w, t.add(w.settings(), w.stagingStatements())
}

// currentBase is the real table after the job's own undo step.
func (w *writer) currentBase(real Table) Relation {
	items := mapped(w.columnNames(), func(name string) Item { return Item{w.rewound(name).on(w.t), name} })
	return selectFrom(items, w.from(real)).where(w.survivesRewind().on(w.t))
}

// KeyCheck is for a night that has a History.
func (n Night) KeyCheck(site Site) (*KeyCheck, error) {
	t, w, err := n.survey()
	check := &KeyCheck{Trial: t}
	if n.Load != nil {
		check.Source = w.keyQuery(w.Target.Work(sourceWork), Expr{}, w.sourceKeys())
	}
	if real := n.History().Target; site.Has(real) {
		check.Current = w.keyQuery(real, w.Current, w.targetKeys())
	}
	return check, err
}

func (w *writer) keyQuery(rows Relation, filter Expr, keys []Expr) string {
	named := make([]Item, len(keys))
	for i, key := range keys {
		named[i] = Item{key.on(w.t), "key_" + integer(i).text}
	}
	keys = mapped(named, func(it Item) Expr { return Ref("r", it.Name) })
	groups := selectFrom([]Item{{keyText(keys), "key_text"}, {countAll, "copies"}, {Or(mapped(keys, isNull)...), "is_null"}},
		from(selectFrom(named, w.from(rows)).where(filter.on(w.t)), "r"))
	groups.GroupBy = keys
	// The sound keys fall into one group, so that the totals are taken over few rows.
	shown := Format("case when k.copies > 1 or k.is_null then k.key_text end")
	faults := selectFrom([]Item{
		{shown, "key_text"}, {Format("max(k.copies)"), "copies"}, {Format("max(k.is_null)"), "is_null"}, {Format("sum(k.copies)"), "row_count"},
		{countIf(Format("k.copies > 1")), "repeated_keys"}, {Format("sum(if(k.is_null, k.copies, 0L))"), "null_rows"},
	}, from(groups, "k"))
	faults.GroupBy = []Expr{shown}
	items := mapped([]string{"key_text", "copies", "is_null"}, func(name string) Item { return Item{Ref("f", name), name} })
	for _, name := range []string{"row_count", "repeated_keys", "null_rows"} {
		items = append(items, Item{Over(Call("sum", Ref("f", name)), nil, nil, ""), name})
	}
	worst := selectFrom(items, from(faults, "f"))
	worst.OrderBy, worst.Limit = []Expr{descending(Ref("", "is_null")), descending(Ref("", "copies")), Ref("", "key_text")}, shownRows
	return Print(worst)
}

// ChangeSurvey is for the template. Its query counts the source rows that meet a current row and may open a version, by
// the comparisons that hold for them: pattern has a 1 or a 0 for each of the load's, in order, and row_count the number.
func (n Night) ChangeSurvey() (t *Trial, query string, err error) {
	t, w, err := n.survey()
	ctes := w.lookupCTEs()
	ctes[slices.IndexFunc(ctes, func(c cte) bool { return c.Name == baseCTE })].Body = w.currentBase(n.Load.Target)
	digits := mapped(w.Comparisons, func(test Expr) Expr { return ifElse(test, Text("1"), Text("0")) })
	rows := selectFrom([]Item{{Call("concat", append(digits, Text(""))...).in("m"), "pattern"}}, from(named("tmp_main"), "m")).
		where(And(isNotNull(inTable), w.isLive(), w.ChangeOnlyIf).in("m"))
	counts := selectFrom([]Item{{Ref("p", "pattern"), "pattern"}, {countAll, "row_count"}}, from(rows, "p"))
	counts.GroupBy = refs("p", "pattern")
	return t, Print(with(ctes, counts)), err
}
