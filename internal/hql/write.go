package hql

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
	w := newWriter(load, options)
	if err := w.validate(); err != nil {
		return nil, err
	}
	files := []File{{DDLFile, w.ddlScript()}, {LoadFile, w.loadScript()}, {PublishFile, w.publishScript()}}
	if options.KeepPrevious {
		files = append(files, File{RollbackFile, w.rollbackScript()})
	}
	files = append(files, File{CheckFile, w.checkScript()}, File{ReconcileFile, w.reconcileScript()})
	return &Scripts{Files: files, Stages: w.stageTexts()}, nil
}
