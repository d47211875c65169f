package slice

import (
	"slices"

	"scd2hive/translate/program"
	"scd2hive/translate/scd2/constant"
)

// consumes reports whether a write marks or removes the rows that the run has read, as of a queue:
//
//	INSERT INTO dim SELECT ... FROM src WHERE done = 'N';
//	UPDATE src SET done = 'Y' WHERE done = 'N';
//
// An edit of test data picks or changes rows by a column that is read as data, or makes room for the next test's rows.
func consumes(n *node) bool {
	table := tableOf(n)
	readers, _ := split(n.run.reads.on(table), n.position-1)
	if Defines(n.step) || AddsRows(n.step) || len(readers) == 0 {
		return false
	}
	if _, later := split(n.run.writes.on(table), n.position); Empties(n.step) {
		return !slices.ContainsFunc(later, spellsRow)
	}
	steps := make([]program.Step, len(readers))
	for i, reader := range readers {
		steps[i] = reader.step
	}
	return GoesByMarks(n.step, steps)
}

// GoesByMarks reports whether a write sets and tests only columns that its table's readers do not take as data.
func GoesByMarks(write program.Step, readers []program.Step) bool {
	isData, isTested := map[string]bool{}, map[string]bool{}
	reads := &program.Visitor{OnExpr: func(e program.Expr) {
		if column, ok := e.(*program.Column); ok {
			isData[column.Name] = true
		} else if name := testedColumn(e); name != "" {
			isTested[name] = true
		}
	}}
	for _, reader := range readers {
		reads.Step(reader)
	}
	isMark := func(name string) bool { return isTested[name] || !isData[name] }
	marks := !slices.ContainsFunc(Assignments(write), func(a program.Assignment) bool { return !isMark(a.Column) })
	(&program.Visitor{OnExpr: func(e program.Expr) {
		column, ok := e.(*program.Column)
		marks = marks && (!ok || isMark(column.Name))
	}}).Step(write)
	return marks
}

func spellsRow(n *node) bool { return n.literal && AddsRows(n.step) }

// stampsRun reports whether a write notes the time of the run for the next one to read, or makes room for that:
//
//	DELETE FROM runs WHERE job = 'dim';
//	INSERT INTO runs VALUES ('dim', SYSDATE);
func stampsRun(n *node) bool {
	writes, reads := n.run.writes.on(tableOf(n)), n.run.reads.on(tableOf(n))
	last := writes[len(writes)-1]
	return len(reads) > 0 && reads[len(reads)-1].position < n.position && !Defines(n.step) &&
		spellsRow(last) && readsClock(last.step) && slices.IndexFunc(writes, spellsRow) == len(writes)-1
}

// testedColumn returns the column that a condition holds against constants alone, as in NVL(done, 'N') = 'N'.
func testedColumn(e program.Expr) (name string) {
	test, ok := e.(*program.Operation)
	if !ok || !slices.Contains([]program.Op{program.Equal, program.NotEqual, program.In, program.IsNull}, test.Op) {
		return ""
	}
	varying := slices.DeleteFunc(slices.Clone(test.Args), func(arg program.Expr) bool { return constant.Value(arg) != nil })
	columns := 0
	program.Contains(test, func(part program.Expr) bool {
		if column, ok := part.(*program.Column); ok {
			name, columns = column.Name, columns+1
		}
		return false
	})
	if len(varying) != 1 || columns != 1 {
		return ""
	}
	return name
}
