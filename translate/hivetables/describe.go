package hivetables

import (
	"fmt"
	"strings"

	"scd2hive/hql"
)

// Describe is the statement whose rows Parse reads. Unlike SHOW CREATE TABLE, it needs only the right to select, and it
// gives the columns of a view.
func Describe(table hql.Table) string { return "describe formatted " + table.String() }

var formats = [][2]string{{"Orc", "orc"}, {"Parquet", "parquet"}, {"Avro", "avro"}, {"Iceberg", "iceberg"}, {"TextInput", "text"}, {"SequenceFile", "sequencefile"}}

// Parse reads the rows of Describe. They are columns, then perhaps partitions, then facts, each part under a heading.
func Parse(rows [][]string) Table {
	var table Table
	list := &table.Columns
	for _, row := range rows {
		if len(row) < 2 {
			continue
		}
		name, value := strings.TrimSpace(row[0]), strings.TrimSpace(row[1])
		switch {
		case name == "", name == "# col_name", name == "col_name" && value == "data_type":
		case name == "# Partition Information":
			list = &table.Partitions
		case strings.HasPrefix(name, "# "):
			list = nil
		case list != nil && value != "" && value != "NULL":
			*list = append(*list, Column(name+" "+strings.ReplaceAll(value, " ", "_")))
		case name == "Table Type:" && strings.Contains(value, "VIRTUAL_VIEW"):
			table.Format = "view"
		case name == "InputFormat:" && table.Format == "":
			table.Format = "other"
			for _, format := range formats {
				if strings.Contains(value, format[0]) {
					table.Format = format[1]
				}
			}
		}
	}
	return table
}

// mark begins the line that names a table in the output of the script.
const mark = "scd2hive-table "

// Script is for a site that only Beeline can reach. ParseOutput reads what it prints.
func Script(tables []hql.Table) string {
	var text strings.Builder
	text.WriteString("-- Prints how Hive defines the tables of the project, and changes nothing. With --force, a missing table stops nothing.\n" +
		"-- Run:  beeline -u URL --force=true --silent=true --outputformat=tsv2 -f THIS_FILE > described.txt\n" +
		"-- Then: scd2hive translate PATH... --schema described.txt\n")
	for _, table := range tables {
		fmt.Fprintf(&text, "select %s as described;\n%s;\n", hql.String(mark+Key(table)), Describe(table))
	}
	return text.String()
}

// ParseOutput reads what Beeline has printed for Script, as a table or with tabs. It returns nil for any other text.
func ParseOutput(text string) Set {
	described := map[string][][]string{}
	var name string
	for line := range strings.Lines(text) {
		cells := strings.Split(strings.TrimRight(line, "\r\n"), "\t")
		if boxed, ok := strings.CutPrefix(line, "|"); ok {
			cells = strings.Split(boxed, "|")
		}
		if next, ok := strings.CutPrefix(strings.TrimSpace(cells[0]), mark); ok {
			name, described[next] = next, nil
		} else if name != "" && strings.TrimSpace(cells[0]) != "described" {
			described[name] = append(described[name], cells)
		}
	}
	if len(described) == 0 {
		return nil
	}
	set := Set{}
	for name, rows := range described {
		if table := Parse(rows); len(table.Columns) > 0 {
			set[name] = table
		}
	}
	return set
}
