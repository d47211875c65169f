package slice

import (
	"slices"
	"strconv"

	"scd2hive/translate/finding"
	"scd2hive/translate/program"
)

// Inlined is a night in which the work tables that owe nothing to the target have become queries.
type Inlined struct {
	Steps []program.Step
	// Followed are the work tables that remain.
	Followed []program.TableName
	// Absorbed are the steps that became queries.
	Absorbed []*program.Header
	Findings []finding.Finding
}

type inliner struct {
	*Index
	Inlined
	// contents holds what each inlined table holds so far; nil is no rows.
	contents map[program.TableName]program.Query
	settings map[string]int
	copies   int
}

// Inline turns a night's plain staging steps into the queries that they stand for.
func (x *Index) Inline(cut *Slice, target program.TableName) Inlined {
	in := &inliner{Index: x, contents: map[program.TableName]program.Query{}, settings: map[string]int{}}
	cut = x.withCopies(cut)
	followed := followedTables(cut.Steps, target)
	for _, table := range cut.WorkTables {
		if followed[table] {
			in.Followed = append(in.Followed, table)
		} else {
			in.contents[table] = nil
		}
	}
	program.EachStep(cut.Steps, func(step program.Step) {
		for _, variable := range setBy(step) {
			in.settings[variable]++
		}
	})
	if in.Steps = cut.Steps; len(in.contents) > 0 {
		in.Steps = in.steps(cut.Steps)
	}
	return in.Inlined
}

func setBy(step program.Step) []string {
	switch step := step.(type) {
	case *program.Assign:
		return []string{step.Variable}
	case *program.Fetch:
		return append(slices.Clone(step.Into), step.Found)
	}
	return nil
}

// followedTables returns the tables whose rows must be followed: those that depend on the target, and those that
// are written in a way which no query can stand for.
func followedTables(steps []program.Step, target program.TableName) map[program.TableName]bool {
	followed, tainted := map[program.TableName]bool{target: true}, map[string]bool{}
	blocks := map[program.TableName]program.Step{}
	var visit func(steps []program.Step, within []program.Step, dependent bool)
	visit = func(steps []program.Step, within []program.Step, dependent bool) {
		for _, step := range steps {
			reads := dependent
			(&program.Visitor{
				OnScan: func(scan *program.Scan) {
					block, nested := blocks[scan.Table]
					followed[scan.Table] = followed[scan.Table] || nested && block != nil && !slices.Contains(within, block)
					reads = reads || followed[scan.Table]
				},
				OnExpr: func(e program.Expr) {
					variable, ok := e.(*program.Variable)
					reads = reads || ok && tainted[variable.Name]
				},
			}).Step(step)
			for _, variable := range setBy(step) {
				tainted[variable] = tainted[variable] || reads
			}
			write := step
			if loop, ok := step.(*program.ForEach); ok && asInsert(loop) != nil && !reads {
				write = asInsert(loop)
			}
			if table, ok := program.Written(write); ok {
				block := append([]program.Step{nil}, within...)[len(within)]
				_, isMerge := write.(*program.Merge)
				earlier, seen := blocks[table]
				blocks[table] = block
				followed[table] = followed[table] || reads || isMerge || seen && earlier != block
			}
			switch nested := write.(type) {
			case *program.ForEach:
				visit(nested.Body, append(slices.Clip(within), step), true)
			case *program.If:
				visit(slices.Concat(nested.Then, nested.Else), append(slices.Clip(within), step), reads || len(nested.Else) > 0 && len(nested.Then) > 0)
			}
		}
	}
	// A table that turns out to be followed makes its earlier readers so too.
	for before := -1; before != countTrue(followed); {
		before = countTrue(followed)
		visit(steps, nil, false)
	}
	return followed
}

func countTrue(set map[program.TableName]bool) (n int) {
	for _, member := range set {
		if member {
			n++
		}
	}
	return n
}

// asInsert returns the INSERT ... SELECT that a loop stands for if it only copies its rows, and else nil.
func asInsert(loop *program.ForEach) *program.Insert {
	body, where := loop.Body, program.Expr(nil)
	for len(body) == 1 {
		switch step := body[0].(type) {
		case *program.If:
			if len(step.Else) > 0 {
				return nil
			}
			body, where = step.Then, program.AllOf(where, step.Cond)
		case *program.Insert:
			values, ok := step.Query.(*program.Select)
			plain := ok && values.From == nil && !values.Aggregates()
			(&program.Visitor{OnScan: func(*program.Scan) { plain = false }}).Query(&program.Select{Items: program.Items(step.Query), Where: where})
			if !plain {
				return nil
			}
			rows := &program.Select{Items: values.Items, From: &program.Derived{Query: loop.Query, Alias: loop.Alias}, Where: program.AllOf(where, values.Where)}
			return &program.Insert{Header: step.Header, Table: step.Table, Columns: step.Columns, Query: rows}
		default:
			return nil
		}
	}
	return nil
}

func (in *inliner) steps(steps []program.Step) (kept []program.Step) {
	for _, step := range steps {
		if loop, ok := step.(*program.ForEach); ok && asInsert(loop) != nil && in.inlines(asInsert(loop)) {
			step = asInsert(loop)
		}
		if in.inlines(step) {
			kept = append(kept, in.absorb(step)...)
			continue
		}
		step = (&program.Rewriter{OnScan: in.read}).Step(step)
		switch step := step.(type) {
		case *program.ForEach:
			step.Body = in.steps(step.Body)
		case *program.If:
			step.Then, step.Else = in.steps(step.Then), in.steps(step.Else)
		}
		kept = append(kept, step)
	}
	return kept
}

