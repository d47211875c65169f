package steps

import (
	"scd2hive/translate/finding"
	"scd2hive/translate/program"
)

// Rewrite returns the overwrites that do what bound steps do. The findings are the notes of the steps that matter, and
// the pass's own. If one of them blocks, the program is nil.
func Rewrite(steps []program.Step, options Options) (*Program, []finding.Finding) {
	return nil, []finding.Finding{finding.Unsupported.At(finding.Place{}, "the steps form is not available")}
}
