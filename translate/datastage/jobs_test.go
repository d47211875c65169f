package datastage_test

import (
	"slices"
	"testing"

	"scd2hive/translate"
	"scd2hive/translate/datastage/exporttest"
	"scd2hive/translate/replay"
)

func TestEveryStageAndWriteModeGetsHQL(t *testing.T) {
	eachCase(t, "stages", func(t *testing.T, sketch string, sections []section) {
		if !slices.ContainsFunc(sections, func(s section) bool { return s.kind == "want" }) {
			return
		}
		jobs := open(t, "jobs.dsx", exporttest.DSX("UTF-8", exporttest.Sketch(sketch)...)).All()
		if len(jobs) == 0 {
			t.Error("nothing was translated")
		}
		for _, job := range jobs {
			if job.Status == translate.Manual || job.Replay.Verdict == replay.Differs {
				t.Errorf("%s is %s: %s", job.ID, job.Status, job.Findings[0].Message)
			}
		}
	})
}
