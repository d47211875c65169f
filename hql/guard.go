package hql

import (
	"slices"
	"strings"
)

// checkpoint gathers facts in one statement, prints the first guard that they trip, and stops the script there.
// Hive cannot fail with a message of ours, so the verdict is printed by a statement of its own.
type checkpoint struct {
	table Table
	off   []Guard
	ctes  []cte
	// notes explain what a reader would not guess.
	notes []string
	// relations have one row each.
	relations []string
	stops     []branch
	// facts are kept in the table for later statements.
	facts []item
}

const verdictOK = "'ok'"

func (w *writer) newCheckpoint(work string) *checkpoint {
	return &checkpoint{table: w.Target.Work(work), off: w.GuardsOff}
}

func (c *checkpoint) wants(guard Guard) bool { return !slices.Contains(c.off, guard) }

func (c *checkpoint) gather(alias string, items []item, from ...string) {
	c.relations = append(c.relations, subquery(lines(selectList(items), lines(from...)), alias))
}

// stop adds a guard. Each %s of the message stands for one of the values, which are Hive text.
func (c *checkpoint) stop(guard Guard, condition, message string, values ...string) {
	if c.wants(guard) {
		c.stops = append(c.stops, branch{Text(condition), Text(stopMessage(guard, message, values...))})
	}
}

func stopMessage(guard Guard, message string, values ...string) string {
	var parts []string
	message = "STOP " + string(guard) + ": " + message
	for _, value := range values {
		before, after, _ := strings.Cut(message, "%s")
		parts, message = append(parts, String(before), value), after
	}
	for _, row := range packed(strings.SplitAfter(message, " "), "", shortLine) {
		parts = append(parts, String(row))
	}
	if len(parts) == 1 {
		return parts[0]
	}
	return "concat(" + commaList(parts, "            ") + ")"
}

// verdict evaluates the guards and prints the result.
func (c *checkpoint) verdict() string {
	items := append([]item{{choose(c.stops, Text(verdictOK)).String(), "verdict"}}, c.facts...)
	query := lines(with(c.ctes), selectList(items), "from "+strings.Join(c.relations, "\ncross join "))
	return paragraphs(lines(append(mapped(c.notes, prose), temporaryTable(c.table, query))...), "select g.verdict from "+c.table.String()+" g;")
}

// statements fail unless all is well. The aggregate makes Hive fail while it executes, whether or not rows are fetched.
func (c *checkpoint) statements() string {
	return lines(c.verdict(), "select assert_true(max(g.verdict) = "+verdictOK+") as passed from "+c.table.String()+" g;")
}
