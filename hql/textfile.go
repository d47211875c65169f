package hql

import "unicode/utf8"

// TextFile is the format of a file of delimited lines.
type TextFile struct {
	// Delimiter is one character. Quote is one, or empty if values are not quoted.
	Delimiter, Quote string
	Header           bool
}

// unusedCharacter stands in where Hive's reader wants a quote or an escape, and the file has none.
const unusedCharacter, otherUnusedCharacter = "\x02", "\x03"

// CreateTable writes the statement that creates an external table for such files if it is missing. Every column is
// text, since Hive would read a bad number or date as NULL.
func (f TextFile) CreateTable(table Table, names []string) string {
	var p printer
	p.write("create external table if not exists " + table.String() + " ")
	p.definitions(mapped(names, func(name string) Column { return Column{Name: name, Type: "string"} }))
	format := "row format delimited fields terminated by " + String(f.Delimiter)
	if f.Quote != "" || f.Delimiter[0] >= utf8.RuneSelf {
		quote := f.Quote
		if quote == "" {
			quote = otherUnusedCharacter
		}
		format = lines("row format serde 'org.apache.hadoop.hive.serde2.OpenCSVSerde'", "with serdeproperties ('separatorChar' = "+String(f.Delimiter)+
			", 'quoteChar' = "+String(quote)+", 'escapeChar' = "+String(unusedCharacter)+")")
	}
	var header string
	if f.Header {
		header = "tblproperties ('skip.header.line.count' = '1')"
	}
	return lines(p.String(), format, "stored as textfile", header) + ";"
}
