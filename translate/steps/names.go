package steps

import (
	"strconv"
	"strings"

	"scd2hive/translate/program"
)

// names hands out names that the job does not use.
type names struct {
	aliases, columns map[string]bool
	// versions counts the work tables of each stem.
	versions map[string]int
}

func namesIn(steps []program.Step, define func(program.TableName) *program.Table) *names {
	n := &names{aliases: map[string]bool{}, columns: map[string]bool{}, versions: map[string]int{}}
	items := func(query program.Query) {
		for _, item := range program.Items(query) {
			n.columns[item.Name] = true
		}
	}
	table := func(name program.TableName) {
		if def := define(name); def != nil {
			for _, column := range def.Columns {
				n.columns[column.Name] = true
			}
		}
	}
	walk := program.Rewriter{
		OnScan: func(scan *program.Scan) program.Relation {
			n.aliases[scan.Alias] = true
			table(scan.Table)
			return scan
		},
		OnDerived: func(derived *program.Derived) program.Relation {
			n.aliases[derived.Alias] = true
			items(derived.Query)
			return derived
		},
	}
	program.EachStep(steps, func(step program.Step) {
		walk.Step(step)
		if name, writes := program.Written(step); writes {
			table(name)
		}
		n.aliases[targetAlias(step)] = true
		switch s := step.(type) {
		case *program.ForEach:
			n.aliases[s.Alias] = true
			items(s.Query)
		case *program.Insert:
			items(s.Query)
		case *program.Fetch:
			items(s.Query)
		}
	})
	return n
}

// targetAlias returns the alias by which a step reads the table that it changes, if it has one.
func targetAlias(step program.Step) string {
	switch s := step.(type) {
	case *program.Update:
		return s.Alias
	case *program.Delete:
		return s.Alias
	case *program.Merge:
		return s.Alias
	}
	return ""
}

// alias and column give the same name for the same stem, each time.
func (n *names) alias(stem string) string {
	return unused(stem, func(name string) bool { return n.aliases[name] })
}

func (n *names) column(stem string) string {
	return unused(stem, func(name string) bool { return n.columns[name] })
}

func unused(stem string, taken func(string) bool) string {
	name := stem
	for i := 2; taken(name); i++ {
		name = stem + "_" + strconv.Itoa(i)
	}
	return name
}

// maxStem leaves room, in Hive's 128 characters, for a prefix that tells one script's tables from another's.
const maxStem = 48

// plainName keeps the letters and digits of ASCII, and starts with a letter.
func plainName(name string) string {
	words := strings.FieldsFunc(strings.ToLower(name), func(c rune) bool { return (c < 'a' || c > 'z') && (c < '0' || c > '9') })
	if len(words) == 0 || words[0][0] < 'a' {
		words = append([]string{"t"}, words...)
	}
	name = strings.Join(words, "_")
	return name[:min(len(name), maxStem)]
}
