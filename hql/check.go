package hql

import (
	"cmp"
	"strconv"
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
		"select assert_true(count(*) = 0) as passed from "+findings.String()+" f where f.finding <> "+String(gapFinding)+";",
	)
}

func (w *writer) auditQuery() string {
	newestFirst := mapped(w.versionOrder(), descending)
	items := append(w.renamed(mapped(w.columnNames(), Old)),
		item{over(countIf(w.Current), w.targetKeys(), nil).on(w.t), currentRows.name()},
		item{over(Text("row_number()"), w.targetKeys(), newestFirst).on(w.t), recencyRank.name()})
	start, detail := Text("''"), Text("''")
	if from := Old(w.Validity.From); w.Validity.From != "" {
		next := over(Format("lag(%s)", from), w.targetKeys(), newestFirst).on(w.t)
		items, start = append(items, item{next, nextStart.name()}), cast(from, "string")
	}
	if key := Old(w.SurrogateKey); w.SurrogateKey != "" {
		items = append(items, item{over(Text("count(*)"), []Expr{key}, nil).on(w.t), keyCopies.name()})
		detail = Format("concat(%s, %s)", Text(String(w.SurrogateKey+" = ")), keyText([]Expr{key}))
	}
	faults := mapped(w.faults(), func(b branch) string { return ifElse(b.when, b.then, Expr{}).in("v") })
	return lines(
		selectList([]item{{"f.finding", ""}, {keyText(w.targetKeys()).in("v"), "business_key"}, {start.in("v"), "valid_from"}, {detail.in("v"), "detail"}}),
		"from "+subquery(lines(selectList(items), w.from(w.Target)), "v"),
		"lateral view explode("+array(faults)+") f as finding",
		"where f.finding is not null",
	)
}

// versionOrder sorts the versions of a key by time, as well as the table allows.
func (w *writer) versionOrder() []Expr {
	var order []Expr
	if w.Validity.From != "" {
		order = append(order, w.startTime(Old(w.Validity.From)))
	}
	order = append(order, ifElse(w.Current, Text("1"), Text("0")))
	if w.Validity.To != "" {
		order = append(order, w.endTime(Old(w.Validity.To)))
	}
	return order
}

func (w *writer) faults() []branch {
	var faults []branch
	add := func(name string, conditions ...Expr) {
		faults = append(faults, branch{and(conditions...), Text(String(name))})
	}
	add(string(TwoCurrentRows), w.Current, compare(currentRows, ">", Text("1")))
	if w.keepsDeletedKeysCurrent() {
		add("no-current-row", compare(currentRows, "=", Text("0")), compare(recencyRank, "=", Text("1")))
	}
	if w.SurrogateKey != "" {
		add(string(DuplicateSurrogateKey), or(compare(keyCopies, ">", Text("1")), isNull(Old(w.SurrogateKey))))
	}
	if w.Flag != nil {
		add("flag-disagrees", w.flagDisagrees())
	}
	switch {
	case !w.Validity.FromTime.IsZero():
		// The planner would reduce IS NULL on a conversion to IS NULL on its input.
		add(string(NullStart), notTrue(Format("year(%s) > 0", w.Validity.FromTime)))
	case w.Validity.From != "":
		add(string(NullStart), isNull(Old(w.Validity.From)))
	}
	if end, next := w.onOneScale(Old(w.Validity.To), nextStart); !end.IsZero() {
		add(string(EndsBeforeStart), w.isReversed())
		endless := and(or(w.isOpenEnded(), isNull(Old(w.Validity.To))), isNotNull(nextStart))
		add("overlap", or(endless, w.overlaps(end, next)))
		if gap := w.leavesGap(end, next); !gap.IsZero() {
			add(gapFinding, gap)
		}
	}
	return faults
}

// keepsDeletedKeysCurrent reports whether every key that the load has seen has a current row.
func (w *writer) keepsDeletedKeysCurrent() bool {
	if w.Deletes.Policy == Tombstone {
		return w.Current.after(w.applied(w.Deletes.Tombstone)...).equal(w.Current.after(w.applied(w.NewVersion)...))
	}
	return w.Deletes.Policy == Ignore
}

func (w *writer) flagDisagrees() Expr {
	column := w.column(w.Flag.Column)
	literal := func(value string) Expr { return cast(Text(cmp.Or(value, "null")), column.Type) }
	current, closed := literal(w.Flag.Current), literal(w.Flag.Closed)
	// The rows of a deleted key may have a value of their own.
	isOr := func(value Expr, lists ...[]Assignment) Expr {
		tests := []Expr{compare(Old(column.Name), "<=>", value)}
		for _, list := range lists {
			if own := w.stored(list, column.Name); own.readsNoRow() && !own.equal(current) && !own.equal(closed) {
				tests = append(tests, compare(Old(column.Name), "<=>", own))
			}
		}
		return or(tests...)
	}
	isOpen, isClosed := isOr(current, w.Deletes.Tombstone), isOr(closed, w.Deletes.Close, w.Deletes.Tombstone)
	if w.Validity.To == "" {
		return Format("not (%s)", or(isOpen, isClosed))
	}
	return ifElse(w.isOpenEnded(), Format("not (%s)", isOpen), Format("not (%s)", isClosed))
}

func (w *writer) overlaps(end, next Expr) Expr {
	if w.Validity.Ending == DayBefore || w.Validity.Ending == SecondBefore {
		return compare(next, "<=", end)
	}
	return compare(next, "<", end)
}

// leavesGap is absent where the distance between two dates cannot be measured.
func (w *writer) leavesGap(end, next Expr) Expr {
	switch {
	case w.Validity.Ending == Exclusive:
		return compare(next, ">", end)
	case !w.hasTimes():
		return Expr{}
	case w.Validity.Ending == SecondBefore && w.column(w.Validity.To).Type != "date":
		return compare(next, ">", Format("%s + interval '1' second", end))
	}
	return Format("datediff(%s, %s) > 1", next, end)
}

func printFindings(findings Table) string {
	counted := lines(
		selectList([]item{
			{"f.finding, f.business_key, f.valid_from, f.detail", ""},
			{"count(*) over (partition by f.finding)", "rows_found"},
			{"row_number() over (partition by f.finding order by f.business_key, f.valid_from)", "place"},
		}),
		"from "+findings.String()+" f",
	)
	return lines(
		"select c.finding, c.rows_found, c.business_key, c.valid_from, c.detail",
		"from "+subquery(counted, "c"),
		"where c.place <= "+strconv.Itoa(examplesShown),
		"order by finding, business_key, valid_from;",
	)
}
