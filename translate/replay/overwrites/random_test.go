package overwrites

import (
	"flag"
	"strings"
	"testing"

	"scd2hive/translate/finding"
	"scd2hive/translate/replay"
	"scd2hive/translate/steps"
	"scd2hive/translate/steps/dmltest"
)

var (
	programs  = flag.Uint64("programs", 150, "how many random programs of each kind to replay")
	firstSeed = flag.Uint64("first-seed", 0, "the seed of the first one")
)

func TestRandomPrograms(t *testing.T) {
	for name, generate := range map[string]func(uint64, int) dmltest.Program{"SQL": dmltest.SQL, "PLSQL": dmltest.PLSQL} {
		t.Run(name, func(t *testing.T) {
			var total Tally
			agreed, refusals, failures := uint64(0), map[finding.Code]int{}, 0
			for seed := *firstSeed; seed < *firstSeed+*programs && failures < 3; seed++ {
				script := generate(seed, 1+int(seed%4)).Script()
				job, options := read(t, script)
				ours, findings := steps.Rewrite(job, options)
				if ours == nil {
					// Only a loop whose passes depend on one another has no set-based form here.
					if refusals[findings[0].Code]++; findings[0].Code != finding.DependentRows && !strings.Contains(findings[0].Message, "always ends") {
						t.Errorf("seed %d is refused: %s: %s\n%s", seed, findings[0].Place, findings[0].Message, script)
						failures++
					}
					continue
				}
				result, tally := Explore(job, ours, options, stories)
				total = Tally{total.Alike + tally.Alike, total.BothStopped + tally.BothStopped, total.Dependent + tally.Dependent, total.Failed + tally.Failed, total.Skipped + tally.Skipped}
				switch {
				case result.Verdict == replay.Differs || tally.Failed > 0:
					t.Errorf("seed %d: %+v %s\n%s\n%v", seed, tally, result.Reason, script, result.Example)
					failures++
				case result.Verdict == replay.Agrees:
					agreed++
				}
			}
			t.Logf("%d agree; refused: %v; nights: %+v", agreed, refusals, total)
			if agreed < *programs/2 {
				t.Errorf("only %d of %d programs were translated and replayed", agreed, *programs)
			}
		})
	}
}
