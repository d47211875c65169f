package syntax

import (
	"strconv"
	"strings"
)

// plain blanks what saving has put around the SQL. Every place stays where it is.
func plain(text string) string {
	// A byte order mark that has been through another character set.
	for _, mark := range []string{"???", "ï»¿", "п»ї"} {
		if rest, ok := strings.CutPrefix(text, mark); ok {
			text = strings.Repeat(" ", len(mark)) + rest
		}
	}
	if isListing(text) {
		return withoutNumbers(text, "", 1)
	}
	if prompt := promptOf(text); prompt != "" {
		return withoutNumbers(text, prompt, 0)
	}
	return text
}

// cutNumber returns what follows a line's number, if that is the one expected.
func cutNumber(line string, number int) (string, bool) {
	rest, ok := strings.CutPrefix(strings.TrimLeft(line, " \t"), strconv.Itoa(number))
	return rest, ok && (rest == "" || strings.ContainsAny(rest[:1], " \t\r\n"))
}

// isListing reports whether the first lines are numbered from 1, as those of USER_SOURCE are.
func isListing(text string) bool {
	const enough, longestHeading = 5, 10
	next, others := 1, 0
	for line := range strings.Lines(text) {
		if _, ok := cutNumber(line, next); ok {
			next++
		} else if others++; next > 1 && strings.TrimSpace(line) != "" || others > longestHeading {
			return false
		}
		if next > enough {
			return true
		}
	}
	return false
}

// promptOf returns SQL*Plus's prompt, or a site's own, such as DW@orcl>, if a numbered line follows it.
func promptOf(text string) string {
	const usual = "SQL>"
	if strings.Contains(text, usual) {
		return usual
	}
	if at := strings.Index(text, "\n  2  "); at >= 0 {
		if words := strings.Fields(text[strings.LastIndexByte(text[:at], '\n')+1 : at]); len(words) > 0 && strings.HasSuffix(words[0], ">") {
			return words[0]
		}
	}
	return ""
}

// withoutNumbers blanks the prompts and the line numbers of a pasted session, or the numbers of a listing.
func withoutNumbers(text, prompt string, next int) string {
	var blanked strings.Builder
	for line := range strings.Lines(text) {
		typed, prompted := strings.CutPrefix(strings.TrimLeft(line, " \t"), prompt)
		numbered, continues := cutNumber(line, next)
		switch {
		case prompted && prompt != "":
			next = 2
		case next > 0 && continues:
			typed, next = numbered, next+1
		case prompt != "":
			typed, next = line, 0
		default:
			typed = line
		}
		blanked.WriteString(strings.Repeat(" ", len(line)-len(typed)) + typed)
	}
	return blanked.String()
}
