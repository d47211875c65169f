package settings

import (
	"slices"
	"strings"

	"scd2hive/translate/finding"
	"scd2hive/translate/program"
)

// Acceptance is a finding that a person has accepted. Without a message it stands for all findings of the code, and
// without a statement for all that have the message.
type Acceptance struct {
	Code    finding.Code `yaml:"code"`
	Message string       `yaml:"message,omitempty"`
	// Statement is the digest of the statement that the finding is about.
	Statement string `yaml:"statement,omitempty"`
	// Note says why, in the words of whoever accepted it.
	Note string `yaml:"note,omitempty"`
}

// AcceptanceOf returns what covers a finding and no other. step is the one that the finding is about, or nil. Layout,
// letter case and line numbers play no part.
func AcceptanceOf(f finding.Finding, step program.Step) Acceptance {
	acceptance := Acceptance{Code: f.Code, Message: f.Message}
	text := f.Excerpt
	switch step.(type) {
	case nil:
	case *program.Opaque, *program.Harmless:
		text = step.Head().Text
	default:
		text = program.Describe(step)
	}
	if text = strings.Join(strings.Fields(strings.ToLower(text)), ""); text != "" {
		acceptance.Statement = digest(text)
	}
	return acceptance
}

func (a Acceptance) covers(exact Acceptance) bool {
	return a.Code == exact.Code && (a.Message == "" || a.Message == exact.Message) && (a.Statement == "" || a.Statement == exact.Statement)
}

// Accepts reports whether the finding with this exact acceptance was accepted.
func (d Decisions) Accepts(exact Acceptance) bool {
	return slices.ContainsFunc(d.Accepted, func(a Acceptance) bool { return a.covers(exact) })
}

// NoteOn returns what was noted when the finding was accepted.
func (d Decisions) NoteOn(exact Acceptance) string {
	for _, a := range d.Accepted {
		if a.covers(exact) && a.Note != "" {
			return a.Note
		}
	}
	return ""
}

// Accept records that a finding is accepted.
func (d *Decisions) Accept(exact Acceptance) {
	if !d.Accepts(exact) {
		d.Accepted = append(d.Accepted, exact)
	}
}

// Withdraw takes back the acceptance of a finding.
func (d *Decisions) Withdraw(exact Acceptance) {
	d.Accepted = slices.DeleteFunc(d.Accepted, func(a Acceptance) bool { return a.covers(exact) })
}
