package report

import (
	"compress/gzip"
	"encoding/base64"
	"encoding/json"
	"errors"
	"html/template"
	"runtime"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"scd2hive/translate"
	"scd2hive/translate/output"
	"scd2hive/translate/program"
	"scd2hive/translate/replay"
	"scd2hive/translate/scd2/mapping"
	"scd2hive/translate/settings"
)

// chunkSize is how many loads are compressed together. The page unpacks a chunk only when one of its loads is opened,
// which keeps it small and quick however many there are.
const chunkSize = 64

// detail is the page of one load.
type detail struct {
	Facts     [][]string          `json:"facts"`
	Diagrams  []translate.Diagram `json:"diagrams"`
	Columns   []columnDetail      `json:"columns"`
	Findings  []Finding           `json:"findings"`
	Stages    []stageDetail       `json:"stages"`
	Example   *replay.Example     `json:"example"`
	Agreement *replay.Example     `json:"agreement"`
	Choice    *replay.Example     `json:"choice"`
	// Files has the nightly scripts first.
	Files []output.File `json:"files"`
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
	HQL    string       `json:"hql"`
	// Subjects are the names that make a line of the job matter to the stage.
	Subjects []string `json:"subjects"`
}

type legacyStep struct {
	Place string `json:"place"`
	Text  string `json:"text"`
}

// chunks returns each group of loads as JSON, compressed, in base64.
func (r *Report) chunks() ([]template.JS, error) {
	chunks := make([]template.JS, (len(r.all)+chunkSize-1)/chunkSize)
	loads := r.project.All()
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i := range chunks {
		group.Go(func() error {
			var details []detail
			for j := i * chunkSize; j < min((i+1)*chunkSize, len(r.all)); j++ {
				details = append(details, newDetail(loads[j].Unshelved(), r.all[j]))
			}
			packed, err := pack(details)
			chunks[i] = template.JS(packed)
			return err
		})
	}
	return chunks, group.Wait()
}

// pack returns a JSON string, so that the page can hold it as data.
func pack[T []detail | []output.File](details T) (string, error) {
	var text strings.Builder
	encoded := base64.NewEncoder(base64.StdEncoding, &text)
	compressed, err := gzip.NewWriterLevel(encoded, gzip.BestSpeed)
	if err != nil {
		return "", err
	}
	err = errors.Join(json.NewEncoder(compressed).Encode(details), compressed.Close(), encoded.Close())
	return `"` + text.String() + `"`, err
}

func newDetail(load *translate.Load, summary Load) detail {
	within := placesWithin(load)
	d := detail{
		Facts: facts(load, summary), Diagrams: load.Diagrams(), Findings: summary.Findings,
		Example: load.Replay.Example, Agreement: load.Replay.Agreement, Choice: load.Replay.Choice,
		Files: nightlyFirst(load),
		Stages: convert(load.Stages(), func(stage translate.Stage) stageDetail {
			return stageDetail{Title: strings.TrimSpace(stage.Title + " " + stage.Summary), HQL: stage.HQL, Legacy: convert(stage.Legacy, func(step *program.Header) legacyStep {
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
