package samples

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"scd2hive/hql/hivetest"
	"scd2hive/translate/sampletest"
)

// The history is imported trimmed, and the source is landed trimmed. The wanted rows are model-labelled.
func TestCharHasOneSpellingOnHive(t *testing.T) {
	binary, folder := buildBinary(t), filepath.Join(sampletest.Dir(t), "..", "translate", "testdata", "wrong")
	hivetest.ForEachVersion(t, func(t *testing.T, hive *hivetest.Hive) {
		out := translatePath(t, binary, filepath.Join(folder, "char-blank.sql"))
		load := out.load(t, "gl_acct_hist")
		hive.MustRun(out.read(t, load.Files.DDL), nil)
		hive.Query("insert into gl_acct_hist values ('G2', 'BANK', 'D', null, '20250101', '99991231'), ('G3', 'CASH', 'D', 'C1', '20250101', '99991231')")
		hive.Query(`create table mf_gl_acct as select stack(2, 'G2', 'BANK', 'D', '', 'G3', '', 'D', 'C1') as (gl_no, gl_name, dr_cr, cost_ctr)`)
		want := []string{"G2|12|BANK|40||20250101|99991231", "G3|12|CASH|40|6|20250101|20250304", "G3|12||40|6|20250305|99991231"}
		for _, attempt := range []string{"first", "rerun"} {
			hive.MustRun(out.read(t, load.Files.Load), hivetest.Vars{"run_ts": "2025-03-05", "p_dt": "20250305"})
			var got []string
			for _, row := range hive.Query("select rtrim(gl_no), length(gl_no), rtrim(gl_name), length(gl_name), length(cost_ctr), eff_dt, exp_dt from gl_acct_hist") {
				got = append(got, strings.ReplaceAll(strings.Join(row, "|"), hivetest.Null, ""))
			}
			if slices.Sort(got); !slices.Equal(got, want) {
				t.Fatalf("%s: got %q, want %q", attempt, got, want)
			}
		}
	})
}
