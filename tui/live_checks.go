package tui

import (
	"context"
	"fmt"
	"image"
	"slices"
	"strings"

	tea "github.com/charmbracelet/bubbletea"

	"scd2hive/hql"
	"scd2hive/translate"
	"scd2hive/translate/scd2/mapping"
	"scd2hive/translate/verify"
	"scd2hive/tui/view"
)

// basisOf is what a screen's answer depends on. Ticking a tracked column changes neither of the first two.
func basisOf(load *translate.Load, p page) string {
	if p == previewPage {
		return fmt.Sprint(load.Files)
	}
	d := load.Decisions()
	var keys []string
	if load.Mapping != nil {
		keys = load.Mapping.Named(mapping.BusinessKey)
	}
	return fmt.Sprint(keys, load.Form, load.Chosen, load.HiveTable, load.Options.KeepLatestBy, load.Parameters(), d.Sources, d.Deletes)
}

func (s *session) answer(p page) (answer, bool) {
	if s.load == nil {
		return answer{}, false
	}
	a, ok := s.answers[answerKey{s.load.ID, p}]
	return a, ok && a.basis == basisOf(s.load, p)
}

// check binds a key to a question about the load. An answer that comes while its screen is in sight is shown at once.
func (s *session) check(b binding, p page, what string, get func(context.Context, verify.Client, verify.Progress, []hql.Night, *answer) error) action {
	a := s.asks(b, func() tea.Cmd {
		load, nights := s.load, s.load.Nights()
		if p == keysPage && nights[0].History() == nil {
			s.notice = view.Caution.Of("No key is known, so there is none to check. The dry run on Preview works without one.")
			return nil
		}
		return s.ask(what+" "+load.ID, nights, func(ctx context.Context, client verify.Client, progress verify.Progress) (finishedMsg, error) {
			got := answer{basis: basisOf(load, p)}
			got.failure = get(ctx, client, progress, nights, &got)
			if got.failure != nil && !slices.ContainsFunc(got.runs, func(run *verify.DryRun) bool { return len(run.Guards) > 0 }) {
				return nil, got.failure
			}
			return func() tea.Cmd {
				s.answers[answerKey{load.ID, p}] = got
				if _, holds := s.answer(p); !holds || s.page != p || s.load.ID != load.ID || s.dialog != nil {
					s.notice = view.Good.Format("Hive has answered about %s; see %s.", load.ID, p)
				} else if p != columnsPage {
					s.showAnswer(p)
				}
				return nil
			}, got.failure
		})
	})
	return a.onlyIf(s.asking != nil || s.load != nil && s.load.Status != translate.Manual, "There is no HQL yet to try.")
}

var keyAnswer = bind("v", "answer", "Show Hive's last answer again", "v")

func (s *session) answerAgain(p page) action {
	_, has := s.answer(p)
	return keyAnswer.does(func() { s.showAnswer(p) }).onlyIf(has, "Hive has not been asked about the load as it is now.")
}

func (c *columnsScreen) hiveActions() []action {
	if c.ticked == mapping.BusinessKey {
		return []action{c.check(keyCheckKeys, keysPage, "checking the key of", func(ctx context.Context, client verify.Client, progress verify.Progress, nights []hql.Night, a *answer) (err error) {
			a.keys, err = client.Keys(ctx, nights[0], progress)
			return err
		}), c.answerAgain(keysPage)}
	}
	load := c.load
	return []action{c.check(keyCountRows, columnsPage, "counting the changes of", func(ctx context.Context, client verify.Client, progress verify.Progress, _ []hql.Night, a *answer) (err error) {
		a.changes, err = client.Changes(ctx, load, progress)
		return err
	}).onlyIf(c.asking != nil || !inSteps(load), "The steps form has no comparison for each column. The dry run on Preview counts its changes.")}
}

func (p *previewScreen) dryRun() action {
	return p.check(keyDryRun, previewPage, "trying", func(ctx context.Context, client verify.Client, progress verify.Progress, nights []hql.Night, a *answer) error {
		for _, night := range nights {
			run, err := client.DryRun(ctx, night, progress)
			if a.runs = append(a.runs, run); err != nil {
				return err
			}
		}
		return nil
	})
}

// showCounts adds what Hive has said to the list: the verdict on the key, or the changes of each column and their total.
func (c *columnsScreen) showCounts(rows []view.Row) {
	c.list.Header, c.list.Lead = view.Headings("", "column", "type", "role", "value in a new version"), nil
	if c.ticked == mapping.BusinessKey {
		a, _ := c.answer(keysPage)
		for _, keys := range a.keys {
			c.list.Lead = append(c.list.Lead, keysVerdict(keys))
		}
		return
	}
	a, ok := c.answer(columnsPage)
	if !ok {
		return
	}
	c.list.Header = slices.Insert(c.list.Header, 2, view.Headings("changes")[0])
	for i, column := range c.shown {
		var cell view.Line
		if count, known := a.changes.Of(c.load.Mapping, column.Name); known {
			cell = shareTone(count, a.changes.Matched).Format("%d (%d%%)", count, 100*count/max(a.changes.Matched, 1))
		}
		rows[i] = slices.Insert(rows[i], 2, cell)
	}
	c.list.Lead = view.Text{view.Caution.Of("A comparison is new since Hive counted; H counts again.")}
	if total, known := a.changes.Total(c.load.Mapping); known {
		c.list.Lead = view.Text{shareTone(total, a.changes.Matched).Format("Tonight %d of %d known keys would get a new version.", total, a.changes.Matched)}
	}
}

