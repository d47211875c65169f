package datastage

import (
	"fmt"
	"slices"

	"scd2hive/translate/datastage/graph"
	"scd2hive/translate/finding"
	"scd2hive/translate/program"
)

// target is the rows of one link on their way into a table or file.
type target struct {
	node
	link *graph.Link
	rows *flow
	mode graph.WriteMode
	// table is not known beforehand where user SQL does the writing.
	table  program.TableName
	clears bool
	stands string
	unread []finding.Finding
	// unique is the table's own key, where that and not the link's decides.
	unique []string
	// arrival is the order in which the rows come.
	arrival []graph.SortKey
}

var modeLabels = map[graph.WriteMode]string{
	graph.Insert: "insert", graph.BulkLoad: "load", graph.Update: "update", graph.Delete: "delete",
	graph.InsertThenUpdate: "insert, else update", graph.UpdateThenInsert: "update, else insert",
	graph.DeleteThenInsert: "delete, then insert", graph.InsertNewOnly: "insert new rows", graph.RunBlock: "user SQL",
	graph.UnknownWrite: "unknown mode",
}

func (n node) targets(link *graph.Link) []target {
	t := target{node: n, link: link}
	switch {
	case link.Write != nil:
		return t.inDatabase()
	case link.WriteFile != nil && len(link.WriteFile.Paths) > 0:
		if targets := t.unappliedChanges(); targets != nil {
			return targets
		}
		return []target{t.inFile()}
	}
	return nil
}

func (t target) inDatabase() []target {
	access := t.link.Write
	t.mode, t.clears = access.Mode, access.TableAction == graph.Truncate || access.TableAction == graph.Replace
	notes := slices.Concat(t.caveats(access), t.unverified(t.stage.Unverified), t.refusalNotes())
	if access.Generated || t.clears && access.Table != "" {
		table, doubts, ok := t.tableName(access, t.link)
		if t.table, notes = table, append(notes, doubts...); !ok {
			t.table = program.TableName{Name: identifier(unqualified(access.Table))}
			notes = append(notes, t.finding(finding.Unsupported, t.link, "the name of its table cannot be read"))
		}
	}
	rows := t.input(t.link)
	if t.mode == graph.InsertThenUpdate || t.mode == graph.InsertNewOnly {
		notes = append(notes, t.byUniqueKey(rows)...)
	}
	parts := []part{{rows, t.mode}}
	if len(rows.parts) > 0 && access.Generated && t.mode != graph.Delete && t.mode != graph.UnknownWrite {
		parts, notes = rows.parts, append(notes, t.dimensionDefects(rows)...)
	}
	return t.inParts(rows, parts, notes)
}

func updatesRows(link *graph.Link) bool { return updates(link.Write) }

func updates(access *graph.Access) bool {
	return access != nil && slices.Contains([]graph.WriteMode{graph.Update, graph.UpdateThenInsert, graph.InsertThenUpdate}, access.Mode)
}

func (t target) inParts(rows *flow, parts []part, notes []finding.Finding) []target {
	var targets []target
	for _, p := range parts {
		t.rows, t.mode = p.rows.clone(), p.mode
		t.rows.trail, t.arrival = rows.trail, p.rows.sortKeys()
		if t.link.Write != nil {
			t.rows = t.stored(t.rows)
		}
		if t.rows.note(notes...); t.mode != graph.Insert && t.mode != graph.BulkLoad {
			t.unread = t.unreadClosing()
		}
		targets = append(targets, t)
	}
	return targets
}

// stored returns the rows as the database takes them.
func (t target) stored(rows *flow) *flow {
	if t.link.Write.Generated {
		rows = t.withoutStrays(rows)
		rows.note(t.beyondDefinition()...)
	}
	fields := slices.Clone(rows.fields)
	for i, c := range fields {
		if t.link.Write.Database == graph.Oracle && c.dataType.IsText() {
			fields[i].value = t.emptyAsNull(c.value)
		}
	}
	return rows.with(fields)
}

func (t *translation) emptyAsNull(e program.Expr) program.Expr {
	if !t.mayBeEmpty(e) {
		return e
	}
	switch e := e.(type) {
	case *program.Literal:
		return program.Null()
	case *program.Case:
		result := &program.Case{Else: t.emptyAsNull(e.Else)}
		for _, when := range e.Whens {
			result.Whens = append(result.Whens, program.When{Cond: when.Cond, Then: t.emptyAsNull(when.Then)})
		}
		return result
	}
	return program.Apply(program.EmptyAsNull, e)
}

func (t target) keysAndOthers(rows *flow) (keys, others []field) {
	for _, c := range rows.fields {
		if t.unique != nil {
			c.key = isAmong(c, t.unique)
		} else if t.link.Write != nil && len(t.link.Write.KeyColumns) > 0 {
			c.key = isAmong(c, t.link.Write.KeyColumns)
		}
		if c.key {
			keys = append(keys, c)
		} else {
			others = append(others, c)
		}
	}
	return keys, others
}

