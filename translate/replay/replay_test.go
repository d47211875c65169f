package replay_test

import (
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"

	"scd2hive/translate/bind"
	"scd2hive/translate/oracle"
	"scd2hive/translate/program"
	"scd2hive/translate/replay"
	"scd2hive/translate/scd2/mapping"
)

// The two halves of a load of h from the relation %[1]s, which has the columns k, a and b.
const (
	closing = `update h set ends = sysdate where ends is null and exists (select 1 from %[1]s s where s.k = h.k and s.a <> h.a);` + "\n"
	opening = `insert into h (k, a, b, starts, ends) select s.k, s.a, s.b, sysdate, null from %[1]s s
		where not exists (select 1 from h where h.k = s.k and h.ends is null);` + "\n"
)

func inputOf(tb testing.TB, script string) replay.Input {
	tb.Helper()
	in := inputsOf(oracle.Read("job.sql", script))["h"]
	if in.Recognised == nil {
		tb.Fatal("the load is not recognised")
	}
	return in
}

func loadFrom(source string) string { return fmt.Sprintf(closing+opening, source) }

// against replays one job against the mapping of another.
func against(t *testing.T, job, mapped string) replay.Result {
	t.Helper()
	in := inputOf(t, mapped)
	project := bind.Project(oracle.Link(oracle.Parse("a.sql", job), oracle.Parse("b.sql", mapped)))
	in.Steps, in.Table = project.Runs[0].Steps, definitionsOf(project)
	return replay.Run(in)
}

func TestRowsGetThroughTheSource(t *testing.T) {
	for name, source := range map[string]string{
		"constants":              `select k, a, b from src where kind in ('X', 'Y') and amount between 10 and 20 and upper(state) = 'ON'`,
		"pattern on the key":     `select k, a, b from src where k like 'C%'`,
		"null test":              `select k, a, b from src where removed_at is null and a is not null`,
		"yesterday":              `select k, a, b from src where changed >= trunc(sysdate) - 1 and changed < trunc(sysdate)`,
		"a week ago":             `select k, a, b from src where trunc(changed) = trunc(sysdate) - 7`,
		"partition as text":      `select k, a, b from src where part = to_char(sysdate - 1, 'yyyymmdd')`,
		"parameter":              `select k, a, b from src where to_char(changed, 'yyyy-mm-dd') = '&day'`,
		"validity of the source": `select k, a, b from src where sysdate between valid_from and valid_to`,
		"watermark":              `select k, a, b from src where changed > (select mark from marks where name = 'src')`,
		"lookups":                `select s.k, l.a, m.b from src s join l on l.id = s.l_id and l.kind = 'T' left join m on m.id = l.m_id`,
		"one lookup twice":       `select s.k, s.a, y.b from src s join l x on x.id = s.p and x.kind = 'P' join l y on y.id = s.q and y.kind = 'Q'`,
		"computed join":          `select s.k, s.a, l.b from src s join l on l.code = s.p || '-' || s.q`,
		"range join":             `select s.k, s.a, l.b from src s join l on s.amount between l.low and l.high and l.low > 0`,
		"exclusion list":         `select k, a, b from src where k not in (select k from banned)`,
		"union":                  `select k, a, b from one where kind = 'A' union all select id, x, y from two where kind = 'B'`,
		"latest row":             `select k, a, b from (select k, a, b, row_number() over (partition by k order by changed desc) n from src) where n = 1`,
		"grouped":                `select k, max(a) a, count(*) b from src group by k having sum(amount) > 0`,
		"text that is a date":    `select k, to_date(born, 'dd.mm.yyyy') a, to_number(cost) b from src`,
		"unknown function":       `select k, mystery(a) a, b from src`,
	} {
		t.Run(name, func(t *testing.T) {
			if result := replay.Run(inputOf(t, loadFrom("("+source+")"))); result.Verdict != replay.Agrees {
				t.Errorf("%s %s\n%v", result.Verdict, result.Reason, result.Example)
			}
		})
	}
}

