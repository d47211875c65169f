package transformer

import (
	"fmt"
	"slices"
	"strings"

	"scd2hive/translate/program"
)

// Modification is what the specifications of a Modify stage do. Names are as written.
type Modification struct {
	Keep, Drop []string
	Changes    []Change
	// Assumed is as in Parsed.
	Assumed []string
}

// Change replaces the input column Source with the column Name.
type Change struct {
	Name, Source string
	Value        program.Expr
}

// follows reports whether the result could depend on the order of two changes.
func (c Change) follows(earlier Change) bool {
	return strings.EqualFold(earlier.Name, c.Name) || strings.EqualFold(earlier.Name, c.Source)
}

// Modify parses the specifications of a Modify stage.
func Modify(specifications []string, scope Scope) (Modification, error) {
	var m Modification
	for _, specification := range specifications {
		for _, statement := range splitOutsideQuotes(specification, ';') {
			if err := m.add(strings.TrimSpace(statement), scope); err != nil {
				return Modification{}, fmt.Errorf("%s: %w", strings.TrimSpace(statement), err)
			}
		}
	}
	return m, nil
}

func splitOutsideQuotes(text string, separator byte) []string {
	var parts []string
	var closing byte
	start := 0
	for i := range len(text) {
		switch c := text[i]; {
		case closing != 0:
			if c == closing {
				closing = 0
			}
		case c == '\'' || c == '"':
			closing = c
		case c == '[':
			closing = ']'
		case c == separator:
			parts, start = append(parts, text[start:i]), i+1
		}
	}
	return append(parts, text[start:])
}

func (m *Modification) add(statement string, scope Scope) error {
	if sides := splitOutsideQuotes(statement, '='); len(sides) == 2 {
		// The type after the colon repeats the output link's.
		name, _, _ := strings.Cut(sides[0], ":")
		change, err := m.parseChange(sides[1], scope)
		change.Name = strings.TrimSpace(name)
		if slices.ContainsFunc(m.Changes, change.follows) {
			return fmt.Errorf("an earlier specification already changes this column")
		}
		m.Changes = append(m.Changes, change)
		return err
	}
	words := strings.Fields(strings.ReplaceAll(statement, ",", " "))
	switch {
	case len(words) == 0 || strings.EqualFold(words[0], "nowarn"):
	case strings.EqualFold(words[0], "keep"):
		m.Keep = append(m.Keep, words[1:]...)
	case strings.EqualFold(words[0], "drop"):
		m.Drop = append(m.Drop, words[1:]...)
	default:
		return fmt.Errorf("expected keep, drop or an assignment")
	}
	return nil
}

// parseChange reads COLUMN or conversion[options](COLUMN, value).
func (m *Modification) parseChange(text string, scope Scope) (Change, error) {
	var options string
	if before, rest, ok := strings.Cut(text, "["); ok && !strings.Contains(before, "(") {
		options, rest, _ = strings.Cut(rest, "]")
		text = before + rest
	}
	tokens, err := tokenise(text, true)
	if err != nil {
		return Change{}, err
	}
	p := &parser{cursor: cursor{tokens: tokens}, scope: scope, filter: true}
	first := p.next()
	change := Change{Source: first.text}
	if p.accept("(") {
		change.Source = p.peek().text
		change.Value = p.conversion(strings.ToLower(first.text), strings.TrimSpace(options), values(p.list(")")))
	} else {
		change.Value = p.name(first.text)
	}
	p.expectEnd()
	m.Assumed = append(m.Assumed, p.assumed...)
	return change, p.err
}

// modifyFunctions are the conversions that a Transformer has under another name. An option is their format.
var modifyFunctions = map[string]string{
	"date_from_string": "stringtodate", "timestamp_from_string": "stringtotimestamp",
	"string_from_date": "datetostring", "string_from_timestamp": "timestamptostring",
	"string_from_decimal": "decimaltostring", "decimal_from_string": "stringtodecimal",
	"date_from_timestamp": "timestamptodate", "year_from_date": "yearfromdate", "month_from_date": "monthfromdate",
	"uppercase_string": "upcase", "lowercase_string": "downcase", "string_length": "len",
	"null": "isnull", "notnull": "isnotnull",
}

func (p *parser) conversion(name, options string, args []program.Expr) program.Expr {
	name = strings.TrimPrefix(strings.ReplaceAll(name, "ustring", "string"), "u_")
	switch {
	case len(args) == 2 && (name == "handle_null" || name == "nulltovalue"):
		return call("nulltovalue", args[0], p.scope.Formats.Convert(args[1], TypeOf(args[0])))
	case len(args) == 2 && name == "make_null":
		return &program.Case{Whens: []program.When{{Cond: p.compare(program.Equal, args[0], args[1]), Then: program.Null()}}, Else: args[0]}
	case len(args) != 1:
	case modifyFunctions[name] != "":
		if options != "" {
			args = append(args, program.Text(strings.Trim(options, `"'`)))
		}
		return asValue(p.scope.apply(modifyFunctions[name], args))
	case name == "substring":
		var start, length int
		if _, err := fmt.Sscanf(strings.ReplaceAll(options, " ", ""), "%d,%d", &start, &length); err == nil {
			return call("substring", args[0], program.Int(start+1), program.Int(length))
		}
	case name == "string_trim":
		if trimmed := trimEnd(args[0], splitOutsideQuotes(options, ',')); trimmed != nil {
			p.assumed = append(p.assumed, "string_trim was read as taking a character and the end to trim it from, by default the right one")
			return trimmed
		}
	case name == "timestamp_from_date" && (options == "" || options == "00:00:00"):
		return cast(args[0], program.TimestampType)
	case options == "" && (name == "string_from_string" || isNumericConversion(name)):
		// Assigning the value to the output column converts it.
		return args[0]
	}
	p.fail("the conversion %s is not supported in this form", name)
	return program.Null()
}

// trimEnd reads the options of string_trim: a quoted character, the end to trim, and where a Char holds the rest.
func trimEnd(text program.Expr, options []string) program.Expr {
	for i, option := range options {
		options[i] = strings.TrimSpace(option)
	}
	options = append(options, []string{"end", "begin"}[min(len(options)-1, 2):]...)
	character, end := options[0], map[string]string{"begin": "L", "end": "T"}[strings.ToLower(options[1])]
	if len(character) != len(`" "`) || !strings.Contains(`"'`, character[:1]) || end == "" || !strings.EqualFold(options[2], "begin") {
		return nil
	}
	return call("trim", text, program.Text(character[1:2]), program.Text(end))
}

func isNumericConversion(name string) bool {
	to, from, _ := strings.Cut(name, "_from_")
	numeric := func(kind string) bool {
		kind = strings.TrimRight(strings.TrimPrefix(kind, "u"), "0123456789")
		return kind == "int" || kind == "decimal" || kind == "dfloat" || kind == "sfloat"
	}
	return numeric(to) && numeric(from)
}
