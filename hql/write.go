package hql

import "slices"

// The names of the files.
const (
	DDLFile       = "ddl.hql"
	LoadFile      = "load.hql"
	PublishFile   = "publish.hql"
	RollbackFile  = "rollback.hql"
	CheckFile     = "check.hql"
	ReconcileFile = "reconcile.hql"
	ConvertFile   = "convert.hql"
	DraftFile     = "load.hql.draft"
)

// File is one script.
type File struct {
	Name, Text string
}

// Scripts is all that is written for a load.
type Scripts struct {
	// Files are in the order of the names above. There is a RollbackFile only with Options.KeepPrevious, and a
	// ConvertFile only in the PartitionedLayout.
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
	scripts := map[string]func() string{
		DDLFile: w.ddlScript, LoadFile: w.loadScript, ConvertFile: w.convertScript, PublishFile: w.publishScript,
		RollbackFile: w.rollbackScript, CheckFile: w.checkScript, ReconcileFile: w.reconcileScript,
	}
	files := mapped(w.fileNames(), func(name string) File { return File{name, scripts[name]()} })
	return &Scripts{Files: files, Stages: w.stageTexts()}, nil
}

// Outline is Write without the text. It names the files, and the hivevars that load.hql needs, run_ts first.
func Outline(load *Load, options Options) (files, hivevars []string, err error) {
	w := newWriter(load, options)
	if err := w.validate(); err != nil {
		return nil, nil, err
	}
	return w.fileNames(), mapped(w.params(), func(p Param) string { return p.Name }), nil
}

func (w *writer) fileNames() []string {
	names := []string{DDLFile, LoadFile, PublishFile, RollbackFile, CheckFile, ReconcileFile, ConvertFile}
	return slices.DeleteFunc(names, func(name string) bool {
		return name == RollbackFile && !w.KeepPrevious || name == ConvertFile && w.Layout != PartitionedLayout
	})
}
