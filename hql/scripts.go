package hql

import "slices"

func (w *writer) buildStatement(ctes []cte) string {
	if w.Layout == SinglePassLayout {
		return w.singlePassStatement()
	}
	return w.cteStatement(ctes)
}

func (w *writer) loadScript(ctes []cte) string {
	after := w.afterCheckpoint()
	var keep string
	if w.KeepPrevious {
		keep = lines(prose("Keep the table as it is, for "+RollbackFile+"."), w.copyStatement(w.Target, w.Previous))
	}
	return script(
		w.loadHeader(),
		w.opening(),
		w.stagingStatements(),
		lines(section("Guards on the hivevars, the table and the source. Nothing has been changed yet."), w.beforeCheckpoint().statements()),
		lines(section("Build the whole table anew in "+w.Tmp.plain()+"."), w.buildStatement(ctes)),
		lines(section("Guards on the result. "+w.Target.plain()+" has not been changed yet."), after.verdict()),
		lines(prose("Stop here unless the verdict is ok. The seal records that the tmp table is whole, and may be published."), w.sealStatement(after)),
		keep,
		lines(section("Publish. If this statement dies, run "+PublishFile+"."), w.replaceTarget(w.Tmp)),
	)
}

func (w *writer) replaceTarget(from Table) string {
	return lines(w.restoreStatistics(), w.copyStatement(from, w.Target))
}

func (w *writer) copyStatement(from, to Table) string { return insertOverwrite(to, w.rowsOf(from)) }

func (w *writer) stagingStatements() string {
	var statements []string
	for _, query := range w.queries() {
		heading := w.heading("A step that the source reads.")
		switch query.Name {
		case sourceWork:
			heading = w.heading("The source, evaluated once.", SourceStage)
		case keyListWork:
			heading = w.heading("The keys by which deletions are told.", DeleteStage)
		}
		if query.Name == sourceWork && w.KeepLatestBy != "" {
			statements = append(statements, lines(heading, temporaryTable(w.Target.Work(allRowsWork), query.Body)))
			heading = prose("Of the rows of one key, keep the latest by " + w.KeepLatestBy + ". Rows that tie and differ still stop the load.")
			query.Body = w.latestSourceRows()
		}
		statements = append(statements, lines(heading, temporaryTable(w.Target.Work(query.Name), query.Body)))
	}
	return paragraphs(statements...)
}

func (w *writer) latestSourceRows() Relation {
	columns := columnsOf(w.t, w.Source.Columns...)
	rank := over(Call("rank"), w.sourceKeys(), []Expr{descending(New(w.KeepLatestBy))})
	ranked := selectFrom(append(slices.Clone(columns), Item{rank.on(w.t), w.recency()}), w.from(w.Target.Work(allRowsWork)))
	return &Select{Distinct: true, Items: columns, From: []From{w.from(ranked)}, Where: Format("{1} = 1", Ref(w.t, w.recency()))}
}

func (w *writer) publishScript() string {
	c := w.newCheckpoint(publishWork)
	c.gather("staged", selectFrom(w.sizeItems(), w.from(w.Tmp)))
	c.gather("tbl", selectFrom([]Item{{countAll, "row_count"}}, w.from(w.Target)))
	w.gatherSeal(c, "rows_before", "rows_after", "fingerprint_after")
	w.guardColumnOrder(c, w.Target)
	w.guardStagedRows(c)
	c.stop(UncheckedTmp, Format("staged.fingerprint <> coalesce(seal.fingerprint_after, '')"),
		w.Tmp.plain()+" does not hold a result that passed the guards of "+LoadFile+". Run "+LoadFile+" instead.")
	c.stop(HistoryShrinks, Format("tbl.row_count > greatest(seal.rows_before, seal.rows_after)"),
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
	c.gather("kept", selectFrom(w.sizeItems(), w.from(w.Previous)))
	w.gatherSeal(c, "fingerprint_before")
	w.guardColumnOrder(c, w.Target)
	c.stop(NoPreviousTable, Format("kept.row_count = 0 or kept.fingerprint <> coalesce(seal.fingerprint_before, '')"),
		w.Previous.plain()+" does not hold the table as it was before the last load. "+
			"That load was the first, has been rolled back already, or died before it kept a copy.")
	return script(
		w.header(RollbackFile, "Puts "+w.Target.plain()+" back as it was before the last run of "+LoadFile+
			" that passed its guards. If it dies, run it again.", w.nameParams()),
		w.settings(),
		hivevarStatements(w.nameParams()),
		c.statements(),
		w.replaceTarget(w.Previous),
		lines(prose("The tmp table still holds the load that was taken back. Without its seal, it cannot be published."),
			"truncate table "+w.seal.String()+";"),
	)
}
