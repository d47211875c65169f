package steps

import (
	"cmp"
	"slices"
	"strings"

	"scd2hive/translate/finding"
	"scd2hive/translate/program"
)

// fetch stores the row of a SELECT INTO, with the number of rows that it found.
//
//	select a into x from t   becomes   select max(q.a) as x, sum(1) as rows_found from (select a from t) q
func (r *rewriter) fetch(s *program.Fetch) {
	query := r.resolveQuery(s.Query)
	if len(program.Items(query)) < len(s.Into) {
		r.report(finding.Unsupported, "the query has fewer columns than there are variables")
		return
	}
	if row, ok := rowOfValues(query); ok {
		r.fetched(s, r.drawOnce(valuesOf(row.Items)), program.Int(1))
		return
	}
	block, _ := query.(*program.Select)
	if givesOneRow(query) {
		r.fetched(s, r.storeAggregates(s, block, s.Into), program.Int(1))
		return
	}
	if block != nil && drawsNumbers(block) {
		query = r.storeDrawn(block)
	}
	alias := r.names.alias("q")
	summary := selectAll(query, alias)
	summary.Items = summary.Items[:len(s.Into)]
	for i, item := range summary.Items {
		summary.Items[i].Value = call("max", item.Value)
	}
	summary.Items = append(summary.Items, program.Item{Name: r.names.column("rows_found"), Value: call("sum", program.Int(1))})
	values := r.storeAggregates(s, summary, append(slices.Clip(s.Into), "rows_found"))
	count := values[len(s.Into)]
	if !givesAtMostOneRow(query) {
		r.guardWhen(ManyRows, exceeds(count, 1), "SELECT INTO finds more than one row")
	}
	if s.Found == "" {
		r.guardWhen(NoRow, isNull(count), "SELECT INTO finds no row")
		count = program.Int(1)
	}
	r.fetched(s, values, count)
}

// storeDrawn has the numbers of SELECT seq.NEXTVAL, ... INTO drawn beforehand, which one row allows.
func (r *rewriter) storeDrawn(block *program.Select) program.Query {
	drawn := *block
	drawn.Items = slices.Clone(block.Items)
	for i, value := range r.drawOnce(valuesOf(block.Items)) {
		drawn.Items[i].Value = value
	}
	return &drawn
}

// storeAggregates stores the first items of a block that folds all its rows, under the given names.
func (r *rewriter) storeAggregates(s *program.Fetch, block *program.Select, names []string) []program.Expr {
	if len(names) == 0 {
		return nil
	}
	row := &program.Select{From: block.From, Where: block.Where}
	for i, name := range names {
		name = unused(plainName(name), func(name string) bool { return indexOfItem(row.Items, name) >= 0 })
		row.Items = append(row.Items, program.Item{Name: name, Value: block.Items[i].Value})
	}
	if !row.Aggregates() {
		expose(row, "", "rows_found", call("count"))
	}
	purpose := "the values of " + cmp.Or(strings.Join(s.Into, ", "), "the lookup")
	if r.loop != nil {
		folded := r.lateral().foldPerPass(row)
		return r.widen(purpose, folded.From, folded.Items...)
	}
	row.Where = filter(both(r.path, row.Where))
	stored := r.storeOne(names[0], purpose, row)
	var cells []program.Expr
	for _, item := range row.Items {
		cells = append(cells, r.cell(stored, item.Name))
		r.noteWhole(cells[len(cells)-1], item.Value)
	}
	return cells
}

// fetched gives the variables their values. With no row, those and the count are NULL, and the variables stay as they are.
func (r *rewriter) fetched(s *program.Fetch, values []program.Expr, count program.Expr) {
	found := unless(folded(program.Apply(program.IsNull, count)))
	for i, name := range s.Into {
		before := r.variable(name)
		if isNullValue(before.value) {
			before.value = values[i]
		}
		r.variables[name] = r.chosen(name, found, fresh(values[i]), before)
	}
	r.variables[rowCountVariable] = fresh(flag(found))
	if s.Found != "" {
		r.variables[s.Found] = fresh(flag(found))
	}
}
