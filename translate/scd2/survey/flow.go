package survey

import (
	"slices"

	"scd2hive/translate/program"
	"scd2hive/translate/scd2/constant"
)

// Flow is where a value can come from, whatever the conditions on its way.
type Flow struct {
	// Copies are the target's columns that can arrive unchanged, and Reads all those that it is worked out from.
	Copies, Reads []string
	Inputs        []InputColumn
	// Constants are the constants that it can be.
	Constants []program.Literal
	// Highest are the target's columns of which it reads the maximum over all rows.
	Highest   []string
	Functions []string
	Traits    Traits
}

// InputColumn is a column of an input.
type InputColumn struct {
	Input  Input
	Column string
}

// Traits are the other origins of a value.
type Traits uint8

const (
	// Clocked values read the time of the run.
	Clocked Traits = 1 << iota
	// Supplied values are the same for the whole run: a parameter, or the answer of a query.
	Supplied
	// Generated values are numbers made for each row.
	Generated
	// Opaque values come from a function that nobody here knows, given nothing from any row.
	Opaque
	// Computed says that the value can be something other than a constant or a copy.
	Computed
)

// Has reports whether the flow has any of the traits. A nil flow has none.
func (f *Flow) Has(traits Traits) bool { return f != nil && f.Traits&traits != 0 }

// Constant returns a constant that the flow can be and that passes the test, or nil.
func (f *Flow) Constant(test func(*program.Literal) bool) *program.Literal {
	for i := 0; f != nil && i < len(f.Constants); i++ {
		if test(&f.Constants[i]) {
			return &f.Constants[i]
		}
	}
	return nil
}

// Shares reports whether two flows can come from one clock, parameter, unknown function or input column.
func (f *Flow) Shares(other *Flow) bool {
	if f == nil || other == nil {
		return false
	}
	calledByOther := func(function string) bool { return slices.Contains(other.Functions, function) }
	readByOther := func(in InputColumn) bool {
		return slices.ContainsFunc(other.Inputs, func(theirs InputColumn) bool { return theirs.Column == in.Column })
	}
	both := f.Traits & other.Traits
	return both&(Clocked|Supplied) != 0 || both&Opaque != 0 && slices.ContainsFunc(f.Functions, calledByOther) || slices.ContainsFunc(f.Inputs, readByOther)
}

var noFlow = &Flow{}

func union[T comparable](list []T, more ...T) []T {
	list = slices.Clip(list)
	for _, item := range more {
		if !slices.Contains(list, item) {
			list = append(list, item)
		}
	}
	return list
}

// gather is the union of one list of each flow. It leaves off past mostInputs.
func gather[T comparable](flows []*Flow, part func(*Flow) []T) (all []T) {
	const fewItems = 32
	var seen map[T]bool
	for _, f := range flows {
		list := part(f)
		switch {
		case len(all) >= mostInputs:
			return all
		case len(all) == 0 && len(list) > 2: // only an outline, which has two, can repeat an item
			all = slices.Clip(list)
		case seen == nil && (len(all) < fewItems || len(list) < fewItems && len(flows) < fewItems):
			for _, item := range list {
				if !slices.Contains(all, item) {
					all = append(all, item)
				}
			}
		default:
			if seen == nil {
				seen = make(map[T]bool, len(all))
				for _, item := range all {
					seen[item] = true
				}
			}
			for _, item := range list {
				if !seen[item] {
					seen[item], all = true, append(all, item)
				}
			}
		}
	}
	return all
}

// These keep long chains of choices and of statements linear. An end or a flag has few constants, and a key few origins.
const (
	mostConstants = 64
	mostInputs    = 1024
)

func firstConstants(list []program.Literal) []program.Literal {
	return slices.Clip(list[:min(len(list), mostConstants)])
}

// either is the flow of a value that is one of several.
func either(flows ...*Flow) *Flow {
	flows = slices.DeleteFunc(slices.Clone(flows), func(f *Flow) bool { return f == nil || f == noFlow })
	if len(flows) == 1 {
		return flows[0]
	}
	all := &Flow{
		Copies:    gather(flows, func(f *Flow) []string { return f.Copies }),
		Reads:     gather(flows, func(f *Flow) []string { return f.Reads }),
		Inputs:    gather(flows, func(f *Flow) []InputColumn { return f.Inputs }),
		Constants: gather(flows, func(f *Flow) []program.Literal { return f.Constants }),
		Highest:   gather(flows, func(f *Flow) []string { return f.Highest }),
		Functions: gather(flows, func(f *Flow) []string { return f.Functions }),
	}
	for _, f := range flows {
		all.Traits |= f.Traits
	}
	all.Constants = firstConstants(all.Constants)
	return all
}

// computed is the flow of a value that is worked out from several.
func computed(flows ...*Flow) *Flow {
	all := *either(flows...)
	all.Copies, all.Constants = nil, nil
	all.Traits |= Computed
	return &all
}

