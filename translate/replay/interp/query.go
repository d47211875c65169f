package interp

import (
	"slices"

	"scd2hive/translate/program"
	"scd2hive/translate/replay/value"
)

// rowSource computes rows. The caller must not change the slice.
type rowSource = func() []Row

// Query compiles a query. One that reads no outer row is compiled once, and evaluated once for each statement.
func (s *Scope) Query(query program.Query) func() []Row {
	m := s.m
	if rows, ok := m.queries[query]; ok {
		return rows
	}
	before := s.allReads()
	var compute rowSource
	if set, ok := query.(*program.SetOp); ok {
		compute = m.shuffled(set, s.setOp(set))
	} else {
		compute = newBlock(query.(*program.Select), s).rows
	}
	if s.allReads() != before {
		return compute
	}
	var rows []Row
	statement := -1
	m.queries[query] = func() []Row {
		if statement != m.statement {
			rows, statement = compute(), m.statement
		}
		return rows
	}
	return m.queries[query]
}

func (s *Scope) setOp(set *program.SetOp) rowSource {
	left, right := s.Query(set.Left), s.Query(set.Right)
	return func() []Row {
		first, second := left(), right()
		if s.m.work += len(first) + len(second); !s.m.proceed() {
			return nil
		}
		switch set.Kind {
		case program.UnionAll:
			return slices.Concat(first, second)
		case program.Union:
			return s.m.distinct(slices.Concat(first, second))
		}
		if !s.m.affords(len(first) * len(second)) {
			return nil
		}
		return slices.DeleteFunc(s.m.distinct(first), func(row Row) bool { return HasRow(second, row) == (set.Kind == program.Minus) })
	}
}

// SameRow reports whether two rows are equal, NULLs included.
func SameRow(a, b Row) bool { return slices.EqualFunc(a, b, value.Same) }

// HasRow reports whether any of the rows is the same as row.
func HasRow(rows []Row, row Row) bool {
	return slices.ContainsFunc(rows, func(other Row) bool { return SameRow(row, other) })
}

func (m *Machine) distinct(rows []Row) []Row {
	var kept []Row
	for _, row := range rows {
		if m.affords(len(kept)) && !HasRow(kept, row) {
			kept = append(kept, row)
		}
	}
	return kept
}

// rowNumberCell is where ROWNUM stands among a block's computed values.
const rowNumberCell = 0

// block is a compiled SELECT.
type block struct {
	scope  *Scope
	source *program.Select
	from   func()
	where  func() bool
	// computed holds, for the row at hand, its number and the results of aggregates and analytic functions.
	computed             *Binding
	width                int
	aggregates, analytic []*fold
	groups               bool
	groupBy, items       []Formula
	having               func() bool
	order                ordering
	limit                Formula

	// The state of the evaluation in progress.
	passed int
	visit  func(*block)
	result []Row
}

// tuple is the rows of a block's bindings at one moment.
type tuple []Row

func newBlock(q *program.Select, outer *Scope) *block {
	s := outer.inner()
	b := &block{scope: s, source: q, computed: s.bind("", nil), width: rowNumberCell + 1}
	s.block = b
	b.from, b.where = s.filtered(q.From, q.Where)(b.consider), s.Condition(q.Where)
	b.groupBy, b.having = s.formulaList(q.GroupBy), s.Condition(q.Having)
	for _, item := range q.Items {
		b.items = append(b.items, s.Formula(item.Value))
	}
	b.order, b.limit = s.ordering(q.OrderBy), s.Formula(q.Limit)
	b.groups = len(q.GroupBy) > 0 || q.Having != nil || len(b.aggregates) > 0
	return b
}

func (b *block) capture() tuple {
	t := make(tuple, len(b.scope.bindings))
	for i, binding := range b.scope.bindings {
		t[i] = binding.Row
	}
	t[0] = slices.Clone(t[0])
	return t
}

func (b *block) restore(t tuple) {
	for i, binding := range b.scope.bindings {
		binding.Row = t[i]
	}
}

