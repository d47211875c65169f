package model

import (
	"slices"

	"scd2hive/hql"
)

// The columns have names that the template uses itself, that Hive reserves, or that are not ASCII.
const (
	surrogate = "b"
	durable   = "row_no"
	keyOne    = "t"
	keyTwo    = "recency"
	trackedA  = "action"
	trackedB  = "城市"
	typeOne   = "new_action"
	carried   = "o"
	version   = "order"
	deleted   = "in_table"
	validFrom = "start"
	validTo   = "end"
	isCurrent = "current"
	runStamp  = "n"
	wallClock = "written_at"
)

var (
	text   = hql.Format
	format = hql.Format
	runDay = text("to_date(" + hql.RunTime.String() + ")")
)

func set(column string, value hql.Expr) hql.Assignment {
	return hql.Assignment{Column: column, Value: value}
}

func (d design) columns() []hql.Column {
	dateType := [...]string{asDate: "date", asTimestamp: "timestamp", asNumber: "int", asDayFirstText: "string"}[d.Dates]
	var columns []hql.Column
	add := func(has bool, name, hiveType string, role hql.Role) {
		if has {
			columns = append(columns, hql.Column{Name: name, Type: hiveType, Role: role})
		}
	}
	add(d.SurrogateKey, surrogate, "bigint", hql.Generated)
	add(d.DurableKey, durable, "decimal(38,10)", hql.Generated)
	add(true, keyOne, "int", hql.BusinessKey)
	add(true, keyTwo, "string", hql.BusinessKey)
	add(true, trackedA, "string", hql.Tracked)
	add(true, trackedB, "decimal(10,2)", hql.Tracked)
	add(d.Overwrites, typeOne, "string", hql.Overwritten)
	add(true, carried, "string", hql.Carried)
	add(d.Counter, version, "int", hql.Counter)
	add(d.Policy == hql.Tombstone, deleted, "string", hql.DeletedMark)
	add(d.From, validFrom, dateType, hql.ValidFrom)
	add(d.To, validTo, dateType, hql.ValidTo)
	add(d.Flag, isCurrent, "string", hql.CurrentFlag)
	add(true, runStamp, "date", hql.Audit)
	add(true, wallClock, "timestamp", hql.Audit)
	return columns
}

// list keeps the assignments to columns that the design has. A later one replaces an earlier.
func (d design) list(assignments ...hql.Assignment) []hql.Assignment {
	var kept []hql.Assignment
	for _, c := range d.columns() {
		for _, a := range slices.Backward(assignments) {
			if a.Column == c.Name {
				kept = append(kept, a)
				break
			}
		}
	}
	return kept
}

func (d design) date(day hql.Expr) hql.Expr {
	pattern := [...]string{
		asDate: "{1}", asTimestamp: "cast({1} as timestamp)",
		asNumber: "cast(date_format({1}, 'yyyyMMdd') as int)", asDayFirstText: "date_format({1}, 'dd.MM.yyyy')",
	}[d.Dates]
	return format(pattern, day)
}

func (d design) endBefore(day hql.Expr) hql.Expr {
	if d.Exclusive {
		return d.date(day)
	}
	return d.date(format("date_sub({1}, 1)", day))
}

func (d design) validity() hql.Validity {
	var v hql.Validity
	asTime := func(column string) hql.Expr {
		if d.Dates != asDayFirstText {
			return hql.Expr{}
		}
		old := hql.Old(column)
		return format("cast(concat(substr({1}, 7, 4), '-', substr({2}, 4, 2), '-', substr({3}, 1, 2)) as timestamp)", old, old, old)
	}
	if d.From {
		v.From, v.FromTime = validFrom, asTime(validFrom)
	}
	if d.To {
		v.To, v.ToTime, v.Ending = validTo, asTime(validTo), hql.DayBefore
	}
	if d.Exclusive {
		v.Ending = hql.Exclusive
	}
	if !d.NullOpenEnd {
		v.OpenEnd = text(d.literal(endOfTime))
	}
	return v
}

func (d design) literal(day int) string {
	if d.Dates == asNumber {
		return d.show(day)
	}
	return hql.String(d.show(day))
}

func (d design) load() *hql.Load {
	load := &hql.Load{
		Target:  hql.Table{DatabaseVar: "dw_schema", Name: "history"},
		Columns: d.columns(),
		// night is not among the params, since it stands for the data that has arrived and not for another run.
		Staging: []hql.Query{{Name: "tonight", Body: hql.VerbatimQuery("select * from feed where night = ${hivevar:night}")}},
		Source:  hql.Query{Columns: []string{keyOne, "k2", trackedA, trackedB, "m", "c", "active", "marked", "effective"}},
		Keys: []hql.Key{
			{Column: keyOne, Source: hql.New(keyOne), Target: hql.Old(keyOne)},
			{Column: keyTwo, Source: format("upper({1})", hql.New("k2")), Target: hql.Old(keyTwo)},
		},
		EveryRow: d.EveryRow,
		Validity: d.validity(),
	}
	tonight := load.Target.Work("tonight").String()
	load.Source.Body = hql.VerbatimQuery("with s as (select * from " + tonight + " where present)\n" +
		"select k1 as t, k2, a as `action`, b as `城市`, o as m, c, active, marked, effective from s")
	d.addVersions(load)
	d.addOverwrite(load)
	d.addDeletes(load, tonight)
	if d.Rewinds {
		load.Rewind = &hql.Rewind{
			Drop:   format("{1} = {2}", hql.Old(validFrom), d.date(runDay)),
			Reopen: format("{1} = {2}", hql.Old(validTo), d.endBefore(runDay)),
			Set:    d.list(d.open()...),
		}
	}
	return load
}