// Each job does something that the mapping of the plain load does not.
func TestWhatTheMappingLacksIsFound(t *testing.T) {
	plain := loadFrom("src")
	for name, job := range map[string]string{
		"never reopens":       `merge into h using src s on (s.k = h.k) when matched then update set ends = sysdate where h.ends is null and s.a <> h.a when not matched then insert (k, a, b, starts) values (s.k, s.a, s.b, sysdate);`,
		"closes history":      strings.Replace(plain, "where ends is null and", "where", 1),
		"filters":             loadFrom("(select * from src where nvl(amount, 0) < 1000000)"),
		"filters a text":      loadFrom("(select * from src where b not like 'TEST%' or b is null)"),
		"tidies a value":      loadFrom("(select k, upper(a) a, b from src)"),
		"picks one of two":    loadFrom("(select k, max(a) a, max(b) b from src group by k)"),
		"spares some rows":    strings.Replace(plain, "where ends is null and", "where ends is null and (b <> 7 or b is null) and", 1),
		"sees NULL":           strings.Replace(plain, "s.a <> h.a", "decode(s.a, h.a, 0, 1) = 1", 1),
		"has a second key":    strings.NewReplacer("s.k = h.k", "s.k = h.k and s.b = h.b", "h.k = s.k", "h.k = s.k and h.b = s.b").Replace(plain),
		"forgets the key":     strings.Replace(plain, "s.k = h.k and", "", 1),
		"overwrites":          plain + `update h set b = (select b from src where src.k = h.k) where ends is null and k in (select k from src);`,
		"deletes":             plain + `delete from h where k not in (select k from src);`,
		"looks something up":  strings.Replace(plain, "s.b, sysdate, null from src s", "nvl(l.b, s.b), sysdate, null from src s left join l on l.code = s.k || 'x' and l.kind = 'T' and l.live = 1", 1),
		"rests on Sundays":    `begin if to_char(sysdate, 'DY') <> 'SUN' then ` + plain + ` end if; end;`,
		"spares locked rows":  strings.Replace(plain, "where ends is null and", "where ends is null and locked is null and", 1),
		"depends on a switch": `begin if '&mode' = 'FULL' then delete from h; end if; ` + plain + ` end;`,
	} {
		t.Run(name, func(t *testing.T) {
			if result := against(t, job, plain); result.Verdict != replay.Differs {
				t.Errorf("%s %s", result.Verdict, result.Reason)
			}
		})
	}
}

func TestAGuardOfTheJobIsNoDifference(t *testing.T) {
	job := `declare n number; begin select count(*) into n from control where state = 'DONE' and day = trunc(sysdate);
		if n = 0 then raise_application_error(-20001, 'too early'); end if; ` + loadFrom("src") + ` end;`
	if result := against(t, job, loadFrom("src")); result.Verdict != replay.Agrees {
		t.Errorf("%s %s\n%v", result.Verdict, result.Reason, result.Example)
	}
}

func TestNothingOpenedAndClosedIsNotRun(t *testing.T) {
	for source, reason := range map[string]string{
		`select k, a, b from src where mystery(k) = 'Y'`: "no made-up row gets through the source's joins and filters",
		`select k, length(k) a, b from src`:              "no made-up change closed a row and opened another",
	} {
		if result := replay.Run(inputOf(t, loadFrom("("+source+")"))); result.Verdict != replay.NotRun || result.Reason != reason {
			t.Errorf("%s: %s %q", source, result.Verdict, result.Reason)
		}
	}
}

func TestAMissingKeyThatIsTooMuchWorkToTryStopsTheLoad(t *testing.T) {
	vast := "update h set b = b" + strings.Repeat(" || rpad('x', 4000, 'x')", 20) + " where k is null;\n"
	for job, want := range map[string]bool{loadFrom("src"): false, vast + loadFrom("src"): true} {
		result := against(t, job, loadFrom("src"))
		if result.Verdict != replay.Agrees || slices.Contains(result.MissingKeys.StoredNullDiffers, "k") != want {
			t.Errorf("%s %s: %+v", result.Verdict, result.Reason, result.MissingKeys)
		}
	}
}

