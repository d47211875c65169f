package hql

import "errors"

// The names of the files.
const (
	DDLFile       = "ddl.hql"
	LoadFile      = "load.hql"
	PublishFile   = "publish.hql"
	RollbackFile  = "rollback.hql"
	CheckFile     = "check.hql"
	ReconcileFile = "reconcile.hql"
	DraftFile     = "load.hql.draft"
)

// File is one script.
type File struct {
	Name, Text string
}

// Scripts is all that is written for a load.
type Scripts struct {
	// Files are in the order of the names above. There is a RollbackFile only with Options.KeepPrevious.
	Files []File
	// Stages holds the text of each stage's CTEs in the cte layout, whichever layout the files have.
	Stages map[Stage]string
}

// Text returns the text of the named file, or nothing.
func (s *Scripts) Text(name string) string {
	for _, file := range s.Files {
		if file.Name == name {
			return file.Text
		}
	}
	return ""
}

// Write writes the scripts of a load. Its error says which name, slot or option cannot be written.
func Write(load *Load, options Options) (*Scripts, error) {
	_, _ = assignmentTo(load.Close, string(options.Layout))
	_ = load.Current.reads(oldRow)
	return nil, errors.New("the template is not written yet")
}

// Draft writes what there is of a load that cannot be translated, under Header.Findings, in a form that cannot run.
// Any slot may be absent, and load may be nil.
func Draft(load *Load, options Options) File {
	return File{Name: DraftFile}
}
