package link

import (
	"fmt"
	"slices"
	"strings"

	"scd2hive/translate/finding"
	"scd2hive/translate/oracle/query"
	"scd2hive/translate/oracle/syntax"
	"scd2hive/translate/program"
)

// write emits a step that writes a table.
func (r *run) write(step program.Step) {
	table, _ := program.Written(step)
	r.fireTriggers(step, table)
	merge, _ := step.(*program.Merge)
	if _, deletes := step.(*program.Delete); (deletes || merge != nil && merge.DeleteWhere != nil) && r.library.cascades[table.Name] != nil {
		children := strings.Join(slices.Compact(slices.Sorted(slices.Values(r.library.cascades[table.Name]))), ", ")
		r.note(finding.TriggerEffect, "deleting from %s also changes %s, through a foreign key; the HQL does not", table, children)
	}
	r.record(step)
}

// record emits a write, and keeps track of what a commit or a rollback would do to it.
func (r *run) record(step program.Step) {
	table, _ := program.Written(step)
	if _, inserts := step.(*program.Insert); inserts && !isLogTable(table.Name) {
		r.nameTruncated(table)
	}
	r.noteReshaped(table)
	r.emit(step)
	r.written, r.lastSQL = append(r.written, table.Name), writeSQL
	if r.library.fleeting[table.Name] && !slices.Contains(r.fleeting, table) {
		r.fleeting = append(r.fleeting, table)
	}
	if _, commits := step.(*program.Truncate); commits {
		r.committed, r.uncommitted = len(r.written), nil
	} else if !r.frame.isAutonomous() && r.handling == "" {
		r.uncommitted = append(r.uncommitted, step)
	}
}

// throughView returns a write on a view as one on the view's table, if it can.
func (r *run) throughView(w *syntax.Write) *syntax.Write {
	table, _ := program.Written(w.Step)
	v := r.library.views[table.Name]
	if v == nil || !sameTable(v.syntax.View.Name, table) || r.definition(table) != nil || r.library.triggers[table.Name] != nil ||
		w.Record != nil || w.Returning != nil || w.CurrentOf != nil {
		return w
	}
	through := *w
	if through.Step = syntax.ThroughView(w.Step, v.syntax.View); through.Step == nil {
		return w
	}
	return &through
}

func (r *run) writeStatement(w *syntax.Write) {
	w = r.throughView(w)
	s, start := &scope{}, len(r.steps)
	defer func() { skipRows(r.steps[start:], w.SkipsRows) }()
	switch step := w.Step.(type) {
	case *program.Insert:
		r.insertStatement(w, step)
		return
	case *program.Truncate:
		if r.onlySetsUp(step) {
			r.endTransaction()
			return
		}
		table := r.tableName(step.Table)
		r.dropped[table.Name] = r.dropped[table.Name] || step.Defines
		r.write(&program.Truncate{Table: table, Defines: step.Defines})
		// DDL commits.
		r.fleeting = slices.DeleteFunc(r.fleeting, func(other program.TableName) bool { return other == table })
		r.endTransaction()
	case *program.Delete:
		target := r.enterTable(step.Table, step.Alias, s)
		where := r.rowFilter(w, step.Where, s)
		r.returning(w, &program.Select{From: target, Where: where}, nil, s)
		r.write(&program.Delete{Table: target.Table, Alias: target.Alias, Where: where})
	case *program.Update:
		target := r.enterTable(step.Table, step.Alias, s)
		update := &program.Update{Table: target.Table, Alias: target.Alias, Set: r.assignments(step.Set, target.Table, s)}
		if w.Record != nil {
			update.Set = r.recordAssignments(w.Record, target.Table)
		}
		update.Where = r.rowFilter(w, step.Where, s)
		r.returning(w, &program.Select{From: target, Where: update.Where}, update.Set, s)
		r.write(update)
	case *program.Merge:
		r.write(r.merge(step, w.Partition))
	}
}

func (r *run) rowFilter(w *syntax.Write, where program.Expr, s *scope) program.Expr {
	if w.CurrentOf != nil {
		return r.currentOf(w.CurrentOf, s.relations[0].node.(*program.Scan))
	}
	if w.Partition != nil {
		return program.AllOf(r.writtenPartition(s.relations[0].node.(*program.Scan), w.Partition), r.filter(where, s))
	}
	return r.filter(where, s)
}

