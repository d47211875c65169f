package datastage

import (
	"fmt"
	"maps"
	"math"
	"slices"

	"scd2hive/translate/datastage/graph"
	"scd2hive/translate/finding"
	"scd2hive/translate/program"
)

// translation is the work on one call of one job.
type translation struct {
	*call
	linker   *linker
	jobPlace finding.Place
	bodies   []*body
	stages   int
	aliases  nameSet
	// emptiable holds the columns that can be the empty string.
	emptiable map[*program.Column]bool
	// absences holds the conditions under which a side of a join gave no row, and keyValues what each key of a side was matched with.
	absences  map[program.Expr]bool
	keyValues map[program.Expr]program.Expr
	touched   map[program.TableName][]contact
}

func (l *linker) translate(c *call) {
	*c = call{job: c.job, passed: c.passed, notes: c.notes, defaults: map[string]string{}}
	t := &translation{call: c, linker: l, jobPlace: l.place(c.job), aliases: nameSet{}, emptiable: map[*program.Column]bool{}}
	t.absences, t.keyValues = map[program.Expr]bool{}, map[program.Expr]program.Expr{}
	t.open(&body{graph: c.job, parameters: &parameters{linker: l, job: c.job, passed: c.passed}})
	if t.stages > MaxStages {
		c.steps = []program.Step{refusal(t.jobPlace, finding.LimitExceeded,
			fmt.Sprintf("the job has more than %d stages, or a container that holds itself", MaxStages))}
		return
	}
	header := program.Header{Place: t.jobPlace, Text: "Job " + c.job.Name}
	if c.job.HasControlCode {
		c.steps = append(c.steps, unseenStep(header, "the job's control code is not translated"))
	}
	c.steps = slices.Concat(c.steps, subroutine(header, c.job.Before), t.work(), subroutine(header, c.job.After))
	annotate(c.steps, c.notes)
	for _, b := range t.bodies {
		if doubt := b.graph.CharsetDoubt; doubt != "" {
			annotate(c.steps, []finding.Finding{finding.CharacterSetDoubt.At(t.jobPlace, b.graph.Name+": "+doubt)})
		}
	}
}

func subroutine(header program.Header, routine *graph.Subroutine) []program.Step {
	if routine == nil {
		return nil
	}
	header.Text += ", subroutine " + routine.Name
	return []program.Step{routineStep(header, routine.Name)}
}

// lastPhase comes after the rows of every link.
const lastPhase = math.MaxInt

// schedule holds what happens in each phase of a job: scripts, then rows, then scripts.
type schedule struct {
	before, after map[int][][]program.Step
	targets       map[int][]target
}

// work orders what the stages do. Those of one phase run at once, so a script comes before or after all their rows.
func (t *translation) work() []program.Step {
	s := schedule{map[int][][]program.Step{}, map[int][][]program.Step{}, map[int][]target{}}
	for _, b := range t.bodies {
		for _, stage := range b.graph.Stages {
			n := node{b, stage}
			n.scripts(s)
			for _, link := range stage.Inputs {
				for _, written := range n.targets(link) {
					s.targets[written.rows.phase] = append(s.targets[written.rows.phase], written)
				}
			}
		}
	}
	phases := slices.Concat(slices.Collect(maps.Keys(s.before)), slices.Collect(maps.Keys(s.targets)), slices.Collect(maps.Keys(s.after)))
	slices.Sort(phases)
	var steps []program.Step
	for _, phase := range slices.Compact(phases) {
		steps = slices.Concat(steps, slices.Concat(s.before[phase]...), together(s.targets[phase]), closesFirst(s.after[phase]))
	}
	return steps
}

// scripts schedules a stage's SQL and subroutines. A server job runs the SQL of a link when it opens or closes
// that link, which matters where it reads back what it has written.
func (n node) scripts(s schedule) {
	header := program.Header{Place: n.place(nil), Text: title(n.stage)}
	s.before[0] = append(s.before[0], subroutine(header, n.stage.Before))
	var last []program.Step
	for i, link := range slices.Concat(n.stage.Inputs, n.stage.Outputs) {
		access, writes := link.Read, i < len(n.stage.Inputs)
		if writes {
			access = link.Write
		}
		if access == nil || len(access.BeforeSQL)+len(access.AfterSQL) == 0 {
			continue
		}
		phase := 0
		if n.job.Kind == graph.Server {
			phase = n.flow(link).phase
		}
		s.before[phase] = append(s.before[phase], n.script(access.BeforeSQL, access))
		if after := n.script(access.AfterSQL, access); writes && n.job.Kind == graph.Server {
			s.after[phase] = append(s.after[phase], after)
		} else {
			last = append(last, after...)
		}
	}
	s.after[lastPhase] = append(s.after[lastPhase], n.unknownEnd(), append(last, subroutine(header, n.stage.After)...))
}

