// Package export reads DataStage export files into job graphs.
//
// Each format is first brought into the records that DSX and XML exports are made of, one job at
// a time; a single builder then turns records into a graph, and leaves logins behind.
package export

import (
	"bytes"
	"errors"
	"fmt"
	"io"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"scd2hive/translate/datastage/graph"
)

// Limits on input. Each is far above what real projects hold.
const (
	// MaxObjectSize bounds one line of a DSX file, one job of an XML export, one flow, and one unpacked archive member.
	MaxObjectSize = 128 << 20
	// MaxUnpackedSize bounds the sum of an archive's members.
	MaxUnpackedSize = 16 << 30
	// MaxMembers bounds the number of an archive's members.
	MaxMembers = 200_000
	// MaxNesting bounds the depth of XML elements, list options and local containers.
	MaxNesting = 64
)

// ErrNotExport is returned for a file, such as any other zip, that holds no DataStage export.
var ErrNotExport = errors.New("not a DataStage export")

var (
	errTooLarge = fmt.Errorf("larger than the limit of %d MiB for one job", MaxObjectSize>>20)
	errTooDeep  = fmt.Errorf("nested deeper than the limit of %d levels", MaxNesting)
)

// Format is a kind of export file.
type Format int

// The formats that Sniff tells apart.
const (
	NotExport Format = iota
	DSX
	XML
	Archive   // ISX or Cloud Pak; only Read can tell these from other zips
	ISXMember // one object, unpacked from an ISX
	CloudPak  // one flow or parameter set in JSON
)

// SniffSize is how much of a file's start Sniff looks at.
const SniffSize = 16 << 10

// Sniff tells the format of a file from its first bytes.
func Sniff(head []byte) Format {
	if bytes.HasPrefix(head, []byte("PK\x03\x04")) {
		return Archive
	}
	text, _, _ := transform.Bytes(withoutBOM(), head[:min(len(head), SniffSize)])
	text = bytes.TrimSpace(text)
	switch {
	case bytes.HasPrefix(text, []byte("{")) && containsAny(text, `"pipelines"`, `"primary_pipeline"`, `"odbc_type"`, `"parameter_set"`):
		return CloudPak
	case bytes.HasPrefix(text, []byte("<")) && containsAny(text, ":DSJobDefSDO ", ":DSSharedContainerDefSDO ", ":DSParameterSetSDO ", ":DSTableDefinitionSDO "):
		return ISXMember
	}
	for line := range bytes.Lines(text) {
		line = bytes.TrimSpace(line)
		if string(line) == "BEGIN HEADER" || string(line) == "BEGIN DSJOB" {
			return DSX
		}
		if bytes.HasPrefix(line, []byte("<")) && containsAny(line, "<DSExport>", "<DSExport ") {
			return XML
		}
	}
	return NotExport
}

func containsAny(text []byte, marks ...string) bool {
	for _, mark := range marks {
		if bytes.Contains(text, []byte(mark)) {
			return true
		}
	}
	return false
}

// Options adjusts reading.
type Options struct {
	// Encoding overrules the header of a DSX file. A byte order mark overrules both.
	Encoding encoding.Encoding
}

// Read hands each object of an export to add, in file order, and keeps none. An object that
// cannot be read arrives as a *graph.Damage. An error means that the rest of the file is lost.
func Read(name string, src io.ReaderAt, size int64, opts Options, add func(graph.Object)) error {
	whole := io.NewSectionReader(src, 0, size)
	head, err := io.ReadAll(io.NewSectionReader(whole, 0, SniffSize))
	if err != nil {
		return err
	}
	pos := graph.Position{File: name}
	switch Sniff(head) {
	case DSX:
		return readDSX(pos, whole, head, opts.Encoding, add)
	case XML:
		return readXML(pos, whole, head, add)
	case Archive:
		return readArchive(pos, whole, add)
	case ISXMember:
		return readSingle(whole, func(text []byte) error { add(readISXMember(pos, text)); return nil })
	case CloudPak:
		return readSingle(whole, func(text []byte) error { return readCloudPakFile(pos, text, add) })
	default:
		return ErrNotExport
	}
}

// readSingle reads a file that is one object in Unicode.
func readSingle(file *io.SectionReader, read func(text []byte) error) error {
	if file.Size() > MaxObjectSize {
		return errTooLarge
	}
	text, err := io.ReadAll(transform.NewReader(file, withoutBOM()))
	if err != nil {
		return err
	}
	return read(text)
}

// withoutBOM turns text that starts with a byte order mark into UTF-8, and leaves other text alone.
func withoutBOM() transform.Transformer { return unicode.BOMOverride(transform.Nop) }

func hasBOM(head []byte) bool {
	return bytes.HasPrefix(head, []byte("\xef\xbb\xbf")) || bytes.HasPrefix(head, []byte("\xff\xfe")) || bytes.HasPrefix(head, []byte("\xfe\xff"))
}