func (b *block) rows() []Row {
	b.result = nil
	if b.groups || len(b.analytic) > 0 || len(b.order.keys) > 0 {
		for _, t := range b.arranged() {
			b.restore(t)
			b.project()
		}
	} else {
		b.filter((*block).project)
	}
	rows := b.result
	if b.source.Distinct {
		rows = b.scope.m.distinct(rows)
	}
	if b.source.Limit != nil {
		limit, err := b.limit().AsInt()
		b.scope.m.fail(err)
		rows = rows[:min(len(rows), max(limit, 0))]
	}
	return rows
}

func (b *block) project() {
	b.scope.m.row++
	b.scope.m.left -= len(b.items) / cheapPerRow
	b.result = append(b.result, Evaluate(b.items))
}

// filter calls visit for each row that passes WHERE.
func (b *block) filter(visit func(*block)) {
	if len(b.computed.Row) == 0 {
		b.computed.Row = make(Row, b.width)
	}
	b.passed, b.visit = 0, visit
	b.from()
}

func (b *block) consider() {
	if b.computed.Row[rowNumberCell] = value.Int(b.passed + 1); b.where() {
		b.passed++
		b.visit(b)
	}
}

// arranged returns the block's rows grouped, with their analytic values, and in order.
func (b *block) arranged() []tuple {
	var tuples []tuple
	b.filter(func(*block) { tuples = append(tuples, b.capture()) })
	if b.groups {
		tuples = b.grouped(tuples)
	}
	for _, f := range b.analytic {
		for _, partition := range b.partition(tuples, f.partitionBy) {
			if b.scope.m.affords(len(partition) * len(partition)) {
				f.analyse(partition)
			}
		}
	}
	tuples, _ = b.sorted(tuples, b.order)
	return tuples
}

func (b *block) grouped(tuples []tuple) []tuple {
	groups := b.partition(tuples, b.groupBy)
	if len(groups) == 0 && len(b.groupBy) == 0 {
		groups = [][]tuple{nil}
	}
	var kept []tuple
	for _, group := range groups {
		head := make(tuple, len(b.scope.bindings))
		if head[0] = make(Row, b.width); len(group) > 0 {
			head = group[0]
		}
		for _, f := range b.aggregates {
			head[0][f.cell] = f.aggregate(group)
		}
		if b.restore(head); b.having() {
			kept = append(kept, head)
		}
	}
	return kept
}

func (b *block) partition(tuples []tuple, by []Formula) [][]tuple {
	var keys []Row
	var groups [][]tuple
	for _, t := range tuples {
		if !b.scope.m.affords(len(keys) + len(t)) {
			break
		}
		b.restore(t)
		key := Evaluate(by)
		i := slices.IndexFunc(keys, func(other Row) bool { return SameRow(key, other) })
		if i < 0 {
			i, keys, groups = len(keys), append(keys, key), append(groups, nil)
		}
		groups[i] = append(groups[i], t)
	}
	return groups
}

type ordering struct {
	orders []program.Order
	keys   []Formula
}

func (s *Scope) ordering(orders []program.Order) ordering {
	o := ordering{orders: orders}
	for _, order := range orders {
		o.keys = append(o.keys, s.Formula(order.Value))
	}
	return o
}

func (o ordering) compare(a, b Row) int {
	for i, order := range o.orders {
		result := value.Order(a[i], b[i])
		if null := a[i].IsNull() || b[i].IsNull(); null && order.NullsFirst || !null && order.Descending {
			result = -result
		}
		if result != 0 {
			return result
		}
	}
	return 0
}

// sorted returns the tuples in a stable order, and their sort keys.
func (b *block) sorted(tuples []tuple, o ordering) ([]tuple, []Row) {
	if len(o.keys) == 0 {
		return tuples, make([]Row, len(tuples))
	}
	type entry struct {
		tuple tuple
		key   Row
	}
	entries := make([]entry, len(tuples))
	for i, t := range tuples {
		b.restore(t)
		entries[i] = entry{t, Evaluate(o.keys)}
	}
	slices.SortStableFunc(entries, func(x, y entry) int { return o.compare(x.key, y.key) })
	ordered, keys := make([]tuple, len(tuples)), make([]Row, len(tuples))
	for i, e := range entries {
		ordered[i], keys[i] = e.tuple, e.key
	}
	return ordered, keys
}
