package exporttest

import (
	"bytes"
	"fmt"
	"html"
	"strings"

	"scd2hive/translate/datastage/graph"
)

// XML writes objects as an XML export in UTF-8.
func XML(objects ...graph.Object) []byte {
	var out bytes.Buffer
	out.WriteString("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<DSExport>\n")
	fmt.Fprintf(&out, "   <Header CharacterSet=\"CP1252\" ExportingTool=\"IBM InfoSphere DataStage Export\" ServerName=%q ServerVersion=%q/>\n", Host, serverVersion(objects))
	for _, object := range objects {
		var tag, attributes string
		var records []*record
		if job, isJob := object.(*graph.Job); isJob {
			tag, records = when(job.IsContainer, "SharedContainer", "Job"), recordsOf(job).records
			attributes = ` Identifier="` + html.EscapeString(job.Name) + `" DateModified="2024-01-15" TimeModified="09.30.00"`
		} else {
			records = []*record{objectRecord(object)}
			tag = sections[records[0].kind][1]
		}
		fmt.Fprintf(&out, "   <%s%s>\n", tag, attributes)
		for _, r := range records {
			writeXMLRecord(&out, r)
		}
		fmt.Fprintf(&out, "   </%s>\n", tag)
	}
	out.WriteString("</DSExport>\n")
	return out.Bytes()
}

func writeXMLRecord(out *bytes.Buffer, r *record) {
	fmt.Fprintf(out, "      <Record Identifier=\"%s\" Type=%q Readonly=\"0\">\n", html.EscapeString(r.id), r.kind)
	writeXMLFields(out, 9, r.fields)
	for _, c := range r.collections {
		fmt.Fprintf(out, "         <Collection Name=%q Type=%q>\n", c.name, c.kind)
		for _, item := range c.items {
			out.WriteString("            <SubRecord>\n")
			writeXMLFields(out, 15, item.fields)
			out.WriteString("            </SubRecord>\n")
		}
		out.WriteString("         </Collection>\n")
	}
	out.WriteString("      </Record>\n")
}

func writeXMLFields(out *bytes.Buffer, indent int, fields []field) {
	for _, f := range fields {
		text := when(f.value == " ", `\(20)`, html.EscapeString(escapeControls(f.value, `\(%X)`)))
		fmt.Fprintf(out, "%*s<Property Name=%q%s>%s</Property>\n", indent, "", f.name, when(strings.Contains(text, "\n"), ` PreFormatted="1"`, ""), text)
	}
}
