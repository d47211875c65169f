package scd2

import (
	"slices"
	"strings"

	"scd2hive/translate/finding"
	"scd2hive/translate/program"
	"scd2hive/translate/scd2/mapping"
	"scd2hive/translate/scd2/slice"
	"scd2hive/translate/scd2/survey"
	"scd2hive/translate/scd2/trace"
)

const repeatMessage = "the load is repeated here; it is translated once"

// excuseRepeat serves a load that compares its rows, whose second run on the same rows changes nothing.
func excuseRepeat(load *Load) {
	for i, f := range load.Findings {
		if f.Message == repeatMessage {
			load.Findings[i].Code = finding.SetUpLeftOut
		}
	}
}

func (r *Recogniser) aboutTables(cut *slice.Slice, target program.TableName) (findings []finding.Finding) {
	head := mainWrite(cut.Steps, target)
	if r.index.Table(target).Inferred {
		findings = append(findings, trace.At(finding.ColumnsAssumed, head, target.String()+" has no definition in the input").
			About(finding.Subject{Kind: finding.Table, Name: target.String()}))
	}
	if len(cut.Runs) > 1 {
		findings = append(findings, trace.At(finding.OrderAssumed, head, "taken to run in this order: "+strings.Join(cut.Runs, ", ")))
	}
	if cut.Repeated != nil {
		findings = append(findings, trace.At(finding.OneOffLeftOut, cut.Repeated.Head(), repeatMessage))
	}
	for _, feeder := range cut.Feeders {
		code := finding.FedByOtherJob
		if feeder.SameRun && !r.keepsHistory(feeder.Table) {
			code = finding.RunsBefore
		}
		findings = append(findings, trace.At(code, feeder.Step.Head(), feeder.Table.String()+" must be loaded first"))
	}
	return findings
}

// mainWrite is where a finding about the whole load stands: at the first update of the target, or else its first insert.
func mainWrite(steps []program.Step, target program.TableName) (head *program.Header) {
	for _, kind := range []func(program.Step) bool{slice.ChangesRows, slice.AddsRows} {
		program.EachStep(steps, func(step program.Step) {
			if table, _ := program.Written(step); head == nil && table == target && kind(step) {
				head = step.Head()
			}
		})
	}
	return head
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
		return points(fixed && ends && moves(updated) && opened != nil && closed != nil && !program.EqualExpr(opened, closed), 1)
	}), "")[0]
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
