package link

import (
	"slices"

	"scd2hive/translate/oracle/syntax"
	"scd2hive/translate/program"
)

// constrain gives a table the constraints that can be stated over its own columns alone.
func (r *run) constrain(table *program.Table, keys []program.UniqueKey, checks []program.Check) {
	resolve := func(list ...program.Expr) (resolved []program.Expr) {
		notes := r.notes
		r.try(func() {
			r.env = &env{}
			resolved = r.exprs(list, &scope{relations: []relation{{node: &program.Scan{Table: table.Name}}}})
		})
		if r.notes = notes; slices.ContainsFunc(resolved, needsMoreThanARow) {
			return nil
		}
		return resolved
	}
	for _, key := range keys {
		if key.Values = resolve(key.Values...); key.Values != nil {
			table.UniqueKeys = append(table.UniqueKeys, key)
		}
	}
	for _, check := range checks {
		if cond := resolve(check.Cond); cond != nil {
			table.Checks = append(table.Checks, program.Check{Name: check.Name, Cond: cond[0]})
		}
	}
}

func needsMoreThanARow(e program.Expr) bool {
	return program.Contains(e, func(inner program.Expr) bool {
		switch inner.(type) {
		case *program.Refused, *program.Param, *program.Variable, *program.Subquery:
			return true
		}
		return false
	})
}

func (r *run) alterConstraints(table *program.Table, alter *syntax.AlterTable) {
	for _, name := range alter.Lifts {
		lift(table, name)
	}
	if alter.LiftsPrimaryKey && table.PrimaryKey != nil {
		table.UniqueKeys = slices.DeleteFunc(table.UniqueKeys, func(key program.UniqueKey) bool { return slices.Equal(key.Columns(), table.PrimaryKey) })
	}
	if alter.Rename[0] != "" {
		mapConstrained(table, func(column program.Column) program.Expr {
			if column.Name == alter.Rename[0] {
				column.Name = alter.Rename[1]
			}
			return &column
		})
	}
	r.constrain(table, alter.UniqueKeys, alter.Checks)
	for _, key := range alter.UniqueKeys {
		if key.Name != "" {
			r.library.indexed[key.Name] = append(r.library.indexed[key.Name], table)
		}
	}
}

func lift(table *program.Table, name string) {
	table.UniqueKeys = slices.DeleteFunc(table.UniqueKeys, func(key program.UniqueKey) bool { return key.Name == name })
	table.Checks = slices.DeleteFunc(table.Checks, func(check program.Check) bool { return check.Name == name })
}

// mapConstrained rewrites the columns in a table's constraints.
func mapConstrained(table *program.Table, change func(program.Column) program.Expr) {
	rewriter := program.Rewriter{OnExpr: func(e program.Expr) program.Expr {
		if column, ok := e.(*program.Column); ok {
			return change(*column)
		}
		return e
	}}
	for _, key := range table.UniqueKeys {
		for i, value := range key.Values {
			key.Values[i] = rewriter.Expr(value)
		}
	}
	for i, check := range table.Checks {
		table.Checks[i].Cond = rewriter.Expr(check.Cond)
	}
}

// typeConstraints types the columns in a table's constraints. It drops those whose column is gone, and the second
// of a unique index and the key that uses it.
func typeConstraints(table *program.Table) {
	mapConstrained(table, func(column program.Column) program.Expr {
		definition, ok := table.Column(column.Name)
		if !ok && !table.Inferred {
			return &program.Refused{}
		}
		return &program.Column{Name: column.Name, Type: definition.Type}
	})
	var keys []program.UniqueKey
	for _, key := range table.UniqueKeys {
		repeats := func(other program.UniqueKey) bool {
			return slices.EqualFunc(key.Values, other.Values, program.EqualExpr)
		}
		if !slices.ContainsFunc(key.Values, needsMoreThanARow) && !slices.ContainsFunc(keys, repeats) {
			keys = append(keys, key)
		}
	}
	table.UniqueKeys = keys
	table.Checks = slices.DeleteFunc(table.Checks, func(check program.Check) bool { return needsMoreThanARow(check.Cond) })
}
