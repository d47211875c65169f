package link

import (
	"strings"

	"scd2hive/translate/finding"
	"scd2hive/translate/oracle/query"
	"scd2hive/translate/oracle/syntax"
	"scd2hive/translate/program"
)

// variable is a scalar of PL/SQL.
type variable struct {
	name, written string
	typ           program.Type
	// constant, if set, stands wherever the variable is read.
	constant program.Expr
	// serial is the order of creation, or global. Version version counts the assignments.
	serial, version int
	// shared is set for a package variable that routines assign: a run that has not done so may rely on another.
	shared bool
	// initial is the version that its declaration leaves, and set says that the code has given it a value.
	initial int
	set     bool
	knowledge
	tally tally
	// countsObjects says that it holds the answer to whether a table exists.
	countsObjects bool
	// readIn is the outermost loop that has relied on text.
	readIn *region
	// settle, if set, makes a parameter of it where unseen code was passed it while it held a constant.
	settle func()
	// literal says that it was last given a literal.
	literal bool
}

// global is the serial of a variable that outlives every call.
const global = -1

func (r *run) newVariable(name string, typ program.Type) *variable {
	v := &variable{name: r.unique(name), written: name, typ: typ, serial: r.nextSerial()}
	r.variables[v.name] = v
	return v
}

func (r *run) nextSerial() int {
	r.serials++
	return r.serials - 1
}

func (r *run) read(v *variable) program.Expr {
	switch {
	case v.constant != nil:
		return v.constant
	case v.serial == global && v.version == 0:
		r.note(finding.AssumedCode, "the package variable %s is read before anything sets it; it became a parameter", v.written)
		return r.param(v.written, v.typ)
	case v.shared && v.version == v.initial:
		r.note(finding.AssumedCode, "the package variable %s was taken to hold its first value, although a routine of the package sets it", v.written)
	}
	return &program.Variable{Name: v.name, Type: v.typ}
}

// touch records that a step sets a variable.
func (r *run) touch(v *variable) {
	if v.constant != nil {
		r.refuse(finding.Unsupported, "%s is a constant or an IN parameter, and cannot be set", v.written)
	}
	if v.readIn != nil && !v.readIn.closed {
		v.readIn.stale = true
	}
	r.remember(v)
	v.version, v.set, v.knowledge, v.readIn = v.version+1, true, knowledge{}, nil
	v.settle, v.literal, v.countsObjects, v.tally.irregular, v.tally.endOf = nil, false, false, true, nil
}

func (r *run) assign(v *variable, value program.Expr) {
	known := knowledge{hasText: v.typ.IsText() || v.typ.Kind == program.UnknownType}
	if known.hasText {
		known.text = r.textOf(value)
	}
	if constant := r.constant(converted(value, v.typ)); constant != nil && fits(constant, v.typ) {
		known.value = constant
	}
	counted := v.tally
	counted.note(v, value, r.region)
	r.touch(v)
	v.tally = counted
	r.learn(v, known)
	_, v.literal = value.(*program.Literal)
	r.emit(&program.Assign{Variable: v.name, Value: converted(value, v.typ)})
}

// maxSubstituted is the size up to which a constant's value is repeated at each use.
const maxSubstituted = 40

// fix gives a constant or an IN parameter its value.
func (r *run) fix(v *variable, value program.Expr) {
	size := 0
	varies := program.Contains(value, func(e program.Expr) bool {
		switch e := e.(type) {
		case *program.Variable, *program.NextValue, *program.Subquery, *program.RowCount:
			return true
		case *program.Column:
			// Whether the value is converted shows only once its column has a type.
			if v.typ.Kind == program.DateType || v.typ.Kind == program.NumberType {
				return true
			}
		case *program.Call:
			if e.Is(program.Volatile) {
				return true
			}
		}
		size++
		return size > maxSubstituted
	})
	if varies || len(r.notes) > 0 || !fits(value, v.typ) {
		r.assign(v, value)
		return
	}
	v.constant = converted(value, v.typ)
}

