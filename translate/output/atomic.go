package output

import (
	"crypto/rand"
	"errors"
	"os"
	"path/filepath"
	"strings"
)

const scratchPrefix, scratchSuffix = ".scd2hive-", ".tmp"

// WriteFile replaces a file in one step, so that a reader or an interrupt never meets half of it.
// It creates the folders above the file.
func WriteFile(path string, content []byte) error { return replace(path, writing(content, nil)) }

// writing returns what fills a file, and then hands it to finish unless that is nil.
func writing(content []byte, finish func(*os.File) error) func(*os.File) error {
	return func(file *os.File) error {
		if _, err := file.Write(content); err != nil || finish == nil {
			return err
		}
		return finish(file)
	}
}

// replace lets a new file take the old one's place, if fill succeeds.
func replace(path string, fill func(*os.File) error) error {
	folder := filepath.Dir(path)
	if err := os.MkdirAll(folder, 0o777); err != nil {
		return err
	}
	scratch, err := os.Create(filepath.Join(folder, scratchPrefix+rand.Text()+scratchSuffix))
	if err != nil {
		return err
	}
	if err = errors.Join(fill(scratch), scratch.Close()); err == nil {
		err = os.Rename(scratch.Name(), path)
	}
	if err != nil {
		return errors.Join(err, Remove(scratch.Name()))
	}
	return nil
}

// Save is WriteFile for a file that no run can make again. A power cut leaves the old text or the new, and the file
// keeps its permissions and any link that leads to it.
func Save(path string, content []byte) error {
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target
	}
	return replace(path, writing(content, func(file *os.File) error {
		if old, err := os.Stat(path); err == nil {
			_ = file.Chmod(old.Mode().Perm()) // some network drives have no permissions to set
		}
		return file.Sync()
	}))
}

// Remove removes a file if it exists.
func Remove(path string) error {
	if err := os.Remove(path); !errors.Is(err, os.ErrNotExist) {
		return err
	}
	return nil
}

// removeScratch removes the half-written files that a killed run left in a folder.
func removeScratch(folder string) error {
	entries, _ := os.ReadDir(folder) // the run may have died before it made the folder
	for _, entry := range entries {
		if name := entry.Name(); strings.HasPrefix(name, scratchPrefix) && strings.HasSuffix(name, scratchSuffix) {
			if err := Remove(filepath.Join(folder, name)); err != nil {
				return err
			}
		}
	}
	return nil
}
