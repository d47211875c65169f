package tui

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	tea "github.com/charmbracelet/bubbletea"

	"scd2hive/translate"
	"scd2hive/translate/output"
	"scd2hive/translate/report"
	"scd2hive/tui/view"
)

// loadsPerStep is how many loads are written between two chances to stop.
const loadsPerStep = 100

var writingFew = work{status: view.Muted.Of("Writing…")}

// writing is the files of some loads on their way to disk.
type writing struct {
	*session
	all  []*translate.Load
	done int
	// changed counts the files that were written, and edited are those that someone changed by hand.
	changed int
	edited  []output.File
	then    func() tea.Cmd
}

// write writes the loads' files, and asks about any that were edited by hand. then is called if all were dealt with.
func (s *session) write(loads []*translate.Load, then func() tea.Cmd) tea.Cmd {
	if s.othersOutdated {
		s.notice = view.Caution.Of("Not written: the project is still being read, and a decision may change these scripts.")
		return nil
	}
	s.stopAsked = false
	return (&writing{session: s, all: loads, then: then}).step()
}

func (w *writing) step() tea.Cmd {
	if w.done == len(w.all) || w.stopAsked {
		return w.finish()
	}
	some := w.all[w.done:min(w.done+loadsPerStep, len(w.all))]
	progress := writingFew
	if len(w.all) > loadsPerStep {
		progress = stoppable("writing", w.done, len(w.all))
	}
	return w.inFolder(progress, func(folder *output.Folder) (translate.Outcome, error) {
		writer := translate.NewWriter(folder)
		err := writer.Loads(w.ctx, some...)
		return writer.Outcome(), err
	}, func() tea.Cmd {
		w.done += len(some)
		return w.step()
	})
}

// inFolder locks the folder anew each time, since a batch run may have written to it meanwhile.
func (w *writing) inFolder(progress work, do func(*output.Folder) (translate.Outcome, error), then func() tea.Cmd) tea.Cmd {
	dir := w.config.Output
	return w.background(progress, func() finishedMsg {
		var outcome translate.Outcome
		ctx, refuse := context.WithCancelCause(w.ctx)
		defer refuse(nil)
		folder, err := output.Lock(ctx, dir, func() { refuse(errors.New("another scd2hive is writing there")) })
		if err == nil {
			outcome, err = do(folder)
			err = errors.Join(err, folder.Close())
		}
		err = cmp.Or(context.Cause(ctx), err)
		return func() tea.Cmd {
			for _, path := range outcome.Written {
				w.written[folder.Path(path)] = true
			}
			w.changed, w.edited = w.changed+len(outcome.Written), append(w.edited, outcome.Edited...)
			w.revision++
			if err != nil {
				return w.failure("Cannot write to %s: %v.", dir, err)()
			}
			return then()
		}
	})
}

func (w *writing) finish() tea.Cmd {
	if len(w.edited) == 0 {
		return w.conclude()
	}
	paths := make([]string, len(w.edited))
	for i, file := range w.edited {
		paths[i] = filepath.Join(w.config.Output, file.Path)
	}
	question := fmt.Sprintf("Edited by hand, and so not replaced yet: %s. Esc goes back, and d on the preview shows the difference.", names(paths))
	w.dialog = newMenu(w.session, "Overwrite hand edits?", question, 0, []choice{
		{"Keep", "the edited files stay as they are", w.conclude},
		{"Overwrite", "the edits are lost", w.overwrite},
	})
	return nil
}

func (w *writing) overwrite() tea.Cmd {
	files := w.edited
	w.edited = nil
	return w.inFolder(writingFew, func(folder *output.Folder) (outcome translate.Outcome, err error) {
		for _, file := range files {
			if err = folder.Overwrite(file); err != nil {
				break
			}
			outcome.Written = append(outcome.Written, file.Path)
		}
		return outcome, err
	}, w.conclude)
}

func (w *writing) conclude() tea.Cmd {
	where := w.config.Output
	if len(w.all) == 1 {
		where = filepath.Join(where, w.all[0].Folder)
	}
	w.notice = view.Good.Format("Wrote %s to %s.", report.Count(w.changed, "file"), where)
	if w.changed == 0 && len(w.edited) == 0 {
		w.notice = view.Good.Format("%s was up to date.", where)
	}
	if len(w.edited) > 0 {
		w.notice = view.Join(w.notice, view.Caution.Format(" Kept %s edited by hand.", report.Count(len(w.edited), "file")))
	}
	if w.done < len(w.all) {
		w.notice = view.Join(w.notice, view.Caution.Format(" Stopped after %d of %d loads.", w.done, len(w.all)))
		return nil
	}
	return w.then()
}

// maxListedFiles is how many paths the farewell lists one by one. Above it, there is a line for each folder.
const maxListedFiles = 40

// farewell lists what the session has changed on disk.
func (s *session) farewell() string {
	text := listing("Wrote", "file", s.written) + listing("Saved", "decisions file", s.decided)
	if s.configured {
		text += "Changed " + output.PrintableLine(s.configPath()) + "\n"
	}
	return text
}

func listing(verb, noun string, set map[string]bool) string {
	if len(set) == 0 {
		return ""
	}
	lines := slices.Sorted(maps.Keys(set))
	if len(lines) > maxListedFiles {
		byFolder := map[string][]string{}
		for _, path := range lines {
			folder, name := filepath.Split(path)
			byFolder[folder] = append(byFolder[folder], name)
		}
		lines = slices.Sorted(maps.Keys(byFolder))
		for i, folder := range lines {
			lines[i] = cmp.Or(folder, ".") + ": " + strings.Join(byFolder[folder], " ")
		}
	}
	text := fmt.Sprintf("%s %s:\n", verb, report.Count(len(set), noun))
	for i, line := range lines {
		lines[i] = "  " + output.PrintableLine(line) + "\n"
	}
	return text + strings.Join(lines, "")
}