func (d design) open() []hql.Assignment {
	end := text("null")
	if !d.NullOpenEnd {
		end = text(d.literal(endOfTime))
	}
	return []hql.Assignment{set(validTo, end), set(isCurrent, text("'Y'"))}
}

func stamps() []hql.Assignment {
	return []hql.Assignment{set(runStamp, runDay), set(wallClock, text("current_timestamp()"))}
}

func (d design) closing(day hql.Expr) []hql.Assignment {
	return d.list(append(stamps(), set(validTo, d.endBefore(day)), set(isCurrent, text("'N'")))...)
}

func (d design) addVersions(load *hql.Load) {
	switch {
	case d.Flag:
		load.Current, load.Flag = format("{1} = 'Y'", hql.Old(isCurrent)), &hql.Flag{Column: isCurrent, Current: hql.Format("'Y'"), Closed: hql.Format("'N'")}
	case d.NullOpenEnd:
		load.Current = format("{1} is null", hql.Old(validTo))
	default:
		load.Current = format("{1} = {2}", hql.Old(validTo), d.date(text("cast('9999-12-31' as date)")))
	}
	if d.SurrogateKey {
		load.SurrogateKey = surrogate
	}
	pattern := map[bool]string{true: "{1} <> {2}", false: "not ({1} <=> {2})"}[d.NullBlind]
	for _, name := range []string{trackedA, trackedB} {
		load.Comparisons = append(load.Comparisons, format(pattern, hql.New(name), hql.Old(name)))
	}
	if d.OnlyIfActive {
		load.ChangeOnlyIf = hql.New("active")
	}

	start, first := runDay, d.date(runDay)
	switch d.Start {
	case fromSource:
		start, first = hql.New("effective"), d.date(hql.New("effective"))
	case firstIn1900:
		first = text(d.literal(dawnOfTime))
	case onRunDay, startRules:
	}
	durableSequence := map[bool]string{true: "versions", false: "things"}[d.SharedSequence]
	common := slices.Concat(d.open(), stamps(), []hql.Assignment{
		{Column: surrogate, Sequence: "versions"},
		set(keyOne, hql.New(keyOne)), set(keyTwo, load.Keys[1].Source), set(trackedA, hql.New(trackedA)),
		set(trackedB, hql.New(trackedB)), set(typeOne, hql.New("m")), set(deleted, text("'N'")),
	})
	load.NewKey = d.list(append(slices.Clone(common), hql.Assignment{Column: durable, Sequence: durableSequence},
		set(carried, hql.New("c")), set(version, text("1")), set(validFrom, first))...)
	load.NewVersion = d.list(append(common, set(durable, hql.Old(durable)),
		set(carried, hql.Old(carried)), set(version, format("{1} + 1", hql.Old(version))), set(validFrom, d.date(start)))...)
	load.Close = d.closing(start)
}

func (d design) addOverwrite(load *hql.Load) {
	if !d.Overwrites {
		return
	}
	overwrite := hql.Overwrite{Set: append(stamps(), set(typeOne, hql.New("m"))), Scope: d.Scope, UnlessVersioned: d.UnlessVersioned}
	if d.OverwriteIsTested {
		overwrite.Test = format("not ({1} <=> {2})", hql.New("m"), hql.Old(typeOne))
	}
	load.Overwrites = []hql.Overwrite{overwrite}
}

func (d design) addDeletes(load *hql.Load, tonight string) {
	load.Deletes = hql.Deletes{Policy: d.Policy, Absence: d.Absence}
	if d.Marks {
		load.Deletes.Marked = hql.New("marked")
	}
	if d.Policy == hql.Ignore {
		return
	}
	load.Deletes.Close = d.closing(runDay)
	// Each listed key is there twice, which must do no harm.
	listed := "select k1, upper(k2) as k2 from " + tonight + " where listed"
	load.Deletes.KeyList = &hql.Query{Body: hql.VerbatimQuery(listed + "\nunion all\n" + listed), Columns: []string{"k1", "k2"}}
	if d.Policy != hql.Tombstone {
		return
	}
	copied := slices.Clone(load.NewVersion)
	for _, name := range []string{keyOne, keyTwo, trackedA, trackedB, typeOne} {
		copied = append(copied, set(name, hql.Old(name)))
	}
	load.Deletes.Tombstone = d.list(append(copied, set(deleted, text("'Y'")))...)
	load.Deletes.OnlyIf = format("{1} = 'N'", hql.Old(deleted))
	load.Comparisons = append(load.Comparisons, format("{1} = 'Y'", hql.Old(deleted)))
}
