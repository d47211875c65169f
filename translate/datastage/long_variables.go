package datastage

import (
	"slices"
	"strings"

	"scd2hive/translate/datastage/transformer"
	"scd2hive/translate/finding"
	"scd2hive/translate/program"
)

// A stage variable is written out wherever it is read, so each one that reads the last twice doubles the text. In a stage
// with a value of more than longVariable nodes, those of more than shortVariable become columns of a subquery:
//
//	select case when sv1 = 'a' then d else sv1 end from (select d, case ... end as sv1 from s) q
const (
	longVariable  = 5000
	shortVariable = 200
	// mostVariables bounds the columns that each subquery passes on.
	mostVariables = 500
)

// repeatsTooMuch reports whether the variables are to become columns. In a stage with references or groups they cannot.
func (r *reader) repeatsTooMuch(rows *flow) bool {
	isPadded := func(c field) bool {
		_, _, padded := r.padding(c.value)
		return padded
	}
	if _, references := r.streamAndReferences(); len(references)+len(r.groups.wanted) > 0 || len(r.stage.Variables) > mostVariables ||
		slices.ContainsFunc(rows.fields, isPadded) {
		return false
	}
	for _, v := range r.stage.Variables {
		value := r.scope[strings.ToLower(v.Name)].value
		if refused, ok := value.(*program.Refused); ok && refused.Finding.Code == finding.LimitExceeded || exceeds(value, longVariable) {
			return true
		}
	}
	return false
}

// withVariablesAsColumns encloses the rows, and has the scope read their columns and the variables so far from outside.
func (r *reader) withVariablesAsColumns(rows *flow) *flow {
	variables, positions := scope{}, map[string]int{}
	wide, names := rows, rows.names()
	for _, v := range r.stage.Variables {
		name := strings.ToLower(v.Name)
		value := r.scope[name].value
		if variables[name] = r.scope[name]; !program.Contains(value, isColumn) {
			continue
		}
		if program.Contains(value, dependsOnOtherRows) {
			return rows
		}
		positions[name] = len(wide.fields)
		wide = wide.plus(field{name: names.claim(identifier(name)), value: value, dataType: transformer.TypeOf(value)})
	}
	compared := len(wide.fields)
	for _, test := range r.textTests { // which are checked on the rows that leave the stage
		for _, text := range program.Operands(test) {
			wide = wide.plus(field{name: names.claim("compared"), value: text, dataType: transformer.TypeOf(text)})
		}
	}
	stream, _ := r.streamAndReferences()
	wide = r.enclose(wide, stream.Name)
	for i := range r.textTests {
		r.textTests[i] = program.Apply(program.Equal, wide.fields[compared+2*i].value, wide.fields[compared+2*i+1].value)
	}
	rows = wide.with(wide.fields[:len(rows.fields)])
	r.scope = scopeOf(stream.Name, rows)
	for name, variable := range variables {
		if i, moved := positions[name]; moved {
			variable.value = wide.fields[i].value
		}
		r.scope[name] = variable
	}
	return rows
}

func dependsOnOtherRows(e program.Expr) bool {
	switch e.(type) {
	case *program.Refused, *program.RowNumber, *program.NextValue:
		return true
	}
	return false
}
