// Package input finds the files of a project, and tells scripts from exports and from files that are neither.
package input

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"scd2hive/translate/output"
)

// File is a file that may hold jobs.
type File struct {
	// Path is as the user spelled it, cleaned and with slashes.
	Path string
	// Named says that the user gave this very file, not a folder above it.
	Named bool
	// Err is why a file or folder could not be looked at.
	Err error
}

// Find lists the files at and below the paths, each once, in an order that does not depend on theirs. Inside folders
// it leaves out what is hidden, what scd2hive wrote, and the folders in skip. Links are followed.
func Find(paths, skip []string) ([]File, error) {
	f := finder{seen: map[string]bool{}}
	var folders []string
	for _, path := range slices.Sorted(slices.Values(cleaned(paths))) {
		info, err := os.Stat(path)
		switch {
		case errors.Is(err, fs.ErrNotExist):
			return nil, fmt.Errorf("%s does not exist", path)
		case err != nil:
			f.add(path, true, err)
		case info.IsDir():
			folders = append(folders, path)
		case f.isNew(realPath(path)):
			f.add(path, true, nil)
		}
	}
	for _, path := range skip {
		f.skip = append(f.skip, realPath(path))
	}
	// Links wait until the rest is listed, so that a file goes by its own name where it can.
	for f.links = folders; len(f.links) > 0; f.links = f.links[1:] {
		f.follow(f.links[0])
	}
	slices.SortFunc(f.files, func(a, b File) int { return strings.Compare(a.Path, b.Path) })
	return f.files, nil
}

func cleaned(paths []string) []string {
	clean := make([]string, len(paths))
	for i, path := range paths {
		clean[i] = filepath.Clean(path)
	}
	return clean
}

func realPath(path string) string {
	if absolute, err := filepath.Abs(path); err == nil {
		path = absolute
	}
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		return resolved
	}
	return path
}

type finder struct {
	files       []File
	links, skip []string
	seen        map[string]bool
}

func (f *finder) isNew(resolved string) bool {
	isNew := !f.seen[resolved]
	f.seen[resolved] = true
	return isNew
}

func (f *finder) add(path string, named bool, err error) {
	f.files = append(f.files, File{Path: filepath.ToSlash(path), Named: named, Err: err})
}

func (f *finder) follow(path string) {
	info, err := os.Stat(path)
	switch resolved := realPath(path); {
	case err != nil:
		f.add(path, false, err)
	case info.IsDir():
		f.walk(path, resolved, nil, "")
	case info.Mode().IsRegular() && f.isNew(resolved):
		f.add(path, false, nil)
	}
}

// walk lists a folder. written is the output folder that it lies in, if any, and within is the way down from there.
func (f *finder) walk(folder, resolved string, written *output.Folder, within string) {
	if !f.isNew(resolved) {
		return
	}
	entries, err := os.ReadDir(folder)
	if err == nil && slices.ContainsFunc(entries, func(e fs.DirEntry) bool { return output.IsMark(e.Name()) }) {
		written, err = output.Open(folder)
		within = ""
	}
	if err != nil {
		f.add(folder, false, err)
		return
	}
	for _, entry := range entries {
		name := entry.Name()
		path, resolved := filepath.Join(folder, name), filepath.Join(resolved, name)
		switch {
		case strings.HasPrefix(name, "."), name == "__MACOSX", written != nil && written.Holds(within+name):
		case entry.Type()&fs.ModeSymlink != 0:
			f.links = append(f.links, path)
		case entry.IsDir() && !slices.Contains(f.skip, resolved):
			f.walk(path, resolved, written, within+name+"/")
		case entry.Type().IsRegular() && f.isNew(resolved):
			f.add(path, false, nil)
		}
	}
}
