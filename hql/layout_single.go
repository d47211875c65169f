package hql

// The rows that an action gives, beside those that are named after it.
const (
	oldPart       action = "old"
	closedPart    action = "closed"
	successorPart action = "successor"
)

// numberingGroups is the number of groups over which the rows that need no number are spread.
const numberingGroups = 1024

var (
	partOf = Ref("p", "part")
	rowNo  = mark(newMark, "row_no")
)

// singlePassCTEs make the delta of the current rows in one pass over those of tmp_main.
func (w *writer) singlePassCTEs() []cte {
	var ctes []cte
	changes := w.fromChanges()
	if len(w.generated()) > 0 {
		ctes, changes = append(ctes, w.numberedCTE()), from(named("tmp_numbered"), "m")
	}
	parts := func(parts ...action) Expr { return Call("array", mapped(parts, action.literal)...) }
	branches := []branch{{actionIs(w.succeedingActions()...), parts(oldPart, closedPart, successorPart)}}
	if w.Deletes.Policy == CloseRow {
		branches = append(branches, branch{actionIs(deleteKey), parts(oldPart, closedPart)})
	}
	if len(w.Overwrites) > 0 {
		branches = append(branches, branch{isOverwritten, parts(oldPart, keepRow)})
	}
	kind := choose([]branch{{isOneOf(partOf, oldPart), replacedRow.literal()}, {isOneOf(partOf, closedPart, keepRow), updatedRow.literal()}}, insertedRow.literal())
	query := selectFrom(append(w.row("m", w.partValue), Item{kind, w.ownColumn("row")}),
		changes, from(LateralView{Call("explode", choose(branches, parts(insertKey)).in("m")), []string{"part"}}, "p"))
	if w.overwritesHistory() {
		query.Where = w.hasEffect().in("m")
	}
	return append(ctes, w.cte("tmp_rows", "Update and insert: a change gives the old row, the closed row and its successor.",
		query, UpdateStage, InsertKeyStage, InsertVersionStage, OverwriteStage, DeleteStage))
}

func (w *writer) partValue(c Column) Expr {
	first, successor := w.inserted(w.NewKey, c, rowNo), w.successorValue(c, rowNo)
	if generates(w.insertions()...) {
		first, successor = overMain(first, w.b), overMain(successor, w.b)
	}
	branches := []branch{{isOneOf(partOf, insertKey), first}, {isOneOf(partOf, successorPart), successor}}
	if first.Equal(successor) {
		branches = []branch{{isOneOf(partOf, insertKey, successorPart), first}}
	}
	for _, b := range []branch{{isOneOf(partOf, closedPart), w.closedValue(c)}, {isOneOf(partOf, keepRow), w.stayingValue(c)}} {
		if !b.then.Equal(Old(c.Name)) {
			branches = append(branches, b)
		}
	}
	return choose(branches, Old(c.Name))
}

// overMain reads the columns of one relation from tmp_numbered, which has taken them over.
func overMain(e Expr, alias string) Expr {
	if e.kind == columnNode && e.alias == alias {
		return mark(newMark, e.text)
	}
	if len(e.args) == 0 {
		return e
	}
	changed := *e.node
	changed.args = mapped(e.args, func(arg Expr) Expr { return overMain(arg, alias) })
	return finish(changed)
}

func (w *writer) numberedCTE() cte {
	keys := make([]Expr, len(w.Keys))
	for i, key := range w.newKeys() {
		keys[i] = ifElse(actionIs(insertKey), key, w.oldKeys()[i])
	}
	var groups []Expr
	if w.Deletes.Policy == CloseRow || len(w.Overwrites) > 0 {
		others := Call("pmod", Call("hash", w.oldKeys()...), integer(numberingGroups))
		groups = []Expr{ifElse(actionIs(append(w.succeedingActions(), insertKey)...), integer(-1), others)}
	}
	window := over(rowNumber, groups, append([]Expr{ifElse(actionIs(insertKey), integer(0), integer(1))}, keyOrder(keys)...))
	items := append(unnamed(star("m")), columnsOf(w.b, mapped(w.sequences(), w.highestName)...)...)
	query := selectFrom(append(items, Item{window.in("m"), rowNo.name()}), w.fromChanges(), w.joinBefore())
	return w.cte("tmp_numbered", "Insert: generated keys continue from the highest in the table, for new keys first.", query, InsertKeyStage, InsertVersionStage)
}
