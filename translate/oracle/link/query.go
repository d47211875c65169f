package link

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"scd2hive/translate/finding"
	"scd2hive/translate/oracle/lex"
	"scd2hive/translate/oracle/query"
	"scd2hive/translate/oracle/syntax"
	"scd2hive/translate/program"
)

// scope is the relations that a query block or a statement brings into view. Its methods accept nil.
type scope struct {
	outer     *scope
	relations []relation
	// joining allows (+). qualifies says that a bare column belongs to the first relation.
	joining, qualifies bool
	// level is LEVEL and ROWNUM, in a query that counts rows out of DUAL.
	level program.Expr
}

type relation struct {
	written, alias string
	// schema is that of a table which has no alias.
	schema string
	node   program.Relation
}

func (rel *relation) column(name string) program.Expr {
	if _, isTable := rel.node.(*program.Scan); isTable && name == "rowid" {
		return &program.RowID{Table: rel.alias}
	}
	return &program.Column{Table: rel.alias, Name: name}
}

func (s *scope) find(written string) *relation {
	for ; s != nil; s = s.outer {
		for i := range s.relations {
			if s.relations[i].written == written {
				return &s.relations[i]
			}
		}
	}
	return nil
}

// findIn looks for a table that has no alias by its schema and name.
func (s *scope) findIn(schema, written string) *relation {
	for ; s != nil; s = s.outer {
		if i := slices.IndexFunc(s.relations, func(rel relation) bool { return rel.schema == schema && rel.written == written }); i >= 0 {
			return &s.relations[i]
		}
	}
	return nil
}

func (s *scope) isEmpty() bool { return s == nil || len(s.relations) == 0 && s.outer.isEmpty() }

func (s *scope) aliases() []string {
	var aliases []string
	for ; s != nil; s = s.outer {
		for _, rel := range s.relations {
			aliases = append(aliases, rel.alias)
		}
	}
	return aliases
}

// freeAlias returns an alias that hides none which values from around the statement mention.
func (r *run) freeAlias(wanted string, s *scope) string {
	alias := wanted
	for n := 2; slices.Contains(r.reserved, alias) || alias != wanted && slices.Contains(s.aliases(), alias); n++ {
		alias = wanted + "_" + strconv.Itoa(n)
	}
	return alias
}

// sees reports whether a relation in view is known to have the column.
func (r *run) sees(s *scope, name string) bool {
	for ; s != nil; s = s.outer {
		if slices.ContainsFunc(s.relations, func(rel relation) bool { return r.offers(rel.node, name) }) {
			return true
		}
	}
	return false
}

// offers reports whether a relation is known to have a column: from its definition, or since a statement writes it.
func (r *run) offers(node program.Relation, name string) bool {
	r.grow(1)
	switch n := node.(type) {
	case *program.Join:
		return r.offers(n.Left, name) || r.offers(n.Right, name)
	case *program.Scan:
		if table := r.definition(n.Table); table != nil {
			return columnIndex(table.Columns, name) >= 0
		}
		if v := r.library.views[n.Table.Name]; v != nil {
			return slices.Contains(v.syntax.View.Columns, name) ||
				slices.ContainsFunc(program.Items(v.syntax.View.Query), func(item program.Item) bool { return itemName(item) == name })
		}
		return r.library.written[n.Table.Name][name]
	case *program.Derived:
		block := firstBlock(n.Query)
		return slices.ContainsFunc(block.Items, func(item program.Item) bool { return item.Name == name }) ||
			query.HasStar(block.Items) && r.offers(block.From, name)
	}
	return false
}

// maySee reports whether a relation in view has the column, or has columns that are not known.
func (r *run) maySee(s *scope, name string) bool {
	return s != nil && (slices.ContainsFunc(s.relations, func(rel relation) bool { return r.mayOffer(rel.node, name) }) || r.maySee(s.outer, name))
}

func (r *run) mayOffer(node program.Relation, name string) bool {
	if scan, ok := node.(*program.Scan); ok && r.definition(scan.Table) == nil {
		return true
	}
	derived, ok := node.(*program.Derived)
	return ok && query.HasStar(program.Items(derived.Query)) || r.offers(node, name)
}

func firstBlock(q program.Query) *program.Select {
	for {
		set, ok := q.(*program.SetOp)
		if !ok {
			return q.(*program.Select)
		}
		q = set.Left
	}
}

