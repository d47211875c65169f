package hql

import (
	"slices"
	"strconv"
	"strings"
)

func (w *stepsWriter) tableNames() string {
	return strings.Join(mapped(w.results, func(r result) string { return r.Table.plain() }), ", ")
}

// ownNames lists the hivevars that name the databases of the tables that the script writes.
func (w *stepsWriter) ownNames() []Param {
	return slices.DeleteFunc(w.params(), func(p Param) bool {
		return p.Name != w.Target.DatabaseVar && !slices.ContainsFunc(w.results, func(r result) bool { return r.Table.DatabaseVar == p.Name })
	})
}

func (w *stepsWriter) stepsDDL() string {
	var databases, tables []string
	for _, table := range append(mapped(w.results, func(r result) Table { return r.Table }), w.Target) {
		if create := "create database if not exists " + table.database() + ";"; table.database() != "" && !slices.Contains(databases, create) {
			databases = append(databases, create)
		}
	}
	for _, r := range w.results {
		like := func(table Table, purpose string) string {
			if r.Partitions > 0 {
				return lines(prose(purpose), w.CreateTable(table, r.Columns))
			}
			return lines(prose(purpose), w.createLike(table, r.Table))
		}
		if tables = append(tables, w.createResult(r)); w.isSealed() {
			tables = append(tables, like(r.next, "The new rows of "+r.Table.plain()+", until they are published."))
		}
		if r.dependsOnOld() {
			tables = append(tables, like(r.prev, r.Table.plain()+" as it was before the last run, as far as a rerun needs it."))
		}
	}
	if w.isSealed() {
		tables = append(tables, lines(prose("What each run has done to each table. Rows are only ever added."), w.CreateTable(w.sealTable(), journalColumns)))
	}
	header := w.header(w.companion(DDLFile), "Creates the tables of "+w.file+" that are missing, and drops nothing.", w.ownNames())
	return script(header, lines(databases...), paragraphs(tables...))
}

// preamble begins the scripts that take no hivevars but names.
func (w *stepsWriter) preamble() string {
	return paragraphs(lines(w.settings(), noPartitions), hivevarStatements(w.ownNames()))
}

// guardInput looks at the hivevars and the sources.
func (w *stepsWriter) guardInput(c *checkpoint) {
	w.guardHivevars(c)
	var queries []Relation
	for _, b := range w.steps.Blocks {
		queries = append(queries, mapped(b.Fills, func(f Fill) Relation { return f.Query })...)
		queries = append(queries, mapped(b.Stops, func(s Stop) Relation { return s.Rows })...)
	}
	c.guardFilters(queries...)
}

func (w *stepsWriter) stepsHeader() string {
	purpose := "Writes " + w.tableNames() + ", statement by statement as the legacy job does. Run " + w.companion(DDLFile) + " once before."
	rerun := "If this fails, run it again."
	switch {
	case len(w.results) == 0:
		purpose = "Writes no table: it only makes the checks that the legacy job makes at this point."
	case w.isSealed():
		rerun = "A run with the same hivevars as the last one replaces it. Never run this twice at once."
	}
	hivevars := []string{"", "Hivevars:"}
	for _, p := range w.params() {
		hivevars = append(hivevars, "  "+p.Name+" = "+p.Kind.example())
	}
	if w.steps.History != nil {
		hivevars = append(hivevars, "  "+firstLoadVar+" = true  (only to load an empty table)")
	}
	return lines(w.header(w.file, purpose, w.params()), w.findings(), Comment(strings.Join(append(hivevars, ""), "\n")),
		prose("A guard that fires prints a line that begins with STOP, and the next statement fails: never use --force. "+rerun))
}

