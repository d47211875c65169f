// Package report tells what was found in a project: as JSON for scripts, CSV for spreadsheets, HTML for planning, and
// text for the terminal.
package report

import (
	"bufio"
	"errors"
	"io"
	"path"
	"reflect"
	"slices"
	"strings"

	"scd2hive/translate"
	"scd2hive/translate/finding"
	"scd2hive/translate/output"
	"scd2hive/translate/program"
	"scd2hive/translate/replay"
	"scd2hive/translate/scd2/mapping"
	"scd2hive/translate/schedule"
	"scd2hive/translate/settings"
	"scd2hive/translate/verify"
)

// jsonVersion changes only if a field is removed or changes its meaning.
const jsonVersion = 1

// Report is report.json. Its lists are never null.
type Report struct {
	Version       int        `json:"version"`
	Loads         []Load     `json:"loads"`
	Jobs          []Job      `json:"jobs"`
	Plan          []Task     `json:"plan"`
	Questions     []Question `json:"questions"`
	RunOrder      [][]string `json:"run_order"`
	Circular      []string   `json:"circular"`
	Sources       []Source   `json:"sources"`
	NotTranslated []Omission `json:"not_translated"`
	PassedOver    []string   `json:"passed_over"`
	// Edited and Stale are files of the output folder that are not as the report says.
	Edited []string `json:"edited"`
	Stale  []string `json:"stale"`
	// Verified is set by the verify command.
	Verified *verify.Result `json:"verified,omitempty"`
	// Pages are needed if the project has delivered its loads, and so lacks their texts.
	Pages *Pages `json:"-"`

	project   *translate.Project
	plan      schedule.Plan
	questions []translate.Question
	// all describes each of the project's loads and then each job's own writes, in the order of Project.All. Loads is its start.
	all []Load
}

// Load is one SCD2 load.
type Load struct {
	Target       string            `json:"target"`
	Status       string            `json:"status"`
	Confirmed    bool              `json:"confirmed"`
	Form         settings.Form     `json:"form"`
	Jobs         []string          `json:"jobs"`
	Keys         []string          `json:"keys"`
	Tracked      []string          `json:"tracked"`
	Overwritten  []string          `json:"overwritten"`
	SurrogateKey *string           `json:"surrogate_key"`
	ValidFrom    *string           `json:"valid_from"`
	ValidTo      *string           `json:"valid_to"`
	OpenEnd      *string           `json:"open_end"`
	CurrentFlag  *string           `json:"current_flag"`
	Deletes      string            `json:"deletes"`
	Params       []string          `json:"params"`
	Replay       string            `json:"replay"`
	Files        map[string]string `json:"files"`
	Findings     []Finding         `json:"findings"`

	ID            string          `json:"id"`
	HiveTable     string          `json:"hive_table"`
	Carried       []string        `json:"carried"`
	Reads         []string        `json:"reads"`
	Writes        []string        `json:"writes"`
	After         []string        `json:"after"`
	FormReason    string          `json:"form_reason"`
	Alternatives  [][]string      `json:"alternatives,omitempty"`
	ReplayReason  string          `json:"replay_reason,omitempty"`
	ReplayExample *replay.Example `json:"replay_example,omitempty"`
}

// Job is one script, procedure or DataStage job.
type Job struct {
	Name     string     `json:"name"`
	File     string     `json:"file"`
	Kind     string     `json:"kind"`
	Findings []Finding  `json:"findings"`
	Reason   string     `json:"reason"`
	Loads    []string   `json:"loads"`
	Harmless []Omission `json:"harmless"`
	// Own is absent if the job writes nothing outside its loads.
	*Own
}

// Own is the translation of what a job writes outside the history loads.
type Own struct {
	ID           string            `json:"id"`
	Status       string            `json:"status"`
	Confirmed    bool              `json:"confirmed"`
	Scheduled    bool              `json:"scheduled"`
	Writes       []string          `json:"writes"`
	Reads        []string          `json:"reads"`
	Params       []string          `json:"params"`
	Replay       string            `json:"replay"`
	ReplayReason string            `json:"replay_reason,omitempty"`
	Files        map[string]string `json:"files"`
}

// Task is a nightly script.
type Task struct {
	Name   string   `json:"name"`
	Script string   `json:"script"`
	Params []string `json:"params"`
	After  []string `json:"after"`
	// Manual says why the script is a draft, if it is.
	Manual string `json:"manual,omitempty"`
}

