package overwrites

import (
	"fmt"
	"maps"
	"slices"
	"time"

	"scd2hive/translate/program"
	"scd2hive/translate/replay"
	"scd2hive/translate/replay/interp"
)

// example shows a night, and the table that differs or else the one that changed most.
func (r *replayer) example(n *night, j judgement) *replay.Example {
	e := &replay.Example{Story: "the job runs on these rows", Cell: replay.Cell{LegacyRow: -1, OurRow: -1}, Difference: "the tables end alike"}
	if j.legacy.err != nil {
		j.legacy.tables, e.Difference = n.tables, "the job stops ("+j.legacy.err.Error()+") and our script goes on"
	}
	if j.ours.err != nil {
		j.ours.tables, e.Difference = n.tables, "our script stops ("+j.ours.err.Error()+") and the job goes on"
	}
	before, legacy, ours := r.comparer.spelled(n, n.tables), r.comparer.spelled(n, j.legacy.tables), r.comparer.spelled(n, j.ours.tables)
	shown, most := j.table, -1
	for _, def := range r.comparer.tables {
		if changed := len(missing(legacy[def.Name], before[def.Name])); j.table == nil && changed > most {
			shown, most = def, changed
		}
	}
	day := replay.Day{Clock: n.clock.Format(time.DateTime), Sources: []replay.Rows{}}
	for _, name := range slices.Sorted(maps.Keys(n.params)) {
		day.Params = append(day.Params, name+" = "+n.params[name].String())
	}
	for _, t := range r.world.tables {
		if t.def != shown && !t.def.Temporary && t.isRead() {
			day.Sources = append(day.Sources, t.show(n.tables[t.def.Name]))
		}
	}
	if e.Days = []replay.Day{day}; shown == nil {
		return e
	}
	e.Legacy, e.Ours = rowsOf(shown, legacy[shown.Name]), rowsOf(shown, ours[shown.Name])
	if first := rowsOf(shown, before[shown.Name]); len(first.Rows) > 0 {
		e.Before = &first
	}
	if j.table != nil {
		locate(e)
	}
	return e
}

func rowsOf(def *program.Table, rows [][]string) replay.Rows {
	shown := replay.Rows{Table: def.Name.String(), Columns: []string{}, Rows: append([][]string{}, rows...)}
	for _, column := range def.Columns {
		shown.Columns = append(shown.Columns, column.Name)
	}
	return shown
}

// show spells the columns that the job reads.
func (t *table) show(rows []interp.Row) replay.Rows {
	shown := replay.Rows{Table: t.def.Name.String(), Columns: []string{}, Rows: make([][]string, len(rows))}
	for at, column := range t.def.Columns {
		if !t.read[at] {
			continue
		}
		shown.Columns = append(shown.Columns, column.Name)
		for i, row := range rows {
			shown.Rows[i] = append(shown.Rows[i], spell(row[at]))
		}
	}
	return shown
}

// missing returns the positions of the rows that others lacks.
func missing(rows, others [][]string) []int {
	var positions []int
	others = slices.Clone(others)
	for i, row := range rows {
		if at := slices.IndexFunc(others, func(other []string) bool { return slices.Equal(row, other) }); at >= 0 {
			others = slices.Delete(others, at, at+1)
		} else {
			positions = append(positions, i)
		}
	}
	return positions
}

// locate points at the first difference between an example's tables.
func locate(e *replay.Example) {
	onlyLegacy, onlyOurs := missing(e.Legacy.Rows, e.Ours.Rows), missing(e.Ours.Rows, e.Legacy.Rows)
	switch {
	case len(onlyLegacy) > len(onlyOurs):
		e.Cell.LegacyRow, e.Difference = onlyLegacy[0], "the job leaves a row in "+e.Legacy.Table+" that we do not"
	case len(onlyLegacy) < len(onlyOurs):
		e.Cell.OurRow, e.Difference = onlyOurs[0], "we leave a row in "+e.Ours.Table+" that the job does not"
	default:
		e.Cell.LegacyRow, e.Cell.OurRow = onlyLegacy[0], onlyOurs[0]
		legacy, ours := e.Legacy.Rows[onlyLegacy[0]], e.Ours.Rows[onlyOurs[0]]
		for i, column := range slices.Backward(e.Legacy.Columns) {
			if legacy[i] != ours[i] {
				e.Cell.Column, e.Difference = column, fmt.Sprintf("the job leaves %s in %s.%s, and we leave %s", legacy[i], e.Legacy.Table, column, ours[i])
			}
		}
	}
}
