package bind

import (
	"slices"
	"strings"

	"scd2hive/internal/finding"
	"scd2hive/internal/mapping"
	"scd2hive/internal/program"
)

// scope is the relations that one query block, statement or loop brings into view.
type scope struct {
	outer     *scope
	relations []*relation
	// loop says that the relation is a loop's record, which a bare name never means.
	loop bool
	// common are the columns of JOIN ... USING.
	common []program.Item
	// inItems says that the select list is being bound, and against is what the operand at hand is compared with.
	inItems bool
	against *relation
	// escapes counts the columns that were resolved here from a block further in.
	escapes int
	visits  int
	done    map[program.Expr]program.Expr
}

// relation is a table or a query under an alias.
type relation struct {
	// written is the qualifier that the input uses, and alias the one that the output does.
	written, alias string
	table          *table
	query          *result
}

// field is a column as a relation offers it.
type field struct {
	name   string
	typ    program.Type
	origin *column
}

// open reports whether the relation may have columns that are not known yet.
func (r *relation) open() bool {
	if r.table != nil {
		return r.table.definition.Inferred
	}
	return len(r.query.stars) > 0
}

// knows reports whether the relation has the column, counting guesses if asked.
func (r *relation) knows(name string, orGuesses bool) bool {
	if r.table != nil {
		c := r.table.byName[name]
		return c != nil && (orGuesses || !c.guessed)
	}
	if i, ok := r.query.index[name]; ok {
		origin := r.query.fields[i].origin
		return orGuesses || origin == nil || !origin.guessed
	}
	return slices.ContainsFunc(r.query.stars, func(star *relation) bool { return star.knows(name, orGuesses) })
}

func (r *relation) names() []string {
	if r.table != nil {
		return r.table.names()
	}
	names := r.query.names()
	for _, star := range r.query.stars {
		for _, name := range star.names() {
			names = appendNew(names, name)
		}
	}
	return names
}

func (r *relation) String() string {
	if r.table != nil {
		return r.table.definition.Name.String()
	}
	return "the subquery " + r.alias
}

// field returns a column that the relation has, or that it is open enough to be given.
func (b *binder) field(r *relation, name string, guessed bool) field {
	if r.table != nil {
		c := r.table.add(name, guessed)
		return field{name: name, typ: c.Type, origin: c}
	}
	if i, ok := r.query.index[name]; ok {
		return r.query.fields[i]
	}
	r.query.demand.add(name)
	star, sure := b.starOwner(r.query.stars, name)
	if !sure && b.postpones(guesses) {
		return field{name: name}
	}
	return b.field(star, name, guessed || !sure)
}

func (b *binder) read(r *relation, name string, guessed bool) *program.Column {
	f := b.field(r, name, guessed)
	bound := &program.Column{Table: r.alias, Name: name, Type: f.typ}
	if f.origin != nil && f.origin.strength != declared {
		b.origins[bound] = f.origin
	}
	return bound
}

// enter gives a relation its alias and brings it into view.
func (b *binder) enter(s *scope, r *relation, fallback string) *relation {
	if r.written != "" {
		fallback = r.written
	}
	r.alias = unique(fallback, func(alias string) bool {
		// The recogniser's two rows go by these names.
		return alias == mapping.New || alias == mapping.Old || s.sees(func(other *relation) bool { return other.alias == alias })
	})
	s.relations = append(s.relations, r)
	b.block.aliases = append(b.block.aliases, r.alias)
	return r
}

func (s *scope) sees(matches func(*relation) bool) bool {
	r, _ := s.find(matches)
	return r != nil
}

// find returns the innermost relation that matches, and its scope.
func (s *scope) find(matches func(*relation) bool) (*relation, *scope) {
	for ; s != nil; s = s.outer {
		if i := slices.IndexFunc(s.relations, matches); i >= 0 {
			return s.relations[i], s
		}
	}
	return nil, nil
}

func (s *scope) where(matches func(*relation) bool) []*relation {
	var found []*relation
	for _, r := range s.relations {
		if matches(r) {
			found = append(found, r)
		}
	}
	return found
}

// outerReads totals the escapes of the scopes in view; it grows across a block exactly if the block is correlated.
func (s *scope) outerReads() int {
	total := 0
	for ; s != nil; s = s.outer {
		total += s.escapes
	}
	return total
}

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
		b.learn(b.origins[read], c.Type, compared)
		read.Type = c.Type
	}
	return bound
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
	return b.refuse(finding.UnresolvedName, "%s has no column %s", r, c.Name)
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
		b.note(finding.GuessedColumn, "%s could belong to %d tables; it was read from %s", name, len(possible), r)
	}
	return b.read(r, name, doubtful)
}

// likeliest prefers a relation that is not the other side of a comparison, then one that an earlier guess chose,
// then one whose columns no insert has listed, then one that the step does not write.
func (b *binder) likeliest(relations []*relation, name string, against *relation) *relation {
	score := func(r *relation) int {
		points := 0
		for _, merit := range []bool{r != against, r.knows(name, true), r.table == nil || len(r.table.listed) == 0, r.table != b.target} {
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
