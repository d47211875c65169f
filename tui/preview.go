package tui

import (
	"fmt"
	"image"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff"
	tea "github.com/charmbracelet/bubbletea"

	"scd2hive/translate"
	"scd2hive/translate/finding"
	"scd2hive/translate/output"
	"scd2hive/translate/report"
	"scd2hive/tui/view"
)

// previewScreen shows the load's files, or how they differ from those on disk, and writes them.
type previewScreen struct {
	*session
	files []previewFile
	// at indexes the file in sight, and lines are its text or its diff.
	at    int
	diff  bool
	lines []string
	// start is the line at which it opens.
	start int

	query string
	// matches are the lines that have the query, and match indexes the one last gone to.
	matches []int
	match   int

	pager  view.Pager
	layout *view.Panes
}

type previewFile struct {
	output.File
	state  output.State
	onDisk string
}

func newPreviewScreen(s *session) *previewScreen {
	p := &previewScreen{session: s}
	p.pager.Fill = p.fill
	p.layout = view.NewPanes(&p.pager)
	return p
}

func (p *previewScreen) refresh() {
	folder, err := output.Open(p.config.Output)
	p.files = nil
	for _, file := range p.load.Files {
		shown := previewFile{File: file}
		if err == nil {
			shown.state, shown.onDisk, err = folder.Compare(file)
		}
		if file == p.load.Script() {
			p.files = slices.Insert(p.files, 0, shown)
		} else {
			p.files = append(p.files, shown)
		}
	}
	if err != nil && p.notice == nil {
		p.notice = view.Bad.Format("%v.", err)
	}
	p.show(p.at)
}

func (p *previewScreen) show(at int) {
	p.at = (at + len(p.files)) % len(p.files)
	file := p.files[p.at]
	text := file.Text
	if p.diff = p.diff && file.differs(); p.diff {
		text = udiff.Unified("on disk", "to write", strings.ReplaceAll(file.onDisk, "\r\n", "\n"), file.Text)
	}
	p.lines = strings.Split(strings.TrimSuffix(text, "\n"), "\n")
	if p.start = 0; !p.diff {
		p.start = p.firstStage()
	}
	p.findMatches()
}

func (f previewFile) differs() bool { return f.state == output.Outdated || f.state == output.Edited }

func (p *previewScreen) findMatches() {
	p.matches, p.match = nil, -1
	if p.query == "" {
		return
	}
	for i, line := range p.lines {
		if strings.Contains(strings.ToLower(line), strings.ToLower(p.query)) {
			p.matches = append(p.matches, i)
		}
	}
}

// search goes to the first match from the top of the pane on.
func (p *previewScreen) search(query string) {
	p.query = query
	p.findMatches()
	first, _ := slices.BinarySearch(p.matches, p.pager.Top())
	p.goToMatch(first)
}

func (p *previewScreen) goToMatch(i int) {
	if n := len(p.matches); n > 0 {
		p.match = (i + n) % n
		p.pager.Reveal(p.matches[p.match])
	}
}

// goToPart moves in a direction to the nearest comment that heads a part of a script, or hunk of a diff.
func (p *previewScreen) goToPart(direction int) {
	mark := "--"
	if p.diff {
		mark = "@@"
	}
	for i := p.pager.Top() + direction; i >= 0 && i < len(p.lines); i += direction {
		if i == 0 || strings.HasPrefix(p.lines[i], mark) && !strings.HasPrefix(p.lines[i-1], mark) {
			p.pager.Show(i)
			return
		}
	}
}

func (p *previewScreen) clear() bool {
	had := p.query != "" || p.diff
	p.query, p.diff = "", p.diff && p.query != ""
	p.show(p.at)
	return had
}

func (p *previewScreen) fill(int) view.Page {
	file := p.files[p.at]
	title := view.Plain.Of(filepath.Join(p.config.Output, file.Path))
	if p.diff {
		title = view.Join(view.Plain.Of("Changes to "), title)
	}
	if p.query != "" {
		title = view.Join(title, view.Caution.Format(" /%s: %d of %d", p.query, p.match+1, len(p.matches)))
	}
	return view.Page{Title: title, Subject: fmt.Sprint(file.Path, p.diff), Content: view.Lazy{Count: len(p.lines), Make: p.line}, Start: p.start}
}

