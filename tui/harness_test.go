package tui

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	tea "github.com/charmbracelet/bubbletea"
	"github.com/charmbracelet/x/ansi"
	"github.com/muesli/termenv"

	"scd2hive/translate"
	"scd2hive/translate/output"
	"scd2hive/translate/settings"
	"scd2hive/tui/view"
)

// user sits at the real model, in a folder of their own whose jobs are in jobs/. Each step waits until the model is idle.
type user struct {
	testing.TB
	model *model
	quit  bool
}

// files maps paths to contents.
type files map[string]string

var packageDir, _ = os.Getwd()

func fixture(t testing.TB, path string) string {
	t.Helper()
	text, err := os.ReadFile(filepath.Join(packageDir, path))
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func jobs(t testing.TB, names ...string) files {
	all := files{}
	for _, name := range names {
		all["jobs/"+name+".sql"] = fixture(t, "testdata/"+name+".sql")
	}
	return all
}

func (f files) with(path, text string) files {
	f[path] = text
	return f
}

func newUser(t testing.TB, given files) *user {
	u := &user{TB: t}
	t.Chdir(t.TempDir())
	for path, text := range given {
		u.saves(path, text)
	}
	return u
}

func start(t testing.TB, given files) *user { return newUser(t, given).starts("jobs") }

func optionsFor(paths []string) (translate.Options, error) {
	options := translate.Options{Paths: paths, Decisions: "decisions"}
	var err error
	if _, missing := os.Stat(settings.DefaultFile); missing == nil {
		options.Config, err = settings.ReadConfig(settings.DefaultFile)
	}
	return options, err
}

func (u *user) starts(paths ...string) *user {
	u.model, u.quit = newModel(u.Context(), Config{Paths: paths, Options: optionsFor, Output: "out"}, view.NewPalette(termenv.ANSI256, true)), false
	u.await(u.model.Init())
	return u.resizes(100, 30)
}

func (u *user) await(cmd tea.Cmd) {
	if cmd == nil {
		return
	}
	switch msg := cmd().(type) {
	case tea.BatchMsg:
		for _, cmd := range msg {
			u.await(cmd)
		}
	case tea.QuitMsg:
		u.quit = true
	default:
		u.sends(msg)
	}
}

func (u *user) sends(msg tea.Msg) *user {
	_, cmd := u.model.Update(msg)
	u.model.View()
	u.await(cmd)
	return u
}

func (u *user) resizes(width, height int) *user {
	return u.sends(tea.WindowSizeMsg{Width: width, Height: height})
}

func keyOf(b binding) tea.KeyMsg {
	name := b.Keys()[0]
	for kind := tea.KeyF20; kind <= tea.KeyBackspace; kind++ {
		if pressed := (tea.KeyMsg{Type: kind}); kind != tea.KeyRunes && pressed.String() == name {
			if kind == tea.KeySpace {
				pressed.Runes = []rune(name)
			}
			return pressed
		}
	}
	return tea.KeyMsg{Type: tea.KeyRunes, Runes: []rune(name)}
}

func (u *user) presses(bindings ...binding) *user {
	for _, b := range bindings {
		u.sends(keyOf(b))
	}
	return u
}

func (u *user) types(text string) *user {
	return u.sends(tea.KeyMsg{Type: tea.KeyRunes, Runes: []rune(text)})
}

// answers replaces the text of the open field.
func (u *user) answers(text string) *user {
	return u.sends(tea.KeyMsg{Type: tea.KeyCtrlU}).types(text).presses(keyChoose)
}

func (u *user) goesTo(p page) *user { return u.types(keyScreen.Keys()[p]) }

func (u *user) screen() string { return ansi.Strip(u.model.View()) }

// squeezed lets a story name a row without counting the blanks in it.
func squeezed(text string) string { return strings.Join(strings.Fields(text), " ") }

// cursorRow is the row under the cursor of the dialog, or else of the screen.
func (u *user) cursorRow() string {
	lines := strings.Split(u.screen(), "\n")
	if box, ok := u.model.dialog.(popup); ok {
		lines = nil
		for _, line := range box.draw(u.model.body()) {
			lines = append(lines, line.String())
		}
	}
	for _, line := range lines {
		if _, row, ok := strings.Cut(line, "▸"); ok {
			row, _, _ = strings.Cut(row, "│")
			return squeezed(row)
		}
	}
	return ""
}

func (u *user) selects(text string) *user {
	u.Helper()
	u.presses(keyTop)
	for !strings.Contains(u.cursorRow(), text) {
		before := u.screen()
		if u.presses(keyDown); u.screen() == before {
			u.Fatalf("no row has %q:\n%s", text, before)
		}
	}
	return u
}

func (u *user) isOn(text string) *user {
	u.Helper()
	if !strings.Contains(u.cursorRow(), text) {
		u.Fatalf("the cursor is not on %q:\n%s", text, u.screen())
	}
	return u
}

func (u *user) sees(texts ...string) *user {
	u.Helper()
	for _, text := range texts {
		if !strings.Contains(squeezed(u.screen()), text) {
			u.Fatalf("the screen lacks %q:\n%s", text, u.screen())
		}
	}
	return u
}

func (u *user) seesNo(text string) *user {
	u.Helper()
	if strings.Contains(squeezed(u.screen()), text) {
		u.Fatalf("the screen has %q:\n%s", text, u.screen())
	}
	return u
}

// writes takes the load that is open to disk.
func (u *user) writes() *user { return u.goesTo(previewPage).presses(keyWrite) }

func (u *user) saves(path, text string) *user {
	u.Helper()
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		u.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(text), 0o644); err != nil {
		u.Fatal(err)
	}
	return u
}

