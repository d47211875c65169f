// Package settings holds what users have told scd2hive: scd2hive.yaml, for all loads of a project, and the decisions
// about each load, with their effect on a mapping.
package settings

import (
	"cmp"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"scd2hive/hql"
	"scd2hive/translate/lower"
	"scd2hive/translate/settings/yamlfile"
)

const (
	// DefaultFile is read if it exists and no other file is named.
	DefaultFile = "scd2hive.yaml"
	// configVersion is the version of the file format.
	configVersion = 1
)

// Config is the configuration. The zero value holds the defaults.
type Config struct {
	Version int `yaml:"version"`
	// Targets names the history tables in Hive, and Sources every other table.
	Targets []TargetRule `yaml:"targets"`
	Sources []SourceRule `yaml:"sources"`
	// These name a target's companions, from the target's name in Hive.
	TmpTable      Template `yaml:"tmp_table"`
	PreviousTable Template `yaml:"previous_table"`
	LegacyTable   Template `yaml:"legacy_table"`

	Oracle Database `yaml:"oracle"`

	// Schemas are files and folders of definitions, as --schema names them. In the file they start from its folder.
	Schemas   []string       `yaml:"schemas"`
	Encodings []EncodingRule `yaml:"encodings"`
	// KeepLogs matches the log tables that are written all the same.
	KeepLogs []Pattern `yaml:"keep_logs"`

	Parameters     map[string]string        `yaml:"parameters"`
	Types          map[string]string        `yaml:"types"`
	Functions      map[string]string        `yaml:"functions"`
	Routines       map[string]RoutineEffect `yaml:"routines"`
	StorageFormat  StorageFormat            `yaml:"storage_format"`
	ExternalTables bool                     `yaml:"external_tables"`
	HiveSettings   map[string]string        `yaml:"hive_settings"`
	Defaults       Policy                   `yaml:"defaults"`
}

// StorageFormat is an hql.StorageFormat as a word of the file.
type StorageFormat string

// Words lists the values.
func (StorageFormat) Words() []string { return []string{string(hql.Parquet), string(hql.ORC)} }

// ReadConfig reads a configuration file. A mistake in it is a *yamlfile.Mistake.
func ReadConfig(path string) (Config, error) {
	text, err := os.ReadFile(path)
	if err != nil {
		return Config{}, fmt.Errorf("cannot read the configuration: %w", err)
	}
	return ParseConfig(path, text)
}

// Misnamed returns a file beside path that seems meant for it, but has another extension or letter case; or nothing.
func Misnamed(path string) string {
	folder, name := filepath.Split(path)
	entries, _ := os.ReadDir(cmp.Or(folder, ".")) // a folder that cannot be listed shows no such file
	for _, entry := range entries {
		if other := entry.Name(); other != name && stemOf(other) == stemOf(name) && stemOf(other) != strings.ToLower(other) {
			return filepath.Join(folder, other)
		}
	}
	return ""
}

// ParseConfig reads the text of a configuration file.
func ParseConfig(path string, text []byte) (Config, error) {
	var config Config
	document, err := yamlfile.Decode(path, text, configVersion, &config)
	if err != nil {
		return Config{}, err
	}
	config.Parameters = yamlfile.LowerKeys(config.Parameters)
	config.Types, config.Functions = yamlfile.LowerKeys(config.Types), yamlfile.LowerKeys(config.Functions)
	for i, schema := range config.Schemas {
		if !filepath.IsAbs(schema) {
			config.Schemas[i] = filepath.Join(filepath.Dir(path), schema)
		}
	}
	config.Routines = yamlfile.LowerKeys(config.Routines)
	for _, pattern := range slices.Sorted(maps.Keys(config.Routines)) {
		if err := checkRoutine(pattern, config.Routines[pattern]); err != nil {
			return Config{}, &yamlfile.Mistake{File: path, Line: document.Line("routines", pattern), Cause: err.Error()}
		}
	}
	for _, legacy := range slices.Sorted(maps.Keys(config.Types)) {
		if err := lower.CheckType(legacy, config.Types[legacy]); err != nil {
			return Config{}, &yamlfile.Mistake{File: path, Line: document.Line("types", legacy), Cause: err.Error()}
		}
	}
	for _, name := range slices.Sorted(maps.Keys(config.Parameters)) {
		if hql.CheckTableName(name) != nil {
			cause := fmt.Sprintf("%q is not the name of a hivevar; write it without $ or #, and with _ for a dot", name)
			return Config{}, &yamlfile.Mistake{File: path, Line: document.Line("parameters", name), Cause: cause}
		}
	}
	for _, setting := range config.settings() {
		if err := setting.Check(); err != nil {
			return Config{}, &yamlfile.Mistake{File: path, Line: document.Line("hive_settings", setting.Name), Cause: err.Error()}
		}
	}
	return config, nil
}

// Format returns the file format of the tables.
func (c Config) Format() hql.StorageFormat {
	return cmp.Or(hql.StorageFormat(c.StorageFormat), hql.Parquet)
}

// Options returns the template's options for a target, under a policy that has the configured defaults behind it.
func (c Config) Options(target hql.Table, policy Policy) hql.Options {
	options := policy.Over(c.Defaults).Options()
	options.Format, options.External = c.Format(), c.ExternalTables
	options.Tmp = c.Resolve(cmp.Or(c.TmpTable, "{table}_tmp").beside(target))
	options.Previous = c.Resolve(cmp.Or(c.PreviousTable, "{table}_prev").beside(target))
	options.Legacy = c.Resolve(cmp.Or(c.LegacyTable, "{table}_legacy").beside(target))
	options.Settings = c.settings()
	return options
}

func (c Config) settings() []hql.Setting {
	var settings []hql.Setting
	for _, name := range slices.Sorted(maps.Keys(c.HiveSettings)) {
		settings = append(settings, hql.Setting{Name: name, Value: c.HiveSettings[name]})
	}
	return settings
}
