package input

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/simplifiedchinese"
	"golang.org/x/text/encoding/unicode"

	"scd2hive/translate/datastage/exporttest"
	"scd2hive/translate/datastage/graph"
	"scd2hive/translate/finding"
	"scd2hive/translate/output"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func inFolderWith(t *testing.T, files map[string]string) {
	t.Helper()
	t.Chdir(t.TempDir())
	for path, text := range files {
		check(t, output.WriteFile(path, []byte(text)))
	}
}

func TestFindListsEachFileOnce(t *testing.T) {
	inFolderWith(t, map[string]string{
		"in/a.sql": "", "in/sub/b.sql": "", "in/.git/c.sql": "", "in/._a.sql": "", "in/decisions/t.yaml": "", "in/out/mine.sql": "",
		"elsewhere/d.sql": "",
	})
	written, err := output.Lock(t.Context(), "in/out", nil)
	check(t, err)
	check(t, written.Overwrite(output.File{Path: "t/load.hql"}))
	check(t, written.Close())
	for link, target := range map[string]string{"in/sub/loop": "..", "in/0.sql": "a.sql", "in/more": "../elsewhere"} {
		if err := os.Symlink(target, link); err != nil {
			t.Skip("links cannot be made here:", err)
		}
	}
	want := []File{{Path: "in/a.sql"}, {Path: "in/more/d.sql"}, {Path: "in/out/mine.sql"}, {Path: "in/sub/b.sql", Named: true}}
	for _, paths := range [][]string{{"in", "in/sub/b.sql"}, {"./in/sub/b.sql", "in/sub", "in/", "in"}} {
		if got, err := Find(paths, []string{"in/decisions"}); err != nil || !slices.Equal(got, want) {
			t.Errorf("%v: got %v, %v", paths, got, err)
		}
	}
	if _, err := Find([]string{"in", "nowhere"}, nil); err == nil || err.Error() != "nowhere does not exist" {
		t.Errorf("got %v", err)
	}
}

func TestALinkToItselfIsAnUnreadableFile(t *testing.T) {
	inFolderWith(t, nil)
	if err := os.Symlink("self.sql", "self.sql"); err != nil {
		t.Skip("links cannot be made here:", err)
	}
	files, err := Find([]string{"."}, nil)
	if err != nil || len(files) != 1 || files[0].Read(nil).Failure == nil {
		t.Errorf("got %v, %v", files, err)
	}
}

func encoded(t *testing.T, enc encoding.Encoding, text string) string {
	t.Helper()
	result, err := enc.NewEncoder().String(text)
	check(t, err)
	return result
}

func TestFilesAreToldApart(t *testing.T) {
	const sql = "-- load\nINSERT\n  INTO t VALUES (1);"
	dsx := string(exporttest.DSX("CP1252", exporttest.Job("j", graph.Parallel)))
	for _, c := range []struct {
		File
		text    string
		kind    Kind
		failure string
	}{
		{File{Path: "A.SQL"}, "", Script, ""},
		{File{Path: "load"}, sql, Script, ""},
		{File{Path: "load.txt"}, encoded(t, unicode.UTF16(unicode.LittleEndian, unicode.UseBOM), "update t x set a = 1"), Script, ""},
		{File{Path: "LICENSE"}, "You may update and create copies.", NotAJob, ""},
		{File{Path: "notes.md"}, sql, NotAJob, ""},
		{File{Path: "notes.md", Named: true}, sql, Script, ""},
		{File{Path: "export.sql"}, dsx, Export, ""},
		{File{Path: "export.log"}, dsx, Export, ""},
		{File{Path: "empty.DSX"}, "", Export, "not a DataStage export"},
		{File{Path: "sheet.xlsx"}, "PK\x03\x04 cut short", NotAJob, ""},
		{File{Path: "job.dsx.gz"}, "\x1f\x8b\x00", NotAJob, ""},
		{File{Path: "job.dsx.gz", Named: true}, "\x1f\x8b\x00", NotAJob, "unpack it"},
		{File{Path: "program.exe"}, "\x00\x01" + sql, NotAJob, ""},
		{File{Path: "binary.sql"}, "\x01\x00", NotAJob, "zero byte"},
		{File{Path: "gbk.sql"}, encoded(t, simplifiedchinese.GBK, "\n\n-- 客户"), NotAJob, "gbk.sql:3 the text is not UTF-8; name its encoding, as in --encoding gbk"},
	} {
		inFolderWith(t, map[string]string{c.Path: c.text})
		content, failure := c.Read(nil), ""
		if content.Failure != nil {
			failure = content.Failure.Place.String() + " " + content.Failure.Message
		}
		if content.Kind != c.kind || !strings.Contains(failure, c.failure) || (failure == "") != (c.failure == "") {
			t.Errorf("%s: kind %d, failure %q", c.Path, content.Kind, failure)
		}
	}
}

func TestTextIsDecoded(t *testing.T) {
	text := strings.Repeat("-- 客户\n", 5000)
	for _, c := range []struct{ saved, flag encoding.Encoding }{
		{unicode.UTF8, nil},
		{unicode.UTF8BOM, nil},
		{unicode.UTF8BOM, simplifiedchinese.GBK},
		{unicode.UTF16(unicode.BigEndian, unicode.UseBOM), nil},
		{simplifiedchinese.GBK, simplifiedchinese.GBK},
	} {
		inFolderWith(t, map[string]string{"a.sql": encoded(t, c.saved, text)})
		if content := (File{Path: "a.sql"}).Read(c.flag); content.Text != text {
			t.Errorf("%v read as %v: %v", c.saved, c.flag, content.Failure)
		}
	}
}

func TestANamedEncodingNeverGarblesUTF8(t *testing.T) {
	for _, c := range []struct {
		text        string
		saved, flag encoding.Encoding
	}{
		{"'直营'", unicode.UTF8, simplifiedchinese.GBK},
		{"'café'", unicode.UTF8, charmap.Windows1252},
		{"'café'", charmap.Windows1252, charmap.Windows1252},
		{"'女'", simplifiedchinese.GBK, simplifiedchinese.GBK}, // also valid UTF-8, of another character
	} {
		got, err := decode([]byte(encoded(t, c.saved, c.text)), c.flag)
		if refused := err != nil && strings.Contains(err.Error(), "the text is UTF-8"); refused != (c.saved != c.flag) || !refused && got != c.text {
			t.Errorf("%s in %v, read as %v: got %s, %v", c.text, c.saved, c.flag, got, err)
		}
	}
}

func TestEveryLineEndBecomesLF(t *testing.T) {
	if text, err := decode([]byte("a\r\nb\rc\n"), nil); text != "a\nb\nc\n" {
		t.Errorf("got %q, %v", text, err)
	}
}

func TestAScriptPastTheLimitIsRefused(t *testing.T) {
	path := filepath.Join(t.TempDir(), "dump.sql")
	check(t, os.WriteFile(path, nil, 0o666))
	check(t, os.Truncate(path, MaxScriptSize+1))
	if failure := (File{Path: path}).Read(nil).Failure; failure == nil || failure.Code != finding.LimitExceeded {
		t.Errorf("got %v", failure)
	}
}

func TestEachKindOfLineEndBecomesALineFeed(t *testing.T) {
	for text, want := range map[string]string{"": "", "a": "a", "\r": "\n", "a\r\nb\rc\nd": "a\nb\nc\nd", "\r\r\n\n\r\nb\r": "\n\n\n\nb\n"} {
		if got := string(withLineFeeds([]byte(text))); got != want {
			t.Errorf("%q becomes %q", text, got)
		}
	}
}
