package slice

import (
	"slices"

	"scd2hive/translate/finding"
	"scd2hive/translate/program"
)

func redefines(n *node) bool {
	return slices.ContainsFunc(n.step.Head().Notes, func(f finding.Finding) bool {
		return f.Code == finding.ColumnsRemoved || f.Code == finding.TableRedefined
	})
}

// noteRedefined judges a change of a table's columns by its place. Before the load it is set-up. Later, the load has
// been read with a definition that did not hold yet.
func (c *cutter) noteRedefined(change *node, table program.TableName) {
	var before, after bool
	for n := range c.marked {
		written, _ := program.Written(n.step)
		if n.run == change.run && (written == table && !Empties(n.step) || slices.Contains(n.reads, table)) {
			before, after = before || n.position < change.position, after || n.position > change.position
		}
	}
	for _, note := range change.step.Head().Notes {
		switch {
		case !before:
		case note.Code == finding.ColumnsRemoved && after:
			c.note(finding.Unsupported, change.step, note.Message+" in the middle of the load")
		case note.Code == finding.ColumnsRemoved || note.Code == finding.TableRedefined:
			c.note(finding.DefinedTooLate, change.step, note.Message+" after the load has used the table")
		}
	}
}
