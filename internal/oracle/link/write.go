package link

import (
	"slices"

	"scd2hive/internal/finding"
	"scd2hive/internal/oracle/syntax"
	"scd2hive/internal/program"
)

// write emits a step that writes a table.
func (r *run) write(step program.Step) {
	table, _ := program.Written(step)
	r.fireTriggers(step, table)
	if _, inserts := step.(*program.Insert); inserts && !isLogTable(table.Name) {
		r.nameTruncated(table)
	}
	r.emit(step)
	r.written, r.fetched = append(r.written, table.Name), false
	if _, commits := step.(*program.Truncate); commits {
		r.committed = len(r.written)
	}
}

func (r *run) writeStatement(w *syntax.Write) {
	s := &scope{}
	switch step := w.Step.(type) {
	case *program.Insert:
		r.insertStatement(w, step)
		return
	case *program.Truncate:
		r.write(&program.Truncate{Table: r.tableName(step.Table), Defines: step.Defines})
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
		r.write(r.merge(step))
	}
}

func (r *run) rowFilter(w *syntax.Write, where program.Expr, s *scope) program.Expr {
	if w.CurrentOf != nil {
		return r.currentOf(w.CurrentOf, s.relations[0].node.(*program.Scan))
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

func (r *run) merge(step *program.Merge) *program.Merge {
	s := &scope{}
	target := r.enterTable(step.Table, step.Alias, s)
	merge := &program.Merge{Table: target.Table, Alias: target.Alias, Using: r.relation(step.Using, s)}
	merge.On, merge.Set = r.filter(step.On, s), r.assignments(step.Set, target.Table, s)
	merge.UpdateWhere, merge.DeleteWhere = r.filter(step.UpdateWhere, s), r.filter(step.DeleteWhere, s)
	source := &scope{relations: s.relations[1:]}
	merge.Insert, merge.InsertWhere = r.assignments(step.Insert, target.Table, source), r.filter(step.InsertWhere, source)
	return merge
}

// insert resolves an insert. The scope is that of its VALUES.
func (r *run) insert(step *program.Insert, s *scope) *program.Insert {
	insert := &program.Insert{Table: r.tableName(step.Table)}
	for _, column := range step.Columns {
		insert.Columns = append(insert.Columns, r.identifier(column))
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
	notes := r.notes
	late := r.returningInserted(w, insert)
	r.notes = notes
	r.write(insert)
	for _, target := range late {
		r.spoil(target, r.finding(finding.Unsupported, "RETURNING gives a value that the insert does not state"))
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

// returningInserted works out the returned values ahead of the insert, which then uses the variables.
// It returns the targets for which it cannot.
func (r *run) returningInserted(w *syntax.Write, insert *program.Insert) (late []symbol) {
	row, _ := insert.Query.(*program.Select)
	for i, target := range w.Into.Targets {
		found := r.target(target)
		v, scalar := found.(*variable)
		if !scalar || row == nil || row.From != nil || i >= len(w.Returning) || len(insert.Columns) != len(row.Items) {
			late = append(late, found)
			continue
		}
		column := itemName(program.Item{Value: w.Returning[i]})
		if definition := r.definition(insert.Table); definition != nil {
			if def, _ := definition.Column(column); def.Default != nil && !slices.Contains(insert.Columns, column) && def.Applies != program.Always {
				insert.Columns, row.Items = append(insert.Columns, column), append(row.Items, program.Item{Value: def.Default})
			} else if def.Default != nil && def.Applies != program.WhenOmitted {
				column = ""
			}
		}
		at := slices.Index(insert.Columns, column)
		if at < 0 {
			late = append(late, found)
			continue
		}
		held := r.newVariable("inserted_"+column, v.typ)
		r.assign(held, row.Items[at].Value)
		row.Items[at].Value = r.read(held)
		defer func() { r.assign(v, r.read(held)) }()
	}
	return late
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
	if w.Into.Bulk {
		r.bulkCollect(r.capture("returned", rows), w.Into)
	} else {
		r.fetchInto(rows, w.Into.Targets, r.newVariable("found", flagType))
	}
	r.notes = notes
}

// insertAll is a loop over the query's rows, so that no insert sees the rows of another.
func (r *run) insertAll(all *syntax.InsertAll) {
	rows := r.query(all.Query, nil)
	alias := r.freeAlias("src", nil)
	s := &scope{relations: []relation{{written: alias, alias: alias, node: &program.Derived{Query: rows, Alias: alias}}}, qualifies: true}
	if block, ok := all.Query.(*program.Select); ok && isOneRow(block) && all.Arms[0].Cond == nil && all.Arms[0].Inserts[0].Query != nil {
		for _, step := range all.Arms[0].Inserts {
			r.write(r.insert(step, &scope{}))
		}
		return
	}
	each := &program.ForEach{Header: r.header(), Alias: alias, Query: rows}
	r.reserved = append(slices.Clip(r.reserved), alias)
	each.Body = r.branch(true, func() { r.insertArms(all, all.Arms, nil, s) })
	r.shareSequences(each)
	r.steps = append(r.steps, each)
}

func isOneRow(block *program.Select) bool {
	scan, ok := block.From.(*program.Scan)
	return ok && isDual(scan) && block.Where == nil && len(block.Items) == 1 && block.Items[0].Name == ""
}

func (r *run) insertArms(all *syntax.InsertAll, arms []syntax.InsertArm, earlier []program.Expr, s *scope) {
	inserts := func(list []*program.Insert) func() {
		return func() {
			for _, step := range list {
				r.write(r.insertOfRow(step, s))
			}
		}
	}
	for i, arm := range arms {
		condition := r.expr(arm.Cond, s)
		switch {
		case condition == nil:
			inserts(arm.Inserts)()
			return
		case all.First:
			r.choose(condition, inserts(arm.Inserts), func() { r.insertArms(all, arms[i+1:], nil, s) })
			return
		}
		r.choose(condition, inserts(arm.Inserts), func() {})
		earlier = append(earlier, condition)
	}
	if earlier == nil {
		inserts(all.Else)()
	} else if all.Else != nil {
		r.choose(program.Apply(program.NotTrue, program.AnyOf(earlier...)), inserts(all.Else), func() {})
	}
}

func (r *run) insertOfRow(step *program.Insert, s *scope) *program.Insert {
	if step.Query != nil {
		return r.insert(step, s)
	}
	source := s.relations[0]
	names := r.columns(source.node.(*program.Derived).Query)
	if names == nil {
		r.refuse(finding.Unsupported, "INSERT ALL without VALUES needs a select list with no *, or the source's definition")
	}
	row := &program.Select{}
	for _, name := range names {
		row.Items = append(row.Items, program.Item{Name: name, Value: source.column(name)})
	}
	return &program.Insert{Table: r.tableName(step.Table), Columns: step.Columns, Query: row}
}

// shareSequences draws from each sequence once for each row, as a multi-table insert does.
func (r *run) shareSequences(each *program.ForEach) {
	drawn := map[string]*variable{}
	var draws []program.Step
	share := program.Rewriter{OnExpr: func(e program.Expr) program.Expr {
		next, ok := e.(*program.NextValue)
		if !ok {
			return e
		}
		if drawn[next.Sequence] == nil {
			drawn[next.Sequence] = r.newVariable(next.Sequence+"_value", program.Type{Kind: program.NumberType})
			draws = append(draws, &program.Assign{Header: each.Header, Variable: drawn[next.Sequence].name, Value: next})
		}
		return r.read(drawn[next.Sequence])
	}}
	program.EachStep(each.Body, func(step program.Step) {
		if insert, ok := step.(*program.Insert); ok {
			insert.Query = share.Query(insert.Query)
		}
	})
	each.Body = append(draws, each.Body...)
}
