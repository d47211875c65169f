package hql

import (
	"slices"
	"strings"
)

func (w *writer) loadScript() string {
	naming := *w
	naming.names = w.nameValues()
	return naming.night()
}

func (w *writer) night() string {
	before := w.beforeCheckpoint()
	guards := func(title string) string { return lines(section(title), before.verdict(), w.claimStatement()) }
	var preparation string
	if w.readsTarget() {
		preparation = paragraphs(guards("Guards on the hivevars and the table. Nothing has been changed yet."), w.undoStatement(), w.stagingStatements())
		if source := w.sourceCheckpoint(); len(source.stops) > 0 {
			preparation = paragraphs(preparation, lines(section("Guards on the source."), source.statements()))
		}
	} else {
		w.guardSource(before)
		preparation = paragraphs(w.stagingStatements(),
			lines(guards("Guards on the hivevars, the table and the source. Nothing has been changed yet."), w.undoStatement()))
	}
	var keep, partitions string
	if w.KeepPrevious {
		keep = lines(prose("Keep the table as it is, for "+RollbackFile+"."), w.overwrite(w.Previous, w.allOf(w.Target)))
	}
	if c := w.newCheckpoint(partitionsWork); w.PartitionColumns > 0 {
		w.guardEmptiedPartitions(c, w.Tmp)
		partitions = c.statements()
	}
	return script(
		w.loadHeader(),
		lines(w.opening(), w.names.statements(), w.laterTables()),
		preparation,
		lines(section("Find the keys that change."), w.changesStatement()),
		lines(section("Work out the rows that are replaced, updated and inserted."), w.deltaStatement()),
		lines(section("Build the result in "+w.Tmp.plain()+"."), w.buildStatement()),
		lines(section("Guards on the result. "+w.Target.plain()+" has not been changed yet."), w.afterCheckpoint().verdict(),
			Comment("Stop here unless the verdict is ok. The seal records that the tmp table is whole, and may be published."),
			w.keepUndoStatement(), w.sealStatement()),
		keep, partitions,
		lines(section("Publish. If it dies, run "+PublishFile+"."), w.replaceTarget(w.Tmp), w.recordStatements()),
	)
}

// replaceTarget gathers no column statistics for partitions: that is one more step that can fail between two of them.
func (w *writer) replaceTarget(source Table) string {
	switch {
	case w.Target.isStandIn(): // The tmp table already shows the result.
		return ""
	case w.Layout == PartitionedLayout:
		return w.publishPartitions(source)
	case w.PartitionColumns > 0:
		columns := strings.Join(mapped(w.sitePartitions(), func(c Column) string { return Identifier(c.Name) }), ", ")
		return lines(dynamicPartitions, manyPartitions,
			statement("", compact{headed{"insert overwrite table " + w.Target.String() + " partition (" + columns + ")", w.rowsOf(source)}}))
	}
	return lines(w.restoreStatistics(), w.overwrite(w.Target, w.rowsOf(source)))
}

func (w *writer) stagingStatements() string {
	var statements []string
	stage := func(heading, work string, query Relation) {
		statements = append(statements, lines(heading, temporaryTable(w.Target.Work(work), w.names.in(w.overRestored(query)))))
	}
	for _, query := range w.queries() {
		switch {
		case query.Name == keyListWork:
			stage(w.heading("The keys by which deletions are told.", DeleteStage), query.Name, query.Body)
		case query.Name != sourceWork && len(query.Checks) > 0:
			stage(prose("Rows at which the job would stop: "+query.Checks[0].Problem+"."), query.Name, query.Body)
		case query.Name != sourceWork:
			stage(prose("A step that the source reads."), query.Name, query.Body)
		case w.KeepLatestBy == "":
			stage(w.heading("The source, evaluated once.", SourceStage), query.Name, query.Body)
		default:
			stage(w.heading("The source, evaluated once.", SourceStage), allRowsWork, query.Body)
			stage(prose("Of the rows of one key, keep the latest by "+w.KeepLatestBy+". Rows that tie and differ still stop the load."), query.Name, w.latestSourceRows())
		}
	}
	return paragraphs(statements...)
}

func (w *writer) latestSourceRows() Relation {
	columns, recency := columnsOf(w.t, w.Source.Columns...), w.unusedName("recency")
	rank := over(Call("rank"), w.sourceKeys(), []Expr{descending(New(w.KeepLatestBy))})
	ranked := selectFrom(append(slices.Clone(columns), Item{rank.on(w.t), recency}), w.from(w.Target.Work(allRowsWork)))
	return &Select{Distinct: true, Items: columns, From: []From{w.from(ranked)}, Where: Format("{1} = 1", Ref(w.t, recency))}
}

func (w *writer) publishScript() string {
	c := w.newCheckpoint(publishWork)
	c.gather("staged", selectFrom(append(w.stagedItems(), w.firstFingerprint()), w.from(w.Tmp)))
	c.gather("tbl", selectFrom([]Item{{countAll, "row_count"}}, w.from(w.Target)).where(w.isActive()))
	w.gatherSeal(c, "rows_before", "rows_after", "fingerprint_after")
	w.guardColumnOrder(c, w.Target)
	w.guardStagedRows(c, w.allOf(w.Tmp))
	c.stop(UncheckedTmp, notTrue(Format("staged.row_count = seal.rows_after and seal.fingerprint_after in (staged.fingerprint, staged.first_fingerprint)")),
		w.Tmp.plain()+" does not hold a result that passed the guards of "+LoadFile+". Run "+LoadFile+" instead.")
	w.guardEmptiedPartitions(c, w.Tmp)
	limit := Format("greatest(seal.rows_before, seal.rows_after)")
	if w.Layout == PartitionedLayout || w.PartitionColumns > 0 {
		// Between two partitions, a row that closes is in both.
		limit = Format("seal.rows_before + seal.rows_after")
	}
	c.stop(HistoryShrinks, Format("tbl.row_count > {1}", limit),
		w.Target.plain()+" has grown to %s rows since "+w.Tmp.plain()+" was built with %s. Run "+LoadFile+" instead.",
		Format("tbl.row_count"), Format("staged.row_count"))
	return script(
		w.header(PublishFile, "Finishes a load of "+w.Target.plain()+" that died while it was publishing. It checks "+w.Tmp.plain()+
			" again and copies it over the table. It can be repeated.", w.nameParams()),
		w.settings(),
		hivevarStatements(w.nameParams()),
		c.statements(),
		w.replaceTarget(w.Tmp),
	)
}

func (w *writer) rollbackScript() string {
	c := w.newCheckpoint(rollbackWork)
	c.gather("kept", selectFrom(append(w.sizeItems(), w.firstFingerprint()), w.from(w.Previous)))
	w.gatherSeal(c, "fingerprint_before")
	w.guardColumnOrder(c, w.Target)
	c.stop(NoPreviousTable, notTrue(Format("kept.row_count > 0 and seal.fingerprint_before in (kept.fingerprint, kept.first_fingerprint)")),
		w.Previous.plain()+" does not hold the table as it was before the last load. "+
			"That load was the first, has been rolled back already, or died before it kept a copy.")
	w.guardEmptiedPartitions(c, w.Previous)
	return script(
		w.header(RollbackFile, "Puts "+w.Target.plain()+" back as it was before the last run of "+LoadFile+
			" that passed its guards. If it dies, run it again.", w.nameParams()),
		w.settings(),
		hivevarStatements(w.nameParams()),
		c.statements(),
		w.replaceTarget(w.Previous),
		lines(prose("The tmp table still holds the load that was taken back. Without its seal, it cannot be published."),
			w.unsealStatement()),
	)
}
