package tui

import (
	"slices"
	"strconv"
	"strings"
	"unicode"

	"scd2hive/translate"
	"scd2hive/translate/finding"
	"scd2hive/translate/program"
	"scd2hive/tui/view"
)

// isDescribed reports whether text at a place tells of stages and links, and so is prose and not code.
func isDescribed(place finding.Place, text string) bool {
	return place.Stage != "" && !strings.Contains(text, "\n")
}

// quoted shows a piece of the input.
func (s *session) quoted(text string, place finding.Place, width int) view.Text {
	bar := view.Border.Of("│ ")
	lines := s.oracle.Text(text)
	if text == "" || isDescribed(place, text) {
		lines = prose(view.Plain, text, width-bar.Width())
	}
	quoted := make(view.Text, len(lines))
	for i, line := range lines {
		quoted[i] = view.Join(bar, line)
	}
	return quoted
}

// numbered shows a step with the line numbers that it has in its file.
func (s *session) numbered(step *program.Header, width int) view.Text {
	if step.Place.Stage != "" || step.Place.Line == 0 {
		return s.quoted(step.Text, step.Place, width)
	}
	lines := slices.Clone(s.oracle.Text(step.Text))
	for i, line := range lines {
		lines[i] = view.Join(gutter(step.Place.Line+i, step.Place.Line+len(lines)), line)
	}
	return lines
}

func gutter(number, highest int) view.Line {
	return view.Border.Format("%*d ", len(strconv.Itoa(highest)), number)
}

// mentions shows the step at a place if it has at most room lines, and otherwise those of them that name a column:
// only the ones that compare, if there are any.
func (s *session) mentions(column string, place finding.Place, width, room int) view.Text {
	step := stepAt(s.load, place)
	if step == nil {
		return nil
	}
	lines := s.numbered(step, width)
	if isDescribed(place, step.Text) {
		return lines
	}
	var found, comparing view.Text
	for _, line := range lines {
		at, named := 0, strings.Contains(strings.ToLower(line.String()), column)
		if named {
			line, at, named = markNames(line, map[string]bool{column: true})
		}
		if len(lines) <= room {
			found = append(found, line)
		} else if named {
			piece := around(line, at, width)
			if found = append(found, piece...); compares(line.String()) {
				comparing = append(comparing, piece...)
			}
		}
	}
	if len(comparing) > 0 {
		return comparing
	}
	return found
}

// compares guesses that a line of code tests or sets a value, and does not merely list columns. It only picks what is
// shown first.
func compares(line string) bool { return strings.ContainsAny(line, "=<>") }

// around brings a column of a numbered or quoted line into sight: it wraps the line without its indentation, or cuts
// a piece out of a very long one.
func around(line view.Line, at, width int) view.Text {
	margin, rest := line[:1], line[1:]
	if rest.Width() > 2*width {
		piece := line.Cut(max(at-width/4, margin.Width()), line.Width())
		return view.Text{view.Join(margin, view.Muted.Of("…"), piece).Shorten(width)}
	}
	text := rest.String()
	return view.Hanging(margin, rest.Cut(len(text)-len(strings.TrimLeft(text, " ")), rest.Width()), width)
}

// markNames points out the words of a line that are among the names, and returns the column of the last.
func markNames(line view.Line, wanted map[string]bool) (marked view.Line, last int, found bool) {
	word, at := "", 0
	for character, width := range view.Characters(line.String() + " ") {
		if !strings.ContainsFunc(character, endsName) {
			word += character
		} else if word != "" {
			if wanted[strings.ToLower(word)] {
				last, found = at-view.Plain.Of(word).Width(), true
				line = line.Toning(last, at, view.Heading)
			}
			word = ""
		}
		at += width
	}
	return line, last, found
}

func endsName(r rune) bool {
	return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("_$#", r)
}

// stepAt returns the innermost of the load's steps at a place, or nil.
func stepAt(load *translate.Load, place finding.Place) *program.Header {
	var found *program.Header
	program.EachStep(load.Steps(), func(step program.Step) {
		if head := step.Head(); head.Place == place {
			found = head
		}
	})
	return found
}

// shortPlace leaves out the folders, which the list of loads shows.
func shortPlace(place finding.Place) string {
	if place.Stage != "" {
		return strings.TrimSuffix("job "+place.Job+", stage "+place.Stage+", link "+place.Link, ", link ")
	}
	place.File = place.File[strings.LastIndexByte(place.File, '/')+1:]
	return place.String()
}
