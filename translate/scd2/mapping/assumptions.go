package mapping

import "scd2hive/translate/program"

// The aliases of the source, the target and the key list in the queries of these stops.
const (
	arriving = "arriving"
	stored   = "stored"
	listed   = "listed"
)

// AdvanceStop returns the stop for Validity.MustAdvance, or nil. Its query is like those of Stops.
func (m *Mapping) AdvanceStop() *program.Stop {
	if !m.Validity.MustAdvance || m.Validity.From == "" {
		return nil
	}
	return &program.Stop{
		Rows:    m.standingStill(),
		Problem: "a changed row does not start later than its current version, which the job cannot load; to correct a night, run it again with its own run_ts",
	}
}

// ListStop returns the stop for Deletes.ListsLoaded, or nil. Its query is like those of Stops.
func (m *Mapping) ListStop() *program.Stop {
	if !m.Deletes.ListsLoaded || m.Deletes.Policy == Ignore || m.Deletes.Absence != GoneIfUnlisted || m.Deletes.KeyList == nil {
		return nil
	}
	return &program.Stop{
		Rows:    m.unlisted(),
		Problem: "a key is in the source, but not in the list of the keys that exist; the job would load it and delete it at once",
	}
}

// standingStill selects the keys whose new version would not start after the current one.
func (m *Mapping) standingStill() *program.Select {
	var on, changed program.Expr
	for _, key := range m.Keys {
		on = program.AllOf(on, program.Apply(program.Equal, key.Source, key.Target))
	}
	for _, comparison := range m.Comparisons {
		changed = program.AnyOf(changed, comparison.Test)
	}
	if m.EveryRow {
		changed = nil
	}
	from := m.Column(m.Validity.From)
	start := Value(m.NewVersion, from.Name)
	if program.Converts(program.TypeOf(start), from.Type) {
		start = &program.Cast{Value: start, To: from.Type}
	}
	notLater := program.Apply(program.LessOrEqual, start, &program.Column{Table: Old, Name: from.Name, Type: from.Type})
	rows := m.arrivingKeys(program.AllOf(m.Current, m.ChangeOnlyIf, changed, notLater))
	rows.From = &program.Join{Left: rows.From, Right: &program.Scan{Table: m.Target, Alias: stored}, On: outOfSlot(on)}
	return rows
}

// unlisted selects the source's keys that the key list lacks.
func (m *Mapping) unlisted() *program.Select {
	list := &program.Select{Items: []program.Item{{Name: "one", Value: program.Int(1)}}, From: &program.Derived{Query: m.Deletes.KeyList, Alias: listed}}
	for i, item := range m.Deletes.KeyList.Items[:min(len(m.Keys), len(m.Deletes.KeyList.Items))] {
		key := &program.Column{Table: listed, Name: item.Name, Type: program.TypeOf(item.Value)}
		list.Where = program.AllOf(list.Where, program.Apply(program.Equal, key, outOfSlot(m.Keys[i].Source)))
	}
	rows := m.arrivingKeys(nil)
	rows.Where = program.AllOf(rows.Where, program.Apply(program.Not, &program.Subquery{Kind: program.ExistsSubquery, Query: list}))
	return rows
}

// arrivingKeys selects the keys of the source rows that are no deletions, and for which a slot holds.
func (m *Mapping) arrivingKeys(slot program.Expr) *program.Select {
	if m.Deletes.Marked != nil {
		slot = program.AllOf(slot, program.Apply(program.NotTrue, m.Deletes.Marked))
	}
	rows := &program.Select{From: &program.Derived{Query: m.Source, Alias: arriving}, Where: outOfSlot(slot)}
	for _, key := range m.Keys {
		rows.Items = append(rows.Items, program.Item{Name: key.Column, Value: outOfSlot(key.Source)})
	}
	return rows
}

func outOfSlot(e program.Expr) program.Expr {
	return (&program.Rewriter{OnExpr: func(e program.Expr) program.Expr {
		if column, ok := e.(*program.Column); ok {
			return &program.Column{Table: map[string]string{New: arriving, Old: stored}[column.Table], Name: column.Name, Type: column.Type}
		}
		return e
	}}).Expr(e)
}
