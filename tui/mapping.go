package tui

import (
	"fmt"
	"image"
	"slices"
	"strings"

	tea "github.com/charmbracelet/bubbletea"

	"scd2hive/translate"
	"scd2hive/translate/finding"
	"scd2hive/translate/program"
	"scd2hive/translate/scd2/mapping"
	"scd2hive/tui/diagram"
	"scd2hive/tui/view"
)

// mappingScreen shows each stage of the job beside the CTEs that it becomes.
type mappingScreen struct {
	*session
	stages []translate.Stage
	list   view.List
	layout *view.Panes
	// legacy is the left pane's last page, for legacyWidth.
	legacy      view.Page
	legacyWidth int
}

func newMappingScreen(s *session) *mappingScreen {
	m := &mappingScreen{session: s, list: view.List{Title: view.Plain.Of("What the job does")}}
	m.layout = view.NewPanes(&m.list, &view.Pager{Fill: m.legacyPage}, &view.Pager{Fill: m.hivePage})
	return m
}

func (m *mappingScreen) refresh() {
	m.stages, m.legacyWidth = m.load.Stages(), 0
	rows := make([]view.Row, len(m.stages))
	for i, stage := range m.stages {
		rows[i] = view.Row{view.Strong.Of(stage.Title), view.Plain.Of(summary(m.load, stage))}
	}
	if len(m.stages) == 0 {
		whole := translate.Stage{Title: "whole job"}
		for _, step := range m.load.Steps() {
			whole.Legacy = append(whole.Legacy, step.Head())
		}
		m.stages, rows = []translate.Stage{whole}, []view.Row{{view.Strong.Of(whole.Title), view.Plain.Of("could not be divided into stages")}}
	}
	m.list.Show(rows)
}

// summary says in one line what a stage does.
func summary(load *translate.Load, stage translate.Stage) string {
	if stage.IsStatement() {
		return stage.Summary
	}
	m := load.Mapping
	switch stage.Stage {
	case mapping.RewindStage:
		return "undoes an earlier run of the same night"
	case mapping.SourceStage:
		return "reads " + tableNames(load.Reads)
	case mapping.LookupStage:
		if m.Current == nil {
			return "matches on " + names(m.Named(mapping.BusinessKey))
		}
		return fmt.Sprintf("matches on %s, where %s", names(m.Named(mapping.BusinessKey)), translate.Spell(m.Current))
	case mapping.CompareStage:
		if m.EveryRow {
			return "takes every matched row as changed"
		}
		return "looks for a change in " + names(m.Named(mapping.Tracked))
	case mapping.UpdateStage:
		return "closes with " + assignments(m.Close, func(string) bool { return true })
	case mapping.InsertKeyStage:
		return opening(m, m.NewKey)
	case mapping.InsertVersionStage:
		return opening(m, m.NewVersion)
	case mapping.OverwriteStage:
		return "changes in place " + names(m.Named(mapping.Overwritten))
	default:
		return deleteMeanings[m.Deletes.Policy.String()]
	}
}

func opening(m *mapping.Mapping, list []program.Assignment) string {
	return "opens with " + assignments(list, func(column string) bool {
		return column == m.Validity.From || column == m.Validity.To || m.Flag != nil && column == m.Flag.Column
	})
}

func assignments(list []program.Assignment, wanted func(column string) bool) string {
	var parts []string
	for _, a := range list {
		if wanted(a.Column) {
			parts = append(parts, a.Column+" = "+translate.Spell(withoutCasts(a.Value)))
		}
	}
	return names(parts)
}

// withoutCasts is the gist of a value. The panes below a summary have all of it.
func withoutCasts(e program.Expr) program.Expr {
	if cast, ok := e.(*program.Cast); ok {
		return withoutCasts(cast.Value)
	}
	return program.MapOperands(e, withoutCasts)
}

func (m *mappingScreen) stage() translate.Stage {
	i, _ := m.list.Cursor()
	return m.stages[i]
}

// subject tells the stage under the cursor from others, which may have its title.
func (m *mappingScreen) subject() string {
	i, _ := m.list.Cursor()
	return fmt.Sprint(m.load.Form, i)
}

func (m *mappingScreen) legacyPage(width int) view.Page {
	stage := m.stage()
	if m.legacy.Subject == m.subject() && m.legacyWidth == width {
		return m.legacy
	}
	title := "DataStage"
	text, centre := m.drawGraphs(stage)
	if len(m.load.Diagrams()) == 0 {
		title = "Oracle"
	}
	if len(stage.Legacy) == 0 {
		text = view.Paragraphs(prose(view.Muted, "The job has no step of its own for this stage.", width), text)
	}
	subjects := map[string]bool{}
	for _, name := range m.load.SubjectsOf(stage) {
		subjects[name] = true
	}
	settled := centre != image.Point{}
	for _, step := range stage.Legacy {
		text = view.Paragraphs(text, prose(view.Muted, shortPlace(step.Place), width))
		for _, line := range m.numbered(step, width) {
			marked, _, found := markNames(line, subjects)
			if found && !settled && (centre.Y == 0 || compares(line.String())) {
				centre.Y, settled = len(text), compares(line.String())
			}
			text = append(text, marked)
		}
	}
	if slices.ContainsFunc(stage.Legacy, func(step *program.Header) bool { return isDescribed(step.Place, step.Text) }) {
		text = view.Paragraphs(text, m.derivations(subjects, width))
	}
	m.legacy, m.legacyWidth = view.Page{Title: view.Plain.Of(title), Subject: m.subject(), Content: text, Centre: centre}, width
	return m.legacy
}

