package exporttest

import (
	"archive/zip"
	"bytes"
	"fmt"
	"html"
	"slices"
	"strings"

	"scd2hive/translate/datastage/graph"
)

// ISX writes objects as an ISX archive. An ISX does not tell the server's version, so Job.LegacyNulls is lost.
func ISX(objects ...graph.Object) []byte {
	var out bytes.Buffer
	archive := zip.NewWriter(&out)
	store := func(path, text string) {
		member, err := archive.Create(path)
		if err == nil {
			_, err = member.Write([]byte(text))
		}
		if err != nil {
			panic(err)
		}
	}
	var entries []string
	for _, object := range objects {
		name, text := isxMember(object)
		path := Host + "/samples/" + name
		store(path, "<?xml version=\"1.1\" encoding=\"UTF-8\"?>\n"+text)
		entries = append(entries, element("entries", attributes("name", name, "path", path, "product", "DataStage")))
	}
	store("META-INF/IS-MANIFEST.MF", "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n"+
		element("com.ibm.iis.istools.ai.core:Manifest", ` xmlns:com.ibm.iis.istools.ai.core="http://com.ibm.iis.istools.ai.core/manifest"`, entries...))
	if err := archive.Close(); err != nil {
		panic(err)
	}
	return out.Bytes()
}

const (
	sdo        = "com.ibm.datastage.ai.dtm.ds:"
	namespaces = ` xmlns:xmi="http://www.omg.org/XMI" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance" xmlns:com.ibm.datastage.ai.dtm.ds="http:///com/ibm/datastage/ai/dtm/ds.ecore"`
)

