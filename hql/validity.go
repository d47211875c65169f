package hql

// start is the start that a list gives a row, and absent if the table has none.
func (w *writer) start(list []Assignment) Expr {
	if w.Validity.From == "" {
		return Expr{}
	}
	return w.stored(list, w.Validity.From)
}

func isTemporal(hiveType string) bool { return hiveType == "date" || hiveType == "timestamp" }

// startTime and endTime make a value of the From or To column sort by time.
func (w *writer) startTime(value Expr) Expr {
	return converted(w.Validity.FromTime, w.Validity.From, value)
}

func (w *writer) endTime(value Expr) Expr { return converted(w.Validity.ToTime, w.Validity.To, value) }

func converted(conversion Expr, column string, value Expr) Expr {
	if conversion.IsZero() {
		return value
	}
	return conversion.after(Assignment{Column: column, Value: value})
}

// hasTimes reports whether both validity columns can be read as points in time.
func (w *writer) hasTimes() bool {
	v := w.Validity
	return (isTemporal(w.column(v.From).Type) || !v.FromTime.IsZero()) && (isTemporal(w.column(v.To).Type) || !v.ToTime.IsZero())
}

// datesAlike reports whether the two validity columns write a moment in the same way.
func (w *writer) datesAlike() bool {
	v := w.Validity
	return v.From != "" && v.To != "" && w.column(v.From).Type == w.column(v.To).Type &&
		w.startTime(Old(v.From)).Equal(w.endTime(Old(v.From)))
}

// onOneScale makes an end and a start comparable, and returns nothing where they cannot be.
func (w *writer) onOneScale(end, start Expr) (endTime, startTime Expr) {
	switch {
	case w.datesAlike():
		return w.endTime(end), w.startTime(start)
	case !w.hasTimes():
		return Expr{}, Expr{}
	case w.column(w.Validity.To).Type == "date":
		return end, cast(w.startTime(start), "date")
	}
	return cast(w.endTime(end), "timestamp"), cast(w.startTime(start), "timestamp")
}

// endsBeforeStart tests an end against the old row's start. It is absent where the two cannot be compared.
func (w *writer) endsBeforeStart(end Expr) Expr {
	endTime, startTime := w.onOneScale(end, Old(w.Validity.From))
	if endTime.IsZero() {
		return Expr{}
	}
	return Infix(endTime, "<", startTime)
}

func (w *writer) openEnd() Expr {
	return cast(w.Validity.OpenEnd, w.column(w.Validity.To).Type)
}

// isOpenEnded tests the old row's end for the open end.
func (w *writer) isOpenEnded() Expr {
	if w.Validity.OpenEnd.IsZero() {
		return isNull(Old(w.Validity.To))
	}
	return Infix(Old(w.Validity.To), "<=>", w.openEnd())
}
