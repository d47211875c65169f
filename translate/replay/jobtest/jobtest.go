// Package jobtest writes random SCD2 loads for tests: each seed gives a load with meaningless names, spelled in one of
// many Oracle idioms or DataStage graphs, and sometimes with a twist.
package jobtest

import (
	"fmt"
	"math/rand/v2"
	"slices"

	"scd2hive/translate/scd2/mapping"
)

// Marker is the constant in every twist. A mapping that lacks it has dropped the twist.
const Marker = "zq7"

// Twist is something that a job does on top of the plain load.
type Twist uint8

// The twists.
const (
	Plain Twist = iota
	// FilteredSource filters the source wherever it is read.
	FilteredSource
	// FilteredClose and FilteredInsert add a predicate to one half of the load.
	FilteredClose
	FilteredInsert
	// LateLookup has only the insert look a value up.
	LateLookup
	// ExtraUpdate and ExtraDelete write the target once more.
	ExtraUpdate
	ExtraDelete
	twistCount
)

func (t Twist) String() string {
	return [...]string{"plain", "filtered source", "filtered close", "filtered insert", "late lookup", "extra update", "extra delete"}[t]
}

// Job is a generated file, and the truth about its load.
type Job struct {
	File    string
	Content []byte
	// Statements is a script without its definitions, and empty for an export.
	Statements string
	Idiom      string
	Twist      Twist

	Target                       string
	Keys, Tracked, Overwritten   []string
	SurrogateKey, From, To, Flag string
	Ending                       mapping.Ending
	Deletes                      mapping.DeletePolicy
}

type kind uint8

const (
	text kind = iota
	number
	date
)

// column is an attribute under its names in the target and in the source.
type column struct {
	name, source string
	kind         kind
}

type startKind uint8

const (
	startsNow startKind = iota
	startsToday
	startsInSource
)

// load is the choices behind a job.
type load struct {
	Job
	random                 *rand.Rand
	names                  map[string]bool
	source, work, sequence string
	keys, tracked, carried []column
	// changedAt is the source's timestamp.
	changedAt  string
	start      startKind
	openEnd    string
	live, dead string
	// byFlag says that the current row is found by its flag, and not by its end.
	byFlag     bool
	comparison int
	// predicate and feed choose among the forms of a twist and of the source.
	predicate, feed int
	// lookup is a table with the columns code, label and grade.
	lookup string
}

type idiom struct {
	name  string
	write func(*load) (file string, content []byte)
}

var idioms = []idiom{
	{"update then insert", script((*load).updateInsert)},
	{"merge then insert", script((*load).mergeInsert)},
	{"staged delta", script((*load).stagedDelta)},
	{"doubled merge", script((*load).doubledMerge)},
	{"minus", script((*load).minus)},
	{"insert then close", script((*load).insertClose)},
	{"cursor loop", script((*load).cursorLoop)},
	{"probing loop", script((*load).probingLoop)},
	{"lookup graph", export((*load).lookupGraph)},
	{"join graph", export((*load).joinGraph)},
	{"change capture graph", export((*load).captureGraph)},
}

// Generate returns the job of a seed. Two in three are plain.
func Generate(seed uint64) Job {
	l := &load{random: rand.New(rand.NewPCG(seed, 0)), names: map[string]bool{}}
	l.Target, l.source, l.work, l.sequence = l.name(), l.name(), l.name(), l.name()
	l.keys, l.tracked = l.columns(1+l.random.IntN(2), text, number), l.columns(1+l.random.IntN(3), text, number, date)
	// The first carried column is text, for the twists to test.
	l.carried = append(l.columns(1, text), l.columns(l.random.IntN(2), text, number, date)...)
	l.Keys, l.Tracked = names(l.keys), names(l.tracked)
	l.chooseHistory()
	if l.random.IntN(3) == 0 {
		l.Twist = 1 + Twist(l.random.IntN(int(twistCount)-1))
	}
	chosen := idioms[seed%uint64(len(idioms))]
	l.Idiom = chosen.name
	l.File, l.Content = chosen.write(l)
	return l.Job
}

func (l *load) chooseHistory() {
	l.From, l.To, l.changedAt = l.name(), l.name(), l.name()
	if l.chance() {
		l.SurrogateKey = l.name()
	}
	if l.chance() {
		values := pick(l, [2]string{"'Y'", "'N'"}, [2]string{"1", "0"})
		l.Flag, l.live, l.dead, l.byFlag = l.name(), values[0], values[1], l.chance()
	}
	l.openEnd = pick(l, "9999-12-31", "2999-12-31", "")
	l.start, l.Ending = pick(l, startsNow, startsToday, startsInSource), pick(l, mapping.Exclusive, mapping.SecondBefore)
	if l.start == startsToday && l.chance() {
		l.Ending = mapping.DayBefore
	}
	l.comparison, l.predicate, l.feed, l.lookup = l.random.IntN(len(comparisons)+1), l.random.IntN(len(predicates)), l.random.IntN(len(feeds)), l.name()
}

func pick[T any](l *load, options ...T) T { return options[l.random.IntN(len(options))] }

func (l *load) chance() bool { return l.random.IntN(2) == 0 }

// name returns a new name that means nothing, and is no keyword.
func (l *load) name() string {
	for {
		name := fmt.Sprintf("%c%c%d", 'a'+l.random.IntN(26), 'a'+l.random.IntN(26), 10+l.random.IntN(90))
		if !l.names[name] {
			l.names[name] = true
			return name
		}
	}
}

func (l *load) columns(count int, kinds ...kind) []column {
	columns := make([]column, count)
	for i := range columns {
		columns[i] = column{name: l.name(), kind: pick(l, kinds...)}
		if columns[i].source = columns[i].name; l.chance() {
			columns[i].source = l.name()
		}
	}
	return columns
}

func (l *load) attributes() []column { return slices.Concat(l.keys, l.tracked, l.carried) }

func names(columns []column) []string { return each(columns, func(c column) string { return c.name }) }

func each(columns []column, spell func(column) string) []string {
	spelled := make([]string, len(columns))
	for i, c := range columns {
		spelled[i] = spell(c)
	}
	return spelled
}

// only returns the text if the condition holds.
func only(condition bool, text string) string {
	if condition {
		return text
	}
	return ""
}
