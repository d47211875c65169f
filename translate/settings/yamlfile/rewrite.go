package yamlfile

import (
	"bytes"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
)

// Rewrite returns the text of a file that holds value, with the document's order, comments and line ends. A
// comment whose entry is gone moves to the end of the file. heading is the comment at the top of a new file.
func Rewrite[T any](d Document, value T, heading string) ([]byte, error) {
	var fresh yaml.Node
	if err := fresh.Encode(value); err != nil {
		return nil, err
	}
	root := yaml.Node{Kind: yaml.DocumentNode, HeadComment: heading, Content: []*yaml.Node{&fresh}}
	if d.root != nil {
		var m merger
		root = *d.root
		root.Content = []*yaml.Node{m.merge(d.root.Content[0], &fresh)}
		root.FootComment = joinComments(append(m.orphans, root.FootComment)...)
	}
	var text bytes.Buffer
	encoder := yaml.NewEncoder(&text)
	encoder.SetIndent(2)
	if err := encoder.Encode(&root); err != nil {
		return nil, err
	}
	err := encoder.Close()
	if d.crlf {
		return bytes.ReplaceAll(text.Bytes(), []byte("\n"), []byte("\r\n")), err
	}
	return text.Bytes(), err
}

type merger struct{ orphans []string }

// merge returns fresh's content in old's clothes.
func (m *merger) merge(old, fresh *yaml.Node) *yaml.Node {
	if old.Kind != fresh.Kind {
		m.drop(old)
		return fresh
	}
	merged := *fresh
	merged.HeadComment, merged.LineComment, merged.FootComment = old.HeadComment, old.LineComment, old.FootComment
	switch {
	case old.Kind == yaml.MappingNode:
		merged.Content, merged.Style = m.mergeEntries(old, fresh), old.Style
	case old.Kind == yaml.SequenceNode:
		merged.Content, merged.Style = m.mergeItems(old.Content, fresh.Content), old.Style
	case old.Value == fresh.Value:
		merged.Style, merged.Tag = old.Style, ""
	}
	return &merged
}

// mergeEntries keeps the old order, and puts a new key after the one that precedes it in fresh.
func (m *merger) mergeEntries(old, fresh *yaml.Node) []*yaml.Node {
	var merged []*yaml.Node
	for i := 0; i < len(old.Content); i += 2 {
		key, value := old.Content[i], old.Content[i+1]
		if _, freshValue := entry(fresh, key.Value); freshValue != nil {
			merged = append(merged, key, m.merge(value, freshValue))
		} else {
			m.drop(key, value)
		}
	}
	next := 0
	for i := 0; i < len(fresh.Content); i += 2 {
		if key, _ := entry(old, fresh.Content[i].Value); key != nil {
			next = slices.Index(merged, key)
		} else {
			merged = slices.Insert(merged, next, fresh.Content[i], fresh.Content[i+1])
		}
		next += 2
	}
	return merged
}

func (m *merger) mergeItems(old, fresh []*yaml.Node) []*yaml.Node {
	old, merged := slices.Clone(old), slices.Clone(fresh)
	for i, item := range fresh {
		if j := slices.IndexFunc(old, func(o *yaml.Node) bool { return sameContent(o, item) }); j >= 0 {
			merged[i] = m.merge(old[j], item)
			old = slices.Delete(old, j, j+1)
		}
	}
	m.drop(old...)
	return merged
}

func sameContent(a, b *yaml.Node) bool {
	return strings.EqualFold(a.Value, b.Value) && slices.EqualFunc(a.Content, b.Content, sameContent)
}

func (m *merger) drop(nodes ...*yaml.Node) {
	for _, node := range nodes {
		m.orphans = append(m.orphans, node.HeadComment, node.LineComment)
		m.drop(node.Content...)
		m.orphans = append(m.orphans, node.FootComment)
	}
}

func joinComments(comments ...string) string {
	return strings.Join(slices.DeleteFunc(comments, func(comment string) bool { return comment == "" }), "\n")
}