// updated returns the columns that a generated UPDATE sets.
func (t target) updated(others []field) []field {
	if t.link.Write == nil || len(t.link.Write.UpdateColumns) == 0 {
		return others
	}
	return only(others, t.link.Write.UpdateColumns)
}

func (t target) header(action string) program.Header {
	text := fmt.Sprintf("%s (%s)", t.rows.describe(t.link, t.stage), action)
	return program.Header{Place: t.place(t.link), Text: text, Notes: t.rows.notes, Origins: t.rows.origins}
}

func (t target) steps() []program.Step {
	header := t.header(modeLabels[t.mode])
	if t.link.Write != nil && !t.link.Write.Generated {
		return t.userSQL(header)
	}
	keys, others := t.keysAndOthers(t.rows)
	if t.mode == graph.Update || t.mode == graph.Delete {
		t.use(t.table, changed, t.rows.fields, t.link, t.stands)
	} else {
		t.use(t.table, filled, t.rows.fields, t.link, t.stands)
	}
	switch {
	case t.mode == graph.Insert || t.mode == graph.BulkLoad:
		return []program.Step{&program.Insert{Header: header, Table: t.table, Columns: namesOf(t.rows), Query: t.rows.query()}}
	case len(keys) == 0 || t.mode == graph.UnknownWrite:
		header.Notes = append(slices.Clip(header.Notes), t.finding(finding.UnknownStage, t.link, "which rows link %s changes is not known", t.link.Name))
		return []program.Step{&program.Opaque{Header: header, Mentions: []string{t.table.Name}}}
	case t.mode == graph.Delete:
		return []program.Step{t.deletion(header, keys)}
	case t.mode == graph.DeleteThenInsert && t.looksUpItsTable():
		header.Notes = append(slices.Clip(header.Notes), t.finding(finding.StageApproximated, t.link,
			"it deletes a row and inserts it again, which loses the columns that link %s lacks; the template would keep them", t.link.Name))
	}
	steps := []program.Step{t.merge(header, keys, others)}
	if header.Notes = t.unread; len(t.unread) > 0 {
		steps = append(steps, &program.Opaque{Header: header, Mentions: []string{t.table.Name}})
	}
	return steps
}

// unreadClosing says why an update may close rows unseen, so that the job is not taken for an upsert: it gives them
// a value that cannot be read, and none from another row.
func (t target) unreadClosing() (why []finding.Finding) {
	_, others := t.keysAndOthers(t.rows)
	for _, c := range t.updated(others) {
		if program.Contains(c.value, isColumn) {
			return nil
		}
		(&program.Visitor{OnExpr: func(e program.Expr) {
			if refused, ok := e.(*program.Refused); ok {
				why = append(why, refused.Finding)
			}
		}}).Expr(c.value)
	}
	return why
}

// looksUpItsTable reports whether the rows that the link replaces may be ones that the job has read to change them.
func (t target) looksUpItsTable() bool {
	return slices.ContainsFunc(t.contacts()[t.table], func(c contact) bool { return !c.writes && isLookedUp(c.link) })
}

func namesOf(f *flow) []string {
	var names []string
	for _, item := range f.query().Items {
		names = append(names, item.Name)
	}
	return names
}

// rowAlias names the link's row in a statement on its table.
func (t target) rowAlias() string {
	return nameSet{targetAlias: true, t.table.Name: true}.claim(identifier(t.link.Name))
}

const targetAlias = "target"

func columnOf(alias string, c field) *program.Column {
	return &program.Column{Table: alias, Name: c.name, Type: c.dataType}
}

func (t target) matching(keys []field) program.Expr {
	var tests []program.Expr
	for _, key := range keys {
		tests = append(tests, program.Apply(program.Equal, &program.Column{Table: targetAlias, Name: key.name}, columnOf(t.rowAlias(), key)))
	}
	return program.AllOf(tests...)
}

func (t target) deletion(header program.Header, keys []field) program.Step {
	remove := &program.Delete{Header: header, Table: t.table, Alias: targetAlias, Where: t.matching(keys)}
	return &program.ForEach{Header: header, Alias: t.rowAlias(), Query: t.rows.with(keys).query(), Body: []program.Step{remove}}
}

func (t target) merge(header program.Header, keys, others []field) program.Step {
	alias := t.rowAlias()
	assign := func(fields []field) (list []program.Assignment) {
		for _, c := range fields {
			list = append(list, program.Assignment{Column: c.name, Value: columnOf(alias, c)})
		}
		return list
	}
	merge := &program.Merge{
		Header: header, Table: t.table, Alias: targetAlias, Using: &program.Derived{Query: t.rows.query(), Alias: alias}, On: t.matching(keys),
		LastWins: true, Replaces: t.mode == graph.DeleteThenInsert,
	}
	for _, key := range t.arrival {
		if _, written := t.rows.field(key.Column); !written {
			break
		}
		merge.Arrival = append(merge.Arrival, program.SortKey{Column: key.Column, Descending: key.Descending, NullsFirst: !key.NullsLast})
	}
	if t.mode != graph.InsertNewOnly {
		merge.Set = assign(t.updated(others))
	}
	if t.mode != graph.Update {
		merge.Insert = assign(t.rows.fields)
	}
	return merge
}
