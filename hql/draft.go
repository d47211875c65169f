package hql

import (
	"slices"
	"strings"
)

// unfinished stands for a slot that could not be translated. Hive cannot parse it.
const unfinished = "<NOT TRANSLATED>"

// Draft writes what there is of a load that cannot be translated, under Header.Findings, in a form that cannot run.
// Any slot may be absent, and load may be nil.
func Draft(load *Load, options Options) File {
	if load == nil {
		load = &Load{}
	}
	w := newWriter(load, options)
	header := lines(
		prose("DRAFT of the load of "+load.Target.plain()+". Part of the job could not be translated, so this would corrupt the history if it ran."),
		w.provenance(),
		Comment("Status: manual"),
		w.findings(),
	)
	return File{DraftFile, script(header, "THIS DRAFT CANNOT RUN;", commentedOut(draftBody(*load, options)))}
}

func draftBody(load Load, options Options) string {
	source := load.Source.Body
	if source == nil {
		source, load.Source.Body = VerbatimQuery(""), VerbatimQuery(unfinished)
	}
	if load.Current.IsZero() {
		load.Current = Verbatim(unfinished)
	}
	load.NewKey, load.NewVersion = completed(load.NewKey, load.Columns), completed(load.NewVersion, load.Columns)
	w := newWriter(&load, options)
	if w.validate() != nil {
		return Print(source)
	}
	return strings.TrimPrefix(w.loadScript(), w.loadHeader())
}

func completed(list []Assignment, columns []Column) []Assignment {
	list = slices.DeleteFunc(slices.Clone(list), func(a Assignment) bool { return a.Value.IsZero() && a.Sequence == "" })
	for _, c := range columns {
		if _, ok := assignmentTo(list, c.Name); !ok {
			list = append(list, Assignment{Column: c.Name, Value: Verbatim(unfinished)})
		}
	}
	return list
}

// commentedOut keeps even a client that goes on after errors from running the text. Unlike Comment it keeps the text
// as it is, for the engineer to finish.
func commentedOut(text string) string {
	if text = strings.TrimSpace(strings.ReplaceAll(text, "\r", "\n")); text == "" {
		return ""
	}
	return strings.Join(mapped(strings.Split(text, "\n"), func(line string) string { return strings.TrimRight("-- "+line, " ") }), "\n")
}
