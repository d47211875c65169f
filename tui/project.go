package tui

import (
	"fmt"
	"image"
	"slices"
	"strings"

	"scd2hive/translate"
	"scd2hive/translate/finding"
	"scd2hive/translate/program"
	"scd2hive/translate/replay"
	"scd2hive/translate/report"
	"scd2hive/translate/scd2/mapping"
	"scd2hive/tui/view"
)

const (
	barWidth     = 30
	stillReading = "Wait until every load is translated."
)

// projectScreen lists the loads. The one under its cursor is the session's load.
type projectScreen struct {
	*session
	filter
	shown  []*entry
	list   view.List
	layout *view.Panes
	// resting is the load on which the screen itself put the cursor. Until the user moves it, it stays at the top
	// while the list fills.
	resting *translate.Load
	// next stands above the list.
	next view.Line
}

func newProjectScreen(s *session) *projectScreen {
	p := &projectScreen{session: s}
	p.list.Header, p.list.Row = view.Headings("", "status", "load", "what to know"), p.row
	p.layout = view.NewPanes(&p.list, &view.Pager{Fill: p.detail})
	p.apply = p.refilter
	return p
}

func (p *projectScreen) refresh() {
	wasAt, _ := p.list.Cursor()
	before := p.shown
	p.shown = make([]*entry, 0, len(before))
	for _, e := range p.loads.ordered {
		if p.passes(e.words) {
			p.shown = append(p.shown, e)
		}
	}
	title, tickWidth := "Loads", 0
	if p.loads.order > 0 {
		title += " by " + orders[p.loads.order].name
	}
	if n := len(p.loads.ticked); n > 0 {
		title, tickWidth = fmt.Sprintf("%s, %d ticked", title, n), len("[x]")
	}
	p.list.Title, p.list.Empty, p.next = p.title(title), p.whyEmpty(), p.nextStep()
	p.list.Widths = []int{tickWidth, len("x confirmed"), max(p.loads.nameWidth, len("load")), barWidth}
	p.list.SetCount(len(p.shown))
	switch {
	case p.advance:
		p.load, p.advance = nextToDo(before, wasAt, p.load), false
	case p.load == nil, p.load == p.resting:
		p.list.Select(0)
		p.follow()
		p.resting = p.load
		return
	}
	p.resting = nil
	p.list.Select(slices.IndexFunc(p.shown, func(e *entry) bool { return e.Load == p.load }))
	p.follow()
}

// refilter goes to the first match, and stays on the load when the filter is cleared.
func (p *projectScreen) refilter() {
	if p.resting = nil; len(p.words) > 0 {
		p.load = nil
	}
	p.refresh()
}

// follow makes the load under the cursor the session's.
func (p *projectScreen) follow() {
	if i, ok := p.list.Cursor(); ok {
		p.load = p.shown[i].Load
	} else {
		p.load = nil
	}
}

// nextToDo returns the first load after a position that is not done, going round the end.
func nextToDo(entries []*entry, after int, otherwise *translate.Load) *translate.Load {
	for i := range entries {
		if load := entries[(after+1+i)%len(entries)].Load; !isDone(load) {
			return load
		}
	}
	return otherwise
}

func (p *projectScreen) whyEmpty() string {
	switch {
	case p.readFailure != nil:
		return fmt.Sprintf("%v. Mend that, and press R to read again.", p.readFailure)
	case p.reading != nil:
		return "Loads appear here as they are translated."
	case len(p.loads.ordered) > 0:
		return noMatch
	}
	return "Nothing was found to translate. Press o to see each job, and why."
}

func (p *projectScreen) row(i int) view.Row {
	load := p.shown[i].Load
	status := statusMark(load.Status)
	if isDone(load) {
		status = confirmedMark(load)
	}
	return view.Row{tickBox(p.loads.ticked[load.ID]), status, nameOf(load), p.loads.headline(load)}
}

func firstWarning(load *translate.Load) view.Line {
	if i := slices.IndexFunc(load.Findings, func(f translate.Finding) bool { return f.Effect() == finding.Warns }); i >= 0 {
		return view.Muted.Format("; %s", load.Findings[i].Code)
	}
	return nil
}

func gist(load *translate.Load) view.Line {
	if load.IsJob() || load.Mapping == nil {
		return view.Muted.Of("writes " + tableNames(load.Writes))
	}
	var parts []string
	if inSteps(load) {
		parts = append(parts, "in steps")
	}
	if keys := load.Mapping.Named(mapping.BusinessKey); len(keys) > 0 {
		parts = append(parts, "key "+names(keys))
	}
	if tracked := len(load.Mapping.Named(mapping.Tracked)); tracked > 0 || !inSteps(load) {
		parts = append(parts, fmt.Sprintf("%d tracked", tracked))
	}
	return view.Muted.Of(strings.Join(parts, "; "))
}

