package export

import (
	"slices"
	"strconv"
	"strings"

	"scd2hive/translate/datastage/graph"
)

// jobBuilder turns the records of one job or shared container into its graph.
type jobBuilder struct {
	pos     graph.Position
	job     *graph.Job
	records []*record
	byID    map[string]*record
	// inputs holds each input pin under "owner|pin" and, for version 7.5, under "owner|link name".
	inputs map[string]*record
	links  map[*record]*graph.Link // by either pin
	logins map[string]bool         // the parameters that connection properties refer to
}

// buildJob returns a *graph.Job or a *graph.Damage. The version is the server's, or empty.
func buildJob(pos graph.Position, block *record, isContainer bool, version string) graph.Object {
	name := block.get("Identifier")
	b := &jobBuilder{
		pos: pos, records: block.items, job: &graph.Job{Name: name, Pos: at(pos, block), IsContainer: isContainer},
		byID: map[string]*record{}, inputs: map[string]*record{}, links: map[*record]*graph.Link{}, logins: map[string]bool{},
	}
	if problem := b.build(block, version); problem != nil {
		return problem.damage(name, pos)
	}
	return b.job
}

func (b *jobBuilder) build(block *record, version string) *fault {
	for _, r := range b.records {
		id := r.get("Identifier")
		if b.byID[id] != nil && id != "" {
			return faultf(r.line, "two records have the identifier %s", id)
		}
		b.byID[id] = r
	}
	root := b.byID["ROOT"]
	if root == nil {
		return faultf(block.line, "the job has no ROOT record")
	}
	b.readRoot(root, version)
	if problem := b.connectPins(); problem != nil {
		return problem
	}
	stages := map[*record]*graph.Stage{}
	for _, r := range b.records {
		if typeOf(r) != "" {
			stages[r] = b.stage(r)
		}
	}
	if problem := b.arrange(stages); problem != nil {
		return problem
	}
	b.withholdLogins()
	return nil
}

func (b *jobBuilder) readRoot(root *record, version string) {
	job := b.job
	job.Name = firstOf(job.Name, root.get("Name"))
	switch root.get("JobType") {
	case "3":
		job.Kind = graph.Parallel
	case "2":
		job.Kind = graph.Sequence
	default:
		job.Kind = graph.Server
	}
	job.Category = root.get("Category")
	job.Parameters = buildParameters(root)
	job.Before, job.After = subroutine(root, "BeforeSubr"), subroutine(root, "AfterSubr")
	job.HasControlCode = job.Kind != graph.Sequence && root.get("JobControlCode") != ""
	job.LegacyNulls = job.Kind == graph.Parallel && (predatesNullHandling(version) || slices.ContainsFunc(job.Parameters, asksForLegacyNulls))
	job.Formats = graph.Formats{Date: root.meta("PXDateFormat"), Time: root.meta("PXTimeFormat"), Timestamp: root.meta("PXTimeStampFormat")}
	job.Formats.DecimalComma = strings.Contains(root.meta("PXDecimalSeparator"), ",")
	job.Locale, job.OptimisedFrom = ownLocale(root.get("NLSLocale")), optimisedFrom(root.get("CodeGenLocation"))
}

// ownLocale reads a list of five conventions, of which those that the job does not set are empty.
func ownLocale(list string) string {
	return strings.Join(slices.DeleteFunc(strings.Split(list, ","), func(name string) bool {
		return slices.Contains([]string{"", "OFF", "DEFAULT"}, strings.ToUpper(strings.TrimSpace(name)))
	}), ", ")
}

// optimisedFrom reads the note that Balanced Optimization leaves in a field which otherwise names a folder.
func optimisedFrom(note string) string {
	if !strings.HasPrefix(note, "<") {
		return ""
	}
	metadata, _ := parseXML([]byte(note), 1)
	return metadata.child("orgjobname").value()
}

func asksForLegacyNulls(p graph.Parameter) bool {
	return p.Name == "$APT_TRANSFORM_COMPILE_OLD_NULL_HANDLING" && isOn(p.Default)
}

func predatesNullHandling(version string) bool {
	parts := strings.Split(version+".", ".")
	major, err := strconv.Atoi(parts[0])
	minor, _ := strconv.Atoi(parts[1])
	return err == nil && (major < 8 || major == 8 && minor < 5)
}

