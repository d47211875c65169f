package export

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strings"

	"golang.org/x/text/transform"

	"scd2hive/translate/datastage/graph"
)

// xmlSections gives the builder for each record of a top-level element that is a list of objects.
var xmlSections = map[string]func(graph.Position, *record) graph.Object{
	"ParameterSets":    buildParameterSet,
	"TableDefinitions": buildTable,
	"Routines":         buildRoutine,
}

var declaredEncoding = regexp.MustCompile(`<\?xml[^>]*\sencoding\s*=\s*["']([^"']*)`)

// xmlReader cuts an XML export into its top-level objects by their tags, and parses each alone.
// A parser of the whole file could not go on after a damaged job.
type xmlReader struct {
	pos     graph.Position
	add     func(graph.Object)
	version string

	line     int
	section  string // the list of objects that the reader is in
	finished bool   // the end of the root was seen

	open      string // the tag of the object being collected
	openLine  int
	collected []byte
}

func readXML(pos graph.Position, src io.Reader, head []byte, add func(graph.Object)) error {
	if hasBOM(head) {
		src = transform.NewReader(src, withoutBOM())
	} else if match := declaredEncoding.FindSubmatch(head); match != nil && !bytes.HasPrefix(bytes.ToUpper(match[1]), []byte("UTF")) {
		declared := encodingNamed(string(match[1]))
		if declared == nil {
			return fmt.Errorf("the XML declares the unknown encoding %q", match[1])
		}
		src = declared.NewDecoder().Reader(src)
	}
	x := &xmlReader{pos: pos, add: add, line: 1}
	scanner := bufio.NewScanner(fullReader{src})
	scanner.Buffer(make([]byte, 64<<10), MaxObjectSize)
	scanner.Split(splitAtTags)
	for scanner.Scan() && len(x.collected) <= MaxObjectSize {
		x.take(scanner.Bytes())
		x.line += bytes.Count(scanner.Bytes(), []byte("\n"))
	}
	switch err := scanner.Err(); {
	case errors.Is(err, bufio.ErrTooLong) || len(x.collected) > MaxObjectSize:
		return fmt.Errorf("the element at line %d is %w", x.line, errTooLarge)
	case err != nil:
		return err
	case x.open != "" && !bytes.Contains(x.collected, []byte("</DSExport>")):
		e, _ := parseXML(x.collected, x.openLine)
		add(faultf(x.line, "the file ends in the middle of an object: the export is cut short").damage(e.attr("Identifier"), pos))
	case x.open != "":
		x.flush()
	case !x.finished:
		add(faultf(x.line, "the file ends before </DSExport>: the export is cut short").damage("", pos))
	}
	return nil
}

// splitAtTags yields each tag, comment or CDATA section together with the text that follows it.
func splitAtTags(data []byte, atEOF bool) (int, []byte, error) {
	if len(data) == 0 {
		return 0, nil, nil
	}
	from := 1
	if bytes.HasPrefix(data, []byte("<![CDATA[")) {
		from = bytes.Index(data, []byte("]]>"))
	} else if bytes.HasPrefix(data, []byte("<!--")) {
		from = bytes.Index(data, []byte("-->"))
	}
	if from > 0 {
		if i := bytes.IndexByte(data[from:], '<'); i >= 0 {
			return from + i, data[:from+i], nil
		}
	}
	if atEOF {
		return len(data), data, nil
	}
	return 0, nil, nil
}

func (x *xmlReader) take(piece []byte) {
	var tag []byte
	if end := bytes.IndexAny(piece, " \t\r\n>"); end > 0 && piece[0] == '<' {
		tag = piece[1:end]
	}
	startsJob := string(tag) == "Job" || string(tag) == "SharedContainer"
	if startsJob && x.open != "" {
		x.flush()
	}
	if x.open == "" && !x.enter(string(tag), startsJob) {
		return
	}
	x.collected = append(x.collected, piece...)
	isEmpty := string(tag) == x.open && bytes.HasSuffix(bytes.TrimSpace(piece), []byte("/>"))
	if isEmpty || len(tag) > 0 && tag[0] == '/' && string(tag[1:]) == x.open {
		x.flush()
	}
}

// enter notes a tag between objects, and reports whether it starts one.
func (x *xmlReader) enter(tag string, startsJob bool) bool {
	switch {
	case startsJob || tag == "Header" || tag == "Record" && xmlSections[x.section] != nil:
		x.open, x.openLine = tag, x.line
		return true
	case xmlSections[tag] != nil:
		x.section = tag
	case tag == "/"+x.section:
		x.section = ""
	case tag == "/Job":
		x.add(faultf(x.line, "a job ends here whose opening tag is missing").damage("", x.pos))
	case tag == "/DSExport":
		x.finished = true
	}
	return false
}

func (x *xmlReader) flush() {
	e, problem := parseXML(x.collected, x.openLine)
	switch {
	case problem != nil:
		x.add(problem.damage(e.attr("Identifier"), x.pos))
	case x.open == "Header":
		x.version = e.attr("ServerVersion")
	case x.open == "Record":
		x.add(xmlSections[x.section](x.pos, xmlRecord(e)))
	default:
		x.add(buildJob(x.pos, xmlRecord(e), x.open == "SharedContainer", x.version))
	}
	x.open, x.collected = "", x.collected[:0]
}

func xmlRecord(e *element) *record {
	r := newRecord(e.line, "Identifier", e.attr("Identifier"))
	if kind := e.attr("Type"); kind != "" {
		r.set("OLEType", "C"+kind)
	}
	for _, child := range e.children {
		switch child.name {
		case "Property":
			// Blanks that belong to a value are escaped; others come from indenting the file.
			r.set(child.attr("Name"), unescapeControls(strings.TrimSpace(string(child.text))))
		case "Record":
			r.add("", xmlRecord(child))
		case "Collection":
			for _, item := range child.children {
				r.add(child.attr("Name"), xmlRecord(item))
			}
		}
	}
	return r
}
