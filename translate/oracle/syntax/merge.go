package syntax

import (
	"strings"

	"scd2hive/translate/finding"
	"scd2hive/translate/oracle/lex"
	"scd2hive/translate/oracle/query"
	"scd2hive/translate/program"
)

func (p *parser) merge(in *lex.Reader) Statement {
	merge := &program.Merge{}
	write := &Write{Step: merge}
	var restriction program.Expr
	if in.Expect("into"); in.Sees("(") {
		restriction = p.mergeIntoView(in, merge)
	} else {
		merge.Table, merge.Alias = p.target(in, write)
	}
	in.Expect("using")
	merge.Using = query.From(clause(in, "on"))
	in.Expect("on")
	merge.On = program.AllOf(query.Expr(clause(in, "when")), restriction)
	for merge.Set == nil && merge.Insert == nil || in.Sees("when") {
		if merge.Set == nil && in.Accept("when", "matched") {
			condition := armCondition(in, write)
			p.whenMatched(in, merge)
			merge.UpdateWhere = program.AllOf(condition, merge.UpdateWhere)
			continue
		}
		if merge.Insert != nil {
			in.Unexpected()
		}
		in.Expect("when", "not", "matched")
		condition := armCondition(in, write)
		p.whenNotMatched(in, merge)
		merge.InsertWhere = program.AllOf(condition, merge.InsertWhere)
	}
	return finish(in, write)
}

// armCondition reads the standard's WHEN MATCHED AND condition, which Oracle spells as a WHERE after the arm.
func armCondition(in *lex.Reader, write *Write) program.Expr {
	at := in.Peek()
	if byTarget := in.Accept("by", "target"); !byTarget && !in.Sees("and") {
		return nil
	}
	write.Notes = append(write.Notes, note(finding.ForeignSyntax, int(at.Line), "Oracle's MERGE has no "+strings.ToUpper(at.Text)+" after MATCHED"))
	if !in.Accept("and") {
		return nil
	}
	return query.Expr(in.Until("then"))
}

func (p *parser) whenMatched(in *lex.Reader, merge *program.Merge) {
	in.Expect("then", "update")
	merge.Set = p.assignments(in, merge.Table)
	if merge.UpdateWhere = where(in); in.Accept("delete") {
		if merge.DeleteWhere = where(in); merge.DeleteWhere == nil {
			in.Expect("where")
		}
	}
}

func (p *parser) whenNotMatched(in *lex.Reader, merge *program.Merge) {
	in.Expect("then", "insert")
	var columns []string
	if in.Sees("(") {
		columns = columnList(in)
	}
	p.written(merge.Table, columns...)
	in.Expect("values")
	items := values(in).Items
	if columns == nil {
		columns = make([]string, len(items))
	}
	if len(columns) != len(items) {
		lex.Fail(lex.Malformed, in.Ahead(-1), "INSERT names %d columns but gives %d values", len(columns), len(items))
	}
	for i, item := range items {
		merge.Insert = append(merge.Insert, program.Assignment{Column: columns[i], Value: item.Value})
	}
	merge.InsertWhere = where(in)
}
