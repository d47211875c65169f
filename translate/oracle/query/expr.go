package query

import (
	"slices"
	"strconv"

	"github.com/pingcap/tidb/pkg/parser/ast"
	"github.com/pingcap/tidb/pkg/parser/opcode"

	"scd2hive/translate/oracle/lex"
	"scd2hive/translate/program"
)

// maxChain is how many operators may be applied one to the result of another.
const maxChain = 5000

var operators = map[opcode.Op]program.Op{
	opcode.LogicAnd: program.And, opcode.LogicOr: program.Or, opcode.EQ: program.Equal, opcode.NE: program.NotEqual,
	opcode.LT: program.Less, opcode.LE: program.LessOrEqual, opcode.GT: program.Greater, opcode.GE: program.GreaterOrEqual,
	opcode.Plus: program.Add, opcode.Minus: program.Subtract, opcode.Mul: program.Multiply, opcode.Div: program.Divide,
}

// refuse fails for a tree that the parser accepts and that has no conversion.
func (s *session) refuse(what string) {
	lex.Fail(lex.Unsupported, s.in.Tokens[0], "%s is not supported", what)
}

func (s *session) atomNamed(name ast.CIStr) *atom {
	index, _ := strconv.Atoi(name.O[1:])
	return &s.atoms[index]
}

func (s *session) use(name ast.CIStr) *atom {
	a := s.atomNamed(name)
	a.uses++
	return a
}

// useRole returns the role of the atom that node is. An operand is left for expr to use.
func (s *session) useRole(node ast.ExprNode) role {
	if column, ok := node.(*ast.ColumnNameExpr); ok && s.atomNamed(column.Name.Name).role != operand {
		return s.use(column.Name.Name).role
	}
	return operand
}

func (s *session) exprs(nodes []ast.ExprNode) []program.Expr {
	list := make([]program.Expr, len(nodes))
	for i, node := range nodes {
		list[i] = s.expr(node)
	}
	return list
}

func (s *session) expr(node ast.ExprNode) program.Expr {
	if node == nil {
		return nil
	}
	if s.depth++; s.depth > maxChain {
		lex.Fail(lex.PastLimit, s.in.Tokens[0], "an expression chains more than %d operators", maxChain)
	}
	s.size++
	e := s.convert(node)
	s.depth--
	return e
}

// shared converts an operand that the tree will use several times.
func (s *session) shared(node ast.ExprNode, uses int) program.Expr {
	before := s.size
	e := s.expr(node)
	s.repeat(before, uses)
	return e
}

// repeat counts the further uses of what was converted since the size was before. Nested, they grow exponentially.
func (s *session) repeat(before, uses int) {
	if s.size += (s.size - before) * (uses - 1); s.size > 2*MaxTokens {
		lex.Fail(lex.PastLimit, s.in.Tokens[0], "spelling out BETWEEN, CASE and IN makes more than %d nodes", 2*MaxTokens)
	}
}

func (s *session) convert(node ast.ExprNode) program.Expr {
	switch n := node.(type) {
	case *ast.ColumnNameExpr:
		a := s.use(n.Name.Name)
		if a.role != operand {
			lex.Fail(lex.Malformed, a.token, "did not expect %s", a.token.Describe())
		}
		return a.expr
	case *ast.FuncCallExpr:
		return s.filled(n)
	case *ast.ParenthesesExpr:
		return s.expr(n.Expr)
	case *ast.BinaryOperationExpr:
		return s.binary(n)
	case *ast.UnaryOperationExpr:
		return s.unary(n)
	case *ast.IsNullExpr:
		return negated(n.Not, program.Apply(program.IsNull, s.expr(n.Expr)))
	case *ast.BetweenExpr:
		value := s.shared(n.Expr, 2)
		return negated(n.Not, program.Apply(program.And,
			program.Apply(program.GreaterOrEqual, value, s.expr(n.Left)), program.Apply(program.LessOrEqual, value, s.expr(n.Right))))
	case *ast.PatternInExpr:
		return negated(n.Not, s.membership(n))
	case *ast.CaseExpr:
		return s.choice(n)
	case *ast.SubqueryExpr:
		return &program.Subquery{Query: s.query(n)}
	case *ast.ExistsSubqueryExpr:
		return negated(n.Not, &program.Subquery{Kind: program.ExistsSubquery, Query: s.query(n.Sel)})
	case *ast.CompareSubqueryExpr:
		if n.Op == opcode.EQ && !n.All || n.Op == opcode.NE && n.All {
			return negated(n.All, &program.Subquery{Kind: program.InSubquery, Operands: s.tuple(n.L), Query: s.query(n.R)})
		}
		return s.quantified(n)
	}
	s.refuse("a list of values in this place")
	return nil
}

