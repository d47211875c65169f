package derive

import (
	"slices"
	"strings"

	"scd2hive/translate/finding"
	"scd2hive/translate/scd2/logic"
	"scd2hive/translate/scd2/term"
	"scd2hive/translate/scd2/trace"
)

// checkOtherKeys proves that a change of our key does not reach another key's row, as it does when a statement
// forgets the key, or finds rows by their start alone.
func (d *deriver) checkOtherKeys() {
	everything := situation{deriver: d, usual: true, otherKeys: true}
	for _, otherKey := range d.OtherKeys {
		touched := d.Without(d.Var(otherKey.Exists), everything.given(otherKey.When))
		for i := range d.Table.Columns {
			touched = d.Or(touched, everything.differs(otherKey, i))
		}
		touched = d.GivenBy(touched, func(v logic.Var) (bool, bool) { return false, d.sharesIdentifier(d.Atom(v)) })
		if slices.Contains(d.Support(touched), d.Current.Exists) {
			step := everything.writer(touched, func(write trace.Write) bool { return write.Row == otherKey.Row })
			d.note(finding.NoKey, step, "this statement does not match rows by "+strings.Join(d.Keys, ", ")+", so one key's change reaches another key's row")
			return
		}
	}
}

// sharesIdentifier reports whether the atom equates two keys' rows by a column that is taken to tell rows apart:
// any but the start and the attributes that are compared.
func (d *deriver) sharesIdentifier(atom *term.Atom) bool {
	if atom.Kind != term.Equal || atom.Y == nil || atom.X.OtherKey == atom.Y.OtherKey || atom.X.Reads == 0 || atom.Y.Reads == 0 {
		return false
	}
	return slices.ContainsFunc(d.Test(atom).Leaves(term.Current), func(leaf *term.Term) bool {
		column := leaf.Column()
		_, isHash := d.hashes[column]
		return leaf.OtherKey != 0 && column != d.From && (!d.tracked(column) || isHash || slices.Contains(d.unseenHashes, column))
	})
}
