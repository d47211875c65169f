package scd2_test

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"golang.org/x/tools/txtar"

	"scd2hive/translate/bind"
	"scd2hive/translate/finding"
	"scd2hive/translate/oracle"
	"scd2hive/translate/program"
	"scd2hive/translate/replay"
	"scd2hive/translate/scd2"
	"scd2hive/translate/scd2/mapping"
)

const schema = `
create table src (k number(9), a varchar2(9), b number(9), c varchar2(9), op char(1), seen date);
create table dim (sk number(9), k number(9), a varchar2(9), b number(9), c varchar2(9), d1 date, d2 date, live char(1));
create table lkp (code varchar2(9), id number(9), label varchar2(9));
create table lst (k number(9));
`

// shorthand keeps the cases to what is particular to each.
var shorthand = strings.NewReplacer(
	"$CLOSE", "update dim h set d2 = sysdate, live = 'N' where h.live = 'Y'",
	"$INSERT", "insert into dim select sq.nextval, s.k, s.a, s.b, s.c, sysdate, date '9999-12-31', 'Y'",
	"$MISSING", "not exists (select 1 from dim h where h.k = s.k and h.live = 'Y')",
	"$DIFFERS", "(decode(s.a, h.a, 0, 1) = 1 or decode(s.b, h.b, 0, 1) = 1)",
	"$VALUES", "insert into dim values (sq.nextval, s.k, s.a, s.b, s.c, sysdate, date '9999-12-31', 'Y')",
	"$OPEN", "date '9999-12-31'",
)

const usualLoad = "$CLOSE and exists (select 1 from src s where s.k = h.k and $DIFFERS);\n$INSERT from src s where $MISSING;"

// Each file of a testdata archive is a job that writes dim, or a table hist of its own. Its first line says what must
// be recognised, as summary spells it. Replay judges every mapping that mends nothing.
func TestJobs(t *testing.T) {
	archives, err := filepath.Glob("testdata/*.txtar")
	if err != nil || len(archives) == 0 {
		t.Fatalf("no archives: %v", err)
	}
	for _, path := range archives {
		archive, err := txtar.ParseFile(path)
		if err != nil {
			t.Fatal(err)
		}
		for _, file := range archive.Files {
			t.Run(strings.TrimSuffix(filepath.Base(path), ".txtar")+"/"+file.Name, func(t *testing.T) {
				want, job, _ := strings.Cut(string(file.Data), "\n")
				checkJob(t, strings.TrimPrefix(want, "? "), job)
			})
		}
	}
}

// wholeSteps are written in shorthand themselves.
var wholeSteps = strings.NewReplacer(
	"$USUAL", usualLoad,
	"$REBUILD", `create table hist (k number(9), b number(9), d1 date, d2 date);
		create table fresh as select h.k, h.b, h.d1, case when s.k is not null and d2 = $OPEN then sysdate else d2 end d2
		from hist h left join src s on s.k = h.k union all select k, b, sysdate, $OPEN from src;`,
	"$SWAP", "drop table hist; alter table fresh rename to hist;",
)

func read(job string) *program.Project {
	job = shorthand.Replace(wholeSteps.Replace(job))
	return bind.Project(oracle.Link(oracle.Parse("schema.sql", schema), oracle.Parse("job.sql", job)))
}

func checkJob(t *testing.T, want, job string) {
	t.Helper()
	project, load := loadOf(job)
	if got := summary(load); got != want {
		t.Errorf("got  %s\nwant %s", got, want)
		for _, f := range load.Findings {
			t.Logf("%s, line %d: %s", f.Code, f.Place.Line, f.Message)
		}
	}
	if load.Kind != scd2.SCD2 || finding.Gravest(load.Findings) >= finding.NeedsReview {
		return
	}
	switch result := replayed(project, load); result.Verdict {
	case replay.Differs:
		t.Errorf("replay: %s", result.Example.Summary())
	case replay.NotRun:
		t.Logf("replay did not run: %s", result.Reason)
	case replay.Agrees:
	}
}

func replayed(project *program.Project, load *scd2.Load) replay.Result {
	return replay.Run(replay.Input{
		Steps: load.Steps, WorkTables: load.WorkTables, Recognised: load.Mapping,
		Table: func(name program.TableName) *program.Table {
			return project.Tables[slices.IndexFunc(project.Tables, func(table *program.Table) bool { return table.Name == name })]
		},
	})
}

