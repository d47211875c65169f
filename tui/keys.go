package tui

import (
	"slices"

	"github.com/charmbracelet/bubbles/key"
	tea "github.com/charmbracelet/bubbletea"

	"scd2hive/tui/view"
)

// binding is a key with a word for the footer and a sentence for the help.
type binding struct {
	key.Binding
	about string
}

func bind(label, word, about string, keys ...string) binding {
	return binding{key.NewBinding(key.WithKeys(keys...), key.WithHelp(label, word)), about}
}

var (
	keyUp       = bind("↑ k", "up", "Up one row", "up", "k")
	keyDown     = bind("↓ j", "down", "Down one row", "down", "j")
	keyPageUp   = bind("pgup ctrl+u", "page up", "Up one page", "pgup", "ctrl+u")
	keyPageDown = bind("pgdn ctrl+d", "page down", "Down one page", "pgdown", "ctrl+d")
	keyTop      = bind("home g", "top", "To the top", "home", "g")
	keyBottom   = bind("end G", "bottom", "To the bottom", "end", "G")
	keyLeft     = bind("← h", "left", "Scroll wide text to the left", "left", "h")
	keyRight    = bind("→ l", "right", "Scroll wide text to the right", "right", "l")
	keyNextPane = bind("tab", "pane", "Focus the next pane", "tab")
	keyPrevPane = bind("shift+tab", "pane before", "Focus the pane before", "shift+tab")
	keyWrap     = bind("W", "wrap", "Show very long lines whole, or cut them short again", "W")
	keyZoom     = bind("z", "zoom", "Give the focused pane the whole window, or take it back", "z")

	keyScreen     = bind("1-7", "screen", "Go to a screen by its number", "1", "2", "3", "4", "5", "6", "7")
	keyBack       = bind("esc", "back", "Clear the filter or search, or go back one screen", "esc")
	keyUndo       = bind("u", "undo", "Undo this load's last decision; on Questions, the last answer", "u")
	keyRedo       = bind("ctrl+r", "redo", "Make an undone decision again", "ctrl+r")
	keyReload     = bind("R", "reload", "Read the jobs, the configuration and the decisions again", "R")
	keyEditSource = bind("e", "source", "Open the job in $EDITOR", "e")
	keyEditHQL    = bind("E", "HQL", "Open the HQL in $EDITOR, after writing it if need be", "E")
	keyHelp       = bind("?", "help", "Show the keys", "?")
	keySuspend    = bind("ctrl+z", "suspend", "Suspend", "ctrl+z")
	keyQuit       = bind("q", "quit", "Quit; every decision is already saved", "q")
	keyAbort      = bind("ctrl+c", "quit", "Quit, also from a text field", "ctrl+c")

	keyPick       = bind("enter", "open", "Go into the folder, or read the file", "enter")
	keyPickFolder = bind("space", "read", "Read the file, or the folder with all that is in it", " ")
	keyParent     = bind("backspace", "up", "Go to the folder above", "backspace")

	keyOpen        = bind("enter", "open", "Open the load", "enter")
	keyFilter      = bind("/", "filter", "Show only the rows that have every word you type", "/")
	keyUnconfirmed = bind("n", "next", "Jump to the next load that is not confirmed", "n")
	keyWriteReady  = bind("w", "write ready", "Write the files of all that is ready, or of what is ticked and ready", "w")
	keyOtherJobs   = bind("o", "other jobs", "Switch between the loads and all that is not translated", "o")
	keyQuestions   = bind("a", "answer", "Switch between the loads and the open questions", "a")
	keyTickLoad    = bind("space", "tick", "Tick or untick the load", " ")
	keyTickLoads   = bind("A", "tick all", "Tick or untick all the loads that the filter shows", "A")
	keyConfirm     = bind("C", "confirm", "Confirm and write the ticked loads that are ready", "C")
	keySort        = bind("s", "sort", "Sort by attention, name, open findings or form", "s")

	keyReply        = bind("enter", "answer", "Choose an answer, or accept the findings", "enter")
	keyEach         = bind("space", "each finding", "List the question's findings, each with its evidence", " ")
	keyTakeBack     = bind("d", "take back", "Take the answer out of the configuration", "d")
	keyAnswerTicked = bind("enter", "answer", "Answer for the ticked findings", "enter")
	keyTickPoint    = bind("space", "tick", "Tick or untick the finding", " ")
	keyTickPoints   = bind("a", "tick all", "Tick or untick them all", "a")
	keyOpenFinding  = bind("o", "open load", "Go to the findings of its load", "o")

	keyNext   = bind("enter", "next", "Keep what is shown, and go to the next screen", "enter")
	keyByHand = bind("m", "map by hand", "Build a load that was not recognised from roles that you assign", "m")
	keyForm   = bind("f", "as the job", "Switch between the template and the job's own statements", "f")
	keyJobSet = bind("J", "jobs", "Choose another set of jobs that does this load", "J")

	keyTick        = bind("space", "tick", "Tick or untick the column", " ")
	keyTickAll     = bind("a", "tick all", "Tick or untick all the columns that the filter shows", "a")
	keyRole        = bind("r", "role", "Choose any role for the column", "r")
	keyNullSafe    = bind("n", "NULL-safe", "Make the column's comparison see NULL, or put it back", "n")
	keyAllNullSafe = bind("N", "all NULL-safe", "Make every comparison of the load see NULL, or put them back", "N")

	keyChange  = bind("space", "change", "Change the setting", " ")
	keyDefault = bind("d", "default", "Put the setting back to the suggestion", "d")

	keyAccept           = bind("a", "accept", "Accept the finding, or withdraw that", "a")
	keyAcceptEverywhere = bind("A", "accept in all", "Accept the finding in every load that has the very same one", "A")
	keySettle           = bind("s", "settle", "Answer the finding's question, or go to the screen that settles it", "s")

	keyWrite     = bind("enter", "write", "Write the files, and confirm the load if it is ready", "enter")
	keyNextFile  = bind("tab", "file", "Show the next file", "tab")
	keyPrevFile  = bind("shift+tab", "file before", "Show the file before", "shift+tab")
	keyDiff      = bind("d", "diff", "Show how the file differs from the one on disk", "d")
	keySearch    = bind("/", "search", "Search the file", "/")
	keyNextMatch = bind("n", "next match", "Go to the next match", "n")
	keyPrevMatch = bind("N", "match before", "Go to the match before", "N")
	keyNextPart  = bind("]", "next part", "Go to the next statement or CTE", "]")
	keyPrevPart  = bind("[", "part before", "Go to the statement or CTE before", "[")

	keyChoose = bind("enter", "choose", "Take the choice or the text", "enter")
	keyCancel = bind("esc", "cancel", "Close it and change nothing", "esc")
)

