package scd2

import (
	"slices"

	"scd2hive/translate/program"
)

// withDefaults spells assumed defaults out in the inserts, so that a replay runs the job as it was read.
// No insert names these columns.
func withDefaults(steps []program.Step, target program.TableName, defaults []program.Assignment) []program.Step {
	steps = (&program.Rewriter{}).Steps(steps)
	program.EachStep(steps, func(step program.Step) {
		if table, _ := program.Written(step); table != target {
			return
		}
		switch step := step.(type) {
		case *program.Insert:
			for _, d := range defaults {
				step.Columns, step.Query = append(slices.Clip(step.Columns), d.Column), withItem(step.Query, program.Item{Name: d.Column, Value: d.Value})
			}
		case *program.Merge:
			if len(step.Insert) > 0 {
				step.Insert = slices.Concat(step.Insert, defaults)
			}
		}
	})
	return steps
}

func withItem(query program.Query, item program.Item) program.Query {
	if set, ok := query.(*program.SetOp); ok {
		wider := *set
		wider.Left, wider.Right = withItem(set.Left, item), withItem(set.Right, item)
		return &wider
	}
	wider := *query.(*program.Select)
	wider.Items = append(slices.Clip(wider.Items), item)
	return &wider
}
