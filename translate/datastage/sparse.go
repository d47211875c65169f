package datastage

import (
	"slices"
	"strconv"
	"strings"

	"scd2hive/translate/datastage/graph"
	"scd2hive/translate/finding"
	"scd2hive/translate/program"
)

// placeholder is a value that a reference query is given for each row, and the column that must equal it.
type placeholder struct {
	name     string
	position int
	column   string
}

func placeholderName(e program.Expr) (string, bool) {
	if variable, ok := e.(*program.Variable); ok {
		return strings.CutPrefix(variable.Name, placeholderPrefix)
	}
	return "", false
}

func isPlaceholder(e program.Expr) bool {
	_, ok := placeholderName(e)
	return ok
}

// decorrelate turns a query that runs for each row into one that can be joined: each test "value = placeholder"
// leaves the WHERE clause, and its value becomes a column. Any other placeholder is refused.
func (n node) decorrelate(query program.Query, link *graph.Link, alias string) (program.Query, []field) {
	var keys []field
	if block, ok := query.(*program.Select); ok && link.Kind == graph.Reference && canDecorrelate(block) {
		joinable := *block
		joinable.Where = nil
		for _, test := range program.Conjuncts(block.Where) {
			value, name, ok := equatedWithPlaceholder(test)
			if !ok {
				joinable.Where = program.AllOf(joinable.Where, test)
				continue
			}
			p := placeholder{name: name, column: "lookup_key_" + strconv.Itoa(len(keys)+1)}
			p.position, _ = strconv.Atoi(name)
			n.bound[link] = append(n.bound[link], p)
			joinable.Items = append(slices.Clip(joinable.Items), program.Item{Name: p.column, Value: value})
			if block.Aggregates() {
				joinable.GroupBy = append(slices.Clip(joinable.GroupBy), value)
			}
			keys = append(keys, field{name: p.column, value: &program.Column{Table: alias, Name: p.column}, nullable: true, propagated: true})
		}
		query = &joinable
	}
	refuse := program.Rewriter{OnExpr: func(e program.Expr) program.Expr {
		if isPlaceholder(e) {
			return n.refused(finding.Unsupported, link, "its query runs for each row, and uses a value of the row other than as a key")
		}
		return e
	}}
	return refuse.Query(query), keys
}

// canDecorrelate is false for a block that counts, numbers or limits its rows, which it would then do over all keys.
func canDecorrelate(block *program.Select) bool {
	depends := func(e program.Expr) bool {
		call, ok := e.(*program.Call)
		return isRowNumber(e) || ok && (call.Over != nil || call.Name == "count")
	}
	hidesAggregate := func(e program.Expr) bool {
		return slices.ContainsFunc(program.Operands(e), func(operand program.Expr) bool {
			call, ok := operand.(*program.Call)
			return ok && call.IsAggregate()
		})
	}
	return block.Limit == nil && !program.Contains(block.Where, depends) && !slices.ContainsFunc(block.Items, func(item program.Item) bool {
		return program.Contains(item.Value, depends) || program.Contains(item.Value, hidesAggregate)
	})
}

func equatedWithPlaceholder(test program.Expr) (value program.Expr, name string, ok bool) {
	equality, ok := test.(*program.Operation)
	if !ok || equality.Op != program.Equal {
		return nil, "", false
	}
	for i, operand := range equality.Args {
		if name, ok := placeholderName(operand); ok && !program.Contains(equality.Args[1-i], isPlaceholder) {
			return equality.Args[1-i], name, true
		}
	}
	return nil, "", false
}

// numberEachRow gives each row a number of its own where a query that runs for each row reads a sequence from DUAL.
func numberEachRow(fields []field, reference *flow) {
	derived, ok := reference.from.(*program.Derived)
	if !ok {
		return
	}
	block, ok := derived.Query.(*program.Select)
	if !ok || block.From != nil || block.Where != nil {
		return
	}
	for i, c := range reference.fields {
		for _, item := range block.Items {
			if column, ok := c.value.(*program.Column); ok && column.Name == item.Name && program.Contains(item.Value, isGenerated) {
				fields[i].value = item.Value
			}
		}
	}
}
