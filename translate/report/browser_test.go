package report

import (
	"context"
	"fmt"
	"maps"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp"

	"scd2hive/translate/output"
)

// reader has report.html open in headless Chromium. Each step waits for what it causes.
type reader struct {
	*testing.T
	ctx  context.Context
	page string
}

// openAlone copies the report away from its folder, as sending it does.
func openAlone(t *testing.T) reader {
	browser, err := exec.LookPath("chromium")
	if testing.Short() || err != nil && os.Getenv("CI") != "true" {
		t.Skip("needs chromium, and is not short")
	}
	alone := filepath.Join(t.TempDir(), output.ReportHTML)
	if err := output.WriteFile(alone, must(os.ReadFile(output.ReportHTML))); err != nil {
		t.Fatal(err)
	}
	ctx, stop := context.WithTimeout(context.Background(), 5*time.Minute)
	t.Cleanup(stop)
	ctx, stop = chromedp.NewExecAllocator(ctx, append(chromedp.DefaultExecAllocatorOptions[:], chromedp.ExecPath(browser), chromedp.DisableGPU,
		chromedp.Flag("disable-quic", true), chromedp.Flag("disable-component-update", true), chromedp.WindowSize(1300, 800))...)
	t.Cleanup(stop)
	ctx, stop = chromedp.NewContext(ctx)
	t.Cleanup(stop)
	r := reader{t, ctx, (&url.URL{Scheme: "file", Path: filepath.ToSlash(alone)}).String()}
	return r.does(chromedp.Navigate(r.page))
}

func (r reader) does(steps ...chromedp.Action[chromedp.Void]) reader {
	r.Helper()
	if err := chromedp.Do(r.ctx, steps...); err != nil {
		r.Fatal(err)
	}
	return r
}

func valueOf[T any](r reader, script string) T {
	r.Helper()
	value, err := chromedp.Run(r.ctx, chromedp.Evaluate[T](script))
	if err != nil {
		r.Fatalf("%s: %v", script, err)
	}
	return value
}

const inSight = `document.querySelector("main:not([hidden])")`

func (r reader) finds(condition string) reader {
	r.Helper()
	for deadline := time.Now().Add(30 * time.Second); !valueOf[bool](r, "Boolean("+condition+")"); time.Sleep(20 * time.Millisecond) {
		if time.Now().After(deadline) {
			r.Fatalf("it never holds that %s, at %s:\n%.3000s", condition, valueOf[string](r, "location.hash"), valueOf[string](r, inSight+".innerText"))
		}
	}
	return r
}

func (r reader) goesTo(address string) reader {
	r.Helper()
	valueOf[string](r, fmt.Sprintf("location.hash = %q", address))
	return r.finds("document.body.dataset.shown === location.hash")
}

func (r reader) sees(texts ...string) reader {
	r.Helper()
	for _, text := range texts {
		r.finds(fmt.Sprintf("%s.innerText.includes(%q)", inSight, text))
	}
	return r
}

// clicks uses the mouse on the first element of a kind whose text starts so.
func (r reader) clicks(selector, text string) reader {
	r.Helper()
	element := fmt.Sprintf("[...document.querySelectorAll(%q)].find((e) => e.checkVisibility() && e.textContent.startsWith(%q))", selector, text)
	return r.finds(element).does(chromedp.Click(chromedp.JSPath(element)))
}