func (u *user) reads(path string) string {
	u.Helper()
	text, err := os.ReadFile(path)
	if err != nil {
		u.Fatalf("%v:\n%s", err, u.screen())
	}
	return string(text)
}

func (u *user) findsIn(path string, texts ...string) *user {
	u.Helper()
	for _, text := range texts {
		if content := u.reads(path); !strings.Contains(content, text) {
			u.Fatalf("%s lacks %q:\n%s", path, text, content)
		}
	}
	return u
}

func (u *user) findsNotIn(path, text string) *user {
	u.Helper()
	if content := u.reads(path); strings.Contains(content, text) {
		u.Fatalf("%s has %q:\n%s", path, text, content)
	}
	return u
}

func (u *user) findsNo(path string) *user {
	u.Helper()
	if _, err := os.Stat(path); err == nil {
		u.Fatalf("%s exists", path)
	}
	return u
}

// multiplies makes the project one of many loads, with copies that have one file each and cannot be decided on.
func (u *user) multiplies(count int) *user {
	originals := u.model.project.Loads
	copies := make([]*translate.Load, count)
	for i := range copies {
		load := *originals[i%len(originals)]
		load.ID = fmt.Sprintf("%s_%05d", load.ID, i)
		load.Folder, load.Files = load.ID, []output.File{{Path: load.ID + "/load.hql", Text: load.Script().Text}}
		copies[i] = &load
	}
	u.model.project.Loads, u.model.loads, u.model.load = copies, newLoadSet(), nil
	u.model.take(copies...)
	return u.presses(keyTop)
}

// batch returns a load as a run without the screens makes it.
func (u *user) batch(id string) *translate.Load {
	u.Helper()
	options, err := optionsFor([]string{"jobs"})
	if err != nil {
		u.Fatal(err)
	}
	project, err := translate.Open(u.Context(), options, nil)
	if err != nil {
		u.Fatal(err)
	}
	return project.Loads[slices.IndexFunc(project.Loads, func(load *translate.Load) bool { return load.ID == id })]
}

// wideJob tracks many columns with Chinese names.
func wideJob(columns int) string {
	list := func(format, separator string) string {
		parts := make([]string, columns)
		for i := range parts {
			parts[i] = fmt.Sprintf(format, fmt.Sprintf("%s_%03d", []string{"客户名称", "余额", "addr"}[i%3], i))
		}
		return strings.Join(parts, separator)
	}
	return fmt.Sprintf(`create table dw.wide (编号 number(10), %[1]s, 开始 date, 结束 date);
create table stg.wide (编号 number(10), %[1]s);
update dw.wide d set 结束 = sysdate
 where d.结束 is null and exists (select 1 from stg.wide s where s.编号 = d.编号 and (
       %[2]s));
insert into dw.wide
select s.编号, %[3]s, sysdate, null from stg.wide s
 where not exists (select 1 from dw.wide d where d.编号 = s.编号 and d.结束 is null);
`, list("%s varchar2(20)", ",\n"), list("s.%[1]s <> d.%[1]s", "\n    or "), list("s.%s", ",\n"))
}
