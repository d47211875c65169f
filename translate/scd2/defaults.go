package scd2

import (
	"slices"

	"scd2hive/translate/program"
)

// withValues spells assumed defaults and generated keys out in the inserts, so that the job runs as it was read.
func withValues(steps []program.Step, target program.TableName, values []program.Assignment) []program.Step {
	if len(values) == 0 {
		return steps
	}
	steps = (&program.Rewriter{}).Steps(steps)
	program.EachStep(steps, func(step program.Step) {
		if table, _ := program.Written(step); table != target {
			return
		}
		for _, value := range values {
			switch step := step.(type) {
			case *program.Insert:
				at := slices.Index(step.Columns, value.Column)
				if at < 0 {
					at, step.Columns = len(step.Columns), append(slices.Clip(step.Columns), value.Column)
				}
				step.Query = withItem(step.Query, at, value)
			case *program.Merge:
				if at := slices.IndexFunc(step.Insert, func(a program.Assignment) bool { return a.Column == value.Column }); at >= 0 {
					step.Insert[at].Value = filledIn(step.Insert[at].Value, value.Value)
				} else if len(step.Insert) > 0 {
					step.Insert = append(step.Insert, value)
				}
			}
		}
	})
	return steps
}

func withItem(query program.Query, at int, value program.Assignment) program.Query {
	if set, ok := query.(*program.SetOp); ok {
		wider := *set
		wider.Left, wider.Right = withItem(set.Left, at, value), withItem(set.Right, at, value)
		return &wider
	}
	wider := *query.(*program.Select)
	if wider.Items = slices.Clone(wider.Items); at < len(wider.Items) {
		wider.Items[at].Value = filledIn(wider.Items[at].Value, value.Value)
	} else {
		wider.Items = append(wider.Items, program.Item{Name: value.Column, Value: value.Value})
	}
	return &wider
}

// filledIn puts the assumed value where the job's own is NULL, or comes from code that is not in the input.
func filledIn(own, assumed program.Expr) program.Expr {
	switch e := own.(type) {
	case *program.Cast:
		if filledIn(e.Value, assumed) == assumed {
			return assumed
		}
	case *program.Refused:
		return assumed
	case *program.Call:
		if e.Function() == nil {
			return assumed
		}
	case *program.Literal:
		if isNull(e) {
			return assumed
		}
	}
	return &program.Call{Name: "nvl", Args: []program.Expr{own, assumed}}
}
