package link

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"scd2hive/translate/finding"
	"scd2hive/translate/oracle/lex"
	"scd2hive/translate/oracle/syntax"
	"scd2hive/translate/program"
)

// root is a run, with what it has inlined. Whatever is inlined somewhere is no run of its own.
type root struct {
	run    *run
	result *program.Run
	of     *routine
}

// Project makes the runs of the library's files.
func (l *Library) Project() *program.Project {
	roots, called := l.roots()
	project := &program.Project{Tables: slices.Clone(l.allTables)}
	jobs := jobList{seen: map[[2]string]*program.Job{}}
	hasRoutines := map[*File]bool{}
	for _, routine := range l.allRoutines {
		if !routine.syntax.IsFunction {
			jobs.add(routine.file.path, routine.job, program.ProcedureJob)
			hasRoutines[routine.file] = true
		}
	}
	for _, root := range roots {
		file := root.run.file
		if root.result.Form == program.ScriptJob && !hasRoutines[file] {
			jobs.add(file.path, file.name, program.ScriptJob)
		}
		if called.covers(root) || len(root.result.Steps) == 0 && hasRoutines[file] && root.result.Form == program.ScriptJob {
			continue
		}
		project.Runs, project.Tables = append(project.Runs, root.result), append(project.Tables, root.run.tables...)
		program.EachStep(root.result.Steps, func(step program.Step) { jobs.cover(l, step.Head().Place) })
	}
	for _, job := range jobs.list {
		for _, callee := range called.calls[finding.Place{File: job.File, Job: job.Name}] {
			if known := jobs.seen[[2]string{callee.File, callee.Job}]; known != nil {
				job.Calls = append(job.Calls, known)
			}
		}
	}
	l.addViews(project, &jobs)
	slices.SortStableFunc(project.Runs, func(a, b *program.Run) int { return strings.Compare(a.File, b.File) })
	slices.SortStableFunc(jobs.list, func(a, b *program.Job) int { return strings.Compare(a.File, b.File) })
	project.Jobs = jobs.list
	return project
}

// inlined records the routines and scripts that runs have taken in.
type inlined struct {
	routines map[*routine]bool
	files    map[*File]bool
	// calls holds the jobs that each job runs, in order.
	calls map[finding.Place][]finding.Place
}

func newInlined() inlined {
	return inlined{routines: map[*routine]bool{}, files: map[*File]bool{}, calls: map[finding.Place][]finding.Place{}}
}

func (i inlined) covers(root root) bool {
	if root.result.Form == program.ScriptJob {
		return i.files[root.run.file]
	}
	return root.of != nil && (i.routines[root.of] || root.of.syntax.IsFunction && !hasEffects(root.result.Steps))
}

func (l *Library) roots() ([]root, inlined) {
	var roots []root
	called := newInlined()
	allowances := map[*File]*int{}
	start := func(file *File, name string, form program.JobForm, of *routine, body func(*run)) root {
		r := l.newRun(file, name)
		allowances[file] = cmp.Or(allowances[file], r.allowance)
		r.inlined, r.allowance = called, allowances[file]
		return root{run: r, of: of, result: &program.Run{Name: name, File: file.path, Form: form, Steps: r.complete(func() { body(r) })}}
	}
	for _, file := range l.files {
		if !called.files[file] {
			roots = append(roots, start(file, file.name, program.ScriptJob, nil, (*run).script))
		}
	}
	// Callers tend to follow what they call, so going backwards spares most runs that would be thrown away.
	scripts := len(roots)
	for _, routine := range slices.Backward(l.allRoutines) {
		if !called.routines[routine] {
			roots = append(roots, start(routine.file, routine.job, program.ProcedureJob, routine, func(r *run) { r.uncalled(routine) }))
		}
	}
	slices.Reverse(roots[scripts:])
	for _, t := range l.allTriggers {
		if t.writes {
			roots = append(roots, start(t.file, t.syntax.Name, program.ProcedureJob, nil, func(r *run) { r.historyTrigger(t) }))
		}
	}
	return roots, called
}

type jobList struct {
	list []*program.Job
	seen map[[2]string]*program.Job
}

func (j *jobList) add(file, name string, form program.JobForm) *program.Job {
	key := [2]string{file, name}
	if j.seen[key] == nil {
		j.seen[key] = &program.Job{Name: name, File: file, Form: form}
		j.list = append(j.list, j.seen[key])
	}
	return j.seen[key]
}

