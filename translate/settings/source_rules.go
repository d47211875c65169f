package settings

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"scd2hive/hql"
	"scd2hive/translate/output"
)

// Entry spells where a rule finds its tables, as an item of sources.
func (r SourceRule) Entry() string {
	return fmt.Sprintf("- {match: %s, hive: %s}", strconv.Quote(string(r.Match)), strconv.Quote(string(r.Hive)))
}

// AddSourceRules puts rules first under sources in a configuration file, which need not exist. It only adds lines.
func AddSourceRules(path string, rules []SourceRule) error {
	text, err := os.ReadFile(path)
	if errors.Is(err, os.ErrNotExist) {
		text, err = fmt.Appendf(nil, "version: %d\n", configVersion), nil
	}
	if err != nil {
		return err
	}
	before, err := ParseConfig(path, text)
	if err != nil {
		return err
	}
	var places struct {
		Sources yaml.Node `yaml:"sources"`
	}
	if err := yaml.Unmarshal(text, &places); err != nil {
		return err
	}
	lines, end := strings.Split(strings.TrimRight(string(text), "\n"), "\n"), ""
	if bytes.Contains(text, []byte("\r\n")) {
		end = "\r"
	}
	at, indent := places.Sources.Line, 2
	if at == 0 {
		lines = append(lines, "sources:"+end)
		at = len(lines)
	} else if len(places.Sources.Content) > 0 {
		at, indent = at-1, places.Sources.Column-1
	}
	for _, rule := range slices.Backward(rules) {
		lines = slices.Insert(lines, at, strings.Repeat(" ", indent)+rule.Entry()+end)
	}
	text = []byte(strings.Join(lines, "\n") + "\n")
	if after, err := ParseConfig(path, text); err != nil || len(after.Sources) != len(before.Sources)+len(rules) {
		return fmt.Errorf("the layout of %s leaves no place for a line; add under sources: %s", path, rules[0].Entry())
	}
	return output.Save(path, text)
}

// For returns the name that the template gives a table.
func (t Template) For(table hql.Table) hql.Table { return t.apply(table) }
