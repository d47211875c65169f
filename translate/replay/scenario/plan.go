// Package scenario makes up the nights of a replay: rows that get through a job's joins and filters, and stories in
// which they change.
//
// Columns that the job joins on form one attribute and hold one value. An entity is a setting for each attribute, and stands
// for one business key: it has a row in every table that the key reaches.
package scenario

import (
	"slices"
	"strings"
	"time"

	"scd2hive/translate/program"
	"scd2hive/translate/replay/builtin"
	"scd2hive/translate/replay/value"
	"scd2hive/translate/scd2/mapping"
)

// Job is what scenarios are made for.
type Job struct {
	Steps []program.Step
	// Scratch reports whether a table starts the night empty.
	Scratch func(program.TableName) bool
	Table   func(program.TableName) *program.Table
	// Mappings are those to be tested. The first one says which columns are keys.
	Mappings []*mapping.Mapping
}

// Plan is what is known about a job's inputs.
type Plan struct {
	// Keys are made by Stories, beside those that it returns.
	Keys KeyStories

	keyColumns []string
	sources    []*source
	params     []*cell
	attributes []*attribute
	// alterations are the values that the job tests in target columns which no source feeds.
	alterations []Alteration
	loops       bool
	// rewinds says that the job can take earlier nights back.
	rewinds bool
	// asksTheDate says that some condition reads nothing but the clock or parameters.
	asksTheDate bool
	// digits says that made-up text must read as a number.
	digits bool
	rowID  int
}

// source is a table that the job reads and that something else fills.
type source struct {
	index      int
	definition *program.Table
	cells      []*cell
	read       []int
	// perEntity says that the table has a row for each entity, and not one for all.
	perEntity bool
}

// cell is a column of a source, a parameter, or a column of the target.
type cell struct {
	program.ColumnDef
	// source is nil for a parameter or a column of the target.
	source   *source
	position int
	target   bool
	mask     builtin.Mask
	facts
	// leader is a cell that this one is to equal, and peer the one above it in a UNION.
	leader, peer *cell
	attribute    *attribute
	// usual holds the made-up values by entity and variant, and cache the others.
	usual [2][3]value.Value
	cache map[rendering]value.Value
}

// facts are what the job reveals about a value.
type facts struct {
	// equals and bounds are the constants that it is compared with, and patterns those of LIKE.
	equals, bounds []value.Value
	patterns       []string
	// standIns are the texts that take the place of NULL in comparisons, and that the job takes never to occur.
	standIns []value.Value
	// operands are where it is to equal a computed value, which only a run can tell.
	operands []program.Expr
	// offsets are the distances from midnight of the times that it is compared with.
	offsets []time.Duration
	// tested says that a condition compares it with something other than the target, and ranged that one orders it.
	tested, ranged  bool
	timely, numeric bool
	// stored says that it has a bearing on some value in the target.
	stored bool
	// What it feeds: the business key, any other data, a start or an end, the open end, a stamp of the run or a stored hash.
	key, data, validity, openEnd, stamp, digest bool
}

func (f *facts) merge(other facts) {
	const manyConstants = 1000 // Only the first few get stories.
	if len(f.equals)+len(f.bounds) < manyConstants {
		f.equals, f.bounds = union(f.equals, other.equals), union(f.bounds, other.bounds)
	}
	f.patterns, f.offsets = union(f.patterns, other.patterns), union(f.offsets, other.offsets)
	f.standIns, f.operands = union(f.standIns, other.standIns), union(f.operands, other.operands)
	f.digest, f.stored = f.digest || other.digest, f.stored || other.stored
	f.tested, f.ranged = f.tested || other.tested, f.ranged || other.ranged
	f.timely, f.numeric = f.timely || other.timely, f.numeric || other.numeric
	f.key, f.data, f.validity = f.key || other.key, f.data || other.data, f.validity || other.validity
	f.openEnd, f.stamp = f.openEnd || other.openEnd, f.stamp || other.stamp
}

func union[T comparable](list, more []T) []T {
	if len(list) == 0 {
		return slices.Clip(more)
	}
	list = slices.Clip(list)
	for _, item := range more {
		if !slices.Contains(list, item) {
			list = append(list, item)
		}
	}
	return list
}

