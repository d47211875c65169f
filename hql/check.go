package hql

import (
	"strconv"
	"strings"
)

// examplesShown is the number of rows that check.hql and reconcile.hql print for each kind of finding.
const examplesShown = 20

// gapFinding is reported, and does not fail the check: a key that was deleted and came back leaves one.
const gapFinding = "gap"

// The columns that check.hql adds to each row.
var (
	nextStart   = mark(oldMark, "next_start")
	currentRows = mark(oldMark, "current_rows")
	recencyRank = mark(oldMark, "recency")
	keyCopies   = mark(oldMark, "key_copies")
)

func (w *writer) checkScript() string {
	findings := w.Target.Work(checkWork)
	const purpose = " for faults, and changes nothing. It prints the first rows of each kind of finding, and then fails unless all are gaps."
	return script(
		w.header(CheckFile, "Audits the history in "+w.Target.plain()+purpose, w.paramsOfAudit()),
		w.settings(),
		hivevarStatements(w.paramsOfAudit()),
		temporaryTable(findings, w.auditQuery()),
		printFindings(findings),
		assertNone(findings, Format("f.finding <> {1}", Text(gapFinding))),
		printCounts("CHECKED %s rows, and found no fault.", w.Target),
	)
}

func (w *writer) auditQuery() Relation {
	newestFirst := mapped(w.versionOrder(), descending)
	items := append(w.renamed(mapped(w.columnNames(), Old)),
		Item{over(countIf(w.Current), w.targetKeys(), nil).on(w.t), currentRows.name()},
		Item{over(rowNumber, w.targetKeys(), newestFirst).on(w.t), recencyRank.name()})
	start, detail := Text(""), Text("")
	if from := Old(w.Validity.From); w.Validity.From != "" {
		next := over(Call("lag", from), w.targetKeys(), newestFirst).on(w.t)
		items, start = append(items, Item{next, nextStart.name()}), cast(from, "string")
	}
	if key := Old(w.SurrogateKey); w.SurrogateKey != "" {
		items = append(items, Item{over(countAll, []Expr{key}, nil).on(w.t), keyCopies.name()})
		detail = Call("concat", Text(w.SurrogateKey+" = "), keyText([]Expr{key}))
	}
	faults := mapped(w.faults(), func(b branch) Expr { return ifElse(b.when, b.then, Expr{}).in("v") })
	return selectFrom(
		[]Item{{Ref("f", "finding"), ""}, {keyText(w.targetKeys()).in("v"), "business_key"}, {start.in("v"), "valid_from"}, {detail.in("v"), "detail"}},
		from(selectFrom(items, w.from(w.Target)), "v"),
		from(LateralView{Format("explode(array({1...}))", faults...), []string{"finding"}}, "f"),
	).where(Format("f.finding is not null"))
}

// versionOrder sorts the versions of a key by time, as well as the table allows.
func (w *writer) versionOrder() []Expr {
	var order []Expr
	if w.Validity.From != "" {
		order = append(order, w.startTime(Old(w.Validity.From)))
	}
	order = append(order, ifElse(w.Current, integer(1), integer(0)))
	if w.Validity.To != "" {
		order = append(order, w.endTime(Old(w.Validity.To)))
	}
	return order
}

func (w *writer) faults() []branch {
	var faults []branch
	add := func(name string, conditions ...Expr) {
		faults = append(faults, branch{And(conditions...), Text(name)})
	}
	add(string(TwoCurrentRows), w.Current, Infix(currentRows, ">", integer(1)))
	if w.keepsDeletedKeysCurrent() {
		add("no-current-row", Infix(currentRows, "=", integer(0)), Infix(recencyRank, "=", integer(1)))
	}
	if w.SurrogateKey != "" {
		add(string(DuplicateSurrogateKey), Or(Infix(keyCopies, ">", integer(1)), isNull(Old(w.SurrogateKey))))
	}
	if w.Flag != nil {
		add("flag-disagrees", w.flagDisagrees())
	}
	switch {
	case !w.Validity.FromTime.IsZero():
		// The planner would reduce IS NULL on a conversion to IS NULL on its input.
		add(string(NullStart), notTrue(Format("year({1}) > 0", w.Validity.FromTime)))
	case w.Validity.From != "":
		add(string(NullStart), isNull(Old(w.Validity.From)))
	}
	if end, next := w.onOneScale(Old(w.Validity.To), nextStart); !end.IsZero() {
		add(string(EndsBeforeStart), w.isReversed())
		endless := And(Or(w.isOpenEnded(), isNull(Old(w.Validity.To))), isNotNull(nextStart))
		add("overlap", Or(endless, w.overlaps(end, next)))
		if gap := w.leavesGap(end, next); !gap.IsZero() {
			add(gapFinding, gap)
		}
	}
	return faults
}

