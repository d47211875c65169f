package bind

import (
	"slices"
	"strings"

	"scd2hive/translate/finding"
	"scd2hive/translate/program"
)

// qualifier finds the relation that an alias, a table name or OWNER.TABLE stands for.
func (b *binder) qualifier(s *scope, name string) *relation {
	name = name[strings.LastIndexByte(name, '.')+1:]
	r, home := s.find(func(r *relation) bool { return r.written == name })
	if r == nil {
		if r, home = s.find(func(r *relation) bool { return r.table != nil && r.table.definition.Name.Name == name }); r == nil {
			return nil
		}
		b.note(finding.MendedName, "%s has the alias %s, so its name cannot qualify a column; the alias was used", name, r.written)
	}
	home.escapes++
	return r
}

func (b *binder) column(c *program.Column, s *scope) program.Expr {
	bound := b.resolve(c, s)
	if read, ok := bound.(*program.Column); ok && c.Type.Kind != program.UnknownType {
		// The reader knows better: a DataStage link declares the type as which it reads a column.
		if to, converts := fetchedAs(read.Type, c.Type); converts && b.isDefinedSource(read, s) {
			return &program.Cast{Dialect: program.DataStage, Value: read, To: to}
		}
		b.learn(b.origins[read], c.Type, compared)
		read.Type = c.Type
	}
	return bound
}

// isDefinedSource reports whether a column has a declared type, in a table that the input only reads.
func (b *binder) isDefinedSource(read *program.Column, s *scope) bool {
	r, _ := s.find(func(r *relation) bool { return r.alias == read.Table })
	if r == nil || !r.knows(read.Name, false) {
		return false
	}
	origin := b.field(r, read.Name, false).origin
	return origin != nil && origin.strength == declared && !origin.table.written
}

// fetchedAs returns the conversion of a column that a link declares otherwise than its table. A bare NUMBER that is
// read as a whole one is taken to be whole, and a timestamp of no precision has whole seconds.
func fetchedAs(column, link program.Type) (to program.Type, converts bool) {
	switch {
	case column.Kind == program.UnknownType:
		return link, false
	case column.IsNumeric() && link.IsNumeric():
		return link, program.Converts(column, link) && (column.Precision > 0 || link.Scale > 0 || column.Kind == program.FloatType)
	case column.Kind == program.TimestampType && link == program.Type{Kind: program.TimestampType}:
		return program.Type{Kind: program.DateType}, true
	case link.IsPadded():
		return link, column.Kind != program.CharType
	case link.IsText():
		return program.Type{Kind: program.TextType}, !column.IsText() || column.IsPadded()
	}
	return link, program.Converts(column, link)
}

func (b *binder) resolve(c *program.Column, s *scope) program.Expr {
	if c.Table == "" {
		return b.bare(c.Name, s)
	}
	r := b.qualifier(s, c.Table)
	switch {
	case r == nil:
		return b.strayAlias(c, s)
	case r.open() || r.knows(c.Name, true):
		return b.read(r, c.Name, false)
	}
	if name, ok := misspelling(c.Name, r.names()); ok {
		b.note(finding.MendedName, "%s has no column %s; %s was used", r, c.Name, name)
		return b.read(r, name, false)
	}
	if b.supply(r, c.Name) || b.outgrown(r, c.Name) {
		return b.read(r, c.Name, false)
	}
	return b.refuse(finding.UnresolvedName, "%s has no column %s", r, c.Name)
}

// outgrown adds a column to the definition of a table that is only read. If the input wrote the table, it would write the column.
func (b *binder) outgrown(r *relation, name string) bool {
	if r.table == nil || r.table.written || b.postpones(guesses) {
		return false
	}
	r.table.outgrow(name)
	return true
}

// supply adds a column that a subquery forgot to select, if just one of its sources has it.
func (b *binder) supply(r *relation, name string) bool {
	if r.query == nil {
		return false
	}
	block, ok := r.query.query.(*program.Select)
	if !ok || block.Distinct || block.Aggregates() {
		return false
	}
	holders := slices.DeleteFunc(slices.Clone(r.query.from), func(source *relation) bool { return !source.knows(name, false) })
	if len(holders) != 1 {
		return false
	}
	b.note(finding.MendedName, "%s does not select %s; that of %s was used", r, name, holders[0])
	block.Items = append(block.Items, program.Item{Name: name, Value: b.read(holders[0], name, false)})
	r.query.index[name], r.query.fields = len(r.query.fields), append(r.query.fields, b.field(holders[0], name, false))
	return true
}

// strayAlias resolves a column whose qualifier names nothing, if only one relation can be meant.
func (b *binder) strayAlias(c *program.Column, s *scope) program.Expr {
	var known, possible []*relation
	for at := s; at != nil; at = at.outer {
		at.escapes++
		known = append(known, at.where(func(r *relation) bool { return r != s.against && r.knows(c.Name, false) })...)
		possible = append(possible, at.where(func(r *relation) bool { return r != s.against && r.open() })...)
	}
	if len(known) == 0 && !b.postpones(guesses) {
		known = possible
	}
	if len(known) != 1 {
		return b.refuse(finding.UnresolvedName, "no table or alias is called %s, in %s.%s", c.Table, c.Table, c.Name)
	}
	b.note(finding.MendedName, "no table or alias is called %s; %s.%s was read from %s", c.Table, c.Table, c.Name, known[0])
	return b.read(known[0], c.Name, true)
}

