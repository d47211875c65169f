package view

import (
	"cmp"
	"strings"

	"github.com/charmbracelet/lipgloss"
	"github.com/muesli/termenv"
)

// Tone says what a piece of text is. The palette says how that looks.
type Tone uint8

// The tones.
const (
	Plain Tone = iota
	Strong
	Muted
	Border
	Accent
	Heading
	Badge
	Good
	Caution
	Bad
	Match
	Caret
	Keyword
	Literal
	Number
	Comment
	toneCount
)

type look struct {
	foreground, background lipgloss.TerminalColor
	bold                   bool
	// reverse and dim apply only where there is no colour to tell the text from its neighbours.
	reverse, dim bool
}

// shade gives a colour for light and dark backgrounds, each from the 256 colours and from the basic 16.
func shade(light, dark, basicLight, basicDark string) lipgloss.TerminalColor {
	return lipgloss.CompleteAdaptiveColor{
		Light: lipgloss.CompleteColor{TrueColor: light, ANSI256: light, ANSI: basicLight},
		Dark:  lipgloss.CompleteColor{TrueColor: dark, ANSI256: dark, ANSI: basicDark},
	}
}

var (
	grey      = shade("241", "246", "8", "7")
	faint     = shade("249", "240", "8", "8")
	blue      = shade("25", "75", "4", "12")
	green     = shade("28", "114", "2", "10")
	amber     = shade("130", "215", "3", "11")
	red       = shade("160", "210", "1", "9")
	violet    = shade("91", "183", "5", "13")
	teal      = shade("30", "80", "6", "14")
	paper     = shade("231", "234", "15", "0")
	ink       = shade("234", "254", "", "")
	selection = shade("254", "237", "", "")
)

var looks = [toneCount]look{
	Strong:  {bold: true},
	Muted:   {foreground: grey},
	Border:  {foreground: faint, dim: true},
	Accent:  {foreground: blue},
	Heading: {foreground: blue, bold: true},
	Badge:   {foreground: paper, background: blue, bold: true, reverse: true},
	Good:    {foreground: green},
	Caution: {foreground: amber},
	Bad:     {foreground: red},
	Match:   {foreground: paper, background: amber, reverse: true},
	Caret:   {foreground: paper, background: grey, reverse: true},
	Keyword: {foreground: violet},
	Literal: {foreground: green},
	Number:  {foreground: teal},
	Comment: {foreground: grey},
}

// Palette turns lines into text for one terminal.
type Palette struct{ normal, selected [toneCount]escapes }

// escapes are worked out once, since a frame has many hundred spans.
type escapes struct{ before, after string }

// NewPalette suits the palette to a terminal's colours and background. Without colours it still has bold, dim and reverse.
func NewPalette(profile termenv.Profile, dark bool) *Palette {
	renderer := lipgloss.NewRenderer(nil)
	renderer.SetColorProfile(min(profile, termenv.ANSI))
	renderer.SetHasDarkBackground(dark)
	p := &Palette{}
	for tone, look := range looks {
		style := renderer.NewStyle().Bold(look.bold)
		if profile == termenv.Ascii {
			style = style.Reverse(look.reverse).Faint(look.dim)
			p.normal[tone], p.selected[tone] = escapesOf(style), escapesOf(style.Bold(true))
			continue
		}
		if look.foreground != nil {
			style = style.Foreground(look.foreground)
		}
		// The selection sets both colours, and so can be read even where the background was guessed wrong.
		p.normal[tone], p.selected[tone] = escapesOf(style), escapesOf(style.Background(selection).Foreground(cmp.Or(look.foreground, ink)))
		if look.background != nil {
			p.normal[tone] = escapesOf(style.Background(look.background))
			p.selected[tone] = p.normal[tone]
		}
	}
	return p
}

func escapesOf(style lipgloss.Style) escapes {
	before, after, _ := strings.Cut(style.Render("x"), "x")
	return escapes{before, after}
}

// Render returns the lines with their escape sequences.
func (p *Palette) Render(lines Text) string {
	var out strings.Builder
	for i, line := range lines {
		if i > 0 {
			out.WriteByte('\n')
		}
		for _, s := range line {
			around := p.normal[s.tone]
			if s.selected {
				around = p.selected[s.tone]
			}
			out.WriteString(around.before)
			out.WriteString(s.text)
			out.WriteString(around.after)
		}
	}
	return out.String()
}