// firstStage returns the first line below a script's heading that cites the job, which is where its work begins.
func (p *previewScreen) firstStage() int {
	below := max(slices.Index(p.lines, ""), 0)
	at := slices.IndexFunc(p.lines[below:], func(line string) bool {
		return slices.ContainsFunc(p.load.Jobs, func(job finding.Place) bool { return strings.Contains(line, path.Base(job.File)) })
	})
	if at < 0 {
		return 0
	}
	return below + at
}

var diffTones = map[string]view.Tone{"+": view.Good, "-": view.Bad, "@": view.Accent}

func (p *previewScreen) line(i int) view.Line {
	text := p.lines[i]
	if p.diff {
		return diffTones[text[:min(len(text), 1)]].Of(text).Marking(p.query, view.Match)
	}
	number := gutter(i+1, len(p.lines))
	if p.match >= 0 && p.matches[p.match] == i {
		number = number.In(view.Heading)
	}
	return view.Join(number, p.hive.Line(text).Marking(p.query, view.Match))
}

func (p *previewScreen) actions() []action {
	const noMatches = "Nothing matches. Press / to search."
	write := keyWrite.starts(p.confirmAndWrite)
	if p.load != nil {
		write = write.called([...]string{translate.Ready: "confirm and write", translate.Review: "write", translate.Manual: "write the draft"}[p.load.Status])
	}
	return []action{
		write,
		p.dryRun(), p.answerAgain(previewPage),
		keyDiff.does(func() { p.diff = !p.diff; p.show(p.at) }).
			onlyIf(len(p.files) > 0 && p.files[p.at].differs(), "There is no other text on disk to compare this file with."),
		keyNextMatch.does(func() { p.goToMatch(p.match + 1) }).onlyIf(len(p.matches) > 0, noMatches),
		keyPrevMatch.does(func() { p.goToMatch(max(p.match, 0) - 1) }).onlyIf(len(p.matches) > 0, noMatches).quietly(),
		keySearch.does(func() {
			field := newPrompt(p.session, "Search", "")
			field.follow, p.dialog = p.search, field
		}),
		keyNextPart.does(func() { p.goToPart(1) }),
		keyPrevPart.does(func() { p.goToPart(-1) }).quietly(),
		keyNextFile.does(func() { p.show(p.at + 1) }),
		keyPrevFile.does(func() { p.show(p.at - 1) }).quietly(),
	}
}

// confirmAndWrite confirms only a load that is ready, so that Enter never stands in for accepting a finding.
func (p *previewScreen) confirmAndWrite() tea.Cmd {
	d := p.load.Decisions()
	if p.load.Status == translate.Ready {
		d = p.load.Confirming()
	}
	return p.decideThen(d, "The load is confirmed", func() tea.Cmd {
		load := p.load
		return p.write([]*translate.Load{load}, func() tea.Cmd {
			p.page, p.advance = projectPage, true
			p.notice = view.Join(p.notice, afterWriting(load))
			return nil
		})
	})
}

func afterWriting(load *translate.Load) view.Line {
	switch load.Status {
	case translate.Manual:
		return view.Bad.Of(" It is a draft, which cannot run.")
	case translate.Review:
		return view.Caution.Format(" It stays review: %s not accepted.", report.Count(countHolds(load), "finding"))
	default:
		return view.Good.Of(" Confirmed.")
	}
}

func (p *previewScreen) panes() *view.Panes { return p.layout }

func (p *previewScreen) draw(area image.Rectangle) view.Text {
	var tabs view.Line
	for i, file := range p.files {
		tab := view.Muted.Format(" %s ", path.Base(file.Path))
		if i == p.at {
			tab = view.Badge.Format(" %s ", path.Base(file.Path))
		}
		if tabs = view.Join(tabs, tab); file.state == output.Edited {
			tabs = view.Join(tabs, view.Caution.Of("(edited) "))
		}
	}
	_, text := view.SplitTop(area, 1)
	return append(view.Text{view.Join(view.Space(1), tabs)}, p.layout.Draw(text, text)...)
}

func (p *previewScreen) hint() view.Line {
	switch p.files[p.at].state {
	case output.Current:
		return view.Muted.Of("The file on disk is the same.")
	case output.Outdated:
		return view.Muted.Of("This replaces an earlier version on disk; d shows what changes.")
	case output.Edited:
		return view.Caution.Of("The file on disk was edited by hand; d shows how. You will be asked.")
	default:
		return view.Muted.Format("Nothing is on disk yet. Enter writes %s.", report.Count(len(p.files), "file"))
	}
}
