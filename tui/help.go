package tui

import (
	"image"
	"slices"

	"scd2hive/tui/view"
)

type helpSection struct {
	title   string
	actions []action
}

// helpSections lists the keys of the screen in sight, then those that work everywhere.
func (m *model) helpSections() []helpSection {
	return []helpSection{
		{m.page.String(), m.screen().actions()},
		{"Everywhere", append(m.commonActions(), action{binding: keyAbort}, action{binding: keySuspend})},
		{"Moving", m.movingActions()},
	}
}

// help is the popup that lists the keys.
type help struct {
	*session
	sections []helpSection
	layout   *view.Panes
}

func newHelp(s *session, sections []helpSection) *help {
	h := &help{session: s, sections: sections}
	h.layout = view.NewPanes(&view.Pager{Fill: func(width int) view.Page {
		return view.Page{Title: view.Plain.Of("Keys"), Content: h.text(width)}
	}})
	return h
}

func (h *help) panes() *view.Panes { return h.layout }

func (h *help) actions() []action {
	closing := func() { h.dialog = nil }
	return slices.Concat(
		[]action{keyCancel.does(closing).called("close"), keyDown.does(func() { h.layout.Move(view.Down) }).called("more")},
		[]action{keyHelp.does(closing).quietly(), keyQuit.does(closing).quietly(), keyChoose.does(closing).quietly()},
		motions(h.layout.Move),
	)
}

func (h *help) text(width int) view.Text {
	const keyWidth = 13
	var text view.Text
	for _, section := range h.sections {
		block := view.Text{view.Strong.Of(section.title)}
		for _, a := range section.actions {
			keyTone, tone := view.Accent, view.Plain
			if a.unable != "" {
				keyTone, tone = view.Muted, view.Muted
			}
			block = append(block, view.Hanging(keyTone.Of(a.Help().Key).Fit(keyWidth), tone.Of(a.about), width)...)
		}
		text = view.Paragraphs(text, block)
	}
	return text
}

func (h *help) draw(area image.Rectangle) view.Text {
	width := min(area.Dx(), 84)
	box := centred(area, width, len(h.text(width-4))+2)
	return h.layout.Draw(box, box)
}