// Place is where something stands in the input.
type Place struct {
	File  string `json:"file"`
	Line  int    `json:"line"`
	Job   string `json:"job,omitempty"`
	Stage string `json:"stage,omitempty"`
	Link  string `json:"link,omitempty"`
}

// Finding is one finding.
type Finding struct {
	Code     finding.Code `json:"code"`
	Severity string       `json:"severity"`
	Message  string       `json:"message"`
	Place
	Columns []string `json:"columns,omitempty"`
	Excerpt string   `json:"excerpt,omitempty"`
	// Holds is the status that the finding keeps its load at, if that is not ready.
	Holds    string `json:"holds,omitempty"`
	Accepted bool   `json:"accepted,omitempty"`
	Note     string `json:"note,omitempty"`
	// Subject is what it is about, and Word the name by which the excerpt shows that.
	Subject string `json:"subject,omitempty"`
	Word    string `json:"word,omitempty"`
}

// Source is a table to land in Hive.
type Source struct {
	Table     string   `json:"table"`
	HiveTable string   `json:"hive_table"`
	Stands    string   `json:"stands_for,omitempty"`
	Inferred  bool     `json:"inferred"`
	Loads     []string `json:"loads"`
	Jobs      []string `json:"jobs"`
	DDL       string   `json:"ddl"`
}

// Omission is a step that was not translated.
type Omission struct {
	Place
	Table   string `json:"table,omitempty"`
	Reason  string `json:"reason"`
	Excerpt string `json:"excerpt"`
	Repeats int    `json:"repeats,omitempty"`
}

// New gathers the report of a project.
func New(project *translate.Project) *Report {
	plan := project.Plan()
	order := project.RunOrder(plan)
	all := convert(project.All(), func(load *translate.Load) Load { return newLoad(load, order.After[load.ID]) })
	own := map[string]Load{}
	for _, load := range all[len(project.Loads):] {
		own[load.ID] = load
	}
	questions := project.Questions()
	return &Report{
		Questions: convert(questions, newQuestion), questions: questions,
		Version:       jsonVersion,
		Loads:         slices.Clip(all[:len(project.Loads)]),
		Jobs:          convert(project.Jobs, func(job translate.Job) Job { return newJob(job, own) }),
		Plan:          convert(plan.Tasks, newTask),
		RunOrder:      convert(order.Waves, ids),
		Circular:      ids(order.Circular),
		Sources:       convert(project.Sources(), newSource),
		NotTranslated: convert(project.Omissions, newOmission),
		PassedOver:    list(project.PassedOver),
		Edited:        []string{}, Stale: []string{},
		project: project, plan: plan, all: all,
	}
}

// AddOutcome notes the scripts on disk that are not the result's.
func (r *Report) AddOutcome(outcome translate.Outcome) {
	r.Edited, r.Stale = convert(outcome.Edited, func(file output.File) string { return file.Path }), list(outcome.Stale)
	edited := map[string][]Finding{}
	for _, file := range r.Edited {
		message := path.Base(file) + " was edited by hand, and is not what this report describes"
		edited[path.Dir(file)] = append(edited[path.Dir(file)], newFinding(finding.EditedByHand.At(finding.Place{File: file}, message)))
	}
	for i, load := range r.project.All() {
		r.all[i].Findings = append(slices.Clip(r.all[i].Findings), edited[load.Folder]...)
	}
	for i, job := range r.project.Jobs {
		if job.Own != nil {
			r.Jobs[i].Findings = append(slices.Clip(r.Jobs[i].Findings), edited[job.Own.Folder]...)
		}
	}
}

// WriteJSON writes report.json.
func (r *Report) WriteJSON(w io.Writer) error {
	stream := jsonStream{to: bufio.NewWriter(w), indent: "  "}
	return errors.Join(stream.object(reflect.ValueOf(*r)), stream.to.Flush())
}

func convert[From, To any](items []From, one func(From) To) []To {
	converted := make([]To, len(items))
	for i, item := range items {
		converted[i] = one(item)
	}
	return converted
}

func list(items []string) []string { return append([]string{}, items...) }

func ids(loads []*translate.Load) []string {
	return convert(loads, func(load *translate.Load) string { return load.ID })
}

func optional(text string) *string {
	if text == "" {
		return nil
	}
	return &text
}