func (n node) script(texts []string, access *graph.Access) (steps []program.Step) {
	for _, sql := range texts {
		steps = append(steps, n.statements(n.embed(sql, access, nil, nil))...)
	}
	annotate(steps, n.caveats(access))
	return steps
}

// unknownEnd accounts for a stage that takes rows and may write them anywhere.
func (n node) unknownEnd() []program.Step {
	takes := slices.ContainsFunc(n.stage.Inputs, func(link *graph.Link) bool { return link.Write == nil && link.WriteFile == nil })
	if n.stage.Container != nil && n.inner[n.stage] == nil {
		header := program.Header{Place: n.place(nil), Text: title(n.stage)}
		return []program.Step{unseenStep(header, "shared container "+n.stage.Container.Shared+" is not in the input")}
	}
	if !takes || len(n.stage.Outputs) > 0 {
		return nil
	}
	header := program.Header{Place: n.place(nil), Text: title(n.stage)}
	if meaningOf(n.stage).read != nil {
		return []program.Step{&program.Harmless{Header: header, Reason: "writes no table"}}
	}
	return []program.Step{unseenStep(header, title(n.stage)+": what this kind of stage writes is not known")}
}

// closesFirst orders scripts that run at once as they are meant: what changes rows comes before what adds them.
func closesFirst(scripts [][]program.Step) []program.Step {
	var changing, adding []program.Step
	for _, script := range scripts {
		if len(changedBy(script)) == 0 {
			adding = append(adding, script...)
		} else {
			changing = append(changing, script...)
		}
	}
	return append(changing, adding...)
}

// together writes links whose rows flow at the same time. Each sees the tables as they were at the start, so a
// link that reads what is being written is first put aside in a scratch table.
func together(targets []target) []program.Step {
	var aside, clearing []program.Step
	writes := make([][]program.Step, len(targets))
	writers := map[program.TableName]int{}
	cleared := map[program.TableName]bool{}
	for i, t := range targets {
		if t.clears && t.table.Name != "" && !cleared[t.table] {
			header := t.header("empty first")
			header.Notes = nil
			cleared[t.table], clearing = true, append(clearing, &program.Truncate{Header: header, Table: t.table})
			writers[t.table]++
		}
		writes[i] = t.steps()
		for _, table := range writtenBy(writes[i]) {
			writers[table]++
		}
	}
	for i, t := range targets {
		if t.readsWhatOthersWrite(writes[i], writers) {
			filling := t.putAside()
			aside, writes[i] = append(aside, filling...), t.steps()
		}
	}
	return slices.Concat(aside, clearing, closesFirst(writes))
}

// readsWhatOthersWrite leaves out the link's own write if that is one step, since a step reads before it writes.
func (t target) readsWhatOthersWrite(own []program.Step, writers map[program.TableName]int) bool {
	ownWrites := map[program.TableName]int{}
	if len(own) == 1 {
		for _, table := range writtenBy(own) {
			ownWrites[table]++
		}
	}
	read := scansOf(func(v *program.Visitor) { v.Query(t.rows.query()) })
	return slices.ContainsFunc(own, hasEffect) &&
		slices.ContainsFunc(read, func(table program.TableName) bool { return writers[table] > ownWrites[table] })
}

// putAside makes the target read a scratch table, and returns the steps that fill it.
func (t *target) putAside() []program.Step {
	alias := t.aliases.claim(identifier(t.link.Name) + "_rows")
	table := program.TableName{Schema: scratchSchema, Name: identifier(t.job.Name) + "_" + alias}
	scratch := usage{Table: program.Table{Name: table, Temporary: true, Place: t.place(t.link)}, role: defined}
	for _, c := range t.rows.fields {
		scratch.Columns = append(scratch.Columns, program.ColumnDef{Name: c.name, Type: c.dataType})
	}
	t.usages = append(t.usages, scratch)
	header := t.header(modeLabels[t.mode])
	steps := []program.Step{
		&program.Truncate{Header: header, Table: table},
		&program.Insert{Header: header, Table: table, Columns: namesOf(t.rows), Query: t.rows.query()},
	}
	t.rows = t.over(t.rows, &program.Scan{Table: table, Alias: alias}, alias)
	return steps
}
