package steps

import (
	"fmt"

	"scd2hive/translate/finding"
	"scd2hive/translate/program"
)

// maxWork bounds the statements that are rewritten, with each copy of a loop's body counted.
const maxWork = 10_000

// maxColumns bounds those of all work tables together. Each value that a loop stores copies the columns before it.
const maxColumns = 500_000

// rewriter runs the steps in order, on names instead of rows: it knows which work tables hold each table at the moment,
// and which expression each variable.
type rewriter struct {
	state
	options Options
	usage   usage
	names   *names
	// seeds are the columns that show which numbers of a sequence are taken.
	seeds map[string][]Column
	// declared are the types of the variables, and whole the stored values that are known to need no rounding.
	declared map[string]program.Type
	whole    map[program.Expr]bool
	// helpers are the variables that the pass has added.
	helpers map[string]bool

	// path is true if the current statement runs; nil means always. In a loop it is a condition on the pass.
	path program.Expr
	// loop is the innermost one around the current statement, if any.
	loop *loop
	// trying says that a loop's body is only being tried out, so that it leaves no guards and no findings.
	trying bool

	header   *program.Header
	block    *block
	blocks   []*block
	stored   map[program.TableName]*stored
	findings []finding.Finding
	// work counts the statements so far, and columns those of the work tables.
	work, columns int
	spent         bool
}

// Rewrite returns the overwrites that do what bound steps do. The findings are the notes of the steps that matter, and
// the pass's own. If one of them blocks, the program is nil.
func Rewrite(steps []program.Step, options Options) (*Program, []finding.Finding) {
	var refusals []finding.Finding
	steps = withCopiesShared(steps)
	for _, step := range tooLarge(steps, false) {
		refusals = append(refusals, finding.LimitExceeded.At(step.Head().Place, fmt.Sprintf("written out, the statement has more than %d parts", maxNodes)))
	}
	if refusals != nil {
		return nil, finding.Sorted(refusals)
	}
	steps, usage := needed(steps, options)
	r := &rewriter{
		state: newState(), options: options, usage: usage, names: namesIn(steps, options.Define),
		stored: map[program.TableName]*stored{}, findings: usage.notes, declared: declaredTypes(steps), whole: map[program.Expr]bool{}, helpers: map[string]bool{},
	}
	r.seeds = r.seedColumns(steps)
	program.EachStep(steps, func(step program.Step) { r.findings = append(r.findings, step.Head().Notes...) })
	if finding.Gravest(r.findings) == finding.Blocks {
		return nil, finding.Sorted(r.findings)
	}
	if r.steps(steps); r.spent {
		return nil, finding.Sorted(r.findings)
	}
	r.rollBack()
	result := r.finish()
	if finding.Gravest(r.findings) == finding.Blocks {
		result = nil
	}
	return result, finding.Sorted(r.findings)
}

func (r *rewriter) steps(steps []program.Step) {
	for _, step := range steps {
		r.begin(step.Head())
		if r.work++; r.isSpent() {
			return
		}
		if r.loop == nil {
			r.identifyRows(step)
		}
		r.step(r.withPlainGroups(step))
	}
}

// isSpent reports whether the job is past a limit. It is then refused, so nothing that follows need be right.
func (r *rewriter) isSpent() bool {
	switch {
	case r.spent:
	case r.work >= maxWork:
		r.findings = append(r.findings, r.finding(finding.LimitExceeded, "with its loops written out, the job has more than %d statements", maxWork))
	case r.columns > maxColumns:
		r.findings = append(r.findings, r.finding(finding.LimitExceeded, "the job's work tables would have more than %d columns in all", maxColumns))
	default:
		return false
	}
	r.spent = true
	return true
}

