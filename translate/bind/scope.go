package bind

import (
	"slices"

	"scd2hive/translate/finding"
	"scd2hive/translate/program"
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
	var names nameList
	names.add(r.query.names()...)
	for _, star := range r.query.stars {
		names.add(star.names()...)
	}
	return names.names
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
		b.checkDeclared(c)
		return field{name: name, typ: c.Type, origin: c}
	}
	if i, ok := r.query.index[name]; ok {
		return r.query.fields[i]
	}
	// The next pass finds the column selected, and so drops this note, unless the star has no room for it.
	b.note(finding.UnresolvedName, "no * of a subquery can be made to give the column %s", name)
	r.query.demand.add(name)
	star, sure := b.starOwner(r.query.stars, name)
	if !sure && b.postpones(guesses) {
		return field{name: name}
	}
	return b.field(star, name, guessed || !sure)
}

func (b *binder) read(r *relation, name string, guessed bool) *program.Column {
	f := b.field(r, name, guessed)
	key := columnRead{program.Column{Table: r.alias, Name: name, Type: f.typ}, f.origin}
	bound := b.columns[key]
	if bound == nil {
		bound = new(key.Column)
		b.columns[key] = bound
	}
	if f.origin != nil && (f.origin.strength != declared || f.typ.IsTemporal()) {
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
		return alias == program.NewRow || alias == program.OldRow || s.sees(func(other *relation) bool { return other.alias == alias })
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

// columnRead is all that tells one read of a column from another.
type columnRead struct {
	program.Column
	origin *column
}
