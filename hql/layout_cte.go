package hql

import "slices"

func (w *writer) fromChanges() From { return from(w.Target.Work(changesWork), "m") }

// changesWhere selects the rows of tmp_main with one of the actions.
func (w *writer) changesWhere(actions ...action) *Select {
	return selectFrom(unnamed(star("m")), w.fromChanges()).where(actionIs(actions...).in("m"))
}

// image is the select list of a row of the delta.
func (w *writer) image(alias string, value func(Column) Expr, i image) []Item {
	return append(w.row(alias, value), Item{i.literal(), w.ownColumn("row")})
}

// oldImage has no names, and so cannot be the first of a union.
func (w *writer) oldImage() []Item {
	return append(inRelation("m", mapped(w.columnNames(), Old)), Item{Value: replacedRow.literal()})
}

// deltaCTEs make the rows of the delta from those of tmp_main.
func (w *writer) deltaCTEs() []cte {
	ctes := []cte{
		w.cte("tmp_change", "Compare: the keys whose current row ends tonight.", w.changesWhere(w.closingActions()...), CompareStage),
		w.closedCTE(),
		w.cte("tmp_exists_no", "Compare: the new keys.", w.changesWhere(insertKey), InsertKeyStage),
		w.newKeysCTE(), w.newVersionsCTE(),
	}
	if len(w.Overwrites) > 0 {
		query := selectFrom(w.image("m", w.stayingValue, updatedRow), w.fromChanges()).where(isOverwritten.in("m"))
		ctes = append(ctes, w.cte("tmp_overwrite", "Overwrite: the current rows that change in place.", query, OverwriteStage))
	}
	return ctes
}

// cteImages gives the delta of the current rows from deltaCTEs.
func (w *writer) cteImages() UnionAll {
	names, isReplaced := []string{"tmp_change_update", "tmp_exists_no_ins", "tmp_change_ins"}, actionIs(w.closingActions()...)
	if len(w.Overwrites) > 0 {
		names, isReplaced = append(names, "tmp_overwrite"), Or(isReplaced, isOverwritten)
	}
	images := mapped(names, func(name string) Relation { return w.allOf(named(name)) })
	return append(images, selectFrom(w.oldImage(), w.fromChanges()).where(isReplaced.in("m")))
}

func generates(lists ...[]Assignment) bool {
	return slices.ContainsFunc(slices.Concat(lists...), func(a Assignment) bool { return a.Sequence != "" })
}

func (w *writer) newKeysCTE() cte {
	number := over(rowNumber, nil, keyOrder(w.newKeys()))
	query := selectFrom(w.image("e", func(c Column) Expr { return w.inserted(w.NewKey, c, number) }, insertedRow), from(named("tmp_exists_no"), "e"))
	purpose := "Insert: the first version of each new key."
	if generates(w.NewKey) {
		query.From = append(query.From, w.joinBefore())
		purpose += " Generated keys continue from the highest in the table."
	}
	return w.cte("tmp_exists_no_ins", purpose, query, InsertKeyStage)
}

func (w *writer) closedCTE() cte {
	query := selectFrom(w.image("c", w.closedValue, updatedRow), from(named("tmp_change"), "c"))
	return w.cte("tmp_change_update", "Update: the rows that are closed tonight.", query, UpdateStage, DeleteStage)
}

func (w *writer) newVersionsCTE() cte {
	number := Format("e.key_count + {1}", over(rowNumber, nil, keyOrder(w.oldKeys())))
	query := selectFrom(w.image("c", func(c Column) Expr { return w.successorValue(c, number) }, insertedRow), from(named("tmp_change"), "c"))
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

// stageTexts gives each stage that the load has the text that stands for it, with no values named.
func (w *writer) stageTexts() map[Stage]string {
	texts := map[Stage]string{SourceStage: w.stagingStatements()}
	for _, c := range slices.Concat(w.lookupCTEs(), w.deltaCTEs(), w.pastCTEs(), []cte{w.keptCTE()}) {
		if c.Name == baseCTE && texts[RewindStage] != "" {
			continue
		}
		for _, stage := range c.stages {
			if stage != DeleteStage || w.deletes() {
				texts[stage] = paragraphs(texts[stage], Print(c.CTE))
			}
		}
	}
	return texts
}
