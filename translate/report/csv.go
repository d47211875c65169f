package report

import (
	"cmp"
	"encoding/csv"
	"io"
	"maps"
	"slices"
	"strconv"
	"strings"

	"scd2hive/translate/output"
	"scd2hive/translate/settings"
)

var csvHeader = []string{
	"type", "name", "status", "confirmed", "hive_table", "jobs", "files", "keys", "tracked", "overwritten",
	"surrogate_key", "valid_from", "valid_to", "current_flag", "deletes", "replay", "after", "open_findings", "findings", "reason",
	"form", "kind", "writes",
}

// byteOrderMark makes Excel read the file as UTF-8.
const byteOrderMark = "\uFEFF"

// WriteCSV writes report.csv: a row for each load, then one for each job that is part of none or has writes of its own.
func (r *Report) WriteCSV(w io.Writer) error {
	rows := [][]string{slices.Clone(csvHeader)}
	rows[0][0] = byteOrderMark + rows[0][0]
	for i, load := range r.Loads {
		rows = append(rows, convert([]string{
			"load", load.ID, load.Status, strconv.FormatBool(load.Confirmed), load.HiveTable, joined(load.Jobs),
			joined(filesOf(r.project.Loads[i])), joined(load.Keys), joined(load.Tracked), joined(load.Overwritten),
			orEmpty(load.SurrogateKey), orEmpty(load.ValidFrom), orEmpty(load.ValidTo), orEmpty(load.CurrentFlag),
			load.Deletes, load.Replay, joined(load.After), strconv.Itoa(len(holding(load.Findings))),
			joined(codes(load.Findings)), firstHold(load.Findings), string(load.Form), "", joined(load.Writes),
		}, inertCell))
	}
	for _, job := range r.Jobs {
		if len(job.Loads) > 0 && job.Own == nil {
			continue
		}
		cells := map[string]string{
			"type": "job", "name": job.Name, "status": job.Kind, "files": job.File,
			"findings": joined(codes(job.Findings)), "reason": job.Reason, "kind": job.Kind,
		}
		if own := job.Own; own != nil {
			maps.Copy(cells, map[string]string{
				"status": own.Status, "confirmed": strconv.FormatBool(own.Confirmed), "replay": own.Replay, "form": string(settings.StepsForm),
				"writes": joined(own.Writes), "open_findings": strconv.Itoa(len(holding(job.Findings))), "reason": cmp.Or(firstHold(job.Findings), job.Reason),
			})
		}
		rows = append(rows, convert(csvHeader, func(column string) string { return inertCell(cells[column]) }))
	}
	for _, file := range r.Stale {
		cells := map[string]string{"type": "stale", "name": file, "reason": "left from an earlier run, and no part of this result"}
		rows = append(rows, convert(csvHeader, func(column string) string { return inertCell(cells[column]) }))
	}
	return csv.NewWriter(w).WriteAll(rows)
}

// inertCell keeps a spreadsheet from taking text for a formula, also one that splits cells at semicolons.
func inertCell(text string) string {
	parts := strings.Split(output.PrintableLine(text), ";")
	for i, part := range parts {
		if start := strings.TrimLeft(part, ` "`); start != "" && strings.ContainsRune("=+-@＝＋－＠", []rune(start)[0]) {
			parts[i] = "'" + part
		}
	}
	return strings.Join(parts, ";")
}

func joined(items []string) string { return strings.Join(items, ", ") }

func distinct(items []string) []string { return slices.Compact(slices.Sorted(slices.Values(items))) }

func orEmpty(text *string) string {
	if text == nil {
		return ""
	}
	return *text
}

func codes(findings []Finding) []string {
	return distinct(convert(findings, func(f Finding) string { return string(f.Code) }))
}

// holding returns the findings that keep a load from being ready.
func holding(findings []Finding) []Finding {
	return slices.DeleteFunc(slices.Clone(findings), func(f Finding) bool { return f.Holds == "" })
}

// firstHold returns the message of the gravest finding that holds a load up.
func firstHold(findings []Finding) string {
	if held := holding(findings); len(held) > 0 {
		return held[0].Message
	}
	return ""
}
