package overwrites

import (
	"maps"
	"math/rand/v2"

	"scd2hive/translate/replay/interp"
)

// keysPerStory is how many keys have rows.
const keysPerStory = 3

// story makes up nights: the usual rows, with a few values changed, rows left out and rows repeated.
type story struct {
	*world
	random *rand.Rand
	filled bool
	// oddness is the share of rows that have something unusual about them.
	oddness float64
}

func (w *world) story(random *rand.Rand, filled bool, number int) *story {
	return &story{world: w, random: random, filled: filled, oddness: []float64{0.25, 0.6, 0.4, 0.9}[number/2%4]}
}

func (s *story) chance(share float64) bool { return s.random.Float64() < share*s.oddness }

// night adds a night's sources to the tables that the last one left.
func (s *story) night(day int, state tables, m *interp.Machine) *night {
	n := s.emptyNight(day)
	maps.Copy(n.tables, state)
	for _, p := range s.params {
		if odd := s.odd(p.pool); s.chance(0.3) && !odd.null {
			n.params[p.Name] = p.pool.render(odd, p.Type, 0, day)
		}
	}
	for _, t := range s.tables {
		_, known := state[t.def.Name]
		switch {
		case t.def.Temporary:
			n.tables[t.def.Name] = nil
		case t.filled && !known && s.filled:
			n.tables[t.def.Name] = s.rows(t, day-1)
		case t.filled, t.written && len(state[t.def.Name]) > 0 && s.random.IntN(2) == 0:
			continue
		default:
			n.tables[t.def.Name] = s.rows(t, day)
		}
		n.admit(t, m)
	}
	return n
}

func (s *story) rows(t *table, day int) []interp.Row {
	var rows []interp.Row
	for key := range t.keys(keysPerStory) {
		count, rarity := 1, 0.25
		if t.single {
			rarity = 0.1
		}
		if s.chance(rarity) != t.absent {
			count = 0
		} else if s.chance(rarity) {
			count = 2 + s.random.IntN(2)
		}
		for range count {
			rows = append(rows, s.row(t, key, day))
		}
	}
	return rows
}

// row has about as many odd values in a wide table as in a narrow one.
func (s *story) row(t *table, key, day int) interp.Row {
	read := 1
	for _, is := range t.read {
		if is {
			read++
		}
	}
	return t.row(key, day, func(column int, p *pool) choice {
		if odd := s.odd(p); s.chance(2/float64(read)) && (!odd.null || !t.def.RejectsNull(t.def.Columns[column])) {
			return odd
		}
		return s.usualIn(t, p, key)
	})
}

func (s *story) odd(p *pool) choice {
	switch n := s.random.IntN(6); {
	case n == 0:
		return choice{null: true}
	case n < 3 && len(p.constants) > 0:
		return choice{fixed: p.constants[s.random.IntN(len(p.constants))]}
	}
	return choice{shift: []int{-1, 1, 1, 2}[s.random.IntN(4)]}
}
