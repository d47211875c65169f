// Package oracle reads Oracle SQL and PL/SQL into a program.
package oracle

import (
	"scd2hive/internal/finding"
	"scd2hive/internal/program"
)

// Script is one parsed file.
type Script struct{ path string }

// Parse reads one file's decoded text. It is safe to call from many goroutines.
func Parse(path, _ string) *Script { return &Script{path: path} }

// Link joins scripts into one project.
func Link(scripts ...*Script) *program.Project {
	project := &program.Project{}
	for _, script := range scripts {
		project.Jobs = append(project.Jobs, &program.Job{File: script.path, Form: program.BrokenJob})
	}
	return project
}

// Read parses and links a single script.
func Read(path, text string) *program.Project { return Link(Parse(path, text)) }

// Host describes the program that SQL is embedded in. Any function may be nil.
type Host struct {
	Place   finding.Place
	Param   func(name string) program.Expr
	Text    func(name string) (string, bool)
	Bind    func(name string) program.Expr
	Library *Library
}

// Library holds the definitions of scripts.
type Library struct{}

// NewLibrary gathers definitions.
func NewLibrary(...*Script) *Library { return &Library{} }

// Query reads a SELECT.
func (h Host) Query(string) (program.Query, []finding.Finding) { return nil, h.pending() }

// Expr reads a value or a condition.
func (h Host) Expr(string) (program.Expr, []finding.Finding) {
	return &program.Refused{Finding: h.pending()[0]}, nil
}

// Steps reads statements.
func (h Host) Steps(string) ([]program.Step, []*program.Table) {
	return []program.Step{&program.Opaque{Header: program.Header{Place: h.Place, Notes: h.pending()}}}, nil
}

func (h Host) pending() []finding.Finding {
	return []finding.Finding{finding.Unsupported.At(h.Place, "SQL is not read yet")}
}