// relationColumns lists the columns of a FROM clause, or of one alias in it, if they are all known.
func (r *run) relationColumns(node program.Relation, alias string) ([]program.Column, bool) {
	var names []string
	var own string
	switch n := node.(type) {
	case *program.Join:
		left, leftKnown := r.relationColumns(n.Left, alias)
		right, rightKnown := r.relationColumns(n.Right, alias)
		return append(left, right...), leftKnown && rightKnown && n.Using == nil
	case *program.Scan:
		if own = n.Alias; r.definition(n.Table) != nil {
			names = columnNames(r.definition(n.Table).Columns)
		}
	case *program.Derived:
		own, names = n.Alias, r.columns(n.Query)
	}
	if alias != "" && alias != own {
		return nil, true
	}
	columns := make([]program.Column, len(names))
	for i, name := range names {
		columns[i] = program.Column{Table: own, Name: name}
	}
	return columns, names != nil
}

// columns gives each of a resolved query's items a name of its own, after expanding the stars that it can.
// It returns the names, or nil if a star is left.
func (r *run) columns(q program.Query) []string {
	block := firstBlock(q)
	var items []program.Item
	for _, item := range block.Items {
		star, isStar := item.Value.(*program.Star)
		if !isStar {
			items = append(items, item)
			continue
		}
		columns, known := r.relationColumns(block.From, star.Table)
		if !known || len(columns) == 0 {
			return nil
		}
		for _, column := range columns {
			items = append(items, program.Item{Name: column.Name, Value: &column})
		}
	}
	r.grow(len(items))
	names, taken := make([]string, len(items)), map[string]bool{"": true}
	for i := range items {
		for taken[items[i].Name] {
			items[i].Name = cmp.Or(items[i].Name, "column") + "_" + strconv.Itoa(i+1)
		}
		names[i], taken[items[i].Name] = items[i].Name, true
	}
	block.Items = items
	return names
}

func (r *run) query(q program.Query, outer *scope) program.Query {
	switch q := q.(type) {
	case *program.SetOp:
		return &program.SetOp{Kind: q.Kind, Left: r.query(q.Left, outer), Right: r.query(q.Right, outer)}
	case *syntax.UnreadQuery:
		panic(refusal{finding: r.placed(q.Finding)})
	}
	block := q.(*program.Select)
	if pivot, ok := block.Items[0].Value.(*query.Pivot); ok {
		return r.pivoted(pivot, block.From, outer)
	}
	for _, key := range block.GroupBy {
		switch key := key.(type) {
		case *query.Generator:
			return r.generated(block, key.While, outer)
		case *query.Grouping:
			return r.groupings(block, outer)
		}
	}
	return r.queryBlock(block, outer)
}

func itemName(item program.Item) string {
	if name, ok := item.Value.(*query.Name); ok && item.Name == "" && !lex.HasPlaceholder(name.Path[len(name.Path)-1]) {
		if last := name.Path[len(name.Path)-1]; clock(last) == nil && last != "nextval" && last != "rownum" && last != "user" {
			return last
		}
	}
	return item.Name
}

func (r *run) queryBlock(q *program.Select, outer *scope) *program.Select {
	return r.blockIn(q, &scope{outer: outer})
}

func (r *run) blockIn(q *program.Select, s *scope) *program.Select {
	block := &program.Select{Distinct: q.Distinct, Items: make([]program.Item, len(q.Items)), Limit: r.expr(q.Limit, nil)}
	if scan, ok := q.From.(*program.Scan); !ok || !isDual(scan) || query.HasStar(q.Items) {
		block.From = r.relation(q.From, s)
	}
	for i, item := range q.Items {
		block.Items[i] = r.item(item, s)
	}
	if hasOuterMark(q.Where) {
		r.outerJoins(block, q.Where, s)
	} else {
		block.Where = r.filter(q.Where, s)
	}
	block.GroupBy, block.Having = r.exprs(q.GroupBy, s), r.filter(q.Having, s)
	for _, order := range q.OrderBy {
		name, _ := order.Value.(*query.Name)
		if name != nil && len(name.Path) == 1 && slices.ContainsFunc(q.Items, func(item program.Item) bool { return item.Name == name.Path[0] }) {
			order.Value = &program.Column{Name: name.Path[0]}
		} else {
			order.Value = r.expr(order.Value, s)
		}
		block.OrderBy = append(block.OrderBy, order)
	}
	return block
}

