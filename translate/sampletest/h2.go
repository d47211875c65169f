package sampletest

import (
	"cmp"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// H2Plan says which parts of a sample's own files H2 runs.
type H2Plan struct {
	Setup   []Excerpt `yaml:"setup"`
	Nightly []Excerpt `yaml:"nightly"`
	// Replace turns what H2 lacks, such as storage clauses and PL/SQL variables, into what it has.
	// A replacement may use ${name} for a parameter of the day.
	Replace map[string]string `yaml:"replace"`
}

// Excerpt is the part of a file that starts with From and ends before Until. Both are optional.
type Excerpt struct {
	File  string `yaml:"file"`
	From  string `yaml:"from"`
	Until string `yaml:"until"`
}

// H2Script returns excerpts as H2 is to run them on a day: with the plan's replacements made,
// the clock stopped at the day's RunTS, and semicolons for SQL*Plus's slashes.
func (s Sample) H2Script(excerpts []Excerpt, day Day) (string, error) {
	var script strings.Builder
	for _, excerpt := range excerpts {
		text, err := excerpt.read(s.Dir)
		if err != nil {
			return "", err
		}
		script.WriteString(text + "\n")
	}
	clock := "TIMESTAMP '" + day.RunTS + "'"
	pairs := []string{"SYSDATE", clock, "sysdate", clock, "SYSTIMESTAMP", clock, "\n/\n", ";\n"}
	longestFirst := func(a, b string) int { return cmp.Or(len(b)-len(a), strings.Compare(a, b)) }
	for _, old := range slices.SortedFunc(maps.Keys(s.H2.Replace), longestFirst) {
		pairs = append(pairs, old, os.Expand(s.H2.Replace[old], func(name string) string { return day.Params[name] }))
	}
	return strings.NewReplacer(pairs...).Replace(script.String()), nil
}

func (e Excerpt) read(dir string) (string, error) {
	content, err := os.ReadFile(filepath.Join(dir, e.File))
	if err != nil {
		return "", err
	}
	_, text, found := strings.Cut(string(content), e.From)
	if found && e.Until != "" {
		text, _, found = strings.Cut(text, e.Until)
	}
	if !found {
		return "", fmt.Errorf("%s has no part from %q until %q", e.File, e.From, e.Until)
	}
	return e.From + text, nil
}
