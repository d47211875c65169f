package datastage

import (
	"slices"
	"strings"

	"scd2hive/translate/datastage/graph"
	"scd2hive/translate/program"
)

// survey is what the links of all jobs do to each file and table, as far as it shows before any job is translated.
// Files go by their loose names, and tables by their bare ones.
type survey struct {
	filesRead, filesStreamed  map[string]bool
	fileWriters, tableWriters map[string][]writer
}

// anyFile is among the files that are written if one has a parameter in its name.
const anyFile = "/"

// writer is a link into a file or table.
type writer struct {
	// access is nil for a file.
	access *graph.Access
	// nullable and notNull name the link's columns.
	nullable, notNull []string
}

func writerOf(link *graph.Link) writer {
	w := writer{access: link.Write}
	for _, column := range link.Columns {
		if column.Nullable {
			w.nullable = append(w.nullable, column.Name)
		} else {
			w.notNull = append(w.notNull, column.Name)
		}
	}
	return w
}

func (w writer) mayLeaveNull(column string) bool {
	c := field{name: column}
	return isAmong(c, w.nullable) || !isAmong(c, w.notNull) && (w.access == nil || w.access.Mode != graph.Update)
}

func takeSurvey(jobs []*graph.Job) survey {
	s := survey{map[string]bool{}, map[string]bool{}, map[string][]writer{}, map[string][]writer{}}
	for _, job := range jobs {
		job.Unfolded(func() { s.add(job) })
	}
	return s
}

func (s survey) add(job *graph.Job) {
	for _, stage := range job.Stages {
		if stage.Container != nil && stage.Container.Body != nil {
			s.add(stage.Container.Body)
		}
	}
	for _, link := range job.Links {
		if link.ReadFile != nil {
			for _, path := range link.ReadFile.Paths {
				name := looseName(path)
				s.filesRead[name], s.filesStreamed[name] = true, s.filesStreamed[name] || link.Kind == graph.Stream
			}
		}
		if file := link.WriteFile; file != nil && len(file.Paths) > 0 {
			s.fileWriters[looseName(file.Paths[0])] = append(s.fileWriters[looseName(file.Paths[0])], writerOf(link))
			if strings.Contains(looseName(file.Paths[0]), "#") {
				s.fileWriters[anyFile] = []writer{{}}
			}
		}
		if access := link.Write; access != nil && access.Generated {
			name := strings.ToLower(unqualified(access.Table))
			s.tableWriters[name] = append(s.tableWriters[name], writerOf(link))
		}
	}
}

// looseName is a file's name in lower case, without a parameter before it that may be its folder.
func looseName(path string) string {
	name := strings.ToLower(baseName(path))
	if span := referencePattern.FindStringIndex(name); span != nil && span[0] == 0 && strings.IndexByte(name[span[1]:], '.') > 0 {
		return name[span[1]:]
	}
	return name
}

// neverNullIn returns the columns of a source link that only links which take no NULL there ever write.
func (s survey) neverNullIn(n node, link *graph.Link) nameSet {
	var writers []writer
	if tables := n.tablesRead(link); len(tables) == 1 && readsPlainly(n.statement(link)) {
		writers = slices.DeleteFunc(slices.Clone(s.tableWriters[tables[0].Name]), func(w writer) bool {
			return !isSpelledAs(w.access.Table, tables[0]) || w.access.Connection != link.Read.Connection
		})
	} else if link.ReadFile != nil && len(link.ReadFile.Paths) == 1 {
		writers = s.fileWriters[looseName(link.ReadFile.Paths[0])]
	}
	names := nameSet{}
	for _, column := range link.Columns {
		names[strings.ToLower(column.Name)] = len(writers) > 0 && !slices.ContainsFunc(writers, func(w writer) bool { return w.mayLeaveNull(column.Name) })
	}
	return names
}

func isSpelledAs(text string, table program.TableName) bool {
	return strings.EqualFold(text, table.String()) && !table.SchemaIsParam || table.SchemaIsParam && strings.HasPrefix(text, "#")
}

// readsPlainly reports whether each column of a query is the table's own of that name.
func readsPlainly(s statement) bool {
	block, ok := s.query.(*program.Select)
	if !ok {
		return s.table != nil
	}
	_, scans := block.From.(*program.Scan)
	return scans && !slices.ContainsFunc(block.Items, func(item program.Item) bool {
		column, ok := item.Value.(*program.Column)
		return !ok || item.Name != "" && item.Name != column.Name
	})
}

// writesAny reports whether a link may write one of these files. A parameter can stand for any name.
func (s survey) writesAny(paths []string) bool {
	return len(s.fileWriters[anyFile]) > 0 || slices.ContainsFunc(paths, func(path string) bool {
		return len(s.fileWriters[looseName(path)]) > 0 || strings.Contains(looseName(path), "#")
	})
}
