package settings

import (
	"bytes"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"scd2hive/translate/finding"
	"scd2hive/translate/output"
	"scd2hive/translate/settings/yamlfile"
)

// Version is the version of the file format.
const Version = 1

// Decisions is all that was decided about one load. The zero value has decided nothing.
type Decisions struct {
	// Confirmed says that a person has looked at the load.
	Confirmed bool `yaml:"confirmed,omitempty"`
	Choices   `yaml:",inline"`
	Accepted  []Acceptance `yaml:"accepted,omitempty"`
	// Fingerprint is the job as it was when these decisions were made. A file written by hand may lack it.
	Fingerprint Fingerprint `yaml:"fingerprint,omitempty"`
}

// Clone returns a copy that can be edited freely. Its maps are never nil.
func (d Decisions) Clone() Decisions {
	d.Jobs, d.NullSafe, d.Accepted = slices.Clone(d.Jobs), slices.Clone(d.NullSafe), slices.Clone(d.Accepted)
	d.Roles, d.Guards = cloneMap(d.Roles), cloneMap(d.Guards)
	d.Sources, d.Parameters = cloneMap(d.Sources), cloneMap(d.Parameters)
	return d
}

func cloneMap[K comparable, V any](m map[K]V) map[K]V {
	clone := make(map[K]V, len(m))
	maps.Copy(clone, m)
	return clone
}

// Equal reports whether both would be written as the same file.
func (d Decisions) Equal(other Decisions) bool {
	if reflect.DeepEqual(d, other) {
		return true
	}
	a, errA := yaml.Marshal(d)
	b, errB := yaml.Marshal(other)
	return errA == nil && errB == nil && string(a) == string(b)
}

// content is a decisions file as it is on disk.
type content struct {
	Version   int    `yaml:"version"`
	Target    string `yaml:"target,omitempty"`
	Decisions `yaml:",inline"`
}

// File is the decisions of one load, and where they are kept.
type File struct {
	Path string
	Decisions
	target   string
	document yamlfile.Document
}

// ReadDecisions reads the file of a load from the decisions folder. A missing file has decided nothing. If the file has a
// mistake, the error is a *yamlfile.Mistake, and the File refuses to be saved until the mistake is mended.
func ReadDecisions(folder, load string) (File, error) {
	file := File{Path: filepath.Join(folder, output.SafeName(load)+".yaml"), target: load}
	return file.reread()
}

func (f File) reread() (File, error) {
	file := File{Path: f.Path, target: f.target}
	text, err := os.ReadFile(file.Path)
	if errors.Is(err, os.ErrNotExist) {
		return file, nil
	} else if err != nil {
		return file, &yamlfile.Mistake{File: file.Path, Cause: errors.Unwrap(err).Error()}
	}
	return file, file.decode(text)
}

func (f *File) decode(text []byte) error {
	var read content
	document, err := yamlfile.Decode(f.Path, text, Version, &read)
	if err != nil {
		return err
	}
	if read.Target != "" && !strings.EqualFold(read.Target, f.target) {
		cause := fmt.Sprintf("these decisions are for %s, but the file is named for %s", read.Target, f.target)
		return &yamlfile.Mistake{File: f.Path, Line: document.Line("target"), Cause: cause}
	}
	read.Roles, read.Sources = yamlfile.LowerKeys(read.Roles), yamlfile.LowerKeys(read.Sources)
	read.Parameters = yamlfile.LowerKeys(read.Parameters)
	read.History.StartColumn = strings.ToLower(read.History.StartColumn)
	for i, column := range read.NullSafe {
		read.NullSafe[i] = strings.ToLower(column)
	}
	f.Decisions, f.document = read.Decisions, document
	return nil
}

// Place returns where the entry at a path of keys stands in the file.
func (f File) Place(path ...string) finding.Place {
	return finding.Place{File: filepath.ToSlash(f.Path), Line: f.document.Line(path...)}
}

// With returns the file as it would be with other decisions. It writes nothing.
func (f File) With(d Decisions) File {
	f.Decisions = d
	return f
}

const heading = "Decisions for one load, kept by scd2hive. You may edit this file, and your comments stay."

// Save replaces the decisions on disk, keeping the file's comments. It refuses if the file has a mistake, or holds
// other decisions than when it was read. A file with neither decisions nor comments is removed.
func (f File) Save(next Decisions) (File, error) {
	onDisk, err := f.reread()
	if err != nil {
		return f, fmt.Errorf("not saved, since the file has a mistake: %w", err)
	}
	if !onDisk.Equal(f.Decisions) {
		return f, fmt.Errorf("not saved, since %s was edited after it was read", f.Path)
	}
	text, err := yamlfile.Rewrite(onDisk.document, content{Version: Version, Target: f.target, Decisions: next}, heading)
	if err != nil {
		return f, err
	}
	saved := File{Path: f.Path, target: f.target}
	if blank, _ := yamlfile.Rewrite(yamlfile.Document{}, content{Version: Version, Target: f.target}, heading); bytes.Equal(bytes.ReplaceAll(text, []byte("\r"), nil), blank) {
		return saved, output.Remove(f.Path)
	}
	if err := saved.decode(text); err != nil {
		return f, fmt.Errorf("not saved: %w", err)
	}
	if err := output.Save(f.Path, text); err != nil {
		return f, err
	}
	return saved, nil
}
