package export

import (
	"slices"
	"strconv"
	"strings"

	"scd2hive/translate/datastage/graph"
)

type pipeline struct {
	ID    string
	Nodes []node
}

type node struct {
	ID, Type, Op    string
	Inputs, Outputs []port
	Parameters      setting
	Connection      *struct {
		Ref        string
		Properties setting
	}
	Subflow struct {
		Pipeline string `json:"pipeline_id_ref"`
	} `json:"subflow_ref"`
	AppData struct {
		UI        struct{ Label string } `json:"ui_data"`
		DataStage struct {
			InputsOrder  string `json:"inputs_order"`
			OutputsOrder string `json:"outputs_order"`
		}
	} `json:"app_data"`
}

type port struct {
	ID         string
	Schema     string `json:"schema_ref"`
	Parameters setting
	Links      []struct {
		Node    string `json:"node_id_ref"`
		Port    string `json:"port_id_ref"`
		Name    string `json:"link_name"`
		Kind    string `json:"type_attr"`
		AppData struct {
			DataStage struct {
				Inner string `json:"partner_link_in"`
			}
		} `json:"app_data"`
	}
}

type schemaField struct {
	Name, Type string
	Nullable   bool
	Metadata   struct {
		Key       bool    `json:"is_key"`
		Signed    *bool   `json:"is_signed"`
		Source    string  `json:"source_field_id"`
		Length    setting `json:"max_length"`
		Precision setting `json:"decimal_precision"`
		Scale     setting `json:"decimal_scale"`
	}
	AppData struct {
		Type      string  `json:"odbc_type"`
		Unicode   bool    `json:"is_unicode_string"`
		TimeScale setting `json:"time_scale"`
		Purpose   setting `json:"ds_scd_purpose"`
	} `json:"app_data"`
}

// flowStages are the processing stages whose options real flows have shown.
var flowStages = []graph.StageType{
	graph.Transformer, graph.Join, graph.Filter, graph.Sort, graph.Aggregator, graph.Modify, graph.Copy,
	graph.Peek, graph.RowGenerator, graph.SequentialFile, graph.ContainerStage,
}

// flowGraph adds the stage and pin records of one pipeline to a job.
type flowGraph struct {
	job      *record
	id       string
	schemas  map[string][]schemaField
	bodies   map[string]bool   // the pipelines of this document
	subflows map[string]string // the names of those in other documents
	lines    map[string]int
}

func addPipelines(job *record, document *flowDocument, subflows map[string]string, lines map[string]int) {
	g := flowGraph{job: job, schemas: map[string][]schemaField{}, bodies: map[string]bool{}, subflows: subflows, lines: lines}
	for _, schema := range document.Schemas {
		g.schemas[schema.ID] = schema.Fields
	}
	called := map[string]bool{firstOf(document.PrimaryPipeline, document.Pipelines[0].ID): true}
	for _, p := range document.Pipelines {
		g.bodies[p.ID] = true
		for _, n := range p.Nodes {
			called[n.Subflow.Pipeline] = true
		}
	}
	for _, p := range document.Pipelines {
		if g.id = p.ID; called[p.ID] {
			g.addPipeline(p)
		}
	}
}

// recordID makes an identifier that is unique in the document: a subflow repeats the ports of its caller.
func (g flowGraph) recordID(parts ...string) string {
	return strings.NewReplacer("|", "_", " ", "_").Replace(strings.Join(append([]string{g.id}, parts...), "/"))
}

func (g flowGraph) addPipeline(p pipeline) {
	pins := map[string][]*record{} // by node and side, and then in link order
	outputs := map[[2]string]port{}
	for _, n := range p.Nodes {
		for _, out := range n.Outputs {
			outputs[[2]string{n.ID, out.ID}] = out
		}
	}
	for _, n := range p.Nodes {
		for _, in := range n.Inputs {
			for _, link := range in.Links {
				id := g.recordID(strconv.Itoa(len(g.job.items)))
				to := newRecord(g.lines[n.ID], "Identifier", id+"in", "Name", link.Name, "Port", in.ID, "MappedLink", link.AppData.DataStage.Inner,
					"LinkType", map[string]string{"REFERENCE": "2", "REJECT": "3"}[strings.ToUpper(link.Kind)])
				setInputOptions(to, in.Parameters)
				if setOrder(to, in.Parameters); len(n.Inputs) == 1 {
					setOrder(to, n.Parameters)
				}
				from := newRecord(g.lines[link.Node], "Identifier", id+"out", "Name", link.Name, "Port", link.Port, "Partner", g.recordID(n.ID)+"|"+id+"in")
				g.setOutput(from, outputs[[2]string{link.Node, link.Port}], in)
				pins[n.ID+"in"], pins[link.Node+"out"] = append(pins[n.ID+"in"], to), append(pins[link.Node+"out"], from)
				g.job.add("", from)
				g.job.add("", to)
			}
		}
	}
	var stages []string
	for _, n := range p.Nodes {
		r := g.stage(n)
		r.set("InputPins", pinList(pins[n.ID+"in"], n.AppData.DataStage.InputsOrder, n.Inputs))
		r.set("OutputPins", pinList(pins[n.ID+"out"], n.AppData.DataStage.OutputsOrder, n.Outputs))
		stages = append(stages, r.get("Identifier"))
		g.job.add("", r)
	}
	g.job.add("", newRecord(1, "Identifier", "view:"+p.ID, "OLEType", "CContainerView", "StageList", strings.Join(stages, "|")))
}

