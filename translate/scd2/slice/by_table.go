package slice

import (
	"cmp"
	"slices"
	"strings"

	"scd2hive/translate/program"
)

// byTable holds some steps of a run for each table, in order of name. Most runs have a table or two, for which a map
// takes several times the room.
type byTable []tableSteps

type tableSteps struct {
	table program.TableName
	steps []*node
}

func (b byTable) on(table program.TableName) []*node {
	if i, found := b.find(table); found {
		return b[i].steps
	}
	return nil
}

func (b *byTable) add(table program.TableName, step *node) {
	i, found := b.find(table)
	if !found {
		*b = slices.Insert(*b, i, tableSteps{table: table})
	}
	(*b)[i].steps = append((*b)[i].steps, step)
}

func (b byTable) find(table program.TableName) (int, bool) {
	i, _ := slices.BinarySearchFunc(b, table, func(entry tableSteps, table program.TableName) int {
		return cmp.Or(strings.Compare(entry.table.Name, table.Name), strings.Compare(entry.table.Schema, table.Schema))
	})
	// A schema and a parameter may be spelled alike.
	for ; i < len(b) && b[i].table.Name == table.Name && b[i].table.Schema == table.Schema; i++ {
		if b[i].table == table {
			return i, true
		}
	}
	return i, false
}
