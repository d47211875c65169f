package hql

import (
	"slices"
	"strconv"
)

// The rows that an action gives, beside those that are named after it.
const (
	closedPart    action = "closed"
	successorPart action = "successor"
)

// numberingGroups is the number of groups over which the rows that need no number are spread.
const numberingGroups = 1024

var partOf = Ref("p", "part")

// singlePassStatement builds the tmp table from one evaluation of tmp_main.
func (w *writer) singlePassStatement() string {
	ctes := slices.Concat(w.lookupCTEs(), w.historyCTEs(), []cte{w.rowsCTE()})
	tonight := "tmp_rows"
	if len(w.generated()) > 0 {
		ctes, tonight = append(ctes, w.numberedCTE()), "tmp_numbered"
	}
	return insertOverwrite(w.Tmp, with(ctes, UnionAll{w.history(), w.rowsOf(named(tonight))}))
}

func (w *writer) rowsCTE() cte {
	both := Format("array({1}, {2})", closedPart.literal(), successorPart.literal())
	branches := []branch{{actionIs(openVersion), both}}
	switch w.Deletes.Policy {
	case Ignore:
	case CloseRow:
		branches = append(branches, branch{actionIs(deleteKey), Format("array({1})", closedPart.literal())})
	case Tombstone:
		branches[0].when = actionIs(openVersion, deleteKey)
	}
	parts := choose(branches, Format("array({1})", actionOf))

	items := w.row("m", w.partValue)
	if len(w.generated()) > 0 {
		items = append(items, w.numberingItems()...)
	}
	query := selectFrom(items, fromMain, from(LateralView{Call("explode", parts.in("m")), []string{"part"}}, "p"))
	if !w.Deletes.Marked.IsZero() {
		query.Where = Infix(partOf, "<>", skipRow.literal())
	}
	return w.cte("tmp_rows", "Update and insert: the rows of each key after tonight. A change gives two, the closed row and its successor.",
		query, UpdateStage, InsertKeyStage, InsertVersionStage, OverwriteStage, DeleteStage)
}

// partValue leaves generated keys NULL, for tmp_numbered to fill.
func (w *writer) partValue(c Column) Expr {
	value := func(list []Assignment) Expr {
		if a, _ := assignmentTo(list, c.Name); a.Sequence != "" {
			return cast(Null, c.Type)
		}
		return w.stored(list, c.Name)
	}
	first, successor := value(w.NewKey), value(w.NewVersion)
	if w.Deletes.Policy == Tombstone {
		successor = ifElse(actionIs(deleteKey), value(w.Deletes.Tombstone), successor)
	}
	branches := []branch{{isOneOf(partOf, insertKey), first}, {isOneOf(partOf, successorPart), successor}}
	if first.Equal(successor) {
		branches = []branch{{isOneOf(partOf, insertKey, successorPart), first}}
	}
	if _, isSet := assignmentTo(slices.Concat(w.Close, w.Deletes.Close), c.Name); isSet {
		branches = append(branches, branch{isOneOf(partOf, closedPart), w.closedValue(c)})
	}
	return choose(append(branches, w.inPlaceBranches(c)...), Old(c.Name))
}

// insertedAs holds the action that inserted a row of tmp_rows, and NULL for a row that the table had.
func (w *writer) insertedAs() string { return w.unusedName("inserted_as") }

func (w *writer) sortKey(index int) string { return w.unusedName("sort_key_" + strconv.Itoa(index+1)) }

func (w *writer) numberingItems() []Item {
	items := []Item{{ifElse(isOneOf(partOf, insertKey, successorPart), actionOf, Expr{}).in("m"), w.insertedAs()}}
	for i, key := range w.newKeys() {
		items = append(items, Item{ifElse(actionIs(insertKey), key, w.oldKeys()[i]).in("m"), w.sortKey(i)})
	}
	return items
}

func (w *writer) numberedCTE() cte {
	numberName := w.unusedName("row_no")
	insertedAs, number := Old(w.insertedAs()), Old(numberName)
	keys := make([]Expr, len(w.Keys))
	for i := range keys {
		keys[i] = Old(w.sortKey(i))
	}
	group := ifElse(isNull(insertedAs), Call("pmod", Call("hash", keys...), integer(numberingGroups)), integer(-1))
	newKeysFirst := ifElse(isOneOf(insertedAs, insertKey), integer(0), integer(1))
	window := over(rowNumber, []Expr{group}, append([]Expr{newKeysFirst}, keyOrder(keys)...))
	numbered := selectFrom(append(w.allColumns(), Item{Value: insertedAs.on(w.t)}, Item{window.on(w.t), numberName}), w.from(named("tmp_rows")))

	items := mapped(w.Columns, func(c Column) Item {
		var branches []branch
		for i, list := range w.insertions() {
			if a, _ := assignmentTo(list, c.Name); a.Sequence != "" {
				key := w.inserted(list, c, number)
				branches = append(branches, branch{isOneOf(insertedAs, []action{insertKey, openVersion, deleteKey}[i]), key})
			}
		}
		if len(branches) == len(w.insertions()) && !slices.ContainsFunc(branches, func(b branch) bool { return !b.then.Equal(branches[0].then) }) {
			branches = []branch{{isNotNull(insertedAs), branches[0].then}}
		}
		return Item{choose(branches, Old(c.Name)).on(w.t), c.Name}
	})
	query := selectFrom(items, w.from(numbered), w.joinBefore())
	const purpose = "Insert: generated keys continue from the highest in the table, for new keys first. " +
		"The inserted rows share one window, and the others are spread out."
	return w.cte("tmp_numbered", purpose, query, InsertKeyStage, InsertVersionStage)
}