// derivations says what the job does with some columns, which a box does not show as SQL does.
func (m *mappingScreen) derivations(columns map[string]bool, width int) view.Text {
	if m.load.Suggested == nil {
		return nil
	}
	var text view.Text
	for _, column := range m.load.Suggested.Columns {
		if columns[column.Name] {
			text = append(text, view.Hanging(view.Space(2), view.Join(view.Heading.Of(column.Name), view.Plain.Of(": "+column.Why)), width)...)
		}
	}
	return text
}

// drawGraphs draws the jobs that have a part in the stage. It also returns the box to look at, unless the stage is
// SQL that a box merely holds.
func (m *mappingScreen) drawGraphs(stage translate.Stage) (text view.Text, centre image.Point) {
	for _, d := range m.load.Diagrams() {
		lit := boxesOf(stage, d, m.load.Target)
		if len(lit) == 0 && len(stage.Legacy) > 0 && m.load.Mapping != nil {
			continue
		}
		drawing, middle := diagram.Draw(d.Diagram, lit)
		text = view.Paragraphs(text, view.Text{view.Muted.Of("job " + d.Job)})
		if centre == (image.Point{}) && slices.ContainsFunc(stage.Legacy, func(step *program.Header) bool {
			return step.Place.Job == d.Job && isDescribed(step.Place, step.Text)
		}) {
			centre = middle.Add(image.Pt(0, len(text)))
		}
		text = append(text, drawing...)
	}
	return text, centre
}

func (m *mappingScreen) hivePage(width int) view.Page {
	stage := m.stage()
	page := view.Page{Title: view.Plain.Of("Hive"), Subject: m.subject()}
	if f, held := firstHold(m.load); held && m.load.Status == translate.Manual {
		page.Content = view.Paragraphs(prose(view.Bad, "There is no HQL, as the load is manual:", width), prose(view.Plain, f.Message, width))
		return page
	}
	lines := strings.Split(stage.HQL, "\n")
	// A low pane starts at the code, and not at the comments above it.
	const linesOfCode = 2
	page.Centre.Y = slices.IndexFunc(lines, func(line string) bool { return !strings.HasPrefix(line, "--") }) + linesOfCode
	if stage.Stage == mapping.CompareStage {
		page.Centre.Y = max(page.Centre.Y, slices.IndexFunc(lines, func(line string) bool { return !strings.HasPrefix(line, "--") && compares(line) }))
	}
	page.Content = view.Lazy{Count: len(lines), Make: func(i int) view.Line { return m.hive.Line(lines[i]) }}
	return page
}

func (m *mappingScreen) actions() []action {
	return []action{
		m.nextPage(), m.otherForm(), m.byHand(),
		keyJobSet.does(m.chooseJobs).onlyIf(m.load != nil && len(m.load.Alternatives) > 0, "Only one set of jobs does this load."),
	}
}

func (m *mappingScreen) chooseJobs() {
	var choices []choice
	for _, jobs := range append([][]string{m.load.Chosen}, m.load.Alternatives...) {
		choices = append(choices, choice{label: names(jobs), do: func() tea.Cmd {
			d := m.load.Decisions()
			d.Jobs = jobs
			return m.decide(d, "The load is taken from "+names(jobs))
		}})
	}
	m.dialog = newMenu(m.session, "Jobs", "Each of these does the whole load. Which one runs in production?", 0, choices)
}

func (m *mappingScreen) panes() *view.Panes { return m.layout }

// sideBySideWidth is the least at which two panes of code can be read beside each other.
const sideBySideWidth = 100

func (m *mappingScreen) place() finding.Place {
	if steps := m.stage().Legacy; len(steps) > 0 {
		return steps[0].Place
	}
	return finding.Place{}
}

func (m *mappingScreen) draw(area image.Rectangle) view.Text {
	stages, code := view.SplitTop(area, min(len(m.stages)+2, area.Dy()*9/20))
	legacy, hive := view.SplitLeft(code, area.Dx()/2)
	if area.Dx() < sideBySideWidth {
		stages, code = view.SplitTop(area, min(len(m.stages)+2, max(area.Dy()/4, 3)))
		legacy, hive = view.SplitTop(code, code.Dy()/2)
	}
	return m.layout.Draw(area, stages, legacy, hive)
}

func (m *mappingScreen) hint() view.Line {
	if inSteps(m.load) {
		return view.Muted.Of("Move through the statements: each is shown beside its HQL.")
	}
	if m.load.GaveUp && !m.load.Decisions().ByHand {
		return view.Caution.Of("This is a best guess: the job was not fully recognised. Findings says why.")
	}
	return view.Muted.Of("Move through the stages: each is shown beside the HQL that it becomes.")
}
