package translate

import (
	"cmp"
	"maps"
	"slices"

	"scd2hive/translate/finding"
	"scd2hive/translate/settings"
)

// Decisions returns a copy of the load's decisions, to edit and pass to Decide. Passing an earlier copy undoes
// what was decided since.
func (l *Load) Decisions() settings.Decisions { return l.file.Clone() }

// DecisionsPath returns the load's decisions file, which need not exist.
func (l *Load) DecisionsPath() string { return l.file.Path }

func (l *Load) isDecided() bool {
	return l.origin.mistake != nil || !l.file.Equal(settings.Decisions{})
}

// ProblemsUnder returns the choices among other decisions that could not be carried out. It saves nothing.
func (l *Load) ProblemsUnder(d settings.Decisions) []settings.Problem {
	file := l.file.With(d)
	if l.IsJob() {
		return l.origin.beginJob(file).Problems
	}
	found := l.origin.recognisedWith(d.Jobs)
	if form, _ := l.origin.fixedForm(found, file); cmp.Or(form, l.Form) == settings.StepsForm {
		return l.origin.beginSteps(found, file, "").Problems
	}
	return l.origin.beginTemplate(found, file).Problems
}

// Decide saves the decisions, also ones that have Problems, and returns the load under them. Pass that to
// Project.With. If they cannot be saved, it returns l and the cause.
func (l *Load) Decide(d settings.Decisions) (*Load, error) {
	if l.origin.mistake != nil {
		return l, l.origin.mistake
	}
	file, err := l.file.Save(l.stamped(d))
	if err != nil {
		return l, err
	}
	if !l.IsJob() {
		l.origin.shared.names.set(l.origin, file.Choices)
	}
	return l.origin.evaluate(file), nil
}

// stamped gives decisions the fingerprint of the job that they are about, if they lack it. Deciding nothing
// needs none.
func (l *Load) stamped(d settings.Decisions) settings.Decisions {
	if d.Equal(settings.Decisions{Fingerprint: d.Fingerprint}) {
		return settings.Decisions{}
	}
	if !d.Fingerprint.IsZero() && slices.Equal(d.Jobs, l.file.Jobs) {
		return d
	}
	d.Fingerprint = l.origin.fingerprint(l.origin.recognisedWith(d.Jobs))
	return d
}

// Accepting returns the load's decisions with findings accepted. Accepting that the job has changed records the job
// as it is now, to be confirmed again.
func (l *Load) Accepting(findings ...Finding) settings.Decisions {
	d := l.Decisions()
	for _, f := range findings {
		if f.Code != finding.JobChanged {
			d.Accept(f.Acceptance)
			continue
		}
		now := l.origin.fingerprint(l.recognised)
		d = l.stillApplying(now)
		d.Fingerprint, d.Confirmed = now, false
	}
	return d
}

// stillApplying returns the load's decisions without those about columns and sources that the job no longer has.
func (l *Load) stillApplying(now settings.Fingerprint) settings.Decisions {
	d, reads := l.file.StillApplying(now), l.readNames()
	maps.DeleteFunc(d.Sources, func(name string, _ settings.HiveTable) bool { return !slices.Contains(reads, name) })
	return d
}

func (l *Load) readNames() []string {
	names := make([]string, len(l.Reads))
	for i, table := range l.Reads {
		names[i] = table.String()
	}
	return names
}

// WithRole returns the load's decisions with the columns in a role. Only departures from the suggestion are kept,
// and a role that one column at most can have is taken from the column that had it. The load must have a Mapping.
func (l *Load) WithRole(role settings.Role, columns ...string) settings.Decisions {
	d := l.Decisions()
	d.ByHand = d.ByHand || l.GaveUp
	if role.Single() {
		maps.DeleteFunc(d.Roles, func(_ string, other settings.Role) bool { return other == role })
	}
	for _, name := range columns {
		d.Roles[name] = role
		if column := l.Suggested.Column(name); column != nil && settings.RoleOf(l.Suggested, *column) == role {
			delete(d.Roles, name)
		}
	}
	return d
}
