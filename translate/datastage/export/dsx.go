package export

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"golang.org/x/text/encoding"
	"golang.org/x/text/transform"

	"scd2hive/translate/datastage/graph"
)

const longTextMark = "=+=+=+="

// maxMarkLength is more than any line takes that begins or ends a block.
const maxMarkLength = 40

// innerBlocks are the DSX blocks that occur only inside others.
var innerBlocks = nameSet("DSRECORD DSSUBRECORD DSBPBINARY DSBPSOURCE DSSCRIPT DSUBINARY")

// dsxSections gives the builder for each record of a top-level block that is a list of objects.
var dsxSections = map[string]func(graph.Position, *record) graph.Object{
	"DSPARAMETERSETS": buildParameterSet,
	"DSTABLEDEFS":     buildTable,
	"DSROUTINES":      buildRoutine,
}

// dsxReader splits lines before it decodes them, and decodes only the values it keeps. That is
// sound for every code page: none uses a line end, blank or quote as part of another character.
type dsxReader struct {
	pos     graph.Position
	add     func(graph.Object)
	version string

	charset charset
	hasBOM  bool // and so has been decoded already

	scanner *bufio.Scanner
	line    int
	last    []byte   // the start of the last line that is not indented
	unread  [][]byte // lines to be read again
	fields  []field  // of the records being read, innermost last
	text    []byte   // of the long value being read

	// The finished records of a section lie in storage that the next section uses again.
	doneRecords []record
	doneFields  []field
}

func readDSX(pos graph.Position, src io.Reader, head []byte, given encoding.Encoding, add func(graph.Object)) error {
	d := &dsxReader{pos: pos, add: add, charset: charset{named: encodingNamed("")}, hasBOM: hasBOM(head)}
	if d.hasBOM {
		src = transform.NewReader(src, withoutBOM())
	} else {
		d.charset.given = given
	}
	d.scanner = bufio.NewScanner(fullReader{src})
	d.scanner.Buffer(make([]byte, 64<<10), MaxObjectSize)
	d.readBlocks()
	if err := d.scanner.Err(); errors.Is(err, bufio.ErrTooLong) {
		return fmt.Errorf("line %d is %w", d.line+1, errTooLarge)
	}
	return d.scanner.Err()
}

// fullReader fills each buffer. A Scanner searches a long line anew after every short read.
type fullReader struct{ io.Reader }

func (f fullReader) Read(p []byte) (int, error) {
	n, err := io.ReadFull(f.Reader, p)
	if errors.Is(err, io.ErrUnexpectedEOF) {
		err = io.EOF
	}
	return n, err
}

// next returns a line that is valid until the following call.
func (d *dsxReader) next() ([]byte, bool) {
	if len(d.unread) > 0 {
		line := d.unread[0]
		d.unread = d.unread[1:]
		d.line++
		return line, true
	}
	if !d.scanner.Scan() {
		return nil, false
	}
	d.line++
	line := d.scanner.Bytes()
	if len(line) > 0 && line[0] != ' ' {
		d.last = append(d.last[:0], bytes.TrimSpace(line[:min(len(line), maxMarkLength)])...)
	}
	return line, true
}

func (d *dsxReader) back(line []byte) {
	d.unread = slices.Insert(d.unread, 0, bytes.Clone(line))
	d.line--
}

// split parts a line into its first word and the rest.
func split(line []byte) (word, rest []byte) {
	for len(line) > 0 && (line[0] == ' ' || line[0] == '\t') {
		line = line[1:]
	}
	for n := len(line); n > 0 && (line[n-1] == ' ' || line[n-1] == '\t' || line[n-1] == '\r'); n-- {
		line = line[:n-1]
	}
	if i := bytes.IndexByte(line, ' '); i >= 0 {
		return line[:i], line[i+1:]
	}
	return line, nil
}

