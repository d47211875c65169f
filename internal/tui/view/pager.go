package view

import "image"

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
}

// Pager is a pane that scrolls both ways.
type Pager struct {
	// Fill returns the page for a width, to which it may wrap its text.
	Fill func(width int) Page

	subject string
	// height counts the lines of the content that are in sight.
	top, left, height, length int
	wraps                     bool
}

// sideStep is how many cells one motion scrolls sideways.
const sideStep = 12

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
	if line < p.top || line >= p.top+p.height {
		p.top = max(line-p.height/3, 0)
	}
}

func (p *Pager) click(int) {}

func (p *Pager) draw(width, height int) (title, note Line, body Text) {
	width -= 2
	page := p.Fill(width)
	if page.Subject != p.subject {
		p.subject, p.top, p.left = page.Subject, page.Centre.Y-height/2, page.Centre.X-width/2
	}
	if page.Content == nil {
		return page.Title, nil, nil
	}
	rowsOf := func(i int) Text {
		if p.wraps {
			return page.Content.Line(i).Wrap(width)
		}
		return Text{page.Content.Line(i)}
	}
	p.length = page.Content.Len()
	p.top = max(min(p.top, p.length-1), 0)
	end := p.top
	for ; end < p.length && len(body) < height; end++ {
		body = append(body, rowsOf(end)...)
	}
	// At the end of the content, earlier lines fill the pane.
	for ; p.top > 0 && len(body)+len(rowsOf(p.top-1)) <= height; p.top-- {
		body = append(rowsOf(p.top-1), body...)
	}
	p.height = end - p.top
	p.left = max(min(p.left, body.Width()-width), 0)
	for i, line := range body {
		body[i] = p.window(line, width)
	}
	if p.height < p.length {
		note = Muted.Format("%d–%d of %d", p.top+1, end, p.length)
	}
	return page.Title, note, body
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