func (r *run) assignments(list []program.Assignment, table program.TableName, s *scope) []program.Assignment {
	var resolved []program.Assignment
	for _, assignment := range list {
		column := r.identifier(assignment.Column)
		resolved = append(resolved, program.Assignment{Column: column, Value: r.columnValue(assignment.Value, table, column, s)})
	}
	return resolved
}

func (r *run) columnValue(value program.Expr, table program.TableName, column string, s *scope) program.Expr {
	if _, isDefault := value.(*syntax.Default); isDefault && r.definition(table) != nil {
		if definition, ok := r.definition(table).Column(column); ok && definition.Default != nil {
			return definition.Default
		} else if ok {
			return program.Null()
		}
	}
	return r.expr(value, s)
}

func (r *run) merge(step *program.Merge, partition *query.Partition) *program.Merge {
	s := &scope{}
	target := r.enterTable(step.Table, step.Alias, s)
	merge := &program.Merge{Table: target.Table, Alias: target.Alias, Using: r.relation(step.Using, s)}
	merge.On, merge.Set = r.filter(step.On, s), r.assignments(step.Set, target.Table, s)
	if partition != nil {
		merge.On = program.AllOf(merge.On, r.writtenPartition(target, partition))
	}
	merge.UpdateWhere, merge.DeleteWhere = r.filter(step.UpdateWhere, s), r.filter(step.DeleteWhere, s)
	source := &scope{relations: s.relations[1:]}
	merge.Insert, merge.InsertWhere = r.assignments(step.Insert, target.Table, source), r.filter(step.InsertWhere, source)
	return merge
}

// insert resolves an insert. The scope is that of its VALUES.
func (r *run) insert(step *program.Insert, s *scope) *program.Insert {
	insert := &program.Insert{Table: r.tableName(step.Table), Columns: r.identifiers(step.Columns)}
	if insert.Columns == nil {
		insert.Columns = r.columnsSoFar(insert.Table)
	}
	values, ok := step.Query.(*program.Select)
	if !ok || values.From != nil || values.Where != nil {
		insert.Query = r.query(step.Query, nil)
		return insert
	}
	columns := insert.Columns
	if table := r.definition(insert.Table); columns == nil && table != nil {
		columns = columnNames(table.Columns)
	}
	row := &program.Select{Items: make([]program.Item, len(values.Items))}
	for i, item := range values.Items {
		if i < len(columns) {
			row.Items[i].Value = r.columnValue(item.Value, insert.Table, columns[i], s)
		} else {
			row.Items[i].Value = r.expr(item.Value, s)
		}
		// The name hints at the column where the table has no definition.
		row.Items[i].Name = itemName(item)
	}
	insert.Query = row
	return insert
}

func (r *run) insertStatement(w *syntax.Write, step *program.Insert) {
	var insert *program.Insert
	if w.Record != nil {
		row := &program.Select{}
		insert = &program.Insert{Table: r.tableName(step.Table), Query: row}
		for _, assignment := range r.recordAssignments(w.Record, insert.Table) {
			insert.Columns = append(insert.Columns, assignment.Column)
			row.Items = append(row.Items, program.Item{Name: assignment.Column, Value: assignment.Value})
		}
		if r.definition(insert.Table) == nil && r.recordOf(w.Record).table != step.Table.Name {
			insert.Columns = nil
		}
	} else {
		insert = r.insert(step, &scope{})
	}
	notes, returned := r.notes, make([]program.Expr, len(w.Into.Targets))
	for i := range min(len(returned), len(w.Returning)) {
		returned[i] = r.inserted(insert, itemName(program.Item{Value: w.Returning[i]}))
	}
	r.notes = notes
	r.raiseOnDuplicate(insert)
	r.write(insert)
	for i, target := range w.Into.Targets {
		if v, scalar := r.target(target).(*variable); scalar && returned[i] != nil {
			r.assign(v, returned[i])
		} else {
			r.spoilTarget(target, r.finding(finding.Unsupported, "RETURNING gives a value that the insert does not state"))
		}
	}
}

