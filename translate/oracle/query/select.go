package query

import (
	"slices"
	"strconv"

	"github.com/pingcap/tidb/pkg/parser/ast"

	"scd2hive/translate/oracle/lex"
	"scd2hive/translate/program"
)

// namedQuery is a member of a WITH clause. Its query is nil while its own text is being converted.
type namedQuery struct {
	name       string
	query      program.Query
	hasColumns bool
}

var setKinds = map[ast.SetOprType]program.SetKind{
	ast.UnionAll: program.UnionAll, ast.Union: program.Union, ast.Except: program.Minus, ast.Intersect: program.Intersect,
}

func (s *session) path(name ast.CIStr) []string {
	a := s.use(name)
	if call, ok := a.expr.(*program.Call); ok {
		return []string{call.Name} // A member of WITH that lists its columns.
	}
	named, ok := a.expr.(*Name)
	if !ok || named.Outer {
		lex.Fail(lex.Malformed, a.token, "expected a name but found %s", a.token.Describe())
	}
	return named.Path
}

// name returns the plain name that an atom holds, or nothing if there is no atom.
func (s *session) name(name ast.CIStr) string {
	if name.O == "" {
		return ""
	}
	path := s.path(name)
	if token := s.atomNamed(name).token; len(path) > 1 {
		lex.Fail(lex.Malformed, token, "did not expect %s", token.Describe())
	}
	if lex.HasPlaceholder(path[0]) {
		s.refuse("a placeholder as an alias")
	}
	return path[0]
}

func (s *session) plainSelect(node ast.Node) *ast.SelectStmt {
	block, ok := node.(*ast.SelectStmt)
	if !ok {
		s.refuse("a set operator outside parentheses")
	}
	return block
}

func (s *session) query(node ast.Node) program.Query {
	defer func(visible int) { s.with = s.with[:visible] }(len(s.with))
	switch n := node.(type) {
	case *ast.SubqueryExpr:
		return s.query(n.Query)
	case *ast.SelectStmt:
		s.declare(n.With)
		return s.ordered(s.block(n), n.OrderBy, n.Limit)
	case *ast.SetOprStmt:
		s.declare(n.With)
		return s.ordered(s.query(n.SelectList), n.OrderBy, n.Limit)
	case *ast.SetOprSelectList:
		s.declare(n.With)
		return s.ordered(s.combined(n.Selects), n.OrderBy, n.Limit)
	}
	lex.Fail(lex.Malformed, s.in.Tokens[0], "expected a query")
	return nil
}

func (s *session) declare(with *ast.WithClause) {
	if with == nil {
		return
	}
	for _, member := range with.CTEs {
		index := len(s.with)
		s.with = append(s.with, namedQuery{name: s.name(member.Name), hasColumns: len(member.ColNameList) > 0})
		query := s.query(member.Query)
		items := program.Items(query)
		if len(member.ColNameList) > 0 && (len(items) != len(member.ColNameList) || HasStar(items)) {
			s.refuse("a WITH column list that does not match a spelled-out select list")
		}
		for i, column := range member.ColNameList {
			items[i].Name = s.name(column)
		}
		s.with[index].query = query
	}
}

// HasStar reports whether any item is a star.
func HasStar(items []program.Item) bool {
	return slices.ContainsFunc(items, func(item program.Item) bool {
		_, star := item.Value.(*program.Star)
		return star
	})
}

// combined applies set operators from left to right: in Oracle they all have one rank.
func (s *session) combined(nodes []ast.Node) program.Query {
	result := s.query(nodes[0])
	for _, node := range nodes[1:] {
		var operator *ast.SetOprType
		switch n := node.(type) {
		case *ast.SelectStmt:
			operator = n.AfterSetOperator
		case *ast.SetOprSelectList:
			operator = n.AfterSetOperator
		}
		kind, known := setKinds[*operator]
		if !known {
			s.refuse("MINUS ALL or INTERSECT ALL")
		}
		result = &program.SetOp{Kind: kind, Left: result, Right: s.query(node)}
	}
	return result
}

func (s *session) block(n *ast.SelectStmt) *program.Select {
	block := &program.Select{Distinct: n.Distinct, Items: make([]program.Item, len(n.Fields.Fields)), Where: s.expr(n.Where)}
	for i, field := range n.Fields.Fields {
		block.Items[i] = s.item(field)
	}
	if n.From != nil {
		block.From = s.relation(n.From.TableRefs)
	}
	if n.GroupBy != nil {
		for _, item := range n.GroupBy.Items {
			block.GroupBy = append(block.GroupBy, s.expr(item.Expr))
		}
	}
	if n.Having != nil {
		block.Having = s.expr(n.Having.Expr)
	}
	return block
}

