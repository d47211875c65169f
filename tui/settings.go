package tui

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"

	"scd2hive/translate"
	"scd2hive/translate/program"
	"scd2hive/translate/scd2/mapping"
	"scd2hive/translate/settings"
)

// The labels of the settings that a finding can lead to.
const (
	surrogateLabel = "Surrogate key"
	startLabel     = "Start"
	endingLabel    = "Closed end"
	undoLabel      = "Undo step"
	deletesLabel   = "Deletes"
	tableLabel     = "Table"
)

// setting is a row of the history screen. It is changed by choosing one of its options or, if it has none, by typing.
type setting struct {
	group, label string
	// unset is shown in place of an empty value.
	value, unset    string
	about, evidence string
	options         []option
	parse           func(d *settings.Decisions, text string) error
	reset           func(d *settings.Decisions)
}

func (s setting) shown() string { return cmp.Or(s.value, s.unset, "none") }

type option struct {
	label, about string
	set          func(d *settings.Decisions)
}

// word is a setting whose decision is one field, with a fixed set of values.
func word[T interface {
	~string
	Words() []string
}](label, value, about string, meanings map[string]string, field func(*settings.Decisions) *T) setting {
	s := setting{label: label, value: spoken(value), about: about, reset: func(d *settings.Decisions) { *field(d) = "" }}
	for _, w := range T("").Words() {
		s.options = append(s.options, option{spoken(w), meanings[w], func(d *settings.Decisions) { *field(d) = T(w) }})
	}
	return s
}

// typed is a setting whose decision is one field of free text.
func typed[T ~string](label, value, about string, field func(*settings.Decisions) *T) setting {
	return setting{
		label: label, value: value, about: about, reset: func(d *settings.Decisions) { *field(d) = "" },
		parse: func(d *settings.Decisions, text string) error {
			*field(d) = T(text)
			if checked, ok := any(T(text)).(interface{ Validate() error }); ok {
				return checked.Validate()
			}
			return nil
		},
	}
}

type settingGroup struct {
	name     string
	settings []setting
}

func settingsOf(load *translate.Load) []setting {
	groups := []settingGroup{{"In Hive", nameSettings(load)}, {"Parameter", parameterSettings(load)}}
	switch {
	case load.IsJob():
		scheduled := yesOrNo("Scheduled", load.Unscheduled == "", "Whether the job is in the plan of each night.",
			func(d *settings.Decisions, is bool) { d.Scheduled = &is }, func(d *settings.Decisions) { d.Scheduled = nil })
		scheduled.evidence = load.Unscheduled
		groups = slices.Insert(groups, 0, settingGroup{"Plan", []setting{scheduled}})
	case !inSteps(load):
		surrogate := holder(load, surrogateLabel, settings.SurrogateKey, "numbers the rows, going on from the highest in the table")
		groups = slices.Insert(groups, 0, settingGroup{"Versions", slices.Concat([]setting{surrogate}, validitySettings(load), flagSettings(load))},
			settingGroup{"Source", sourceSettings(load)}, settingGroup{"Script", scriptSettings(load)})
	}
	var all []setting
	for _, group := range groups {
		for _, s := range group.settings {
			s.group = group.name
			all = append(all, s)
		}
	}
	return all
}

// holder is the setting of which column has a role that one column at most can have.
func holder(load *translate.Load, label string, role settings.Role, does string) setting {
	s := setting{label: label, about: "The column that " + does + "."}
	var suggested string
	for _, column := range load.Suggested.Columns {
		if settings.RoleOf(load.Suggested, column) == role {
			suggested = column.Name
		}
	}
	s.reset = func(d *settings.Decisions) {
		maps.DeleteFunc(d.Roles, func(name string, other settings.Role) bool { return other == role || name == suggested })
	}
	for _, column := range load.Mapping.Columns {
		if settings.RoleOf(load.Mapping, column) == role {
			s.value, s.evidence = column.Name, evidenceOf(column)
		}
		s.options = append(s.options, option{column.Name, fmt.Sprintf("%s, now %s", column.Type, column.Role), func(d *settings.Decisions) {
			*d = load.WithRole(role, column.Name)
		}})
	}
	if s.value != "" {
		s.options = append(s.options, option{"none", s.value + " becomes carried", func(d *settings.Decisions) {
			*d = load.WithRole(settings.Carried, s.value)
		}})
	}
	return s
}

func evidenceOf(column mapping.Column) string {
	if column.Place.File == "" {
		return column.Why
	}
	return shortPlace(column.Place) + ": " + column.Why
}

