package link

import (
	"slices"

	"scd2hive/translate/finding"
	"scd2hive/translate/oracle/syntax"
	"scd2hive/translate/program"
)

// The aliases of a trigger's rows, and the names of its events.
const (
	newRow, oldRow                = "new_row", "old_row"
	inserting, updating, deleting = "inserting", "updating", "deleting"
)

// trigger is a trigger, with what has been found out about it.
type trigger struct {
	file   *File
	syntax *syntax.Trigger
	table  program.TableName
	// stamps are the values that it gives every updated row.
	stamps []program.Assignment
	// unexplained holds the events on which it does more than defaults and stamps can say.
	unexplained map[string]bool
	// writes says that it writes tables.
	writes bool
}

func (t *trigger) events() []string {
	var events []string
	for i, fires := range []bool{t.syntax.OnInsert, t.syntax.OnUpdate, t.syntax.OnDelete} {
		if fires {
			events = append(events, []string{inserting, updating, deleting}[i])
		}
	}
	return events
}

// triggerBody emits a trigger's steps for one event.
func (r *run) triggerBody(t *trigger, event string, after, before *record) {
	saved := r.context
	r.event, r.frame, r.env = event, &frame{}, &env{}
	r.env.set(":"+t.syntax.New, after)
	r.env.set(":"+t.syntax.Old, before)
	body := func() { r.statement(t.syntax.Body) }
	steps := r.collect(func() {
		if t.syntax.When == nil {
			body()
			return
		}
		// WHEN names the rows without their colons.
		r.env.set(t.syntax.New, after)
		r.env.set(t.syntax.Old, before)
		r.choose(r.value(t.syntax.When), body, func() {})
	})
	r.steps = append(r.steps, r.settle(steps, &r.frame.exit)...)
	r.context = saved
}

// analyse turns what a trigger assigns into column defaults and stamps, where that says all of it.
func (l *Library) analyse(t *trigger) {
	t.unexplained, t.table = map[string]bool{}, t.syntax.Table
	for _, event := range t.events() {
		r := l.newRun(t.file, t.syntax.Name)
		r.source = t.syntax.Origin()
		explained := false
		r.try(func() {
			t.table = r.tableName(t.syntax.Table)
			after, before := r.newRecord(newRow, &shape{}), r.newRecord(oldRow, &shape{})
			steps := r.collect(func() { r.triggerBody(t, event, after, before) })
			t.writes = t.writes || hasEffects(steps)
			set, folded := r.assignedByTrigger(steps, after, before)
			explained = folded && (len(set) == 0 || t.syntax.Before && t.syntax.EachRow && r.applyTrigger(t, event, set))
		})
		t.unexplained[event] = !explained
	}
}

func (r *run) assignedByTrigger(steps []program.Step, after, before *record) ([]program.Assignment, bool) {
	initial := map[string]program.Expr{}
	for _, rec := range []*record{after, before} {
		for field, v := range rec.fields {
			initial[v.name] = &program.Column{Table: rec.name, Name: field}
		}
	}
	f := &folding{run: r, values: map[string]program.Expr{}, initial: func(name string) program.Expr { return initial[name] }}
	if !f.steps(steps) || f.fetches > 0 || finding.Gravest(f.notes) >= finding.NeedsReview {
		return nil, false
	}
	var set []program.Assignment
	for _, field := range after.order {
		if value := f.values[after.fields[field].name]; value != nil {
			set = append(set, program.Assignment{Column: field, Value: value})
		}
	}
	return set, true
}

func readsRow(e program.Expr) bool {
	return program.Contains(e, func(inner program.Expr) bool {
		switch inner.(type) {
		case *program.Column, *program.Variable, *program.Refused:
			return true
		}
		return false
	})
}

func (r *run) applyTrigger(t *trigger, event string, set []program.Assignment) bool {
	if event != inserting {
		if t.syntax.OfColumns || slices.ContainsFunc(set, func(a program.Assignment) bool { return readsRow(a.Value) }) {
			return false
		}
		t.stamps = set
		return true
	}
	all := true
	for _, assignment := range set {
		column := program.ColumnDef{Name: assignment.Column, Default: assignment.Value, Applies: program.Always}
		if fallback := valueIfNull(assignment); fallback != nil {
			column.Default, column.Applies = fallback, program.WhenNull
		}
		for _, table := range r.library.partialTable(t.table, r.place()) {
			own, _ := table.Column(column.Name)
			if readsRow(column.Default) || column.Applies == program.WhenNull && own.Default != nil {
				all = false
			} else if !table.Inferred && own.Name == "" {
				all = false
			} else {
				modifyColumn(table, column)
			}
		}
	}
	return all
}