func (w *stepsWriter) stepsScript(blocks []string) string {
	parts := []string{lines(w.opening(), noPartitions)}
	if w.isSealed() {
		parts = append(parts, lines(section("Guards on the hivevars and the tables. Nothing has been changed yet."), w.foundStatements()), w.copyStatements())
	} else {
		c := w.newCheckpoint(foundWork)
		w.guardInput(c)
		for i, r := range w.results {
			alias := "probe_" + strconv.Itoa(i+1)
			c.gather(alias, w.probe(r, r.Table))
			c.stop(ColumnOrder, Format("{1} = 0", Ref(alias, "in_order")), w.wrongOrder(r.Table.plain()))
		}
		parts = append(parts, lines(prose("Guards on the hivevars, and on the order of the columns, by which Hive writes."), c.statements()))
	}
	if w.hasStops() {
		stops := w.Target.Work(stopsWork)
		parts = append(parts, lines(prose("Each guard that fires puts its message here."),
			createTemporary+stops.String()+" (verdict string) stored as orc;"))
	}
	parts = append(parts, blocks...)
	switch {
	case w.isSealed():
		parts = append(parts, w.stageStatements(), w.publishStatements())
	case len(w.direct) == 0:
		trials, stops := w.trialOfTimes()
		parts = append(parts, paragraphs(trials...), w.stopStatements(append(stops, w.partitionStops()...)),
			lines(prose("Every step and guard has passed."), w.assertNoStops(), w.restoreStatistics()))
		for _, r := range w.results {
			parts = append(parts, w.replace(r, w.selectRows(r, w.names[r.Rows])))
		}
	}
	return script(w.stepsHeader(), parts...)
}

func (w *stepsWriter) wrongOrder(tables string) string {
	return "the columns of " + tables + " are not those of " + w.companion(DDLFile) + ", in its order. Translate the job again with the real definition, or rebuild the table."
}

// probe counts, as in_order, the tables that have the result's columns in its order. See guardColumnOrder.
func (w *stepsWriter) probe(r result, tables ...Table) *Select {
	markers := positionMarkers(r.Columns)
	tests := make([]Expr, len(markers))
	for i, marker := range markers {
		tests[i] = Infix(Ref(w.alias, r.Columns[i].Name), "<=>", marker)
	}
	probes := UnionAll(mapped(tables, func(table Table) Relation {
		return UnionAll{selectFrom(unnamed(Format(w.alias+".*")), from(table, w.alias)).where(False), selectFrom(unnamed(markers...))}
	}))
	if len(probes) > 1 {
		probes = mapped(probes, func(probe Relation) Relation { return w.selectRows(r, probe) })
	}
	return selectFrom([]Item{{countAll, "in_order"}}, from(probes, w.alias)).where(And(tests...))
}

func (w *stepsWriter) selectRows(r result, relation Relation) *Select {
	return selectFrom(columnsOf(w.alias, r.columnNames()...), from(relation, w.alias))
}

func (w *stepsWriter) blocks() []string { return mapped(w.steps.Blocks, w.block) }

func (w *stepsWriter) block(b Block) string {
	var statements []string
	var publish string
	for _, fill := range b.Fills {
		query := w.resolved(fill.Query)
		table, isDirect := w.direct[fill.Table]
		switch purpose := prose(sentence(fill.Purpose)); {
		case !isDirect:
			statements = append(statements, lines(purpose, temporaryTable(w.names[fill.Table], query)))
		case w.isSealed():
			statements = append(statements, lines(purpose, insertOverwrite(table, query)))
		default:
			publish = lines(w.assertNoStops(), w.restoreStatistics(), insertOverwrite(table, query))
		}
	}
	heading := Comment("---- " + strings.Join(packed(strings.Fields(b.Origin), " ", commentWidth), "\n"))
	for _, text := range []string{b.Comment, b.Remark} {
		if text != "" {
			heading = lines(heading, prose(text))
		}
	}
	return lines(heading, paragraphs(append(statements, w.stopStatements(b.Stops), publish)...))
}

func sentence(text string) string {
	if text == "" {
		return "A work table."
	}
	return "Holds " + strings.TrimSuffix(text, ".") + "."
}

func (w *stepsWriter) hasStops() bool {
	return slices.ContainsFunc(w.steps.Blocks, func(b Block) bool { return len(b.Stops) > 0 }) ||
		slices.ContainsFunc(w.results, func(r result) bool { return r.appends || r.Partitions > 0 || w.checksTimes(r) }) || len(w.emptyRerunStops()) > 0
}

