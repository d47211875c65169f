package trace

import (
	"slices"
	"strconv"

	"scd2hive/translate/finding"
	"scd2hive/translate/program"
	"scd2hive/translate/scd2/logic"
	"scd2hive/translate/scd2/survey"
	"scd2hive/translate/scd2/term"
)

// scope binds aliases to rows.
type scope struct {
	alias   string
	columns func(*program.Column) *term.Term
	id      *term.Term
	outer   *scope
}

// tuple is one combination of rows from a FROM clause.
type tuple struct {
	when     logic.Formula
	in       *scope
	distinct bool
	// full says that the tuple comes of a full join.
	full bool
	sort []sortKey
	// peers are the tuples that aggregates and windows range over.
	peers []tuple
}

func (in *scope) find(alias string) *scope {
	for in != nil && in.alias != alias {
		in = in.outer
	}
	return in
}

// with returns the tuple with a row added under an alias.
func (m *machine) with(t tuple, alias string, from *table, row *Row) tuple {
	values := row.Values
	t.in = &scope{alias: alias, id: row.id, outer: t.in, columns: func(column *program.Column) *term.Term {
		if i, ok := from.index[column.Name]; ok && i < len(values) {
			return values[i]
		}
		return m.Unknown("the column " + column.Name + ", which nothing defines")
	}}
	t.when, t.distinct, t.sort = m.And(t.when, row.When), t.distinct || row.Distinct, row.sort
	return t
}

// blank returns the tuple with NULLs for the members of a relation.
func (m *machine) blank(t tuple, relation program.Relation, when logic.Formula) tuple {
	for _, member := range program.Members(relation) {
		t.in = &scope{alias: program.Alias(member), id: m.Null, outer: t.in, columns: func(*program.Column) *term.Term { return m.Null }}
	}
	t.when = when
	return t
}

func (m *machine) holds(condition program.Expr, t tuple) logic.Formula {
	if condition == nil {
		return logic.True
	}
	return m.Truth(m.value(condition, t)).True
}

// filter narrows a tuple by each conjunct in turn, so that rows of different keys part before the rest is built.
func (m *machine) filter(t tuple, condition program.Expr) tuple {
	if !m.Spend(1) {
		t.when = logic.False
	}
	for _, conjunct := range program.Conjuncts(condition) {
		if t.when != logic.False {
			t.when = m.And(t.when, m.holds(conjunct, t))
		}
	}
	return t
}

func (m *machine) values(list []program.Expr, t tuple) []*term.Term {
	values := make([]*term.Term, len(list))
	for i, e := range list {
		values[i] = m.value(e, t)
	}
	return values
}

func (m *machine) value(e program.Expr, t tuple) *term.Term {
	switch e := e.(type) {
	case *program.Column:
		if row := t.in.find(e.Table); row != nil {
			return row.columns(e)
		}
		return m.Unknown("the column " + program.Format(e) + ", which is not in scope")
	case *program.RowID:
		if row := t.in.find(e.Table); row != nil && row.id != nil {
			return row.id
		}
		return m.Unknown("the ROWID of a row outside the target")
	case *program.Literal:
		return m.Literal(e)
	case *program.Variable:
		if value, ok := m.variables[e.Name]; ok {
			return m.fitted(value, e.Type)
		}
		return m.Null
	case *program.Param:
		return m.Leaf("$"+e.Name+e.Former, term.Term{Expr: e, Reads: term.Param})
	case *program.Clock:
		return m.Leaf("@"+program.Format(e), term.Term{Expr: e, Reads: term.Clock, NotNull: true})
	case *program.NextValue:
		return m.nextValue(e)
	case *program.RowNumber:
		return m.generated("")
	case *program.RowCount:
		if m.rowCount == nil {
			return m.Unknown("the number of rows that a whole statement changed")
		}
		return m.rowCount
	case *program.Refused:
		refused := m.Unknown(e.Finding.Message)
		m.Refusals[refused] = e.Finding
		return refused
	case *program.Subquery:
		return m.subquery(e, t)
	case *program.Case:
		if rest := m.withKeyedRow(e, t); rest != nil {
			return m.value(rest, t)
		}
	case *program.Star:
		return m.Unknown("a * over a table with no definition")
	case *program.Call:
		switch {
		case survey.IsRowCounter(e):
			return m.generated("")
		case e.Name == "lnnvl" && len(e.Args) == 1:
			return m.Apply(program.NotTrue, m.value(e.Args[0], t))
		case e.Over != nil:
			return m.window(e, t)
		case e.IsAggregate():
			return m.aggregate(e, t.peers)
		case e.Function() == nil:
			return m.opaque(e, t)
		}
	}
	args := make([]*term.Term, 0, 4)
	for _, operand := range program.Operands(e) {
		args = append(args, m.value(operand, t))
	}
	return m.Build(e, args...)
}

