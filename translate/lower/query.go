package lower

import (
	"slices"
	"strconv"
	"strings"

	"scd2hive/hql"
	"scd2hive/translate/finding"
	"scd2hive/translate/lower/flatten"
	"scd2hive/translate/program"
)

// hints gives the kind of value that is expected of some of a query's columns.
type hints map[string]program.TypeKind

// block is a lowered SELECT whose columns can still be converted.
type block struct {
	names   []string
	columns []value
	// query has all but the select list.
	query hql.Select
}

// queryWriter lowers one flattened query.
type queryWriter struct {
	*lowerer
	// columnNames are all those in the query. Hive mistakes an alias that equals one.
	columnNames map[string]bool
	// own is nil outside the steps form.
	own *ownTables
}

// query lowers the wanted columns of a query to one block.
func (l *lowerer) query(query *program.Select, wanted []string, expected hints) block {
	return queryWriter{lowerer: l}.lowered(query, wanted, expected)
}

func (w queryWriter) lowered(query *program.Select, wanted []string, expected hints) block {
	w.querySize = 0
	flat, findings := flatten.Query(query, wanted, w.place, w.own.hasOneRow)
	if w.findings = append(w.findings, findings...); flat == nil {
		return block{names: wanted, columns: slices.Repeat([]value{untranslated(shape{})}, len(wanted))}
	}
	w.columnNames = map[string]bool{}
	visitor := program.Visitor{OnExpr: func(e program.Expr) {
		if column, ok := e.(*program.Column); ok {
			w.columnNames[column.Name] = true
		}
	}}
	visitor.Query(flat)
	for _, name := range wanted {
		w.columnNames[name] = true
	}
	return w.block(flat.(*program.Select), expected)
}

// relation is a table or derived query in scope.
type relation struct {
	alias string
	body  hql.Relation
	// A table has a name, and a derived query columns.
	table   program.TableName
	columns map[string]value
	// landed finds the bad values in a table that has been landed.
	landed hql.LandedRead
	// result is set for a table that the steps write.
	result *resultTable
}

func (w queryWriter) block(s *program.Select, expected hints) block {
	relations := map[string]*relation{}
	w.bring(s.From, relations, passedDown(s, expected))
	w.scope = func(column *program.Column) value { return w.column(relations[column.Table], column) }
	b := block{query: hql.Select{Distinct: s.Distinct}}
	switch {
	case s.From != nil:
		w.mayJoin = len(relations) > 1
		b.query.From = w.from(s.From, relations)
	case s.Where != nil || s.Aggregates() || s.Distinct || slices.ContainsFunc(s.Items, hasWindow):
		b.query.From = []hql.From{{Relation: oneRow, Alias: w.alias("dual", relations)}}
	}
	if s.Where != nil {
		b.query.Where = w.conjuncts(s.Where)
	}
	if w.mayJoin = false; len(s.GroupBy) > 0 {
		b.query.GroupBy = w.groupBy(s.GroupBy)

	}
	if s.Having != nil {
		b.query.Having = w.conjuncts(s.Having)
	}
	for _, item := range s.Items {
		v := w.expr(item.Value, expected[item.Name])
		if s.Distinct {
			v = w.exact(v)
		}
		b.names, b.columns = append(b.names, item.Name), append(b.columns, v)
	}
	w.groups = program.ExprMap[value]{}
	b.query.Landed = w.landedReads(s, relations)
	return b
}

var oneRow = &hql.Select{Items: []hql.Item{{Value: hql.Number("1"), Name: "one"}}}

func hasWindow(item program.Item) bool {
	return program.Contains(item.Value, func(e program.Expr) bool {
		c, ok := e.(*program.Call)
		return ok && c.Over != nil
	})
}

// passedDown gives what is expected of the relations' columns that a block merely hands on, by alias.
func passedDown(s *program.Select, expected hints) map[string]hints {
	below := map[string]hints{}
	for _, item := range s.Items {
		if column, ok := item.Value.(*program.Column); ok {
			if below[column.Table] == nil {
				below[column.Table] = hints{}
			}
			below[column.Table][column.Name] = expected[item.Name]
		}
	}
	return below
}

