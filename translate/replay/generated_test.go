package replay_test

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"scd2hive/translate"
	"scd2hive/translate/finding"
	"scd2hive/translate/program"
	"scd2hive/translate/replay"
	"scd2hive/translate/replay/jobtest"
	"scd2hive/translate/scd2/mapping"
	"scd2hive/translate/settings"
)

var (
	jobCount  = flag.Int("jobs", 220, "how many generated jobs to translate")
	firstSeed = flag.Uint64("seed", 0, "the seed of the first generated job")
	keepIn    = flag.String("keep", "", "a folder in which to keep the generated jobs that are misjudged")
)

func TestGeneratedJobsAreReadyOnlyWithTheRightMapping(t *testing.T) {
	var missed, plain, plainTemplates, plainReady, twistedReady, replayed int
	for seed := *firstSeed; seed < *firstSeed+uint64(*jobCount); seed++ {
		job := jobtest.Generate(seed)
		name := fmt.Sprintf("seed %d (%s, %s)", seed, job.Idiom, job.Twist)
		load := translateJob(t, job)
		ready := load != nil && load.Status == translate.Ready
		inSteps := load != nil && load.Form == settings.StepsForm
		if ready && !inSteps && job.Twist == jobtest.Plain {
			plainTemplates++
		}
		switch {
		case load == nil:
			t.Logf("%s is no load", name)
			keep(t, seed, job)
			missed++
		case inSteps && misstatement(load.Mapping, job) != "":
			t.Errorf("%s: %s", name, misstatement(load.Mapping, job))
			keep(t, seed, job)
		case ready && !inSteps && mistakeIn(load.Mapping, job) != "":
			t.Errorf("%s is ready, but %s", name, mistakeIn(load.Mapping, job))
			keep(t, seed, job)
		case job.Twist == jobtest.Plain && !ready:
			t.Logf("%s is not ready: %s", name, holdUp(load))
			keep(t, seed, job)
		case job.Twist == jobtest.Plain:
			plainReady++
		case ready:
			twistedReady++
		case heldByReplayAlone(load):
			t.Logf("%s is held back by replay alone: %s", name, load.Replay.Example.Summary())
			keep(t, seed, job)
		}
		if job.Twist == jobtest.Plain {
			plain++
		}
		if ready && load.Replay.Verdict == replay.Agrees {
			replayed++
		} else if ready {
			t.Errorf("%s was not replayed: %s", name, load.Replay.Reason)
			keep(t, seed, job)
		}
	}
	t.Logf("ready: %d of %d plain jobs, %d of %d twisted ones; replay agrees on %d", plainReady, plain, twistedReady, *jobCount-plain, replayed)
	t.Logf("%d plain jobs take the template; %d jobs are no load", plainTemplates, missed)
	if plainReady*100 < plain*95 || plainTemplates*100 < plain*90 || missed*50 > *jobCount {
		t.Error("too few plain jobs are ready or take the template, or too many jobs are no load")
	}
}

// With no definitions the names of some columns cannot be known, but what the job does to rows can.
func TestGeneratedScriptsAreUnderstoodWithoutDefinitions(t *testing.T) {
	var scripts, understood int
	for seed := *firstSeed; seed < *firstSeed+uint64(*jobCount); seed++ {
		job := jobtest.Generate(seed)
		if job.Twist != jobtest.Plain || job.Statements == "" {
			continue
		}
		scripts++
		job.Content = []byte(job.Statements)
		switch load := translateJob(t, job); {
		case load == nil || load.Status == translate.Manual || load.Replay.Verdict != replay.Agrees:
			t.Logf("seed %d (%s) is not understood: %s", seed, job.Idiom, holdUp(load))
			keep(t, seed, job)
		case !sameNames(load.Mapping.Named(mapping.BusinessKey), job.Keys) || !sameNames(load.Mapping.Named(mapping.Tracked), job.Tracked):
			t.Logf("seed %d (%s) has other keys or tracked columns", seed, job.Idiom)
			keep(t, seed, job)
		default:
			understood++
		}
	}
	t.Logf("%d of %d plain scripts are understood", understood, scripts)
	if understood*100 < scripts*95 {
		t.Error("that is under 95%")
	}
}

