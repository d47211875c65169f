// Package output writes the result folder: atomically, and touching only what an earlier run wrote itself.
package output

import (
	"errors"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"sync"

	"github.com/gofrs/flock"
)

// The files at the top of an output folder.
const (
	ReportJSON = "report.json"
	ReportCSV  = "report.csv"
	ReportHTML = "report.html"
	SourcesDDL = "sources.hql"
	// Manifest lists what was written, in the format of sha256sum.
	Manifest = ".scd2hive-manifest"
)

// File is a file to write. Path is relative to the folder and uses slashes.
type File struct{ Path, Text string }

// State is how a file on disk relates to the one that we would write.
type State uint8

const (
	// Absent files do not exist yet.
	Absent State = iota
	// Current files already hold the text.
	Current
	// Outdated files are as an earlier run left them.
	Outdated
	// Edited files were changed or made by someone else.
	Edited
)

// Folder is an output folder. It is safe for concurrent use on different files.
type Folder struct {
	dir  string
	lock *flock.Flock

	mutex   sync.Mutex
	digests map[string]string
	// unsettled holds the digests in the journal, of a run that is under way or was killed.
	unsettled map[string]map[string]bool
	journal   *os.File
	decided   map[string]bool
}

// Open opens a folder for reading. It need not exist.
func Open(dir string) (*Folder, error) {
	folder := &Folder{dir: dir, digests: map[string]string{}, unsettled: map[string]map[string]bool{}, decided: map[string]bool{}}
	if err := folder.readManifest(); err != nil {
		return nil, err
	}
	return folder, nil
}

// Path returns where a file of the folder is on disk.
func (f *Folder) Path(path string) string { return filepath.Join(f.dir, filepath.FromSlash(path)) }

// Holds reports whether a run has written the file.
func (f *Folder) Holds(path string) bool { return f.recorded(path) != "" || f.unsettled[path] != nil }

// Compare returns the state of a file, and the text that is on disk.
func (f *Folder) Compare(file File) (State, string, error) {
	content, err := os.ReadFile(f.Path(file.Path))
	if errors.Is(err, os.ErrNotExist) {
		return Absent, "", nil
	} else if err != nil {
		return Absent, "", err
	}
	onDisk := string(content)
	if onDisk == file.Text {
		return Current, onDisk, nil
	}
	return f.stateOfOther(file.Path, digestOf(content)), onDisk, nil
}

// stateOfOther tells, by its digest, who wrote a file that is not as we would write it.
func (f *Folder) stateOfOther(path, digest string) State {
	if digest == f.recorded(path) || f.unsettled[path][digest] {
		return Outdated
	}
	return Edited
}

// Write writes a file unless it is Current or Edited, and returns the state in which it found it.
func (f *Folder) Write(file File) (State, error) {
	state, _, err := f.Compare(file)
	switch {
	case err != nil || state == Edited:
		return state, err
	case state == Current:
		f.record(file.Path, digestOf([]byte(file.Text)))
		return state, nil
	}
	return state, f.Overwrite(file)
}

// Overwrite writes a file whatever its state.
func (f *Folder) Overwrite(file File) error {
	content := []byte(file.Text)
	digest := digestOf(content)
	if err := f.announce(file.Path, digest); err != nil {
		return err
	}
	if err := replace(f.Path(file.Path), writing(content, makeRunnable(file))); err != nil {
		return err
	}
	f.record(file.Path, digest)
	return nil
}

// makeRunnable returns what lets those who may read a shell script also run it, or nil for any other file.
func makeRunnable(file File) func(*os.File) error {
	if file.Path != RunScript {
		return nil
	}
	return func(scratch *os.File) error {
		if info, err := scratch.Stat(); err == nil {
			_ = scratch.Chmod(info.Mode() | info.Mode()&0o444>>2) // some network drives have no permissions to set
		}
		return nil
	}
}

// RemoveStale removes the files of earlier runs for which stale holds. It leaves those that were edited since.
func (f *Folder) RemoveStale(stale func(path string) bool) (removed, edited []string, err error) {
	f.mutex.Lock()
	defer f.mutex.Unlock()
	for path, digest := range f.digests {
		if !stale(path) {
			continue
		}
		content, err := os.ReadFile(f.Path(path))
		switch {
		case errors.Is(err, os.ErrNotExist):
		case err != nil:
			return nil, nil, err
		case digestOf(content) != digest:
			edited = append(edited, path)
			continue
		default:
			if err := f.remove(path); err != nil {
				return nil, nil, err
			}
			removed = append(removed, path)
		}
		delete(f.digests, path)
	}
	slices.Sort(removed)
	slices.Sort(edited)
	return removed, edited, nil
}

func (f *Folder) remove(path string) error {
	if err := os.Remove(f.Path(path)); err != nil {
		return err
	}
	if parent := filepath.Dir(path); parent != "." {
		_ = os.Remove(f.Path(parent)) // fails, as it should, while anything is left in it
	}
	return nil
}

// Existing returns the files of earlier runs that are still there and match, in order.
func (f *Folder) Existing(matches func(path string) bool) []string {
	f.mutex.Lock()
	defer f.mutex.Unlock()
	return slices.DeleteFunc(slices.Sorted(maps.Keys(f.digests)), func(path string) bool {
		if !matches(path) {
			return true
		}
		_, err := os.Stat(f.Path(path))
		return err != nil
	})
}

func (f *Folder) recorded(path string) string {
	f.mutex.Lock()
	defer f.mutex.Unlock()
	return f.digests[path]
}

func (f *Folder) record(path, digest string) {
	f.mutex.Lock()
	defer f.mutex.Unlock()
	f.digests[path] = digest
}
