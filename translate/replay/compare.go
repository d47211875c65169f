package replay

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"scd2hive/translate/program"
	"scd2hive/translate/replay/interp"
	"scd2hive/translate/replay/value"
	"scd2hive/translate/scd2/mapping"
)

// comparer compares two versions of the target.
type comparer struct {
	table *program.Table
	// values are the columns that must be equal, keys and start first. In generated ones, only the pattern must be:
	// which rows share a number.
	values, generated []int
}

func newComparer(table *program.Table, mappings []*mapping.Mapping) *comparer {
	c := &comparer{table: table}
	rank := map[int]int{}
	for i, def := range table.Columns {
		var stamp, generated bool
		for _, m := range mappings {
			if column := m.Column(def.Name); column != nil {
				stamp = stamp || column.Role == mapping.Audit && onlyStamped(m, def.Name)
				generated = generated || isGenerated(m, column)
				rank[i] = max(rank[i], map[mapping.Role]int{mapping.BusinessKey: 2, mapping.ValidFrom: 1}[column.Role])
			}
		}
		if generated {
			c.generated = append(c.generated, i)
		} else if !stamp {
			c.values = append(c.values, i)
		}
	}
	slices.SortStableFunc(c.values, func(a, b int) int { return cmp.Compare(rank[b], rank[a]) })
	return c
}

// onlyStamped keeps a column that holds data, or a fixed date such as an open end, from passing as an audit stamp.
func onlyStamped(m *mapping.Mapping, column string) bool {
	return !slices.ContainsFunc([][]program.Assignment{m.NewKey, m.NewVersion, m.Close}, func(list []program.Assignment) bool {
		literal, fixed := mapping.Value(list, column).(*program.Literal)
		return readsSource(mapping.Value(list, column)) || fixed && (literal.Kind == program.DateLiteral || literal.Kind == program.TimestampLiteral)
	})
}

func isGenerated(m *mapping.Mapping, column *mapping.Column) bool {
	// A column may point at the version before by its generated key.
	if old, ok := mapping.Value(m.NewVersion, column.Name).(*program.Column); ok && old.Table == mapping.Old && old.Name == m.SurrogateKey {
		return true
	}
	return column.Role == mapping.Generated || program.Contains(mapping.Value(m.NewKey, column.Name), func(e program.Expr) bool {
		_, next := e.(*program.NextValue)
		return next
	})
}

// order compares values. Blanks at the end of a CHAR are padding.
func order(a, b value.Value) int {
	if a == b {
		return 0
	}
	if a.Kind() == value.CharKind && b.IsText() || b.Kind() == value.CharKind && a.IsText() {
		a, b = value.Char(a.Text()), value.Char(b.Text())
	}
	return value.Order(a, b)
}

func (c *comparer) compareRows(a, b interp.Row) int {
	for _, i := range c.values {
		if result := order(a[i], b[i]); result != 0 {
			return result
		}
	}
	return 0
}

func (c *comparer) sorted(rows []interp.Row) []interp.Row {
	rows = slices.Clone(rows)
	slices.SortStableFunc(rows, c.compareRows)
	return rows
}

// firstWith returns the first row that shares a generated number with the given one.
func firstWith(rows []interp.Row, at, column int) int {
	return slices.IndexFunc(rows, func(row interp.Row) bool { return value.Same(row[column], rows[at][column]) })
}

// difference returns the first cell in which two sorted tables differ, or nil.
func (c *comparer) difference(legacy, ours []interp.Row) *Cell {
	if !slices.EqualFunc(legacy, ours, func(a, b interp.Row) bool { return c.compareRows(a, b) == 0 }) {
		return c.locate(legacy, ours)
	}
	for _, column := range c.generated {
		for i := range legacy {
			if firstWith(legacy, i, column) != firstWith(ours, i, column) {
				return &Cell{LegacyRow: i, OurRow: i, Column: c.table.Columns[column].Name}
			}
		}
	}
	return nil
}

func (c *comparer) locate(legacy, ours []interp.Row) *Cell {
	onlyLegacy, onlyOurs := c.unmatched(legacy, ours), c.unmatched(ours, legacy)
	switch {
	case len(onlyLegacy) > len(onlyOurs):
		return &Cell{LegacyRow: onlyLegacy[len(onlyLegacy)-1], OurRow: -1}
	case len(onlyLegacy) < len(onlyOurs):
		return &Cell{LegacyRow: -1, OurRow: onlyOurs[len(onlyOurs)-1]}
	}
	cell := &Cell{}
	if len(onlyLegacy) > 0 {
		cell.LegacyRow, cell.OurRow = onlyLegacy[0], onlyOurs[0]
	}
	if at := slices.IndexFunc(c.values, func(i int) bool { return order(legacy[cell.LegacyRow][i], ours[cell.OurRow][i]) != 0 }); at >= 0 {
		cell.Column = c.table.Columns[c.values[at]].Name
	}
	return cell
}

// unmatched returns the positions of the rows that others lacks.
func (c *comparer) unmatched(rows, others []interp.Row) []int {
	var positions []int
	others = slices.Clone(others)
	for i, row := range rows {
		if at := slices.IndexFunc(others, func(other interp.Row) bool { return c.compareRows(row, other) == 0 }); at >= 0 {
			others = slices.Delete(others, at, at+1)
		} else {
			positions = append(positions, i)
		}
	}
	return positions
}

// show spells the compared columns of sorted rows, in the table's order. Generated numbers appear as #1, #2 and so on.
func (c *comparer) show(rows []interp.Row) Rows {
	columns := slices.Sorted(slices.Values(slices.Concat(c.values, c.generated)))
	shown := show(c.table, columns, rows)
	for at, column := range columns {
		for i := range rows {
			if slices.Contains(c.generated, column) && !rows[i][column].IsNull() {
				shown.Rows[i][at] = "#" + strconv.Itoa(firstWith(rows, i, column)+1)
			}
		}
	}
	return shown
}

func show(table *program.Table, columns []int, rows []interp.Row) Rows {
	shown := Rows{Table: table.Name.String(), Columns: []string{}, Rows: make([][]string, len(rows))}
	for _, column := range columns {
		shown.Columns = append(shown.Columns, table.Columns[column].Name)
		for i, row := range rows {
			v := row[column]
			if v.Kind() == value.CharKind {
				v = value.Text(strings.TrimRight(v.Text(), " "))
			}
			shown.Rows[i] = append(shown.Rows[i], v.String())
		}
	}
	return shown
}
