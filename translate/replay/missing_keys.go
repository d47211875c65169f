package replay

import (
	"errors"
	"maps"
	"slices"
	"time"

	"scd2hive/translate/program"
	"scd2hive/translate/replay/interp"
	"scd2hive/translate/replay/scenario"
	"scd2hive/translate/replay/value"
	"scd2hive/translate/scd2/mapping"
)

// keyTrial finds out where the job and the template treat a NULL or empty key alike.
type keyTrial struct {
	*replay
	diff  diff
	known mapping.MissingKeys
}

// telling is the outcome of one story.
type telling struct {
	// missing are the key columns that were NULL or empty in the source.
	missing []string
	// versioned says that a version was opened alike on both sides.
	versioned, differs bool
}

func (r *replay) missingKeys(d *diff) mapping.MissingKeys {
	k, stories := &keyTrial{replay: r, diff: *d}, d.plan.Keys
	k.tryNulls(stories)
	for _, story := range stories.Empty {
		if told := k.tell(story, mapping.MissingKeys{}); told.differs {
			k.known.EmptyDiffers = append(k.known.EmptyDiffers, told.missing...)
		}
	}
	for _, key := range r.job.Mappings[0].Keys {
		switch story := stories.Stored[key.Column]; {
		case k.takesNoNull(key.Column) || !k.tell(story, mapping.MissingKeys{}).differs:
		case k.tell(story, mapping.MissingKeys{NullStays: []string{key.Column}}).differs:
			k.known.StoredNullDiffers = append(k.known.StoredNullDiffers, key.Column)
		default:
			k.known.NullStays = append(k.known.NullStays, key.Column)
		}
	}
	return k.known
}

func (k *keyTrial) tryNulls(stories scenario.KeyStories) {
	var alike, unlike []string
	for _, story := range stories.Null {
		if told := k.tell(story, mapping.MissingKeys{}); told.differs {
			unlike = append(unlike, told.missing...)
		} else if told.versioned {
			alike = append(alike, told.missing...)
		}
	}
	k.known.StandIns = map[string]*program.Literal{}
	for _, story := range stories.StandIns {
		told := k.tell(story.Story, mapping.MissingKeys{})
		if !told.differs || len(told.missing) == 0 {
			continue
		}
		column, standIn := told.missing[0], literalOf(story.Value)
		if len(told.missing) > 1 || k.tell(story.Story, mapping.MissingKeys{StandIns: map[string]*program.Literal{column: standIn}}).differs {
			unlike = append(unlike, told.missing...)
		} else {
			k.known.StandIns[column] = standIn
		}
	}
	k.known.NullMatches = slices.DeleteFunc(alike, func(column string) bool { return k.takesNoNull(column) || slices.Contains(unlike, column) })
	maps.DeleteFunc(k.known.StandIns, func(column string, _ *program.Literal) bool { return !slices.Contains(k.known.NullMatches, column) })
}

func literalOf(v value.Value) *program.Literal {
	switch {
	case v.IsText():
		return program.Text(v.Text())
	case v.IsTemporal():
		return &program.Literal{Kind: program.DateLiteral, Text: v.Time().Format(time.DateTime)}
	}
	return &program.Literal{Kind: program.NumberLiteral, Text: v.String()}
}

func (k *keyTrial) takesNoNull(column string) bool {
	definition, _ := k.target.Column(column)
	return definition.NotNull
}

// tell plays a story against a template that heeds what is supposed, and stops at no key.
func (k *keyTrial) tell(story scenario.Story, supposed mapping.MissingKeys) telling {
	d := k.diff
	d.ours, d.versioned = newTemplate(k.job.Mappings[0].Heeding(supposed), k.job.Table), nil
	d.ours.missingKeys = map[string]bool{}
	at := &state{}
	for _, event := range story {
		if at = d.play(at, event); at == nil || at.cell != nil {
			break
		}
	}
	// A story that could not be played to its end may differ, so that the load stops on such a key.
	differs := at != nil && at.cell != nil || errors.Is(d.broken, interp.ErrTooMuchWork)
	return telling{missing: slices.Sorted(maps.Keys(d.ours.missingKeys)), versioned: d.versioned != nil, differs: differs}
}
