package translate

import (
	"maps"
	"slices"

	"scd2hive/translate/divide"
	"scd2hive/translate/finding"
	"scd2hive/translate/output"
	"scd2hive/translate/program"
	"scd2hive/translate/scd2/mapping"
)

// endRecognition lets go of the recogniser, once each origin has the set of jobs that its decisions name.
func (s *shared) endRecognition(origins []*origin) {
	for _, o := range origins {
		o.recognisedWith(o.read.Jobs)
	}
	s.recogniser = nil
}

// leaveStepsToOrigins lets go of all that serves only to divide again. What then holds a step is the
// origins that need it, so the program shrinks with each load that is delivered.
func (s *shared) leaveStepsToOrigins() {
	night := s.division.Load().Night
	for _, job := range night.Jobs {
		for _, script := range job.Scripts {
			script.After = nil
		}
	}
	s.legacy.Runs, night.Jobs, night.Loads = nil, nil, nil
}

// delivered returns what the plan and the reports need of a load that has been handed over. It uses the origin up.
func (l *Load) delivered() *Load {
	kept, o := *l, l.origin
	if o.usual, o.others = nil, nil; o.job != nil {
		o.job = &divide.Job{Place: o.job.Place}
	}
	kept.recognised, kept.Suggested, kept.stages, kept.Replay.Agreement = nil, nil, nil, nil
	kept.Files, kept.Scripts = make([]output.File, len(l.Files)), slices.Clone(l.Scripts)
	for i, file := range l.Files {
		kept.Files[i].Path = file.Path
	}
	for i := range kept.Scripts {
		kept.Scripts[i].steps = nil
	}
	if m := l.Mapping; m != nil {
		kept.Mapping = &mapping.Mapping{
			Target: m.Target, Columns: m.Columns, SurrogateKey: m.SurrogateKey, Validity: m.Validity, Flag: m.Flag,
			Deletes:    mapping.Deletes{Policy: m.Deletes.Policy},
			NewVersion: []program.Assignment{{Column: m.Validity.From, Value: mapping.Value(m.NewVersion, m.Validity.From)}},
		}
	}
	return &kept
}

// noteSteps records what the project asks of the load's steps as a whole, which outlasts them.
func (l *Load) noteSteps() *Load {
	program.EachStep(l.Steps(), func(step program.Step) { l.serials = append(l.serials, step.Head().Serial) })
	filled := map[program.TableName]bool{}
	addFilled(filled, l.Steps(), nil)
	l.fills = slices.Collect(maps.Keys(filled))
	return l
}

// listedStep is what accounting needs of a step that writes, is harmless or could not be read.
type listedStep struct {
	place  finding.Place
	text   string
	serial int
	// table is set for a write, and other for the rest.
	table program.TableName
	other program.Step
}

// listSteps returns those of each run.
func listSteps(runs []*program.Run) [][]listedStep {
	all := make([][]listedStep, len(runs))
	var listed []listedStep
	for i, run := range runs {
		program.EachStep(run.Steps, func(step program.Step) {
			head := step.Head()
			entry := listedStep{place: head.Place, text: head.Text, serial: head.Serial}
			switch step.(type) {
			case *program.Harmless, *program.Opaque:
				entry.other = step
			default:
				var writes bool
				if entry.table, writes = program.Written(step); !writes {
					return
				}
			}
			listed = append(listed, entry)
		})
		all[i], listed = slices.Clone(listed), listed[:0]
	}
	return all
}
