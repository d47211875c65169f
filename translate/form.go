package translate

import (
	"slices"

	"scd2hive/translate/finding"
	"scd2hive/translate/program"
	"scd2hive/translate/replay"
	"scd2hive/translate/scd2"
	"scd2hive/translate/settings"
	"scd2hive/translate/steps"
)

// fixedForm returns the form that a load takes whatever replay finds, and why; or nothing. That of a load which keeps a
// watermark is always fixed, because in the template form it leaves the watermark to a job.
func (o *origin) fixedForm(found *scd2.Load, file settings.File) (settings.Form, string) {
	switch {
	case file.Form != "":
		return file.Form, "it was chosen"
	case file.NeedTemplate(), file.Layout != "" && found.Fits():
		return settings.TemplateForm, "the decisions change what the template does"
	case !found.Fits():
		return settings.StepsForm, "the job does not fit the template" + firstBlock(found.Findings)
	case len(found.State) == 0:
		return "", ""
	case found.Mends():
		return settings.TemplateForm, mendsDefect
	case file.Fingerprint.PredatesSteps():
		return settings.TemplateForm, decidedAsTemplate
	case slices.ContainsFunc(found.State, o.shared.isFiltered) || !o.shared.canRewrite(found.Faithful):
		return settings.TemplateForm, stepsRefused
	}
	return settings.StepsForm, "the job also keeps " + found.State[0].String()
}

const (
	mendsDefect       = "it mends a defect of the job"
	decidedAsTemplate = "its decisions were made for the template"
	stepsRefused      = "the job's own statements cannot all be translated"
)

func (s *shared) isFiltered(table program.TableName) bool {
	return s.Config.NamesSource(table) && s.Config.Source(table).Filter != ""
}

func firstBlock(findings []finding.Finding) string {
	if i := slices.IndexFunc(findings, func(f finding.Finding) bool { return f.Effect() == finding.Blocks }); i >= 0 {
		return ": " + findings[i].Message
	}
	return ""
}

func (s *shared) canRewrite(load scd2.Faithful) (can bool) {
	_ = contain(finding.Place{}, func() {
		rewritten, _ := steps.Rewrite(load.Steps, s.rewriting(load.WorkTables))
		can = rewritten != nil
	})
	return can
}

func (o *origin) evaluate(file settings.File) *Load {
	load := o.translate(file).noteSteps()
	load.division = o.shared.division.Load()
	return load
}

func (o *origin) translate(file settings.File) *Load {
	if o.job != nil {
		return o.beginJob(file).finishSteps()
	}
	found := o.recognisedWith(file.Jobs)
	switch form, why := o.fixedForm(found, file); form {
	case settings.StepsForm:
		return o.beginSteps(found, file, why).finishSteps()
	case settings.TemplateForm:
		template := o.beginTemplate(found, file)
		template.FormReason = why
		template.run(template.replay)
		if why == stepsRefused {
			template.add(finding.TemplateUnproven, template.place(), "the job also keeps %s, and the template does not", found.State[0])
		}
		return template.finishTemplate()
	}
	return o.chooseForm(found, file)
}

// chooseForm takes the template if it equals the job or mends it, and else the job's own statements. If those cannot be
// translated, a template that a person must review is better than none.
func (o *origin) chooseForm(found *scd2.Load, file settings.File) *Load {
	template := o.beginTemplate(found, file)
	template.run(template.replay)
	suits, why := template.suitsJob()
	if template.FormReason = why; suits {
		if template.finishTemplate().Status != Manual {
			return template.Load
		}
		why = "the template cannot be written: " + template.Findings[0].Message
	}
	own := o.beginSteps(found, file, why).finishSteps()
	if own.Status != Manual {
		return own
	}
	if !suits {
		if template.FormReason = stepsRefused; template.Replay.Verdict != replay.Differs {
			template.add(finding.TemplateUnproven, template.place(), "%s, and its own statements cannot be translated: %s", why, own.Findings[0].Message)
		}
		template.finishTemplate()
	}
	return template.Load
}

// suitsJob reports whether a template that has been replayed is to be taken, and why or why not.
func (e *evaluation) suitsJob() (bool, string) {
	e.settle()
	differs := slices.ContainsFunc(e.Findings, func(f Finding) bool { return f.Code == finding.ReplayDiffers && !f.Accepted })
	switch {
	case e.recognised.Mends():
		return true, mendsDefect
	case differs:
		return false, "the template would differ from the job: " + e.Replay.Example.Summary()
	case e.file.Fingerprint.PredatesSteps():
		return true, decidedAsTemplate
	case e.recognised.Departs():
		return false, "the template leaves out something that the job does"
	case e.readsBehindItsFeeder():
		return false, "the template would read a table after the job that stages it has changed it"
	case e.Mapping != e.Suggested || e.Options.KeepLatestBy != "":
		return true, "the defaults in scd2hive.yaml change what the template does"
	case e.Replay.Verdict == replay.Differs:
		return true, "its difference from the job was accepted"
	case e.origin.shared.NoReplay:
		return true, "the job fits it"
	case e.Replay.Verdict == replay.NotRun:
		return false, "replay could not hold the template to the job (" + e.Replay.Reason + ")"
	}
	return true, "replay finds it equal to the job"
}

// readsBehindItsFeeder reports whether the template inlines a staging job that changes its own source, as by marking
// rows. That job has a script too, which runs first.
func (e *evaluation) readsBehindItsFeeder() bool {
	own, _ := tablesOf(e.recognised.Faithful.Steps)
	return slices.ContainsFunc(e.recognised.Jobs, func(place finding.Place) bool {
		return slices.ContainsFunc(e.origin.shared.division.Load().writes[place], func(table program.TableName) bool {
			return slices.Contains(e.Reads, table) && !slices.Contains(own, table)
		})
	})
}

// Confirming returns the decisions that confirm the load. One that replay has taken from the template keeps the steps form,
// also in a run without replay.
func (l *Load) Confirming() settings.Decisions {
	d := l.Decisions()
	if d.Confirmed = true; l.Form == settings.StepsForm && !l.IsJob() && !l.GaveUp {
		d.Form = settings.StepsForm
	}
	return d
}

// InOtherForm returns the decisions that give a history load the form that it does not have now. The steps form has no
// use for changed roles and conventions, so they are dropped.
func (l *Load) InOtherForm() settings.Decisions {
	d := l.Decisions()
	if d.Confirmed, d.Form = false, settings.TemplateForm; l.Form == settings.TemplateForm {
		d.Choices = d.WithoutTemplate()
		d.Form = settings.StepsForm
	}
	return d
}
