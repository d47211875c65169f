package export

import (
	"slices"
	"strings"

	"scd2hive/translate/datastage/graph"
)

// openStages are the types whose options hold no login, and so may enter the graph.
var openStages = []graph.StageType{
	graph.Lookup, graph.Join, graph.Merge, graph.ChangeCapture, graph.ChangeApply, graph.Difference, graph.Compare,
	graph.SCD, graph.Checksum, graph.KeyGenerator, graph.OldKeyGenerator, graph.Funnel, graph.Filter, graph.Switch,
	graph.Copy, graph.Modify, graph.Sort, graph.RemoveDuplicates, graph.Aggregator, graph.RowGenerator,
	graph.ColumnGenerator, graph.Peek, graph.Head, graph.Tail,
	graph.DataSet, graph.FileSet, graph.LookupFileSet, graph.SequentialFile,
}

// unusedOptions describe the drawing, repeat the columns, or are shell commands.
var unusedOptions = nameSet("LinkMinimised schema filter")

// end is one end of a link, as the stage there sees it.
type end struct {
	link    *graph.Link
	pin     *record
	options graph.Properties
}

// site is a stage with the records and decoded options that it is built from.
type site struct {
	*graph.Stage
	record          *record
	options         graph.Properties
	inputs, outputs []end
}

func (b *jobBuilder) stage(r *record) *graph.Stage {
	s := site{
		Stage: &graph.Stage{
			Name: r.get("Name"), Type: typeOf(r), Pos: at(b.pos, r),
			Before: subroutine(r, "BeforeSubr"), After: subroutine(r, "AfterSubr"), Sequential: runsOnOneNode(r),
		},
		record: r, options: r.properties(), inputs: b.ends(r, "InputPins"), outputs: b.ends(r, "OutputPins"),
	}
	for _, in := range s.inputs {
		in.link.To, s.Inputs = s.Stage, append(s.Inputs, in.link)
	}
	for _, out := range s.outputs {
		out.link.From, s.Outputs = s.Stage, append(s.Outputs, out.link)
	}
	b.noteLogins(s)
	if slices.Contains(openStages, s.Type) {
		s.keepOptions()
	}
	s.Unverified = append(s.Unverified, r.fieldsNamed("Unverified")...)
	switch {
	case b.job.Kind == graph.Sequence:
		s.readActivity()
	case s.Type == graph.Transformer:
		b.job.LegacyNulls = s.readTransformer() || b.job.LegacyNulls
	case s.Type == graph.Lookup:
		s.readLookup()
	case s.Type == graph.ContainerStage:
		s.readContainer()
	default:
		s.readFiles(b.byID["ROOT"])
		b.readDatabase(s)
	}
	return s.Stage
}

// runsOnOneNode goes by the stage's execution mode. That of a text file is sequential unless it says otherwise.
func runsOnOneNode(stage *record) bool {
	mode := stage.meta("Execmode")
	return strings.HasSuffix(mode, "seq") || mode == "" && typeOf(stage) == graph.SequentialFile
}

func (b *jobBuilder) ends(r *record, side string) []end {
	var ends []end
	for _, pin := range b.pins(r, side) {
		ends = append(ends, end{b.links[pin], pin, pin.properties()})
	}
	return ends
}

func (s site) keepOptions() {
	s.Properties = publicOptions(s.options)
	for _, in := range s.inputs {
		in.link.TargetProperties = publicOptions(in.options)
	}
	for _, out := range s.outputs {
		out.link.SourceProperties = publicOptions(out.options)
	}
}

// publicOptions also leaves out logins: a key generator has one for its database sequence.
func publicOptions(options graph.Properties) graph.Properties {
	var kept graph.Properties
	for _, p := range options {
		if unusedOptions[p.Name] == "" && !namesLogin(p.Name) {
			p.Options = publicOptions(p.Options)
			kept = append(kept, p)
		}
	}
	return kept
}

// readTransformer reports whether the stage asks for legacy null handling.
func (s site) readTransformer() bool {
	for _, r := range s.record.items {
		variable := graph.Variable{Name: r.get("Name"), Type: dataType(r), Initial: r.get("InitialValue"), Derivation: r.get("Expression")}
		switch {
		case r.collection == "StageVars":
			s.Variables = append(s.Variables, variable)
		case r.collection == "LoopCondition" && variable.Name == "$LoopCondition":
			s.LoopCondition = variable.Derivation
		case r.collection == "LoopCondition" || r.collection == "LoopVars":
			s.LoopVariables = append(s.LoopVariables, variable)
		}
	}
	for _, out := range s.outputs {
		out.link.Constraint, out.link.RowLimit = out.pin.get("Constraint"), out.pin.number("RowLimit")
		out.link.Otherwise = out.pin.flag("Reject")
		if out.pin.flag("ErrorPin") {
			out.link.Kind = graph.Reject
		}
	}
	for _, in := range s.inputs {
		in.link.AllMatches = in.link.Kind == graph.Reference && in.pin.flag("MultiRow")
	}
	legacy := isOn(s.record.meta("OldNullHandling"))
	if legacy {
		s.Unverified = append(s.Unverified, "legacy null processing is set on this stage, and taken for the whole job")
	}
	return legacy
}