func (c *cell) root() *cell {
	for c.leader != nil {
		c = c.leader
	}
	return c
}

func (c *cell) isParam() bool { return c.source == nil && !c.target }

// attribute is the cells that hold one value.
type attribute struct {
	index int
	cells []*cell
	facts
	// digestOf are the attributes of which this one is a hash.
	digestOf []*attribute
	// shared says that a parameter is among the cells, so that all entities have the same value.
	shared bool
	// wholeDays says that some cell cannot hold a time of day.
	wholeDays bool
	notNull   bool
}

func (t *attribute) name() string { return t.cells[0].Name }

func (t *attribute) in(matches func(*source) bool) bool {
	return slices.ContainsFunc(t.cells, func(c *cell) bool { return c.source != nil && matches(c.source) })
}

func (t *attribute) perEntity() bool { return t.in(func(s *source) bool { return s.perEntity }) }

// NewPlan studies a job.
func NewPlan(job Job) *Plan {
	a := newAnalysis(job)
	a.steps(job.Steps, nil)
	for _, m := range job.Mappings {
		a.mapping(m)
	}
	a.passOnTargetFacts()
	a.formAttributes()
	a.plan.rewinds = job.Mappings[0].Rewind != nil
	return a.plan
}

// mapping studies a mapping's expressions, and marks the cells that feed each kind of column.
func (a *analysis) mapping(m *mapping.Mapping) {
	s := &scope{rows: map[string]columns{mapping.New: a.queryColumns(m.Source, nil), mapping.Old: a.tableColumns(m.Target)}}
	for i, key := range m.Keys {
		a.compare(program.Equal, key.Source, key.Target, s)
		if m == a.job.Mappings[0] {
			a.expr(key.Source, s).mark(facts{key: true})
			a.plan.keyColumns = append(a.plan.keyColumns, key.Column)
		}
		if list := m.Deletes.KeyList; list != nil && i < len(list.Items) {
			a.equate(a.query(list, nil)[i], a.expr(key.Target, s))
		}
	}
	for _, comparison := range m.Comparisons {
		a.expr(comparison.Test, s)
	}
	lists := [][]program.Assignment{m.NewKey, m.NewVersion, m.Close, m.Deletes.Close, m.Deletes.Tombstone}
	for _, overwrite := range m.Overwrites {
		a.expr(overwrite.Test, s)
		lists = append(lists, overwrite.Set)
	}
	for _, condition := range []program.Expr{m.Current, m.ChangeOnlyIf, m.Deletes.Marked, m.Deletes.OnlyIf} {
		a.expr(condition, s)
	}
	for _, list := range lists {
		a.assignments(m.Target, list, s)
	}
	if m == a.job.Mappings[0] {
		a.markRoles(m, slices.Concat(lists...), s)
	}
}

func (a *analysis) markRoles(m *mapping.Mapping, assignments []program.Assignment, s *scope) {
	for _, c := range a.expr(mapping.Value(m.NewKey, m.Validity.To), s).principal {
		c.openEnd = c.source == nil
	}
	for _, assignment := range assignments {
		column, fed := m.Column(assignment.Column), a.expr(assignment.Value, s)
		switch {
		case column == nil:
		case column.Role == mapping.ValidFrom || column.Role == mapping.ValidTo:
			for _, c := range fed.principal {
				c.validity, c.timely = true, true
			}
		case column.Role == mapping.Hash && len(fed.all) == 1:
			fed.mark(facts{data: true, digest: !fed.shifted})
		case column.Role == mapping.Audit:
			fed.mark(facts{stamp: true})
		case column.Role != mapping.Carried && column.Role != mapping.Generated:
			fed.mark(facts{data: true})
		}
	}
	for _, column := range m.Columns {
		stored := a.expr(mapping.Value(m.NewKey, column.Name), s).all
		for _, name := range column.Hashed {
			if inputs := a.expr(mapping.Value(m.NewKey, name), s).all; len(stored) == 1 && !slices.Contains(inputs, stored[0]) {
				a.digests[stored[0]] = union(a.digests[stored[0]], inputs)
			}
		}
	}
}

