package link

import (
	"slices"
	"strings"

	"scd2hive/translate/finding"
	"scd2hive/translate/oracle/query"
	"scd2hive/translate/oracle/syntax"
	"scd2hive/translate/program"
)

func (r *run) commit() {
	r.harmless("a commit")
	r.lastSQL = otherSQL
	r.endTransaction()
}

// endTransaction empties the temporary tables that last only for a transaction.
func (r *run) endTransaction() {
	if r.frame.isAutonomous() || r.handling != "" {
		return
	}
	for _, table := range r.fleeting {
		r.emit(&program.Truncate{Table: table})
		r.written = append(r.written, table.Name)
	}
	if r.committed, r.uncommitted = len(r.written), nil; r.region.parent == nil {
		r.fleeting = nil
	}
}

// rollback on some condition is how PL/SQL gives up. Elsewhere it undoes what the load is taken to do.
func (r *run) rollback(s *syntax.Rollback) {
	switch undone := r.written[min(r.committed, len(r.written)):]; {
	case r.handling != "" || len(undone) == 0 || r.frame.isAutonomous():
		r.harmless("a rollback")
	case r.region.parent != nil:
		r.emit(&program.Abort{})
	default:
		r.note(finding.ErrorHandling, "ROLLBACK undoes the writes before it; they were read as if it were not there")
		r.emit(&program.Opaque{Mentions: slices.Clone(undone), RollsBack: !s.ToSavepoint})
		for _, step := range r.uncommitted {
			step.Head().Undone = !s.ToSavepoint
		}
		r.committed, r.uncommitted = len(r.written), nil
	}
}

// isDDL reports whether Oracle commits before and after a statement. TRUNCATE and DROP TABLE see to that themselves.
func isDDL(statement syntax.Statement) bool {
	switch s := statement.(type) {
	case *syntax.Harmless:
		return s.Commits
	case *syntax.CreateTable:
		const private = "ora$ptt_"
		return !strings.HasPrefix(s.Table.Name.Name, private)
	case *syntax.AlterTable, *syntax.EmptyPartition, *syntax.CreateView, *syntax.CreateSynonym, *syntax.Routine, *syntax.Package, *syntax.Trigger, *syntax.DisableTrigger:
		return true
	}
	return false
}

// gatherStatistics commits, except on a table that a commit would empty.
func (r *run) gatherStatistics(args []program.Expr) {
	spared, notes := false, r.notes
	for _, arg := range args {
		if named, ok := arg.(*query.NamedArg); ok {
			arg = named.Value
		}
		r.try(func() {
			spared = spared || slices.ContainsFunc(r.wordsIn(r.expr(arg, nil)), func(word string) bool { return r.library.fleeting[word] })
		})
	}
	if r.notes = notes; !spared {
		r.endTransaction()
	}
}
