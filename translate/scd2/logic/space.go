package logic

import (
	"math"
	"slices"
	"sync"
)

// Budget is the number of steps that some spaces may still take between them.
type Budget struct {
	Left   int
	spaces []*Space
}

// Recycle ends the spaces that have been made so far, and lets later ones use their memory.
func (b *Budget) Recycle() {
	for _, s := range b.spaces {
		spare.Put(&Space{nodes: s.nodes, unique: s.unique, cache: s.cache, idle: s.idle})
		*s = Space{}
	}
	b.spaces = nil
}

var spare = sync.Pool{New: func() any { return &Space{} }}

type node struct {
	top       Var
	low, high Formula
}

// computed is an answer of If. A later one may push it out.
type computed struct {
	question [3]Formula
	answer   Formula
}

// Space owns formulas. Its tables are open-addressed, since Go's maps took most of a recognition's time.
type Space struct {
	nodes []node
	// unique finds a node by its contents; False marks a free slot.
	unique []Formula
	cache  []computed
	idle   []*memo
	budget *Budget
	// Exhausted says that the budget is spent; results are meaningless from then on.
	Exhausted bool
}

// NewSpace returns a space that holds only the constants.
func NewSpace(budget *Budget) *Space {
	const initialSlots = 512
	leaf := node{top: math.MaxInt32}
	s := spare.Get().(*Space)
	s.budget, s.nodes, budget.spaces = budget, append(s.nodes[:0], leaf, leaf), append(budget.spaces, s)
	s.resize(initialSlots)
	return s
}

// Spend counts steps against the budget, and reports whether the work can go on.
func (s *Space) Spend(steps int) bool {
	s.budget.Left -= steps
	s.Exhausted = s.Exhausted || s.budget.Left < 0
	return !s.Exhausted
}

// Past manySlots the tables grow more slowly, and the cache not at all.
const manySlots = 1 << 17

func (s *Space) resize(slots int) {
	s.unique, s.cache = cleared(s.unique, slots), cleared(s.cache, min(slots, manySlots))
	s.nodes = slices.Grow(s.nodes, slots/2+1-len(s.nodes))
	for f := int(True) + 1; f < len(s.nodes); f++ {
		*s.slot(s.nodes[f]) = Formula(f)
	}
}

func cleared[T any](table []T, size int) []T {
	if cap(table) < size {
		return make([]T, size)
	}
	clear(table[:size])
	return table[:size]
}

func (s *Space) hash(a, b, c int32) int {
	h := (uint64(a)*0x9E3779B97F4A7C15 + uint64(b)*0xC2B2AE3D27D4EB4F + uint64(c)*0x165667B19E3779F9) >> 33
	return int(h) & (len(s.unique) - 1)
}

func (s *Space) slot(n node) *Formula {
	i := s.hash(int32(n.top), int32(n.low), int32(n.high))
	for s.unique[i] != False && s.nodes[s.unique[i]] != n {
		i = (i + 1) & (len(s.unique) - 1)
	}
	return &s.unique[i]
}

func (s *Space) cached(cond, yes, no Formula) *computed {
	return &s.cache[s.hash(int32(cond), int32(yes), int32(no))&(len(s.cache)-1)]
}

func (s *Space) node(top Var, low, high Formula) Formula {
	if low == high {
		return low
	}
	slot := s.slot(node{top, low, high})
	if *slot != False {
		return *slot
	}
	f := Formula(len(s.nodes))
	*slot, s.nodes = f, append(s.nodes, node{top, low, high})
	if 2*len(s.nodes) > len(s.unique) {
		s.resize(min(4*len(s.unique), max(2*len(s.unique), manySlots)))
	}
	return f
}

// memo holds one pass's result for each node. It is used again without clearing, by numbering the passes.
type memo struct {
	pass    int32
	entries []memoEntry
}

type memoEntry struct {
	pass   int32
	result Formula
}

// rebuild copies f from the leaves up, letting visit choose each node's replacement.
func (s *Space) rebuild(f Formula, visit func(n node, recur func(Formula) Formula) Formula) Formula {
	if f <= True {
		return f
	}
	if len(s.idle) == 0 {
		s.idle = append(s.idle, &memo{})
	}
	done := s.idle[len(s.idle)-1]
	s.idle = s.idle[:len(s.idle)-1]
	if done.pass++; len(done.entries) < len(s.nodes) || done.pass == math.MaxInt32 {
		done.pass, done.entries = 1, make([]memoEntry, len(s.unique)/2)
	}
	var recur func(Formula) Formula
	recur = func(f Formula) Formula {
		if f <= True {
			return f
		}
		if done.entries[f].pass != done.pass {
			if !s.Spend(1) {
				return False
			}
			done.entries[f] = memoEntry{done.pass, visit(s.nodes[f], recur)}
		}
		return done.entries[f].result
	}
	f = recur(f)
	s.idle = append(s.idle, done)
	return f
}
