package hql

import "slices"

// The partitioned layout keeps the current rows in one partition, and those closed lately in another. A night reads
// and writes only these two. When the second has grown, its rows move to a partition of their own that no night reads,
// so partitions are few and large. The rows with the highest generated keys never move.
const (
	currentPartition = "current"
	recentPartition  = "recent"
	// archivePrefix sorts before both.
	archivePrefix = "closed_"
	// The recent partition is archived once it has archiveMinimum rows, and one for each archiveRatio current ones.
	archiveMinimum = 10_000
	archiveRatio   = 4
)

func (w *writer) partColumn() Column { return Column{Name: w.ownColumn("part"), Type: "string"} }

// storedColumns are those of the table, the tmp table and the previous one.
func (w *writer) storedColumns() []Column {
	if w.Layout == PartitionedLayout {
		return append(slices.Clip(w.Columns), w.partColumn())
	}
	return w.Columns
}

// wholeHistoryReason says why a night needs the old versions whatever the layout, or nothing.
func (w *writer) wholeHistoryReason() string {
	switch {
	case w.overwritesHistory():
		return "the job overwrites columns in closed rows"
	case w.Rewind != nil:
		return "the job has an undo step that may reach any row"
	case w.KeepPrevious:
		return "keep_previous copies the table"
	}
	return ""
}

// archives reports whether old versions lie in partitions that a night leaves alone.
func (w *writer) archives() bool {
	return w.Layout == PartitionedLayout && w.wholeHistoryReason() == ""
}

// isActive holds for the rows of the table or the tmp table that a night reads. It is absent if that is all.
func (w *writer) isActive() Expr {
	if !w.archives() {
		return Expr{}
	}
	return Format("{1} in ({2}, {3})", Ref(w.t, w.partColumn().Name), Text(currentPartition), Text(recentPartition))
}

func (w *writer) active(table Table) Relation {
	if !w.archives() {
		return table
	}
	return w.allOf(table).where(w.isActive())
}

// archiveName is NULL unless this run archives. A second attempt from the same table gives the same name.
func (w *writer) archiveName() Expr {
	due := Format("not tbl.is_rerun and tbl.kept_rows - tbl.current_rows >= greatest({1}, tbl.current_rows div {2})", integer(archiveMinimum), integer(archiveRatio))
	return ifElse(due, Format("concat({1}, substr({2}, 1, 10), '_', crc32(tbl.fingerprint))", Text(archivePrefix), Hivevar(runTimeVar)), Expr{})
}

// partitionOf gives a row of w.t its partition. archive is absent or NULL if it stays in an active one.
func (w *writer) partitionOf(archive Expr) Item {
	branches := []branch{{w.Current.on(w.t), Text(currentPartition)}}
	if !archive.IsZero() {
		movable := []Expr{isNotNull(archive)}
		for _, c := range w.Columns {
			for _, sequence := range w.sequencesOf(c) {
				movable = append(movable, Format("coalesce({1}, -1) < {2}", w.asNumber(c, Ref(w.t, c.Name)), Ref(w.b, w.highestName(sequence))))
			}
		}
		branches = append(branches, branch{And(movable...), archive})
	}
	return Item{choose(branches, Text(recentPartition)), w.partColumn().Name}
}

func (w *writer) assignPartitions(kept, written *Select) {
	var archive Expr
	if w.archives() {
		archive, kept.From = Ref(w.b, "archive_name"), append(kept.From, w.joinBefore())
	}
	kept.Items, written.Items = append(kept.Items, w.partitionOf(archive)), append(written.Items, w.partitionOf(Expr{}))
}

const dynamicPartitions = "set hive.exec.dynamic.partition=true;\nset hive.exec.dynamic.partition.mode=nonstrict;"

// publishPartitions writes the archive first, so that a closed row is never in the tmp table alone once it has left
// the recent partition. Only a partition that is named is emptied when it gets no rows.
func (w *writer) publishPartitions(source Table) string {
	part := w.partColumn().Name
	into := func(spec string, rows *Select, operator, name string) string {
		rows.Where = Infix(Ref(w.t, part), operator, Text(name))
		return statement("", compact{headed{"insert overwrite table " + w.Target.String() + " partition (" + spec + ")", rows}})
	}
	archive := "alter table " + w.Target.String() + " drop if exists partition (" + part + " < " + String(currentPartition) + ");"
	if w.archives() || source == w.Previous {
		archive = lines(dynamicPartitions, into(part, w.allOf(source), "<", currentPartition))
	}
	return lines(archive,
		into(part+" = "+String(recentPartition), w.rowsOf(source), "=", recentPartition),
		into(part+" = "+String(currentPartition), w.rowsOf(source), "=", currentPartition))
}

