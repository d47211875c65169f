// Package hivetables holds what a Hive has said about its tables, and keeps it in a file so that later runs need no server.
package hivetables

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"scd2hive/hql"
	"scd2hive/translate/output"
	"scd2hive/translate/settings"
	"scd2hive/translate/settings/yamlfile"
)

const (
	// DefaultFile is read if it exists and no other file is named.
	DefaultFile = "hive-tables.yaml"
	fileVersion = 1
	heading     = "# The tables as Hive defines them. scd2hive writes this file when it is given --hive, and reads it in every run.\n"
)

// Column is a name, a blank and a Hive type.
type Column string

// Name returns the column's name.
func (c Column) Name() string { return string(c[:max(strings.LastIndex(string(c), " "), 0)]) }

// Type returns a type such as decimal(10,2).
func (c Column) Type() string { return string(c[strings.LastIndex(string(c), " ")+1:]) }

// Validate checks that there are both.
func (c Column) Validate() error {
	if c.Name() == "" || c.Type() == "" {
		return fmt.Errorf("%q is not a name and a type, such as price decimal(10,2)", string(c))
	}
	return nil
}

// Table is a table or a view.
type Table struct {
	// Format is such as orc, parquet, text or view.
	Format     string   `yaml:"format,omitempty"`
	Columns    []Column `yaml:"columns"`
	Partitions []Column `yaml:"partitioned_by,omitempty"`
}

// All returns the columns in the order of SELECT *.
func (t Table) All() []Column { return slices.Concat(t.Columns, t.Partitions) }

// TypeOf returns a column's type, or nothing if there is no such column.
func (t Table) TypeOf(name string) string {
	for _, columns := range [][]Column{t.Columns, t.Partitions} {
		if i := slices.IndexFunc(columns, func(c Column) bool { return c.Name() == name }); i >= 0 {
			return columns[i].Type()
		}
	}
	return ""
}

// Names returns the names of columns.
func Names(columns []Column) []string {
	names := make([]string, len(columns))
	for i, c := range columns {
		names[i] = c.Name()
	}
	return names
}

// Set holds tables by the names that scripts give them, in which a database may be a hivevar.
type Set map[string]Table

// Key is a table's name in a Set.
func Key(table hql.Table) string { return strings.ToLower(string(settings.NameOf(table))) }

// Find returns a table's definition.
func (s Set) Find(table hql.Table) (Table, bool) {
	found, ok := s[Key(table)]
	return found, ok
}

type file struct {
	Version int `yaml:"version"`
	Tables  Set `yaml:"tables"`
}

// Read returns the tables in a file. One that does not exist has none.
func Read(path string) (Set, error) {
	text, err := os.ReadFile(path)
	if errors.Is(err, os.ErrNotExist) {
		return Set{}, nil
	} else if err != nil {
		return nil, err
	}
	var saved file
	if _, err = yamlfile.Decode(path, text, fileVersion, &saved); saved.Tables == nil {
		saved.Tables = Set{}
	}
	return saved.Tables, err
}

// Save writes the file, unless it is as it should be.
func (s Set) Save(path string) error {
	text := bytes.NewBufferString(heading)
	encoder := yaml.NewEncoder(text)
	encoder.SetIndent(2)
	if err := cmp.Or(encoder.Encode(file{fileVersion, s}), encoder.Close()); err != nil {
		return err
	}
	old, err := os.ReadFile(path)
	if err != nil && len(s) == 0 || bytes.Equal(bytes.ReplaceAll(old, []byte("\r\n"), []byte("\n")), text.Bytes()) {
		return nil
	}
	return output.Save(path, text.Bytes())
}

// Family groups the Hive types whose values compare alike.
type Family string

// The families. Any other type is its own.
const (
	Numbers Family = "number"
	Texts   Family = "text"
	Times   Family = "time"
)

// FamilyOf returns the family of a type such as decimal(10,2).
func FamilyOf(hiveType string) Family {
	switch name, _, _ := strings.Cut(hiveType, "("); name {
	case "tinyint", "smallint", "int", "bigint", "decimal", "float", "double":
		return Numbers
	case "string", "varchar", "char":
		return Texts
	case "date", "timestamp":
		return Times
	default:
		return Family(name)
	}
}
