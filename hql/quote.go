package hql

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf16"
)

// Identifier quotes a name that needs it. Ask CheckColumnName or CheckTableName first whether Hive can hold it.
func Identifier(name string) string {
	if isPlainName(name) {
		return name
	}
	return "`" + strings.ReplaceAll(name, "`", "``") + "`"
}

func isPlainName(name string) bool {
	if !isWord(name) || name[0] <= '9' || name[0] == '_' {
		return false
	}
	return len(name) == 1 || !reserved[strings.ToLower(name)]
}

// isPlainText reports whether String leaves each character as it is.
func isPlainText(value string) bool {
	for i := range len(value) {
		switch c := value[i]; c {
		case '\\', '\'', '"', ';', '`', '$':
			return false
		default:
			if c < ' ' || c >= unicode.MaxASCII {
				return false
			}
		}
	}
	return true
}

// CheckColumnName says why a name cannot be that of a Parquet column in a script that every client splits alike.
func CheckColumnName(name string) error {
	for i, r := range name {
		if r <= 0xFFFF && (unicode.IsLetter(r) || unicode.IsDigit(r) || unicode.IsMark(r) || strings.ContainsRune("_#$-", r)) {
			continue
		}
		return fmt.Errorf("the column name %q holds %q, which Hive cannot store", name, []rune(name[i:])[0])
	}
	if name == "" {
		return fmt.Errorf("a column has no name")
	}
	return nil
}

// CheckTableName says why a name cannot be that of a table, a database or a hivevar.
func CheckTableName(name string) error {
	if !isWord(name) {
		return fmt.Errorf("the name %q must be made of ASCII letters, digits and underscores for Hive to accept it", name)
	}
	return nil
}

func isWord(text string) bool {
	for i := range len(text) {
		if !isWordCharacter(rune(text[i])) {
			return false
		}
	}
	return text != ""
}

func isWordCharacter(r rune) bool {
	return 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z' || '0' <= r && r <= '9' || r == '_'
}

// String writes a string literal that neither client splits, substitutes or drops characters from. It is ASCII, since
// a client reads a script in the character set of its machine.
func String(value string) string {
	var literal strings.Builder
	literal.Grow(len(value) + len("''"))
	literal.WriteByte('\'')
	for i, r := range value {
		switch {
		case r == ' ', isWordCharacter(r):
			literal.WriteRune(r)
		case r == '\\':
			literal.WriteString(`\\`)
		case r == '\n':
			literal.WriteString(`\n`)
		case r == '\t':
			literal.WriteString(`\t`)
		case r < ' ', r == unicode.MaxASCII, strings.ContainsRune("'\";`", r), strings.HasPrefix(value[i:], "${"):
			fmt.Fprintf(&literal, `\%03o`, r)
		case r > unicode.MaxASCII:
			for _, unit := range utf16.AppendRune(nil, r) {
				fmt.Fprintf(&literal, `\u%04X`, unit)
			}
		default:
			literal.WriteRune(r)
		}
	}
	literal.WriteByte('\'')
	return literal.String()
}

// Comment writes text as comment lines, with no closing newline. They must start in the first column.
func Comment(text string) string {
	if isPlainText(text) {
		return strings.TrimRight("-- "+text, " ")
	}
	lines := strings.Split(strings.Map(safeInComment, text), "\n")
	for i, line := range lines {
		// Variables are substituted even in comments.
		lines[i] = strings.TrimRight("-- "+strings.ReplaceAll(line, "${", "$ {"), " ")
	}
	return strings.Join(lines, "\n")
}

// safeInComment replaces quotes and semicolons, which upset the Hive CLI's splitting, and what does not print.
func safeInComment(r rune) rune {
	switch {
	case r == '\'', r == '`':
		return '’'
	case r == '"':
		return '”'
	case r == ';':
		return ','
	case r == '\\':
		return '/'
	case ' ' <= r && r <= '~', r == '\n', r <= 0xFFFF && unicode.IsPrint(r):
		return r
	}
	return ' '
}

// Table names a table. Its database is Database, or the value of the hivevar DatabaseVar, or else the session's.
type Table struct {
	Database, DatabaseVar string
	Name                  string
}

// String writes the table's name.
func (t Table) String() string {
	if database := t.database(); database != "" {
		return database + "." + Identifier(t.Name)
	}
	return Identifier(t.Name)
}

func (t Table) database() string {
	switch {
	case t.DatabaseVar != "":
		return "`" + pasted(t.DatabaseVar) + "`"
	case t.Database != "":
		return Identifier(t.Database)
	}
	return ""
}

// Work names a temporary table of the load whose target is t.
func (t Table) Work(name string) Table { return t.withSuffix("__" + name) }

func (t Table) withSuffix(suffix string) Table {
	t.Name += suffix
	return t
}

// pasted is where Hive pastes a variable's value, as raw text.
func pasted(name string) string { return "${hivevar:" + name + "}" }
