package schedule

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"scd2hive/hql"
	"scd2hive/hql/proptest"
)

// parseTasks reads lines of the form "name: reads > writes @ after".
func parseTasks(lines ...string) (tasks []Task) {
	tables := func(names string) (list []hql.Table) {
		for name := range strings.FieldsSeq(names) {
			list = append(list, hql.Table{Name: name})
		}
		return list
	}
	for _, line := range lines {
		name, rest, _ := strings.Cut(line, ":")
		rest, after, _ := strings.Cut(rest, "@")
		reads, writes, _ := strings.Cut(rest, ">")
		tasks = append(tasks, Task{
			Name: name, Script: name + "/job.hql", SetUp: []string{name + "/ddl.hql"},
			Reads: tables(reads), Writes: tables(writes), After: strings.Fields(after),
		})
	}
	return tasks
}

func TestOrder(t *testing.T) {
	for _, c := range []struct {
		name        string
		tasks, want []string
	}{
		{"a table is written before it is read",
			[]string{"a_fact: dim stg > fact", "b_dim: stg dim > dim", "c_stage: src > stg", "d_other: src > other"},
			[]string{"c_stage []", "b_dim [c_stage]", "a_fact [c_stage b_dim]", "d_other []"}},
		{"a stated order lets a watermark be read before it is advanced",
			[]string{"advance: stg > mark @ load", "load: stg > dim @ stage", "stage: mark src > stg"},
			[]string{"stage []", "load [stage]", "advance [stage load]"}},
		{"a work table that is filled twice waits for its readers",
			[]string{"fill1: > w", "use1: w > a @ fill1", "fill2: > w @ use1", "use2: w > b @ fill2"},
			[]string{"fill1 []", "use1 [fill1]", "fill2 [fill1 use1]", "use2 [fill2]"}},
		{"a cycle in the data is a finding",
			[]string{"advance: stg > mark", "stage: mark > stg", "load: stg > dim"},
			[]string{"advance []", "stage [advance]", "load [stage]", "circular-order [advance stage]"}},
		{"stated orders that contradict each other are a finding",
			[]string{"a: > x @ b", "b: > y @ a"},
			[]string{"a []", "b [a]", "circular-order [a b]"}},
		{"writers with no order are a finding",
			[]string{"a: > t", "b: t > t"},
			[]string{"a []", "b [a]", "writers-unordered [a b]"}},
		{"writers that the data orders are none",
			[]string{"a: w > t", "b: > t w"},
			[]string{"b []", "a [b]"}},
	} {
		t.Run(c.name, func(t *testing.T) {
			plan := New(parseTasks(c.tasks...))
			var got []string
			for _, task := range plan.Tasks {
				got = append(got, fmt.Sprint(task.Name, " ", task.After))
			}
			for _, doubt := range plan.Doubts {
				got = append(got, fmt.Sprint(doubt.Code, " ", doubt.Tasks))
			}
			if diff := cmp.Diff(c.want, got); diff != "" {
				t.Error(diff)
			}
		})
	}
}

func TestTasksThatShareATableNeverRunSideBySide(t *testing.T) {
	proptest.Check(t, func(t *rapid.T) {
		tables := rapid.SliceOfN(rapid.SampledFrom(strings.Fields("p q r s t u")), 0, 3)
		names := rapid.Permutation(strings.Fields("a b c d e f g")).Draw(t, "stated order")
		var lines []string
		for i, name := range names {
			after := slices.DeleteFunc(slices.Clone(names[:i]), func(string) bool { return rapid.IntRange(0, 4).Draw(t, "unstated") > 0 })
			lines = append(lines, fmt.Sprintf("%s: %s > %s @ %s", name,
				strings.Join(tables.Draw(t, "reads"), " "), strings.Join(tables.Draw(t, "writes"), " "), strings.Join(after, " ")))
		}
		tasks := parseTasks(lines...)
		plan := New(tasks)
		waits := map[string][]string{}
		for i, task := range plan.Tasks {
			for _, before := range task.After {
				if !slices.ContainsFunc(plan.Tasks[:i], func(earlier Task) bool { return earlier.Name == before }) {
					t.Fatalf("%s waits for %s, which comes later", task.Name, before)
				}
				waits[task.Name] = slices.Concat(waits[task.Name], waits[before], []string{before})
			}
			for _, earlier := range plan.Tasks[:i] {
				if (touches(earlier, task) || touches(task, earlier)) && !slices.Contains(waits[task.Name], earlier.Name) {
					t.Fatalf("%s may run beside %s", task.Name, earlier.Name)
				}
			}
		}
		for _, task := range tasks {
			for _, before := range task.After {
				if !slices.Contains(waits[task.Name], before) {
					t.Fatalf("%s no longer waits for %s", task.Name, before)
				}
			}
		}
		slices.Reverse(tasks)
		if len(plan.Tasks) != len(tasks) || !cmp.Equal(plan, New(tasks)) {
			t.Fatal("the plan loses a task, or depends on the order of its input")
		}
	})
}

func touches(writer, other Task) bool {
	return slices.ContainsFunc(writer.Writes, func(table hql.Table) bool {
		return slices.Contains(other.Reads, table) || slices.Contains(other.Writes, table)
	})
}
