package datastage

import (
	"slices"
	"strings"

	"scd2hive/translate/datastage/graph"
	"scd2hive/translate/finding"
	"scd2hive/translate/program"
)

// environment returns the value that the configuration or the job gives a variable of the engine.
func (t *translation) environment(name string) string {
	if value, known := t.linker.options.Values[hivevar(name)]; known {
		return value
	}
	if value, passed := t.passed[name].constant(); passed {
		return value
	}
	parameter, _ := named(t.job.Parameters, name)
	return parameter.Default
}

// localeNotes hold for all that a job does.
func (t *translation) localeNotes() (notes []finding.Finding) {
	for _, locale := range []string{t.job.Locale, t.environment("$APT_COLLATION_SEQUENCE")} {
		if locale != "" && !strings.EqualFold(locale, "off") {
			notes = append(notes, finding.StageApproximated.At(t.jobPlace,
				"job "+t.job.Name+" sorts, compares and converts by the locale "+locale+"; the HQL goes by UTF-8 bytes and DataStage's own formats"))
		}
	}
	return notes
}

// paddingNotes are for a link that pads text to the length of a Char column. The engine's own pad character is NUL,
// and an export does not show the project's.
func (n node) paddingNotes(link *graph.Link, values []entering, fields []field) []finding.Finding {
	var names []string
	for i, v := range values {
		if countPaddings(fields[i].value) > countPaddings(v.value) && !program.Calls(v.value, program.Digest) {
			names = append(names, v.column.Name)
		}
	}
	if len(names) == 0 || slices.Contains([]string{" ", "0x20", "0x0020", "' '", `" "`}, n.environment("$APT_STRING_PADCHAR")) {
		return nil
	}
	return []finding.Finding{n.finding(finding.PadCharacter, link, "link %s pads %s, and the pad character is not known to be a blank", link.Name, strings.Join(names, ", ")).
		About(finding.Subject{Kind: finding.Parameter, Name: hivevar("$APT_STRING_PADCHAR"), Assumed: "0x20"})}
}

func countPaddings(e program.Expr) (count int) {
	program.Contains(e, func(e program.Expr) bool {
		if cast, ok := e.(*program.Cast); ok && cast.To.Kind == program.CharType && cast.To.Precision > 1 {
			count++
		}
		return false
	})
	return count
}

// partitionedReadNotes are for a query that each node runs on its own part of a table.
func (n node) partitionedReadNotes(link *graph.Link, query program.Query) []finding.Finding {
	if !link.Read.Partitioned || n.stage.Sequential || takesRowsSingly(query) {
		return nil
	}
	return n.partitionNote(link, "each node runs the query of link "+link.Name+" on a part of the table, though the query groups, ranks or unites rows")
}

func takesRowsSingly(query program.Query) bool {
	block, ok := query.(*program.Select)
	if !ok || block.Distinct || block.Limit != nil || block.Aggregates() {
		return false
	}
	spansRows := func(e program.Expr) bool {
		call, ok := e.(*program.Call)
		return isRowNumber(e) || ok && call.Over != nil
	}
	if program.Contains(block.Where, spansRows) || slices.ContainsFunc(block.Items, func(item program.Item) bool { return program.Contains(item.Value, spansRows) }) {
		return false
	}
	// The connector divides the first table of the statement.
	first := block.From
	for join, ok := first.(*program.Join); ok; join, ok = first.(*program.Join) {
		if first = join.Left; join.Kind == program.RightJoin || join.Kind == program.FullJoin {
			return false
		}
	}
	derived, ok := first.(*program.Derived)
	return !ok || takesRowsSingly(derived.Query)
}

// textFile is the format of a file for its Hive table, or nil if it is not one of delimited lines.
func (n node) textFile(link *graph.Link) *program.TextFile {
	file := link.ReadFile
	if file == nil || n.stage.Type != graph.SequentialFile && n.stage.Type != graph.ServerFile || len(file.Format.Unusual) > 0 {
		return nil
	}
	if n.textFiles[link] == nil {
		null, hasNull := file.NullTexts[""]
		n.textFiles[link] = &program.TextFile{Delimiter: file.Format.Delimiter, Quote: file.Format.Quote, Header: file.Format.Header, NullText: null, HasNullText: hasNull}
	}
	return n.textFiles[link]
}

func (n node) fileNotes(link *graph.Link) (notes []finding.Finding) {
	file := link.ReadFile
	if file.Filtered {
		notes = append(notes, n.finding(finding.UnknownStage, link, "the rows pass through a shell command"))
	}
	if file.Limited {
		notes = append(notes, n.finding(finding.UnknownStage, link, "it reads only the first rows of the file"))
	}
	if len(file.Selection) > 0 {
		notes = append(notes, n.finding(finding.UnverifiedEncoding, link,
			"link %s sets %s, which may choose among the file's records; the HQL reads them all", link.Name, strings.Join(file.Selection, ", ")))
	}
	if len(file.Format.Unusual) > 0 && len(n.linker.survey.fileWriters[looseName(file.Paths[0])]) == 0 {
		notes = append(notes, n.finding(finding.FileFormat, link, "it reads %s with %s", baseName(file.Paths[0]), strings.Join(file.Format.Unusual, ", ")))
	}
	return notes
}

// failedRows are those of a reject link that takes errors. The HQL stops on a bad value, so a link that only keeps
// such rows for people to look at gets none. If the job works on with them, they are part of its logic.
func (n node) failedRows(link *graph.Link) *flow {
	if n.feedsJobs(link) {
		return n.blocked(link, n.finding(finding.UnknownStage, link, "link %s takes the rows on which the stage fails", link.Name))
	}
	f := &flow{where: program.Bool(false)}
	for _, column := range link.Columns {
		f.fields = append(f.fields, declaredField(column, program.Null()))
	}
	if len(f.fields) == 0 && len(n.stage.Inputs) > 0 {
		for _, c := range n.flow(n.stage.Inputs[0]).fields {
			c.value = program.Null()
			f.fields = append(f.fields, c)
		}
	}
	return f.noted(n.finding(finding.RejectsNotKept, link, "link %s takes the rows on which the stage fails; in the HQL it gets none", link.Name))
}

// feedsJobs reports whether the rows of a link may reach a database, or a file that is read.
func (n node) feedsJobs(link *graph.Link) bool {
	return slices.ContainsFunc(downstream(link), func(l *graph.Link) bool {
		return l.To == nil || l.To.Container != nil || l.Write != nil ||
			l.WriteFile != nil && slices.ContainsFunc(l.WriteFile.Paths, func(path string) bool { return n.linker.survey.filesRead[looseName(path)] })
	})
}

// downstream returns a link and all that its rows can reach.
func downstream(link *graph.Link) []*graph.Link {
	links, seen := []*graph.Link{link}, map[*graph.Stage]bool{}
	for i := 0; i < len(links); i++ {
		if stage := links[i].To; stage != nil && !seen[stage] {
			seen[stage], links = true, append(links, stage.Outputs...)
		}
	}
	return links
}

// refusalNotes are for a target that goes on without the rows which its database refuses.
func (t target) refusalNotes() []finding.Finding {
	if t.job.Kind != graph.Parallel || !t.link.Write.SkipsRows && len(t.stage.Outputs) == 0 {
		return nil
	}
	return []finding.Finding{t.finding(finding.RowsRefused, t.link, "the job goes on without the rows of link %s that the database refuses", t.link.Name)}
}