func (p *projectScreen) detail(width int) view.Page {
	load := p.load
	if load == nil {
		return view.Page{}
	}
	var jobs, files []string
	for _, job := range load.Jobs {
		if jobs = append(jobs, job.Job); !slices.Contains(files, job.File) {
			files = append(files, job.File)
		}
	}
	named := func(role mapping.Role) view.Line {
		if load.Mapping == nil {
			return nil
		}
		return view.Plain.Of(names(load.Mapping.Named(role)))
	}
	text := view.Facts(width,
		view.Fact{Label: "from", Value: view.Join(view.Plain.Of(names(jobs)), view.Muted.Of(" in "+names(files)))},
		view.Fact{Label: "form", Value: formLine(load)},
		view.Fact{Label: "reads", Value: view.Plain.Of(tableNames(load.Reads))},
		view.Fact{Label: "writes", Value: view.Plain.Of(tableNames(slices.DeleteFunc(slices.Clone(load.Writes), func(t program.TableName) bool { return t == load.Target })))},
		view.Fact{Label: "key", Value: named(mapping.BusinessKey)},
		view.Fact{Label: "tracked", Value: named(mapping.Tracked)},
		view.Fact{Label: "overwritten", Value: named(mapping.Overwritten)},
		view.Fact{Label: "replay", Value: replayVerdict(load.Replay)},
	)
	var findings view.Text
	for _, f := range load.Findings {
		line := view.Join(view.Plain.Of(f.Message), view.Muted.Of(" ("+string(f.Code)+")"))
		findings = append(findings, view.Hanging(standing(f).Fit(len("x accepted ")), line, width)...)
	}
	var stages []view.Fact
	for _, stage := range load.Stages() {
		stages = append(stages, view.Fact{Label: stage.Title, Value: view.Plain.Of(summary(load, stage))})
	}
	return view.Page{Title: view.Plain.Of(load.ID), Subject: load.ID, Content: view.Paragraphs(text, findings, view.Facts(width, stages...))}
}

func tableNames(all []program.TableName) string {
	var tables []string
	for _, table := range all {
		tables = append(tables, table.String())
	}
	return names(tables)
}

func replayVerdict(result replay.Result) view.Line {
	switch result.Verdict {
	case replay.Agrees:
		return view.Join(view.Good.Of("agrees"), view.Plain.Of(" with the job on made-up rows"))
	case replay.Differs:
		return view.Join(view.Caution.Of("differs"), view.Plain.Of(" "+result.Example.Summary()))
	default:
		return view.Muted.Of("not run: " + result.Reason)
	}
}

func (p *projectScreen) actions() []action {
	const noLoad = "There is no load to show."
	return []action{
		keyOpen.does(func() { p.page, p.resting = mappingPage, nil }).onlyIf(p.load != nil, noLoad),
		keyQuestions.does(func() { p.page = questionsPage }).onlyIf(p.project != nil, stillReading),
		keyConfirm.starts(p.confirmTicked).onlyIf(p.reading == nil, stillReading).onlyIf(len(p.loads.ticked) > 0, "Tick loads with space first."),
		p.action(p.session),
		keyUnconfirmed.does(p.jumpToNext).onlyIf(p.load != nil, noLoad),
		keyWriteReady.starts(p.writeReady).onlyIf(p.reading == nil, stillReading).
			onlyIf(p.loads.byStatus[translate.Ready] > 0, "No load is ready."),
		p.readHive(),
		keyOtherJobs.does(func() { p.page = jobsPage }),
		keyTickLoad.does(p.tick).onlyIf(p.load != nil, noLoad),
		keyTickLoads.does(p.tickShown).quietly(),
		keySort.does(p.sortNext),
	}
}

func (p *projectScreen) jumpToNext() {
	at, _ := p.list.Cursor()
	next := nextToDo(p.shown, at, nil)
	if next == nil {
		p.notice = view.Good.Of("Every load in the list is confirmed.")
		return
	}
	p.list.Select(slices.IndexFunc(p.shown, func(e *entry) bool { return e.Load == next }))
}

func (p *projectScreen) panes() *view.Panes { return p.layout }

func (p *projectScreen) draw(area image.Rectangle) view.Text {
	_, area = view.SplitTop(area, 1)
	list, detail := listAndDetail(area, len(p.loads.ordered))
	return append(view.Text{view.Join(view.Space(1), p.next)}, p.layout.Draw(area, list, detail)...)
}

func (p *projectScreen) hint() view.Line {
	switch {
	case p.reading != nil:
		progress := p.reading.shown
		return view.Join(view.Bar(progress.Done, progress.Total, barWidth), view.Muted.Format(" %s %d of %d", progress.Phase, progress.Done, progress.Total))
	case p.project == nil:
		return nil
	}
	line := view.Muted.Format("%s in %s.", report.Count(len(p.project.Loads), "load"), report.Count(len(p.project.Jobs), "job"))
	var rest []view.Line
	if n := p.project.CountJobs(translate.ErrorJob); n > 0 {
		rest = append(rest, view.Bad.Format("%s could not be read", report.Count(n, "job")))
	}
	if n := len(p.project.PassedOver); n > 0 {
		rest = append(rest, view.Caution.Format("%s passed over", report.Count(n, "file")))
	}
	if n := len(p.project.Omissions); n > 0 {
		rest = append(rest, view.Muted.Format("%s left out", report.Count(n, "step")))
	}
	if len(rest) == 0 {
		return line
	}
	return view.Join(line, view.Space(1), view.Separated(view.Muted.Of(", "), rest...), view.Muted.Of("; o says why."))
}
