package tui

import (
	"image"
	"os"
	"path/filepath"
	"slices"
	"strings"

	tea "github.com/charmbracelet/bubbletea"

	"scd2hive/tui/view"
)

// pickerScreen asks for the file or folder to read.
type pickerScreen struct {
	*session
	filter
	folder string
	shown  []pathEntry
	list   view.List
	layout *view.Panes
}

type pathEntry struct {
	name     string
	isFolder bool
}

var (
	thisFolder  = pathEntry{".", true}
	folderAbove = pathEntry{"..", true}
)

func newPickerScreen(s *session) *pickerScreen {
	p := &pickerScreen{session: s, folder: "."}
	p.layout, p.apply = view.NewPanes(&p.list), p.refresh
	return p
}

func (p *pickerScreen) refresh() {
	entries, err := os.ReadDir(p.folder)
	if err != nil {
		p.notice = view.Bad.Format("%v.", err)
	}
	var folders, files []pathEntry
	if len(p.words) == 0 {
		folders = []pathEntry{thisFolder, folderAbove}
	}
	for _, entry := range entries {
		name := entry.Name()
		if strings.HasPrefix(name, ".") || !p.passes(strings.ToLower(name)) {
			continue
		}
		if info, err := os.Stat(filepath.Join(p.folder, name)); err == nil && info.IsDir() {
			folders = append(folders, pathEntry{name, true})
		} else {
			files = append(files, pathEntry{name, false})
		}
	}
	p.shown = append(folders, files...)
	rows := make([]view.Row, len(p.shown))
	for i, entry := range p.shown {
		rows[i] = entry.row()
	}
	title, _ := filepath.Abs(p.folder)
	p.list.Title, p.list.Empty = p.title(title), noMatch
	p.list.Show(rows)
}

func (e pathEntry) row() view.Row {
	switch {
	case e == thisFolder:
		return view.Row{view.Accent.Of("./"), view.Muted.Of("read this folder, with all that is in it")}
	case e.isFolder:
		return view.Row{view.Accent.Of(e.name + "/")}
	}
	return view.Row{view.Plain.Of(e.name)}
}

func (p *pickerScreen) actions() []action {
	i, hasRow := p.list.Cursor()
	readIt := func() tea.Cmd {
		p.touched, p.given, p.undone = false, nil, nil
		return p.read([]string{filepath.Join(p.folder, p.shown[i].name)})
	}
	return []action{
		keyPick.starts(func() tea.Cmd {
			if entry := p.shown[i]; entry.isFolder && entry != thisFolder {
				p.enter(entry.name)
				return nil
			}
			return readIt()
		}).onlyIf(hasRow, noMatch),
		keyPickFolder.starts(readIt).onlyIf(hasRow, noMatch),
		keyParent.does(func() { p.enter(folderAbove.name) }),
		p.action(p.session),
	}
}

func (p *pickerScreen) enter(name string) {
	left, _ := filepath.Abs(p.folder)
	p.folder = filepath.Join(p.folder, name)
	p.set("")
	if p.list.Select(0); name == folderAbove.name {
		p.list.Select(slices.Index(p.shown, pathEntry{filepath.Base(left), true}))
	}
}

func (p *pickerScreen) panes() *view.Panes { return p.layout }

func (p *pickerScreen) draw(area image.Rectangle) view.Text { return p.layout.Draw(area, area) }

func (p *pickerScreen) hint() view.Line {
	return view.Muted.Of("Choose a DataStage export, an Oracle script, or a folder of them.")
}
