package diagram

import (
	"image"
	"maps"
	"slices"

	"scd2hive/translate/program"
	"scd2hive/tui/view"
)

// MaxStages is the size above which a graph is listed link by link, since a drawing could not be followed.
const MaxStages = 300

// Draw draws the graph, with heavy borders around the lit stages. It also returns the middle of the lowest of those.
func Draw(d *program.Diagram, lit []string) (view.Text, image.Point) {
	if len(d.Stages) > MaxStages {
		return listed(d), image.Point{}
	}
	layers, back := arrange(d)
	c := &canvas{lit: lit}
	top := 0
	for _, l := range layers {
		top = c.drawLayer(l, top)
	}
	text := c.text()
	for _, link := range back {
		text = append(text, view.Muted.Format("↺ %s leads from %s back to %s", link.Name, link.From, link.To))
	}
	return text, c.centre
}

func listed(d *program.Diagram) view.Text {
	text := view.Text{view.Muted.Format("%d stages are too many to draw. The links:", len(d.Stages))}
	for _, link := range d.Links {
		text = append(text, view.Join(view.Plain.Of(link.From), view.Muted.Format(" ─ %s ▸ ", link.Name), view.Plain.Of(link.To)))
	}
	return text
}

// canvas holds, for each row, pieces by their first column.
type canvas struct {
	rows   []map[int]view.Line
	lit    []string
	centre image.Point
}

func (c *canvas) put(x, y int, piece view.Line) {
	for len(c.rows) <= y {
		c.rows = append(c.rows, map[int]view.Line{})
	}
	c.rows[y][x] = piece
}

func (c *canvas) text() view.Text {
	text := make(view.Text, len(c.rows))
	for y, row := range c.rows {
		at := 0
		for _, x := range slices.Sorted(maps.Keys(row)) {
			text[y] = append(append(text[y], view.Space(x-at)...), row[x]...)
			at = x + row[x].Width()
		}
	}
	return text
}

// drawLayer draws the boxes and the hops that leave them, and returns the row of the next layer.
func (c *canvas) drawLayer(l layer, top int) int {
	hops, tracks := l.route()
	bottom := top
	for _, n := range l {
		n.y, bottom = top, max(bottom, top+n.height())
		if n.stage != nil {
			c.drawBox(n)
		}
	}
	arrows := bottom + tracks
	for _, h := range hops {
		c.drawAcross(h, bottom+h.track)
	}
	for _, h := range hops {
		c.drawDown(h, bottom+h.track, arrows)
	}
	for _, h := range hops {
		c.drawName(h, arrows)
	}
	return arrows + 1
}

type boxEdges struct{ topLeft, topRight, bottomLeft, bottomRight, across, down, port string }

var (
	light = boxEdges{"┌", "┐", "└", "┘", "─", "│", "┬"}
	heavy = boxEdges{"┏", "┓", "┗", "┛", "━", "┃", "┯"}
)

func (c *canvas) drawBox(n *node) {
	edges, tone, nameTone := light, view.Muted, view.Plain
	if slices.Contains(c.lit, n.stage.Name) {
		edges, tone, nameTone = heavy, view.Accent, view.Heading
		c.centre = image.Pt(n.centre(), n.y+1)
	}
	inner := n.width - 2
	kind := tone.Of(n.stage.Kind).Shorten(inner - 2)
	c.put(n.x, n.y, view.Join(tone.Of(edges.topLeft+edges.across), kind, tone.Repeat(edges.across, inner-1-kind.Width()), tone.Of(edges.topRight)))
	for i, label := range (view.Text{nameTone.Of(n.stage.Name), view.Muted.Of(n.stage.Detail)})[:n.height()-2] {
		c.put(n.x, n.y+1+i, view.Join(tone.Of(edges.down+" "), label.Fit(inner-2), tone.Of(" "+edges.down)))
	}
	edge := tone.Of(edges.bottomLeft)
	for _, h := range n.out {
		edge = view.Join(edge, tone.Repeat(edges.across, h.fromX-n.x-edge.Width()), tone.Of(edges.port))
	}
	c.put(n.x, n.y+n.height()-1, view.Join(edge, tone.Repeat(edges.across, inner+1-edge.Width()), tone.Of(edges.bottomRight)))
}

// strokes are dashed for a reference link, as in the Designer.
func (h *hop) strokes() (across, down view.Line) {
	if h.link.Reference {
		return view.Muted.Of("╌"), view.Muted.Of("╎")
	}
	return view.Muted.Of("─"), view.Muted.Of("│")
}

func (c *canvas) drawAcross(h *hop, y int) {
	across, _ := h.strokes()
	for x := min(h.fromX, h.toX) + 1; x < max(h.fromX, h.toX); x++ {
		c.put(x, y, across)
	}
}

// drawDown draws over other hops' tracks, so that a crossing does not look like a junction.
func (c *canvas) drawDown(h *hop, turn, end int) {
	_, down := h.strokes()
	for y := h.from.y + h.from.height(); y <= end; y++ {
		if y < turn {
			c.put(h.fromX, y, down)
		} else {
			c.put(h.toX, y, down)
		}
	}
	if h.fromX < h.toX {
		c.put(h.fromX, turn, view.Muted.Of("╰"))
		c.put(h.toX, turn, view.Muted.Of("╮"))
	} else if h.fromX > h.toX {
		c.put(h.fromX, turn, view.Muted.Of("╯"))
		c.put(h.toX, turn, view.Muted.Of("╭"))
	}
	if h.to.stage != nil {
		c.put(h.toX, end, view.Muted.Of("▼"))
	}
}

// drawName writes a link's name beside its arrow, on a side that has room for it.
func (c *canvas) drawName(h *hop, y int) {
	name := view.Muted.Of(h.link.Name).Shorten(maxLabelWidth)
	if h.to.stage == nil || len(name) == 0 {
		return
	}
	for _, x := range []int{h.toX + 2, h.toX - 1 - name.Width()} {
		if x >= 0 && c.isFree(x-1, x+name.Width()+1, y) {
			c.put(x, y, name)
			return
		}
	}
}

func (c *canvas) isFree(from, to, y int) bool {
	for x, piece := range c.rows[y] {
		if x < to && x+piece.Width() > from {
			return false
		}
	}
	return true
}
