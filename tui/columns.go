package tui

import (
	"cmp"
	"fmt"
	"image"
	"slices"
	"strings"

	tea "github.com/charmbracelet/bubbletea"

	"scd2hive/translate"
	"scd2hive/translate/report"
	"scd2hive/translate/scd2/mapping"
	"scd2hive/translate/settings"
	"scd2hive/tui/view"
)

// columnsScreen lists the target's columns with a tick on those that have one role. Keys and Columns are two of it.
type columnsScreen struct {
	*session
	filter
	ticked         mapping.Role
	role           settings.Role
	name, question string

	shown []mapping.Column
	// tests holds the comparison that each tracked column is part of.
	tests  map[string]mapping.Comparison
	list   view.List
	layout *view.Panes
	placed bool
	// detailRoom is how many lines of a statement the detail pane can show whole.
	detailRoom int
}

func newKeysScreen(s *session) *columnsScreen {
	return (&columnsScreen{
		session: s, ticked: mapping.BusinessKey, role: settings.Key, name: "Business key",
		question: "The ticked columns together identify one thing, whose history is kept.",
	}).built()
}

func newColumnsScreen(s *session) *columnsScreen {
	return (&columnsScreen{
		session: s, ticked: mapping.Tracked, role: settings.Tracked, name: "Tracked columns",
		question: "A change in a ticked column closes the current row and opens a version.",
	}).built()
}

func (c *columnsScreen) built() *columnsScreen {
	c.layout, c.apply = view.NewPanes(&c.list, &view.Pager{Fill: c.detail}), c.refilter
	return c
}

func (c *columnsScreen) refresh() {
	m := c.load.Mapping
	c.list.Title, c.list.Empty = c.title(c.name), noMatch
	if c.shown = nil; !hasColumns(c.load) {
		c.list.Empty = "The load's source was not found, so there are no columns to choose from. Findings says why."
		if inSteps(c.load) {
			c.list.Empty = whyReadOnly(c.load)
		}
		c.list.Show(nil)
		return
	}
	c.tests = map[string]mapping.Comparison{}
	for _, comparison := range m.Comparisons {
		for _, name := range comparison.Columns {
			c.tests[name] = comparison
		}
	}
	var rows []view.Row
	for _, column := range m.Columns {
		row := c.row(column)
		if c.passes(strings.ToLower(view.Separated(view.Space(1), row[1:4]...).String())) {
			c.shown, rows = append(c.shown, column), append(rows, row)
		}
	}
	c.list.Title = c.title(fmt.Sprintf("%s: %d ticked", c.name, len(m.Named(c.ticked))))
	if inSteps(c.load) && len(m.Named(c.ticked)) == 0 {
		c.list.Title = c.title(c.name + ": not known, and not needed")
	}
	c.showCounts(rows)
	c.list.Show(rows)
	c.placeCursor()
}

func hasColumns(load *translate.Load) bool {
	return hasSource(load) || inSteps(load) && load.Mapping != nil && len(load.Mapping.Columns) > 0
}

// refilter keeps the cursor on its column if that is still shown.
func (c *columnsScreen) refilter() {
	column, _ := c.current()
	c.wanted = column.Name
	c.refresh()
}

// placeCursor starts on the column that a finding is about, or else on the first ticked one.
func (c *columnsScreen) placeCursor() {
	if c.wanted != "" {
		c.list.Select(slices.IndexFunc(c.shown, func(column mapping.Column) bool { return column.Name == c.wanted }))
	} else if !c.placed {
		c.list.Select(slices.IndexFunc(c.shown, func(column mapping.Column) bool { return column.Role == c.ticked }))
	}
	c.wanted, c.placed = "", true
}

var roleTones = map[mapping.Role]view.Tone{
	mapping.BusinessKey: view.Accent, mapping.Tracked: view.Good, mapping.Overwritten: view.Keyword, mapping.Carried: view.Plain,
}

func (c *columnsScreen) row(column mapping.Column) view.Row {
	tick, name, role := view.Muted.Of(" · "), view.Muted.Of(column.Name), view.Muted.Of(c.load.RoleOf(column))
	if tone, isData := roleTones[column.Role]; isData {
		name, role = name.In(view.Plain), role.In(tone)
	}
	if column.Role == c.ticked {
		tick = view.Good.Of("[x]")
	} else if c.whyFixed(column) == "" {
		tick = view.Muted.Of("[ ]")
	}
	if inSteps(c.load) {
		return view.Row{tick, name, view.Muted.Of(column.Type.String()), role, nil}
	}
	if suggested := c.load.Suggested.Column(column.Name); suggested != nil && suggested.Role != column.Role {
		role = view.Join(role, view.Caution.Of("*"))
	}
	if column.Role == mapping.Tracked && c.tests[column.Name].NullBlind {
		role = view.Join(role, view.Caution.Of(" NULL-blind"))
	}
	return view.Row{tick, name, view.Muted.Of(column.Type.String()), role, view.Muted.Of(c.value(column))}
}

