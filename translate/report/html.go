package report

import (
	"bufio"
	"crypto/sha256"
	"embed"
	"encoding/base64"
	"errors"
	"html/template"
	"io"
	"reflect"
	"slices"

	"scd2hive/translate"
	"scd2hive/translate/finding"
	"scd2hive/translate/replay"
	"scd2hive/translate/verify"
)

//go:embed page
var assets embed.FS

// overview is the part of the page that needs no script.
type overview struct {
	Loads, Jobs, Confirmed, Replayed, Sources, Unreadable, Archives int
	// Own counts the jobs that have writes outside the loads, and OwnStatuses has their statuses.
	Own, Tasks      int
	OwnStatuses     []share
	Statuses, Kinds []share
	Edited, Stale   []string
	// Written counts the loads that have HQL.
	Written int
	// Obstacles are the first of the ranking, and Lesser the rest.
	Obstacles, Lesser []rankedObstacle
	// Questions are the first of them.
	Questions []questionPage
	// Nearest are the loads in review that have fewest findings open.
	Nearest  []loadRow
	Verified *verify.Result

	Style      template.CSS
	Script     template.JS
	ScriptHash string
	Index      index
}

type share struct {
	Name, Meaning string
	Count         int
	Percent       float64
}

type rankedObstacle struct {
	Obstacle
	finding.Entry
	Percent float64
}

// index is what the page's tables show. The rest of each load is among the Pages.
type index struct {
	Plan      []Task                         `json:"plan"`
	Loads     []loadRow                      `json:"loads"`
	Jobs      []Job                          `json:"jobs"`
	Sources   []Source                       `json:"sources"`
	Gaps      []gap                          `json:"gaps"`
	Questions []questionPage                 `json:"questions"`
	Catalogue map[finding.Code]finding.Entry `json:"catalogue"`
	ChunkSize int                            `json:"chunkSize"`
}

type loadRow struct {
	ID        string   `json:"id"`
	Status    string   `json:"status"`
	Confirmed bool     `json:"confirmed"`
	Jobs      []string `json:"jobs"`
	Keys      []string `json:"keys"`
	Tracked   int      `json:"tracked"`
	Replay    string   `json:"replay"`
	Codes     []string `json:"codes"`
	Hold      string   `json:"hold"`
	Open      int      `json:"open"`
	// Says has the first message of each code, and Holds the codes that hold the load up.
	Says      map[finding.Code]string `json:"says"`
	Holds     []string                `json:"holds"`
	HiveTable string                  `json:"hiveTable"`
	Form      string                  `json:"form"`
	// Kind is history or job.
	Kind   string   `json:"kind"`
	Writes []string `json:"writes"`
}

var statusMeanings = [...]string{
	translate.Ready:  "HQL written; nothing assumed, or a person has accepted it",
	translate.Review: "HQL written; a person must check an assumption",
	translate.Manual: "Only a draft; part of the job needs a person",
}

var kindMeanings = []struct {
	kind    translate.JobKind
	meaning string
}{
	{translate.SCD2Job, "keep history"},
	{translate.UpsertJob, "update in place and keep no history"},
	{translate.PlainJob, "copy or append rows"},
	{translate.SequenceJob, "run other jobs"},
	{translate.OtherJob, "definitions, set-up and the rest"},
	{translate.ErrorJob, "could not be read"},
}

// WriteHTML writes report.html, which needs nothing but a browser.
func (r *Report) WriteHTML(w io.Writer) error {
	page, err := template.New("report.html").Funcs(template.FuncMap{"count": Count}).ParseFS(assets, "page/report.html", "page/verified.html")
	if err != nil {
		return err
	}
	data := r.overview()
	style, err := concatenate("page/report.css")
	if err != nil {
		return err
	}
	script, err := concatenate("page/dom.js", "page/table.js", "page/graph.js", "page/load.js", "page/views.js", "page/questions.js", "page/route.js")
	if err != nil {
		return err
	}
	hash := sha256.Sum256([]byte(script))
	data.Style, data.Script, data.ScriptHash = template.CSS(style), template.JS(script), base64.StdEncoding.EncodeToString(hash[:])
	stream := jsonStream{to: bufio.NewWriter(w), escapeHTML: true}
	err = page.Execute(stream.to, data)
	stream.write(`<script type="application/json" id="index">`)
	err = errors.Join(err, stream.object(reflect.ValueOf(data.Index)))
	stream.write("</script>\n")
	return errors.Join(err, r.writePages(stream.to), page.ExecuteTemplate(stream.to, "end", data), stream.to.Flush())
}

