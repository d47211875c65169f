package tui

import (
	"cmp"
	"slices"
	"strings"

	tea "github.com/charmbracelet/bubbletea"

	"scd2hive/translate"
	"scd2hive/translate/report"
	"scd2hive/tui/view"
)

// order is a way to sort the list of loads.
type order struct {
	name    string
	compare func(a, b *translate.Load) int
}

var orders = []order{
	{"attention", func(a, b *translate.Load) int { return cmp.Or(group(a)-group(b), urgency(b)-urgency(a)) }},
	{"name", func(_, _ *translate.Load) int { return 0 }},
	{"open findings", func(a, b *translate.Load) int { return countHolds(b) - countHolds(a) }},
	{"form", func(a, b *translate.Load) int {
		return cmp.Or(group(a)-group(b), strings.Compare(string(b.Form), string(a.Form)))
	}},
}

func (p *projectScreen) sortNext() {
	p.loads.order, p.resting = (p.loads.order+1)%len(orders), nil
	p.loads.put(nil)
	p.refresh()
}

func (p *projectScreen) tick() {
	if p.loads.ticked[p.load.ID] {
		delete(p.loads.ticked, p.load.ID)
	} else {
		p.loads.ticked[p.load.ID] = true
	}
	p.resting = nil
	p.refresh()
	p.list.Move(view.Down)
}

func (p *projectScreen) tickShown() {
	all := !slices.ContainsFunc(p.shown, func(e *entry) bool { return !p.loads.ticked[e.ID] })
	for _, e := range p.shown {
		if p.loads.ticked[e.ID] = true; all {
			delete(p.loads.ticked, e.ID)
		}
	}
	p.refresh()
}

// clear drops the filter, or else the ticks.
func (p *projectScreen) clear() bool {
	if p.filter.clear() {
		return true
	}
	had := len(p.loads.ticked) > 0
	clear(p.loads.ticked)
	p.refresh()
	return had
}

// readyToWrite returns the ticked loads that are ready, or with no ticks all that are, and counts the rest.
func (p *projectScreen) readyToWrite() (ready []*translate.Load, others int) {
	for _, e := range p.loads.ordered {
		switch {
		case len(p.loads.ticked) > 0 && !p.loads.ticked[e.ID]:
		case e.Status == translate.Ready:
			ready = append(ready, e.Load)
		default:
			others++
		}
	}
	return ready, others
}

func (p *projectScreen) writeReady() tea.Cmd {
	ready, others := p.readyToWrite()
	return p.write(ready, func() tea.Cmd {
		if others > 0 {
			p.notice = view.Join(p.notice, view.Muted.Format(" Left out: %s not ready.", report.Count(others, "load")))
		}
		return nil
	})
}

func (p *projectScreen) confirmTicked() tea.Cmd {
	ready, _ := p.readyToWrite()
	ids := make([]string, len(ready))
	for i, load := range ready {
		ids[i] = load.ID
	}
	return p.decideEach(ids, "The translation is confirmed", (*translate.Load).Confirming, func() tea.Cmd {
		if p.stopAsked {
			return nil
		}
		return p.writeReady()
	})
}

// nextStep says what the project needs most.
func (p *projectScreen) nextStep() view.Line {
	label := view.Heading.Of("Next: ")
	switch questions, ready := p.questions(), p.loads.byStatus[translate.Ready]; {
	case len(questions) > 0:
		return view.Join(label, view.Plain.Format("press a for %s. ", report.Count(len(questions), "open question")), view.Muted.Of(questions[0].Text))
	case p.project == nil || ready == 0:
		return nil
	case p.loads.confirmed < ready:
		return view.Join(label, view.Plain.Of("open a load to confirm it, or press w to write all that are ready."))
	}
	return view.Join(label, view.Plain.Of("scd2hive translate writes the plan and the reports."))
}

// headline is the one thing to know about a load: of what holds it up, that which fewest others share.
func (s *loadSet) headline(load *translate.Load) view.Line {
	var rarest *translate.Finding
	peers := s.groups[group(load)]
	for i, f := range load.Findings {
		if f.Holds == load.Status && f.Holds != translate.Ready && (rarest == nil || peers.holding[f.Code] < peers.holding[rarest.Code]) {
			rarest = &load.Findings[i]
		}
	}
	count := countHolds(load)
	switch {
	case rarest == nil:
		return view.Join(gist(load), firstWarning(load))
	case load.Status == translate.Review && peers.holding[rarest.Code] > max(peers.count/2, 1):
		// Most rows would read the same.
		return view.Join(view.Plain.Format("%s; ", report.Count(count, "finding")), gist(load))
	case count > 1:
		return view.Join(view.Plain.Format("%d findings: ", count), view.Muted.Of(withoutOwnName(rarest.Message, load)))
	}
	return view.Muted.Of(withoutOwnName(rarest.Message, load))
}

func withoutOwnName(message string, load *translate.Load) string {
	return strings.TrimPrefix(message, load.ID+" ")
}