func (in *inliner) inlines(step program.Step) bool {
	table, writes := program.Written(step)
	_, inlined := in.contents[table]
	return writes && inlined
}

func (in *inliner) read(scan *program.Scan) program.Relation {
	query, inlined := in.contents[scan.Table]
	if !inlined {
		return scan
	}
	if query == nil {
		none := in.rowsOf(scan.Table, nil, func(program.ColumnDef) program.Expr { return nil })
		none.Where = program.Bool(false)
		query = none
	}
	return &program.Derived{Query: query, Alias: scan.Alias}
}

// absorb folds a write into its table's query. A variable that changes later is read through a copy, and the steps
// that make the copies are returned.
func (in *inliner) absorb(step program.Step) (copies []program.Step) {
	if removal, ok := step.(*program.Delete); ok && duplicatesBy(removal) != nil {
		in.dropDuplicates(removal)
		return nil
	}
	step = (&program.Rewriter{OnScan: in.read, OnExpr: func(e program.Expr) program.Expr {
		variable, ok := e.(*program.Variable)
		if !ok || in.settings[variable.Name] < 2 {
			return e
		}
		in.copies++
		name := variable.Name + "#" + strconv.Itoa(in.copies)
		copies = append(copies, &program.Assign{Header: *step.Head(), Variable: name, Value: variable})
		return &program.Variable{Name: name, Type: variable.Type}
	}}).Step(step)
	table, _ := program.Written(step)
	if Empties(step) {
		in.contents[table] = nil
		return nil
	}
	in.Absorbed = append(in.Absorbed, step.Head())
	switch step := step.(type) {
	case *program.Insert:
		if rows := in.inserted(step); in.contents[table] == nil {
			in.contents[table] = rows
		} else {
			in.contents[table] = &program.SetOp{Kind: program.UnionAll, Left: in.contents[table], Right: rows}
		}
	case *program.Update:
		in.contents[table] = in.updated(table, step.Alias, step.Set, step.Where)
	case *program.Delete:
		rest := in.updated(table, step.Alias, nil, nil)
		rest.Where = program.Apply(program.NotTrue, step.Where)
		in.contents[table] = rest
	}
	return copies
}

// rowsOf selects a value for each of a table's columns, converted as storing it would.
func (in *inliner) rowsOf(table program.TableName, from program.Relation, value func(program.ColumnDef) program.Expr) *program.Select {
	rows := &program.Select{From: from}
	definition := in.Table(table)
	for _, column := range definition.Columns {
		item := program.Item{Name: column.Name, Value: value(column)}
		if item.Value == nil {
			item.Value = program.Null()
		} else if (!definition.Inferred || column.TypeCopied) && program.Converts(program.TypeOf(item.Value), column.Type) {
			item.Value = &program.Cast{Value: item.Value, To: column.Type}
		}
		rows.Items = append(rows.Items, item)
	}
	return rows
}

func (in *inliner) inserted(step *program.Insert) *program.Select {
	step = &program.Insert{Table: step.Table, Columns: step.Columns, Query: named(step.Query, step.Columns)}
	items := program.Items(step.Query)
	block, isBlock := step.Query.(*program.Select)
	reuse := isBlock && !block.Distinct && (len(block.GroupBy) > 0 || !block.Aggregates())
	types := program.ColumnTypes(step.Query)
	alias := step.Table.Name + "_rows"
	rows := in.rowsOf(step.Table, &program.Derived{Query: step.Query, Alias: alias}, func(column program.ColumnDef) program.Expr {
		switch i := slices.Index(step.Columns, column.Name); {
		case i < 0 || i >= len(items):
			return nil
		case reuse:
			return items[i].Value
		default:
			return &program.Column{Table: alias, Name: items[i].Name, Type: types[i]}
		}
	})
	if reuse {
		renamed := *block
		renamed.Items = rows.Items
		return &renamed
	}
	return rows
}

// named gives the items that the job leaves unnamed the names of the columns that they fill.
func named(query program.Query, columns []string) program.Query {
	if set, ok := query.(*program.SetOp); ok {
		renamed := *set
		renamed.Left, renamed.Right = named(set.Left, columns), named(set.Right, columns)
		return &renamed
	}
	renamed := *query.(*program.Select)
	renamed.Items = slices.Clone(renamed.Items)
	for i, item := range renamed.Items[:min(len(columns), len(renamed.Items))] {
		if item.Name == program.MadeUpName(i) && !slices.ContainsFunc(renamed.Items, func(other program.Item) bool { return other.Name == columns[i] }) {
			renamed.Items[i].Name = columns[i]
		}
	}
	return &renamed
}

func (in *inliner) updated(table program.TableName, alias string, set []program.Assignment, where program.Expr) *program.Select {
	return in.rowsOf(table, in.read(&program.Scan{Table: table, Alias: alias}), func(column program.ColumnDef) program.Expr {
		own := &program.Column{Table: alias, Name: column.Name, Type: column.Type}
		switch i := slices.IndexFunc(set, func(a program.Assignment) bool { return a.Column == column.Name }); {
		case i < 0:
			return own
		case where == nil:
			return set[i].Value
		default:
			return &program.Case{Whens: []program.When{{Cond: where, Then: set[i].Value}}, Else: own}
		}
	})
}
