package steps

import (
	"slices"

	"scd2hive/translate/finding"
	"scd2hive/translate/program"
)

// resolver rewrites one statement so that it reads the present state: variables become their values, and tables the
// work tables that hold them.
type resolver struct {
	program.Rewriter
	r *rewriter
	// origins lead back from a relation to the table that it stands for, until the statement is copied again.
	origins map[program.Relation]program.TableName
	// sets are the variables that the statement sets, which for a CURRVAL means that its NEXTVAL stands beside it.
	sets []string
	// stale is true if a variable that was read holds what another pass of a loop left.
	stale program.Expr
	// varying are the texts that stand for a VARCHAR2 variable. As literals they would compare with padding.
	varying  []program.Expr
	numbered map[program.Query]program.Query
	// repeated holds the work tables of the resolved queries that are stored once.
	repeated map[program.Query]*stored
}

func (r *rewriter) resolver(step program.Step) *resolver {
	v := &resolver{
		r: r, origins: map[program.Relation]program.TableName{}, sets: variablesSet(step), stale: program.Bool(false),
		numbered: map[program.Query]program.Query{},
	}
	v.OnExpr, v.OnScan = v.expr, v.scan
	v.OnDerived = func(derived *program.Derived) program.Relation {
		if rows := v.repeated[derived.Query]; rows != nil {
			return rows.scan(derived.Alias)
		}
		return &program.Derived{Query: v.storeNumbered(derived.Query), Alias: derived.Alias}
	}
	if r.loop == nil {
		v.storeRepeated(step)
	}
	return v
}

func (v *resolver) scan(scan *program.Scan) program.Relation {
	relation := v.r.table(scan.Table).relation(scan.Alias)
	v.origins[relation] = scan.Table
	return relation
}

func (v *resolver) expr(e program.Expr) program.Expr {
	switch e := e.(type) {
	case *program.Column:
		if value := v.r.rows[e.Table][e.Name]; value != nil {
			return value
		}
	case *program.Variable:
		value := held(v.variable(e.Name), e.Type, v.r.isWhole)
		if literal, ok := value.(*program.Literal); ok && e.Type.Kind == program.TextType {
			value = &program.Literal{Kind: literal.Kind, Text: literal.Text}
			v.varying = append(v.varying, value)
		}
		return value
	case *program.RowCount:
		return v.variable(rowCountVariable)
	case *program.NextValue:
		if e.Current && !slices.Contains(v.sets, currentValue(e)) {
			return v.variable(currentValue(e))
		}
	case *program.RowID:
		return &program.Column{Table: e.Table, Name: v.r.names.column("row_id"), Type: rowIDType}
	case *program.Subquery:
		// (select seq.nextval from dual), as an inlined function gives it, is a new number for each row.
		if row, ok := rowOfValues(e.Query); ok && e.Kind == program.ScalarSubquery && len(row.Items) == 1 {
			return row.Items[0].Value
		}
	case *program.Operation:
		v.keepUnpadded(e)
		return folded(e)
	}
	return e
}

func (v *resolver) variable(name string) program.Expr {
	b := v.r.variable(name)
	v.stale = either(v.stale, b.stale)
	return b.value
}

// keepUnpadded casts the text of a VARCHAR2 variable where it is compared with a CHAR.
func (v *resolver) keepUnpadded(e *program.Operation) {
	padded := func(arg program.Expr) bool { return program.TypeOf(arg).IsPadded() }
	if e.Op < program.Same || e.Op > program.In || len(v.varying) == 0 || !slices.ContainsFunc(e.Args, padded) {
		return
	}
	for i, arg := range e.Args {
		if slices.Contains(v.varying, arg) {
			e.Args[i] = &program.Cast{Value: arg, To: program.Type{Kind: program.TextType}}
		}
	}
}

