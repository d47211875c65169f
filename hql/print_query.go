package hql

import (
	"slices"
	"strings"
)

// alignedWidth is the longest expression after which the names of a select list are still lined up.
const alignedWidth = 64

// Print writes a query, with no closing semicolon. Its text may begin with a comment line.
func Print(query Relation) string {
	return printed(withoutAntiJoins(query).print)
}

// statement writes a query after the words that it completes.
func statement(head string, query Relation) string {
	return printed(func(p *printer) {
		if head != "" {
			p.write(head)
			p.newline()
		}
		withoutAntiJoins(query).print(p)
		p.write(";")
	})
}

// insertOverwrite replaces a table's rows. Hive wants WITH before INSERT.
func insertOverwrite(table Table, query Relation) string {
	return insert("insert overwrite table "+table.String(), query)
}

func insert(head string, query Relation) string {
	if with, ok := query.(With); ok {
		return statement("", With{with.CTEs, headed{head, with.Body}})
	}
	return statement(head, query)
}

// headed is a query under a line of its own.
type headed struct {
	head  string
	query Relation
}

func (h headed) print(p *printer) {
	p.write(h.head)
	p.newline()
	h.query.print(p)
}

func (t Table) print(p *printer) { p.token(t.String()) }

func (q VerbatimQuery) print(p *printer) { p.write(strings.TrimSpace(string(q))) }

func (u UnionAll) print(p *printer) {
	for i, query := range u {
		if i > 0 {
			p.newline()
			p.write("union all")
			p.newline()
		}
		query.print(p)
	}
}

func (w With) print(p *printer) {
	for i, c := range w.CTEs {
		if i == 0 {
			p.write("with")
		} else {
			p.write(",")
		}
		p.newline()
		c.print(p)
	}
	if len(w.CTEs) > 0 {
		p.newline()
	}
	w.Body.print(p)
}

func (c CTE) print(p *printer) {
	p.comment(c.Heading)
	p.write(Identifier(c.Name) + " as ")
	p.subquery(c.Body, false)
}

func (v LateralView) print(p *printer) {
	p.write("lateral view ")
	p.expr(v.Function)
}

func (p *printer) subquery(query Relation, short bool) {
	if p.write("("); short {
		query.print(p)
	} else {
		p.indent += 2
		p.newline()
		query.print(p)
		p.indent -= 2
		p.newline()
	}
	p.write(")")
}

// size is no less than the length of a block on one line. One that reads more than a table never fits on one.
func (s *Select) size() int {
	size := len("select distinct")
	for _, item := range s.Items {
		size += min(item.Value.Size(), lineWidth) + len(" as ``,") + width(item.Name)
	}
	for _, f := range s.From {
		table, isTable := f.Relation.(Table)
		if size += len(" from  ``") + len(table.String()) + len(f.Alias); !isTable || len(s.From) > 1 {
			return maxSize
		}
	}
	if len(s.GroupBy)+len(s.OrderBy) > 0 || !s.Having.IsZero() {
		return maxSize
	}
	return size + len(" where ") + s.Where.Size() + min(s.Limit, 1)*len(" limit 100")
}

func (s *Select) print(p *printer) {
	short := p.fits(s.size())
	if s.Distinct {
		p.items("select distinct ", s.Items, short)
	} else {
		p.items("select ", s.Items, short)
	}
	for i, f := range s.From {
		p.separate(short)
		p.from(f, i == 0)
	}
	for _, c := range s.clauses() {
		p.separate(short)
		p.write(c.keyword)
		p.list(c.values)
	}
}

func (it Item) needsName() bool {
	return it.Name != "" && (it.Value.kind != columnNode || it.Value.text != it.Name)
}

// items lines the names up, and puts as many plain columns on a line as fit.
func (p *printer) items(keyword string, items []Item, short bool) {
	p.write(keyword)
	defer p.deeper(len(keyword))()
	nameColumn := 0
	for _, it := range items {
		if it.needsName() && it.Value.size <= alignedWidth && !short {
			nameColumn = max(nameColumn, p.column+it.Value.size)
		}
	}
	isPlain := func(it Item) bool { return !it.needsName() && (len(it.Value.args) == 0 || it.Name == "") }
	for i, it := range items {
		if i > 0 {
			p.write(",")
			p.separate(short || isPlain(items[i-1]) && isPlain(it) && p.fits(1+it.Value.size))
		}
		if p.expr(it.Value); it.needsName() {
			p.pad(nameColumn)
			p.token(" as " + Identifier(it.Name))
		}
	}
}

var joinWords = [...]string{InnerJoin: "join ", LeftJoin: "left join ", RightJoin: "right join ", FullJoin: "full outer join "}

func (f From) keyword(first bool) string {
	switch {
	case first:
		return "from "
	case f.On.IsZero() && f.Join == InnerJoin:
		return "cross join "
	}
	return joinWords[f.Join]
}

func (p *printer) from(f From, first bool) {
	if view, ok := f.Relation.(LateralView); ok {
		view.print(p)
		p.token(" " + Identifier(f.Alias) + " as " + strings.Join(mapped(view.Columns, Identifier), ", "))
		return
	}
	p.write(f.keyword(first))
	if table, ok := f.Relation.(Table); ok {
		table.print(p)
	} else {
		s, isBlock := f.Relation.(*Select)
		p.subquery(f.Relation, isBlock && p.fits(s.size()+len("() alias")))
	}
	p.aliasAndCondition(f)
}

func (p *printer) aliasAndCondition(f From) {
	if f.Alias != "" {
		p.token(" " + Identifier(f.Alias))
	}
	if !f.On.IsZero() {
		defer p.deeper(2)()
		p.separate(p.fits(len(" on ") + f.On.size))
		p.write("on ")
		p.expr(f.On)
	}
}

// definitions writes the columns of CREATE TABLE.
func (p *printer) definitions(columns []Column) {
	widest := slices.Max(append(mapped(columns, func(c Column) int { return width(Identifier(c.Name)) }), 0))
	p.write("(")
	p.indent += 2
	for i, c := range columns {
		if i > 0 {
			p.write(",")
		}
		p.newline()
		p.write(Identifier(c.Name))
		p.pad(p.indent + widest)
		if p.write(" " + c.Type); c.Comment != "" {
			p.write(" comment ")
			p.expr(Text(shortened(c.Comment)))
		}
	}
	p.indent -= 2
	p.newline()
	p.write(")")
}
