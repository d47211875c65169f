package settings

import (
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"scd2hive/hql/proptest"
	"scd2hive/translate/program"
	"scd2hive/translate/scd2/mapping"
)

// customer is a load with blind comparisons, an overwritten phone, an exclusive end and a flag. Its columns seen, gone
// and day are spare.
func customer() *mapping.Mapping {
	number, text, date := program.Type{Kind: program.NumberType}, program.Type{Kind: program.TextType}, program.Type{Kind: program.DateType}
	now, end := &program.Clock{Kind: program.DateType}, &program.Literal{Kind: program.DateLiteral, Text: "9999-12-31"}
	m := &mapping.Mapping{
		Target: program.TableName{Name: "customer"}, Source: &program.Select{}, SurrogateKey: "sk",
		Validity: mapping.Validity{From: "since", To: "until", OpenEnd: end, Ending: mapping.Exclusive},
		Flag:     &mapping.Flag{Column: "live", Current: program.Text("Y"), Closed: program.Text("N")},
		Close:    []program.Assignment{{Column: "until", Value: now}, {Column: "live", Value: program.Text("N")}},
	}
	add := func(name string, t program.Type, role mapping.Role, value program.Expr) {
		column := mapping.Column{Name: name, Type: t, Role: role}
		if value == nil {
			value = &program.Column{Table: mapping.New, Name: name, Type: t}
			m.Source.Items = append(m.Source.Items, program.Item{Name: name, Value: &program.Column{Table: "s", Name: name, Type: t}})
		}
		assignment := program.Assignment{Column: name, Value: value}
		m.Columns, m.NewKey, m.NewVersion = append(m.Columns, column), append(m.NewKey, assignment), append(m.NewVersion, assignment)
		switch differs := program.Apply(program.NotEqual, value, old(column)); role {
		case mapping.BusinessKey:
			m.Keys = append(m.Keys, mapping.Key{Column: name, Source: value, Target: old(column)})
		case mapping.Tracked:
			m.Comparisons = append(m.Comparisons, mapping.Comparison{Columns: []string{name}, Test: differs, NullBlind: true})
		case mapping.Overwritten:
			m.Overwrites = append(m.Overwrites, mapping.Overwrite{Test: differs, Set: []program.Assignment{assignment}})
		case mapping.CurrentFlag:
			m.Current = program.Apply(program.Equal, old(column), value)
		default:
		}
	}
	add("sk", number, mapping.Generated, &program.NextValue{Sequence: "seq"})
	add("id", number, mapping.BusinessKey, nil)
	add("city", text, mapping.Tracked, nil)
	add("tier", text, mapping.Tracked, nil)
	add("phone", text, mapping.Overwritten, nil)
	add("seen", date, mapping.Carried, nil)
	add("gone", text, mapping.Carried, program.Null())
	add("day", number, mapping.Carried, program.Null())
	add("since", date, mapping.ValidFrom, now)
	add("until", date, mapping.ValidTo, end)
	add("live", text, mapping.CurrentFlag, program.Text("Y"))
	return m
}

// slots spells a mapping, one fact a line.
func slots(m *mapping.Mapping) []string {
	lines := []string{"current: " + program.Format(m.Current), fmt.Sprint("deletes: ", m.Deletes.Policy, " ", m.Deletes.Absence)}
	list := func(name string, assignments []program.Assignment) {
		for _, a := range assignments {
			lines = append(lines, fmt.Sprintf("%s: %s = %s", name, a.Column, program.Format(a.Value)))
		}
	}
	for _, key := range m.Keys {
		lines = append(lines, "key: "+program.Format(key.Source)+" = "+program.Format(key.Target))
	}
	for _, comparison := range m.Comparisons {
		lines = append(lines, "change: "+program.Format(comparison.Test))
	}
	for _, overwrite := range m.Overwrites {
		list(fmt.Sprintf("overwrite %d if %s", overwrite.Scope, program.Format(overwrite.Test)), overwrite.Set)
	}
	list("first", m.NewKey)
	list("next", m.NewVersion)
	list("close", m.Close)
	list("delete", m.Deletes.Close)
	list("tombstone", slices.DeleteFunc(slices.Clone(m.Deletes.Tombstone), func(a program.Assignment) bool {
		return program.Format(a.Value) == "old."+a.Column
	}))
	return lines
}

func difference(before, after *mapping.Mapping) string {
	var lines []string
	for _, side := range []struct {
		mark       string
		has, lacks []string
	}{{"- ", slots(before), slots(after)}, {"+ ", slots(after), slots(before)}} {
		for _, line := range side.has {
			if !slices.Contains(side.lacks, line) {
				lines = append(lines, side.mark+line)
			}
		}
	}
	return strings.Join(lines, "\n")
}

