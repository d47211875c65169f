package verify

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"scd2hive/hql"
	"scd2hive/hql/server"
	"scd2hive/translate/hivetables"
)

// Verdict is what a guard says of tonight.
type Verdict struct {
	Guard hql.Guard `json:"guard"`
	Stops bool      `json:"stops"`
	// Message may quote rows.
	Message string `json:"-"`
}

// Count is a number of rows or keys, under a name such as new_keys.
type Count struct {
	Name  string `json:"name"`
	Count int64  `json:"count"`
}

// Effect is what a night would do to a table.
type Effect struct {
	Table  string  `json:"table"`
	Counts []Count `json:"counts"`
	// Each of the Rows is "before" or "after", and then the values of the Columns.
	Columns []string   `json:"-"`
	Rows    [][]string `json:"-"`
}

// Summary lists the counts.
func (e Effect) Summary() string {
	parts := make([]string, len(e.Counts))
	for i, c := range e.Counts {
		parts[i] = fmt.Sprintf("%d %s", c.Count, strings.ReplaceAll(c.Name, "_", " "))
	}
	return strings.Join(parts, ", ")
}

// DryRun is a night as it would go. It goes on past a guard, so its Effects are those of a night without the guards.
type DryRun struct {
	Guards  []Verdict `json:"guards"`
	Effects []Effect  `json:"effects"`
	// FirstLoad says that the history table is not there yet, and was taken for empty.
	FirstLoad bool `json:"first_load"`
}

// Stops returns the guards that fire.
func (d *DryRun) Stops() []Verdict { return verdicts(d.Guards).stops() }

// DryRun runs a night on temporary copies. With an error it still returns the guards that had fired.
func (c Client) DryRun(ctx context.Context, night hql.Night, progress Progress) (*DryRun, error) {
	run := &DryRun{Guards: []Verdict{}, Effects: []Effect{}}
	return run, c.visit(ctx, progress, func(v *visit) error {
		site, err := v.site(night, nil)
		if err != nil {
			return err
		}
		trial, err := night.Trial(site)
		if err != nil {
			return err
		}
		if target, keeps := night.Target(); keeps && !site.Has(target) {
			run.FirstLoad = true
			trial.Statements = slices.Insert(trial.Statements, 0, hql.Statement{Text: "set hivevar:first_load=true"})
		}
		said, err := v.run(trial)
		if run.Guards = said; err != nil {
			return err
		}
		for _, guard := range trial.Silent {
			said.add(Verdict{Guard: guard})
		}
		run.Guards = said
		for _, queries := range trial.Effects {
			effect, err := v.effect(queries)
			if err != nil {
				return named(trial, err)
			}
			run.Effects = append(run.Effects, effect)
		}
		return nil
	})
}

// run returns what the guards have said.
func (v *visit) run(trial *hql.Trial) (verdicts, error) {
	said := verdicts{}
	for i, statement := range trial.Statements {
		v.progress.tell(i, len(trial.Statements))
		if statement.Kind != hql.Reads {
			if err := v.session.Exec(v.ctx, statement.Text); err != nil {
				return said, named(trial, err)
			}
			continue
		}
		result, err := v.query(statement.Text)
		if isAssertion := len(said.stops()) > 0 && server.CauseOf(err) == server.Failed; err != nil && !isAssertion {
			return said, named(trial, err)
		}
		for _, row := range result.rows {
			for line := range strings.SplitSeq(row[0], "\n") {
				word, rest, _ := strings.Cut(line, " ")
				if guard, message, _ := strings.Cut(rest, ": "); word == "STOP" || word == "PASS" {
					said.add(Verdict{hql.Guard(guard), word == "STOP", trial.RealNames(message)})
				}
			}
		}
	}
	return said, nil
}

type verdicts []Verdict

// add keeps each reason to stop once. A guard passes if it has none.
func (all *verdicts) add(v Verdict) {
	switch i := slices.IndexFunc(*all, func(other Verdict) bool { return other.Guard == v.Guard }); {
	case i >= 0 && !(*all)[i].Stops:
		(*all)[i] = v
	case i < 0, v.Stops && !slices.Contains(*all, v):
		*all = append(*all, v)
	}
}

func (all verdicts) stops() []Verdict {
	return slices.DeleteFunc(slices.Clone(all), func(v Verdict) bool { return !v.Stops })
}

// named gives an error the names of the real tables.
func named(trial *hql.Trial, err error) error {
	if e, ok := errors.AsType[*server.Error](err); ok {
		return &server.Error{Cause: e.Cause, Message: trial.RealNames(e.Message)}
	}
	return err
}

func (v *visit) effect(queries hql.Effect) (Effect, error) {
	effect := Effect{Table: hivetables.Key(queries.Table), Columns: queries.Columns}
	counts, err := v.query(queries.Counts)
	if err != nil {
		return effect, err
	}
	for _, name := range counts.columns {
		effect.Counts = append(effect.Counts, Count{name, counts.number(0, name)})
	}
	sample, err := v.query(queries.Rows)
	for _, row := range sample.rows {
		effect.Rows = append(effect.Rows, row[:1+len(effect.Columns)])
	}
	return effect, err
}

// examples stand in for hivevars that have no value, where no row is read.
var examples = map[hql.ParamKind]string{hql.TextParam: "20000101", hql.NumberParam: "1", hql.TimeParam: "2000-01-01"}

// compile has Hive plan each statement of a night over empty stand-ins. Those that make a table are run, as the next need it.
func (c Client) compile(ctx context.Context, night hql.Night, declared map[hql.Table][]hql.Column, progress Progress) error {
	for _, p := range c.Unset(night) {
		c = c.With(p.Name, examples[p.Kind])
	}
	return c.visit(ctx, progress, func(v *visit) error {
		site, err := v.site(night, declared)
		if err != nil {
			return err
		}
		site.Empty = true
		trial, err := night.Trial(site)
		if err != nil {
			return err
		}
		for i, statement := range trial.Statements {
			if statement.Kind == hql.Fills || statement.Kind == hql.Reads {
				trial.Statements[i].Text = "explain " + statement.Text
			}
		}
		_, err = v.run(trial)
		return err
	})
}