// bring lowers the tables and derived queries of a FROM clause.
func (w queryWriter) bring(from program.Relation, relations map[string]*relation, expected map[string]hints) {
	switch r := from.(type) {
	case *program.Join:
		w.bring(r.Left, relations, expected)
		w.bring(r.Right, relations, expected)
	case *program.Scan:
		relations[r.Alias] = w.scanned(r.Table, w.alias(r.Alias, relations))
	case *program.Derived:
		derived := &relation{alias: w.alias(r.Alias, relations), columns: map[string]value{}}
		blocks := w.branches(r.Query, expected[r.Alias])
		derived.body = w.union(blocks)
		for i, name := range safeNames(blocks[0].names) {
			values := make([]hql.Expr, len(blocks))
			for j, b := range blocks {
				values[j] = b.columns[i].sql
			}
			derived.columns[blocks[0].names[i]] = w.readBack(blocks, i, hql.RefTo(derived.alias, name, values...))
		}
		relations[r.Alias] = derived
	}
}

func (l *lowerer) union(blocks []block) hql.Relation {
	if len(blocks) == 1 {
		return l.finished(blocks[0])
	}
	var union hql.UnionAll
	for _, b := range blocks {
		union = append(union, l.finished(b))
	}
	return union
}

// readBack is a column of finished blocks as their reader sees it. An outer join may have made it NULL.
func (l *lowerer) readBack(blocks []block, index int, sql hql.Expr) value {
	first := blocks[0].columns[index]
	if !slices.ContainsFunc(blocks, func(b block) bool { return !b.columns[index].null }) {
		return l.nullOf(first.shape)
	}
	name := first.name
	if name == "" {
		name = blocks[0].names[index]
	}
	return value{sql: sql, shape: first.shape, readsRow: true, name: name}
}

// branches lowers the blocks of a UNION ALL, and casts each column to one type: Hive's own choice may lose digits.
func (w queryWriter) branches(query program.Query, expected hints) []block {
	var blocks []block
	for _, branch := range flatten.Branches(query) {
		blocks = append(blocks, w.block(branch.(*program.Select), expected))
	}
	for i, name := range blocks[0].names {
		w.giveOneType(blocks, i, expected[name])
	}
	return blocks
}

// assume converts a value of unknown type to the kind that its context calls for.
func (l *lowerer) assume(v value, kind program.TypeKind) value {
	switch t := (program.Type{Kind: kind}); {
	case !v.isUnknown():
		return v
	case t.IsText():
		return l.asText(v)
	case t.IsNumeric():
		return l.asNumber(v)
	case t.IsTemporal():
		return l.asTime(v)
	}
	return v
}

func (w queryWriter) alias(flat string, relations map[string]*relation) string {
	base := flatten.Spelling(flat)
	if hql.CheckTableName(base) != nil || base[0] < 'a' {
		base = "t"
	}
	taken := make(map[string]bool, len(relations))
	for _, r := range relations {
		taken[r.alias] = true
	}
	for n := 1; ; n++ {
		name := base
		if n > 1 {
			name += strconv.Itoa(n)
		}
		if !taken[name] && !w.columnNames[name] {
			return name
		}
	}
}

func (l *lowerer) hiveTable(name program.TableName) hql.Table {
	table := l.options.HiveTable(name)
	if table.DatabaseVar != "" {
		l.need(hql.Param{Name: table.DatabaseVar, Kind: hql.NameParam})
	}
	err := hql.CheckTableName(table.Name)
	if err == nil && table.Database != "" {
		err = hql.CheckTableName(table.Database)
	}
	if err != nil {
		l.report(finding.HiveName, "the table %s needs another name: %v", name, err)
	}
	return table
}

