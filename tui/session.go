package tui

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	tea "github.com/charmbracelet/bubbletea"

	"scd2hive/translate"
	"scd2hive/translate/settings"
	"scd2hive/tui/view"
)

// session is what the screens share. Only the goroutine of Update touches it; background work gets what it needs
// beforehand, and hands back a finishedMsg.
type session struct {
	ctx    context.Context
	config Config

	paths []string
	// reading is set while a project is read, and project afterwards, unless that ended in readFailure.
	reading     *reading
	project     *translate.Project
	readFailure error
	loads       *loadSet
	// unapplied are the loads that have been decided on, and that the project has yet to take in.
	unapplied []*translate.Load
	// othersOutdated says that one of them, made while the project is read, may change other loads.
	othersOutdated bool
	// revision counts the changes to loads, and to the files on disk.
	revision int

	page page
	// load is the one that is open, or under the cursor of the list.
	load *translate.Load
	// wanted is the column or setting on which the next screen is to put its cursor.
	wanted string
	// advance tells the list to move on from a load that has just been written.
	advance bool
	dialog  dialog
	notice  view.Line

	live

	inquest
	// asked is the question whose findings are listed.
	asked translate.Question
	// touched says that a key has been pressed.
	touched bool

	busy      *work
	stopAsked bool
	undos     map[string]undoLog
	// written and decided hold the paths of the files that this session has changed.
	written, decided map[string]bool

	oracle, hive *view.Highlighter
}

func newSession(ctx context.Context, config Config) *session {
	return &session{
		ctx: ctx, config: config, loads: newLoadSet(), written: map[string]bool{}, decided: map[string]bool{},
		live:   live{answers: map[answerKey]answer{}},
		oracle: view.NewOracleHighlighter(), hive: view.NewHiveHighlighter(),
	}
}

// work describes what runs in the background. One thing does at a time, and keys wait for it.
type work struct {
	status  view.Line
	canStop bool
	// outdates says that the loads in sight are about to be replaced.
	outdates bool
}

var saving = work{status: view.Muted.Of("Checking and saving…"), outdates: true}

// stoppable is one step of many, after which Esc or Ctrl+C can stop the rest.
func stoppable(doing string, done, total int) work {
	return work{status: view.Join(view.Bar(done, total, barWidth), view.Muted.Format(" %s %d of %d; esc stops", doing, done, total)), canStop: true}
}

// finishedMsg applies the result of background work to the session.
type finishedMsg func() tea.Cmd

func (s *session) background(w work, do func() finishedMsg) tea.Cmd {
	s.busy = &w
	return func() tea.Msg { return do() }
}

func (s *session) failure(format string, args ...any) finishedMsg {
	return func() tea.Cmd {
		s.notice = view.Bad.Format(format, args...)
		return nil
	}
}

// change is a decision as the undo log keeps it: what was done, and the decisions on its other side.
type change struct {
	what  string
	other settings.Decisions
}

type undoLog struct{ past, future []change }

// undoable is the log of the load that is in sight.
func (s *session) undoable() undoLog {
	if s.load == nil || s.page == jobsPage {
		return undoLog{}
	}
	return s.undos[s.load.ID]
}

// decide saves decisions about the load, and says what was done. It refuses those that would break a load that works.
// One that is being mapped by hand gets there step by step, so its problems are only shown.
func (s *session) decide(d settings.Decisions, what string) tea.Cmd {
	return s.decideThen(d, what, nothing)
}

func nothing() tea.Cmd { return nil }

func (s *session) decideThen(d settings.Decisions, what string, then func() tea.Cmd) tea.Cmd {
	load, before := s.load, s.load.Decisions()
	if d.Equal(before) {
		return then()
	}
	mustWork := len(load.Problems) == 0 && !load.GaveUp && slices.Equal(d.Jobs, before.Jobs) && !sameChoices(d, before)
	save := s.saver(saving, load, d, what, s.logged(load, what), then)
	return s.background(saving, func() finishedMsg {
		if mustWork {
			if problems := load.ProblemsUnder(d); len(problems) > 0 {
				return s.failure("Not changed: %s.", problems[0].Message)
			}
		}
		return save()
	})
}

// logged returns the undo log that a load will have after a new decision.
func (s *session) logged(load *translate.Load, what string) undoLog {
	return undoLog{past: append(slices.Clip(s.undos[load.ID].past), change{what, load.Decisions()})}
}

func sameChoices(a, b settings.Decisions) bool {
	return settings.Decisions{Choices: a.Choices}.Equal(settings.Decisions{Choices: b.Choices})
}

func (s *session) undo() tea.Cmd {
	log := s.undos[s.load.ID]
	last := log.past[len(log.past)-1]
	log = undoLog{log.past[:len(log.past)-1], append(slices.Clip(log.future), change{last.what, s.load.Decisions()})}
	return s.background(saving, s.saver(saving, s.load, last.other, "Undone: "+last.what, log, nothing))
}