// valueIfNull returns x from IF :NEW.c IS NULL THEN :NEW.c := x, or from :NEW.c := NVL(:NEW.c, x).
func valueIfNull(assignment program.Assignment) program.Expr {
	isItself := func(e program.Expr) bool {
		column, ok := e.(*program.Column)
		return ok && column.Table == newRow && column.Name == assignment.Column
	}
	switch e := assignment.Value.(type) {
	case *program.Call:
		if (e.Name == "nvl" || e.Name == "coalesce") && len(e.Args) == 2 && isItself(e.Args[0]) {
			return e.Args[1]
		}
	case *program.Case:
		test, ok := e.Whens[0].Cond.(*program.Operation)
		if ok && len(e.Whens) == 1 && test.Op == program.IsNull && isItself(test.Args[0]) && isItself(e.Else) {
			return e.Whens[0].Then
		}
	}
	return nil
}

// fireTriggers adds to a write what the table's triggers stamp, and a note on whatever else they do.
func (r *run) fireTriggers(step program.Step, table program.TableName) {
	for _, t := range r.library.triggers[table.Name] {
		if !sameTable(t.table, table) {
			continue
		}
		fired := map[string]bool{}
		switch s := step.(type) {
		case *program.Insert:
			fired[inserting] = true
		case *program.Delete:
			fired[deleting] = true
		case *program.Update:
			fired[updating], s.Set = true, stamped(s.Set, t.stamps)
		case *program.Merge:
			fired[inserting], fired[updating], fired[deleting] = s.Insert != nil, s.Set != nil, s.DeleteWhere != nil
			s.Set = stamped(s.Set, t.stamps)
		}
		if slices.ContainsFunc(t.events(), func(event string) bool { return fired[event] && t.unexplained[event] }) {
			r.note(finding.TriggerEffect, "writing %s fires the trigger %s, whose work was not translated", table, t.syntax.Name)
		}
	}
}

// disable stands for switching a trigger off, which the defaults and stamps made of it know nothing of.
func (r *run) disable(s *syntax.DisableTrigger) {
	at := slices.IndexFunc(r.library.allTriggers, func(t *trigger) bool { return t.syntax.Name == s.Name || t.table.Name == s.Table })
	if at < 0 {
		r.harmless("it disables a trigger that is not in the input")
		return
	}
	t := r.library.allTriggers[at]
	r.note(finding.TriggerEffect, "the job disables the trigger %s; it was read as if it always fired", t.syntax.Name)
	r.emit(&program.Opaque{Mentions: []string{t.table.Name}})
}

func stamped(set, stamps []program.Assignment) []program.Assignment {
	if set == nil {
		return nil
	}
	for _, stamp := range stamps {
		set = append(slices.DeleteFunc(set, func(a program.Assignment) bool { return a.Column == stamp.Column }), stamp)
	}
	return set
}

// historyTrigger shows a trigger's writes as a loop over its table, so that what it keeps is reported as a manual load.
func (r *run) historyTrigger(t *trigger) {
	r.source = t.syntax.Origin()
	why := r.finding(finding.HistoryTrigger, "the trigger %s writes this table row by row as %s changes, so there is no nightly source to load from",
		t.syntax.Name, t.table)
	event := t.events()[0]
	if t.syntax.OnUpdate {
		event = updating
	}
	rows := &program.Select{Items: []program.Item{{Value: &program.Star{}}}, From: &program.Scan{Table: t.table, Alias: t.table.Name}}
	refused := r.try(func() {
		r.forEach(newRow, r.capture(newRow, rows), &loop{}, nil, func(current *row) {
			r.triggerBody(t, event, rowRecord(newRow, current), rowRecord(oldRow, current))
		})
	})
	if refused != nil {
		r.abandon(t.syntax.Body, *refused)
	}
	annotate(r.steps, why)
}
