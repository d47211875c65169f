package hql

import "slices"

// action is what tonight's run does to a key. tmp_main decides it once, and every layout acts on it.
type action string

const (
	insertKey   action = "new"
	keepRow     action = "keep"
	openVersion action = "change"
	deleteKey   action = "delete"
	// skipRow is for a source row that marks the deletion of a key that has no current row.
	skipRow action = "skip"
)

// The template's own columns.
var (
	inSource      = mark(newMark, "in_source")
	inTable       = mark(oldMark, "in_table")
	inKeyList     = mark(oldMark, "in_key_list")
	actionOf      = mark(newMark, "action")
	isOverwritten = mark(newMark, "is_overwritten")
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
		branches = append(branches, branch{gone, deleteKey.literal()})
	}
	if stays := Or(w.ifKeepsAbsent(isNull(inSource)), marked); !stays.IsZero() {
		branches = append(branches, branch{stays, keepRow.literal()})
	}
	changed := w.ChangeOnlyIf
	switch {
	case w.EveryRow && changed.IsZero():
		return choose(branches, openVersion.literal())
	case w.EveryRow:
	case len(w.Comparisons) == 0:
		return choose(branches, keepRow.literal())
	default:
		changed = And(changed, Or(w.Comparisons...))
	}
	return choose(append(branches, branch{changed, openVersion.literal()}), keepRow.literal())
}

// ifKeepsAbsent is absent unless a current row with no source row is looked at, and may stay.
func (w *writer) ifKeepsAbsent(e Expr) Expr {
	if !w.looksAtAbsent() || w.Deletes.Absence == Gone && w.Deletes.OnlyIf.IsZero() {
		return Expr{}
	}
	return e
}

// looksAtAbsent reports whether anything can happen to a key that has no source row.
func (w *writer) looksAtAbsent() bool { return w.deletes() && w.Deletes.Absence != Stays }

// isGone is absent if no key can be.
func (w *writer) isGone() Expr {
	var absent, marked Expr
	switch w.Deletes.Absence {
	case Stays:
	case Gone:
		absent = isNull(inSource)
	case GoneIfUnlisted:
		absent = And(isNull(inSource), isNull(inKeyList))
	case GoneIfListed:
		absent = And(isNull(inSource), isNotNull(inKeyList))
	}
	if !w.Deletes.Marked.IsZero() {
		marked = And(isNotNull(inSource), w.Deletes.Marked)
	}
	gone := Or(absent, marked)
	if !w.deletes() || gone.IsZero() {
		return Expr{}
	}
	return And(gone, w.Deletes.OnlyIf)
}

// closingActions end the current row, and succeedingActions also give it a successor.
func (w *writer) closingActions() []action {
	if w.deletes() {
		return []action{openVersion, deleteKey}
	}
	return []action{openVersion}
}

func (w *writer) succeedingActions() []action {
	return slices.DeleteFunc(w.closingActions(), func(a action) bool { return a == deleteKey && w.Deletes.Policy != Tombstone })
}

// closedValue is a column of a current row that is closed tonight.
func (w *writer) closedValue(c Column) Expr {
	changed := w.stored(w.Close, c.Name)
	if _, isSet := assignmentTo(w.Close, c.Name); !isSet {
		changed = w.overwritten(c, w.overwritesClosing)
	}
	if !w.deletes() {
		return changed
	}
	return ifElse(actionIs(deleteKey), w.stored(w.Deletes.Close, c.Name), changed)
}

// successorValue is a column of the row that follows a closed one, where number is its place among tonight's new rows.
func (w *writer) successorValue(c Column, number Expr) Expr {
	version := w.inserted(w.NewVersion, c, number)
	if w.Deletes.Policy != Tombstone {
		return version
	}
	return ifElse(actionIs(deleteKey), w.inserted(w.Deletes.Tombstone, c, number), version)
}