// bare resolves a column that has no qualifier.
func (b *binder) bare(name string, s *scope) program.Expr {
	// possible are the innermost relations that may have the column unknown to us; rivals counts those further out.
	var possible []*relation
	var home *scope
	rivals := 0
	for at := s; at != nil; at = at.outer {
		if at.loop {
			continue
		}
		if i := slices.IndexFunc(at.common, func(item program.Item) bool { return item.Name == name }); i >= 0 && home == nil {
			at.escapes++
			return at.common[i].Value
		}
		if known := at.where(func(r *relation) bool { return r.knows(name, false) }); len(known) > 0 {
			if home == nil {
				at.escapes++
				return b.firstOf(known, name, s)
			}
			return b.innerOrOuter(name, s, home, possible, at, known[0])
		}
		if open := at.where((*relation).open); home == nil && len(open) > 0 {
			possible, home = open, at
		} else {
			rivals += len(open)
		}
	}
	if home == nil {
		return b.missing(name, s)
	}
	return b.among(possible, home, name, s, rivals > 0 && !s.pointsInward(home))
}

// pointsInward reports whether the place of a bare column shows that it belongs to the scope's own tables.
func (s *scope) pointsInward(home *scope) bool {
	return s == home && (s.inItems || s.against != nil && !slices.Contains(home.relations, s.against))
}

func (b *binder) firstOf(known []*relation, name string, s *scope) program.Expr {
	r := known[0]
	if len(known) > 1 {
		r = b.likeliest(known, name, s.against)
		b.note(finding.MendedName, "both %s and %s have a column %s; that of %s was used", known[0], known[1], name, r)
	}
	return b.read(r, name, false)
}

// innerOrOuter decides between an undefined table of a subquery and an outer one that is known to have the column.
func (b *binder) innerOrOuter(name string, s, home *scope, possible []*relation, outer *scope, known *relation) program.Expr {
	if s.pointsInward(home) {
		return b.among(possible, home, name, s, false)
	}
	if b.postpones(guesses) {
		return b.refuse(finding.UnresolvedName, "the table of column %s is not known", name)
	}
	if len(possible) == 1 && possible[0] == s.against {
		outer.escapes++
		b.note(finding.GuessedColumn, "%s was read from %s, taking it that %s has no such column", name, known, possible[0])
		return b.read(known, name, false)
	}
	b.note(finding.GuessedColumn, "%s was read from the subquery's own table, not from %s", name, known)
	return b.among(possible, home, name, s, true)
}

// among reads a column from one of a scope's undefined relations.
func (b *binder) among(possible []*relation, home *scope, name string, s *scope, doubtful bool) program.Expr {
	doubtful = doubtful || len(possible) > 1
	if doubtful && b.postpones(guesses) {
		return b.refuse(finding.UnresolvedName, "the table of column %s is not known", name)
	}
	home.escapes++
	r := b.likeliest(possible, name, s.against)
	if len(possible) > 1 {
		b.noteGuess(name, r)
	}
	return b.read(r, name, doubtful)
}

// likeliest prefers a relation that is not the other side of a comparison, then one that an earlier guess chose,
// then one whose columns no insert has listed, then one named like the column, then one that the step does not write.
func (b *binder) likeliest(relations []*relation, name string, against *relation) *relation {
	score := func(r *relation) int {
		points := 0
		word, _, _ := strings.Cut(name, "_")
		unlisted, akin := r.table == nil || len(r.table.listed) == 0, r.table != nil && strings.Contains(r.table.definition.Name.Name, "_"+word)
		for _, merit := range []bool{r != against, r.knows(name, true), unlisted, akin, r.table != b.target} {
			points *= 2
			if merit {
				points++
			}
		}
		return points
	}
	return slices.MaxFunc(relations, func(x, y *relation) int { return score(x) - score(y) })
}

func (b *binder) missing(name string, s *scope) program.Expr {
	for at := s; at != nil; at = at.outer {
		for _, r := range at.relations {
			if meant, ok := misspelling(name, r.names()); ok && !at.loop {
				at.escapes++
				b.note(finding.MendedName, "%s has no column %s; %s was used", r, name, meant)
				return b.read(r, meant, false)
			}
		}
	}
	if s.outer == nil && len(s.relations) == 1 && b.outgrown(s.relations[0], name) {
		return b.read(s.relations[0], name, false)
	}
	return b.refuse(finding.UnresolvedName, "no table in the statement has a column %s", name)
}

// misspelling returns the only name that is one slip of the hand away. Names that differ in a digit, and short ones,
// are too often different columns.
func misspelling(name string, names []string) (string, bool) {
	const shortest = 5
	var near []string
	for _, candidate := range names {
		if len(name) >= shortest && oneSlipApart(name, candidate) {
			near = append(near, candidate)
		}
	}
	if len(near) != 1 {
		return "", false
	}
	return near[0], true
}

func oneSlipApart(a, b string) bool {
	for a != "" && b != "" && a[0] == b[0] {
		a, b = a[1:], b[1:]
	}
	for a != "" && b != "" && a[len(a)-1] == b[len(b)-1] {
		a, b = a[:len(a)-1], b[:len(b)-1]
	}
	swapped := len(a) == 2 && len(b) == 2 && a[0] == b[1] && a[1] == b[0]
	return (swapped || len(a) <= 1 && len(b) <= 1) && !strings.ContainsAny(a+b, "0123456789")
}
