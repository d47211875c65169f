package tui

import (
	"context"
	"image"
	"slices"

	"github.com/charmbracelet/bubbles/key"
	tea "github.com/charmbracelet/bubbletea"

	"scd2hive/tui/view"
)

// page names a screen. Up to previewPage they are in the order in which Enter leads through them.
type page uint8

const (
	projectPage page = iota
	mappingPage
	keysPage
	columnsPage
	historyPage
	findingsPage
	previewPage
	jobsPage
	questionsPage
	pointsPage
	pickerPage
	pageCount
)

func (p page) String() string {
	return [...]string{"Project", "Mapping", "Keys", "Columns", "History", "Findings", "Preview", "Other jobs", "Questions", "Each finding", "Files"}[p]
}

func (p page) showsLoad() bool { return p >= mappingPage && p <= previewPage }

// screen is a child of the root model.
type screen interface {
	// refresh is called when the screen comes into sight, and whenever the session's loads change while it is.
	refresh()
	actions() []action
	panes() *view.Panes
	draw(area image.Rectangle) view.Text
	// hint says what to do here.
	hint() view.Line
}

// narrowable is a screen with a filter or a search, which Esc clears before it goes back.
type narrowable interface{ clear() bool }

// model is the root.
type model struct {
	*session
	palette *view.Palette
	size    image.Point
	screens [pageCount]screen
	// shown is what the screen in sight was last refreshed for.
	shown struct {
		page     page
		revision int
	}
	// typedAhead are the keys that came while the session was busy.
	typedAhead []tea.KeyMsg
	leaving    bool
}

func newModel(ctx context.Context, config Config, palette *view.Palette) *model {
	m := &model{session: newSession(ctx, config), palette: palette}
	m.screens[projectPage] = newProjectScreen(m.session)
	m.screens[jobsPage] = newJobsScreen(m.session)
	m.screens[questionsPage] = newQuestionsScreen(m.session)
	m.screens[pickerPage] = newPickerScreen(m.session)
	m.resetLoadScreens()
	m.shown.revision = -1
	return m
}

// resetLoadScreens drops the cursors and filters of the load before.
func (m *model) resetLoadScreens() {
	m.screens[mappingPage] = newMappingScreen(m.session)
	m.screens[keysPage] = newKeysScreen(m.session)
	m.screens[columnsPage] = newColumnsScreen(m.session)
	m.screens[historyPage] = newHistoryScreen(m.session)
	m.screens[findingsPage] = newFindingsScreen(m.session)
	m.screens[previewPage] = newPreviewScreen(m.session)
}

func (m *model) screen() screen { return m.screens[m.page] }

func (m *model) Init() tea.Cmd {
	defer m.refresh()
	if len(m.config.Paths) == 0 {
		m.page = pickerPage
		return nil
	}
	return m.read(m.config.Paths)
}

func (m *model) Update(msg tea.Msg) (tea.Model, tea.Cmd) {
	var cmd tea.Cmd
	switch msg := msg.(type) {
	case tea.WindowSizeMsg:
		m.size = image.Pt(msg.Width, msg.Height)
	case tea.ResumeMsg:
		cmd = tea.EnableMouseCellMotion
	case tea.MouseMsg:
		m.point(msg)
	case tea.KeyMsg:
		cmd = m.receive(msg)
	case readingMsg:
		cmd = m.takeReading(msg)
	case inquiryMsg:
		cmd = m.takeInquiry(msg)
	case finishedMsg:
		m.busy = nil
		cmd = msg()
	}
	m.refresh()
	return m, tea.Batch(cmd, m.catchUp())
}

func (m *model) refresh() {
	if m.shown.page == m.page && m.shown.revision == m.revision {
		if list, ok := m.screen().(*projectScreen); ok {
			list.follow()
		}
		return
	}
	if m.page.showsLoad() && !m.shown.page.showsLoad() {
		m.resetLoadScreens()
	}
	if m.page == pointsPage && m.shown.page != pointsPage {
		m.screens[pointsPage] = newPointsScreen(m.session)
	}
	m.shown.page, m.shown.revision = m.page, m.revision
	if m.screen().refresh(); m.shown.page != m.page {
		m.refresh()
	}
}

// receive queues a key. Only those that interrupt act at once.
func (m *model) receive(pressed tea.KeyMsg) tea.Cmd {
	switch {
	case key.Matches(pressed, keyAbort.Binding) && m.leaving:
		return tea.Quit
	case key.Matches(pressed, keyAbort.Binding):
		m.leaving, m.stopAsked = true, true
	case key.Matches(pressed, keySuspend.Binding):
		return tea.Suspend
	case key.Matches(pressed, keyCancel.Binding) && m.busy != nil && m.busy.canStop:
		m.stopAsked = true
	case pressed.Type == tea.KeyRunes && !pressed.Paste:
		// Letters that are typed quickly arrive as one message.
		for _, r := range pressed.Runes {
			m.typedAhead = append(m.typedAhead, tea.KeyMsg{Type: tea.KeyRunes, Runes: []rune{r}, Alt: pressed.Alt})
		}
	default:
		m.typedAhead = append(m.typedAhead, pressed)
	}
	return nil
}