// keepsDeletedKeysCurrent reports whether every key that the load has seen has a current row.
func (w *writer) keepsDeletedKeysCurrent() bool {
	if w.Deletes.Policy == Tombstone {
		return w.Current.after(w.applied(w.Deletes.Tombstone)...).Equal(w.Current.after(w.applied(w.NewVersion)...))
	}
	return w.Deletes.Policy == Ignore
}

func (w *writer) flagDisagrees() Expr {
	column := w.column(w.Flag.Column)
	current, closed := cast(w.Flag.Current, column.Type), cast(w.Flag.Closed, column.Type)
	// The rows of a deleted key may have a value of their own.
	isOr := func(value Expr, lists ...[]Assignment) Expr {
		tests := []Expr{Infix(Old(column.Name), "<=>", value)}
		for _, list := range lists {
			if own := w.stored(list, column.Name); own.readsNoRow() && !own.Equal(current) && !own.Equal(closed) {
				tests = append(tests, Infix(Old(column.Name), "<=>", own))
			}
		}
		return Or(tests...)
	}
	isOpen, isClosed := isOr(current, w.Deletes.Tombstone), isOr(closed, w.Deletes.Close, w.Deletes.Tombstone)
	if w.Validity.To == "" {
		return Format("not ({1})", Or(isOpen, isClosed))
	}
	return ifElse(w.isOpenEnded(), Format("not ({1})", isOpen), Format("not ({1})", isClosed))
}

func (w *writer) overlaps(end, next Expr) Expr {
	if w.Validity.Ending == DayBefore || w.Validity.Ending == SecondBefore {
		return Infix(next, "<=", end)
	}
	return Infix(next, "<", end)
}

// leavesGap is absent where the distance between two dates cannot be measured.
func (w *writer) leavesGap(end, next Expr) Expr {
	switch {
	case w.Validity.Ending == Exclusive:
		return Infix(next, ">", end)
	case !w.hasTimes():
		return Expr{}
	case w.Validity.Ending == SecondBefore && w.column(w.Validity.To).Type != "date":
		return Infix(next, ">", Format("{1} + interval '1' second", end))
	}
	return Format("datediff({1}, {2}) > 1", next, end)
}

func printFindings(findings Table) string {
	counted := selectFrom(append(columnsOf("f", "finding", "business_key", "valid_from", "detail"),
		Item{Over(countAll, refs("f", "finding"), nil, ""), "rows_found"},
		Item{Over(rowNumber, refs("f", "finding"), refs("f", "business_key", "valid_from"), ""), "place"},
	), from(findings, "f"))
	first := selectFrom(columnsOf("c", "finding", "rows_found", "business_key", "valid_from", "detail"), from(counted, "c"))
	first.OrderBy = refs("", "finding", "business_key", "valid_from")
	return statement("", first.where(Format("c.place <= {1}", integer(examplesShown))))
}

// assertNone fails if a condition holds for any finding.
func assertNone(findings Table, condition Expr) string {
	return statement("", selectFrom([]Item{{Format("assert_true(count(*) = 0)"), "passed"}}, from(findings, "f")).where(condition))
}

// printCounts says how much a script has looked at, since an empty table passes too. Each %s stands for a table's rows.
func printCounts(message string, tables ...Table) string {
	var counts []From
	var parts []Expr
	for i, table := range tables {
		before, after, _ := strings.Cut(message, "%s")
		alias := "c" + strconv.Itoa(i+1)
		counts = append(counts, from(selectFrom([]Item{{countAll, "row_count"}}, From{Relation: table}), alias))
		parts, message = append(parts, Text(before), Ref(alias, "row_count")), after
	}
	return statement("", compact{selectFrom([]Item{{Call("concat", append(parts, Text(message))...), "record"}}, counts...)})
}
