package datastage

import (
	"slices"
	"strings"

	"scd2hive/translate/datastage/graph"
	"scd2hive/translate/finding"
	"scd2hive/translate/program"
)

// layout is the columns that a link writes to a file. How another job reads the file can depend on them, so such a
// job is translated again once they are known.
type layout struct {
	file   string
	fields []field
}

func layoutOf(file string, fields []field) layout {
	fields = slices.Clone(fields)
	for i := range fields {
		fields[i].value = nil // which means nothing to another job
	}
	return layout{file, fields}
}

// learnLayouts gathers what the jobs write to files, and returns the calls that this has put out of date.
func (l *linker) learnLayouts() []*call {
	for _, c := range l.calls {
		for _, written := range c.layouts {
			// Only ever growing, they settle even where files feed each other in a circle.
			if len(written.fields) > len(l.layouts[written.file]) {
				l.layouts[written.file] = written.fields
			}
		}
		c.layouts = nil
	}
	return slices.DeleteFunc(slices.Clone(l.calls), func(c *call) bool {
		return !slices.ContainsFunc(c.outdated, func(isOutdated func() bool) bool { return isOutdated() })
	})
}

// asStored reads a file's table by what some job writes to it.
func (n node) asStored(f *flow, link *graph.Link) *flow {
	scan := f.from.(*program.Scan)
	file, layouts := n.defaults[scan.Table.Name], n.linker.layouts
	stored := layouts[file]
	describesItself := n.stage.Type == graph.DataSet || n.stage.Type == graph.FileSet || n.stage.Type == graph.LookupFileSet
	// This is kept until all jobs are translated, so it holds nothing of the translation.
	kind, takesAll := n.stage.Type, propagates(link)
	names, keys := inFileOrder(kind, f.fields)
	matters := func(fields []field) bool {
		return describesItself && takesAll || !describesItself && !isLaidOutAs(kind, names, keys, fields)
	}
	if n.linker.survey.writesAny(link.ReadFile.Paths) {
		n.outdated = append(n.outdated, func() bool { return len(layouts[file]) > len(stored) && matters(layouts[file]) })
	}
	if propagates(link) && link.SourceProperties.Value("schemafile") != "" {
		f.unlisted = "the schema file of " + n.stage.Name
	}
	if len(stored) == 0 || !matters(stored) {
		return f
	}
	columns := slices.Clone(stored)
	for i, c := range columns {
		columns[i].value = &program.Column{Table: scan.Alias, Name: c.name, Type: c.dataType}
	}
	if describesItself {
		for i := range columns {
			columns[i].key = false
		}
		return f.propagating(link, columns)
	}
	return n.byPosition(f, columns, link)
}

// inFileOrder puts the keys of a hashed file first, which are stored apart from the other columns.
func inFileOrder(kind graph.StageType, fields []field) (names []string, keys int) {
	for _, c := range fields {
		if c.key && kind == graph.HashedFile {
			names, keys = slices.Insert(names, keys, c.name), keys+1
		} else {
			names = append(names, c.name)
		}
	}
	return names, keys
}

func isLaidOutAs(kind graph.StageType, names []string, keys int, written []field) bool {
	stored, storedKeys := inFileOrder(kind, written)
	return len(names) <= len(stored) && slices.Equal(names, stored[:len(names)]) && (keys == storedKeys || keys == 0)
}

// byPosition reads a file that holds no names. The same names in another order are surely not meant to be crossed.
func (n node) byPosition(f *flow, written []field, link *graph.Link) *flow {
	names, keys := inFileOrder(n.stage.Type, f.fields)
	stored, storedKeys := inFileOrder(n.stage.Type, written)
	doubt := func(code finding.Code, reading string) finding.Finding {
		return n.finding(code, link, "link %s reads %s from a file that is written as %s; the HQL matches them by %s",
			link.Name, spellLayout(names, keys), spellLayout(stored, storedKeys), reading)
	}
	if len(names) > len(stored) || !slices.ContainsFunc(names, func(name string) bool { return !slices.Contains(stored, name) }) {
		return f.noted(doubt(finding.StageMended, "name"))
	}
	fields := slices.Clone(f.fields)
	for i, c := range fields {
		source, _ := (&flow{fields: written}).field(stored[slices.Index(names, c.name)])
		fields[i].value = n.formats().Convert(source.value, c.dataType)
	}
	return f.with(fields).noted(doubt(finding.UnverifiedEncoding, "position"))
}

func spellLayout(names []string, keys int) string {
	names = slices.Clone(names)
	for i := range keys {
		names[i] += " (key)"
	}
	return strings.Join(names, ", ")
}
