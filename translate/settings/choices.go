package settings

import (
	"cmp"
	"errors"
	"maps"
	"slices"
	"strings"

	"scd2hive/hql"
	"scd2hive/translate/scd2/mapping"
)

// Choices are departures from the suggestion. A zero field leaves the suggestion as it is.
type Choices struct {
	// Jobs names the runs to take the load from, where several sets of them do it.
	Jobs []string `yaml:"jobs,omitempty,flow"`
	Form Form     `yaml:"form,omitempty"`
	// Scheduled says whether a job runs each night.
	Scheduled *bool `yaml:"scheduled,omitempty"`
	// ByHand builds the load from the roles, where recognition gave up.
	ByHand bool            `yaml:"by_hand,omitempty"`
	Roles  map[string]Role `yaml:"roles,omitempty"`
	// NullSafe lists the tracked columns whose comparison is to see a change to or from NULL.
	NullSafe  []string `yaml:"null_safe,omitempty"`
	Overwrite Scope    `yaml:"overwrite,omitempty"`
	History   History  `yaml:"history,omitempty"`
	Deletes   Deletes  `yaml:"deletes,omitempty"`
	Policy    `yaml:",inline"`
	// HiveTable and TmpTable name the target and its tmp table, and Sources the tables it reads, by legacy name.
	HiveTable  HiveTable            `yaml:"hive_table,omitempty"`
	TmpTable   HiveTable            `yaml:"tmp_table,omitempty"`
	Sources    map[string]HiveTable `yaml:"sources,omitempty"`
	Parameters map[string]string    `yaml:"parameters,omitempty"`
}

// Form is the way in which a load is written.
type Form string

// The forms.
const (
	TemplateForm Form = "template"
	StepsForm    Form = "steps"
)

// Words lists the values.
func (Form) Words() []string { return words(TemplateForm, StepsForm) }

// NeedTemplate reports whether any choice can be carried out only in the template.
func (c Choices) NeedTemplate() bool { return c.ChangeMapping() || c.KeepLatestBy != "" }

// WithoutTemplate returns the choices without those that need the template.
func (c Choices) WithoutTemplate() Choices {
	c.ByHand, c.Roles, c.NullSafe, c.Overwrite, c.History, c.Deletes = false, map[string]Role{}, nil, "", History{}, ""
	c.AllNullSafe, c.KeepLatestBy = nil, ""
	return c
}

// History holds the conventions of the validity columns and the flag.
type History struct {
	// Start and StartColumn, a column of the source, are alternatives.
	Start       Start  `yaml:"start,omitempty"`
	StartColumn string `yaml:"start_column,omitempty"`
	Ending      Ending `yaml:"ending,omitempty"`
	// OpenEnd is a value as the column holds it, or NullOpenEnd.
	OpenEnd     string `yaml:"open_end,omitempty"`
	FlagCurrent string `yaml:"flag_current,omitempty"`
	FlagClosed  string `yaml:"flag_closed,omitempty"`
	// SkipRewind leaves out the job's own undo step.
	SkipRewind bool `yaml:"skip_rewind,omitempty"`
}

// NullOpenEnd is the OpenEnd of a current row that has no end.
const NullOpenEnd = "null"

// Policy holds the choices that the configuration can also make for all loads.
type Policy struct {
	AllNullSafe *bool `yaml:"all_null_safe,omitempty"`
	// KeepLatestBy names the source column that picks one of the rows with the same key.
	KeepLatestBy  string         `yaml:"keep_latest_by,omitempty"`
	Layout        Layout         `yaml:"layout,omitempty"`
	Guards        map[Guard]bool `yaml:"guards,omitempty"`
	MaxCloseShare *Share         `yaml:"max_close_share,omitempty"`
	KeepPrevious  *bool          `yaml:"keep_previous,omitempty"`
}