// concatenate drops the carriage returns of a Windows checkout, as a browser does before it hashes a script.
func concatenate(names ...string) (string, error) {
	var all []byte
	for _, name := range names {
		text, err := assets.ReadFile(name)
		if err != nil {
			return "", err
		}
		all = append(all, text...)
	}
	return string(slices.DeleteFunc(all, func(b byte) bool { return b == '\r' })), nil
}

func percent(part, whole int) float64 { return 100 * float64(part) / float64(max(whole, 1)) }

// The overview fits a page or two, however large the project.
const shownObstacles, shownLeads = 8, 6

func (r *Report) overview() overview {
	p := r.project
	o := overview{
		Loads: len(r.Loads), Jobs: len(r.Jobs), Sources: len(r.Sources),
		Unreadable: p.CountJobs(translate.ErrorJob), Own: len(p.JobLoads), Tasks: len(r.Plan), Index: r.index(),
		Edited: r.Edited, Stale: r.Stale, Verified: r.Verified,
		Archives: len(r.archives()), Written: len(r.Loads) - p.Count(translate.Manual),
	}
	for _, load := range p.Loads {
		if load.Confirmed {
			o.Confirmed++
		}
		if load.Replay.Verdict == replay.Agrees {
			o.Replayed++
		}
	}
	for status, meaning := range statusMeanings {
		count := p.Count(translate.Status(status))
		o.Statuses = append(o.Statuses, share{translate.Status(status).String(), meaning, count, percent(count, o.Loads)})
		o.OwnStatuses = append(o.OwnStatuses, share{Name: translate.Status(status).String(), Count: countOf(p.JobLoads, translate.Status(status))})
	}
	for _, k := range kindMeanings {
		if count := p.CountJobs(k.kind); count > 0 {
			o.Kinds = append(o.Kinds, share{k.kind.String(), k.meaning, count, percent(count, o.Jobs)})
		}
	}
	for _, obstacle := range r.obstacles() {
		entry, _ := finding.Explain(obstacle.Code)
		o.Obstacles = append(o.Obstacles, rankedObstacle{obstacle, entry, percent(obstacle.Holds, len(r.all))})
	}
	if len(o.Obstacles) > shownObstacles {
		o.Obstacles, o.Lesser = o.Obstacles[:shownObstacles], o.Obstacles[shownObstacles:]
	}
	o.Nearest = slices.DeleteFunc(slices.Clone(o.Index.Loads), func(load loadRow) bool { return load.Status != translate.Review.String() })
	slices.SortStableFunc(o.Nearest, func(a, b loadRow) int { return a.Open - b.Open })
	o.Questions, o.Nearest = o.Index.Questions[:min(len(r.Questions), shownObstacles)], o.Nearest[:min(len(o.Nearest), shownLeads)]
	return o
}

func (r *Report) index() index {
	catalogue := map[finding.Code]finding.Entry{}
	explain := func(findings []Finding) {
		for _, f := range findings {
			catalogue[f.Code], _ = finding.Explain(f.Code)
		}
	}
	for _, job := range r.Jobs {
		explain(job.Findings)
	}
	return index{
		Plan: r.Plan, Jobs: r.Jobs, Sources: r.Sources, Gaps: r.gaps(), Questions: r.questionPages(),
		Catalogue: catalogue, ChunkSize: chunkSize,
		Loads: convert(r.all, func(load Load) loadRow {
			explain(load.Findings)
			kind, says := "history", map[finding.Code]string{}
			for _, f := range slices.Backward(slices.Concat(holding(load.Findings), load.Findings)) {
				says[f.Code] = f.Message
			}
			if load.isJob() {
				kind = "job"
			}
			return loadRow{
				ID: load.ID, Status: load.Status, Confirmed: load.Confirmed, Jobs: load.Jobs, Keys: load.Keys,
				Tracked: len(load.Tracked), Replay: load.Replay, Codes: list(codes(load.Findings)),
				Hold: firstHold(load.Findings), Open: len(holding(load.Findings)), Form: string(load.Form), Kind: kind, Writes: load.Writes,
				Says: says, Holds: list(codes(holding(load.Findings))), HiveTable: load.HiveTable,
			}
		}),
	}
}
