package translate

import (
	"regexp"
	"strings"
	"testing"

	"scd2hive/hql"
	"scd2hive/translate/settings"
)

// changed finds what a statement could change, without the help of the code that wrote it.
var changed = regexp.MustCompile(`(?i)\b(?:insert\s+(?:into|overwrite)(?:\s+table)?|(?:create|drop|alter|truncate)\s+(?:\w+\s+)?(?:table|database)(?:\s+if(?:\s+not)?\s+exists)?)\s+(\S+)`)

func TestATrialOfAnySampleWritesOnlyTemporaryStandIns(t *testing.T) {
	for _, layout := range settings.Layout("").Words() {
		options := Options{Paths: []string{"../samples"}, Decisions: t.TempDir(), NoReplay: true, NoHQL: true}
		options.Config.Defaults.Layout, options.Config.Defaults.KeepPrevious = settings.Layout(layout), new(layout == "single-pass")
		options.Config.ExternalTables = layout == "partitioned"
		project, err := Open(t.Context(), options, nil)
		if err != nil {
			t.Fatal(err)
		}
		writes := 0
		for _, load := range project.All() {
			for i, night := range load.Nights() {
				for _, has := range []bool{true, false} {
					trial, err := night.Trial(hql.Site{Has: func(hql.Table) bool { return has }})
					if err != nil {
						t.Fatalf("%s, script %d, %s: %v", load.ID, i, layout, err)
					}
					for _, statement := range trial.Statements {
						for _, match := range changed.FindAllStringSubmatch(statement.Text, -1) {
							writes++
							isSafe := strings.HasPrefix(match[0], "insert") || strings.HasPrefix(match[0], "create temporary table")
							if !isSafe || !strings.HasPrefix(match[1], "scd2hive_trial_") {
								t.Errorf("%s, %s: %s", load.ID, layout, match[0])
							}
						}
					}
				}
			}
		}
		if writes < 10*len(project.All()) {
			t.Errorf("%s: only %d writes were seen", layout, writes)
		}
	}
}
