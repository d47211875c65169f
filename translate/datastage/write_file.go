package datastage

import (
	"slices"

	"scd2hive/translate/datastage/graph"
	"scd2hive/translate/finding"
	"scd2hive/translate/program"
)

// inFile writes a hashed file as the key-value store that it is: the last row of a key stays.
func (t target) inFile() target {
	file := t.link.WriteFile
	t.rows, t.mode, t.clears = t.input(t.link), graph.Insert, !file.Append
	t.table, t.stands = t.fileName(file.Paths[0]), t.fileDescription(file.Paths[0])
	t.layouts = append(t.layouts, layoutOf(t.defaults[t.table.Name], t.rows.fields))
	t.remarkOnVersions(file.Paths[0])
	if file.Filtered && t.linker.survey.filesRead[looseName(file.Paths[0])] {
		t.rows = t.rows.noted(t.finding(finding.UnknownStage, t.link, "the rows pass through a shell command"))
	} else if file.Filtered {
		t.rows = t.rows.noted(t.finding(finding.StageApproximated, t.link,
			"the rows pass through a shell command into a file that no job reads; its table holds them as they were before"))
	}
	t.rows = t.rows.noted(t.optionNotes(t.link.TargetProperties, false)...)
	if t.stage.Type == graph.LookupFileSet && slices.ContainsFunc(t.link.TargetProperties.All("key"), ignoresCase) {
		t.rows.note(t.finding(finding.StageApproximated, t.link, "its keys match in any letter case; in the HQL, only if the Lookup's keys are caseless"))
	}
	keys, _ := t.keysAndOthers(t.rows)
	if t.stage.Type != graph.HashedFile || len(keys) == 0 {
		return t
	}
	var byKey []program.Order
	for _, key := range keys {
		byKey = append(byKey, program.Order{Value: key.value})
	}
	if len(beyond(t.rows.order, byKey)) > 0 || t.linker.survey.filesStreamed[looseName(file.Paths[0])] {
		t.rows = t.firstOfEach(t.rows, t.link, byKey, true)
	}
	switch {
	case file.Append && t.link.Read != nil && t.linker.preloads[baseName(file.Paths[0])] == 1:
		t.clears = true
		t.rows = t.rows.noted(t.finding(finding.StageApproximated, t.link,
			"the file is never cleared, so it may hold keys that its query no longer gives; it was taken to hold none"))
	case file.Append:
		t.mode, t.arrival = graph.UpdateThenInsert, t.rows.sortKeys()
	}
	return t
}

// remarkOnVersions explains why a job that works out versions, and leaves them in a file, gives no load.
func (t target) remarkOnVersions(path string) {
	if len(t.rows.origins.Lookups) == 0 || t.linker.survey.filesRead[looseName(path)] || t.link.Kind == graph.Reject {
		return
	}
	for _, b := range t.bodies {
		if slices.ContainsFunc(b.graph.Links, updatesRows) {
			return
		}
	}
	opens := false
	(&program.Visitor{OnExpr: func(e program.Expr) {
		literal, ok := e.(*program.Literal)
		opens = opens || ok && literal.Kind != program.NumberLiteral && endOfTime.MatchString(literal.Text)
	}}).Query(t.rows.query())
	if opens {
		t.remarks = append(t.remarks, t.finding(finding.VersionsNotApplied, t.link, "rows with an open end date go to %s, which no job in the input reads", baseName(path)))
	}
}

// countPreloads counts, for each hashed file by its name, the links that clear it or fill it straight from a database.
func countPreloads(jobs []*graph.Job) map[string]int {
	counts := map[string]int{}
	for _, job := range jobs {
		for _, link := range job.Links {
			file := link.WriteFile
			if file != nil && len(file.Paths) > 0 && link.To.Type == graph.HashedFile && (link.Read != nil || !file.Append) {
				counts[baseName(file.Paths[0])]++
			}
		}
	}
	return counts
}