// shareTone points out a change in most rows, which is seldom a real one.
func shareTone(part, whole int64) view.Tone {
	if 2*part > whole {
		return view.Caution
	}
	return view.Plain
}

func keysVerdict(keys verify.Keys) view.Line {
	if keys.Sound() {
		return view.Good.Of("✓ " + keys.Summary())
	}
	return view.Bad.Of("✗ " + keys.Summary())
}

func keysText(a answer, width int) view.Text {
	var parts []view.Text
	for _, keys := range a.keys {
		rows := []view.Row{view.Headings("", "key", "rows")}
		for _, example := range keys.Examples {
			rows = append(rows, view.Row{view.Space(1), view.Plain.Of(example.Name), view.Number.Format("%d", example.Count)})
		}
		if parts = append(parts, keysVerdict(keys).Wrap(width)); len(rows) > 1 {
			parts = append(parts, view.Table(rows...))
		}
	}
	if len(parts) == 0 {
		return prose(view.Plain, "The table is not in Hive yet, so it has no current rows.", width)
	}
	return view.Paragraphs(parts...)
}

func dryRunText(a answer, width int) view.Text {
	var parts []view.Text
	if a.failure != nil {
		parts = append(parts, prose(view.Bad, fmt.Sprintf("The dry run did not finish: %v", a.failure), width))
	}
	for _, run := range a.runs {
		var stops view.Text
		var passed []string
		for _, verdict := range run.Guards {
			if verdict.Stops {
				stops = append(stops, view.Hanging(view.Bad.Of("✗ "), view.Bad.Format("%s: %s", verdict.Guard, verdict.Message), width)...)
			} else {
				passed = append(passed, string(verdict.Guard))
			}
		}
		if len(stops) > 0 {
			stops = append(stops, prose(view.Muted, "The script would stop and change nothing. What follows is the night without its guards.", width)...)
		}
		if run.FirstLoad {
			stops = append(stops, prose(view.Muted, "The table is not in Hive yet, so this is a first load.", width)...)
		}
		parts = append(parts, stops, view.Hanging(view.Good.Of("✓ "), view.Good.Of(strings.Join(passed, ", ")), width))
		for _, effect := range run.Effects {
			parts = append(parts, prose(view.Strong, effect.Table+": "+effect.Summary(), width), effectRows(effect))
		}
	}
	return view.Paragraphs(parts...)
}

func effectRows(effect verify.Effect) view.Text {
	if len(effect.Rows) == 0 {
		return nil
	}
	const widest = 40
	rows := []view.Row{view.Headings(append([]string{""}, effect.Columns...)...)}
	for _, values := range effect.Rows {
		tone, row := view.Good, view.Row{}
		if values[0] == "before" {
			tone = view.Muted
		}
		for _, value := range values {
			row = append(row, tone.Of(strings.TrimSuffix(value, " 00:00:00")).Shorten(widest))
		}
		rows = append(rows, row)
	}
	return view.Table(rows...)
}

// answerBox is the popup with an answer.
type answerBox struct {
	*session
	text   func(width int) view.Text
	layout *view.Panes
}

func (s *session) showAnswer(p page) {
	a, _ := s.answer(p)
	title, text := "Dry run of "+s.load.ID+"; no table was changed", dryRunText
	if p == keysPage {
		title, text = "The key of "+s.load.ID+" in Hive", keysText
	}
	box := &answerBox{session: s, text: func(width int) view.Text { return text(a, width) }}
	box.layout = view.NewPanes(&view.Pager{Fill: func(width int) view.Page { return view.Page{Title: view.Plain.Of(title), Content: box.text(width)} }})
	s.dialog = box
}

func (b *answerBox) panes() *view.Panes { return b.layout }

func (b *answerBox) actions() []action {
	closing := func() { b.dialog = nil }
	return append([]action{keyCancel.does(closing).called("close"), keyChoose.does(closing).quietly(), keyQuit.does(closing).quietly(),
		keyDown.does(func() { b.layout.Move(view.Down) }).called("more"), keyRight.does(func() { b.layout.Move(view.Right) })}, motions(b.layout.Move)...)
}

func (b *answerBox) draw(area image.Rectangle) view.Text {
	const chrome = 4
	box := centred(area, area.Dx(), len(b.text(area.Dx()-chrome))+2)
	return b.layout.Draw(box, box)
}
