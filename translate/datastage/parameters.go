package datastage

import (
	"fmt"
	"regexp"
	"strings"

	"scd2hive/translate/datastage/graph"
	"scd2hive/translate/datastage/transformer"
	"scd2hive/translate/finding"
	"scd2hive/translate/program"
)

// argument is what a parameter stands for.
type argument struct {
	value program.Expr
	// usual is the default behind a value that is not a constant, if there is one.
	usual string
	notes []finding.Finding
}

func (a argument) constant() (string, bool) {
	literal, ok := a.value.(*program.Literal)
	if !ok || literal.Kind == program.NullLiteral {
		return "", false
	}
	return literal.Text, true
}

// parameters are those of one job, container or sequence, as it was called.
type parameters struct {
	linker *linker
	job    *graph.Job
	passed map[string]argument
	// outer are the parameters of the job around a container.
	outer *parameters
}

var hivevarSpelling = strings.NewReplacer("$", "", ".", "_")

func hivevar(parameter string) string { return strings.ToLower(hivevarSpelling.Replace(parameter)) }

// declared finds a parameter or the member of a set. The members of a set that was not exported are text.
func (p *parameters) declared(name string) (graph.Parameter, bool) {
	setName, member, isMember := strings.Cut(name, ".")
	parameter, ok := named(p.job.Parameters, setName)
	if !ok || isMember != (parameter.Type == graph.SetParameter) {
		return graph.Parameter{}, false
	}
	if !isMember {
		return parameter, true
	}
	var definition graph.Parameter
	if set := p.linker.sets[strings.ToLower(setName)]; set != nil {
		definition, _ = named(set.Parameters, member)
	}
	definition.Name = parameter.Name + "." + member
	return definition, true
}

func named(list []graph.Parameter, name string) (match graph.Parameter, ok bool) {
	for _, parameter := range list {
		if parameter.Name == name {
			return parameter, true
		}
		if !ok && strings.EqualFold(parameter.Name, name) {
			match, ok = parameter, true
		}
	}
	return match, ok
}

var parameterKinds = map[graph.ParameterType]program.TypeKind{
	graph.IntegerParameter: program.NumberType, graph.FloatParameter: program.NumberType,
	graph.DateParameter: program.DayType, graph.TimeParameter: program.TimeType,
}

func parameterType(parameter graph.Parameter) program.Type {
	if kind, ok := parameterKinds[parameter.Type]; ok {
		return program.Type{Kind: kind}
	}
	return program.Type{Kind: program.TextType}
}

func (p *parameters) find(name string) (argument, bool) {
	parameter, ok := p.declared(name)
	switch {
	case !ok && p.outer != nil:
		return p.outer.find(name)
	case !ok:
		return argument{}, false
	}
	a, passed := p.passed[parameter.Name]
	if !passed {
		a = p.supplied(parameter)
	}
	a.value = transformer.Formats{}.Convert(a.value, parameterType(parameter))
	return a, true
}

// endOfTime matches the first or last day of a year from 2099 on, in the usual spellings.
var endOfTime = regexp.MustCompile(`(?i)^(` + farYearPattern + `\W?(12\W?31|01\W?01)|(31\W(12|dec)|12\W31|01\W(01|jan))\W` + farYearPattern + `)([ T][\d:.]+)?$`)

const farYearPattern = `(2099|2[1-9]\d\d|[3-9]\d{3})`

// supplied is a parameter that no sequence sets. An open end must be a constant for a load to be recognised.
func (p *parameters) supplied(parameter graph.Parameter) argument {
	name := hivevar(parameter.Name)
	if value, known := p.linker.options.Values[name]; known {
		return argument{value: program.Text(value)}
	}
	for _, other := range p.job.Parameters {
		if other.Name != parameter.Name && other.Type != graph.SetParameter && hivevar(other.Name) == name {
			message := fmt.Sprintf("parameters %s and %s would both be the hivevar %s", parameter.Name, other.Name, name)
			return argument{value: &program.Refused{Finding: finding.ParameterCollision.At(p.linker.place(p.job), message)}}
		}
	}
	if endOfTime.MatchString(parameter.Default) {
		message := fmt.Sprintf("parameter %s looks like the open end of a version, and was fixed at its default %s", parameter.Name, parameter.Default)
		note := finding.ParameterDefault.At(p.linker.place(p.job), message).About(finding.Subject{Kind: finding.Parameter, Name: name, Assumed: parameter.Default})
		return argument{value: program.Text(parameter.Default), notes: []finding.Finding{note}}
	}
	return argument{value: &program.Param{Name: name, Type: parameterType(parameter)}, usual: parameter.Default}
}

