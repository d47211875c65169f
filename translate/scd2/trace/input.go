package trace

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"scd2hive/translate/finding"
	"scd2hive/translate/program"
	"scd2hive/translate/scd2/logic"
	"scd2hive/translate/scd2/mapping"
	"scd2hive/translate/scd2/survey"
	"scd2hive/translate/scd2/term"
)

// Input is a table or query from outside that has at most one row for our key.
type Input struct {
	Relation program.Relation
	Exists   logic.Var
	// Step is the first that read it.
	Step    *program.Header
	reads   term.Reads
	notNull map[string]bool
}

// aliasesInSubqueries returns the aliases that an alias of ours must avoid, since it may be put inside a subquery.
func aliasesInSubqueries(steps []program.Step) map[string]bool {
	aliases := map[string]bool{mapping.New: true, mapping.Old: true, Past: true}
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

// inputRows adds to a tuple each row that an input may have: ours, and those of other keys.
func (m *machine) inputRows(t tuple, alias string, from survey.Input) []tuple {
	input, names := m.input(from, t)
	own := program.Alias(input.Relation)
	var tuples []tuple
	otherKeys := []int{0}
	for i := range m.Keys {
		otherKeys = append(otherKeys, 2*i+1)
	}
	if m.survey.Filters {
		otherKeys = append(otherKeys, SecondRow)
	}
	for _, otherKey := range otherKeys {
		row := t
		row.when = m.And(t.when, m.Var(m.Row(own, input.reads, otherKey)))
		row.in = &scope{alias: alias, outer: t.in, columns: func(column *program.Column) *term.Term {
			if from.Query == nil {
				leaf := m.outsideColumn(own, column, input.reads, otherKey)
				leaf.NotNull = input.notNull[column.Name]
				return leaf
			}
			if value := survey.RowlessColumn(from.Query, column.Name); value != nil {
				return m.value(value, tuple{})
			}
			return m.outsideColumn(own, &program.Column{Name: cmp.Or(names[column.Name], column.Name), Type: column.Type}, input.reads, otherKey)
		}}
		tuples = append(tuples, row)
	}
	return tuples
}

// SecondRowOf returns the variable that says whether an input has a second row for our key.
func (t *Trace) SecondRowOf(input *Input) logic.Var {
	return t.Row(program.Alias(input.Relation), input.reads, SecondRow)
}

func (m *machine) outsideColumn(alias string, column *program.Column, reads term.Reads, otherKey int) *term.Term {
	return m.Leaf(alias+"."+column.Name, term.Term{Expr: &program.Column{Table: alias, Name: column.Name, Type: column.Type}, Reads: reads, OtherKey: otherKey})
}

// input returns the input that from is a reading of, and what it calls from's columns if it calls them otherwise.
func (m *machine) input(from survey.Input, t tuple) (input *Input, names map[string]string) {
	var relation program.Relation = &program.Derived{Query: from.Query}
	if from.Scan != nil {
		relation = from.Scan
	}
	input, ok := m.inputs[m.survey.Print(from)]
	switch {
	case !ok && m.source != (survey.Input{}) && m.survey.Print(from) == m.survey.Print(m.source):
		input = m.newInput(relation, m.freshAlias("src", "ods"), term.Source, t)
		m.Source = input
	case !ok:
		input = m.newInput(relation, m.freshAlias("lst"), term.KeyList, t)
		m.Lists = append(m.Lists, input)
	case from.Query != nil:
		again := m.fixed(relation, "", t).(*program.Derived).Query
		if survey.PrintRows(again) != survey.PrintRows(input.Relation.(*program.Derived).Query) {
			m.refuse(finding.SeveralSources, "the source is read twice, with different values of its variables")
		} else {
			names = input.adopt(again)
		}
	}
	m.inputs[m.survey.Print(from)] = input
	if input == m.Source && !slices.Contains(m.Readers, m.Step) {
		m.Readers = append(m.Readers, m.Step)
	}
	return input, names
}

func (m *machine) newInput(relation program.Relation, alias string, reads term.Reads, t tuple) *Input {
	input := &Input{Relation: m.fixed(relation, alias, t), Exists: m.Row(alias, reads, 0), Step: m.Step, reads: reads, notNull: map[string]bool{}}
	if scan, ok := relation.(*program.Scan); ok {
		for _, column := range m.define(scan.Table).Columns {
			input.notNull[column.Name] = column.NotNull
		}
	}
	return input
}

// adopt gives the input the columns of another query with the same rows, and returns its name for each.
func (input *Input) adopt(other program.Query) map[string]string {
	derived := input.Relation.(*program.Derived)
	own, theirs := survey.Branches(derived.Query), survey.Branches(other)
	if own == nil {
		return nil
	}
	ownAliases, theirAliases := make([]survey.Aliases, len(own)), make([]survey.Aliases, len(own))
	for i := range own {
		ownAliases[i], _ = survey.AliasesOf(own[i])
		theirAliases[i], _ = survey.AliasesOf(theirs[i])
		branch := *own[i]
		own[i] = &branch
	}
	printAt := func(branches []*program.Select, aliases []survey.Aliases, position int) string {
		var text strings.Builder
		for i, branch := range branches {
			text.WriteString(aliases[i].Print(branch.Items[position].Value) + ";")
		}
		return text.String()
	}
	byPrint, names := map[string]string{}, map[string]string{}
	for position, item := range slices.Backward(own[0].Items) {
		byPrint[printAt(own, ownAliases, position)] = item.Name
	}
	for position, item := range theirs[0].Items {
		name, known := byPrint[printAt(theirs, theirAliases, position)]
		if !known {
			for name = item.Name; slices.ContainsFunc(own[0].Items, func(taken program.Item) bool { return taken.Name == name }); {
				name += "_"
			}
			for i, branch := range own {
				value := theirAliases[i].Translate(theirs[i].Items[position].Value, ownAliases[i])
				branch.Items = append(slices.Clip(branch.Items), program.Item{Name: name, Value: value})
			}
		}
		names[item.Name] = name
	}
	var query program.Query = own[0]
	for _, branch := range own[1:] {
		query = &program.SetOp{Kind: program.UnionAll, Left: query, Right: branch}
	}
	input.Relation = &program.Derived{Query: query, Alias: derived.Alias}
	return names
}
