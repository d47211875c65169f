package steps

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"

	"scd2hive/translate/finding"
	"scd2hive/translate/program"
)

// sequence is the state of a sequence that the run has drawn from.
type sequence struct {
	// last is the number last given. It is stored only when it is needed again.
	last program.Expr
	step int64
	// writer is the block that last drew from it.
	writer *block
}

// These sequences start afresh, the first with each run and the second with each statement.
const (
	rowIDSequence  = "(rowid)"
	rowNumSequence = "(rownum)"
)

const (
	currentSuffix = ".currval"
	lastColumn    = "last_number"
)

// SequenceName is the name by which a sequence is known. It leaves out the schema, which one job may write and another not.
func SequenceName(next *program.NextValue) string {
	if next.Sequence == rowIDSequence || next.Sequence == rowNumSequence {
		return next.Sequence
	}
	return plainName(next.Sequence[strings.LastIndex(next.Sequence, ".")+1:])
}

// currentValue names the variable that holds a sequence's CURRVAL.
func currentValue(next *program.NextValue) string { return SequenceName(next) + currentSuffix }

func sequenceTable(name string) *program.Table {
	return &program.Table{
		Name:    program.TableName{Name: name + "_last"},
		Columns: []program.ColumnDef{{Name: lastColumn, Type: program.Type{Kind: program.NumberType, Precision: 28}}},
	}
}

func number(n int64) program.Expr {
	return &program.Literal{Kind: program.NumberLiteral, Text: strconv.FormatInt(n, 10)}
}

// sequence returns a sequence's state, with its last number in a form that can be repeated.
func (r *rewriter) sequence(next *program.NextValue) sequence {
	name := SequenceName(next)
	s, ok := r.sequences[name]
	switch {
	case name == rowNumSequence || name == rowIDSequence && !ok:
		s = sequence{last: program.Int(0), step: 1}
	case !ok:
		s.step = cmp.Or(next.Increment, 1)
		s.last = r.lastBeforeRun(next, s.step)
	}
	if !r.repeatable(s.last, maxConditionSize) {
		s.last = r.storeScalar(name, "the last number that "+name+" gave", s.last)
		r.whole[s.last] = true
	}
	r.sequences[name] = s
	return s
}

// lastBeforeRun is the furthest of the number that the last run left, of those in the tables, and of START WITH.
func (r *rewriter) lastBeforeRun(next *program.NextValue, step int64) program.Expr {
	name, alias := SequenceName(next), r.names.alias("t")
	furthest := "max"
	if step < 0 {
		furthest = "min"
	}
	kept := sequenceTable(name)
	wide := kept.Columns[0].Type
	start := cmp.Or(next.Start, 1)
	if next.Increment != 0 {
		start = next.Start
	}
	var known program.Query = &program.Select{Items: []program.Item{{Name: lastColumn, Value: &program.Cast{Value: number(start - step), To: wide}}}}
	for _, seed := range append([]Column{{Table: kept.Name, Name: lastColumn, Type: wide}}, r.seeds[name]...) {
		value := &program.Cast{Value: call(furthest, &program.Column{Table: alias, Name: seed.Name, Type: seed.Type}), To: wide}
		known = unionAll(known, &program.Select{Items: []program.Item{{Name: lastColumn, Value: value}}, From: &program.Scan{Table: seed.Table, Alias: alias}})
	}
	all := selectAll(known, r.names.alias("n"))
	return scalar(call(furthest, all.Items[0].Value), all.From, nil)
}

// after is the number that the sequence gives at its nth use from now.
func (s sequence) after(n program.Expr) program.Expr {
	if s.step != 1 {
		n = program.Apply(program.Multiply, n, number(s.step))
	}
	return plus(s.last, n)
}

func (r *rewriter) advance(name string, s sequence, count program.Expr) {
	s.last, s.writer = s.after(count), r.block
	r.sequences[name] = s
}

// drawOnce replaces the NEXTVALs of a statement that has one row, in each pass, and sets CURRVAL.
func (r *rewriter) drawOnce(values []program.Expr) []program.Expr {
	drawn := map[string]program.Expr{}
	values = slices.Clone(values)
	for i, value := range values {
		values[i] = substitute(value, func(e program.Expr) program.Expr {
			next, ok := e.(*program.NextValue)
			if !ok {
				return nil
			}
			name := SequenceName(next)
			if drawn[name] == nil {
				drawn[name] = r.draw(next)
				r.variables[currentValue(next)] = fresh(drawn[name])
			}
			return drawn[name]
		})
	}
	return values
}

func (r *rewriter) draw(next *program.NextValue) program.Expr {
	name, s := SequenceName(next), r.sequence(next)
	if r.loop == nil {
		r.advance(name, s, flag(r.path))
		return s.after(program.Int(1))
	}
	var taking []program.Expr
	if r.path != nil {
		taking = append(taking, flag(r.path))
	}
	r.advance(name, s, scalar(call("count"), r.loop.scan(), r.path))
	nth := over(call("row_number"), taking, thenBy(nil, r.loop.number()))
	return r.storeValue(name, "the next number of "+name+" for each row", choose(r.path, s.after(nth), program.Null()))
}

func drawsNumbers(block *program.Select) bool {
	return anyContains(valuesOf(block.Items), isA[*program.NextValue])
}

