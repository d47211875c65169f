package report

import (
	"cmp"
	"path"
	"slices"

	"scd2hive/translate"
	"scd2hive/translate/finding"
	"scd2hive/translate/input"
	"scd2hive/translate/settings"
)

// Question is the open findings that one answer would settle.
type Question struct {
	Code    finding.Code `json:"code"`
	Subject string       `json:"subject"`
	Loads   []string     `json:"loads"`
	Jobs    []string     `json:"jobs"`
	Text    string       `json:"question"`
	// Frees counts the loads and jobs that nothing else holds up.
	Frees   int      `json:"frees"`
	Answers []Answer `json:"answers"`
	// CanAccept says that a person may judge the findings and accept them instead.
	CanAccept bool `json:"can_accept"`
}

// Answer is a fact, with the lines that state it in scd2hive.yaml.
type Answer struct {
	Label string `json:"label"`
	YAML  string `json:"yaml"`
}

func newQuestion(q translate.Question) Question {
	return Question{
		Code: q.Code, Subject: q.Subject, Loads: list(q.Loads), Jobs: list(q.Jobs), Text: q.Text, Frees: q.Frees,
		CanAccept: slices.ContainsFunc(q.Cases, func(c translate.Case) bool { return c.CanAccept }),
		Answers: convert(q.Answers, func(a translate.Answer) Answer {
			text := string(a.Entries[0].Section) + ":\n"
			for _, line := range slices.Compact(convert(a.Entries, settings.Entry.Line)) {
				text += "  " + line + "\n"
			}
			return Answer{a.Label, text}
		}),
	}
}

// questionPage is a question with its evidence.
type questionPage struct {
	Question
	Number int     `json:"number"`
	Holds  string  `json:"holds"`
	Points []point `json:"points"`
}

// point is one thing that a question's findings say, as the first of them says it.
type point struct {
	Finding
	In []string `json:"in"`
}

// quotedPoints is how many of a question's points have an excerpt. The others' are on their loads' pages.
const quotedPoints = 20

func (r *Report) questionPages() []questionPage {
	pages := make([]questionPage, len(r.questions))
	for i, q := range r.questions {
		pages[i] = questionPage{Question: r.Questions[i], Number: i + 1, Holds: q.Holds()}
		for j, cases := range q.Points() {
			said := point{newLoadFinding(cases[0].Finding), distinct(convert(cases, func(c translate.Case) string { return c.Of }))}
			if said.Message = cases[0].Evidence(); j >= quotedPoints {
				said.Excerpt = ""
			}
			pages[i].Points = append(pages[i].Points, said)
		}
	}
	return pages
}

// WhyPassedOver is the reason of a file that was not read.
const WhyPassedOver = "was not taken for a script or an export; if it is one, name the file itself on the command line"

// gap is something in the input that has no HQL.
type gap struct {
	Kind string `json:"kind"`
	// Load is set if it has a page.
	Load string `json:"load,omitempty"`
	Place
	Reason  string `json:"reason"`
	Next    string `json:"next"`
	Excerpt string `json:"excerpt,omitempty"`
}

// gaps lists all that is not translated, the gravest kinds first.
func (r *Report) gaps() []gap {
	gaps := []gap{}
	because := func(kind, load, jobs string, f Finding) {
		entry, _ := finding.Explain(f.Code)
		f.Job = jobs
		gaps = append(gaps, gap{kind, load, f.Place, f.Message, entry.Advice, f.Excerpt})
	}
	for _, load := range r.all {
		if held := holding(load.Findings); load.Status == translate.Manual.String() && len(held) > 0 {
			because("manual", load.ID, joined(load.Jobs), held[0])
		}
	}
	unread := map[Place]Finding{}
	for _, job := range r.Jobs {
		i := slices.IndexFunc(job.Findings, func(f Finding) bool { return f.Message == job.Reason })
		if job.Kind == translate.ErrorJob.String() && job.Own == nil && len(job.Findings) > 0 {
			because("unreadable", "", job.Name, job.Findings[max(i, 0)])
		}
		for _, f := range slices.Backward(job.Findings) {
			unread[f.Place] = f
		}
	}
	listed := map[[2]string]bool{}
	for _, g := range gaps {
		listed[[2]string{g.Job, g.Reason}] = g.Kind == "unreadable"
	}
	for _, o := range r.NotTranslated {
		next := "Nothing, if the night does not need it. Otherwise port the step by hand."
		if entry, known := finding.Explain(unread[o.Place].Code); known && o.Table == "" {
			next = entry.Advice
		}
		if o.Repeats > 0 {
			o.Reason += ", with " + Count(o.Repeats, "more statement")
		}
		if !listed[[2]string{o.Job, o.Reason}] {
			gaps = append(gaps, gap{Kind: "left out", Place: o.Place, Reason: o.Reason, Next: next, Excerpt: o.Excerpt})
		}
	}
	for _, file := range r.PassedOver {
		g := gap{Kind: "passed over", Place: Place{File: file, Job: path.Base(file)}, Reason: "was not taken for a script or an export"}
		if input.IsArchive(file) {
			g.Kind, g.Reason, g.Next = "archive", "is an archive that DataStage did not make", "Unpack it if it holds jobs."
		}
		g.Next = cmp.Or(g.Next, "If it is a job, name the file itself on the command line.")
		gaps = append(gaps, g)
	}
	return gaps
}
