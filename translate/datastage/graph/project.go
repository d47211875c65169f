package graph

import "strings"

// Project is the objects of any number of exports, in the order they were added.
type Project struct {
	Jobs          []*Job
	Containers    []*Job // shared containers
	ParameterSets []*ParameterSet
	Tables        []*Table
	Routines      []*Routine
	Damaged       []*Damage
}

// Add files an object under its kind. Call WithholdLogins after the last one.
func (p *Project) Add(object Object) {
	switch o := object.(type) {
	case *Job:
		if o.IsContainer {
			p.Containers = append(p.Containers, o)
		} else {
			p.Jobs = append(p.Jobs, o)
		}
	case *ParameterSet:
		p.ParameterSets = append(p.ParameterSets, o)
	case *Table:
		p.Tables = append(p.Tables, o)
	case *Routine:
		p.Routines = append(p.Routines, o)
	case *Damage:
		p.Damaged = append(p.Damaged, o)
	}
}

// WithholdLogins drops the values that only another object reveals to be part of a login: the
// members of a set that a job connects with, and what a caller passes for such a parameter.
func (p *Project) WithholdLogins() {
	logins := loginNames{}
	var calls []call
	for _, jobs := range [][]*Job{p.Jobs, p.Containers} {
		for _, job := range jobs {
			for _, name := range job.ConnectionParameters {
				logins.add(job.Name, name)
			}
			calls = appendCalls(calls, job.Name, job)
		}
	}
	for spreading := true; spreading; {
		spreading = false
		for _, c := range calls {
			spreading = c.withhold(logins) || spreading
		}
	}
	for _, jobs := range [][]*Job{p.Jobs, p.Containers} {
		for _, job := range jobs {
			logins.withhold(job.Name, "", job.Parameters)
		}
	}
	for _, set := range p.ParameterSets {
		logins.withhold("", set.Name+".", set.Parameters)
	}
}

// loginNames is the parameters known to hold part of a login. Members of sets and environment variables belong to no one job.
type loginNames map[loginName]bool

type loginName struct{ job, parameter string }

func newLoginName(job, parameter string) loginName {
	if strings.ContainsAny(parameter, ".$") {
		job = ""
	}
	return loginName{strings.ToLower(job), strings.ToLower(parameter)}
}

func (l loginNames) add(job, parameter string) { l[newLoginName(job, parameter)] = true }

func (l loginNames) has(job, parameter string) bool { return l[newLoginName(job, parameter)] }

func (l loginNames) withhold(job, prefix string, parameters []Parameter) {
	for i := range parameters {
		if p := &parameters[i]; l.has(job, prefix+p.Name) {
			p.Default, p.Withheld = "", true
		}
	}
}

// call is one argument that a job passes to a job or container.
type call struct {
	caller, callee string
	argument       *Argument
}

func appendCalls(calls []call, caller string, job *Job) []call {
	for _, stage := range job.Stages {
		var callee string
		var arguments []Argument
		switch {
		case stage.Activity != nil && stage.Type == VariablesActivity:
			for i := range stage.Activity.Arguments {
				calls = append(calls, call{caller, caller, &stage.Activity.Arguments[i]})
			}
		case stage.Activity != nil:
			callee, arguments = stage.Activity.Job, stage.Activity.Arguments
		case stage.Container != nil && stage.Container.Body != nil:
			calls = appendCalls(calls, caller, stage.Container.Body)
		case stage.Container != nil:
			callee, arguments = stage.Container.Shared, stage.Container.Arguments
		}
		for i := range arguments {
			calls = append(calls, call{caller, callee, &arguments[i]})
		}
	}
	return calls
}

// withhold drops the argument if it feeds a login, and marks every name in it as one of the caller's.
func (c call) withhold(logins loginNames) bool {
	if c.argument.Withheld || !logins.has(c.callee, c.argument.Name) {
		return false
	}
	for name := range strings.FieldsFuncSeq(c.argument.Value, func(r rune) bool { return strings.ContainsRune("#:\"'()[], \t\n", r) }) {
		logins.add(c.caller, name)
		// A sequence's own variables are written Step.Name.
		logins.add(c.caller, name[strings.LastIndexByte(name, '.')+1:])
	}
	c.argument.Value, c.argument.Withheld = "", true
	return true
}
