package scenario

import (
	"fmt"
	"math/rand/v2"
	"slices"

	"scd2hive/translate/replay/value"
)

// Story is a few nights, starting from an empty target. Stories that begin alike share their beats.
type Story []*Beat

// Beat is one night of a story.
type Beat struct {
	// Title says what happens.
	Title string
	Scene *Scene
	// Alteration, if any, is made to the target beforehand.
	Alteration *Alteration
	// Night, unless it is 0, is the number of the night in place of the next one.
	Night int
	// Repeats says that the source has two rows for one key.
	Repeats bool
}

// Alteration sets a column in every row of the target, as another job or a person might.
type Alteration struct {
	Column string
	Value  value.Value
}

// The random stories that follow the systematic ones.
const (
	walks      = 4
	walkLength = 5
)

// Each column has its own stories, and each night costs by the column. Past manyTraits, a column gets only the
// shortest ones; past maxTraits, there is no replay.
const (
	manyTraits = 50
	maxTraits  = 1500
)

// Stories finds rows that the job loads, and returns the stories to be told with them.
func (p *Plan) Stories(judge Judge) ([]Story, error) {
	if len(p.traits) > maxTraits {
		return nil, fmt.Errorf("the job reads more than %d columns", maxTraits)
	}
	s := &search{Plan: p, judge: judge}
	bases, err := s.bases()
	if err != nil {
		return nil, err
	}
	p.spreadEntities(bases[0])
	var stories []Story
	told := make([]bool, len(p.traits))
	for i, base := range bases {
		n := newNarrator(p, base, bases[0])
		if n.lifeCycle(); i == 0 {
			n.tables()
			n.calendar()
			n.demands(s.demanding(base))
		}
		for _, t := range p.traits {
			if !told[t.index] && len(t.digestOf) == 0 && (t.shared || t.in(func(table *source) bool { return !base.absent[table.index] })) {
				told[t.index] = true
				n.trait(t)
			}
		}
		if i == 0 {
			n.wander()
		}
		stories = append(stories, n.stories...)
	}
	return stories, nil
}

// narrator tells the stories of one entity.
type narrator struct {
	*Plan
	base, changed entity
	bystanders    []entity
	// The beats that many stories share.
	arrives, changes, returns *Beat
	// variations are the beats from which random stories are drawn.
	variations []*Beat
	stories    []Story
}

func newNarrator(p *Plan, base, first entity) *narrator {
	n := &narrator{Plan: p, base: base, changed: base}
	for _, t := range p.traits {
		if n.varies(t, base) && t.key {
			first.id = 1
			n.bystanders = []entity{first}
		} else if n.varies(t, base) {
			n.changed = n.changed.with(t, next(base.settings[t.index]))
		}
	}
	n.arrives = n.beat("a key arrives", base)
	n.changes = n.beat("all its columns change", n.changed)
	n.returns = n.beat("it is as it was at first", base)
	return n
}

func (n *narrator) varies(t *trait, e entity) bool {
	return t.perEntity() && !t.shared && e.settings[t.index].ownsValue()
}

func next(s setting) setting {
	if !s.ownsValue() {
		return setting{}
	}
	s.variant++
	return s
}

func (n *narrator) beat(title string, entities ...entity) *Beat {
	return &Beat{Title: title, Scene: &Scene{world: n.base, entities: slices.Concat(entities, n.bystanders), bystanders: len(n.bystanders)}}
}

// varied is a beat in which one trait of an entity, or of the world around it, has another setting.
func (n *narrator) varied(title string, e entity, t *trait, s setting) *Beat {
	if t.perEntity() {
		return n.beat(title, e.with(t, s))
	}
	b := n.beat(title, e)
	b.Scene.world = n.base.with(t, s)
	return b
}

func (n *narrator) tell(beats ...*Beat) { n.stories = append(n.stories, beats) }

func (n *narrator) lifeCycle() {
	stays, leaves := n.beat("nothing changes", n.base), n.beat("the key is gone")
	n.tell(n.arrives, stays, n.changes)
	n.tell(n.arrives, n.changes, n.beat("nothing changes", n.changed), n.returns)
	n.tell(n.arrives, n.changes, n.returns, n.changes)
	n.tell(n.arrives, leaves, n.beat("it stays away"), n.beat("it is back", n.base), n.changes)
	n.tell(n.arrives, leaves, n.beat("it is back with other values", n.changed), leaves)
	n.tell(n.arrives, n.changes, leaves, n.returns)
	n.variations = append(n.variations, n.changes, n.returns, leaves)
	if len(n.bystanders) > 0 {
		n.tell(n.beat("another key is loaded"), n.arrives)
	}
	if !n.loops {
		twice := n.beat("a key arrives twice, with different values", n.base, n.changed)
		twice.Repeats = true
		n.tell(twice)
	}
	for _, alteration := range n.dormant {
		for _, then := range []*Beat{stays, n.changes, leaves} {
			n.tell(n.arrives, &Beat{Title: alteration.Column + " is set in the target and " + then.Title, Scene: then.Scene, Alteration: &alteration})
		}
	}
}

func (n *narrator) calendar() {
	if !n.asksTheDate {
		return
	}
	for i, occasion := range occasions {
		for _, b := range []*Beat{n.changes, n.beat("the key is gone")} {
			n.tell(n.arrives, &Beat{Title: b.Title + " on " + occasion.name, Scene: b.Scene, Night: firstOccasion + i})
		}
	}
}

func (n *narrator) demands(e *entity) {
	if e != nil {
		meets := &Beat{Title: "a key meets all the job's conditions", Scene: sceneOf(*e)}
		n.tell(meets, meets)
		n.tell(n.arrives, n.changes, meets)
	}
}

