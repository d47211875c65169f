package slice

import (
	"slices"
	"strconv"
	"strings"

	"scd2hive/translate/finding"
	"scd2hive/translate/program"
	"scd2hive/translate/scd2/constant"
)

// longestRepeat is the most steps of a load whose copies are looked for.
const longestRepeat = 500

// withoutRepeats drops the copies of a load that is pasted, or called, several times in a row.
func (c *cutter) withoutRepeats(steps []program.Step) []program.Step {
	prints := stepPrints{c, map[program.Step]stepPrint{}}
	for size := 1; 2*size <= len(steps) && size <= longestRepeat; size++ {
		first, second := steps[len(steps)-2*size:len(steps)-size], steps[len(steps)-size:]
		switch {
		case !sameWrite(first[size-1], second[size-1]) || !c.mayBeWholeLoad(second) || !prints.mayRepeat(first, second):
			continue
		case Print(first) == Print(second):
			c.slice.Repeated = second[size-1]
		case c.Runs[0].Form == program.ScriptJob && Print(undated(first)) == Print(undated(second)):
			c.note(finding.OneOffLeftOut, second[size-1], "the load is repeated here with other dates, as for another day; it is translated once")
		case c.Runs[0].Form == program.ScriptJob && c.onAnotherDay(first, second):
			c.note(finding.OneOffLeftOut, second[size-1], "the load is repeated here with other dates and tables, as for another day; the first is translated")
		default:
			continue
		}
		program.EachStep(second, func(step program.Step) {
			if _, writes := program.Written(step); writes {
				c.slice.LeftOut = append(c.slice.LeftOut, step)
			}
		})
		steps, size = steps[:len(steps)-size], 0
	}
	return steps
}

// stepPrints holds the prints of single steps, which rule most repeats out without a look at the whole lists.
type stepPrints struct {
	*cutter
	known map[program.Step]stepPrint
}

type stepPrint struct{ undated, anonymous, neither string }

func (p stepPrints) of(step program.Step) stepPrint {
	known, ok := p.known[step]
	if !ok {
		alone := []program.Step{step}
		known = stepPrint{Print(undated(alone)), Print(p.anonymous(alone)), Print(undated(p.anonymous(alone)))}
		p.known[step] = known
	}
	return known
}

func (p stepPrints) mayRepeat(first, second []program.Step) bool {
	otherTables, otherDates := false, false
	for i := range first {
		if !sameOutline(first[i], second[i]) {
			return false
		}
		a, b := p.of(first[i]), p.of(second[i])
		if a.neither != b.neither && a.undated != b.undated {
			return false
		}
		otherTables, otherDates = otherTables || a.undated != b.undated, otherDates || a.anonymous != b.anonymous
	}
	return !otherTables || otherDates
}

// sameOutline reports whether two steps make the same kinds of write, in the same branches and loops.
func sameOutline(a, b program.Step) bool {
	switch a := a.(type) {
	case *program.If:
		b, ok := b.(*program.If)
		return ok && slices.EqualFunc(a.Then, b.Then, sameOutline) && slices.EqualFunc(a.Else, b.Else, sameOutline)
	case *program.ForEach:
		b, ok := b.(*program.ForEach)
		return ok && slices.EqualFunc(a.Body, b.Body, sameOutline)
	}
	return sameWrite(a, b)
}

func (c *cutter) anonymous(steps []program.Step) []program.Step {
	return (&program.Rewriter{OnScan: func(scan *program.Scan) program.Relation {
		if scan.Table == c.Target {
			return scan
		}
		return &program.Scan{}
	}}).Steps(steps)
}

func undated(steps []program.Step) []program.Step {
	return (&program.Rewriter{OnExpr: func(e program.Expr) program.Expr {
		if _, dated := constant.Ordinary(e); dated {
			return program.Text("some day")
		}
		return e
	}}).Steps(steps)
}

// onAnotherDay reports whether steps differ in their dates, and else only in the tables that they read.
func (c *cutter) onAnotherDay(first, second []program.Step) bool {
	first, second = c.anonymous(first), c.anonymous(second)
	return Print(first) != Print(second) && Print(undated(first)) == Print(undated(second))
}

