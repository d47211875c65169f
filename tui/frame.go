package tui

import (
	"image"
	"slices"
	"strings"

	"scd2hive/translate"
	"scd2hive/translate/report"
	"scd2hive/tui/view"
)

// The sizes at which layouts change, in cells.
const (
	minWidth, minHeight = 60, 16
	// From wideWidth on, details can stand beside their list.
	wideWidth = 130

	headerHeight, footerHeight = 2, 2
	maxNoticeHeight            = 4
)

func (m *model) View() string { return m.palette.Render(m.frame()) }

func (m *model) frame() view.Text {
	width, height := m.size.X, m.size.Y
	if width == 0 || height == 0 {
		return nil
	}
	if width < minWidth || height < minHeight {
		return view.Plain.Format("The window is %d×%d. Make it at least %d×%d, or press q to quit.", width, height, minWidth, minHeight).
			Wrap(width).Fit(width, height)
	}
	area := m.body()
	body := m.screen().draw(area).Fit(width, area.Dy())
	if box, ok := m.dialog.(popup); ok {
		body = body.Under(box.draw(area))
	}
	status := m.statusLines(width)
	body = body[:len(body)+1-len(status)]
	return slices.Concat(view.Text{m.header(width), view.Join(m.tabs(width)...)}, body, status, view.Text{m.footer(width)}).Fit(width, height)
}

func (m *model) body() image.Rectangle {
	return image.Rect(0, headerHeight, m.size.X, m.size.Y-footerHeight)
}

func (m *model) header(width int) view.Line {
	name := view.Join(view.Badge.Of(" scd2hive "), view.Space(1))
	switch {
	case m.page == pickerPage:
		return view.Join(name, view.Muted.Of("SCD type 2 loads from DataStage and Oracle, to Hive"))
	case m.page.showsLoad():
		standing := view.Separated(view.Space(2), view.Muted.Of(string(m.load.Form)), confirmedMark(m.load), statusMark(m.load.Status))
		if m.othersOutdated || m.busy != nil && m.busy.outdates {
			standing = view.Muted.Of("out of date…")
		}
		return view.Spread(view.Join(name, nameOf(m.load).In(view.Strong)), view.Join(standing, view.Space(1)), width)
	}
	counts := view.Join(m.counts(), view.Space(1))
	paths := view.Strong.Of(strings.Join(m.paths, " ")).Tail(max(width-name.Width()-counts.Width()-2, 1))
	return view.Spread(view.Join(name, paths), counts, width)
}

func (m *model) counts() view.Line {
	var parts []view.Line
	for _, status := range []translate.Status{translate.Manual, translate.Review, translate.Ready} {
		if n := m.loads.byStatus[status]; n > 0 {
			parts = append(parts, statusTones[status].Format("%s %d %s", statusMarks[status], n, status))
		}
	}
	if m.loads.confirmed > 0 {
		parts = append(parts, view.Good.Format("✓ %d confirmed", m.loads.confirmed))
	}
	return view.Separated(view.Space(2), parts...)
}

// tabs has one entry for each screen that a number leads to.
func (m *model) tabs(width int) []view.Line {
	if m.page == pickerPage {
		return nil
	}
	current := m.page
	if current > previewPage {
		current = projectPage
	}
	var full, short []view.Line
	for p := projectPage; p <= previewPage; p++ {
		if p == current {
			tab := view.Heading.Format("[%d %s]", p+1, p)
			full, short = append(full, tab), append(short, tab)
		} else {
			full, short = append(full, view.Muted.Format(" %d %s ", p+1, p)), append(short, view.Muted.Format(" %d ", p+1))
		}
	}
	if view.Join(full...).Width() > width {
		return short
	}
	return full
}

// statusLines are one line, or more for a notice that needs them.
func (m *model) statusLines(width int) view.Text {
	line := m.screen().hint().Shorten(width - 2)
	switch field, typing := m.dialog.(*prompt); {
	case typing:
		return append(view.Hanging(view.Space(1), m.notice, width-1), field.draw(width))
	case m.busy != nil:
		line = m.busy.status
	case m.notice != nil:
		line = m.notice
	case m.asking != nil:
		line = m.asking.status()
	case m.dialog != nil:
		line = nil
	case m.page.showsLoad() && len(m.load.Problems) > 0:
		line = firstProblem(m.load)
	}
	lines := view.Hanging(view.Space(1), line, width-1)
	return lines.Fit(width, min(max(len(lines), 1), maxNoticeHeight))
}

// footer has as many of the keys that work now as fit, and always the way to the rest.
func (m *model) footer(width int) view.Line {
	gap := view.Space(2)
	entry := func(b binding) view.Line {
		return view.Join(view.Accent.Of(b.Help().Key), view.Muted.Of(" "+b.Help().Desc))
	}
	var line, always view.Line
	if m.dialog == nil {
		always = view.Join(entry(keyHelp), gap, entry(keyQuit), view.Space(1))
	}
	var offered []string
	for _, a := range m.activeActions() {
		if a.minor || a.unable != "" || slices.Contains(offered, a.Help().Key) {
			continue
		}
		longer := view.Separated(gap, line, entry(a.binding))
		if 1+longer.Width()+gap.Width()+always.Width() > width {
			break
		}
		line, offered = longer, append(offered, a.Help().Key)
	}
	return view.Spread(view.Join(view.Space(1), line), always, width)
}

// listAndDetail puts a detail pane below the rows that its list can have, where both get the whole width. Only a long
// list in a wide window has it beside.
func listAndDetail(area image.Rectangle, rows int) (list, detail image.Rectangle) {
	const chrome, fewestRows, leastDetail = 3, 3, 7
	wanted, most := max(rows, fewestRows)+chrome, area.Dy()-max(area.Dy()/3, leastDetail)
	if wanted > most && area.Dx() >= wideWidth {
		return view.SplitLeft(area, area.Dx()*11/20)
	}
	return view.SplitTop(area, min(wanted, most))
}

var (
	statusMarks = [...]string{translate.Ready: "●", translate.Review: "▲", translate.Manual: "✗"}
	statusTones = [...]view.Tone{translate.Ready: view.Good, translate.Review: view.Caution, translate.Manual: view.Bad}
)

func statusMark(status translate.Status) view.Line {
	return statusTones[status].Format("%s %s", statusMarks[status], status)
}

func confirmedMark(load *translate.Load) view.Line {
	if load.Confirmed {
		return view.Good.Of("✓ confirmed")
	}
	return nil
}

// names lists the first few of many, and says how many more there are.
func names(all []string) string {
	const shown = 12
	if len(all) <= shown {
		return strings.Join(all, ", ")
	}
	return strings.Join(all[:shown], ", ") + " and " + report.Count(len(all)-shown, "other")
}

// prose wraps a paragraph. No text gives no lines.
func prose(tone view.Tone, text string, width int) view.Text {
	return view.Hanging(nil, tone.Of(text), width)
}
