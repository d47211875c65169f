package tui

import (
	"cmp"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	tea "github.com/charmbracelet/bubbletea"

	"scd2hive/translate"
	"scd2hive/translate/finding"
	"scd2hive/translate/input"
	"scd2hive/translate/output"
	"scd2hive/tui/view"
)

// placed is a screen whose cursor is on some place in the input.
type placed interface{ place() finding.Place }

// editorsWithLines take +LINE ahead of a file.
var editorsWithLines = []string{"vi", "vim", "nvim", "view", "nano", "pico", "emacs", "emacsclient", "micro", "kak", "joe", "gedit", "less"}

// editorCommand opens a file in the user's editor. No shell sees the file's name, and no editor takes it for an option.
func editorCommand(editor, file string, line int) *exec.Cmd {
	words := []string{editor}
	if _, err := exec.LookPath(editor); err != nil {
		words = strings.Fields(editor)
	}
	if line > 0 && slices.Contains(editorsWithLines, strings.TrimSuffix(filepath.Base(words[0]), ".exe")) {
		words = append(words, fmt.Sprintf("+%d", line))
	}
	file, _ = filepath.Abs(file)
	return exec.Command(words[0], append(words[1:], file)...)
}

func userEditor() string {
	return cmp.Or(strings.TrimSpace(os.Getenv("VISUAL")), strings.TrimSpace(os.Getenv("EDITOR")))
}

// edit hands the terminal to the editor, and says what follows if the file has changed.
func (s *session) edit(file string, line int, ifChanged string) tea.Cmd {
	before, _ := os.Stat(file)
	return tea.ExecProcess(editorCommand(userEditor(), file, line), func(err error) tea.Msg {
		return finishedMsg(func() tea.Cmd {
			s.revision++
			if after, _ := os.Stat(file); err != nil {
				s.notice = view.Bad.Format("The editor failed: %v.", err)
			} else if before != nil && after != nil && !after.ModTime().Equal(before.ModTime()) {
				s.notice = view.Caution.Of(ifChanged)
			}
			return tea.EnableMouseCellMotion
		})
	})
}

func (m *model) editorActions() []action {
	const noEditor = "Set $EDITOR to open files."
	var place finding.Place
	hasLoad := m.load != nil && (m.page == projectPage || m.page.showsLoad())
	if screen, ok := m.screen().(placed); ok {
		place = screen.place()
	}
	if place.File == "" && hasLoad && len(m.load.Jobs) > 0 {
		place = m.load.Jobs[0]
	}
	isPacked := input.IsArchive(place.File) || strings.EqualFold(filepath.Ext(place.File), ".isx")
	return []action{
		keyEditSource.starts(func() tea.Cmd { return m.edit(place.File, place.Line, "The file has changed. R reads it again.") }).
			onlyIf(place.File != "", "There is no file to open here.").onlyIf(!isPacked, "The job is inside an archive, which an editor cannot show.").
			onlyIf(userEditor() != "", noEditor).quietly(),
		keyEditHQL.starts(m.editHQL).onlyIf(hasLoad, "There is no load to show.").onlyIf(userEditor() != "", noEditor).quietly(),
	}
}

// editHQL opens the script, or the file on Preview, from the output folder. It writes the load first if that is behind.
func (m *model) editHQL() tea.Cmd {
	file := m.load.Script()
	if preview, ok := m.screen().(*previewScreen); ok {
		file = preview.files[preview.at].File
	}
	open := func() tea.Cmd {
		return m.edit(filepath.Join(m.config.Output, file.Path), 0, "The file is now edited by hand, so no run will replace it unasked.")
	}
	if folder, err := output.Open(m.config.Output); err == nil {
		if state, _, _ := folder.Compare(file); state == output.Current || state == output.Edited {
			return open()
		}
	}
	return m.write([]*translate.Load{m.load}, open)
}
