package export

import (
	"bytes"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"scd2hive/translate/datastage/graph"
)

// setting is a JSON value of no fixed shape. Unlike a map it keeps the order of an object's members.
type setting struct {
	name    string
	text    string // of a string, number or boolean
	members []setting
	items   []setting
}

// UnmarshalJSON implements json.Unmarshaler.
func (s *setting) UnmarshalJSON(text []byte) error {
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.UseNumber()
	return s.decode(decoder, 0)
}

func (s *setting) decode(decoder *json.Decoder, depth int) error {
	token, err := decoder.Token()
	if err != nil || token == nil {
		return err
	}
	opening, isGroup := token.(json.Delim)
	if !isGroup {
		s.text = strings.TrimSpace(unixLines(fmt.Sprint(token)))
		return nil
	}
	if depth == MaxNesting {
		return errTooDeep
	}
	for decoder.More() {
		var child setting
		list := &s.items
		if opening == '{' {
			key, err := decoder.Token()
			if err != nil {
				return err
			}
			child.name, list = fmt.Sprint(key), &s.members
		}
		if err := child.decode(decoder, depth+1); err != nil {
			return err
		}
		*list = append(*list, child)
	}
	_, err = decoder.Token()
	return err
}

func (s setting) get(name string) setting {
	for _, member := range s.members {
		if strings.EqualFold(member.name, name) {
			return member
		}
	}
	return setting{}
}

// editorSettings only restore the flow editor's forms, or are read as columns and variables.
var editorSettings = nameSet(`inputcolProperties outputcolProperties InputlinkOrderingList OutputlinkOrderingList
	valueDerivation StageVariables LoopVariables keyColsPart lookupDerivation lookupDerivationProperties dimUpdate`)

// properties gives an object's members the names and shape that they have in the other formats.
func (s setting) properties() graph.Properties {
	var all graph.Properties
	for _, member := range s.members {
		if editorSettings[member.name] != "" {
			continue
		}
		name := optionName(member.name)
		if member.items == nil {
			all = append(all, graph.Property{Name: name, Value: member.text, Options: member.properties()})
		}
		for _, item := range member.items {
			all = append(all, item.listItem(name))
		}
	}
	return all
}

func optionName(name string) string {
	return strings.ReplaceAll(strings.TrimSuffix(strings.TrimSuffix(name, " +"), "Properties"), "-", `\`)
}

// listItem reads "a", {"key": "a", "key-asc-desc": "asc"}, or [{"key": "a"}, {"asc-desc": "asc"}].
func (s setting) listItem(name string) graph.Property {
	options := s.properties()
	for _, part := range s.items {
		options = append(options, part.properties()...)
	}
	for i, p := range options {
		options[i].Name = strings.TrimPrefix(p.Name, name+`\`)
	}
	value := firstOf(s.text, options.Value(name))
	options = slices.DeleteFunc(options, func(p graph.Property) bool { return strings.EqualFold(p.Name, name) })
	return graph.Property{Name: name, Value: value, Options: options}
}
