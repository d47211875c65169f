package tui

import (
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

// questionsScreen lists the open questions, and below them what the configuration has answered.
type questionsScreen struct {
	*session
	filter
	shown    []translate.Question
	answered []settings.Entry
	list     view.List
	layout   *view.Panes
}

func newQuestionsScreen(s *session) *questionsScreen {
	q := &questionsScreen{session: s}
	q.list.Header, q.list.LastShare = view.Headings("", "holds up", "question"), 2
	q.layout, q.apply = view.NewPanes(&q.list, &view.Pager{Fill: q.detail}), q.refresh
	return q
}

func (q *questionsScreen) refresh() {
	all, title := q.questions(), "Questions"
	if len(q.loads.ticked) > 0 {
		var cases []translate.Case
		for _, question := range all {
			cases = append(cases, slices.DeleteFunc(slices.Clone(question.Cases), func(c translate.Case) bool { return !q.loads.ticked[c.Of] })...)
		}
		all, title = translate.Ask(cases), "Questions of the ticked loads"
	}
	q.shown = slices.DeleteFunc(slices.Clone(all), func(question translate.Question) bool {
		return !q.passes(strings.ToLower(strings.Join(slices.Concat([]string{question.Text, question.Subject, string(question.Code)}, question.Loads, question.Jobs), " ")))
	})
	config, _ := settings.ReadConfig(q.configPath()) // a mistake in it is reported by whatever reads or changes the project
	q.answered = slices.DeleteFunc(config.Entries(), func(entry settings.Entry) bool { return !q.passes(strings.ToLower("answered " + entry.Line())) })
	var rows []view.Row
	for _, question := range q.shown {
		gravest := slices.MaxFunc(question.Cases, func(a, b translate.Case) int { return int(a.Holds) - int(b.Holds) }).Holds
		rows = append(rows, view.Row{statusTones[gravest].Of(statusMarks[gravest]), view.Muted.Of(question.Holds()), view.Plain.Of(question.Text)})
	}
	for _, entry := range q.answered {
		rows = append(rows, view.Row{view.Good.Of("✓"), view.Good.Of("answered"), view.Muted.Of(entry.Line())})
	}
	q.list.Title, q.list.Empty = q.title(title), "Nothing is open. Esc goes to the loads."
	if q.text != "" {
		q.list.Empty = noMatch
	}
	q.list.Show(rows)
}

func (q *questionsScreen) current() (question *translate.Question, entry *settings.Entry) {
	switch i, ok := q.list.Cursor(); {
	case !ok:
		return nil, nil
	case i < len(q.shown):
		return &q.shown[i], nil
	default:
		return nil, &q.answered[i-len(q.shown)]
	}
}

func (q *questionsScreen) place() finding.Place {
	if question, _ := q.current(); question != nil {
		return question.Cases[0].Place
	}
	return finding.Place{File: q.configPath()}
}

// shownPoints is how many of a question's points its summary has.
const shownPoints = 3

func (q *questionsScreen) detail(width int) view.Page {
	question, entry := q.current()
	if entry != nil {
		text := prose(view.Plain, q.configPath()+" says under "+string(entry.Section)+": "+entry.Line(), width)
		return view.Page{Title: view.Plain.Of("Answered"), Content: view.Paragraphs(text, prose(view.Muted, "d takes the answer back.", width))}
	}
	if question == nil {
		return view.Page{}
	}
	points := question.Points()
	var said view.Text
	for _, point := range points[:min(len(points), shownPoints)] {
		said = append(said, view.Hanging(view.Muted.Of("· "), view.Strong.Of(point[0].Evidence()), width)...)
	}
	if more := len(points) - shownPoints; more > 0 {
		said = append(said, view.Muted.Format("  and %d more; space shows each", more))
	}
	return view.Page{
		Title: view.Plain.Of(string(question.Code)), Subject: question.Text,
		Content: view.Paragraphs(said, q.evidence(points[0][0], slices.Concat(question.Loads, question.Jobs), width)),
	}
}

// evidence shows where a case stands, what it means, and what else shares it.
func (s *session) evidence(c translate.Case, holds []string, width int) view.Text {
	entry, _ := finding.Explain(c.Code)
	quoted := s.quoted(c.Excerpt, c.Place, width)
	for i, line := range quoted {
		quoted[i], _, _ = markNames(line, map[string]bool{translate.Word(c.Subject): true})
	}
	return view.Paragraphs(
		append(prose(view.Muted, shortPlace(c.Place), width), quoted...),
		view.Facts(width,
			view.Fact{Label: "means", Value: view.Plain.Of(entry.Meaning)},
			view.Fact{Label: "to do", Value: view.Plain.Of(entry.Advice)},
			view.Fact{Label: "holds up", Value: view.Plain.Of(names(holds))}),
	)
}

func (q *questionsScreen) actions() []action {
	const noQuestion = "The cursor is not on an open question."
	question, entry := q.current()
	each := func() { q.asked, q.page = *question, pointsPage }
	return []action{
		keyReply.does(func() {
			q.offerAnswers(*question, choice{"Look at each", "and choose among them", func() tea.Cmd { each(); return nil }})
		}).onlyIf(question != nil, noQuestion),
		keyEach.does(each).onlyIf(question != nil, noQuestion),
		keyTakeBack.starts(func() tea.Cmd { return q.stateOrSayWhyNot(settings.Entry{Section: entry.Section, Key: entry.Key}) }).
			onlyIf(entry != nil, "The cursor is not on an answer."),
		keyQuestions.does(func() { q.page = projectPage }).called("loads"),
		q.action(q.session),
	}
}

func (q *questionsScreen) panes() *view.Panes { return q.layout }

func (q *questionsScreen) draw(area image.Rectangle) view.Text {
	list, detail := listAndEvidence(area, len(q.shown)+len(q.answered))
	return q.layout.Draw(area, list, detail)
}

// listAndEvidence gives the evidence at least half of the room.
func listAndEvidence(area image.Rectangle, rows int) (list, detail image.Rectangle) {
	const chrome = 3
	if rows+chrome > area.Dy()/2 && area.Dx() >= wideWidth {
		return view.SplitLeft(area, area.Dx()/2)
	}
	return view.SplitTop(area, min(max(rows, 1)+chrome, area.Dy()*9/20))
}

func (q *questionsScreen) hint() view.Line {
	if len(q.questions()) == 0 {
		return view.Good.Of("No question is open. Esc goes to the loads, where w writes them.")
	}
	return view.Muted.Format("%s open. An answer applies to the whole project, and u undoes it.", report.Count(len(q.questions()), "question"))
}

// pointsScreen has each thing that one question's findings say, so that only some can be answered.
type pointsScreen struct {
	*session
	points [][]translate.Case
	// leftOut holds the points that are not ticked.
	leftOut map[int]bool
	// of is the revision that the points are from.
	of     int
	list   view.List
	layout *view.Panes
}

func newPointsScreen(s *session) *pointsScreen {
	p := &pointsScreen{session: s, points: s.asked.Points(), leftOut: map[int]bool{}, of: s.revision}
	p.list.Title, p.list.Header, p.list.LastShare = view.Plain.Of(s.asked.Text), view.Headings("", "in", "finding"), 2
	p.layout = view.NewPanes(&p.list, &view.Pager{Fill: p.detail})
	return p
}

func holders(cases []translate.Case) (ids []string) {
	for _, c := range cases {
		ids = append(ids, c.Of)
	}
	return slices.Compact(ids)
}

func (p *pointsScreen) refresh() {
	if p.of != p.revision { // it has been answered
		p.page = questionsPage
		return
	}
	rows := make([]view.Row, len(p.points))
	for i, point := range p.points {
		ids := holders(point)
		where := view.Muted.Of(ids[0])
		if len(ids) > 1 {
			where = view.Muted.Format("%d loads and jobs", len(ids))
		}
		rows[i] = view.Row{tickBox(!p.leftOut[i]), where, view.Plain.Of(point[0].Evidence())}
	}
	p.list.Show(rows)
}

func tickBox(ticked bool) view.Line {
	if ticked {
		return view.Accent.Of("[x]")
	}
	return view.Muted.Of("[ ]")
}

func (p *pointsScreen) current() []translate.Case {
	i, _ := p.list.Cursor()
	return p.points[i]
}

func (p *pointsScreen) place() finding.Place { return p.current()[0].Place }

func (p *pointsScreen) detail(width int) view.Page {
	point := p.current()
	return view.Page{
		Title: view.Plain.Of(string(point[0].Code)), Subject: point[0].Evidence(),
		Content: view.Paragraphs(prose(view.Strong, point[0].Evidence(), width), p.evidence(point[0], holders(point), width)),
	}
}

func (p *pointsScreen) actions() []action {
	var ticked []translate.Case
	none := true
	for i, point := range p.points {
		if !p.leftOut[i] {
			ticked, none = append(ticked, point...), false
		}
	}
	return []action{
		keyAnswerTicked.does(func() { p.offerAnswers(translate.Ask(ticked)[0]) }).onlyIf(!none, "Nothing is ticked."),
		keyTickPoint.does(func() {
			i, _ := p.list.Cursor()
			p.leftOut[i] = !p.leftOut[i]
			p.refresh()
			p.list.Move(view.Down)
		}),
		keyTickPoints.does(func() {
			for i := range p.points {
				p.leftOut[i] = !none
			}
			p.refresh()
		}),
		keyOpenFinding.does(func() { p.load, p.page = p.loads.get(p.current()[0].Of), findingsPage }).
			onlyIf(len(p.points) > 0 && p.current()[0].Load != nil, "The job could not be read, so it has no screens."),
	}
}

func (p *pointsScreen) panes() *view.Panes { return p.layout }

func (p *pointsScreen) draw(area image.Rectangle) view.Text {
	list, detail := listAndEvidence(area, len(p.points))
	return p.layout.Draw(area, list, detail)
}

func (p *pointsScreen) hint() view.Line {
	return view.Muted.Of("Untick what the answer is not true of.")
}
