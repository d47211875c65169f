package tui

import (
	"context"
	"sync"
	"time"

	tea "github.com/charmbracelet/bubbletea"

	"scd2hive/translate"
	"scd2hive/translate/report"
	"scd2hive/tui/view"
)

// pollEvery is how often the list takes in the loads that have been translated since.
const pollEvery = 60 * time.Millisecond

// reading is a project on its way in.
type reading struct {
	cancel context.CancelFunc
	// shown is the progress that the screens know of.
	shown translate.Progress

	mutex   sync.Mutex
	latest  translate.Progress
	arrived []*translate.Load

	// project and err are set when done is closed.
	done    chan struct{}
	project *translate.Project
	err     error
}

// readingMsg names its reading, so that news of one that was given up is dropped.
type readingMsg struct {
	from     *reading
	progress translate.Progress
	loads    []*translate.Load
	finished bool
}

func (s *session) read(paths []string) tea.Cmd {
	s.stopReading()
	ctx, cancel := context.WithCancel(s.ctx)
	r := &reading{cancel: cancel, done: make(chan struct{})}
	s.paths, s.reading, s.project, s.readFailure, s.unapplied = paths, r, nil, nil, nil
	s.loads, s.load, s.undos, s.page, s.othersOutdated = newLoadSet(), nil, map[string]undoLog{}, projectPage, false
	s.revision++
	go func() {
		defer close(r.done)
		var options translate.Options
		if options, r.err = s.config.Options(paths); r.err == nil {
			r.project, r.err = translate.Open(ctx, options, r.note)
		}
	}()
	return r.poll
}

func (r *reading) note(progress translate.Progress) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	if r.latest = progress; progress.Load != nil {
		r.arrived = append(r.arrived, progress.Load)
	}
}

func (r *reading) poll() tea.Msg {
	msg := readingMsg{from: r}
	select {
	case <-r.done:
		msg.finished = true
	case <-time.After(pollEvery):
	}
	r.mutex.Lock()
	defer r.mutex.Unlock()
	msg.progress, msg.loads, r.arrived = r.latest, r.arrived, nil
	return msg
}

func (s *session) takeReading(msg readingMsg) tea.Cmd {
	r := s.reading
	if msg.from != r {
		return nil
	}
	if r.shown = msg.progress; len(msg.loads) > 0 {
		s.take(msg.loads...)
	}
	if !msg.finished {
		return r.poll
	}
	if s.project, s.readFailure = r.project, r.err; r.err == nil {
		s.takeProject()
		if strays := report.StrayDecisions(s.project); len(strays) > 1 {
			s.notice = view.Caution.Format("%s. So it is with %s.", strays[0], report.Count(len(strays)-1, "more file"))
		} else if len(strays) == 1 {
			s.notice = view.Caution.Of(strays[0] + ".")
		}
	}
	s.stopReading()
	s.revision++
	// Where one fact settles several loads, that is the place to begin.
	if open := s.questions(); !s.touched && len(open) > 0 && len(open[0].Answers) > 0 && len(open[0].Loads)+len(open[0].Jobs) > 1 {
		s.page = questionsPage
	}
	return nil
}

func (s *session) stopReading() {
	if s.reading != nil {
		s.reading.cancel()
		s.reading = nil
	}
}
