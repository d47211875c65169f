package steps

import (
	"slices"

	"scd2hive/translate/finding"
	"scd2hive/translate/program"
)

// accessLog is what the passes of a loop, and of those inside it, do to the tables that it writes.
type accessLog struct {
	accesses []access
	images   []image
}

// image is the rows that one statement adds, changes or removes.
type image struct {
	table program.TableName
	// changed are the columns that it sets, or nil if it adds or removes rows.
	changed []string
	// rows gives some columns of the rows, before and after a change, and then the number of the pass.
	rows    func(columns []string) []program.Query
	lateral lateral
	block   *block
	// commutes says that the statement itself bears passes that meet one row.
	commutes bool
}

type logMark struct{ accesses, images int }

func (l *accessLog) mark() logMark { return logMark{len(l.accesses), len(l.images)} }

func (l *accessLog) since(mark logMark) ([]access, []image) {
	return slices.Clone(l.accesses[mark.accesses:]), slices.Clone(l.images[mark.images:])
}

func (r *rewriter) noteImage(i image, rows func([]string) []program.Query) {
	if r.loop.watches(i.table) {
		i.rows, i.lateral, i.block = rows, r.lateral(), r.block
		r.loop.log.images = append(r.loop.log.images, i)
	}
}

func (i image) affects(a access) bool {
	if i.commutes && a.writes && i.block == a.block {
		return false
	}
	return i.table == a.table && (i.changed == nil || a.writes || overlap(i.changed, a.columns))
}

// watchedTables returns the tables that a body both writes and reads, and those of them that need no guard.
func (r *rewriter) watchedTables(body []program.Step, ordered bool) (watched, alone map[program.TableName]bool) {
	watched, alone = map[program.TableName]bool{}, map[program.TableName]bool{}
	writers, read := map[program.TableName][]program.Step{}, map[program.TableName]bool{}
	visitor := program.Visitor{OnScan: func(scan *program.Scan) { read[scan.Table] = true }}
	program.EachStep(body, func(step program.Step) {
		visitor.Step(plainStep(step))
		if _, nested := step.(*program.ForEach); nested {
			ordered = false
		}
		if name, writes := program.Written(step); writes {
			writers[name] = append(writers[name], step)
		}
	})
	for name, steps := range writers {
		watched[name] = read[name] || slices.ContainsFunc(steps, func(step program.Step) bool {
			_, inserts := step.(*program.Insert)
			return !inserts || step.Head().SkipsRows != 0
		})
		alone[name] = len(steps) == 1 && !read[name] && !rowCountFollows(body, steps[0]) && r.bearsRepeats(steps[0], ordered)
	}
	return watched, alone
}

// rowCountFollows reports whether a body may read the row count of a step.
func rowCountFollows(body []program.Step, write program.Step) (found bool) {
	past := false
	program.EachStep(body, func(step program.Step) {
		found = found || past && slices.Contains(variablesRead(step), rowCountVariable)
		past = past || step == write
	})
	return found
}

// bearsRepeats reports whether the effect of a statement is known even if several passes meet one row.
func (r *rewriter) bearsRepeats(step program.Step, ordered bool) bool {
	if removal, ok := step.(*program.Delete); ok {
		return !program.Contains(removal.Where, isA[*program.RowNumber])
	}
	update, ok := step.(*program.Update)
	if !ok || program.Contains(update.Where, isA[*program.RowNumber]) {
		return false
	}
	set, sums := assignedColumns(update.Set), false
	// A constraint may fail on a value that a later pass replaces.
	def := r.table(update.Table).def
	if slices.ContainsFunc(def.Checks, func(check program.Check) bool { return overlap(set, columnNames(columnsRead("", check.Cond))) }) && accumulates(update.Alias, update.Set) {
		return false
	}
	for _, assignment := range update.Set {
		value := assignment.Value
		if added, _ := addedToColumn(update.Alias, assignment); added != nil {
			column, _ := def.Column(assignment.Column)
			if value, sums = added, true; reads(added, update.Alias) || !r.addsExactly(added, column.Type) || program.Contains(added, isA[*program.Subquery]) {
				return false
			}
		}
		if overlap(set, columnNames(columnsRead(update.Alias, value))) || program.Contains(value, isA[*program.NextValue]) {
			return false
		}
	}
	if overlap(set, columnNames(columnsRead(update.Alias, update.Where))) {
		return !sums && !dependsOnPass(update)
	}
	return ordered || !dependsOnPass(update)
}

// addsUp reports whether an update in a loop adds to a column, and finds the same rows however often it has run.
func (r *rewriter) addsUp(update *program.Update) bool {
	return accumulates(update.Alias, update.Set) && r.bearsRepeats(update, r.loop.ordered && r.loop.outer == nil)
}

func accumulates(alias string, set []program.Assignment) bool {
	return slices.ContainsFunc(set, func(assignment program.Assignment) bool {
		added, _ := addedToColumn(alias, assignment)
		return added != nil && !isInt(added, 0)
	})
}

// dependsOnPass reports whether an update may set another value in each pass, other than by adding to the column.
func dependsOnPass(update *program.Update) bool {
	return slices.ContainsFunc(update.Set, func(assignment program.Assignment) bool {
		added, _ := addedToColumn(update.Alias, assignment)
		return added == nil && mentions(assignment.Value, func(e program.Expr) bool {
			column, ok := e.(*program.Column)
			_, variable := variableOf(e)
			return variable || ok && column.Table != update.Alias
		})
	})
}

