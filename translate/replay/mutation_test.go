package replay_test

import (
	"fmt"
	"slices"
	"testing"

	"scd2hive/translate/program"
	"scd2hive/translate/replay"
	"scd2hive/translate/sampletest"
	"scd2hive/translate/scd2/mapping"
)

// A mutant that survives is logged, to be explained: it may change nothing, as a redundant filter does not.
func TestBrokenMappingsAreCaught(t *testing.T) {
	var total, caught int
	eachSampleLoad(t, func(t *testing.T, _ sampletest.Sample, in replay.Input) {
		for _, broken := range mutantsOf(in.Recognised) {
			in.Recognised = broken.Mapping
			total++
			if result := replay.Run(in); result.Verdict == replay.Differs {
				caught++
			} else {
				t.Logf("%s: %s %s", broken.name, result.Verdict, result.Reason)
			}
		}
	})
	t.Logf("%d of %d mutants differ", caught, total)
	if caught*100 < total*99 {
		t.Error("more than one in a hundred survives")
	}
}

type mutant struct {
	*mapping.Mapping
	name string
}

type mutator struct {
	original *mapping.Mapping
	mutants  []mutant
}

func (u *mutator) add(change func(*mapping.Mapping), format string, args ...any) {
	m := *u.original
	change(&m)
	u.mutants = append(u.mutants, mutant{&m, fmt.Sprintf(format, args...)})
}

func without[T any](list []T, i int) []T { return slices.Delete(slices.Clone(list), i, i+1) }

func mutantsOf(m *mapping.Mapping) []mutant {
	u := &mutator{original: m}
	u.keysAndTests()
	u.filters()
	u.values()
	u.overwrites()
	u.deletes()
	return u.mutants
}

func (u *mutator) keysAndTests() {
	m := u.original
	for i, key := range m.Keys {
		u.add(func(m *mapping.Mapping) {
			if m.Keys = without(m.Keys, i); m.Deletes.KeyList != nil {
				list := *m.Deletes.KeyList
				list.Items, m.Deletes.KeyList = without(list.Items, i), &list
			}
		}, "key %s dropped", key.Column)
	}
	for i, comparison := range m.Comparisons {
		u.add(func(m *mapping.Mapping) { m.Comparisons = without(m.Comparisons, i) }, "comparison of %v dropped", comparison.Columns)
	}
	for _, column := range m.Columns {
		fresh, old := mapping.Value(m.NewVersion, column.Name), &program.Column{Table: mapping.Old, Name: column.Name, Type: column.Type}
		if _, fed := fresh.(*program.Column); !fed {
			continue
		}
		if column.Role == mapping.Carried && !m.EveryRow && fresh.(*program.Column).Table == mapping.New || column.Role == mapping.Overwritten {
			tracked := mapping.Comparison{Test: program.Differs(mapping.Value(m.NewKey, column.Name), old)}
			u.add(func(m *mapping.Mapping) { m.Comparisons = append(slices.Clip(m.Comparisons), tracked) }, "%s tracked", column.Name)
		}
		if column.Role == mapping.Tracked && m.Deletes.KeyList == nil {
			key := mapping.Key{Column: column.Name, Source: fresh, Target: old}
			u.add(func(m *mapping.Mapping) { m.Keys = append(slices.Clip(m.Keys), key) }, "%s made a key", column.Name)
		}
	}
	u.add(func(m *mapping.Mapping) { m.EveryRow = !m.EveryRow }, "every row toggled")
	u.add(func(m *mapping.Mapping) { m.Current = program.Apply(program.NotTrue, m.Current) }, "current test inverted")
	if m.ChangeOnlyIf != nil {
		u.add(func(m *mapping.Mapping) { m.ChangeOnlyIf = nil }, "change condition dropped")
	}
}

// filters drops each conjunct of each WHERE in the source, and each side of a union.
func (u *mutator) filters() {
	for n := 0; ; n++ {
		e := &queryEditor{skip: n}
		source := e.query(u.original.Source).(*program.Select)
		if e.did == "" {
			return
		}
		u.add(func(m *mapping.Mapping) { m.Source = source }, "%s dropped", e.did)
	}
}

// queryEditor makes the one edit that comes after skip others.
type queryEditor struct {
	skip int
	did  string
}

func (e *queryEditor) now(what string) bool {
	if e.skip--; e.skip == -1 {
		e.did = what
	}
	return e.skip == -1
}

func (e *queryEditor) query(query program.Query) program.Query {
	if set, ok := query.(*program.SetOp); ok {
		if e.now(fmt.Sprint("branch ", program.FormatQuery(set.Right))) {
			return set.Left
		}
		return &program.SetOp{Kind: set.Kind, Left: e.query(set.Left), Right: e.query(set.Right)}
	}
	block := *query.(*program.Select)
	block.From, block.Where = e.relation(block.From), e.condition(block.Where)
	return &block
}

func (e *queryEditor) condition(condition program.Expr) program.Expr {
	return program.AllOf(slices.DeleteFunc(program.Conjuncts(condition), func(c program.Expr) bool { return e.now("filter " + program.Format(c)) })...)
}

