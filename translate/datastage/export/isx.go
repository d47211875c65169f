package export

import (
	"regexp"
	"strconv"
	"strings"

	"scd2hive/translate/datastage/graph"
)

// controlBase is where in a private use area the control characters wait while the XML is
// decoded. ISX members refer to them, as XML 1.1 allows and Go's decoder does not.
const controlBase = 0x10FF00

var controlReference = regexp.MustCompile(`&#(?:x0*(?:[1-8BCEFbcef]|1[0-9A-Fa-f])|0*(?:[1-8]|1[124-9]|2[0-9]|3[01]));`)

func hideControls(text []byte) []byte {
	return controlReference.ReplaceAllFunc(text, func(reference []byte) []byte {
		digits, base := string(reference[2:len(reference)-1]), 10
		if digits[0] == 'x' {
			digits, base = digits[1:], 16
		}
		code, _ := strconv.ParseInt(digits, base, 8)
		return []byte(string(rune(controlBase + code)))
	})
}

// isxText returns an attribute of an ISX element, unescaped.
func isxText(e *element, name string) string {
	return unescape(strings.Map(func(c rune) rune {
		if controlBase <= c && c < controlBase+' ' {
			return c - controlBase
		}
		return c
	}, e.attr(name)))
}

// isxRecord makes a record of an element's attributes; it takes field and attribute names in turn.
func isxRecord(e *element, pairs ...string) *record {
	r := newRecord(e.line, "Name", isxText(e, "name"))
	for i := 0; i < len(pairs); i += 2 {
		r.set(pairs[i], isxText(e, pairs[i+1]))
	}
	return r
}

func readISXMember(pos graph.Position, text []byte) graph.Object {
	root, problem := parseXML(hideControls(text), 1)
	if problem != nil {
		return problem.damage(firstOf(root.attr("name"), fileStem(pos)), pos)
	}
	r := isxRecord(root, "Identifier", "name")
	switch root.name {
	case "DSJobDefSDO", "DSSharedContainerDefSDO":
		return buildJob(pos, isxJob(root), root.name != "DSJobDefSDO", "")
	case "DSParameterSetSDO":
		addISXParameters(r, root)
		return buildParameterSet(pos, r)
	case "DSTableDefinitionSDO":
		for _, column := range root.all("contains_DataField") {
			r.add("Columns", isxColumn(column))
		}
		return buildTable(pos, r)
	case "DSRoutineSDO":
		return buildRoutine(pos, r)
	default:
		return faultf(root.line, "the member holds an unknown kind of object, %s", root.name).damage(fileStem(pos), pos)
	}
}

// parameterTypes maps the type names of ISX and Cloud Pak, in lower case.
var parameterTypes = map[string]graph.ParameterType{
	"encrypted": graph.EncryptedParameter, "parameterset": graph.SetParameter,
	"pathname": graph.PathParameter, "path": graph.PathParameter, "stringlist": graph.ListParameter, "list": graph.ListParameter,
	"int32": graph.IntegerParameter, "int64": graph.IntegerParameter, "sfloat": graph.FloatParameter, "dfloat": graph.FloatParameter,
	"date": graph.DateParameter, "time": graph.TimeParameter,
}

func parameterType(name string) string {
	return strconv.Itoa(int(parameterTypes[strings.ToLower(name)]))
}

func addISXParameters(r *record, e *element) {
	for _, definition := range e.all("has_ParameterDef") {
		parameter := isxRecord(definition, "Default", "defaultValue")
		parameter.set("ParamType", parameterType(firstOf(definition.attr("extendedType"), definition.attr("typeCode"))))
		r.add("Parameters", parameter)
	}
}

func addISXMetaBag(r *record, e *element) {
	for _, bag := range []string{"has_DSMetaBag", "of_DSMetaBag"} {
		for _, entry := range e.child(bag).all("has_DSMetaData") {
			r.add("MetaBag", isxRecord(entry, "Value", "value"))
		}
	}
}

func addISXCalls(r *record, e *element) {
	for _, call := range e.all("has_FunctionCall") {
		switch name := isxText(call, "functionName"); call.attr("callContext") {
		case "Before":
			r.set("BeforeSubr", name)
		case "After":
			r.set("AfterSubr", name)
		default:
			r.set("Routinename", name)
		}
	}
}

func isxJob(e *element) *record {
	job := isxRecord(e, "Identifier", "name")
	root := isxRecord(e, "Category", "category", "JobControlCode", "jobControlCode",
		"NLSLocale", "nLSLocale", "NLSMapName", "nLSMapName", "CodeGenLocation", "codeGenLocation")
	root.set("Identifier", "ROOT")
	root.set("JobType", firstOf(e.attr("dSJobType"), map[string]string{"Parallel": "3", "Sequence": "2"}[e.attr("jobType")]))
	addISXParameters(root, e)
	addISXMetaBag(root, e)
	addISXCalls(root, e)
	job.add("", root)
	g := isxGraph{job: job, pins: map[string]*record{}}
	g.addStages(e)
	g.addLinks(e)
	return job
}