// opaque takes an unknown function of constants for a value of the run, such as its business date, and no constant.
func (m *machine) opaque(call *program.Call, t tuple) *term.Term {
	value := m.Build(call, m.values(program.Operands(call), t)...)
	if value.Reads != 0 {
		return value
	}
	return m.Leaf("$"+value.String(), term.Term{Expr: value.Expr, Reads: term.Param})
}

// withKeyedRow returns what is left of a CASE that starts by asking if the source's key is NULL. After a full
// join, that asks if there is a source row, and here there is one. It returns nil for any other CASE.
func (m *machine) withKeyedRow(e *program.Case, t tuple) program.Expr {
	test, ok := e.Whens[0].Cond.(*program.Operation)
	if !ok || !t.full || test.Op != program.IsNull {
		return nil
	}
	if _, isColumn := test.Args[0].(*program.Column); !isColumn {
		return nil
	}
	key := m.value(test.Args[0], t)
	if _, isKey := m.keyTerms[m.Own(key).Core()]; !isKey || !key.Pure() {
		return nil
	}
	if len(e.Whens) > 1 {
		return &program.Case{Whens: e.Whens[1:], Else: e.Else}
	}
	return e.Else
}

// generated returns the number that a sequence, or else a row counter, gives the row in hand.
func (m *machine) generated(sequence string) *term.Term {
	return m.Leaf("+"+sequence+strconv.Itoa(m.serial), term.Term{Expr: &program.NextValue{Sequence: sequence}, Reads: term.Generated})
}

func (m *machine) nextValue(e *program.NextValue) *term.Term {
	switch {
	case e.Current && m.sequences[e.Sequence] == nil:
		return m.generated(e.Sequence)
	case e.Current:
	case m.assigning != "" && m.loops == 0:
		// One number for the whole night is a run's identifier, not a key.
		name := Hivevar(m.assigning)
		m.sequences[e.Sequence] = m.Leaf("$"+name, term.Term{Expr: &program.Param{Name: name, Type: program.Type{Kind: program.NumberType}}, Reads: term.Param})
		m.refuse(finding.BecomesHivevar, "the run takes one number from the sequence "+e.Sequence+"; pass it as the hivevar "+name)
	default:
		m.sequences[e.Sequence] = m.generated(e.Sequence)
	}
	return m.sequences[e.Sequence]
}

// Hivevar makes a hivevar's name from a variable's.
func Hivevar(variable string) string {
	name := []rune(variable)
	for i, r := range name {
		if (r < 'a' || r > 'z') && (r < '0' || r > '9') {
			name[i] = '_'
		}
	}
	return string(name)
}

func (m *machine) subquery(subquery *program.Subquery, t tuple) *term.Term {
	if block := m.survey.Of(subquery.Query); block.Outside && !m.isKeyed(subquery.Query) && (len(block.Free) > 0 || !m.survey.IsScalar(subquery.Query)) {
		return m.whole(subquery, t)
	}
	result := m.query(subquery.Query, tuple{when: logic.True, in: t.in})
	var cases []term.Case
	found := term.Truth{True: logic.False, False: logic.True}
	operands := m.values(subquery.Operands, t)
	for _, row := range result.rows {
		matches := term.Truth{True: logic.True, False: logic.False}
		if subquery.Kind == program.InSubquery {
			matches = m.pairwise(program.Equal, operands, row.Values)
		}
		found = term.Truth{
			True:  m.Or(found.True, m.And(row.When, matches.True)),
			False: m.And(found.False, m.Or(m.Not(row.When), matches.False)),
		}
		cases = append(cases, term.Case{When: row.When, Value: row.Values[0]})
	}
	if subquery.Kind == program.ScalarSubquery {
		return m.Choose(m.Null, cases...)
	}
	return m.Verdict(found)
}

