package view

import (
	"image"
	"math"
)

// Content is lines that are made when they come into sight.
type Content interface {
	Len() int
	Line(i int) Line
}

// Page is what a pager shows.
type Page struct {
	Title   Line
	Content Content
	// Subject names what the page is about. When it changes, the pager scrolls to have Centre in the middle.
	Subject string
	Centre  image.Point
	// Start, if it would be out of sight, is the line to have at the top instead.
	Start int
}

// Pager is a pane that scrolls both ways.
type Pager struct {
	// Fill returns the page for a width, to which it may wrap its text.
	Fill func(width int) Page

	subject string
	// above is how many rows the next frame is to show above top.
	above int
	// height counts the lines of the content that are in sight.
	top, left, height, length int
	// whole says that a line of code is folded even if it needs more than foldedRows.
	whole bool
}

const (
	// sideStep is how many cells one motion scrolls sideways.
	sideStep = 12
	// foldedRows keeps one endless list of columns from pushing the rest of its statement out of sight.
	foldedRows = 3
)

// Move implements Pane.
func (p *Pager) Move(motion Motion) {
	switch motion {
	case Left:
		p.left = max(p.left-sideStep, 0)
	case Right:
		p.left += sideStep
	default:
		p.top = max(motion.from(p.top, p.height, p.length), 0)
	}
}

// Top returns the first line in sight.
func (p *Pager) Top() int { return p.top }

// Reveal scrolls a line into sight, if it is not.
func (p *Pager) Reveal(line int) {
	if p.above > 0 || line < p.top || line >= p.top+p.height {
		p.top, p.above = line, p.height/3
	}
}

// Show scrolls a line to the top.
func (p *Pager) Show(line int) { p.top, p.above = line, 0 }

func (p *Pager) click(int) {}

func (p *Pager) draw(width, height int) (title, note Line, body Text) {
	width -= 2
	page := p.Fill(width)
	if page.Subject != p.subject {
		p.subject, p.top, p.above, p.left = page.Subject, page.Centre.Y, (height-1)/2, max(page.Centre.X-width/2, 0)
		if page.Start > height/2 {
			p.Show(page.Start)
		}
	}
	if page.Content == nil {
		return page.Title, nil, nil
	}
	unfolded := p.left > 0
	rowsOf := func(i int) Text {
		return page.Content.Line(i).fold(width, p.rowsPerLine())
	}
	p.length = page.Content.Len()
	p.top = max(min(p.top, p.length-1), 0)
	for ; p.top > 0 && len(rowsOf(p.top-1)) <= p.above; p.top-- {
		p.above -= len(rowsOf(p.top - 1))
	}
	p.above = 0
	end := p.top
	for ; end < p.length && len(body) < height; end++ {
		body = append(body, rowsOf(end)...)
	}
	// At the end of the content, earlier lines fill the pane.
	for ; p.top > 0 && len(body)+len(rowsOf(p.top-1)) <= height; p.top-- {
		body = append(rowsOf(p.top-1), body...)
	}
	if len(body) > height && end > p.top+1 {
		end-- // the last line is in sight only in part
	}
	p.height = end - p.top
	if p.left = min(p.left, max(body.Width()-width, 0)); unfolded && p.left == 0 {
		return p.draw(width+2, height)
	}
	for i, line := range body {
		body[i] = p.window(line, width)
	}
	if p.height < p.length {
		note = Muted.Format("%d–%d of %d", p.top+1, end, p.length)
	}
	return page.Title, note, body
}

// rowsPerLine is how far code is folded. Text that is scrolled sideways is not.
func (p *Pager) rowsPerLine() int {
	switch {
	case p.left > 0:
		return 1
	case p.whole:
		return math.MaxInt16
	}
	return foldedRows
}

// window cuts out the part of a line that is in sight, and marks in the margins where it goes on.
func (p *Pager) window(line Line, width int) Line {
	before, after := Space(1), Line(nil)
	if p.left > 0 && !line.Cut(0, p.left).isBlank() {
		before = Border.Of("‹")
	}
	if !line.Cut(p.left+width, line.Width()).isBlank() {
		after = Border.Of("›")
	}
	return Join(before, line.Cut(p.left, p.left+width), after)
}
