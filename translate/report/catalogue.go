package report

import (
	"fmt"
	"strings"

	"scd2hive/translate/finding"
)

var effects = [...]struct{ heading, sentence string }{
	finding.Informs:     {"Information", "It leaves the load ready."},
	finding.Warns:       {"Warnings", "It leaves the load ready."},
	finding.NeedsReview: {"Findings that need review", "It holds the load at review until a person accepts it."},
	finding.Blocks:      {"Findings that block", "It makes the load manual, or the job an error."},
}

// explainWidth is the width of a paragraph in the terminal.
const explainWidth = 80

// Explanation is the text that the explain command prints.
func Explanation(entry finding.Entry) string {
	return fmt.Sprintf("%s (%s)\n\n%s\n\n%s\n", entry.Code, entry.Effect.Severity(),
		wrap(entry.Meaning+" "+effects[entry.Effect].sentence), wrap(entry.Advice))
}

func wrap(paragraph string) string {
	var lines []string
	for _, word := range strings.Fields(paragraph) {
		if last := len(lines) - 1; last >= 0 && len(lines[last])+len(word) < explainWidth {
			lines[last] += " " + word
		} else {
			lines = append(lines, word)
		}
	}
	return strings.Join(lines, "\n")
}

const findingsIntroduction = `# Findings

A finding is something to know about a job. Its code never changes, and ` + "`scd2hive explain CODE`" + ` prints its entry.

| Kind | ` + "`severity`" + ` in reports | Effect on the load |
|---|---|---|
| [Blocks](#findings-that-block) | error | It is ` + "`manual`" + `, and only a draft is written |
| [Needs review](#findings-that-need-review) | warning | It is ` + "`review`" + ` until the finding is [accepted](configuration.md#accepting-findings) |
| [Warning](#warnings) | warning | None |
| [Information](#information) | info | None |

<!-- Made from translate/finding by: go test ./translate/report -run FindingsPage -update -->
`

var markdownSafe = strings.NewReplacer("<", `\<`, "*", `\*`, "$", `\$`)

// FindingsPage is docs/reference/findings.md.
func FindingsPage() string {
	var text strings.Builder
	text.WriteString(findingsIntroduction)
	for _, effect := range []finding.Effect{finding.Blocks, finding.NeedsReview, finding.Warns, finding.Informs} {
		fmt.Fprintf(&text, "\n## %s\n", effects[effect].heading)
		for _, entry := range finding.Catalogue() {
			if entry.Effect == effect {
				fmt.Fprintf(&text, "\n### %s\n\n%s\n\n**What to do:** %s\n", entry.Code,
					markdownSafe.Replace(entry.Meaning), markdownSafe.Replace(entry.Advice))
			}
		}
	}
	return text.String()
}
