package hql

import (
	"fmt"
	"slices"
	"strings"
)

// action is what tonight's run does to a key. tmp_main decides it once, and both layouts act on it.
type action string

const (
	insertKey        action = "new"
	keepRow          action = "keep"
	openVersion      action = "change"
	correctVersion   action = "correct"
	deleteKey        action = "delete"
	correctToDeleted action = "correct to deleted"
	// skipRow is for a source row that marks the deletion of a key that has no current row.
	skipRow action = "skip"
)

// The template's own columns.
var (
	inSource  = mark(newMark, "in_source")
	inTable   = mark(oldMark, "in_table")
	inKeyList = mark(oldMark, "in_key_list")
	wasClosed = mark(oldMark, "was_closed")
	actionOf  = mark(newMark, "action")
)

func (a action) literal() Expr { return Text(string(a)) }

func actionIs(actions ...action) Expr { return isOneOf(actionOf, actions...) }

func isOneOf(column Expr, actions ...action) Expr {
	if len(actions) == 1 {
		return Infix(column, "=", actions[0].literal())
	}
	return Format("{1} in ({2...})", append([]Expr{column}, mapped(actions, action.literal)...)...)
}

// isLive holds for a source row that is there and does not mark a deletion.
func (w *writer) isLive() Expr { return And(isNotNull(inSource), notTrue(w.Deletes.Marked)) }

// decideAction reads the joined rows.
func (w *writer) decideAction() Expr {
	marked := w.Deletes.Marked
	unmatched := insertKey.literal()
	if !marked.IsZero() {
		unmatched = ifElse(marked, skipRow.literal(), unmatched)
	}
	branches := []branch{{isNull(inTable), unmatched}}
	if gone := w.isGone(); !gone.IsZero() {
		branches = append(branches, branch{gone, w.actionOnDeletion()})
	}
	branches = append(branches, branch{Or(isNull(inSource), marked), keepRow.literal()})
	if !w.EveryRow && len(w.Comparisons) == 0 {
		return choose(branches, keepRow.literal())
	}
	onChange := w.replacingOr(openVersion, correctVersion, w.NewVersion, w.EveryRow)
	if changed := w.hasChanged(); !changed.IsZero() {
		return choose(append(branches, branch{changed, onChange}), keepRow.literal())
	}
	return choose(branches, onChange)
}

// hasChanged is absent if every matched row has.
func (w *writer) hasChanged() Expr {
	switch {
	case w.versionsTwice():
		return And(w.ChangeOnlyIf, w.unlessRepeated(w.NewVersion))
	case w.EveryRow:
		return w.ChangeOnlyIf
	}
	return And(w.ChangeOnlyIf, Or(w.Comparisons...))
}

// isGone is absent if no key can be.
func (w *writer) isGone() Expr {
	var absent, stillOpen Expr
	switch w.Deletes.Absence {
	case Stays:
	case Gone:
		absent = isNull(inSource)
	case GoneIfUnlisted:
		absent = And(isNull(inSource), isNull(inKeyList))
	case GoneIfListed:
		absent = And(isNull(inSource), isNotNull(inKeyList))
	}
	var marked Expr
	if !w.Deletes.Marked.IsZero() {
		marked = And(isNotNull(inSource), w.Deletes.Marked)
	}
	gone := Or(absent, marked)
	if !w.deletes() || gone.IsZero() {
		return Expr{}
	}
	if w.reopens() {
		stillOpen = Format("not {1}", wasClosed)
	}
	return And(gone, stillOpen, w.Deletes.OnlyIf)
}

func (w *writer) actionOnDeletion() Expr {
	if w.Deletes.Policy != Tombstone {
		return deleteKey.literal()
	}
	return w.replacingOr(deleteKey, correctToDeleted, w.Deletes.Tombstone, w.Deletes.OnlyIf.IsZero())
}

// replacingOr chooses between adding the list's row and putting it in place of one that this run opened. Where the
// load would write that row whether or not it differs, a rerun must still leave it alone.
func (w *writer) replacingOr(add, replace action, list []Assignment, isUnconditional bool) Expr {
	opened := w.openedByThisRun(list)
	if opened.IsZero() {
		return add.literal()
	}
	replacing := replace.literal()
	if isUnconditional {
		replacing = ifElse(w.corrects(list), replacing, keepRow.literal())
	}
	return ifElse(opened, replacing, add.literal())
}

// replacement is an action that puts a list's row in place of the current one.
type replacement struct {
	action action
	list   []Assignment
}

func (w *writer) replacements() []replacement {
	all := []replacement{{correctVersion, w.NewVersion}}
	if w.Deletes.Policy == Tombstone {
		all = append(all, replacement{correctToDeleted, w.Deletes.Tombstone})
	}
	return slices.DeleteFunc(all, func(r replacement) bool { return w.openedByThisRun(r.list).IsZero() })
}

// stayingActions leave the current row open.
func (w *writer) stayingActions() []action {
	return append([]action{keepRow}, mapped(w.replacements(), func(r replacement) action { return r.action })...)
}

// closingActions end the current row.
func (w *writer) closingActions() []action {
	if w.deletes() {
		return []action{openVersion, deleteKey}
	}
	return []action{openVersion}
}

// actionLegend explains the actions that this load can take.
func (w *writer) actionLegend() string {
	meanings := map[action]string{
		insertKey:        "the key has no current row",
		keepRow:          "the current row stays",
		openVersion:      "it is closed and gets a successor",
		correctVersion:   "it has the same start as its successor would, as in a rerun, and is replaced in place",
		deleteKey:        "the key is gone",
		correctToDeleted: "the same for a tombstone",
	}
	actions := slices.Concat([]action{insertKey, keepRow}, w.closingActions(), w.stayingActions()[1:])
	return Comment(strings.Join(mapped(actions, func(a action) string { return fmt.Sprintf("  %-8s %s", a+":", meanings[a]) }), "\n"))
}

// stayingValue is a column of a current row that stays open.
func (w *writer) stayingValue(c Column) Expr { return choose(w.inPlaceBranches(c), Old(c.Name)) }

// inPlaceBranches lists what corrections and overwrites store in a column of the current row.
func (w *writer) inPlaceBranches(c Column) []branch {
	var branches []branch
	for _, r := range w.replacements() {
		if value := w.corrected(r.list, c); !value.Equal(Old(c.Name)) {
			branches = append(branches, branch{actionIs(r.action), value})
		}
	}
	return append(branches, w.overwriteBranches(c.Name, w.overwritesCurrent)...)
}

// closedValue is a column of a current row that is closed tonight.
func (w *writer) closedValue(c Column) Expr {
	changed := w.closed(w.Close, c.Name)
	if _, isSet := assignmentTo(w.Close, c.Name); !isSet {
		changed = choose(w.overwriteBranches(c.Name, w.overwritesClosing), changed)
	}
	if !w.deletes() {
		return changed
	}
	return ifElse(actionIs(deleteKey), w.closed(w.Deletes.Close, c.Name), changed)
}

// successorValue is a column of the row that follows a closed one, where number is its place among tonight's new rows.
func (w *writer) successorValue(c Column, number Expr) Expr {
	version := w.inserted(w.NewVersion, c, number)
	if w.Deletes.Policy != Tombstone {
		return version
	}
	return ifElse(actionIs(deleteKey), w.inserted(w.Deletes.Tombstone, c, number), version)
}
