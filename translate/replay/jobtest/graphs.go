package jobtest

import (
	"fmt"
	"slices"
	"strings"

	"scd2hive/translate/datastage/exporttest"
	"scd2hive/translate/scd2/mapping"
)

var stageTypes = [...]string{text: "varchar(20)", number: "int", date: "timestamp"}

// export writes a sketch of a stage graph in one of the export formats. A graph closes rows by surrogate key.
func export(sketch func(*load) string) func(*load) (string, []byte) {
	return func(l *load) (string, []byte) {
		if l.Twist == LateLookup {
			l.Twist = FilteredSource
		}
		if l.SurrogateKey == "" {
			l.SurrogateKey = l.name()
		}
		objects := exporttest.Sketch(l.tableSketch() + "job " + l.name() + "\nstage src Oracle\nstage cur Oracle\n" + sketch(l))
		if l.chance() {
			return l.Target + ".xml", exporttest.XML(objects...)
		}
		return l.Target + ".dsx", exporttest.DSX("CP1252", objects...)
	}
}

// declare lists columns of a link in capitals. format spells each one as spell does, with TYPE for its type.
func declare(columns []column, format string) string {
	return strings.Join(each(columns, func(c column) string {
		c.name, c.source = strings.ToUpper(c.name), strings.ToUpper(c.source)
		return strings.ReplaceAll(spell([]column{c}, format, ""), "TYPE", stageTypes[c.kind])
	}), "\n") + "\n"
}

// single declares one housekeeping column, if the load has it.
func single(name, rest string) string { return only(name != "", strings.ToUpper(name)+" "+rest+"\n") }

func (l *load) values() []column { return slices.Concat(l.tracked, l.carried) }

func (l *load) tableSketch() string {
	flagType := map[bool]string{true: "tinyint", false: "char(1)"}[l.live == "1"]
	return "table " + l.Target + "\n" + single(l.SurrogateKey, "bigint key") + declare(l.keys, "%[1]s TYPE") + declare(l.values(), "%[1]s TYPE?") +
		single(l.From, "timestamp") + single(l.To, "timestamp?") + single(l.Flag, flagType)
}

// sourceColumns are the source's, under the target's names.
func (l *load) sourceColumns() string {
	return declare(l.keys, "%[1]s TYPE") + declare(l.values(), "%[1]s TYPE?") + single(l.changedAt, "timestamp")
}

func (l *load) sourceLink(to string) string {
	return fmt.Sprintf("link fresh src %s\nselect %s, %s from %s o\n%s", to, spell(l.attributes(), "%[2]s as %[1]s", ", "), l.changedAt, l.rows(), l.sourceColumns())
}

// oldColumns are those of the current rows that the graph compares or closes by.
func (l *load) oldColumns(derivation string) string {
	return "OLD_ID bigint?" + strings.ReplaceAll(derivation, "%[1]s", "ID") + "\n" + declare(slices.Concat(l.tracked, l.carried[:1]), "OLD_%[1]s TYPE?"+derivation)
}

func (l *load) currentRows() string {
	return fmt.Sprintf("select %s, h.%s as old_id, %s from %s h where %s\n", spell(l.keys, "h.%[1]s", ", "), l.SurrogateKey,
		spell(slices.Concat(l.tracked, l.carried[:1]), "h.%[1]s as old_%[1]s", ", "), l.Target, l.current("h"))
}

func (l *load) lookupGraph() string {
	return "stage meet PxLookup\n" + l.routing() + l.sourceLink("meet") +
		"link known cur meet continue\n" + l.currentRows() + declare(l.keys, "%[1]s TYPE == fresh.%[1]s") + l.oldColumns("") +
		"link met meet route\n" + l.sourceColumns() + l.oldColumns(" = known.OLD_%[1]s") + l.writeLinks("IsNull(met.OLD_ID)", l.stageTest())
}

