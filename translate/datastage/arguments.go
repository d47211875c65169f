package datastage

import (
	"fmt"
	"strings"

	"scd2hive/translate/datastage/graph"
	"scd2hive/translate/datastage/transformer"
	"scd2hive/translate/finding"
	"scd2hive/translate/program"
)

func (s *sequence) arguments(callee *graph.Job, activity *graph.Activity, place finding.Place) (passed map[string]argument, doubts []finding.Finding) {
	passed = map[string]argument{}
	for _, a := range activity.Arguments {
		parameter, ok := (&parameters{linker: s.linker, job: callee}).declared(a.Name)
		if !ok || !passes(a, parameter) {
			continue
		}
		value := s.evaluate(a.Value)
		if table, ok := s.partitionedTable(a.Value); ok {
			value = argument{value: program.Text(table)}
			doubts = append(doubts, finding.StageApproximated.At(place,
				fmt.Sprintf("the sequence runs job %s for one partition of %s at a time; the HQL takes the whole table", callee.Name, table)))
		} else if value.value == nil {
			value = s.standIn(parameter, a.Value, place)
		}
		passed[parameter.Name] = value
	}
	return passed, doubts
}

// partitionedTable reads an argument of the form "TABLE PARTITION(" : loop.$Counter : ")".
func (s *sequence) partitionedTable(text string) (string, bool) {
	parsed, err := transformer.Value(text, transformer.Scope{Resolve: func(name string) program.Expr {
		if strings.HasSuffix(strings.ToLower(name), ".$counter") {
			return &program.RowNumber{}
		}
		return s.resolve(name).value
	}})
	joined, ok := parsed.Expr.(*program.Operation)
	if err != nil || !ok || len(joined.Args) != 3 || !program.Contains(joined.Args[1], isRowNumber) || !isConstant(joined.Args[2], ")") {
		return "", false
	}
	prefix, _ := argument{value: joined.Args[0]}.constant()
	parts := strings.Fields(strings.ReplaceAll(prefix, "(", " ("))
	if len(parts) != 3 || !strings.EqualFold(parts[1], "partition") {
		return "", false
	}
	return parts[0], true
}

// evaluate has no value for an expression that needs a routine, or the result of an activity.
func (s *sequence) evaluate(text string) argument {
	var result, last argument
	parsed, err := transformer.Value(strings.Trim(strings.TrimSpace(text), "#"), transformer.Scope{Resolve: func(name string) program.Expr {
		last = s.resolve(name)
		result.notes = append(result.notes, last.notes...)
		return last.value
	}})
	if err != nil || exceeds(parsed.Expr, MaxValueSize) || program.Contains(parsed.Expr, needsServer) {
		return argument{}
	}
	if result.value = parsed.Expr; result.value == last.value {
		result.usual = last.usual
	}
	result.notes = finding.Sorted(result.notes)
	return result
}

func (s *sequence) resolve(name string) argument {
	if variable, ok := s.variables[strings.ToLower(name)]; ok {
		return variable
	}
	if a, ok := s.parameters.find(name); ok {
		return a
	}
	return argument{value: s.parameters.macro(name)}
}

func needsServer(e program.Expr) bool {
	switch e := e.(type) {
	case *program.Call:
		return transformer.TypeOf(e).Kind == program.UnknownType || e.Name == "oconv" || e.Name == "fmt"
	case *program.NextValue:
		return true
	}
	return false
}

// reserveHivevars keeps computed values from taking the name of a parameter that the sequence passes on.
func (s *sequence) reserveHivevars() {
	for _, stage := range s.job.Stages {
		if stage.Activity == nil {
			continue
		}
		for _, a := range stage.Activity.Arguments {
			(&program.Visitor{OnExpr: func(e program.Expr) {
				if param, ok := e.(*program.Param); ok {
					s.hivevars[param.Name] = true
				}
			}}).Expr(s.evaluate(a.Value).value)
		}
	}
}

// computation is an expression of a sequence, without its layout.
type computation struct {
	sequence   *graph.Job
	expression string
}

// standIn makes a hivevar of a computed value, under the parameter's name. Only where one sequence gives the
// parameter values that differ does it take another. A number that is drawn for each run is as good as any other.
func (s *sequence) standIn(parameter graph.Parameter, expression string, place finding.Place) argument {
	name := hivevar(parameter.Name)
	if value, known := s.linker.options.Values[name]; known {
		return argument{value: program.Text(value)}
	}
	key := strings.Join(strings.Fields(expression), " ")
	if s.computed[key] == "" {
		s.computed[key] = s.hivevars.claim(name)
	}
	param := &program.Param{Name: s.computed[key], Type: parameterType(parameter)}
	_, drawn := s.linker.parseLoosely(expression).(*program.NextValue)
	switch first, seen := s.linker.computed[param.Name]; {
	case drawn && param.Name != name:
		param.Name, param.Former = name, param.Name
	case drawn:
	case !seen:
		s.linker.computed[param.Name] = computation{s.job, key}
	case first.expression != key:
		s.linker.remarks[s.job] = append(s.linker.remarks[s.job], finding.SequenceNotKept.At(place,
			fmt.Sprintf("sequence %s works out parameter %s in another way, and both become the hivevar %s", first.sequence.Name, parameter.Name, param.Name)))
	}
	message := fmt.Sprintf("the sequence works out parameter %s; pass it as the hivevar %s", parameter.Name, param.Name)
	return argument{value: param, notes: []finding.Finding{finding.ComputedParameter.At(place, message)}}
}
