// Package diagram draws a stage graph with boxes and links, flowing from top to bottom.
package diagram

import (
	"cmp"
	"slices"

	"scd2hive/translate/program"
	"scd2hive/tui/view"
)

const (
	maxLabelWidth = 32
	boxGap        = 2
	// laneWidth gives a link that passes a layer a choice of columns.
	laneWidth = 3
	sweeps    = 4
)

// node is a stage's box or, with no stage, the lane in which a link passes a layer.
type node struct {
	stage       *program.DiagramStage
	in, out     []*hop
	layer       int
	x, y, width int
}

// hop is the part of a link between two neighbouring layers. It leaves and arrives in columns of its own, and goes
// across on its track.
type hop struct {
	link              *program.DiagramLink
	from, to          *node
	fromX, toX, track int
}

type layer []*node

func (n *node) centre() int { return n.x + n.width/2 }

func (n *node) height() int {
	switch {
	case n.stage == nil:
		return 0
	case n.stage.Detail == "":
		return 3
	}
	return 4
}

func connect(link *program.DiagramLink, from, to *node) {
	h := &hop{link: link, from: from, to: to}
	from.out, to.in = append(from.out, h), append(to.in, h)
}

// arrange puts the stages in layers. It also returns the links that lead back up, as a loop's does.
func arrange(d *program.Diagram) (layers []layer, back []*program.DiagramLink) {
	nodes, named := make([]*node, len(d.Stages)), map[string]*node{}
	for i := range d.Stages {
		nodes[i] = &node{stage: &d.Stages[i]}
		named[d.Stages[i].Name] = nodes[i]
	}
	for i := range d.Links {
		if link := &d.Links[i]; named[link.From] != nil && named[link.To] != nil {
			connect(link, named[link.From], named[link.To])
		}
	}
	back = rank(nodes)
	for _, n := range slices.Concat(nodes, lanes(nodes)) {
		for len(layers) <= n.layer {
			layers = append(layers, nil)
		}
		n.width = widthOf(n)
		layers[n.layer] = append(layers[n.layer], n)
	}
	place(layers)
	return layers, back
}

// rank puts each node below all that feed it, and as near as it can be to those that it feeds. It takes out the links
// that close a loop.
func rank(nodes []*node) (back []*program.DiagramLink) {
	var lastFirst []*node
	seen, finished := map[*node]bool{}, map[*node]bool{}
	var visit func(n *node)
	visit = func(n *node) {
		seen[n] = true
		for _, h := range slices.Clone(n.out) {
			if !seen[h.to] {
				visit(h.to)
			} else if !finished[h.to] {
				isIt := func(other *hop) bool { return other == h }
				n.out, h.to.in, back = slices.DeleteFunc(n.out, isIt), slices.DeleteFunc(h.to.in, isIt), append(back, h.link)
			}
		}
		finished[n], lastFirst = true, append(lastFirst, n)
	}
	for _, n := range slices.SortedStableFunc(slices.Values(nodes), func(a, b *node) int { return min(len(a.in), 1) - min(len(b.in), 1) }) {
		if !seen[n] {
			visit(n)
		}
	}
	for _, n := range slices.Backward(lastFirst) {
		for _, h := range n.out {
			h.to.layer = max(h.to.layer, n.layer+1)
		}
	}
	for _, n := range lastFirst {
		if len(n.out) > 0 && len(n.in) <= len(n.out) {
			n.layer = slices.MinFunc(n.out, func(a, b *hop) int { return a.to.layer - b.to.layer }).to.layer - 1
		}
	}
	return back
}

// lanes splits each link that passes layers into hops.
func lanes(nodes []*node) []*node {
	var added []*node
	for _, n := range nodes {
		for _, h := range n.in {
			for h.from.layer+1 < n.layer {
				lane := &node{layer: h.from.layer + 1, out: []*hop{h}}
				first := &hop{link: h.link, from: h.from, to: lane}
				h.from.out[slices.Index(h.from.out, h)] = first
				lane.in, h.from = []*hop{first}, lane
				added = append(added, lane)
			}
		}
	}
	return added
}

func widthOf(n *node) int {
	if n.stage == nil {
		return laneWidth
	}
	labels := view.Text{view.Plain.Of(n.stage.Name), view.Plain.Of(n.stage.Kind), view.Plain.Of(n.stage.Detail)}
	return max(min(labels.Width(), maxLabelWidth), 2*len(n.in), 2*len(n.out)) + 4
}

// place sweeps down and up, moving each node towards those that it is linked to.
func place(layers []layer) {
	above := func(n *node) int { return meanCentre(n, n.in, func(h *hop) *node { return h.from }) }
	below := func(n *node) int { return meanCentre(n, n.out, func(h *hop) *node { return h.to }) }
	for range sweeps {
		for _, l := range layers {
			l.settle(above)
		}
		for _, l := range slices.Backward(layers) {
			l.settle(below)
		}
	}
	for _, l := range layers {
		l.settle(above)
	}
	if nodes := slices.Concat(layers...); len(nodes) > 0 {
		left := slices.MinFunc(nodes, func(a, b *node) int { return a.x - b.x }).x
		for _, n := range nodes {
			n.x -= left
		}
	}
}

func meanCentre(n *node, hops []*hop, end func(*hop) *node) int {
	if len(hops) == 0 {
		return n.centre()
	}
	sum := 0
	for _, h := range hops {
		sum += end(h).centre()
	}
	return sum / len(hops)
}

// settle orders a layer by where its nodes want their centres. Nodes that would overlap share the displacement.
func (l layer) settle(want func(*node) int) {
	type group struct{ first, count, width, sumOfStarts int }
	start := func(g group) int { return g.sumOfStarts / g.count }
	slices.SortStableFunc(l, func(a, b *node) int { return cmp.Compare(want(a), want(b)) })
	var groups []group
	for i, n := range l {
		g := group{first: i, count: 1, width: n.width + boxGap, sumOfStarts: want(n) - n.width/2}
		for len(groups) > 0 {
			before := groups[len(groups)-1]
			if start(before)+before.width <= start(g) {
				break
			}
			g = group{before.first, before.count + g.count, before.width + g.width, before.sumOfStarts + g.sumOfStarts - g.count*before.width}
			groups = groups[:len(groups)-1]
		}
		groups = append(groups, g)
	}
	for _, g := range groups {
		x := start(g)
		for _, n := range l[g.first : g.first+g.count] {
			n.x, x = x, x+n.width+boxGap
		}
	}
}
