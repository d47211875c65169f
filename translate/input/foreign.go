package input

import (
	"os"
	"path"
	"slices"
	"strings"
)

// writeWords are those by which SQL, SQL*Loader and import tools change a table.
var writeWords = map[string]bool{
	"insert": true, "update": true, "delete": true, "merge": true, "truncate": true, "into": true, "impdp": true,
}

// MayWriteTables reports whether a file that is no job may be a program of another kind that changes tables, such as
// a Perl script or a control file. Documents and data are not.
func (f File) MayWriteTables() bool {
	if extension := strings.ToLower(path.Ext(f.Path)); extension == ".txt" || slices.Contains(otherExtensions, extension) || IsArchive(f.Path) {
		return false
	}
	info, err := os.Stat(f.Path)
	return err == nil && info.Size() <= MaxScriptSize && len(f.Names(writeWords)) > 0
}
