package tui

import (
	"context"
	"fmt"
	"reflect"
	"slices"

	tea "github.com/charmbracelet/bubbletea"

	"scd2hive/translate"
	"scd2hive/translate/hivetables"
	"scd2hive/translate/report"
	"scd2hive/translate/settings"
	"scd2hive/translate/verify"
	"scd2hive/tui/view"
)

func (s *session) readHive() action {
	return s.asks(keyReadHive, s.askDefinitions).onlyIf(s.asking != nil || s.project != nil, "The project is still being read.")
}

// askDefinitions reads the project itself, as a rule may just have renamed its sources.
func (s *session) askDefinitions() tea.Cmd {
	paths, hive, read := s.paths, *s.config.Hive, s.config.Options
	return s.ask("describing the tables", nil, func(ctx context.Context, client verify.Client, progress verify.Progress) (finishedMsg, error) {
		options, err := read(paths)
		if err != nil {
			return s.failure("%v.", err), nil
		}
		outline, err := translate.Open(ctx, options.Outlining(), nil)
		if err != nil {
			return s.failure("%v.", err), nil
		}
		definitions, err := client.Definitions(ctx, outline.HiveTables(), progress)
		if err != nil {
			return nil, err
		}
		now := definitions.Over(options.Hive)
		if err := now.Save(hive.Tables); err != nil {
			return s.failure("The definitions cannot be saved: %v.", err), nil
		}
		return func() tea.Cmd { return s.takeDefinitions(definitions, !reflect.DeepEqual(now, options.Hive)) }, nil
	})
}

// takeDefinitions reads the project again only from under its list, where nobody is in the middle of a load.
func (s *session) takeDefinitions(d *verify.Definitions, changed bool) (cmd tea.Cmd) {
	s.notice = view.Good.Format("Hive has %s, and lacks %s.", report.Count(len(d.Found), "table"), report.Count(len(d.Landings), "source"))
	if changed {
		s.written[s.config.Hive.Tables] = true
		s.notice = view.Join(s.notice, view.Good.Format(" Saved in %s.", s.config.Hive.Tables))
	}
	if len(d.Unread) > 0 {
		s.notice = view.Join(s.notice, view.Caution.Format(" %s cannot be read; %s: %s.", report.Count(len(d.Unread), "table"), hivetables.Key(d.Unread[0].Table), d.Unread[0].Why))
	}
	if s.page != projectPage || s.dialog != nil {
		s.notice = view.Join(s.notice, view.Caution.Of(" Press R to use them."))
		return nil
	}
	if changed {
		cmd = s.read(s.paths)
	}
	s.offerLandings(d.Landings)
	return cmd
}

// offerLandings asks about the first source that has a candidate.
func (s *session) offerLandings(landings []verify.Landing) {
	i := slices.IndexFunc(landings, func(l verify.Landing) bool { return len(l.Candidates) > 0 })
	if i < 0 {
		return
	}
	source := landings[i].Source
	var choices []choice
	for _, candidate := range landings[i].Candidates {
		about := fmt.Sprintf("has %d of %d columns; its rule finds %s", candidate.Shared, len(source.Columns), report.Count(candidate.Covers, "source"))
		choices = append(choices, choice{hivetables.Key(candidate.Table), about, func() tea.Cmd {
			if err := settings.AddSourceRules(s.config.Hive.Config, candidate.Rules); err != nil {
				return s.failure("Nothing was changed: %v.", err)()
			}
			s.written[s.config.Hive.Config] = true
			return tea.Batch(s.read(s.paths), s.askDefinitions())
		}})
	}
	choices = append(choices, choice{"none of these", "", func() tea.Cmd {
		s.offerLandings(landings[i+1:])
		return nil
	}})
	s.dialog = newMenu(s, "Where is "+source.Legacy.String()+"?", fmt.Sprintf("Hive has no table %s. Your choice becomes a rule under sources in %s.",
		hivetables.Key(source.Table), s.config.Hive.Config), 0, choices)
}