// numbering splits a block that draws from sequences into its rows, and a block that numbers them.
//
//	select s.nextval, a from t   becomes   select last + row_number() over (order by n.a), n.a from (select a from t) n
type numbering struct {
	r *rewriter
	// rows has all that the items read, and items read it by alias.
	rows  *program.Select
	items []program.Item
	alias string
	order []program.Order
	used  map[string]sequence
}

func (r *rewriter) numbering(block *program.Select) *numbering {
	n := &numbering{r: r, alias: r.names.alias("n"), used: map[string]sequence{}}
	rows := *block
	rows.Items = nil
	for _, item := range block.Items {
		value := substitute(item.Value, func(e program.Expr) program.Expr {
			switch e := e.(type) {
			case *program.NextValue:
				n.used[SequenceName(e)] = r.sequence(e)
				return e
			case *program.Literal, *program.Param, *program.Clock:
				return e
			}
			// A choice stays whole, so that an arm that may fail is evaluated only where it is taken.
			if program.Contains(e, isA[*program.NextValue]) || isNullValue(e) {
				return nil
			}
			return expose(&rows, n.alias, item.Name, e)
		})
		n.items = append(n.items, program.Item{Name: item.Name, Value: value})
	}
	if len(rows.Items) == 0 {
		rows.Items = one()
	}
	sorted, order := withSortKeys(&rows, n.alias)
	n.rows, n.order = sorted.(*program.Select), order
	return n
}

// over numbers the rows, as given after any filter. Their order is total, but for rows that are alike in all columns.
// If only is a column of the rows, those where it is 1 are numbered apart from the rest.
func (n *numbering) over(rows program.Query, only *program.Column) *program.Select {
	numbered := selectAll(rows, n.alias)
	order := n.order
	columns := numbered.Items
	numbered.Items = nil
	var partition []program.Expr
	if only != nil {
		partition = append(partition, only)
	}
	var pass []program.Item
	if n.r.loop != nil {
		if i := indexOfItem(columns, n.r.loop.numberName); i >= 0 {
			pass, order = columns[i:i+1], slices.Concat(thenBy(nil, columns[i].Value), order)
		}
	}
	nth := over(call("row_number"), partition, thenBy(order, valuesOf(columns)...))
	for _, item := range n.items {
		item.Value = substitute(item.Value, func(e program.Expr) program.Expr {
			if next, ok := e.(*program.NextValue); ok {
				return n.used[SequenceName(next)].after(nth)
			}
			return nil
		})
		numbered.Items = append(numbered.Items, item)
	}
	if len(pass) > 0 && indexOfItem(numbered.Items, pass[0].Name) < 0 {
		numbered.Items = append(numbered.Items, pass...)
	}
	return numbered
}

// drawn moves the sequences on by the number of rows.
func (n *numbering) drawn(count program.Expr) {
	r := n.r
	for _, name := range slices.Sorted(maps.Keys(n.used)) {
		r.advance(name, n.used[name], count)
		switch variable := name + currentSuffix; {
		case !r.usage.currentValues[variable]:
		case r.loop != nil:
			r.variables[variable] = fresh(r.refused(finding.DependentRows, "CURRVAL is read after a statement of a loop that may draw several numbers"))
		default:
			some := r.keepCondition(exceeds(count, 0), maxConditionSize)
			r.variables[variable] = r.chosen(variable, some, fresh(r.sequences[name].last), r.variable(variable))
		}
	}
}

func (r *rewriter) count(rows *stored) program.Expr {
	return scalar(call("count"), rows.scan(r.names.alias("c")), nil)
}

func (r *rewriter) publishSequences(p *Program) {
	for _, name := range slices.Sorted(maps.Keys(r.sequences)) {
		s := r.sequences[name]
		if name == rowIDSequence || name == rowNumSequence || s.writer == nil {
			continue
		}
		kept := sequenceTable(name)
		r.block, r.header = s.writer, s.writer.header
		rows := r.storeRows(kept, "", "the last number that "+name+" gave, for the next run",
			&program.Select{Items: []program.Item{{Name: lastColumn, Value: s.last}}})
		p.Sequences = append(p.Sequences, Sequence{Name: name, Table: kept})
		p.Results = append(p.Results, Result{Table: kept, Rows: rows.Table.Name})
	}
}

// seedColumns returns, for each sequence, the columns whose rows outlast a run and hold its numbers as they are.
func (r *rewriter) seedColumns(steps []program.Step) map[string][]Column {
	seeds, hidden := map[string][]Column{}, map[string]Column{}
	flow := Trace(steps, r.options.Define)
	for _, column := range flow.Columns() {
		def := r.options.Define(column.Table)
		if def == nil || def.Temporary || !r.usage.inherited[column.Table] {
			continue
		}
		for name, how := range flow.Sources(column) {
			switch {
			case name == randomSource:
			case name == rowIDSequence:
				r.findings = append(r.findings, finding.Unsupported.At(flow.Place(column),
					column.Table.String()+"."+column.Name+" keeps a ROWID from one run to the next, and Hive has none"))
			case how == Copied && !column.Type.IsText():
				seeds[name] = append(seeds[name], column)
			default:
				hidden[name] = column
			}
		}
	}
	for name, column := range hidden {
		if len(seeds[name]) == 0 {
			r.findings = append(r.findings, finding.UnseededSequence.At(flow.Place(column),
				"the numbers of "+name+" go into "+column.Table.String()+"."+column.Name+" in another form; the script keeps the last one in "+sequenceTable(name).Name.Name))
		}
	}
	return seeds
}
