package bind

import (
	"slices"
	"strings"

	"scd2hive/translate/finding"
	"scd2hive/translate/program"
)

// positional names the columns of an insert that lists none, into a table that is not defined.
func (b *binder) positional(w write, items []program.Item, rows *result) []string {
	t := w.table
	if !w.creates && !t.created && b.postpones(boldness(items)) {
		return nil
	}
	var columns []string
	certain := w.creates
	switch {
	case w.creates:
		columns, t.created = rows.names(), len(rows.stars) == 0
		b.layouts[t] = columns
	case t.created && len(b.layout(t)) == len(items):
		columns, certain = b.layout(t), true
	case len(rows.stars) == 0 && t.listsInOrder(len(items)) && b.tables.named[b.step] == nil:
		columns = t.listed
	default:
		columns = b.chosenColumns(t, items, rows)
	}
	for _, name := range columns {
		t.add(name, !w.creates)
	}
	t.list(columns, len(rows.stars) == 0)
	if len(rows.stars) > 0 {
		// What else is read from the table can only have come through the star.
		source, filled := &relation{query: rows}, listOf(columns)
		for _, c := range t.columns {
			if !filled.has(c.Name) {
				b.field(source, c.Name, !w.creates)
			}
		}
	}
	if !certain {
		// This note says all that the star's does.
		b.block.notes = slices.DeleteFunc(b.block.notes, func(n note) bool { return n.code == finding.GuessedLayout && len(rows.stars) > 0 })
		b.note(finding.GuessedLayout, "%s is not defined; the values were taken to fill %s", t.definition.Name, listOrNone(columns))
	}
	return columns
}

func boldness(items []program.Item) phase {
	for _, item := range items {
		if program.Contains(item.Value, func(e program.Expr) bool { _, ok := e.(*program.Column); return ok }) {
			return guesses
		}
	}
	return wildGuesses
}

// chosenColumns matches values to the table's known columns. A choice is made once, since it becomes evidence itself.
func (b *binder) chosenColumns(t *table, items []program.Item, rows *result) []string {
	chosen := b.tables.named[b.step]
	if chosen == nil {
		chosen = map[string]string{}
		b.tables.named[b.step] = chosen
	}
	// The made-up name of an item moves when a star before it grows; its distance from the end does not.
	key := func(i int) string {
		if items[i].Name == program.MadeUpName(i) {
			return program.MadeUpName(len(items) - i)
		}
		return items[i].Name
	}
	columns := make([]string, len(items))
	for i := range items {
		columns[i] = chosen[key(i)]
	}
	taken := listOf(columns)
	choose := func(i int, name string) {
		columns[i] = name
		taken.add(name)
	}
	for i, item := range items {
		if columns[i] == "" && t.byName[item.Name] != nil && !taken.has(item.Name) {
			choose(i, item.Name)
		}
	}
	free := slices.DeleteFunc(slices.Clone(t.columns), func(c *column) bool { return taken.has(c.Name) })
	for _, fits := range b.clues(len(rows.stars) > 0) {
		for i, item := range items {
			if columns[i] != "" {
				continue
			}
			if at := slices.IndexFunc(free, func(c *column) bool { return fits(item, c) }); at >= 0 {
				choose(i, free[at].Name)
				free = slices.Delete(free, at, at+1)
			}
		}
	}
	for i, item := range items {
		if columns[i] == "" {
			choose(i, unique(item.Name, taken.has))
		}
		chosen[key(i)] = columns[i]
	}
	return columns
}

// clues are the signs that a value belongs in a column of another name, best first.
func (b *binder) clues(starred bool) []func(program.Item, *column) bool {
	computed := func(item program.Item) bool { return ownName(item.Value) == "" }
	return []func(program.Item, *column) bool{
		func(item program.Item, c *column) bool { return slices.Contains(c.partners, ownName(item.Value)) },
		func(item program.Item, c *column) bool {
			return program.IndexExpr(c.constants, item.Value) >= 0
		},
		func(item program.Item, c *column) bool {
			return c.updated && c.Type.IsTemporal() && isConstant(item.Value) && b.types.Of(item.Value).Kind != program.NumberType && !isShortText(item.Value)
		},
		func(item program.Item, c *column) bool {
			return !computed(item) && slices.Contains(c.suppliers, ownName(item.Value))
		},
		func(item program.Item, c *column) bool {
			return !computed(item) && len(c.Name) > 2 && (strings.HasSuffix(item.Name, "_"+c.Name) || strings.HasSuffix(c.Name, "_"+item.Name))
		},
		func(item program.Item, c *column) bool {
			_, generated := item.Value.(*program.NextValue)
			return generated && !starred && !c.updated && (c.Type.Kind == program.UnknownType || c.Type.IsNumeric()) && onlyMeetsItself(c)
		},
		func(item program.Item, c *column) bool {
			return computed(item) && c.Type.Kind != program.UnknownType && c.Type.Family() == b.types.Of(item.Value).Family() &&
				(!starred || len(c.partners) == 0)
		},
		func(item program.Item, c *column) bool {
			return computed(item) && c.Type.Kind == program.UnknownType && !starred && len(c.partners) == 0
		},
	}
}

// onlyMeetsItself reports whether a column is compared, but with no column of another name, as a surrogate key is.
func onlyMeetsItself(c *column) bool {
	return len(c.partners) > 0 && !slices.ContainsFunc(c.partners, func(partner string) bool { return partner != c.Name })
}

func isConstant(e program.Expr) bool {
	return !program.Contains(e, func(e program.Expr) bool {
		switch e.(type) {
		case *program.Literal, *program.Call, *program.Cast, *program.Operation:
			return false
		}
		return true
	})
}

// isShortText reports whether e is text that is too short to be a date.
func isShortText(e program.Expr) bool {
	literal, ok := e.(*program.Literal)
	return ok && literal.Kind == program.TextLiteral && len(literal.Text) < len("99991231")
}
