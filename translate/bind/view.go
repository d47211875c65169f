package bind

import (
	"cmp"
	"slices"

	"scd2hive/translate/finding"
	"scd2hive/translate/program"
)

// Limits on inlining: how deep views may nest, and how many query blocks one may unfold into.
const (
	maxViewDepth  = 64
	maxViewBlocks = 2000
)

// inline returns a view as a relation, or nil with a blocking note.
func (b *binder) inline(view *program.View, scan *program.Scan, s *scope) program.Relation {
	if slices.Contains(b.inlining, view) {
		b.note(finding.Unsupported, "the view %s is defined in terms of itself", view.Name)
		return nil
	}
	if len(b.inlining) >= maxViewDepth {
		b.note(finding.LimitExceeded, "views are nested more than %d deep", maxViewDepth)
		return nil
	}
	if b.tables.disputed[view] {
		b.note(finding.ConflictingDefinitions, "the view %s is defined in more than one way; the definition at %s was used throughout", view.Name, view.Place)
	}
	b.inlining = append(b.inlining, view)
	defer func() { b.inlining = b.inlining[:len(b.inlining)-1] }()

	// A view sees no column of the query that uses it, but must still keep clear of its aliases.
	hidden := &scope{loop: true}
	for at := s.outer; at != nil; at = at.outer {
		for _, r := range at.relations {
			hidden.relations = append(hidden.relations, &relation{alias: r.alias, query: &result{}})
		}
	}
	inner := b.query(view.Query, hidden, shape{fixed: len(view.Columns) > 0, whole: len(view.Columns) > 0, names: view.Columns})
	if inner.size > maxViewBlocks {
		b.note(finding.LimitExceeded, "a view unfolds into more than %d queries", maxViewBlocks)
		return nil
	}
	if len(view.Columns) > 0 {
		inner = b.renamed(inner, view)
	}
	r := b.enter(s, &relation{written: cmp.Or(scan.Alias, scan.Table.Name), query: inner}, "")
	return &program.Derived{Query: inner.query, Alias: r.alias}
}

func (b *binder) renamed(inner *result, view *program.View) *result {
	if len(view.Columns) != len(inner.fields) {
		b.note(finding.ColumnCount, "the view %s names %d columns, and its query has %d", view.Name, len(view.Columns), len(inner.fields))
		return inner
	}
	r := &result{query: renameItems(inner.query, view.Columns), fields: slices.Clone(inner.fields), index: map[string]int{}}
	for i, name := range view.Columns {
		r.fields[i].name, r.index[name] = name, i
	}
	return r
}

func renameItems(query program.Query, names []string) program.Query {
	if set, ok := query.(*program.SetOp); ok {
		return &program.SetOp{Kind: set.Kind, Left: renameItems(set.Left, names), Right: set.Right}
	}
	block := *query.(*program.Select)
	block.Items = slices.Clone(block.Items)
	for i, name := range names {
		block.Items[i].Name = name
	}
	return &block
}

// written returns the table that a write reaches, through any views that are just other names for it, and the columns
// to which they narrow it. If it stops at a view that does more, it returns that too.
func (b *binder) written(name program.TableName) (t *table, columns []string, view *program.View) {
	for range maxViewDepth {
		if view = b.tables.views[b.tables.name(name)]; view == nil {
			break
		}
		base, listed, ok := passesThrough(view)
		if !ok {
			break
		}
		if name = base; columns == nil {
			columns = listed
		}
	}
	return b.table(name), columns, view
}

func passesThrough(view *program.View) (base program.TableName, columns []string, ok bool) {
	block, ok := view.Query.(*program.Select)
	if !ok || block.Distinct || block.Where != nil || block.Limit != nil || block.Aggregates() {
		return base, nil, false
	}
	scan, ok := block.From.(*program.Scan)
	if !ok {
		return base, nil, false
	}
	if _, star := block.Items[0].Value.(*program.Star); star && len(block.Items) == 1 {
		return scan.Table, nil, len(view.Columns) == 0
	}
	for _, item := range block.Items {
		c, plain := item.Value.(*program.Column)
		if !plain || cmp.Or(item.Name, c.Name) != c.Name {
			return base, nil, false
		}
		columns = append(columns, c.Name)
	}
	return scan.Table, columns, len(view.Columns) == 0 || slices.Equal(view.Columns, columns)
}

// beneath returns the bare names of all that a view reads.
func (b *binder) beneath(view *program.View, names []string) []string {
	for _, name := range scansOf(view.Query) {
		if slices.Contains(names, name.Name) {
			continue
		}
		names = append(names, name.Name)
		if inner := b.tables.views[b.tables.name(name)]; inner != nil {
			names = b.beneath(inner, names)
		}
	}
	return names
}
