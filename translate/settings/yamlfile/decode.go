// Package yamlfile reads and rewrites the YAML files that people edit by hand: strictly, with the line of every
// mistake, and without losing their comments.
package yamlfile

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"go.yaml.in/yaml/v3"
)

// Mistake is something wrong in a file. Line is 0 if it is about the file as a whole.
type Mistake struct {
	File  string
	Line  int
	Cause string
}

func (m *Mistake) Error() string {
	if m.Line == 0 {
		return m.File + ": " + m.Cause
	}
	return fmt.Sprintf("%s:%d: %s", m.File, m.Line, m.Cause)
}

// Document is a file that was read without a mistake. The zero Document is a file that does not exist yet.
type Document struct {
	root *yaml.Node
	// crlf says that its lines end as on Windows.
	crlf bool
}

// Decode fills a struct from the text of a file in the given version of its format. Its error is a *Mistake.
func Decode[T any](file string, text []byte, version int, into *T) (Document, error) {
	root, mistake := parse(text)
	if mistake == nil {
		mistake = checkVersion(root, version)
	}
	if mistake == nil {
		mistake = decodeChecked(root.Content[0], into)
	}
	if mistake != nil {
		mistake.File = file
		return Document{}, mistake
	}
	return Document{root, bytes.Contains(text, []byte("\r\n"))}, nil
}

func parse(text []byte) (*yaml.Node, *Mistake) {
	if line := conflictLine(text); line > 0 {
		return nil, &Mistake{Line: line, Cause: "the file has a merge conflict; keep one side, and remove the lines of <<<<<<<, ======= and >>>>>>>"}
	}
	// The library reads CRLF, but puts a blank line after every comment that ended in one.
	decoder := yaml.NewDecoder(bytes.NewReader(bytes.ReplaceAll(text, []byte("\r\n"), []byte("\n"))))
	var root, second yaml.Node
	if err := decoder.Decode(&root); errors.Is(err, io.EOF) {
		return nil, &Mistake{Line: 1, Cause: "the file is empty; it must at least state its version"}
	} else if err != nil {
		return nil, withHint(fromLibrary(err), text)
	}
	if err := decoder.Decode(&second); !errors.Is(err, io.EOF) {
		return nil, &Mistake{Line: second.Line, Cause: "the file holds a second document after ---"}
	}
	return &root, nil
}

// conflictLine finds the first mark that a merge has left, or is 0.
func conflictLine(text []byte) int {
	return 1 + slices.IndexFunc(strings.Split(string(text), "\n"), func(line string) bool {
		return strings.HasPrefix(line, "<<<<<<<") || strings.HasPrefix(line, ">>>>>>>") || strings.TrimRight(line, " \r") == "======="
	})
}

// fromLibrary takes the line out of the library's "yaml: line 3: cause".
func fromLibrary(err error) *Mistake {
	message := strings.TrimPrefix(err.Error(), "yaml: ")
	where, cause, _ := strings.Cut(message, ": ")
	line, notLine := strconv.Atoi(strings.TrimPrefix(where, "line "))
	if notLine != nil {
		return &Mistake{Line: 1, Cause: message}
	}
	return &Mistake{Line: line, Cause: cause}
}

// withHint names the characters that upset YAML and cannot be seen in an editor.
func withHint(mistake *Mistake, text []byte) *Mistake {
	switch {
	case strings.Contains(mistake.Cause, "UTF-8"):
		mistake.Line = 1 + bytes.Count(text[:max(bytes.IndexRune(text, utf8.RuneError), 0)], []byte("\n"))
		mistake.Cause = "the text is not UTF-8; save the file as UTF-8"
	case bytes.Contains(text, []byte("\n\t")):
		mistake.Cause += "; indent with spaces, not tabs"
	case bytes.ContainsAny(text, "\u00a0\u3000"):
		mistake.Cause += "; the file holds a no-break or full-width space, which is not a space to YAML"
	}
	return mistake
}

// checkVersion comes before all else, so that a newer file is not blamed for its new keys.
func checkVersion(root *yaml.Node, want int) *Mistake {
	_, stated := entry(root.Content[0], "version")
	switch {
	case stated == nil:
		return &Mistake{Line: root.Content[0].Line, Cause: fmt.Sprintf("the line \"version: %d\" is missing", want)}
	case stated.Value != strconv.Itoa(want):
		return at(stated, "version %q is not known; this scd2hive reads version %d", stated.Value, want)
	}
	return nil
}

// Line returns the line of the entry at a path of keys, or of the nearest entry above it that exists.
func (d Document) Line(path ...string) int {
	if d.root == nil {
		return 0
	}
	line, node := 0, d.root.Content[0]
	for _, name := range path {
		key, value := entry(node, name)
		if key == nil {
			break
		}
		line, node = key.Line, value
	}
	return line
}

func entry(mapping *yaml.Node, name string) (key, value *yaml.Node) {
	if mapping.Kind != yaml.MappingNode {
		return nil, nil
	}
	for i := 0; i < len(mapping.Content); i += 2 {
		if strings.EqualFold(mapping.Content[i].Value, name) {
			return mapping.Content[i], mapping.Content[i+1]
		}
	}
	return nil, nil
}

func at(node *yaml.Node, format string, args ...any) *Mistake {
	return &Mistake{Line: node.Line, Cause: fmt.Sprintf(format, args...)}
}
