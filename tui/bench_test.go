package tui

import (
	"flag"
	"fmt"
	"path/filepath"
	"slices"
	"testing"
	"time"

	tea "github.com/charmbracelet/bubbletea"
	"github.com/muesli/termenv"

	"scd2hive/translate"
	"scd2hive/translate/settings"
	"scd2hive/tui/view"
)

// BenchmarkDecision measures a tick until its result is on the screen: the check, the replay, the HQL and the save.
func BenchmarkDecision(b *testing.B) {
	for _, columns := range []int{10, 300} {
		b.Run(fmt.Sprint(columns, "-columns"), func(b *testing.B) {
			u := start(b, files{"jobs/wide.sql": wideJob(columns)}).goesTo(columnsPage)
			for b.Loop() {
				u.presses(keyTick)
			}
		})
	}
}

var warehouse = flag.String("project", "../samples", "the folder of jobs for BenchmarkProject")

// BenchmarkProject measures how long a project takes to show its first load and its last, and then keys that decide on
// each of its loads and jobs, until the result is drawn.
func BenchmarkProject(b *testing.B) {
	path, err := filepath.Abs(*warehouse)
	if err != nil {
		b.Fatal(err)
	}
	u := newUser(b, nil)
	b.Run("open", func(b *testing.B) {
		var first time.Duration
		for b.Loop() {
			began := time.Now()
			u.model = newModel(b.Context(), Config{Paths: []string{path}, Options: optionsFor, Output: "out"}, view.NewPalette(termenv.ANSI256, true))
			u.resizes(160, 48)
			poll := u.model.Init()
			for len(u.model.loads.ordered) == 0 && u.model.reading != nil {
				_, poll = u.model.Update(poll())
			}
			first = time.Since(began)
			u.await(poll)
		}
		b.ReportMetric(float64(first.Milliseconds()), "ms-to-first-load")
	})
	measure := func(name string, change func(*translate.Load, *settings.Decisions)) {
		b.Run(name, func(b *testing.B) {
			var times []time.Duration
			for b.Loop() {
				for _, load := range u.model.project.All() {
					u.model.load, u.model.page = u.model.loads.get(load.ID), previewPage
					d := load.Decisions()
					if change(load, &d); !d.Equal(load.Decisions()) {
						began := time.Now()
						u.await(u.model.decide(d, name))
						times = append(times, time.Since(began))
						if len(u.model.undoable().past) > 0 {
							u.presses(keyUndo)
						}
					}
				}
			}
			if slices.Sort(times); len(times) > 0 {
				for unit, at := range map[string]int{"ms-median": len(times) / 2, "ms-p95": len(times) * 95 / 100, "ms-worst": len(times) - 1} {
					b.ReportMetric(times[at].Seconds()*1000, unit)
				}
			}
			b.ReportMetric(float64(len(times)), "keys")
		})
	}
	measure("accept", func(load *translate.Load, d *settings.Decisions) {
		if i := slices.IndexFunc(load.Findings, func(f translate.Finding) bool { return f.CanAccept }); i >= 0 {
			*d = load.Accepting(load.Findings[i])
		}
	})
	measure("form", func(load *translate.Load, d *settings.Decisions) {
		if !load.IsJob() && !load.GaveUp {
			*d = load.InOtherForm()
		}
	})
	measure("rename", func(load *translate.Load, d *settings.Decisions) {
		if !load.IsJob() {
			d.HiveTable = "core.renamed"
		}
	})
	measure("schedule", func(load *translate.Load, d *settings.Decisions) {
		const sampled = 10
		if load.IsJob() && slices.IndexFunc(u.model.project.JobLoads, func(job *translate.Load) bool { return job.ID == load.ID })%sampled == 0 {
			d.Scheduled = new(load.Unscheduled != "")
		}
	})
}

// BenchmarkKeypress measures a key and the redraw that follows. A frame at 60 Hz has 16 ms.
func BenchmarkKeypress(b *testing.B) {
	const loads = 10_000
	u := start(b, jobs(b, "customer", "supplier", "tariff").with("jobs/wide.sql", wideJob(300))).resizes(160, 48).multiplies(loads)
	measure := func(name string, keys ...tea.KeyMsg) {
		b.Run(name, func(b *testing.B) {
			for i := 0; b.Loop(); i++ {
				u.sends(keys[i%len(keys)])
			}
		})
	}
	measure("list/move", keyOf(keyPageDown), keyOf(keyDown), keyOf(keyUp))
	measure("list/open-and-back", keyOf(keyOpen), keyOf(keyBack))
	u.goesTo(projectPage).presses(keyFilter)
	measure("list/filter", tea.KeyMsg{Type: tea.KeyRunes, Runes: []rune("7")}, tea.KeyMsg{Type: tea.KeyBackspace})
	u.answers("wide").goesTo(columnsPage)
	measure("300-columns/move", keyOf(keyPageDown), keyOf(keyPageDown), keyOf(keyTop))
	u.goesTo(previewPage)
	measure("300-columns/preview", keyOf(keyPageDown), keyOf(keyPageDown), keyOf(keyPageUp))
}