var (
	startMeanings = map[string]string{
		"run_time": "the moment of the run", "run_day": "midnight at the start of the run's day", "yesterday": "midnight a day earlier",
	}
	endingMeanings = map[string]string{
		"exclusive": "at the next version's start", "day_before": "a day before the next version's start",
		"second_before": "a second before the next version's start",
	}
	deleteMeanings = map[string]string{
		"ignore": "leaves the row of a deleted key current", "close": "closes the row of a deleted key",
		"tombstone": "closes the row of a deleted key, and adds a marked one",
	}
	scopeMeanings  = map[string]string{"current_row": "closed rows keep their old value", "all_versions": "closed rows get the new value too"}
	layoutMeanings = map[string]string{
		"cte": "the nine named CTEs, for reading", "single-pass": "one pass over the changed keys",
		"partitioned": "a night neither reads nor writes old versions",
	}
)

func validitySettings(load *translate.Load) []setting {
	m := load.Mapping
	list := []setting{holder(load, "Valid from", settings.ValidFrom, "says when a version begins")}
	if m.Validity.From != "" {
		list = append(list, startSetting(load))
	}
	list = append(list, holder(load, "Valid to", settings.ValidTo, "says when a version ends"))
	if m.Validity.To == "" {
		return list
	}
	return append(list,
		word(endingLabel, m.Validity.Ending.String(), "When a version ends, given the start of the next.", endingMeanings,
			func(d *settings.Decisions) *settings.Ending { return &d.History.Ending }),
		typed("Open end", literalText(m.Validity.OpenEnd), "The end of a current row: a date, or null. Rows already in the table are not converted.",
			func(d *settings.Decisions) *string { return &d.History.OpenEnd }),
	)
}

func startSetting(load *translate.Load) setting {
	m, chosen := load.Mapping, load.Decisions().History
	value := cmp.Or(string(chosen.Start), chosen.StartColumn)
	s := word(startLabel, value, "When a new version begins.", startMeanings, func(d *settings.Decisions) *settings.Start { return &d.History.Start })
	s.reset = func(d *settings.Decisions) { d.History.Start, d.History.StartColumn = "", "" }
	if start := mapping.Value(load.Suggested.NewVersion, m.Validity.From); start != nil {
		s.options = slices.Insert(s.options, 0, option{translate.Spell(start), "as in the job", func(*settings.Decisions) {}})
		s.value = cmp.Or(chosen.StartColumn, s.value, translate.Spell(start))
	}
	for _, name := range load.SourceColumns() {
		s.options = append(s.options, option{name, "this column of the source", func(d *settings.Decisions) { d.History.StartColumn = name }})
	}
	return s
}

func literalText(literal *program.Literal) string {
	switch {
	case literal == nil:
		return ""
	case literal.Kind == program.NullLiteral:
		return settings.NullOpenEnd
	}
	return literal.Text
}

func flagSettings(load *translate.Load) []setting {
	list := []setting{holder(load, "Current flag", settings.CurrentFlag, "marks the current row")}
	if flag := load.Mapping.Flag; flag != nil {
		const unconverted = " Rows already in the table are not converted."
		list = append(list,
			typed("Flag if current", literalText(flag.Current), "The flag's value in a current row."+unconverted,
				func(d *settings.Decisions) *string { return &d.History.FlagCurrent }),
			typed("Flag if closed", literalText(flag.Closed), "The flag's value in a closed row."+unconverted,
				func(d *settings.Decisions) *string { return &d.History.FlagClosed }),
		)
	}
	if len(load.Mapping.Overwrites) > 0 {
		scope := settings.AllVersions
		if load.Mapping.Overwrites[0].Scope == mapping.CurrentRow {
			scope = settings.CurrentRow
		}
		list = append(list, word("Overwrite", string(scope), "Which rows of a key an overwritten column changes in.", scopeMeanings,
			func(d *settings.Decisions) *settings.Scope { return &d.Overwrite }))
	}
	if load.Suggested.Rewind != nil {
		list = append(list, yesOrNo(undoLabel, load.Mapping.Rewind != nil,
			"Whether to keep the job's own undoing of a night. Changing dates or the flag requires leaving it out.",
			func(d *settings.Decisions, keep bool) { d.History.SkipRewind = !keep },
			func(d *settings.Decisions) { d.History.SkipRewind = false }))
	}
	return list
}

func yesOrNo(label string, value bool, about string, set func(*settings.Decisions, bool), reset func(*settings.Decisions)) setting {
	s := setting{label: label, value: "no", about: about, reset: reset, options: []option{
		{label: "yes", set: func(d *settings.Decisions) { set(d, true) }}, {label: "no", set: func(d *settings.Decisions) { set(d, false) }},
	}}
	if value {
		s.value = "yes"
	}
	return s
}

