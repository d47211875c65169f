package scenario

import (
	"slices"
	"time"

	"scd2hive/translate/replay/value"
)

// secondRuns tells of a day on which the job runs twice, as it does after its source has been corrected.
func (n *storyBuilder) secondRuns() {
	again := func(e *Event) *Event {
		return &Event{Title: e.Title + " in a second run on that day", Scene: e.Scene, Again: true}
	}
	leaves, keeps := n.event("the key is gone"), n.event("nothing changes", n.changed)
	n.tell(n.arrives, again(n.changes), n.returns)
	n.tell(n.arrives, again(leaves), n.changes)
	n.tell(n.arrives, n.changes, again(keeps))
	n.tell(n.arrives, n.changes, again(n.returns), n.changes)
	n.tell(n.arrives, n.changes, again(leaves))
	n.tell(n.arrives, leaves, again(n.returns))
	if n.rewinds {
		n.tell(n.arrives, n.changes, leaves, &Event{Title: "the second night is run again, and " + n.returns.Title, Scene: n.returns.Scene, Night: 1})
	}
}

// sourceDates tells of rows whose own dates do not move on from night to night: they come late, or restate a version.
func (n *storyBuilder) sourceDates() {
	dates := slices.DeleteFunc(slices.Clone(n.attributes), func(t *attribute) bool {
		return !t.validity || t.shared || !t.perEntity() || n.base.settings[t.index].kind != moving
	})
	if len(dates) == 0 {
		return
	}
	for _, when := range []struct {
		name     string
		midnight time.Time
	}{
		{"the date of its first version", midnightOf(0)},
		{"a date before its first version", midnightOf(0).Add(-5 * day)},
		{"the day after its first version began", midnightOf(0).Add(day)},
		{"the date of the second night", midnightOf(1)},
	} {
		dated := func(title string, e entity) *Event {
			for _, t := range dates {
				e = e.with(t, constantly(value.At(value.DateKind, when.midnight.Add(n.base.settings[t.index].offset))))
			}
			return n.event(title+" with "+when.name, e)
		}
		first, second := dated("its first values come", n.base), dated("other values come", n.changed)
		for _, late := range []*Event{first, second} {
			n.tell(n.arrives, late, late, n.changes)
			n.tell(n.arrives, n.changes, late, n.returns)
		}
		n.tell(n.arrives, n.event("the key is gone"), second)
	}
}

// otherSlices tells of runs for another value of a parameter that the rows hold, such as a branch or a system.
func (n *storyBuilder) otherSlices() {
	for _, t := range n.attributes {
		usual := n.base.settings[t.index]
		if !t.shared || !t.stored || t.timely || usual.kind != madeUp {
			continue
		}
		other := n.base.with(t, next(usual))
		loaded := &Event{Title: "the job runs for another " + t.name(), Scene: sceneOf(other)}
		changed := &Event{Title: "all its columns change there", Scene: sceneOf(n.changed.with(t, next(usual)))}
		n.tell(n.arrives, loaded, changed, n.changes)
	}
}
