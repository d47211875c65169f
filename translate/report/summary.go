package report

import (
	"cmp"
	"fmt"
	"io"
	"maps"
	"path"
	"slices"
	"strconv"
	"strings"

	"scd2hive/translate"
	"scd2hive/translate/finding"
	"scd2hive/translate/input"
	"scd2hive/translate/settings"
)

// Obstacle is a finding code, with the loads that have it.
type Obstacle struct {
	Code finding.Code `json:"code"`
	// Holds counts the loads that the code keeps from being ready, and Alone those that nothing else does.
	Holds int `json:"holds"`
	Alone int `json:"alone"`
	Loads int `json:"loads"`
}

// obstacles ranks the codes by how many loads each holds up.
func (r *Report) obstacles() []Obstacle {
	byCode := map[finding.Code]Obstacle{}
	for _, load := range r.all {
		held := codes(holding(load.Findings))
		for _, code := range codes(load.Findings) {
			obstacle := byCode[finding.Code(code)]
			obstacle.Code = finding.Code(code)
			obstacle.Loads++
			if slices.Contains(held, code) {
				obstacle.Holds++
			}
			if slices.Equal(held, []string{code}) {
				obstacle.Alone++
			}
			byCode[obstacle.Code] = obstacle
		}
	}
	return slices.SortedFunc(maps.Values(byCode), func(a, b Obstacle) int {
		return cmp.Or(b.Holds-a.Holds, b.Loads-a.Loads, cmp.Compare(a.Code, b.Code))
	})
}

// Count spells a number of things, as in "1 load" and "2 loads".
func Count(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return strconv.Itoa(n) + " " + noun
}

func (r *Report) totals() string {
	p := r.project
	var kinds []string
	for _, kind := range []translate.JobKind{
		translate.SCD2Job, translate.UpsertJob, translate.PlainJob, translate.SequenceJob, translate.OtherJob, translate.ErrorJob,
	} {
		if n := p.CountJobs(kind); n > 0 {
			kinds = append(kinds, fmt.Sprintf("%d %s", n, kind))
		}
	}
	jobs := strings.TrimSuffix(Count(len(p.Jobs), "job")+": "+joined(kinds), ": ")
	if len(p.JobLoads) > 0 {
		jobs += fmt.Sprintf("; outside the loads, %s", statuses(p.JobLoads))
	}
	if len(p.Loads) == 0 {
		return fmt.Sprintf("No SCD2 load was found. %s.", jobs)
	}
	return fmt.Sprintf("%s: %s. %s.", Count(len(p.Loads), "load"), statuses(p.Loads), jobs)
}

func statuses(loads []*translate.Load) string {
	return fmt.Sprintf("%d ready, %d review, %d manual", countOf(loads, translate.Ready), countOf(loads, translate.Review), countOf(loads, translate.Manual))
}

func countOf(loads []*translate.Load, status translate.Status) (n int) {
	for _, load := range loads {
		if load.Status == status {
			n++
		}
	}
	return n
}

// archives are the files that were passed over although jobs may be packed in them.
func (r *Report) archives() []string {
	return slices.DeleteFunc(slices.Clone(r.PassedOver), func(path string) bool { return !input.IsArchive(path) })
}

// likelyJobs are the files that were passed over although SQL*Plus spools its sessions to such.
func (r *Report) likelyJobs() []string {
	return slices.DeleteFunc(slices.Clone(r.PassedOver), func(file string) bool { return !strings.EqualFold(path.Ext(file), ".lst") })
}

// StrayDecisions warns of the decisions files that seem meant for a load of the project, but are not read.
func StrayDecisions(project *translate.Project) []string {
	paths := func(loads []*translate.Load) []string { return convert(loads, (*translate.Load).DecisionsPath) }
	return append(settings.Strays(paths(project.Loads)), settings.Strays(paths(project.JobLoads))...)
}

// The summary lists loads one by one up to maxListed, and beyond that the findings that hold up most.
const (
	maxListed    = 20
	maxObstacles = 5
)

func (l Load) isJob() bool { return l.Target == "" }

func (l Load) label() string {
	if l.isJob() {
		return "job " + l.ID
	}
	return l.ID
}

// WriteSummary writes the few lines that end a batch run.
func (r *Report) WriteSummary(w io.Writer) error {
	var p page
	listed := r.all
	if len(listed) > maxListed {
		listed = r.Loads
	}
	if len(listed) <= maxListed {
		p.table("", convert(listed, func(load Load) []string { return []string{load.Status, load.label(), firstHold(load.Findings)} }))
	}
	if len(r.all) > maxListed {
		var rows [][]string
		for _, obstacle := range r.obstacles() {
			if obstacle.Holds > 0 && len(rows) < maxObstacles {
				rows = append(rows, []string{string(obstacle.Code), strconv.Itoa(obstacle.Holds)})
			}
		}
		p.section("What holds up most loads and jobs (scd2hive explain CODE says more)", rows)
		p.questions(r.questions, maxObstacles)
	}
	p.line("%s", r.totals())
	unparsed := 0
	for _, job := range r.Jobs {
		if slices.ContainsFunc(job.Findings, func(f Finding) bool { return f.Code == finding.UnparsedStatement }) {
			unparsed++
		}
	}
	if unparsed > 0 {
		p.line("Statements do not parse in %s; the report lists them as not translated.", Count(unparsed, "job"))
	}
	if unread := r.likelyJobs(); len(unread) > 0 {
		p.line("Passed over: %s, such as %s. Name any that is a job on the command line.", Count(len(unread), "listing"), unread[0])
	}
	if archives := r.archives(); len(archives) > 0 {
		p.line("Not opened: %s, such as %s. Unpack any that hold jobs.", Count(len(archives), "archive"), archives[0])
	}
	_, err := io.WriteString(w, p.String())
	return err
}