// passOnTargetFacts hands the constants that a target column is tested for to the cells that fill it.
func (a *analysis) passOnTargetFacts() {
	m := a.job.Mappings[0]
	for _, c := range a.cells {
		if !c.target {
			continue
		}
		for _, feeder := range a.feeds[c] {
			if !feeder.validity {
				feeder.merge(facts{equals: c.equals, bounds: c.bounds, standIns: c.standIns, patterns: c.patterns, offsets: c.offsets})
			}
		}
		// A column that the job fills with a constant and tests for it may hold another in the rows of other systems.
		if column := m.Column(c.Name); len(a.feeds[c]) == 0 && (column == nil || column.Role == mapping.Carried) {
			for _, v := range slices.Concat(c.equals, c.bounds) {
				if a.nulled[c] == a.writes[c] {
					a.plan.alterations = append(a.plan.alterations, Alteration{Column: c.Name, Value: v})
				}
			}
			if c.tested {
				a.plan.alterations = append(a.plan.alterations, Alteration{Column: c.Name, Value: value.Opaque(c.Name)})
			}
		}
	}
}

func (a *analysis) formAttributes() {
	for _, pair := range a.equal {
		if x, y := pair[0].root(), pair[1].root(); x != y && (!a.apart[pair] || pair[0].key || pair[1].key) {
			y.leader = x
		}
	}
	byRoot := map[*cell]*attribute{}
	for _, c := range a.cells {
		if c.target {
			continue
		}
		t := byRoot[c.root()]
		if t == nil {
			t = &attribute{index: len(a.plan.attributes)}
			byRoot[c.root()], a.plan.attributes = t, append(a.plan.attributes, t)
		}
		c.attribute, t.cells = t, append(t.cells, c)
		t.merge(c.facts)
		t.timely = t.timely || c.Type.IsTemporal()
		t.numeric = t.numeric || c.Type.IsNumeric()
		t.shared, t.notNull = t.shared || c.isParam(), t.notNull || c.NotNull || c.isParam()
	}
	for _, t := range a.plan.attributes {
		t.chooseSpellings(a.job.Mappings[0].Validity.OpenEnd)
		for _, c := range t.cells {
			for _, input := range a.digests[c] {
				if input.attribute != nil && a.digests[input] == nil && input.attribute != t {
					t.digestOf = append(t.digestOf, input.attribute)
				}
			}
		}
	}
}

// chooseSpellings gives a mask to each cell that holds a time as text or as a number.
func (t *attribute) chooseSpellings(openEnd *program.Literal) {
	if !t.timely {
		return
	}
	fallback, compact := builtin.OracleMask("YYYY-MM-DD HH24:MI:SS"), builtin.OracleMask("YYYYMMDD")
	spelled := openEnd != nil && (openEnd.Kind == program.TextLiteral || openEnd.Kind == program.NumberLiteral)
	if spelled && strings.Trim(openEnd.Text, "0123456789") == "" {
		fallback = compact
	} else if spelled && len(openEnd.Text) == len(time.DateOnly) || t.shared {
		fallback = builtin.OracleMask("YYYY-MM-DD")
	}
	if i := slices.IndexFunc(t.cells, func(c *cell) bool { return c.mask != nil }); i >= 0 {
		fallback = t.cells[i].mask
	}
	asDate := slices.ContainsFunc(t.cells, func(c *cell) bool { return c.Type.IsTemporal() })
	for _, c := range t.cells {
		switch {
		case c.Type.IsTemporal():
			c.mask = nil
		case c.mask != nil:
		case c.Type.IsNumeric():
			c.mask = compact
		case c.Type.IsText() || spelled && !asDate && (t.validity || t.openEnd):
			c.mask = fallback
		}
		noon := firstNight.Add(12 * time.Hour)
		t.wholeDays = t.wholeDays || c.isParam() || c.Type.Kind == program.DayType || c.mask != nil && c.mask.Format(noon) == c.mask.Format(firstNight)
	}
}
