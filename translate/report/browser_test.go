package report

import (
	"html"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"scd2hive/translate/output"
)

// view returns the part of report.html that its script draws for an address, as headless Chromium leaves it.
func view(t *testing.T, address string) string {
	t.Helper()
	browser, err := exec.LookPath("chromium")
	if testing.Short() || err != nil && os.Getenv("CI") != "true" {
		t.Skip("needs chromium, and is not short")
	}
	page := url.URL{Scheme: "file", Path: filepath.ToSlash(must(filepath.Abs(output.ReportHTML)))}
	// The sandbox cannot start as root, which CI is.
	dom, err := exec.CommandContext(t.Context(), browser, "--headless", "--no-sandbox", "--disable-gpu", "--disable-background-networking",
		"--user-data-dir="+t.TempDir(), "--virtual-time-budget=60000", "--dump-dom", page.String()+address).Output()
	if err != nil {
		t.Fatal(err)
	}
	_, drawn, _ := strings.Cut(string(dom), `<main id="view">`)
	drawn, _, _ = strings.Cut(drawn, "</main>")
	return drawn
}

func wantAll(t *testing.T, drawn string, wanted ...string) {
	t.Helper()
	for _, want := range wanted {
		if !strings.Contains(drawn, want) {
			t.Fatalf("no %q in %.3000s", want, drawn)
		}
	}
}

func TestThePageInABrowser(t *testing.T) {
	report := reportOf(t, hostile, 2*chunkSize)

	drawn := view(t, "#loads?status=ready&q=dw.t&sort=-Load&page=2")
	shown := regexp.MustCompile(`>dw\.t(\d+)<`).FindAllStringSubmatch(drawn, -1)
	if len(shown) != 28 || shown[0][1] != "027" || shown[27][1] != "000" {
		t.Errorf("the second page, in falling order, shows %v", shown)
	}
	wantAll(t, drawn, "128 of 130 loads", "Page 2 of 2")

	wantAll(t, view(t, "#load?id=dw.t127"), "<svg", ">crm.t127<", ">tracked<", "null-blind-compare", "t127.sql:3", "tmp_change_ins", "dw.t127/load.hql")

	drawn = view(t, "#load?id="+url.QueryEscape(report.Loads[0].ID))
	wantAll(t, drawn, html.EscapeString(markup), "load.hql.draft")
	if regexp.MustCompile(`<(img|script)`).MatchString(regexp.MustCompile(`"[^"]*"`).ReplaceAllString(drawn, "")) {
		t.Error("a name became markup")
	}
	wantAll(t, view(t, "#load?id="+url.QueryEscape("@plain")), "Insert t from s", "@plain.sql:1", "INSERT at", "/run.hql")
	wantAll(t, view(t, "#order?q=plain"), "1 of 130 scripts", "run_ts")
}
