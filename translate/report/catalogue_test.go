package report

import (
	"flag"
	"os"
	"testing"
)

var update = flag.Bool("update", false, "rewrite docs/reference/findings.md")

func TestFindingsPageIsCurrent(t *testing.T) {
	const path = "../../docs/reference/findings.md"
	if *update {
		if err := os.WriteFile(path, []byte(FindingsPage()), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	page, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	if string(page) != FindingsPage() {
		t.Error("docs/reference/findings.md is out of date; run: go test ./translate/report -run FindingsPage -update")
	}
}
