package report

import (
	"cmp"
	"fmt"
	"io"
	"path"
	"slices"
	"strings"

	"github.com/mattn/go-runewidth"

	"scd2hive/translate"
	"scd2hive/translate/finding"
	"scd2hive/translate/output"
	"scd2hive/translate/program"
	"scd2hive/translate/scd2/mapping"
)

// page is text for a terminal. Nothing from the input reaches it unfiltered.
type page struct{ strings.Builder }

func (p *page) line(format string, args ...any) {
	p.WriteString(strings.TrimRight(output.PrintableLine(fmt.Sprintf(format, args...)), " ") + "\n")
}

func (p *page) block(indent, text string) {
	for line := range strings.Lines(text) {
		p.line("%s%s", indent, line)
	}
}

// maxColumnWidth keeps one long cell from pushing all others aside.
const maxColumnWidth = 60

// table aligns cells by their width on screen.
func (p *page) table(indent string, rows [][]string) {
	widths := map[int]int{}
	for _, row := range rows {
		for i, cell := range row {
			widths[i] = max(widths[i], min(runewidth.StringWidth(cell), maxColumnWidth))
		}
	}
	for _, row := range rows {
		cells := make([]string, len(row))
		for i, cell := range row {
			cells[i] = runewidth.FillRight(cell, widths[i])
		}
		p.line("%s%s", indent, strings.Join(cells, "  "))
	}
}

// WriteText writes each load with its evidence, then what is not part of any.
func (r *Report) WriteText(w io.Writer) error {
	var p page
	for i, load := range r.project.All() {
		p.load(load, r.all[i])
	}
	var others [][]string
	for _, job := range r.Jobs {
		if len(job.Loads) == 0 && (job.Own == nil || job.Kind == translate.ErrorJob.String()) {
			others = append(others, []string{job.Kind, job.Name, job.File, job.Reason})
		}
	}
	p.section("Jobs that have no HQL", others)
	p.section("Not translated", convert(r.project.Omissions, placeAndReason))
	var harmless [][]string
	for _, job := range r.project.Jobs {
		harmless = append(harmless, convert(job.Harmless, placeAndReason)...)
	}
	p.section("Left out as harmless", harmless)
	p.section("Passed over", convert(r.likelyJobs(), func(file string) []string { return []string{file, WhyPassedOver} }))
	p.questions(r.questions, len(r.questions))
	p.line("%s", r.totals())
	_, err := io.WriteString(w, p.String())
	return err
}

func (p *page) questions(all []translate.Question, most int) {
	title := fmt.Sprintf("%s open (scd2hive PATH asks each)", Count(len(all), "question"))
	p.section(title, convert(all[:min(len(all), most)], func(q translate.Question) []string { return []string{q.Holds(), q.Text} }))
}

func placeAndReason(o translate.Omission) []string {
	if o.Repeats > 0 {
		return []string{o.Place.String(), o.Reason + ", with " + Count(o.Repeats, "more statement")}
	}
	return []string{o.Place.String(), o.Reason}
}

func (p *page) section(title string, rows [][]string) {
	if len(rows) > 0 {
		p.line("%s", title)
		p.table("  ", rows)
		p.line("")
	}
}

func (p *page) load(load *translate.Load, summary Load) {
	status := summary.Status
	if load.Confirmed {
		status += ", confirmed"
	}
	if load.IsJob() {
		status += " (a job that keeps no history)"
	}
	p.line("%s: %s", load.ID, status)
	p.table("  ", facts(load, summary))
	within := placesWithin(load)
	if m := load.Mapping; m != nil {
		p.line("")
		rows := [][]string{{"column", "type", "role", "evidence"}}
		for _, column := range m.Columns {
			rows = append(rows, []string{column.Name, column.Type.String(), load.RoleOf(column), evidence(column, within)})
		}
		p.table("  ", rows)
	}
	p.stages(load.Stages(), within)
	quoted := map[string]bool{}
	for _, f := range load.Findings {
		p.line("")
		p.line("  %s %s, %s", standing(f), f.Code, f.Place)
		p.block("    ", f.Message)
		if !quoted[f.Excerpt] {
			p.block("    | ", f.Excerpt)
		}
		quoted[f.Excerpt] = true
	}
	if example := cmp.Or(load.Replay.Example, load.Replay.Choice); example != nil {
		p.line("")
		p.block("  ", example.String())
	}
	p.line("")
}

