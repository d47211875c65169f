package view

import (
	"image"
	"slices"
)

// Motion is a move of a cursor, or a scroll.
type Motion uint8

// The motions.
const (
	Up Motion = iota
	Down
	PageUp
	PageDown
	Top
	Bottom
	Left
	Right
)

// from returns where the motion leads, which may be past either end.
func (m Motion) from(at, page, length int) int {
	page = max(page-1, 1)
	return at + [...]int{Up: -1, Down: 1, PageUp: -page, PageDown: page, Top: -length, Bottom: length, Left: 0, Right: 0}[m]
}

// Pane is a List or a Pager.
type Pane interface {
	Move(Motion)
	click(y int)
	draw(width, height int) (title, note Line, body Text)
}

// Panes are the boxes of one screen, of which one has the focus.
type Panes struct {
	all    []Pane
	areas  []image.Rectangle
	focus  int
	zoomed bool
}

// NewPanes gives the first pane the focus.
func NewPanes(panes ...Pane) *Panes { return &Panes{all: panes} }

// Count returns how many panes there are.
func (p *Panes) Count() int { return len(p.all) }

// Move passes a motion to the pane that has the focus.
func (p *Panes) Move(motion Motion) { p.all[p.focus].Move(motion) }

// Cycle moves the focus by a number of panes.
func (p *Panes) Cycle(by int) { p.focus = (p.focus + by + len(p.all)) % len(p.all) }

// Zoomed reports whether the pane with the focus has the whole screen.
func (p *Panes) Zoomed() bool { return p.zoomed }

// ToggleZoom gives the pane with the focus the whole screen, or takes it back.
func (p *Panes) ToggleZoom() { p.zoomed = !p.zoomed }

// ToggleWrap makes the pagers fold very long lines of code to their end, or cut them short again.
func (p *Panes) ToggleWrap() {
	for _, pane := range p.all {
		if pager, ok := pane.(*Pager); ok {
			pager.whole, pager.left = !pager.whole, 0
		}
	}
}

// wheelLines is how far a notch of the wheel scrolls text. In a list it moves one row.
const wheelLines = 3

// Wheel moves the pane under the pointer, or else the one with the focus.
func (p *Panes) Wheel(at image.Point, motion Motion) {
	pane, times := p.all[p.focus], 1
	if i := slices.IndexFunc(p.areas, at.In); i >= 0 {
		pane = p.all[i]
	}
	if _, scrolls := pane.(*Pager); scrolls {
		times = wheelLines
	}
	for range times {
		pane.Move(motion)
	}
}

// Click gives the focus to the pane under the pointer, and selects the row there.
func (p *Panes) Click(at image.Point) {
	if i := slices.IndexFunc(p.areas, at.In); i >= 0 {
		p.focus = i
		p.all[i].click(at.Y - p.areas[i].Min.Y - 1)
	}
}

// Draw draws each pane in its area. The areas tile the whole, and those side by side are in order from the left.
func (p *Panes) Draw(whole image.Rectangle, areas ...image.Rectangle) Text {
	p.areas = areas
	if p.zoomed {
		p.areas = make([]image.Rectangle, len(p.all))
		p.areas[p.focus] = whole
	}
	text := make(Text, whole.Dy())
	for i, area := range p.areas {
		if area.Empty() {
			continue
		}
		title, note, body := p.all[i].draw(area.Dx()-2, area.Dy()-2)
		tone := Border
		if i == p.focus {
			tone, title = Accent, title.retoned(Plain, Heading)
		}
		for y, line := range Box(title, note, body, area.Dx(), area.Dy(), tone) {
			row := area.Min.Y - whole.Min.Y + y
			text[row] = Join(text[row], line)
		}
	}
	return text
}

func (l Line) retoned(from, to Tone) Line {
	l = slices.Clone(l)
	for i := range l {
		if l[i].tone == from {
			l[i].tone = to
		}
	}
	return l
}

// SplitTop divides an area into its first lines and the rest.
func SplitTop(area image.Rectangle, height int) (top, bottom image.Rectangle) {
	top, bottom = area, area
	top.Max.Y, bottom.Min.Y = area.Min.Y+height, area.Min.Y+height
	return top, bottom
}

// SplitLeft divides an area into its first columns and the rest.
func SplitLeft(area image.Rectangle, width int) (left, right image.Rectangle) {
	left, right = area, area
	left.Max.X, right.Min.X = area.Min.X+width, area.Min.X+width
	return left, right
}
