package datastage

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"scd2hive/translate/datastage/graph"
	"scd2hive/translate/finding"
	"scd2hive/translate/program"
)

// trail is what the rows have been through.
type trail struct {
	// path is the last stages of the main stream.
	path  []string
	notes []finding.Finding
	// phase counts the files and tables that the job must finish writing before these rows can be read.
	phase int
	// fromFile says that the rows come in the order of a file's lines, which a Hive table does not keep.
	fromFile bool
	// unlisted names a source whose other columns flow along, though nothing in the export lists them.
	unlisted string
	origins  program.Origins
}

const pathLength = 5

func (t trail) through(stage *graph.Stage) trail {
	t.path = slices.Concat(t.path[max(0, len(t.path)-pathLength+1):], []string{title(stage)})
	return t
}

// unitedWith is the trail of rows that come from either.
func (t trail) unitedWith(other trail) trail {
	t = t.dependingOn(other)
	t.fromFile = t.fromFile || other.fromFile
	t.origins = program.Origins{
		Sources: union(t.origins.Sources, other.origins.Sources...),
		Lookups: union(t.origins.Lookups, other.origins.Lookups...),
		Tests:   union(t.origins.Tests, other.origins.Tests...),
	}
	return t
}

func (t trail) dependingOn(other trail) trail {
	t.note(other.notes...)
	t.phase, t.unlisted = max(t.phase, other.phase), cmp.Or(t.unlisted, other.unlisted)
	return t
}

func union(list []*program.Header, more ...*program.Header) []*program.Header {
	list = slices.Clip(list)
	for _, header := range more {
		if !slices.Contains(list, header) {
			list = append(list, header)
		}
	}
	return list
}

// describe spells the way of the rows along a link into a stage.
func (t trail) describe(link *graph.Link, stage *graph.Stage) string {
	return fmt.Sprintf("%s, link %s -> %s", strings.Join(t.path, " -> "), link.Name, title(stage))
}

// joined is the trail of rows that this stage has matched with those of a link.
func (n node) joined(rows, other trail, link *graph.Link) trail {
	rows = rows.dependingOn(other)
	rows.origins.Lookups = union(rows.origins.Lookups, &program.Header{Place: n.place(link), Text: other.describe(link, n.stage)})
	return rows
}

// tested records that this stage chooses the rows of a link.
func (n node) tested(f *flow, link *graph.Link) *flow {
	f = f.clone()
	f.origins.Tests = union(f.origins.Tests, &program.Header{Place: n.place(link), Text: title(n.stage) + ", link " + link.Name})
	return f
}

func (t *trail) note(notes ...finding.Finding) {
	if len(notes) > 0 {
		t.notes = finding.Sorted(slices.Concat(t.notes, notes))
	}
}
