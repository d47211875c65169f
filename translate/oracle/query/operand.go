package query

import (
	"strings"

	"scd2hive/translate/oracle/lex"
	"scd2hive/translate/program"
)

// operand writes a literal, a name or a call as an atom.
func (s *session) operand() {
	token := s.in.Peek()
	if literal := s.literal(); literal != nil {
		s.writeAtom(atom{token: token, expr: literal})
		return
	}
	if token.Kind == lex.Bind {
		bind := &Bind{Name: s.bindName(), Position: int(token.Position)}
		if s.in.Accept(".") {
			bind.Field = s.bindName()
		}
		s.writeAtom(atom{token: token, expr: bind})
		return
	}
	if !token.IsName() {
		s.in.Unexpected()
	}
	s.named(token, Remote(&s.in))
}

func (s *session) bindName() string {
	token := s.in.Next()
	if lex.HasPlaceholder(token.Text) {
		lex.Fail(lex.Unsupported, token, "the name of the bind variable %s is known only when the job runs", lex.Spell(token.Text))
	}
	return token.Text
}

// Remote reads a path, keeping any database link on its last name as name@link.
func Remote(in *lex.Reader) []string {
	path := in.Path()
	if in.Accept("@") {
		path[len(path)-1] += "@" + in.Path()[0]
	}
	return path
}

func (s *session) named(token lex.Token, path []string) {
	switch {
	case s.in.Accept("(", "+", ")"):
		s.writeAtom(atom{token: token, expr: &Name{Path: path, Outer: true}})
	case s.in.Accept("%"):
		s.writeAtom(atom{token: token, expr: &Attribute{Cursor: path, Name: s.in.Name()}})
	case s.in.Accept(".", "*"):
		s.writeAtom(atom{token: token, expr: &Name{Path: path}})
		s.write(".*")
	case s.in.Accept("("):
		index := s.writeAtom(atom{token: token, slots: true})
		s.write("(")
		expr := s.call(strings.Join(path, "."), index)
		s.atoms[index].expr = expr
		s.write(")")
	default:
		s.writeAtom(atom{token: token, expr: &Name{Path: path}})
	}
}

// slot writes one of a call's expressions as its next argument.
func (s *session) slot(stops ...string) {
	if s.out[len(s.out)-2] != '(' {
		s.write(",")
	}
	start := s.in.At
	if s.respell(stops...); s.in.At == start {
		s.in.Unexpected()
	}
}

// call reads what follows a call's opening parenthesis.
func (s *session) call(name string, index int) program.Expr {
	switch name {
	case "cast":
		s.slot("as")
		s.in.Expect("as")
		to := Type(&s.in)
		if to.Kind == program.UnknownType {
			s.unsupported("a cast to this type")
		}
		s.in.Expect(")")
		return &program.Cast{To: to}
	case "extract":
		if s.in.Ahead(1).Is("from") {
			unit := s.in.Name()
			s.in.Expect("from")
			s.slot()
			s.in.Expect(")")
			return &program.Call{Name: name, Args: []program.Expr{program.Text(unit), nil}}
		}
	case "trim":
		return s.trim(index)
	}
	call := &program.Call{Name: name}
	s.arguments(call)
	if s.in.Accept(".") {
		return &Field{Of: call, Name: strings.Join(s.in.Path(), ".")}
	}
	s.analytic(call)
	return call
}

func (s *session) trim(index int) program.Expr {
	call := &program.Call{Name: "trim", Args: []program.Expr{nil}}
	switch {
	case s.in.Accept("leading"):
		call.Name = "ltrim"
	case s.in.Accept("trailing"):
		call.Name = "rtrim"
	default:
		s.in.Accept("both")
	}
	s.in.Accept("from")
	if s.slot("from", ","); s.in.Accept("from") {
		s.slot(",")
		call.Args, s.atoms[index].swap = append(call.Args, nil), true
	}
	s.in.Expect(")")
	return call
}

func (s *session) arguments(call *program.Call) {
	if call.Name == "count" && s.in.Accept("*", ")") || s.in.Accept(")") {
		return
	}
	if call.Distinct = s.in.AcceptAny("distinct", "unique"); !call.Distinct {
		s.in.Accept("all")
	}
	for more := true; more; more = s.in.Accept(",") {
		var arg program.Expr
		if s.in.Ahead(1).Is("=>") {
			arg = &NamedArg{Name: s.in.Name()}
			s.in.At++
		}
		s.slot(",", "ignore", "respect", "on")
		s.in.Accept("on", "overflow", "error")
		call.Args = append(call.Args, arg)
		s.nullTreatment(call)
	}
	s.in.Expect(")")
}

func (s *session) nullTreatment(call *program.Call) {
	if s.in.Accept("ignore", "nulls") {
		call.IgnoreNulls = true
	}
	s.in.Accept("respect", "nulls")
}

func (s *session) analytic(call *program.Call) {
	s.nullTreatment(call)
	switch {
	case s.in.Accept("keep", "(", "dense_rank", "first"):
		call.Keep = program.KeepFirst
	case s.in.Accept("keep", "(", "dense_rank", "last"):
		call.Keep = program.KeepLast
	}
	if call.Keep != program.KeepAll || s.in.Accept("within", "group", "(") {
		s.in.Expect("order", "by")
		call.Within = s.sortKeys()
		s.in.Expect(")")
	}
	if !s.in.Accept("over", "(") {
		return
	}
	call.Over = &program.Window{}
	for more := s.in.Accept("partition", "by"); more; more = s.in.Accept(",") {
		s.slot(",", "order")
		call.Over.PartitionBy = append(call.Over.PartitionBy, nil)
	}
	if s.in.Accept("order", "by") {
		call.Over.OrderBy = s.sortKeys()
		call.Over.Frame = s.frame()
	}
	s.in.Expect(")")
}

func (s *session) sortKeys() []program.Order {
	var keys []program.Order
	for more := true; more; more = s.in.Accept(",") {
		s.slot(",", "asc", "desc", "nulls", "rows", "range")
		descending := !s.in.Accept("asc") && s.in.Accept("desc")
		first := s.in.Accept("nulls", "first") || !s.in.Accept("nulls", "last") && descending
		keys = append(keys, program.Order{Descending: descending, NullsFirst: first})
	}
	return keys
}

func (s *session) frame() *program.Frame {
	frame := &program.Frame{Range: s.in.Sees("range")}
	if !s.in.AcceptAny("rows", "range") {
		return nil
	}
	between := s.in.Accept("between")
	if frame.From = s.bound("preceding"); between {
		s.in.Expect("and")
		frame.To = s.bound("following")
	}
	return frame
}

func (s *session) bound(edge string) program.Bound {
	if s.in.Accept("current", "row") {
		return program.Bound{}
	}
	if s.in.Accept("unbounded", edge) {
		return program.Bound{Unbounded: true}
	}
	if s.in.Peek().Kind != lex.Number {
		s.unsupported("a window bound that is not a whole number")
	}
	offset := integer(&s.in)
	if s.in.Accept("preceding") {
		return program.Bound{Offset: -offset}
	}
	s.in.Expect("following")
	return program.Bound{Offset: offset}
}
