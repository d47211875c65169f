package tui

import (
	"image"
	"reflect"
	"slices"

	tea "github.com/charmbracelet/bubbletea"

	"scd2hive/tui/view"
)

// historyScreen holds the conventions of the history and the choices about the script, with a timeline that follows them.
type historyScreen struct {
	*session
	settings []setting
	timeline view.Text
	list     view.List
	layout   *view.Panes
}

func newHistoryScreen(s *session) *historyScreen {
	h := &historyScreen{session: s, list: view.List{
		LastShare: 2,
		Empty:     "The load's source was not found, so there is nothing to set. Findings says why.",
	}}
	h.layout = view.NewPanes(&h.list, &view.Pager{Fill: h.detail})
	return h
}

func (h *historyScreen) refresh() {
	if h.settings, h.timeline = nil, nil; hasSource(h.load) {
		h.settings, h.timeline = settingsOf(h.load), drawTimeline(h.load.Timeline())
	}
	if h.list.Title = view.Plain.Of("How history is kept"); inSteps(h.load) {
		h.settings, h.list.Title = settingsOf(h.load), view.Plain.Of("How it is written")
	}
	rows := make([]view.Row, len(h.settings))
	for i, s := range h.settings {
		value := view.Plain.Of(s.shown())
		if s.value == "" {
			value = value.In(view.Muted)
		}
		if h.isChosen(s) {
			value = view.Join(value, view.Caution.Of("*"))
		}
		rows[i] = view.Row{nil, view.Plain.Of(s.label), value}
		if i == 0 || h.settings[i-1].group != s.group {
			rows[i][0] = view.Muted.Of(s.group)
		}
	}
	h.list.Show(rows)
	if i := slices.IndexFunc(h.settings, func(s setting) bool { return s.label == h.wanted }); i >= 0 {
		h.list.Select(i)
	}
	h.wanted = ""
}

func (h *historyScreen) isChosen(s setting) bool {
	d := h.load.Decisions()
	s.reset(&d)
	return !reflect.DeepEqual(d.Choices, h.load.Decisions().Choices)
}

func (h *historyScreen) detail(width int) view.Page {
	i, ok := h.list.Cursor()
	if !ok {
		return view.Page{}
	}
	s := h.settings[i]
	about := slices.Concat(
		view.Hanging(view.Strong.Of(s.label+": ").Shorten(width/2), view.Accent.Of(s.shown()), width),
		prose(view.Plain, s.about, width), prose(view.Muted, s.evidence, width))
	if inSteps(h.load) {
		return view.Page{Title: view.Plain.Of(s.label), Subject: s.label, Content: about}
	}
	return view.Page{Title: view.Plain.Of("The rows of one key"), Subject: s.label, Content: view.Paragraphs(h.timeline, about)}
}

func (h *historyScreen) actions() []action {
	i, ok := h.list.Cursor()
	return []action{
		h.nextPage(),
		keyChange.does(func() { h.edit(h.settings[i]) }).onlyIf(ok, h.list.Empty),
		keyDefault.starts(func() tea.Cmd { return h.reset(h.settings[i]) }).onlyIf(ok && h.isChosen(h.settings[i]), "This setting is as suggested."),
	}
}

func (h *historyScreen) reset(s setting) tea.Cmd {
	d := h.load.Decisions()
	s.reset(&d)
	return h.decide(d, s.label+" is as suggested again")
}

func (h *historyScreen) edit(s setting) {
	if s.options == nil {
		h.ask(s)
		return
	}
	choices := make([]choice, len(s.options))
	for i, o := range s.options {
		choices[i] = choice{o.label, o.about, func() tea.Cmd {
			if o.label == s.value {
				return nil
			}
			d := h.load.Decisions()
			s.reset(&d)
			o.set(&d)
			return h.decide(d, s.label+" is now "+o.label)
		}}
	}
	current := slices.IndexFunc(s.options, func(o option) bool { return o.label == s.value })
	h.dialog = newMenu(h.session, s.label, s.about, current, choices)
}

func (h *historyScreen) ask(s setting) {
	field := newPrompt(h.session, s.label, s.value)
	field.accept = func(text string) (tea.Cmd, error) {
		switch text {
		case s.value:
			return nil, nil
		case "":
			return h.reset(s), nil
		}
		d := h.load.Decisions()
		if err := s.parse(&d, text); err != nil {
			return nil, err
		}
		return h.decide(d, s.label+" is now "+text), nil
	}
	h.dialog = field
}

func (h *historyScreen) panes() *view.Panes { return h.layout }

func (h *historyScreen) draw(area image.Rectangle) view.Text {
	const aboutHeight = 6
	wanted, most := len(h.settings)+2, area.Dy()-len(h.timeline)-aboutHeight
	if timeline := max(h.timeline.Width()+4, area.Dx()/2); wanted > most && area.Dx()-timeline >= minWidth {
		settings, detail := view.SplitLeft(area, area.Dx()-timeline)
		return h.layout.Draw(area, settings, detail)
	}
	settings, detail := view.SplitTop(area, max(min(wanted, most), area.Dy()/2))
	return h.layout.Draw(area, settings, detail)
}

func (h *historyScreen) hint() view.Line {
	if inSteps(h.load) {
		return view.Muted.Of("The HQL does as the job does, so there are no conventions to set; * marks a change.")
	}
	return view.Muted.Of("The job's own conventions are kept unless you change them; * marks a change.")
}