// macro returns the value of a macro that names the job or its run, or nil.
func (p *parameters) macro(name string) program.Expr {
	switch lower := strings.ToLower(name); lower {
	case "dsjobname":
		if p.outer != nil {
			return p.outer.macro(name)
		}
		return program.Text(p.job.Name)
	case "dsprojectname", "dshostname", "dsjobinvocationid", "dsjobwaveno", "dsjobcontroller":
		return &program.Param{Name: lower, Type: program.Type{Kind: program.TextType}}
	}
	return nil
}

var referencePattern = regexp.MustCompile(`#[$\pL_][$\pL\pN_.]*#`)

// referenced is the meaning of #name#, which may also be a macro or a parameter that the job does not declare.
func (p *parameters) referenced(name string) argument {
	if a, ok := p.find(name); ok {
		return a
	}
	if parsed, err := transformer.Value(name, transformer.Scope{Resolve: p.macro}); err == nil && strings.HasPrefix(name, "DS") {
		return argument{value: parsed.Expr}
	}
	return p.supplied(graph.Parameter{Name: name})
}

// subject is the parameter that stands behind an argument, if one does.
func (a argument) subject() finding.Subject {
	if param, ok := a.value.(*program.Param); ok {
		return finding.Subject{Kind: finding.Parameter, Name: param.Name, Assumed: a.usual}
	}
	return finding.Subject{}
}

// replace swaps each #name# for what change returns.
func (p *parameters) replace(text string, change func(reference string, a argument) string) string {
	if !strings.Contains(text, "#") {
		return text
	}
	return referencePattern.ReplaceAllStringFunc(text, func(reference string) string {
		return change(reference, p.referenced(strings.Trim(reference, "#")))
	})
}

// expand substitutes the parameters whose values are known.
func (p *parameters) expand(text string) string {
	return p.replace(text, func(reference string, a argument) string {
		if value, ok := a.constant(); ok {
			return value
		}
		return reference
	})
}

// notesOn returns what is to be said about the parameters that a text refers to.
func (p *parameters) notesOn(text string) []finding.Finding {
	var notes []finding.Finding
	p.replace(text, func(reference string, a argument) string {
		notes = append(notes, a.notes...)
		return reference
	})
	return notes
}

// guess substitutes defaults too.
func (p *parameters) guess(text string) string {
	return p.replace(p.expand(text), func(reference string, a argument) string {
		if a.usual != "" {
			return a.usual
		}
		return reference
	})
}

// substitute returns the value of text with references in it.
func (p *parameters) substitute(text string) program.Expr {
	text = p.expand(text)
	var parts []program.Expr
	end := 0
	for _, span := range referencePattern.FindAllStringIndex(text, -1) {
		if span[0] > end {
			parts = append(parts, program.Text(text[end:span[0]]))
		}
		parts, end = append(parts, p.referenced(text[span[0]+1:span[1]-1]).value), span[1]
	}
	if end < len(text) || len(parts) == 0 {
		parts = append(parts, program.Text(text[end:]))
	}
	if len(parts) == 1 {
		return parts[0]
	}
	return program.Apply(program.StrictConcat, parts...)
}

// inside returns the parameters of a shared container that this job calls.
func (p *parameters) inside(container *graph.Job, arguments []graph.Argument) *parameters {
	inner := &parameters{linker: p.linker, job: container, passed: map[string]argument{}, outer: p}
	for _, a := range arguments {
		if parameter, ok := inner.declared(a.Name); ok && passes(a, parameter) {
			usual := p.guess(a.Value)
			if referencePattern.MatchString(usual) {
				usual = ""
			}
			inner.passed[parameter.Name] = argument{value: p.substitute(a.Value), usual: usual, notes: p.notesOn(a.Value)}
		}
	}
	return inner
}

func passes(a graph.Argument, to graph.Parameter) bool {
	return !a.Withheld && strings.TrimSpace(a.Value) != "" && to.Type != graph.EncryptedParameter
}
