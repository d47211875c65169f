//go:build unix

package growth

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func shapeNamed(name string) shape {
	return shapes()[slices.IndexFunc(shapes(), func(s shape) bool { return s.name == name })]
}

func TestEveryShapeIsTranslated(t *testing.T) {
	for _, s := range shapes() {
		if got := measure(t, s.write(t, 3)); !strings.HasSuffix(got.outcome, ", agrees") || strings.Contains(got.outcome, ":") {
			t.Errorf("%s: %s", s.name, got.outcome)
		}
	}
}

// Written out in full, each of these would have more than 2^30 parts or rows.
func TestWhatWouldBlowUpIsTranslatedInLittleText(t *testing.T) {
	for name, n := range map[string]int{
		"updates-of-work-table": 40, "work-tables-read-twice": 40, "stages-split-and-funnelled": 40, "ifs-in-loop": 40,
		"assignments": 40, "subqueries-doubling": 40, "joins-by-comma": 40, "stage-variables-doubling": 40,
	} {
		if got := measure(t, shapeNamed(name).write(t, n)); !strings.HasSuffix(got.outcome, ", agrees") || got.hql > 150e3 {
			t.Errorf("%s: %s, in %.0f bytes", name, got.outcome, got.hql)
		}
	}
}

func TestPastALimitOneJobIsRefusedByNameAndTheRestGoesOn(t *testing.T) {
	const other = "CREATE TABLE a (id NUMBER(10));\nCREATE TABLE b (id NUMBER(10));\nINSERT INTO b SELECT id FROM a;\n"
	for _, c := range []struct {
		shape string
		size  int
		limit string
	}{
		{"views-read-twice", 60, "more than 2000 queries"},
		{"with-read-twice", 60, "more than 2000000 nodes"},
		{"calls-twice", 40, "more than 2000000 nodes"},
		{"loops-over-constants", 30, "more than 2000000 nodes"},
		{"case-of-case", 80, "more than 400000 nodes"},
		{"concatenation", 3000, "more than 5000 operators"},
		{"scalar-subqueries", 1001, "more than 1000 subqueries"},
		{"lookups-in-loop", 1100, "more than 500000 columns"},
		{"stage-variables-doubling", 501, "more than 50000 parts"},
	} {
		dir := filepath.Dir(shapeNamed(c.shape).write(t, c.size))
		if err := os.WriteFile(filepath.Join(dir, "other.sql"), []byte(other), 0o666); err != nil {
			t.Fatal(err)
		}
		if got := measure(t, dir).outcome; !strings.Contains(got, c.limit) || !strings.Contains(got, "steps, agrees") {
			t.Errorf("%s: %s", c.shape, got)
		}
	}
}
