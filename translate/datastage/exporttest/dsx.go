package exporttest

import (
	"fmt"
	"strings"

	"golang.org/x/text/encoding/htmlindex"

	"scd2hive/translate/datastage/graph"
)

// codePages are the names in DSX headers that the encoding standard lacks.
var codePages = map[string]string{"CP932": "shift_jis", "CP936": "gbk", "CP949": "euc-kr", "CP950": "big5"}

// sections gives the DSX block and the XML element that hold each kind of record.
var sections = map[string][2]string{
	"ParameterSet": {"DSPARAMETERSETS", "ParameterSets"}, "MetaTable": {"DSTABLEDEFS", "TableDefinitions"}, "Routine": {"DSROUTINES", "Routines"},
}

// DSX writes objects as a DSX file with CRLF line ends, in a character set such as "CP1252", "CP936" or "UTF-8".
func DSX(charset string, objects ...graph.Object) []byte {
	var w dsxWriter
	w.block("HEADER", func() {
		w.fields(field{"CharacterSet", charset}, field{"ExportingTool", "IBM InfoSphere DataStage Export"}, field{"ToolVersion", "8"},
			field{"ServerName", Host}, field{"ToolInstanceID", "samples"}, field{"ServerVersion", serverVersion(objects)})
	})
	for _, object := range objects {
		job, isJob := object.(*graph.Job)
		if !isJob {
			r := objectRecord(object)
			w.block(sections[r.kind][0], func() { w.record(r) })
			continue
		}
		w.block(when(job.IsContainer, "DSSHAREDCONTAINER", "DSJOB"), func() {
			w.fields(field{"Identifier", job.Name}, field{"DateModified", "2024-01-15"}, field{"TimeModified", "09.30.00"})
			for _, r := range recordsOf(job).records {
				w.record(r)
			}
		})
	}
	enc, err := htmlindex.Get(or(codePages[charset], charset))
	if err != nil {
		panic(err)
	}
	text, err := enc.NewEncoder().String(strings.ReplaceAll(w.out.String(), "\n", "\r\n"))
	if err != nil {
		panic(err)
	}
	return []byte(text)
}

type dsxWriter struct {
	out    strings.Builder
	indent string
}

func (w *dsxWriter) block(kind string, body func()) {
	outer := w.indent
	w.out.WriteString(outer + "BEGIN " + kind + "\n")
	w.indent += "   "
	body()
	w.indent = outer
	w.out.WriteString(outer + "END " + kind + "\n")
}

func (w *dsxWriter) fields(fields ...field) {
	for _, f := range fields {
		text := escapeControls(strings.ReplaceAll(f.value, `\`, `\\`), `\(%X)`)
		if strings.Contains(text, "\n") {
			w.out.WriteString(w.indent + f.name + " =+=+=+=\n" + text + "\n=+=+=+=\n")
		} else {
			w.out.WriteString(w.indent + f.name + ` "` + strings.ReplaceAll(text, `"`, `\"`) + "\"\n")
		}
	}
}

func (w *dsxWriter) record(r *record) {
	w.block("DSRECORD", func() {
		w.fields(field{"Identifier", r.id}, field{"OLEType", "C" + r.kind}, field{"Readonly", "0"})
		w.fields(r.fields...)
		for _, c := range r.collections {
			w.fields(field{c.name, "C" + c.kind})
			for _, item := range c.items {
				w.block("DSSUBRECORD", func() { w.fields(item.fields...) })
			}
		}
	})
}

// escapeControls writes the code of each control character but LF in the given format.
func escapeControls(text, format string) string {
	var out strings.Builder
	for _, c := range text {
		if c < ' ' && c != '\n' {
			fmt.Fprintf(&out, format, c)
		} else {
			out.WriteRune(c)
		}
	}
	return out.String()
}
