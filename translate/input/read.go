package input

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"scd2hive/translate/datastage/export"
	"scd2hive/translate/datastage/graph"
	"scd2hive/translate/finding"
	"scd2hive/translate/oracle"
)

// MaxScriptSize bounds one SQL file.
const MaxScriptSize = 64 << 20

// Kind is what a file turned out to be.
type Kind uint8

// The kinds of file.
const (
	NotAJob Kind = iota
	Script
	Export
)

// Content is what a file holds.
type Content struct {
	Kind Kind
	// Text is a script's, with LF line ends.
	Text string
	// Objects are an export's, as far as it could be read. Its jobs and tables are folded.
	Objects []graph.Object
	// Failure says why the file, or the rest of it, could not be read.
	Failure *finding.Finding
}

var (
	scriptExtensions  = strings.Fields(".sql .ddl .pls .plsql .pks .pkb .pck .pkg .prc .fnc .trg .vw .tab .spc .bdy")
	exportExtensions  = strings.Fields(".dsx .isx")
	archiveExtensions = strings.Fields(".zip .gz .tgz .tar .bz2 .xz .7z .rar")
	// otherExtensions are not scripts even where they quote SQL. An export may still have one.
	otherExtensions = strings.Fields(`.csv .tsv .md .rst .yaml .yml .json .xml .html .htm .css .js .go .log .lst .out .hql
		.draft .txtar .ipynb .png .jpg .jpeg .gif .svg .pdf .doc .docx .xls .xlsx .ppt .pptx .zip .jar .gz`)
)

// IsArchive reports whether a file is named as an archive. Only those that DataStage makes are opened.
func IsArchive(name string) bool {
	return slices.Contains(archiveExtensions, strings.ToLower(path.Ext(name)))
}

// Read reads a file. An export is known by its content; enc, which may be nil, is for text that has no byte order mark.
func (f File) Read(enc encoding.Encoding) Content {
	content, err := f.read(enc)
	if err == nil {
		return content
	}
	if pathError, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathError.Err
	}
	failure := finding.Unreadable.At(finding.Place{File: f.Path}, err.Error())
	if refused, ok := errors.AsType[*refusal](err); ok {
		failure.Code, failure.Place.Line = refused.code, refused.line
		if refused.ofEncoding {
			failure.Subject = finding.Subject{Kind: finding.Encoding, Name: f.Path}
		}
	}
	if damage, ok := errors.AsType[*graph.Damage](err); ok {
		failure.Message, failure.Place.Line = damage.Reason, damage.Pos.Line
	}
	content.Failure = &failure
	return content
}

type refusal struct {
	code    finding.Code
	line    int
	message string
	// ofEncoding says that naming the encoding would mend it.
	ofEncoding bool
}

func (r *refusal) Error() string { return r.message }

func (f File) read(enc encoding.Encoding) (Content, error) {
	extension := strings.ToLower(path.Ext(f.Path))
	isOther := !f.Named && slices.Contains(otherExtensions, extension)
	if f.Err != nil {
		if isOther {
			return Content{}, nil
		}
		return Content{}, f.Err
	}
	file, err := os.Open(f.Path)
	if err != nil {
		return Content{}, err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return Content{}, err
	}
	head, err := readUpTo(file, nil, export.SniffSize, info.Size())
	if err != nil {
		return Content{}, err
	}
	mustBeExport := slices.Contains(exportExtensions, extension)
	format := export.Sniff(head)
	if format == export.Archive && isOther && extension != ".zip" {
		return Content{}, nil // office documents are archives too
	}
	if format != export.NotExport || mustBeExport {
		content := Content{Kind: Export}
		err := export.Read(f.Path, file, info.Size(), export.Options{Encoding: enc}, func(object graph.Object) {
			if large, ok := object.(interface{ Fold() }); ok {
				large.Fold()
			}
			content.Objects = append(content.Objects, object)
		})
		if !errors.Is(err, export.ErrNotExport) || mustBeExport {
			return content, err
		}
		if !f.Named {
			return Content{}, nil
		}
		if !IsArchive(f.Path) {
			return content, err
		}
	}
	if f.Named && IsArchive(f.Path) {
		return Content{}, errors.New("the archive is not a DataStage export; unpack it, and name what it holds")
	}
	if isOther || !f.Named && !slices.Contains(scriptExtensions, extension) && !looksLikeSQL(head) && !runsSQLPlus(f.Path, head) {
		return Content{}, nil
	}
	text, err := readScript(file, head, info.Size(), enc)
	if err != nil {
		return Content{}, err
	}
	return Content{Kind: Script, Text: text}, nil
}

