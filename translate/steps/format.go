package steps

import (
	"fmt"
	"strings"

	"scd2hive/translate/program"
)

// String spells the program in Oracle-like SQL, one action to a line, for tests and for people.
func (p *Program) String() string {
	var text strings.Builder
	spell := func(query program.Query) string {
		return strings.ReplaceAll(program.FormatQuery(query), WorkSchema+".", "")
	}
	for _, block := range p.Blocks {
		fmt.Fprintf(&text, "-- %s\n", strings.TrimSpace(block.Place.String()+" "+block.Remark))
		for _, action := range block.Actions {
			switch a := action.(type) {
			case *Overwrite:
				fmt.Fprintf(&text, "%s := %s\n", a.Table.Name.Name, spell(a.Query))
			case *Guard:
				fmt.Fprintf(&text, "stop %s if %s\n", a.Kind, spell(a.Rows))
			}
		}
	}
	for _, result := range p.Results {
		fmt.Fprintf(&text, "%s %s", [...]string{"replace", "append to", "replace in"}[result.How], result.Table.Name)
		if result.Slice != nil {
			fmt.Fprintf(&text, " (%s)", program.Format(result.Slice))
		}
		fmt.Fprintf(&text, ": %s\n", result.Rows.Name)
	}
	return text.String()
}