// cover returns the job of a place, adding it if need be.
func (j *jobList) cover(l *Library, place finding.Place) *program.Job {
	if job := j.seen[[2]string{place.File, place.Job}]; job != nil {
		return job
	}
	if near := nearest(l.scripts[strings.ToLower(place.Job)], place.File); len(near) > 0 && near[0].path == place.File {
		return j.add(place.File, place.Job, program.ScriptJob)
	}
	return j.add(place.File, place.Job, program.ProcedureJob)
}

func (l *Library) addViews(project *program.Project, jobs *jobList) {
	for _, v := range l.allViews {
		r := l.newRun(v.file, v.file.name)
		r.source, r.outsideSteps = v.syntax.Origin(), true
		view := &program.View{Place: r.place()}
		refusal := r.try(func() {
			written := v.syntax.View
			view.Name, view.Columns, view.Query = r.tableName(written.Name), r.identifiers(written.Columns), r.query(written.Query, nil)
		})
		job := jobs.cover(l, view.Place)
		if job.Findings = append(job.Findings, r.notes...); refusal != nil {
			job.Findings = append(job.Findings, r.finding(finding.StatementSkipped, "the view was not read: %s", refusal.Message))
			continue
		}
		project.Views = append(project.Views, view)
	}
}

// script runs the current file from top to bottom.
func (r *run) script() {
	r.including = append(slices.Clip(r.including), r.file)
	r.examples = r.exampleArguments()
	statements := r.file.script.Statements
	for _, session := range r.file.script.Sessions {
		r.session(session, statements[session.From:session.To])
	}
	if r.file.script.Sessions == nil {
		for _, statement := range statements {
			r.statement(statement)
		}
	}
}

// session runs what one command of a shell script does. SQL*Plus commits when it ends, and forgets its settings.
func (r *run) session(session syntax.Session, statements []syntax.Statement) {
	outer, start := r.source, len(r.steps)
	r.source = &session.Source
	body := func() {
		for _, statement := range statements {
			r.statement(statement)
		}
		r.endTransaction()
	}
	if session.When == nil {
		body()
	} else if why := r.try(func() { r.choose(r.expr(session.When, nil), body, func() {}) }); why != nil {
		r.abandon(&syntax.Block{Body: statements}, *why)
	}
	for _, note := range session.Notes {
		annotate(r.steps[start:], r.placed(note))
	}
	r.source, r.dateFormat, r.fleeting = outer, "", nil
}

// onlySetsUp reports whether a script drops a table that it then defines, and never fills.
func (r *run) onlySetsUp(drop *program.Truncate) bool {
	script, name := r.file.script, drop.Table.Name
	return drop.Defines && r.frame == nil && script.Written[name] == nil && script.Created[name] >= r.place().Line
}

// scriptsNamed returns the files that a script may mean by a path. SQL*Plus supplies .sql if it has no extension.
func (r *run) scriptsNamed(name string) []*File {
	base := strings.ToLower(baseName(name))
	candidates := r.library.scripts[strings.TrimSuffix(base, path.Ext(base))]
	if exact := slices.DeleteFunc(slices.Clone(candidates), func(file *File) bool {
		return !strings.EqualFold(path.Ext(file.path), cmp.Or(path.Ext(base), ".sql"))
	}); len(exact) > 0 || r.file.script.Sessions != nil {
		candidates = exact
	}
	return nearest(candidates, path.Join(path.Dir(strings.ReplaceAll(r.file.path, `\`, "/")), name))
}

func (r *run) include(include *syntax.Include) {
	name := include.Path
	if lex.HasPlaceholder(name) {
		name = baseName(name)
		r.try(func() { name = r.identifier(name) })
	}
	candidates := r.scriptsNamed(name)
	switch base := strings.ToLower(baseName(name)); {
	case len(candidates) == 1:
	case include.IsProfile:
		r.harmless("the shell reads its settings")
		return
	case r.library.options.Routines.effectOf(base) == Harmless:
		r.harmless(declaredHarmless)
		return
	default:
		r.noteAbout(finding.Subject{Kind: finding.Command, Name: base}, finding.UnseenCode, "the script %s is not in the input, or is there more than once", name)
		r.unknownWork(nil)
		return
	}
	file := candidates[0]
	if slices.Contains(r.including, file) {
		r.refuse(finding.LimitExceeded, "the script %s runs itself", include.Path)
	}
	if !r.inlined.files[file] {
		*r.allowance += nodesPerByte * file.size
	}
	r.inlined.files[file] = true
	unpassed := r.finding(finding.AssumedCode, "the arguments of %s are not passed on: each that it reads is a hivevar, with one value for all its calls", include.Path)
	r.callers = r.calling(file, file.name)
	r.file, r.job, r.pinned = file, file.name, nil
	start := len(r.steps)
	if r.script(); include.HasArguments {
		annotate(r.steps[start:], unpassed)
	}
}
