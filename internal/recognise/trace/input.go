package trace

import (
	"slices"
	"strconv"

	"scd2hive/internal/finding"
	"scd2hive/internal/mapping"
	"scd2hive/internal/program"
	"scd2hive/internal/recognise/logic"
	"scd2hive/internal/recognise/survey"
	"scd2hive/internal/recognise/term"
)

// Input is a table or query from outside that has at most one row for our key.
type Input struct {
	Relation program.Relation
	Exists   logic.Var
	// Step is the first that read it.
	Step  *program.Header
	reads term.Reads
	// print is the query with the variables that it had when it was first read.
	print string
}

// lookup is a relation from outside that is joined to an input's row.
type lookup struct {
	key      string
	relation program.Relation
	on       program.Expr
	first    bool
	// matched is a column that is NULL exactly when nothing matched.
	matched *program.Column
}

const matchMarker = "matched_row"

// aliasesInSubqueries returns the aliases that an alias of ours must avoid, since it may be put inside a subquery.
func aliasesInSubqueries(steps []program.Step) map[string]bool {
	aliases := map[string]bool{mapping.New: true, mapping.Old: true, "past": true}
	inside := &program.Visitor{OnExpr: func(e program.Expr) {
		if column, ok := e.(*program.Column); ok {
			aliases[column.Table] = true
		}
	}, OnScan: func(scan *program.Scan) { aliases[scan.Alias] = true }}
	outside := &program.Visitor{OnExpr: func(e program.Expr) {
		if subquery, ok := e.(*program.Subquery); ok {
			inside.Query(subquery.Query)
		}
	}}
	program.EachStep(steps, func(step program.Step) {
		if fetch, ok := step.(*program.Fetch); ok {
			inside.Query(fetch.Query)
		}
		outside.Step(step)
	})
	return aliases
}

func (m *machine) freshAlias(wishes ...string) string {
	for n := 1; ; n++ {
		for _, alias := range wishes {
			if n > 1 {
				alias += strconv.Itoa(n)
			}
			if alias != "" && !m.aliases[alias] {
				m.aliases[alias] = true
				return alias
			}
		}
	}
}

// isKeyed reports whether a query's rows belong to keys, and so are followed.
func (m *machine) isKeyed(query program.Query) bool {
	keyed, ok := m.keyedMemo[query]
	if ok {
		return keyed
	}
	keyed = m.survey.Of(query).Followed || m.keyed[survey.Input{Query: query}]
	switch q := query.(type) {
	case *program.SetOp:
		keyed = keyed || !m.survey.IsInput(q) && (m.isKeyed(q.Left) || m.isKeyed(q.Right))
	case *program.Select:
		keyed = keyed || !m.survey.IsInput(q) && !m.survey.IsScalar(q) && slices.ContainsFunc(program.Members(q.From), m.relationIsKeyed)
	}
	m.keyedMemo[query] = keyed
	return keyed
}

func (m *machine) relationIsKeyed(relation program.Relation) bool {
	switch r := relation.(type) {
	case *program.Scan:
		return m.survey.Followed[r.Table] || m.keyed[survey.Input{Scan: r}]
	case *program.Derived:
		return m.isKeyed(r.Query)
	}
	return slices.ContainsFunc(program.Members(relation), m.relationIsKeyed)
}

// isLookup reports whether a relation is from outside and is not matched by key.
func (m *machine) isLookup(relation program.Relation) bool {
	derived, ok := relation.(*program.Derived)
	return !m.relationIsKeyed(relation) && (!ok || m.survey.Of(derived.Query).Outside && !m.isOneRow(derived.Query))
}

// isOneRow reports whether a query is a total over whole tables, or only passes one on.
func (m *machine) isOneRow(query program.Query) bool {
	if q, ok := query.(*program.Select); ok && !m.survey.Of(q).Folds {
		derived, ok := q.From.(*program.Derived)
		return ok && m.isOneRow(derived.Query)
	}
	return m.survey.IsScalar(query)
}

// fixed returns a relation under a new alias, with the variables that it reads put in.
func (m *machine) fixed(relation program.Relation, alias string, t tuple) program.Relation {
	if scan, ok := relation.(*program.Scan); ok {
		return &program.Scan{Table: scan.Table, Alias: alias}
	}
	return &program.Derived{Alias: alias, Query: m.substituted(relation.(*program.Derived).Query, func(e program.Expr) program.Expr {
		value := m.settle(m.value(e, t), m.path)
		if !value.Pure() || value.Reads&term.Rows != 0 {
			m.refuse(finding.Unsupported, "a query over outside tables reads "+program.Format(e)+", which changes from row to row")
		}
		return value.Expr
	})}
}

func printOf(relation program.Relation) string {
	if derived, ok := relation.(*program.Derived); ok {
		return survey.Print(derived.Query)
	}
	return survey.Print(&program.Select{From: relation})
}

// inputRows adds to a tuple each row that an input may have: ours, and the strangers'.
func (m *machine) inputRows(t tuple, alias string, from survey.Input) []tuple {
	input := m.input(from, alias, t)
	own := program.Alias(input.Relation)
	var tuples []tuple
	for stranger := 0; stranger < 2*len(m.Keys); stranger += 1 + stranger%2 {
		row := t
		row.when = m.And(t.when, m.Var(m.Row(own, input.reads, stranger)))
		row.in = &scope{alias: alias, outer: t.in, columns: func(column *program.Column) *term.Term {
			if from.Query != nil {
				if value := survey.RowlessColumn(from.Query, column.Name); value != nil {
					return m.value(value, tuple{})
				}
			}
			return m.outsideColumn(own, column, input.reads, stranger)
		}}
		tuples = append(tuples, row)
	}
	return tuples
}

