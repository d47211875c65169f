package export

import (
	"bytes"
	"slices"
	"strings"

	"scd2hive/translate/datastage/graph"
)

func buildParameterSet(pos graph.Position, r *record) graph.Object {
	return &graph.ParameterSet{Name: r.get("Identifier"), Pos: at(pos, r), Parameters: buildParameters(r)}
}

func buildRoutine(pos graph.Position, r *record) graph.Object {
	return &graph.Routine{Name: r.get("Identifier"), Pos: at(pos, r)}
}

// buildTable drops the start of the identifier, which names the data source.
func buildTable(pos graph.Position, r *record) graph.Object {
	id := r.get("Identifier")
	return &graph.Table{Name: strings.Clone(id[strings.LastIndexByte(id, '\\')+1:]), Pos: at(pos, r), Columns: buildColumns(r)}
}

// placeholderDefaults say where a value is to be found instead of giving one.
var placeholderDefaults = map[string]bool{"$PROJDEF": true, "PROJDEF": true, "$ENV": true, "$UNSET": true, "(As pre-defined)": true}

func buildParameters(r *record) []graph.Parameter {
	var parameters []graph.Parameter
	for _, item := range r.list("Parameters") {
		p := graph.Parameter{Name: item.get("Name"), Type: graph.ParameterType(item.number("ParamType")), Default: item.get("Default")}
		p.Withheld = p.Type == graph.EncryptedParameter || p.Type != graph.SetParameter && mayBeLogin(p.Name, p.Default)
		if p.Withheld || placeholderDefaults[p.Default] {
			p.Default = ""
		}
		parameters = append(parameters, p)
	}
	return parameters
}

func buildColumns(r *record) []graph.Column {
	items := r.list("Columns")
	if items == nil {
		return nil
	}
	columns := make([]graph.Column, len(items))
	for i, item := range items {
		columns[i] = graph.Column{
			Name: item.get("Name"), Type: dataType(item), Nullable: item.flag("Nullable"), Key: item.flag("KeyPosition"),
			Derivation: derivation(item), KeyExpression: item.get("KeyExpression"), SCDPurpose: item.number("SCDPurpose"),
			Caseless: item.flag("PKeyIsCaseless"), Expire: expireExpression(item),
		}
	}
	return columns
}

// expireField stands for any field that is named like an expire expression. IBM does not publish the real name.
const expireField = "Expire"

func namesExpire(field []byte) bool {
	return bytes.Contains(field, []byte("xpir")) && !bytes.Contains(field, []byte("Source")) && !bytes.Contains(field, []byte("Vars"))
}

func expireExpression(column *record) string {
	for _, f := range column.fields {
		if namesExpire([]byte(f.name)) {
			return strings.TrimSpace(f.value)
		}
	}
	return ""
}

// derivation spells a generated column that cycles through one value as that value.
func derivation(column *record) string {
	text := column.get("Derivation")
	value, cycles := strings.CutPrefix(column.get("APTFieldProp"), "cycle={value=")
	if value, closed := strings.CutSuffix(value, "}"); cycles && closed && strings.HasPrefix(text, "Generate(") && !strings.Contains(value, "value=") {
		return value
	}
	return text
}

// dataType reads the type of a column, or of a variable, whose scale has another name.
func dataType(r *record) graph.DataType {
	return graph.DataType{
		SQL: graph.SQLType(r.number("SqlType")), Precision: r.number("Precision"), Scale: max(r.number("Scale"), r.number("ColScale")),
		Extended: r.flag("ExtendedPrecision"),
	}
}

// buildLink reads what a link has whichever stages it joins.
func buildLink(pos graph.Position, from, to *record) *graph.Link {
	link := &graph.Link{Name: from.get("Name"), Pos: at(pos, from), Columns: buildColumns(from), Propagates: isOn(to.meta("RTColumnProp"))}
	switch to.get("LinkType") {
	case "2":
		link.Kind = graph.Reference
	case "3":
		link.Kind = graph.Reject
	case "":
		if to.get("LookupFail") != "" && slices.ContainsFunc(link.Columns, func(c graph.Column) bool { return c.KeyExpression != "" }) {
			link.Kind = graph.Reference
		}
	}
	link.Partitioning, link.Sort = partitioning(to.meta("Part/Col")), sortKeys(to.meta("Sort"))
	command := to.meta("Sort") + " " + to.meta("SortAdv")
	link.SortByLocale = link.Sort != nil && (strings.Contains(command, " -ebcdic") || strings.Contains(command, "-collation_sequence") && !strings.Contains(command, "OFF"))
	link.SortUnique = link.Sort != nil && strings.Contains(to.meta("SortAdv"), "-unique")
	return link
}

// partitioning reads a command such as: hash -key A -cs -key B. A collector, or a database's own method, counts as Auto.
func partitioning(command string) graph.Partitioning {
	method, _, _ := strings.Cut(command, " ")
	p := graph.Partitioning{Method: graph.PartitionMethod(method)}
	switch p.Method {
	case graph.Same, graph.Entire, graph.Random, graph.RoundRobin:
		return p
	case "hash", "modulus", "range":
		for _, key := range sortKeys(command) {
			p.Keys = append(p.Keys, key.Column)
		}
		return p
	default:
		return graph.Partitioning{}
	}
}

// sortKeys reads a command such as: tsort -key A -ci -desc -nulls last -key B.
func sortKeys(command string) []graph.SortKey {
	var keys []graph.SortKey
	previous := ""
	for word := range strings.FieldsSeq(command) {
		if previous == "-key" {
			keys = append(keys, graph.SortKey{Column: word})
		} else if len(keys) > 0 {
			key := &keys[len(keys)-1]
			key.Descending = key.Descending || word == "-desc"
			key.CaseInsensitive = key.CaseInsensitive || word == "-ci"
			key.NullsLast = key.NullsLast || previous == "-nulls" && word == "last"
		}
		previous = word
	}
	return keys
}
