package translate

import (
	"context"
	"path"
	"slices"
	"strings"
	"sync"

	"scd2hive/translate/output"
)

// Outcome says what writing did. Its paths are within the output folder.
type Outcome struct {
	Written, Unchanged, Removed []string
	// Edited are files that someone has changed, and that were left alone. Folder.Overwrite replaces one.
	Edited []output.File
	// Stale are files of earlier runs that are no part of the result, and were left alone: they were edited, or their
	// load is not in this input.
	Stale []string
	// Undecided are the decisions files under which scripts had been made, and that are gone.
	Undecided []string
}

// Writer puts loads into a locked output folder. It is safe for concurrent use.
type Writer struct {
	folder     *output.Folder
	wasDecided map[string]bool

	mutex   sync.Mutex
	outcome Outcome
	current map[string]bool
}

// NewWriter returns a writer to a folder that output.Lock returned.
func NewWriter(folder *output.Folder) *Writer {
	return &Writer{folder: folder, wasDecided: folder.Decided(), current: map[string]bool{}}
}

// Load writes the files of a load.
func (w *Writer) Load(load *Load) error {
	w.folder.MarkDecided(load.Folder, load.isDecided())
	if w.wasDecided[load.Folder] && !load.isDecided() {
		w.mutex.Lock()
		w.outcome.Undecided = append(w.outcome.Undecided, load.DecisionsPath())
		w.mutex.Unlock()
	}
	return w.Files(load.Files...)
}

// Loads writes the files of some loads on all cores, and removes what an earlier run left in their folders.
func (w *Writer) Loads(ctx context.Context, loads ...*Load) error {
	folders := map[string]bool{}
	for _, load := range loads {
		folders[load.Folder] = true
	}
	if err := eachUntilError(ctx, len(loads), func(i int) error { return w.Load(loads[i]) }); err != nil {
		return err
	}
	return w.removeStale(func(file string) bool { return folders[path.Dir(file)] })
}

// Files writes files, apart from those that were edited by hand.
func (w *Writer) Files(files ...output.File) error {
	for _, file := range files {
		state, err := w.folder.Write(file)
		if err != nil {
			return err
		}
		w.note(file, state)
	}
	return nil
}

// Streams is Files for large ones. One that was edited is in the Outcome without a text.
func (w *Writer) Streams(streams ...output.Stream) error {
	for _, stream := range streams {
		state, err := w.folder.WriteStream(stream)
		if err != nil {
			return err
		}
		w.note(output.File{Path: stream.Path}, state)
	}
	return nil
}

func (w *Writer) note(file output.File, state output.State) {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	w.current[file.Path] = true
	switch state {
	case output.Absent, output.Outdated:
		w.outcome.Written = append(w.outcome.Written, file.Path)
	case output.Current:
		w.outcome.Unchanged = append(w.outcome.Unchanged, file.Path)
	case output.Edited:
		w.outcome.Edited = append(w.outcome.Edited, file)
	}
}

// Sweep deals with what earlier runs left, once all of the project's loads are written. It removes the files of what is
// still in the input. Those of other loads may be in use, and go only with prune.
func (w *Writer) Sweep(project *Project, prune bool) error {
	inFolder := func(file string) bool { return strings.Contains(file, "/") }
	own := project.folders()
	if err := w.removeStale(func(file string) bool { return inFolder(file) && (prune || own[path.Dir(file)]) }); err != nil {
		return err
	}
	w.outcome.Stale = w.folder.Existing(func(file string) bool { return inFolder(file) && !w.current[file] })
	return nil
}

func (w *Writer) removeStale(inScope func(string) bool) error {
	removed, edited, err := w.folder.RemoveStale(func(file string) bool { return !w.current[file] && inScope(file) })
	w.outcome.Removed, w.outcome.Stale = append(w.outcome.Removed, removed...), edited
	return err
}

// Outcome says what has been done so far, in order of path. No write may be under way.
func (w *Writer) Outcome() Outcome {
	o := &w.outcome
	slices.Sort(o.Written)
	slices.Sort(o.Unchanged)
	slices.SortFunc(o.Edited, func(a, b output.File) int { return strings.Compare(a.Path, b.Path) })
	slices.Sort(o.Undecided)
	return *o
}

// folders returns those of the output folder that belong to something in the input.
func (p *Project) folders() map[string]bool {
	folders := map[string]bool{}
	for _, load := range p.All() {
		folders[load.Folder] = true
	}
	for _, job := range p.Jobs { // whose writes a load may have taken over
		folder := folderOfJob(job.Name)
		folders[folder] = folders[folder] || job.Kind != ErrorJob
	}
	return folders
}