func (e *queryEditor) relation(relation program.Relation) program.Relation {
	switch r := relation.(type) {
	case *program.Derived:
		return &program.Derived{Query: e.query(r.Query), Alias: r.Alias}
	case *program.Join:
		join := *r
		join.Left, join.Right, join.On = e.relation(r.Left), e.relation(r.Right), e.condition(r.On)
		if r.Kind == program.LeftJoin && e.now("outer side of the join on "+program.Format(r.On)) {
			join.Kind = program.InnerJoin
		}
		return &join
	}
	return relation
}

// values breaks each assignment of each list.
func (u *mutator) values() {
	lists := []struct {
		name string
		of   func(*mapping.Mapping) *[]program.Assignment
	}{
		{"new key", func(m *mapping.Mapping) *[]program.Assignment { return &m.NewKey }},
		{"new version", func(m *mapping.Mapping) *[]program.Assignment { return &m.NewVersion }},
		{"closed row", func(m *mapping.Mapping) *[]program.Assignment { return &m.Close }},
		{"deleted row", func(m *mapping.Mapping) *[]program.Assignment { return &m.Deletes.Close }},
		{"tombstone", func(m *mapping.Mapping) *[]program.Assignment { return &m.Deletes.Tombstone }},
	}
	for _, list := range lists {
		for i, assignment := range *list.of(u.original) {
			for _, wrong := range u.wrongValues(assignment, list.name == "new version") {
				u.add(func(m *mapping.Mapping) {
					*list.of(m) = slices.Clone(*list.of(m))
					(*list.of(m))[i].Value = wrong.value
				}, "%s of a %s %s", assignment.Column, list.name, wrong.name)
			}
		}
	}
}

type wrongValue struct {
	name  string
	value program.Expr
}

func (u *mutator) wrongValues(a program.Assignment, versions bool) []wrongValue {
	column, flag := u.original.Column(a.Column), u.original.Flag
	old := &program.Column{Table: mapping.Old, Name: a.Column, Type: column.Type}
	switch {
	case program.IsNullLiteral(a.Value), column.Role == mapping.Audit:
		return nil
	case column.Role == mapping.ValidFrom, column.Role == mapping.ValidTo, column.Role == mapping.Counter:
		return []wrongValue{{"off by one", program.Apply(program.Subtract, a.Value, program.Int(1))}}
	case column.Role == mapping.CurrentFlag && program.Format(a.Value) == program.Format(flag.Current):
		return []wrongValue{{"swapped", flag.Closed}}
	case column.Role == mapping.CurrentFlag:
		return []wrongValue{{"swapped", flag.Current}}
	case column.Role == mapping.Generated && versions && program.Format(a.Value) == program.Format(old):
		return []wrongValue{{"renewed", &program.NextValue{Sequence: "other"}}}
	case column.Role == mapping.Generated && versions:
		return []wrongValue{{"kept", old}}
	case column.Role == mapping.Generated:
		return nil
	case column.Role == mapping.Tracked && versions:
		return []wrongValue{{"kept", old}, {"emptied", program.Null()}}
	}
	return []wrongValue{{"emptied", program.Null()}}
}

func (u *mutator) overwrites() {
	for i, o := range u.original.Overwrites {
		u.add(func(m *mapping.Mapping) { m.Overwrites = without(m.Overwrites, i) }, "overwrite of %s dropped", o.Set[0].Column)
		u.add(func(m *mapping.Mapping) {
			m.Overwrites = slices.Clone(m.Overwrites)
			if m.Overwrites[i].Scope = mapping.CurrentRow; o.Scope == mapping.CurrentRow {
				m.Overwrites[i].Scope = mapping.AllVersions
			}
		}, "overwrite of %s in another scope", o.Set[0].Column)
		u.add(func(m *mapping.Mapping) {
			m.Overwrites = slices.Clone(m.Overwrites)
			m.Overwrites[i].UnlessVersioned = !o.UnlessVersioned
		}, "overwrite of %s toggled for a closed row", o.Set[0].Column)
	}
}

func (u *mutator) deletes() {
	deletes := u.original.Deletes
	if deletes.Policy == mapping.Ignore {
		u.add(func(m *mapping.Mapping) {
			m.Deletes = mapping.Deletes{Policy: mapping.CloseRow, Absence: mapping.Gone, Close: m.Close, Marked: deletes.Marked}
		}, "deletes closed")
		return
	}
	u.add(func(m *mapping.Mapping) { m.Deletes.Policy = mapping.Ignore }, "deletes ignored")
	if deletes.Policy == mapping.Tombstone {
		u.add(func(m *mapping.Mapping) { m.Deletes.Policy = mapping.CloseRow }, "tombstones left out")
	}
	if deletes.Absence != mapping.Gone {
		u.add(func(m *mapping.Mapping) { m.Deletes.Absence, m.Deletes.KeyList = mapping.Gone, nil }, "absence taken for deletion")
	}
	if deletes.Marked != nil {
		u.add(func(m *mapping.Mapping) { m.Deletes.Marked = nil }, "deletion mark dropped")
	}
	if deletes.OnlyIf != nil {
		u.add(func(m *mapping.Mapping) { m.Deletes.OnlyIf = nil }, "delete condition dropped")
	}
}
