package settings

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"maps"
	"slices"
	"strings"

	"scd2hive/translate/program"
	"scd2hive/translate/scd2/mapping"
)

// Fingerprint tells whether a job still does what it did. It is taken from the trees, so comments, layout, letter
// case and line numbers play no part.
type Fingerprint struct {
	// Steps covers the whole job. Source and Columns are there to say what has changed.
	Steps   string            `yaml:"steps,omitempty"`
	Source  string            `yaml:"source,omitempty"`
	Columns map[string]string `yaml:"columns,omitempty"`
	// Statements covers the load as the steps form has it. The first release, which had only the template, wrote none.
	Statements string `yaml:"statements,omitempty"`
}

// FingerprintOf takes the fingerprint of a load's steps and of the mapping suggested for them, which may be nil.
func FingerprintOf(steps []program.Step, suggested *mapping.Mapping) Fingerprint {
	fingerprint := Fingerprint{Steps: digestOfSteps(steps)}
	if suggested == nil {
		return fingerprint
	}
	if suggested.Source != nil {
		fingerprint.Source = digest(program.FormatQueryForDigest(suggested.Source))
	}
	fingerprint.Columns = map[string]string{}
	for _, column := range suggested.Columns {
		value := program.FormatForDigest(mapping.Value(suggested.NewKey, column.Name))
		fingerprint.Columns[column.Name] = digest(fmt.Sprint(column.Role, column.Type, value))
	}
	return fingerprint
}

// With returns the fingerprint with that of the load's own statements.
func (f Fingerprint) With(statements []program.Step) Fingerprint {
	f.Statements = digestOfSteps(statements)
	return f
}

// PredatesSteps reports whether the fingerprint was taken when the template was the only form.
func (f Fingerprint) PredatesSteps() bool { return !f.IsZero() && f.Statements == "" }

func digestOfSteps(steps []program.Step) string {
	sum := sha256.Sum256([]byte(program.Describe(steps...)))
	return hex.EncodeToString(sum[:8])
}

func digest(text string) string {
	sum := sha256.Sum256([]byte(text))
	return hex.EncodeToString(sum[:4])
}

// IsZero reports whether no fingerprint was taken.
func (f Fingerprint) IsZero() bool { return f.Steps == "" }

// ChangesSince says in phrases how the job differs from an earlier one. It is empty if there is no difference.
func (f Fingerprint) ChangesSince(earlier Fingerprint) []string {
	var added, changed, removed, changes []string
	for _, name := range slices.Sorted(maps.Keys(f.Columns)) {
		if before, existed := earlier.Columns[name]; !existed {
			added = append(added, name)
		} else if before != f.Columns[name] {
			changed = append(changed, name)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(earlier.Columns)) {
		if _, exists := f.Columns[name]; !exists {
			removed = append(removed, name)
		}
	}
	note := func(phrase string, columns []string) {
		if len(columns) > 0 {
			changes = append(changes, phrase+strings.Join(columns, ", "))
		}
	}
	note("new columns: ", added)
	note("columns that are gone: ", removed)
	note("another role, type or value for: ", changed)
	if f.Source != earlier.Source {
		changes = append(changes, "the source query differs")
	}
	if len(changes) == 0 && (f.Steps != earlier.Steps || !earlier.PredatesSteps() && f.Statements != earlier.Statements) {
		changes = append(changes, "its conditions or what it writes on a change differ")
	}
	return changes
}

// StillApplying returns the choices without those about columns that the job no longer has.
func (d Decisions) StillApplying(now Fingerprint) Decisions {
	gone := func(column string) bool {
		_, was := d.Fingerprint.Columns[column]
		_, is := now.Columns[column]
		return was && !is
	}
	kept := d.Clone()
	maps.DeleteFunc(kept.Roles, func(column string, _ Role) bool { return gone(column) })
	kept.NullSafe = slices.DeleteFunc(kept.NullSafe, gone)
	return kept
}