func (m *machine) pairwise(op program.Op, left, right []*term.Term) term.Truth {
	tests := make([]*term.Term, min(len(left), len(right)))
	for i := range tests {
		tests[i] = m.Apply(op, left[i], right[i])
	}
	if len(tests) == 0 {
		return m.Truth(m.Yes)
	}
	// Keys first: they usually settle the matter.
	slices.SortStableFunc(tests, func(x, y *term.Term) int { return int(y.Reads&term.Settled) - int(x.Reads&term.Settled) })
	return m.Truth(m.Apply(program.And, tests...))
}

// whole keeps a subquery over outside tables as one value, with what it reads from around it put in.
func (m *machine) whole(subquery *program.Subquery, t tuple) *term.Term {
	leaf := term.Term{Reads: term.Query}
	take := func(e program.Expr) program.Expr {
		value := m.settle(m.value(e, t), m.And(m.path, t.when))
		leaf.Reads |= value.Reads &^ term.Settled
		leaf.OtherKey = max(leaf.OtherKey, value.OtherKey)
		return value.Expr
	}
	query := m.substituted(subquery.Query, take)
	if leaf.Reads&(term.Choice|term.Unknown|term.Generated|term.Target) != 0 {
		return m.Unknown("a subquery that is not matched with the target by its key")
	}
	kept := &program.Subquery{Kind: subquery.Kind, Query: query}
	for _, operand := range subquery.Operands {
		kept.Operands = append(kept.Operands, take(operand))
	}
	if leaf.Reads&(term.Choice|term.Unknown|term.Generated|term.Target) != 0 {
		return m.Unknown("a test of the target's rows against another table")
	}
	leaf.Expr, leaf.NotNull = kept, kept.Kind == program.ExistsSubquery
	return m.Leaf("("+program.Format(&program.Subquery{Kind: kept.Kind, Operands: kept.Operands, Query: &program.Select{}})+survey.Print(query), leaf)
}

// substituted replaces a query's variables, and the columns that it reads from around it.
func (m *machine) substituted(query program.Query, take func(program.Expr) program.Expr) program.Query {
	free := m.survey.Of(query).Free
	return (&program.Rewriter{OnExpr: func(e program.Expr) program.Expr {
		switch e := e.(type) {
		case *program.Variable:
			return take(e)
		case *program.Column:
			if slices.Contains(free, e) {
				return take(e)
			}
		}
		return e
	}}).Query(query)
}

// scalar gives the one row of a query that is the same for every key.
func (m *machine) scalar(q *program.Select, t tuple) *table {
	row := &Row{When: logic.True}
	for _, item := range q.Items {
		row.Values = append(row.Values, m.scalarItem(q, item, t))
	}
	return &table{index: itemIndex(q), rows: []*Row{row}}
}

func (m *machine) scalarItem(q *program.Select, item program.Item, t tuple) *term.Term {
	if value := survey.Rowless(q, item.Value); value != nil {
		return m.value(value, t)
	}
	one := *q
	one.Items = []program.Item{item}
	readsWork := false
	(&program.Visitor{OnScan: func(scan *program.Scan) {
		readsWork = readsWork || m.survey.Followed[scan.Table] && scan.Table != m.Table.Name
	}}).Query(q)
	switch followed := m.survey.Of(q).Followed; {
	case followed && m.loops > 0 && !readsWork:
		if program.Contains(item.Value, func(e program.Expr) bool { call, ok := e.(*program.Call); return ok && call.Name == "min" }) {
			m.refuseOnce(finding.KeyAssumedGenerated, "the job numbers rows downwards, by "+program.Format(item.Value)+"; the HQL numbers them upwards")
		}
		return m.generated("")
	case followed && (readsWork || m.hasChanged(&one)):
		return m.Unknown(overAllRows)
	}
	return m.whole(&program.Subquery{Kind: program.ScalarSubquery, Query: &one}, t)
}

const overAllRows = "a total over rows that the night has changed"

// hasChanged reports whether the night has inserted or deleted rows of the target, or set a column that a query names.
func (m *machine) hasChanged(q *program.Select) bool {
	named := map[string]bool{}
	(&program.Visitor{OnExpr: func(e program.Expr) {
		if column, ok := e.(*program.Column); ok {
			named[column.Name] = true
		}
	}}).Query(q)
	return slices.ContainsFunc(m.Writes, func(w Write) bool {
		return len(w.Columns) == 0 || slices.ContainsFunc(w.Columns, func(column string) bool { return named[column] })
	})
}
