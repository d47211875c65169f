package datastage

import (
	"slices"
	"strconv"

	"scd2hive/translate/finding"
	"scd2hive/translate/program"
)

// generatorsOf returns the parts of a value that make a new key for each row, also behind a subquery's column.
func (t *translation) generatorsOf(value program.Expr) (generators []program.Expr) {
	program.Contains(value, func(e program.Expr) bool {
		// All row numbers are alike, so the sum that holds one stands for it.
		if _, draws := e.(*program.NextValue); draws || slices.ContainsFunc(program.Operands(e), isRowNumber) {
			generators = append(generators, e)
		}
		generators = append(generators, t.generated[e]...)
		return false
	})
	return generators
}

// shareKeys sees to it that a key which is generated once, and goes to several tables, is the same in each. It returns
// the steps that put such rows aside.
func shareKeys(targets []target) (steps []program.Step) {
	takers := map[program.Expr][]int{}
	var generators []program.Expr
	for i, t := range targets {
		for _, c := range t.rows.fields {
			for _, generator := range t.generatorsOf(c.value) {
				if takers[generator] == nil {
					generators = append(generators, generator)
				}
				takers[generator] = slices.Compact(append(takers[generator], i))
			}
		}
	}
	settled := map[int]bool{}
	for _, generator := range generators {
		group := takers[generator]
		first := targets[group[0]]
		if !slices.ContainsFunc(group, func(i int) bool {
			return !settled[i] && targets[i].table != first.table && !excludes(first.rows.where, targets[i].rows.where)
		}) {
			continue
		}
		// A table whose rows are also changed may be a history, which makes its own keys.
		if slices.ContainsFunc(group, func(i int) bool { return targets[i].rows.from != first.rows.from || targets[i].isMaintained() }) {
			refuseBorrowers(targets, group)
		} else {
			steps = append(steps, putAsideTogether(targets, group)...)
		}
		for _, i := range group {
			settled[i] = true
		}
	}
	return steps
}

func (t target) isMaintained() bool {
	return t.link.Write != nil && (updatesRows(t.link) || slices.ContainsFunc(t.linker.survey.tableWriters[t.table.Name], func(w writer) bool { return updates(w.access) }) ||
		slices.ContainsFunc(t.graph.Links, t.updatesSameTable))
}

// refuseBorrowers blocks all but the table that the keys are made for.
func refuseBorrowers(targets []target, group []int) {
	owner := targets[group[max(0, slices.IndexFunc(group, func(i int) bool { return targets[i].isMaintained() }))]]
	for _, i := range group {
		if t := targets[i]; t.table != owner.table {
			targets[i].rows = t.rows.noted(t.finding(finding.Unsupported, t.link,
				"link %s takes the keys that are generated for link %s, and the HQL cannot give both the same", t.link.Name, owner.link.Name))
		}
	}
}

// putAsideTogether stores the rows of several links side by side, with a mark for each link that takes a row.
func putAsideTogether(targets []target, group []int) []program.Step {
	first := targets[group[0]]
	var fields []field
	var conditions []program.Expr
	names := nameSet{}
	for n, i := range group {
		rows := targets[i].rows
		conditions = append(conditions, rows.where)
		fields = append(fields, field{name: names.claim("to_link_" + strconv.Itoa(n+1)), value: flag(rows.where).value, dataType: numberType})
		for _, c := range rows.fields {
			// A derivation is only worked out for the rows that its link takes.
			if c.name = names.claim(c.name); rows.where != nil && !isColumn(c.value) {
				c.value = choose(rows.where, c.value, program.Null())
			}
			fields = append(fields, c)
		}
	}
	all := first.rows.with(fields)
	if all.where = nil; !slices.ContainsFunc(group, func(i int) bool { return targets[i].rows.where == nil }) {
		all.where = program.AnyOf(conditions...)
	}
	stored, steps := first.scratch(all.unordered())
	rest := stored.fields
	for _, i := range group {
		own := &flow{from: stored.from, where: program.Apply(program.Equal, rest[0].value, program.Int(1)), trail: targets[i].rows.trail}
		for n, c := range targets[i].rows.fields {
			c.value = rest[1+n].value
			own.fields = append(own.fields, c)
		}
		targets[i].rows, rest = own, rest[1+len(own.fields):]
	}
	return steps
}
