package yamlfile

import (
	"maps"
	"reflect"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"scd2hive/translate/finding"
)

// Word is a string type whose values are a fixed set of words.
type Word interface{ Words() []string }

// Validator is a type that checks its own value once it is decoded.
type Validator interface{ Validate() error }

func decodeChecked[T any](node *yaml.Node, into *T) *Mistake {
	if mistake := check(node, reflect.TypeFor[T](), "the file"); mistake != nil {
		return mistake
	}
	if err := node.Decode(into); err != nil {
		return fromLibrary(err)
	}
	return nil
}

// check compares a node with the type that it will be decoded into. name is what messages call the node.
func check(node *yaml.Node, t reflect.Type, name string) *Mistake {
	if node.Kind == yaml.AliasNode {
		return at(node, "%s is an alias (*%s); write the value out, and put quotes around a pattern", name, node.Value)
	}
	var mistake *Mistake
	switch t.Kind() {
	case reflect.Pointer:
		return check(node, t.Elem(), name)
	case reflect.Struct, reflect.Map:
		mistake = checkEntries(node, t, name)
	case reflect.Slice:
		mistake = checkList(node, t, name)
	default:
		mistake = checkScalar(node, t, name)
	}
	if mistake != nil {
		return mistake
	}
	return checkValue(node, t, name)
}

func isBlank(node *yaml.Node) bool { return node.Tag == "!!null" && node.Value == "" }

func checkEntries(node *yaml.Node, t reflect.Type, name string) *Mistake {
	if isBlank(node) {
		return nil
	}
	if node.Kind != yaml.MappingNode {
		return at(node, "%s must hold lines of \"key: value\"", name)
	}
	firstLine := map[string]int{}
	for i := 0; i < len(node.Content); i += 2 {
		key, value := node.Content[i], node.Content[i+1]
		valueType, mistake := checkKey(key, t, name)
		if mistake != nil {
			return mistake
		}
		folded := strings.ToLower(key.Value)
		if line, repeated := firstLine[folded]; repeated {
			return at(key, "%q is already set on line %d", key.Value, line)
		}
		firstLine[folded] = key.Line
		if mistake := check(value, valueType, key.Value); mistake != nil {
			return mistake
		}
	}
	return nil
}

// checkKey returns the type of the key's value.
func checkKey(key *yaml.Node, t reflect.Type, name string) (reflect.Type, *Mistake) {
	if t.Kind() == reflect.Map {
		return t.Elem(), check(key, t.Key(), "a key of "+name)
	}
	fields := fieldTypes(t)
	if fieldType, known := fields[key.Value]; known {
		return fieldType, nil
	}
	return nil, at(key, "unknown key %q in %s; %s", key.Value, name, finding.Suggest(key.Value, slices.Sorted(maps.Keys(fields))))
}

func fieldTypes(t reflect.Type) map[string]reflect.Type {
	types := map[string]reflect.Type{}
	for field := range t.Fields() {
		key, options, _ := strings.Cut(field.Tag.Get("yaml"), ",")
		if options == "inline" {
			maps.Copy(types, fieldTypes(field.Type))
		} else if key != "" {
			types[key] = field.Type
		}
	}
	return types
}

func checkList(node *yaml.Node, t reflect.Type, name string) *Mistake {
	if isBlank(node) {
		return nil
	}
	if node.Kind != yaml.SequenceNode {
		return at(node, "%s must be a list, as in [a, b] or lines that start with \"- \"", name)
	}
	for _, item := range node.Content {
		if mistake := check(item, t.Elem(), "an item of "+name); mistake != nil {
			return mistake
		}
	}
	return nil
}

func checkScalar(node *yaml.Node, t reflect.Type, name string) *Mistake {
	switch {
	case node.Kind != yaml.ScalarNode:
		return at(node, "%s must be a single value; put quotes around text that starts with { or [", name)
	case isBlank(node):
		return at(node, "%s has no value", name)
	case t.Kind() == reflect.String:
		// Text stays as it was typed: null, 007 and no are words here.
		node.Tag = "!!str"
		if t.Implements(reflect.TypeFor[Word]()) {
			node.Value = strings.ToLower(node.Value)
		}
	case node.Tag == "!!null" || node.Decode(reflect.New(t).Interface()) != nil:
		wanted := "a number"
		if t.Kind() == reflect.Bool {
			wanted = "true or false"
		}
		if node.Style&(yaml.SingleQuotedStyle|yaml.DoubleQuotedStyle) != 0 {
			return at(node, "%s must be %s, without quotes", name, wanted)
		}
		return at(node, "%s must be %s, not %q", name, wanted, node.Value)
	}
	return nil
}

func checkValue(node *yaml.Node, t reflect.Type, name string) *Mistake {
	value := reflect.New(t).Interface()
	if word, ok := value.(Word); ok && !slices.Contains(word.Words(), node.Value) {
		return at(node, "%s cannot be %q; %s", name, node.Value, finding.Suggest(node.Value, word.Words()))
	}
	validator, ok := value.(Validator)
	if !ok {
		return nil
	}
	if err := node.Decode(value); err != nil {
		return fromLibrary(err)
	}
	if err := validator.Validate(); err != nil {
		return at(node, "%s: %v", name, err)
	}
	return nil
}

// LowerKeys returns the map with its keys in lower case, as the program tree holds names.
func LowerKeys[K ~string, V any](m map[K]V) map[K]V {
	if len(m) == 0 {
		return nil
	}
	lowered := make(map[K]V, len(m))
	for key, value := range m {
		lowered[K(strings.ToLower(string(key)))] = value
	}
	return lowered
}
