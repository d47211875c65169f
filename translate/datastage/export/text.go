package export

import (
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"scd2hive/translate/datastage/graph"
)

// unescape undoes the escapes of DSX and ISX text: \\, \" and \(HEX).
func unescape(text string) string {
	return replaceEscapes(text, func(rest string) (rune, int) {
		if rest != "" && (rest[0] == '\\' || rest[0] == '"') {
			return rune(rest[0]), 1
		}
		return hexEscape(rest)
	})
}

// unescapeControls is unescape for XML exports. They leave backslashes single, so only the code
// of a character that XML cannot hold, or would trim, is taken for an escape.
func unescapeControls(text string) string {
	return replaceEscapes(text, func(rest string) (rune, int) {
		if char, width := hexEscape(rest); char <= ' ' {
			return char, width
		}
		return 0, 0
	})
}

// replaceEscapes calls decode with what follows each backslash; a width of 0 keeps the backslash. Line ends become LF.
func replaceEscapes(text string, decode func(rest string) (char rune, width int)) string {
	if strings.Contains(text, `\`) {
		var out strings.Builder
		out.Grow(len(text))
		for {
			before, rest, found := strings.Cut(text, `\`)
			out.WriteString(before)
			if !found {
				break
			}
			char, width := decode(rest)
			if width == 0 {
				char = '\\'
			}
			out.WriteRune(char)
			text = rest[width:]
		}
		text = out.String()
	}
	return unixLines(text)
}

func unixLines(text string) string { return strings.ReplaceAll(text, "\r\n", "\n") }

func hexEscape(rest string) (char rune, width int) {
	const longest = len("(10FFFF)")
	end := strings.IndexByte(rest[:min(len(rest), longest)], ')')
	if end < 2 || rest[0] != '(' {
		return 0, 0
	}
	code, err := strconv.ParseUint(rest[1:end], 16, 24)
	if err != nil || !utf8.ValidRune(rune(code)) {
		return 0, 0
	}
	return rune(code), end + 1
}

// The marks of a list-valued property.
const (
	listStart = "\x02\x020"
	itemMark  = "\x01"
	valueMark = "\x02"
	depthMark = "\x03"
)

// properties decodes the record's options, without those that are switched off.
func (r *record) properties() graph.Properties {
	all := slices.Clone(r.options)
	for _, item := range r.list("Properties") {
		value := item.raw("Value")
		if !strings.HasPrefix(value, listStart) {
			all = append(all, graph.Property{Name: item.get("Name"), Value: strings.TrimSpace(value)})
			continue
		}
		items := strings.Split(value, itemMark)[1:]
		all = append(all, decodeList(&items, 1)...)
	}
	return tidy(all)
}

// decodeList takes items from the front for as long as they are at least as deep as depth.
func decodeList(items *[]string, depth int) graph.Properties {
	var list graph.Properties
	for len(*items) > 0 {
		item := (*items)[0]
		body := strings.TrimLeft(item, depthMark)
		if depth > 1 && (len(item)-len(body) < depth || depth > MaxNesting) {
			break
		}
		*items = (*items)[1:]
		name, rest, _ := strings.Cut(body, valueMark)
		value, _, _ := strings.Cut(rest, valueMark)
		list = append(list, graph.Property{Name: strings.TrimSpace(name), Value: strings.TrimSpace(value), Options: decodeList(items, depth+1)})
	}
	return list
}

// tidy removes what the formats disagree on: the order of options, and whether an empty one is written.
func tidy(properties graph.Properties) graph.Properties {
	var kept graph.Properties
	for _, p := range properties {
		if p.Options = tidy(p.Options); p.Value != "" || p.Options != nil {
			kept = append(kept, p)
		}
	}
	slices.SortStableFunc(kept, func(a, b graph.Property) int { return strings.Compare(a.Name, b.Name) })
	return kept
}
