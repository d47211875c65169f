package report

import (
	"slices"
	"strings"

	"scd2hive/translate"
	"scd2hive/translate/output"
	"scd2hive/translate/program"
	"scd2hive/translate/replay"
	"scd2hive/translate/scd2/mapping"
	"scd2hive/translate/settings"
)

// heading is the part of a load's page that the rest of the project bears on.
type heading struct {
	Facts    [][]string `json:"facts"`
	Findings []Finding  `json:"findings"`
}

// detail is the part of a load's page that is known as soon as the load is translated, apart from the HQL.
type detail struct {
	Diagrams  []translate.Diagram `json:"diagrams"`
	Columns   []columnDetail      `json:"columns"`
	Stages    []stageDetail       `json:"stages"`
	Example   *replay.Example     `json:"example"`
	Agreement *replay.Example     `json:"agreement"`
	Choice    *replay.Example     `json:"choice"`
	// Paths has the nightly scripts first.
	Paths []string `json:"paths"`
}

// hqlText has the HQL of each of a detail's paths and stages.
type hqlText struct {
	Files  []string `json:"files"`
	Stages []string `json:"stages"`
}

type columnDetail struct {
	Name     string `json:"name"`
	Type     string `json:"type"`
	Role     string `json:"role"`
	Value    string `json:"value"`
	Evidence string `json:"evidence"`
	Place    string `json:"place"`
}

type stageDetail struct {
	Title  string       `json:"title"`
	Legacy []legacyStep `json:"legacy"`
	// Subjects are the names that make a line of the job matter to the stage.
	Subjects []string `json:"subjects"`
}

type legacyStep struct {
	Place string `json:"place"`
	Text  string `json:"text"`
}

func newHQLText(load *translate.Load) hqlText {
	return hqlText{
		Files:  convert(nightlyFirst(load), func(file output.File) string { return file.Text }),
		Stages: convert(load.Stages(), func(stage translate.Stage) string { return stage.HQL }),
	}
}

func newDetail(load *translate.Load) detail {
	within := placesWithin(load)
	d := detail{
		Diagrams: load.Diagrams(),
		Example:  load.Replay.Example, Agreement: load.Replay.Agreement, Choice: load.Replay.Choice,
		Paths: convert(nightlyFirst(load), func(file output.File) string { return file.Path }),
		Stages: convert(load.Stages(), func(stage translate.Stage) stageDetail {
			return stageDetail{Title: strings.TrimSpace(stage.Title + " " + stage.Summary), Legacy: convert(stage.Legacy, func(step *program.Header) legacyStep {
				return legacyStep{within(step.Place), step.Text}
			}), Subjects: load.SubjectsOf(stage)}
		}),
		Columns: []columnDetail{},
	}
	if m := load.Mapping; m != nil {
		d.Columns = convert(m.Columns, func(column mapping.Column) columnDetail {
			if load.Form == settings.StepsForm {
				return columnDetail{Name: column.Name, Type: column.Type.String(), Role: load.RoleOf(column)}
			}
			value := translate.Spell(mapping.Value(m.NewVersion, column.Name))
			return columnDetail{column.Name, column.Type.String(), column.Role.String(), value, column.Why, within(column.Place)}
		})
	}
	if load.Mapping != nil && load.Form == settings.TemplateForm {
		d.Diagrams = append([]translate.Diagram{{Diagram: flow(load)}}, d.Diagrams...)
	}
	return d
}

func nightlyFirst(load *translate.Load) []output.File {
	rank := func(file output.File) int {
		if slices.ContainsFunc(load.Scripts, func(script translate.Script) bool { return script.Path == file.Path }) {
			return 0
		}
		return 1
	}
	return slices.SortedStableFunc(slices.Values(load.Files), func(a, b output.File) int { return rank(a) - rank(b) })
}

// flow draws a load as the stages of the template.
func flow(load *translate.Load) *program.Diagram {
	diagram, m := &program.Diagram{}, load.Mapping
	box := func(name, kind, detail string) {
		diagram.Stages = append(diagram.Stages, program.DiagramStage{Name: name, Kind: kind, Detail: detail})
	}
	arrow := func(from, label, to string) {
		diagram.Links = append(diagram.Links, program.DiagramLink{Name: label, From: from, To: to})
	}
	write := func(from, label, name, cte string) {
		box(name, cte, "")
		arrow(from, label, name)
		arrow(name, "", load.ID)
	}
	for _, table := range load.Reads {
		box(table.String(), "table", "")
		arrow(table.String(), "", "Source")
	}
	box("Source", "tmp_new", "")
	box("Lookup", "tmp_main", joined(m.Named(mapping.BusinessKey)))
	arrow("Source", "", "Lookup")
	box("Compare", "tmp_change", joined(m.Named(mapping.Tracked)))
	arrow("Lookup", "matched", "Compare")
	write("Compare", "changed", "Close", "tmp_change_update")
	write("Compare", "changed", "New version", "tmp_change_ins")
	if len(m.Overwrites) > 0 {
		write("Compare", "type 1", "Overwrite", "in place")
	}
	write("Lookup", "new", "New key", "tmp_exists_no_ins")
	if m.Deletes.Policy != mapping.Ignore {
		write("Lookup", "gone", "Delete", m.Deletes.Policy.String())
	}
	box(load.ID, "history table", "")
	return diagram
}
