package datastage

import (
	"slices"
	"strings"

	"scd2hive/translate/datastage/graph"
	"scd2hive/translate/finding"
	"scd2hive/translate/program"
)

func propagates(link *graph.Link) bool { return link.Propagates || len(link.Columns) == 0 }

// propagating adds the columns that flow without being declared. A link that declares none takes all as its own.
func (f *flow) propagating(link *graph.Link, available []field) *flow {
	if !propagates(link) {
		closed := *f
		closed.unlisted = ""
		return &closed
	}
	names := f.names()
	var more []field
	for _, c := range available {
		if !names[c.name] {
			names[c.name], c.propagated = true, len(link.Columns) > 0
			more = append(more, c)
		}
	}
	return f.plus(more...)
}

// unmapped leaves out the columns that a link takes under another name, since these do not flow under their own.
func unmapped(link *graph.Link, fields, mapped []field) []field {
	if !propagates(link) {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(fields), func(c field) bool {
		return slices.ContainsFunc(mapped, func(m field) bool { return m.name == c.name && m.value == c.value })
	})
}

// unlistedNotes is for a stage that acts on all of its columns.
func (n node) unlistedNotes(f *flow) []finding.Finding {
	if f.unlisted == "" {
		return nil
	}
	return []finding.Finding{n.finding(finding.StageApproximated, nil,
		"%s may give columns that no link declares, which would reach the stage by runtime column propagation; it was taken to give none", f.unlisted)}
}

// starOf names what a query's * stands for, unless the link is known to declare all of it.
func (n node) starOf(query program.Query, link *graph.Link, declared []field) string {
	if block, ok := query.(*program.Select); ok {
		if scan, ok := block.From.(*program.Scan); ok {
			if full := n.linker.definitions.find(scan.Table, nil); full != nil && !slices.ContainsFunc(full.Columns, func(column program.ColumnDef) bool {
				return !slices.ContainsFunc(declared, func(c field) bool { return c.name == column.Name })
			}) {
				return ""
			}
		}
	}
	return "the query of link " + link.Name
}

// withoutStrays keeps the propagated columns that the table is known to have: generated SQL writes those too.
func (t target) withoutStrays(rows *flow) *flow {
	var declared []program.ColumnDef
	for _, column := range t.link.Columns {
		declared = append(declared, program.ColumnDef{Name: strings.ToLower(column.Name)})
	}
	var full *program.Table
	if propagates(t.link) {
		full = t.linker.definitions.find(t.table, declared)
	}
	var fields []field
	var written, dropped []string
	for _, c := range rows.fields {
		switch {
		case !c.propagated && (len(declared) > 0 || full == nil):
			fields = append(fields, c)
		case full == nil:
			dropped = append(dropped, c.name)
		default:
			if _, ok := full.Column(c.name); ok {
				fields, written = append(fields, c), append(written, c.name)
			}
		}
	}
	rows = rows.with(fields).noted(t.unlistedNotes(rows)...)
	if len(dropped) > 0 {
		rows.note(t.finding(finding.StageApproximated, t.link,
			"link %s also carries %s by runtime column propagation; the table was taken not to have them", t.link.Name, strings.Join(dropped, ", ")))
	}
	if len(written) > 0 {
		rows.note(t.finding(finding.StageApproximated, t.link,
			"link %s also carries %s by runtime column propagation; the HQL writes them, since the table has them", t.link.Name, strings.Join(written, ", ")))
	}
	return rows
}
