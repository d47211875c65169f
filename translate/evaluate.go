package translate

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"scd2hive/hql"
	"scd2hive/translate/finding"
	"scd2hive/translate/lower"
	"scd2hive/translate/output"
	"scd2hive/translate/program"
	"scd2hive/translate/replay"
	"scd2hive/translate/scd2"
	"scd2hive/translate/settings"
	"scd2hive/translate/settings/yamlfile"
)

// evaluation is a load on its way from a suggestion to files.
type evaluation struct {
	*Load
	// decided is the load's decisions without those that the job has outgrown, and with the configured defaults.
	decided settings.Decisions
	// ofJob are findings about the job, which building the load by hand can leave out. The others are ofResult.
	ofJob, ofResult []finding.Finding
	lowered         *hql.Load
}

// begin goes as far as the mapping that the decisions make.
func (o *origin) begin(file settings.File) *evaluation {
	found := o.recognisedWith(file.Jobs)
	e := &evaluation{decided: file.Decisions, ofJob: slices.Clone(found.Findings), Load: &Load{
		ID: o.id, Folder: output.SafeName(o.id), Target: found.Target, Confirmed: file.Confirmed,
		Jobs: found.Jobs, Chosen: found.Chosen, Alternatives: found.Alternatives,
		Reads: tablesRead(found.Mapping), Suggested: found.Mapping, Mapping: found.Mapping,
		GaveUp: found.Mapping == nil || finding.Gravest(found.Findings) == finding.Blocks,
		origin: o, recognised: found, file: file,
	}}
	e.HiveTable, e.Options = o.shared.names.template(e.Target, file.Choices)
	e.run(e.checkDecisions, e.applyDecisions)
	return e
}

func (e *evaluation) run(steps ...func()) {
	for _, step := range steps {
		if fault := contain(e.place(), step); fault != nil {
			e.ofResult = append(e.ofResult, *fault)
		}
	}
}

func (o *origin) evaluate(file settings.File) *Load {
	e := o.begin(file)
	e.run(e.replay, e.lower, e.checkNames, e.checkUnread, e.writeScripts)
	e.settle()
	if e.Status == Manual {
		e.writeDraft()
	}
	return e.Load
}

// place is where a finding about the load as a whole stands.
func (e *evaluation) place() finding.Place {
	if len(e.Jobs) == 0 {
		return finding.Place{}
	}
	return e.Jobs[0]
}

func (e *evaluation) add(code finding.Code, place finding.Place, format string, args ...any) {
	e.ofResult = append(e.ofResult, code.At(place, fmt.Sprintf(format, args...)))
}

func fingerprintOf(load *scd2.Load) settings.Fingerprint {
	return settings.FingerprintOf(load.Steps, load.Mapping)
}

