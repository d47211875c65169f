package tui

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"scd2hive/translate"
	"scd2hive/translate/finding"
	"scd2hive/tui/view"
)

// loadSet holds the loads with all that the list needs of each, so that a keypress does not visit their contents.
type loadSet struct {
	ordered   []*entry
	byID      map[string]*entry
	byStatus  statusCounts
	confirmed int
	nameWidth int
	groups    [3]peers
	ticked    map[string]bool
	// order indexes orders.
	order int
}

// peers counts the loads of a group, and those among them that each code holds up.
type peers struct {
	count   int
	holding map[finding.Code]int
}

type statusCounts [translate.Manual + 1]int

type entry struct {
	*translate.Load
	// words are what the filter looks in.
	words string
	// holds are the codes that hold it up.
	holds []finding.Code
}

func newLoadSet() *loadSet { return &loadSet{byID: map[string]*entry{}, ticked: map[string]bool{}} }

func (s *loadSet) get(id string) *translate.Load {
	if e := s.byID[id]; e != nil {
		return e.Load
	}
	return nil
}

// keepOnly drops the jobs whose writes a load has taken over.
func (s *loadSet) keepOnly(loads []*translate.Load) {
	kept := make(map[string]bool, len(loads))
	for _, load := range loads {
		kept[load.ID] = true
	}
	maps.DeleteFunc(s.byID, func(id string, _ *entry) bool { return !kept[id] })
	maps.DeleteFunc(s.ticked, func(id string, _ bool) bool { return !kept[id] })
	s.ordered = slices.DeleteFunc(s.ordered, func(e *entry) bool { return !kept[e.ID] })
}

func nameOf(load *translate.Load) view.Line {
	if load.IsJob() {
		return view.Join(view.Muted.Of("job "), view.Plain.Of(load.ID))
	}
	return view.Plain.Of(load.ID)
}

func group(load *translate.Load) int {
	switch {
	case load.Unscheduled != "":
		return 2
	case load.IsJob():
		return 1
	}
	return 0
}

// put adds loads, or replaces those with their IDs.
func (s *loadSet) put(loads []*translate.Load) {
	for _, load := range loads {
		e := s.byID[load.ID]
		if e == nil {
			e = &entry{}
			s.byID[load.ID], s.ordered = e, append(s.ordered, e)
			s.nameWidth = max(s.nameWidth, nameOf(load).Width())
		}
		if e.Load != load {
			e.Load, e.words, e.holds = load, wordsOf(load), holdingCodes(load)
		}
	}
	slices.SortFunc(s.ordered, func(a, b *entry) int {
		return cmp.Or(orders[s.order].compare(a.Load, b.Load), strings.Compare(a.ID, b.ID))
	})
	clear(s.byStatus[:])
	s.confirmed = 0
	for i := range s.groups {
		s.groups[i] = peers{holding: map[finding.Code]int{}}
	}
	for _, e := range s.ordered {
		peers := &s.groups[group(e.Load)]
		peers.count++
		for _, code := range e.holds {
			peers.holding[code]++
		}
		if s.byStatus[e.Status]++; e.Confirmed {
			s.confirmed++
		}
	}
}

func holdingCodes(load *translate.Load) (codes []finding.Code) {
	for _, f := range load.Findings {
		if f.Holds != translate.Ready && !slices.Contains(codes, f.Code) {
			codes = append(codes, f.Code)
		}
	}
	return codes
}

func urgency(load *translate.Load) int {
	if isDone(load) {
		return -1
	}
	return int(load.Status)
}

func isDone(load *translate.Load) bool { return load.Confirmed && load.Status == translate.Ready }

func wordsOf(load *translate.Load) string {
	words := []string{nameOf(load).String(), load.Status.String(), string(load.Form)}
	for _, table := range load.Writes {
		words = append(words, table.String())
	}
	if load.Confirmed {
		words = append(words, "confirmed")
	}
	for _, job := range load.Jobs {
		words = append(words, job.Job, job.File)
	}
	for _, f := range load.Findings {
		words = append(words, string(f.Code))
	}
	return strings.ToLower(strings.Join(words, " "))
}

// firstHold returns the gravest finding that keeps the load from being ready.
func firstHold(load *translate.Load) (translate.Finding, bool) {
	i := slices.IndexFunc(load.Findings, func(f translate.Finding) bool { return f.Holds == load.Status })
	if i < 0 || load.Status == translate.Ready {
		return translate.Finding{}, false
	}
	return load.Findings[i], true
}

func countHolds(load *translate.Load) int {
	count := 0
	for _, f := range load.Findings {
		if f.Holds != translate.Ready {
			count++
		}
	}
	return count
}