func (l *lowerer) table(name program.TableName) hql.Relation {
	table := l.hiveTable(name)
	if l.options.Filter == nil || l.options.Filter(name) == "" {
		return table
	}
	filter := l.verbatim(strings.TrimSpace(l.options.Filter(name)))
	return &hql.Select{Items: []hql.Item{{Value: hql.Format("*")}}, From: []hql.From{{Relation: table}}, Where: filter,
		MustMatch: l.options.MayBeEmpty == nil || !l.options.MayBeEmpty(name)}
}

func (w queryWriter) column(r *relation, column *program.Column) value {
	if r == nil {
		return w.refuse("the column %s belongs to no table that Hive can see there", column.Name)
	}
	if r.result != nil {
		if !slices.Contains(r.result.Read, column.Name) {
			r.result.Read = append(r.result.Read, column.Name)
		}
		w.checkResultColumn(r, column)
		return w.assume(w.resultColumn(r.result, column.Name, hql.Ref(r.alias, column.Name)), column.Type.Kind)
	}
	if r.columns == nil {
		return w.tableColumn(r, column)
	}
	v, ok := r.columns[column.Name]
	switch {
	case !ok:
		return w.refuse("the query %s has no column %s", r.alias, column.Name)
	case v.null:
		return w.nullOf(v.shape)
	}
	return w.assume(v, column.Type.Kind)
}

var joins = [...]hql.Join{program.InnerJoin: hql.InnerJoin, program.LeftJoin: hql.LeftJoin, program.RightJoin: hql.RightJoin, program.FullJoin: hql.FullJoin}

func (w queryWriter) from(from program.Relation, relations map[string]*relation) []hql.From {
	leaf := func(alias string) []hql.From {
		return []hql.From{{Relation: relations[alias].body, Alias: relations[alias].alias}}
	}
	switch r := from.(type) {
	case *program.Scan:
		return leaf(r.Alias)
	case *program.Derived:
		return leaf(r.Alias)
	}
	join := from.(*program.Join)
	left, right := w.from(join.Left, relations), w.from(join.Right, relations)[0]
	if right.Join = joins[join.Kind]; join.On != nil || join.Kind != program.InnerJoin {
		w.inFullJoin = join.Kind == program.FullJoin
		right.On = w.conjuncts(join.On)
		w.inFullJoin = false
	}
	return append(left, right)
}

// conjuncts lowers the condition of a clause.
func (l *lowerer) conjuncts(condition program.Expr) hql.Expr {
	var parts []hql.Expr
	for _, conjunct := range program.Conjuncts(condition) {
		switch v := l.test(conjunct); {
		case v.sql.Equal(hql.False) || v.null:
			parts = append(parts, hql.Format("1 = 0"))
		case l.mayJoin && upsetsOptimizer(v):
			parts = append(parts, l.build(truth, "coalesce({1}) <=> true", v).sql)
		case !v.sql.Equal(hql.True):
			parts = append(parts, v.sql)
		}
	}
	if len(parts) == 0 {
		return hql.Format("1 = 1")
	}
	return l.counted(hql.And(parts...))
}

func (l *lowerer) groupBy(keys []program.Expr) []hql.Expr {
	var groups program.ExprMap[value]
	var list []hql.Expr
	for _, key := range keys {
		v := l.typed(l.expr(key, program.UnknownType))
		if v.isConstant() {
			v = textConstant("all") // a number would be read as a position
		} else {
			v.inputs = nil
			groups.Ensure(key, func() value { return v })
		}
		if !slices.ContainsFunc(list, v.sql.Equal) {
			list = append(list, l.counted(v.sql))
		}
	}
	l.groups = groups
	return list
}

func (l *lowerer) giveOneType(blocks []block, index int, expected program.TypeKind) {
	if len(blocks) == 1 {
		return
	}
	var column []value
	for _, b := range blocks {
		column = append(column, l.assume(b.columns[index], expected))
	}
	unified, common := l.unify(column)
	common.kind = commonKind(column, common.kind)
	for i, v := range unified {
		v = l.settle(l.retype(v, common.hive))
		v.shape = common
		blocks[i].columns[index] = v
	}
}