func (r *rewriter) step(step program.Step) {
	if name, writes := program.Written(step); writes && !r.prepareWrite(name) {
		return
	}
	switch s := step.(type) {
	case *program.Insert:
		r.insert(s)
	case *program.Update:
		r.update(s)
	case *program.Delete:
		r.delete(s)
	case *program.Merge:
		r.merge(s)
	case *program.Truncate:
		r.delete(&program.Delete{Header: s.Header, Table: s.Table, Alias: r.names.alias("t")})
		r.variables[rowCountVariable] = fresh(program.Int(0))
	case *program.ForEach:
		r.forEach(s)
	case *program.If:
		r.branch(s)
	case *program.Assign:
		r.assign(s)
	case *program.Fetch:
		r.fetch(s)
	case *program.Abort:
		r.abort()
	case *program.Stop:
		r.stop(s)
	case *expectation:
		r.guardWhen(DependentPasses, r.resolveCondition(s.fails), s.problem)
	case *program.Opaque:
		r.opaque(s)
	default:
		r.report(finding.Unsupported, "this kind of step has no set-based form")
	}
}

func (r *rewriter) abort() {
	if r.path == nil && r.loop == nil {
		r.report(finding.Unsupported, "the job always ends with this error")
	}
	r.guardWhen(JobRaises, program.Bool(true), "the job raises an error")
}

func (r *rewriter) stop(s *program.Stop) {
	kind := JobRaises
	if s.OnDuplicates {
		kind = DependentPasses
	}
	r.guard(kind, r.forPasses(r.resolveQuery(s.Rows)), s.Problem)
}

func (r *rewriter) opaque(s *program.Opaque) {
	switch {
	case s.RollsBack:
		r.rollBack()
	case (s.Writes || s.Updates || s.WritesUnknown) && finding.Gravest(s.Notes) < finding.NeedsReview:
		r.report(finding.UnseenCode, "the step could not be read, and the HQL leaves it out")
	}
}

func (r *rewriter) finding(code finding.Code, format string, args ...any) finding.Finding {
	f := code.At(r.header.Place, fmt.Sprintf(format, args...))
	f.Excerpt = r.header.Text
	return f
}

func (r *rewriter) report(code finding.Code, format string, args ...any) {
	if !r.trying {
		r.findings = append(r.findings, r.finding(code, format, args...))
	}
}

// refused stands for a value that cannot be worked out. It blocks only if something that is published needs it.
func (r *rewriter) refused(code finding.Code, format string, args ...any) program.Expr {
	return &program.Refused{Finding: r.finding(code, format, args...)}
}

// finish gathers the results, and drops the work that none of them needs.
func (r *rewriter) finish() *Program {
	p := &Program{}
	for _, name := range r.written {
		if t := r.tables[name]; t.writer != nil && r.usage.published[name] {
			p.Results = append(p.Results, r.result(t))
		}
	}
	r.publishSequences(p)
	p.Blocks = r.prune(p.Results)
	read := r.inspect(p)
	for i := range p.Results {
		p.Results[i].ReadsOld = read[p.Results[i].Table.Name]
	}
	return p
}

// inspect reports what is left in the program that cannot be evaluated, and returns the tables that it reads.
func (r *rewriter) inspect(p *Program) map[program.TableName]bool {
	read := map[program.TableName]bool{}
	visitor := program.Visitor{
		OnScan: func(scan *program.Scan) { read[scan.Table] = true },
		OnExpr: func(e program.Expr) {
			switch e := e.(type) {
			case *program.Refused:
				r.findings = append(r.findings, e.Finding)
			case *program.NextValue, *program.RowID:
				r.report(finding.Unsupported, "%s stands where it has no set-based meaning", program.Format(e))
			}
		},
	}
	p.EachAction(func(b *Block, action Action) {
		r.header = &b.Header
		visitor.Query(QueryOf(action))
	})
	for _, result := range p.Results {
		visitor.Expr(result.Slice)
	}
	return read
}

// QueryOf returns the query that an action evaluates.
func QueryOf(action Action) program.Query {
	if guard, ok := action.(*Guard); ok {
		return guard.Rows
	}
	return action.(*Overwrite).Query
}