func (s site) readLookup() {
	for _, in := range s.inputs {
		if in.link.Kind != graph.Reference {
			continue
		}
		failure := func(name string) graph.Failure {
			return graph.Failure(strings.ToLower(firstOf(in.pin.get(name), string(graph.Fail))))
		}
		in.link.OnMiss = failure("LookupFail")
		in.link.AllMatches = isOn(in.options.Value("allow_dups"))
		if in.link.Condition = in.pin.get("Condition"); in.link.Condition != "" {
			in.link.OnConditionMiss = failure("ConditionNotMet")
			s.Unverified = append(s.Unverified, "link "+in.link.Name+" has a lookup condition")
		}
	}
}

func (s site) readContainer() {
	s.Container = &graph.Container{Shared: s.record.get("ContainerName"), Arguments: arguments(s.record, "ParameterValues", "DisplayValue")}
	s.Unverified = append(s.Unverified, "how a container's links and parameters are matched to those outside it")
	for _, in := range s.inputs {
		in.link.InnerTarget = firstOf(in.pin.get("MappedLink"), in.link.Name)
	}
	for _, out := range s.outputs {
		out.link.InnerSource = firstOf(out.pin.get("MappedLink"), out.link.Name)
	}
}

func (s site) readActivity() {
	s.Activity = &graph.Activity{Job: s.record.get("Jobname"), Routine: s.record.get("Routinename")}
	switch s.Type {
	case graph.JobActivity:
		s.Activity.Arguments = arguments(s.record, "ParameterValues", "DisplayValue")
		s.Activity.MayNotRun = s.record.number("ExecutionType") > 1
	case graph.VariablesActivity:
		s.Activity.Arguments = arguments(s.record, "Variables", "Description")
	case graph.Sequencer:
		s.Activity.AnyInput = s.record.flag("SequencerType")
	default:
	}
	for _, out := range s.outputs {
		trigger := &graph.Trigger{Kind: graph.TriggerKind(out.pin.number("ConditionType"))}
		// The other kinds store their label here.
		if trigger.Kind >= graph.OnUserStatus {
			trigger.Expression = out.pin.get("TriggerExpression")
		}
		out.link.Trigger = trigger
	}
}

func arguments(r *record, collection, valueField string) []graph.Argument {
	var list []graph.Argument
	for _, item := range r.list(collection) {
		list = append(list, graph.Argument{Name: item.get("Name"), Value: firstOf(item.get(valueField), item.get("Description"))})
	}
	return list
}

func (s site) readFiles(root *record) {
	for _, in := range s.inputs {
		in.link.WriteFile = s.file(in)
		if in.link.WriteFile != nil {
			in.link.WriteFile.Append = s.appends(in)
		}
	}
	for _, out := range s.outputs {
		if out.link.Kind != graph.Reject {
			out.link.ReadFile = s.file(out)
		}
		switch file := out.link.ReadFile; {
		case file == nil:
		case s.Type == graph.SequentialFile:
			s.readTextFormat(out)
			s.noteCharacterSet(&file.Format, root)
		case s.Type == graph.ServerFile:
			readServerFormat(out)
			s.noteCharacterSet(&file.Format, root)
		case s.Type == graph.HashedFile:
			file.Selection = selectionFields(out.pin)
		}
	}
}

func (s site) file(e end) *graph.File {
	file := &graph.File{Filtered: e.options.Value("filter") != "" || e.pin.get("FilterCommand") != "", Limited: isOn(e.options.Value("first"))}
	switch s.Type {
	case graph.DataSet, graph.FileSet, graph.LookupFileSet, graph.SequentialFile:
		names := []string{"dataset", "fileset", "file"}
		if e.options.Value("selection") == "pattern" {
			names = []string{"filepattern"}
		}
		for _, name := range names {
			file.Paths = append(file.Paths, e.options.Values(name)...)
		}
	case graph.ServerFile, graph.HashedFile:
		path := e.pin.get("FileName")
		if folder := s.record.get("Directory"); folder != "" {
			path = strings.TrimSuffix(folder, "/") + "/" + path
		}
		file.Paths = []string{path}
	default:
		return nil
	}
	return file
}

func (s site) appends(in end) bool {
	if s.Type == graph.HashedFile {
		return !in.pin.flag("ClearFile") && !in.pin.flag("DeleteFile")
	}
	// A data set's mode is the shell's: >| overwrites, >> appends.
	if in.pin.flag("Append") || strings.HasPrefix(in.options.Value("datasetmode"), ">>") {
		return true
	}
	return slices.ContainsFunc(in.options, func(p graph.Property) bool { return p.Value == "append" })
}
