package datastage

import (
	"slices"
	"strconv"
	"strings"

	"scd2hive/translate/datastage/graph"
	"scd2hive/translate/finding"
	"scd2hive/translate/program"
)

// userSQL runs the stage's own statements for each row.
func (t target) userSQL(header program.Header) []program.Step {
	access := t.link.Write
	keys, others := t.keysAndOthers(t.rows)
	var body []program.Step
	switch t.mode {
	case graph.Insert, graph.InsertNewOnly:
		body = t.rowStatements(access.Insert, t.rows.fields)
	case graph.Update:
		body = t.rowStatements(access.Update, slices.Concat(others, keys))
	case graph.Delete:
		body = t.rowStatements(access.Delete, keys)
	case graph.DeleteThenInsert:
		body = slices.Concat(t.rowStatements(access.Delete, keys), t.rowStatements(access.Insert, t.rows.fields))
	case graph.UpdateThenInsert, graph.InsertThenUpdate:
		noRow := program.Apply(program.Equal, &program.RowCount{}, program.Int(0))
		body = append(t.rowStatements(access.Update, slices.Concat(others, keys)),
			&program.If{Header: header, Cond: noRow, Then: t.rowStatements(access.Insert, t.rows.fields)})
	case graph.RunBlock:
		if body = t.rowStatements(access.Block, t.rows.fields); !slices.ContainsFunc(body, hasEffect) {
			header.Notes = nil
			return []program.Step{&program.Harmless{Header: header, Reason: "runs a block that does nothing"}}
		}
	}
	if len(body) == 0 {
		header.Notes = append(slices.Clip(header.Notes), t.finding(finding.UnknownStage, t.link, "its statements are not known"))
		return []program.Step{&program.Opaque{Header: header, Mentions: words(access.Table), WritesUnknown: access.Table == ""}}
	}
	annotate(body, header.Notes)
	return []program.Step{&program.ForEach{Header: header, Alias: t.rowAlias(), Query: t.rows.query(), Body: body}}
}

func hasEffect(step program.Step) bool {
	_, harmless := step.(*program.Harmless)
	return !harmless
}

// rowStatements binds the link's columns. Oracle's :1 counts the link's columns, and another database's ? takes
// them in the order in which a generated statement would.
func (t target) rowStatements(sql string, inOrder []field) []program.Step {
	if strings.TrimSpace(sql) == "" {
		return nil
	}
	if t.link.Write.Database == graph.Oracle {
		inOrder = t.rows.fields
	}
	e := t.embed(sql, t.link.Write, t.link, func(name string) program.Expr {
		if position, err := strconv.Atoi(name); err == nil && position >= 1 && position <= len(inOrder) {
			return columnOf(t.rowAlias(), inOrder[position-1])
		}
		if c, ok := t.rows.field(name); ok {
			return columnOf(t.rowAlias(), c)
		}
		return t.refused(finding.Unsupported, t.link, "link %s has no column for placeholder %s", t.link.Name, name)
	})
	e.Reserved = []string{t.rowAlias()}
	steps := t.statements(e)
	if tables := slices.Compact(writtenBy(steps)); len(tables) == 1 {
		t.use(tables[0], changed, assignedFields(steps, t.rowAlias()), t.link, "")
	}
	return steps
}

// assignedFields returns the table columns that statements fill straight from the link, with the link's types.
func assignedFields(steps []program.Step, alias string) []field {
	var fields []field
	add := func(name string, value program.Expr) {
		if column, ok := value.(*program.Column); ok && column.Table == alias {
			fields = append(fields, field{name: name, dataType: column.Type, nullable: true})
		}
	}
	program.EachStep(steps, func(step program.Step) {
		switch step := step.(type) {
		case *program.Update:
			for _, a := range step.Set {
				add(a.Column, a.Value)
			}
		case *program.Insert:
			if items := program.Items(step.Query); len(items) == len(step.Columns) {
				for i, name := range step.Columns {
					add(name, items[i].Value)
				}
			}
		}
	})
	return fields
}
