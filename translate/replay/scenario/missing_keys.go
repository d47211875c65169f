package scenario

import (
	"slices"

	"scd2hive/translate/replay/value"
)

// KeyStories are about keys that are NULL or empty. They have no say in the verdict, since the HQL can stop at such keys.
type KeyStories struct {
	// Null and Empty each tell of one such key, which arrives, stays, changes and goes.
	Null, Empty []Story
	StandIns    []StandInStory
	// Stored tells, by key column, of a current row that has NULL there while another key arrives.
	Stored map[string]Story
}

// StandInStory tells of a key that is NULL on one night, and on the next has a value that the job may use in its place.
type StandInStory struct {
	Story
	Value value.Value
}

func (n *storyBuilder) missingKeys() KeyStories {
	stories, empty := KeyStories{Stored: map[string]Story{}}, constantly(value.Text(""))
	life := func(t *attribute, s setting) Story {
		arrives := n.varied("a key arrives without "+t.name(), n.base, t, s)
		return Story{arrives, n.varied("nothing changes", n.base, t, s), n.varied("it changes", n.changed, t, s), n.event("it is gone")}
	}
	for _, t := range n.attributes {
		if t.key && !t.notNull {
			null := life(t, constantly(value.Null))
			stories.Null = append(stories.Null, null)
			constants := union(t.standIns, union(t.bounds, t.equals))
			for _, v := range constants[:min(len(constants), maxConstants)] {
				if t.holds(v) {
					stories.StandIns = append(stories.StandIns, StandInStory{Story{null[0], n.varied(t.name()+" is "+v.String(), n.base, t, constantly(v))}, v})
				}
			}
		}
		if t.key && slices.Contains(t.alternatives(), empty) {
			stories.Empty = append(stories.Empty, life(t, empty))
		}
	}
	alone := &Event{Title: n.arrives.Title, Scene: n.arrives.Scene.Alone()}
	for _, column := range n.keyColumns {
		gone := n.event(column + " is NULL in the target and another key arrives")
		gone.Alteration = &Alteration{Column: column, Value: value.Null}
		stories.Stored[column] = Story{alone, gone}
	}
	return stories
}
