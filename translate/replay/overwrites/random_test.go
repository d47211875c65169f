package overwrites

import (
	"flag"
	"math/rand/v2"
	"strings"
	"testing"

	"scd2hive/translate/finding"
	"scd2hive/translate/program"
	"scd2hive/translate/replay"
	"scd2hive/translate/steps"
	"scd2hive/translate/steps/dmltest"
)

var (
	programs  = flag.Uint64("programs", 100, "how many random programs of each kind to replay")
	firstSeed = flag.Uint64("first-seed", 0, "the seed of the first one")
)

// asLinks makes DataStage links of the merges, and has some inserts skip the rows at fault.
func asLinks(job []program.Step, random *rand.Rand) {
	program.EachStep(job, func(step program.Step) {
		switch s := step.(type) {
		case *program.Insert:
			s.SkipsRows = program.Failures(random.IntN(4))
		case *program.Merge:
			s.LastWins, s.UpdateWhere, s.DeleteWhere, s.InsertWhere = true, nil, nil, nil
			if _, sorts := s.Using.(*program.Derived); sorts && random.IntN(3) > 0 {
				s.Arrival = []program.SortKey{{Column: "a", Descending: random.IntN(2) == 0}, {Column: "b"}}
			}
			if s.Replaces = len(s.Insert) > 0 && random.IntN(4) == 0; s.Replaces {
				s.Set = nil
			}
		}
	})
}

func TestRandomProgramsAgreeWithTheirOverwrites(t *testing.T) {
	for name, generate := range map[string]func(uint64, int) dmltest.Program{"SQL": dmltest.SQL, "links": dmltest.SQL, "PLSQL": dmltest.PLSQL} {
		t.Run(name, func(t *testing.T) {
			agreed, refused, alike, failures := uint64(0), 0, 0, 0
			for seed := *firstSeed; seed < *firstSeed+*programs && failures < 3; seed++ {
				p := generate(seed, 1+int(seed%3))
				job, options := read(t, p.Script())
				if name == "links" {
					asLinks(job, rand.New(rand.NewPCG(seed, 2)))
				}
				ours, findings := steps.Rewrite(job, options)
				if ours == nil {
					// Only a loop whose passes depend on one another has no set-based form here.
					if refused++; findings[0].Code != finding.DependentRows && !strings.Contains(findings[0].Message, "always ends") {
						t.Errorf("seed %d is refused: %s: %s\n%s", seed, findings[0].Place, findings[0].Message, p.Script())
						failures++
					}
					continue
				}
				result, tally := Explore(job, ours, options, stories/2)
				switch alike += tally.Alike; {
				case result.Verdict == replay.Differs || tally.Failed > 0 && tally.Dependent == 0:
					t.Errorf("seed %d: %+v\n%s\n%v", seed, tally, strings.Join(p.Statements, ";\n"), result.Example)
					failures++
				case result.Verdict == replay.Agrees:
					agreed++
				}
			}
			t.Logf("%d agree, over %d nights that ended alike; %d are refused", agreed, alike, refused)
			if agreed < *programs*3/5 {
				t.Errorf("only %d of %d programs were translated and replayed", agreed, *programs)
			}
		})
	}
}
