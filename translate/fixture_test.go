package translate

import (
	"slices"
	"strings"
	"testing"

	"scd2hive/translate/finding"
	"scd2hive/translate/output"
	"scd2hive/translate/settings"
)

// customerJob compares city and tier with <>, which is blind to NULL, and carries email.
const customerJob = `create table crm.customer (id number(9), city varchar2(40), tier varchar2(9), email varchar2(80));
create table dw.customer (sk number(12), id number(9), city varchar2(40), tier varchar2(9), email varchar2(80),
  since date, until date, live char(1));

update dw.customer d set until = trunc(sysdate), live = 'N'
 where live = 'Y'
   and exists (select 1 from crm.customer s where s.id = d.id and (s.city <> d.city or s.tier <> d.tier));

insert into dw.customer (sk, id, city, tier, email, since, until, live)
select dw.keys.nextval, s.id, s.city, s.tier, s.email, trunc(sysdate), date '9999-12-31', 'Y'
  from crm.customer s
 where not exists (select 1 from dw.customer d where d.id = s.id and d.live = 'Y');
`

// purge fits no slot, so recognition gives up on a job that has it.
const purge = "delete from dw.customer where since < sysdate - 400;\n"

// jobFor is customerJob for another target, which reads the given source.
func jobFor(target, source string) string {
	text := strings.NewReplacer("dw.customer", target, "crm.customer", source).Replace(customerJob)
	if strings.HasPrefix(source, "dw.") && !strings.HasSuffix(source, "_tmp") {
		_, text, _ = strings.Cut(text, "\n")
	}
	return text
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// inProject makes the test's working folder one that holds the files.
func inProject(t *testing.T, files map[string]string) {
	t.Helper()
	t.Chdir(t.TempDir())
	for path, text := range files {
		put(t, path, text)
	}
}

func put(t *testing.T, path, text string) {
	t.Helper()
	if err := output.WriteFile(path, []byte(text)); err != nil {
		t.Fatal(err)
	}
}

// open opens the working folder under a configuration, given without its version line.
func open(t *testing.T, configuration string) *Project {
	t.Helper()
	c := must(settings.ParseConfig("scd2hive.yaml", []byte("version: 1\n"+configuration)))
	return must(Open(t.Context(), Options{Paths: []string{"."}, Decisions: "decisions", Config: c}, nil))
}

func openLoad(t *testing.T) *Load {
	t.Helper()
	project := open(t, "")
	if len(project.Loads) != 1 {
		t.Fatalf("%d loads; the jobs are %+v", len(project.Loads), project.Jobs)
	}
	return project.Loads[0]
}

func decide(load *Load, edit func(*settings.Decisions)) *Load {
	d := load.Decisions()
	edit(&d)
	return must(load.Decide(d))
}

func hasFinding(load *Load, code finding.Code) bool {
	return slices.ContainsFunc(load.Findings, func(f Finding) bool { return f.Code == code })
}

func findingOf(t *testing.T, load *Load, code finding.Code) Finding {
	t.Helper()
	if !hasFinding(load, code) {
		t.Fatalf("%s has no finding %s among %+v", load.ID, code, load.Findings)
	}
	return load.Findings[slices.IndexFunc(load.Findings, func(f Finding) bool { return f.Code == code })]
}

func wantStatus(t *testing.T, load *Load, want Status) {
	t.Helper()
	_, runnable := load.File("load.hql")
	if load.Status != want || runnable == (want == Manual) {
		t.Fatalf("%s is %s with %d files, want %s; findings: %+v", load.ID, load.Status, len(load.Files), want, load.Findings)
	}
}

func fingerprintOf(load *Load) settings.Fingerprint { return load.origin.fingerprint(load.recognised) }