func TestThePageInABrowser(t *testing.T) {
	files := map[string]string{
		"a.sql": "exec etl.tidy\n" + job("a"), "b.sql": "exec etl.tidy\nexec etl.other\n" + job("b"),
		"feed.sql": "insert into crm.a (id, city) select id, city from raw.a;", "cut.dsx": "BEGIN HEADER\n", "night.lst": "SQL> commit;",
	}
	maps.Copy(files, hostile)
	report := reportOf(t, files, 2*chunkSize)
	r := openAlone(t)
	run := func(name string, story func(r reader)) {
		t.Run(name, func(t *testing.T) { story(reader{t, r.ctx, r.page}.goesTo("#overview")) })
	}

	run("every count opens the rows that it counts", func(r reader) {
		counts := valueOf[[][2]string](r, `[...document.querySelectorAll("#summary a, header a")]
			.map((a) => [a.hash, a.textContent.match(/^\d+(?= |$)| \d+$/)?.[0].trim()]).filter(([, count]) => count)`)
		if len(counts) < 20 || !slices.Contains(counts, [2]string{"#loads?alone=unseen-code", "2"}) {
			r.Errorf("the counts are %v", counts)
		}
		for _, count := range counts {
			r.goesTo(count[0]).finds(fmt.Sprintf(`document.querySelector(".total").textContent.startsWith("%s of ")`, count[1]))
		}
	})
	run("a filter is in sight, and describes its finding", func(r reader) {
		r.goesTo("#loads?held=unseen-code").sees("Held up by unseen-code", "What to do", "etl.tidy is not in the input")
		r.clicks(".chip", "Held up").sees("133 of 133")
		r.goesTo("#loads?finding=nonsense").sees("0 of 133").finds(`document.querySelector("select.active").value === "nonsense"`)
	})
	run("a question has its evidence and its answers", func(r reader) {
		r.clicks("a", "What does etl.tidy do?").sees("etl.tidy: harmless", "a.sql:1").clicks("a", "2 loads").sees("2 of 133", "dw.a", "dw.b")
	})
	run("one list has all that is not translated", func(r reader) {
		r.clicks("header a", "Not translated").sees("6 of 6", "=1+1", "Give the table another name", "cut.dsx", "Export the job again", "night.lst")
		r.goesTo("#jobs?q=1%2B1").sees("manual").finds(`!document.querySelector("#view .ready")`)
		r.goesTo("#jobs?kind=error").clicks("summary", "Findings").sees("Export the job again")
	})
	run("sorting keeps the focus, and Back the place", func(r reader) {
		r.goesTo("#loads?q=dw.t").clicks("th button", "Load").does(chromedp.KeyEvent("\r"))
		r.finds(`document.activeElement.parentElement.ariaSort === "descending"`).clicks("button", "Next").sees("Page 2 of 2")
		r.clicks("a", "dw.t003").finds(`document.title.startsWith("dw.t003 ") && scrollY === 0`)
		valueOf[bool](r, "history.back(), true")
		r.sees("Page 2 of 2", "dw.t027").finds("scrollY > 300")
	})
	run("a load is found by its legacy name, and has its scripts", func(r reader) {
		r.goesTo("#load?id="+url.QueryEscape(`"DW"."T127"`)).sees("null-blind-compare", "t127.sql:3", "crm.t127")
		r.clicks(".contents button", "The job beside").clicks("summary", "Compare").sees("The same statement as under")
		r.finds(`[...document.querySelectorAll(".matters")].some((line) => line.textContent.includes("s.city <> d.city"))`)
		r.clicks(".contents button", "Scripts").clicks("summary", "ddl.hql").clicks(".file button", "Copy")
		r.finds(`document.querySelector(".file button").textContent !== "Copy" && document.querySelector(".file a").download === "ddl.hql"`)
		want, _ := report.project.Loads[len(report.Loads)-1].File("ddl.hql")
		if got := valueOf[string](r, `document.querySelector(".file pre").textContent`); got != want.Text {
			r.Errorf("ddl.hql is shown as %s", got)
		}
	})
	run("the plan is a graph with jobs", func(r reader) {
		r.clicks("header a", "Plan").finds(`document.querySelectorAll(".plan .link").length === 1`).clicks("summary", "run.sh").sees("#!/")
		r.clicks(".plan a", "feed").sees("Insert crm.a from raw.a")
	})
	run("names stay text", func(r reader) {
		for _, address := range []string{"#load?id=" + url.QueryEscape(report.Loads[0].ID), "#omissions", "#questions", "#order"} {
			r.goesTo(address).sees(strings.TrimPrefix(markup, "</script>")).finds(`!document.querySelector("img, main script")`)
		}
	})
}

func TestALargeReportLinksToItsScripts(t *testing.T) {
	defer func(usual int) { maxEmbeddedHQL = usual }(maxEmbeddedHQL)
	maxEmbeddedHQL = 20_000 // which the first of the loads fit
	reportOf(t, nil, 10)
	openAlone(t).goesTo("#load?id=dw.t000").sees("too much HQL", "dw.t000/load.hql", "null-blind-compare", "t000.sql:3").
		finds(`document.querySelector('a[href="./dw.t000/load.hql"]') && !document.querySelector('[id^="hql-"]')`)
}
