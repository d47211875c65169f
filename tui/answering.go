package tui

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	tea "github.com/charmbracelet/bubbletea"

	"scd2hive/translate"
	"scd2hive/translate/finding"
	"scd2hive/translate/report"
	"scd2hive/translate/settings"
	"scd2hive/tui/view"
)

// inquest is the project's open questions, and the answers that this session can take back.
type inquest struct {
	// open holds the questions as of a revision.
	open   []translate.Question
	openAt int
	// given and undone are the answers, the latest last.
	given, undone []reply
	// configured says that this session has changed the configuration.
	configured bool
}

// reply is an answer that can be given and taken back. Each calls then if it has succeeded.
type reply struct {
	what       string
	give, take func(what string, then func()) tea.Cmd
}

func (s *session) questions() []translate.Question {
	if s.project == nil {
		return nil
	}
	if s.openAt != s.revision {
		s.open, s.openAt = s.project.Questions(), s.revision
	}
	return s.open
}

func (s *session) configPath() string { return cmp.Or(s.config.File, settings.DefaultFile) }

func (s *session) reply(r reply) tea.Cmd {
	return r.give(r.what, func() { s.given, s.undone = append(s.given, r), nil })
}

func (s *session) undoReply() tea.Cmd {
	last := s.given[len(s.given)-1]
	return last.take("Undone: "+last.what, func() { s.given, s.undone = s.given[:len(s.given)-1], append(s.undone, last) })
}

func (s *session) redoReply() tea.Cmd {
	next := s.undone[len(s.undone)-1]
	return next.give(next.what, func() { s.given, s.undone = append(s.given, next), s.undone[:len(s.undone)-1] })
}

// state writes entries into the configuration. The error says why they cannot stand there.
func (s *session) state(entries ...settings.Entry) (tea.Cmd, error) {
	edit, err := settings.Put(s.configPath(), entries...)
	if err != nil {
		return nil, err
	}
	what := fmt.Sprintf("%s says %s", edit.Path, spell(entries))
	if entries[0].Value == "" {
		what = fmt.Sprintf("%s says nothing of %s", edit.Path, entries[0].Key)
	}
	return s.reply(reply{what, s.configuring(edit), s.configuring(edit.Inverse())}), nil
}

func spell(entries []settings.Entry) string {
	if len(entries) > 1 {
		return fmt.Sprintf("%s for all %d", entries[0].Value, len(entries))
	}
	return strings.TrimPrefix(entries[0].Line(), "- ")
}

// configuring saves a change and translates the project under it. One under which it cannot be read is taken back.
func (s *session) configuring(edit settings.Edit) func(what string, then func()) tea.Cmd {
	return func(what string, then func()) tea.Cmd {
		paths := s.paths
		return s.background(work{status: view.Muted.Of("Saving, and translating the project again…"), outdates: true}, func() finishedMsg {
			if err := edit.Save(); err != nil {
				return s.failure("Nothing was changed: %v.", err)
			}
			var project *translate.Project
			options, err := s.config.Options(paths)
			if err == nil {
				project, err = translate.Open(s.ctx, options, nil)
			}
			if err != nil {
				return s.failure("Nothing was changed: %v.", errors.Join(err, edit.Inverse().Save()))
			}
			return func() tea.Cmd {
				before := s.loads.byStatus
				s.stopReading() // which is under the former configuration
				s.project, s.unapplied, s.configured = project, nil, true
				s.takeProject()
				s.notice = view.Join(view.Good.Of(what+"."), s.progressSince(before))
				then()
				return nil
			}
		})
	}
}

func (s *session) progressSince(before statusCounts) (line view.Line) {
	for _, status := range []translate.Status{translate.Ready, translate.Manual} {
		if more := s.loads.byStatus[status] - before[status]; more > 0 {
			line = view.Join(line, statusTones[status].Format(" %d more %s.", more, status))
		}
	}
	return line
}