func newLoad(load *translate.Load, after []string) Load {
	m := load.Mapping
	if m == nil {
		m = &mapping.Mapping{}
	}
	result := Load{
		Target: load.Target.String(), Status: load.Status.String(), Confirmed: load.Confirmed,
		Jobs: convert(load.Jobs, func(job finding.Place) string { return job.Job }),
		Keys: list(m.Named(mapping.BusinessKey)), Tracked: list(m.Named(mapping.Tracked)),
		Overwritten: list(m.Named(mapping.Overwritten)), Carried: list(m.Named(mapping.Carried)),
		SurrogateKey: optional(m.SurrogateKey), ValidFrom: optional(m.Validity.From), ValidTo: optional(m.Validity.To),
		Deletes: m.Deletes.Policy.String(), Params: list(load.Params), Files: map[string]string{},
		Replay: load.Replay.Verdict.String(), ReplayReason: load.Replay.Reason, ReplayExample: load.Replay.Example,
		Findings: convert(load.Findings, newLoadFinding),
		ID:       load.ID, HiveTable: string(settings.NameOf(load.HiveTable)),
		Reads: convert(load.Reads, program.TableName.String), After: list(after), Alternatives: load.Alternatives,
	}
	result.Form, result.FormReason, result.Writes = load.Form, load.FormReason, convert(load.Writes, program.TableName.String)
	if load.Form == settings.StepsForm {
		result.Deletes, result.Carried = "", []string{}
	}
	if end := m.Validity.OpenEnd; end != nil {
		result.OpenEnd = optional(strings.TrimSuffix(end.Text, " 00:00:00"))
	}
	if m.Flag != nil {
		result.CurrentFlag = optional(m.Flag.Column)
	}
	for _, file := range load.Files {
		name, extension, _ := strings.Cut(path.Base(file.Path), ".")
		if strings.HasSuffix(extension, "draft") {
			name = "draft" + strings.TrimLeft(name, "abcdefghijklmnopqrstuvwxyz") // which keeps the number of a job's script
		}
		result.Files[name] = file.Path
	}
	return result
}

func newJob(job translate.Job, own map[string]Load) Job {
	result := Job{
		Name: job.Name, File: job.File, Kind: job.Kind.String(), Findings: convert(job.Findings, newFinding),
		Reason: job.Reason, Loads: list(job.Loads), Harmless: convert(job.Harmless, newOmission),
	}
	if job.Own == nil {
		return result
	}
	load := own[job.Own.ID]
	result.Own = &Own{
		ID: load.ID, Status: load.Status, Confirmed: load.Confirmed, Scheduled: job.Own.Unscheduled == "", Writes: load.Writes,
		Reads: load.Reads, Params: load.Params, Replay: load.Replay, ReplayReason: load.ReplayReason, Files: load.Files,
	}
	result.Findings = append(slices.Clip(load.Findings), slices.DeleteFunc(result.Findings, func(f Finding) bool {
		return slices.ContainsFunc(load.Findings, func(same Finding) bool {
			return same.Code == f.Code && same.Message == f.Message && same.Line == f.Line
		})
	})...)
	return result
}

func newTask(task schedule.Task) Task {
	return Task{Name: task.Name, Script: task.Script, Params: list(task.Params), After: list(task.After), Manual: task.Manual}
}

func newFinding(f finding.Finding) Finding {
	return Finding{
		Code: f.Code, Severity: f.Effect().Severity(), Message: f.Message, Place: Place(f.Place),
		Columns: f.Columns, Excerpt: f.Excerpt, Subject: f.Subject.Name, Word: translate.Word(f.Subject),
	}
}

func newLoadFinding(f translate.Finding) Finding {
	result := newFinding(f.Finding)
	result.Accepted, result.Note = f.Accepted, f.Acceptance.Note
	if f.Holds != translate.Ready {
		result.Holds = f.Holds.String()
	}
	return result
}

func newSource(source translate.Source) Source {
	return Source{
		Table: source.Name.String(), HiveTable: string(settings.NameOf(source.HiveTable)), Stands: source.Stands,
		Inferred: source.Inferred, Loads: list(source.Loads), Jobs: list(source.Jobs), DDL: source.DDL,
	}
}

func newOmission(omission translate.Omission) Omission {
	return Omission{Place: Place(omission.Place), Table: omission.Table, Reason: omission.Reason, Excerpt: omission.Excerpt, Repeats: omission.Repeats}
}
