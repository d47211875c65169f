package scd2_test

import (
	"slices"
	"strconv"
	"strings"
	"testing"

	"golang.org/x/tools/txtar"

	"scd2hive/translate/finding"
	"scd2hive/translate/program"
	"scd2hive/translate/replay"
	"scd2hive/translate/scd2"
	"scd2hive/translate/scd2/mapping"
)

func loadOf(job string) (*program.Project, *scd2.Load) {
	target := program.TableName{Name: "dim"}
	if strings.Contains(wholeSteps.Replace(job), "create table hist") {
		target.Name = "hist"
	}
	project := read(job)
	return project, scd2.New(project, map[string]string{"p_known": "9999-12-31"}).Load(target, nil)
}

func TestFaithfulLoads(t *testing.T) {
	archive, err := txtar.ParseFile("testdata/faithful.txt")
	if err != nil {
		t.Fatal(err)
	}
	for _, file := range archive.Files {
		t.Run(file.Name, func(t *testing.T) {
			want, job, _ := strings.Cut(string(file.Data), "\n")
			if _, load := loadOf(job); load.Kind != scd2.SCD2 {
				t.Errorf("no load: %s", load.Reason)
			} else if got := "? " + faithfulSummary(load); got != want {
				t.Errorf("got  %s\nwant %s", got, want)
			}
		})
	}
}

func faithfulSummary(load *scd2.Load) string {
	parts := []string{"steps"}
	program.EachStep(load.Faithful.Steps, func(step program.Step) { parts[0] += " " + strconv.Itoa(step.Head().Place.Line) })
	for _, table := range load.State {
		parts = append(parts, "state "+table.String())
	}
	for _, f := range load.Faithful.Findings {
		if f.Effect() > finding.Informs && f.Code != finding.NullBlindCompare && !slices.Contains(parts, string(f.Code)) {
			parts = append(parts, string(f.Code))
		}
	}
	if keys := load.Known().Named(mapping.BusinessKey); len(keys) > 0 {
		parts = append(parts, "key "+strings.Join(keys, " "))
	}
	if dates := load.Known().Validity; dates.From+dates.To != "" {
		parts = append(parts, "valid "+dates.From+".."+dates.To)
	}
	return strings.Join(parts, "; ")
}

// Each job fits the template while dates rise, and does something of its own when they do not.
func TestDatesThatDoNotRiseAreOrdinaryData(t *testing.T) {
	const load = `update dim h set d2 = (select seen from src s where s.k = h.k), live = 'N'
		where live = 'Y' and exists (select 1 from src s where s.k = h.k and s.seen > h.d1 and $DIFFERS);
		insert into dim select sq.nextval, k, a, b, c, seen, $OPEN, 'Y' from src s where $MISSING;`
	for name, c := range map[string]struct {
		before string
		want   replay.Verdict
	}{
		"older rows are ignored": {"", replay.Agrees},
		"a version is restated": {
			`merge into dim h using src s on (h.k = s.k and h.d1 = s.seen) when matched then update set a = s.a, b = s.b;`, replay.Differs,
		},
		"a late row goes in front": {
			`insert into dim select sq.nextval, s.k, a, b, c, seen, f.d1, 'N' from src s
			join (select k, min(d1) d1 from dim group by k) f on f.k = s.k where s.seen < f.d1;`, replay.Differs,
		},
	} {
		t.Run(name, func(t *testing.T) {
			project, load := loadOf(c.before + load)
			if !load.Fits() || load.Mends() {
				t.Fatalf("recognised as %s", summary(load))
			}
			if result := replayed(project, load); result.Verdict != c.want {
				t.Errorf("%s %s\n%v", result.Verdict, result.Reason, result.Example)
			}
		})
	}
}

func TestTheTemplateStopsWhereTheJobCannotGoOn(t *testing.T) {
	daily := strings.ReplaceAll(shorthand.Replace(usualLoad), "sysdate", "trunc(sysdate)")
	for name, c := range map[string]struct {
		job                     string
		advance, list, ownCheck bool
	}{
		"a plain load":                    {job: daily},
		"the start is in the table's key": {job: "alter table dim add primary key (k, d1);" + daily, advance: true},
		"only earlier rows are closed": {advance: true, job: `insert into dim select sq.nextval, k, a, b, c, seen, $OPEN, 'Y' from src;
			update dim h set live = 'N', d2 = (select seen from src s where s.k = h.k)
			where live = 'Y' and exists (select 1 from src s where s.k = h.k and s.seen > h.d1);`},
		"the list of keys comes last":  {job: "$USUAL $CLOSE and k not in (select k from lst);", list: true},
		"the list of keys spares rows": {job: "$USUAL $CLOSE and k not in (select k from lst) and k not in (select k from src);"},
		"the job checks its stage": {ownCheck: true, job: `declare n number; begin select count(*) into n from src;
			if n = 0 then raise_application_error(-20001, 'empty'); end if; $USUAL end;`},
	} {
		t.Run(name, func(t *testing.T) {
			project, load := loadOf(c.job)
			if !load.Fits() || load.Departs() {
				t.Fatalf("recognised as %s", summary(load))
			}
			m := load.Mapping
			if got, want := [3]bool{m.AdvanceStop() != nil, m.ListStop() != nil, len(m.Stops) > 0}, [3]bool{c.advance, c.list, c.ownCheck}; got != want {
				t.Errorf("the stops for the start, the list and the job's check are %v, want %v", got, want)
			}
			if result := replayed(project, load); result.Verdict != replay.Agrees {
				t.Errorf("%s %s\n%v", result.Verdict, result.Reason, result.Example)
			}
		})
	}
}
