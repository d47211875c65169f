package exprtest

import (
	"slices"

	"scd2hive/translate/program"
)

// Table is one that the cases read.
type Table struct {
	Name    string
	Columns []Column
	// Rows hold the legacy system's values, in the form that Case.Matches takes.
	Rows [][]string
	// IsFile says that empty text is not NULL, and Undefined that the cases are bound without its definition.
	IsFile, Undefined bool
}

// Column is a column of a Table.
type Column struct {
	Name string
	Type program.Type
	// Landed is the type that it has in Hive, if that is not the one that scd2hive would give it.
	Landed string
}

// Definition returns the table as a reader would.
func (t Table) Definition() *program.Table {
	table := &program.Table{Name: program.TableName{Name: t.Name}}
	if t.IsFile {
		table.Stands = "a file"
	}
	for _, column := range t.Columns {
		table.Columns = append(table.Columns, program.ColumnDef{Name: column.Name, Type: column.Type})
	}
	return table
}

func tableNamed(name string) Table {
	tables := Tables()
	return tables[slices.IndexFunc(tables, func(t Table) bool { return t.Name == name })]
}

func number(precision, scale int) program.Type {
	return program.Type{Kind: program.NumberType, Precision: precision, Scale: scale}
}

var (
	text      = program.Type{Kind: program.TextType, Precision: 40}
	char      = program.Type{Kind: program.CharType, Precision: 4}
	anyNumber = number(0, 0)
	integer   = number(9, 0)
	date      = program.Type{Kind: program.DateType}
	day       = program.Type{Kind: program.DayType}
	timestamp = program.Type{Kind: program.TimestampType, Precision: 6}
)

type cell struct {
	name  string
	of    program.Type
	value string
	// landed is Column.Landed.
	landed string
}

func oneRow(name string, cells ...cell) Table {
	table := Table{Name: name, Rows: [][]string{nil}}
	for _, c := range cells {
		table.Columns = append(table.Columns, Column{Name: c.name, Type: c.of, Landed: c.landed})
		table.Rows[0] = append(table.Rows[0], c.value)
	}
	return table
}

// Tables returns all the tables. In Hive, a NULL in a column named blank is held as empty text, and a CHAR has lost its
// padding, as happens when tables are landed.
func Tables() []Table {
	file := oneRow("f",
		cell{"s", text, "abcabc", ""}, cell{"n", text, Null, ""}, cell{"empty", text, "", ""}, cell{"spaced", text, "  a  b ", ""},
		cell{"csv", text, "a,bb,,d", ""}, cell{"digits", text, "12.75", ""}, cell{"iso", text, "2024-03-15", ""},
		cell{"stamp", text, "2024-03-15 13:45:10", ""}, cell{"i", integer, "7", ""}, cell{"k", integer, Null, ""},
		cell{"p", number(6, 2), "-12.5", ""}, cell{"d", day, "2024-03-15", ""}, cell{"t", timestamp, "2024-03-15 13:45:10.25", ""})
	file.IsFile = true
	bare := oneRow("bare",
		cell{"id", integer, "7", ""}, cell{"amount", number(10, 2), "12.5", ""}, cell{"code", text, "A7", ""}, cell{"blank", text, Null, ""},
		cell{"seen", date, "2024-03-15 13:45:10", ""}, cell{"born", date, "2024-03-14 00:00:00", "string"})
	bare.Undefined = true
	return []Table{row(), file, bare, berths(), ships()}
}

func row() Table {
	return oneRow("r",
		cell{"s", text, "abcabc", ""}, cell{"n", text, Null, ""}, cell{"blank", text, Null, ""}, cell{"spaced", text, "  a b ", ""},
		cell{"spaces", text, "  ", ""}, cell{"han", text, "中文a文", ""}, cell{"csv", text, "a,bb,,d", ""}, cell{"b", text, "b", ""},
		cell{"c", char, "ab  ", ""}, cell{"ab", text, "ab", ""}, cell{"digits", text, "12.75", ""}, cell{"ymd", text, "20240229", ""},
		cell{"iso", text, "2024-03-15 13:45:10", ""}, cell{"dmy", text, "5-Mar-99", ""}, cell{"feb30", text, "2024-02-30", ""},
		cell{"x", anyNumber, "12.75", ""}, cell{"k", anyNumber, Null, ""}, cell{"half", anyNumber, "0.5", ""},
		cell{"tiny", anyNumber, "0.0000000001", ""}, cell{"i", integer, "7", ""}, cell{"z", integer, "0", ""},
		cell{"neg", integer, "-2", ""}, cell{"most", integer, "999999999", ""}, cell{"big", number(18, 0), "999999999999999999", ""},
		cell{"huge", number(38, 0), "123456789012345678901234567890", ""}, cell{"p", number(10, 2), "-1234.5", ""},
		cell{"d", date, "2024-03-15 13:45:10", ""}, cell{"e", date, "2024-03-14 01:45:10", ""}, cell{"jan31", date, "2024-01-31 08:00:00", ""},
		cell{"feb29", date, "2024-02-29 00:00:00", "date"}, cell{"dec30", date, "2024-12-30 23:59:59", "string"},
		cell{"nodate", date, Null, ""}, cell{"last", date, "9999-12-31 00:00:00", ""}, cell{"first", date, "0001-01-01 00:00:00", "string"},
		cell{"t", timestamp, "2024-03-15 13:45:10.256", ""}, cell{"street", text, "Straße", ""}, cell{"man", text, "男", ""}, cell{"woman", text, "女", ""},
		cell{"sex", char, "男", ""}, cell{"wide", program.Type{Kind: program.CharType, Precision: 4, Measure: program.Characters}, "男   ", ""},
		cell{"national", program.Type{Kind: program.TextType, Precision: 9, Measure: program.NationalCharacters}, "abc", ""},
		cell{"nine", integer, "9", "string"}, cell{"ten", number(5, 2), "10", "string"}, cell{"code", text, "7", "int"})
}

func berths() Table {
	return Table{
		Name:    "berth",
		Columns: []Column{{Name: "id", Type: integer}, {Name: "quay", Type: text}, {Name: "depth", Type: number(4, 1)}},
		Rows:    [][]string{{"1", "north", "9.5"}, {"2", "north", "12"}, {"3", "south", Null}, {Null, Null, "7"}},
	}
}

func ships() Table {
	return Table{
		Name: "ship",
		Columns: []Column{
			{Name: "name", Type: text}, {Name: "berth_id", Type: integer}, {Name: "tons", Type: anyNumber},
			{Name: "came", Type: date}, {Name: "blank", Type: text},
		},
		Rows: [][]string{
			{"ada", "1", "10", "2024-01-03 00:00:00", Null},
			{"bea", "1", "25.5", "2024-01-01 00:00:00", "x"},
			{"cy", "2", Null, "2024-01-02 00:00:00", Null},
			{"di", Null, "10", Null, "x"},
		},
	}
}
