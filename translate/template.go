package translate

import (
	"fmt"
	"slices"

	"scd2hive/hql"
	"scd2hive/translate/finding"
	"scd2hive/translate/lower"
	"scd2hive/translate/program"
	"scd2hive/translate/replay"
	"scd2hive/translate/scd2"
	"scd2hive/translate/settings"
)

// beginTemplate goes as far as the mapping that the decisions make.
func (o *origin) beginTemplate(found *scd2.Load, file settings.File) *evaluation {
	e := o.begin(found, file, settings.TemplateForm)
	e.ofJob, e.Jobs, e.Mapping = slices.Clone(found.Findings), found.Jobs, found.Mapping
	e.Reads, e.Writes = tablesRead(found.Mapping), []program.TableName{found.Target}
	e.Scripts = []Script{{steps: found.Steps}}
	e.run(e.checkDecisions, e.applyDecisions, e.reportProblems)
	return e
}

func (e *evaluation) finishTemplate() *Load {
	e.run(e.lower, e.checkHive, e.checkNames, e.checkProject, e.writeScripts)
	if e.settle(); e.Status == Manual {
		e.writeDraft()
	}
	return e.Load
}

func (e *evaluation) applyDecisions() {
	e.decided.Policy = e.decided.Over(e.origin.shared.Config.Defaults)
	hasSource := e.Suggested != nil && e.Suggested.Source != nil
	if e.decided.ByHand && !hasSource {
		e.Problems = append(e.Problems, settings.Problem{Path: []string{"by_hand"}, Message: "the load cannot be built by hand, since its source was not found"})
	}
	e.decided.ByHand = e.decided.ByHand && e.GaveUp && hasSource
	if e.usable() {
		var problems []settings.Problem
		e.Mapping, problems = settings.Apply(e.suggestedWith(e.Options.KeepLatestBy, e.decided.History.StartColumn), e.decided.Choices)
		e.Problems = append(e.Problems, problems...)
		e.ofJob = slices.DeleteFunc(e.ofJob, e.isMended)
		e.checkKeepLatestBy()
	}
	if e.decided.ByHand {
		e.add(finding.MappedByHand, e.file.Place("by_hand"), "the load is built from roles that were assigned by hand; compare its dates and deletes with the job's")
	}
}

// checkKeepLatestBy lets a configured column apply only to the loads whose source has it.
func (e *evaluation) checkKeepLatestBy() {
	name := e.Options.KeepLatestBy
	if name == "" {
		return
	}
	switch columns := e.SourceColumns(); {
	case slices.Contains(columns, name):
	case e.file.KeepLatestBy == "":
		e.Options.KeepLatestBy = ""
	default:
		message := fmt.Sprintf("the source has no column %s; %s", name, finding.Suggest(name, columns))
		e.Problems = append(e.Problems, settings.Problem{Path: []string{"keep_latest_by"}, Message: message})
	}
}

// usable reports whether the mapping is whole, or is to be made so by hand.
func (e *evaluation) usable() bool { return !e.GaveUp || e.decided.ByHand }

// isMended reports whether the decisions have removed what a finding warns of.
func (e *evaluation) isMended(f finding.Finding) bool {
	if f.Code != finding.NullBlindCompare || e.Mapping == e.Suggested {
		return false
	}
	for _, comparison := range e.Mapping.Comparisons {
		named := len(f.Columns) == 0 || slices.ContainsFunc(comparison.Columns, func(c string) bool { return slices.Contains(f.Columns, c) })
		if comparison.NullBlind && named {
			return false
		}
	}
	return true
}

const replayTurnedOff = "it was turned off with --no-replay"

// replay holds the suggestion to the job. What the decisions change on top of that is no fault.
func (e *evaluation) replay() {
	s := e.origin.shared
	switch {
	case s.NoReplay:
		// A mapping can fit and yet differ from the job, as on late rows. Only replay, or a person, can tell.
		if e.Replay.Reason = replayTurnedOff; !e.Confirmed && e.usable() {
			e.add(finding.TemplateUnproven, e.place(), "the template has not been held to the job, since replay is turned off")
		}
		return
	case !e.usable() || len(e.Problems) > 0:
		e.Replay.Reason = "the mapping is not complete"
		return
	}
	input := replay.Input{
		Steps: e.recognised.Steps, WorkTables: e.recognised.WorkTables, Recognised: e.Suggested, Chosen: e.Mapping,
		Table: func(name program.TableName) *program.Table { return s.tables[name] },
	}
	if e.GaveUp {
		input.Recognised = e.Mapping
	}
	if run := func() replay.Result { return replay.Run(input) }; e.Mapping == e.Suggested {
		e.Replay = e.replayed(0, run)
	} else {
		e.Replay = run()
	}
	if e.Replay.Verdict == replay.Differs {
		e.add(finding.ReplayDiffers, e.place(), "%s", e.Replay.Example.Summary())
	}
	if e.Replay.Choice != nil {
		e.add(finding.DepartsFromJob, e.place(), "%s", e.Replay.Choice.Summary())
	}
}

func (e *evaluation) lower() {
	if e.Mapping == nil || e.Mapping.Source == nil {
		return
	}
	if !e.usable() || len(e.Problems) > 0 {
		// Half a mapping is lowered only for the draft, and what fails in it is no news.
		_ = contain(e.place(), func() { e.lowered, _ = lower.Load(e.Mapping, e.lowering()) })
		return
	}
	lowered, findings := lower.Load(e.Mapping.Heeding(e.Replay.MissingKeys), e.lowering())
	e.lowered, e.ofResult = lowered, append(e.ofResult, findings...)
}

func (e *evaluation) writeScripts() {
	if e.settle(); e.Status == Manual {
		return
	}
	options := e.withHeader()
	names, hivevars, err := hql.Outline(e.lowered, options)
	scripts := &hql.Scripts{}
	if err == nil && !e.origin.shared.NoHQL {
		scripts, err = hql.Write(e.lowered, options)
	}
	if err != nil {
		e.add(finding.CannotWrite, e.place(), "%v", err)
		return
	}
	e.Params, e.stages = hivevars, e.stagesOf(scripts.Stages)
	e.Scripts[0].Path, e.Scripts[0].Params = e.Folder+"/"+hql.LoadFile, hivevars
	for _, name := range names {
		e.addFile(hql.File{Name: name, Text: scripts.Text(name)})
	}
}

func (e *evaluation) writeDraft() {
	e.Scripts[0].Path, e.stages = e.Folder+"/"+hql.DraftFile, e.stagesOf(nil)
	if contain(e.place(), func() { e.addFile(hql.Draft(e.lowered, e.withHeader())) }) != nil {
		e.addFile(hql.Draft(nil, e.withHeader()))
	}
}
