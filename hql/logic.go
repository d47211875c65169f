package hql

import (
	"slices"
	"strconv"
	"strings"
)

// The builders of conditions leave out absent operands.

func and(conditions ...Expr) Expr {
	conditions = present(conditions)
	if len(conditions) > 1 {
		for i, condition := range conditions {
			if strings.Contains(strings.ToLower(outermost(condition)), " or ") {
				conditions[i] = parenthesised(condition)
			}
		}
	}
	return chain(conditions, "and ")
}

func or(conditions ...Expr) Expr { return chain(present(conditions), "or ") }

// chain keeps short conditions on one line, and gives long ones a line each.
func chain(conditions []Expr, operator string) Expr {
	if line := Join(conditions, " "+operator); line.fitsOnLine() {
		return line
	}
	return Join(conditions, "\n  "+operator)
}

func present(exprs []Expr) []Expr { return slices.DeleteFunc(slices.Clone(exprs), Expr.IsZero) }

// notTrue holds when the condition is false or NULL.
func notTrue(condition Expr) Expr {
	if condition.IsZero() {
		return Expr{}
	}
	return Format("not coalesce(%s, false)", condition)
}

func compare(left Expr, operator string, right Expr) Expr {
	return Concat(operand(left), Text(" "+operator+" "), operand(right))
}

func differ(left, right Expr) Expr { return Format("not (%s)", compare(left, "<=>", right)) }

func isNull(e Expr) Expr { return Format("%s is null", operand(e)) }

func isNotNull(e Expr) Expr { return Format("%s is not null", operand(e)) }

func countIf(condition Expr) Expr {
	if condition.IsZero() {
		return Text("count(*)")
	}
	return Format("count(case when %s then 1 end)", condition)
}

func ifElse(condition, then, otherwise Expr) Expr {
	return choose([]branch{{condition, then}}, otherwise)
}

type branch struct {
	when, then Expr
}

// choose writes a CASE. Last branches that give the default anyway are left out, and an absent default is NULL.
func choose(branches []branch, otherwise Expr) Expr {
	for len(branches) > 0 && branches[len(branches)-1].then.equal(otherwise) {
		branches = branches[:len(branches)-1]
	}
	if len(branches) == 0 {
		return otherwise
	}
	var lines []Expr
	for _, b := range branches {
		line := Format("when %s then %s", b.when, b.then)
		if !line.fitsOnLine() {
			line = Format("when %s\n  then %s", b.when, indented(b.then))
		}
		lines = append(lines, line)
	}
	if !otherwise.IsZero() {
		lines = append(lines, Format("else %s", otherwise))
	}
	if line := Format("case %s end", Join(lines, " ")); line.fitsOnLine() {
		return line
	}
	return Format("case\n  %s\nend", indented(Join(lines, "\n")))
}

func cast(value Expr, hiveType string) Expr {
	if hasType(value, hiveType) {
		return value
	}
	return Format("cast(%s as "+hiveType+")", value)
}

// hasType reports whether the form of an expression shows that it has the type.
func hasType(value Expr, hiveType string) bool {
	if !value.IsZero() && value.pieces[0].row != noRow {
		return false
	}
	text := value.String()
	switch outermost(value) {
	case "cast":
		return strings.HasSuffix(text, " as "+hiveType+")")
	case "":
		return hiveType == "string" && strings.HasPrefix(text, "'")
	case "current_timestamp":
		return hiveType == "timestamp"
	case "to_date", "date_add", "date_sub":
		return hiveType == "date"
	}
	_, err := strconv.ParseInt(text, 10, 32)
	return err == nil && hiveType == "int"
}

// operand makes an expression safe beside any operator.
func operand(e Expr) Expr {
	if strings.ContainsAny(outermost(e), " +-*/%<>=!&|^~") {
		return parenthesised(e)
	}
	return e
}

func parenthesised(e Expr) Expr { return Format("(%s)", indented(e)) }

// outermost returns the text of an expression that is outside all parentheses and quotes, on one line.
func outermost(e Expr) string {
	var (
		text    = make([]byte, 0, 128)
		depth   int
		quote   byte
		escaped bool
	)
	for _, p := range e.pieces {
		if p.row != noRow {
			if depth == 0 && quote == 0 {
				text = append(text, "column"...)
			}
			continue
		}
		for _, b := range []byte(p.text) {
			switch {
			case escaped:
				escaped = false
			case quote != 0:
				if escaped = b == '\\' && quote != '`'; b == quote {
					quote = 0
				}
			case b == '\'', b == '"', b == '`':
				quote = b
			case b == '(':
				depth++
			case b == ')':
				depth--
			case depth == 0 && b == '\n':
				text = append(text, ' ')
			case depth == 0:
				text = append(text, b)
			}
		}
	}
	return string(text)
}

func indented(e Expr) Expr {
	if !e.mentions("\n") {
		return e
	}
	pieces := slices.Clone(e.pieces)
	for i := range pieces {
		pieces[i].text = indent(pieces[i].text, "  ")
	}
	return Expr{pieces}
}

// varying leaves out constants, which Hive may take for positions in GROUP BY and ORDER BY.
func varying(exprs []Expr) []Expr {
	if kept := slices.DeleteFunc(slices.Clone(exprs), Expr.readsNoRow); len(kept) > 0 {
		return kept
	}
	return []Expr{Text("true")}
}

// over applies a window function. Either list may be empty.
func over(function Expr, partition, order []Expr) Expr {
	var clauses []Expr
	if len(partition) > 0 {
		clauses = append(clauses, Format("partition by %s", Join(varying(partition), ", ")))
	}
	if len(order) > 0 {
		keys := Join(order, ", ")
		if !keys.fitsOnLine() {
			keys = Join(order, ",\n         ")
		}
		clauses = append(clauses, Format("order by %s", keys))
	}
	if line := Format("%s over (%s)", function, Join(clauses, " ")); line.fitsOnLine() {
		return line
	}
	return Format("%s over (\n  %s\n)", function, indented(Join(clauses, "\n")))
}

// keyText shows a key in a message.
func keyText(keys []Expr) Expr {
	parts := mapped(keys, func(key Expr) Expr { return Format("coalesce(%s, 'NULL')", cast(key, "string")) })
	if len(parts) == 1 {
		return parts[0]
	}
	return Format("concat_ws(', ', %s)", Join(parts, ", "))
}

func mapped[From, To any](items []From, f func(From) To) []To {
	result := make([]To, len(items))
	for i, item := range items {
		result[i] = f(item)
	}
	return result
}