// startsSection tells BEGIN DSJOB and its like from inner blocks, and from PL/SQL.
func startsSection(word, rest []byte) bool {
	return string(word) == "BEGIN" && innerBlocks[string(rest)] == "" && (string(rest) == "HEADER" || bytes.HasPrefix(rest, []byte("DS")))
}

func (d *dsxReader) readBlocks() {
	// damage is that of the block whose remains are being passed over. A block that the file ends in is cut short,
	// whatever its last line looks like.
	var damage *graph.Damage
	var kind string
	closed := true
	report := func() {
		if damage != nil {
			d.add(damage)
		}
		damage, closed = nil, true
	}
	for line, ok := d.next(); ok; line, ok = d.next() {
		word, rest := split(line)
		switch {
		case startsSection(word, rest):
			report()
			kind = string(rest)
			if name, problem := d.section(kind); problem != nil {
				damage, closed = problem.damage(name, d.pos), d.endsWith("END "+kind)
			}
		case damage != nil:
			closed = closed || string(word) == "END" && string(rest) == kind
		case string(word) == "BEGIN" && string(rest) == "DSRECORD":
			damage = faultf(d.line, "a record outside any job: the line that begins its job is missing").damage("", d.pos)
		}
	}
	if damage == nil && len(d.last) > 0 && strings.HasPrefix("BEGIN DS", string(d.last)) {
		damage, closed = &graph.Damage{Pos: d.pos}, false
	}
	if !closed {
		damage.Pos.Line, damage.Reason = d.line, "the file ends in the middle of an object: the export is cut short"
	}
	report()
}

func (d *dsxReader) endsWith(line string) bool { return string(d.last) == line }

// section reads one top-level block, and returns the name of what it was reading if it fails.
func (d *dsxReader) section(kind string) (string, *fault) {
	build, isList := dsxSections[kind]
	if !isList && kind != "HEADER" && kind != "DSJOB" && kind != "DSSHAREDCONTAINER" {
		return "", d.skip(kind)
	}
	d.doneRecords, d.doneFields, d.charset.doubt = d.doneRecords[:0], d.doneFields[:0], ""
	block, problem := d.block(kind, "", 0)
	switch {
	case isList:
		for _, item := range block.items {
			d.add(build(d.pos, item))
		}
	case problem != nil:
	case kind == "HEADER":
		d.version = block.get("ServerVersion")
		if !d.hasBOM {
			d.charset.setHeader(block.get("CharacterSet"))
		}
	default:
		object := buildJob(d.pos, block, kind == "DSSHAREDCONTAINER", d.version)
		if job, ok := object.(*graph.Job); ok {
			job.CharsetDoubt = d.charset.doubt
		}
		d.add(object)
	}
	return block.get("Identifier"), problem
}

// skip passes over a block without keeping any of it.
func (d *dsxReader) skip(kind string) *fault {
	start := d.line
	for line, ok := d.next(); ok; line, ok = d.next() {
		word, rest := split(line)
		switch {
		case string(word) == "END" && string(rest) == kind:
			return nil
		case string(rest) == longTextMark:
			if problem := d.longText(false); problem != nil {
				return problem
			}
		case string(word) == "BEGIN" && string(rest) == "DSJOB":
			d.back(line)
			return faultf(start, "a block has no END line")
		}
	}
	return faultf(start, "a block has no END line")
}

// block reads up to the END line of a block. After a fault it returns what was whole until then.
func (d *dsxReader) block(kind, collection string, depth int) (*record, *fault) {
	r, first := record{line: d.line, collection: collection}, len(d.fields)
	problem := d.fill(&r, kind, depth)
	start := len(d.doneFields)
	d.doneFields, d.fields = append(d.doneFields, d.fields[first:]...), d.fields[:first]
	r.fields = slices.Clip(d.doneFields[start:])
	d.doneRecords = append(d.doneRecords, r)
	return &d.doneRecords[len(d.doneRecords)-1], problem
}

