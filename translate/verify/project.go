package verify

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"scd2hive/hql"
	"scd2hive/hql/server"
	"scd2hive/translate"
	"scd2hive/translate/finding"
	"scd2hive/translate/hivetables"
	"scd2hive/translate/settings"
)

// Result is the outcome for a project. Its JSON holds none of the users' rows.
type Result struct {
	Version int    `json:"version"`
	Server  string `json:"server"`
	Data    bool   `json:"data"`
	Faults  int    `json:"faults"`
	Loads   []Load `json:"loads"`
}

// Load is the outcome for a history load or a job.
type Load struct {
	ID string `json:"id"`
	// Verdict is "ok", "faults" or "skipped".
	Verdict  string    `json:"verdict"`
	Compiles bool      `json:"compiles"`
	Faults   []Fault   `json:"faults"`
	Notes    []string  `json:"notes"`
	Keys     []Keys    `json:"keys"`
	DryRuns  []*DryRun `json:"dry_runs"`
}

// Fault is something that would stop or spoil the night.
type Fault struct {
	// Check is "tables", "compile", "keys" or "dry-run".
	Check   string `json:"check"`
	Message string `json:"message"`
	// Detail may quote rows.
	Detail string `json:"-"`
}

// Options say how much to check.
type Options struct {
	// Data adds the key checks and the dry run.
	Data bool
	// Progress and Done may be nil. They are told of the statements of a load, and of its outcome.
	Progress func(load, done, total int)
	Done     func(Load)
}

// Project checks each load and job. The project must have been opened with the definitions. It fails only if the server is gone, or ctx ends.
func (c Client) Project(ctx context.Context, project *translate.Project, definitions *Definitions, options Options) (*Result, error) {
	result := &Result{Version: 1, Server: c.Address.String(), Data: options.Data, Loads: []Load{}}
	declared := map[hql.Table][]hql.Column{}
	for _, load := range project.All() {
		for _, night := range load.Nights() {
			for _, written := range night.Writes() {
				declared[written.Table] = written.Columns
			}
		}
	}
	for i, load := range project.All() {
		check := &loadCheck{Client: c, ctx: ctx, definitions: definitions, declared: declared}
		check.Load = Load{ID: load.ID, Faults: []Fault{}, Notes: []string{}, Keys: []Keys{}, DryRuns: []*DryRun{}}
		if options.Progress != nil {
			check.progress = func(done, total int) { options.Progress(i, done, total) }
		}
		if check.run(load, options.Data); check.fatal != nil {
			return result, check.fatal
		}
		result.Loads, result.Faults = append(result.Loads, check.Load), result.Faults+len(check.Faults)
		if options.Done != nil {
			options.Done(check.Load)
		}
	}
	return result, nil
}

type loadCheck struct {
	Client
	Load
	ctx         context.Context
	progress    Progress
	definitions *Definitions
	declared    map[hql.Table][]hql.Column
	fatal       error
}

func (c *loadCheck) fault(check, format string, args ...any) {
	c.Faults = append(c.Faults, Fault{Check: check, Message: fmt.Sprintf(format, args...)})
}

func (c *loadCheck) note(format string, args ...any) {
	c.Notes = append(c.Notes, fmt.Sprintf(format, args...))
}

func (c *loadCheck) run(load *translate.Load, data bool) {
	c.Verdict = "skipped"
	if load.Unscheduled != "" {
		c.note("it is not in the plan")
		return
	}
	nights := load.Nights()
	canCompile, hasRows := c.checkTables(load)
	if len(nights) == 0 {
		c.fault("compile", "it is manual, so there is no script to check")
	}
	c.Compiles = canCompile && len(nights) > 0 && !slices.ContainsFunc(nights, func(night hql.Night) bool {
		return !c.passes("compile", c.compile(c.ctx, night, c.declared, c.progress))
	})
	switch unset := c.Unset(nights...); {
	case !data || !c.Compiles:
	case !hasRows:
		c.note("its rows were not checked, as it reads a table that no script has filled yet")
	case len(unset) > 0:
		c.fault("dry-run", "its rows cannot be checked without --hivevar %s=%s", unset[0].Name, unset[0].Example())
	default:
		for _, night := range nights {
			c.checkRows(night)
		}
	}
	if c.Verdict = "ok"; len(c.Faults) > 0 {
		c.Verdict = "faults"
	}
}

