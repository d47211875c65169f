package hql

import (
	"slices"
	"strconv"
	"strings"
)

// keyType holds the arithmetic on generated keys. Cast to a column that is too narrow it gives NULL, which a guard
// finds, where a bigint would wrap around.
const keyType = "decimal(38,0)"

// generated lists the assignments of generated keys.
func (w *writer) generated() []Assignment {
	return slices.DeleteFunc(slices.Concat(w.insertions()...), func(a Assignment) bool { return a.Sequence == "" })
}

func (w *writer) sequences() []string {
	var names []string
	for _, a := range w.generated() {
		if !slices.Contains(names, a.Sequence) {
			names = append(names, a.Sequence)
		}
	}
	return names
}

// sequencesOf lists the sequences that give a column its values.
func (w *writer) sequencesOf(c Column) []string {
	return slices.DeleteFunc(w.sequences(), func(sequence string) bool {
		return !slices.ContainsFunc(w.generated(), func(a Assignment) bool { return a.Column == c.Name && a.Sequence == sequence })
	})
}

// keySequence is the sequence that alone gives the surrogate key its values, if that is a guarded, exact number. Each
// night's new keys are then above all old ones, which stay as they are.
func (w *writer) keySequence() string {
	key := w.column(w.SurrogateKey)
	sequences := w.sequencesOf(key)
	isExact := strings.HasSuffix(key.Type, "int") || strings.HasPrefix(key.Type, "decimal")
	// Two source rows of a key would each close a copy of the current row, under its old key.
	if !w.hasUniqueKey() || slices.Contains(w.GuardsOff, DuplicateKeys) || !isExact || len(sequences) != 1 || !key.Respelled.IsZero() {
		return ""
	}
	updates := append(mapped(w.Overwrites, func(o Overwrite) []Assignment { return o.Set }), w.Close, w.Deletes.Close)
	if w.Rewind != nil {
		updates = append(updates, w.Rewind.Set)
	}
	_, isUpdated := assignmentTo(slices.Concat(updates...), key.Name)
	isComputed := slices.ContainsFunc(w.insertions(), func(list []Assignment) bool {
		a, _ := assignmentTo(list, key.Name)
		return a.Sequence == ""
	})
	if isUpdated || isComputed {
		return ""
	}
	return sequences[0]
}

func (w *writer) asNumber(c Column, value Expr) Expr {
	if isText(c.Type) {
		return cast(value, keyType)
	}
	return value
}

// highestName is the column of the before table from which a sequence continues.
func (w *writer) highestName(sequence string) string {
	if i := slices.Index(w.sequences(), sequence); i > 0 {
		return "highest_key_" + strconv.Itoa(i+1)
	}
	return "highest_key"
}

// highest is the aggregate that finds the highest number in a sequence's columns, where value reads a column.
func (w *writer) highest(sequence string, value func(column string) Expr) Expr {
	var tops []Expr
	for _, c := range w.Columns {
		if slices.Contains(w.sequencesOf(c), sequence) {
			tops = append(tops, Format("coalesce(max({1}), 0)", w.asNumber(c, value(c.Name))))
		}
	}
	return cast(Format("greatest({1...}, 0)", tops...), keyType)
}

func isText(hiveType string) bool { return hiveType == "string" || strings.Contains(hiveType, "char") }

// inserted is a column of an inserted row, where number is its place among tonight's new rows.
func (w *writer) inserted(list []Assignment, c Column, number Expr) Expr {
	if a, _ := assignmentTo(list, c.Name); a.Sequence != "" {
		return cast(Infix(Ref(w.b, w.highestName(a.Sequence)), "+", number), c.Type)
	}
	return w.stored(list, c.Name)
}

// keyOrder numbers new rows by business key, so that the same input gets the same keys on every Hive.
func keyOrder(keys []Expr) []Expr { return mapped(varying(keys), ascending) }

// ascending and descending take NULL for the lowest value. Versions differ in where they put it by default.
func ascending(e Expr) Expr { return SortKey(e, "nulls first") }

func descending(e Expr) Expr { return SortKey(e, "desc nulls last") }

func (w *writer) joinBefore() From { return from(w.Target.Work(beforeWork), w.b) }
