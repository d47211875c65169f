package translate

import (
	"context"
	"errors"
	"path"

	"scd2hive/translate/output"
)

// Outcome says what writing did. Its paths are within the output folder.
type Outcome struct {
	Written, Unchanged, Removed []string
	// Edited are files that someone has changed, and that were left alone. Folder.Overwrite replaces one.
	Edited []output.File
	// EditedStale were changed too, and are no longer part of the result.
	EditedStale []string
}

// WriteLoads writes the files of some loads, and removes what an earlier run left in their folders.
func WriteLoads(ctx context.Context, folder *output.Folder, loads ...*Load) (Outcome, error) {
	var files []output.File
	folders := map[string]bool{}
	for _, load := range loads {
		files = append(files, load.Files...)
		folders[load.Folder] = true
	}
	return write(ctx, folder, files, func(file string) bool { return folders[path.Dir(file)] })
}

// WriteAll makes the folder hold the files of every load and the reports, and nothing else of an earlier run.
func (p *Project) WriteAll(ctx context.Context, folder *output.Folder, reports []output.File) (Outcome, error) {
	var files []output.File
	for _, load := range p.Loads {
		files = append(files, load.Files...)
	}
	return write(ctx, folder, append(files, reports...), func(string) bool { return true })
}

func write(ctx context.Context, folder *output.Folder, files []output.File, inScope func(string) bool) (Outcome, error) {
	ctx, fail := context.WithCancelCause(ctx)
	defer fail(nil)
	states := make([]output.State, len(files))
	stopOnError := func(err error) {
		if err != nil {
			fail(err)
		}
	}
	if each(ctx, len(files), stopOnError, func(i int) (err error) {
		states[i], err = folder.Write(files[i])
		return err
	}) != nil {
		_ = folder.SaveManifest() // if this fails too, it is for the same cause
		return Outcome{}, context.Cause(ctx)
	}
	var outcome Outcome
	current := make(map[string]bool, len(files))
	for i, file := range files {
		current[file.Path] = true
		switch states[i] {
		case output.Absent, output.Outdated:
			outcome.Written = append(outcome.Written, file.Path)
		case output.Current:
			outcome.Unchanged = append(outcome.Unchanged, file.Path)
		case output.Edited:
			outcome.Edited = append(outcome.Edited, file)
		}
	}
	var err error
	outcome.Removed, outcome.EditedStale, err = folder.RemoveStale(func(file string) bool { return !current[file] && inScope(file) })
	return outcome, errors.Join(err, folder.SaveManifest())
}
