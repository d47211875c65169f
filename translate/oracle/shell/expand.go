package shell

import (
	"slices"
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// The characters that a backslash escapes in a bare word, in double quotes and in a here-document.
const (
	bareEscapes     = "$`\\\"' ;()*<>|&#!@"
	quotedEscapes   = "$`\\\""
	documentEscapes = "$`\\"
)

func lineOf(node syntax.Node) int { return int(node.Pos().Line()) }

func (f *follower) word(word *syntax.Word) text {
	if word == nil {
		return nil
	}
	return f.parts(word.Parts, bareEscapes)
}

func (f *follower) parts(parts []syntax.WordPart, escapes string) (t text) {
	for _, part := range parts {
		var more text
		switch p := part.(type) {
		case *syntax.Lit:
			more = written(p.Value, lineOf(p))
			for i := range more {
				more[i].chars = unescaped(more[i].chars, escapes)
			}
		case *syntax.SglQuoted:
			if more = written(p.Value, lineOf(p)); p.Dollar {
				more = more.withControls()
			}
		case *syntax.DblQuoted:
			more = f.parts(p.Parts, quotedEscapes)
		case *syntax.ParamExp:
			more = f.parameter(p)
		case *syntax.CmdSubst:
			more = f.substitution(p)
		default:
			more = f.computed("shell_value", part)
		}
		f.spend(more.size())
		t = append(t, more...)
	}
	return t
}

// document expands a here-document, unless any part of its delimiter is quoted.
func (f *follower) document(redirect *syntax.Redirect) text {
	if redirect.Hdoc == nil {
		return text{}
	}
	if delimiter := redirect.Word.Lit(); delimiter == "" || strings.Contains(delimiter, `\`) {
		return written(redirect.Hdoc.Lit(), lineOf(redirect.Hdoc))
	}
	return f.parts(redirect.Hdoc.Parts, documentEscapes)
}

// fields expands a command's words, and splits those that stand for lists.
func (f *follower) fields(words []*syntax.Word) (fields []text) {
	for _, word := range words {
		part := word.Parts[0]
		quotes, quoted := part.(*syntax.DblQuoted)
		if quoted && len(quotes.Parts) == 1 {
			part = quotes.Parts[0]
		}
		p, isParameter := part.(*syntax.ParamExp)
		isParameter = isParameter && len(word.Parts) == 1
		if isParameter && f.list(p) != nil {
			fields = append(fields, f.list(p)...)
			f.spend(joined(f.list(p), 0).size())
			continue
		}
		value := f.word(word)
		if !isParameter || quoted || !value.isConstant() || len(strings.Fields(value.String())) == 1 {
			fields = append(fields, value)
			continue
		}
		for field := range strings.FieldsSeq(value.String()) {
			fields = append(fields, written(field, lineOf(word)))
		}
	}
	return fields
}

// list returns the items of $@ or ${array[@]}, if they are known.
func (f *follower) list(p *syntax.ParamExp) []text {
	index, _ := p.Index.(*syntax.Word)
	switch {
	case p.Param == nil || p.Length || p.Slice != nil || p.Repl != nil:
	case p.Param.Value == "@" || p.Param.Value == "*":
		return f.arguments
	case index != nil && (index.Lit() == "@" || index.Lit() == "*"):
		return f.lookup(p.Param.Value).items
	}
	return nil
}

func (f *follower) lookup(name string) *variable {
	if f.variables[name] == nil {
		if f.environment[name] == nil {
			f.environment[name] = &variable{name: name}
		}
		return f.environment[name]
	}
	return f.variables[name]
}

func (f *follower) parameter(p *syntax.ParamExp) text {
	if items := f.list(p); items != nil {
		return joined(items, lineOf(p))
	}
	if p.Param == nil {
		return f.computed("shell_value", p)
	}
	name := p.Param.Value
	position, notNumber := strconv.Atoi(name)
	var value text
	switch v := f.lookup(name); {
	case name == "?" && f.status.is(true):
		return written("0", lineOf(p))
	case notNumber != nil && !syntax.ValidName(name):
		f.checksArguments = f.checksArguments || name == "#"
		return f.computed("shell_value", p)
	case notNumber == nil && position > 0 && f.arguments != nil:
		if position <= len(f.arguments) {
			value = f.arguments[position-1]
		}
	case v.pasted:
		value = v.value
	default:
		value = text{{of: v, line: lineOf(p)}}
	}
	hasDefault := p.Exp != nil && slices.Contains([]syntax.ParExpOperator{
		syntax.DefaultUnset, syntax.DefaultUnsetOrNull, syntax.AssignUnset, syntax.AssignUnsetOrNull,
	}, p.Exp.Op)
	switch {
	case hasDefault && len(value) == 0:
		return f.word(p.Exp.Word)
	case p.Excl, p.Length, p.Index != nil, p.Slice != nil, p.Repl != nil,
		p.Exp != nil && !hasDefault && p.Exp.Op != syntax.ErrorUnset && p.Exp.Op != syntax.ErrorUnsetOrNull:
		return f.computed(name+"_part", p)
	}
	return value
}

// computed stands for a value that the shell works out. The same expression of the same variables is the same value.
func (f *follower) computed(name string, node syntax.Node) text {
	from, to := int(node.Pos().Offset()), int(node.End().Offset())
	key := strconv.Itoa(f.assignments) + f.source[min(from, to, len(f.source)):min(to, len(f.source))]
	if f.spend(len(key)); f.expressions[key] == nil {
		f.expressions[key] = &variable{name: name, computed: true}
	}
	return text{{of: f.expressions[key], line: lineOf(node)}}
}

func (f *follower) substitution(s *syntax.CmdSubst) text {
	sessions := f.sessions
	var out stream
	f.subshell(func() { out = f.statements(s.Stmts, stream{}) })
	if len(out.text) > 0 && !out.altered && f.sessions == sessions {
		value := slices.Clone(out.text)
		last := &value[len(value)-1]
		if last.chars = strings.TrimRight(last.chars, "\n"); last.chars == "" && last.of == nil {
			return value[:len(value)-1]
		}
		return value
	}
	value := f.computed("shell_value", s)
	value[0].of.queried = f.sessions > sessions
	return value
}

func (f *follower) assign(a *syntax.Assign) {
	switch {
	case a.Name == nil, a.Naked:
	case a.Array != nil && !a.Append:
		v := &variable{name: a.Name.Value}
		for _, element := range a.Array.Elems {
			v.items = append(v.items, f.word(element.Value))
		}
		f.bind(v)
	case a.Array != nil, a.Index != nil:
		f.bind(&variable{name: a.Name.Value})
	case a.Append:
		f.set(a.Name.Value, slices.Concat(f.parameter(&syntax.ParamExp{Dollar: a.Pos(), Param: a.Name}), f.word(a.Value)))
	default:
		f.set(a.Name.Value, f.word(a.Value))
	}
}

func (f *follower) bind(v *variable) {
	f.variables[v.name] = v
	f.assignments++
}

// set pastes a piece of SQL, an open end, and a constant that changes. One word that is set once is a setting of the
// script, and stays a placeholder, as does all that is known only when the script runs.
func (f *follower) set(name string, value text) {
	f.spend(value.size())
	v := &variable{name: name, value: value, known: value.isConstant()}
	own, other := value.spell(func(*variable) string { return "" }), value.sole()
	varies := f.variables[name] != nil || f.depth > 0
	v.pasted = strings.ContainsAny(strings.TrimSpace(own), " \t\n,'(") && (v.known || strings.ContainsFunc(own, isLetter)) ||
		v.known && (varies || len(value) == 0 || strings.Contains(own, "999")) ||
		other != nil && f.depth > 0 && syntax.ValidName(other.name) && !other.computed
	if v.queried = slices.ContainsFunc(value, func(p piece) bool { return p.of != nil && p.of.queried }); v.known && !v.pasted {
		v.value = written(value.String(), 0)
	} else if !v.pasted {
		v.value = nil
	}
	f.bind(v)
}

func isLetter(r rune) bool { return 'a' <= r|0x20 && r|0x20 <= 'z' }
