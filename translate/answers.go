package translate

import (
	"cmp"
	"slices"
	"strings"

	"scd2hive/translate/finding"
	"scd2hive/translate/oracle"
	"scd2hive/translate/settings"
)

// Answer is a fact to write into the configuration.
type Answer struct {
	Label string
	// Asks says what a person has to type for it, if anything. The Entries then hold an example.
	Asks    string
	Entries []settings.Entry
}

// With returns the entries of an answer that was typed.
func (a Answer) With(value string) []settings.Entry {
	entries := slices.Clone(a.Entries)
	for i := range entries {
		entries[i].Value = value
	}
	return entries
}

// keyOf is a subject's key in the configuration.
func keyOf(subject finding.Subject) string {
	if subject.Kind == finding.Call {
		return oracle.CallName(subject.Name, subject.Argument)
	}
	return subject.Name
}

// literally makes a pattern that matches a name and no other.
var literally = strings.NewReplacer(`*`, `[*]`, `?`, `[?]`, `[`, `[[]`)

var (
	usualSettings = map[string][]string{
		finding.Charset:         {"al32utf8", "zhs16gbk", "we8mswin1252", "we8iso8859p1"},
		finding.DateFormat:      {"DD-MON-RR", "YYYY-MM-DD HH24:MI:SS"},
		finding.TimestampFormat: {"DD-MON-RR HH.MI.SS.FF AM", "YYYY-MM-DD HH24:MI:SS.FF"},
	}
	settingSources = map[string]string{
		finding.Charset: "NLS_CHARACTERSET", finding.DateFormat: "NLS_DATE_FORMAT of the job's session",
		finding.TimestampFormat: "NLS_TIMESTAMP_FORMAT of the job's session",
	}
	usualEncodings = []string{"gbk", "windows-1252", "windows-1251", "utf-8"}
)

// answersTo offers what can be said about some subjects of a kind. The likeliest answer is first.
func answersTo(kind finding.SubjectKind, keys, assumed []string) []Answer {
	says := func(label string, section settings.Section, value string) Answer {
		answer := Answer{Label: label}
		for _, key := range keys {
			if section == settings.Encodings {
				key = literally.Replace(key)
			}
			answer.Entries = append(answer.Entries, settings.Entry{Section: section, Key: key, Value: value})
		}
		return answer
	}
	typed := func(answer Answer, asks string) Answer {
		answer.Asks = asks
		return answer
	}
	oneOf := func(section settings.Section, values []string, asks string) (answers []Answer) {
		for _, value := range values {
			answers = append(answers, says(value, section, value))
		}
		return append(answers, typed(says("Type it…", section, "value"), asks))
	}
	truncates := says("It empties the table that it is given", settings.Routines, string(oracle.Truncates))
	harmless := says("It changes no table that matters", settings.Routines, string(oracle.Harmless))
	draws := says("The next value of a sequence", settings.Routines, string(oracle.DrawsNumber))
	source := Answer{"It is in a file…", "File or folder with the definition", []settings.Entry{{Section: settings.Schemas, Value: "ddl/"}}}
	switch kind {
	case finding.Routine:
		if slices.Contains(assumed, string(oracle.Truncates)) {
			return []Answer{truncates, harmless, source}
		}
		return []Answer{harmless, truncates, draws, source}
	case finding.Command:
		return []Answer{harmless}
	case finding.NumberFunction:
		return []Answer{draws, source}
	case finding.Call:
		return []Answer{says("It repeats the number just drawn", settings.Routines, string(oracle.RepeatsNumber)), draws, source}
	case finding.Function:
		return []Answer{typed(says("A Hive function or expression…", settings.Functions, "my_function({1})"), "In Hive, with {1}, {2} for the arguments"), draws, source}
	case finding.Schema, finding.Parameter:
		return oneOf(settings.Parameters, assumed, cmp.Or(keys...))
	case finding.Setting:
		return oneOf(settings.Oracle, usualSettings[keys[0]], settingSources[keys[0]])
	case finding.Table, finding.Key:
		return []Answer{source}
	case finding.Encoding:
		return oneOf(settings.Encodings, usualEncodings, "Encoding")
	}
	return nil
}
