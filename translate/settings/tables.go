package settings

import (
	"cmp"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"scd2hive/hql"
	"scd2hive/translate/lower"
	"scd2hive/translate/program"
	"scd2hive/translate/settings/yamlfile"
)

// TargetRule names the history tables that match a pattern.
type TargetRule struct {
	Match Pattern  `yaml:"match"`
	Hive  Template `yaml:"hive"`
}

// SourceRule says how the tables that match a pattern are found in Hive.
type SourceRule struct {
	Match Pattern  `yaml:"match"`
	Hive  Template `yaml:"hive"`
	// Filter is a Hive condition that is added to every read.
	Filter string `yaml:"filter"`
	// AllowEmpty says that it is normal for the filter to match no row.
	AllowEmpty *bool `yaml:"allow_empty"`
	// PartitionedBy names the text columns that the Hive table has as partitions, beyond the legacy table's own.
	PartitionedBy []string `yaml:"partitioned_by"`
	// DateFormat is that of the dates which the table holds as text, and DateFormats those of single columns.
	DateFormat  DateFormat            `yaml:"date_format"`
	DateFormats map[string]DateFormat `yaml:"date_formats"`
}

// Validate checks that the rule is whole.
func (r TargetRule) Validate() error {
	if r.Match == "" || r.Hive == "" {
		return errors.New("a rule needs both match and hive")
	}
	return nil
}

// Validate checks that the rule is whole.
func (r SourceRule) Validate() error {
	if r.Match == "" || r.Hive == "" && r.Filter == "" && len(r.PartitionedBy) == 0 && r.AllowEmpty == nil && r.DateFormat == "" && len(r.DateFormats) == 0 {
		return errors.New("a rule needs match, and hive or filter or another setting")
	}
	return nil
}

// Source is how a source table is found in Hive.
type Source struct {
	Table         hql.Table
	Filter        string
	AllowEmpty    bool
	PartitionedBy []string
	DateFormat    string
	DateFormats   map[string]string
}

// Target returns a history table's name in Hive, by the first rule that matches.
func (c Config) Target(name program.TableName) hql.Table {
	table := c.unmapped(name)
	for _, rule := range c.Targets {
		if rule.Match.matches(name, table) {
			return rule.Hive.apply(table)
		}
	}
	return table
}

// Source returns how a table is read. Each setting comes from the first matching rule that has it.
func (c Config) Source(name program.TableName) Source {
	table := c.unmapped(name)
	var source Source
	var template Template
	var allowEmpty *bool
	for _, rule := range c.Sources {
		if !rule.Match.matches(name, table) {
			continue
		}
		template, source.Filter = cmp.Or(template, rule.Hive), cmp.Or(source.Filter, rule.Filter)
		allowEmpty = cmp.Or(allowEmpty, rule.AllowEmpty)
		source.DateFormat = cmp.Or(source.DateFormat, string(rule.DateFormat))
		for column, format := range yamlfile.LowerKeys(rule.DateFormats) {
			if source.DateFormats == nil {
				source.DateFormats = map[string]string{}
			}
			source.DateFormats[column] = cmp.Or(source.DateFormats[column], string(format))
		}
		if source.PartitionedBy == nil {
			source.PartitionedBy = rule.PartitionedBy
		}
	}
	source.Table, source.AllowEmpty = table, allowEmpty != nil && *allowEmpty
	if template != "" {
		source.Table = template.apply(table)
	}
	return source
}

// NamesSource reports whether a rule under sources singles a table out, and does not merely match every table.
func (c Config) NamesSource(name program.TableName) bool {
	return slices.ContainsFunc(c.Sources, func(rule SourceRule) bool {
		return strings.Trim(string(rule.Match), "*.") != "" && rule.Match.matches(name, c.unmapped(name))
	})
}

// KeepsLog reports whether a log table is to be written.
func (c Config) KeepsLog(name program.TableName) bool {
	return slices.ContainsFunc(c.KeepLogs, func(pattern Pattern) bool { return pattern.matches(name, c.unmapped(name)) })
}

func (c Config) unmapped(name program.TableName) hql.Table {
	return c.Resolve(lower.DefaultTable(name))
}

// Resolve puts a parameter's value in the place of a database that is a hivevar.
func (c Config) Resolve(table hql.Table) hql.Table {
	if database, known := c.Parameters[table.DatabaseVar]; known {
		table.Database, table.DatabaseVar = strings.ToLower(database), ""
	}
	return table
}

// Pattern matches legacy names, in any letter case, with * and ? as wildcards: schema.table, or table in any schema.
type Pattern string

// Validate checks the wildcards.
func (p Pattern) Validate() error {
	if _, err := path.Match(string(p), ""); err != nil || strings.Count(string(p), ".") > 1 {
		return fmt.Errorf("%q is not a pattern such as src.*, *.dim_* or customer", string(p))
	}
	return nil
}

// matches knows a schema that is a parameter both by the parameter's name and by its value.
func (p Pattern) matches(name program.TableName, resolved hql.Table) bool {
	schema, table, qualified := strings.Cut(strings.ToLower(string(p)), ".")
	if !qualified {
		schema, table = "*", schema
	}
	return glob(table, name.Name) && (glob(schema, name.Schema) || resolved.Database != "" && glob(schema, resolved.Database))
}

func glob(pattern, name string) bool {
	matched, _ := path.Match(pattern, strings.ReplaceAll(name, "/", "_")) // Validate has seen the pattern
	return matched
}

// Template is a HiveTable in which {schema} and {table} stand for the parts of another name.
type Template string

// Validate checks that the template gives names that Hive accepts.
func (t Template) Validate() error {
	if err := t.expand(hql.Table{Database: "s", Name: "t"}).Validate(); err != nil {
		return fmt.Errorf("%w; a name is database.table, and may use {schema} and {table}", err)
	}
	return nil
}

func (t Template) apply(table hql.Table) hql.Table {
	result := t.expand(table).Table()
	if strings.HasPrefix(string(t), "{schema}.") {
		result.Database, result.DatabaseVar = table.Database, table.DatabaseVar
	}
	return result
}

func (t Template) expand(table hql.Table) HiveTable {
	parts := strings.NewReplacer("{schema}", table.Database+table.DatabaseVar, "{table}", table.Name)
	return HiveTable(parts.Replace(string(t)))
}

// beside names a companion of a target, in the target's database unless the template has one.
func (t Template) beside(target hql.Table) hql.Table {
	if !strings.Contains(string(t), ".") {
		t = "{schema}." + t
	}
	return t.apply(target)
}
