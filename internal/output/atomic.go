package output

import (
	"crypto/rand"
	"errors"
	"os"
	"path/filepath"
)

// WriteFile replaces a file in one step, so that a reader or an interrupt never meets half of it.
// It creates the folders above the file.
func WriteFile(path string, content []byte) error {
	folder := filepath.Dir(path)
	if err := os.MkdirAll(folder, 0o777); err != nil {
		return err
	}
	scratch := filepath.Join(folder, ".scd2hive-"+rand.Text()+".tmp")
	err := os.WriteFile(scratch, content, 0o666)
	if err == nil {
		err = os.Rename(scratch, path)
	}
	if err != nil {
		return errors.Join(err, Remove(scratch))
	}
	return nil
}

// Remove removes a file if it exists.
func Remove(path string) error {
	if err := os.Remove(path); !errors.Is(err, os.ErrNotExist) {
		return err
	}
	return nil
}
