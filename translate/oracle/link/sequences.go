package link

import (
	"maps"
	"path"
	"slices"
	"strings"

	"scd2hive/translate/finding"
	"scd2hive/translate/oracle/lex"
	"scd2hive/translate/program"
)

// wrappedSequence reads a function that is not in the input as NEXTVAL, if the user says that it is.
// If only its name says so, that is an assumption.
func (r *run) wrappedSequence(path []string, args []program.Expr) program.Expr {
	routines := r.library.options.Routines
	name, sequence, argument := strings.Join(path, "."), path[len(path)-1], constantArgument(args)
	ofCall := routines.effectOfCall(name, argument)
	declared := ofCall != "" || routines.effectOf(name) == DrawsNumber
	if !declared && (len(args) > 1 || !hasWord(sequence, "seq", "sequence", "nextval") || hasWord(sequence, "curr", "currval", "current")) {
		return nil
	}
	for _, arg := range args {
		if literal, ok := arg.(*program.Literal); ok && literal.Kind == program.TextLiteral && !lex.HasPlaceholder(literal.Text) {
			sequence = strings.ToLower(literal.Text[strings.LastIndexByte(literal.Text, '.')+1:])
		} else if !declared {
			return nil
		}
	}
	if !declared {
		r.noteAbout(finding.Subject{Kind: finding.NumberFunction, Name: name},
			finding.AssumedCode, "the function %s is not in the input; it was taken to give the next value of a sequence", name)
	}
	if _, defined := r.library.sequences[sequence]; routines.hasModes(name) {
		sequence = path[len(path)-1]
	} else if argument != "" && !defined && !hasWord(sequence, "seq", "sequence") && !r.library.namesTable(sequence) {
		r.doubtArgument(name, argument)
	}
	next := r.library.sequences[sequence]
	next.Sequence, next.Current = sequence, ofCall == RepeatsNumber
	return &next
}

// doubtArgument asks about an argument that is not known to name a sequence, where it may as well say what to do with one:
//
//	select next_id('N'), next_id('C') from ...
func (r *run) doubtArgument(function, argument string) {
	if r.drawnWith == nil {
		r.drawnWith = map[string][]string{}
	}
	if !slices.Contains(r.drawnWith[function], argument) {
		r.drawnWith[function] = append(r.drawnWith[function], argument)
	}
	seen := r.drawnWith[function]
	if len(seen) == 1 && !MayMeanCurrent(argument) {
		return
	}
	for _, open := range slices.Backward(seen) {
		if r.library.options.Routines.effectOfCall(function, open) == "" {
			r.noteAbout(finding.Subject{Kind: finding.Call, Name: function, Argument: open}, finding.AssumedCode,
				"%s was taken to draw a new number, though its argument may ask for the one just drawn", CallName(function, open))
			return
		}
	}
}

// MayMeanCurrent reports whether an argument reads like a request for CURRVAL.
func MayMeanCurrent(argument string) bool {
	return slices.Contains([]string{"c", "cur", "curr", "currval", "current"}, strings.ToLower(strings.Trim(argument, "'")))
}

// constantArgument spells a call's only argument as the configuration does, if it is a word or a number.
func constantArgument(args []program.Expr) string {
	if len(args) != 1 {
		return ""
	}
	literal, ok := args[0].(*program.Literal)
	switch {
	case !ok || lex.HasPlaceholder(literal.Text):
		return ""
	case literal.Kind == program.TextLiteral:
		return "'" + strings.ToLower(literal.Text) + "'"
	}
	return strings.ToLower(literal.Text)
}

// CallName is the key under which Routines says what a function does with one argument.
func CallName(function, argument string) string { return function + "(" + argument + ")" }

// effectOfCall is what the routines say about this very call, and not about the function as a whole.
func (routines Routines) effectOfCall(function, argument string) Effect {
	if argument == "" {
		return ""
	}
	calls := Routines{}
	for key, effect := range routines {
		if pattern, ok := strings.CutSuffix(key, CallName("", argument)); ok {
			calls[pattern] = effect
		}
	}
	return calls.effectOf(function)
}

// hasModes reports whether some call of a function gives the current value. Its argument then names no sequence.
func (routines Routines) hasModes(function string) bool {
	_, unqualified, _ := strings.Cut(function, ".")
	return slices.ContainsFunc(slices.Collect(maps.Keys(routines)), func(key string) bool {
		pattern, _, _ := strings.Cut(key, "(")
		whole, _ := path.Match(pattern, function)
		part, _ := path.Match(pattern, unqualified)
		return routines[key] == RepeatsNumber && (whole || part && unqualified != "")
	})
}