// quantified spells x > ANY (q) as a search for a row that decides it. Failing that, a NULL leaves it undecided.
func (s *session) quantified(n *ast.CompareSubqueryExpr) program.Expr {
	before := s.size
	value, rows := s.expr(n.L), s.query(n.R)
	s.repeat(before, 2)
	items := program.Items(rows)
	if len(items) != 1 || HasStar(items) || program.Contains(value, dependsOnOtherRows) {
		s.refuse("this comparison with ANY or ALL")
	}
	const alias, column = "any_row", "any_value"
	items[0].Name = column
	other := &Name{Path: []string{alias, column}}
	exists := func(where program.Expr) program.Expr {
		return &program.Subquery{Kind: program.ExistsSubquery, Query: &program.Select{
			Items: []program.Item{{Value: program.Int(1)}}, From: &program.Derived{Query: rows, Alias: alias}, Where: where,
		}}
	}
	decides := exists(negated(n.All, program.Apply(operators[n.Op], value, other)))
	unknown := exists(program.Apply(program.Or, program.Apply(program.IsNull, value), program.Apply(program.IsNull, other)))
	return negated(n.All, program.Apply(program.Or, decides, program.Apply(program.And, unknown, program.Null())))
}

// dependsOnOtherRows finds what cannot move into a subquery.
func dependsOnOtherRows(e program.Expr) bool {
	name, _ := e.(*Name)
	call, _ := e.(*program.Call)
	return name != nil && name.Path[0] == "rownum" || call != nil && (call.IsAggregate() || call.Over != nil)
}

func negated(not bool, e program.Expr) program.Expr {
	if not {
		return program.Apply(program.Not, e)
	}
	return e
}

// filled puts a call's arguments into the slots of its atom.
func (s *session) filled(n *ast.FuncCallExpr) program.Expr {
	if n.FnName.O[0] != 'k' || !s.atomNamed(n.FnName).slots {
		s.refuse("a parenthesis after this operand")
	}
	a, args := s.use(n.FnName), s.exprs(n.Args)
	if a.swap {
		slices.Reverse(args)
	}
	next := func() program.Expr {
		arg := args[0]
		args = args[1:]
		return arg
	}
	fill := func(slot program.Expr) program.Expr {
		if named, ok := slot.(*NamedArg); ok {
			named.Value = next()
		}
		if slot == nil {
			return next()
		}
		return slot
	}
	result := a.expr
	if field, ok := a.expr.(*Field); ok {
		field.Of = program.MapOperands(field.Of, fill).(*program.Call)
	} else {
		result = program.MapOperands(a.expr, fill)
	}
	if len(args) > 0 {
		lex.Fail(lex.Malformed, a.token, "%s has too many arguments", a.token.Describe())
	}
	return result
}

func (s *session) unary(n *ast.UnaryOperationExpr) program.Expr {
	value := s.expr(n.V)
	if n.Op == opcode.Plus {
		return value
	}
	if n.Op == opcode.Not {
		return program.Apply(program.Not, value)
	}
	if literal, ok := value.(*program.Literal); ok && literal.Kind == program.NumberLiteral && literal.Text[0] != '-' {
		return &program.Literal{Kind: program.NumberLiteral, Text: "-" + literal.Text}
	}
	return program.Apply(program.Negate, value)
}

