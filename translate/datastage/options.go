package datastage

import (
	"slices"
	"strings"

	"scd2hive/translate/datastage/graph"
	"scd2hive/translate/finding"
)

// untranslatedOptions change the rows of a stage in a way that the HQL does not, by name in lower case.
var untranslatedOptions = map[string]struct {
	code finding.Code
	text string
}{
	"collation_sequence": {finding.StageApproximated, "it compares text by a locale; the HQL compares bytes"},
	"ebcdic":             {finding.StageApproximated, "it sorts text as EBCDIC; the HQL sorts by UTF-8 bytes"},
	"mval":               {finding.UnknownStage, "a value that stands for a missing one is not translated"},
	"weightfield":        {finding.UnknownStage, "a weighting column is not translated"},
	"sourcenamefield":    {finding.StageApproximated, "it adds a column with the file's name, which the file's Hive table was taken to hold"},
	"recordnumberfield":  {finding.StageApproximated, "it adds a column with the row's number, which the file's Hive table was taken to hold"},
	"range":              {finding.UnknownStage, "a range is not translated"},
}

// checkedStages are those whose options are all known. Those of a key generator only choose the numbers, and
// the other processing stages are held back anyway.
var checkedStages = []graph.StageType{
	graph.Lookup, graph.Join, graph.Merge, graph.ChangeCapture, graph.Checksum, graph.Funnel, graph.Filter, graph.Copy,
	graph.Modify, graph.Sort, graph.RemoveDuplicates, graph.Aggregator,
}

const (
	// readOptions are followed where the stage is read. An Aggregator's other functions fail where a link takes their result.
	readOptions = `key value operator selection allvalues dropkey dropvalue ci\cs asc\desc nulls sorted\clustered keep unique
		flagkey flagcluster where target first reject modifyspec allow_dups comp_mode dropcol keepcol checksum_name export_name
		codefield copycode insertcode editcode deletecode keepcopy dropcopy keepinsert dropinsert keepedit dropedit keepdelete dropdelete
		keepbadmasters dropbadmasters reduce rereduce countfield nul_res decimal defaulttodecimal
		max min sum mean count css cv missing std ste sumw uss var vardiv summary`
	// idleOptions choose memory, logging, compiling or where the stage runs. An unstable sort may keep the order that the HQL keeps.
	idleOptions = `force dostats stats method memory workspace stable nonstable preservetype save diskpool compileopt linkopt
		endingquote specsuffix warnbadmasters nowarnbadmasters warnbadupdates nowarnbadupdates
		execmode combinability preserve input_count output_count inputname allow_column_mapping runtime_column_propagation
		auto_column_propagation flow_dirty disk_write_inc disk_write_inc_ronly coll_type`
)

// editorOptions start the names with which Cloud Pak's editor keeps the state of its forms, its buffers and its link sorts.
var editorOptions = strings.Fields(`show hide has enable current db2 buf_ max_mem_ queue_ part_ perform_sort keycol sortinstructions
	stagedescription inputlink outputlink outputacp lookup condition globalconstraints primarykeycolumns`)

var knownOptions = func() nameSet {
	names := nameSet{}
	for name := range strings.FieldsSeq(readOptions + " " + idleOptions) {
		names[name] = true
	}
	return names
}()

// isKnownOption also takes a name such as keepCopy\dropCopy by its first part.
func isKnownOption(name string) bool {
	first, _, _ := strings.Cut(name, `\`)
	return knownOptions[name] || knownOptions[first] || slices.ContainsFunc(editorOptions, func(start string) bool { return strings.HasPrefix(name, start) })
}

func isSwitchedOn(p graph.Property) bool {
	value := words(p.Value)
	return len(value) > 0 && value[len(value)-1] != "off" && value[0] != "false"
}

// optionNotes never quotes a value: that of an unknown option could be a login.
func (n node) optionNotes(options graph.Properties, checked bool) (notes []finding.Finding) {
	for _, p := range options {
		name := strings.ToLower(p.Name)
		option, untranslated := untranslatedOptions[name]
		switch {
		case untranslated && isSwitchedOn(p):
			notes = append(notes, n.finding(option.code, nil, "%s", option.text))
		case checked && !untranslated && !isKnownOption(name) && isSwitchedOn(p):
			notes = append(notes, n.finding(finding.UnverifiedEncoding, nil, "its option %s is not known, and was taken to change no row", p.Name))
		}
		notes = append(notes, n.optionNotes(p.Options, checked)...)
	}
	return notes
}

// stageNotes are about the options of a stage and of its ends of the links.
func (n node) stageNotes() []finding.Finding {
	notes := n.optionNotes(n.stage.Properties, slices.Contains(checkedStages, n.stage.Type))
	for _, link := range n.stage.Inputs {
		notes = append(notes, n.optionNotes(link.TargetProperties, false)...)
		if link.SortByLocale {
			notes = append(notes, n.finding(finding.StageApproximated, link, "link %s sorts text by a locale or as EBCDIC; the HQL sorts by UTF-8 bytes", link.Name))
		}
	}
	for _, link := range n.stage.Outputs {
		notes = append(notes, n.optionNotes(link.SourceProperties, false)...)
	}
	return append(notes, n.unverified(n.stage.Unverified)...)
}
