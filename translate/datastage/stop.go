package datastage

import (
	"fmt"
	"slices"
	"strings"

	"scd2hive/translate/datastage/graph"
	"scd2hive/translate/finding"
	"scd2hive/translate/program"
)

// hazard is one way in which a link can abort its job. A stage may be read twice, and the later reading counts.
type hazard struct {
	*body
	link *graph.Link
	kind hazardKind
}

type hazardKind uint8

const (
	failedLookup hazardKind = iota
	unmatchedCase
	nullValue
	longText
	tooManyRows
	repeatedKey
	equalNumbers
)

// stops are the queries for the rows on which a job aborts, each with the phase in which its rows flow.
type stops struct {
	order  []hazard
	steps  map[hazard]*program.Stop
	phases map[hazard]int
}

// shownColumns is the most columns that a stop shows of a row.
const shownColumns = 4

// stopOn stops the job on the rows that meet a condition, and shows the given columns after the key.
func (n node) stopOn(kind hazardKind, link *graph.Link, rows *flow, condition program.Expr, shown []field, format string, args ...any) {
	var fields []field
	keys := slices.DeleteFunc(slices.Clone(rows.fields), func(c field) bool { return !c.key })
	for _, c := range slices.Concat(keys, rows.fields[:min(1, len(rows.fields))], shown) {
		if len(fields) < shownColumns && isReadable(c.value) && program.Contains(c.value, isColumn) && !isAmong(c, namesOf(&flow{fields: fields})) {
			fields = append(fields, c)
		}
	}
	n.addStop(kind, link, rows, rows.with(fields).filtered(condition).query(), fmt.Sprintf(format, args...))
}

func isReadable(e program.Expr) bool {
	return !program.Contains(e, func(e program.Expr) bool {
		_, refused := e.(*program.Refused)
		return refused || isGenerated(e)
	})
}

// addStop leaves out rows that are not understood: whatever writes them is blocked anyway.
func (n node) addStop(kind hazardKind, link *graph.Link, rows *flow, query *program.Select, problem string) {
	if finding.Gravest(rows.notes) == finding.Blocks || !isReadable(query.Where) || rows.from == nil {
		return
	}
	h := hazard{n.body, link, kind}
	if n.stops.steps == nil {
		n.stops = stops{steps: map[hazard]*program.Stop{}, phases: map[hazard]int{}}
	}
	if n.stops.steps[h] == nil {
		n.stops.order = append(n.stops.order, h)
	}
	header := program.Header{Place: n.place(link), Text: title(n.stage) + ", link " + link.Name}
	n.stops.steps[h] = &program.Stop{Header: header, Rows: query, Problem: problem, OnDuplicates: kind == repeatedKey}
	n.stops.phases[h] = rows.phase
}

func (s stops) in(phase int) (steps []program.Step) {
	for _, h := range s.order {
		if s.phases[h] == phase {
			steps = append(steps, s.steps[h])
		}
	}
	return steps
}

// stopOnRepeats stops the job on two rows that agree in these values.
func (n node) stopOnRepeats(link *graph.Link, rows *flow, keys []field, format string, args ...any) {
	query := rows.with(keys).query()
	for _, key := range keys {
		query.GroupBy = append(query.GroupBy, key.value)
	}
	query.Having = program.Apply(program.Greater, &program.Call{Name: "count"}, program.Int(1))
	n.addStop(repeatedKey, link, rows, query, fmt.Sprintf(format, args...))
}

// stopAfterRows is a Transformer's "Abort After Rows".
func (n node) stopAfterRows(link *graph.Link, rows *flow) {
	count := &program.Call{Name: "count"}
	counted := n.enclose(rows.with([]field{{name: "row_count", value: count, dataType: numberType}}).unordered(), "rows_counted")
	n.stopOn(tooManyRows, link, counted, program.Apply(program.GreaterOrEqual, counted.fields[0].value, program.Int(link.RowLimit)), nil,
		"link %s aborts the job once it has %d rows", link.Name, link.RowLimit)
}

// entering is a value on its way into a column of a link.
type entering struct {
	column graph.Column
	value  program.Expr
}

