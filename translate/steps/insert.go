package steps

import (
	"slices"

	"scd2hive/translate/finding"
	"scd2hive/translate/program"
)

func (r *rewriter) insert(s *program.Insert) {
	if len(s.Columns) != len(program.Items(s.Query)) {
		r.report(finding.Unsupported, "the insert has %d values for %d columns", len(program.Items(s.Query)), len(s.Columns))
		return
	}
	query := r.resolveQuery(r.withoutRejects(s))
	row, single := rowOfValues(query)
	if single && slices.ContainsFunc(variablesSet(s), func(name string) bool { return name != rowCountVariable && r.usage.currentValues[name] }) {
		query = r.storeDrawn(row)
	}
	block, ok := query.(*program.Select)
	if !ok || block.Distinct {
		block = selectAll(query, r.names.alias("q"))
	}
	count := r.add(r.table(s.Table), s.Columns, block, nil)
	if single {
		count = program.Int(1)
	}
	r.variables[rowCountVariable] = fresh(count)
}

// add stores the rows of a block, whose items fill the given columns, as a new part of a table, and returns their
// number. If the block has been made for the passes already, from is the source that tells them.
func (r *rewriter) add(t table, columns []string, block *program.Select, from *change) program.Expr {
	whole := *block
	whole.Items = nil
	for _, column := range t.columns() {
		value := typedNull(column.Type)
		if i := slices.Index(columns, column.Name); i >= 0 {
			value = block.Items[i].Value
		} else if column.Name == t.rowID {
			value = nextRowID()
		}
		whole.Items = append(whole.Items, program.Item{Name: column.Name, Value: value})
	}
	if block.Aggregates() && !whole.Aggregates() {
		r.report(finding.Unsupported, "the insert names a column that %s lacks", t.def.Name)
	}
	spread := r.forPasses
	if from != nil {
		spread = from.withPass
	}
	var rows program.Query
	var numbers *numbering
	if drawsNumbers(&whole) {
		numbers = r.numbering(&whole)
		rows = numbers.over(spread(numbers.rows), nil)
	} else {
		rows = spread(&whole)
	}
	counted := rows
	if r.loop != nil && !r.loop.watches(t.def.Name) {
		rows = r.firstColumns(rows, len(whole.Items))
	}
	part := r.storeRows(t.def, "_new", "the rows that are added to "+t.def.Name.String(), rows)
	if numbers != nil {
		numbers.drawn(r.count(part))
	}
	t.parts = append(slices.Clip(t.parts), part)
	r.write(r.checked(t, part, whole.Items, true))
	if r.loop == nil {
		return r.count(part)
	}
	numberName := r.loop.numberName
	if alias := r.names.alias("t"); r.loop.watches(t.def.Name) {
		counted = &program.Select{Items: part.items(alias)[len(whole.Items):], From: part.scan(alias)}
	}
	r.noteImage(image{table: t.def.Name}, func(columns []string) []program.Query {
		alias := r.names.alias("t")
		image := &program.Select{From: part.scan(alias)}
		for _, name := range append(slices.Clip(columns), numberName) {
			image.Items = append(image.Items, program.Item{Name: name, Value: part.column(alias, name)})
		}
		return []program.Query{image}
	})
	return r.countPerPass(counted)
}

// firstColumns drops the last columns of a query.
func (r *rewriter) firstColumns(query program.Query, count int) program.Query {
	block, ok := query.(*program.Select)
	if !ok || block.Distinct {
		block = selectAll(query, r.names.alias("q"))
	}
	narrow := *block
	narrow.Items = block.Items[:count]
	return &narrow
}

// withoutRejects filters out the rows that LOG ERRORS and its like pass over. For a value that cannot be converted, and
// for new rows that share a key with one another, of which any might be kept, the script still stops.
func (r *rewriter) withoutRejects(s *program.Insert) program.Query {
	if s.SkipsRows == 0 {
		return s.Query
	}
	block, ok := s.Query.(*program.Select)
	if !ok || !isSimple(block) {
		block = selectAll(s.Query, r.names.alias("offered"))
	}
	def, accepted := r.table(s.Table).def, *block
	values := redirecting([]string{""}, func(column *program.Column) program.Expr {
		if i := slices.Index(s.Columns, column.Name); i >= 0 {
			return held(block.Items[i].Value, column.Type, r.isWhole)
		}
		return typedNull(column.Type)
	})
	reject := func(fault program.Expr) {
		if !anyContains([]program.Expr{fault}, isA[*program.NextValue]) {
			accepted.Where = filter(both(accepted.Where, unless(fault)))
		}
	}
	for _, rule := range rowRules(def) {
		if s.SkipsRows&program.BadValue != 0 {
			reject(values.Expr(rule.broken))
		}
	}
	for _, key := range def.UniqueKeys {
		offered := make([]program.Expr, len(key.Values))
		alias := r.names.alias("held")
		var same, some program.Expr
		for i, value := range key.Values {
			offered[i] = values.Expr(value)
			same, some = program.AllOf(same, program.Apply(program.Same, renamed(value, "", alias), offered[i])), program.AnyOf(some, notNull(offered[i]))
		}
		if s.SkipsRows&program.DuplicateKey != 0 {
			reject(program.AllOf(some, exists(&program.Scan{Table: s.Table, Alias: alias}, same)))
		}
	}
	return &accepted
}