// Over returns the policy with what it leaves open taken from defaults.
func (p Policy) Over(defaults Policy) Policy {
	guards := map[Guard]bool{}
	maps.Copy(guards, defaults.Guards)
	maps.Copy(guards, p.Guards)
	return Policy{
		AllNullSafe:   cmp.Or(p.AllNullSafe, defaults.AllNullSafe),
		KeepLatestBy:  strings.ToLower(cmp.Or(p.KeepLatestBy, defaults.KeepLatestBy)),
		Layout:        cmp.Or(p.Layout, defaults.Layout),
		Guards:        guards,
		MaxCloseShare: cmp.Or(p.MaxCloseShare, defaults.MaxCloseShare),
		KeepPrevious:  cmp.Or(p.KeepPrevious, defaults.KeepPrevious),
	}
}

// Options returns the policy as options of the template.
func (p Policy) Options() hql.Options {
	options := hql.Options{
		Layout:        cmp.Or(hql.Layout(p.Layout), hql.CTELayout),
		KeepLatestBy:  p.KeepLatestBy,
		KeepPrevious:  p.KeepPrevious != nil && *p.KeepPrevious,
		MaxCloseShare: hql.DefaultMaxCloseShare,
	}
	if p.MaxCloseShare != nil {
		options.MaxCloseShare = float64(*p.MaxCloseShare)
	}
	for _, guard := range hql.DataGuards() {
		if on, chosen := p.Guards[Guard(guard)]; chosen && !on {
			options.GuardsOff = append(options.GuardsOff, guard)
		}
	}
	return options
}

// Role is a role that a person can give a column.
type Role string

// The roles. Each from SurrogateKey to DeletedMark has one column at most, and is taken from the suggested one.
const (
	Key            Role = "key"
	Tracked        Role = "tracked"
	Overwritten    Role = "overwritten"
	Carried        Role = "carried"
	SurrogateKey   Role = "surrogate_key"
	ValidFrom      Role = "valid_from"
	ValidTo        Role = "valid_to"
	CurrentFlag    Role = "current_flag"
	VersionCounter Role = "version_counter"
	DeletedMark    Role = "deleted_mark"
	// LoadedAt is the time at which the row was inserted, and ChangedAt that at which it was last written.
	LoadedAt  Role = "loaded_at"
	ChangedAt Role = "changed_at"
)

// Roles lists the roles in the order in which to offer them.
func Roles() []Role {
	return []Role{
		Key, Tracked, Overwritten, Carried, SurrogateKey, ValidFrom, ValidTo, CurrentFlag, VersionCounter, DeletedMark,
		LoadedAt, ChangedAt,
	}
}

var mappingRoles = map[Role]mapping.Role{
	Key: mapping.BusinessKey, Tracked: mapping.Tracked, Overwritten: mapping.Overwritten, Carried: mapping.Carried,
	SurrogateKey: mapping.Generated, ValidFrom: mapping.ValidFrom, ValidTo: mapping.ValidTo,
	CurrentFlag: mapping.CurrentFlag, VersionCounter: mapping.Counter, DeletedMark: mapping.DeletedMark,
	LoadedAt: mapping.Audit, ChangedAt: mapping.Audit,
}

// Single reports whether at most one column has the role.
func (r Role) Single() bool {
	return slices.Contains([]Role{SurrogateKey, ValidFrom, ValidTo, CurrentFlag, VersionCounter, DeletedMark}, r)
}

// RoleOf returns the role that a column has in a mapping. It is empty for a hash and a durable key, which a person
// cannot assign.
func RoleOf(m *mapping.Mapping, column mapping.Column) Role {
	switch {
	case column.Role == mapping.Generated && column.Name != m.SurrogateKey:
		return ""
	case column.Role == mapping.Audit && mapping.Value(m.Close, column.Name) != nil:
		return ChangedAt
	}
	for _, role := range Roles() {
		if mappingRoles[role] == column.Role {
			return role
		}
	}
	return ""
}

