package datastage

import (
	"fmt"
	"math/big"
	"slices"

	"scd2hive/translate/finding"
	"scd2hive/translate/program"
)

// callSet holds positions among the calls of a plan. It is never changed once made.
type callSet struct{ bits *big.Int }

func (s callSet) has(i int) bool { return s.bits != nil && s.bits.Bit(i) == 1 }

func (s callSet) with(i int) callSet { return s.or(callSet{new(big.Int).SetBit(new(big.Int), i, 1)}) }

func (s callSet) or(other callSet) callSet {
	switch {
	case s.bits == nil:
		return other
	case other.bits == nil:
		return s
	}
	return callSet{new(big.Int).Or(s.bits, other.bits)}
}

func (s callSet) and(other callSet) callSet {
	if s.bits == nil || other.bits == nil {
		return callSet{}
	}
	return callSet{new(big.Int).And(s.bits, other.bits)}
}

// contender is a step of the call at a position of a plan.
type contender struct {
	position int
	step     program.Step
}

// races finds the jobs that branches of a sequence run side by side on one table.
type races struct {
	*plan
	emptying, adding map[program.TableName][]contender
	// generated holds the names of the columns that some job fills with new keys.
	generated nameSet
	// meantFirst holds, for each call, those that must be meant to finish before it though nothing says so.
	meantFirst map[int][]int
}

func (p *plan) sideBySide(a, b int) bool {
	return a != b && !p.earlier[a].has(b) && !p.earlier[b].has(a)
}

// inMeantOrder returns the calls with a table filled before it is read, and rows closed before others are added.
func (p *plan) inMeantOrder() []*call {
	if !p.forks {
		return p.calls
	}
	r := races{p, map[program.TableName][]contender{}, map[program.TableName][]contender{}, nameSet{}, map[int][]int{}}
	r.each(r.index)
	r.each(func(c contender) {
		r.readsWhileRefilled(c)
		r.closesWhileAdded(c)
	})
	var order []*call
	var started, unfinished callSet
	var emit func(i int)
	emit = func(i int) {
		if started.has(i) {
			return
		}
		outer := unfinished
		started, unfinished = started.with(i), unfinished.with(i)
		for j := range i {
			if p.earlier[i].has(j) {
				emit(j)
			}
		}
		for _, j := range r.meantFirst[i] {
			// The sequence's own order prevails where the two would form a circle.
			if waits := p.earlier[j].and(unfinished); waits.bits == nil || waits.bits.Sign() == 0 {
				emit(j)
			}
		}
		order, unfinished = append(order, p.calls[i]), outer
	}
	for i := range p.calls {
		emit(i)
	}
	return order
}

func (r races) each(visit func(contender)) {
	for i, c := range r.calls {
		program.EachStep(c.steps, func(step program.Step) { visit(contender{i, step}) })
	}
}

func (r races) index(c contender) {
	switch step := c.step.(type) {
	case *program.Truncate:
		r.emptying[step.Table] = append(r.emptying[step.Table], c)
	case *program.Insert:
		r.adding[step.Table] = append(r.adding[step.Table], c)
		for _, a := range insertedBy(step) {
			r.generated[a.Column] = r.generated[a.Column] || program.Contains(a.Value, isGenerated)
		}
	}
}

func (r races) note(on, other contender, format string, table program.TableName) {
	head := on.step.Head()
	message := fmt.Sprintf("sequence %s runs jobs %s and %s side by side, ", r.root.Name, head.Place.Job, other.step.Head().Place.Job)
	head.Notes = finding.Sorted(append(slices.Clip(head.Notes), finding.JobsRace.At(head.Place, message+fmt.Sprintf(format, table))))
}

// readsWhileRefilled passes over a table that the reader's own branch fills: the branches then differ in a parameter of its name.
func (r races) readsWhileRefilled(reader contender) {
	for _, table := range scansOf(func(v *program.Visitor) { v.Step(reader.step) }) {
		writers := r.emptying[table]
		if slices.ContainsFunc(writers, func(w contender) bool {
			return w.position == reader.position || r.earlier[reader.position].has(w.position)
		}) {
			continue
		}
		for _, writer := range writers {
			if r.sideBySide(reader.position, writer.position) {
				r.meantFirst[reader.position] = append(r.meantFirst[reader.position], writer.position)
				r.note(reader, writer, "and the first reads %s, which the second fills; it was taken to wait for that", table)
				break
			}
		}
	}
}

func (r races) closesWhileAdded(closer contender) {
	table, writes := program.Written(closer.step)
	if !writes || !changesRows(closer.step) {
		return
	}
	noted := false
	for _, adder := range r.adding[table] {
		if !r.sideBySide(closer.position, adder.position) {
			continue
		}
		r.meantFirst[adder.position] = append(r.meantFirst[adder.position], closer.position)
		if !noted && !sparesNewRows(closer.step, func(column string) bool { return r.generated[column] }) {
			r.note(closer, adder, "and the first may change the rows that the second adds to %s; it was taken to finish before", table)
			noted = true
		}
	}
}

// picksAndSets returns the condition by which a step picks rows, and what it assigns to them.
func picksAndSets(step program.Step) (program.Expr, []program.Assignment) {
	switch step := step.(type) {
	case *program.Update:
		return step.Where, step.Set
	case *program.Delete:
		return step.Where, nil
	case *program.Merge:
		return step.On, step.Set
	}
	return nil, nil
}

func assigns(list []program.Assignment, column string) bool {
	return slices.ContainsFunc(list, func(a program.Assignment) bool { return a.Column == column })
}

// insertedBy returns the values of the rows that a step adds, as far as it names their columns.
func insertedBy(step program.Step) (list []program.Assignment) {
	switch step := step.(type) {
	case *program.Merge:
		return step.Insert
	case *program.Insert:
		for i, item := range program.Items(step.Query) {
			if i < len(step.Columns) {
				list = append(list, program.Assignment{Column: step.Columns[i], Value: item.Value})
			}
		}
	}
	return list
}

func addsRows(step program.Step) bool {
	_, inserts := step.(*program.Insert)
	return inserts || len(insertedBy(step)) > 0
}

// sparesNewRows reports whether a step picks its rows by something that tells versions apart: a generated key,
// or a date that is neither a constant nor the end that it sets.
func sparesNewRows(step program.Step, isGenerated func(column string) bool) bool {
	condition, set := picksAndSets(step)
	isSet := func(e program.Expr) bool {
		column, ok := e.(*program.Column)
		return ok && assigns(set, column.Name)
	}
	return program.Contains(condition, func(e program.Expr) bool {
		test, ok := e.(*program.Operation)
		if !ok || len(test.Args) != 2 || slices.ContainsFunc(test.Args, neverNull) || slices.ContainsFunc(test.Args, isSet) {
			return false
		}
		return slices.ContainsFunc(test.Args, func(arg program.Expr) bool {
			column, ok := arg.(*program.Column)
			// Only the values of the link have a type yet.
			return ok && (isGenerated(column.Name) && column.Type == program.Type{} || column.Type.IsTemporal())
		})
	})
}