// sitePartitions are the columns by which the site has partitioned the table itself.
func (w *writer) sitePartitions() []Column { return w.Columns[len(w.Columns)-w.PartitionColumns:] }

// manyPartitions has room for a partition for each day of a long history.
const manyPartitions = "set hive.exec.max.dynamic.partitions=100000;\nset hive.exec.max.dynamic.partitions.pernode=100000;"

// guardEmptiedPartitions is for such a table. Hive overwrites only the partitions that get a row, and cannot drop one
// that a query has found.
func (w *writer) guardEmptiedPartitions(c *checkpoint, source Table) {
	if w.PartitionColumns == 0 {
		return
	}
	columns := mapped(w.sitePartitions(), func(c Column) string { return c.Name })
	side := w.ownColumn("side")
	tagged := func(table Table, tag int) Relation {
		return selectFrom(append(columnsOf(w.t, columns...), Item{integer(tag), side}), w.from(table))
	}
	values := mapped(columns, Old)
	c.gather("emptied", w.groups(w.allOf(UnionAll{tagged(w.Target, 0), tagged(source, 1)}), values, Format("max({1}) = 0", Old(side)), keyText(values)))
	c.stop(EmptiedPartition, Format("emptied.found > 0"), "%s partitions of "+w.Target.plain()+" would keep rows that the result lacks, such as (%s). "+
		"Drop them, and run "+map[bool]string{true: PublishFile, false: RollbackFile}[source == w.Tmp]+".", Format("emptied.found"), Format("emptied.example"))
}

// convertScript builds the partitioned table beside the old one, and swaps their names.
func (w *writer) convertScript() string {
	flat := *w
	flat.Layout = CTELayout
	fresh, old := w.Target.Work("partitioned"), w.Target.withSuffix("_unpartitioned")

	before := flat.newCheckpoint(beforeWork)
	flat.gatherTable(before)
	flat.guardUnfinishedPublish(before, Text(""))
	flat.guardColumnOrder(before, flat.ownTables()...)
	flat.guardForeignTables(before, Text(""))
	before.facts = columnsOf("tbl", mapped(w.sequences(), w.highestName)...)

	rows := w.allOf(w.Target)
	rows.Items, rows.From = append(rows.Items, w.partitionOf(Text(archivePrefix+"converted"))), append(rows.From, w.joinBefore())
	after := w.newCheckpoint(afterWork)
	asText := mapped(w.columnNames(), func(name string) Expr { return Cast(Ref(w.t, name), "string") })
	for alias, table := range [...]Table{w.Target, fresh} {
		after.gather([...]string{"flat", "fresh"}[alias], selectFrom([]Item{{fingerprint(asText...), "fingerprint"}}, w.from(table)))
	}
	after.stop(ColumnOrder, Format("flat.fingerprint <> fresh.fingerprint"), "the copy differs from "+w.Target.plain()+
		", whose types may be wider than in "+DDLFile+". Drop "+fresh.plain()+", and translate the job again with the real definition.")

	work := []string{Comment("The working copies get the new column.")}
	for _, table := range w.ownTables()[1:] {
		work = append(work, "drop table "+table.String()+";", w.createCopy(table, w.storedColumns(), nil))
	}
	return script(
		w.header(ConvertFile, "Converts "+w.Target.plain()+" to the partitioned layout, once, between two nights. The old table stays as "+old.plain()+
			". If it dies before the renames, drop "+fresh.plain()+" and run it again. If it dies later, run the statements that are left.", w.nameParams()),
		w.settings(), hivevarStatements(w.nameParams()), w.laterTables(),
		before.statements(),
		lines(w.createTarget(fresh, w.createNew), dynamicPartitions,
			statement("", compact{headed{"insert overwrite table " + fresh.String() + " partition (" + w.partColumn().Name + ")", rows}})),
		after.statements(),
		lines(w.unsealStatement(), "alter table "+w.Target.String()+" rename to "+old.String()+";", "alter table "+fresh.String()+" rename to "+w.Target.String()+";"),
		lines(work...),
	)
}
