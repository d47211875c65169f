package exporttest

import (
	"fmt"
	"strings"

	"scd2hive/translate/datastage/graph"
)

// jobRecords is a job as records: the root, then each canvas with its stages and their pins.
type jobRecords struct {
	job     *graph.Job
	records []*record
	views   int
	// from and to hold the pins at the ends of each link, and owner the stage or canvas of each pin.
	from, to map[*graph.Link]*record
	owner    map[*record]*record
	links    []*graph.Link
}

var jobTypes = map[graph.JobKind]string{graph.Parallel: "3", graph.Server: "0", graph.Sequence: "2"}

func recordsOf(job *graph.Job) *jobRecords {
	j := &jobRecords{job: job, from: map[*graph.Link]*record{}, to: map[*graph.Link]*record{}, owner: map[*record]*record{}}
	root := j.add("ROOT", when(job.IsContainer, "ContainerDefn", "JobDefn"))
	root.set("Name", job.Name, when(job.IsContainer, "View", "Container"), "V0", "JobType", jobTypes[job.Kind], "Category", job.Category)
	root.subroutines(job.Before, job.After)
	root.set("JobControlCode", when(job.HasControlCode, "* Written by hand\nCall DSLogInfo(\"Starting\", \"JobControl\")", ""))
	root.parameters(job.Parameters)
	root.meta("PXDateFormat=", job.Formats.Date)
	root.meta("PXTimeFormat=", job.Formats.Time)
	root.meta("PXTimeStampFormat=", job.Formats.Timestamp)
	root.meta("PXDecimalSeparator=", when(job.Formats.DecimalComma, ",", ""))
	root.set("NLSLocale", when(job.Locale == "", "", ",,,,"+job.Locale))
	root.set("CodeGenLocation", when(job.OptimisedFrom == "", "", "<jometadata><orgjobname>"+job.OptimisedFrom+"</orgjobname></jometadata>"))
	j.addView(job, when(job.IsContainer, job.Name, "Job"))
	for _, link := range j.links {
		from, to := j.from[link], j.to[link]
		if to == nil {
			panic("exporttest: link " + link.Name + " enters a stage that is not in job " + job.Name)
		}
		from.set("Partner", j.owner[to].id+"|"+to.id)
		to.set("Partner", j.owner[from].id+"|"+from.id)
	}
	return j
}

