package derive

import (
	"maps"
	"slices"
	"strings"

	"scd2hive/translate/finding"
	"scd2hive/translate/program"
	"scd2hive/translate/scd2/logic"
	"scd2hive/translate/scd2/term"
)

// change is the test for a changed row, taken apart.
type change struct {
	comparisons []comparison
	everyRow    bool
	onlyIf      []*term.Term
	// quiet are values of the compared variables for which nothing has changed.
	quiet logic.Values
}

func (c change) none() bool { return len(c.comparisons) == 0 && !c.everyRow }

type comparison struct {
	columns []string
	test    *term.Term
	step    *program.Header
}

// group is the variables that are about one column of the current row, or about several that are tested as one.
type group struct {
	columns []*term.Term
	atoms   []*term.Atom
}

func (g *group) has(v logic.Var) bool {
	return slices.ContainsFunc(g.atoms, func(atom *term.Atom) bool { return atom.Var == v })
}

// mixed returns the group's first comparison of the current row with the source.
func (g *group) mixed() *term.Atom {
	if i := slices.IndexFunc(g.atoms, func(atom *term.Atom) bool { return atom.Reads()&term.Source != 0 && atom.Reads()&term.Current != 0 }); i >= 0 {
		return g.atoms[i]
	}
	return nil
}

func (g *group) names() []string {
	names := make([]string, len(g.columns))
	for i, column := range g.columns {
		names[i] = column.Column()
	}
	return names
}

// groupsOf sorts a formula's variables by column. A test for NULL goes with the column that its value is compared to.
func (d *deriver) groupsOf(f logic.Formula) (groups []*group, owner map[logic.Var]*group) {
	atoms := d.Atoms(f)
	byTerm := map[*term.Term]*group{}
	owner = map[logic.Var]*group{}
	for _, atom := range atoms {
		columns := d.Test(atom).Leaves(term.Current)
		if len(columns) == 0 {
			continue
		}
		g := byTerm[columns[0]]
		if g == nil {
			g = &group{}
			groups = append(groups, g)
		}
		for _, column := range columns {
			if other := byTerm[column]; other == nil {
				g.columns, byTerm[column] = append(g.columns, column), g
			} else if other != g {
				g.columns, g.atoms = append(g.columns, other.columns...), append(g.atoms, other.atoms...)
				for _, moved := range other.columns {
					byTerm[moved] = g
				}
				groups = slices.DeleteFunc(groups, func(each *group) bool { return each == other })
			}
		}
		g.atoms = append(g.atoms, atom)
	}
	for _, g := range groups {
		for _, atom := range g.atoms {
			owner[atom.Var] = g
			d.Test(atom).Any(func(t *term.Term) bool {
				if t.Pure() && t.Reads&term.Source != 0 && byTerm[t] == nil {
					byTerm[t] = g
				}
				return false
			})
		}
	}
	for _, atom := range atoms {
		if g := byTerm[atom.X]; g != nil && atom.Kind == term.Null && owner[atom.Var] == nil {
			g.atoms, owner[atom.Var] = append(g.atoms, atom), g
		}
	}
	slices.SortFunc(groups, func(x, y *group) int { return d.Index[x.columns[0].Column()] - d.Index[y.columns[0].Column()] })
	return groups, owner
}

// alone returns what f comes to for each group, with the others quiet.
func (d *deriver) alone(f logic.Formula, groups []*group, quiet func(logic.Var) bool) []logic.Formula {
	sets := make([][]logic.Var, len(groups))
	for i, g := range groups {
		for _, atom := range g.atoms {
			sets[i] = append(sets[i], atom.Var)
		}
		slices.Sort(sets[i])
	}
	return d.Alone(f, sets, quiet)
}

// quietly is a variable's value where both sides are present and equal.
func (d *deriver) quietly(v logic.Var) bool { return d.Atom(v).Kind == term.Equal }

// findComparisons takes the test for a change apart into one test for each column.
func (d *deriver) findComparisons() {
	if d.changed == logic.False {
		return
	}
	f := d.Simplify(d.changed, d.filter)
	groups, owner := d.groupsOf(f)
	for _, g := range groups {
		if g.mixed() == nil {
			d.refuseAtom(g.atoms[0], "whether a row has changed")
			return
		}
	}
	if d.comparesEach(groups) {
		return
	}
	owned := func(v logic.Var) bool { return owner[v] != nil }
	gate := d.Exists(f, owned)
	forced := d.Not(d.Exists(d.Not(f), owned))
	if gate != logic.True {
		d.change.onlyIf = append(d.change.onlyIf, d.Spell(gate))
	}
	open := d.Without(d.And(d.filter, gate), forced)
	if open == logic.False {
		d.change.everyRow = true
		return
	}
	if forced != logic.False {
		d.change.comparisons = append(d.change.comparisons, comparison{test: d.Spell(d.Simplify(forced, gate))})
	}
	loose := d.Example(open, d.quietly)
	maps.DeleteFunc(loose, func(v logic.Var, _ bool) bool { return owned(v) })
	core := d.GivenBy(f, func(v logic.Var) (bool, bool) { return loose[v], !owned(v) })
	if !d.SameWithin(open, f, core) {
		d.change.comparisons = append(d.change.comparisons, d.whole(groups, d.Simplify(f, open)))
		return
	}
	d.split(core, groups, owner)
}

