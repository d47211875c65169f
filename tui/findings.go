package tui

import (
	"fmt"
	"image"
	"slices"
	"strings"

	tea "github.com/charmbracelet/bubbletea"

	"scd2hive/translate"
	"scd2hive/translate/finding"
	"scd2hive/translate/report"
	"scd2hive/translate/settings"
	"scd2hive/tui/view"
)

// findingsScreen lists the load's findings and, in a last row, its replay.
type findingsScreen struct {
	*session
	// shared counts, for each of the load's findings that can be accepted, the loads that wait for the same.
	shared map[settings.Acceptance]int
	list   view.List
	layout *view.Panes
}

func newFindingsScreen(s *session) *findingsScreen {
	f := &findingsScreen{session: s, list: view.List{Title: view.Plain.Of("Findings and replay")}}
	f.layout = view.NewPanes(&f.list, &view.Pager{Fill: f.detail})
	return f
}

func (f *findingsScreen) refresh() {
	f.countShared()
	var rows []view.Row
	for _, found := range f.load.Findings {
		rows = append(rows, view.Row{standing(found), view.Plain.Of(string(found.Code)), view.Muted.Of(found.Message)})
	}
	f.list.Show(append(rows, view.Row{view.Muted.Of("· check"), view.Plain.Of("replay"), replayVerdict(f.load.Replay)}))
}

// standing is a mark and a word for what a finding does to its load.
func standing(f translate.Finding) view.Line {
	switch {
	case f.Accepted:
		return view.Good.Of("✓ accepted")
	case f.Holds != translate.Ready:
		return statusMark(f.Holds)
	case f.Effect() == finding.Informs:
		return view.Muted.Of("· note")
	}
	return view.Caution.Of("! warning")
}

func (f *findingsScreen) current() (translate.Finding, bool) {
	if i, ok := f.list.Cursor(); ok && i < len(f.load.Findings) {
		return f.load.Findings[i], true
	}
	return translate.Finding{}, false
}

func (f *findingsScreen) place() finding.Place {
	found, _ := f.current()
	return found.Place
}

func (f *findingsScreen) detail(width int) view.Page {
	found, ok := f.current()
	if !ok {
		return view.Page{Title: view.Plain.Of("replay"), Subject: "replay", Content: drawReplay(f.load.Replay, width)}
	}
	entry, _ := finding.Explain(found.Code)
	var example view.Text
	if result := f.load.Replay; found.Code == finding.ReplayDiffers && result.Example != nil {
		example = drawExample(result.Example, width)
	} else if found.Code == finding.DepartsFromJob && result.Choice != nil {
		example = drawExample(result.Choice, width)
	}
	text := view.Paragraphs(
		prose(view.Strong, found.Message, width),
		example,
		view.Facts(width, view.Fact{Label: "note", Value: view.Good.Of(found.Acceptance.Note)}, view.Fact{Label: "to do", Value: view.Plain.Of(entry.Advice)}),
		prose(view.Muted, entry.Meaning, width),
		append(prose(view.Muted, found.Place.String(), width), f.excerpt(found.Finding, width)...),
	)
	return view.Page{Title: view.Plain.Of(string(found.Code)), Subject: string(found.Code) + found.Message, Content: text}
}

// excerpt shows a finding's whole statement where the finding quotes only its start, and points out its columns.
func (f *findingsScreen) excerpt(found finding.Finding, width int) view.Text {
	lines := f.quoted(found.Excerpt, found.Place, width)
	start := strings.TrimSpace(strings.TrimSuffix(found.Excerpt, "…"))
	if step := stepAt(f.load, found.Place); step != nil && start != "" && strings.HasPrefix(step.Text, start) {
		lines = f.numbered(step, width)
	}
	columns := map[string]bool{}
	if word := translate.Word(found.Subject); word != "" {
		columns[word] = true
	}
	for _, name := range found.Columns {
		columns[name] = true
	}
	for i := 0; i < len(lines) && len(columns) > 0; i++ {
		lines[i], _, _ = markNames(lines[i], columns)
	}
	return lines
}