// pinList puts pins into the order that the node states, or else that of its ports.
func pinList(pins []*record, order string, ports []port) string {
	ids := strings.Split(order, "|")
	for _, p := range ports {
		ids = append(ids, p.ID)
	}
	rank := map[string]int{}
	for i, id := range slices.Backward(ids) {
		rank[id] = i
	}
	slices.SortStableFunc(pins, func(a, b *record) int { return rank[a.get("Port")] - rank[b.get("Port")] })
	list := make([]string, len(pins))
	for i, pin := range pins {
		list[i] = pin.get("Identifier")
	}
	return strings.Join(list, "|")
}

func (g flowGraph) stage(n node) *record {
	r := newRecord(g.lines[n.ID], "Identifier", g.recordID(n.ID), "Name", firstOf(n.AppData.UI.Label, n.ID))
	r.add("MetaBag", newRecord(r.line, "Name", "Execmode", "Value", n.Parameters.get("execmode").text))
	r.add("MetaBag", newRecord(r.line, "Name", "OldNullHandling", "Value", n.Parameters.get("OldNullHandling").text))
	switch {
	case n.Type == "super_node":
		r.set("OLEType", string(graph.ContainerStage))
		if body := n.Subflow.Pipeline; g.bodies[body] {
			r.set("ContainerView", "view:"+body)
		} else {
			r.set("ContainerName", firstOf(g.subflows[body], r.get("Name")))
		}
		for _, argument := range n.Parameters.get("external_parameters").members {
			r.add("ParameterValues", newRecord(r.line, "Name", argument.name, "DisplayValue", argument.text))
		}
	case n.Op == "":
		r.set("OLEType", "CContainerView") // where a link enters or leaves a subflow
	case n.Connection != nil:
		r.set("StageType", n.Op)
		r.set("CloudConnection", firstOf(n.Connection.Ref, "local"))
		r.options = n.Connection.Properties.properties()
	default:
		r.set("StageType", n.Op)
		r.options = n.Parameters.properties()
		addFlowVariables(r, n.Parameters)
		if !slices.Contains(flowStages, typeOf(r)) {
			r.set("Unverified", "its options, whose form in a Cloud Pak flow is known only from IBM's SDK")
		}
	}
	return r
}

func addFlowVariables(stage *record, parameters setting) {
	for _, list := range []field{{"StageVariables", "StageVars"}, {"LoopVariables", "LoopVars"}} {
		for _, v := range parameters.get(list.name).items {
			variable := newRecord(stage.line, "Name", v.get("Name").text, "Expression", v.get("Derivation").text,
				"InitialValue", v.get("InitialValue").text, "ColScale", v.get("Scale").text)
			namedType{name: v.get("SqlType").text, length: v.get("Precision").text, unicode: isOn(v.get("Extended").text)}.apply(variable)
			stage.add(list.value, variable)
		}
	}
	loop := firstOf(parameters.get("LoopWhile").text, parameters.get("LoopCondition").text)
	stage.add("LoopCondition", newRecord(stage.line, "Name", "$LoopCondition", "Expression", loop))
}

func setInputOptions(pin *record, parameters setting) {
	pin.options = parameters.properties()
	pin.add("MetaBag", newRecord(pin.line, "Name", "RTColumnProp", "Value", parameters.get("runtime_column_propagation").text))
	pin.set("LookupFail", parameters.get("lookupFail").text)
	pin.set("ConditionNotMet", parameters.get("conditionNotMet").text)
	pin.set("Condition", parameters.get("condition").text)
}