func (r *record) subroutines(before, after *graph.Subroutine) {
	if before != nil {
		r.set("BeforeSubr", "DSU."+before.Name+`\`)
	}
	if after != nil {
		r.set("AfterSubr", "DSU."+after.Name+`\`)
	}
}

func (j *jobRecords) add(id, kind string) *record {
	r := &record{id: id, kind: kind}
	j.records = append(j.records, r)
	return r
}

func (j *jobRecords) addView(body *graph.Job, name string) *record {
	view := j.add(fmt.Sprintf("V%d", j.views), "ContainerView").set("Name", name)
	j.views++
	var ids []string
	var leaving []*graph.Link
	for i, stage := range body.Stages {
		ids = append(ids, fmt.Sprintf("%sS%d", view.id, i))
		j.addStage(ids[i], stage)
		for _, link := range stage.Outputs {
			if link.To == nil {
				leaving = append(leaving, link)
			}
		}
	}
	view.set("StageList", strings.Join(ids, "|"))
	j.addPins(view, "Std", leaving, enteringLinks(body))
	return view
}

// stageKinds gives the record kind of each built-in stage, and the start of the kinds of its pins.
var stageKinds = map[graph.StageType][2]string{
	graph.Transformer: {"TransformerStage", "Trx"}, graph.HashedFile: {"HashedFileStage", "Hashed"},
	graph.ServerFile: {"SeqFileStage", "Seq"}, graph.ContainerStage: {"ContainerStage", "Std"}, "CODBCStage": {"ODBCStage", "ODBC"},
}

func (j *jobRecords) addStage(id string, stage *graph.Stage) {
	kinds, builtIn := stageKinds[stage.Type]
	if j.job.Kind == graph.Sequence {
		kinds = [2]string{"JS" + strings.TrimPrefix(string(stage.Type), "C"), "JSActivity"}
	} else if !builtIn {
		kinds = [2]string{"CustomStage", "Custom"}
	}
	r := j.add(id, kinds[0]).set("Name", stage.Name)
	j.addPins(r, kinds[1], stage.Inputs, stage.Outputs)
	r.set("StageType", string(stage.Type))
	r.subroutines(stage.Before, stage.After)
	r.options(stage.Properties)
	r.meta("Execmode", when(stage.Sequential, "seq", ""))
	r.variables("StageVars", stage.Variables)
	if stage.LoopCondition != "" {
		r.variables("LoopCondition", []graph.Variable{{Name: "$LoopCondition", Derivation: stage.LoopCondition}})
	}
	r.variables("LoopVars", stage.LoopVariables)
	if a := stage.Activity; a != nil {
		r.set("Jobname", a.Job, "Routinename", a.Routine, "SequencerType", when(stage.Type == graph.Sequencer, bit(a.AnyInput), ""))
		r.set("ExecutionType", when(a.MayNotRun, "3", ""))
		r.arguments(stage.Type, a.Arguments)
	}
	if c := stage.Container; c != nil {
		r.set("ContainerName", c.Shared)
		r.arguments(stage.Type, c.Arguments)
		if c.Body != nil {
			r.set("ContainerView", j.addView(c.Body, stage.Name).id)
		}
	}
	j.addAccess(r, stage)
}

func (r *record) variables(collection string, variables []graph.Variable) {
	for _, v := range variables {
		r.add(collection, "Name", v.Name, "Expression", v.Derivation, "SqlType", number(v.Type.SQL), "InitialValue", v.Initial,
			"Precision", number(v.Type.Precision), "ColScale", number(v.Type.Scale), "ExtendedPrecision", bit(v.Type.Extended))
	}
}

func (r *record) arguments(kind graph.StageType, arguments []graph.Argument) {
	for _, a := range arguments {
		if kind == graph.VariablesActivity {
			r.add("Variables", "Name", a.Name, "Description", a.Value, "ValueType", "0")
		} else {
			r.add("ParameterValues", "Name", a.Name, "Description", a.Value, "ValueType", "4", "DisplayValue", a.Value)
		}
	}
}

func (j *jobRecords) addPins(owner *record, kind string, inputs, outputs []*graph.Link) {
	var ids []string
	pin := func(link *graph.Link, side string) *record {
		r := j.add(fmt.Sprintf("%sP%d", owner.id, len(ids)+1), kind+side).set("Name", link.Name)
		ids, j.owner[r] = append(ids, r.id), owner
		return r
	}
	for _, link := range inputs {
		j.to[link] = pin(link, "Input")
		j.to[link].input(link)
	}
	for _, link := range outputs {
		j.from[link], j.links = pin(link, "Output"), append(j.links, link)
		j.from[link].output(link)
	}
	owner.set("InputPins", strings.Join(ids[:len(inputs)], "|"), "OutputPins", strings.Join(ids[len(inputs):], "|"))
}

func (r *record) input(link *graph.Link) {
	r.set("LinkType", number(link.Kind+1), "MappedLink", link.InnerTarget, "Condition", link.Condition)
	if r.kind == "CustomInput" {
		r.set("ConditionNotMet", or(string(link.OnConditionMiss), "fail"), "LookupFail", or(string(link.OnMiss), "fail"))
	}
	r.options(link.TargetProperties)
	if r.kind == "TrxInput" {
		r.set("MultiRow", when(link.AllMatches, "1", ""))
	} else if link.AllMatches && link.TargetProperties.Value("allow_dups") == "" {
		r.option("allow_dups", "allow_dups")
	}
	r.meta("RTColumnProp", bit(link.Propagates))
	r.meta("Part/Col", strings.Join(append([]string{string(link.Partitioning.Method)}, link.Partitioning.Keys...), " -key "))
	if link.Sort != nil {
		command := []string{"tsort"}
		for _, key := range link.Sort {
			command = append(command, "-key", key.Column, when(key.CaseInsensitive, "-ci", "-cs"), when(key.Descending, "-desc", "-asc"), "-nulls", when(key.NullsLast, "last", "first"))
		}
		r.meta("Sort", strings.Join(command, " "))
		r.meta("SortAdv", when(link.SortUnique, "-unique -nonStable", "-nonStable"))
	}
	if link.WriteFile != nil {
		r.file(link.To.Type, link.WriteFile, link.TargetProperties)
	}
}

func (r *record) output(link *graph.Link) {
	r.set("MappedLink", link.InnerSource)
	if r.kind == "TrxOutput" {
		r.set("Constraint", link.Constraint, "Reject", bit(link.Otherwise), "ErrorPin", bit(link.Kind == graph.Reject), "RowLimit", number(link.RowLimit))
	}
	if t := link.Trigger; t != nil {
		r.set("ConditionType", number(t.Kind), "TriggerExpression", or(t.Expression, "N/A"))
	}
	r.options(link.SourceProperties)
	if link.ReadFile != nil {
		r.file(link.From.Type, link.ReadFile, link.SourceProperties)
	}
	r.columns(link.Columns)
}

// file writes the options that stand for a file, unless the link spells them out itself.
func (r *record) file(kind graph.StageType, file *graph.File, given graph.Properties) {
	writes := strings.HasSuffix(r.kind, "Input")
	switch {
	case given != nil:
	case kind == graph.HashedFile:
		r.set("FileName", file.Paths[0], "ClearFile", when(writes, bit(!file.Append), ""))
		for _, name := range file.Selection {
			r.set(name, "set")
		}
	case kind == graph.ServerFile:
		r.set("FileName", file.Paths[0], "Append", when(writes, bit(file.Append), ""))
		r.set("ColDelim", file.Format.Delimiter, "QuoteChar", file.Format.Quote, "ColHeaders", when(file.Format.Header, "1", ""))
	case kind == graph.SequentialFile:
		var paths graph.Properties
		for _, path := range file.Paths {
			paths = append(paths, graph.Property{Name: when(writes, "file", "file "), Value: path})
		}
		r.options(paths)
		r.textFormat(file)
		r.option(`append\overwrite`, when(writes, when(file.Append, "append", "overwrite"), ""), "filter", when(file.Filtered, "sort", ""))
	default:
		r.option(when(kind == graph.DataSet, "dataset", "fileset"), file.Paths[0], "datasetmode", when(writes, when(file.Append, ">> [ds", ">| [ds"), ""))
	}
}

func (r *record) textFormat(file *graph.File) {
	format := file.Format
	settings := []string{"final_delim=end", "delim='" + or(format.Delimiter, ",") + "'", "quote=" + when(format.Quote == "", "none", "double")}
	if text, ok := file.NullTexts[""]; ok {
		settings = append(settings, "null_field='"+text+"'")
	}
	r.meta("SchemaFormat", strings.Join(append(settings, format.Unusual...), ", "))
	r.option("firstLineColumnNames", when(format.Header, "firstLineColumnNames", ""))
}
