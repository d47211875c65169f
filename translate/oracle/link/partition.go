package link

import (
	"cmp"
	"slices"
	"strings"

	"scd2hive/translate/finding"
	"scd2hive/translate/oracle/lex"
	"scd2hive/translate/oracle/query"
	"scd2hive/translate/oracle/syntax"
	"scd2hive/translate/program"
)

// A partition is the rows for which a condition holds, and the table's definition says which.

func (l *Library) repartition(table *program.Table, alter *syntax.AlterTable) {
	if p := l.partitionings[table]; p != nil && alter.MovesBounds {
		delete(l.partitionings, table)
	} else if p != nil && alter.Partitions != nil {
		grown := *p
		grown.Partitions = slices.Concat(p.Partitions, alter.Partitions)
		l.partitionings[table] = &grown
	}
}

// inPartition returns the condition for a scan's rows, or nil if the input does not tell it.
func (r *run) inPartition(scan *program.Scan, partition *query.Partition) program.Expr {
	p := r.library.partitionings[r.definition(scan.Table)]
	if p == nil || r.moved[scan.Table.Name] {
		return nil
	}
	key := &program.Column{Table: scan.Alias, Name: p.Column}
	if partition.For != nil {
		return r.besideValue(p, key, r.expr(partition.For, nil))
	}
	name := partition.Name
	r.try(func() { name = r.fixedIdentifier(name) })
	if at := slices.IndexFunc(p.Partitions, func(other syntax.Partition) bool { return other.Name == name }); at >= 0 {
		return r.withinBounds(p, at, key)
	}
	// 'TRUNCATE PARTITION p_' || v_day
	pieces := lex.Pieces(name)
	last := pieces[len(pieces)-1]
	if !p.ByList || len(pieces) != 2 || !last.Placeholder || pieces[0].Placeholder || columnType(r.definition(scan.Table).Columns, p.Column).IsTemporal() {
		return nil
	}
	r.note(finding.AssumedCode, "the partition %s of %s was taken to hold the rows whose %s is what its name ends with", name, scan.Table, p.Column)
	return program.Apply(program.Equal, key, r.placeholder(last.Text))
}

// fixedIdentifier is identifier for a name that differs from night to night, so that one night's example will not do.
func (r *run) fixedIdentifier(name string) string {
	for _, piece := range lex.Pieces(name) {
		if piece.Placeholder && r.holes[piece.Text].constant == nil {
			r.refuseName(name)
		}
	}
	return r.identifier(name)
}

// withinBounds tests a value. NULL belongs to MAXVALUE, and to DEFAULT unless a list has it.
func (r *run) withinBounds(p *syntax.Partitioning, at int, value program.Expr) program.Expr {
	values := r.exprs(p.Partitions[at].Values, nil)
	switch {
	case p.ByList && values == nil:
		var others []program.Expr
		for i, other := range p.Partitions {
			if other.Values != nil {
				others = append(others, r.withinBounds(p, i, value))
			}
		}
		return program.Apply(program.NotTrue, cmp.Or(program.AnyOf(others...), program.Expr(program.Bool(false))))
	case p.ByList:
		for i, listed := range values {
			if values[i] = program.Apply(program.Equal, value, listed); program.IsNullLiteral(listed) {
				values[i] = program.Apply(program.IsNull, value)
			}
		}
		return program.AnyOf(values...)
	}
	var lower program.Expr
	if at > 0 && p.Partitions[at-1].Values != nil {
		lower = program.Apply(program.GreaterOrEqual, value, r.expr(p.Partitions[at-1].Values[0], nil))
	}
	switch {
	case values != nil:
		return program.AllOf(lower, program.Apply(program.Less, value, values[0]))
	case lower == nil:
		return program.Bool(true)
	}
	return program.AnyOf(lower, program.Apply(program.IsNull, value))
}

