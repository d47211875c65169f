package tui

import (
	"context"
	"fmt"
	"strings"
	"sync/atomic"
	"time"

	"github.com/charmbracelet/bubbles/textinput"
	tea "github.com/charmbracelet/bubbletea"

	"scd2hive/hql"
	"scd2hive/hql/server"
	"scd2hive/translate/verify"
	"scd2hive/tui/view"
)

// Hive is a server that the screens may ask, and the files that its answers go to.
type Hive struct {
	Client         verify.Client
	Tables, Config string
}

var (
	keyReadHive   = bind("H", "read Hive", "Read the tables' definitions from Hive, and look for the sources that it lacks", "H")
	keyCheckKeys  = bind("H", "check in Hive", "Ask Hive whether the key is unique and never NULL", "H")
	keyCountRows  = bind("H", "count in Hive", "Ask Hive in how many rows each column changes tonight", "H")
	keyDryRun     = bind("H", "dry run", "Run the script in Hive on temporary copies", "H")
	keyStopAsking = bind("H", "stop asking", "Cancel what Hive is working on", "H")
)

// live is the part of the session that comes from a server. One question is open at a time, and keys do not wait for it.
type live struct {
	asking *inquiry
	// answers are by load and screen.
	answers map[answerKey]answer
}

type answerKey struct {
	load string
	page page
}

// answer is what Hive has said. It holds while its load has the same basis.
type answer struct {
	basis   string
	keys    []verify.Keys
	changes *verify.Changes
	runs    []*verify.DryRun
	failure error
}

// inquiry is a question on its way.
type inquiry struct {
	what   string
	since  time.Time
	cancel context.CancelFunc
	// done and total count statements.
	done, total atomic.Int32
	finished    chan struct{}
	apply       finishedMsg
}

// inquiryMsg comes until the inquiry has ended.
type inquiryMsg struct {
	from     *inquiry
	finished bool
}

// asker does the work in the background. What it returns is applied even with an error, unless that ends all.
type asker func(context.Context, verify.Client, verify.Progress) (finishedMsg, error)

// asks is the action of a key that puts a question, or withdraws the one that is open.
func (s *session) asks(b binding, do func() tea.Cmd) action {
	if s.asking != nil {
		return keyStopAsking.does(s.asking.cancel)
	}
	return b.starts(do).onlyIf(s.config.Hive != nil, "No server was named. Start scd2hive with --hive URL.")
}

// ask first gets the hivevars that the nights lack.
func (s *session) ask(what string, nights []hql.Night, do asker) tea.Cmd {
	hive := s.config.Hive
	if unset := hive.Client.Unset(nights...); len(unset) > 0 {
		field := newPrompt(s, fmt.Sprintf("Hivevar %s (%s)", unset[0].Name, unset[0].Example()), "")
		field.accept = func(value string) (tea.Cmd, error) {
			if err := verify.CheckHivevar(unset[0].Name, value); err != nil {
				return nil, err
			}
			hive.Client = hive.Client.With(unset[0].Name, value)
			return s.afterDialog(func() tea.Cmd { return s.ask(what, nights, do) }), nil
		}
		s.dialog = field
		return nil
	}
	ctx, cancel := context.WithCancel(s.ctx)
	q, client := &inquiry{what: what, since: time.Now(), cancel: cancel, finished: make(chan struct{})}, hive.Client
	s.asking = q
	go func() {
		defer close(q.finished)
		defer cancel()
		apply, err := do(ctx, client, func(done, total int) {
			q.done.Store(int32(done))
			q.total.Store(int32(total))
		})
		switch q.apply = apply; {
		case server.CauseOf(err) == server.Cancelled:
			q.apply = s.failure("Cancelled. Nothing was changed.")
		case server.CauseOf(err) == server.LoginRefused:
			q.apply = func() tea.Cmd { return s.askPassword(err, func() tea.Cmd { return s.ask(what, nights, do) }) }
		case verify.EndsAll(err), apply == nil:
			q.apply = s.failure("Hive: %v.", err)
		}
	}()
	return q.poll
}

// afterDialog does something once the field that is being accepted has closed.
func (s *session) afterDialog(then finishedMsg) tea.Cmd {
	return s.background(work{}, func() finishedMsg { return then })
}

func (s *session) askPassword(refusal error, again finishedMsg) tea.Cmd {
	if s.notice = view.Bad.Format("Hive: %v.", refusal); s.dialog != nil {
		return nil
	}
	field := newPrompt(s, "Password", "")
	field.input.EchoMode = textinput.EchoPassword
	field.accept = func(string) (tea.Cmd, error) {
		s.config.Hive.Client.Password = field.input.Value() // with any blanks at its ends
		return s.afterDialog(again), nil
	}
	s.dialog = field
	return nil
}

// shown is the text of a field as it may appear.
func (p *prompt) shown() string {
	if p.input.EchoMode == textinput.EchoPassword {
		return strings.Repeat("*", len([]rune(p.input.Value())))
	}
	return p.input.Value()
}

const inquiryPoll = 250 * time.Millisecond

func (q *inquiry) poll() tea.Msg {
	select {
	case <-q.finished:
		return inquiryMsg{q, true}
	case <-time.After(inquiryPoll):
		return inquiryMsg{q, false}
	}
}

func (s *session) takeInquiry(msg inquiryMsg) tea.Cmd {
	// A decision that is being saved finishes first.
	if !msg.finished || s.busy != nil {
		return func() tea.Msg {
			if msg.finished {
				time.Sleep(pollEvery)
			}
			return msg.from.poll()
		}
	}
	s.asking = nil
	s.revision++
	return msg.from.apply()
}

// stopAsking waits, so that the server is told and does not go on working.
func (s *session) stopAsking() {
	if s.asking != nil {
		s.asking.cancel()
		<-s.asking.finished
	}
}

func (q *inquiry) status() view.Line {
	return view.Join(view.Bar(int(q.done.Load()), max(int(q.total.Load()), 1), barWidth),
		view.Muted.Format(" Hive is %s: %s", q.what, time.Since(q.since).Truncate(time.Second)))
}
