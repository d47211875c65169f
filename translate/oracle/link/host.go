package link

import (
	"scd2hive/translate/finding"
	"scd2hive/translate/oracle/lex"
	"scd2hive/translate/oracle/syntax"
	"scd2hive/translate/program"
)

// Host is a program that SQL is embedded in. Any field but Place may be nil.
type Host struct {
	// Place is given to every step and finding.
	Place finding.Place
	// Param returns the value of #name#, or nil if the job has no such parameter.
	Param func(name string) program.Expr
	// Text returns the text of a parameter that is part of a name. A schema without one stays a parameter.
	Text func(name string) (string, bool)
	// Bind returns the value of ORCHESTRATE.name, :name, :1 or the nth ?, or nil if there is none.
	Bind func(name string) program.Expr
	// Reserved are the aliases that the values of Bind mention. A table that has one of them is given another.
	Reserved []string
	// Library holds the procedures and tables that the SQL may refer to.
	Library *Library
}

var emptyLibrary = NewLibrary(nil, Options{})

func (h Host) start() (*run, lex.Options) {
	library := h.Library
	if library == nil {
		library = emptyLibrary
	}
	r := library.newRun(&File{path: h.Place.File, script: &syntax.Script{}}, h.Place.Job)
	r.host, r.pinned, r.reserved = &h, &h.Place, h.Reserved
	return r, lex.Options{IsParameter: func(name string) bool { return h.Param != nil && h.Param(name) != nil }}
}

// Query reads a SELECT. If it cannot, the query is nil and a finding says why.
func (h Host) Query(sql string) (program.Query, []finding.Finding) {
	r, options := h.start()
	r.outsideSteps = true
	var q program.Query
	if why := r.try(func() { q = r.query(syntax.Query(sql, options), nil) }); why != nil {
		return nil, []finding.Finding{*why}
	}
	return r.withoutVariables(&program.Subquery{Query: q}).(*program.Subquery).Query, r.notes
}

// Expr reads a value or a condition, in which a name is a column. If it cannot, the result is a *program.Refused.
func (h Host) Expr(sql string) (program.Expr, []finding.Finding) {
	r, options := h.start()
	r.outsideSteps = true
	var e program.Expr
	columns := &scope{}
	if why := r.try(func() { e = r.expr(syntax.Expr(sql, options), columns) }); why != nil {
		return &program.Refused{Finding: *why}, nil
	}
	return r.withoutVariables(e), r.notes
}

// withoutVariables fills in package variables, since a query alone has no steps to set them.
func (r *run) withoutVariables(e program.Expr) program.Expr {
	if len(r.prologue) == 0 {
		return e
	}
	f := &folding{run: r, firstOwn: global, values: map[string]program.Expr{}}
	why := r.try(func() {
		if !f.steps(r.prologue) {
			r.refuse(finding.Unsupported, "the SQL uses a package that does work when it is first used")
		}
		e = f.rewriter().Expr(e)
	})
	if why != nil {
		r.addNotes(*why)
	}
	return e
}

// Steps reads statements and PL/SQL blocks. It also returns the tables that they create.
func (h Host) Steps(sql string) ([]program.Step, []*program.Table) {
	r, options := h.start()
	steps := r.complete(func() {
		for _, statement := range syntax.Parse(sql, options).Statements {
			r.statement(statement)
		}
	})
	return steps, r.tables
}
