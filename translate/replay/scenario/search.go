package scenario

import (
	"errors"
	"slices"

	"scd2hive/translate/program"
	"scd2hive/translate/replay/interp"
	"scd2hive/translate/replay/value"
)

// maxTrials bounds the runs of one search for rows.
const maxTrials = 2000

// Trial is how a first night went.
type Trial struct {
	// Rows are those that would be inserted, and Passed the conjuncts that held for some row.
	Rows, Passed int
	// Wanted holds, for the operands of equalities, the value on the other side.
	Wanted map[program.Expr]value.Value
	// Contradictory says that the rows are of a kind that the template refuses.
	Contradictory bool
	Err           error
}

// Judge runs first nights for the search.
type Judge struct{ Source, Legacy func(*Night) Trial }

func (t Trial) succeeds() bool { return t.Err == nil && t.Rows > 0 }

// progress ranks trials: rows first, then a run without an error, then the conjuncts that held.
func (t Trial) progress() int {
	const step = 1 << 20
	switch {
	case t.succeeds():
		return 2*step + t.Passed
	case t.Err == nil:
		return step + t.Passed
	}
	return t.Passed
}

func (t Trial) excess() int {
	if t.Contradictory {
		return t.Rows
	}
	return t.Rows - 1
}

type search struct {
	*Plan
	judge  Judge
	trials int
}

var errNoRows = errors.New("no made-up row gets through the source's joins and filters")

func (s *search) try(run func(*Night) Trial, e entity) Trial {
	trial := run(s.Night(sceneOf(e), 0))
	if s.trials++; errors.Is(trial.Err, interp.ErrTooMuchWork) {
		s.trials = maxTrials
	}
	return trial
}

// bases returns entities that the job loads: the first, and one for each further table under a UNION.
func (s *search) bases() ([]entity, error) {
	everywhere, err := s.passing()
	if err != nil {
		return nil, err
	}
	bases := []entity{s.accepted(s.thinned(everywhere, nil))}
	for _, source := range s.sources {
		if everywhere.absent[source.index] || slices.ContainsFunc(bases, func(e entity) bool { return !e.absent[source.index] }) {
			continue
		}
		other := s.thinned(everywhere, source)
		if trial := s.try(s.judge.Source, other); trial.excess() == 0 {
			bases = append(bases, s.accepted(other))
		}
	}
	return bases, nil
}

// passing returns an entity that gets through the source, and through as many of its optional joins as it can.
func (s *search) passing() (entity, error) {
	start := entity{settings: make([]setting, len(s.attributes)), absent: make([]bool, len(s.sources))}
	for i, t := range s.attributes {
		start.settings[i] = t.usual()
	}
	best, trial := s.climb(start, s.judge.Source)
	if !trial.succeeds() || s.try(s.judge.Legacy, best).Err != nil {
		s.useDigits(true)
		again, second := s.climb(start, s.judge.Source)
		if second.succeeds() && (!trial.succeeds() || s.try(s.judge.Legacy, again).Err == nil) {
			return again, nil
		}
		s.useDigits(false)
	}
	if trial.succeeds() {
		return best, nil
	}
	// If only the job can load a row, that is a difference to be shown.
	if best, legacy := s.climb(start, s.judge.Legacy); legacy.succeeds() && trial.Err == nil {
		return best, nil
	}
	if trial.Err != nil {
		return start, trial.Err
	}
	return start, errNoRows
}

func (s *search) useDigits(digits bool) {
	s.digits = digits
	for _, t := range s.attributes {
		for _, c := range t.cells {
			clear(c.cache)
			clear(c.usual[:])
		}
	}
}

// climb changes one thing at a time, for as long as that brings the entity further.
func (s *search) climb(e entity, run func(*Night) Trial) (entity, Trial) {
	best := s.try(run, e)
	improved := true
	consider := func(candidate entity) {
		if s.trials >= maxTrials {
			return
		}
		if trial := s.try(run, candidate); trial.progress() > best.progress() {
			e, best, improved = candidate, trial, true
		}
	}
	for improved {
		improved = false
		for _, t := range s.attributes {
			for _, option := range t.options(best) {
				consider(e.with(t, option))
			}
		}
		for _, candidate := range s.lastResorts(e) {
			if !improved && !best.succeeds() {
				consider(candidate)
			}
		}
	}
	return e, best
}

// lastResorts are the changes that make an entity less like a usual one: a table without it, or a NULL.
func (s *search) lastResorts(e entity) []entity {
	var candidates []entity
	for _, source := range s.sources {
		candidates = append(candidates, e.toggled(source))
	}
	for _, t := range s.attributes {
		if len(t.equals) > 1 && !t.shared {
			candidates = append(candidates, e.with(t, setting{kind: spread}))
		}
		if t.tested && !t.key && !t.shared && !t.validity {
			candidates = append(candidates, e.with(t, constantly(value.Null)))
		}
	}
	return candidates
}

// options are the settings that the search may give an attribute. Once rows get through, keys and dates stay as they are.
func (t *attribute) options(trial Trial) []setting {
	if trial.succeeds() && (t.key || t.validity || t.openEnd || !t.tested) || !t.tested && len(t.bounds) == 0 {
		return nil
	}
	options := t.alternatives()
	for _, operand := range t.operands {
		if v, ok := trial.Wanted[operand]; ok && t.holds(v) {
			options = append(options, constantly(v))
		}
	}
	return options
}

// demanding returns the entity changed to meet conditions that only the legacy job has, such as a lookup that the
// mapping has lost, or nil if there are none to meet.
func (s *search) demanding(e entity) *entity {
	changed, _ := s.climb(e, s.judge.Legacy)
	if slices.Equal(changed.settings, e.settings) && slices.Equal(changed.absent, e.absent) {
		return nil
	}
	return &changed
}

// thinned takes the entity out of tables until it gives one row. It stays in keep.
func (s *search) thinned(e entity, keep *source) entity {
	best := s.try(s.judge.Source, e)
	for _, source := range slices.Backward(s.sources) {
		if source == keep || e.absent[source.index] || best.excess() <= 0 {
			continue
		}
		if trial := s.try(s.judge.Source, e.toggled(source)); trial.succeeds() && trial.excess() < best.excess() {
			e, best = e.toggled(source), trial
		}
	}
	return e
}

// accepted changes the entity no more than it takes to get it past the legacy job's own guards.
func (s *search) accepted(e entity) entity {
	if s.try(s.judge.Legacy, e).succeeds() {
		return e
	}
	both := func(night *Night) Trial {
		if ours := s.judge.Source(night); !ours.succeeds() || ours.excess() > 0 {
			return Trial{Err: errNoRows}
		}
		return s.judge.Legacy(night)
	}
	changed, trial := s.climb(e, both)
	if !trial.succeeds() {
		return e
	}
	for i, t := range s.attributes {
		if back := changed.with(t, e.settings[i]); changed.settings[i] != e.settings[i] && s.try(both, back).succeeds() {
			changed = back
		}
	}
	return changed
}

// spreadEntities marks the tables that the business key reaches through values that differ between entities.
func (p *Plan) spreadEntities(base entity) {
	for grew := true; grew; {
		grew = false
		for _, t := range p.attributes {
			if !t.key && !t.perEntity() || !t.key && (t.shared || !base.settings[t.index].ownsValue()) {
				continue
			}
			for _, c := range t.cells {
				if c.source != nil && !c.source.perEntity && (len(t.cells) == 1 || !t.shared && base.settings[t.index].ownsValue()) {
					c.source.perEntity, grew = true, true
				}
			}
		}
	}
}
