package translate

import (
	"slices"

	"scd2hive/translate/program"
	"scd2hive/translate/scd2/mapping"
)

// SourceColumns returns the columns that KeepLatestBy and StartColumn can name: those that the job takes from its
// source, then the others of the tables and views that it reads there.
func (l *Load) SourceColumns() []string {
	var names []string
	for _, item := range l.sourceItems() {
		names = append(names, item.Name)
	}
	return names
}

func (l *Load) sourceItems() []program.Item {
	if l.Suggested == nil || l.Suggested.Source == nil {
		return nil
	}
	source := l.Suggested.Source
	items := slices.Clone(source.Items)
	if source.Distinct || source.Aggregates() {
		return items
	}
	for _, column := range l.origin.shared.columnsOf(source.From) {
		if !slices.ContainsFunc(items, func(item program.Item) bool { return item.Name == column.Name }) {
			items = append(items, program.Item{Name: column.Name, Value: column})
		}
	}
	return items
}

func (s *shared) columnsOf(from program.Relation) []*program.Column {
	var columns []*program.Column
	switch r := from.(type) {
	case *program.Join:
		return append(s.columnsOf(r.Left), s.columnsOf(r.Right)...)
	case *program.Scan:
		if table := s.tables[r.Table]; table != nil {
			for _, column := range table.Columns {
				columns = append(columns, &program.Column{Table: r.Alias, Name: column.Name, Type: column.Type})
			}
		}
	case *program.Derived:
		types := program.ColumnTypes(r.Query)
		for i, item := range program.Items(r.Query) {
			columns = append(columns, &program.Column{Table: r.Alias, Name: item.Name, Type: types[i]})
		}
	}
	return columns
}

// suggestedWith returns the suggested mapping with those of the names in its source that it lacks and can have.
func (l *Load) suggestedWith(names ...string) *mapping.Mapping {
	if !slices.ContainsFunc(names, func(name string) bool { return name != "" }) {
		return l.Suggested
	}
	source := *l.Suggested.Source
	added := slices.DeleteFunc(l.sourceItems()[len(source.Items):], func(item program.Item) bool { return !slices.Contains(names, item.Name) })
	if len(added) == 0 {
		return l.Suggested
	}
	source.Items = slices.Concat(source.Items, added)
	widened := *l.Suggested
	widened.Source = &source
	return &widened
}
