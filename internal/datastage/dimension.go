package datastage

import (
	"fmt"
	"slices"
	"strings"

	"scd2hive/internal/datastage/graph"
	"scd2hive/internal/datastage/transformer"
	"scd2hive/internal/finding"
	"scd2hive/internal/program"
)

// purpose is what a column does in a Slowly Changing Dimension stage. The numbers follow the order of the
// Designer's list; no export has confirmed them.
type purpose int

const (
	noPurpose purpose = iota
	surrogateKey
	businessKey
	typeOne
	typeTwo
	currentIndicator
	effectiveDate
	expirationDate
	keyChain
)

// dimensionColumn is a column of the dimension update link. Its value is that of a new row.
type dimensionColumn struct {
	field
	number  int
	purpose purpose
	// old is its value in the current row, or nil if the reference link lacks it.
	old program.Expr
}

type dimensionColumns []dimensionColumn

func (columns dimensionColumns) with(purposes ...purpose) dimensionColumns {
	return slices.DeleteFunc(slices.Clone(columns), func(c dimensionColumn) bool { return !slices.Contains(purposes, c.purpose) })
}

// dimension expands the Slowly Changing Dimension stage into its lookup, and the rows that it closes, overwrites
// and adds. A change of type 2 wins over one of type 1, which touches only the current row.
func (n node) dimension() outlet {
	stream, references := n.streamAndReferences()
	updates := n.dimensionUpdateLink()
	if stream == nil || updates == nil {
		return n.refuse("its stream input or its dimension update link is not known")
	}
	in, reference := n.input(stream), references[0]
	r := n.reader(scopeOf(stream.Name, in))
	found := r.lookUp(in, reference, nil)
	r.scope.add(reference.Name, found.fields)
	columns := r.dimensionColumns(updates, reference)
	isCurrent, ok := n.currentTest(columns)
	if !ok || len(columns.with(businessKey)) == 0 || len(columns.with(keyChain)) > 0 {
		return n.refuse("it has a key chain, or its business key or its test for the current row is not known")
	}
	found.join.On = program.AllOf(found.join.On, isCurrent)
	versioned, overwritten := n.changeTest(columns.with(typeTwo)), n.changeTest(columns.with(typeOne))
	adds := program.AnyOf(found.missing, versioned)
	rows := n.tested(found.rows, updates).noted(append(r.taken(), n.finding(finding.UnverifiedEncoding, nil, "%s", columns.summary()))...)

	var parts []part
	if versioned != nil {
		parts = append(parts, part{columns.change(rows.filtered(not(found.missing), versioned), columns.expired), graph.Update})
	}
	if overwritten != nil {
		unversioned := rows.filtered(not(found.missing), noneOf(program.Conjuncts(program.AnyOf(versioned))), overwritten)
		parts = append(parts, part{columns.change(unversioned, overwrite), graph.Update})
	}
	parts = append(parts, part{rows.filtered(adds).with(columns.newRow()), graph.Insert})
	return func(link *graph.Link) *flow {
		if link == updates {
			return n.dimensionUpdates(parts, columns, link)
		}
		return r.derive(rows, link)
	}
}

func (n node) dimensionUpdateLink() *graph.Link {
	for _, fits := range []func(graph.Column) bool{
		func(c graph.Column) bool { return strings.Contains(strings.ToLower(c.Derivation), "nextsurrogatekey") },
		func(c graph.Column) bool {
			return c.SCDPurpose != 0 && c.Derivation != "" && !isColumnName(c.Derivation)
		},
		func(c graph.Column) bool { return c.SCDPurpose != 0 },
	} {
		for _, link := range n.stage.Outputs {
			if slices.ContainsFunc(link.Columns, fits) {
				return link
			}
		}
	}
	return nil
}

func isColumnName(derivation string) bool {
	return !strings.ContainsAny(derivation, `('"`) && strings.Contains(derivation, ".")
}

func (r *reader) dimensionColumns(updates, reference *graph.Link) dimensionColumns {
	var columns dimensionColumns
	numbersAgree := true
	for _, column := range updates.Columns {
		c := dimensionColumn{field: r.assigned(column, r.derivation(column, updates)), number: column.SCDPurpose}
		c.old, c.purpose = r.scope[strings.ToLower(reference.Name)+"."+c.name].value, evidentPurpose(c.field)
		for _, twin := range reference.Columns {
			if strings.EqualFold(twin.Name, c.name) {
				if c.number = max(c.number, twin.SCDPurpose); twin.KeyExpression != "" {
					c.purpose = businessKey
				}
			}
		}
		numbersAgree = numbersAgree && c.number <= int(keyChain) && (c.purpose == noPurpose || c.number == 0 || c.number == int(c.purpose))
		columns = append(columns, c)
	}
	if numbersAgree && slices.ContainsFunc(columns, func(c dimensionColumn) bool { return c.number != 0 }) {
		for i, c := range columns {
			if c.number != 0 || c.purpose != businessKey && c.purpose != surrogateKey {
				columns[i].purpose = purpose(c.number)
			}
		}
		return columns
	}
	columns.guessAttributes()
	return columns
}

// oppositeFlags pairs each usual value for a current row with that for an expired one.
var oppositeFlags = map[string]string{
	"Y": "N", "y": "n", "1": "0", "T": "F", "YES": "NO", "Yes": "No", "TRUE": "FALSE", "True": "False", "true": "false", "A": "I",
}

