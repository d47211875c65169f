package datastage

import (
	"strings"

	"scd2hive/internal/datastage/graph"
	"scd2hive/internal/finding"
)

// untranslatedOptions change the rows of a processing stage in a way that the HQL does not, by name in lower case.
var untranslatedOptions = map[string]struct {
	code finding.Code
	text string
}{
	"collation_sequence": {finding.StageApproximated, "it compares text by a locale; the HQL compares bytes"},
	"ebcdic":             {finding.StageApproximated, "it sorts text as EBCDIC; the HQL sorts by UTF-8 bytes"},
	"mval":               {finding.UnknownStage, "a value that stands for a missing one is not translated"},
	"weightfield":        {finding.UnknownStage, "a weighting column is not translated"},
}

func (n node) optionNotes(options graph.Properties) (notes []finding.Finding) {
	for _, p := range options {
		option, ok := untranslatedOptions[strings.ToLower(p.Name)]
		if value := words(p.Value); ok && len(value) > 0 && value[len(value)-1] != "off" && value[0] != "false" {
			notes = append(notes, n.finding(option.code, nil, "%s", option.text))
		}
		notes = append(notes, n.optionNotes(p.Options)...)
	}
	return notes
}
