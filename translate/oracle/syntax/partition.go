package syntax

import (
	"scd2hive/translate/oracle/lex"
	"scd2hive/translate/oracle/query"
	"scd2hive/translate/program"
)

// Partitioning divides a table's rows by ranges or lists of one column's values.
type Partitioning struct {
	Column string
	ByList bool
	// Interval is the width of the ranges that Oracle adds by itself, or nil.
	Interval   program.Expr
	Partitions []Partition
}

// Partition holds the listed values, or those below one value. It has none for DEFAULT and MAXVALUE.
type Partition struct {
	Name   string
	Values []program.Expr
}

// EmptyPartition is TRUNCATE, DROP or EXCHANGE PARTITION.
type EmptyPartition struct {
	Source
	Table      program.TableName
	Partitions []*query.Partition
	// Exchange is the table with which the rows change places, if any.
	Exchange program.TableName
}

// partitioning finds PARTITION BY among a table's clauses. It returns nil for any other kind.
func partitioning(clauses []lex.Token) (found *Partitioning) {
	in := lex.NewReader(clauses)
	if in.Until("partition"); !in.Accept("partition", "by") || !in.Peek().IsAny("range", "list") {
		return nil
	}
	_ = lex.Catch(func() {
		p := &Partitioning{ByList: in.Next().Is("list")}
		in.Expect("(")
		p.Column = in.Name()
		if in.Expect(")"); in.Accept("interval") {
			p.Interval = query.Expr(in.Group())
		}
		for !in.Sees("(", "partition") {
			if in.Sees("(") {
				in.Group()
			} else {
				in.Next()
			}
		}
		for _, tokens := range lex.Split(in.Group()) {
			p.Partitions = append(p.Partitions, partition(lex.NewReader(tokens)))
		}
		found = p
	})
	return found
}

func partition(in *lex.Reader) (p Partition) {
	if in.Expect("partition"); !in.Sees("values") {
		p.Name = in.Path()[0]
	}
	in.Expect("values")
	in.Accept("less", "than")
	if values := in.Group(); len(values) != 1 || !values[0].IsAny("default", "maxvalue") {
		p.Values = query.List(values)
	}
	return p
}

// partitionClause reads an ALTER TABLE that works on partitions. It returns nil if the statement is another.
func (p *parser) partitionClause(in *lex.Reader, alter *AlterTable) Statement {
	if !in.Ahead(1).IsAny("partition", "partitions", "subpartition", "subpartitions") {
		return nil
	}
	switch verb := in.Next(); {
	case verb.IsAny("truncate", "drop", "exchange") && in.AcceptAny("partition", "partitions"):
		empty := &EmptyPartition{Table: alter.Name}
		for more := true; more; more = in.Accept(",") {
			empty.Partitions = append(empty.Partitions, query.ReadPartition(in))
		}
		if p.written(alter.Name); verb.Is("exchange") {
			in.Expect("with", "table")
			empty.Exchange = tableName(in)
			p.written(empty.Exchange)
		}
		skipRest(in)
		return empty
	case verb.IsAny("truncate", "drop", "exchange"):
		lex.Fail(lex.Unsupported, verb, "ALTER TABLE that empties or exchanges a subpartition is not supported")
	case verb.Is("add") && in.Sees("partition"):
		ahead := *in
		alter.MovesBounds = lex.Catch(func() { alter.Partitions = []Partition{partition(&ahead)} }) != nil
	case verb.IsAny("split", "merge", "rename", "coalesce"), hasWord(in.Tokens, "values"):
		alter.MovesBounds = true
	}
	skipRest(in)
	return alter
}

// targetPartition reads the partition that may follow the table which a statement writes.
func targetPartition(in *lex.Reader) *query.Partition {
	if in.Sees("subpartition") && in.Ahead(1).IsAny("(", "for") {
		lex.Fail(lex.Unsupported, in.Peek(), "writing a named subpartition is not supported")
	}
	if in.Ahead(1).IsAny("(", "for") && in.Accept("partition") {
		return query.ReadPartition(in)
	}
	return nil
}