func (d *dsxReader) fill(r *record, kind string, depth int) *fault {
	collection, keepsAll := "", false
	for line, ok := d.next(); ok; line, ok = d.next() {
		word, rest := split(line)
		var problem *fault
		switch {
		case len(word) == 0:
		case string(word) == "END" && string(rest) == kind:
			return nil
		case string(word) == "END" || startsSection(word, rest):
			d.back(line)
			return faultf(r.line, "the %s that begins here has no END line", kind)
		case string(word) == "BEGIN":
			problem = d.inner(r, rest, collection, depth)
		default:
			if collection = usedFields[string(word)]; d.isUnused(collection, r.collection) {
				collection = ""
			} else if collection == "" && r.collection == "Columns" && namesExpire(word) {
				collection = expireField
			} else if collection == "" && keepsAll {
				collection = string(word)
			}
			keepsAll = keepsAll || collection == "OLEType" && bytes.Contains(rest, []byte(hashedFileReader))
			problem = d.property(collection, rest)
		}
		if problem != nil {
			return problem
		}
	}
	return faultf(r.line, "the %s that begins here has no END line", kind)
}

func (d *dsxReader) inner(parent *record, kind []byte, collection string, depth int) *fault {
	if string(kind) != "DSRECORD" && string(kind) != "DSSUBRECORD" {
		return d.skip(string(kind))
	}
	if depth == MaxNesting {
		return faultf(d.line, "records are %v", errTooDeep)
	}
	item, problem := d.block(innerBlocks[string(kind)], collection, depth+1)
	if problem == nil {
		parent.items = append(parent.items, item)
	}
	return problem
}

// property reads a value, and keeps it if it has a name.
func (d *dsxReader) property(name string, value []byte) *fault {
	start, keep := d.line, name != ""
	switch {
	case len(value) >= 2 && value[0] == '"' && value[len(value)-1] == '"':
		value = value[1 : len(value)-1]
	case string(value) == longTextMark:
		if problem := d.longText(keep); problem != nil {
			return problem
		}
		value = d.text
	default:
		return faultf(start, `expected a name and a value in quotes`)
	}
	if !keep {
		return nil
	}
	text, err := d.charset.decode(value)
	if err != nil {
		return faultf(start, "%v", err)
	}
	d.fields = append(d.fields, field{name, unescape(text)})
	return nil
}

// isUnused spots bulky fields that share a name with ones we read: generated code, copies of the
// columns, and prose, which only in the values of a sequence's steps holds an expression.
func (d *dsxReader) isUnused(name, collection string) bool {
	switch name {
	case "Description":
		return collection != "Variables" && collection != "ParameterValues"
	case "Value":
		if collection != "MetaBag" || len(d.fields) == 0 {
			return false
		}
		last := d.fields[len(d.fields)-1]
		return last.name == "Name" && usedMeta[strings.TrimSuffix(last.value, "=")] == ""
	default:
		return false
	}
}

// longText reads up to the closing mark of a value of several lines, into d.text if keep is set.
func (d *dsxReader) longText(keep bool) *fault {
	start, afterJobStart := d.line, false
	d.text = d.text[:0]
	for line, ok := d.next(); ok; line, ok = d.next() {
		word, rest := split(line)
		if string(word) == longTextMark && rest == nil {
			d.text = bytes.TrimSuffix(d.text, []byte("\n"))
			return nil
		}
		// Without this, a lost closing mark would swallow the start of the next job.
		if afterJobStart && string(word) == "Identifier" {
			d.back(line)
			d.back([]byte("BEGIN DSJOB"))
			break
		}
		afterJobStart = string(word) == "BEGIN" && string(rest) == "DSJOB"
		if keep {
			if len(d.text)+len(line) > MaxObjectSize {
				return faultf(start, "a value is %v", errTooLarge)
			}
			d.text = append(append(d.text, line...), '\n')
		}
	}
	return faultf(start, "the text that begins here has no closing %s line", longTextMark)
}