func choices(t *testing.T, text string) Choices {
	t.Helper()
	var file File
	if err := file.decode([]byte("version: 1\n" + text)); err != nil {
		t.Fatal(err)
	}
	return file.Choices
}

func TestChoicesChangeExactlyTheirSlots(t *testing.T) {
	for text, want := range map[string]string{
		"roles: {city: tracked}": ``,
		"roles: {city: carried}": `- change: new.city <> old.city`,
		"roles: {seen: tracked}": `+ change: not (new.seen <=> old.seen)`,
		"roles: {TIER: Key}": `- change: new.tier <> old.tier
+ key: new.tier = old.tier`,
		"roles: {phone: tracked, tier: overwritten}": `- change: new.tier <> old.tier
- overwrite 0 if new.phone <> old.phone: phone = new.phone
+ change: not (new.phone <=> old.phone)
+ overwrite 0 if not (new.tier <=> old.tier): tier = new.tier`,
		"overwrite: all_versions": `- overwrite 0 if new.phone <> old.phone: phone = new.phone
+ overwrite 1 if new.phone <> old.phone: phone = new.phone`,
		"null_safe: [city]": `- change: new.city <> old.city
+ change: not (new.city <=> old.city)`,
		"roles: {day: surrogate_key}": `- first: sk = seq.nextval
- first: day = null
- next: sk = seq.nextval
- next: day = null
+ first: sk = null
+ first: day = day.nextval
+ next: sk = null
+ next: day = day.nextval`,
		"history: {ending: exclusive, open_end: 9999-12-31, flag_current: Y}": ``,
		"history: {ending: second_before}": `- close: until = sysdate
+ close: until = sysdate - interval 1 second`,
		"history: {start_column: seen}": `- first: since = sysdate
- next: since = sysdate
- close: until = sysdate
+ first: since = new.seen
+ next: since = new.seen
+ close: until = new.seen`,
		"roles: {live: carried}\nhistory: {open_end: null}": `- current: old.live = 'Y'
- first: until = date '9999-12-31'
- next: until = date '9999-12-31'
- close: live = 'N'
+ current: old.until is null
+ first: until = null
+ next: until = null`,
		"roles: {day: valid_to}\nhistory: {ending: day_before}": `- first: day = null
- next: day = null
- close: until = sysdate
+ first: day = 99991231
+ next: day = 99991231
+ close: day = to_number(to_char(sysdate - 1, 'YYYYMMDD'))`,
		"deletes: close": `- deletes: ignore 0
+ deletes: close 1
+ delete: until = sysdate
+ delete: live = 'N'`,
		"deletes: tombstone\nroles: {gone: deleted_mark}": `- deletes: ignore 0
- first: gone = null
- next: gone = null
+ deletes: tombstone 1
+ change: old.gone <=> 'Y'
+ first: gone = 'N'
+ next: gone = 'N'
+ delete: until = sysdate
+ delete: live = 'N'
+ tombstone: sk = seq.nextval
+ tombstone: gone = 'Y'
+ tombstone: since = sysdate
+ tombstone: until = date '9999-12-31'
+ tombstone: live = 'Y'`,
	} {
		got, problems := Apply(customer(), choices(t, text))
		if changes := difference(customer(), got); changes != want || len(problems) > 0 {
			t.Errorf("%s: %v\ngot\n%s\nwant\n%s", text, problems, changes, want)
		}
	}
}

func TestImpossibleChoicesAreExplained(t *testing.T) {
	for text, want := range map[string]string{
		"roles: {id: carried}":                                       "no column is a key",
		"roles: {city: carried, tier: carried}":                      "no column is tracked",
		"roles: {until: carried, live: carried}":                     "nothing tells the current row",
		"roles: {citty: carried}":                                    `did you mean "city"?`,
		"roles: {since: tracked}":                                    "its value, sysdate, does not come from the source",
		"roles: {seen: valid_to, day: valid_to}":                     "day and seen cannot both be the valid_to",
		"roles: {gone: surrogate_key}":                               "it holds varchar, not numbers",
		"null_safe: [town]":                                          "customer has no column town",
		"history: {open_end: soon}":                                  `its open end cannot be "soon"`,
		"history: {flag_closed: Y}":                                  "in current and closed rows alike",
		"history: {start_column: sen}":                               `did you mean "seen"?`,
		"deletes: tombstone":                                         "give one the role deleted_mark",
		"roles: {day: valid_to}\nhistory: {ending: second_before}":   "day holds whole days",
		"roles: {live: carried}\nhistory: {flag_current: Y}":         "no column is the current_flag",
		"roles: {day: current_flag}\nhistory: {flag_current: 'Yes'}": `cannot be a flag with the value "Yes"`,
	} {
		if _, problems := Apply(customer(), choices(t, text)); len(problems) != 1 || !strings.Contains(problems[0].Message, want) {
			t.Errorf("%s: got %v, want %s", text, problems, want)
		}
	}
}