func (l *load) joinGraph() string {
	return "stage meet PxJoin\noption operator = leftouterjoin\n" + declare(l.keys, "option key = %[1]s") + l.routing() + l.sourceLink("meet") +
		"link known cur meet\n" + l.currentRows() + declare(l.keys, "%[1]s TYPE") + l.oldColumns("") +
		"link met meet route\n" + l.sourceColumns() + l.oldColumns("") + l.writeLinks("IsNull(met.OLD_ID)", l.stageTest())
}

func (l *load) captureGraph() string {
	before := slices.Concat(l.keys, l.tracked)
	return "stage capture PxChangeCapture\n" + declare(l.keys, "option key = %[1]s") + declare(l.tracked, "option value = %[1]s") +
		"option keepCopy\\dropCopy = dropCopy\noption keepDelete\\dropDelete = dropDelete\nstage meet PxLookup\nstage again Oracle\n" + l.routing() +
		fmt.Sprintf("link earlier cur capture\nselect %s from %s h where %s\n", spell(before, "h.%[1]s", ", "), l.Target, l.current("h")) +
		declare(l.keys, "%[1]s TYPE") + declare(l.tracked, "%[1]s TYPE?") + l.sourceLink("capture") +
		"link changes capture meet\n" + l.sourceColumns() + "CODE tinyint = ChangeCode()\n" +
		"link known again meet continue\n" + l.currentRows() + declare(l.keys, "%[1]s TYPE == changes.%[1]s") + l.oldColumns("") +
		"link met meet route\n" + l.sourceColumns() + "CODE tinyint = changes.CODE\n" + l.oldColumns(" = known.OLD_%[1]s") + l.writeLinks("met.CODE = 1", "met.CODE = 3")
}

func (l *load) routing() string {
	return "stage route Transformer\nstage closer Oracle\nstage opener Oracle\n"
}

func (l *load) stageTest() string {
	stand := [...]string{text: `"~"`, number: "-1", date: `StringToTimestamp("1900-01-01 00:00:00")`}
	return strings.Join(each(l.tracked, func(c column) string {
		if name := strings.ToUpper(c.name); l.comparison > 0 {
			return fmt.Sprintf("NullToValue(met.%s, %s) <> NullToValue(met.OLD_%[1]s, %[2]s)", name, stand[c.kind])
		}
		return fmt.Sprintf("met.%s <> met.OLD_%[1]s", strings.ToUpper(c.name))
	}), " Or ")
}

func (l *load) writeLinks(isNew, changed string) string {
	start := [...]string{
		startsNow: "CurrentTimestamp()", startsToday: `TimestampFromDateTime(CurrentDate(), "00:00:00")`, startsInSource: "met." + strings.ToUpper(l.changedAt),
	}[l.start]
	end := start
	if seconds, earlier := map[mapping.Ending]int{mapping.SecondBefore: -1, mapping.DayBefore: -86400}[l.Ending]; earlier {
		end = fmt.Sprintf("TimestampOffsetBySeconds(%s, %d)", start, seconds)
	}
	openEnd := "SetNull()"
	if l.openEnd != "" {
		openEnd = `StringToTimestamp("` + l.openEnd + ` 00:00:00")`
	}
	twist := func(twist Twist, prefix string) string {
		return only(l.Twist == twist, fmt.Sprintf(` And met.%s%s <> "%s"`, prefix, strings.ToUpper(l.carried[0].name), Marker))
	}
	return fmt.Sprintf("link closing route closer\nwhere Not(%s) And (%s)%s\nupdate %s\n", isNew, changed, twist(FilteredClose, "OLD_"), l.Target) +
		single(l.SurrogateKey, "bigint key = met.OLD_ID") + single(l.To, "= "+end) + single(l.Flag, "= "+l.dead) +
		fmt.Sprintf("link opening route opener\nwhere (%s Or %s)%s\ninsert %s\n", isNew, changed, twist(FilteredInsert, ""), l.Target) +
		only(l.extraWrite() != "", "after "+l.extraWrite()+"\n") +
		single(l.SurrogateKey, "bigint = NextSurrogateKey()") + declare(l.attributes(), "%[1]s = met.%[1]s") +
		single(l.From, "= "+start) + single(l.To, "= "+openEnd) + single(l.Flag, "= "+l.live)
}