func TestTheExampleIsTheSmallest(t *testing.T) {
	result := against(t, strings.Replace(loadFrom("src"), "ends = sysdate", "ends = sysdate - 1", 1), loadFrom("src"))
	want := `When a key arrives, then all its columns change, ends is 2025-03-12 01:30:00 in the job's table and 2025-03-13 01:30:00 in ours.

Night 1: 2025-03-10 01:30:00
  src:
    k    a    b
    101  201  301

Night 2: 2025-03-13 01:30:00
  src:
    k    a    b
    101  202  302

The job's table:
    k    a    b    starts               ends
  > 101  201  301  2025-03-10 01:30:00  2025-03-12 01:30:00
    101  202  302  2025-03-13 01:30:00  NULL
Our table:
    k    a    b    starts               ends
  > 101  201  301  2025-03-10 01:30:00  2025-03-13 01:30:00
    101  202  302  2025-03-13 01:30:00  NULL
`
	if result.Example == nil || result.Example.String() != want {
		t.Errorf("got\n%v\nwant\n%s", result.Example, want)
	}
}

func TestAChoiceIsShownAndIsNoFault(t *testing.T) {
	in := inputOf(t, loadFrom("src"))
	chosen := *in.Recognised
	old := &program.Column{Table: mapping.Old, Name: "a"}
	chosen.Comparisons = []mapping.Comparison{{Columns: []string{"a"}, Test: program.Differs(mapping.Value(chosen.NewKey, "a"), old)}}
	in.Chosen = &chosen
	result := replay.Run(in)
	if result.Verdict != replay.Agrees || result.Choice == nil || !strings.Contains(result.Choice.Story, "a is NULL") {
		t.Errorf("%s, with the choice\n%v", result.Verdict, result.Choice)
	}
	if again := replay.Run(in); !reflect.DeepEqual(result, again) {
		t.Errorf("a second replay gives\n%v", again.Choice)
	}
}

// The source brings the hash ready-made, and the mapping compares the columns that it stands for.
func TestAStoredHashComparesLikeItsColumns(t *testing.T) {
	in := inputOf(t, loadFrom("src"))
	m := *in.Recognised
	m.Columns = slices.Clone(m.Columns)
	m.Column("a").Role, m.Column("a").Hashed, m.Column("b").Role = mapping.Hash, []string{"b"}, mapping.Tracked
	m.Comparisons = []mapping.Comparison{{Columns: []string{"b"}, Test: program.Differs(mapping.Value(m.NewKey, "b"), &program.Column{Table: mapping.Old, Name: "b"})}}
	in.Recognised = &m
	if result := replay.Run(in); result.Verdict != replay.Agrees {
		t.Errorf("%s %s\n%v", result.Verdict, result.Reason, result.Example)
	}
}

func FuzzRun(f *testing.F) {
	for _, source := range []string{
		`select k, a, b from src where kind in ('X', 'Y') and changed >= trunc(sysdate) - 1 and b like 'T_%'`,
		`select s.k, lpad(l.a, 5, '0') a, to_char(s.b, 'fm990.00') b from src s full join l on l.code = s.p || '-' || s.q`,
		`select k, lag(a, 1, 0) over (partition by k order by 1) a, regexp_replace(b, '(a)', '\1') b from src minus select 1, 2, 3 from dual`,
		`select k, max(to_date(a, 'dd-mon-rr')) a, sum(b) / 3 b from src group by k`,
	} {
		f.Add(source)
	}
	f.Fuzz(func(t *testing.T, source string) {
		for _, in := range inputsOf(oracle.Read("job.sql", loadFrom("("+source+")"))) {
			if result := replay.Run(in); (result.Verdict == replay.Differs) != (result.Example != nil) || (result.Verdict == replay.NotRun) != (result.Reason != "") {
				t.Errorf("%s with the reason %q and the example\n%v", result.Verdict, result.Reason, result.Example)
			}
		}
	})
}

func BenchmarkWideLoad(b *testing.B) {
	for _, width := range []int{10, 40, 200} {
		var columns, tests []string
		for i := range width {
			columns, tests = append(columns, fmt.Sprint("c", i)), append(tests, fmt.Sprintf("s.c%d <> h.c%[1]d", i))
		}
		list := strings.Join(columns, ", ")
		in := inputOf(b, strings.NewReplacer("s.a <> h.a", "("+strings.Join(tests, " or ")+")", "s.a, s.b", list, "a, b", list).Replace(loadFrom("src")))
		b.Run(fmt.Sprint(width, " columns"), func(b *testing.B) {
			for b.Loop() {
				if replay.Run(in).Verdict != replay.Agrees {
					b.Fatal("the replay did not run to its end")
				}
			}
		})
	}
}
