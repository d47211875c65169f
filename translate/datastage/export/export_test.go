package export_test

import (
	"archive/zip"
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/simplifiedchinese"
	"golang.org/x/text/encoding/unicode"
	"pgregory.net/rapid"

	"scd2hive/hql/proptest"
	"scd2hive/translate/datastage/export"
	"scd2hive/translate/datastage/exporttest"
	"scd2hive/translate/datastage/graph"
)

func replace(file []byte, old, with string) []byte {
	return bytes.Replace(file, []byte(old), []byte(with), 1)
}

func TestEveryFormatGivesTheGraphThatWasWritten(t *testing.T) {
	for format, write := range writers {
		got, err := tryRead(write(everyKind()...), export.Options{})
		if diff := cmp.Diff(everyKind(), got, sameMeaning); err != nil || diff != "" {
			t.Errorf("%s: %v (-written +read)\n%s", format, err, diff)
		}
	}
}

func TestAnyTextSurvivesEveryFormat(t *testing.T) {
	pieces := rapid.SampledFrom([]string{`\`, `"`, "'", "\n", "\t", " ", "&#x1D;", "<Job ", "]]>", "END DSRECORD", "BEGIN DSJOB", "錦", "é", "|", `\V`, "=+="})
	proptest.Check(t, func(t *rapid.T) {
		value := "a" + strings.Join(rapid.SliceOfN(pieces, 0, 8).Draw(t, "pieces"), "") + "z"
		job := dimensionJob("load")
		job.Links[0].Read.Generated, job.Links[0].Read.Select, job.Links[0].Columns[0].Derivation = false, value, value
		for format, write := range writers {
			got, err := tryRead(write(job), export.Options{})
			if diff := cmp.Diff([]graph.Object{job}, got, sameMeaning); err != nil || diff != "" {
				t.Fatalf("%s: %v\n%s", format, err, diff)
			}
		}
	})
}

func TestFilesAsUsersSaveThem(t *testing.T) {
	job := dimensionJob("load")
	converted := replace(exporttest.DSX("UTF-8", job), `"UTF-8"`, `"CP936"`)
	utf16 := func(file []byte) []byte {
		encoded, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().Bytes(file)
		return encoded
	}
	for name, c := range map[string]struct {
		file []byte
		opts export.Options
	}{
		"LF":             {file: bytes.ReplaceAll(exporttest.DSX("CP936", job), []byte("\r\n"), []byte("\n"))},
		"banner":         {file: append([]byte("* Release 12\r\n\r\n"), exporttest.DSX("CP936", job)...)},
		"UTF-8 with BOM": {file: append([]byte("\xef\xbb\xbf"), converted...)},
		"UTF-16":         {file: utf16(converted)},
		"override":       {converted, export.Options{Encoding: unicode.UTF8}},
		"XML in UTF-16":  {file: utf16(exporttest.XML(job))},
		"XML with CRLF":  {file: bytes.ReplaceAll(exporttest.XML(job), []byte("\n"), []byte("\r\n"))},
		"XML comment":    {file: replace(exporttest.XML(job), "<Header", "<!-- <Job old> --><Header")},
	} {
		got, err := tryRead(c.file, c.opts)
		if diff := cmp.Diff([]graph.Object{job}, got, sameMeaning); err != nil || diff != "" {
			t.Errorf("%s: %v\n%s", name, err, diff)
		}
	}
}

func TestTextThatMayBeGarbledIsDoubted(t *testing.T) {
	gbk, western := simplifiedchinese.GBK, charmap.Windows1252
	for _, c := range []struct {
		text, header   string
		written, given encoding.Encoding
		doubted        bool
	}{
		{"北京", "CP936", gbk, nil, false},
		{"北京", "CP936", gbk, gbk, false},
		{"北京", "CP936", gbk, western, true},
		{"北京", "ENGLISH", gbk, gbk, true},
		{"北京", "CP936", unicode.UTF8, nil, true},
		{"北京", "CP936", unicode.UTF8, unicode.UTF8, false},
		{"女", "", gbk, gbk, false}, // also valid UTF-8, of another character
		{"café", "CP1252", western, nil, false},
		{"café", "ENGLISH", unicode.UTF8, nil, true},
	} {
		file, err := c.written.NewEncoder().String(fmt.Sprintf("BEGIN HEADER\nCharacterSet %q\nEND HEADER\n"+
			"BEGIN DSJOB\nIdentifier %q\nBEGIN DSRECORD\nIdentifier \"ROOT\"\nEND DSRECORD\nEND DSJOB\n", c.header, c.text))
		if err != nil {
			t.Fatal(err)
		}
		objects, err := tryRead([]byte(file), export.Options{Encoding: c.given})
		if job, ok := objects[0].(*graph.Job); err != nil || !ok || !c.doubted && job.Name != c.text || job.CharsetDoubt != "" != c.doubted {
			t.Errorf("%s in %v under header %s, given %v: got %+v, %v", c.text, c.written, c.header, c.given, objects[0], err)
		}
	}
}

func TestSpellingsOfOtherWriters(t *testing.T) {
	job := dimensionJob("load")
	file := exporttest.DSX("UTF-8", job)
	for old, with := range map[string]string{`StageType "CTransformerStage"`: `StageType "PxTransformer"`, `"continue"`: `"Continue"`, `LinkType "2"`: "", "ColScale": "Scale"} {
		got, err := tryRead(replace(file, old, with), export.Options{})
		if diff := cmp.Diff([]graph.Object{job}, got, sameMeaning); err != nil || diff != "" || !bytes.Contains(file, []byte(old)) {
			t.Errorf("%s: %v\n%s", with, err, diff)
		}
	}
}

func TestAStepIsToldByItsRecord(t *testing.T) {
	job := read(t, []byte(`BEGIN DSJOB
BEGIN DSRECORD
 Identifier "ROOT"
 JobType "2"
END DSRECORD
BEGIN DSRECORD
 OLEType "CJSJobActivity"
 Jobname "load"
END DSRECORD
END DSJOB`)).Jobs[0]
	if len(job.Stages) != 1 || job.Stages[0].Type != graph.JobActivity || job.Stages[0].Activity.Job != "load" {
		t.Errorf("got %+v", job.Stages)
	}
}

func TestWrongCharacterSetNamesTheFlag(t *testing.T) {
	for _, name := range []string{`"UTF-8"`, `"KLINGON"`} {
		damaged := read(t, replace(exporttest.DSX("CP936", dimensionJob("load")), `"CP936"`, name)).Damaged
		if len(damaged) != 1 || !strings.Contains(damaged[0].Reason, "--encoding") {
			t.Errorf("%s: got %v", name, damaged)
		}
	}
}

func TestVersion75NamesOnlyThePartnerStage(t *testing.T) {
	job := read(t, []byte(`BEGIN HEADER
 ServerVersion "7.5.1.A"
END HEADER
BEGIN DSEXECJOB
 Code =+=+=+=
END DSEXECJOB
=+=+=+=
END DSEXECJOB
BEGIN DSJOB
 Identifier "old"
 BEGIN DSRECORD
  Identifier "ROOT"
  JobType "3"
 END DSRECORD
`+dsxRecord("S1", "Name", "A", "StageType", "PxCopy", "OutputPins", "P1")+dsxRecord("P1", "Name", `l\(E9)`, "Partner", "S2")+
		dsxRecord("S2", "Name", "B", "StageType", "PxPeek", "InputPins", "P2")+dsxRecord("P2", "Name", `l\(E9)`, "Partner", "S1")+"END DSJOB\n")).Jobs[0]
	if link := job.Links[0]; link.Name != "lé" || link.From.Name != "A" || link.To.Name != "B" || !job.LegacyNulls || job.Pos.Line != 9 || link.From.Pos.Line != 15 {
		t.Errorf("got job %+v with link %+v", job, link)
	}
}

func dsxRecord(id string, pairs ...string) string {
	record := "BEGIN DSRECORD\nIdentifier \"" + id + "\"\n"
	for pair := range slices.Chunk(pairs, 2) {
		record += pair[0] + ` "` + pair[1] + "\"\n"
	}
	return record + "END DSRECORD\n"
}

// Losing any one line of a job may damage that job, but no other, and never makes it vanish.
func TestDamageStaysWithinItsJob(t *testing.T) {
	for format, marks := range map[string][2]string{"dsx": {"BEGIN DSJOB", "END DSJOB"}, "xml": {"<Job ", "</Job>"}} {
		lines := slices.Collect(bytes.Lines(writers[format](dimensionJob("middle"), sequenceJob())))
		find := func(mark string) int {
			return slices.IndexFunc(lines, func(line []byte) bool { return bytes.Contains(line, []byte(mark)) })
		}
		damages := 0
		for i, last := find(marks[0]), find(marks[1]); i <= last; i++ {
			p := read(t, bytes.Join(slices.Delete(slices.Clone(lines), i, i+1), nil))
			if len(p.Jobs)+len(p.Damaged) != 2 || len(p.Jobs) == 0 || p.Jobs[len(p.Jobs)-1].Name != "nightly" {
				t.Fatalf("%s without line %d: %d jobs, damage %v", format, i+1, len(p.Jobs), p.Damaged)
			}
			for _, d := range p.Damaged {
				if damages++; d.Pos.Line < find(marks[0]) || d.Pos.Line > last+1 {
					t.Fatalf("%s without line %d: %v is outside the job", format, i+1, d)
				}
			}
		}
		if damages == 0 {
			t.Errorf("%s: no damage was noticed", format)
		}
	}
}

func TestTruncatedFilesAreNoticed(t *testing.T) {
	for format, write := range writers {
		file := write(serverJob(), dimensionJob("load"))
		objects, err := tryRead(file[:len(file)*3/4], export.Options{})
		if err == nil {
			err, _ = objects[len(objects)-1].(error)
		}
		if err == nil {
			t.Errorf("%s: got %v and no error", format, objects)
		}
	}
}

func archive(members ...string) []byte {
	var out bytes.Buffer
	w := zip.NewWriter(&out)
	for member := range slices.Chunk(members, 2) {
		content, _ := w.Create(member[0])
		_, _ = content.Write([]byte(member[1]))
	}
	_ = w.Close()
	return out.Bytes()
}

const packedLink = `<?xml version="1.1"?><ds:DSJobDefSDO name="packed" dSJobType="3">
<contains_JobObject name="A" internalID="S1" stageType="PxCopy" outputPins="P1"><has_OutputPin xmi:id="1" internalID="P1" partner="S2|P2"/></contains_JobObject>
<contains_JobObject name="B" internalID="S2" stageType="PxPeek" inputPins="P2"><has_InputPin xmi:id="2" internalID="P2"/></contains_JobObject>
<contains_JobObject xsi:type="ds:DSLinkSDO" name="l" from_OutputPin="1" to_InputPin="2" dSFlowVarNames="&#x1D;ID&#x1D;CITY&#x1D;"
 dSFlowVarSourceColumnIDs="&#x1D;;s.ID;&#x1D;&#x1D;"
 dSFlowVarProps="&#x1D;&#x1E;o=DECIMAL&#x1E;x=12&#x1E;f=2&#x1E;K=true&#x1E;&#x1D;&#x1E;o=VARCHAR&#x1E;x=40&#x1E;i=true&#x1E;>e=s.A = 1&#x1E;&#x1D;"/>
</ds:DSJobDefSDO>`

func TestISXPackedColumnsBesideADamagedMember(t *testing.T) {
	p := read(t, archive("META-INF/IS-MANIFEST.MF", "", "host/p/broken.pjb", "<a>\n<b></a>", "host/p/packed.pjb", packedLink))
	want := []graph.Column{{Name: "ID", Type: amount, Key: true, Derivation: "s.ID"}, {Name: "CITY", Type: text, Nullable: true, Derivation: "s.A = 1"}}
	if diff := cmp.Diff(want, p.Jobs[0].Links[0].Columns); diff != "" {
		t.Error(diff)
	}
	if d := p.Damaged[0]; d.Name != "broken" || d.Pos.String() != "sample!p/broken.pjb:2" {
		t.Errorf("got %+v", d)
	}
}

func TestOtherFilesAreNoExports(t *testing.T) {
	for _, file := range [][]byte{nil, []byte("BEGIN\n  NULL;\nEND;"), []byte("\x00\xff\x01"), []byte(`{"a": "pipelines"}`), archive("sheet.xml", "<a/>")} {
		if _, err := tryRead(file, export.Options{}); !errors.Is(err, export.ErrNotExport) {
			t.Errorf("%q: got %v", file, err)
		}
	}
}

func TestLimitsAreNamed(t *testing.T) {
	claiming := func(members int, size uint64) []byte {
		var out bytes.Buffer
		w := zip.NewWriter(&out)
		_, _ = w.Create("IS-MANIFEST.MF")
		for range members {
			_, _ = w.CreateRaw(&zip.FileHeader{Name: "a.pjb", UncompressedSize64: size})
		}
		_ = w.Close()
		return out.Bytes()
	}
	for i, c := range []struct {
		file []byte
		want string
	}{
		{claiming(export.MaxMembers, 0), "limit of 200000"},
		{claiming(2, export.MaxUnpackedSize), "limit of 16 GiB"},
		{claiming(1, export.MaxObjectSize+1), "limit of 128 MiB"},
		{[]byte("BEGIN DSJOB\n" + strings.Repeat("BEGIN DSRECORD\n", 100) + "END DSJOB\n"), "limit of 64 levels"},
		{[]byte("<DSExport><Job >" + strings.Repeat("<Record>", 100) + "</Job></DSExport>"), "limit of 64 levels"},
		{[]byte(`{"pipelines":[{"nodes":[{"parameters":` + strings.Repeat("[", 100) + strings.Repeat("]", 100) + "}]}]}"), "limit of 64 levels"},
	} {
		if got := fmt.Sprint(tryRead(c.file, export.Options{})); !strings.Contains(got, c.want) {
			t.Errorf("case %d: got %s, want %s", i, got, c.want)
		}
	}
}