// action is what a binding does on a screen. Keys are dispatched, and the footer, the help and the key reference
// are written, from the same actions.
type action struct {
	binding
	do func() tea.Cmd
	// unable says why the key does nothing now.
	unable string
	// minor keeps the key out of the footer.
	minor bool
}

// starts binds a key to something that goes on in the background.
func (b binding) starts(do func() tea.Cmd) action { return action{binding: b, do: do} }

func (b binding) does(do func()) action {
	return b.starts(func() tea.Cmd { do(); return nil })
}

func (a action) onlyIf(able bool, otherwise string) action {
	if !able && a.unable == "" {
		a.unable = otherwise
	}
	return a
}

func (a action) quietly() action {
	a.minor = true
	return a
}

func (a action) called(word string) action {
	a.SetHelp(a.Help().Key, word)
	return a
}

func find(actions []action, pressed tea.KeyMsg) (action, bool) {
	if i := slices.IndexFunc(actions, func(a action) bool { return key.Matches(pressed, a.Binding) }); i >= 0 {
		return actions[i], true
	}
	return action{}, false
}

func motions(move func(view.Motion)) []action {
	var actions []action
	for motion, b := range [...]binding{
		view.Up: keyUp, view.Down: keyDown, view.PageUp: keyPageUp, view.PageDown: keyPageDown,
		view.Top: keyTop, view.Bottom: keyBottom, view.Left: keyLeft, view.Right: keyRight,
	} {
		actions = append(actions, b.does(func() { move(view.Motion(motion)) }).quietly())
	}
	return actions
}
