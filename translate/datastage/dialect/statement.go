package dialect

import (
	"slices"
	"strings"
)

// indexOf returns the place of the first of these keywords or symbols, or the length if there is none.
func indexOf(terms []term, texts ...string) int {
	if i := slices.IndexFunc(terms, func(t term) bool { return t.IsAny(texts...) }); i >= 0 {
		return i
	}
	return len(terms)
}

func statement(terms []term) string {
	switch {
	case startsWith(terms, "truncate"):
		for follows(terms, "immediate", "reuse", "drop", "storage", "ignore", "delete", "triggers") {
			terms = terms[:len(terms)-1]
		}
	case startsWith(terms, "delete") && follows(terms, "all"):
		return spell(terms[:len(terms)-1])
	case startsWith(terms, "update"):
		if merge := joinedUpdate(terms); merge != "" {
			return merge
		}
	}
	return spell(terms)
}

// clause returns what stands between a keyword and the next clause of an UPDATE.
func clause(terms []term, keyword string) []term {
	rest := terms[min(indexOf(terms, keyword)+1, len(terms)):]
	return rest[:indexOf(rest, "set", "from", "join", "inner", "on", "where")]
}

// joinedUpdate spells an UPDATE with an inner join to one other table as a MERGE, or returns "".
func joinedUpdate(terms []term) string {
	for _, keyword := range []string{"from", "join", "on", "set", "where"} {
		if i := indexOf(terms, keyword); i < len(terms) && indexOf(terms[i+1:], keyword) < len(terms[i+1:]) {
			return ""
		}
	}
	target, tables := clause(terms, "update"), joinedTables(terms)
	if len(target) == 0 || indexOf(terms, "from") >= indexOf(terms, "where") || indexOf(terms, "left", "right", "full", "cross", "outer") < len(terms) {
		return ""
	}
	// SQL Server and Teradata repeat the target among the tables, under the name that the UPDATE gives it.
	if i := slices.IndexFunc(tables, func(table []term) bool { return lastName(table) == lastName(target) }); i >= 0 {
		target, tables = tables[i], slices.Delete(slices.Clone(tables), i, i+1)
	}
	// Whether the target's own table under another name is the same row depends on the database.
	if len(tables) != 1 || slices.ContainsFunc(tables[0], func(t term) bool { return t.IsName() && t.Text == tableName(target) }) {
		return ""
	}
	var conditions []string
	for _, keyword := range []string{"on", "where"} {
		if condition := clause(terms, keyword); len(condition) > 0 {
			conditions = append(conditions, "("+spell(condition)+")")
		}
	}
	if len(conditions) == 0 {
		conditions = []string{"1 = 1"}
	}
	// Oracle does not let a MERGE set a column that its ON clause reads.
	return " MERGE INTO " + spell(target) + " USING " + spell(tables[0]) + " ON (1 = 1) WHEN MATCHED THEN UPDATE SET " +
		spell(clause(terms, "set")) + " WHERE " + strings.Join(conditions, " AND ")
}

func joinedTables(terms []term) [][]term {
	var tables [][]term
	for _, list := range [][]term{clause(terms, "from"), clause(terms, "join")} {
		for len(list) > 0 {
			length := indexOf(list, ",")
			if length > 0 {
				tables = append(tables, list[:length])
			}
			list = list[min(length+1, len(list)):]
		}
	}
	return tables
}

// lastName is a table's alias, or else its own name.
func lastName(table []term) string { return table[len(table)-1].Text }

func tableName(table []term) string {
	at := 0
	for at+2 < len(table) && table[at+1].Is(".") {
		at += 2
	}
	return table[at].Text
}
