package oracle_test

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"scd2hive/translate/finding"
	"scd2hive/translate/program"
)

// printer spells a project in the form that the files in testdata expect.
type printer struct {
	strings.Builder
	indent int
}

// digits matches the table of which a series is made.
var digits = regexp.MustCompile(`\({10}select 0 as digit.*?select 9 as digit\)\)`)

func (p *printer) line(format string, args ...any) {
	p.WriteString(strings.Repeat("  ", p.indent) + digits.ReplaceAllString(fmt.Sprintf(format, args...), "DIGITS") + "\n")
}

func printProject(project *program.Project) string {
	var p printer
	for _, table := range project.Tables {
		p.table(table)
	}
	for _, view := range project.Views {
		p.line("view %s%v = %s", view.Name, view.Columns, program.FormatQuery(view.Query))
	}
	for _, job := range project.Jobs {
		p.notes(job.Findings)
	}
	for _, run := range project.Runs {
		if run.Form == program.ScriptJob && len(project.Runs) == 1 {
			p.steps(run.Steps)
		} else if len(run.Steps) > 0 {
			p.line("run %s", run.Name)
			p.nested(run.Steps)
		}
	}
	return p.String()
}

func printSteps(steps []program.Step) string {
	var p printer
	p.steps(steps)
	return p.String()
}

func when(condition bool, text string) string {
	if condition {
		return text
	}
	return ""
}

func clause(keyword string, e program.Expr) string {
	if e == nil {
		return ""
	}
	return " " + keyword + " " + program.Format(e)
}

func (p *printer) table(table *program.Table) {
	var columns []string
	for _, c := range table.Columns {
		rule := [...]string{"default", "default on null", "always"}[c.Applies]
		columns = append(columns, c.Name+" "+c.Type.String()+when(c.NotNull, " not null")+clause(rule, c.Default))
	}
	p.line("%stable %s (%s%s)%s", when(table.Temporary, "temporary "), table.Name, strings.Join(columns, ", "), when(table.Inferred, " ..."),
		when(table.PrimaryKey != nil, fmt.Sprint(" key ", table.PrimaryKey)))
	for _, key := range table.UniqueKeys {
		if !slices.Equal(key.Columns(), table.PrimaryKey) || table.PrimaryKey == nil {
			p.line("  %s", program.Format(&program.Call{Name: "unique", Args: key.Values}))
		}
	}
	for _, check := range table.Checks {
		p.line("  check %s", program.Format(check.Cond))
	}
}

func (p *printer) notes(notes []finding.Finding) {
	for _, note := range notes {
		p.line("  ! %s: %s", note.Code, note.Message)
	}
}

func (p *printer) nested(steps []program.Step) {
	p.indent++
	p.steps(steps)
	p.indent--
}

func (p *printer) steps(steps []program.Step) {
	for _, step := range steps {
		p.line("%s", describe(step))
		p.notes(step.Head().Notes)
		switch s := step.(type) {
		case *program.ForEach:
			p.nested(s.Body)
		case *program.If:
			if p.nested(s.Then); len(s.Else) > 0 {
				p.line("else")
				p.nested(s.Else)
			}
		}
	}
}

func assignments(keyword string, list []program.Assignment) string {
	var parts []string
	for _, a := range list {
		parts = append(parts, when(a.Column != "", a.Column+" = ")+program.Format(a.Value))
	}
	return when(len(list) > 0, " "+keyword+" "+strings.Join(parts, ", "))
}

func tableName(name program.TableName) string {
	return when(name.SchemaIsParam, "${"+name.Schema+"}.") + name.String()
}

func describe(step program.Step) string {
	switch s := step.(type) {
	case *program.Insert:
		return "insert " + tableName(s.Table) + when(s.Columns != nil, fmt.Sprint(s.Columns)) + " " + program.FormatQuery(s.Query)
	case *program.Update:
		return "update " + tableName(s.Table) + " " + s.Alias + assignments("set", s.Set) + clause("where", s.Where)
	case *program.Delete:
		return "delete " + tableName(s.Table) + " " + s.Alias + clause("where", s.Where)
	case *program.Merge:
		_, using, _ := strings.Cut(program.FormatQuery(&program.Select{From: s.Using}), "from ")
		return "merge " + tableName(s.Table) + " " + s.Alias + " using " + using + clause("on", s.On) + assignments("set", s.Set) +
			clause("where", s.UpdateWhere) + clause("delete where", s.DeleteWhere) + assignments("insert", s.Insert) + clause("where", s.InsertWhere)
	case *program.Truncate:
		return when(s.Defines, "define ") + when(!s.Defines, "truncate ") + tableName(s.Table)
	case *program.ForEach:
		return "for " + s.Alias + " in " + program.FormatQuery(s.Query)
	case *program.If:
		return "if " + program.Format(s.Cond)
	case *program.Assign:
		return s.Variable + " := " + program.Format(s.Value)
	case *program.Fetch:
		return fmt.Sprint("fetch ", s.Into) + when(s.Found != "", " found "+s.Found) + " " + program.FormatQuery(s.Query)
	case *program.Abort:
		return "abort"
	case *program.Harmless:
		return "harmless: " + s.Reason
	case *program.Opaque:
		return fmt.Sprint("opaque ", s.Mentions) + when(s.WritesUnknown, " and unknown")
	}
	panic(fmt.Sprintf("a step of type %T has left the reader", step))
}
