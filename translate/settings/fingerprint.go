package settings

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"io"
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
}

// FingerprintOf takes the fingerprint of a load's steps and of the mapping suggested for them, which may be nil.
func FingerprintOf(steps []program.Step, suggested *mapping.Mapping) Fingerprint {
	hash := sha256.New()
	describeSteps(hash, steps)
	fingerprint := Fingerprint{Steps: hex.EncodeToString(hash.Sum(nil)[:8])}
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

func digest(text string) string {
	sum := sha256.Sum256([]byte(text))
	return hex.EncodeToString(sum[:4])
}

func describeSteps(w io.Writer, steps []program.Step) {
	for _, step := range steps {
		describeStep(w, step)
	}
}

func describeStep(w io.Writer, step program.Step) {
	line := func(parts ...string) { _, _ = io.WriteString(w, strings.Join(parts, "\x00")+"\n") }
	text, list := program.FormatForDigest, describeAssignments
	switch s := step.(type) {
	case *program.Insert:
		line("insert", s.Table.String(), strings.Join(s.Columns, ","), program.FormatQueryForDigest(s.Query))
	case *program.Update:
		line("update", s.Table.String(), list(s.Set), text(s.Where))
	case *program.Delete:
		line("delete", s.Table.String(), text(s.Where))
	case *program.Merge:
		line("merge", s.Table.String(), program.FormatQueryForDigest(&program.Select{From: s.Using}), text(s.On),
			list(s.Set), text(s.UpdateWhere), text(s.DeleteWhere), list(s.Insert), text(s.InsertWhere))
	case *program.Truncate:
		line("truncate", s.Table.String())
	case *program.ForEach:
		line("for", program.FormatQueryForDigest(s.Query))
		describeSteps(w, s.Body)
		line("end")
	case *program.If:
		line("if", text(s.Cond))
		describeSteps(w, s.Then)
		line("else")
		describeSteps(w, s.Else)
		line("end")
	case *program.Assign:
		line("assign", s.Variable, text(s.Value))
	case *program.Fetch:
		line("fetch", strings.Join(s.Into, ","), program.FormatQueryForDigest(s.Query))
	case *program.Abort:
		line("abort")
	case *program.Opaque:
		line("opaque", strings.Join(s.Mentions, ","))
	}
}

func describeAssignments(list []program.Assignment) string {
	var text strings.Builder
	for _, assignment := range list {
		text.WriteString(assignment.Column + "=" + program.FormatForDigest(assignment.Value) + ",")
	}
	return text.String()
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
	if len(changes) == 0 && f.Steps != earlier.Steps {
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