// outline is the flow of a condition, of which it only matters what kinds of thing it reads.
func outline(parts []*Flow) *Flow {
	flow := &Flow{Traits: Computed}
	for _, part := range parts {
		flow.Traits |= part.Traits
		flow.Reads, flow.Inputs = slices.Concat(flow.Reads, part.Reads), slices.Concat(flow.Inputs, part.Inputs)
		flow.Reads, flow.Inputs = flow.Reads[:min(2, len(flow.Reads))], flow.Inputs[:min(2, len(flow.Inputs))]
	}
	return flow
}

// chosen is the flow of a conditional. A choice that the source alone makes is a value of the source.
func chosen(by *Flow, results []*Flow) *Flow {
	if result := either(results...); len(by.Inputs) == 0 || len(by.Reads)+len(result.Reads)+len(result.Inputs) > 0 || result.Has(Computed) {
		return result
	}
	return either(append(results, &Flow{Inputs: by.Inputs, Traits: Computed})...)
}

func (s *surveyor) flows(list []program.Expr, in *scope) []*Flow {
	flows := make([]*Flow, len(list))
	for i, e := range list {
		flows[i] = s.flow(e, in)
	}
	return flows
}

func (s *surveyor) flow(e program.Expr, in *scope) *Flow {
	switch e := e.(type) {
	case nil:
		return noFlow
	case *program.Column:
		return in.column(e)
	case *program.Literal:
		return &Flow{Constants: []program.Literal{*e}}
	case *program.Variable:
		return either(s.variables[e.Name])
	case *program.Clock:
		return &Flow{Traits: Clocked | Computed}
	case *program.Param:
		return &Flow{Traits: Supplied | Computed}
	case *program.NextValue:
		if s.oncePerRun || e.Current && s.runSequences[e.Sequence] {
			s.runSequences[e.Sequence] = true
			return &Flow{Traits: Supplied | Computed}
		}
		return &Flow{Traits: Generated | Computed}
	case *program.RowNumber:
		return &Flow{Traits: Generated | Computed}
	case *program.Refused:
		return &Flow{Traits: Opaque | Computed}
	case *program.Subquery:
		return s.subquery(e, in)
	case *program.Case:
		results, conditions := []*Flow{s.flow(e.Else, in)}, []*Flow{}
		for _, when := range e.Whens {
			conditions, results = append(conditions, s.flow(when.Cond, in)), append(results, s.flow(when.Then, in))
		}
		return chosen(either(conditions...), results)
	}
	if call, ok := e.(*program.Call); ok {
		if s.noteRanking(call, in); call.Over != nil {
			s.noteGroups(call.Over.PartitionBy, in)
		}
	}
	return s.applied(e, s.flows(program.Operands(e), in))
}

// applied is the flow of an operation, cast or call.
func (s *surveyor) applied(e program.Expr, args []*Flow) *Flow {
	if folded := fold(e, args); folded != nil {
		return folded
	}
	switch e := e.(type) {
	case *program.Cast:
		return args[0]
	case *program.Call:
		return s.call(e, args)
	case *program.Operation:
		if e.Op == program.EmptyAsNull {
			return args[0]
		}
		if e.Op >= program.IsNull && e.Op <= program.Like {
			s.noteComparison(e.Op, args)
		}
		if e.Op <= program.Or {
			return outline(args)
		}
	}
	return computed(args...)
}

func fold(e program.Expr, args []*Flow) *Flow {
	if slices.ContainsFunc(args, func(f *Flow) bool { return len(f.Constants) != 1 || f.Traits != 0 || len(f.Reads) > 0 }) {
		return nil
	}
	next := -1
	folded := constant.Fold(program.MapOperands(e, func(program.Expr) program.Expr {
		next++
		return &args[next].Constants[0]
	}))
	if folded == nil {
		return nil
	}
	return &Flow{Constants: []program.Literal{*folded}}
}

func (s *surveyor) call(call *program.Call, args []*Flow) *Flow {
	switch name := call.Name; {
	case IsRowCounter(call):
		return &Flow{Traits: Generated | Computed}
	case name == "decode" && len(args) > 2:
		s.noteComparison(program.Same, args[:2])
		results := []*Flow{args[len(args)-1]}
		for i := 2; i < len(args); i += 2 {
			results = append(results, args[i])
		}
		return chosen(either(args[0], args[1]), results)
	case name == "nvl2" && len(args) == 3:
		s.noteComparison(program.IsNull, args[:1])
		return either(args[1:]...)
	case call.Is(program.Coalesces):
		return either(args...)
	case (name == "max" || name == "min") && len(args) > 0:
		return args[0]
	}
	flow := computed(args...)
	flow.Functions = union(flow.Functions, call.Name)
	if len(flow.Reads)+len(flow.Inputs) == 0 && !flow.Has(Clocked) && call.Function() == nil {
		flow.Traits |= Opaque
	}
	return flow
}
