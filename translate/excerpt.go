package translate

import (
	"cmp"
	"slices"
	"strings"

	"scd2hive/translate/finding"
	"scd2hive/translate/program"
)

// The size of an excerpt.
const (
	excerptLines = 12
	excerptRunes = 800
)

func excerpt(text string) string {
	text = strings.TrimSpace(text)
	lines, runes := 1, 0
	for offset, r := range text {
		if runes++; r == '\n' {
			lines++
		}
		if lines > excerptLines || runes > excerptRunes {
			return strings.TrimSpace(text[:offset]) + " …"
		}
	}
	return text
}

// Word returns the name by which a statement shows a finding's subject, in lower case, or nothing.
func Word(subject finding.Subject) string {
	switch subject.Kind {
	case finding.Setting:
		return strings.ToLower(subject.Concerns)
	case finding.Routine, finding.NumberFunction, finding.Call, finding.Function, finding.Key:
		return subject.Name[strings.LastIndexByte(subject.Name, '.')+1:]
	}
	return ""
}

// excerptAbout starts a little ahead of the subject, if the start of the statement would not show it.
func excerptAbout(subject finding.Subject, text string) string {
	const lead = 60
	start, word := excerpt(text), Word(subject)
	lower := strings.Map(func(r rune) rune {
		if r >= 'A' && r <= 'Z' { // which keeps every offset
			return r + 'a' - 'A'
		}
		return r
	}, text)
	at := strings.Index(lower, word)
	if at < 0 || at+len(word) < len(start) || len(lower) != len(text) || !strings.HasSuffix(start, "…") {
		return start
	}
	from := cmp.Or(strings.LastIndexAny(text[:max(at-lead, 0)], " \n,")+1, at)
	return "… " + excerpt(text[max(from, strings.LastIndexByte(text[:at], '\n')):])
}

// stepsByPlace returns the steps at each place. A stage may have several, as with SQL to run before its write.
func stepsByPlace(steps []program.Step) map[finding.Place][]program.Step {
	found := map[finding.Place][]program.Step{}
	program.EachStep(steps, func(step program.Step) {
		if place := step.Head().Place; place.Line > 0 || place.Stage != "" {
			found[place] = append(found[place], step)
		}
	})
	return found
}

// stepOf picks the step that a finding is about among those at its place: the one that it quotes or is noted on, or else
// the first that works with values.
func stepOf(f finding.Finding, steps []program.Step) program.Step {
	if len(steps) == 0 {
		return nil
	}
	i := slices.IndexFunc(steps, func(step program.Step) bool {
		head := step.Head()
		return f.Excerpt != "" && head.Text == f.Excerpt ||
			slices.ContainsFunc(head.Notes, func(note finding.Finding) bool { return note.Code == f.Code && note.Message == f.Message })
	})
	if i < 0 {
		i = slices.IndexFunc(steps, func(step program.Step) bool {
			switch step.(type) {
			case *program.Truncate, *program.Opaque, *program.Harmless:
				return false
			}
			return true
		})
	}
	return steps[max(i, 0)]
}

func quotesStart(f finding.Finding, step program.Step) bool {
	return strings.HasPrefix(step.Head().Text, strings.TrimSpace(strings.TrimSuffix(f.Excerpt, "…")))
}

// stepShowing returns a step that names the value which a setting is applied to, if the given one does not. The template
// has one source query for all of a job's statements, and places what it finds there at the first.
func stepShowing(subject finding.Subject, given program.Step, steps []program.Step) program.Step {
	shows := func(step program.Step) bool {
		return strings.Contains(strings.ToLower(step.Head().Text), Word(subject))
	}
	if subject.Kind != finding.Setting || given == nil || shows(given) {
		return given
	}
	found := given
	program.EachStep(steps, func(step program.Step) {
		if found == given && shows(step) {
			found = step
		}
	})
	return found
}