func (m *machine) outsideColumn(alias string, column *program.Column, reads term.Reads, stranger int) *term.Term {
	return m.Leaf(alias+"."+column.Name, term.Term{Expr: &program.Column{Table: alias, Name: column.Name, Type: column.Type}, Reads: reads, Stranger: stranger})
}

func (m *machine) input(from survey.Input, alias string, t tuple) *Input {
	var relation program.Relation = &program.Derived{Query: from.Query}
	if from.Scan != nil {
		relation = from.Scan
	}
	input, ok := m.inputs[m.survey.Print(from)]
	if !ok {
		isSource := m.source != (survey.Input{}) && m.survey.Print(from) == m.survey.Print(m.source)
		input = &Input{Step: m.Step, reads: term.KeyList}
		if isSource {
			m.Source, input.reads, alias = input, term.Source, m.freshAlias("src", "ods")
		} else {
			m.Lists, alias = append(m.Lists, input), m.freshAlias("lst")
		}
		input.Relation = m.fixed(relation, alias, t)
		input.Exists, input.print = m.Row(alias, input.reads, 0), printOf(input.Relation)
		m.inputs[m.survey.Print(from)] = input
	} else if from.Query != nil && input.Step != m.Step && printOf(m.fixed(relation, "", t)) != input.print {
		m.refuse(finding.SeveralSources, "the source is read twice, with different values of its variables")
	}
	if input == m.Source && !slices.Contains(m.Readers, m.Step) {
		m.Readers = append(m.Readers, m.Step)
	}
	return input
}

// lookUp joins an outside relation to a tuple, and says when a row matched.
func (m *machine) lookUp(t tuple, join member, conditions []program.Expr) (joined tuple, matched logic.Formula) {
	alias := program.Alias(join.relation)
	if alias == "" {
		m.refuse(finding.Unsupported, "an outer join to a group of joined tables in parentheses")
		return m.blank(t, join.relation, t.when), logic.False
	}
	on := m.lookupCondition(t, alias, conditions)
	switch {
	case on == m.No:
		return m.blank(t, join.relation, t.when), logic.False
	case !on.Pure():
		unknown := m.Unknown("a lookup by " + program.Format(program.AllOf(conditions...)) + ", which depends on the target's rows")
		t.in = &scope{alias: alias, outer: t.in, columns: func(*program.Column) *term.Term { return unknown }}
		return t, m.Truth(unknown).True
	}
	found := m.lookup(join, m.Own(on), t)
	reads := term.Source
	if on.Reads&term.Rows == term.KeyList {
		reads = term.KeyList
	}
	column := func(column *program.Column) *term.Term {
		return m.outsideColumn(program.Alias(found.relation), column, reads, on.Stranger)
	}
	t.in = &scope{alias: alias, outer: t.in, columns: column}
	return t, m.Not(m.IsNull(column(found.matched)))
}

// self stands for the looked-up row while its condition is built, so that equal lookups get equal conditions.
const self = "\x00self"

func (m *machine) trial(t tuple, alias string) tuple {
	t.in = &scope{alias: alias, outer: t.in, columns: func(column *program.Column) *term.Term {
		return m.outsideColumn(self, column, term.Query, 0)
	}}
	return t
}

func (m *machine) lookupCondition(t tuple, alias string, conditions []program.Expr) *term.Term {
	t = m.trial(t, alias)
	parts := []*term.Term{}
	for _, condition := range conditions {
		part := m.value(condition, t)
		if part.Is(program.Equal) {
			sides := []*term.Term{m.settle(part.Args[0], t.when), m.settle(part.Args[1], t.when)}
			if sides[1].Any(isSelf) {
				slices.Reverse(sides)
			}
			part = m.Apply(program.Equal, sides...)
		}
		switch m.Truth(part).True {
		case logic.False:
			return m.No
		case logic.True:
		default:
			parts = append(parts, part)
		}
	}
	if len(parts) == 0 {
		return m.Yes
	}
	slices.SortFunc(parts, func(x, y *term.Term) int { return term.ByAge(m.Own(x), m.Own(y)) })
	return m.Apply(program.And, parts...)
}

func isSelf(t *term.Term) bool {
	column, ok := t.Expr.(*program.Column)
	return ok && column.Table == self
}

func (m *machine) lookup(join member, on *term.Term, t tuple) *lookup {
	key := printOf(m.fixed(join.relation, "", t)) + strconv.FormatBool(join.first) + on.String()
	if i := slices.IndexFunc(m.lookups, func(l *lookup) bool { return l.key == key }); i >= 0 {
		return m.lookups[i]
	}
	alias := m.freshAlias(program.Alias(join.relation), "lkp")
	found := &lookup{key: key, relation: m.fixed(join.relation, alias, t), first: join.first}
	found.matched = &program.Column{Table: alias, Name: matchMarker, Type: program.Type{Kind: program.NumberType}}
	for _, part := range slices.Backward(on.Conjuncts()) {
		if part.Is(program.Equal) && isSelf(part.Args[0]) {
			column := part.Args[0].Expr.(*program.Column)
			found.matched = &program.Column{Table: alias, Name: column.Name, Type: column.Type}
		}
	}
	if on != m.Yes {
		found.on = (&program.Rewriter{OnExpr: func(e program.Expr) program.Expr {
			if column, ok := e.(*program.Column); ok && column.Table == self {
				return &program.Column{Table: alias, Name: column.Name, Type: column.Type}
			}
			return e
		}}).Expr(on.Expr)
	}
	m.lookups = append(m.lookups, found)
	return found
}
