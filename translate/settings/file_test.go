package settings

import (
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"scd2hive/hql/proptest"
	"scd2hive/translate/finding"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// folderWith returns a decisions folder in which dw.customer has the text.
func folderWith(t *testing.T, text string) (folder, path string) {
	t.Helper()
	folder = t.TempDir()
	path = filepath.Join(folder, "dw.customer.yaml")
	if err := os.WriteFile(path, []byte(text), 0o666); err != nil {
		t.Fatal(err)
	}
	return folder, path
}

func textOf(path string) string { return string(must(os.ReadFile(path))) }

func TestVersion1IsRead(t *testing.T) {
	want := Decisions{
		Confirmed: true,
		Choices: Choices{
			Jobs: []string{"nightly", "late_rows"}, ByHand: true, Roles: map[string]Role{"tier": Overwritten, "note": Tracked},
			NullSafe: []string{"city"}, Overwrite: AllVersions, Deletes: CloseDeleted,
			History: History{Start: RunDay, Ending: SecondBefore, OpenEnd: NullOpenEnd, FlagCurrent: "Y", FlagClosed: "N", SkipRewind: true},
			Policy: Policy{
				AllNullSafe: new(false), KeepLatestBy: "changed_at", Layout: "single-pass",
				Guards: map[Guard]bool{"empty-source": false}, MaxCloseShare: new(Share(0.25)), KeepPrevious: new(true),
			},
			HiveTable: "dwd.customer", TmpTable: "scratch.customer",
			Sources: map[string]HiveTable{"crm.customer": "${ods}.crm_customer"}, Parameters: map[string]string{"region": "007"},
		},
		Accepted:    []Acceptance{{Code: "guessed-column", Message: "city was taken from crm.customer"}, {Code: "guessed-layout"}},
		Fingerprint: Fingerprint{Steps: "0123456789abcdef", Source: "89abcdef", Columns: map[string]string{"city": "01234567"}},
	}
	if got := must(ReadDecisions("testdata", "dw.customer")).Decisions; !reflect.DeepEqual(got, want) {
		t.Errorf("got  %+v\nwant %+v", got, want)
	}
}

func TestSavingChangesOnlyWhatWasDecided(t *testing.T) {
	before := textOf("testdata/dw.customer.yaml")
	for _, text := range []string{before, "\uFEFF" + strings.ReplaceAll(before, "\n", "\r\n")} {
		folder, path := folderWith(t, text)
		file := must(ReadDecisions(folder, "dw.customer"))
		next := file.Clone()
		next.Roles["note"] = Carried
		must(file.Save(next))
		if got, want := textOf(path), strings.Replace(strings.TrimPrefix(text, "\uFEFF"), "note: tracked", "note: carried", 1); got != want {
			t.Errorf("got\n%s\nwant\n%s", got, want)
		}
	}
}

func TestCommentsOutliveTheirEntries(t *testing.T) {
	folder, path := folderWith(t, textOf("testdata/dw.customer.yaml"))
	file := must(ReadDecisions(folder, "dw.customer"))
	file = must(file.Save(Decisions{}))
	must(file.Save(Decisions{Confirmed: true}))
	for _, comment := range []string{"# Version 1 of", "# Marketing asked", "# since March", "# Checked with the DBA."} {
		if strings.Count(textOf(path), comment) != 1 {
			t.Errorf("%q is not there once in\n%s", comment, textOf(path))
		}
	}
}

func TestANewFileHoldsOnlyDepartures(t *testing.T) {
	file := must(ReadDecisions(filepath.Join(t.TempDir(), "not-yet"), "dw.customer"))
	next := file.Clone()
	next.Roles["city"] = Carried
	next.Accept(Acceptance{Code: finding.GuessedColumn, Message: "a: b"})
	must(file.Save(next))
	want := "# " + heading + `

version: 1
target: dw.customer
roles:
  city: carried
accepted:
  - code: guessed-column
    message: 'a: b'
`
	if got := textOf(file.Path); got != want {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
}

func TestAFileWithAMistakeIsNeverOverwritten(t *testing.T) {
	for text, want := range map[string]string{
		"version: 1\nroles:\n  city: trakced\n":                       `:3: city cannot be "trakced"; did you mean "tracked"?`,
		"version: 1\ntarget: dw.other\n":                              `:2: these decisions are for dw.other`,
		"version: 1\nhive_table: a b\n":                               `:2: hive_table: the name "a b"`,
		"version: 1\nroles:\n  city: key\n  CITY: tracked\n":          `:4: "CITY" is already set on line 3`,
		"version: 1\nhistory:\n  start: run_day\n  start_column: a\n": `:3: history: start and start_column`,
		"version: 1\n<<<<<<< HEAD\nconfirmed: true\n":                 `:2: the file has a merge conflict`,
	} {
		folder, path := folderWith(t, text)
		file, err := ReadDecisions(folder, "dw.customer")
		if err == nil || !strings.Contains(err.Error(), path+want) {
			t.Errorf("%q: got %v, want %s", text, err, want)
		}
		if _, err := file.Save(Decisions{Confirmed: true}); err == nil || textOf(path) != text {
			t.Errorf("%q was overwritten", text)
		}
	}
}

func TestAFileUnderAnotherNameIsPointedOut(t *testing.T) {
	for name, isStray := range map[string]bool{
		"customer.yaml": true, "old.CUSTOMER.yaml": true, "dw.customer.yml": true, "dw.customer.yaml.txt": true,
		"dw.customer.yaml": false, "dw.supplier.yaml": false, "README.md": false,
	} {
		folder, path := folderWith(t, "version: 1\n")
		if err := os.Rename(path, filepath.Join(folder, name)); err != nil {
			t.Fatal(err)
		}
		if got := Strays([]string{path}); (len(got) == 1 && strings.HasSuffix(got[0], path)) != isStray {
			t.Errorf("%s: got %q", name, got)
		}
	}
}

func TestAnEditMadeMeanwhileIsNotLost(t *testing.T) {
	folder, path := folderWith(t, "version: 1\n")
	file := must(ReadDecisions(folder, "dw.customer"))
	const edited = "version: 1\ndeletes: close\n"
	if err := os.WriteFile(path, []byte(edited), 0o666); err != nil {
		t.Fatal(err)
	}
	if _, err := file.Save(Decisions{Confirmed: true}); err == nil || textOf(path) != edited {
		t.Errorf("got %v and %q", err, textOf(path))
	}
}

func TestWhatIsSavedIsReadBack(t *testing.T) {
	folder, _ := folderWith(t, textOf("testdata/dw.customer.yaml"))
	name := rapid.SampledFrom([]string{"city", "tier", "note", "no", "null", "1", "客户", "a: b", "#c"})
	proptest.Check(t, func(t *rapid.T) {
		next := Decisions{Confirmed: rapid.Bool().Draw(t, "confirmed"), Choices: Choices{
			Roles:      rapid.MapOf(name, rapid.SampledFrom(Roles())).Draw(t, "roles"),
			NullSafe:   rapid.SliceOf(name).Draw(t, "null safe"),
			Parameters: rapid.MapOf(name, rapid.SampledFrom([]string{"", "a", "A", "007", "~", "x\ny", " z"})).Draw(t, "parameters"),
		}}
		for _, message := range rapid.SliceOf(rapid.SampledFrom([]string{"a", "A", "b: 'c'"})).Draw(t, "accepted") {
			next.Accept(Acceptance{Code: finding.Unsupported, Message: message})
		}
		must(must(ReadDecisions(folder, "dw.customer")).Save(next))
		if got := must(ReadDecisions(folder, "dw.customer")); !got.Equal(next) {
			t.Fatalf("got %+v", got.Decisions)
		}
	})
}

func FuzzRead(f *testing.F) {
	f.Add(textOf("testdata/dw.customer.yaml"))
	f.Fuzz(func(t *testing.T, text string) {
		file := File{Path: "d.yaml", target: "dw.customer"}
		if err := file.decode([]byte(text)); err != nil && !strings.HasPrefix(err.Error(), "d.yaml:") {
			t.Errorf("the error names no file: %v", err)
		}
		Apply(customer(), file.Choices)
	})
}