// recordAssignments pairs a table's columns with a record's fields, by position.
func (r *run) recordAssignments(e program.Expr, table program.TableName) []program.Assignment {
	rec := r.recordOf(e)
	fields := columnNames(rec.columns)
	columns := fields
	switch definition := r.definition(table); {
	case definition != nil && fields == nil:
		columns = columnNames(definition.Columns)
		if fields = columns; rec.table != table.Name {
			r.note(finding.AssumedCode, "the fields of %s were taken to have the names of the columns of %s", rec.name, table)
		}
	case definition != nil:
		columns = columnNames(definition.Columns)
	case fields == nil && rec.table == table.Name && rec.row == nil && !rec.copied:
		fields, columns = rec.order, rec.order
	}
	if len(fields) == 0 || len(fields) != len(columns) {
		r.refuse(finding.Unsupported, "the fields of the record %s are not known, or do not match %s; give its definition with --schema", rec.name, table)
	}
	set := make([]program.Assignment, len(fields))
	for i, field := range fields {
		set[i] = program.Assignment{Column: columns[i], Value: r.readField(rec, field)}
	}
	return set
}

// inserted works out a column's value ahead of a one-row insert, which then uses it. It returns nil if it cannot.
func (r *run) inserted(insert *program.Insert, column string) program.Expr {
	row, ok := insert.Query.(*program.Select)
	var def program.ColumnDef
	if table := r.definition(insert.Table); table != nil {
		if def, _ = table.Column(column); insert.Columns == nil {
			insert.Columns = columnNames(table.Columns)
		}
	}
	if next, draws := def.Default.(*program.NextValue); draws && def.Applies == program.Always {
		drawn := *next
		drawn.Current = true
		return &drawn
	}
	if !ok || row.From != nil || len(insert.Columns) != len(row.Items) || def.Applies == program.Always {
		return nil
	}
	if !slices.Contains(insert.Columns, column) && def.Default != nil {
		insert.Columns, row.Items = append(insert.Columns, column), append(row.Items, program.Item{Value: def.Default})
	} else if !slices.Contains(insert.Columns, column) || def.Applies == program.WhenNull {
		return nil
	}
	item, held := &row.Items[slices.Index(insert.Columns, column)], r.newVariable("inserted_"+column, def.Type)
	r.assign(held, item.Value)
	item.Value = r.read(held)
	return item.Value
}

// returning fetches what an UPDATE or DELETE is about to return.
func (r *run) returning(w *syntax.Write, rows *program.Select, set []program.Assignment, s *scope) {
	if w.Returning == nil {
		return
	}
	after := program.Rewriter{OnExpr: func(e program.Expr) program.Expr {
		for _, assignment := range set {
			if column, ok := e.(*program.Column); ok && column.Name == assignment.Column {
				return assignment.Value
			}
		}
		return e
	}}
	for _, value := range w.Returning {
		rows.Items = append(rows.Items, program.Item{Value: after.Expr(r.expr(value, s))})
	}
	notes := r.notes
	reads := r.dependenciesOf(append(values(set), rows.Where)...)
	if w.Into.Bulk {
		r.bulkCollect(r.capture("returned", rows), w.Into)
	} else {
		r.fetchInto(rows, w.Into.Targets, r.newVariable("found", flagType))
	}
	if r.notes = notes; r.changed(reads) {
		r.refuse(finding.Unsupported, "RETURNING sets a variable that the statement also reads")
	}
}

func values(set []program.Assignment) []program.Expr {
	var list []program.Expr
	for _, assignment := range set {
		list = append(list, assignment.Value)
	}
	return list
}

// skipRows records on writes the failures that cost them only a row.
func skipRows(steps []program.Step, failures program.Failures) {
	program.EachStep(steps, func(step program.Step) {
		if _, writes := program.Written(step); writes {
			step.Head().SkipsRows |= failures
		}
	})
}

// dump leaves out a table's data. If the run has already written the table, the rest of its work would be wrong.
func (r *run) dump(s *syntax.Dump) {
	table := r.tableName(s.Table)
	if slices.Contains(r.written, table.Name) {
		r.note(finding.LimitExceeded, "the script spells out %d rows of %s, which are too many to translate; land them in Hive", s.Rows, table)
		r.emit(&program.Opaque{Mentions: []string{table.Name}, Writes: true})
		return
	}
	r.harmless(fmt.Sprintf("a dump of %d rows of %s; land them in Hive", s.Rows, table))
}