func (r *run) item(item program.Item, s *scope) program.Item {
	star, isStar := item.Value.(*program.Star)
	if !isStar {
		return program.Item{Name: r.identifier(itemName(item)), Value: r.expr(item.Value, s)}
	}
	if rel := s.find(r.identifier(star.Table)); rel != nil && star.Table != "" {
		return program.Item{Value: &program.Star{Table: rel.alias}}
	}
	return item
}

func isDual(scan *program.Scan) bool {
	return scan.Table.Name == "dual" && (scan.Table.Schema == "" || scan.Table.Schema == "sys")
}

func (r *run) relation(node program.Relation, s *scope) program.Relation {
	if r.grow(1); len(s.relations) >= maxRelations {
		r.refuse(finding.LimitExceeded, "a query joins more than %d tables", maxRelations)
	}
	switch n := node.(type) {
	case *program.Join:
		join := &program.Join{Kind: n.Kind, Left: r.relation(n.Left, s), Right: r.relation(n.Right, s), Using: r.identifiers(n.Using)}
		if join.On = r.filter(n.On, s); slices.Contains(n.Using, query.Natural) {
			join.Using = r.commonColumns(join)
		}
		return join
	case *query.PartitionScan:
		return r.enterPartition(n, s)
	case *query.CollectionScan:
		return r.enterQuery(r.elements(n.Of, s.outer), n.Alias, s)
	case *program.Derived:
		return r.enterQuery(r.query(n.Query, s.outer), n.Alias, s)
	case *program.Scan:
		if isDual(n) {
			return r.enterQuery(&program.Select{Items: []program.Item{{Name: "dummy", Value: program.Text("X")}}}, cmp.Or(n.Alias, "dual"), s)
		}
		return r.enterTable(n.Table, n.Alias, s)
	}
	return nil
}

func (r *run) enterQuery(q program.Query, written string, s *scope) program.Relation {
	if written = r.identifier(written); written == "" {
		written = r.unique("q")
	}
	derived := &program.Derived{Query: q, Alias: r.freeAlias(written, s)}
	s.relations = append(s.relations, relation{written: written, alias: derived.Alias, node: derived})
	return derived
}

func (r *run) enterTable(table program.TableName, alias string, s *scope) *program.Scan {
	scan := &program.Scan{Table: r.tableName(table)}
	if r.library.unreadViews[scan.Table.Name] {
		r.note(finding.AssumedCode, "a definition of the view %s could not be read; Hive is expected to have the view, with the same rows", scan.Table)
	}
	written := r.identifier(cmp.Or(alias, table.Name))
	if _, synonym := r.library.synonyms[table.Name]; alias == "" && !synonym && r.namesakes[table] == "" {
		written = scan.Table.Name
	}
	scan.Alias = r.freeAlias(written, s)
	entered := relation{written: written, alias: scan.Alias, node: scan}
	if bare, _, remote := strings.Cut(table.Name, "@"); remote && alias == "" {
		entered.written = r.identifier(bare)
	}
	if alias == "" {
		entered.schema = scan.Table.Schema
	}
	if namesake := s.find(written); alias == "" && namesake != nil && namesake.schema != entered.schema {
		// The schema can still name the table that this one hides.
		scan.Alias = r.freeAlias(written+"_"+strconv.Itoa(len(s.aliases())+1), s)
		entered.alias = scan.Alias
	}
	s.relations = append(s.relations, entered)
	return scan
}

// columnOf returns one of the columns of a query that gives at most one row.
func (r *run) columnOf(q program.Query, index, of int) program.Expr {
	names := r.columns(q)
	if names == nil {
		r.refuse(finding.Unsupported, "a * is fetched into several columns or variables; give its table's definition with --schema")
	}
	if len(names) != of {
		r.refuse(finding.ColumnCount, "a query of %d columns is assigned to %d", len(names), of)
	}
	block, ok := q.(*program.Select)
	if ok && isRowOfValues(block) {
		return block.Items[index].Value
	}
	if ok && block.OrderBy == nil {
		one := *block
		if one.Items = block.Items[index : index+1]; one.Aggregates() == block.Aggregates() {
			return &program.Subquery{Query: &one}
		}
		return block.Items[index].Value // Beside aggregates and with no GROUP BY, it is the same for all rows.
	}
	alias := r.unique("q")
	item := program.Item{Name: names[index], Value: &program.Column{Table: alias, Name: names[index]}}
	return &program.Subquery{Query: &program.Select{Items: []program.Item{item}, From: &program.Derived{Query: q, Alias: alias}}}
}
