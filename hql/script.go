package hql

import (
	"slices"
	"strings"
	"unicode/utf8"
)

const createTemporary = "create temporary table "

// temporaryTable evaluates a query once. Such a table hides a stored one of the same name and leaves it alone, where a
// DROP before it would not. ORC holds every date and time exactly.
func temporaryTable(table Table, query Relation) string { return temporaryTableAs(ORC, table, query) }

func temporaryTableAs(format StorageFormat, table Table, query Relation) string {
	return statement(createTemporary+table.String()+" stored as "+string(format)+" as", query)
}

// script joins the parts of a file, of which the first is its header. It adds the guard that names outside ASCII need,
// and at the end drops the temporary tables, so that a session can run it again.
func script(header string, parts ...string) string {
	var drops []string
	var foreign rune
	dropped := map[string]bool{}
	for _, part := range parts {
		for line := range strings.Lines(part) {
			if rest, creates := strings.CutPrefix(line, createTemporary); creates {
				if name, _, _ := strings.Cut(rest, " "); !dropped[name] {
					dropped[name], drops = true, append(drops, "drop table if exists "+name+";")
				}
			}
			if foreign == 0 && !strings.HasPrefix(line, "--") && !isASCII(line) {
				foreign, _ = utf8.DecodeRuneInString(strings.TrimLeftFunc(line, func(r rune) bool { return r < utf8.RuneSelf }))
			}
		}
	}
	all := slices.DeleteFunc(append([]string{header, encodingGuard(foreign)}, parts...), func(part string) bool { return part == "" })
	all[len(all)-1] = lines(all[len(all)-1], lines(packed(drops, " ", MaxLineWidth)...)) + "\n"
	return strings.Join(all, "\n\n")
}

// encodingGuard compares a character as the client has decoded it with its escape. Names cannot be escaped.
func encodingGuard(sample rune) string {
	if sample == 0 {
		return ""
	}
	garbled := Format("{1} <> {2}", Number("'"+string(sample)+" '"), Text(string(sample)+" "))
	return verdictStatements([]branch{{garbled, stopMessage(BadEncoding,
		"the client does not read this file as UTF-8, which its names need. Run it with LC_ALL=C.UTF-8 or another such locale.")}})
}

// verdictStatements are guards that read no table.
func verdictStatements(stops []branch) string {
	verdict := verdictOf(stops)
	return lines(statement("", compact{verdict}), assertOK(verdict))
}

func verdictOf(stops []branch) *Select {
	return selectFrom([]Item{{choose(stops, verdictOK), "verdict"}})
}

func section(title string) string { return Comment("==== " + title + " ====") }