func (e *evaluation) checkDecisions() {
	if mistake, ok := errors.AsType[*yamlfile.Mistake](e.origin.mistake); ok {
		e.add(finding.DecisionsMistake, finding.Place{File: e.file.Place().File, Line: mistake.Line}, "%s", mistake.Cause)
	}
	if jobs := e.file.Jobs; len(jobs) > 0 && !slices.Equal(jobs, e.Chosen) {
		e.Problems = append(e.Problems, settings.Problem{Path: []string{"jobs"}, Message: fmt.Sprintf(
			"%v is not a set of jobs that does this load; there are %v", jobs, append([][]string{e.Chosen}, e.Alternatives...))})
	}
	if !e.file.Fingerprint.IsZero() {
		now := fingerprintOf(e.recognised)
		if changes := now.ChangesSince(e.file.Fingerprint); len(changes) > 0 {
			e.add(finding.JobChanged, e.place(), "the job has changed since its decisions were made: %s", strings.Join(changes, "; "))
			e.Confirmed, e.decided = false, e.stillApplying(now)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(e.decided.Sources)) {
		if reads := e.readNames(); !slices.Contains(reads, name) {
			message := fmt.Sprintf("the load does not read %s; %s", name, finding.Suggest(name, reads))
			e.Problems = append(e.Problems, settings.Problem{Path: []string{"sources", name}, Message: message})
		}
	}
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
	for _, problem := range e.Problems {
		f := finding.ImpossibleChoice.At(e.file.Place(problem.Path...), problem.Message)
		if problem.Column != "" {
			f.Columns = []string{problem.Column}
		}
		e.ofResult = append(e.ofResult, f)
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

// replay holds the suggestion to the job. What the decisions change on top of that is no fault.
func (e *evaluation) replay() {
	s := e.origin.shared
	switch {
	case s.NoReplay:
		e.Replay.Reason = "it was turned off with --no-replay"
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
	e.Replay = replay.Run(input)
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
	lowered, findings := lower.Load(e.Mapping, e.lowering())
	e.lowered, e.ofResult = lowered, append(e.ofResult, findings...)
}

func (e *evaluation) checkNames() {
	written := e.hiveTables()
	for i, table := range written {
		if rival, shared := e.origin.shared.names.rival(table, e.ID); shared {
			e.add(finding.SameHiveTable, e.place(), "%s is also written by the load of %s", settings.NameOf(table), rival)
			return
		}
		if slices.Index(written, table) < i || i > 0 && e.origin.shared.names.inUse[table] {
			e.add(finding.SameHiveTable, e.place(), "%s is in use, so the load cannot overwrite it for its own purposes", settings.NameOf(table))
		}
	}
	for _, source := range e.Reads {
		if table := e.SourceTable(source); slices.Contains(written, table) {
			e.add(finding.SameHiveTable, e.place(), "the load would overwrite %s, which is its source %s", settings.NameOf(table), source)
		}
	}
}

func (e *evaluation) checkUnread() {
	reads, writes := tablesOf(e.Steps())
	e.ofResult = append(e.ofResult, e.origin.shared.unread.naming(slices.Concat(reads, writes, []program.TableName{e.Target}))...)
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
	e.Params, e.ctes = hivevars, scripts.Stages
	for _, name := range names {
		e.addFile(hql.File{Name: name, Text: scripts.Text(name)})
	}
}

func (e *evaluation) writeDraft() {
	if contain(e.place(), func() { e.addFile(hql.Draft(e.lowered, e.withHeader())) }) != nil {
		e.addFile(hql.Draft(nil, e.withHeader()))
	}
}

func (e *evaluation) addFile(file hql.File) {
	e.Files = append(e.Files, output.File{Path: e.Folder + "/" + file.Name, Text: file.Text})
}

func (e *evaluation) withHeader() hql.Options {
	options := e.Options
	options.Header.Review = e.Status == Review
	for _, job := range e.Jobs {
		options.Header.Jobs = append(options.Header.Jobs, job.Job)
	}
	for _, f := range e.Findings {
		line := fmt.Sprintf("%s: %s", f.Code, f.Message)
		if f.Accepted {
			line += " (accepted)"
		}
		if f.Effect() > finding.Informs {
			options.Header.Findings = append(options.Header.Findings, line)
		}
	}
	return options
}

// settle works out what each finding does under the decisions, and from that the status.
func (e *evaluation) settle() {
	e.Findings, e.Status = nil, Ready
	if !e.usable() {
		e.Status = Manual
	}
	for _, f := range finding.Sorted(slices.Concat(e.ofJob, e.ofResult)) {
		step := stepAt(e.recognised.Steps, f.Place)
		settled := Finding{Finding: f, Acceptance: settings.AcceptanceOf(f, step)}
		if step != nil {
			settled.Excerpt = cmp.Or(f.Excerpt, step.Head().Text)
		}
		settled.Place.File = cmp.Or(f.Place.File, e.place().File)
		settled.Excerpt = excerpt(settled.Excerpt)
		isSame := func(other finding.Finding) bool { return other.Code == f.Code && other.Message == f.Message }
		isOmission := e.decided.ByHand && f.Code != finding.InternalError && !slices.ContainsFunc(e.ofResult, isSame)
		switch effect := f.Effect(); {
		case effect == finding.Blocks && !isOmission:
			settled.Holds = Manual
		case effect < finding.NeedsReview:
		case f.Code != finding.JobChanged && e.decided.Accepts(settled.Acceptance):
			settled.Accepted = true
		default:
			settled.Holds, settled.CanAccept = Review, true
		}
		e.Status = max(e.Status, settled.Holds)
		e.Findings = append(e.Findings, settled)
	}
}
