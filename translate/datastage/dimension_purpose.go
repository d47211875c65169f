package datastage

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"scd2hive/translate/datastage/graph"
	"scd2hive/translate/datastage/transformer"
	"scd2hive/translate/program"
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
	// expire is its value in an expired row, or nil if the export does not show one.
	expire program.Expr
}

type dimensionColumns []dimensionColumn

func (columns dimensionColumns) with(purposes ...purpose) dimensionColumns {
	return slices.DeleteFunc(slices.Clone(columns), func(c dimensionColumn) bool { return !slices.Contains(purposes, c.purpose) })
}

// dimensionUpdateLink is the output with the most signs of holding rows of the dimension, or nil. Purposes may
// travel to either output. Of equals it is the later, since the first output is by default the main one.
func (n node) dimensionUpdateLink(reference *graph.Link) *graph.Link {
	const decisive = 1000
	var best *graph.Link
	most := 1
	for _, link := range n.stage.Outputs {
		signs := 0
		for _, c := range link.Columns {
			if c.Expire != "" || strings.Contains(strings.ToLower(c.Derivation), "nextsurrogatekey") {
				signs += decisive
			}
			if twin, ok := twinOn(reference, c.Name); ok || c.SCDPurpose != 0 {
				signs++
				if max(twin.SCDPurpose, c.SCDPurpose) != 0 && c.Derivation != "" && !isColumnName(c.Derivation) {
					signs += decisive
				}
			}
		}
		if signs >= most {
			best, most = link, signs
		}
	}
	return best
}

func twinOn(link *graph.Link, name string) (graph.Column, bool) {
	if i := slices.IndexFunc(link.Columns, func(c graph.Column) bool { return strings.EqualFold(c.Name, name) }); i >= 0 {
		return link.Columns[i], true
	}
	return graph.Column{}, false
}

func isColumnName(derivation string) bool {
	return !strings.ContainsAny(derivation, `('"`) && strings.Contains(derivation, ".")
}

func (r *reader) dimensionColumns(updates, reference *graph.Link) dimensionColumns {
	var columns dimensionColumns
	numbersAgree := true
	for _, column := range updates.Columns {
		twin, _ := twinOn(reference, column.Name)
		c := dimensionColumn{field: r.assigned(column, r.derivation(column, updates)), number: max(column.SCDPurpose, twin.SCDPurpose)}
		c.old = r.scope[strings.ToLower(reference.Name)+"."+c.name].value
		// The editor shows an expire expression where a reference link has its key expression.
		if text := cmp.Or(column.Expire, column.KeyExpression); text != "" && twin.KeyExpression == "" {
			c.expire = r.assigned(column, r.read(transformer.Value, text, updates, "the expire expression of "+column.Name)).value
		}
		if c.purpose = c.evidentPurpose(); twin.KeyExpression != "" {
			c.purpose = businessKey
		}
		numbersAgree = numbersAgree && c.number <= int(keyChain) && c.mayBe(purpose(c.number))
		columns = append(columns, c)
	}
	if !numbersAgree || !slices.ContainsFunc(columns, func(c dimensionColumn) bool { return c.number != 0 }) {
		columns.guessAttributes()
		return columns
	}
	for i, c := range columns {
		if c.number != 0 || c.purpose != businessKey && c.purpose != surrogateKey && c.expire == nil {
			columns[i].purpose = purpose(c.number)
		}
	}
	return columns
}

// mayBe reports whether a numbered purpose fits the evident one. A stamp of either type also looks like a date or flag.
func (c dimensionColumn) mayBe(numbered purpose) bool {
	switch {
	case c.purpose == noPurpose || numbered == noPurpose || numbered == c.purpose:
		return true
	case c.purpose == businessKey:
		return numbered == currentIndicator || numbered == expirationDate
	}
	return c.purpose == effectiveDate && (numbered == typeOne || numbered == expirationDate)
}

// oppositeFlags pairs each usual value for a current row with that for an expired one.
var oppositeFlags = map[string]string{
	"Y": "N", "y": "n", "1": "0", "T": "F", "YES": "NO", "Yes": "No", "TRUE": "FALSE", "True": "False", "true": "false", "A": "I",
	"ACTIVE": "INACTIVE", "Active": "Inactive", "CURRENT": "EXPIRED", "Current": "Expired",
}

// farYear is the earliest year that stands for no end.
const farYear = "2099"

// evidentPurpose is what a column's expressions show, whatever the numbers mean.
func (c dimensionColumn) evidentPurpose() purpose {
	literal, constant := c.value.(*program.Literal)
	switch {
	case program.Contains(c.value, isGenerated):
		return surrogateKey
	case chainFunction(c.value) != nil:
		return keyChain
	case c.dataType.IsTemporal() && (c.expire != nil || constant && (literal.Kind == program.NullLiteral || literal.Text >= farYear)):
		return expirationDate
	case c.dataType.IsTemporal() && !program.Contains(c.value, isColumn):
		return effectiveDate
	case constant && oppositeFlags[literal.Text] != "":
		return currentIndicator
	}
	return noPurpose
}

func chainFunction(e program.Expr) *program.Call {
	if call, ok := e.(*program.Call); ok && len(call.Args) == 1 && (call.Name == "prevskchain" || call.Name == "nextskchain") {
		return call
	}
	return nil
}

func isClock(e program.Expr) bool {
	_, ok := e.(*program.Clock)
	return ok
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
	for i, c := range columns {
		if c.purpose == noPurpose && c.expire != nil {
			columns[i].purpose = currentIndicator
			if program.Contains(c.expire, isClock) {
				columns[i].purpose = expirationDate
			}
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
		clause := fmt.Sprintf("an expired row gets %s = %s", c.name, program.Format(columns.expired(c)))
		if c.expire == nil {
			clause += ", which is assumed"
		}
		clauses = append(clauses, clause)
	}
	return "its purposes were read as: " + strings.Join(clauses, "; ")
}
