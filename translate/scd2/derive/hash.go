package derive

import (
	"slices"
	"strings"

	"scd2hive/translate/finding"
	"scd2hive/translate/program"
	"scd2hive/translate/scd2/logic"
	"scd2hive/translate/scd2/term"
)

// expanded returns a source value as an expression over the columns of the tables behind the source.
func (d *deriver) expanded(t *term.Term) program.Expr {
	alias := program.Alias(d.Source.Relation)
	return (&program.Rewriter{OnExpr: func(e program.Expr) program.Expr {
		if column, ok := e.(*program.Column); ok && column.Table == alias {
			if definition := d.Source.Definition(column.Name); definition != nil {
				return definition
			}
		}
		return e
	}}).Expr(t.Expr)
}

func columnsIn(e program.Expr) (columns []string) {
	(&program.Visitor{OnExpr: func(e program.Expr) {
		if column, ok := e.(*program.Column); ok {
			columns = append(columns, program.Format(column))
		}
	}}).Expr(e)
	return columns
}

func hashIn(e program.Expr) (hash *program.Call) {
	program.Contains(e, func(e program.Expr) bool {
		if call, ok := e.(*program.Call); ok && call.Is(program.Digest) {
			hash = call
		}
		return hash != nil
	})
	return hash
}

// namedLikeHash reports whether a column's name suggests a digest. Such a hint never makes a load ready.
func namedLikeHash(name string) bool {
	return slices.ContainsFunc([]string{"hash", "md5", "checksum", "chksum", "crc", "digest"}, func(hint string) bool { return strings.Contains(name, hint) })
}

// replaceHashes names the columns behind each compared hash, and compares them instead if Hive cannot compute it.
func (d *deriver) replaceHashes() {
	var comparisons []comparison
	for _, c := range d.change.comparisons {
		hashed, replacements := d.behindHashes(c.test, c.step)
		switch {
		case len(replacements) > 0:
			comparisons = append(comparisons, replacements...)
		case len(hashed) > 0:
			comparisons = append(comparisons, comparison{hashed, c.test, c.step})
		default:
			comparisons = append(comparisons, c)
		}
	}
	d.change.comparisons = comparisons
	for i, o := range d.overwrites {
		if o.test == nil {
			continue
		}
		if _, replacements := d.behindHashes(o.test, o.steps[0]); len(replacements) > 0 {
			tests := make([]*term.Term, len(replacements))
			for k, replacement := range replacements {
				tests[k] = replacement.test
			}
			d.overwrites[i].test = d.Apply(program.Or, tests...)
		}
	}
}

// behindHashes returns the columns that feed the stored hash which a test compares, and their own comparisons if
// those must take its place.
func (d *deriver) behindHashes(test *term.Term, step *program.Header) (hashed []string, replacements []comparison) {
	stored := test.Leaves(term.Current)
	if len(stored) != 1 {
		return nil, nil
	}
	column := stored[0].Column()
	value := d.of(d.newKey, column)
	hash := hashIn(d.expanded(value))
	if hash == nil {
		return nil, nil
	}
	inputs := columnsIn(hash)
	missing := slices.Clone(inputs)
	for i, other := range d.newKey {
		own := columnsIn(d.expanded(other))
		if len(own) == 0 || hashIn(d.expanded(other)) != nil || slices.ContainsFunc(own, func(c string) bool { return !slices.Contains(inputs, c) }) {
			continue
		}
		missing = slices.DeleteFunc(missing, func(c string) bool { return slices.Contains(own, c) })
		if old := d.Current.Before[i]; old.Reads&term.Settled == 0 {
			hashed = append(hashed, d.name(i))
			replacements = append(replacements, comparison{[]string{d.name(i)}, d.asHashed(value, other, old), step})
		}
	}
	d.hashes[column] = hashed
	if !hash.Is(program.StandIn) {
		return hashed, nil
	}
	message := column + " holds " + hash.Name + ", which Hive cannot reproduce; " + strings.Join(hashed, ", ") + " are compared instead"
	if len(hashed) == 0 {
		message = column + " holds " + hash.Name + ", which Hive cannot reproduce, and the table lacks the hashed columns: the first run opens a version for every key"
	} else if len(missing) > 0 {
		message += ". The table does not store all that is hashed, so a change to " + strings.Join(slices.Compact(missing), ", ") + " is missed"
	}
	d.note(finding.HashNotReproduced, step, message, column)
	return hashed, replacements
}

// asHashed compares a column in the form in which the digest takes it, such as trimmed or in upper case.
func (d *deriver) asHashed(digest, value, old *term.Term) *term.Term {
	var form *term.Term
	digest.Any(func(part *term.Term) bool {
		joins := part.Is(program.Concat, program.StrictConcat) || hashIn(part.Expr) != nil
		if !joins && part != value && d.Substitute(part, value, old).Reads&term.Rows == term.Current {
			form = part
		}
		return form != nil
	})
	if form != nil {
		return d.Differs(form, d.Substitute(form, value, old))
	}
	if column, ok := value.Expr.(*program.Column); ok && column.Type.IsText() {
		value = d.Apply(program.EmptyAsNull, value)
	}
	return d.Differs(value, old)
}

// findHashes returns the compared values that are digests, or seem to be and come from a view which the input lacks.
func (d *deriver) findHashes() (hashes []*term.Term) {
	for _, atom := range d.Atoms(d.updated()) {
		if atom.Kind != term.Equal || atom.OfOtherKey() || atom.X.Reads&term.Source == 0 || atom.Y.Core().Reads&term.Current == 0 {
			continue
		}
		if hashIn(d.expanded(atom.X)) != nil {
			hashes = append(hashes, atom.X.Core())
		}
		column := atom.Y.Core().Column()
		source, ok := d.expanded(atom.X.Core()).(*program.Column)
		if ok && (namedLikeHash(column) || namedLikeHash(source.Name)) && len(d.unseenSources()) > 0 {
			hashes, d.unseenHashes = append(hashes, atom.X.Core()), append(d.unseenHashes, column)
			d.note(finding.HashNotReproduced, atom.Step, column+" comes from "+strings.Join(d.unseenSources(), ", ")+", whose definition is not in the input", column)
			d.Result.Findings[len(d.Result.Findings)-1].Subject = finding.Subject{Kind: finding.Table, Name: strings.Join(d.unseenSources(), ", ")}
		}
	}
	return hashes
}

// updated says when any step updates the current row.
func (d *deriver) updated() (when logic.Formula) {
	for _, write := range d.Writes {
		if write.Row == d.Current.Row {
			when = d.Or(when, write.When)
		}
	}
	return when
}

func (d *deriver) unseenSources() (names []string) {
	(&program.Visitor{OnScan: func(scan *program.Scan) {
		if table := d.Tables(scan.Table); table.Inferred && table.Stands == "" && !slices.Contains(names, scan.Table.String()) {
			names = append(names, scan.Table.String())
		}
	}}).Relation(d.Source.Relation)
	return names
}
