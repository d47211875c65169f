package tui

import (
	"fmt"
	"slices"

	tea "github.com/charmbracelet/bubbletea"

	"scd2hive/translate"
	"scd2hive/translate/finding"
	"scd2hive/translate/report"
	"scd2hive/translate/settings"
)

func (f *findingsScreen) accept(found translate.Finding) tea.Cmd {
	if found.Accepted {
		d := f.load.Decisions()
		d.Withdraw(found.Acceptance)
		return f.decide(d, string(found.Code)+" is no longer accepted")
	}
	return f.decideThen(f.load.Accepting(found), string(found.Code)+" is accepted", f.moveOn)
}

// moveOn goes to the first finding that waits, or else to the replay, where one key too many withdraws nothing.
func (f *findingsScreen) moveOn() tea.Cmd {
	next := slices.IndexFunc(f.load.Findings, func(other translate.Finding) bool { return other.CanAccept })
	if next < 0 {
		next = len(f.load.Findings)
	}
	f.refresh()
	f.list.Select(next)
	return nil
}

// sameness leaves the statement out: each load has its own call of one missing routine.
func sameness(found translate.Finding) settings.Acceptance {
	return settings.Acceptance{Code: found.Code, Message: found.Message}
}

func waitingIn(load *translate.Load, same settings.Acceptance) []translate.Finding {
	var waiting []translate.Finding
	for _, found := range load.Findings {
		if found.CanAccept && sameness(found) == same {
			waiting = append(waiting, found)
		}
	}
	return waiting
}

func (f *findingsScreen) countShared() {
	f.shared = map[settings.Acceptance]int{}
	for _, found := range f.load.Findings {
		if found.CanAccept {
			f.shared[sameness(found)] = len(f.waiting(found))
		}
	}
}

// waiting returns the IDs of the loads that a finding with this code and message holds up.
func (f *findingsScreen) waiting(found translate.Finding) []string {
	var ids []string
	for _, e := range f.loads.ordered {
		if len(waitingIn(e.Load, sameness(found))) > 0 {
			ids = append(ids, e.ID)
		}
	}
	return ids
}

func (f *findingsScreen) offerEverywhere(found translate.Finding) {
	ids := f.waiting(found)
	f.dialog = newMenu(f.session, "Accept in every load?", fmt.Sprintf("“%s” holds up %s.", found.Message, names(ids)), 0, []choice{
		{"Cancel", "nothing is accepted", nothing},
		{"Accept in " + report.Count(len(ids), "load"), "each can undo it", func() tea.Cmd {
			accepting := func(load *translate.Load) settings.Decisions {
				return load.Accepting(waitingIn(load, sameness(found))...)
			}
			return f.decideEach(ids, string(found.Code)+" is accepted", accepting, f.moveOn)
		}},
	})
}

// questionOf returns the question that a finding is part of, if a fact can answer it.
func (f *findingsScreen) questionOf(found translate.Finding) (translate.Question, bool) {
	if found.Subject.Kind == finding.NoSubject {
		return translate.Question{}, false
	}
	for _, q := range f.questions() {
		if slices.ContainsFunc(q.Cases, func(c translate.Case) bool { return c.Of == f.load.ID && c.Acceptance == found.Acceptance }) {
			return q, true
		}
	}
	return translate.Question{}, false
}
