package report

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"reflect"
	"strings"
)

// jsonStream writes what a json.Encoder would, but holds only one item of a list at a time.
type jsonStream struct {
	// to keeps its first error for Flush.
	to         *bufio.Writer
	indent     string
	escapeHTML bool
	item       bytes.Buffer
}

// object writes a struct whose exported fields all have a tag.
func (s *jsonStream) object(fields reflect.Value) (err error) {
	separator := "{"
	for field, value := range fields.Fields() {
		name, option, _ := strings.Cut(field.Tag.Get("json"), ",")
		if !field.IsExported() || name == "-" || option == "omitempty" && value.IsZero() {
			continue
		}
		s.write(separator, s.lineAt(1), `"`, name, `":`, s.indent[:min(len(s.indent), 1)])
		if separator = ","; value.Kind() == reflect.Slice && value.Len() > 0 {
			err = errors.Join(err, s.list(value))
		} else {
			err = errors.Join(err, s.value(value, 1))
		}
	}
	s.write(s.lineAt(0), "}\n")
	return err
}

func (s *jsonStream) list(items reflect.Value) error {
	separator := "["
	for i := range items.Len() {
		s.write(separator, s.lineAt(2))
		if err := s.value(items.Index(i), 2); err != nil {
			return err
		}
		separator = ","
	}
	s.write(s.lineAt(1), "]")
	return nil
}

func (s *jsonStream) value(value reflect.Value, depth int) error {
	s.item.Reset()
	encoder := json.NewEncoder(&s.item)
	encoder.SetEscapeHTML(s.escapeHTML)
	encoder.SetIndent(strings.Repeat(s.indent, depth), s.indent)
	err := encoder.Encode(value.Interface())
	_, _ = s.to.Write(bytes.TrimSuffix(s.item.Bytes(), []byte("\n")))
	return err
}

func (s *jsonStream) lineAt(depth int) string {
	if s.indent == "" {
		return ""
	}
	return "\n" + strings.Repeat(s.indent, depth)
}

func (s *jsonStream) write(texts ...string) {
	for _, text := range texts {
		_, _ = s.to.WriteString(text)
	}
}
