package slice

import (
	"slices"
	"strings"

	"scd2hive/translate/program"
)

// markGates takes in the lookups whose values the load does not use, but without whose row its job does not get to it.
//
//	SELECT 1 INTO ok FROM feeds WHERE day = TRUNC(SYSDATE) AND state = 'READY';
func (c *cutter) markGates() {
	for _, run := range c.Runs {
		for _, gate := range run.gates {
			isBehind := func(write *node) bool {
				return c.marked[write] && write.position > gate.position && write.step.Head().Place.Job == gate.step.Head().Place.Job
			}
			if !c.marked[gate] && slices.ContainsFunc(run.writes.on(c.Target), isBehind) && slices.ContainsFunc(gate.reads, gate.awaits) {
				c.mark(gate)
				c.slice.Gate = gate.step
			}
		}
	}
}

// awaits reports whether it is up to others what a step finds in a table: the run has not written it, nor is it one of
// Oracle's own views.
func (n *node) awaits(table program.TableName) bool {
	earlier, _ := split(n.run.writes.on(table), n.position)
	isOracles := func(prefix string) bool { return strings.HasPrefix(table.Name, prefix) }
	return len(earlier) == 0 && !slices.ContainsFunc([]string{"v$", "gv$", "global_name"}, isOracles)
}