func (p *page) stages(stages []translate.Stage, within func(finding.Place) string) {
	var rows [][]string
	for _, stage := range stages {
		title := stage.Title
		for _, step := range stage.Legacy {
			rows, title = append(rows, []string{title, within(step.Place), stage.Summary}), ""
		}
	}
	if len(rows) > 0 {
		p.line("")
		p.table("  ", rows)
	}
}

// facts returns what there is to say about a load as a whole, as labels and values.
func facts(load *translate.Load, summary Load) [][]string {
	rows := [][]string{
		{"jobs", joined(summary.Jobs)},
		{"input", joined(filesOf(load))},
		{"other job sets", strings.Join(convert(load.Alternatives, joined), "; ")},
		{"form", strings.TrimSuffix(string(load.Form)+", since "+load.FormReason, ", since ")},
		{"writes", joined(slices.DeleteFunc(list(summary.Writes), func(table string) bool { return table == summary.Target }))},
		{"Hive table", summary.HiveTable},
		{"reads", joined(summary.Reads)},
		{"runs after", joined(summary.After)},
		{"keys", joined(summary.Keys)},
		{"tracked", joined(summary.Tracked)},
		{"overwritten", joined(summary.Overwritten)},
		{"history", history(load.Mapping)},
		{"deletes", summary.Deletes},
		{"hivevars", joined(summary.Params)},
		{"replay", strings.TrimSuffix(summary.Replay+": "+summary.ReplayReason, ": ")},
	}
	return slices.DeleteFunc(rows, func(row []string) bool { return row[1] == "" })
}

func filesOf(load *translate.Load) []string {
	return distinct(convert(load.Jobs, func(job finding.Place) string { return job.File }))
}

var endings = map[mapping.Ending]string{
	mapping.Exclusive: "ends at the next start", mapping.DayBefore: "ends the day before the next start",
	mapping.SecondBefore: "ends a second before the next start",
}

func history(m *mapping.Mapping) string {
	if m == nil {
		return ""
	}
	var parts []string
	if start := mapping.Value(m.NewVersion, m.Validity.From); start != nil {
		parts = append(parts, fmt.Sprintf("%s = %s", m.Validity.From, translate.Spell(start)))
	}
	if m.Validity.To != "" && m.Validity.OpenEnd != nil {
		open := fmt.Sprintf("%s is %s while current", m.Validity.To, program.Format(m.Validity.OpenEnd))
		parts = append(parts, strings.TrimSuffix(open+", and "+endings[m.Validity.Ending], ", and "))
	}
	if flag := m.Flag; flag != nil && flag.Current != nil && flag.Closed != nil {
		parts = append(parts, fmt.Sprintf("%s goes from %s to %s", flag.Column, program.Format(flag.Current), program.Format(flag.Closed)))
	}
	return strings.Join(parts, "; ")
}

// placesWithin spells places without what the load's facts have said: the folder of a file, or the one export.
func placesWithin(load *translate.Load) func(finding.Place) string {
	files, namesakes := filesOf(load), map[string]int{}
	for _, file := range files {
		namesakes[path.Base(file)]++
	}
	return func(place finding.Place) string {
		switch {
		case !slices.Contains(files, place.File):
		case place.Stage != "" && len(files) == 1:
			place.File, place.Line = "", 0
		case namesakes[path.Base(place.File)] == 1:
			place.File = path.Base(place.File)
		}
		return strings.TrimPrefix(place.String(), ", ")
	}
}

func evidence(column mapping.Column, within func(finding.Place) string) string {
	if column.Place.File == "" {
		return column.Why
	}
	return fmt.Sprintf("%s (%s)", strings.TrimSuffix(column.Why, "."), within(column.Place))
}

// standing is one word for what a finding does to its load.
func standing(f translate.Finding) string {
	switch {
	case f.Accepted:
		return "accepted"
	case f.Holds != translate.Ready:
		return f.Holds.String()
	}
	return f.Effect().Severity()
}
