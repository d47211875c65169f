package settings

import (
	"fmt"
	"slices"
	"strconv"

	"scd2hive/hql"
	"scd2hive/translate/settings/yamlfile"
)

// Entry spells where a rule finds its tables, as an item of sources.
func (r SourceRule) Entry() string {
	return fmt.Sprintf("- {match: %s, hive: %s}", strconv.Quote(string(r.Match)), strconv.Quote(string(r.Hive)))
}

// AddSourceRules puts the names that rules give first under sources in a configuration file, which need not exist.
func AddSourceRules(path string, rules []SourceRule) error {
	edit, err := EditConfig(path, func(text []byte) (_ []byte, err error) {
		for _, rule := range slices.Backward(rules) {
			if text, err = yamlfile.Prepend(text, "sources", TargetRule{rule.Match, rule.Hive}); err != nil {
				return nil, err
			}
		}
		return text, nil
	})
	if err != nil {
		return err
	}
	return edit.Save()
}

// For returns the name that the template gives a table.
func (t Template) For(table hql.Table) hql.Table { return t.apply(table) }