// acceptance accepts some cases, in all their loads.
func (s *session) acceptance(cases []translate.Case, note string) reply {
	var ids []string
	findings, before := map[string][]translate.Finding{}, map[string]settings.Decisions{}
	for _, c := range cases {
		if findings[c.Of] == nil {
			ids, before[c.Of] = append(ids, c.Of), c.Load.Decisions()
		}
		c.Acceptance.Note = note
		findings[c.Of] = append(findings[c.Of], c.Finding)
	}
	each := func(decide func(*translate.Load) settings.Decisions) func(string, func()) tea.Cmd {
		return func(what string, then func()) tea.Cmd {
			return s.decideEach(ids, what, decide, func() tea.Cmd { then(); return nil })
		}
	}
	return reply{
		what: string(cases[0].Code) + " is accepted",
		give: each(func(load *translate.Load) settings.Decisions { return load.Accepting(findings[load.ID]...) }),
		take: each(func(load *translate.Load) settings.Decisions {
			if cases[0].Code == finding.JobChanged { // which is no entry to withdraw
				return before[load.ID]
			}
			d := load.Decisions()
			for _, f := range findings[load.ID] {
				d.Withdraw(f.Acceptance)
			}
			return d
		}),
	}
}

// decideEach saves decisions about several loads in turn. Each has them in its own undo log too.
func (s *session) decideEach(ids []string, what string, decide func(*translate.Load) settings.Decisions, then func() tea.Cmd) tea.Cmd {
	s.stopAsked = false
	ids = slices.DeleteFunc(slices.Clone(ids), func(id string) bool { return s.loads.get(id) == nil })
	before := s.loads.byStatus
	var from func(done int) tea.Cmd
	from = func(done int) tea.Cmd {
		if done == len(ids) || s.stopAsked || s.loads.get(ids[done]) == nil {
			s.notice = view.Join(view.Good.Format("%s in %d of %s.", what, done, report.Count(len(ids), "load")), s.progressSince(before))
			return then()
		}
		load, progress := s.loads.get(ids[done]), stoppable("saving", done, len(ids))
		return s.background(progress, s.saver(progress, load, decide(load), what, s.logged(load, what), func() tea.Cmd { return from(done + 1) }))
	}
	return from(0)
}

// offerAnswers asks a question. The cursor starts on no answer, so that Enter alone gives none.
func (s *session) offerAnswers(q translate.Question, more ...choice) {
	choices := []choice{{"Not now", "", nothing}}
	for _, a := range q.Answers {
		about := spell(a.Entries)
		if a.Asks != "" {
			about = "saved under " + string(a.Entries[0].Section)
		}
		choices = append(choices, choice{a.Label, about, func() tea.Cmd { return s.give(a) }})
	}
	if cases := slices.DeleteFunc(slices.Clone(q.Cases), func(c translate.Case) bool { return !c.CanAccept }); len(cases) > 0 {
		choices = append(choices, choice{"Accept " + report.Count(len(cases), "finding") + "…", "the HQL stays as it is", func() tea.Cmd {
			field := newPrompt(s, "Why (optional)", "")
			field.accept, s.dialog = func(note string) (tea.Cmd, error) { return s.reply(s.acceptance(cases, note)), nil }, field
			return nil
		}})
	}
	text := q.Text
	if entry, _ := finding.Explain(q.Code); len(q.Answers) == 0 {
		text = strings.TrimSuffix(text, ".") + ". " + entry.Advice
	}
	s.dialog = newMenu(s, "Holds up "+q.Holds(), text, 0, append(choices, more...))
}

func (s *session) give(a translate.Answer) tea.Cmd {
	if a.Asks == "" {
		return s.stateOrSayWhyNot(a.Entries...)
	}
	field := newPrompt(s, a.Asks, "")
	field.accept = func(text string) (tea.Cmd, error) {
		if text == "" {
			return nil, errors.New("type the answer, or press esc")
		}
		return s.state(a.With(text)...)
	}
	s.dialog = field
	return nil
}

func (s *session) stateOrSayWhyNot(entries ...settings.Entry) tea.Cmd {
	cmd, err := s.state(entries...)
	if err != nil {
		s.notice = view.Bad.Format("Nothing was changed: %v.", err)
	}
	return cmd
}
