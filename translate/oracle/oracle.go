// Package oracle reads Oracle SQL and PL/SQL into a program.
//
// Reading has two steps. Parse takes one file through lex, syntax and query. Link then resolves what crosses
// statements and files, and inlines calls.
package oracle

import (
	"scd2hive/translate/oracle/link"
	"scd2hive/translate/oracle/shell"
	"scd2hive/translate/oracle/syntax"
	"scd2hive/translate/program"
)

// Script is one parsed file.
type Script = link.File

// Library holds the definitions of scripts, for embedded SQL to refer to. Many goroutines may use one.
type Library = link.Library

// Options are what the user has said about code that is not in the input.
type Options = link.Options

// Routines holds the Effect of routines by name, in which * stands for any characters.
type Routines = link.Routines

// Effect is all that a routine does.
type Effect = link.Effect

// The effects of a routine.
const (
	Truncates     = link.Truncates
	DrawsNumber   = link.DrawsNumber
	RepeatsNumber = link.RepeatsNumber
	Harmless      = link.Harmless
)

// CallName is the key in Routines of a function's calls with one constant argument.
func CallName(function, argument string) string { return link.CallName(function, argument) }

// MayMeanCurrent reports whether an argument reads like a request for CURRVAL.
func MayMeanCurrent(argument string) bool { return link.MayMeanCurrent(argument) }

// Host reads SQL that is embedded in another program.
type Host = link.Host

// Parse reads one file's decoded text. Many goroutines may call it at once.
// It does not fail: what cannot be read becomes a finding of the project.
func Parse(path, text string) *Script { return link.Parse(path, text) }

// Link joins scripts into one project. Their order does not matter.
func Link(scripts ...*Script) *program.Project { return NewLibrary(scripts...).Project() }

// Read parses and links a single script.
func Read(path, text string) *program.Project { return Link(Parse(path, text)) }

// NewLibrary gathers the definitions of scripts.
func NewLibrary(scripts ...*Script) *Library { return link.NewLibrary(scripts, Options{}) }

// NewLibraryWith is NewLibrary, given what the user has said about code that is not in the input.
func NewLibraryWith(options Options, scripts ...*Script) *Library {
	return link.NewLibrary(scripts, options)
}

// IsShell reports whether a file is a shell script, from its path and the start of its text.
func IsShell(path, text string) bool { return shell.Is(path, text) }

// Words returns the distinct names in any text, in lower case.
func Words(text string) []string { return syntax.Words(text) }
