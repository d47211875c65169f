package steps

import (
	"slices"
	"strconv"
	"strings"

	"scd2hive/translate/program"
)

// demand holds the columns that are read of each work table. A table that is only counted has an empty set.
type demand map[program.TableName]map[string]bool

func (d demand) table(name program.TableName) map[string]bool {
	if d[name] == nil {
		d[name] = map[string]bool{}
	}
	return d[name]
}

// add notes what a query reads. Where an alias stands for several tables, each is taken to supply all its columns.
func (d demand) add(query program.Query) {
	tables, columns := map[program.Scan]bool{}, map[string]map[string]bool{}
	(&program.Visitor{
		OnScan: func(scan *program.Scan) { tables[*scan] = true },
		OnExpr: func(e program.Expr) {
			if column, ok := e.(*program.Column); ok {
				if columns[column.Table] == nil {
					columns[column.Table] = map[string]bool{}
				}
				columns[column.Table][column.Name] = true
			}
		},
	}).Query(query)
	for scan := range tables {
		wanted := d.table(scan.Table)
		for name := range columns[scan.Alias] {
			wanted[name] = true
		}
	}
}

// prune keeps the guards, and the work tables and columns that they or the results read.
func (r *rewriter) prune(results []Result) []Block {
	wanted, replaced := demand{}, map[program.TableName]program.TableName{}
	for _, result := range results {
		for _, column := range result.Table.Columns {
			wanted.table(result.Rows)[column.Name] = true
		}
	}
	var blocks []Block
	for _, b := range slices.Backward(r.blocks) {
		var kept []Action
		for _, action := range slices.Backward(b.actions) {
			if overwrite, ok := action.(*Overwrite); ok {
				name := overwrite.Table.Name
				if wanted[name] == nil {
					continue
				}
				if s := r.stored[name]; s.addsNothing(wanted[name]) {
					replaced[name] = s.widens.Table.Name
					for column := range wanted[name] {
						wanted.table(s.widens.Table.Name)[column] = true
					}
					wanted.table(s.widens.Table.Name)
					continue
				}
				narrow(overwrite, wanted[name])
			}
			if query := QueryOf(action); query != nil {
				wanted.add(query)
				kept = append(kept, action)
			}
		}
		if slices.Reverse(kept); len(kept) > 0 || b.remark != "" {
			blocks = append(blocks, Block{Header: *b.header, Remark: b.remark, Actions: kept})
		}
	}
	slices.Reverse(blocks)
	r.renumber(blocks, results, replaced)
	return blocks
}

func (s *stored) addsNothing(wanted map[string]bool) bool {
	return s.widens != nil && !slices.ContainsFunc(s.Table.Columns[len(s.widens.types):], func(c program.ColumnDef) bool { return wanted[c.Name] })
}

// narrow drops the columns that nothing reads, where that cannot change the rows.
func narrow(overwrite *Overwrite, wanted map[string]bool) {
	block, ok := overwrite.Query.(*program.Select)
	if !ok || block.Distinct || overwrite.Of.Name != "" {
		return
	}
	narrowed := *block
	narrowed.Items = slices.DeleteFunc(slices.Clone(block.Items), func(item program.Item) bool { return !wanted[item.Name] })
	if len(narrowed.Items) == 0 || narrowed.Aggregates() != block.Aggregates() {
		return
	}
	def := *overwrite.Table
	def.Columns = slices.DeleteFunc(slices.Clone(def.Columns), func(column program.ColumnDef) bool { return !wanted[column.Name] })
	overwrite.Table, overwrite.Query = &def, &narrowed
}

// renumber gives the work tables that are left their names: customer_1, customer_2.
func (r *rewriter) renumber(blocks []Block, results []Result, replaced map[program.TableName]program.TableName) {
	final := map[program.TableName]program.TableName{}
	rename := program.Rewriter{OnScan: func(scan *program.Scan) program.Relation {
		name := scan.Table
		for IsWork(replaced[name]) {
			name = replaced[name]
		}
		if IsWork(name) {
			name = final[name]
		}
		return &program.Scan{Table: name, Alias: scan.Alias}
	}}
	(&Program{Blocks: blocks}).EachAction(func(_ *Block, action Action) {
		switch a := action.(type) {
		case *Guard:
			a.Rows = rename.Query(a.Rows)
		case *Overwrite:
			stem, _, _ := strings.Cut(a.Table.Name.Name, serialMark)
			r.names.versions[stem]++
			final[a.Table.Name] = program.TableName{Schema: WorkSchema, Name: stem + "_" + strconv.Itoa(r.names.versions[stem])}
			a.Table.Name, a.Query = final[a.Table.Name], rename.Query(a.Query)
		}
	})
	for i := range results {
		results[i].Rows = final[results[i].Rows]
	}
}