// tables tells what happens when the key is missing from one table, or is in one more.
func (n *narrator) tables() {
	if len(n.sources) < 2 {
		return
	}
	for _, s := range n.sources {
		name := s.definition.Name.String()
		title := name + " has no row for the key"
		if n.base.absent[s.index] {
			title = name + " has a row for the key"
		}
		toggled := n.beat(title, n.base.toggled(s))
		toggled.Scene.world = n.base.toggled(s)
		n.tell(toggled, n.returns)
		n.tell(n.arrives, toggled, n.changes)
		if !s.perEntity {
			continue
		}
		only := n.base
		only.absent = slices.Repeat([]bool{true}, len(n.sources))
		alone := n.beat("the key is only in "+name, only.toggled(s))
		n.tell(n.arrives, alone, alone, n.changes)
		n.variations = append(n.variations, toggled, alone)
	}
}

func (n *narrator) trait(t *trait) {
	usual := n.base.settings[t.index]
	if t.openEnd || usual.kind == spread {
		return
	}
	if len(n.traits) > manyTraits && !t.tested && !t.key && usual.kind == madeUp && len(t.equals)+len(t.bounds) == 0 && !t.shared {
		n.tell(n.arrives, n.changes, n.varied(t.name()+" changes again", n.changed, t, next(next(usual))))
		return
	}
	if usual.kind != moving && !t.validity && (!t.shared || t.tested) {
		n.change(t, usual)
	}
	if t.digest {
		// No row hashes to NULL, or to a constant of the job's.
		return
	}
	options := t.alternatives()
	if usual.kind == fixed || usual.kind == patterned {
		options = append(options, setting{})
	}
	if !t.notNull {
		options = append(options, constantly(value.Null))
	}
	if t.isText() && !n.digits && t.perEntity() && usual.kind == madeUp {
		sloppy := n.varied(t.name()+" is in lower case and ends in a blank", n.base, t, setting{kind: untidy})
		n.tell(n.arrives, sloppy)
		n.tell(sloppy)
	}
	if t.holdsUneven() && !n.digits && t.perEntity() && !t.key && usual.kind == madeUp && len(n.traits) <= manyTraits {
		ragged := n.varied("a key arrives and "+t.name()+" does not fill its column evenly", n.base, t, setting{kind: uneven})
		n.tell(ragged, &Beat{Title: "nothing changes", Scene: ragged.Scene})
	}
	for _, option := range options {
		if option != usual {
			n.value(t, option)
		}
	}
	for _, v := range t.standIns {
		if !t.notNull && !t.validity && !t.key && t.holds(v) {
			null := n.varied(t.name()+" is NULL", n.base, t, constantly(value.Null))
			n.tell(n.arrives, null, n.varied(t.name()+" is "+v.String(), n.base, t, constantly(v)), null)
		}
	}
}

// change tells of one column that changes alone, in a key without and with closed versions.
func (n *narrator) change(t *trait, usual setting) {
	changes := n.varied(t.name()+" changes", n.base, t, next(usual))
	n.tell(n.arrives, changes, n.returns)
	n.tell(n.arrives, n.changes, n.varied(t.name()+" changes again", n.changed, t, next(next(usual))))
	n.variations = append(n.variations, changes)
	if t.key && n.varies(t, n.base) {
		twin := n.base.with(t, next(usual))
		n.tell(n.arrives, n.beat("another that differs only in "+t.name()+" joins it", n.base, twin),
			n.beat("the first one changes", n.changed, twin), n.beat("it is gone", twin))
	}
}

// value tells of a column that has a value which the job may treat specially.
func (n *narrator) value(t *trait, option setting) {
	spelled := n.render(t.cells[0], rendering{setting: option}).String()
	if option.kind == moving {
		spelled = "at the edge of a date filter"
	}
	is := t.name() + " is " + spelled
	arrives := n.varied("a key arrives and "+is, n.base, t, option)
	if t.validity {
		// Times that run backwards or stand still are the template's to refuse.
		n.tell(arrives)
		return
	}
	becomes, changes := n.varied(is, n.base, t, option), n.varied("the other columns change and "+is, n.changed, t, option)
	n.tell(arrives)
	n.tell(n.arrives, becomes)
	n.variations = append(n.variations, becomes, changes)
	special, brief := t.tested || !option.constant.IsNull(), len(n.traits) > manyTraits && (!t.stored || option.constant.IsNull())
	if special {
		n.tell(n.arrives, changes)
	}
	if special && !brief {
		n.tell(n.arrives, becomes, becomes, n.returns)
	}
	if t.stored && !brief {
		n.tell(arrives, n.varied("nothing changes", n.base, t, option), n.beat(t.name()+" gets a usual value", n.base))
	}
	if t.stored && !brief && special {
		n.holding(arrives, becomes, changes, t, option)
	}
}

// holding tells of a current row that holds a special value.
func (n *narrator) holding(arrives, becomes, changes *Beat, t *trait, option setting) {
	n.tell(arrives, changes)
	n.tell(arrives, n.beat("the key is gone"))
	n.tell(n.arrives, changes, n.changes)
	if !t.notNull && !option.constant.IsNull() {
		n.tell(arrives, n.varied(t.name()+" is NULL", n.base, t, constantly(value.Null)), becomes)
	}
}

// wander strings variations together at random, always in the same way.
func (n *narrator) wander() {
	random := rand.New(rand.NewPCG(1, uint64(len(n.variations))))
	for range walks {
		story := Story{n.arrives}
		for len(story) < walkLength {
			story = append(story, n.variations[random.IntN(len(n.variations))])
		}
		n.tell(story...)
	}
}
