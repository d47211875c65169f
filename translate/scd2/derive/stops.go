package derive

import (
	"slices"

	"scd2hive/translate/finding"
	"scd2hive/translate/program"
	"scd2hive/translate/scd2/logic"
	"scd2hive/translate/scd2/mapping"
	"scd2hive/translate/scd2/term"
	"scd2hive/translate/scd2/trace"
)

// addStops gives the template the job's checks of whole tables and parameters, and notes those of single rows.
//
//	SELECT COUNT(*) INTO n FROM stage; IF n = 0 THEN RAISE ...
func (d *deriver) addStops(m *mapping.Mapping) {
	for _, abort := range d.Aborts {
		ofRows := slices.ContainsFunc(d.Atoms(abort.When), func(atom *term.Atom) bool {
			return atom.Kind == term.Exists || atom.Reads()&^(term.Param|term.Clock|term.Query) != 0
		})
		if ofRows || abort.When <= logic.True {
			d.noteAbort(abort)
			continue
		}
		failing := func(cond *term.Term) *program.Select {
			return &program.Select{Items: []program.Item{{Name: "failed", Value: program.Int(1)}}, Where: cond.Expr}
		}
		// The load has no use for some parameters. It stops where the job would, whatever they are.
		when := d.Not(d.Exists(d.Not(abort.When), func(v logic.Var) bool {
			test := d.Test(d.Atom(v))
			return !test.Pure() || !hasParamsOf(m, failing(test))
		}))
		if when != abort.When {
			d.noteAbort(abort)
		}
		if when == logic.False {
			continue
		}
		rows := failing(d.Spell(when))
		head := program.Header{Place: abort.Step.Place, Text: abort.Step.Text}
		m.Stops = append(m.Stops, &program.Stop{Header: head, Rows: rows, Problem: "the job's own check fails here"})
	}
}

// hasParamsOf reports whether a query needs no hivevar that the load does not need already.
func hasParamsOf(m *mapping.Mapping, query program.Query) bool {
	needed, has := map[string]bool{}, true
	load := &program.Visitor{OnExpr: func(e program.Expr) {
		if param, ok := e.(*program.Param); ok {
			needed[param.Name] = true
		}
	}}
	load.Query(m.Source)
	for _, assignment := range slices.Concat(m.NewKey, m.NewVersion, m.Close) {
		load.Expr(assignment.Value)
	}
	(&program.Visitor{OnExpr: func(e program.Expr) {
		param, ok := e.(*program.Param)
		has = has && (!ok || needed[param.Name])
	}}).Query(query)
	return has
}

func (d *deriver) noteAbort(abort trace.Write) {
	for _, s := range []situation{d.when(sourceRow, d.granted), d.matched(closedRow), d.when(currentRow|closedRow, d.living)} {
		when := s.given(abort.When)
		if when == logic.False {
			continue
		}
		if slices.ContainsFunc(d.Atoms(when), func(atom *term.Atom) bool { return atom.Reads()&^(term.Param|term.Clock) != 0 }) || when == logic.True {
			d.note(finding.JobStops, abort.Step, "the job can stop here with an error, and the HQL does not")
		} else {
			d.note(finding.ParameterCheck, abort.Step, "the job stops when "+d.Spell(when).String())
		}
		return
	}
}
