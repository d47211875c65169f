package link

import (
	"path"
	"slices"
	"strings"

	"scd2hive/translate/finding"
	"scd2hive/translate/oracle/lex"
	"scd2hive/translate/program"
)

// Options are what the user has said about code that is not in the input.
type Options struct {
	Routines Routines
	// Functions holds the translations of functions, by name.
	Functions map[string]string
	// DateFormat is the database's own, if it is known.
	DateFormat string
}

// Effect is all that a routine does.
type Effect string

const (
	// Truncates empties the table that the arguments name.
	Truncates Effect = "truncates"
	// DrawsNumber gives the next value of a sequence.
	DrawsNumber Effect = "sequence"
	// RepeatsNumber gives the value that the same function has just drawn. It is said of a call with one argument.
	RepeatsNumber Effect = "current_value"
	// Harmless changes no table that matters.
	Harmless Effect = "harmless"
)

// Routines holds effects by lower-case name, in which * stands for any characters, or by CallName.
type Routines map[string]Effect

// effectOf takes the longest pattern that matches a name, or the name without its schema. It is "" if none does.
func (routines Routines) effectOf(name string) Effect {
	if effect := routines[name]; effect != "" || len(routines) == 0 {
		return effect
	}
	best := ""
	_, unqualified, _ := strings.Cut(name, ".")
	for pattern := range routines {
		whole, _ := path.Match(pattern, name)
		part, _ := path.Match(pattern, unqualified)
		if (whole || part && unqualified != "") && (len(pattern) > len(best) || len(pattern) == len(best) && pattern < best) {
			best = pattern
		}
	}
	return routines[best]
}

// truncateNamed empties the table that a call names: as 'T', as 'S.T', or as 'S', 'T'.
func (r *run) truncateNamed(routine string, args []program.Expr) {
	var names []string
	for _, arg := range args {
		if literal, ok := arg.(*program.Literal); !ok || literal.Kind == program.TextLiteral {
			names = append(names, r.nameText(arg))
		}
	}
	table, ok := r.library.tableAmong(names)
	if ok && r.try(func() { table = r.tableName(table) }) == nil {
		r.write(&program.Truncate{Table: table, ByCall: true})
		return
	}
	r.note(finding.DynamicTable, "%s empties a table, but its arguments do not say which", routine)
	r.emit(&program.Opaque{Mentions: r.wordsIn(args...), WritesUnknown: true, Writes: true})
}

// nameText works out a value as the text of a name, in which a parameter of the host stays a placeholder.
func (r *run) nameText(value program.Expr) string {
	var name strings.Builder
	for _, piece := range lex.Pieces(r.textOf(value)) {
		if piece.Placeholder {
			name.WriteString(lex.Mark(piece.Text))
		} else {
			name.WriteString(strings.ToLower(strings.Trim(piece.Text, ` "`)))
		}
	}
	return name.String()
}

func (l *Library) tableAmong(names []string) (program.TableName, bool) {
	at := slices.IndexFunc(names, func(name string) bool { return l.namesTable(name) || strings.Contains(name, ".") })
	if at < 0 && len(names) <= 2 {
		at = len(names) - 1
	}
	if at < 0 || names[at] == "" || slices.ContainsFunc(names[at+1:], l.namesTable) {
		return program.TableName{}, false
	}
	if schema, name, qualified := strings.Cut(names[at], "."); qualified {
		return program.TableName{Schema: schema, Name: name}, true
	}
	if at == 1 {
		return program.TableName{Schema: names[0], Name: names[1]}, true
	}
	return program.TableName{Name: names[at]}, true
}