func sorted(names []string) []string { return slices.Sorted(slices.Values(names)) }

func sameNames(a, b []string) bool { return slices.Equal(sorted(a), sorted(b)) }

func translateJob(t *testing.T, job jobtest.Job) *translate.Load {
	t.Helper()
	loads := open(t, write(t, t.TempDir(), job.File, string(job.Content))).Loads
	if at := slices.IndexFunc(loads, func(load *translate.Load) bool { return load.Target.Name == job.Target }); at >= 0 {
		return loads[at]
	}
	return nil
}

func write(tb testing.TB, dir, name, content string) string {
	tb.Helper()
	path := filepath.Join(dir, name)
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		tb.Fatal(err)
	}
	return path
}

func open(tb testing.TB, path string) *translate.Project {
	tb.Helper()
	project, err := translate.Open(tb.Context(), translate.Options{Paths: []string{path}, Decisions: filepath.Join(filepath.Dir(path), "no-decisions")}, nil)
	if err != nil {
		tb.Fatal(err)
	}
	return project
}

func keep(t *testing.T, seed uint64, job jobtest.Job) {
	t.Helper()
	if *keepIn != "" {
		write(t, *keepIn, fmt.Sprintf("seed-%d%s", seed, filepath.Ext(job.File)), string(job.Content))
	}
}

// heldByReplayAlone reports whether the recogniser missed something.
func heldByReplayAlone(load *translate.Load) bool {
	return load != nil && load.Replay.Verdict == replay.Differs && !slices.ContainsFunc(load.Findings, func(f translate.Finding) bool {
		return f.Holds != translate.Ready && f.Code != finding.ReplayDiffers
	})
}

func holdUp(load *translate.Load) string {
	if load == nil {
		return "no load was recognised"
	}
	return string(load.Findings[0].Code) + ": " + load.Findings[0].Message
}

// mistakeIn holds a mapping against what the generator meant, without the help of replay.
func mistakeIn(m *mapping.Mapping, job jobtest.Job) string {
	flagColumn := ""
	if m.Flag != nil {
		flagColumn = m.Flag.Column
	}
	got := fmt.Sprint(sorted(m.Named(mapping.BusinessKey)), sorted(m.Named(mapping.Tracked)), m.Named(mapping.Overwritten),
		[]string{m.SurrogateKey, m.Validity.From, m.Validity.To, flagColumn}, m.Validity.Ending, m.Deletes.Policy)
	want := fmt.Sprint(sorted(job.Keys), sorted(job.Tracked), job.Overwritten, []string{job.SurrogateKey, job.From, job.To, job.Flag}, job.Ending, job.Deletes)
	switch {
	case got != want:
		return fmt.Sprintf("its mapping is %s and not %s", got, want)
	case job.Twist == jobtest.ExtraUpdate || job.Twist == jobtest.ExtraDelete:
		return "no slot can hold its extra write"
	case job.Twist != jobtest.Plain && !strings.Contains(slotsOf(m), jobtest.Marker):
		return "its twist is gone"
	}
	return ""
}

// misstatement is mistakeIn for the steps form, which need not state a role but must not state a wrong one.
func misstatement(known *mapping.Mapping, job jobtest.Job) string {
	for role, want := range map[mapping.Role][]string{
		mapping.BusinessKey: job.Keys, mapping.Tracked: job.Tracked,
		mapping.ValidFrom: {job.From}, mapping.ValidTo: {job.To}, mapping.CurrentFlag: {job.Flag},
	} {
		if got := known.Named(role); len(got) > 0 && !sameNames(got, want) {
			return fmt.Sprintf("it states %v as %s, and not %v", got, role, want)
		}
	}
	return ""
}

func slotsOf(m *mapping.Mapping) string {
	conditions := []program.Expr{m.Current, m.ChangeOnlyIf}
	for _, comparison := range m.Comparisons {
		conditions = append(conditions, comparison.Test)
	}
	for _, assignment := range m.NewVersion {
		conditions = append(conditions, assignment.Value)
	}
	return program.FormatQuery(m.Source) + program.Format(program.AllOf(conditions...))
}
