package export

import (
	"bytes"
	"encoding/xml"
	"errors"
	"io"
	"strings"
)

// element is a node of an XML document that has been read whole.
type element struct {
	name     string // without its prefix, like those of attrs
	line     int
	attrs    []xml.Attr
	text     []byte // its own, not that of its children
	children []*element
}

func (e *element) attr(name string) string {
	for i := range e.attrs {
		if e.attrs[i].Name.Local == name {
			return e.attrs[i].Value
		}
	}
	return ""
}

func (e *element) all(name string) []*element {
	var found []*element
	for _, child := range e.children {
		if child.name == name {
			found = append(found, child)
		}
	}
	return found
}

// child follows a path of names. Where it leads nowhere the result is an empty element.
func (e *element) child(path ...string) *element {
	if len(path) == 0 {
		return e
	}
	for _, child := range e.children {
		if child.name == path[0] {
			return child.child(path[1:]...)
		}
	}
	return &element{}
}

func (e *element) value() string { return unixLines(string(bytes.TrimSpace(e.text))) }

// parseXML reads the first element of UTF-8 text that starts on the given line. After a fault it
// returns as much as it has read.
func parseXML(text []byte, firstLine int) (*element, *fault) {
	// The declaration may name version 1.1 or UTF-16, and the decoder would refuse both.
	if trimmed := bytes.TrimSpace(text); bytes.HasPrefix(trimmed, []byte("<?xml")) {
		_, text, _ = bytes.Cut(trimmed, []byte("?>"))
	}
	decoder := xml.NewDecoder(bytes.NewReader(text))
	root := &element{}
	var open []*element
	for {
		line, _ := decoder.InputPos()
		line += firstLine - 1
		token, err := decoder.RawToken()
		if err != nil {
			return root, xmlFault(err, line)
		}
		switch t := token.(type) {
		case xml.StartElement:
			e := &element{name: t.Name.Local, line: line, attrs: t.Attr}
			switch len(open) {
			case 0:
				root = e
			case MaxNesting:
				return root, faultf(line, "elements are %v", errTooDeep)
			default:
				open[len(open)-1].children = append(open[len(open)-1].children, e)
			}
			open = append(open, e)
		case xml.EndElement:
			if len(open) == 0 || open[len(open)-1].name != t.Name.Local {
				return root, faultf(line, "the XML is not well formed: a closing tag does not match")
			}
			if open = open[:len(open)-1]; len(open) == 0 {
				return root, nil
			}
		case xml.CharData:
			if len(open) > 0 {
				open[len(open)-1].text = append(open[len(open)-1].text, t...)
			}
		}
	}
}

// xmlFault words the decoder's error anew, since that may quote the text.
func xmlFault(err error, line int) *fault {
	switch {
	case errors.Is(err, io.EOF) || strings.Contains(err.Error(), "unexpected EOF"):
		return faultf(line, "the XML ends before its closing tag: the export is cut short")
	case strings.Contains(err.Error(), "invalid UTF-8"):
		return faultf(line, "the text is not in the encoding that the XML declares")
	default:
		return faultf(line, "the XML is not well formed")
	}
}
