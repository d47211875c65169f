package shell

import (
	"slices"
	"sort"
	"strconv"
	"strings"

	"scd2hive/translate/oracle/lex"
)

// text is what a word or a here-document expands to.
type text []piece

// piece is characters from at most one line of the script, or the value of a variable.
type piece struct {
	chars string
	line  int
	of    *variable
}

// variable is one value of a shell variable, or of a substitution. In SQL it is a placeholder unless it is pasted.
type variable struct {
	name string
	// value is set if known is. items are an array's.
	value  text
	items  []text
	known  bool
	pasted bool
	// computed says that a substitution gives it, and queried that this runs SQL.
	computed, queried bool
	placeholder       string
}

func written(chars string, line int) (t text) {
	for part := range strings.Lines(chars) {
		t, line = append(t, piece{chars: part, line: line}), line+1
	}
	return t
}

// spell joins the pieces, with the given spelling for variables.
func (t text) spell(spelling func(*variable) string) string {
	var all strings.Builder
	for _, p := range t {
		if all.WriteString(p.chars); p.of != nil {
			all.WriteString(spelling(p.of))
		}
	}
	return all.String()
}

// String gives the text as far as it is known, with $name for the rest.
func (t text) String() string {
	return t.spell(func(v *variable) string {
		if v.known {
			return v.value.String()
		}
		return "$" + v.name
	})
}

func (t text) isConstant() bool {
	return !slices.ContainsFunc(t, func(p piece) bool { return p.of != nil && !p.of.known })
}

// sole returns the variable that is the whole of the text, or nil.
func (t text) sole() *variable {
	if len(t) == 1 {
		return t[0].of
	}
	return nil
}

func (t text) size() int {
	size := len(t)
	for _, p := range t {
		if size += len(p.chars); p.of != nil {
			size += p.of.value.size()
		}
	}
	return size
}

func joined(words []text, line int) (t text) {
	for i, word := range words {
		if i > 0 {
			t = append(t, piece{chars: " ", line: line})
		}
		t = append(t, word...)
	}
	return t
}

// unescaped drops the backslash before the given characters, and before a line's end with that end.
func unescaped(chars, escapable string) string {
	if !strings.Contains(chars, `\`) {
		return chars
	}
	var plain strings.Builder
	for i := 0; i < len(chars); i++ {
		if chars[i] == '\\' && i+1 < len(chars) && (chars[i+1] == '\n' || strings.IndexByte(escapable, chars[i+1]) >= 0) {
			if i++; chars[i] == '\n' {
				continue
			}
		}
		plain.WriteByte(chars[i])
	}
	return plain.String()
}

var controls = strings.NewReplacer(`\n`, "\n", `\t`, "\t", `\\`, `\`, `\'`, "'")

// withControls reads \n as printf and echo -e do.
func (t text) withControls() text {
	t = slices.Clone(t)
	for i := range t {
		t[i].chars = controls.Replace(t[i].chars)
	}
	return t
}

// placeholder names a variable for SQL. Each value that a shell variable takes in turn gets a name of its own.
func (f *follower) placeholder(v *variable) string {
	if v.placeholder != "" {
		return v.placeholder
	}
	name := strings.ToLower(v.name)
	for f.taken[name]++; f.taken[name] > 1; f.taken[name]++ {
		name += "_" + strconv.Itoa(f.taken[name])
	}
	if v.placeholder = name; v.known {
		f.script.Settings[name] = v.value.String()
	}
	f.script.Queried[name] = v.queried
	return name
}

// spell gives a session its text.
func (f *follower) spell(session *Action) {
	var sql strings.Builder
	for _, p := range session.pieces {
		session.starts = append(session.starts, sql.Len())
		if sql.WriteString(p.chars); p.of != nil {
			sql.WriteString(lex.Mark(f.placeholder(p.of)))
		}
	}
	session.Text = sql.String()
}

// LineAt returns the line of the script from which a byte of a session's text comes.
func (a *Action) LineAt(offset int) int {
	if after := sort.SearchInts(a.starts, offset+1); after > 0 {
		return a.pieces[after-1].line
	}
	return a.Line
}

// openings are the words with which a statement starts that writes or calls.
var openings = [][]string{
	{"insert", "into"}, {"insert", "all"}, {"insert", "first"}, {"insert", "overwrite"}, {"merge", "into"}, {"delete", "from"},
	{"truncate", "table"}, {"create", "table"}, {"alter", "table"}, {"drop", "table"},
}

// HoldsSQL reports whether a text may hold a statement that writes a table.
func HoldsSQL(source string) bool {
	words := strings.FieldsFunc(strings.ToLower(source), func(r rune) bool { return r <= ' ' || r == '"' || r == '\'' || r == ';' })
	for i, word := range words {
		rest := words[i:min(i+5, len(words))]
		if word == "update" && slices.Contains(rest, "set") || word == "insert" && len(rest) > 1 && strings.HasPrefix(rest[1], "/*") ||
			len(rest) > 2 && slices.ContainsFunc(openings, func(opening []string) bool { return slices.Equal(opening, rest[:2]) }) {
			return true
		}
	}
	return false
}