// stopStatements evaluate guards in one Hive job. Printing the message and failing take none.
func (w *stepsWriter) stopStatements(stops []Stop) string {
	if len(stops) == 0 {
		return ""
	}
	table := w.Target.Work(stopsWork)
	verdicts := mapped(stops, func(s Stop) Relation {
		alias := "r"
		for slices.Contains(s.Shown, alias) {
			alias += "_"
		}
		facts := []Item{{countAll, "found"}}
		// The problem may hold the user's text, in which nothing stands for a value.
		message := stopMessage(s.Guard, strings.TrimSuffix(s.Problem, ".")+".")
		if len(s.Shown) > 0 {
			facts = append(facts, Item{Call("min", keyText(refs(alias, s.Shown...))), "example"})
			message = Format("concat({1}, ' Rows: ', g.found, {2}, g.example, ').')", message, Text(", such as ("+strings.Join(s.Shown, ", ")+") = ("))
		}
		return compact{selectFrom([]Item{{message, "verdict"}}, from(selectFrom(facts, from(spread{w.resolved(s.Rows)}, alias)), "g")).where(Format("g.found > 0"))}
	})
	return lines(
		prose("Stop unless all is well."),
		insert("insert into table "+table.String(), UnionAll(verdicts)),
		statement("", selectFrom(columnsOf("g", "verdict"), from(table, "g"))),
		statement("", selectFrom([]Item{{Format("assert_true(g.verdict is null)"), "passed"}}, from(table, "g"))),
	)
}

// assertNoStops is for a client that fetches no rows, and so has not noticed a guard.
func (w *stepsWriter) assertNoStops() string {
	if !w.hasStops() {
		return ""
	}
	return statement("", selectFrom([]Item{{Format("assert_true(count(*) = 0)"), "passed"}}, from(w.Target.Work(stopsWork), "g")))
}

// historyWriter writes what the template does for a history table, with the result's next as the tmp table.
func (w *stepsWriter) historyWriter() *writer {
	i := slices.IndexFunc(w.results, func(r result) bool { return w.isHistory(r.Table) })
	if i < 0 {
		return nil
	}
	load, options := *w.steps.History, w.Options
	// The job may close a key for good.
	load.Params, load.Deletes.Policy = w.Params, CloseRow
	options.Tmp, options.Previous, options.Legacy = w.results[i].next, w.results[i].prev, w.legacy
	if len(load.Keys) == 0 || load.Current.IsZero() {
		options.GuardsOff = append(slices.Clone(options.GuardsOff), TwoCurrentRows)
	}
	return newWriter(&load, options)
}

// historyGuards look at the history table as it would be published.
func (w *stepsWriter) historyGuards() string {
	h := w.historyWriter()
	if h == nil {
		return ""
	}
	c := &checkpoint{table: w.Target.Work(historyWork), off: h.GuardsOff}
	h.guardStagedRows(c, h.allOf(h.Tmp))
	if _, isCopied := w.names[h.Target]; isCopied && !h.Current.IsZero() {
		counts := []Item{{countAll, "row_count"}, {countIf(h.Current).on(h.t), "current_rows"}}
		if h.hasTimes() {
			// A row that is closed on its first day may end the day before.
			from, to := h.startTime(Old(h.Validity.From)), h.endTime(Old(h.Validity.To))
			counts = append(counts, Item{countIf(And(notTrue(h.Current), Format("datediff({1}, {2}) > 1", from, to))).on(h.t), "reversed_rows"})
			c.stop(EndsBeforeStart, Format("staged.reversed_rows > tbl.reversed_rows"),
				"%s rows would end before they start. Mend the dates in the source.", Format("staged.reversed_rows - tbl.reversed_rows"))
		}
		c.gather("tbl", selectFrom(counts, h.from(h.Previous)))
		c.gather("staged", selectFrom(counts, h.from(h.Tmp)))
		c.stop(NoCurrentRows, Format("tbl.row_count > 0 and tbl.current_rows = 0 and staged.current_rows > 0 and lower({1}) <> 'true'", Hivevar(firstLoadVar)),
			"none of the %s rows of "+h.Target.plain()+" is current. See whether the import kept the open end and the flag, "+
				"or pass --hivevar first_load=true if every key is closed.", Format("tbl.row_count"))
		closing := Format("greatest(staged.row_count - tbl.row_count, 0) + tbl.current_rows - staged.current_rows")
		limit, absent := Format("{1} * tbl.current_rows", fraction(h.MaxCloseShare)), Format("tbl.current_rows - staged.current_rows")
		c.stop(CloseShare, Format("tbl.current_rows > {1} and {2} > {3} or {4} > {5} and {4} > {3}", integer(closeShareMinimum), closing, limit, absent, integer(absentMinimum)),
			"%s of the %s current rows would close. Look for a partial extract. If the changes are real, raise the share in the decisions.",
			closing, Format("tbl.current_rows"))
	}
	if len(c.stops) == 0 {
		return ""
	}
	return lines(prose("Guards on the history."), c.statements())
}
