package diagram

import (
	"cmp"
	"slices"
)

// route gives the hops that leave a layer their columns and tracks. No two share a stretch of line, so each link can
// be followed; they only cross.
func (l layer) route() (hops []*hop, tracks int) {
	taken := map[int]bool{}
	for _, n := range l {
		slices.SortStableFunc(n.out, func(a, b *hop) int { return a.to.centre() - b.to.centre() })
		for i, h := range n.out {
			h.fromX = n.centre() - len(n.out) + 1 + 2*i
			if n.stage == nil {
				h.fromX = n.in[0].toX
			}
			taken[h.fromX] = true
		}
		hops = append(hops, n.out...)
	}
	for _, h := range hops {
		h.toX = h.arrival(taken)
		taken[h.toX] = true
	}
	return hops, assignTracks(hops)
}

// arrival is the hop's own column if that meets its node, or else a free one near the node's side.
func (h *hop) arrival(taken map[int]bool) int {
	first, last := h.to.x, h.to.x+h.to.width-1
	if h.to.stage != nil {
		first, last = first+1, last-1
	}
	if h.fromX >= first && h.fromX <= last {
		return h.fromX
	}
	wanted, best, leastCost := h.to.centre()+cmp.Compare(h.fromX, first)*(len(h.to.in)-1)*h.to.width/(4*len(h.to.in)), first, -1
	for x := first; x <= last; x++ {
		cost := max(x-wanted, wanted-x)
		switch {
		case taken[x]:
			continue
		case taken[x-1] || taken[x+1]:
			cost += h.to.width
		}
		if leastCost < 0 || cost < leastCost {
			best, leastCost = x, cost
		}
	}
	return best
}

// assignTracks lets the outermost hop of a fan turn first, so that the hops of a fan do not cross.
func assignTracks(hops []*hop) (tracks int) {
	turning := slices.DeleteFunc(slices.Clone(hops), func(h *hop) bool { return h.fromX == h.toX })
	lead := func(h *hop) int { return h.fromX * cmp.Compare(h.fromX, h.toX) }
	slices.SortStableFunc(turning, func(a, b *hop) int { return lead(a) - lead(b) })
	for i, h := range turning {
		for _, earlier := range turning[:i] {
			if min(h.fromX, h.toX) <= max(earlier.fromX, earlier.toX) && min(earlier.fromX, earlier.toX) <= max(h.fromX, h.toX) {
				h.track = max(h.track, earlier.track+1)
			}
		}
		tracks = max(tracks, h.track+1)
	}
	return tracks
}
