package hql

import (
	"slices"
	"strconv"
)

// guardFilters stops a run in which a configured filter, which the queries hold as a block with MustMatch, leaves no
// row of its table: a partition that has not arrived looks like a night on which nothing happened. The rows that
// are left must hold no bad value.
func (c *checkpoint) guardFilters(queries ...Relation) {
	var seen []*Select
	for _, query := range queries {
		visit(query, func(part Relation) {
			block, ok := part.(*Select)
			if !ok || !block.MustMatch || !c.wants(EmptyPartition) || slices.ContainsFunc(seen, func(other *Select) bool {
				return other.From[0].Relation == block.From[0].Relation && other.Where.Equal(block.Where)
			}) {
				return
			}
			seen = append(seen, block)
			alias := "filtered_" + strconv.Itoa(len(seen))
			c.gather(alias, anyRows(block.From[0], block.Where))
			c.stop(EmptyPartition, Format("{1} = 0", Ref(alias, "any_rows")), "the configured filter matches no row of "+
				block.From[0].Relation.(Table).plain()+". Wait for the data. If empty nights are normal, give its rule allow_empty: true.")
		})
	}
	c.guardLandedValues(queries...)
}

// anyRows gives 1 if there is a row and 0 if not, without reading them all.
func anyRows(source From, condition Expr) *Select {
	first := &Select{Items: []Item{{integer(1), "one"}}, From: []From{source}, Where: condition, Limit: 1}
	return selectFrom([]Item{{countAll, "any_rows"}}, from(first, "k"))
}
