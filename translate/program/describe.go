package program

import (
	"io"
	"strings"
)

// Describe spells what steps do, for digests. Stored fingerprints rest on this text, so it never changes.
func Describe(steps ...Step) string {
	var text strings.Builder
	describeSteps(&text, steps)
	return text.String()
}

func describeSteps(w io.Writer, steps []Step) {
	for _, step := range steps {
		describeStep(w, step)
	}
}

func describeStep(w io.Writer, step Step) {
	line := func(parts ...string) { _, _ = io.WriteString(w, strings.Join(parts, "\x00")+"\n") }
	text, list := FormatForDigest, describeAssignments
	switch s := step.(type) {
	case *Insert:
		line("insert", s.Table.String(), strings.Join(s.Columns, ","), FormatQueryForDigest(s.Query))
	case *Update:
		line("update", s.Table.String(), list(s.Set), text(s.Where))
	case *Delete:
		line("delete", s.Table.String(), text(s.Where))
	case *Merge:
		line("merge", s.Table.String(), FormatQueryForDigest(&Select{From: s.Using}), text(s.On),
			list(s.Set), text(s.UpdateWhere), text(s.DeleteWhere), list(s.Insert), text(s.InsertWhere))
	case *Truncate:
		line("truncate", s.Table.String())
	case *ForEach:
		line("for", FormatQueryForDigest(s.Query))
		describeSteps(w, s.Body)
		line("end")
	case *If:
		line("if", text(s.Cond))
		describeSteps(w, s.Then)
		line("else")
		describeSteps(w, s.Else)
		line("end")
	case *Assign:
		line("assign", s.Variable, text(s.Value))
	case *Fetch:
		line("fetch", strings.Join(s.Into, ","), FormatQueryForDigest(s.Query))
	case *Abort:
		line("abort")
	case *Opaque:
		line("opaque", strings.Join(s.Mentions, ","))
	}
}

func describeAssignments(list []Assignment) string {
	var text strings.Builder
	for _, assignment := range list {
		text.WriteString(assignment.Column + "=" + FormatForDigest(assignment.Value) + ",")
	}
	return text.String()
}
