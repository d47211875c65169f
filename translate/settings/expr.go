package settings

import (
	"slices"

	"scd2hive/translate/program"
	"scd2hive/translate/scd2/mapping"
)

func old(column mapping.Column) program.Expr {
	return &program.Column{Table: mapping.Old, Name: column.Name, Type: column.Type}
}

func has[T program.Expr](e program.Expr) bool {
	return program.Contains(e, func(e program.Expr) bool {
		_, is := e.(T)
		return is
	})
}

func readsSource(e program.Expr) bool {
	return program.Contains(e, func(e program.Expr) bool {
		column, ok := e.(*program.Column)
		return ok && column.Table == mapping.New
	})
}

func usable(e program.Expr) bool { return e != nil && !has[*program.Refused](e) }

func call(name string, args ...program.Expr) program.Expr {
	return &program.Call{Name: name, Args: args}
}

// asStored is a value as the column will hold it. Comparing the unrounded value would find a change every night.
func asStored(value program.Expr, column mapping.Column) program.Expr {
	source, isColumn := value.(*program.Column)
	rounds := column.Type.Kind == program.DateType || column.Type.Kind == program.NumberType && column.Type.Precision > 0
	if !rounds || isColumn && source.Type == column.Type {
		return value
	}
	return &program.Cast{Value: value, To: column.Type}
}

func with(list []program.Assignment, column string, value program.Expr) []program.Assignment {
	i := slices.IndexFunc(list, func(a program.Assignment) bool { return a.Column == column })
	if i < 0 {
		return append(list, program.Assignment{Column: column, Value: value})
	}
	list[i].Value = value
	return list
}

func without(list []program.Assignment, column string) []program.Assignment {
	return slices.DeleteFunc(list, func(a program.Assignment) bool { return a.Column == column })
}

// onInsert sets a column's value in every row that the load adds.
func (e *editor) onInsert(column string, value program.Expr) {
	e.m.NewKey, e.m.NewVersion = with(e.m.NewKey, column, value), with(e.m.NewVersion, column, value)
}

// only returns the column that has a role of which there is one at most, or nil.
func (e *editor) only(role mapping.Role) *mapping.Column {
	if names := e.m.Named(role); len(names) > 0 {
		return e.m.Column(names[0])
	}
	return nil
}

// isNew reports whether a column has just been given its role.
func (e *editor) isNew(column *mapping.Column) bool {
	return column != nil && e.assigned[column.Name] != ""
}