// admit stops a parallel job on the values that a link cannot take as they are. inputs are the columns that they read.
func (n node) admit(link *graph.Link, rows *flow, values []entering, inputs scope) (notes []finding.Finding) {
	if n.job.Kind != graph.Parallel {
		return nil
	}
	known := knowledgeOf(inputs, rows.where)
	var nulls, long []field
	var nullTests, lengthTests []program.Expr
	for _, v := range values {
		c := declaredField(v.column, v.value)
		if !isReadable(c.value) {
			continue
		}
		if !c.nullable && known.mayBeNull(c.value) {
			nulls, nullTests = append(nulls, c), append(nullTests, program.Apply(program.IsNull, c.value))
		}
		if c.dataType.IsText() && 0 < c.dataType.Precision && c.dataType.Precision < known.width(c.value) {
			long, lengthTests = append(long, c), append(lengthTests, isTooLong(c))
		}
	}
	if names := strings.Join(namesOf(&flow{fields: nulls}), ", "); len(nulls) > 0 {
		n.stopOn(nullValue, link, rows, program.AnyOf(nullTests...), nulls, "link %s of job %s takes no NULL in %s", link.Name, n.job.Name, names)
		if n.stage.Type == graph.Transformer && slices.ContainsFunc(n.stage.Outputs, takesFailures) {
			notes = append(notes, n.finding(finding.NullNotDropped, link, "link %s takes no row with a null in %s; the job rejects such a row, and the HQL stops", link.Name, names))
		}
	}
	if names := strings.Join(namesOf(&flow{fields: long}), ", "); len(long) > 0 {
		n.stopOn(longText, link, rows, program.AnyOf(lengthTests...), long, "a value is longer than link %s of job %s has room for in %s", link.Name, n.job.Name, names)
		notes = append(notes, n.finding(finding.TextNotCut, link, "link %s shortens %s; the HQL stops on a value that it would cut", link.Name, names))
	}
	return notes
}

func takesFailures(link *graph.Link) bool { return link.Kind == graph.Reject && !link.Otherwise }

func isTooLong(c field) program.Expr {
	text := c.value
	if c.dataType.Kind == program.CharType {
		text = &program.Call{Dialect: program.DataStage, Name: "trimb", Args: []program.Expr{text}}
	}
	return program.Apply(program.Greater, &program.Call{Dialect: program.DataStage, Name: "len", Args: []program.Expr{text}}, program.Int(c.dataType.Precision))
}

// admitRead stops a parallel job on a NULL that it reads into a column that takes none.
func (n node) admitRead(link *graph.Link, rows *flow) {
	var nulls []field
	var tests []program.Expr
	filled := n.linker.survey.neverNullIn(n, link)
	for _, c := range rows.fields[:min(len(link.Columns), len(rows.fields))] {
		if !c.nullable && !filled[c.name] && isReadable(c.value) {
			nulls, tests = append(nulls, c), append(tests, program.Apply(program.IsNull, c.value))
		}
	}
	// A query that runs for each row reads only the rows that it is asked for.
	if len(nulls) > 0 && n.job.Kind == graph.Parallel && (link.Read == nil || !link.Read.Sparse) {
		n.stopOn(nullValue, link, rows, program.AnyOf(tests...), nulls,
			"link %s of job %s takes no NULL in %s", link.Name, n.job.Name, strings.Join(namesOf(&flow{fields: nulls}), ", "))
	}
}

func (r *reader) noteTextTests(e program.Expr) {
	program.Contains(e, func(e program.Expr) bool {
		if comparesTexts(e) && isReadable(e) {
			if test := program.Apply(program.Equal, program.Operands(e)...); program.IndexExpr(r.textTests, test) < 0 {
				r.textTests = append(r.textTests, test)
			}
		}
		return false
	})
}

// numeral is text that a server job takes for a number, as far as Hive can hold it.
const numeral = `^[-+]?([0-9]{1,18}([.][0-9]{0,9})?|[.][0-9]{1,9})$`

// stopOnEqualNumbers stops a server job on two texts that it takes for equal, such as 007 and 7.
func (r *reader) stopOnEqualNumbers(rows *flow) {
	var tests []program.Expr
	var shown []field
	for _, test := range r.textTests {
		var numbers []program.Expr
		for _, text := range program.Operands(test) {
			isNumeral := &program.Call{Name: "regexp_like", Args: []program.Expr{text, program.Text(numeral)}}
			numbers = append(numbers, &program.Call{Name: "to_number", Args: []program.Expr{choose(isNumeral, text, program.Null())}})
			shown = append(shown, field{name: fmt.Sprint("compared_", len(shown)+1), value: text})
		}
		tests = append(tests, program.AllOf(not(test), program.Apply(program.Equal, numbers...)))
	}
	if stream, _ := r.streamAndReferences(); len(tests) > 0 {
		r.stopOn(equalNumbers, stream, rows, program.AnyOf(tests...), shown, "stage %s of job %s takes two different texts for the same number", r.stage.Name, r.job.Name)
	}
}