func TestReplayIsGivenAssumedDefaults(t *testing.T) {
	project := read(`update hist h set d2 = sysdate, live = 'N' where live = 'Y' and k in (select k from src);
		insert into hist (k, a, d1) select k, a, sysdate from src;`)
	load := scd2.New(project, nil).Load(program.TableName{Name: "hist"}, nil)
	if result := replayed(project, load); !strings.Contains(summary(load), "default-assumed") || result.Verdict != replay.Agrees {
		t.Errorf("%s: the verdict is %v", summary(load), result.Verdict)
	}
}

func TestUnnamedValuesAreNamedAfterTheirColumns(t *testing.T) {
	project := read(`truncate table src; insert into src (k, a, b) select id, 'x', 1 from lkp union all select k, 'y', 2 from lst; $USUAL`)
	load := scd2.New(project, nil).Load(program.TableName{Name: "dim"}, nil)
	if source := program.FormatQuery(load.Mapping.Source); strings.Contains(source, "column_") || !strings.Contains(source, "'y' as a") {
		t.Errorf("the source is %s", source)
	}
}

func TestAParameterConvertsTheColumnThatItIsGiven(t *testing.T) {
	project := read(`create table hist (k number(9), seen timestamp, code varchar2(9), d1 date, d2 date);
		create table feed (k number(9), seen timestamp, code varchar2(9));
		declare procedure put (p_k number, p_seen date, p_code number) is begin
			update hist set d2 = sysdate where k = p_k and d2 is null;
			insert into hist values (p_k, p_seen, p_code, sysdate, null);
		end;
		begin for r in (select * from feed) loop put(r.k, r.seen, r.code); end loop; end;`)
	load := scd2.New(project, nil).Load(program.TableName{Name: "hist"}, nil)
	want := "select src.k, cast(src.seen as date) as seen, cast(src.code as number) as code from"
	if source := program.FormatQuery(load.Mapping.Source); !strings.HasPrefix(source, want) {
		t.Errorf("the source is %s, want %s", source, want)
	}
}

// summary spells a load's kind, or its roles and its findings. Of a manual load it gives only what blocks it.
func summary(load *scd2.Load) string {
	if load.Kind != scd2.SCD2 {
		return [...]string{"other", "plain", "upsert"}[load.Kind]
	}
	manual := finding.Gravest(load.Findings) == finding.Blocks
	var codes []string
	for _, f := range load.Findings {
		if f.Effect() == finding.Blocks || !manual && f.Effect() > finding.Informs {
			codes = append(codes, string(f.Code))
		}
	}
	slices.Sort(codes)
	if codes = slices.Compact(codes); manual {
		return "manual: " + strings.Join(codes, " ")
	}
	return strings.Join(append(roles(load.Mapping), codes...), "; ")
}

func roles(m *mapping.Mapping) (parts []string) {
	add := func(label string, holds bool, words ...string) {
		if holds {
			parts = append(parts, strings.Join(append([]string{label}, words...), " "))
		}
	}
	for _, role := range []mapping.Role{mapping.BusinessKey, mapping.Tracked, mapping.Overwritten, mapping.Counter, mapping.Hash} {
		add(role.String(), len(m.Named(role)) > 0, m.Named(role)...)
	}
	add("generated", !slices.Equal(m.Named(mapping.Generated), []string{"sk"}), m.Named(mapping.Generated)...)
	add("valid", m.Validity.From != "d1" || m.Validity.To != "d2", m.Validity.From+".."+m.Validity.To)
	add("ends", m.Validity.Ending > mapping.Exclusive, m.Validity.Ending.String())
	add("no flag", m.Flag == nil)
	add("every row", m.EveryRow)
	add("only if", m.ChangeOnlyIf != nil, program.Format(m.ChangeOnlyIf))
	for _, o := range m.Overwrites {
		add("in", o.Scope != mapping.CurrentRow, [...]string{"", "all versions", "each version"}[o.Scope])
	}
	how := []string{[...]string{"", "absent", "unlisted", "listed"}[m.Deletes.Absence]}
	if m.Deletes.Marked != nil {
		how = append(how, "marked")
	}
	add(m.Deletes.Policy.String(), m.Deletes.Policy != mapping.Ignore, strings.TrimSpace(strings.Join(how, " ")))
	add("rewinds", m.Rewind != nil)
	add("distinct", m.Source.Distinct)
	add("where", m.Source.Where != nil, program.Format(m.Source.Where))
	return parts
}
