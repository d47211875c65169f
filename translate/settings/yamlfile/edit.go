package yamlfile

import (
	"bytes"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
)

// Set returns a file's text with an entry in one of its top sections. An empty value removes the entry.
func Set(text []byte, section, key, value string) ([]byte, error) {
	added := &yaml.Node{Kind: yaml.MappingNode}
	if value != "" {
		added.Content = []*yaml.Node{word(key), word(value)}
	}
	return edit(text, section, added, func(old *yaml.Node) (from, to int) {
		if name, _ := entry(old, key); name != nil {
			from = slices.Index(old.Content, name)
			return from, from + 2
		}
		return 0, 0
	})
}

// Prepend returns a file's text with an item at the head of one of its top lists, where a rule wins over the others.
func Prepend[T any](text []byte, section string, item T) ([]byte, error) {
	var node yaml.Node
	if err := node.Encode(item); err != nil {
		return nil, err
	}
	if node.Kind == yaml.MappingNode {
		node.Style = yaml.FlowStyle
	}
	return edit(text, section, &yaml.Node{Kind: yaml.SequenceNode, Content: []*yaml.Node{&node}}, func(*yaml.Node) (int, int) { return 0, 0 })
}

func word(text string) *yaml.Node {
	return &yaml.Node{Kind: yaml.ScalarNode, Tag: "!!str", Value: text}
}

// edit puts the content of added in the place of the part of a section that replaced picks. It changes only those lines
// where it can, since the library keeps comments but not their layout.
func edit(text []byte, section string, added *yaml.Node, replaced func(old *yaml.Node) (from, to int)) ([]byte, error) {
	root, mistake := parse(text)
	if mistake != nil {
		return nil, mistake
	}
	top := root.Content[0]
	lines := strings.Split(strings.TrimSuffix(strings.ReplaceAll(string(text), "\r\n", "\n"), "\n"), "\n")
	key, old := entry(top, section)
	if key == nil {
		key, old = word(section), &yaml.Node{Kind: yaml.ScalarNode, Tag: "!!null"}
		top.Content = append(top.Content, key, old)
		// A heading that is commented out is the place for it, unless other entries would come between.
		if key.Line = slices.Index(lines, "#"+section+":") + 1; key.Line == 0 || isInsideSection(lines[key.Line:]) {
			lines = append(lines, "", "")
			key.Line = len(lines)
		}
		lines[key.Line-1] = section + ":"
	}
	from, to := replaced(old)
	var err error
	if at, count, indent, ok := linesOf(key, old, from, to); ok && top.Style == 0 && top.Column == 1 {
		var fresh []string
		fresh, err = encode(added, indent)
		lines = slices.Replace(lines, at, at+count, fresh...)
	} else {
		old.Kind, old.Tag, old.Content = added.Kind, "", slices.Replace(old.Content, from, to, added.Content...)
		lines, err = encode(root, 0)
	}
	ending := "\n"
	if bytes.Contains(text, []byte("\r\n")) {
		ending = "\r\n"
	}
	return []byte(strings.Join(lines, ending) + ending), err
}

// isInsideSection reports whether the first line that is no comment continues a section above.
func isInsideSection(lines []string) bool {
	for _, line := range lines {
		if content := strings.TrimSpace(line); content != "" && content[0] != '#' {
			return line[0] == ' ' || line[0] == '-'
		}
	}
	return false
}

// linesOf finds the lines of a part of a section, if it has lines of its own. An empty part lies just below the heading.
func linesOf(key, section *yaml.Node, from, to int) (at, count, indent int, ok bool) {
	switch {
	case isBlank(section):
		return key.Line, 0, 2, true
	case section.Style != 0:
		return 0, 0, 0, false
	case from == to:
		return key.Line, 0, section.Column - 1, true
	}
	name, value := section.Content[from], section.Content[from+1]
	return name.Line - 1, 1, section.Column - 1, value.Line == name.Line && value.LineComment == "" && !strings.ContainsAny(value.Value, " \n")
}

func encode(node *yaml.Node, indent int) (lines []string, err error) {
	if len(node.Content) == 0 {
		return nil, nil
	}
	var text bytes.Buffer
	encoder := yaml.NewEncoder(&text)
	encoder.SetIndent(2)
	if err := encoder.Encode(node); err != nil {
		return nil, err
	}
	err = encoder.Close()
	for line := range strings.Lines(text.String()) {
		lines = append(lines, strings.Repeat(" ", indent)+strings.TrimSuffix(line, "\n"))
	}
	return lines, err
}