// Start says when a new version begins.
type Start string

// The starts that follow the clock.
const (
	RunTime   Start = "run_time"
	RunDay    Start = "run_day"
	Yesterday Start = "yesterday"
)

// Ending says when a closed version ends, given the next one's start.
type Ending string

// The endings.
const (
	Exclusive    Ending = "exclusive"
	DayBefore    Ending = "day_before"
	SecondBefore Ending = "second_before"
)

var mappingEndings = map[Ending]mapping.Ending{
	Exclusive: mapping.Exclusive, DayBefore: mapping.DayBefore, SecondBefore: mapping.SecondBefore,
}

// Deletes is the treatment of a key that is gone.
type Deletes string

// The delete policies.
const (
	IgnoreDeletes Deletes = "ignore"
	CloseDeleted  Deletes = "close"
	Tombstone     Deletes = "tombstone"
)

// Scope says which versions of a key an overwritten column changes in.
type Scope string

// The scopes.
const (
	CurrentRow  Scope = "current_row"
	AllVersions Scope = "all_versions"
)

// Layout is an hql.Layout as a word of the files.
type Layout string

// Guard is one of hql.DataGuards as a word of the files.
type Guard string

// Share is a part of the whole.
type Share float64

// HiveTable is a name in Hive: table or database.table, where the database may be ${hivevar}.
type HiveTable string

// Words lists the values.
func (Role) Words() []string { return words(Roles()...) }

// Words lists the values.
func (Start) Words() []string { return words(RunTime, RunDay, Yesterday) }

// Words lists the values.
func (Ending) Words() []string { return words(Exclusive, DayBefore, SecondBefore) }

// Words lists the values.
func (Deletes) Words() []string { return words(IgnoreDeletes, CloseDeleted, Tombstone) }

// Words lists the values.
func (Scope) Words() []string { return words(CurrentRow, AllVersions) }

// Words lists the values.
func (Layout) Words() []string {
	return words(hql.CTELayout, hql.SinglePassLayout, hql.PartitionedLayout)
}

// Words lists the values.
func (Guard) Words() []string { return words(hql.DataGuards()...) }

func words[T ~string](values ...T) []string {
	list := make([]string, len(values))
	for i, value := range values {
		list[i] = string(value)
	}
	return list
}

// Validate checks the range.
func (s Share) Validate() error {
	if s > 0 && s <= 1 {
		return nil
	}
	return errors.New("a share is above 0 and at most 1, as 0.25 is for a quarter")
}

// Validate checks that the conventions do not contradict each other.
func (h History) Validate() error {
	if h.Start != "" && h.StartColumn != "" {
		return errors.New("start and start_column both say when a version begins; keep one")
	}
	return nil
}

// Table returns the name's parts.
func (h HiveTable) Table() hql.Table {
	database, name, qualified := strings.Cut(strings.ToLower(string(h)), ".")
	if !qualified {
		return hql.Table{Name: database}
	}
	if variable, ok := strings.CutPrefix(database, "${"); ok && strings.HasSuffix(variable, "}") {
		return hql.Table{DatabaseVar: strings.TrimPrefix(strings.TrimSuffix(variable, "}"), "hivevar:"), Name: name}
	}
	return hql.Table{Database: database, Name: name}
}

// NameOf spells a table as a HiveTable.
func NameOf(table hql.Table) HiveTable {
	switch {
	case table.DatabaseVar != "":
		return HiveTable("${" + table.DatabaseVar + "}." + table.Name)
	case table.Database != "":
		return HiveTable(table.Database + "." + table.Name)
	}
	return HiveTable(table.Name)
}

// Validate checks that Hive accepts the name.
func (h HiveTable) Validate() error {
	table := h.Table()
	if strings.Contains(string(h), ".") {
		if err := hql.CheckTableName(table.Database + table.DatabaseVar); err != nil {
			return err
		}
	}
	return hql.CheckTableName(table.Name)
}