// mayBeWholeLoad tells a load from one statement of it, whose second run does something that the first does not.
func (c *cutter) mayBeWholeLoad(steps []program.Step) bool {
	if _, writes := program.Written(steps[0]); len(steps) > 1 || !writes {
		return true
	}
	looksUp := false
	(&program.Visitor{OnScan: func(scan *program.Scan) { looksUp = looksUp || scan.Table == c.Target }}).Step(steps[0])
	return looksUp && AddsRows(steps[0]) && ChangesRows(steps[0])
}

// callsAgain reports whether a script calls the same procedures in the same way several times, as one that tries a
// load out on changing rows does.
func callsAgain(steps []program.Step, script string) bool {
	called := slices.DeleteFunc(slices.Clone(steps), func(step program.Step) bool { return step.Head().Place.Job == script })
	size := 1 + slices.IndexFunc(called[min(1, len(called)):], func(step program.Step) bool {
		return step.Head().Place == called[0].Head().Place && step.Head().Text == called[0].Head().Text
	})
	if size == 0 || len(called)%size != 0 {
		return false
	}
	for call := range slices.Chunk(called, size) {
		if Print(call) != Print(called[:size]) {
			return false
		}
	}
	return true
}

// noteOtherFeeds looks, among the steps of all the calls, for one by which the script gives a later call other rows.
func (n *Slice) noteOtherFeeds(all []program.Step, script string) {
	for _, step := range all {
		same := func(kept program.Step) bool { return Print([]program.Step{kept}) == Print([]program.Step{step}) }
		if head := step.Head(); head.Place.Job == script && !slices.ContainsFunc(n.Steps, same) {
			found := finding.OneOffLeftOut.At(head.Place, "the script prepares other rows here and calls the load again; only the first call is translated")
			found.Excerpt = head.Text
			n.Findings = append(n.Findings, found)
			return
		}
	}
}

func sameWrite(a, b program.Step) bool {
	aTable, _ := program.Written(a)
	bTable, _ := program.Written(b)
	return aTable == bTable && AddsRows(a) == AddsRows(b) && ChangesRows(a) == ChangesRows(b)
}

// Print is the same for two lists of steps that differ only in layout and in the names of their variables.
func Print(steps []program.Step) string {
	p := &printer{numbers: map[string]string{}}
	p.steps(steps)
	return p.text.String()
}

type printer struct {
	text    strings.Builder
	numbers map[string]string
}

func (p *printer) number(name string) string {
	if _, ok := p.numbers[name]; !ok {
		p.numbers[name] = strconv.Itoa(len(p.numbers))
	}
	return p.numbers[name]
}

func (p *printer) write(parts ...string) {
	for _, part := range parts {
		p.text.WriteString(part)
		p.text.WriteByte(0)
	}
}

func (p *printer) steps(steps []program.Step) {
	rename := &program.Rewriter{OnExpr: func(e program.Expr) program.Expr {
		switch e := e.(type) {
		case *program.Variable:
			return &program.Variable{Name: p.number(e.Name)}
		case *program.Column:
			return &program.Column{Table: p.number(e.Table), Name: e.Name}
		}
		return e
	}}
	for _, step := range steps {
		table, _ := program.Written(step)
		p.write("(", table.String())
		p.step(rename.Step(step))
		p.write(")")
	}
}

func (p *printer) step(step program.Step) {
	switch step := step.(type) {
	case *program.Insert:
		p.write(append(slices.Clone(step.Columns), program.FormatQuery(step.Query))...)
	case *program.Update:
		p.assignments(step.Set, step.Where)
	case *program.Delete:
		p.write("delete", program.Format(step.Where))
	case *program.Merge:
		p.write(program.FormatQuery(&program.Select{From: step.Using, Where: step.On, Having: step.DeleteWhere}))
		p.assignments(step.Set, step.UpdateWhere)
		p.assignments(step.Insert, step.InsertWhere)
	case *program.ForEach:
		p.write(program.FormatQuery(step.Query))
		p.steps(step.Body)
	case *program.If:
		p.write(program.Format(step.Cond))
		p.steps(step.Then)
		p.write("else")
		p.steps(step.Else)
	case *program.Assign:
		p.write(p.number(step.Variable), program.Format(step.Value))
	case *program.Fetch:
		for _, variable := range step.Into {
			p.write(p.number(variable))
		}
		p.write(program.FormatQuery(step.Query))
	}
}

func (p *printer) assignments(set []program.Assignment, where program.Expr) {
	for _, assignment := range set {
		p.write(assignment.Column, program.Format(assignment.Value))
	}
	p.write("where", program.Format(where))
}
