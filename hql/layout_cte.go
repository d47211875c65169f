package hql

import "slices"

// cteStatement builds the tmp table from the nine named CTEs.
func (w *writer) cteStatement(ctes []cte) string {
	parts := mapped([]string{"tmp_his", "tmp_change_update", "tmp_change_ins", "tmp_exists_no_ins"}, func(name string) Relation { return w.rowsOf(named(name)) })
	return insertOverwrite(w.Tmp, with(ctes, UnionAll(parts)))
}

func (w *writer) namedCTEs() []cte {
	return slices.Concat(
		w.lookupCTEs(),
		[]cte{w.changeCTE(), w.unmatchedCTE(), w.newKeysCTE(), w.closedCTE(), w.newVersionsCTE()},
		w.historyCTEs(),
		[]cte{w.keptCTE()},
	)
}

func (w *writer) changeCTE() cte {
	query := ofMain(w.mainColumns(), actionIs(w.closingActions()...))
	return w.cte("tmp_change", "Compare: the keys whose current row ends tonight.", query, CompareStage)
}

func (w *writer) unmatchedCTE() cte {
	query := ofMain(w.sourceColumns(), actionIs(insertKey))
	return w.cte("tmp_exists_no", "Compare: the source rows that have no current row.", query, InsertKeyStage)
}

func generates(lists ...[]Assignment) bool {
	return slices.ContainsFunc(slices.Concat(lists...), func(a Assignment) bool { return a.Sequence != "" })
}

func (w *writer) newKeysCTE() cte {
	number := over(rowNumber, nil, keyOrder(w.newKeys()))
	query := selectFrom(w.row("e", func(c Column) Expr { return w.inserted(w.NewKey, c, number) }), from(named("tmp_exists_no"), "e"))
	purpose := "Insert: the first version of each new key."
	if generates(w.NewKey) {
		query.From = append(query.From, w.joinBefore())
		purpose += " Generated keys continue from the highest in the table."
	}
	return w.cte("tmp_exists_no_ins", purpose, query, InsertKeyStage)
}

func (w *writer) closedCTE() cte {
	query := selectFrom(w.row("c", w.closedValue), from(named("tmp_change"), "c"))
	return w.cte("tmp_change_update", "Update: the rows that are closed tonight.", query, UpdateStage, DeleteStage)
}

func (w *writer) newVersionsCTE() cte {
	number := Format("e.key_count + {1}", over(rowNumber, nil, keyOrder(w.oldKeys())))
	query := selectFrom(w.row("c", func(c Column) Expr { return w.successorValue(c, number) }), from(named("tmp_change"), "c"))
	purpose, stages := "Insert: the successors of the closed rows.", []Stage{InsertVersionStage}
	if generates(w.insertions()[1:]...) {
		query.From = append(query.From, w.joinBefore(), from(selectFrom([]Item{{countAll, "key_count"}}, from(named("tmp_exists_no"), "x")), "e"))
		purpose += " Their generated keys follow those of the new keys."
	}
	switch w.Deletes.Policy {
	case Ignore:
	case CloseRow:
		query.Where = actionIs(openVersion).in("c")
	case Tombstone:
		stages = append(stages, DeleteStage)
	}
	return w.cte("tmp_change_ins", purpose, query, stages...)
}

func (w *writer) keptCTE() cte {
	staying := selectFrom(w.row("m", w.stayingValue), fromMain).where(actionIs(w.stayingActions()...).in("m"))
	purpose, stages := "Update: the rows that were closed before tonight, and the current rows that stay open.", []Stage{UpdateStage}
	if len(w.Overwrites) > 0 {
		purpose, stages = purpose+" Overwritten columns get their new values here.", append(stages, OverwriteStage)
	}
	return w.cte("tmp_his", purpose, UnionAll{w.history(), staying}, stages...)
}

// stageTexts gives each stage that the load has the text that stands for it.
func (w *writer) stageTexts(ctes []cte) map[Stage]string {
	texts := map[Stage]string{SourceStage: w.stagingStatements()}
	for _, c := range ctes {
		text := Print(c.CTE)
		for _, stage := range c.stages {
			if stage != DeleteStage || w.deletes() {
				texts[stage] = paragraphs(texts[stage], text)
			}
		}
	}
	return texts
}
