package settings

import (
	"bytes"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"

	"scd2hive/translate/finding"
	"scd2hive/translate/output"
	"scd2hive/translate/settings/yamlfile"
)

// Section is a key at the top of the configuration.
type Section string

// The sections that hold answers.
const (
	Routines   Section = "routines"
	Functions  Section = "functions"
	Parameters Section = "parameters"
	Oracle     Section = "oracle"
	Encodings  Section = "encodings"
	Schemas    Section = "schemas"
)

// Entry is one line of the configuration. Under Encodings its Key is a pattern, and under Schemas it has none.
type Entry struct {
	Section    Section
	Key, Value string
}

// Line spells the entry as it stands below its section.
func (e Entry) Line() string {
	if e.Section == Encodings {
		return fmt.Sprintf("- {match: %s, name: %s}", strconv.Quote(e.Key), quoted(e.Value))
	}
	if e.Section == Schemas {
		return "- " + quoted(e.Value)
	}
	return quoted(e.Key) + ": " + quoted(e.Value)
}

func quoted(text string) string {
	isWord := func(r rune) bool {
		return r == '_' || r == '.' || r == '-' || r >= '0' && r <= '9' || r >= 'a' && r <= 'z' || r >= 'A' && r <= 'Z'
	}
	if text == "" || text[0] == '-' || slices.ContainsFunc([]rune(text), func(r rune) bool { return !isWord(r) }) {
		return strconv.Quote(text)
	}
	return text
}

// Entries returns the answers that the configuration holds, of those that an empty Value takes back.
func (c Config) Entries() (entries []Entry) {
	routines := map[string]string{}
	for name, effect := range c.Routines {
		routines[name] = string(effect)
	}
	database := map[string]string{
		finding.Charset: string(c.Oracle.Charset), finding.DateFormat: string(c.Oracle.DateFormat), finding.TimestampFormat: string(c.Oracle.TimestampFormat),
	}
	values := map[Section]map[string]string{Routines: routines, Functions: c.Functions, Parameters: c.Parameters, Oracle: database}
	for _, section := range slices.Sorted(maps.Keys(values)) {
		for _, key := range slices.Sorted(maps.Keys(values[section])) {
			if value := values[section][key]; value != "" {
				entries = append(entries, Entry{section, key, value})
			}
		}
	}
	return entries
}

// Edit is a change to a configuration file. A text that is nil is a file that does not exist.
type Edit struct {
	Path          string
	before, after []byte
}

// Put plans to write entries into a configuration file. A path under Schemas is given as from the working folder.
func Put(path string, entries ...Entry) (Edit, error) {
	return EditConfig(path, func(text []byte) (_ []byte, err error) {
		for _, entry := range slices.Backward(entries) {
			switch entry.Section {
			case Schemas:
				if _, err = os.Stat(entry.Value); err == nil {
					text, err = yamlfile.Prepend(text, string(Schemas), relativeTo(filepath.Dir(path), entry.Value))
				}
			case Encodings:
				text, err = yamlfile.Prepend(text, string(Encodings), EncodingRule{PathPattern(entry.Key), EncodingName(entry.Value)})
			default:
				text, err = yamlfile.Set(text, string(entry.Section), entry.Key, entry.Value)
			}
			if err != nil {
				return nil, err
			}
		}
		return text, nil
	})
}

func relativeTo(folder, path string) string {
	if !filepath.IsAbs(path) {
		folder, _ = filepath.Abs(folder)
		path, _ = filepath.Abs(path)
		if relative, err := filepath.Rel(folder, path); err == nil {
			path = relative
		}
	}
	return filepath.ToSlash(path)
}

// EditConfig plans a change to the text of a configuration file, which need not exist. It refuses one that leaves a mistake.
func EditConfig(path string, change func(text []byte) ([]byte, error)) (Edit, error) {
	before, err := readIfAny(path)
	if err != nil {
		return Edit{}, err
	}
	text := before
	if text == nil {
		text = fmt.Appendf(nil, "version: %d\n", configVersion)
	}
	if _, err := ParseConfig(path, text); err != nil {
		return Edit{}, err
	}
	if text, err = change(text); err == nil {
		_, err = ParseConfig(path, text)
	}
	if mistake, ok := errors.AsType[*yamlfile.Mistake](err); ok {
		err = errors.New(mistake.Cause) // its line is in no file yet
	}
	return Edit{path, before, text}, err
}

func readIfAny(path string) ([]byte, error) {
	text, err := os.ReadFile(path)
	if errors.Is(err, os.ErrNotExist) {
		return nil, nil
	}
	return text, err
}

// Save makes the change, unless someone has edited the file since it was planned.
func (e Edit) Save() error {
	switch now, err := readIfAny(e.Path); {
	case err != nil:
		return err
	case !bytes.Equal(now, e.before):
		return fmt.Errorf("%s was edited meanwhile", e.Path)
	case e.after == nil:
		return output.Remove(e.Path)
	}
	return output.Save(e.Path, e.after)
}

// Inverse returns the change that undoes this one.
func (e Edit) Inverse() Edit { return Edit{e.Path, e.after, e.before} }
