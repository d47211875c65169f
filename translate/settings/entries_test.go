package settings

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func TestAnEntryChangesOnlyItsOwnLines(t *testing.T) {
	harmless, removal := Entry{Routines, "log", "harmless"}, Entry{Routines, "log", ""}
	for _, c := range []struct {
		before string
		entry  Entry
		after  string
	}{
		{"\n\n# why\n", harmless, "\n\n# why\n\nroutines:\n  log: harmless\n"},
		{"\n#routines:\n#  a: truncates\n\n# end", harmless, "\nroutines:\n  log: harmless\n#  a: truncates\n\n# end\n"},
		{"\ntypes:\n#routines:\n  date: date\n", harmless, "\ntypes:\n#routines:\n  date: date\n\nroutines:\n  log: harmless\n"},
		{"\r\nroutines:   # ours\r\n    a:  truncates\r\n", harmless, "\r\nroutines:   # ours\r\n    log: harmless\r\n    a:  truncates\r\n"},
		{"\n\nroutines:\n  a:  truncates\n  LOG: sequence\n", harmless, "\n\nroutines:\n  a:  truncates\n  log: harmless\n"},
		{"\nroutines:\n  log: sequence\n\n# end\n", removal, "\nroutines:\n\n# end\n"},
		{"\n# ours\nroutines: {a: truncates}\n", harmless, "\n# ours\nroutines: {log: harmless, a: truncates}\n"},
		{"\nparameters:\n", Entry{Parameters, "pad", "0x20"}, "\nparameters:\n  pad: \"0x20\"\n"},
		{"\nencodings:\n- {match: \"*\", name: big5}\n", Entry{Encodings, "a.sql", "gbk"}, "\nencodings:\n- {match: a.sql, name: gbk}\n- {match: \"*\", name: big5}\n"},
	} {
		path := filepath.Join(t.TempDir(), DefaultFile)
		if err := os.WriteFile(path, []byte("version: 1"+c.before), 0o644); err != nil {
			t.Fatal(err)
		}
		edit, err := Put(path, c.entry)
		if err != nil || edit.Save() != nil {
			t.Fatalf("%q: %v", c.before, err)
		}
		if got, _ := os.ReadFile(path); string(got) != "version: 1"+c.after {
			t.Errorf("%q became %q", c.before, got)
		}
		if edit.Save() == nil {
			t.Errorf("%q: a file that had changed was overwritten", c.before)
		}
		if err := edit.Inverse().Save(); err != nil {
			t.Fatal(err)
		}
		if got, _ := os.ReadFile(path); string(got) != "version: 1"+c.before {
			t.Errorf("%q was restored as %q", c.before, got)
		}
	}
}

func TestTypedTextIsReadBackAsItWasTyped(t *testing.T) {
	for _, value := range []string{"a: b # c", "null", "'", "\"\\", "{1}", "- x", "客户", "two\nlines", strings.Repeat("long text ", 30)} {
		path, entry := filepath.Join(t.TempDir(), DefaultFile), Entry{Parameters, "p", value}
		for _, step := range []Entry{{Parameters, "p", value + "!"}, entry} {
			if edit, err := Put(path, step); err != nil || edit.Save() != nil {
				t.Fatalf("%q: %v", value, err)
			}
		}
		saved, err := ReadConfig(path)
		spelled, spelledErr := ParseConfig(path, []byte("version: 1\nparameters:\n  "+entry.Line()))
		if err != nil || spelledErr != nil || !slices.Equal(saved.Entries(), []Entry{entry}) || spelled.Parameters["p"] != value {
			t.Errorf("%q was saved as %v and spelled as %v: %v, %v", value, saved.Entries(), spelled.Parameters, err, spelledErr)
		}
	}
}

func TestAnAnswerThatIsNotValidIsRefused(t *testing.T) {
	t.Chdir(t.TempDir())
	for _, entry := range []Entry{
		{Oracle, "charset", "klingon"}, {Schemas, "", "nowhere"}, {Encodings, "a.sql", "morse"},
		{Routines, "f", "current_value"}, {Routines, "f('a')", "harmless"},
	} {
		if _, err := Put(DefaultFile, entry); err == nil {
			t.Errorf("%v was taken", entry)
		}
	}
}

func TestSchemasAreFoundFromTheConfigurationsFolder(t *testing.T) {
	t.Chdir(t.TempDir())
	if os.Mkdir("ddl", 0o755) != nil || os.Mkdir("etc", 0o755) != nil {
		t.Fatal("cannot make the folders")
	}
	if edit, err := Put("etc/a.yaml", Entry{Schemas, "", "ddl"}); err != nil || edit.Save() != nil {
		t.Fatal(err)
	}
	text, _ := os.ReadFile("etc/a.yaml")
	if config, err := ReadConfig("etc/a.yaml"); err != nil || !slices.Equal(config.Schemas, []string{"ddl"}) || !strings.Contains(string(text), "../ddl") {
		t.Errorf("%s is read as %v: %v", text, config.Schemas, err)
	}
}

func TestAMergeConflictIsCalledOne(t *testing.T) {
	var file File
	err := file.decode([]byte("version: 1\n<<<<<<< HEAD\nconfirmed: true\n=======\nform: steps\n>>>>>>> theirs\n"))
	if err == nil || !strings.Contains(err.Error(), ":2: the file has a merge conflict") {
		t.Error(err)
	}
}
