package exporttest

import (
	"fmt"
	"strconv"
	"strings"

	"scd2hive/translate/datastage/graph"
)

// record is a DSRECORD or DSSUBRECORD.
type record struct {
	id, kind    string // kind is the OLEType without its leading C
	fields      []field
	collections []*collection
}

type field struct{ name, value string }

type collection struct {
	name, kind string
	items      []*record
}

var collectionKinds = map[string]string{
	"Parameters": "Parameters", "Properties": "CustomProperty", "MetaBag": "MetaProperty", "Columns": "OutputColumn",
	"StageVars": "StageVar", "LoopCondition": "StageVar", "LoopVars": "StageVar", "ParameterValues": "ParamValues", "Variables": "ParamValues",
}

// set takes names and values in turn. Like DataStage, it leaves out empty values.
func (r *record) set(pairs ...string) *record {
	for i := 0; i < len(pairs); i += 2 {
		if pairs[i+1] != "" {
			r.fields = append(r.fields, field{pairs[i], pairs[i+1]})
		}
	}
	return r
}

func (r *record) get(name string) string {
	for _, f := range r.fields {
		if f.name == name {
			return f.value
		}
	}
	return ""
}

func (r *record) list(name string) []*record {
	for _, c := range r.collections {
		if c.name == name {
			return c.items
		}
	}
	return nil
}

func (r *record) add(name string, pairs ...string) {
	item := new(record).set(pairs...)
	for _, c := range r.collections {
		if c.name == name {
			c.items = append(c.items, item)
			return
		}
	}
	r.collections = append(r.collections, &collection{name, collectionKinds[name], []*record{item}})
}

func (r *record) meta(name, value string) {
	if value != "" {
		r.add("MetaBag", "Owner", "APT", "Name", name, "Value", value)
	}
}

// option takes names and values of Properties in turn.
func (r *record) option(pairs ...string) {
	for i := 0; i < len(pairs); i += 2 {
		if pairs[i+1] != "" {
			r.add("Properties", "Name", pairs[i], "Value", pairs[i+1])
		}
	}
}

// listOptions are written as lists even when they have one plain item.
var listOptions = map[string]bool{
	"key": true, "value": true, "where": true, "modifyspec": true, "reduce": true, "countField": true,
	"dropcol": true, "keepcol": true, "file": true, "file ": true, "tablename": true, "query": true, "insert": true,
}

func (r *record) options(properties graph.Properties) {
	written := map[string]bool{}
	for _, p := range properties {
		if written[p.Name] {
			continue
		}
		written[p.Name] = true
		if items := properties.All(p.Name); len(items) > 1 || p.Options != nil || listOptions[p.Name] {
			r.option(p.Name, "\x02\x020"+encodeList(items, 1))
		} else {
			r.option(p.Name, or(p.Value, " "))
		}
	}
}

func encodeList(items graph.Properties, depth int) string {
	var out strings.Builder
	for _, p := range items {
		fmt.Fprintf(&out, "\x01%s%s\x02%s\x020%s", strings.Repeat("\x03", depth), p.Name, or(p.Value, " "), encodeList(p.Options, depth+1))
	}
	return out.String()
}

func (r *record) parameters(parameters []graph.Parameter) {
	for _, p := range parameters {
		value := p.Default
		switch p.Type {
		case graph.SetParameter:
			value = "(As pre-defined)"
		case graph.EncryptedParameter:
			value = or(value, Password)
		}
		r.add("Parameters", "Name", p.Name, "Prompt", p.Name, "Default", value, "ParamType", number(p.Type), "ParamLength", "0", "ParamScale", "0")
	}
}

func (r *record) columns(columns []graph.Column) {
	for _, c := range columns {
		r.add("Columns", "Name", c.Name, "SqlType", number(c.Type.SQL), "Precision", number(c.Type.Precision), "Scale", number(c.Type.Scale),
			"Nullable", bit(c.Nullable), "KeyPosition", bit(c.Key), "DisplaySize", number(c.Type.Precision),
			"Derivation", c.Derivation, "Group", "0", "ParsedDerivation", c.Derivation, "KeyExpression", c.KeyExpression,
			"SortKey", "0", "SortType", "0", "AllowCRLF", "0", "LevelNo", "0", "Occurs", "0", "PadNulls", "0", "SignOption", "0",
			"ExtendedPrecision", bit(c.Type.Extended), "SCDPurpose", number(c.SCDPurpose),
			"PKeyIsCaseless", when(c.Caseless, "1", ""), "ExpireDerivation", c.Expire)
	}
}

// objectRecord is the record of anything but a job.
func objectRecord(object graph.Object) *record {
	switch o := object.(type) {
	case *graph.ParameterSet:
		r := &record{id: o.Name, kind: "ParameterSet"}
		r.parameters(o.Parameters)
		return r
	case *graph.Table:
		r := &record{id: `Database\Sample\` + o.Name, kind: "MetaTable"}
		r.columns(o.Columns)
		for _, c := range r.collections {
			c.kind = "MetaColumn"
		}
		return r
	case *graph.Routine:
		return (&record{id: o.Name, kind: "Routine"}).set("RoutineType", "0", "Source", "FUNCTION "+o.Name+"(Arg)\nAns = Arg\nRETURN(Ans)")
	default:
		panic(fmt.Sprintf("exporttest: cannot write a %T", object))
	}
}

func number[N ~int](n N) string { return strconv.Itoa(int(n)) }

func bit(on bool) string { return when(on, "1", "0") }

func when(condition bool, yes, no string) string {
	if condition {
		return yes
	}
	return no
}

func or(value, fallback string) string { return when(value != "", value, fallback) }
