package hql

import (
	"slices"
	"strings"
)

// compact is one of the scripts' own queries, printed in filled lines. What stands for the user's SQL is not, and
// keeps a column to a line.
type compact struct{ query Relation }

// spread is a user's query inside a compact one.
type spread struct{ query Relation }

const (
	// compactSlack is how much longer than others a compact query's lines may be.
	compactSlack = 22
	// shortItem is the longest entry of a select list that may share its line.
	shortItem = 90
	// fillMark is the alias of a call or a chain of conditions that is printed in filled lines.
	fillMark = "fill"
)

// filled makes the operands of a call, an AND or an OR share lines.
func filled(e Expr) Expr {
	if e.IsZero() || e.kind != callNode && e.kind != infixNode {
		return e
	}
	marked := *e.node
	marked.alias = fillMark
	return Expr{&marked}
}

func (p *printer) fill(e Expr) {
	defer p.deeper(2)()
	if e.kind == callNode {
		p.token(e.text + "(")
		defer p.token(")")
	}
	for i, arg := range e.args {
		switch {
		case i == 0:
		case e.kind == callNode:
			p.write(",")
			p.separate(p.fits(1 + arg.size))
		default:
			p.separate(p.fits(len(e.text) + 2 + arg.size))
			p.token(e.text + " ")
		}
		p.operand(e, i)
	}
}

func (s spread) print(p *printer) {
	defer func(slack int) { p.slack = slack }(p.slack)
	p.slack = 0
	s.query.print(p)
}

func (c compact) print(p *printer) {
	defer func(slack int) { p.slack = slack }(p.slack)
	p.slack = compactSlack
	switch query := c.query.(type) {
	case *Select:
		p.compactSelect(query)
	case UnionAll:
		fits := p.fits(lineSize(query))
		for i, part := range query {
			if i > 0 {
				p.separate(fits)
				p.write("union all ")
			}
			compact{part}.print(p)
		}
	case With:
		if p.column > p.indent {
			p.newline()
		}
		for i, cte := range query.CTEs {
			if i > 0 {
				p.write(",")
				p.newline()
			}
			if p.comment(cte.Heading); i == 0 {
				p.write("with ")
			}
			p.write(Identifier(cte.Name) + " as ")
			p.compactSubquery(cte.Body, len(","))
		}
		if len(query.CTEs) > 0 {
			p.newline()
		}
		compact{query.Body}.print(p)
	case headed:
		p.write(query.head)
		p.separate(p.fits(1 + lineSize(query.query)))
		compact{query.query}.print(p)
	default:
		query.print(p)
	}
}

// compactSubquery begins on the line of its bracket, and leaves room for what follows it on its last.
func (p *printer) compactSubquery(query Relation, room int) {
	p.write("(")
	if !p.fits(lineSize(query) + 1 + room) {
		defer p.deeper(2)()
	}
	compact{query}.print(p)
	p.token(")")
}

func (p *printer) compactSelect(s *Select) {
	// A clause joins the line before it only if the last one has taken no more than that.
	line := p.lineStart
	clause := func(size int) { p.separate(p.lineStart == line && p.fits(1+size)) }
	p.compactItems(s)
	for i, f := range s.From {
		if i == 0 && len(s.From) == 1 {
			p.separate(p.fits(1 + fromSize(f) + tailSize(s)))
		} else {
			clause(min(fromSize(f), maxSize) + restSize(s.From[i+1:]))
		}
		line = p.lineStart
		p.compactFrom(f, i == 0)
	}
	for _, c := range s.clauses() {
		clause(c.size())
		line = p.lineStart
		p.write(c.keyword)
		p.list(c.values)
	}
}

func (p *printer) compactItems(s *Select) {
	keyword := "select "
	if s.Distinct {
		keyword = "select distinct "
	}
	p.write(keyword)
	defer p.deeper(len("select "))()
	fits := p.fits(itemsSize(s.Items))
	for i, it := range s.Items {
		if i > 0 {
			p.write(",")
			isFilled := it.Value.kind == callNode && it.Value.alias == fillMark
			p.separate(fits || it.size() <= shortItem && p.fits(1+it.size()) || isFilled && p.fits(shortItem))
		}
		if p.expr(it.Value); it.needsName() {
			p.token(" as " + Identifier(it.Name))
		}
	}
}

func (p *printer) compactFrom(f From, first bool) {
	switch f.Relation.(type) {
	case Table, LateralView, spread:
		p.from(f, first)
		return
	}
	p.write(f.keyword(first))
	p.compactSubquery(f.Relation, 1+len(f.Alias))
	p.aliasAndCondition(f)
}

// clause is what follows FROM.
type clause struct {
	keyword string
	values  []Expr
}

func (s *Select) clauses() []clause {
	var present []clause
	add := func(keyword string, values ...Expr) {
		if len(values) > 0 && !values[0].IsZero() {
			present = append(present, clause{keyword, slices.Clone(values)})
		}
	}
	add("where ", s.Where)
	add("group by ", s.GroupBy...)
	add("having ", s.Having)
	if add("order by ", s.OrderBy...); s.Limit > 0 {
		add("limit ", integer(s.Limit))
	}
	return present
}

func (c clause) size() int { return len(c.keyword) + total(c.values, Expr.Size, ", ") - len(", ") }

func (it Item) size() int {
	if it.needsName() {
		return it.Value.Size() + len(" as ") + width(Identifier(it.Name))
	}
	return it.Value.Size()
}

func total[T any](parts []T, size func(T) int, separator string) int {
	sum := 0
	for _, part := range parts {
		if sum += size(part) + len(separator); sum > 2*MaxLineWidth {
			return maxSize // It only matters that this fits on no line.
		}
	}
	return sum
}

func itemsSize(items []Item) int { return total(items, Item.size, ", ") - len(", ") }

func restSize(list []From) int { return total(list, fromSize, " ") }

func tailSize(s *Select) int { return total(s.clauses(), clause.size, " ") }

func fromSize(f From) int {
	size := len("cross join ") + lineSize(f.Relation) + len("() ") + len(f.Alias)
	if !f.On.IsZero() {
		size += len(strings.TrimPrefix(f.keyword(false), "join ")) + f.On.size
	}
	return min(size, maxSize)
}

// lineSize is about the length of a query on one line, and never less.
func lineSize(query Relation) int {
	switch query := query.(type) {
	case Table:
		return len(query.String()) - len("()")
	case LateralView:
		return query.Function.size + total(query.Columns, width, " as ")
	case UnionAll:
		return total(query, lineSize, " union all ") - len(" union all ")
	case *Select:
		size := len("select ") + itemsSize(query.Items) + restSize(query.From) + tailSize(query)
		if query.Distinct {
			size += len("distinct ")
		}
		return min(size-min(len(query.From), 1)*(len("cross join")-len("from")), maxSize)
	}
	return maxSize
}
