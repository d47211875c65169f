package bind

import (
	"slices"

	"scd2hive/translate/program"
)

// useFeeds notes what tells a source from the target of the same name in another schema.
func (index nameIndex) useFeeds(step program.Step) {
	target, _ := program.Written(step)
	set := func(list []program.Assignment) {
		for _, assignment := range list {
			index.of(target).updated = appendNew(index.of(target).updated, assignment.Column)
		}
	}
	switch step := step.(type) {
	case *program.Insert:
		index.of(target).filled = true
		index.useFeed(step.Query, target)
	case *program.Update:
		set(step.Set)
	case *program.Merge:
		index.of(target).filled = index.of(target).filled || step.Insert != nil
		set(step.Set)
		index.useFeed(&program.Select{From: step.Using}, target)
	case *program.ForEach:
		program.EachStep(step.Body, func(inner program.Step) {
			if insert, ok := inner.(*program.Insert); ok {
				index.useFeed(step.Query, insert.Table)
			}
		})
	}
}

func (index nameIndex) useFeed(query program.Query, target program.TableName) {
	block, ok := query.(*program.Select)
	if !ok || block.From == nil {
		return
	}
	switch first := program.Members(block.From)[0].(type) {
	case *program.Derived:
		index.useFeed(first.Query, target)
	case *program.Scan:
		if first.Table.Name == target.Name && first.Table != target {
			index.of(target).feeds = append(index.of(target).feeds, block)
		}
	}
}

// feedsNamesake reports whether a spelling that is never written gives another its rows, with no look at the columns
// that are updated there. A query on the history itself would test its end or its flag.
func (s *spellings) feedsNamesake() bool {
	return len(s.written) == 1 && len(s.updated) > 0 && len(s.feeds) > 0 && !slices.ContainsFunc(s.feeds, func(block *program.Select) bool {
		alias := program.Alias(program.Members(block.From)[0])
		return program.Contains(block.Where, func(e program.Expr) bool {
			column, ok := e.(*program.Column)
			return ok && (column.Table == "" || column.Table == alias) && slices.Contains(s.updated, column.Name)
		})
	})
}
