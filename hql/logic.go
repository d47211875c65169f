package hql

import (
	"slices"
	"strconv"
)

var countAll, rowNumber = Call("count", Number("*")), Call("row_number")

// notTrue holds when the condition is false or NULL. It is absent if the condition is.
func notTrue(condition Expr) Expr {
	if condition.IsZero() {
		return Expr{}
	}
	return Format("not coalesce({1}, false)", condition)
}

func differ(left, right Expr) Expr { return Format("not ({1} <=> {2})", left, right) }

func isNull(e Expr) Expr { return Format("{1} is null", e) }

func isNotNull(e Expr) Expr { return Format("{1} is not null", e) }

func integer(n int) Expr { return Number(strconv.Itoa(n)) }

func countIf(condition Expr) Expr {
	if condition.IsZero() {
		return countAll
	}
	return Format("count(case when {1} then 1 end)", condition)
}

func ifElse(condition, then, otherwise Expr) Expr {
	return choose([]branch{{condition, then}}, otherwise)
}

type branch struct {
	when, then Expr
}

// choose makes a CASE. Last branches that give the default anyway are left out, and an absent default is NULL.
func choose(branches []branch, otherwise Expr) Expr {
	for len(branches) > 0 && branches[len(branches)-1].then.Equal(otherwise) {
		branches = branches[:len(branches)-1]
	}
	if len(branches) == 0 {
		return otherwise
	}
	var parts []Expr
	for _, b := range branches {
		parts = append(parts, b.when, b.then)
	}
	if !otherwise.IsZero() {
		parts = append(parts, otherwise)
	}
	return Case(parts...)
}

// cast is Cast, unless the form of the value shows that it has the type.
func cast(value Expr, hiveType string) Expr {
	if !value.IsZero() && value.evidentType() == hiveType {
		return value
	}
	return Cast(value, hiveType)
}

func (e Expr) evidentType() string {
	switch e.kind {
	case castNode:
		return e.text
	case textNode, hivevarNode:
		return "string"
	case callNode:
		return map[string]string{"current_timestamp": "timestamp", "to_date": "date", "date_add": "date", "date_sub": "date"}[e.text]
	case wordNode:
		if _, err := strconv.ParseInt(e.text, 10, 32); err == nil {
			return "int"
		}
	}
	return ""
}

// varying leaves out constants, which Hive may take for positions in GROUP BY and ORDER BY.
func varying(exprs []Expr) []Expr {
	if kept := slices.DeleteFunc(slices.Clone(exprs), Expr.readsNoRow); len(kept) > 0 || len(exprs) == 0 {
		return kept
	}
	return []Expr{True}
}

// over applies a window function to the template's rows. Either list may be empty.
func over(function Expr, partition, order []Expr) Expr {
	return Over(function, varying(partition), order, "")
}

// keyText shows a key in a message.
func keyText(keys []Expr) Expr {
	parts := mapped(keys, func(key Expr) Expr { return Format("coalesce({1}, 'NULL')", cast(key, "string")) })
	if len(parts) == 1 {
		return parts[0]
	}
	return Format("concat_ws(', ', {1...})", parts...)
}

// together makes one tree of several, to ask what any of them reads.
func together(exprs ...Expr) Expr { return Call("array", exprs...) }

func mapped[From, To any](items []From, f func(From) To) []To {
	result := make([]To, len(items))
	for i, item := range items {
		result[i] = f(item)
	}
	return result
}
