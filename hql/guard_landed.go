package hql

import (
	"slices"
	"strconv"
)

// LandedRead is a block's read of a table that others fill, whose values may not be of the types that the block casts them to.
type LandedRead struct {
	Table Table
	From  From
	// Where keeps the checks to the rows that matter.
	Where  Expr
	Checks []ValueCheck
}

// ValueCheck stops the load if Fails holds for any row.
type ValueCheck struct {
	Fails Expr
	// Value is shown, as text, after a Problem such as "born is not a date".
	Value   Expr
	Problem string
}

// guardLandedValues stops a run in which a query would read a bad value, and shows one.
func (c *checkpoint) guardLandedValues(queries ...Relation) {
	if !c.wants(SourceValues) {
		return
	}
	for i, read := range landedReads(queries) {
		var faults []branch
		for _, check := range read.Checks {
			faults = append(faults, branch{filled(check.Fails), Call("concat", Text(check.Problem+": ("), check.Value, Text(")"))})
		}
		alias := "landed_" + strconv.Itoa(i+1)
		rows := selectFrom([]Item{{choose(faults, Expr{}), "fault"}}, read.From).where(read.Where)
		c.gather(alias, selectFrom([]Item{{Format("count(k.fault)"), "found"}, {Format("min(k.fault)"), "example"}}, from(rows, "k")))
		c.stop(SourceValues, Format("{1} > 0", Ref(alias, "found")), "%s rows of "+read.Table.plain()+
			" hold a bad value. In one, %s. Mend the source, or say in scd2hive.yaml how to read it.", Ref(alias, "found"), Ref(alias, "example"))
	}
}

// landedReads merges the reads of the same rows.
func landedReads(queries []Relation) []LandedRead {
	var reads []LandedRead
	add := func(read LandedRead) {
		at := slices.IndexFunc(reads, func(other LandedRead) bool {
			return other.Table == read.Table && other.From.Alias == read.From.Alias && other.Where.Equal(read.Where)
		})
		if at < 0 {
			read.Checks = slices.Clip(read.Checks)
			reads = append(reads, read)
			return
		}
		for _, check := range read.Checks {
			if !slices.ContainsFunc(reads[at].Checks, func(other ValueCheck) bool { return other.Fails.Equal(check.Fails) }) {
				reads[at].Checks = append(reads[at].Checks, check)
			}
		}
	}
	for _, query := range queries {
		visit(query, func(part Relation) {
			if block, ok := part.(*Select); ok {
				for _, read := range block.Landed {
					add(*read)
				}
			}
		})
	}
	return reads
}