// besideValue tests that a key falls into the same partition as a value.
func (r *run) besideValue(p *syntax.Partitioning, key, value program.Expr) program.Expr {
	var shared, declared []program.Expr
	for at := range p.Partitions {
		declared = append(declared, r.withinBounds(p, at, value))
		shared = append(shared, program.AllOf(declared[at], r.withinBounds(p, at, key)))
	}
	added := program.Apply(program.Equal, key, value)
	if !p.ByList {
		unit := map[string]string{"numtodsinterval(1, 'day')": "DD", "numtoyminterval(1, 'month')": "MM", "numtoyminterval(1, 'year')": "YYYY"}[strings.ToLower(program.Format(p.Interval))]
		if unit == "" && p.Interval != nil {
			return nil
		} else if unit == "" {
			return program.AnyOf(shared...)
		}
		for i, arg := range added.Args {
			added.Args[i] = &program.Call{Name: "trunc", Args: []program.Expr{arg, program.Text(unit)}}
		}
	}
	r.note(finding.AssumedCode, "each partition that is added to the table was taken to hold one value, or one calendar day, month or year")
	return program.AnyOf(append(shared, program.AllOf(program.Apply(program.NotTrue, program.AnyOf(declared...)), added))...)
}

func (r *run) enterPartition(node *query.PartitionScan, s *scope) program.Relation {
	scan := r.enterTable(node.Table, node.Alias, s)
	within := r.inPartition(scan, node.Partition)
	if within == nil {
		if node.Partition.For != nil || lex.HasPlaceholder(node.Partition.Name) {
			r.refusePartition(scan.Table)
		}
		r.note(finding.PartitionIgnored, "the job reads only the partition %s of %s; the HQL reads the whole table", node.Partition.Name, scan.Table.Name)
		return scan
	}
	rows := &program.Derived{Query: everyRow(scan, within), Alias: scan.Alias}
	s.relations[len(s.relations)-1].node = rows
	return rows
}

func everyRow(scan *program.Scan, where program.Expr) *program.Select {
	return &program.Select{Items: []program.Item{{Value: &program.Star{}}}, From: scan, Where: where}
}

// writtenPartition returns the condition for the rows that a write is limited to, or nil if it names no partition.
func (r *run) writtenPartition(target *program.Scan, partition *query.Partition) program.Expr {
	if partition == nil {
		return nil
	}
	within := r.inPartition(target, partition)
	if within == nil {
		r.refusePartition(target.Table)
	}
	return within
}

func (r *run) refusePartition(table program.TableName) {
	r.refuse(finding.Unsupported, "which rows this partition of %s holds is not known; give the table's definition with --schema, or write the condition out", table)
}

// emptyPartition deletes the rows, and fires no trigger. An exchange moves them through a scratch table.
func (r *run) emptyPartition(s *syntax.EmptyPartition) {
	target := r.enterTable(s.Table, "", &scope{})
	var within program.Expr
	for _, partition := range s.Partitions {
		within = program.AnyOf(within, r.writtenPartition(target, partition))
	}
	remove := &program.Delete{Table: target.Table, Alias: target.Alias, Where: within}
	if s.Exchange.Name == "" {
		r.record(remove)
		return
	}
	other, columns := r.enterTable(s.Exchange, "", &scope{}), columnNames(r.definition(target.Table).Columns)
	scratch := &program.Scan{Table: program.TableName{Name: r.unique(target.Table.Name + "_exchanged")}, Alias: "exchanged"}
	held := &program.Table{Name: scratch.Table, Temporary: true, Place: r.place()}
	for _, column := range r.definition(target.Table).Columns {
		held.Columns = append(held.Columns, program.ColumnDef{Name: column.Name, Type: column.Type})
	}
	r.tables = append(r.tables, held)
	for _, step := range []program.Step{
		&program.Truncate{Table: scratch.Table, Defines: true},
		&program.Insert{Table: scratch.Table, Query: everyRow(target, within)},
		remove,
		&program.Insert{Table: target.Table, Columns: columns, Query: everyRow(other, nil)},
		&program.Truncate{Table: other.Table},
		&program.Insert{Table: other.Table, Query: everyRow(scratch, nil)},
	} {
		r.record(step)
	}
	if slices.ContainsFunc(r.definition(target.Table).Columns, func(c program.ColumnDef) bool { return c.Default != nil && c.Applies == program.Always }) {
		r.note(finding.Unsupported, "exchanging a partition of %s, whose key an identity or a trigger always fills, is not supported", target.Table)
	}
}
