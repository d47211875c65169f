package output

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

// decidedMark opens a line of the manifest that names a folder whose scripts were made under decisions. To sha256sum
// it is a comment.
const decidedMark = "# decided: "

func manifestLine(digest, path string) string { return digest + "  " + path + "\n" }

func (f *Folder) readManifest() error {
	err := f.eachEntry(Manifest, func(digest, path string) { f.digests[path] = digest })
	return errors.Join(err, f.eachEntry(journalFile, func(digest, path string) {
		if f.unsettled[path] == nil {
			f.unsettled[path] = map[string]bool{}
		}
		f.unsettled[path][digest] = true
	}))
}

func (f *Folder) eachEntry(list string, visit func(digest, path string)) error {
	text, err := os.ReadFile(f.Path(list))
	if err != nil && !errors.Is(err, os.ErrNotExist) {
		return fmt.Errorf("cannot use the output folder: %w", err)
	}
	for line := range strings.Lines(string(text)) {
		line = strings.TrimSpace(line)
		if folder, ok := strings.CutPrefix(line, decidedMark); ok {
			f.decided[folder] = true
		} else if digest, path, ok := strings.Cut(line, "  "); ok && filepath.IsLocal(path) {
			visit(digest, path)
		}
	}
	return nil
}

func (f *Folder) saveManifest() error {
	var manifest strings.Builder
	folders := map[string]bool{}
	for _, file := range slices.Sorted(maps.Keys(f.digests)) {
		manifest.WriteString(manifestLine(f.digests[file], file))
		folders[path.Dir(file)] = true
	}
	for _, folder := range slices.Sorted(maps.Keys(f.decided)) {
		if f.decided[folder] && folders[folder] {
			manifest.WriteString(decidedMark + folder + "\n")
		}
	}
	if err := WriteFile(f.Path(Manifest), []byte(manifest.String())); err != nil {
		return err
	}
	return Remove(f.Path(journalFile))
}

// MarkDecided records whether the scripts in one of the folder's folders are made under a person's decisions.
func (f *Folder) MarkDecided(folder string, decided bool) {
	f.mutex.Lock()
	defer f.mutex.Unlock()
	f.decided[folder] = decided
}

// Decided returns the folders whose scripts were made under decisions. Where the manifest has no such marks, as those
// of the first release have not, the report tells which loads were confirmed.
func (f *Folder) Decided() map[string]bool {
	if len(f.decided) > 0 {
		return maps.Clone(f.decided)
	}
	var report struct {
		Loads []struct {
			ID        string `json:"id"`
			Confirmed bool   `json:"confirmed"`
		} `json:"loads"`
	}
	if text, err := os.ReadFile(f.Path(ReportJSON)); err == nil {
		_ = json.Unmarshal(text, &report) // a report that is not ours tells nothing
	}
	confirmed := map[string]bool{}
	for _, load := range report.Loads {
		if load.Confirmed {
			confirmed[SafeName(load.ID)] = true
		}
	}
	return confirmed
}
