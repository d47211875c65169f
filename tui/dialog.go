package tui

import (
	"image"
	"slices"
	"strings"

	"github.com/charmbracelet/bubbles/cursor"
	"github.com/charmbracelet/bubbles/textinput"
	tea "github.com/charmbracelet/bubbletea"

	"scd2hive/tui/view"
)

// dialog gets every key while it is open.
type dialog interface{ actions() []action }

// popup is a dialog that is drawn over the middle of the screen.
type popup interface {
	dialog
	panes() *view.Panes
	draw(area image.Rectangle) view.Text
}

func centred(area image.Rectangle, width, height int) image.Rectangle {
	size := image.Pt(min(width, area.Dx()), min(height, area.Dy()))
	corner := area.Min.Add(area.Size().Sub(size).Div(2))
	return image.Rectangle{Min: corner, Max: corner.Add(size)}
}

// prompt is a text field in the status line.
type prompt struct {
	*session
	label string
	input textinput.Model
	// accept may refuse the text with a reason, which keeps the field open.
	accept func(text string) (tea.Cmd, error)
	// follow is told of each edit, and of an empty text when the field is cancelled. It may be nil.
	follow func(text string)
}

func newPrompt(s *session, label, text string) *prompt {
	p := &prompt{session: s, label: label, input: textinput.New(), accept: func(string) (tea.Cmd, error) { return nil, nil }}
	p.input.Cursor.SetMode(cursor.CursorStatic)
	p.input.Focus()
	p.input.SetValue(text)
	return p
}

func (p *prompt) actions() []action {
	return []action{
		keyChoose.starts(func() tea.Cmd {
			cmd, err := p.accept(strings.TrimSpace(p.input.Value()))
			if err != nil {
				p.notice = view.Bad.Format("%v.", err)
				return nil
			}
			p.dialog = nil
			return cmd
		}).called("done"),
		keyCancel.does(func() {
			if p.dialog = nil; p.follow != nil {
				p.follow("")
			}
		}),
	}
}

func (p *prompt) edit(pressed tea.KeyMsg) {
	// The field's only command reads the system's clipboard; the terminal's own paste arrives as a key.
	if p.input, _ = p.input.Update(pressed); p.follow != nil {
		p.follow(p.input.Value())
	}
}

func (p *prompt) draw(width int) view.Line {
	text, at := []rune(p.shown()+" "), p.input.Position()
	label := view.Heading.Format(" %s: ", p.label).Shorten(width / 2)
	upToCaret := view.Join(view.Plain.Of(string(text[:at])), view.Caret.Of(string(text[at])))
	return view.Join(label, upToCaret.Tail(width-label.Width()-1), view.Plain.Of(string(text[at+1:])))
}

// filter narrows a screen's rows to those that have all its words.
type filter struct {
	text  string
	words []string
	apply func()
}

func (f *filter) set(text string) {
	f.text, f.words = text, strings.Fields(strings.ToLower(text))
	f.apply()
}

// passes takes text in lower case.
func (f *filter) passes(text string) bool {
	return !slices.ContainsFunc(f.words, func(word string) bool { return !strings.Contains(text, word) })
}

func (f *filter) clear() bool {
	had := f.text != ""
	if had {
		f.set("")
	}
	return had
}

func (f *filter) action(s *session) action {
	return keyFilter.does(func() {
		field := newPrompt(s, "Filter", f.text)
		field.follow, s.dialog = f.set, field
	})
}

func (f *filter) title(name string) view.Line {
	if f.text == "" {
		return view.Plain.Of(name)
	}
	return view.Join(view.Plain.Of(name), view.Caution.Of(" /"+f.text))
}

const noMatch = "Nothing matches the filter. Esc clears it."

// choice is a row of a menu.
type choice struct {
	label, about string
	do           func() tea.Cmd
}

// menu asks for one of a few choices.
type menu struct {
	*session
	choices  []choice
	question string
	list     view.List
	layout   *view.Panes
}

func newMenu(s *session, title, question string, current int, choices []choice) *menu {
	m := &menu{session: s, choices: choices, question: question, list: view.List{Title: view.Plain.Of(title)}}
	rows := make([]view.Row, len(choices))
	for i, c := range choices {
		rows[i] = view.Row{view.Plain.Of(c.label), view.Muted.Of(c.about)}
	}
	m.list.Show(rows)
	m.list.Select(current)
	m.layout = view.NewPanes(&m.list)
	return m
}

func (m *menu) panes() *view.Panes { return m.layout }

func (m *menu) actions() []action {
	choose := func() tea.Cmd {
		i, _ := m.list.Cursor()
		m.dialog = nil
		return m.choices[i].do()
	}
	closing := func() { m.dialog = nil }
	return append(motions(m.list.Move), keyChoose.starts(choose), keyChange.starts(choose).quietly(), keyCancel.does(closing), keyQuit.does(closing).quietly())
}

func (m *menu) draw(area image.Rectangle) view.Text {
	const narrowest, chrome = 56, 7
	width := min(max(m.list.Widths[0]+m.list.Widths[1]+chrome, narrowest), area.Dx())
	if m.list.Lead = prose(view.Plain, m.question, width-4); len(m.list.Lead) > 0 {
		m.list.Lead = append(m.list.Lead[:min(len(m.list.Lead), area.Dy()/2)], nil)
	}
	box := centred(area, width, len(m.list.Lead)+len(m.choices)+2)
	return m.layout.Draw(box, box)
}
