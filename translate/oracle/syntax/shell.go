package syntax

import (
	"slices"

	"scd2hive/translate/oracle/lex"
	"scd2hive/translate/oracle/shell"
	"scd2hive/translate/program"
)

// shellText stands for the text of a shell command, which is never quoted.
const shellText = "(a shell command)"

// ParseShell reads the SQL that a shell script runs.
func ParseShell(text string) *Script {
	followed, script := shell.Read(text), newScript()
	script.Settings = followed.Settings
	for name, queried := range followed.Queried {
		script.Computed[name] = queried
	}
	for _, action := range followed.Actions {
		source := Source{Line: action.Line, Text: shellText}
		session := Session{From: len(script.Statements), Source: source, When: condition(action.When)}
		if action.Kind != shell.Unread && action.Kind != shell.Command {
			session.Notes = action.Notes
		}
		switch action.Kind {
		case shell.Session:
			script.read(action.Text, lex.Options{Expanded: true, LineAt: action.LineAt})
		case shell.Program, shell.Profile:
			script.Statements = append(script.Statements, &Include{Source: source, Path: action.Text, IsProfile: action.Kind == shell.Profile})
		case shell.Command:
			script.Statements = append(script.Statements, &Command{Source: source, Words: Words(action.Text)})
		case shell.Unreached:
			script.Statements = append(script.Statements, &Harmless{Source: source, Reason: "the shell runs it only after a failure, or with other settings"})
		case shell.Unread:
			source.Notes = action.Notes
			words, writes := Words(action.Text), shell.HoldsSQL(action.Text)
			updates := writes && slices.Contains(words, "update")
			script.Statements = append(script.Statements, &Unread{Source: source, Mentions: words, WritesUnknown: true, Writes: writes, Updates: updates})
		}
		session.To = len(script.Statements)
		script.Sessions = append(script.Sessions, session)
	}
	return script
}

func condition(tests []shell.Test) program.Expr {
	var all []program.Expr
	for _, test := range tests {
		var alternatives []program.Expr
		subject := program.Text(lex.Mark(test.Placeholder))
		for _, value := range test.Values {
			if value == "" {
				alternatives = append(alternatives, program.Apply(program.IsNull, subject))
			} else {
				alternatives = append(alternatives, program.Apply(program.Equal, subject, program.Text(value)))
			}
		}
		if passes := program.AnyOf(alternatives...); test.Negated {
			all = append(all, program.Apply(program.NotTrue, passes))
		} else {
			all = append(all, passes)
		}
	}
	return program.AllOf(all...)
}
