package output

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"
)

const (
	lockFile = ".scd2hive-lock"
	// journalFile has the manifest's lines for files that were written since it was saved. Each is added before its
	// file is replaced, so a run that was killed leaves no file of ours unaccounted for.
	journalFile = ".scd2hive-journal"

	lockRetry = 50 * time.Millisecond
)

// IsMark reports whether a file of this name shows that its folder is an output folder.
func IsMark(name string) bool { return name == Manifest || name == journalFile }

// Lock opens a folder for writing, and creates it. If another process has it, Lock calls waiting and waits. The system
// frees the lock of a process that dies.
func Lock(ctx context.Context, dir string, waiting func()) (*Folder, error) {
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return nil, fmt.Errorf("cannot use the output folder: %w", err)
	}
	lock := flock.New(filepath.Join(dir, lockFile), flock.SetPermissions(0o666))
	held, err := lock.TryLock()
	if err == nil && !held {
		waiting()
		_, err = lock.TryLockContext(ctx, lockRetry)
	}
	if err != nil {
		return nil, fmt.Errorf("cannot lock the output folder: %w", err)
	}
	folder, err := Open(dir)
	if err == nil {
		err = folder.settleJournal()
	}
	if err != nil {
		return nil, errors.Join(err, lock.Unlock())
	}
	folder.lock = lock
	return folder, nil
}

// Close saves the manifest of a folder that Lock returned, and frees the lock. Call it also after a failure.
func (f *Folder) Close() error {
	var err error
	if f.journal != nil {
		err = f.journal.Close()
	}
	return errors.Join(err, f.saveManifest(), f.lock.Unlock())
}

// settleJournal takes into the manifest what a killed run had written, and removes its scratch files.
func (f *Folder) settleJournal() error {
	if len(f.unsettled) == 0 {
		return nil
	}
	folders := map[string]bool{".": true}
	for path, digests := range f.unsettled {
		folders[filepath.Dir(path)] = true
		if content, err := os.ReadFile(f.Path(path)); err == nil && digests[digestOf(content)] {
			f.digests[path] = digestOf(content)
		}
	}
	for folder := range folders {
		if err := removeScratch(f.Path(folder)); err != nil {
			return err
		}
	}
	clear(f.unsettled)
	return f.saveManifest()
}

// announce adds a file to the journal.
func (f *Folder) announce(path, digest string) (err error) {
	f.mutex.Lock()
	defer f.mutex.Unlock()
	if f.journal == nil {
		if f.journal, err = os.Create(f.Path(journalFile)); err != nil {
			return err
		}
	}
	_, err = f.journal.WriteString(manifestLine(digest, path))
	return err
}
