// Package oracle reads Oracle SQL and PL/SQL into a program.
//
// Reading has two steps. Parse takes one file through lex, syntax and query. Link then resolves what crosses
// statements and files, and inlines calls.
package oracle

import (
	"scd2hive/translate/oracle/link"
	"scd2hive/translate/program"
)

// Script is one parsed file.
type Script = link.File

// Library holds the definitions of scripts, for embedded SQL to refer to. Many goroutines may use one.
type Library = link.Library

// Host reads SQL that is embedded in another program.
type Host = link.Host

// Parse reads one file's decoded text. Many goroutines may call it at once.
// It does not fail: what cannot be read becomes a finding of the project.
func Parse(path, text string) *Script { return link.Parse(path, text) }

// Link joins scripts into one project. Their order does not matter.
func Link(scripts ...*Script) *program.Project { return link.NewLibrary(scripts).Project() }

// Read parses and links a single script.
func Read(path, text string) *program.Project { return Link(Parse(path, text)) }

// NewLibrary gathers the definitions of scripts.
func NewLibrary(scripts ...*Script) *Library { return link.NewLibrary(scripts) }