// attributes takes names and values in turn, and leaves out empty values.
func attributes(pairs ...string) string {
	var out strings.Builder
	for i := 0; i < len(pairs); i += 2 {
		if pairs[i+1] != "" {
			text := html.EscapeString(escapeControls(strings.ReplaceAll(pairs[i+1], `\`, `\\`), `\(%02X)`))
			fmt.Fprintf(&out, ` %s="%s"`, pairs[i], strings.ReplaceAll(text, "\n", "&#xD;&#xA;"))
		}
	}
	return out.String()
}

func element(name, attributes string, children ...string) string {
	if body := strings.Join(children, ""); body != "" {
		return "<" + name + attributes + ">\n" + body + "</" + name + ">\n"
	}
	return "<" + name + attributes + "/>\n"
}

func isxMember(object graph.Object) (name, text string) {
	if job, isJob := object.(*graph.Job); isJob {
		extension := map[graph.JobKind]string{graph.Parallel: ".pjb", graph.Server: ".sjb", graph.Sequence: ".qjb"}[job.Kind]
		return "Jobs/" + job.Name + when(job.IsContainer, ".psc", extension), recordsOf(job).isx()
	}
	r := objectRecord(object)
	kind := map[string][2]string{"ParameterSet": {".pst", "DSParameterSetSDO"}, "MetaTable": {".tbd", "DSTableDefinitionSDO"}, "Routine": {".srt", "DSRoutineSDO"}}[r.kind]
	return "Shared/" + strings.ReplaceAll(r.id, `\`, "/") + kind[0],
		element(sdo+kind[1], namespaces+attributes("name", r.id), isxParameters(r), isxColumns("contains_DataField", r))
}

func (j *jobRecords) isx() string {
	root := j.records[0]
	return element(sdo+when(j.job.IsContainer, "DSSharedContainerDefSDO", "DSJobDefSDO"),
		namespaces+attributes("name", j.job.Name, "category", root.get("Category"), "dSJobType", root.get("JobType"), "internalID", "ROOT", "jobControlCode", root.get("JobControlCode"),
			"nLSLocale", root.get("NLSLocale"), "codeGenLocation", root.get("CodeGenLocation")),
		isxParameters(root), isxMetaBag("has_DSMetaBag", root), isxCalls(root),
		element("has_DSDesignView", isxIdentity(j.records[1]), j.isxPins(j.records[1])), j.isxContents(j.records[1]))
}

func isxIdentity(r *record) string {
	return attributes("name", r.get("Name"), "internalID", r.id, "inputPins", r.get("InputPins"), "outputPins", r.get("OutputPins"))
}

// isxContents writes the stages of a canvas, and the links that start on it.
func (j *jobRecords) isxContents(view *record) string {
	var out strings.Builder
	ids := strings.Split(view.get("StageList"), "|")
	for _, r := range j.records {
		if !slices.Contains(ids, r.id) {
			continue
		}
		out.WriteString(j.isxStage(r))
		if i := slices.IndexFunc(j.records, func(v *record) bool { return v.id == r.get("ContainerView") }); i >= 0 {
			inner := j.records[i]
			out.WriteString(element("contains_JobObject", attributes("xsi:type", sdo+"DSLocalContainerDefSDO")+isxIdentity(inner), j.isxPins(inner), j.isxContents(inner)))
		}
	}
	for _, link := range j.links {
		if owner := j.owner[j.from[link]]; owner == view || slices.Contains(ids, owner.id) {
			out.WriteString(j.isxLink(link))
		}
	}
	return out.String()
}

func (j *jobRecords) isxStage(r *record) string {
	children := []string{isxValues(r, "")}
	for _, a := range slices.Concat(r.list("ParameterValues"), r.list("Variables")) {
		children = append(children, element("has_ParameterVal", attributes("parameterName", a.get("Name"), "valueExpression", a.get("Description"), "paramType", "Supplied")))
	}
	for group, collection := range []string{"StageVars", "LoopVars", "LoopCondition"} {
		for _, v := range r.list(collection) {
			children = append(children, element("contains_FlowVariable",
				attributes("name", v.get("Name"), "defaultValue", v.get("InitialValue"), "group", when(group > 0, number(group), ""))+isxType(v, "ColScale"),
				isxExpression("hasValue_Derivation", v.get("Expression"))))
		}
	}
	return element("contains_JobObject",
		attributes("xsi:type", sdo+"DSStageSDO")+isxIdentity(r)+attributes("stageType", when(r.kind == "ContainerStage", "", r.get("StageType")),
			"stageTypeClassName", r.kind, "containerName", r.get("ContainerName"), "jobname", r.get("Jobname")),
		append(children, isxMetaBag("of_DSMetaBag", r), isxCalls(r), j.isxPins(r))...)
}

func (j *jobRecords) isxPins(owner *record) string {
	var out strings.Builder
	for _, pin := range j.records {
		if j.owner[pin] == owner {
			out.WriteString(element(when(strings.HasSuffix(pin.kind, "Input"), "has_InputPin", "has_OutputPin"),
				attributes("xmi:id", "id"+pin.id, "internalID", pin.id, "pinType", pin.kind, "partner", pin.get("Partner"), "linkType", pin.get("LinkType"),
					"conditionNotMet", pin.get("ConditionNotMet"), "lookupFail", pin.get("LookupFail"), "condition", pin.get("Condition")),
				isxMetaBag("has_DSMetaBag", pin)))
		}
	}
	return out.String()
}

func (j *jobRecords) isxLink(link *graph.Link) string {
	from, to := j.from[link], j.to[link]
	constraint := ""
	if link.Constraint != "" {
		constraint = element("has_FilterConstraint", attributes("filterExpression", link.Constraint, "usage", "Out"))
	}
	return element("contains_JobObject",
		attributes("xsi:type", sdo+"DSLinkSDO", "name", link.Name, "linkType", []string{"Primary", "Reference", "Reject"}[link.Kind], "to_InputPin", "id"+to.id, "from_OutputPin", "id"+from.id),
		isxValues(from, "Out"), isxValues(to, "In"), constraint, isxColumns("contains_FlowVariable", from))
}

// structuralFields have attributes or elements of their own. Any other field becomes a has_ParameterVal.
var structuralFields = strings.Fields(`Name InputPins OutputPins StageType ContainerName ContainerView Jobname Routinename
	BeforeSubr AfterSubr Partner LinkType ConditionNotMet LookupFail Condition Constraint`)

func isxValues(r *record, usage string) string {
	values := slices.DeleteFunc(slices.Clone(r.fields), func(f field) bool { return slices.Contains(structuralFields, f.name) })
	for _, p := range r.list("Properties") {
		values = append(values, field{p.get("Name") + when(strings.HasSuffix(p.get("Name"), " "), "+", ""), p.get("Value")})
	}
	var out strings.Builder
	for _, v := range values {
		out.WriteString(element("has_ParameterVal", attributes("parameterName", v.name, "valueExpression", v.value, "usage", usage)))
	}
	return out.String()
}

func isxMetaBag(name string, r *record) string {
	var entries []string
	for _, entry := range r.list("MetaBag") {
		entries = append(entries, element("has_DSMetaData", attributes("owner", "APT", "name", entry.get("Name"), "value", entry.get("Value"))))
	}
	return when(entries != nil, element(name, "", entries...), "")
}

func isxCalls(r *record) string {
	var out strings.Builder
	for _, call := range []field{{"BeforeSubr", "Before"}, {"AfterSubr", "After"}, {"Routinename", "Default"}} {
		if name := r.get(call.name); name != "" {
			out.WriteString(element("has_FunctionCall", attributes("functionName", strings.TrimSuffix(name, `\`), "callContext", call.value)))
		}
	}
	return out.String()
}

func isxParameters(r *record) string {
	var out strings.Builder
	for _, p := range r.list("Parameters") {
		kind := p.get("ParamType")
		out.WriteString(element("has_ParameterDef", attributes("name", p.get("Name"), "defaultValue", p.get("Default"),
			"typeCode", or(map[string]string{"2": "Int64", "3": "Dfloat", "6": "Date", "7": "Time"}[kind], "String"),
			"extendedType", map[string]string{"1": "Encrypted", "4": "Pathname", "5": "Stringlist", "13": "Parameterset"}[kind])))
	}
	return out.String()
}

// odbcNames are by SqlType.
var odbcNames = map[string]string{
	"1": "Char", "2": "Numeric", "3": "Decimal", "4": "Integer", "5": "Smallint", "6": "Float", "7": "Real", "8": "Double",
	"9": "Date", "10": "Time", "11": "Timestamp", "12": "Varchar", "-1": "Longvarchar", "-2": "Binary", "-3": "Varbinary",
	"-4": "Longvarbinary", "-5": "Bigint", "-6": "Tinyint", "-7": "Bit", "-8": "Wchar", "-9": "Wvarchar", "-10": "Wlongvarchar",
}

func isxType(r *record, scaleField string) string {
	name, extended := or(odbcNames[r.get("SqlType")], "Unknown"), r.get("ExtendedPrecision") == "1"
	isInteger, isText := strings.Contains(strings.ToLower(name), "int"), strings.HasSuffix(strings.ToLower(name), "char")
	return attributes("oDBCType", name, "maximumLength", r.get("Precision"), "fractionDigits", r.get(scaleField),
		"isSigned", fmt.Sprint(isInteger && !extended), "isUString", fmt.Sprint(isText && extended))
}

func isxExpression(name, expression string) string {
	return when(expression != "", element(name, attributes("expression", expression, "parsedExpression", expression)), "")
}

func isxColumns(name string, r *record) string {
	var out strings.Builder
	for _, c := range r.list("Columns") {
		source, derivation := "", c.get("Derivation")
		if isColumnName(derivation) {
			source, derivation = derivation, ""
		}
		out.WriteString(element(name,
			attributes("name", c.get("Name"), "isNullable", fmt.Sprint(c.get("Nullable") == "1"), "isKey", fmt.Sprint(c.get("KeyPosition") == "1"), "sourceColumnID", source)+isxType(c, "Scale"),
			isxExpression("hasValue_Derivation", derivation), isxExpression("hasLookup_Derivation", c.get("KeyExpression")),
			element("has_DSDataItemProps", attributes("sCDPurpose", c.get("SCDPurpose")))))
	}
	return out.String()
}

func isColumnName(derivation string) bool {
	return strings.Count(derivation, ".") == 1 && !strings.ContainsAny(derivation, " \n()[]'\":+-*/=<>")
}