func (c *columnsScreen) value(column mapping.Column) string {
	m := c.load.Mapping
	if value := cmp.Or(mapping.Value(m.NewVersion, column.Name), mapping.Value(m.NewKey, column.Name)); value != nil {
		return translate.Spell(value)
	}
	return ""
}

// whyFixed says why a column cannot be ticked here.
func (c *columnsScreen) whyFixed(column mapping.Column) string {
	if inSteps(c.load) {
		return whyReadOnly(c.load)
	}
	if _, isData := roleTones[column.Role]; !isData {
		return fmt.Sprintf("%s is the %s, and a column has one role. Press r to give it another.", column.Name, column.Role)
	}
	if column.Role == mapping.BusinessKey && c.ticked != mapping.BusinessKey {
		return fmt.Sprintf("%s is a key, so it cannot be tracked too: it never changes within a history. Untick it on Keys first.", column.Name)
	}
	return ""
}

func (c *columnsScreen) current() (mapping.Column, bool) {
	if i, ok := c.list.Cursor(); ok {
		return c.shown[i], true
	}
	return mapping.Column{}, false
}

func (c *columnsScreen) detail(width int) view.Page {
	column, ok := c.current()
	if !ok {
		return view.Page{}
	}
	facts := []view.Fact{{Label: "why", Value: view.Plain.Of(column.Why)}}
	if inSteps(c.load) {
		text := append(prose(view.Plain, cmp.Or(column.Why, "It gets what the job's statements give it; Mapping shows them."), width), c.mentions(column.Name, column.Place, width, c.detailRoom)...)
		return view.Page{Title: view.Plain.Of(column.Name), Subject: column.Name, Content: text}
	}
	if suggested := c.load.Suggested.Column(column.Name); suggested != nil && suggested.Why != column.Why {
		facts = append(facts, view.Fact{Label: "the job", Value: view.Plain.Of(suggested.Why)})
	}
	facts = append(facts, view.Fact{Label: "where", Value: view.Plain.Of(shortPlace(column.Place))})
	if column.Role == mapping.Tracked && c.tests[column.Name].NullBlind {
		facts = append(facts, view.Fact{Label: "beware", Value: view.Caution.Of("a change to or from NULL opens no version; n mends that")})
	} else if c.wasNullBlind(column.Name) && column.Role == mapping.Tracked {
		facts = append(facts, view.Fact{Label: "chosen", Value: view.Good.Of("NULL-safe, unlike the job")})
	}
	for _, problem := range c.load.Problems {
		if problem.Column == column.Name {
			facts = append(facts, view.Fact{Label: "problem", Value: view.Bad.Of(problem.Message)})
		}
	}
	text := view.Paragraphs(
		append(view.Facts(width, facts...), c.mentions(column.Name, column.Place, width, c.detailRoom)...),
		view.Facts(width,
			view.Fact{Label: "value", Value: view.Plain.Of(c.value(column))},
			view.Fact{Label: "hash of", Value: view.Plain.Of(names(column.Hashed))},
			view.Fact{Label: "role", Value: view.Plain.Of(roleMeanings[settings.RoleOf(c.load.Mapping, column)])},
		),
	)
	return view.Page{Title: view.Join(view.Plain.Of(column.Name), view.Muted.Of(": "+column.Role.String())), Subject: column.Name, Content: text}
}

func (c *columnsScreen) actions() []action {
	column, hasRow := c.current()
	fixed, able := c.whyFixed(column), !inSteps(c.load)
	actions := []action{
		c.nextPage(),
		keyTick.starts(func() tea.Cmd { return c.toggle([]mapping.Column{column}) }).onlyIf(hasRow, c.list.Empty).onlyIf(fixed == "", fixed),
	}
	actions = append(actions, c.hiveActions()...)
	if c.ticked == mapping.Tracked {
		actions = append(actions,
			keyNullSafe.starts(func() tea.Cmd { return c.toggleNullSafe(column.Name) }).onlyIf(able, fixed).onlyIf(hasRow, c.list.Empty).
				onlyIf(column.Role == mapping.Tracked, column.Name+" is not tracked, so it is not compared.").
				onlyIf(hasRow && c.wasNullBlind(column.Name), "The comparison of "+column.Name+" is not blind to NULL."),
			c.allNullSafe().quietly(),
		)
	}
	return append(actions,
		keyRole.does(func() { c.chooseRole(column) }).onlyIf(able, fixed).onlyIf(hasRow, c.list.Empty),
		c.action(c.session),
		keyTickAll.starts(c.toggleShown).onlyIf(able, fixed).onlyIf(hasRow, c.list.Empty),
		c.otherForm(),
	)
}