// spoil makes every later use of a symbol a refusal, until it is set again.
func (r *run) spoil(s symbol, why finding.Finding) {
	switch s := s.(type) {
	case *variable:
		if s.constant == nil {
			r.assign(s, &program.Refused{Finding: why})
		}
	case *record:
		if s.row == nil {
			r.fill(s, func(string) program.Expr { return &program.Refused{Finding: why} })
		}
	case *collection:
		s.rows, s.listed, s.emptied = &rowSet{refusal: &why}, nil, nil
	case *cursor:
		s.rows = &rowSet{refusal: &why}
	}
}

// target returns what an assignment, an INTO or an OUT argument names.
func (r *run) target(e program.Expr) symbol {
	switch e := e.(type) {
	case *query.Bind:
		return r.bindTarget(e)
	case *query.Field:
		return r.target(e.Of)
	case *program.Call:
		if found, _ := r.resolve(strings.Split(e.Name, ".")); isCollection(found) {
			return found
		}
	case *query.Name:
		found, rest := r.resolve(e.Path)
		if rec, ok := found.(*record); ok && len(rest) > 0 {
			return r.field(rec, strings.Join(rest, "."))
		}
		if found != nil && len(rest) == 0 {
			return found
		}
		if found == nil {
			return r.outsider(strings.Join(e.Path, "."))
		}
	}
	r.refuse(finding.Unsupported, "the statement sets something that is not a variable of the input")
	return nil
}

func isCollection(s symbol) bool {
	_, ok := s.(*collection)
	return ok
}

// outsider returns the variable for a host variable, or for one of a package that is not in the input, which the run sets.
func (r *run) outsider(name string) *variable {
	if r.outsiders[name] == nil {
		r.outsiders[name] = r.newVariable(hivevar(strings.TrimPrefix(name, ":")), program.Type{})
		r.outsiders[name].serial = global
	}
	return r.outsiders[name]
}

func (r *run) assignStatement(s *syntax.Assign) {
	target := r.target(s.Target)
	if _, whole := s.Target.(*query.Name); isCollection(target) && !whole {
		if c := target.(*collection); !r.setElement(c, s) {
			r.changeCollection(c)
		}
		return
	}
	r.assignTo(target, s.Value)
	if v, ok := target.(*variable); ok {
		v.tally.endOf = r.endOf(s.Value)
	}
}

func (r *run) assignTo(target symbol, value program.Expr) {
	switch t := target.(type) {
	case *variable:
		r.assign(t, r.value(value))
	case *record:
		if literal, ok := value.(*program.Literal); ok {
			r.fill(t, func(string) program.Expr { return literal })
		} else {
			r.copyRecord(t, r.recordOf(value))
		}
	case *collection:
		r.assignCollection(t, value)
	default:
		r.spoil(t, r.finding(finding.RowByRowOnly, "a collection or cursor is set by assignment, and not from a query"))
	}
}

// composite returns the record, collection or cursor that an expression names, or nil.
func (r *run) composite(e program.Expr) symbol {
	switch e := e.(type) {
	case *query.Name:
		if found, rest := r.resolve(e.Path); len(rest) == 0 {
			switch found.(type) {
			case *record, *collection, *cursor:
				return found
			}
		}
	case *program.Call:
		if found, _ := r.resolve(strings.Split(e.Name, ".")); isCollection(found) && found.(*collection).wholeRows {
			if open := r.openElement(found.(*collection), e.Args); open != nil {
				return open
			}
			return r.element(found.(*collection), e.Args)
		}
	}
	return nil
}

func (r *run) recordOf(e program.Expr) *record {
	rec, ok := r.composite(e).(*record)
	if !ok {
		r.refuse(finding.Unsupported, "a record is needed here, and only a variable or an element of a fetched collection can be one")
	}
	return rec
}
