package export_test

import (
	"bytes"
	"io"
	"os/exec"
	"slices"
	"testing"

	"scd2hive/translate/datastage/export"
	"scd2hive/translate/datastage/exporttest"
	"scd2hive/translate/datastage/graph"
)

// fuzz checks that whatever is read as a job hangs together.
func fuzz(f *testing.F, seeds ...[]byte) {
	for _, seed := range seeds {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, file []byte) {
		objects, _ := tryRead(file, export.Options{})
		var project graph.Project
		for _, object := range objects {
			project.Add(object)
		}
		project.WithholdLogins()
		for _, job := range project.Jobs {
			for _, link := range job.Links {
				if link.From != nil && !slices.Contains(link.From.Outputs, link) || link.To != nil && !slices.Contains(link.To.Inputs, link) {
					t.Fatalf("link %s is unknown to its stages", link.Name)
				}
			}
		}
	})
}

func seeds(format string) [][]byte {
	var files [][]byte
	for _, object := range everyKind() {
		files = append(files, writers[format](object))
	}
	return files
}

func FuzzDSX(f *testing.F) { fuzz(f, seeds("dsx")...) }
func FuzzXML(f *testing.F) { fuzz(f, seeds("xml")...) }
func FuzzArchive(f *testing.F) {
	fuzz(f, append(seeds("isx"), archive("data_intg_flow/a.json", flow))...)
}
func FuzzISXMember(f *testing.F) { fuzz(f, []byte(packedLink)) }
func FuzzCloudPak(f *testing.F)  { fuzz(f, []byte(flow)) }

// BenchmarkDSX reads 64 MiB of job designs with no compiled sections, the reader's slowest kind of input.
func BenchmarkDSX(b *testing.B) {
	one := exporttest.DSX("CP936", dimensionJob("load"))
	file := bytes.Repeat(one, 64<<20/len(one))
	b.Run("read", func(b *testing.B) {
		b.SetBytes(int64(len(file)))
		b.ReportAllocs()
		for b.Loop() {
			if err := export.Read("sample", bytes.NewReader(file), int64(len(file)), export.Options{}, func(graph.Object) {}); err != nil {
				b.Fatal(err)
			}
		}
	})
	b.Run("gzip-1", func(b *testing.B) {
		b.SetBytes(int64(len(file)))
		for b.Loop() {
			gzip := exec.Command("gzip", "-1")
			gzip.Stdin, gzip.Stdout = bytes.NewReader(file), io.Discard
			if err := gzip.Run(); err != nil {
				b.Skip(err)
			}
		}
	})
}