func sourceSettings(load *translate.Load) []setting {
	about := "What happens to a key that is gone from the source."
	if load.Suggested.Deletes.Policy == mapping.Ignore {
		about += " Any choice but ignore takes the source for a full snapshot: with an incremental one, it would close every key that did not change."
	}
	deletes := word(deletesLabel, load.Mapping.Deletes.Policy.String(), about, deleteMeanings, func(d *settings.Decisions) *settings.Deletes { return &d.Deletes })
	const stop, keep = "stop the load", "keep the latest by "
	duplicates := setting{
		label: "Duplicates", value: stop, about: "What happens when the source has several rows for one key.",
		reset: func(d *settings.Decisions) { d.KeepLatestBy = "" },
	}
	if column := load.Options.KeepLatestBy; column != "" {
		duplicates.value = keep + column
	}
	if load.Defaults().KeepLatestBy == "" {
		duplicates.options = []option{{stop, "nothing is published", func(*settings.Decisions) {}}}
	}
	for _, name := range load.SourceColumns() {
		duplicates.options = append(duplicates.options, option{label: keep + name, set: func(d *settings.Decisions) { d.KeepLatestBy = name }})
	}
	return []setting{deletes, duplicates}
}

const layoutAdvice = "All give the same rows. With cte and single-pass a night writes the whole history twice. With partitioned it " +
	"reads and writes only the current rows and those closed lately, and the table gets a partition column."

func scriptSettings(load *translate.Load) []setting {
	return []setting{
		word("Layout", string(load.Options.Layout), layoutAdvice, layoutMeanings,
			func(d *settings.Decisions) *settings.Layout { return &d.Layout }),
		{
			label: "May close", value: strconv.FormatFloat(load.Options.MaxCloseShare, 'f', -1, 64),
			about: "The share of the current rows that one run may close, up to 1. A run that closes more is stopped.",
			reset: func(d *settings.Decisions) { d.MaxCloseShare = nil },
			parse: func(d *settings.Decisions, text string) error {
				share, err := strconv.ParseFloat(text, 64)
				if err != nil {
					return errors.New("a share is a number, as 0.25 is for a quarter")
				}
				d.MaxCloseShare = new(settings.Share(share))
				return d.MaxCloseShare.Validate()
			},
		},
		yesOrNo("Keep previous", load.Options.KeepPrevious, "Whether to copy the table before each publish, for rollback.hql.",
			func(d *settings.Decisions, keep bool) { d.KeepPrevious = &keep }, func(d *settings.Decisions) { d.KeepPrevious = nil }),
	}
}

func nameSettings(load *translate.Load) []setting {
	list := []setting{
		typed(tableLabel, string(settings.NameOf(load.HiveTable)), "The history table in Hive.",
			func(d *settings.Decisions) *settings.HiveTable { return &d.HiveTable }),
		typed("Tmp table", string(settings.NameOf(load.Options.Tmp)), "Where the table is built before it is published.",
			func(d *settings.Decisions) *settings.HiveTable { return &d.TmpTable }),
	}
	if load.IsJob() {
		list = nil
	} else if inSteps(load) {
		list = list[:1]
	}
	for _, table := range load.Reads {
		if slices.Contains(load.Writes, table) {
			continue // other scripts have to find what this one writes
		}
		list = append(list, setting{
			label: table.String(), value: string(settings.NameOf(load.SourceTable(table))),
			about: "The name in Hive of a table that the load reads. scd2hive.yaml can set this for all loads.",
			reset: func(d *settings.Decisions) { delete(d.Sources, table.String()) },
			parse: func(d *settings.Decisions, text string) error {
				d.Sources[table.String()] = settings.HiveTable(text)
				return settings.HiveTable(text).Validate()
			},
		})
	}
	return list
}

func parameterSettings(load *translate.Load) []setting {
	values := load.Parameters()
	// run_ts is the clock, which no fixed value can stand for.
	all := slices.DeleteFunc(slices.Concat(load.Params, slices.Collect(maps.Keys(values))), func(name string) bool { return name == "run_ts" })
	slices.Sort(all)
	var list []setting
	for _, name := range slices.Compact(all) {
		list = append(list, setting{
			label: name, value: values[name], unset: "passed at each run",
			about: "A value to write into the HQL. With none, each run needs --hivevar " + name + "=VALUE.",
			reset: func(d *settings.Decisions) { delete(d.Parameters, name) },
			parse: func(d *settings.Decisions, text string) error {
				d.Parameters[name] = text
				return nil
			},
		})
	}
	return list
}