// storeNumbered stores the branches of an inner query that draw from a sequence, so that each row keeps its number.
func (v *resolver) storeNumbered(query program.Query) program.Query {
	r := v.r
	if v.numbered[query] != nil {
		return v.numbered[query]
	}
	result := query
	switch q := query.(type) {
	case *program.SetOp:
		result = &program.SetOp{Kind: q.Kind, Left: v.storeNumbered(q.Left), Right: v.storeNumbered(q.Right)}
	case *program.Select:
		if drawsNumbers(q) && r.loop == nil {
			numbers, alias := r.numbering(q), r.names.alias("n")
			rows := r.store("numbered", "rows with their generated numbers", numbers.over(r.forPasses(numbers.rows), nil))
			numbers.drawn(r.count(rows))
			read := &program.Select{Items: rows.items(alias), From: rows.scan(alias)}
			// The numbers follow the query's order, and so keep it.
			if i := slices.IndexFunc(valuesOf(q.Items), isA[*program.NextValue]); i >= 0 && len(numbers.order) > 0 {
				read.OrderBy = []program.Order{{Value: read.Items[i].Value, Descending: q.Items[i].Value.(*program.NextValue).Increment < 0}}
			}
			result = read
		}
	}
	v.numbered[query] = result
	return result
}

// finish notes what the statement reads, given as a query, and stops the run where it would read a stale variable.
func (v *resolver) finish(reads program.Query) {
	v.r.noteAccesses(reads, v.origins, nil)
	v.r.demandFresh(v.stale)
}

func (r *rewriter) demandFresh(stale program.Expr) {
	const problem = "a variable still holds what an earlier row of the loop left in it, or no value has been drawn for CURRVAL"
	if isBool(stale, true) && r.loop != nil {
		r.report(finding.DependentRows, "the statement reads a variable or a CURRVAL that only an earlier pass of the loop has set")
	} else if isBool(stale, true) {
		r.report(finding.Unsupported, "the statement reads a CURRVAL or a row count that no statement before it has set")
	}
	r.guardWhen(DependentPasses, stale, problem)
}

func (r *rewriter) resolveQuery(query program.Query) program.Query {
	v := r.resolver(&program.Fetch{Query: query})
	query = v.Query(query)
	if set, ok := query.(*program.SetOp); ok {
		query = v.storeNumbered(set)
	}
	v.finish(query)
	return query
}

// resolveValue returns an expression's value, and when that is stale.
func (r *rewriter) resolveValue(e program.Expr) (value, stale program.Expr) {
	v := r.resolver(&program.Assign{Value: e})
	value = v.Expr(e)
	r.noteAccesses(&program.Select{Items: []program.Item{{Value: value}}}, v.origins, nil)
	if stale = v.stale; !isBool(stale, false) {
		stale = r.staleness(e)
	}
	return r.drawOnce([]program.Expr{value})[0], stale
}

func (r *rewriter) resolveCondition(e program.Expr) program.Expr {
	value, stale := r.resolveValue(e)
	r.demandFresh(stale)
	return value
}

// staleness is true if a stale variable counts towards a value: in "found = 0 or a <> b", b does not if found is 0.
func (r *rewriter) staleness(e program.Expr) program.Expr {
	v := r.resolver(&program.Assign{Value: e})
	value := func(e program.Expr) program.Expr { return r.resolver(&program.Assign{Value: e}).Expr(e) }
	if v.Expr(e); isBool(v.stale, false) || program.Contains(e, isA[*program.Subquery]) || program.Contains(e, isA[*program.NextValue]) {
		return v.stale
	}
	switch e := e.(type) {
	case *program.Operation:
		if e.Op != program.And && e.Op != program.Or {
			break
		}
		var stale, decided program.Expr = program.Bool(false), program.Bool(false)
		for _, arg := range e.Args {
			decides := value(arg)
			if e.Op == program.And {
				decides = folded(program.Apply(program.Not, decides))
			}
			own := r.staleness(arg)
			stale, decided = either(stale, own), either(decided, both(unless(own), decides))
		}
		return both(stale, unless(decided))
	case *program.Case:
		stale := r.staleness(e.Else)
		for _, when := range slices.Backward(e.Whens) {
			holds := value(when.Cond)
			stale = either(r.staleness(when.Cond), both(holds, r.staleness(when.Then)), both(unless(holds), stale))
		}
		return stale
	}
	var stale program.Expr = program.Bool(false)
	for _, operand := range program.Operands(e) {
		stale = either(stale, r.staleness(operand))
	}
	if len(program.Operands(e)) == 0 {
		return v.stale
	}
	return stale
}
