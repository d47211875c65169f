package datastage

import (
	"slices"
	"strings"
	"unicode"

	"scd2hive/translate/datastage/dialect"
	"scd2hive/translate/datastage/graph"
	"scd2hive/translate/finding"
	"scd2hive/translate/oracle"
	"scd2hive/translate/program"
)

// embedded is a piece of a stage's SQL, ready for the Oracle reader.
type embedded struct {
	oracle.Host
	text string
	// foreign says that the text is another database's, respelled.
	foreign bool
	// notes are complete once the text has been read.
	notes []finding.Finding
}

func (n node) embed(sql string, access *graph.Access, link *graph.Link, bind func(string) program.Expr) *embedded {
	bind = bindingNodes(bind)
	e := &embedded{text: nodePlaceholders.Replace(n.parameters.expand(sql)), foreign: access.Database != graph.Oracle, notes: n.parameters.notesOn(sql)}
	e.text = n.parameters.replace(e.text, func(reference string, a argument) string {
		if !isClause(a.usual) || strings.Contains(sql, "'"+reference) {
			return reference
		}
		e.notes = append(e.notes, n.finding(finding.ParameterDefault, link, "parameter %s is a piece of SQL, and was given its default", strings.Trim(reference, "#")).About(a.subject()))
		return a.usual
	})
	e.Host = oracle.Host{Place: n.place(link), Bind: bind, Library: n.linker.options.Library}
	if e.foreign {
		e.text = dialect.AsOracle(e.text)
		e.Bind = func(name string) program.Expr {
			if name == dialect.EmptyText {
				return program.Text("")
			}
			return bind(name)
		}
	}
	e.Param = func(name string) program.Expr {
		a := n.parameters.referenced(name)
		if param, ok := a.value.(*program.Param); ok && n.defaults[param.Name] == "" {
			n.defaults[param.Name] = likelyValue(name, a)
		}
		return a.value
	}
	e.Text = func(name string) (string, bool) {
		usual := n.parameters.referenced(name).usual
		if usual == "" || strings.Contains(e.text, "#"+name+"#.") || strings.Contains(e.text, "#"+name+`#".`) {
			return "", false
		}
		e.notes = append(e.notes, n.finding(finding.ParameterDefault, link, "parameter %s is part of a name, and was given its default", name).
			About(n.parameters.referenced(name).subject()))
		return usual, true
	}
	return e
}

// isClause tells a piece of SQL, such as a condition or a list of columns, from a value or a name.
func isClause(text string) bool {
	parts := words(text)
	return len(parts) > 1 && !unicode.IsDigit([]rune(parts[0])[0]) && strings.ContainsAny(strings.TrimSpace(text), " ,=")
}

// query reads a SELECT. It is nil if it cannot be read.
func (e *embedded) query() (program.Query, []finding.Finding) {
	query, notes := e.Query(e.text)
	if query != nil && e.foreign {
		query = (&program.Rewriter{OnExpr: e.withOwnMeaning}).Query(query)
	}
	return query, slices.Concat(notes, e.notes)
}

// withOwnMeaning gives a node of another database's SQL the meaning that it has there, or says that it may differ.
func (e *embedded) withOwnMeaning(expr program.Expr) program.Expr {
	if dialect.MayDropFraction(expr) {
		e.notes = append(e.notes, finding.StageApproximated.At(e.Place,
			"its database may drop the fraction of "+program.Format(expr)+"; the HQL works it out as Oracle would"))
	}
	return onOneNode(dialect.WithStandardText(expr))
}

// likelyValue is equal for parameters that probably hold the same: they share a default, or else a name.
func likelyValue(name string, a argument) string {
	if a.usual != "" {
		return strings.ToLower(a.usual)
	}
	return "#" + hivevar(unqualified(name)) + "#"
}

// statements reads a script.
func (n node) statements(e *embedded) []program.Step {
	steps, tables := e.Steps(e.text)
	if e.foreign {
		steps = (&program.Rewriter{OnExpr: e.withOwnMeaning}).Steps(steps)
	}
	for _, table := range tables {
		n.define(table)
	}
	for _, step := range steps {
		// The grantee is often the stage's own user.
		if verb := words(step.Head().Text); !hasEffect(step) && len(verb) > 0 && (verb[0] == "grant" || verb[0] == "revoke") {
			step.Head().Text = strings.ToUpper(verb[0]) + " ..."
		}
	}
	annotate(steps, e.notes)
	return steps
}

func annotate(steps []program.Step, notes []finding.Finding) {
	if len(notes) == 0 {
		return
	}
	program.EachStep(steps, func(step program.Step) {
		step.Head().Notes = finding.Sorted(slices.Concat(step.Head().Notes, notes))
	})
}

// tableName reads the name of a stage's table as SQL would.
func (n node) tableName(access *graph.Access, link *graph.Link) (program.TableName, []finding.Finding, bool) {
	e := n.embed("SELECT * FROM "+access.Table, access, link, nil)
	query, notes := e.query()
	if block, ok := query.(*program.Select); ok {
		if scan, ok := block.From.(*program.Scan); ok {
			return scan.Table, notes, true
		}
	}
	return program.TableName{}, notes, false
}

// caveats are what the export reader could not be sure of, or could not read.
func (n node) caveats(access *graph.Access) []finding.Finding {
	notes := n.unverified(access.Unverified)
	if access.Database != graph.Oracle {
		notes = append(notes, n.finding(finding.ReadAsOracle, nil, "it was read by Oracle's rules"))
	}
	for _, why := range access.Unreadable {
		notes = append(notes, n.finding(finding.UnknownStage, nil, "%s", why))
	}
	return notes
}

func scansOf(visit func(*program.Visitor)) []program.TableName {
	var names []program.TableName
	visit(&program.Visitor{OnScan: func(scan *program.Scan) { names = append(names, scan.Table) }})
	return names
}

func writtenBy(steps []program.Step) []program.TableName {
	var names []program.TableName
	program.EachStep(steps, func(step program.Step) {
		if name, ok := program.Written(step); ok {
			names = append(names, name)
		}
	})
	return names
}

// changedBy returns the tables in which the steps change rows that are already there.
func changedBy(steps []program.Step) []program.TableName {
	var names []program.TableName
	program.EachStep(steps, func(step program.Step) {
		if name, ok := program.Written(step); ok && changesRows(step) {
			names = append(names, name)
		}
	})
	return names
}

func changesRows(step program.Step) bool {
	switch step := step.(type) {
	case *program.Update, *program.Delete:
		return true
	case *program.Merge:
		return len(step.Set) > 0
	}
	return false
}
