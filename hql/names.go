package hql

import (
	"cmp"
	"slices"
	"strconv"
)

// namedValues are the dates and parameters that a script works out once, as variables of the session. Hive pastes
// them in as text, so they stay constants by which it can prune partitions.
type namedValues []Item

// nameValues finds them in the slots and the queries.
func (w *writer) nameValues() namedValues {
	names := namedValues{{RunTime, ""}}
	for _, p := range append(w.params(), Param{Name: firstLoadVar}) {
		names = append(names, Item{Name: p.Name})
	}
	names[0].Name = names.free("run_time")
	names = append(names, Item{w.runIdentity(), names.free("run_id")})
	for _, slot := range []struct {
		prefix string
		list   []Assignment
	}{{"new_", w.NewVersion}, {"first_", w.NewKey}, {"closed_", w.Close}, {"deleted_", w.Deletes.Close}, {"tombstone_", w.Deletes.Tombstone}} {
		for _, a := range slot.list {
			value := w.stored(slot.list, a.Column)
			if a.Column == w.Validity.To && value.kind == castNode && value.Equal(w.openEnd()) {
				names.add(value, "open_end")
			}
			names.collect(value, slot.prefix+a.Column)
		}
	}
	conditions := append([]Expr{w.Current, w.ChangeOnlyIf, w.Deletes.Marked, w.Deletes.OnlyIf}, slices.Concat(w.Comparisons, w.sourceKeys())...)
	for _, o := range w.Overwrites {
		conditions = append(append(conditions, o.Test), mapped(o.Set, func(a Assignment) Expr { return w.stored(o.Set, a.Column) })...)
	}
	if w.Rewind != nil {
		conditions = append(conditions, w.Rewind.Drop, w.Rewind.Reopen)
	}
	for _, condition := range conditions {
		names.collect(condition, "")
	}
	for _, query := range w.queries() {
		withExprs(query.Body, func(e Expr) Expr {
			names.collect(e, "")
			return e
		})
	}
	names = slices.DeleteFunc(names, func(it Item) bool { return it.Value.IsZero() })
	// A value may use those that are smaller.
	slices.SortStableFunc(names, func(a, b Item) int { return cmp.Compare(a.Value.size, b.Value.size) })
	return names
}

// collect names the largest parts of an expression that read hivevars and no column. Only the whole gets the given name.
func (n *namedValues) collect(e Expr, name string) {
	if !e.has(anyHivevar) || e.kind == verbatimNode {
		return
	}
	varies := func(part Expr) bool {
		return part.kind == columnNode || part.kind == windowNode || part.kind == verbatimNode || part.isStar()
	}
	if e.kind != callNode && e.kind != castNode && e.kind != caseNode || e.contains(varies) {
		for _, arg := range e.args {
			n.collect(arg, "")
		}
		return
	}
	if !isWord(name) {
		suffix := map[string]string{"timestamp": "_time", "date": "_date"}[e.evidentType()]
		name = e.Hivevars()[0] + cmp.Or(suffix, "_value")
	}
	n.add(e, name)
}

func (n *namedValues) add(value Expr, name string) {
	if !slices.ContainsFunc(*n, func(it Item) bool { return it.Value.Equal(value) }) {
		*n = append(*n, Item{value, n.free(name)})
	}
}

func (n namedValues) free(name string) string {
	candidate := name
	for i := 2; slices.ContainsFunc(n, func(it Item) bool { return it.Name == candidate }); i++ {
		candidate = name + "_" + strconv.Itoa(i)
	}
	return candidate
}

// in puts the names in place of their values.
func (n namedValues) in(query Relation) Relation {
	if len(n) == 0 {
		return query
	}
	return withExprs(query, n.inExpr)
}

func (n namedValues) inExpr(e Expr) Expr {
	if e.IsZero() || len(e.args) == 0 || e.kind == verbatimNode {
		return e
	}
	if i := slices.IndexFunc(n, func(it Item) bool { return it.Value.Equal(e) }); i >= 0 {
		name := Number("${" + n[i].Name + "}")
		_, name.readsLiteral = e.literalWidth()
		return name
	}
	for i, arg := range e.args {
		if named := n.inExpr(arg); named != arg {
			changed := *e.node
			changed.args = slices.Concat(e.args[:i], []Expr{named}, mapped(e.args[i+1:], n.inExpr))
			return finish(changed)
		}
	}
	return e
}

func (n namedValues) statements() string {
	statements := []string{Comment("The dates and parameters of this run.")}
	for i, it := range n {
		p := printer{indent: 2}
		p.write("set hivevar:" + it.Name + "=")
		p.expr(n[:i].inExpr(it.Value))
		p.write(";")
		statements = append(statements, p.String())
	}
	return lines(statements...)
}
