package link

import (
	"strings"

	"scd2hive/translate/oracle/syntax"
	"scd2hive/translate/program"
)

// No list of words tells a password from other text. So a literal is shown only where it is translated: not among the
// arguments of a routine that is not Oracle's own function, and not in a variable that no translated statement reads.

// text returns the current statement as it may be shown.
func (r *run) text() string {
	text, ok := r.shown[r.source]
	if !ok {
		text = syntax.Masking{Shows: r.library.showsArguments, Keeps: r.library.namesTable}.Mask(r.source.Text)
		r.shown[r.source] = text
	}
	return text
}

func (l *Library) showsArguments(call string) bool {
	return call == raiseError || isBuiltin(strings.TrimPrefix(call, "sys.")) || l.options.Functions[call] != ""
}

func isBuiltin(function string) bool {
	switch function {
	case "sqlerrm", "userenv", "empty_clob", "empty_blob":
		return true
	}
	return program.LookUp(program.Oracle, function) != nil
}

// namesTable reports whether a literal is the name of a table in the input, which tells what a routine is for.
func (l *Library) namesTable(literal string) bool {
	name := strings.ToLower(literal[strings.IndexByte(literal, '.')+1:])
	return l.tables[name] != nil || l.written[name] != nil
}

// secret marks the text within an expression as not to be shown.
func (l *Library) secret(e program.Expr) program.Expr {
	if literal, ok := e.(*program.Literal); ok && literal.Kind == program.TextLiteral && !l.namesTable(literal.Text) {
		return &program.Literal{Kind: literal.Kind, Text: literal.Text, Secret: true}
	}
	if call, ok := e.(*program.Call); ok && !l.showsArguments(call.Name) {
		return e // It was marked when it was resolved.
	}
	return program.MapOperands(e, l.secret)
}

// hideUnused hides the literals that are put into variables which only untranslated code reads.
func (l *Library) hideUnused(steps []program.Step) {
	assigns, used := map[string][]*program.Assign{}, map[string]bool{}
	var waiting []string
	// The visitor comes to a call before its arguments, and passed holds the reads among them.
	passed := map[program.Expr]bool{}
	reads := program.Visitor{OnExpr: func(e program.Expr) {
		if call, ok := e.(*program.Call); passed[e] || ok && !l.showsArguments(call.Name) {
			for _, operand := range program.Operands(e) {
				passed[operand] = true
			}
		}
		if read, ok := e.(*program.Variable); ok && !passed[e] && !used[read.Name] {
			used[read.Name], waiting = true, append(waiting, read.Name)
		}
	}}
	program.EachStep(steps, func(step program.Step) {
		if assign, ok := step.(*program.Assign); ok {
			assigns[assign.Variable] = append(assigns[assign.Variable], assign)
		}
	})
	if len(assigns) == 0 {
		return
	}
	program.EachStep(steps, func(step program.Step) {
		if _, ok := step.(*program.Assign); !ok {
			reads.Step(step)
		}
	})
	for ; len(waiting) > 0; waiting = waiting[1:] {
		for _, assign := range assigns[waiting[0]] {
			reads.Expr(assign.Value)
		}
		delete(assigns, waiting[0])
	}
	for _, list := range assigns {
		for _, assign := range list {
			l.hide(assign)
		}
	}
}

func (l *Library) hide(assign *program.Assign) {
	all := syntax.Masking{Keeps: l.namesTable}
	assign.Text, assign.Value = all.Mask(assign.Text), l.secret(assign.Value)
	assign.Notes = append(assign.Notes[:0:0], assign.Notes...)
	for i := range assign.Notes {
		assign.Notes[i].Excerpt = all.Mask(assign.Notes[i].Excerpt)
	}
}