// guardIndependence stops if a row that one pass writes, as it is before or after, is one that another pass looks for.
// If there is none, each pass sees only the old rows and its own writes, in a loop as in sets.
func (r *rewriter) guardIndependence(mark logMark) {
	accesses, images := r.loop.log.since(mark)
	// The images of an update that adds up show only each pass's own part of the sum.
	for at, i := range images {
		images[at].commutes = i.commutes && !slices.ContainsFunc(accesses, func(a access) bool {
			return a.table == i.table && overlap(i.changed, columnNames(columnsRead(a.alias, a.conditions...)))
		})
	}
	accesses = slices.DeleteFunc(accesses, func(a access) bool {
		return !slices.ContainsFunc(images, func(i image) bool { return i.affects(a) })
	})
	for len(accesses) > 0 {
		name := accesses[0].table
		var own []access
		accesses = slices.DeleteFunc(accesses, func(a access) bool {
			if a.table == name {
				own = append(own, a)
			}
			return a.table == name
		})
		r.guardTable(name, own, slices.DeleteFunc(slices.Clone(images), func(i image) bool { return !slices.ContainsFunc(own, i.affects) }))
	}
}

func (r *rewriter) guardTable(name program.TableName, accesses []access, images []image) {
	l, header := r.loop, r.header
	// A loop that finds rows by its own is meant for many, whatever its cursor looks like.
	forOneRow := l.picksOneRow && !slices.ContainsFunc(accesses, func(a access) bool { return slices.ContainsFunc(a.conditions, a.isKeyTest) })
	var columns []string
	for _, a := range accesses {
		if !a.tied && forOneRow {
			r.report(finding.RepeatedKeys, "the loop was taken to run for one row at most; the script stops if two work on %s", name)
		} else if !a.tied && !l.inSequence {
			r.header = a.block.header
			r.report(finding.DependentRows, "every pass of the loop meets the same rows of %s here, and the loop changes that table", name)
			r.header = header
			return
		}
		for _, column := range columnNames(columnsRead(a.alias, a.conditions...)) {
			if !slices.Contains(columns, column) {
				columns = append(columns, column)
			}
		}
	}
	// Where a write does not concern every access, its rows say which one it is.
	tellsWrites := slices.ContainsFunc(accesses, func(a access) bool {
		return slices.ContainsFunc(images, func(i image) bool { return !i.affects(a) })
	})
	touched, tags := r.touched(name, columns, images, tellsWrites)
	var clashes program.Query
	for _, a := range accesses {
		written := func(i int) program.Expr { return touched.column(a.alias, tags[i].Name) }
		other := program.Apply(program.NotEqual, written(0), tags[0].Value)
		where := program.AllOf(append(slices.Clone(a.conditions), other)...)
		if l.round != nil {
			// The rows of one key do see one another, as long as each has a turn to itself.
			where = program.AllOf(where, program.AnyOf(program.Apply(program.NotEqual, written(1), l.group), equal(written(2), l.round)))
		}
		for at, i := range images {
			if !i.affects(a) {
				where = program.AllOf(where, program.Apply(program.NotEqual, touched.column(a.alias, r.names.column(writeColumn)), program.Int(at+1)))
			}
		}
		from := touched.scan(a.alias)
		for _, member := range a.context {
			from = product(from, member)
		}
		clashes = unionAll(clashes, a.lateral.query(&program.Select{Items: l.sample(), From: from, Where: where}))
	}
	problem := "two rows of the loop work on the same row of " + name.String() + ", so the result depends on their order"
	if l.inSequence {
		problem = "the loop has more passes that work on one row of " + name.String() + " than the script has turns; run it for fewer at a time"
	} else if l.round != nil {
		problem += "; or one key has more rows than the script has turns"
	}
	r.guard(DependentPasses, clashes, problem)
	r.report(finding.IndependentRows, "the script stops if two rows of the loop work on the same row of %s", name)
}

const writeColumn = "write_no"

// touched stores some columns of the rows that the passes write, with tags that tell which pass it was.
func (r *rewriter) touched(name program.TableName, columns []string, images []image, tellsWrites bool) (*stored, []program.Item) {
	l, alias := r.loop, r.names.alias("written")
	tags := []program.Item{{Name: r.names.column("by_pass"), Value: l.number()}}
	if l.round != nil {
		tags = append(tags, program.Item{Name: r.names.column("by_key"), Value: l.group}, program.Item{Name: r.names.column("in_turn"), Value: l.round})
	}
	var union program.Query
	for at, i := range images {
		for _, rows := range i.rows(columns) {
			tagged := selectAll(rows, alias)
			if block := rows.(*program.Select); l.round == nil && i.lateral.number.Name == l.numberName {
				*tagged = *block
				tagged.Items = append(slices.Clip(block.Items[:len(columns)]), program.Item{Name: tags[0].Name, Value: block.Items[len(columns)].Value})
			} else {
				tagged.From = &program.Join{Left: tagged.From, Right: i.lateral.passes, On: equal(i.lateral.numberIn(alias), i.lateral.number)}
				tagged.Items = append(tagged.Items[:len(columns)], tags...)
			}
			if tellsWrites {
				tagged.Items = append(tagged.Items, program.Item{Name: r.names.column(writeColumn), Value: program.Int(at + 1)})
			}
			union = unionAll(union, tagged)
		}
	}
	return r.storeRows(r.table(name).def, "_touched", "the rows of "+name.String()+" that each row of the loop writes", union), tags
}
