package translate

import (
	"fmt"
	"slices"
	"strings"

	"scd2hive/hql"
	"scd2hive/translate/finding"
	"scd2hive/translate/hivetables"
	"scd2hive/translate/program"
)

// checkHive says where the saved definitions and the lowered scripts disagree.
func (e *evaluation) checkHive() {
	known := e.origin.shared.Hive
	if len(known) == 0 {
		return
	}
	for _, night := range e.nights() {
		for _, written := range night.Writes() {
			if real, ok := known.Find(written.Table); ok && len(written.Columns) > 0 {
				if differences := differencesOf(written, real); len(differences) > 0 {
					e.add(finding.HiveDiffers, e.place(), "in Hive, %s %s", hivetables.Key(written.Table), strings.Join(differences, "; "))
				}
			}
		}
	}
	used := columnsRead(e.Steps())
	for _, table := range e.HiveTables() {
		if real, ok := known.Find(table.Table); ok && !slices.Contains(e.Writes, table.Legacy) {
			e.checkSource(table, real, used[table.Legacy])
		}
	}
}

func (e *evaluation) checkSource(table HiveTable, real hivetables.Table, used []string) {
	name := hivetables.Key(table.Table)
	missing := slices.DeleteFunc(slices.Clone(table.Columns), func(column string) bool { return real.TypeOf(column) != "" || !slices.Contains(used, column) })
	if len(missing) > 0 {
		e.add(finding.HiveLacksColumn, e.place(), "in Hive, %s lacks %s", name, strings.Join(missing, ", "))
	}
	added := slices.DeleteFunc(hivetables.Names(real.Partitions), func(column string) bool { return slices.Contains(table.Columns, column) })
	if len(added) > 0 && !table.Written && e.lowering().Filter(table.Legacy) == "" {
		e.add(finding.HiveDiffers, e.place(), "in Hive, %s is partitioned by %s, and with no filter every partition is read", name, strings.Join(added, ", "))
	}
}

// columnsRead goes by aliases within each statement.
func columnsRead(steps []program.Step) map[program.TableName][]string {
	read := map[program.TableName][]string{}
	program.EachStep(steps, func(step program.Step) {
		var scans []*program.Scan
		byAlias := map[string][]string{}
		(&program.Visitor{
			OnScan: func(scan *program.Scan) { scans = append(scans, scan) },
			OnExpr: func(e program.Expr) {
				if column, ok := e.(*program.Column); ok {
					byAlias[column.Table] = append(byAlias[column.Table], column.Name)
				}
			},
		}).Step(step)
		for _, scan := range scans {
			read[scan.Table] = append(read[scan.Table], byAlias[scan.Alias]...)
		}
	})
	return read
}

// differencesOf returns phrases that follow the table's name.
func differencesOf(written hql.Written, real hivetables.Table) []string {
	var wanted, missing, typed, phrases []string
	for _, column := range written.Columns {
		wanted = append(wanted, column.Name)
		if has := real.TypeOf(column.Name); has == "" {
			missing = append(missing, column.Name)
		} else if !holds(has, column.Type) {
			typed = append(typed, fmt.Sprintf("%s as %s, not %s", column.Name, has, column.Type))
		}
	}
	names := hivetables.Names(real.All())
	extra := slices.DeleteFunc(slices.Clone(names), func(name string) bool { return slices.Contains(wanted, name) })
	say := func(applies bool, phrase string, list []string) {
		if applies {
			phrases = append(phrases, phrase+strings.Join(list, ", "))
		}
	}
	say(real.Format == "view", "is a view", nil)
	say(len(missing) > 0, "lacks ", missing)
	say(len(extra) > 0, "also has ", extra)
	say(len(missing)+len(extra) == 0 && !slices.Equal(names, wanted), "has its columns in another order: ", names)
	say(len(typed) > 0, "has ", typed)
	say(len(real.Partitions) != written.Partitions && len(real.Partitions) > 0, "is partitioned by ", hivetables.Names(real.Partitions))
	say(len(real.Partitions) == 0 && written.Partitions > 0, "is not partitioned", nil)
	return phrases
}

// holds reports whether a column of one type can stand where the script writes another. A smaller size is taken for the
// site's knowledge of its values; a lost fraction or time of day is not.
func holds(real, written string) bool {
	r, w := legacyTypeOf(real), legacyTypeOf(written)
	switch {
	case hivetables.FamilyOf(real) != hivetables.FamilyOf(written):
		return false
	case r.Kind == program.NumberType:
		return w.Kind == program.NumberType && r.Scale >= w.Scale
	}
	return r.Kind != program.DayType || w.Kind == program.DayType
}
