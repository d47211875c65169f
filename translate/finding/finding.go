// Package finding holds what scd2hive has to tell about a job, and the catalogue of codes that explains it.
package finding

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
)

// Place says where in the input something stands.
type Place struct {
	File string
	Line int
	// Job is the script, procedure or DataStage job.
	Job         string
	Stage, Link string
}

func (p Place) String() string {
	where := p.File
	if p.Line > 0 {
		where = fmt.Sprintf("%s:%d", p.File, p.Line)
	}
	if p.Stage == "" {
		return where
	}
	parts := []string{where, "job " + p.Job, "stage " + p.Stage}
	if p.Link != "" {
		parts = append(parts, "link "+p.Link)
	}
	return strings.Join(parts, ", ")
}

// Effect is what a finding does to the status of its load.
type Effect uint8

const (
	// Informs and Warns leave a load ready.
	Informs Effect = iota
	Warns
	// NeedsReview holds a load at review until a person accepts the finding.
	NeedsReview
	// Blocks makes a load manual.
	Blocks
)

// Severity is the word that reports use for the effect.
func (e Effect) Severity() string {
	return [...]string{"info", "warning", "warning", "error"}[e]
}

// Code names a kind of finding. Codes are stored in decisions files, so they never change.
type Code string

// Entry is a code's page in the catalogue.
type Entry struct {
	Code   Code
	Effect Effect
	// Meaning is a paragraph on what was found and why it matters; Advice says what to do.
	Meaning, Advice string
}

var catalogue = map[Code]Entry{}

func declare(code Code, effect Effect, meaning, advice string) Code {
	if _, taken := catalogue[code]; taken {
		panic("finding code declared twice: " + string(code))
	}
	catalogue[code] = Entry{Code: code, Effect: effect, Meaning: meaning, Advice: advice}
	return code
}

// Explain returns the catalogue's entry for a code.
func Explain(code Code) (Entry, bool) {
	entry, ok := catalogue[code]
	return entry, ok
}

// Catalogue returns every entry, in order of code.
func Catalogue() []Entry {
	return slices.SortedFunc(maps.Values(catalogue), func(a, b Entry) int { return cmp.Compare(a.Code, b.Code) })
}

// Finding is one thing to know about one place.
type Finding struct {
	Code    Code
	Message string
	Place   Place
	// Excerpt is the input's own text. Readers keep credentials out of it.
	Excerpt string
	// Columns are the target's columns that the finding is about, if any.
	Columns []string
	Subject Subject
}

// At makes a finding of this code. Messages name no line, so that they survive edits elsewhere in the file.
func (c Code) At(place Place, message string) Finding {
	return Finding{Code: c, Message: message, Place: place}
}

// Effect is the effect of the finding's code.
func (f Finding) Effect() Effect { return catalogue[f.Code].Effect }

// Sorted orders findings gravest first, then by place, and drops repeats.
func Sorted(findings []Finding) []Finding {
	sorted := slices.SortedStableFunc(slices.Values(findings), compare)
	return slices.CompactFunc(sorted, func(a, b Finding) bool { return compare(a, b) == 0 })
}

func compare(a, b Finding) int {
	return cmp.Or(
		cmp.Compare(b.Effect(), a.Effect()),
		cmp.Compare(a.Place.File, b.Place.File),
		cmp.Compare(a.Place.Line, b.Place.Line),
		cmp.Compare(a.Code, b.Code),
		cmp.Compare(a.Message, b.Message),
	)
}

// Gravest returns the strongest effect among the findings.
func Gravest(findings []Finding) Effect {
	gravest := Informs
	for _, f := range findings {
		gravest = max(gravest, f.Effect())
	}
	return gravest
}