func (s *session) binary(n *ast.BinaryOperationExpr) program.Expr {
	left, _ := n.L.(*ast.BinaryOperationExpr)
	switch {
	case n.Op == opcode.LeftShift || n.Op == opcode.RightShift:
		return negated(n.Op == opcode.RightShift, program.Apply(program.Like, s.expr(n.L), s.expr(n.R)))
	case n.Op == opcode.Or && left != nil && (left.Op == opcode.LeftShift || left.Op == opcode.RightShift):
		return negated(left.Op == opcode.RightShift, program.Apply(program.Like, s.expr(left.L), s.expr(left.R), s.expr(n.R)))
	case n.Op == opcode.Plus && left != nil && left.Op == opcode.Plus && s.useRole(left.R) == concatenation:
		return chained(program.Concat, s.expr(left.L), s.expr(n.R))
	}
	op, known := operators[n.Op]
	if !known {
		s.refuse("ESCAPE without LIKE")
	}
	if op == program.And || op == program.Or {
		return chained(op, s.expr(n.L), s.expr(n.R))
	}
	if _, row := n.L.(*ast.RowExpr); row && (op == program.Equal || op == program.NotEqual) {
		if subquery, ok := n.R.(*ast.SubqueryExpr); ok {
			same := &program.Subquery{Kind: program.InSubquery, Operands: s.tuple(n.L), Query: s.query(subquery)}
			if op == program.NotEqual {
				// Unlike NOT IN, this is NULL where there is no row to compare with.
				found := &program.Subquery{Kind: program.ExistsSubquery, Query: same.Query}
				return program.Apply(program.And, program.Apply(program.Not, same), program.Apply(program.Or, found, program.Null()))
			}
			return same
		}
	}
	return program.Apply(op, s.expr(n.L), s.expr(n.R))
}

// chained extends left in place if it has the same operator: it was only just built.
func chained(op program.Op, left, right program.Expr) program.Expr {
	if chain, ok := left.(*program.Operation); ok && chain.Op == op {
		chain.Args = append(chain.Args, right)
		return chain
	}
	return program.Apply(op, left, right)
}

func (s *session) tuple(node ast.ExprNode) []program.Expr {
	if row, ok := node.(*ast.RowExpr); ok {
		return s.exprs(row.Values)
	}
	return []program.Expr{s.expr(node)}
}

func (s *session) membership(n *ast.PatternInExpr) program.Expr {
	before := s.size
	operands := s.tuple(n.Expr)
	if n.Sel != nil {
		return &program.Subquery{Kind: program.InSubquery, Operands: operands, Query: s.query(n.Sel)}
	}
	// To Oracle, IN ((SELECT ...)) is still a subquery of many rows, and not a list of one scalar.
	if subquery, ok := n.List[0].(*ast.SubqueryExpr); ok && len(n.List) == 1 {
		return &program.Subquery{Kind: program.InSubquery, Operands: operands, Query: s.query(subquery)}
	}
	if len(operands) == 1 {
		return program.Apply(program.In, append(operands, s.exprs(n.List)...)...)
	}
	s.repeat(before, len(n.List))
	rows := make([]program.Expr, len(n.List))
	for i, node := range n.List {
		values := s.tuple(node)
		if len(values) != len(operands) {
			s.refuse("IN over lists of different lengths")
		}
		for j, value := range values {
			values[j] = program.Apply(program.Equal, operands[j], value)
		}
		rows[i] = program.AllOf(values...)
	}
	return program.AnyOf(rows...)
}

func (s *session) choice(n *ast.CaseExpr) program.Expr {
	subject := s.shared(n.Value, len(n.WhenClauses))
	choice := &program.Case{Whens: make([]program.When, len(n.WhenClauses)), Else: s.expr(n.ElseClause)}
	for i, when := range n.WhenClauses {
		condition := s.expr(when.Expr)
		if subject != nil {
			condition = program.Apply(program.Equal, subject, condition)
		}
		choice.Whens[i] = program.When{Cond: condition, Then: s.expr(when.Result)}
	}
	return choice
}