// subroutine reads a field of the form DSU.Name\argument.
func subroutine(r *record, name string) *graph.Subroutine {
	routine, _, _ := strings.Cut(r.get(name), `\`)
	if routine == "" {
		return nil
	}
	return &graph.Subroutine{Name: strings.Clone(strings.TrimPrefix(routine, "DSU."))}
}

// recordTypes are the types of record that tell the kind of stage by themselves.
var recordTypes = map[string]graph.StageType{
	"CContainerStage": graph.ContainerStage, "CTransformerStage": graph.Transformer,
	"CJSJobActivity": graph.JobActivity, "CJSRoutineActivity": graph.RoutineActivity, "CJSExecCmdActivity": graph.CommandActivity,
	"CJSUserVarsActivity": graph.VariablesActivity, "CJSSequencer": graph.Sequencer, "CJSCondition": graph.NestedCondition,
	"CJSStartLoopActivity": graph.StartLoop, "CJSEndLoopActivity": graph.EndLoop,
	"CJSExceptionHandler": graph.ExceptionHandler, "CJSTerminatorActivity": graph.Terminator,
}

// typeOf is empty for a record that is no stage.
func typeOf(r *record) graph.StageType {
	if r.get("ContainerName") != "" {
		return graph.ContainerStage
	}
	if kind, ok := recordTypes[r.get("OLEType")]; ok {
		return kind
	}
	if !isView(r) && (r.get("InputPins") != "" || r.get("OutputPins") != "") {
		return graph.StageType(firstOf(r.get("StageType"), r.get("OLEType"), "unknown"))
	}
	return graph.StageType(r.get("StageType"))
}

// isView reports the record of a canvas. In a container it owns the pins of the links that enter and leave.
func isView(r *record) bool { return r.get("OLEType") == "CContainerView" }

// connectPins makes a link of each pair of pins, and leaves no pin without one.
func (b *jobBuilder) connectPins() *fault {
	for _, owner := range b.records {
		for _, id := range append(owner.ids("InputPins"), owner.ids("OutputPins")...) {
			if b.byID[id] == nil {
				return faultf(owner.line, "a link of stage %s has no record", owner.get("Name"))
			}
		}
		for _, pin := range b.pins(owner, "InputPins") {
			b.inputs[owner.get("Identifier")+"|"+pin.get("Identifier")] = pin
			b.inputs[owner.get("Identifier")+"|"+pin.get("Name")] = pin
		}
	}
	for _, owner := range b.records {
		for _, from := range b.pins(owner, "OutputPins") {
			partner := from.get("Partner")
			if !strings.Contains(partner, "|") {
				partner += "|" + from.get("Name")
			}
			to := b.inputs[partner]
			if to == nil || b.links[to] != nil || b.links[from] != nil {
				return faultf(from.line, "link %s of stage %s leads to no stage", from.get("Name"), owner.get("Name"))
			}
			link := buildLink(b.pos, from, to)
			b.links[from], b.links[to] = link, link
		}
	}
	for _, owner := range b.records {
		for _, to := range b.pins(owner, "InputPins") {
			if b.links[to] == nil {
				return faultf(to.line, "link %s of stage %s comes from no stage", to.get("Name"), owner.get("Name"))
			}
		}
	}
	return nil
}

func (b *jobBuilder) pins(owner *record, side string) []*record {
	var pins []*record
	for _, id := range owner.ids(side) {
		pins = append(pins, b.byID[id])
	}
	return pins
}

// arrange puts each stage into the job, or into the body of the local container that it lies in.
func (b *jobBuilder) arrange(stages map[*record]*graph.Stage) *fault {
	views := b.views()
	bodyOf := map[*record]*graph.Job{} // by view, and then by the stages on it
	bodies := []*graph.Job{b.job}
	for _, r := range b.records {
		stage := stages[r]
		if stage == nil || stage.Container == nil || stage.Container.Shared != "" {
			continue
		}
		view := views[firstOf(r.get("ContainerView"), r.get("View"), stage.Name)]
		if view == nil || bodyOf[view] != nil {
			return faultf(r.line, "the stages of container %s are missing", stage.Name)
		}
		body := &graph.Job{Name: stage.Name, Kind: b.job.Kind, Pos: at(b.pos, view), IsContainer: true, LegacyNulls: b.job.LegacyNulls, Formats: b.job.Formats}
		stage.Container.Body, bodyOf[view], bodies = body, body, append(bodies, body)
		for _, id := range view.ids("StageList") {
			if inner := b.byID[id]; stages[inner] != nil {
				bodyOf[inner] = body
			}
		}
	}
	for _, r := range b.records {
		body := bodyOf[r]
		if body == nil {
			body = b.job
		}
		if stage := stages[r]; stage != nil {
			body.Stages = append(body.Stages, stage)
		} else {
			for _, pin := range b.pins(r, "OutputPins") {
				body.Links = append(body.Links, b.links[pin])
			}
		}
	}
	for _, body := range bodies {
		slices.SortStableFunc(body.Stages, func(x, y *graph.Stage) int { return strings.Compare(x.Name, y.Name) })
		for _, stage := range body.Stages {
			body.Links = append(body.Links, stage.Outputs...)
		}
	}
	if countBodies(b.job, 0) != len(bodies) {
		return faultf(b.job.Pos.Line, "local containers contain each other, or are %v", errTooDeep)
	}
	return nil
}

// views indexes the canvases by identifier and by name.
func (b *jobBuilder) views() map[string]*record {
	views := map[string]*record{}
	for _, r := range b.records {
		if isView(r) {
			views[r.get("Name")], views[r.get("Identifier")] = r, r
		}
	}
	return views
}

// countBodies counts a job and the local containers within reach of it.
func countBodies(job *graph.Job, depth int) int {
	count := 1
	for _, stage := range job.Stages {
		if stage.Container != nil && stage.Container.Body != nil && depth < MaxNesting {
			count += countBodies(stage.Container.Body, depth+1)
		}
	}
	return count
}
