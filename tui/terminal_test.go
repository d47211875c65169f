package tui

import (
	"fmt"
	"math/rand/v2"
	"regexp"
	"strings"
	"testing"
	"unicode"

	"github.com/charmbracelet/x/ansi"
	"github.com/muesli/termenv"

	"scd2hive/tui/view"
)

var styling = regexp.MustCompile(`\x1b\[[0-9;]*m`)

// flaw says how a frame fails to be exactly a window of printable text.
func (u *user) flaw() string {
	lines := strings.Split(styling.ReplaceAllString(u.model.View(), ""), "\n")
	if len(lines) != u.model.size.Y {
		return fmt.Sprintf("%d lines in a window of %v", len(lines), u.model.size)
	}
	for _, line := range lines {
		if ansi.StringWidth(line) != u.model.size.X || strings.ContainsFunc(line, unicode.IsControl) {
			return fmt.Sprintf("the line %q in a window of %v", line, u.model.size)
		}
	}
	return ""
}

// TestAnyKeysAtAnySizeGiveAWholeFrame has Chinese names, and control characters in a comment, a literal and a file's name.
func TestAnyKeysAtAnySizeGiveAWholeFrame(t *testing.T) {
	noisy := strings.NewReplacer("where d.is_current", "/* \x1b]0;title\a\t\u009b */ where d.is_current", "s.email, trunc", "'\x1b[2J', trunc")
	given := jobs(t, "supplier", "tariff", "upsert").with("jobs/wide.sql", wideJob(4)).
		with("jobs/cafe\u0301\x1b[31m.sql", noisy.Replace(fixture(t, "testdata/customer.sql")))
	u := start(t, given)
	random := rand.New(rand.NewPCG(1, 2))
	for step := range 800 {
		if step%10 == 0 {
			u.resizes(minWidth-2+random.IntN(140), minHeight-1+random.IntN(40))
		}
		actions := u.model.activeActions()
		pressed := actions[random.IntN(len(actions))].binding
		if step%7 == 0 {
			u.goesTo(page(random.IntN(len(keyScreen.Keys()))))
		} else if pressed.about != keyQuit.about {
			u.presses(pressed)
		}
		if flaw := u.flaw(); flaw != "" {
			t.Fatalf("step %d, %s: %s\n%s", step, pressed.Help().Key, flaw, u.screen())
		}
	}
	u = start(t, given).selects("dw.customer").presses(keyOpen).selects("update").sees("\ufffd]0;title")
	for p := projectPage; p <= previewPage; p++ {
		if flaw := u.goesTo(p).flaw(); flaw != "" {
			t.Errorf("%s: %s", p, flaw)
		}
	}
}

func TestASmallWindowSaysSoAndKeepsTheCursor(t *testing.T) {
	u := start(t, files{"jobs/wide.sql": wideJob(40)}).resizes(160, 60).goesTo(columnsPage).selects("addr_038")
	u.resizes(0, 0).resizes(40, 10).sees("at least 60×16").resizes(80, 24).isOn("addr_038")
}

func TestWithoutColourNoColourIsSent(t *testing.T) {
	u := start(t, jobs(t, "customer"))
	u.model.palette = view.NewPalette(termenv.Ascii, true)
	for p := projectPage; p <= previewPage; p++ {
		for _, sequence := range styling.FindAllString(u.goesTo(p).model.View(), -1) {
			if strings.Trim(sequence, "\x1b[;m0127") != "" {
				t.Fatalf("%s sends %q", p, sequence)
			}
		}
	}
}

func TestTheHelpListsTheKeysOfTheScreen(t *testing.T) {
	u := start(t, jobs(t, "customer")).resizes(100, 50).goesTo(columnsPage).presses(keyHelp)
	u.sees("n "+keyNullSafe.about, "ctrl+c "+keyAbort.about).seesNo(keyDiff.about)
	if u.presses(keyAbort); !u.quit {
		t.Error("ctrl+c did not quit from the help")
	}
}