func (s *session) redo() tea.Cmd {
	log := s.undos[s.load.ID]
	next := log.future[len(log.future)-1]
	log = undoLog{append(slices.Clip(log.past), change{next.what, s.load.Decisions()}), log.future[:len(log.future)-1]}
	return s.background(saving, s.saver(saving, s.load, next.other, next.what, log, nothing))
}

// saver returns the background work that saves decisions, after which the load's undo log is the one given.
func (s *session) saver(w work, load *translate.Load, d settings.Decisions, what string, log undoLog, then func() tea.Cmd) func() finishedMsg {
	return func() finishedMsg {
		next, err := load.Decide(d)
		if err != nil {
			return s.failure("Nothing was changed: %v. Press R to read the files again.", err)
		}
		bearsOnOthers := next.BearsOnOthers(load)
		return func() tea.Cmd {
			s.undos[load.ID], s.decided[next.DecisionsPath()] = log, true
			s.othersOutdated = s.othersOutdated || bearsOnOthers && s.project == nil
			return s.replace(w, next, func() tea.Cmd {
				s.notice = noticeOf(what, load, cmp.Or(s.loads.get(next.ID), next))
				return then()
			})
		}
	}
}

func noticeOf(what string, before, after *translate.Load) view.Line {
	notice := view.Good.Of(what + ".")
	if len(after.Problems) > 0 {
		return view.Join(notice, view.Space(1), firstProblem(after))
	} else if after.Status != before.Status {
		return view.Join(notice, statusTones[after.Status].Of(statusChange(after)))
	}
	return notice
}

func firstProblem(load *translate.Load) view.Line {
	return view.Bad.Format("No HQL yet: %s.", load.Problems[0].Message)
}

func statusChange(load *translate.Load) string {
	if f, held := firstHold(load); held {
		return fmt.Sprintf(" The load is now %s: %s.", load.Status, f.Message)
	}
	return fmt.Sprintf(" The load is now %s.", load.Status)
}

// replace takes in a load under new decisions, together with the others that they bear on.
func (s *session) replace(w work, load *translate.Load, then func() tea.Cmd) tea.Cmd {
	if s.unapplied = append(s.unapplied, load); s.project == nil {
		s.take(load)
		return then()
	}
	return s.applyDecisions(w, then)
}

// applyDecisions brings the project up to date. Keys wait for that, so none can write what is about to change.
func (s *session) applyDecisions(w work, then func() tea.Cmd) tea.Cmd {
	from, loads := s.project, s.unapplied
	s.unapplied = nil
	return s.background(w, func() finishedMsg {
		project := from
		for _, load := range loads {
			project = project.With(load)
		}
		return func() tea.Cmd {
			s.project = project
			s.takeProject()
			return then()
		}
	})
}

func (s *session) takeProject() {
	s.othersOutdated = s.othersOutdated && len(s.unapplied) > 0
	all := s.project.All()
	s.loads.keepOnly(all)
	s.take(append(all, s.unapplied...)...)
}

func (s *session) take(loads ...*translate.Load) {
	s.loads.put(loads)
	if s.load != nil {
		if s.load = s.loads.get(s.load.ID); s.load == nil && s.page.showsLoad() {
			s.page = projectPage
		}
	}
	s.revision++
}

func (s *session) nextPage() action { return keyNext.does(func() { s.turn(s.page + 1) }) }

// turn goes on or back one screen. It passes over those of roles for a job, which has none.
func (s *session) turn(to page) {
	switch {
	case to == keysPage && s.load.IsJob():
		to = historyPage
	case to == columnsPage && s.load.IsJob():
		to = mappingPage
	}
	s.page = to
}

func (s *session) byHand() action {
	toggle := keyByHand.starts(func() tea.Cmd {
		d := s.load.Decisions()
		d.Form = ""
		if d.ByHand = !d.ByHand; !d.ByHand {
			return s.decide(d, "The load is no longer mapped by hand")
		}
		return s.decideThen(d, "The load is now built from the roles that you assign", func() tea.Cmd {
			s.page = keysPage
			return nil
		})
	})
	if s.load == nil {
		return toggle
	}
	toggle.minor = s.load.Decisions().ByHand || s.load.Status != translate.Manual
	return toggle.onlyIf(!s.load.IsJob(), "A job that keeps no history has no roles.").
		onlyIf(s.load.GaveUp, "This load was recognised; change its roles on Keys and Columns.").
		onlyIf(s.load.Suggested != nil && s.load.Suggested.Source != nil, "The load's source was not found, so there is nothing to assign roles to.")
}

func hasSource(load *translate.Load) bool {
	return load != nil && !inSteps(load) && load.Mapping != nil && load.Mapping.Source != nil
}
