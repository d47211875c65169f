package overwrites

import (
	"slices"

	"scd2hive/translate/program"
	"scd2hive/translate/replay/interp"
	"scd2hive/translate/replay/value"
)

// maxTrials bounds the runs of the search for usual values.
const maxTrials = 120

// usualNight gives some keys their usual rows in each source. The tables that the job fills are empty, or not.
func (w *world) usualNight(keys int, filled bool, m *interp.Machine) *night {
	n := w.emptyNight(0)
	for _, t := range w.tables {
		for key := range t.keys(keys) {
			if !t.absent && (filled || !t.filled) {
				n.tables[t.def.Name] = append(n.tables[t.def.Name], t.row(key, 0, func(_ int, p *pool) choice { return w.usualIn(t, p, key) }))
			}
		}
		n.admit(t, m)
	}
	return n
}

func (w *world) emptyNight(day int) *night {
	n := &night{clock: clockOf(day), params: map[string]value.Value{}, tables: tables{}}
	for _, p := range w.params {
		n.params[p.Name] = p.pool.render(w.usual[p.pool], p.Type, 0, day)
	}
	return n
}

// admit drops the rows that a table's constraints would not let in.
func (n *night) admit(t *table, m *interp.Machine) {
	_ = m.Run(func() { n.tables[t.def.Name] = m.Acceptable(m.Table(t.def.Name), n.tables[t.def.Name]) }) // A check that fails lets the row in.
}

func (t *table) keys(count int) int {
	switch {
	case t.def.Temporary:
		return 0
	case t.single && t.settings() != nil:
		return len(t.settings().required)
	case t.single:
		return 1
	}
	return count
}

// settings returns the pool of the column by whose constants the job picks rows of a table of control values, or nil.
func (t *table) settings() *pool {
	if !t.single {
		return nil
	}
	if i := slices.IndexFunc(t.pools, func(p *pool) bool { return len(p.required) > 1 && !p.temporal }); i >= 0 {
		return t.pools[i]
	}
	return nil
}

func (w *world) usualIn(t *table, p *pool, key int) choice {
	if p == t.settings() {
		return choice{fixed: p.required[key]}
	}
	return w.usual[p]
}

func (t *table) row(key, day int, choose func(column int, p *pool) choice) interp.Row {
	row := make(interp.Row, len(t.pools))
	for i, p := range t.pools {
		if t.read[i] || t.written || t.def.RejectsNull(t.def.Columns[i]) {
			row[i] = p.render(choose(i, p), t.def.Columns[i].Type, key, day)
		}
	}
	return row
}

// search changes one usual value at a time, for as long as that brings one key further through the job.
func (w *world) search(job *legacy) {
	const step = 1 << 16
	trials, limit := 0, job.work+maxWork/4
	var wanted map[program.Expr]value.Value
	progress := func() (total int) {
		trials++
		for _, filled := range []bool{true, false} {
			n := w.usualNight(1, filled, job.machine)
			n.load(job.machine)
			var passed int
			passed, wanted = job.machine.Probe(job.steps)
			if total += passed; job.run(n).err == nil {
				total += step * (step + job.covered())
			}
		}
		return total
	}
	best, improved := progress(), true
	try := func(change, undo func()) {
		if trials >= maxTrials || job.work > limit {
			return
		}
		change()
		if reached := progress(); reached > best {
			best, improved = reached, true
		} else {
			undo()
		}
	}
	// Once every statement that adds rows does so, the stories vary the values enough.
	for improved && !w.fillsAll(job) {
		improved = false
		for _, p := range w.pools {
			for _, option := range w.options(p, wanted) {
				usual := w.usual[p]
				try(func() { w.usual[p] = option }, func() { w.usual[p] = usual })
			}
		}
		for _, t := range w.tables {
			toggle := func() { t.absent = !t.absent }
			try(toggle, toggle)
		}
	}
	w.findSingles(job)
}

func (w *world) fillsAll(job *legacy) bool {
	touched := map[program.Step]bool{}
	for _, filled := range []bool{true, false} {
		if job.run(w.usualNight(1, filled, job.machine)).err != nil {
			continue
		}
		for _, step := range job.writes {
			touched[step] = touched[step] || job.machine.Touched(step)
		}
	}
	for _, step := range job.writes {
		switch step.(type) {
		case *program.Insert, *program.Merge:
			if !touched[step] {
				return false
			}
		}
	}
	return len(touched) > 0
}

// options are the other usual values that a pool might have.
func (w *world) options(p *pool, wanted map[program.Expr]value.Value) []choice {
	if !p.tested && !p.shared {
		return nil
	}
	values := p.constants
	var seen value.Value
	for operand, v := range wanted {
		if w.operands[operand].root() == p && !mayBeGenerated(v) && (seen.IsNull() || v.String() > seen.String()) {
			seen = v
		}
	}
	var options []choice
	for _, v := range appendNew(appendNew(nil, values...), seen) {
		options = append(options, choice{fixed: v})
		if next, err := value.Add(v, value.Int(1)); err == nil && len(p.required) == 0 {
			options = append(options, choice{fixed: next})
		}
	}
	return append(options, choice{}, choice{shift: -1}, choice{null: true})
}

// mayBeGenerated reports whether a value is one of a sequence's, which no made-up row may hold.
func mayBeGenerated(v value.Value) bool {
	n, err := v.AsInt()
	return err == nil && n >= firstNumber && n < 2*interp.FirstGenerated
}

// findSingles finds the tables, such as those of control values, in which a second row makes the job fail.
func (w *world) findSingles(job *legacy) {
	fails := func() bool {
		return job.run(w.usualNight(2, true, job.machine)).err != nil && job.run(w.usualNight(2, false, job.machine)).err != nil
	}
	if !fails() {
		return
	}
	others := slices.DeleteFunc(slices.Clone(w.tables), func(t *table) bool { return t.single })
	for _, t := range others {
		t.single = true
	}
	limit := job.work + maxWork/4
	for _, t := range others {
		if job.work > limit {
			return
		}
		t.single = false
		t.single = fails()
	}
}