// catchUp handles keys until one makes the session busy, so that each acts on the result of those before it.
func (m *model) catchUp() tea.Cmd {
	if m.busy == nil && !m.leaving && m.project != nil && len(m.unapplied) > 0 {
		return m.applyDecisions(saving, nothing) // which were made while it was read
	}
	var cmds []tea.Cmd
	for m.busy == nil && !m.leaving && len(m.typedAhead) > 0 {
		cmds, m.typedAhead = append(cmds, m.press(m.typedAhead[0])), m.typedAhead[1:]
		m.refresh()
	}
	if m.leaving && m.busy == nil {
		return tea.Quit
	}
	return tea.Batch(cmds...)
}

func (m *model) press(pressed tea.KeyMsg) tea.Cmd {
	m.notice, m.touched = nil, true
	a, found := find(m.activeActions(), pressed)
	switch field, typing := m.dialog.(*prompt); {
	case found && a.unable != "":
		m.notice = view.Caution.Of(a.unable)
	case found && key.Matches(pressed, keyScreen.Binding):
		m.jump(page(slices.Index(keyScreen.Keys(), pressed.String())))
	case found:
		return a.do()
	case typing && field.follow != nil && (pressed.Type == tea.KeyUp || pressed.Type == tea.KeyDown):
		// The arrows pick among the matches without leaving a filter.
		move, _ := find(m.movingActions(), pressed)
		return move.do()
	case typing:
		field.edit(pressed)
	}
	return nil
}

func (m *model) activeActions() []action {
	if m.dialog != nil {
		return m.dialog.actions()
	}
	return slices.Concat(m.screen().actions(), m.commonActions(), m.movingActions())
}

func (m *model) movingActions() []action {
	panes := m.screen().panes()
	const single = "This screen has one pane."
	return append(motions(panes.Move),
		keyNextPane.does(func() { panes.Cycle(1) }).onlyIf(panes.Count() > 1, single),
		keyPrevPane.does(func() { panes.Cycle(-1) }).onlyIf(panes.Count() > 1, single).quietly(),
		keyWrap.does(panes.ToggleWrap).quietly(),
		keyZoom.does(panes.ToggleZoom).onlyIf(panes.Count() > 1, single),
	)
}

func (m *model) commonActions() []action {
	const noProject = "Choose a file or a folder first."
	hasProject := m.page != pickerPage
	log := m.undoable()
	undo := keyUndo.starts(m.undo).onlyIf(len(log.past) > 0, "There is nothing to undo for this load.")
	redo := keyRedo.starts(m.redo).onlyIf(len(log.future) > 0, "There is nothing to redo for this load.")
	if m.page == questionsPage || m.page == pointsPage {
		undo = keyUndo.starts(m.undoReply).onlyIf(len(m.given) > 0, "There is no answer to undo.")
		redo = keyRedo.starts(m.redoReply).onlyIf(len(m.undone) > 0, "There is no answer to redo.")
	}
	back := keyBack.does(m.back)
	back.minor = !m.page.showsLoad() && m.page != pointsPage
	return append([]action{
		undo, redo, back,
		action{binding: keyScreen}.onlyIf(hasProject, noProject).quietly(),
		keyReload.starts(func() tea.Cmd { return m.read(m.paths) }).onlyIf(hasProject, noProject).quietly(),
		keyHelp.does(func() { m.dialog = newHelp(m.session, m.helpSections()) }).quietly(),
		keyQuit.does(func() { m.leaving = true }).quietly(),
	}, m.editorActions()...)
}

func (m *model) jump(to page) {
	if to.showsLoad() && m.load == nil {
		m.notice = view.Caution.Of("There is no load to show.")
		return
	}
	m.page = to
}

func (m *model) back() {
	if panes := m.screen().panes(); panes.Zoomed() {
		panes.ToggleZoom()
		return
	}
	if narrowed, ok := m.screen().(narrowable); ok && narrowed.clear() {
		return
	}
	switch {
	case m.page.showsLoad():
		m.turn(m.page - 1)
	case m.page == pointsPage:
		m.page = questionsPage
	case m.page == jobsPage, m.page == questionsPage:
		m.page = projectPage
	case m.page == projectPage && len(m.config.Paths) == 0:
		m.stopReading()
		m.page, m.load = pickerPage, nil
	}
}

var wheelMotions = map[tea.MouseButton]view.Motion{
	tea.MouseButtonWheelUp: view.Up, tea.MouseButtonWheelDown: view.Down,
	tea.MouseButtonWheelLeft: view.Left, tea.MouseButtonWheelRight: view.Right,
}

func (m *model) point(event tea.MouseMsg) {
	if m.busy != nil || event.Action != tea.MouseActionPress {
		return
	}
	panes, at := m.screen().panes(), image.Pt(event.X, event.Y)
	if box, ok := m.dialog.(popup); ok {
		panes = box.panes()
	}
	if motion, ok := wheelMotions[event.Button]; ok {
		panes.Wheel(at, motion)
	} else if event.Button == tea.MouseButtonLeft && at.Y == headerHeight-1 && m.dialog == nil {
		m.clickTab(at.X)
	} else if event.Button == tea.MouseButtonLeft {
		panes.Click(at)
	}
}

func (m *model) clickTab(x int) {
	for p, tab := range m.tabs(m.size.X) {
		if x -= tab.Width(); x < 0 {
			m.notice = nil
			m.jump(page(p))
			return
		}
	}
}
