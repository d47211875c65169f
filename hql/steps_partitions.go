package hql

import (
	"strings"
)

// noPartitions makes an overwrite of a table that is partitioned unawares fail. It would leave the partitions for which
// it has no row.
const noPartitions = "set hive.exec.dynamic.partition=false;"

func (r Result) partitionNames() []string { return r.columnNames()[len(r.Columns)-r.Partitions:] }

func (w *stepsWriter) createResult(r result) string {
	if r.Partitions == 0 {
		return w.CreateTable(r.Table, r.Columns)
	}
	var p printer
	stored := len(r.Columns) - r.Partitions
	p.write(w.create(r.Table) + " ")
	p.definitions(r.Columns[:stored])
	p.write(" partitioned by ")
	p.definitions(r.Columns[stored:])
	return lines(p.String(), w.storage()+";")
}

// replace overwrites a real table, or those of its partitions that the rows are in.
func (w *stepsWriter) replace(r result, rows Relation) string {
	if r.Partitions == 0 {
		return insertOverwrite(r.Table, rows)
	}
	return lines("set hive.exec.dynamic.partition=true;", "set hive.exec.dynamic.partition.mode=nonstrict;",
		insert("insert overwrite table "+r.Table.String()+" partition ("+strings.Join(mapped(r.partitionNames(), Identifier), ", ")+")", rows), noPartitions)
}

// partitionStops require that the partitions of the new rows are just those that the job empties.
func (w *stepsWriter) partitionStops() []Stop {
	var stops []Stop
	for _, r := range w.results {
		if r.Partitions == 0 {
			continue
		}
		names := r.partitionNames()
		partitions := func(table Table, condition Expr, isNew int) *Select {
			items := append(columnsOf(w.alias, names...), Item{integer(isNew), r.unused("is_new")})
			return &Select{Distinct: true, Items: items, From: []From{from(table, w.alias)}, Where: condition.on(w.alias)}
		}
		left := selectFrom(columnsOf(w.alias, names...), from(UnionAll{partitions(r.Table, r.Except, 0), partitions(w.names[r.Rows], Expr{}, 1)}, w.alias))
		left.GroupBy, left.Having = refs(w.alias, names...), Format("max({1}) = 0", Ref(w.alias, r.unused("is_new")))
		stops = append(stops, Stop{OtherPartitions,
			"the job empties partitions of " + r.Table.plain() + " for which it has no new row. If that is right, drop them and run this again", left, names})
		if !r.Except.IsZero() {
			stops = append(stops, Stop{OtherPartitions,
				"the job adds rows to partitions of " + r.Table.plain() + " that it does not empty, and they would be overwritten", partitions(w.names[r.Rows], notTrue(r.Except), 1), names})
		}
	}
	return stops
}
