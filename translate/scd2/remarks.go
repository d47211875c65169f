package scd2

import (
	"slices"
	"strings"

	"scd2hive/translate/finding"
	"scd2hive/translate/program"
	"scd2hive/translate/scd2/mapping"
	"scd2hive/translate/scd2/survey"
	"scd2hive/translate/scd2/trace"
)

func (a *attempt) aboutTables() (findings []finding.Finding) {
	if a.table.Inferred {
		findings = append(findings, a.at(finding.ColumnsAssumed, a.table.Name.String()+" has no definition in the input"))
	}
	if len(a.slice.Runs) > 1 {
		findings = append(findings, a.at(finding.OrderAssumed, "taken to run in this order: "+strings.Join(a.slice.Runs, ", ")))
	}
	findings = slices.Concat(findings, a.zonedColumns(), a.orderedLoops())
	for _, feeder := range a.slice.Feeders {
		code := finding.FedByOtherJob
		if feeder.SameRun && !a.keepsHistory(feeder.Table) {
			code = finding.RunsBefore
		}
		findings = append(findings, trace.At(code, feeder.Step.Head(), feeder.Table.String()+" must be loaded first"))
	}
	return findings
}

// endTakenForStamp returns the column that would be the end in a load that goes by its flag, if the open end were known.
func (a *attempt) endTakenForStamp(model trace.Model, m *mapping.Mapping) string {
	if model.To != "" || m == nil {
		return ""
	}
	return append(a.ranked(func(column program.ColumnDef) int {
		opened, closed := mapping.Value(m.NewVersion, column.Name), mapping.Value(m.Close, column.Name)
		inserted, updated := a.Inserted[column.Name], a.Updated[column.Name]
		fixed := inserted.Has(survey.Computed) && len(inserted.Inputs)+len(inserted.Reads) == 0
		ends := hinted(column.Name, endHints) || !inserted.Has(survey.Clocked) && updated.Shares(a.Inserted[model.From])
		return points(fixed && ends && moves(updated) && opened != nil && closed != nil && program.Format(opened) != program.Format(closed), 1)
	}), "")[0]
}

// zonedColumns names the columns with a time zone that the night stores or may read.
func (a *attempt) zonedColumns() []finding.Finding {
	tables, read := []*program.Table{a.table}, map[string]bool{}
	program.EachStep(a.slice.Steps, (&program.Visitor{
		OnScan: func(scan *program.Scan) { tables = append(tables, a.index.Table(scan.Table)) },
		OnExpr: func(e program.Expr) {
			if column, ok := e.(*program.Column); ok {
				read[column.Name] = true
			}
		},
	}).Step)
	var zoned []string
	for _, table := range tables {
		for _, column := range table.Columns {
			if name := table.Name.String() + "." + column.Name; column.Zoned && (table == a.table || read[column.Name]) && !slices.Contains(zoned, name) {
				zoned = append(zoned, name)
			}
		}
	}
	if len(zoned) == 0 {
		return nil
	}
	return []finding.Finding{a.at(finding.TimeZoneDropped, "Hive keeps no time zone in "+strings.Join(zoned, ", "))}
}

// orderedLoops finds the loops that apply rows to the target in the order of a date, which only matters within a key.
func (a *attempt) orderedLoops() (findings []finding.Finding) {
	for _, step := range a.slice.Steps {
		loop, ok := step.(*program.ForEach)
		if !ok {
			continue
		}
		rows, _ := loop.Query.(*program.Select)
		closes := false
		program.EachStep(loop.Body, func(inner program.Step) { closes = closes || slices.ContainsFunc(a.Updates, sameStep(inner)) })
		if closes && rows != nil && slices.ContainsFunc(rows.OrderBy, func(order program.Order) bool { return program.TypeOf(order.Value).IsTemporal() }) {
			findings = append(findings, trace.At(finding.OneChangePerNight, loop.Head(), "the loop takes its rows in the order of a date, as if a key could come twice"))
		}
	}
	return findings
}

func sameStep(step program.Step) func(*program.Header) bool {
	return func(head *program.Header) bool { return head.Place == step.Head().Place }
}
