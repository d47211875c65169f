package translate

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"scd2hive/translate/finding"
)

// Question is the open findings that one answer would settle.
type Question struct {
	// Code is that of its gravest finding.
	Code finding.Code
	// Subject names what is asked about, and Text asks it.
	Subject, Text string
	// Cases are in the order of the project's loads and jobs, with those last that only follow from others.
	Cases []Case
	// Loads and Jobs name those that it holds up, and Frees counts those that nothing else does.
	Loads, Jobs []string
	Frees       int
	// Answers change the configuration. With none, the findings are judged and accepted, or mended in the input.
	Answers []Answer
}

// Case is one open finding of a question.
type Case struct {
	Finding
	// Of is the ID of its load, or the name of its job. Load is nil for a job that could not be read.
	Of   string
	Load *Load
}

// topic is what the findings of one question have in common.
type topic struct {
	kind finding.SubjectKind
	code finding.Code
	name string
}

// Questions returns the open questions, the most valuable first.
func (p *Project) Questions() []Question {
	var cases []Case
	for _, load := range p.All() {
		for _, f := range load.Findings {
			if f.Holds != Ready {
				cases = append(cases, Case{f, load.ID, load})
			}
		}
	}
	for _, job := range p.Jobs {
		for _, f := range job.Findings {
			if job.Kind == ErrorJob && job.Own == nil && (f.Effect() == finding.Blocks || f.Message == job.Reason) {
				cases = append(cases, Case{Finding: Finding{Finding: f, Holds: Manual}, Of: job.Name})
			}
		}
	}
	return Ask(cases)
}

// Ask groups cases into questions. Those that a fact can answer come first, since a fact may settle others too.
func Ask(cases []Case) []Question {
	routines := set{}
	for _, c := range cases {
		routines[c.Subject.Name] = routines[c.Subject.Name] || c.Subject.Kind == finding.Routine
	}
	groups, topicsOf := map[topic][]Case{}, map[*Load]map[topic]bool{}
	for _, c := range cases {
		// An answer about a routine holds in every schema.
		if _, bare, _ := strings.Cut(c.Subject.Name, "."); c.Subject.Kind == finding.Routine && bare != "" && routines[bare] {
			c.Subject.Name = bare
		}
		about := topicOf(c)
		if groups[about] = append(groups[about], c); topicsOf[c.Load] == nil {
			topicsOf[c.Load] = map[topic]bool{}
		}
		topicsOf[c.Load][about] = true
	}
	var questions []Question
	for about, group := range groups {
		q, freed := newQuestion(about, group), set{}
		for _, c := range group {
			if c.Load != nil && len(topicsOf[c.Load]) == 1 {
				freed[c.Of] = true
			}
		}
		q.Frees = len(freed)
		questions = append(questions, q)
	}
	slices.SortFunc(questions, func(a, b Question) int {
		return cmp.Or(b.rank()-a.rank(), len(b.Loads)-len(a.Loads), len(b.Jobs)-len(a.Jobs), b.Frees-a.Frees,
			cmp.Compare(a.Code, b.Code), cmp.Compare(a.Subject, b.Subject), cmp.Compare(a.Text, b.Text))
	})
	return questions
}

// rank puts the history loads before the jobs, and for each a fact before a judgement.
func (q Question) rank() int {
	isUnread := slices.ContainsFunc(q.Cases, func(c Case) bool { return c.Load == nil }) // which may be a history load
	rank := min(len(q.Answers), 1)
	if len(q.Loads) > 0 || isUnread {
		rank += 2
	}
	return rank
}

func topicOf(c Case) topic {
	switch about := c.Subject; about.Kind {
	case finding.NoSubject:
		if c.CanAccept {
			return topic{code: c.Code}
		}
		return topic{code: c.Code, name: c.Message}
	case finding.Table, finding.Key:
		return topic{kind: about.Kind, code: c.Code}
	case finding.NumberFunction, finding.Call, finding.Encoding:
		// There is often one such function for each table, and one encoding for many files.
		return topic{kind: about.Kind, name: about.Argument}
	default:
		return topic{kind: about.Kind, name: about.Name}
	}
}

