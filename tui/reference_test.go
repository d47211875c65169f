package tui

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

var update = flag.Bool("update", false, "rewrite the key reference in docs/reference/screens.md")

const referenceMark = "<!-- Generated from the bindings: go test ./tui -run KeyReference -update -->\n"

func sections(t *testing.T) []helpSection {
	u := start(t, jobs(t, "customer", "supplier"))
	u.model.asked = u.model.questions()[0]
	var all []helpSection
	for _, p := range []page{pickerPage, projectPage, questionsPage, pointsPage, mappingPage, keysPage, columnsPage, historyPage, findingsPage, previewPage} {
		u.model.page = p
		u.model.refresh()
		all = append(all, u.model.helpSections()[0])
	}
	return append(all, u.model.helpSections()[1:]...)
}

func TestKeyReferenceIsCurrent(t *testing.T) {
	const page = "../docs/reference/screens.md"
	have := fixture(t, page)
	tour, _, _ := strings.Cut(have, referenceMark)
	want := tour + referenceMark + "\n| Screen | Key | Does |\n|---|---|---|\n"
	for _, section := range sections(t) {
		title := section.title
		for _, a := range section.actions {
			want += fmt.Sprintf("| %s | `%s` | %s |\n", title, strings.ReplaceAll(a.Help().Key, " ", "` `"), a.about)
			title = ""
		}
	}
	if *update {
		if err := os.WriteFile(filepath.Join(packageDir, page), []byte(want), 0o644); err != nil {
			t.Fatal(err)
		}
	} else if have != want {
		t.Errorf("%s is out of date; run this test with -update", page)
	}
}

func TestNoScreenTakesAKeyThatWorksEverywhere(t *testing.T) {
	all := sections(t)
	screens, common := all[:len(all)-2], slices.Concat(all[len(all)-2].actions, all[len(all)-1].actions)
	for _, section := range screens {
		taken := map[string]string{}
		for _, a := range slices.Concat(section.actions, common) {
			for _, name := range a.Keys() {
				// The preview has one pane, so Tab is free for its files.
				if other, clash := taken[name]; clash && (section.title != previewPage.String() || !strings.HasSuffix(name, "tab")) {
					t.Errorf("on %s, %q is both %q and %q", section.title, name, other, a.about)
				}
				taken[name] = a.about
			}
		}
	}
}