// isxGraph adds stage and pin records to a job. What DSX keeps on pins, ISX keeps on the link between them.
type isxGraph struct {
	job  *record
	pins map[string]*record // by xmi:id
}

func isISXLink(e *element) bool { return strings.HasSuffix(e.attr("type"), "DSLinkSDO") }

// addStages returns the identifiers of the stages directly inside parent.
func (g isxGraph) addStages(parent *element) []string {
	var ids []string
	for _, view := range parent.all("has_DSDesignView") {
		g.addView(view, nil)
	}
	for _, e := range parent.all("contains_JobObject") {
		switch {
		case isISXLink(e):
		case len(e.all("contains_JobObject")) > 0:
			g.addView(e, g.addStages(e))
		default:
			ids = append(ids, e.attr("internalID"))
			g.addStage(e)
		}
	}
	return ids
}

func (g isxGraph) addView(e *element, stages []string) {
	view := isxRecord(e, "Identifier", "internalID", "InputPins", "inputPins", "OutputPins", "outputPins")
	view.set("OLEType", "CContainerView")
	view.set("StageList", strings.Join(stages, "|"))
	g.job.add("", view)
	g.addPins(e)
}

func (g isxGraph) addStage(e *element) {
	stage := isxRecord(e, "Identifier", "internalID", "InputPins", "inputPins", "OutputPins", "outputPins",
		"ContainerName", "containerName", "Jobname", "jobname", "NLSMapName", "nLSMapName")
	stage.set("StageType", firstOf(e.attr("stageType"), string(graph.ContainerStage)))
	for _, value := range e.all("has_ParameterVal") {
		switch name, text := isxText(value, "parameterName"), isxText(value, "valueExpression"); {
		case value.attr("paramType") != "Supplied" || e.attr("stageTypeClassName") == "CustomStage":
			setISXValue(stage, e.attr("stageTypeClassName"), name, text)
		case stage.get("StageType") == string(graph.VariablesActivity):
			stage.add("Variables", newRecord(value.line, "Name", name, "Description", text))
		default:
			stage.add("ParameterValues", newRecord(value.line, "Name", name, "DisplayValue", text))
		}
	}
	for _, v := range e.all("contains_FlowVariable") {
		variable := isxRecord(v, "InitialValue", "defaultValue", "ColScale", "fractionDigits")
		variable.set("Expression", isxDerivation(v))
		isxColumnType(v).apply(variable)
		stage.add(firstOf(map[string]string{"1": "LoopVars", "2": "LoopCondition"}[v.attr("group")], "StageVars"), variable)
	}
	addISXMetaBag(stage, e)
	addISXCalls(stage, e)
	g.job.add("", stage)
	g.addPins(e)
}

// setISXValue files a value as DSX does: as an option of a plug-in, but a plain field of a built-in record.
func setISXValue(r *record, class, name, value string) {
	if strings.HasPrefix(class, "Custom") {
		r.add("Properties", newRecord(r.line, "Name", strings.TrimSuffix(name, " +"), "Value", value))
	} else {
		r.set(name, value)
	}
}

func (g isxGraph) addPins(owner *element) {
	for _, e := range append(owner.all("has_InputPin"), owner.all("has_OutputPin")...) {
		pin := newRecord(e.line, "Identifier", e.attr("internalID"), "OLEType", e.attr("pinType"), "Partner", e.attr("partner"),
			"LinkType", e.attr("linkType"), "LookupFail", e.attr("lookupFail"), "ConditionNotMet", e.attr("conditionNotMet"),
			"Condition", isxText(e, "condition"))
		addISXMetaBag(pin, e)
		g.pins[e.attr("id")] = pin
		g.job.add("", pin)
	}
}

func (g isxGraph) addLinks(parent *element) {
	for _, e := range parent.all("contains_JobObject") {
		if !isISXLink(e) {
			g.addLinks(e)
			continue
		}
		from, to := g.pin(e, "from_OutputPin"), g.pin(e, "to_InputPin")
		from.line = e.line
		for _, value := range e.all("has_ParameterVal") {
			pin := from
			if value.attr("usage") == "In" {
				pin = to
			}
			setISXValue(pin, pin.get("OLEType"), isxText(value, "parameterName"), isxText(value, "valueExpression"))
		}
		for _, constraint := range e.all("has_FilterConstraint") {
			if constraint.attr("usage") == "In" {
				to.set("Condition", isxText(constraint, "filterExpression"))
			} else {
				from.set("Constraint", isxText(constraint, "filterExpression"))
			}
		}
		for _, column := range e.all("contains_FlowVariable") {
			from.add("Columns", isxColumn(column))
		}
		addPackedColumns(from, e)
	}
}

// pin names one end of a link. A missing end gets a record that belongs to no stage.
func (g isxGraph) pin(link *element, end string) *record {
	pin := g.pins[link.attr(end)]
	if pin == nil {
		pin = &record{}
	}
	pin.set("Name", isxText(link, "name"))
	return pin
}