func TestUntrackingAHashedColumnComparesTheOthers(t *testing.T) {
	m := customer()
	m.Comparisons = []mapping.Comparison{{Columns: []string{"city", "tier"}, Test: program.Bool(true)}}
	got, _ := Apply(m, choices(t, "roles: {city: carried}"))
	if changes := difference(m, got); changes != "- change: true\n+ change: not (new.tier <=> old.tier)" {
		t.Error(changes)
	}
}

func TestAColumnCopiedFromTheOldRowTakesTheSourceOnceTracked(t *testing.T) {
	m := customer()
	m.NewVersion = with(m.NewVersion, "seen", old(*m.Column("seen")))
	got, _ := Apply(m, choices(t, "roles: {seen: tracked}"))
	if value := program.Format(mapping.Value(got.NewVersion, "seen")); value != "new.seen" {
		t.Errorf("a new version gets %s, and would differ again the next night", value)
	}
}

func TestIgnoringDeletesDoesNotLoadTheirMarkers(t *testing.T) {
	m := customer()
	m.Deletes = mapping.Deletes{Policy: mapping.CloseRow, Marked: program.Apply(program.IsNull, &program.Column{Table: mapping.New, Name: "city"})}
	got, _ := Apply(m, choices(t, "deletes: ignore"))
	if filter := program.Format(got.Source.Where); filter != "lnnvl(new.city is null)" || !reflect.DeepEqual(got.Deletes, mapping.Deletes{}) {
		t.Errorf("got the filter %q and %+v", filter, got.Deletes)
	}
}

func TestAnUndoStepMustBeGivenUpWithItsConventions(t *testing.T) {
	m := customer()
	m.Rewind = &mapping.Rewind{Drop: program.Bool(true)}
	if _, problems := Apply(m, choices(t, "history: {ending: day_before}")); len(problems) != 1 {
		t.Errorf("got %v", problems)
	}
	if got, problems := Apply(m, choices(t, "history: {ending: day_before, skip_rewind: true}")); len(problems) > 0 || got.Rewind != nil {
		t.Errorf("got %v and %v", problems, got.Rewind)
	}
}

func TestRolesAssignedByHandGetTheDefaultConventions(t *testing.T) {
	guess := &mapping.Mapping{Source: customer().Source, Columns: customer().Columns, NewKey: customer().NewKey[1:3]}
	for i := range guess.Columns {
		guess.Columns[i].Role = mapping.Carried
	}
	got, problems := Apply(guess, choices(t, `by_hand: true
roles: {sk: surrogate_key, id: key, city: tracked, since: valid_from, until: valid_to, day: current_flag, seen: changed_at}`))
	for _, want := range []string{
		"key: new.id = old.id", "change: not (new.city <=> old.city)", "current: old.day = 1", "next: sk = sk.nextval",
		"first: since = trunc(sysdate) - 1", "next: until = date '9999-12-31'", "next: city = new.city", "next: tier = null",
		"close: until = (trunc(sysdate) - 1) - 1", "close: day = 0", "close: seen = systimestamp",
	} {
		if !slices.Contains(slots(got), want) || len(problems) > 0 {
			t.Fatalf("%v, and no %q in\n%s", problems, want, strings.Join(slots(got), "\n"))
		}
	}
}

func TestAnyChoicesGiveAProblemOrAWholeMapping(t *testing.T) {
	names := (&editor{m: customer()}).columnNames()
	proptest.Check(t, func(t *rapid.T) {
		suggested := customer()
		got, problems := Apply(suggested, Choices{
			ByHand:  rapid.Bool().Draw(t, "by hand"),
			Roles:   rapid.MapOfN(rapid.SampledFrom(names), rapid.SampledFrom(Roles()), 0, 3).Draw(t, "roles"),
			Deletes: rapid.SampledFrom([]Deletes{"", CloseDeleted, Tombstone}).Draw(t, "deletes"),
			History: History{Ending: rapid.SampledFrom([]Ending{"", DayBefore}).Draw(t, "ending")},
		})
		if !reflect.DeepEqual(suggested, customer()) {
			t.Fatal("the suggestion was changed")
		}
		if len(problems) > 0 {
			return
		}
		for _, column := range got.Columns {
			isKey := slices.ContainsFunc(got.Keys, func(k mapping.Key) bool { return k.Column == column.Name })
			closes := column.Role == mapping.ValidTo || column.Role == mapping.CurrentFlag || RoleOf(got, column) == ChangedAt
			if isKey != (column.Role == mapping.BusinessKey) || isCompared(got, column.Name) != (column.Role == mapping.Tracked) ||
				closes != (mapping.Value(got.Close, column.Name) != nil) || mapping.Value(got.NewVersion, column.Name) == nil {
				t.Fatalf("%s is %s in\n%s", column.Name, column.Role, strings.Join(slots(got), "\n"))
			}
		}
	})
}
