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
	ctes  []CTE
	names namedValues
	// notes explain what a reader would not guess.
	notes []string
	// relations have one row each.
	relations []From
	stops     []branch
	// facts are kept in the table for later statements.
	facts []Item
}

// messageWidth is the length of the pieces in which a message is written.
const messageWidth = 128

var verdictOK = Text("ok")

func (w *writer) newCheckpoint(work string) *checkpoint {
	return &checkpoint{table: w.Target.Work(work), off: w.GuardsOff, names: w.names}
}

func (c *checkpoint) wants(guard Guard) bool { return !slices.Contains(c.off, guard) }

func (c *checkpoint) gather(alias string, facts *Select) {
	c.relations = append(c.relations, from(facts, alias))
}

// stop adds a guard. Each %s of the message stands for one of the values.
func (c *checkpoint) stop(guard Guard, condition Expr, message string, values ...Expr) {
	if c.wants(guard) {
		c.stops = append(c.stops, branch{filled(condition), stopMessage(guard, message, values...)})
	}
}

func stopMessage(guard Guard, message string, values ...Expr) Expr {
	var parts []Expr
	add := func(text string) {
		if text != "" {
			parts = append(parts, mapped(packed(strings.SplitAfter(text, " "), "", messageWidth), Text)...)
		}
	}
	message = "STOP " + string(guard) + ": " + message
	for _, value := range values {
		before, after, _ := strings.Cut(message, "%s")
		add(before)
		parts, message = append(parts, value), after
	}
	if add(message); len(parts) == 1 {
		return parts[0]
	}
	return filled(Call("concat", parts...))
}

// verdict evaluates the guards and prints the result.
func (c *checkpoint) verdict() string {
	query := With{c.ctes, selectFrom(append(c.verdictItems(), c.facts...), c.relations...)}
	return lines(lines(mapped(c.notes, prose)...), temporaryTable(c.table, c.names.in(compact{query})), c.printVerdict())
}

// statements fail unless all is well.
func (c *checkpoint) statements() string { return lines(c.verdict(), assertOK(c.table)) }

// assertOK reads one verdict. The aggregate makes Hive fail while it executes, whether or not rows are fetched.
func assertOK(verdict Relation) string {
	return statement("", compact{selectFrom([]Item{{Format("assert_true(max(g.verdict) = {1})", verdictOK), "passed"}}, from(verdict, "g"))})
}
