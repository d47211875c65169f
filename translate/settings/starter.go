package settings

import (
	_ "embed"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"text/template"

	"scd2hive/translate/output"
)

// Usage is what the loads of a project use that the configuration can change. Lists are sorted.
type Usage struct {
	// TargetSchemas and SourceSchemas hold an empty name if some table has no schema.
	TargetSchemas, SourceSchemas []string
	Parameters                   []string
	// Types gives the Hive type that each legacy type gets by default.
	Types map[string]string
	// Questions are the open ones that an entry can answer, the most valuable first.
	Questions []OpenEntry
}

// OpenEntry is a question, with the entries of its likeliest answer.
type OpenEntry struct {
	Question, Holds string
	Entries         []Entry
	// Others are further values to choose from.
	Others []string
}

// Open returns the lines, commented out, that ask and answer the questions of a section.
func (u Usage) Open(section Section) (lines []string) {
	listed := map[string]bool{}
	for _, open := range u.Questions {
		if open.Entries[0].Section != section {
			continue
		}
		question := fmt.Sprintf("##  OPEN: %s It holds up %s.", open.Question, open.Holds)
		if len(open.Others) > 0 {
			question += " Other answers: " + strings.Join(open.Others, ", ") + "."
		}
		lines = append(lines, output.PrintableLine(question))
		for _, entry := range open.Entries {
			if section != Schemas && !listed[entry.Key] {
				lines, listed[entry.Key] = append(lines, "#  "+entry.Line()), true
			}
		}
	}
	return lines
}

// Asks reports whether a question has an entry with this key.
func (u Usage) Asks(section Section, key string) bool {
	return slices.ContainsFunc(u.Questions, func(open OpenEntry) bool {
		return slices.ContainsFunc(open.Entries, func(entry Entry) bool { return entry.Section == section && entry.Key == key })
	})
}

//go:embed starter.yaml.tmpl
var starterText string

// Starter returns a configuration file in which every setting is commented out. Each is valid once uncommented.
func Starter(usage Usage) string {
	starter := template.Must(template.New("").Delims("<<", ">>").Funcs(template.FuncMap{"quote": strconv.Quote}).Parse(starterText))
	var text strings.Builder
	if err := starter.Execute(&text, usage); err != nil {
		panic(err) // the template is fixed, and a Builder cannot fail
	}
	return text.String()
}
