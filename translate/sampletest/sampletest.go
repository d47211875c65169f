// Package sampletest reads samples/NAME/sample.yaml: what a sample job should be recognised as, its
// source rows day by day, and the history that the legacy job makes of them.
package sampletest

import (
	"bytes"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"go.yaml.in/yaml/v3"
)

const fileName = "sample.yaml"

// Sample is one folder of samples/. Tables go by their Hive names throughout.
type Sample struct {
	Name string `yaml:"-"`
	Dir  string `yaml:"-"`
	// Loads are in the order in which they run.
	Loads []Load `yaml:"loads"`
	// Jobs write the sample's other tables. With any, the order is that of the plan.
	Jobs []Job `yaml:"jobs"`
	// Sources are the tables that the job only reads.
	Sources map[string]Schema `yaml:"sources"`
	// H2 is nil where H2 cannot run the job.
	H2   *H2Plan `yaml:"h2"`
	Days []Day   `yaml:"days"`
}

// Load is what report.json has to say about a target, under the same field names.
type Load struct {
	Target string `yaml:"target" json:"target"`
	// Form may be left out for the template.
	Form         string   `yaml:"form" json:"form"`
	Keys         []string `yaml:"keys" json:"keys"`
	Tracked      []string `yaml:"tracked" json:"tracked"`
	Overwritten  []string `yaml:"overwritten" json:"overwritten"`
	SurrogateKey string   `yaml:"surrogate_key" json:"surrogate_key"`
	ValidFrom    string   `yaml:"valid_from" json:"valid_from"`
	ValidTo      string   `yaml:"valid_to" json:"valid_to"`
	CurrentFlag  string   `yaml:"current_flag" json:"current_flag"`
	Deletes      string   `yaml:"deletes" json:"deletes"`
}

// Job is what report.json has to say about a job that writes outside any load, under the same field names.
type Job struct {
	Name   string   `yaml:"name" json:"name"`
	Writes []string `yaml:"writes" json:"writes"`
}

// Written returns the tables of the loads, then those of the jobs.
func (s Sample) Written() (tables []string) {
	for _, load := range s.Loads {
		tables = append(tables, load.Target)
	}
	for _, job := range s.Jobs {
		tables = append(tables, job.Writes...)
	}
	return tables
}

// Day is one nightly run. The first finds the targets empty.
type Day struct {
	About string `yaml:"about"`
	// RunTS is the job's clock, as in "2025-03-02 01:00:00".
	RunTS string `yaml:"run_ts"`
	// Params holds the job's parameters by their hivevar names.
	Params map[string]string `yaml:"params"`
	// Rows holds every source. One that the file leaves out keeps the rows of the day before.
	Rows map[string]Table `yaml:"rows"`
	// Want holds every written table after the run, less the columns that the legacy job does not pin down:
	// surrogate keys and audit stamps. One that the file leaves out must not have changed.
	Want map[string]Table `yaml:"want"`
}

// Dir returns the samples folder of this source tree.
func Dir(tb testing.TB) string {
	tb.Helper()
	dir, err := os.Getwd()
	if err != nil {
		tb.Fatal(err)
	}
	for ; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if _, err := os.Stat(filepath.Join(dir, "go.mod")); err == nil {
			return filepath.Join(dir, "samples")
		}
	}
	tb.Fatal("the test runs outside the module")
	return ""
}

// All returns every sample, by name. A folder without a sample.yaml fails the test.
func All(tb testing.TB) []Sample {
	tb.Helper()
	root := Dir(tb)
	entries, err := os.ReadDir(root)
	if err != nil {
		tb.Fatal(err)
	}
	var samples []Sample
	for _, entry := range entries {
		if !entry.IsDir() {
			continue
		}
		sample, err := Read(filepath.Join(root, entry.Name()))
		if err != nil {
			tb.Fatal(err)
		}
		samples = append(samples, sample)
	}
	return samples
}

// Read returns the sample in a folder.
func Read(dir string) (Sample, error) {
	path := filepath.Join(dir, fileName)
	text, err := os.ReadFile(path)
	if err != nil {
		return Sample{}, err
	}
	sample := Sample{Name: filepath.Base(dir), Dir: dir}
	decoder := yaml.NewDecoder(bytes.NewReader(text))
	decoder.KnownFields(true)
	if err = decoder.Decode(&sample); err == nil {
		err = sample.completeDays()
	}
	if err != nil {
		return Sample{}, fmt.Errorf("%s: %w", path, err)
	}
	return sample, nil
}

func (s *Sample) completeDays() error {
	if len(s.Loads) == 0 || len(s.Days) == 0 {
		return errors.New("a sample needs loads and days")
	}
	var before Day
	for i := range s.Days {
		day := &s.Days[i]
		day.Rows, day.Want = overlay(before.Rows, day.Rows), overlay(before.Want, day.Want)
		if err := s.check(*day); err != nil {
			return fmt.Errorf("day %d: %w", i+1, err)
		}
		before = *day
	}
	return nil
}

func overlay(before, today map[string]Table) map[string]Table {
	tables := map[string]Table{}
	maps.Copy(tables, before)
	maps.Copy(tables, today)
	return tables
}

func (s *Sample) check(day Day) error {
	if len(day.Rows) != len(s.Sources) || len(day.Want) != len(s.Written()) {
		return errors.New("rows must name the sources, and want the targets")
	}
	for _, name := range slices.Sorted(maps.Keys(s.Sources)) {
		if got, want := day.Rows[name].Columns, s.Sources[name].Names(); !slices.Equal(got, want) {
			return fmt.Errorf("the rows of %s have the columns %v, want %v", name, got, want)
		}
	}
	for _, table := range s.Written() {
		if _, ok := day.Want[table]; !ok {
			return fmt.Errorf("no rows are wanted of %s", table)
		}
	}
	return nil
}
