package hql

import (
	"slices"
	"strconv"
)

// datesOnlyVar is for a legacy job that stamps versions with the time at which it happened to run.
const datesOnlyVar = "dates_only"

func (w *writer) reconcileScript() string {
	findings := w.Target.Work(reconcileWork)
	params := w.paramsOfAudit()
	if p := (Param{w.Legacy.DatabaseVar, NameParam}); p.Name != "" && !slices.Contains(params, p) {
		params = append(params, p)
	}
	purpose := "Compares " + w.Target.plain() + " with " + w.Legacy.plain() + ", a copy of the result of the legacy job, and changes nothing. " +
		"Rows are paired by key and start date. It prints the first rows that are missing from the table, are extra, or differ in each column, " +
		"and then fails if there are any. Audit stamps and the values of generated keys are not compared."
	if slices.ContainsFunc(w.Columns, w.holdsValidityTime) {
		purpose += " With --hivevar " + datesOnlyVar + "=true, nor is the time of day at which a version starts and ends."
	}
	return script(
		w.header(ReconcileFile, purpose, params),
		w.settings(),
		hivevarStatements(params),
		temporaryTable(findings, append(UnionAll{w.reconcileQuery()}, w.durableKeyQueries()...)),
		printFindings(findings),
		assertNone(findings, Expr{}),
		printCounts("COMPARED %s rows with %s of the legacy copy, and found no difference.", w.Target, w.Legacy),
	)
}

func (w *writer) holdsValidityTime(c Column) bool {
	return c.Type == "timestamp" && (c.Name == w.Validity.From || c.Name == w.Validity.To)
}

func (w *writer) comparedColumns() []Column {
	return slices.DeleteFunc(slices.Clone(w.Columns), func(c Column) bool {
		return c.Role == Generated || c.Role == Audit || c.Name == w.SurrogateKey
	})
}

// pairing is what a row shares with its counterpart: the key and the day on which it starts.
func (w *writer) pairing() []Expr {
	from := Old(w.Validity.From)
	switch {
	case w.Validity.From == "":
		return append(w.targetKeys(), ifElse(w.Current, Format("'current'"), Format("'closed'")))
	case w.column(w.Validity.From).Type == "timestamp" || !w.Validity.FromTime.IsZero():
		return append(w.targetKeys(), cast(w.startTime(from), "date"))
	}
	return append(w.targetKeys(), from)
}

// reconcileSide reads the table as the new side or the legacy copy as the old. Rows with the same pairing are numbered.
func (w *writer) reconcileSide(table Table, column func(string) Expr) *Select {
	var items []Item
	order := w.versionOrder()
	for _, c := range w.comparedColumns() {
		items = append(items, Item{Old(c.Name).on(w.t), column(c.Name).name()})
		if c.Role != BusinessKey && c.Role != ValidFrom && c.Role != ValidTo {
			order = append(order, Old(c.Name))
		}
	}
	for i, part := range w.pairing() {
		items = append(items, Item{part.on(w.t), "pair_" + strconv.Itoa(i+1)})
	}
	window := over(rowNumber, w.pairing(), order).on(w.t)
	return selectFrom(append(items, Item{window, "place"}), w.from(table))
}

func (w *writer) reconcileQuery() Relation {
	var match, shown []Expr
	for i := range w.pairing() {
		name := "pair_" + strconv.Itoa(i+1)
		match = append(match, Infix(Ref("n", name), "<=>", Ref("o", name)))
		shown = append(shown, Call("coalesce", Ref("n", name), Ref("o", name)))
	}
	differences := []Expr{Format("case when n.place is null then 'missing' end"), Format("case when o.place is null then 'extra' end")}
	details := []Expr{Text(""), Text("")}
	samePlace := Format("n.place = o.place")
	for _, c := range w.comparedColumns() {
		differences = append(differences, ifElse(And(samePlace, w.sidesDiffer(c)), Text("differs: "+c.Name), Expr{}).between("n", "o"))
		details = append(details, Format("concat('table ', {1}, ', legacy ', {2})", keyText([]Expr{New(c.Name)}), keyText([]Expr{Old(c.Name)})).between("n", "o"))
	}
	paired := selectFrom(
		[]Item{
			{keyText(shown[:len(w.Keys)]), "business_key"},
			{cast(shown[len(w.Keys)], "string"), "valid_from"},
			{Call("array", differences...), "findings"},
			{Call("array", details...), "details"},
		},
		from(w.reconcileSide(w.Target, New), "n"),
		from(w.reconcileSide(w.Legacy, Old), "o").joined(FullJoin, And(append(match, samePlace)...)),
	)
	return selectFrom(
		append(unnamed(Ref("f", "finding"), Ref("p", "business_key"), Ref("p", "valid_from")), Item{Format("p.details[f.place]"), "detail"}),
		from(paired, "p"),
		from(LateralView{Format("posexplode(p.findings)"), []string{"place", "finding"}}, "f"),
	).where(Format("f.finding is not null"))
}

func (w *writer) sidesDiffer(c Column) Expr {
	exactly := differ(New(c.Name), Old(c.Name))
	if !w.holdsValidityTime(c) {
		return exactly
	}
	byDate := differ(cast(New(c.Name), "date"), cast(Old(c.Name), "date"))
	return Or(byDate, And(Format("lower({1}) <> 'true'", Hivevar(datesOnlyVar)), exactly))
}

// durableKeyQueries find the keys whose versions share a generated value on one side only. The values themselves differ.
func (w *writer) durableKeyQueries() []Relation {
	var queries []Relation
	for _, c := range w.Columns {
		if c.Role != Generated || c.Name == w.SurrogateKey {
			continue
		}
		side := func(table Table) *Select {
			key := Old(c.Name)
			values := Format("count(distinct {1}) + max(case when {1} is null then 1 else 0 end)", key)
			perKey := selectFrom([]Item{{keyText(w.targetKeys()).on(w.t), "business_key"}, {values.on(w.t), "found"}}, w.from(table))
			perKey.GroupBy = w.onTable(varying(w.targetKeys()))
			return perKey
		}
		queries = append(queries, selectFrom([]Item{
			{Text("varies: " + c.Name), "finding"}, {Value: Ref("n", "business_key")}, {Text(""), "valid_from"},
			{Format("concat('values: table ', n.found, ', legacy ', o.found)"), "detail"},
		}, from(side(w.Target), "n"), from(side(w.Legacy), "o").joined(InnerJoin, Format("n.business_key = o.business_key"))).
			where(Format("(n.found = 1) <> (o.found = 1)")))
	}
	return queries
}
