package output

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/cases"
	"golang.org/x/text/unicode/norm"
	"pgregory.net/rapid"

	"scd2hive/hql/proptest"
)

func TestOrdinaryNamesStay(t *testing.T) {
	for _, name := range []string{"dw.dim_customer", "客户", "t$1", "café"} {
		if got := SafeName(name); got != name {
			t.Errorf("%q became %q", name, got)
		}
	}
}

func TestNamesNeverEscapeOrCollide(t *testing.T) {
	pieces := []string{"a", "A", ".", "..", "/", `\`, "_", " ", ":", "nul", "é", "e\u0301", "K", "k", "ß", "ss", "ﬁ", "fi", "\x00", "report.json", strings.Repeat("客", 60)}
	name := rapid.Map(rapid.SliceOfN(rapid.SampledFrom(pieces), 0, 3), func(parts []string) string { return strings.Join(parts, "") })
	proptest.Check(t, func(t *rapid.T) {
		taken := map[string]string{ReportJSON: "the report"}
		for _, name := range rapid.SliceOfNDistinct(name, 50, 50, rapid.ID).Draw(t, "names") {
			safe := SafeName(name)
			stem, _, _ := strings.Cut(safe, ".")
			if stem == "" || stem == "nul" || strings.ContainsAny(safe, `/\: `+"\x00") || strings.HasSuffix(safe, ".") || len(safe) > 200 {
				t.Fatalf("%q became %q", name, safe)
			}
			onDisk := cases.Fold().String(norm.NFD.String(safe))
			if other, collides := taken[onDisk]; collides {
				t.Fatalf("%q collides with %q", name, other)
			}
			taken[onDisk] = name
		}
	})
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// earlierRun writes the files, lets a person change some, and opens the folder again.
func earlierRun(t *testing.T, written []File, edits map[string]string) *Folder {
	t.Helper()
	dir := t.TempDir()
	folder := locked(t, dir)
	for _, file := range written {
		must(folder.Write(file))
	}
	if err := folder.Close(); err != nil {
		t.Fatal(err)
	}
	for path, text := range edits {
		if err := WriteFile(folder.Path(path), []byte(text)); err != nil {
			t.Fatal(err)
		}
	}
	folder = locked(t, dir)
	t.Cleanup(func() { _ = folder.Close() })
	return folder
}

func locked(t *testing.T, dir string) *Folder {
	t.Helper()
	return must(Lock(t.Context(), dir, func() { t.Fatal("the folder is locked") }))
}

func TestWhatAKilledRunWroteIsStillOurs(t *testing.T) {
	killed := earlierRun(t, []File{{"a/x", "first"}, {"a/y", "first"}}, map[string]string{"a/.scd2hive-HALF.tmp": "sec"})
	must(killed.Write(File{"a/x", "second"}))
	must(killed.Write(File{"b/x", "second"}))
	// It dies between announcing a file and replacing it, and the system closes what it had open.
	if err := errors.Join(killed.announce("a/y", digestOf([]byte("second"))), killed.journal.Close(), killed.lock.Unlock()); err != nil {
		t.Fatal(err)
	}
	if state, _, _ := must(Open(killed.dir)).Compare(File{"a/x", "third"}); state != Outdated {
		t.Errorf("a reader takes a/x for %d", state)
	}
	folder := locked(t, killed.dir)
	defer folder.Close()
	for _, path := range []string{"a/x", "a/y", "b/x"} {
		if state := must(folder.Write(File{path, "third"})); state != Outdated {
			t.Errorf("%s: state %d", path, state)
		}
	}
	if entries := must(os.ReadDir(folder.Path("a"))); len(entries) != 2 {
		t.Errorf("left %v", entries)
	}
}

func TestASecondRunWaitsAndSeesWhatTheFirstWrote(t *testing.T) {
	dir := t.TempDir()
	first := locked(t, dir)
	second := must(Lock(t.Context(), dir, func() {
		must(first.Write(File{"a/x", "first"}))
		if err := first.Close(); err != nil {
			t.Error(err)
		}
	}))
	defer second.Close()
	if state := must(second.Write(File{"a/x", "second"})); state != Outdated {
		t.Errorf("state %d", state)
	}
}

func TestOnlyOurOwnFilesAreReplaced(t *testing.T) {
	folder := earlierRun(t,
		[]File{{"a/same", "new"}, {"a/old", "old"}, {"a/edited", "old"}, {"a/checked-out", "old\n"}},
		map[string]string{"a/edited": "mine", "a/foreign": "mine", "a/checked-out": "old\r\n"})
	for path, want := range map[string]State{
		"a/same": Current, "a/old": Outdated, "a/checked-out": Outdated, "b/absent": Absent, "a/edited": Edited, "a/foreign": Edited,
	} {
		state := must(folder.Write(File{path, "new"}))
		if text := string(must(os.ReadFile(folder.Path(path)))); state != want || (text == "mine") != (want == Edited) {
			t.Errorf("%s: state %d, and it holds %q", path, state, text)
		}
	}
}

func TestOnlyOurOwnStaleFilesAreRemoved(t *testing.T) {
	folder := earlierRun(t, []File{{"a/x", "1"}, {"b/x", "1"}, {"c/x", "1"}, {"d/x", "1"}}, map[string]string{"b/x": "mine", "c/notes": "mine"})
	removed, edited, err := folder.RemoveStale(func(path string) bool { return path != "d/x" })
	if err != nil || !slices.Equal(removed, []string{"a/x", "c/x"}) || !slices.Equal(edited, []string{"b/x"}) {
		t.Errorf("removed %v, left %v, %v", removed, edited, err)
	}
	for path, want := range map[string]bool{"a": false, "b/x": true, "c/notes": true, "d/x": true} {
		if _, err := os.Stat(folder.Path(path)); (err == nil) != want {
			t.Errorf("%s: %v", path, err)
		}
	}
}

func TestAManifestCannotNameFilesOutsideItsFolder(t *testing.T) {
	folder := earlierRun(t, nil, map[string]string{Manifest: digestOf(nil) + "  ../outside\n"})
	if folder.Holds("../outside") {
		t.Error("the folder claims a file outside it")
	}
}

func TestAFailedWriteLeavesNothingBehind(t *testing.T) {
	dir := t.TempDir()
	if err := os.MkdirAll(filepath.Join(dir, "taken", "by"), 0o777); err != nil {
		t.Fatal(err)
	}
	if err := WriteFile(filepath.Join(dir, "taken"), []byte("x")); err == nil || len(must(os.ReadDir(dir))) != 1 {
		t.Errorf("got %v and %v", err, must(os.ReadDir(dir)))
	}
}

func TestASavedFileKeepsItsLinkAndPermissions(t *testing.T) {
	dir := t.TempDir()
	target, link := filepath.Join(dir, "target"), filepath.Join(dir, "link")
	if err := errors.Join(os.WriteFile(target, nil, 0o600), os.Symlink(target, link)); err != nil {
		t.Skip(err)
	}
	before := must(os.Stat(target)).Mode()
	if err := Save(link, []byte("new")); err != nil {
		t.Fatal(err)
	}
	if text, mode := must(os.ReadFile(target)), must(os.Stat(target)).Mode(); string(text) != "new" || mode != before {
		t.Errorf("the file behind the link holds %q, with mode %v", text, mode)
	}
}
