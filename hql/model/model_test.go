package model

import (
	"slices"
	"strconv"
	"strings"
	"time"

	"scd2hive/hql"
	"scd2hive/hql/hivetest"
)

const null = hivetest.Null

// Days count from 1 March 2025, so that the first runs reach back over the end of a month.
const (
	dawnOfTime = -45715
	endOfTime  = 2912748
)

func calendar(day int) time.Time { return time.Date(2025, time.March, 1+day, 0, 0, 0, 0, time.UTC) }

func (d design) show(day int) string {
	layout := [...]string{asDate: time.DateOnly, asTimestamp: time.DateTime, asNumber: "20060102", asDayFirstText: "02.01.2006"}[d.Dates]
	return calendar(day).Format(layout)
}

type key struct{ one, two string }

// sourceRow says what tonight's feed has to say about a key.
type sourceRow struct {
	key                             key
	a, b, o, c                      string
	present, listed, active, marked bool
	effective                       int
}

type night struct {
	day int
	// rows has every key, in the order in which new rows are numbered.
	rows []sourceRow
}

type row struct {
	key               key
	surrogate         int
	durable           int
	a, b, o, c        string
	version           int
	isDeleted, isOpen bool
	from, to          int
	stamp             int
}

// table is the model: it follows each key through a night, one row at a time.
type table struct {
	design
	rows []*row
	day  int
	// before is the table that the last run found.
	before []row
}

func (t *table) run(n night) {
	if n.day != t.day {
		t.before = nil
		for _, r := range t.rows {
			t.before = append(t.before, *r)
		}
	}
	t.rows, t.day = nil, n.day
	for _, r := range t.before {
		t.rows = append(t.rows, &r)
	}
	if t.Rewinds {
		t.rewind()
	}
	var firsts, successors []*row
	for _, s := range n.rows {
		switch first, successor := t.follow(s); {
		case first != nil:
			firsts = append(firsts, first)
		case successor != nil:
			successors = append(successors, successor)
		}
	}
	t.insert(firsts, successors)
}

func (t *table) rewind() {
	t.rows = slices.DeleteFunc(t.rows, func(r *row) bool { return r.from == t.day })
	for _, r := range t.rows {
		r.isOpen = r.isOpen || r.to == t.endBefore(t.day)
	}
}

func (t *table) insert(firsts, successors []*row) {
	var highestSurrogate, highestDurable int
	for _, r := range t.rows {
		highestSurrogate, highestDurable = max(highestSurrogate, r.surrogate), max(highestDurable, r.durable)
	}
	if t.SharedSequence && t.SurrogateKey {
		highestDurable = highestSurrogate
	}
	for i, r := range slices.Concat(firsts, successors) {
		r.surrogate, r.isOpen, r.stamp = highestSurrogate+i+1, true, t.day
		if i < len(firsts) {
			r.durable = highestDurable + i + 1
		}
		t.rows = append(t.rows, r)
	}
}

func (t *table) endBefore(day int) int {
	if t.Exclusive {
		return day
	}
	return day - 1
}

func (t *table) close(r *row, nextStart int) {
	r.isOpen, r.to, r.stamp = false, t.endBefore(nextStart), t.day
}

// follow returns the row that the night inserts for a key, if any.
func (t *table) follow(s sourceRow) (first, successor *row) {
	versions := slices.DeleteFunc(slices.Clone(t.rows), func(r *row) bool { return r.key != s.key })
	var current *row
	if i := slices.IndexFunc(versions, func(r *row) bool { return r.isOpen }); i >= 0 {
		current = versions[i]
	}
	if !s.present || t.Marks && s.marked {
		return nil, t.delete(current, s)
	}
	start := t.day
	if t.Start == fromSource {
		start = s.effective
	}
	isChanged := current != nil && t.isChanged(current, s)
	t.overwrite(versions, current, s, isChanged)
	switch {
	case current == nil && t.Start == firstIn1900:
		start = dawnOfTime
		fallthrough
	case current == nil:
		return &row{key: s.key, a: s.a, b: s.b, o: s.o, c: s.c, version: 1, from: start}, nil
	case isChanged:
		next := *current
		next.a, next.b, next.o, next.isDeleted = s.a, s.b, s.o, false
		return nil, t.succeed(current, next, start)
	}
	return nil, nil
}

func (t *table) isChanged(current *row, s sourceRow) bool {
	differs := func(x, y string) bool { return x != y && (!t.NullBlind || x != null && y != null) }
	return (s.active || !t.OnlyIfActive) && (t.EveryRow || differs(s.a, current.a) || differs(s.b, current.b) || current.isDeleted)
}

func (t *table) succeed(current *row, next row, start int) *row {
	t.close(current, start)
	next.version, next.from = current.version+1, start
	return &next
}

func (t *table) overwrite(versions []*row, current *row, s sourceRow, isVersioned bool) {
	if !t.Overwrites || t.UnlessVersioned && isVersioned {
		return
	}
	holds := func(r *row) bool { return r != nil && (r.o != s.o || !t.OverwriteIsTested) }
	holdsForCurrent := holds(current)
	for _, r := range versions {
		if t.testsEachRow() && holds(r) || !t.testsEachRow() && holdsForCurrent && (r == current || t.Scope == hql.AllVersions) {
			r.o, r.stamp = s.o, t.day
		}
	}
}

func (t *table) delete(current *row, s sourceRow) (tombstone *row) {
	isGone := s.present || t.Absence == hql.Gone || t.Absence == hql.GoneIfUnlisted && !s.listed || t.Absence == hql.GoneIfListed && s.listed
	switch {
	case current == nil || !isGone || current.isDeleted || t.Policy == hql.Ignore:
		return nil
	case t.Policy == hql.CloseRow:
		t.close(current, t.day)
		return nil
	}
	next := *current
	next.isDeleted = true
	return t.succeed(current, next, t.day)
}

// lines shows the rows as Hive does, without the wall clock.
func (t *table) lines() []string {
	yesNo := map[bool]string{true: "Y", false: "N"}
	var lines []string
	for _, r := range t.rows {
		to := t.show(r.to)
		if r.isOpen {
			to = map[bool]string{true: null, false: t.show(endOfTime)}[t.NullOpenEnd]
		}
		values := map[string]string{
			surrogate: strconv.Itoa(r.surrogate), durable: strconv.Itoa(r.durable), keyOne: r.key.one, keyTwo: r.key.two,
			trackedA: r.a, trackedB: r.b, typeOne: r.o, carried: r.c, version: strconv.Itoa(r.version), deleted: yesNo[r.isDeleted],
			validFrom: t.show(r.from), validTo: to, isCurrent: yesNo[r.isOpen], runStamp: calendar(r.stamp).Format(time.DateOnly),
		}
		var fields []string
		for _, c := range t.columns() {
			if c.Name != wallClock {
				fields = append(fields, values[c.Name])
			}
		}
		lines = append(lines, strings.Join(fields, " "))
	}
	slices.Sort(lines)
	return lines
}