// ReadText decodes a file as a script is decoded.
func ReadText(path string, enc encoding.Encoding) (string, error) {
	file, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return "", err
	}
	return readScript(file, nil, info.Size(), enc)
}

// readUpTo adds to what was read until it has limit bytes. The file's size is only a hint, since a pipe has none.
func readUpTo(file io.Reader, read []byte, limit, size int64) ([]byte, error) {
	buffer := bytes.NewBuffer(read)
	buffer.Grow(int(max(min(limit, size)-int64(len(read)), 0)) + bytes.MinRead)
	_, err := buffer.ReadFrom(io.LimitReader(file, limit-int64(len(read))))
	return buffer.Bytes(), err
}

func readScript(file io.Reader, head []byte, size int64, enc encoding.Encoding) (string, error) {
	tooLarge := &refusal{code: finding.LimitExceeded, line: 0, message: fmt.Sprintf("the file is larger than the limit of %d MiB for a script", MaxScriptSize>>20)}
	if size > MaxScriptSize {
		return "", tooLarge
	}
	raw, err := readUpTo(file, head, MaxScriptSize+1, size)
	if err != nil {
		return "", err
	}
	if len(raw) > MaxScriptSize {
		return "", tooLarge
	}
	return decode(raw, enc)
}

func decode(raw []byte, enc encoding.Encoding) (string, error) {
	// A large dump is usually UTF-8 already, and then needs no copy.
	text := bytes.TrimPrefix(raw, []byte("\ufeff"))
	if enc != nil || !utf8.Valid(text) {
		var err error
		if text, _, err = transform.Bytes(unicode.BOMOverride(cmp.Or(enc, encoding.Nop).NewDecoder()), raw); err != nil {
			return "", err
		}
	}
	text = withLineFeeds(text)
	refuse := func(offset int, message string) error {
		return &refusal{code: finding.Unreadable, line: 1 + bytes.Count(text[:offset], []byte("\n")), message: message, ofEncoding: true}
	}
	if offset := bytes.IndexByte(text, 0); offset >= 0 {
		return "", refuse(offset, "the file holds a zero byte: it is binary, or UTF-16 with no byte order mark, which needs --encoding utf-16le or a rule under encodings")
	}
	if export.GarblesUTF8(raw, enc) && !bytes.HasPrefix(raw, []byte("\ufeff")) {
		return "", refuse(bytes.IndexFunc(text, func(r rune) bool { return r >= utf8.RuneSelf }),
			"the text is UTF-8, which the encoding named for it would garble"+ruleAdvice("utf-8"))
	}
	if enc == nil && utf8.Valid(text) {
		return string(text), nil
	}
	offset := bytes.IndexRune(text, utf8.RuneError)
	switch {
	case offset < 0:
		return string(text), nil
	case enc == nil:
		return "", refuse(offset, "the text is not UTF-8; name its encoding, as in --encoding gbk or --encoding windows-1252"+ruleAdvice("gbk"))
	default:
		return "", refuse(offset, "the text is not in the encoding that is named for it"+ruleAdvice("big5"))
	}
}

// withLineFeeds makes each line end with LF, in place.
func withLineFeeds(text []byte) []byte {
	line, rest, more := bytes.Cut(text, []byte("\r"))
	for text = line; more; text = append(append(text, '\n'), line...) {
		line, rest, more = bytes.Cut(bytes.TrimPrefix(rest, []byte("\n")), []byte("\r"))
	}
	return text
}

func ruleAdvice(name string) string {
	return `; where files differ, give rules in scd2hive.yaml, as in encodings: [{match: "folder/*.sql", name: ` + name + "}]"
}

// statementOpenings are pairs of words that SQL has and most other text lacks.
var statementOpenings = []string{
	"insert into", "merge into", "delete from", "truncate table", "create table", "create view", "create or", "create global",
	"create procedure", "create package", "create sequence", "execute immediate",
}

// runsSQLPlus tells a shell script that may only call procedures or other scripts.
func runsSQLPlus(name string, head []byte) bool {
	return bytes.Contains(bytes.ToLower(head), []byte("sqlplus")) && oracle.IsShell(name, string(head))
}

// looksLikeSQL decides for a file whose extension says nothing.
func looksLikeSQL(head []byte) bool {
	text, _, _ := transform.Bytes(unicode.BOMOverride(transform.Nop), head)
	if bytes.IndexByte(text, 0) >= 0 {
		return false
	}
	words := strings.Fields(strings.ToLower(string(text)))
	for i, word := range words {
		following := words[i+1 : min(i+4, len(words))]
		if word == "update" && slices.Contains(following, "set") ||
			len(following) > 0 && slices.Contains(statementOpenings, word+" "+following[0]) {
			return true
		}
	}
	return false
}
