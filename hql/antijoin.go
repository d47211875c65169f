package hql

import (
	"cmp"
	"maps"
	"slices"
)

// Hive 4 plans "left join b ... where b.x is null" as an anti join, also where the two differ: when ON has a condition
// on the left side alone (HIVE-29175), or x is NULL in a row that matched (HIVE-29176). The setting that turns this off
// is an error on older releases. But the rule gives up at any other condition on b, so one that always holds is added:
//
//	where b.x is null
//	where b.x is null and hash(b.x) is not null
//
// The planner pushes conditions down through queries and reduces CASE, so every column that a filter reads is followed.
func withoutAntiJoins(query Relation) Relation {
	if !hasOuterJoin(query) {
		return query
	}
	return filters{}.protect(query, map[string]filters{})
}

func hasOuterJoin(query Relation) bool {
	return anyRelation(query, func(part Relation) bool {
		block, ok := part.(*Select)
		return ok && slices.ContainsFunc(block.From, func(f From) bool { return f.Join != InnerJoin })
	})
}

// filters describes the conditions that outer queries put on a query's rows.
type filters struct {
	// columns are those that they read, and all says that it may be any.
	columns   map[string]bool
	all       bool
	testsNull bool
}

// protect notes in ctes what the query asks of the named queries that it reads.
func (f filters) protect(query Relation, ctes map[string]filters) Relation {
	switch query := query.(type) {
	case *Select:
		return f.protectBlock(query, ctes)
	case Table:
		known := ctes[query.Name]
		columns := map[string]bool{}
		maps.Copy(columns, known.columns)
		maps.Copy(columns, f.columns)
		ctes[query.Name] = filters{columns, known.all || f.all, known.testsNull || f.testsNull}
	case UnionAll:
		f.all = f.all || len(f.columns) > 0 // Only the first branch has the names.
	case With:
		query = With{slices.Clone(query.CTEs), f.protect(query.Body, ctes)}
		for i, c := range slices.Backward(query.CTEs) {
			query.CTEs[i].Body = ctes[c.Name].protect(c.Body, ctes)
		}
		return query
	}
	return withParts(query, func(part Relation) Relation { return f.protect(part, ctes) })
}

func (f filters) protectBlock(s *Select, ctes map[string]filters) Relation {
	conditions, passesAll := []Expr{s.Where, s.Having}, false
	for _, source := range s.From {
		if source.Join == InnerJoin {
			conditions = append(conditions, source.On)
		}
	}
	for _, it := range s.Items {
		if f.all || f.columns[it.Name] || it.Name == "" && f.columns[it.Value.text] {
			conditions = append(conditions, it.Value)
		}
		passesAll = passesAll || it.Value.isStar() && (f.all || len(f.columns) > 0)
	}
	block := *s
	block.From = slices.Clone(s.From)
	for i, source := range s.From {

		own := filters{columns: map[string]bool{}, all: passesAll, testsNull: f.testsNull}
		if read := own.read(source.Alias, conditions); own.testsNull && !read.IsZero() && mayBeUnmatched(s.From, i) {
			block.Where = And(block.Where, Format("hash({1}) is not null", read))
		}
		own.read(source.Alias, []Expr{source.On})
		block.From[i].Relation = own.protect(source.Relation, ctes)
	}
	return &block
}

// read adds what the conditions ask of one relation, and returns one of its columns among them.
func (f *filters) read(alias string, conditions []Expr) (column Expr) {
	for _, condition := range conditions {
		if condition.contains(func(e Expr) bool { return e.kind == columnNode && (e.alias == alias || e.alias == "") }) {
			condition.contains(func(e Expr) bool {
				f.testsNull = f.testsNull || e.kind == postfixNode || e.kind == verbatimNode || e.Op() == "<=>" && e.args[1].Equal(Null)
				if e.kind == columnNode && (e.alias == alias || e.alias == "") {
					f.columns[e.text], column = true, cmp.Or(column, e)
				}
				return false
			})
		}
	}
	return column
}

func mayBeUnmatched(list []From, index int) bool {
	return list[index].Join == LeftJoin || list[index].Join == FullJoin ||
		slices.ContainsFunc(list[index+1:], func(f From) bool { return f.Join == RightJoin || f.Join == FullJoin })
}

func (e Expr) isStar() bool {
	return e.kind == wordNode && e.text != "" && e.text[len(e.text)-1] == '*'
}
