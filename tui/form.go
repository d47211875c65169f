package tui

import (
	tea "github.com/charmbracelet/bubbletea"

	"scd2hive/translate"
	"scd2hive/translate/settings"
	"scd2hive/tui/view"
)

func inSteps(load *translate.Load) bool { return load != nil && load.Form == settings.StepsForm }

// formLine says how a load is written, and why.
func formLine(load *translate.Load) view.Line {
	if load.IsJob() {
		return view.Plain.Of("steps: what the job writes outside the history loads")
	}
	return view.Join(view.Plain.Of(string(load.Form)), view.Muted.Of(", since "+load.FormReason))
}

func (s *session) otherForm() action {
	toggle := keyForm.starts(func() tea.Cmd {
		what := "The load now does as the job does, statement by statement"
		if inSteps(s.load) {
			what = "The load now takes the template"
		} else if s.load.Decisions().NeedTemplate() {
			what += ", and its changed roles and conventions are dropped"
		}
		return s.decide(s.load.InOtherForm(), what)
	})
	if s.load == nil {
		return toggle
	}
	if inSteps(s.load) {
		toggle = toggle.called("template")
	}
	return toggle.onlyIf(!s.load.IsJob(), "A job that keeps no history has only the steps form.").
		onlyIf(!inSteps(s.load) || !s.load.GaveUp, "The job does not fit the template.")
}

// whyReadOnly says why the roles of a load in the steps form cannot be changed, and how they could.
func whyReadOnly(load *translate.Load) string {
	switch {
	case load.IsJob():
		return "This job keeps no history, so its columns have no roles."
	case load.GaveUp:
		return "The HQL does as the job does. These roles are what is certain of it, and cannot be changed."
	}
	return "The HQL does as the job does. To change roles, press f for the template."
}
