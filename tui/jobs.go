package tui

import (
	"cmp"
	"image"
	"path"
	"slices"
	"strings"

	"scd2hive/translate"
	"scd2hive/translate/finding"
	"scd2hive/translate/report"
	"scd2hive/tui/diagram"
	"scd2hive/tui/view"
)

// jobsScreen accounts for all that has no script: other jobs, statements that are left out, and other files.
type jobsScreen struct {
	*session
	filter
	// of is the project that all was made from.
	of         *translate.Project
	all, shown []*otherJob
	list       view.List
	layout     *view.Panes
}

// reasonWidth is enough of a reason to tell it from others.
const reasonWidth = 40

type otherJob struct {
	translate.Job
	kind      string
	omissions []translate.Omission
	words     string
	drawing   view.Text
}

func newJobsScreen(s *session) *jobsScreen {
	j := &jobsScreen{session: s}
	j.list.Header, j.list.Row = view.Headings("kind", "job", "why"), j.row
	j.list.LastShare = 2
	j.layout, j.apply = view.NewPanes(&j.list, &view.Pager{Fill: j.detail}), j.refresh
	return j
}

func (j *jobsScreen) refresh() {
	if j.of != j.project {
		j.of, j.all = j.project, otherJobs(j.project)
		j.list.Widths = []int{len("not a job"), len("job"), reasonWidth}
		for _, job := range j.all {
			j.list.Widths[1] = max(j.list.Widths[1], view.Plain.Of(job.Name).Width())
		}
	}
	j.shown = slices.DeleteFunc(slices.Clone(j.all), func(job *otherJob) bool { return !j.passes(job.words) })
	j.list.Title, j.list.Empty = j.title("Not translated"), "Every statement of every job is in a script."
	if j.project == nil {
		j.list.Empty = "The jobs appear here when the project has been read."
	} else if len(j.all) > 0 {
		j.list.Empty = noMatch
	}
	j.list.SetCount(len(j.shown))
}

// otherJobs has the jobs that could not be read first.
func otherJobs(project *translate.Project) []*otherJob {
	if project == nil {
		return nil
	}
	omissions := map[[2]string][]translate.Omission{}
	for _, o := range project.Omissions {
		job := [2]string{o.Place.File, o.Place.Job}
		omissions[job] = append(omissions[job], o)
	}
	var all []*otherJob
	for _, job := range project.Jobs {
		other := &otherJob{Job: job, kind: job.Kind.String(), omissions: omissions[[2]string{job.File, job.Name}]}
		if job.Kind == translate.SCD2Job || job.Own != nil {
			if len(other.omissions) == 0 {
				continue
			}
			other.kind, other.Reason = "in part", report.Count(len(other.omissions), "step")+" left out"
		}
		all = append(all, other)
	}
	rank := func(job *otherJob) int {
		return slices.Index([]translate.JobKind{translate.SequenceJob, translate.SCD2Job, translate.PlainJob, translate.UpsertJob, translate.ErrorJob}, job.Kind)
	}
	slices.SortStableFunc(all, func(a, b *otherJob) int { return cmp.Compare(rank(b), rank(a)) })
	for _, file := range project.PassedOver {
		all = append(all, &otherJob{kind: "not a job", Job: translate.Job{Name: path.Base(file), File: file, Reason: report.WhyPassedOver}})
	}
	for _, job := range all {
		job.words = strings.ToLower(strings.Join([]string{job.kind, job.Name, job.File, job.Reason}, " "))
	}
	return all
}

func (j *jobsScreen) row(i int) view.Row {
	job, tone := j.shown[i], view.Plain
	if job.Kind == translate.ErrorJob {
		tone = view.Bad
	}
	return view.Row{tone.Of(job.kind), view.Plain.Of(job.Name), view.Muted.Of(job.Reason)}
}

func (j *jobsScreen) place() finding.Place {
	i, ok := j.list.Cursor()
	switch {
	case !ok:
		return finding.Place{}
	case len(j.shown[i].Findings) > 0:
		return j.shown[i].Findings[0].Place
	}
	return finding.Place{File: j.shown[i].File}
}

func (j *jobsScreen) detail(width int) view.Page {
	i, ok := j.list.Cursor()
	if !ok {
		return view.Page{}
	}
	job := j.shown[i]
	var text view.Text
	if !slices.ContainsFunc(job.Findings, func(f finding.Finding) bool { return f.Message == job.Reason }) &&
		!slices.ContainsFunc(job.omissions, func(o translate.Omission) bool { return o.Reason == job.Reason }) {
		text = view.Facts(width, view.Fact{Label: "why", Value: view.Plain.Of(job.Reason)}, view.Fact{Label: "file", Value: view.Plain.Of(job.File)})
	}
	for _, f := range job.Findings {
		entry, _ := finding.Explain(f.Code)
		text = view.Paragraphs(text, slices.Concat(
			view.Hanging(nil, view.Join(view.Caution.Of(string(f.Code)), view.Muted.Of("  "+f.Place.String())), width),
			prose(view.Plain, f.Message, width), j.quoted(f.Excerpt, f.Place, width), prose(view.Muted, entry.Advice, width)))
	}
	for _, o := range job.omissions {
		text = view.Paragraphs(text, slices.Concat(prose(view.Muted, o.Place.String(), width), prose(view.Plain, o.Reason, width), j.quoted(o.Excerpt, o.Place, width)))
	}
	var harmless []view.Fact
	for _, step := range job.Harmless {
		harmless = append(harmless, view.Fact{Label: shortPlace(step.Place), Value: view.Muted.Of("harmless: " + step.Reason)})
	}
	if job.Diagram != nil && job.drawing == nil {
		job.drawing, _ = diagram.Draw(job.Diagram, nil)
	}
	return view.Page{Title: view.Plain.Of(job.Name), Subject: job.words, Content: view.Paragraphs(text, job.drawing, view.Facts(width, harmless...))}
}

func (j *jobsScreen) actions() []action {
	return []action{keyOtherJobs.does(func() { j.page = projectPage }).called("loads"), j.action(j.session)}
}

func (j *jobsScreen) panes() *view.Panes { return j.layout }

func (j *jobsScreen) draw(area image.Rectangle) view.Text {
	list, detail := listAndDetail(area, len(j.all))
	return j.layout.Draw(area, list, detail)
}

func (j *jobsScreen) hint() view.Line {
	return view.Muted.Of("No HQL is written for any of these.")
}
