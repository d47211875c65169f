package sampletest

import (
	"fmt"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"scd2hive/hql/hivetest"
)

// Null stands for SQL's NULL in a row.
const Null = hivetest.Null

// Column is a column of a source table, with its type in Hive.
type Column struct {
	Name, Type string
}

// Schema is written as "id bigint | price decimal(10,2)".
type Schema []Column

// UnmarshalYAML implements yaml.Unmarshaler.
func (s *Schema) UnmarshalYAML(node *yaml.Node) error {
	for _, cell := range cells(node.Value) {
		name, hiveType, ok := strings.Cut(cell, " ")
		if !ok {
			return fmt.Errorf("line %d: column %q has no type", node.Line, cell)
		}
		*s = append(*s, Column{Name: name, Type: strings.TrimSpace(hiveType)})
	}
	return nil
}

// Names returns the columns' names.
func (s Schema) Names() []string {
	names := make([]string, len(s))
	for i, column := range s {
		names[i] = column.Name
	}
	return names
}

// Table is written as a line of column names and a line for each row, with "|" between the cells.
// A cell that reads NULL becomes Null. Single quotes around a cell keep its blanks, or its emptiness.
// A timestamp at midnight may be written as a date, and a decimal has no trailing zeros.
type Table struct {
	Columns []string
	Rows    [][]string
}

// UnmarshalYAML implements yaml.Unmarshaler.
func (t *Table) UnmarshalYAML(node *yaml.Node) error {
	lines := strings.Split(strings.TrimSpace(node.Value), "\n")
	t.Columns = cells(lines[0])
	for i, line := range lines[1:] {
		row := cells(line)
		if len(row) != len(t.Columns) {
			return fmt.Errorf("line %d: %d cells under %d columns", node.Line+i+2, len(row), len(t.Columns))
		}
		t.Rows = append(t.Rows, row)
	}
	return nil
}

func cells(line string) []string {
	values := strings.Split(line, "|")
	for i, cell := range values {
		switch cell = strings.TrimSpace(cell); {
		case cell == "NULL":
			values[i] = Null
		case len(cell) >= 2 && cell[0] == '\'' && cell[len(cell)-1] == '\'':
			values[i] = cell[1 : len(cell)-1]
		default:
			values[i] = cell
		}
	}
	return values
}

// Diff compares rows, given in the table's column order, with the table's own in any order.
// It returns a line for each row that is missing or extra, or "" when they agree.
func (t Table) Diff(rows [][]string) string {
	extra := make([]string, len(rows))
	for i, row := range rows {
		extra[i] = formatRow(row)
	}
	slices.Sort(extra)
	var diff strings.Builder
	for _, row := range t.Rows {
		if i := slices.Index(extra, formatRow(row)); i >= 0 {
			extra = slices.Delete(extra, i, i+1)
		} else {
			diff.WriteString("missing: " + formatRow(row) + "\n")
		}
	}
	for _, row := range extra {
		diff.WriteString("  extra: " + row + "\n")
	}
	if diff.Len() == 0 {
		return ""
	}
	return "columns: " + formatRow(t.Columns) + "\n" + diff.String()
}

func formatRow(row []string) string {
	values := make([]string, len(row))
	for i, value := range row {
		values[i] = strings.TrimSuffix(value, " 00:00:00")
	}
	return strings.Join(values, " | ")
}
