package lower

import (
	"slices"
	"strconv"

	"scd2hive/hql"
)

// finished gives a block its select list.
func (l *lowerer) finished(b block) *hql.Select {
	query := b.query
	for i, name := range safeNames(b.names) {
		v := b.columns[i]
		if v.null {
			v = l.typed(v)
		}
		query.Items = append(query.Items, hql.Item{Value: l.counted(pinned(l.settle(v)).sql), Name: name})
	}
	return &query
}

// counted keeps the whole of a query within the limit on its text.
func (l *lowerer) counted(e hql.Expr) hql.Expr {
	if l.querySize += e.Size(); l.querySize > maxText {
		l.querySize = 0
		return l.tooLong(shape{}).sql
	}
	return e
}

// pinned casts a calculated decimal to its own type. Without its optimizer, Hive puts in constants after it has fixed
// the types, as for "qty * price ... where qty = 1", and then fails or stores the digits with the point moved.
func pinned(v value) value {
	if v.hive.name == decimalName && v.sql.Op() != "cast" && v.sql.Uses("case", "+", "-", "*", "/", "%") {
		v.sql = hql.Cast(v.sql, v.hive.String())
	}
	return v
}

// safeNames replaces the names of columns that Hive would refuse.
func safeNames(names []string) []string {
	safe := slices.Clone(names)
	for i, name := range safe {
		for n := i + 1; hql.CheckColumnName(name) != nil; n++ {
			if candidate := "column_" + strconv.Itoa(n); !slices.Contains(safe, candidate) {
				name = candidate
			}
		}
		safe[i] = name
	}
	return safe
}