// settledOn names the screen for the codes that are not about columns or stages.
var settledOn = map[finding.Code]page{
	finding.NoKey: keysPage, finding.NullBlindCompare: columnsPage, finding.JobChanged: columnsPage,
	finding.MappedByHand: columnsPage, finding.DepartsFromJob: columnsPage, finding.ImpossibleChoice: columnsPage,
	finding.ParameterDefault: historyPage, finding.ForeignTable: historyPage, finding.OutsideSource: historyPage,
}

// settledBy names the row of the history screen for the codes that are about one setting.
var settledBy = map[finding.Code]string{
	finding.SameHiveTable: tableLabel, finding.HiveName: tableLabel, finding.StartFromSource: startLabel, finding.VersionGap: endingLabel,
	finding.KeyAssumedGenerated: surrogateLabel, finding.RerunStep: undoLabel, finding.StaysDeleted: deletesLabel,
}

func (f *findingsScreen) settlingPage(found translate.Finding) page {
	if found.Code == finding.ImpossibleChoice && len(f.load.Problems) > 0 && f.load.Problems[0].Path[0] != "roles" {
		return historyPage
	}
	if example := f.load.Replay.Example; found.Code == finding.ReplayDiffers && example != nil && !inSteps(f.load) {
		if slices.Contains(f.load.Timeline().Columns, example.Cell.Column) {
			return historyPage
		}
		return columnsPage
	}
	if settledBy[found.Code] != "" || found.Code == finding.NotScheduled {
		return historyPage
	}
	if p, ok := settledOn[found.Code]; ok {
		return p
	}
	if len(found.Columns) > 0 {
		return columnsPage
	}
	return mappingPage
}

func (f *findingsScreen) actions() []action {
	found, ok := f.current()
	const onReplay = "The replay is a check. Where it differs, it has a finding of its own."
	accept := keyAccept.starts(func() tea.Cmd { return f.accept(found) }).onlyIf(ok, onReplay).
		onlyIf(found.Holds != translate.Manual, "This finding cannot be accepted: there is no HQL until it is mended.").
		onlyIf(found.CanAccept || found.Accepted, "This finding does not hold the load up, so there is nothing to accept.")
	if found.Accepted {
		accept = accept.called("withdraw")
	}
	settle := keySettle.does(func() {
		f.page, f.wanted = f.settlingPage(found), settledBy[found.Code]
		if len(found.Columns) > 0 && (f.page == keysPage || f.page == columnsPage) {
			f.wanted = found.Columns[0]
		}
	}).onlyIf(ok, onReplay)
	if ok {
		settle = settle.called("go to " + f.settlingPage(found).String())
	}
	nullSafe := f.allNullSafe()
	nullSafe.minor = found.Code != finding.NullBlindCompare
	if question, ok := f.questionOf(found); ok {
		settle = keySettle.does(func() { f.offerAnswers(question) }).called("answer")
	}
	everywhere := keyAcceptEverywhere.does(func() { f.offerEverywhere(found) }).onlyIf(found.CanAccept, "This finding does not wait to be accepted.").
		onlyIf(f.reading == nil, stillReading).onlyIf(f.shared[sameness(found)] > 1, "No other load waits for this very finding.")
	if everywhere.unable == "" {
		everywhere = everywhere.called(fmt.Sprintf("in %d loads", f.shared[sameness(found)]))
	}
	return []action{f.nextPage(), accept, everywhere, f.otherForm(), nullSafe, f.byHand(), settle}
}

func (f *findingsScreen) panes() *view.Panes { return f.layout }

// draw keeps the detail below the list at any width, since the replay's tables need all of it.
func (f *findingsScreen) draw(area image.Rectangle) view.Text {
	list, detail := view.SplitTop(area, min(len(f.load.Findings)+3, area.Dy()*2/5))
	return f.layout.Draw(area, list, detail)
}

func (f *findingsScreen) hint() view.Line {
	switch f.load.Status {
	case translate.Manual:
		return view.Bad.Of("The load has no HQL until what is marked manual is mended.")
	case translate.Review:
		return view.Caution.Format("%s to accept with a. Until then the load stays review.", report.Count(countHolds(f.load), "finding"))
	default:
		return view.Muted.Of("Nothing holds this load up.")
	}
}