// comparesEach settles the plain case of one NULL-safe test for each column. Taking the test apart by its variables
// fails there if two columns are worked out from one value of the source.
func (d *deriver) comparesEach(groups []*group) bool {
	var comparisons []comparison
	var differences []logic.Formula
	for _, g := range groups {
		atom := g.mixed()
		if atom.Kind != term.Equal {
			return false
		}
		differences = append(differences, d.Truth(d.Differs(atom.X, atom.Y)).True)
		comparisons = append(comparisons, comparison{g.names(), d.Differs(atom.X, atom.Y), atom.Step})
	}
	support := d.Support(d.changed)
	shared := slices.ContainsFunc(groups, func(g *group) bool {
		return slices.ContainsFunc(d.Atoms(d.IsNull(g.mixed().X)), func(atom *term.Atom) bool {
			_, matters := slices.BinarySearch(support, atom.Var)
			return matters && !g.has(atom.Var)
		})
	})
	if !shared {
		return false
	}
	some := d.Or(differences...)
	if !d.SameWithin(d.filter, some, d.changed) {
		return false
	}
	d.change.comparisons, d.change.quiet = comparisons, d.Example(d.Not(some), d.quietly)
	return true
}

func (d *deriver) whole(groups []*group, f logic.Formula) comparison {
	all := comparison{test: d.Spell(f), step: groups[0].mixed().Step}
	for _, g := range groups {
		all.columns = append(all.columns, g.names()...)
	}
	return all
}

// split writes f as an OR of one test for each group, if it is one.
func (d *deriver) split(f logic.Formula, groups []*group, owner map[logic.Var]*group) {
	quiet := d.Example(d.Not(f), d.quietly)
	for v := range owner {
		if _, fixed := quiet[v]; !fixed {
			quiet[v] = d.quietly(v)
		}
	}
	d.change.quiet = quiet
	tests := d.alone(f, groups, func(v logic.Var) bool { return quiet[v] })
	switch {
	case d.SameWithin(d.filter, f, d.Or(tests...)):
		for i, g := range groups {
			d.change.comparisons = append(d.change.comparisons, comparison{g.names(), d.spellTest(g, tests[i]), g.mixed().Step})
		}
	case d.splitGate(f, groups, owner):
	case slices.Contains(tests, logic.False):
		d.mendAnd(f, groups, tests)
	default:
		d.change.comparisons = append(d.change.comparisons, d.whole(groups, f))
	}
}

// splitGate takes out a test that every change must pass and that is not itself for a difference, such as "newer".
func (d *deriver) splitGate(f logic.Formula, groups []*group, owner map[logic.Var]*group) bool {
	for i, g := range groups {
		gate := d.Exists(f, func(v logic.Var) bool { return owner[v] != g })
		ordering := slices.ContainsFunc(d.Atoms(gate), func(atom *term.Atom) bool { return atom.Kind == term.Less })
		if gate == logic.True || !ordering || len(groups) == 1 {
			continue
		}
		rest := d.Exists(f, g.has)
		if d.And(gate, rest) == f {
			d.change.onlyIf = append(d.change.onlyIf, d.Spell(gate))
			others := maps.Clone(owner)
			maps.DeleteFunc(others, func(_ logic.Var, of *group) bool { return of == g })
			d.split(rest, slices.Delete(slices.Clone(groups), i, i+1), others)
			return true
		}
	}
	return false
}

// mendAnd handles columns that cannot open a version alone.
func (d *deriver) mendAnd(f logic.Formula, groups []*group, tests []logic.Formula) {
	var joined []string
	for i, g := range groups {
		atom := g.mixed()
		if tests[i] == logic.False {
			needsEqual := atom.Kind == term.Equal && d.Implies(d.Given(f, logic.Values{atom.Var: false}), d.Given(f, logic.Values{atom.Var: true}))
			if atom.Kind != term.Equal || needsEqual {
				d.refuseAtom(atom, "whether a row has changed")
				return
			}
			joined, tests[i] = append(joined, g.names()...), d.Truth(d.Differs(atom.X, atom.Y)).True
		}
		d.change.comparisons = append(d.change.comparisons, comparison{g.names(), d.spellTest(g, tests[i]), atom.Step})
	}
	d.note(finding.AndForOr, groups[0].mixed().Step, "a change to just one of "+strings.Join(joined, ", ")+" opens no version", joined...)
}

func (d *deriver) spellTest(g *group, f logic.Formula) *term.Term {
	if atom := g.mixed(); atom.Kind == term.Equal {
		plain := d.Apply(program.NotEqual, atom.X, atom.Y)
		for _, test := range []*term.Term{d.Differs(atom.X, atom.Y), plain} {
			if d.Truth(plain).True == f {
				return plain
			} else if d.SameWithin(d.filter, d.Truth(test).True, f) {
				return test
			}
		}
	}
	return d.Spell(f)
}

// nullBlind reports whether a test misses a stored NULL turning into a value, or the reverse.
func (d *deriver) nullBlind(test *term.Term) bool {
	f := d.Truth(test).True
	return slices.ContainsFunc(d.Atoms(f), func(atom *term.Atom) bool {
		if atom.Kind != term.Equal || atom.Y.Reads&term.Current == 0 || atom.X.Reads&term.Source == 0 {
			return false
		}
		newNull, oldNull := d.IsNull(atom.X), d.IsNull(atom.Y)
		misses := func(change logic.Formula) bool { return d.Overlap(change, d.filter) && !d.Overlap(f, change) }
		if d.Given(oldNull, d.granted) == logic.False && d.DeclaredNotNull(atom.X.Core()) {
			return false
		}
		return oldNull != logic.False && hashIn(d.expanded(atom.X)) == nil && !slices.Contains(d.unseenHashes, atom.Y.Column()) && (misses(d.Without(oldNull, newNull)) || misses(d.Without(newNull, oldNull)))
	})
}