func (s *session) item(field *ast.SelectField) program.Item {
	if field.WildCard == nil {
		return program.Item{Name: s.name(field.AsName), Value: s.expr(field.Expr)}
	}
	star := &program.Star{}
	if field.WildCard.Table.O != "" {
		path := s.path(field.WildCard.Table)
		star.Table = path[len(path)-1]
	}
	return program.Item{Value: star}
}

// ordered adds ORDER BY and FETCH FIRST, around the query if it cannot hold them itself.
func (s *session) ordered(query program.Query, by *ast.OrderByClause, limit *ast.Limit) program.Query {
	if by == nil && limit == nil {
		return query
	}
	block, ok := query.(*program.Select)
	if !ok || block.OrderBy != nil || block.Limit != nil {
		block = &program.Select{Items: []program.Item{{Value: &program.Star{}}}, From: &program.Derived{Query: query}}
	}
	if limit != nil {
		count := s.use(ast.CIStr{O: "k" + strconv.FormatUint(limit.Count.(ast.ValueExpr).GetValue().(uint64), 10)})
		block.Limit = count.expr
	}
	if by != nil {
		block.OrderBy = s.orders(by.Items)
	}
	return block
}

func (s *session) orders(items []*ast.ByItem) []program.Order {
	var orders []program.Order
	for _, item := range items {
		if role := s.useRole(item.Expr); role != operand && len(orders) > 0 {
			orders[len(orders)-1].NullsFirst = role == nullsFirst
			continue
		}
		orders = append(orders, program.Order{Value: s.expr(item.Expr), Descending: item.Desc, NullsFirst: item.Desc})
	}
	return orders
}

func (s *session) relation(node ast.ResultSetNode) program.Relation {
	switch n := node.(type) {
	case *ast.Join:
		if n.Right == nil {
			return s.relation(n.Left)
		}
		return s.joined(n)
	case *ast.TableSource:
		if table, ok := n.Source.(*ast.TableName); ok {
			return s.source(table, s.name(n.AsName))
		}
		return &program.Derived{Query: s.query(n.Source), Alias: s.name(n.AsName)}
	}
	s.refuse("this form of FROM")
	return nil
}

func (s *session) joined(n *ast.Join) program.Relation {
	join := &program.Join{Left: s.relation(n.Left), Right: s.relation(n.Right)}
	switch {
	case n.StraightJoin:
		join.Kind = program.FullJoin
	case n.Tp == ast.LeftJoin:
		join.Kind = program.LeftJoin
	case n.Tp == ast.RightJoin:
		join.Kind = program.RightJoin
	}
	if n.On != nil {
		join.On = s.expr(n.On.Expr)
	}
	for _, column := range n.Using {
		join.Using = append(join.Using, s.name(column.Name))
	}
	if n.NaturalJoin {
		join.Using = []string{Natural}
	}
	if join.Kind == program.FullJoin && n.On == nil && n.Using == nil {
		s.refuse("FULL JOIN without a condition")
	}
	return join
}

func (s *session) source(table *ast.TableName, alias string) program.Relation {
	if collection, ok := s.atomNamed(table.Name).expr.(*Collection); ok {
		s.use(table.Name)
		return &CollectionScan{Of: collection.Of, Alias: alias}
	}
	relation := s.table(s.path(table.Name), alias)
	if scan, ok := relation.(*program.Scan); ok && len(table.PartitionNames) == 1 {
		return &PartitionScan{Scan: scan, Partition: s.use(table.PartitionNames[0]).expr.(*Partition)}
	}
	return relation
}

func (s *session) table(path []string, alias string) program.Relation {
	for _, member := range slices.Backward(s.with) {
		switch {
		case len(path) > 1 || member.name != path[0]:
		case member.query != nil && alias == "":
			return &program.Derived{Query: member.query, Alias: member.name}
		case member.query != nil:
			return &program.Derived{Query: member.query, Alias: alias}
		case member.hasColumns:
			s.refuse("a recursive WITH")
		}
	}
	return &program.Scan{Table: TableName(path), Alias: alias}
}

// TableName makes a table's name of a path.
func TableName(path []string) program.TableName {
	name := program.TableName{Name: path[len(path)-1]}
	if len(path) > 1 {
		name.Schema = path[len(path)-2]
	}
	return name
}
