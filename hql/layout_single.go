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

var partOf = Text("p.part")

// singlePassStatement builds the tmp table from one evaluation of tmp_main.
func (w *writer) singlePassStatement() string {
	ctes := slices.Concat(w.lookupCTEs(), w.historyCTEs(), []cte{w.rowsCTE()})
	tonight := "tmp_rows"
	if len(w.generated()) > 0 {
		ctes, tonight = append(ctes, w.numberedCTE()), "tmp_numbered"
	}
	return lines(with(ctes), "insert overwrite table "+w.Tmp.String(), unionAll(w.history(), w.rowsOf(tonight))+";")
}

func (w *writer) rowsCTE() cte {
	both := Format("array(%s, %s)", closedPart.literal(), successorPart.literal())
	branches := []branch{{actionIs(openVersion), both}}
	switch w.Deletes.Policy {
	case Ignore:
	case CloseRow:
		branches = append(branches, branch{actionIs(deleteKey), Format("array(%s)", closedPart.literal())})
	case Tombstone:
		branches[0].when = actionIs(openVersion, deleteKey)
	}
	parts := choose(branches, Format("array(%s)", actionOf))

	items := w.row("m", w.partValue)
	if len(w.generated()) > 0 {
		items = append(items, w.numberingItems()...)
	}
	query := lines(selectList(items), "from tmp_main m", "lateral view explode("+parts.in("m")+") p as part")
	if !w.Deletes.Marked.IsZero() {
		query = lines(query, where(compare(partOf, "<>", skipRow.literal()).in("m")))
	}
	return w.cte("tmp_rows", "Update and insert: the rows of each key after tonight. A change gives two, the closed row and its successor.",
		query, UpdateStage, InsertKeyStage, InsertVersionStage, OverwriteStage, DeleteStage)
}

// partValue leaves generated keys NULL, for tmp_numbered to fill.
func (w *writer) partValue(c Column) Expr {
	value := func(list []Assignment) Expr {
		if a, _ := assignmentTo(list, c.Name); a.Sequence != "" {
			return cast(Text("null"), c.Type)
		}
		return w.stored(list, c.Name)
	}
	first, successor := value(w.NewKey), value(w.NewVersion)
	if w.Deletes.Policy == Tombstone {
		successor = ifElse(actionIs(deleteKey), value(w.Deletes.Tombstone), successor)
	}
	branches := []branch{{isOneOf(partOf, insertKey), first}, {isOneOf(partOf, successorPart), successor}}
	if first.equal(successor) {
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

func (w *writer) numberingItems() []item {
	items := []item{{ifElse(isOneOf(partOf, insertKey, successorPart), actionOf, Expr{}).in("m"), w.insertedAs()}}
	for i, key := range w.newKeys() {
		items = append(items, item{ifElse(actionIs(insertKey), key, w.oldKeys()[i]).in("m"), w.sortKey(i)})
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
	group := ifElse(isNull(insertedAs), Format("pmod(hash(%s), "+strconv.Itoa(numberingGroups)+")", Join(keys, ", ")), Text("-1"))
	newKeysFirst := ifElse(isOneOf(insertedAs, insertKey), Text("0"), Text("1"))
	window := over(Text("row_number()"), []Expr{group}, append([]Expr{newKeysFirst}, keyOrder(keys)...))
	numbered := lines(selectList([]item{w.allColumns(), {value: insertedAs.on(w.t)}, {window.on(w.t), numberName}}), "from tmp_rows "+w.t)

	items := mapped(w.Columns, func(c Column) item {
		var branches []branch
		for i, list := range w.insertions() {
			if a, _ := assignmentTo(list, c.Name); a.Sequence != "" {
				key := w.inserted(list, c, number)
				branches = append(branches, branch{isOneOf(insertedAs, []action{insertKey, openVersion, deleteKey}[i]), key})
			}
		}
		if len(branches) == len(w.insertions()) && !slices.ContainsFunc(branches, func(b branch) bool { return !b.then.equal(branches[0].then) }) {
			branches = []branch{{isNotNull(insertedAs), branches[0].then}}
		}
		return item{choose(branches, Old(c.Name)).on(w.t), Identifier(c.Name)}
	})
	query := lines(selectList(items), "from "+subquery(numbered, w.t), w.joinBefore())
	const purpose = "Insert: generated keys continue from the highest in the table, for new keys first. " +
		"The inserted rows share one window, and the others are spread out."
	return w.cte("tmp_numbered", purpose, query, InsertKeyStage, InsertVersionStage)
}