func newQuestion(about topic, cases []Case) Question {
	follows := func(c Case) bool { return c.Code == finding.MayBeTouched || c.Code == finding.NamedInUnreadFile }
	cases = slices.Concat(slices.DeleteFunc(slices.Clone(cases), follows), slices.DeleteFunc(slices.Clone(cases), func(c Case) bool { return !follows(c) }))
	q, loads, jobs, names := Question{Cases: cases}, set{}, set{}, set{}
	for _, c := range cases {
		if c.Load != nil && !c.Load.IsJob() {
			loads[c.Of] = true
		} else {
			jobs[c.Of] = true
		}
		if c.Subject.Kind == finding.NoSubject {
			names[c.Of] = true
		} else {
			names[keyOf(c.Subject)] = true
		}
	}
	q.Code = slices.MaxFunc(cases, func(a, b Case) int { return cmp.Compare(a.Holds, b.Holds) }).Code
	q.Loads, q.Jobs, q.Subject = loads.sorted(), jobs.sorted(), strings.Join(names.sorted(), ", ")
	q.Text, q.Answers = q.wording(about.kind, names.sorted()), answersTo(about.kind, names.sorted(), q.assumed())
	return q
}

// assumed returns the values that the cases take meanwhile, the commonest first.
func (q Question) assumed() []string {
	counts := map[string]int{}
	for _, c := range q.Cases {
		if c.Subject.Assumed != "" {
			counts[c.Subject.Assumed]++
		}
	}
	return slices.SortedFunc(maps.Keys(counts), func(a, b string) int { return cmp.Or(counts[b]-counts[a], cmp.Compare(a, b)) })
}

var settingQuestions = map[string]string{
	finding.Charset: "Which character set does the database have?", finding.DateFormat: "Which date format does the database use?",
	finding.TimestampFormat: "Which timestamp format does the database use?",
}

func (q Question) wording(kind finding.SubjectKind, names []string) string {
	either := func(one, many string) string {
		if len(names) == 1 {
			return fmt.Sprintf(one, names[0])
		}
		return fmt.Sprintf(many, len(names))
	}
	switch first := q.Cases[0]; kind {
	case finding.Routine, finding.Command:
		return "What does " + names[0] + " do?"
	case finding.NumberFunction:
		return either("Does %s give the next value of a sequence?", "Do %d functions give the next value of a sequence?")
	case finding.Call:
		return either("Does %s draw a number, or repeat the last?", "Do %d functions draw a number for "+strings.ReplaceAll(first.Subject.Argument, "%", "%%")+", or repeat the last?")
	case finding.Function:
		return "What is " + names[0] + " in Hive?"
	case finding.Schema:
		return "Which schema is " + names[0] + "?"
	case finding.Parameter:
		return "Which value does " + names[0] + " have?"
	case finding.Setting:
		return settingQuestions[names[0]]
	case finding.Table:
		return either("Where is %s defined?", "Where are %d tables or views defined?")
	case finding.Key:
		return either("Who fills the key %s?", "Who fills %d keys?")
	case finding.Encoding:
		return either("Which encoding does %s have?", "Which encoding do %d files have?")
	default:
		if !first.CanAccept {
			return "To mend: " + first.Message
		}
		if points := q.Points(); len(points) > 1 {
			return fmt.Sprintf("To judge: %d cases of %s", len(points), q.Code)
		}
		return "To judge: " + first.Message
	}
}

// Points divides the cases by what they say, which is what a person has to read.
func (q Question) Points() (points [][]Case) {
	at := map[string]int{}
	for _, c := range q.Cases {
		said := c.Evidence()
		if _, seen := at[said]; !seen {
			at[said], points = len(points), append(points, nil)
		}
		points[at[said]] = append(points[at[said]], c)
	}
	return points
}

// Evidence is the case's message, with what its subject adds.
func (c Case) Evidence() string {
	if c.Subject.Concerns == "" || c.Code != finding.UnseenCode {
		return c.Message
	}
	return c.Message + "; its arguments name " + c.Subject.Concerns
}

// Holds says in a phrase how much the question holds up.
func (q Question) Holds() string {
	var parts []string
	for i, n := range []int{len(q.Loads), len(q.Jobs)} {
		if n > 0 {
			parts = append(parts, fmt.Sprintf("%d %s%s", n, []string{"load", "job"}[i], strings.Repeat("s", min(n-1, 1))))
		}
	}
	return strings.Join(parts, ", ")
}
