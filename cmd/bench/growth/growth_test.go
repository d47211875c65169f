//go:build unix

package growth

import (
	"flag"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"scd2hive/translate"
	"scd2hive/translate/datastage/exporttest"
	"scd2hive/translate/report"
)

var (
	size = flag.Int("size", 0, "measure each shape at this size alone")
	keep = flag.String("keep", "", "a folder in which to leave the input")
)

func shapes() []shape { return slices.Concat(oracleShapes, dataStageShapes) }

// write saves a shape as a script, or as an export if it is the sketch of a job.
func (s shape) write(tb testing.TB, n int) string {
	tb.Helper()
	dir, name, text := *keep, s.name+".sql", []byte(s.make(n))
	if dir == "" {
		dir = tb.TempDir()
	}
	if strings.HasPrefix(string(text), "job ") {
		name, text = s.name+".dsx", exporttest.DSX("UTF-8", exporttest.Sketch(string(text))...)
	}
	path := filepath.Join(dir, name)
	if err := os.WriteFile(path, text, 0o666); err != nil {
		tb.Fatal(err)
	}
	return path
}

// cost is what a translation took, with replay, scripts and reports, and what came of it.
type cost struct {
	cpu            time.Duration
	allocated, hql float64
	outcome        string
}

func measure(tb testing.TB, path string) cost {
	tb.Helper()
	cpu, allocated := used()
	project, err := translate.Open(tb.Context(), translate.Options{Paths: []string{path}}, nil)
	if err != nil {
		tb.Fatal(err)
	}
	for _, document := range report.New(project).Documents() {
		if err := document.Write(io.Discard); err != nil {
			tb.Fatal(err)
		}
	}
	c := cost{outcome: outcomeOf(project)}
	c.cpu, c.allocated = used()
	c.cpu, c.allocated = c.cpu-cpu, c.allocated-allocated
	for _, load := range project.All() {
		for _, file := range load.Files {
			c.hql += float64(len(file.Text))
		}
	}
	return c
}

func used() (cpu time.Duration, allocated float64) {
	var usage syscall.Rusage
	var memory runtime.MemStats
	_ = syscall.Getrusage(syscall.RUSAGE_SELF, &usage) // it fails only for other arguments
	runtime.ReadMemStats(&memory)
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano()), float64(memory.TotalAlloc)
}

// outcomeOf gives each script's form and replay, or the finding that refuses it, so that a failure cannot pass for speed.
func outcomeOf(project *translate.Project) string {
	var outcomes []string
	for _, load := range project.All() {
		if load.Status == translate.Manual {
			outcomes = append(outcomes, fmt.Sprintf("%s: %s", load.Findings[0].Code, load.Findings[0].Message))
		} else {
			outcomes = append(outcomes, fmt.Sprintf("%s, %s", load.Form, load.Replay.Verdict))
		}
	}
	for _, job := range project.Jobs {
		if job.Kind == translate.ErrorJob {
			outcomes = append(outcomes, "unread: "+job.Reason)
		}
	}
	return strings.Join(slices.Compact(outcomes), "; ")
}

// BenchmarkGrowth reports the cost of ten times a shape's size, and how many times that of the size itself it is.
func BenchmarkGrowth(b *testing.B) {
	for _, s := range shapes() {
		b.Run(s.name, func(b *testing.B) {
			var small, large cost
			for b.Loop() {
				if *size > 0 {
					large = measure(b, s.write(b, *size))
				} else {
					small, large = measure(b, s.write(b, s.size)), measure(b, s.write(b, 10*s.size))
				}
			}
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(large.cpu.Seconds(), "cpu-s")
			b.ReportMetric(large.allocated/1e6, "alloc-MB")
			b.ReportMetric(large.hql/1e3, "hql-kB")
			if *size == 0 {
				b.ReportMetric(float64(large.cpu)/float64(small.cpu), "cpu-times")
				b.ReportMetric(large.allocated/small.allocated, "alloc-times")
				b.ReportMetric(large.hql/max(small.hql, 1), "hql-times")
				b.Logf("%d: %s", s.size, small.outcome)
			}
			b.Log(large.outcome)
		})
	}
}