// farYear is the earliest year that stands for no end.
const farYear = "2099"

// evidentPurpose is what a derivation shows, whatever the numbers mean.
func evidentPurpose(c field) purpose {
	literal, constant := c.value.(*program.Literal)
	switch {
	case program.Contains(c.value, isGenerated):
		return surrogateKey
	case c.dataType.IsTemporal() && constant && (literal.Kind == program.NullLiteral || literal.Text >= farYear):
		return expirationDate
	case c.dataType.IsTemporal() && !program.Contains(c.value, isColumn):
		return effectiveDate
	case constant && oppositeFlags[literal.Text] != "":
		return currentIndicator
	}
	return noPurpose
}

func isColumn(e program.Expr) bool {
	_, ok := e.(*program.Column)
	return ok
}

// guessAttributes gives a type to the looked-up columns that come from the stream. Of two numbers among them, the
// lower is taken for type 1.
func (columns dimensionColumns) guessAttributes() {
	isAttribute := func(c dimensionColumn) bool {
		return c.purpose == noPurpose && c.old != nil && program.Contains(c.value, isColumn)
	}
	highest := 0
	for _, c := range columns {
		if isAttribute(c) {
			highest = max(highest, c.number)
		}
	}
	keepsHistory := len(columns.with(currentIndicator, expirationDate)) > 0
	for i, c := range columns {
		switch {
		case !isAttribute(c) || c.number == 0 && highest > 0:
		case keepsHistory && c.number == highest:
			columns[i].purpose = typeTwo
		default:
			columns[i].purpose = typeOne
		}
	}
}

// currentTest goes by the indicator's derivation, or else by the expiration date's.
func (n node) currentTest(columns dimensionColumns) (program.Expr, bool) {
	for _, c := range slices.Concat(columns.with(currentIndicator), columns.with(expirationDate)) {
		switch {
		case c.old == nil:
		case program.IsNullLiteral(c.value):
			return program.Apply(program.IsNull, c.old), true
		default:
			return n.formats().Compare(program.Equal, c.old, c.value), true
		}
	}
	return nil, len(columns.with(typeTwo)) == 0
}

func (n node) changeTest(columns dimensionColumns) program.Expr {
	var tests []program.Expr
	for _, c := range columns {
		if c.old == nil {
			c.old = n.refused(finding.UnknownStage, nil, "column %s is not on the reference link", c.name)
		}
		tests = append(tests, program.Differs(c.value, c.old))
	}
	return program.AnyOf(tests...)
}

// expired gives the values of a closed row. Where the export keeps the stage's own expressions for them is not known.
func (columns dimensionColumns) expired(c dimensionColumn) program.Expr {
	switch literal, constant := c.value.(*program.Literal); {
	case c.purpose == currentIndicator && constant && oppositeFlags[literal.Text] != "":
		return &program.Literal{Kind: literal.Kind, Text: oppositeFlags[literal.Text]}
	case c.purpose == currentIndicator:
		return program.Null()
	case c.purpose != expirationDate:
		return nil
	}
	var end program.Expr = &program.Clock{Kind: program.TimestampType}
	if starts := columns.with(effectiveDate); len(starts) > 0 {
		end = starts[0].value
	}
	return transformer.Formats{}.Convert(end, c.dataType)
}

func overwrite(c dimensionColumn) program.Expr {
	if c.purpose == typeOne {
		return c.value
	}
	return nil
}

// change returns the keys of the current row, with the columns that get a value.
func (columns dimensionColumns) change(rows *flow, value func(dimensionColumn) program.Expr) *flow {
	var fields []field
	for _, c := range columns {
		c.key = c.key || c.purpose == surrogateKey
		if c.value = value(c); c.key && c.old != nil {
			c.value = c.old
		}
		if c.value != nil {
			fields = append(fields, c.field)
		}
	}
	return rows.with(fields)
}

func (columns dimensionColumns) newRow() []field {
	var fields []field
	for _, c := range columns {
		fields = append(fields, c.field)
	}
	return fields
}

// dimensionUpdates are whole rows, for whatever stage comes next. A database stage writes the parts instead.
func (n node) dimensionUpdates(parts []part, columns dimensionColumns, link *graph.Link) *flow {
	var branches []*flow
	for _, p := range parts {
		fields := columns.newRow()
		for i, c := range columns {
			if given, ok := p.rows.field(c.name); ok {
				fields[i] = given
			} else if c.old != nil {
				fields[i].value = c.old
			}
		}
		branches = append(branches, p.rows.with(fields))
	}
	rows := n.unite(branches, link)
	rows.parts = parts
	return rows
}

func (columns dimensionColumns) summary() string {
	var clauses []string
	for _, named := range []struct {
		purpose purpose
		name    string
	}{{businessKey, "business key"}, {typeTwo, "type 2"}, {typeOne, "type 1"}} {
		if names := namesOf(&flow{fields: columns.with(named.purpose).newRow()}); len(columns.with(named.purpose)) > 0 {
			clauses = append(clauses, named.name+" "+strings.Join(names, ", "))
		}
	}
	for _, c := range columns.with(currentIndicator, expirationDate) {
		clauses = append(clauses, fmt.Sprintf("an expired row gets %s = %s, which is assumed", c.name, program.Format(columns.expired(c))))
	}
	return "its purposes were read as: " + strings.Join(clauses, "; ")
}
