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
	"scd2hive/translate/output"
	"scd2hive/translate/program"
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
	// work are the tables that the steps form fills for itself alone, and made what has become of its scripts.
	work []program.TableName
	made []stepsScript
	// isRenamed says that the decisions were made before some schema had its name, and former is the load as it was then.
	isRenamed bool
	former    []func() *Load
}

// begin starts a history load in a form.
func (o *origin) begin(found *scd2.Load, file settings.File, form settings.Form) *evaluation {
	e := &evaluation{decided: file.Decisions, Load: &Load{
		ID: o.id, Folder: o.folder, Target: found.Target, Form: form, Confirmed: file.Confirmed,
		Chosen: found.Chosen, Alternatives: found.Alternatives, Suggested: found.Mapping, GaveUp: !found.Fits(),
		origin: o, recognised: found, file: file,
	}}
	e.HiveTable, e.Options = o.shared.names.template(e.Target, file.Choices)
	return e
}

func (e *evaluation) run(steps ...func()) {
	for _, step := range steps {
		if fault := contain(e.place(), step); fault != nil {
			e.ofResult = append(e.ofResult, *fault)
		}
	}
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

// fingerprint is that of the job from which a load comes, or would come under another choice of jobs.
func (o *origin) fingerprint(found *scd2.Load) settings.Fingerprint {
	if o.job == nil {
		return settings.FingerprintOf(found.Steps, found.Mapping).With(found.Faithful.Steps)
	}
	var all []program.Step
	for _, script := range o.job.Scripts {
		all = append(all, script.Steps...)
	}
	return settings.FingerprintOf(all, nil).With(all)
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
		now := e.origin.fingerprint(e.recognised)
		if changes := e.origin.changesSince(e.file, now); len(changes) > 0 {
			e.add(finding.JobChanged, e.place(), "the job has changed since its decisions were made: %s", strings.Join(changes, "; "))
			e.Confirmed, e.decided = false, e.stillApplying(now)
		} else {
			e.isRenamed = len(now.ChangesSince(e.file.Fingerprint)) > 0
		}
	}
	if e.file.Scheduled != nil && !e.IsJob() {
		e.Problems = append(e.Problems, settings.Problem{Path: []string{"scheduled"}, Message: "a history load is always in the plan"})
	}
	for _, name := range slices.Sorted(maps.Keys(e.decided.Sources)) {
		if reads := e.readNames(); !slices.Contains(reads, name) && !e.readsUnderSchema(name) {
			message := fmt.Sprintf("the load does not read %s; %s", name, finding.Suggest(name, reads))
			e.Problems = append(e.Problems, settings.Problem{Path: []string{"sources", name}, Message: message})
		}
	}
}

func (e *evaluation) reportProblems() {
	for _, problem := range e.Problems {
		f := finding.ImpossibleChoice.At(e.file.Place(problem.Path...), problem.Message)
		if problem.Column != "" {
			f.Columns = []string{problem.Column}
		}
		e.ofResult = append(e.ofResult, f)
	}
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

// checkProject adds what the rest of the input means for the load.
func (e *evaluation) checkProject() {
	e.ofResult = append(e.ofResult, e.origin.shared.division.Load().doubts[e.ID]...)
	reads, writes := tablesOf(e.Steps())
	e.ofResult = append(e.ofResult, e.origin.shared.unread.naming(slices.Concat(reads, writes, e.Writes))...)
	if !e.IsJob() { // other programs are expected to land the sources, but not to touch a history
		e.ofResult = append(e.ofResult, e.origin.shared.foreign.naming([]program.TableName{e.Target})...)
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
	if e.Form == settings.TemplateForm && !e.usable() {
		e.Status = Manual
	}
	byPlace := stepsByPlace(e.Steps())
	for _, f := range finding.Sorted(slices.Concat(e.ofJob, e.ofResult)) {
		step := stepOf(f, byPlace[f.Place])
		if showing := stepShowing(f.Subject, step, e.Steps()); showing != step {
			step, f.Place = showing, showing.Head().Place
		}
		settled := Finding{Finding: f, Acceptance: settings.AcceptanceOf(f, step)}
		if step != nil && (f.Excerpt == "" || Word(f.Subject) != "" && quotesStart(f, step)) {
			settled.Excerpt = step.Head().Text
		}
		settled.Place.File = cmp.Or(f.Place.File, e.place().File)
		settled.Excerpt = excerptAbout(f.Subject, settled.Excerpt)
		if e.isRenamed && f.Effect() >= finding.NeedsReview && !e.decided.Accepts(settled.Acceptance) {
			settled.Acceptance = cmp.Or(e.acceptedBeforeSchemas(settled.Finding), settled.Acceptance)
		}
		isSame := func(other finding.Finding) bool { return other.Code == f.Code && other.Message == f.Message }
		isOmission := e.decided.ByHand && f.Code != finding.InternalError && !slices.ContainsFunc(e.ofResult, isSame)
		switch effect := f.Effect(); {
		case effect == finding.Blocks && !isOmission:
			settled.Holds = Manual
		case effect < finding.NeedsReview:
		case f.Code != finding.JobChanged && e.decided.Accepts(settled.Acceptance):
			settled.Accepted, settled.Acceptance.Note = true, e.decided.NoteOn(settled.Acceptance)
		default:
			settled.Holds, settled.CanAccept = Review, true
		}
		e.Status = max(e.Status, settled.Holds)
		e.Findings = append(e.Findings, settled)
	}
}
