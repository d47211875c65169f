package datastage

import (
	"slices"
	"strings"

	"scd2hive/translate/datastage/transformer"
	"scd2hive/translate/finding"
	"scd2hive/translate/oracle"
	"scd2hive/translate/program"
)

func unseenStep(header program.Header, message string) program.Step {
	return unseenStepAbout(finding.Subject{}, header, message)
}

func unseenStepAbout(subject finding.Subject, header program.Header, message string) program.Step {
	header.Notes = append(header.Notes, finding.OutsideExport.At(header.Place, message).About(subject))
	return &program.Opaque{Header: header, WritesUnknown: true}
}

// reportingRoutines come with DataStage, which lets no other routine have their names, and touch no table.
var reportingRoutines = []string{
	"dssendmail", "dssendmailattachmenttester", "dsjobreport", "dswaitforfile", "utilitymessagetolog", "utilitywarningtolog",
	"utilitygetrunjobinfo",
}

// abortingRoutine comes with DataStage too.
const abortingRoutine = "utilityaborttolog"

// routineName is a routine's name in the configuration.
func routineName(routine string) string { return strings.ToLower(unqualified(routine)) }

func (l *linker) routineStep(header program.Header, routine string) program.Step {
	if slices.Contains(reportingRoutines, routineName(routine)) {
		return &program.Harmless{Header: header, Reason: "reports or waits"}
	}
	return l.unseenCode(header, routineName(routine), "routine "+routine+" is not translated")
}

// unseenCode is a routine or command, which has this name under routines in the configuration.
func (l *linker) unseenCode(header program.Header, name, message string) program.Step {
	if l.options.Library.EffectOf(name) == oracle.Harmless {
		return &program.Harmless{Header: header, Reason: "the configuration says that " + name + " is harmless"}
	}
	return unseenStepAbout(finding.Subject{Kind: finding.Command, Name: name}, header, message)
}

// userFunction is a call of a function that is not built in.
func (l *linker) userFunction(call *program.Call) program.Expr {
	switch library := l.options.Library; {
	case library.EffectOf(call.Name) == oracle.DrawsNumber:
		sequence := call.Name
		for _, arg := range call.Args {
			if name, constant := (argument{value: arg}).constant(); constant && !oracle.MayMeanCurrent(name) {
				sequence += "_" + name
			} else {
				return withSecrets(call)
			}
		}
		return &program.NextValue{Sequence: identifier(sequence)}
	case library.Translates(call.Name):
		return call
	}
	return withSecrets(call)
}

// withSecrets marks all text within an expression as not to be shown: any of it could be a password.
func withSecrets(e program.Expr) program.Expr {
	if literal, ok := e.(*program.Literal); ok && literal.Kind == program.TextLiteral {
		return &program.Literal{Kind: literal.Kind, Text: literal.Text, Secret: true}
	}
	if !program.Contains(e, func(e program.Expr) bool {
		literal, ok := e.(*program.Literal)
		return ok && literal.Kind == program.TextLiteral && !literal.Secret
	}) {
		return e
	}
	return program.MapOperands(e, withSecrets)
}

// basicFunctions are built into a sequence's language and only work out a value, though none is translated.
var basicFunctions = strings.Fields(`iconv timedate int fix num alpha ascii col1 col2 fieldstore fold lendp quote rnd sum trims
	dsgetjobinfo dsgetparaminfo dsgetprojectinfo dsgetlinkinfo dsgetstageinfo getenvironment`)

// parseLoosely reads an expression of a sequence whatever its names stand for. It is nil if it cannot be read.
func (l *linker) parseLoosely(text string) program.Expr {
	parsed, _ := transformer.Value(strings.Trim(strings.TrimSpace(text), "#"), transformer.Scope{
		Resolve: func(name string) program.Expr { return &program.Variable{Name: name} }, UserFunction: l.userFunction,
	})
	return parsed.Expr
}

// routinesIn returns the user's routines that an expression of a sequence calls.
func (l *linker) routinesIn(text string) (names []string) {
	program.Contains(l.parseLoosely(text), func(e program.Expr) bool {
		if call, ok := e.(*program.Call); ok && call.Function() == nil && !slices.Contains(basicFunctions, call.Name) && !slices.Contains(names, call.Name) {
			names = append(names, call.Name)
		}
		return false
	})
	return names
}
