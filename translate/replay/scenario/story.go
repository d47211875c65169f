package scenario

import (
	"math/rand/v2"
	"slices"

	"scd2hive/translate/replay/value"
)

// Story is a few nights, starting from an empty target. Stories that begin alike share their events.
type Story []*Event

// Event is one night of a story.
type Event struct {
	// Title says what happens.
	Title string
	Scene *Scene
	// Alteration, if any, is made to the target beforehand.
	Alteration *Alteration
	// Night, unless it is 0, is the number of the night in place of the next one.
	Night int
	// Again says that this is a second run on the day of the one before.
	Again bool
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

// Each column has its own stories, and each night costs by the column. Past manyAttributes, a column gets only the
// shortest ones. The columns that get any, times all columns, stay under maxCells.
const (
	manyAttributes = 50
	maxCells       = 40_000
)

// Stories finds rows that the job loads, and returns the stories to be told with them.
func (p *Plan) Stories(judge Judge) ([]Story, error) {
	s := &search{Plan: p, judge: judge}
	bases, err := s.bases()
	if err != nil {
		return nil, err
	}
	p.spreadEntities(bases[0])
	var stories []Story
	told := p.passedOver()
	for i, base := range bases {
		n := newStoryBuilder(p, base, bases[0])
		if n.lifeCycle(); i == 0 {
			p.Keys = n.missingKeys()
			n.tables()
			n.calendar()
			n.secondRuns()
			n.otherSlices()
			n.demands(s.demanding(base))
		}
		n.sourceDates()
		for _, t := range p.attributes {
			if !told[t.index] && len(t.digestOf) == 0 && (t.shared || t.in(func(table *source) bool { return !base.absent[table.index] })) {
				told[t.index] = true
				n.attribute(t)
			}
		}
		if i == 0 {
			n.randomStories()
		}
		stories = append(stories, n.stories...)
	}
	return stories, nil
}

// passedOver marks the columns of a very wide job that get no stories of their own. Keys and the columns that a
// condition tests come first, and the others are picked evenly.
func (p *Plan) passedOver() []bool {
	skipped := slices.Repeat([]bool{true}, len(p.attributes))
	room := maxCells / max(1, len(p.attributes))
	for _, first := range []bool{true, false} {
		group := slices.DeleteFunc(slices.Clone(p.attributes), func(t *attribute) bool { return first != (t.key || t.tested || t.validity) })
		count := min(len(group), room)
		for i := range count {
			skipped[group[i*len(group)/count].index] = false
		}
		room -= count
	}
	return skipped
}

// storyBuilder tells the stories of one entity.
type storyBuilder struct {
	*Plan
	base, changed entity
	otherKeys     []entity
	// The events that many stories share.
	arrives, changes, returns *Event
	// variations are the events from which random stories are drawn.
	variations []*Event
	stories    []Story
}

func newStoryBuilder(p *Plan, base, first entity) *storyBuilder {
	n := &storyBuilder{Plan: p, base: base, changed: base}
	n.changed.settings = slices.Clone(base.settings)
	for _, t := range p.attributes {
		if n.varies(t, base) && t.key {
			first.id = 1
			n.otherKeys = []entity{first}
		} else if n.varies(t, base) {
			n.changed.settings[t.index] = next(base.settings[t.index])
		}
	}
	n.arrives = n.event("a key arrives", base)
	n.changes = n.event("all its columns change", n.changed)
	n.returns = n.event("it is as it was at first", base)
	return n
}

func (n *storyBuilder) varies(t *attribute, e entity) bool {
	return t.perEntity() && !t.shared && e.settings[t.index].ownsValue()
}

func next(s setting) setting {
	if !s.ownsValue() {
		return setting{}
	}
	s.variant++
	return s
}

func (n *storyBuilder) event(title string, entities ...entity) *Event {
	return &Event{Title: title, Scene: &Scene{world: n.base, entities: slices.Concat(entities, n.otherKeys), otherKeys: len(n.otherKeys)}}
}

// varied is an event in which one attribute of an entity, or of the world around it, has another setting.
func (n *storyBuilder) varied(title string, e entity, t *attribute, s setting) *Event {
	if t.perEntity() {
		return n.event(title, e.with(t, s))
	}
	b := n.event(title, e)
	b.Scene.world = n.base.with(t, s)
	return b
}

func (n *storyBuilder) tell(events ...*Event) { n.stories = append(n.stories, events) }

func (n *storyBuilder) lifeCycle() {
	stays, leaves := n.event("nothing changes", n.base), n.event("the key is gone")
	n.tell(n.arrives, stays, n.changes)
	n.tell(n.arrives, n.changes, n.event("nothing changes", n.changed), n.returns)
	n.tell(n.arrives, n.changes, n.returns, n.changes)
	n.tell(n.arrives, leaves, n.event("it stays away"), n.event("it is back", n.base), n.changes)
	n.tell(n.arrives, leaves, n.event("it is back with other values", n.changed), leaves)
	n.tell(n.arrives, n.changes, leaves, n.returns)
	n.variations = append(n.variations, n.changes, n.returns, leaves)
	if len(n.otherKeys) > 0 {
		n.tell(n.event("another key is loaded"), n.arrives)
	}
	if !n.loops {
		twice := n.event("a key arrives twice, with different values", n.base, n.changed)
		twice.Repeats = true
		n.tell(twice)
	}
	for _, alteration := range n.alterations {
		for _, then := range []*Event{stays, n.changes, leaves} {
			n.tell(n.arrives, &Event{Title: alteration.Column + " is set in the target and " + then.Title, Scene: then.Scene, Alteration: &alteration})
		}
	}
}

func (n *storyBuilder) calendar() {
	if !n.asksTheDate {
		return
	}
	for i, occasion := range occasions {
		for _, b := range []*Event{n.changes, n.event("the key is gone")} {
			n.tell(n.arrives, &Event{Title: b.Title + " on " + occasion.name, Scene: b.Scene, Night: firstOccasion + i})
		}
	}
}

func (n *storyBuilder) demands(e *entity) {
	if e != nil {
		meets := &Event{Title: "a key meets all the job's conditions", Scene: sceneOf(*e)}
		n.tell(meets, meets)
		n.tell(n.arrives, n.changes, meets)
	}
}

// tables tells what happens when the key is missing from one table, or is in one more.
func (n *storyBuilder) tables() {
	if len(n.sources) < 2 {
		return
	}
	for _, s := range n.sources {
		name := s.definition.Name.String()
		title := name + " has no row for the key"
		if n.base.absent[s.index] {
			title = name + " has a row for the key"
		}
		toggled := n.event(title, n.base.toggled(s))
		toggled.Scene.world = n.base.toggled(s)
		n.tell(toggled, n.returns)
		n.tell(n.arrives, toggled, n.changes)
		if !s.perEntity {
			continue
		}
		only := n.base
		only.absent = slices.Repeat([]bool{true}, len(n.sources))
		alone := n.event("the key is only in "+name, only.toggled(s))
		n.tell(n.arrives, alone, alone, n.changes)
		n.variations = append(n.variations, toggled, alone)
	}
}

func (n *storyBuilder) attribute(t *attribute) {
	usual := n.base.settings[t.index]
	if t.openEnd || usual.kind == spread {
		return
	}
	if len(n.attributes) > manyAttributes && !t.tested && !t.key && usual.kind == madeUp && len(t.equals)+len(t.bounds) == 0 && !t.shared {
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
	if t.holdsUneven() && !n.digits && t.perEntity() && !t.key && usual.kind == madeUp && len(n.attributes) <= manyAttributes {
		ragged := n.varied("a key arrives and "+t.name()+" does not fill its column evenly", n.base, t, setting{kind: uneven})
		n.tell(ragged, &Event{Title: "nothing changes", Scene: ragged.Scene})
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
func (n *storyBuilder) change(t *attribute, usual setting) {
	changes := n.varied(t.name()+" changes", n.base, t, next(usual))
	n.tell(n.arrives, changes, n.returns)
	n.tell(n.arrives, n.changes, n.varied(t.name()+" changes again", n.changed, t, next(next(usual))))
	n.variations = append(n.variations, changes)
	if t.key && n.varies(t, n.base) {
		sibling := n.base.with(t, next(usual))
		n.tell(n.arrives, n.event("another that differs only in "+t.name()+" joins it", n.base, sibling),
			n.event("the first one changes", n.changed, sibling), n.event("it is gone", sibling))
	}
}

// value tells of a column that has a value which the job may treat specially.
func (n *storyBuilder) value(t *attribute, option setting) {
	spelled := n.render(t.cells[0], rendering{setting: option}).String()
	if option.kind == moving {
		spelled = "at the edge of a date filter"
	}
	is := t.name() + " is " + spelled
	arrives := n.varied("a key arrives and "+is, n.base, t, option)
	if t.validity {
		// Its later nights are those of sourceDates.
		n.tell(arrives)
		return
	}
	becomes, changes := n.varied(is, n.base, t, option), n.varied("the other columns change and "+is, n.changed, t, option)
	n.tell(arrives)
	n.tell(n.arrives, becomes)
	n.variations = append(n.variations, becomes, changes)
	special, brief := t.tested || !option.constant.IsNull(), len(n.attributes) > manyAttributes && (!t.stored || option.constant.IsNull())
	if special {
		n.tell(n.arrives, changes)
	}
	if special && !brief {
		n.tell(n.arrives, becomes, becomes, n.returns)
	}
	if t.stored && !brief {
		n.tell(arrives, n.varied("nothing changes", n.base, t, option), n.event(t.name()+" gets a usual value", n.base))
	}
	if t.stored && !brief && special {
		n.holding(arrives, becomes, changes, t, option)
	}
}

// holding tells of a current row that holds a special value.
func (n *storyBuilder) holding(arrives, becomes, changes *Event, t *attribute, option setting) {
	n.tell(arrives, changes)
	n.tell(arrives, n.event("the key is gone"))
	n.tell(n.arrives, changes, n.changes)
	if !t.notNull && !option.constant.IsNull() {
		n.tell(arrives, n.varied(t.name()+" is NULL", n.base, t, constantly(value.Null)), becomes)
	}
}

// randomStories strings variations together at random, always in the same way.
func (n *storyBuilder) randomStories() {
	random := rand.New(rand.NewPCG(1, uint64(len(n.variations))))
	for range walks {
		story := Story{n.arrives}
		for len(story) < walkLength {
			story = append(story, n.variations[random.IntN(len(n.variations))])
		}
		n.tell(story...)
	}
}