// setOrder spells a link's partitioning and sort as DSX does. A node with one input may hold them itself.
func setOrder(pin *record, parameters setting) {
	var sort, keys []string
	for _, list := range []string{"keyColsPart", "keyColsColl", "keyColsCollOrdered", "keyColsCollRobin", "keyColsNone"} {
		for _, key := range parameters.get(list).items {
			name := key.get("keyCol").text
			if isOn(firstOf(key.get("sorting").text, parameters.get("perform_sort").text, parameters.get("perform_sort_coll").text)) {
				sort = append(sort, "-key", name, "-"+key.get("asc-desc").text, "-"+key.get("ci-cs").text, "-nulls", firstOf(key.get("nulls").text, "first"),
					"-"+key.get("ebcdic").text)
			}
			if isOn(key.get("partitioning").text) {
				keys = append(keys, "-key", name)
			}
		}
	}
	meta := func(name string, words ...string) {
		pin.add("MetaBag", newRecord(pin.line, "Name", name, "Value", strings.Join(words, " ")))
	}
	if sort != nil {
		meta("Sort", sort...)
	}
	if method := parameters.get("part_type").text; method != "" && method != "auto" {
		meta("Part/Col", append([]string{method}, keys...)...)
	}
	if slices.ContainsFunc(parameters.members, func(s setting) bool { return strings.HasPrefix(s.name, "part_unique") && isOn(s.text) }) {
		meta("SortAdv", "-unique")
	}
}

func (g flowGraph) setOutput(pin *record, out, in port) {
	pin.options = out.Parameters.properties()
	pin.set("Constraint", out.Parameters.get("TransformerConstraint").text)
	pin.set("Reject", out.Parameters.get("Reject").text)
	pin.set("RowLimit", out.Parameters.get("RowLimit").text)
	derivations, keys := byColumn(out.Parameters, "valueDerivation", "dimUpdate"), byColumn(in.Parameters, "lookupDerivation", "lookupDerivationProperties")
	for _, f := range g.schemas[firstOf(out.Schema, in.Schema)] {
		derived, key := derivations[f.Name], keys[f.Name]
		column := newRecord(pin.line, "Name", f.Name, "Nullable", strconv.FormatBool(f.Nullable), "KeyPosition", strconv.FormatBool(f.Metadata.Key),
			"Derivation", firstOf(derived.get("parsedExpression").text, f.Metadata.Source), expireField, derived.get("expire").text,
			"KeyExpression", keyExpression(key), "PKeyIsCaseless", strconv.FormatBool(strings.Contains(strings.ToLower(key.get("keyType").text), "caseless")),
			"SCDPurpose", purposeNumber(firstOf(derived.get("SCDPurpose").text, key.get("SCDPurpose").text, f.AppData.Purpose.text)))
		f.namedType().apply(column)
		pin.add("Columns", column)
	}
}

// byColumn indexes the items of a port's lists by the column that they describe.
func byColumn(parameters setting, lists ...string) map[string]setting {
	items := map[string]setting{}
	for _, list := range lists {
		for _, item := range parameters.get(list).items {
			items[item.get("columnName").text] = item
		}
	}
	return items
}

// keyExpression spells a range as the other formats do.
func keyExpression(key setting) string {
	expression := key.get("parsedExpression").text
	if strings.Contains(strings.ToLower(key.get("keyType").text), "range") && !strings.HasPrefix(expression, "Range") {
		return "Range(" + expression + ")"
	}
	return expression
}

// purposeNames start the names of the purposes of a Slowly Changing Dimension stage, from number 1 on.
var purposeNames = []string{"surrogate", "business", "type1", "type2", "current", "effective", "expir", "skchain"}

func purposeNumber(purpose string) string {
	plain := strings.ReplaceAll(plainName(purpose), " ", "")
	if i := slices.IndexFunc(purposeNames, func(name string) bool { return strings.HasPrefix(plain, name) }); i >= 0 {
		return strconv.Itoa(i + 1)
	}
	return purpose
}

func (f schemaField) namedType() namedType {
	t := namedType{
		name: firstOf(f.AppData.Type, f.Type), length: f.Metadata.Length.text, scale: f.Metadata.Scale.text,
		unicode: f.AppData.Unicode, unsigned: f.Metadata.Signed != nil && !*f.Metadata.Signed,
	}
	if isOn(f.Metadata.Precision.text) {
		t.length = f.Metadata.Precision.text
	}
	if isOn(f.AppData.TimeScale.text) {
		t.scale = f.AppData.TimeScale.text
	}
	return t
}
