package replay

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"scd2hive/translate/replay/interp"
	"scd2hive/translate/replay/scenario"
)

const untilSecondRun = 6 * time.Hour

// diff tells stories to two sides.
type diff struct {
	plan     *scenario.Plan
	legacy   side
	ours     *template
	comparer *comparer
	// versioned is the first night that closed a row and opened another, alike on both sides.
	versioned *state
	// broken is why a story was last broken off, and obstacle why the first and plainest one was.
	broken, obstacle error
	// needsLaterStarts says that a start which did not advance has made the job corrupt its table. For a job that
	// copes with such starts, stopping at them is a difference.
	needsLaterStarts bool
}

// state is both tables after some nights.
type state struct {
	previous *state
	event    *scenario.Event
	night    *scenario.Night
	// number counts the runs so far, and days the days on which they were.
	number, days int
	legacy, ours []interp.Row
	// before is the target as the event's alteration left it.
	before []interp.Row
	// cell is where the tables differ, if they do.
	cell *Cell
	// next remembers the states that follow; nil stands for a night that proves nothing.
	next map[*scenario.Event]*state
}

// first tells all stories a night at a time, so that the first difference is one of the shortest.
func (d *diff) first(stories []scenario.Story) (*Example, error) {
	states := slices.Repeat([]*state{{}}, len(stories))
	for night, going := 0, true; going; night++ {
		going = false
		for i, story := range stories {
			if states[i] == nil || night >= len(story) {
				continue
			}
			going, states[i] = true, d.advance(states[i], story[night])
			if states[i] != nil && states[i].cell != nil {
				return d.example(d.smallest(states[i], story[:night+1])), nil
			}
			if errors.Is(d.broken, interp.ErrTooMuchWork) {
				return nil, d.broken
			}
			if i == 0 && states[i] == nil {
				d.obstacle = d.broken
			}
		}
	}
	return nil, nil
}

func (d *diff) advance(from *state, event *scenario.Event) *state {
	to, known := from.next[event]
	if !known {
		if to = d.play(from, event); from.next == nil {
			from.next = map[*scenario.Event]*state{}
		}
		from.next[event] = to
	}
	return to
}

func (d *diff) play(from *state, event *scenario.Event) *state {
	to := &state{previous: from, event: event, number: from.number + 1, days: from.days + 1}
	if event.Again {
		to.days = from.days
	}
	if to.night = d.plan.Night(event.Scene, cmp.Or(event.Night, to.days-1)); event.Again {
		to.night.Clock = from.night.Clock.Add(untilSecondRun)
	}
	to.before = d.altered(from.legacy, event.Alteration)
	legacy, ours := d.legacy.run(to.night, to.before), d.ours.run(to.night, d.altered(from.ours, event.Alteration))
	if event.Repeats && len(legacy.rows) < len(ours.rows) && legacy.departure == nil && errors.Is(ours.departure, errDuplicateKeys) {
		// The job picks one of the rows, and we would stop.
		ours.departure = nil
	}
	if err := cmp.Or(legacy.err, ours.err, legacy.departure, ours.departure); err != nil {
		d.broken = err
		return nil
	}
	if ours.standsStill && (d.needsLaterStarts || d.ours.hasTwoCurrent(legacy.rows)) {
		d.needsLaterStarts = true
		return nil
	}
	to.legacy, to.ours = d.comparer.sorted(legacy.rows), d.comparer.sorted(ours.rows)
	to.cell = d.comparer.difference(to.legacy, to.ours)
	if to.cell != nil && ours.emptySource && slices.EqualFunc(to.legacy, to.before, interp.SameRow) {
		// The job guards against an empty source, and so does the template.
		return nil
	}
	if d.versioned == nil && ours.versioned && to.cell == nil {
		d.versioned = to
	}
	return to
}

func (d *diff) altered(rows []interp.Row, alteration *scenario.Alteration) []interp.Row {
	if alteration == nil {
		return rows
	}
	altered := make([]interp.Row, len(rows))
	for i, row := range rows {
		altered[i] = slices.Clone(row)
		for at, column := range d.comparer.table.Columns {
			if column.Name == alteration.Column {
				// A value that the column cannot hold leaves it NULL.
				altered[i][at], _ = alteration.Value.As(column.Type)
			}
		}
	}
	return altered
}

// smallest tells a story again without the other keys, and returns that telling if it ends in the same difference.
func (d *diff) smallest(full *state, story scenario.Story) *state {
	at := &state{}
	for _, event := range story {
		alone := *event
		alone.Scene = event.Scene.Alone()
		if at = d.play(at, &alone); at == nil || at.cell != nil && at.number < len(story) {
			return full
		}
	}
	if at.cell == nil || at.cell.Column != full.cell.Column {
		return full
	}
	return at
}

func (d *diff) example(last *state) *Example {
	e := &Example{Legacy: d.comparer.show(last.legacy), Ours: d.comparer.show(last.ours), Cell: *cmp.Or(last.cell, &noCell)}
	var titles []string
	for s := last; s.previous != nil && e.Before == nil; s = s.previous {
		titles, e.Days = append(titles, s.event.Title), append(e.Days, showNight(s.night))
		if s.event.Alteration != nil {
			before := d.comparer.show(s.before)
			e.Before = &before
		}
	}
	slices.Reverse(titles)
	slices.Reverse(e.Days)
	e.Story, e.Difference = strings.Join(titles, ", then "), e.describeCell()
	return e
}

func (e *Example) describeCell() string {
	if e.Cell == noCell {
		return "both tables have the same " + countRows(e.Ours)
	}
	column := slices.Index(e.Legacy.Columns, e.Cell.Column)
	if column < 0 {
		return fmt.Sprintf("the job's table has %s and ours %s", countRows(e.Legacy), countRows(e.Ours))
	}
	return fmt.Sprintf("%s is %s in the job's table and %s in ours", e.Cell.Column, e.Legacy.Rows[e.Cell.LegacyRow][column], e.Ours.Rows[e.Cell.OurRow][column])
}

func countRows(rows Rows) string {
	if len(rows.Rows) == 1 {
		return "1 row"
	}
	return fmt.Sprintf("%d rows", len(rows.Rows))
}

func showNight(night *scenario.Night) Day {
	day := Day{Clock: night.Clock.Format(time.DateTime), Sources: []Rows{}}
	for _, param := range night.Params {
		day.Params = append(day.Params, param.Name+" = "+param.Value.String())
	}
	for _, table := range night.Tables {
		day.Sources = append(day.Sources, show(table.Definition, table.Read, table.Rows))
	}
	return day
}
