// Package shell finds the SQL that a shell script runs, in order. It follows the script and runs nothing.
//
// Nothing that it returns for showing quotes the script outside its SQL, since passwords stand anywhere there.
package shell

import (
	"errors"
	"io"
	"path"
	"runtime"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"scd2hive/translate/finding"
)

// Script is what a shell script does.
type Script struct {
	Actions []*Action
	// Settings holds the one value that the script gives a variable which stays a placeholder.
	Settings map[string]string
	// Queried holds the placeholders whose values the script takes from the database.
	Queried map[string]bool
}

// Action is one thing that the script does, or may do, to the database.
type Action struct {
	Kind Kind
	Line int
	// Text is a session's SQL with its placeholders marked, a program's file name, or the words of anything else.
	Text string
	// When are the tests that must all pass for the action to run.
	When  []Test
	Notes []finding.Finding
	// pieces hold Text, each with its line.
	pieces text
	starts []int
}

// Kind is a class of Action.
type Kind uint8

const (
	// Session is one run of SQL*Plus.
	Session Kind = iota
	// Program runs another script, and Profile reads one into this shell.
	Program
	Profile
	// Command is any other command that is not known to leave the database alone.
	Command
	// Unreached is a session that runs only after a failure, or not with the script's own settings.
	Unreached
	// Unread is shell text that could not be followed.
	Unread
)

// Test passes if a placeholder has one of the values, or, if Negated, none.
type Test struct {
	Placeholder string
	Values      []string
	Negated     bool
}

// Is reports whether a file is a shell script, by its name, its first line, or a here-document for SQL*Plus.
func Is(name, source string) bool {
	if hasShellExtension(name) || strings.HasPrefix(strings.TrimPrefix(source, "\ufeff"), "#!/") {
		return true
	}
	for line := range strings.Lines(source[:min(len(source), 1<<16)]) {
		if !strings.Contains(line, "<<") {
			continue
		}
		if words := strings.Fields(line); isClient(words[0]) {
			return true
		}
	}
	return false
}

func hasShellExtension(name string) bool {
	return slices.Contains([]string{".sh", ".ksh", ".bash", ".zsh", ".csh"}, strings.ToLower(path.Ext(name)))
}

// Read follows a script. It never fails: a script that cannot be followed is one Unread action.
func Read(source string) *Script {
	source = strings.ReplaceAll(strings.TrimPrefix(source, "\ufeff"), "\x00", "")
	file, err := parse(source, syntax.LangBash)
	if err != nil {
		if korn, again := parse(source, syntax.LangMirBSDKorn); again == nil {
			file, err = korn, nil
		}
	}
	var script *Script
	if err == nil {
		script, err = follow(file, source)
	}
	if err == nil {
		return script
	}
	why := finding.UnparsedStatement.At(finding.Place{Line: 1}, "the shell script does not parse as sh, bash or ksh, so none of its SQL was read")
	if mistake, ok := errors.AsType[syntax.ParseError](err); ok {
		why.Place.Line = max(1, int(mistake.Pos.Line()))
	}
	if errors.Is(err, errTooLarge) {
		why.Code, why.Message = finding.LimitExceeded, err.Error()
	}
	return &Script{Actions: []*Action{{Kind: Unread, Line: why.Place.Line, Text: source, Notes: []finding.Finding{why}}}}
}

var errTooLarge = errors.New("the shell script nests too deep, or its functions, loops and variables come to too much")

func parse(source string, dialect syntax.LangVariant) (*syntax.File, error) {
	return syntax.NewParser(syntax.Variant(dialect)).Parse(shallowReader{strings.NewReader(source)}, "")
}

// shallowReader stops a parser whose recursion has no limit of its own, before the stack runs out.
type shallowReader struct{ io.Reader }

func (r shallowReader) Read(buffer []byte) (int, error) {
	const maxFrames = 4000
	if runtime.Callers(maxFrames, make([]uintptr, 1)) > 0 {
		return 0, errTooLarge
	}
	return r.Reader.Read(buffer)
}
