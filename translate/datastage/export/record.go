package export

import (
	"fmt"
	"strconv"
	"strings"

	"scd2hive/translate/datastage/graph"
)

// record is DataStage's unit of storage: a job's root, a stage, a pin, or an item of one of their collections.
type record struct {
	line       int
	collection string // that this record is an item of
	fields     []field
	items      []*record
	// options replaces the Properties collection for a format that has no encoded lists.
	options graph.Properties
}

type field struct{ name, value string }

// usedFields are the fields and collections that the builder reads. The DSX reader copies no others.
var usedFields = nameSet(`Identifier OLEType Name CharacterSet ServerVersion
	JobType Category BeforeSubr AfterSubr JobControlCode Parameters Default ParamType
	StageType InputPins OutputPins StageList View ContainerView ContainerName MappedLink
	Properties MetaBag Value StageVars LoopCondition LoopVars Expression InitialValue ColScale
	Jobname ExecutionType Routinename SequencerType ParameterValues Variables DisplayValue Description ConditionType TriggerExpression
	Partner LinkType LookupFail ConditionNotMet Condition Constraint Reject ErrorPin RowLimit MultiRow
	Columns SqlType Precision Scale ExtendedPrecision Nullable KeyPosition Derivation KeyExpression PKeyIsCaseless SCDPurpose APTFieldProp
	FileName Directory ClearFile DeleteFile Append FilterCommand ColDelim QuoteChar ColHeaders FixedWidth NullString
	NLSLocale NLSMapName CodeGenLocation
	DSN UserName Password TableName TableNames SqlPrimary SqlRef SqlInsert SqlUpdate SqlDelete`)

// usedMeta are the MetaBag entries that the builder reads.
var usedMeta = nameSet("RTColumnProp SchemaFormat Sort SortAdv Part/Col Execmode OldNullHandling PXDateFormat PXTimeFormat PXTimeStampFormat PXDecimalSeparator")

// nameSet maps each name to itself, so that a lookup by bytes yields a string without allocating.
func nameSet(names string) map[string]string {
	set := map[string]string{}
	for name := range strings.FieldsSeq(names) {
		set[name] = name
	}
	return set
}

// newRecord takes names and values in turn.
func newRecord(line int, pairs ...string) *record {
	r := &record{line: line}
	for i := 0; i < len(pairs); i += 2 {
		r.set(pairs[i], pairs[i+1])
	}
	return r
}

func (r *record) set(name, value string) {
	if value != "" {
		r.fields = append(r.fields, field{name, value})
	}
}

func (r *record) add(collection string, item *record) {
	item.collection = collection
	r.items = append(r.items, item)
}

// raw returns a field with the blanks around it.
func (r *record) raw(name string) string {
	for i := range r.fields {
		if r.fields[i].name == name {
			return r.fields[i].value
		}
	}
	return ""
}

func (r *record) get(name string) string { return strings.TrimSpace(r.raw(name)) }

func (r *record) flag(name string) bool { return isOn(r.get(name)) }

func isOn(value string) bool {
	return value != "" && value != "0" && !strings.EqualFold(value, "false")
}

// number returns 0 for a field that is absent or no number.
func (r *record) number(name string) int {
	value := r.get(name)
	if value == "" {
		return 0
	}
	n, _ := strconv.Atoi(value)
	return n
}

// ids splits a field that lists record identifiers.
func (r *record) ids(name string) []string {
	return strings.FieldsFunc(r.raw(name), func(c rune) bool { return c == '|' || c == ' ' })
}

func (r *record) list(collection string) []*record {
	var items []*record
	for _, item := range r.items {
		if item.collection == collection {
			items = append(items, item)
		}
	}
	return items
}

// meta returns an entry of the record's MetaBag.
func (r *record) meta(name string) string {
	for _, item := range r.items {
		if item.collection == "MetaBag" && strings.TrimSuffix(item.get("Name"), "=") == name {
			return item.get("Value")
		}
	}
	return ""
}

// fault is what makes one object unreadable. Its reason never quotes a value, which could be a password.
type fault struct {
	line   int
	reason string
}

func faultf(line int, format string, args ...any) *fault {
	return &fault{line, fmt.Sprintf(format, args...)}
}

func (f *fault) damage(name string, pos graph.Position) *graph.Damage {
	pos.Line = f.line
	return &graph.Damage{Name: name, Pos: pos, Reason: f.reason}
}

func at(pos graph.Position, r *record) graph.Position {
	pos.Line = r.line
	return pos
}

func firstOf(values ...string) string {
	for _, value := range values {
		if value != "" {
			return value
		}
	}
	return ""
}

func (r *record) fieldsNamed(name string) []string {
	var values []string
	for _, f := range r.fields {
		if f.name == name {
			values = append(values, f.value)
		}
	}
	return values
}
