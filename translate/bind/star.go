package bind

import (
	"cmp"
	"slices"
	"strings"

	"scd2hive/translate/finding"
	"scd2hive/translate/program"
)

// shape is what the reader of a query expects of it. It matters only to a star over an undefined table, which by
// default gives just the columns that are demanded by name.
type shape struct {
	// fixed says that the query must have as many columns as names, which are their likely names.
	fixed bool
	names []string
	// whole says that every column of the table counts.
	whole bool
}

func (s shape) onDemand() bool { return !s.fixed && !s.whole }

// demand is the columns that are read from a block's stars over undefined tables.
type demand struct {
	nameList
	revision revision
}

func (d *demand) add(name string) {
	if !d.has(name) {
		d.nameList.add(name)
		d.revision++
	}
}

func (b *binder) items(q *program.Select, s *scope, want shape) []program.Item {
	s.inItems = true
	defer func() { s.inItems = false }()
	items := make([]program.Item, 0, len(q.Items))
	gap := -1
	for _, item := range q.Items {
		if star, ok := item.Value.(*program.Star); ok {
			items = b.expand(star, s, items, &gap)
			continue
		}
		items = append(items, program.Item{Name: cmp.Or(item.Name, ownName(item.Value)), Value: b.expr(item.Value, s)})
	}
	if gap < 0 {
		return items
	}
	if b.tables.demands[q] == nil {
		b.tables.demands[q] = &demand{}
	}
	b.block.shaped, b.block.demand = true, b.tables.demands[q]
	b.watch(&b.block.demand.revision)
	return slices.Insert(items, gap, b.fill(items, gap, want)...)
}

// ownName is the name that an item has without an alias, if any.
func ownName(value program.Expr) string {
	switch v := value.(type) {
	case *program.Column:
		return v.Name
	case *program.RowID:
		return "rowid"
	}
	return ""
}

// expand appends a star's known columns. It sets gap to the place of the first undefined relation's.
func (b *binder) expand(star *program.Star, s *scope, items []program.Item, gap *int) []program.Item {
	relations, common := s.relations, s.common
	if star.Table != "" {
		r := b.qualifier(s, star.Table)
		if r == nil && len(relations) != 1 {
			return append(items, program.Item{Value: b.refuse(finding.UnresolvedName, "no table or alias is called %s, in %s.*", star.Table, star.Table)})
		}
		if r == nil {
			r = relations[0]
			b.note(finding.MendedName, "no table or alias is called %s; %s.* was read from %s", star.Table, star.Table, r)
		}
		relations, common = []*relation{r}, nil
	}
	items = append(items, common...)
	for _, r := range relations {
		if r.open() {
			b.block.stars = append(b.block.stars, r)
			if *gap < 0 {
				*gap = len(items)
			}
			continue
		}
		for _, name := range r.names() {
			if !hasItem(common, name) {
				items = append(items, program.Item{Name: name, Value: b.read(r, name, false)})
			}
		}
	}
	return items
}

func hasItem(items []program.Item, name string) bool {
	return slices.ContainsFunc(items, func(item program.Item) bool { return item.Name == name })
}

// fill returns the items for which the block's stars over undefined relations stand.
func (b *binder) fill(others []program.Item, gap int, want shape) []program.Item {
	stars := b.block.stars
	names := b.starColumns(others, gap, want)
	var items []program.Item
	for _, name := range names {
		r, sure := b.starOwner(stars, name)
		guessed := !sure || !r.knows(name, false) && !b.block.demand.has(name)
		if guessed && b.postpones(guesses) {
			items = append(items, program.Item{Name: name, Value: b.refuse(finding.UnresolvedName, "the table of column %s is not known", name)})
			continue
		}
		if !sure {
			b.noteGuess(name, r)
		}
		items = append(items, program.Item{Name: name, Value: b.read(r, name, true)})
	}
	if want.whole && slices.ContainsFunc(stars, func(r *relation) bool { return !r.createdHere() }) {
		b.note(finding.GuessedLayout, "%s is not defined; * was read as %s", stars[0], listOrNone(names))
	}
	return items
}

func (r *relation) createdHere() bool { return r.table != nil && r.table.created }

func listOrNone(names []string) string {
	if len(names) == 0 {
		return "no columns"
	}
	return strings.Join(names, ", ")
}

func (b *binder) starColumns(others []program.Item, gap int, want shape) []string {
	stars := b.block.stars
	var taken nameList
	for _, item := range others {
		taken.add(item.Name)
	}
	if len(stars) == 1 && stars[0].createdHere() && !want.onDemand() {
		if layout := b.layout(stars[0].table); want.fixed || !slices.ContainsFunc(layout, taken.has) {
			return layout
		}
	}
	if count := len(want.names) - len(others); want.fixed && count >= 0 {
		names := want.names[gap : gap+count]
		known := stars[0].names()
		if want.whole && len(stars) == 1 && len(known) == count {
			return arrange(known, names, stars[0].table != nil && stars[0].table.listsInOrder(count))
		}
		wanted := listOf(names)
		certain := slices.DeleteFunc(known, func(name string) bool {
			return !b.block.demand.has(name) && (!wanted.has(name) || !stars[0].knows(name, false))
		})
		return arrange(certain, names, false)
	}
	var names nameList
	if want.whole {
		for _, r := range stars {
			names.add(r.names()...)
		}
	}
	names.add(b.block.demand.names...)
	return slices.DeleteFunc(names.names, taken.has)
}

// arrange puts each known column at the place of its namesake among the wanted ones, and the rest in between.
// Columns whose order an insert has listed keep it unless every one has a namesake.
func arrange(known, wanted []string, listed bool) []string {
	rest, placed := slices.DeleteFunc(slices.Clone(known), listOf(wanted).has), listOf(known)
	if listed && len(rest) > 0 {
		return known
	}
	names := slices.Clone(wanted)
	for i, name := range names {
		if !placed.has(name) && len(rest) > 0 {
			names[i], rest = rest[0], rest[1:]
		}
	}
	return names
}

func (b *binder) starOwner(stars []*relation, name string) (owner *relation, sure bool) {
	if i := slices.IndexFunc(stars, func(r *relation) bool { return r.knows(name, false) }); i >= 0 {
		return stars[i], true
	}
	return b.likeliest(stars, name, nil), len(stars) == 1
}