// checkTables reports whether every table that the load reads is there or will be, and whether all are there now.
func (c *loadCheck) checkTables(load *translate.Load) (canCompile, hasRows bool) {
	canCompile, hasRows = true, true
	for _, table := range load.HiveTables() {
		name, isWritten := hivetables.Key(table.Table), slices.Contains(load.Writes, table.Legacy)
		unread := slices.IndexFunc(c.definitions.Unread, func(u Unread) bool { return u.Table == table.Table })
		switch _, isThere := c.definitions.Found.Find(table.Table); {
		case isThere:
		case unread >= 0:
			canCompile = false
			c.fault("tables", "%s cannot be read: %s", name, c.definitions.Unread[unread].Why)
		case table.Written && (isWritten || c.declared[table.Table] != nil):
			hasRows = hasRows && isWritten
			c.note("%s is not there yet; a ddl.hql creates it", name)
		default:
			canCompile = false
			c.fault("tables", "Hive has no table %s%s", name, c.definitions.Suggestion(table.Table))
		}
	}
	for _, f := range load.Findings {
		if f.Code == finding.HiveDiffers && !f.Accepted {
			c.fault("tables", "%s", f.Message)
		} else if f.Code == finding.HiveLacksColumn {
			c.note("%s", f.Message)
		}
	}
	return canCompile, hasRows
}

// Suggestion continues a sentence which says that a source is absent. It may be empty.
func (d *Definitions) Suggestion(source hql.Table) string {
	i := slices.IndexFunc(d.Landings, func(l Landing) bool { return l.Source.Table == source && len(l.Candidates) > 0 })
	if i < 0 {
		return ""
	}
	best := d.Landings[i].Candidates[0]
	rule := best.Rules[max(slices.IndexFunc(best.Rules, func(r settings.SourceRule) bool { return string(r.Hive) == hivetables.Key(best.Table) }), 0)]
	return fmt.Sprintf("; %s has %d of its %d columns. If that is it, add under sources in scd2hive.yaml: %s",
		hivetables.Key(best.Table), best.Shared, len(d.Landings[i].Source.Columns), rule.Entry())
}

// passes records an error. What Hive says of a statement that has read rows may quote them.
func (c *loadCheck) passes(check string, err error) bool {
	switch {
	case err == nil:
	case EndsAll(err):
		c.fatal = err
	case check != "compile" && server.CauseOf(err) == server.Failed:
		c.Faults = append(c.Faults, Fault{check, "a statement fails on tonight's rows", err.Error()})
	default:
		c.fault(check, "%v", err)
	}
	return err == nil
}

func (c *loadCheck) checkRows(night hql.Night) {
	if night.History() != nil {
		sides, err := c.Client.Keys(c.ctx, night, c.progress)
		if !c.passes("keys", err) {
			return
		}
		for _, keys := range sides {
			if c.Load.Keys = append(c.Load.Keys, keys); !keys.Sound() {
				var examples []string
				for _, example := range keys.Examples {
					examples = append(examples, fmt.Sprintf("(%s) ×%d", example.Name, example.Count))
				}
				c.Faults = append(c.Faults, Fault{"keys", keys.Summary(), "such as " + strings.Join(examples, ", ")})
			}
		}
	}
	run, err := c.DryRun(c.ctx, night, c.progress)
	for _, stop := range run.Stops() {
		c.Faults = append(c.Faults, Fault{"dry-run", "the guard " + string(stop.Guard) + " would stop it", stop.Message})
	}
	if c.passes("dry-run", err) {
		c.DryRuns = append(c.DryRuns, run)
	}
}

// Facts says what was found beside the faults. It quotes no row.
func (l Load) Facts() []string {
	facts := slices.Clone(l.Notes)
	if l.Compiles {
		facts = append(facts, "every statement compiles")
	}
	for _, keys := range l.Keys {
		if keys.Sound() {
			facts = append(facts, keys.Summary())
		}
	}
	for _, run := range l.DryRuns {
		facts = append(facts, fmt.Sprintf("dry run: %d of %d guards pass", len(run.Guards)-len(run.Stops()), len(run.Guards)))
		for _, effect := range run.Effects {
			facts = append(facts, effect.Table+": "+effect.Summary())
		}
	}
	return facts
}