func (c *columnsScreen) toggleShown() tea.Cmd {
	free := slices.DeleteFunc(slices.Clone(c.shown), func(column mapping.Column) bool { return c.whyFixed(column) != "" })
	if len(free) == 0 {
		c.notice = view.Caution.Of("None of these columns can be ticked.")
		return nil
	}
	return c.toggle(free)
}

// toggle ticks the columns or, if all are ticked, unticks them.
func (c *columnsScreen) toggle(columns []mapping.Column) tea.Cmd {
	var all, unticked []string
	for _, column := range columns {
		if all = append(all, column.Name); column.Role != c.ticked {
			unticked = append(unticked, column.Name)
		}
	}
	if len(unticked) > 0 {
		return c.assign(c.role, unticked...)
	}
	// A former key is tracked, so that no change in it is lost.
	fallback := map[settings.Role]settings.Role{settings.Key: settings.Tracked, settings.Tracked: settings.Carried}[c.role]
	d, role := c.load.WithRole(fallback, all...), fallback
	for _, name := range all {
		suggested := c.load.Suggested.Column(name)
		if suggested.Role != c.ticked && suggested.Role != mapping.BusinessKey {
			delete(d.Roles, name)
			role = settings.RoleOf(c.load.Suggested, *suggested)
		}
	}
	if len(all) > 1 {
		return c.decide(d, report.Count(len(all), "column")+" are unticked")
	}
	return c.decide(d, roleChange(role, all))
}

func (c *columnsScreen) assign(role settings.Role, columns ...string) tea.Cmd {
	return c.decide(c.load.WithRole(role, columns...), roleChange(role, columns))
}

func roleChange(role settings.Role, columns []string) string {
	if len(columns) > 1 {
		return fmt.Sprintf("%s are now %s", report.Count(len(columns), "column"), spoken(role))
	}
	return strings.TrimSuffix(fmt.Sprintf("%s is now %s: %s", columns[0], spoken(cmp.Or(role, "as suggested")), roleMeanings[role]), ": ")
}

// spoken is a word of the decisions file as the screens show it.
func spoken[T ~string](word T) string { return strings.ReplaceAll(string(word), "_", " ") }

var roleMeanings = map[settings.Role]string{
	settings.Key:            "identifies the thing whose history is kept",
	settings.Tracked:        "a change opens a version",
	settings.Overwritten:    "changed in place, with no history (type 1)",
	settings.Carried:        "set when a version opens, and opens none",
	settings.SurrogateKey:   "the next number, for each new row",
	settings.ValidFrom:      "when the version begins",
	settings.ValidTo:        "when the version ends",
	settings.CurrentFlag:    "marks the current row",
	settings.VersionCounter: "counts a key's versions from 1",
	settings.DeletedMark:    "tells a tombstone from a living version",
	settings.LoadedAt:       "stamped when the row is inserted",
	settings.ChangedAt:      "stamped when the row is inserted or closed",
}

func (c *columnsScreen) chooseRole(column mapping.Column) {
	var choices []choice
	suggested := c.load.Suggested.Column(column.Name)
	for _, role := range settings.Roles() {
		about := roleMeanings[role]
		if role == settings.RoleOf(c.load.Suggested, *suggested) {
			about += " (suggested)"
		}
		choices = append(choices, choice{spoken(role), about, func() tea.Cmd { return c.assign(role, column.Name) }})
	}
	current := slices.Index(settings.Roles(), settings.RoleOf(c.load.Mapping, column))
	c.dialog = newMenu(c.session, "Role of "+column.Name, "", current, choices)
}

func (c *columnsScreen) panes() *view.Panes { return c.layout }

func (c *columnsScreen) draw(area image.Rectangle) view.Text {
	rows := 0
	if hasColumns(c.load) {
		rows = len(c.load.Mapping.Columns) + len(c.list.Lead)
	}
	const otherDetails = 8
	list, detail := listAndDetail(area, rows)
	c.detailRoom = detail.Dy() - otherDetails
	return c.layout.Draw(area, list, detail)
}

func (c *columnsScreen) hint() view.Line {
	if inSteps(c.load) {
		return view.Muted.Of(whyReadOnly(c.load))
	}
	return view.Muted.Of(c.question)
}
