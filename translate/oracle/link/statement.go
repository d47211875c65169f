package link

import (
	"slices"
	"strings"

	"scd2hive/translate/finding"
	"scd2hive/translate/oracle/query"
	"scd2hive/translate/oracle/syntax"
	"scd2hive/translate/program"
)

// statement emits a statement's steps, or an Opaque step if it is refused.
func (r *run) statement(statement syntax.Statement) {
	outer, waiting := r.source, r.notes
	r.source, r.notes = statement.Origin(), nil
	commits := isDDL(statement)
	if commits {
		r.endTransaction()
	}
	emitted := len(r.steps)
	for _, note := range r.source.Notes {
		r.notes = append(r.notes, r.placed(note))
	}
	if why := r.try(func() { r.dispatch(statement) }); why != nil {
		r.steps = r.steps[:emitted]
		r.abandon(statement, *why)
	}
	if len(r.notes) > 0 && len(r.steps) == emitted {
		r.harmless("it changes no rows")
	}
	for _, note := range r.notes {
		annotate(r.steps[emitted:], note)
	}
	if r.notes = nil; commits {
		r.endTransaction()
	}
	r.source, r.notes = outer, waiting
}

func (r *run) dispatch(statement syntax.Statement) {
	r.grow(stepWeight)
	r.hoisting, r.evaluating = false, false
	switch s := statement.(type) {
	case *syntax.Write:
		r.writeStatement(s)
	case *syntax.InsertAll:
		r.insertAll(s)
	case *syntax.SelectInto:
		r.selectInto(r.query(s.Query, nil), s.Into)
	case *syntax.CreateTable:
		r.createTable(s)
	case *syntax.EmptyPartition:
		r.emptyPartition(s)
	case *syntax.Dump:
		r.dump(s)
	case *syntax.Harmless:
		r.harmless(s.Reason)
	case *syntax.Unread:
		r.unread(s)
	case *syntax.Commit:
		r.commit()
	case *syntax.Rollback:
		r.rollback(s)
	case *syntax.SetDateFormat:
		r.dateFormat = s.Mask
		r.harmless("a setting of the session")
	case *syntax.SetSchema:
		r.schema = s.Name
		r.harmless("a setting of the session")
	case *syntax.DisableTrigger:
		r.disable(s)
	case *syntax.Include:
		r.include(s)
	case *syntax.Command:
		r.command(s)
	case *syntax.AlterTable:
		r.alterStatement(s)
	case *syntax.CreateView, *syntax.CreateSynonym, *syntax.Routine, *syntax.Package, *syntax.Trigger:
		// The library holds the definitions of scripts.
		if r.pinned != nil {
			r.leaveOutDefinition()
		}
	default:
		r.procedural(statement)
	}
}

func (r *run) procedural(statement syntax.Statement) {
	switch s := statement.(type) {
	case *syntax.Block:
		r.block(s, r.frame == nil && r.handlers == nil)
	case *syntax.Assign:
		r.assignStatement(s)
	case *syntax.Call:
		r.callStatement(s.Call)
	case *syntax.If:
		r.ifStatement(s)
	case *syntax.Loop:
		r.loop(s)
	case *syntax.Exit:
		r.exit(s)
	case *syntax.Return:
		r.leave(s)
	case *syntax.Raise:
		r.raise(s.Exception)
	case *syntax.Goto:
		r.goTo(s.Label)
	case *syntax.Open:
		r.open(s)
	case *syntax.Fetch:
		r.fetch(s)
	case *syntax.Execute:
		r.execute(s)
	}
}

func (r *run) unread(s *syntax.Unread) {
	header := r.header()
	for _, name := range s.Assigns {
		r.spoil(r.lookup(name), header.Notes[0])
	}
	opaque := &program.Opaque{Header: header, WritesUnknown: s.WritesUnknown, Writes: s.Writes, Updates: s.Updates}
	for _, name := range r.withSynonyms(s.Mentions) {
		name, _, _ = strings.Cut(name, "@")
		if r.try(func() { opaque.Mentions = append(opaque.Mentions, r.identifier(name)) }) != nil && len(s.Mentions) == 1 {
			opaque.WritesUnknown = true
		}
	}
	r.steps, r.written = append(r.steps, opaque), append(r.written, opaque.Mentions...)
}

func (r *run) withSynonyms(names []string) []string {
	for _, name := range names {
		if target, ok := r.library.synonyms[name]; ok {
			names = append(slices.Clip(names), target.Name)
		}
	}
	return names
}

// abandon stands for a refused statement with all that it may have written and set.
func (r *run) abandon(statement syntax.Statement, why finding.Finding) {
	if assign, ok := statement.(*syntax.Assign); ok && why.Code != finding.LimitExceeded {
		r.spoilTarget(assign.Target, why)
		return
	}
	opaque := &program.Opaque{}
	mention := func(table program.TableName) {
		opaque.Writes = true
		if r.try(func() { opaque.Mentions = append(opaque.Mentions, r.tableName(table).Name) }) != nil {
			opaque.WritesUnknown = true
		}
	}
	syntax.Each([]syntax.Statement{statement}, func(inner syntax.Statement) {
		switch s := inner.(type) {
		case *syntax.Write:
			table, _ := program.Written(s.Step)
			mention(table)
			switch s.Step.(type) {
			case *program.Update, *program.Merge:
				opaque.Updates = true
			}
		case *syntax.CreateTable:
			mention(s.Table.Name)
		case *syntax.EmptyPartition:
			if mention(s.Table); s.Exchange.Name != "" {
				mention(s.Exchange)
			}
		case *syntax.InsertAll:
			opaque.Mentions, opaque.Writes = append(opaque.Mentions, syntax.Words(s.Text)...), true
		case *syntax.Unread:
			opaque.Mentions, opaque.Writes = append(opaque.Mentions, s.Mentions...), opaque.Writes || s.Writes
			opaque.WritesUnknown = opaque.WritesUnknown || s.WritesUnknown
		case *syntax.Execute:
			opaque.WritesUnknown, opaque.Writes = true, true
		case *syntax.Call, *syntax.Include, *syntax.Goto, *syntax.Exit:
			opaque.WritesUnknown = true
		}
		for _, target := range assignedBy(inner) {
			r.spoilTarget(target, why)
		}
	})
	opaque.Mentions = r.withSynonyms(opaque.Mentions)
	r.addNotes(why)
	r.emit(opaque)
	r.written = append(r.written, opaque.Mentions...)
}

func assignedBy(statement syntax.Statement) []program.Expr {
	switch s := statement.(type) {
	case *syntax.Assign:
		return []program.Expr{s.Target}
	case *syntax.SelectInto:
		return s.Into.Targets
	case *syntax.Fetch:
		return s.Into.Targets
	case *syntax.Execute:
		return s.Into.Targets
	case *syntax.Write:
		return s.Into.Targets
	case *syntax.Call:
		return s.Call.Args
	}
	return nil
}

func (r *run) spoilTarget(target program.Expr, why finding.Finding) {
	if named, ok := target.(*query.NamedArg); ok {
		target = named.Value
	}
	r.try(func() { r.spoil(r.target(target), why) })
}
