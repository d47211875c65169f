package model

import (
	"math/rand/v2"

	"scd2hive/hql"
)

// design is a combination of roles, conventions and policies. Both the load and the model are made from it.
type design struct {
	SurrogateKey, DurableKey, SharedSequence, Counter bool
	From, To, Flag, NullOpenEnd, Exclusive            bool
	Dates                                             dateStyle
	Start                                             startRule

	NullBlind, EveryRow, OnlyIfActive bool

	Overwrites, OverwriteIsTested, UnlessVersioned bool
	Scope                                          hql.Scope

	Policy  hql.DeletePolicy
	Absence hql.Absence
	Marks   bool
	Rewinds bool

	// Partitioned chooses that layout. Otherwise the nights take turns at the other two.
	Partitioned bool
}

type dateStyle uint8

const (
	asDate dateStyle = iota
	asTimestamp
	asNumber
	// asDayFirstText does not sort by time.
	asDayFirstText
	dateStyles
)

type startRule uint8

const (
	onRunDay startRule = iota
	firstIn1900
	fromSource
	startRules
)

func randomDesign(r *rand.Rand) design {
	chance := func(percent int) bool { return r.IntN(100) < percent }
	d := design{
		SurrogateKey: chance(70), DurableKey: chance(30), SharedSequence: chance(50), Counter: chance(50),
		From: chance(85), To: chance(85), Flag: chance(60), NullOpenEnd: chance(40), Exclusive: chance(50),
		Dates: dateStyle(r.IntN(int(dateStyles))), Start: startRule(r.IntN(int(startRules))),
		NullBlind: chance(30), EveryRow: chance(25), OnlyIfActive: chance(25),
		Overwrites: chance(60), OverwriteIsTested: chance(60), UnlessVersioned: chance(40), Scope: hql.Scope(r.IntN(3)),
		Policy: hql.DeletePolicy(r.IntN(3)), Absence: hql.Absence(r.IntN(4)), Marks: chance(40), Rewinds: chance(30),
		Partitioned: chance(40),
	}
	return d.consistent()
}

// consistent removes the combinations that make no load.
func (d design) consistent() design {
	d.Flag = d.Flag || !d.To
	if !d.From {
		d.Start, d.Counter = onRunDay, d.Counter || !d.SurrogateKey
	}
	if d.Start == fromSource && d.Policy == hql.Tombstone {
		// A tombstone starts on the day of the run, and a later source row that starts before it would stop the load.
		d.Policy = hql.CloseRow
	}
	if d.Policy == hql.Ignore {
		d.Absence = hql.Stays
	} else if d.Absence == hql.Stays {
		d.Marks = true
	}
	d.Rewinds = d.Rewinds && d.From && d.To && d.Start == onRunDay
	return d
}

func (d design) testsEachRow() bool {
	return d.Scope == hql.EachVersion || d.Scope == hql.AllVersions && !d.OverwriteIsTested
}
