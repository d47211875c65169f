package graph

import "strings"

// Property is an option of a stage. A list-valued option appears once for each item, in order.
type Property struct {
	Name    string // as DataStage spells it, such as `asc\desc`, without blanks around it
	Value   string // empty for an option that is switched off
	Options Properties
}

// Properties is the options of a stage, of one end of a link, or of one list item, sorted by name.
type Properties []Property

// All returns the items of the named list. Letter case is ignored.
func (ps Properties) All(name string) Properties {
	var items Properties
	for _, p := range ps {
		if strings.EqualFold(p.Name, name) {
			items = append(items, p)
		}
	}
	return items
}

// Value returns the first value of the named option, or "" if there is none.
func (ps Properties) Value(name string) string {
	for _, p := range ps {
		if strings.EqualFold(p.Name, name) {
			return p.Value
		}
	}
	return ""
}

// Values returns the values of the named list.
func (ps Properties) Values(name string) []string {
	var values []string
	for _, p := range ps.All(name) {
		values = append(values, p.Value)
	}
	return values
}
