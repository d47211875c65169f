package datastage

import (
	"slices"

	"scd2hive/translate/datastage/graph"
	"scd2hive/translate/finding"
	"scd2hive/translate/program"
)

// together writes links whose rows flow at the same time. Each sees the tables as they were at the start, so a
// link that reads what is being written is first put aside in a scratch table.
func together(targets []target) []program.Step {
	aside := shareKeys(targets)
	var clearing []program.Step
	writes := make([][]program.Step, len(targets))
	writers := map[program.TableName]int{}
	cleared := map[program.TableName]bool{}
	for i, t := range targets {
		if t.clears && t.table.Name != "" && !cleared[t.table] {
			header := t.header("empty first")
			header.Notes = nil
			cleared[t.table], clearing = true, append(clearing, &program.Truncate{Header: header, Table: t.table})
			writers[t.table]++
		}
		writes[i] = t.steps()
		for _, table := range writtenBy(writes[i]) {
			writers[table]++
		}
	}
	notes, inLinkOrder := linkRaces(targets, writes, cleared)
	for i, t := range targets {
		if t.readsWhatOthersWrite(writes[i], writers) {
			filling := t.putAside()
			aside, writes[i] = append(aside, filling...), t.steps()
		}
		annotate(writes[i], notes[i])
	}
	if inLinkOrder {
		return slices.Concat(aside, clearing, slices.Concat(writes...))
	}
	return slices.Concat(aside, clearing, closesFirst(writes))
}

// closesFirst orders scripts that run at once as they are meant: what changes rows comes before what adds them.
func closesFirst(scripts [][]program.Step) []program.Step {
	var changing, adding []program.Step
	for _, script := range scripts {
		if len(changedBy(script)) == 0 {
			adding = append(adding, script...)
		} else {
			changing = append(changing, script...)
		}
	}
	return append(changing, adding...)
}

// readsWhatOthersWrite leaves out the link's own write if that is one step, since a step reads before it writes.
func (t target) readsWhatOthersWrite(own []program.Step, writers map[program.TableName]int) bool {
	ownWrites := map[program.TableName]int{}
	if len(own) == 1 {
		for _, table := range writtenBy(own) {
			ownWrites[table]++
		}
	}
	return slices.ContainsFunc(own, hasEffect) &&
		slices.ContainsFunc(t.rows.tables(), func(table program.TableName) bool { return writers[table] > ownWrites[table] })
}

func (f *flow) tables() []program.TableName {
	return scansOf(func(v *program.Visitor) { v.Query(f.query()) })
}

// putAside makes the target read a scratch table, and returns the steps that fill it.
func (t *target) putAside() (steps []program.Step) {
	t.rows, steps = t.scratch(t.rows)
	return steps
}

func (t target) scratch(rows *flow) (*flow, []program.Step) {
	alias := t.aliases.claim(identifier(t.link.Name) + "_rows")
	table := program.TableName{Schema: scratchSchema, Name: identifier(t.job.Name) + "_" + alias}
	scratch := &program.Table{Name: table, Temporary: true, Place: t.place(t.link)}
	for _, c := range rows.fields {
		scratch.Columns = append(scratch.Columns, program.ColumnDef{Name: c.name, Type: c.dataType})
	}
	t.define(scratch)
	header := t.header(modeLabels[t.mode])
	return t.over(rows, &program.Scan{Table: table, Alias: alias}, alias), []program.Step{
		&program.Truncate{Header: header, Table: table},
		&program.Insert{Header: header, Table: table, Columns: namesOf(rows), Query: rows.query()},
	}
}

// linkRaces finds the links whose order decides what a table holds. It returns notes for each target, and whether the
// job itself puts an insert before a change that meets the new rows.
func linkRaces(targets []target, writes [][]program.Step, cleared map[program.TableName]bool) (notes [][]finding.Finding, inLinkOrder bool) {
	notes = make([][]finding.Finding, len(targets))
	byTable := map[program.TableName][]int{}
	for i, t := range targets {
		for _, table := range slices.Compact(writtenBy(writes[i])) {
			byTable[table] = append(byTable[table], i)
		}
		if j := slices.IndexFunc(t.rows.tables(), func(table program.TableName) bool { return cleared[table] }); j >= 0 {
			notes[i] = append(notes[i], t.finding(finding.LinksRace, t.link,
				"the rows of link %s come from a table or file that the job empties as it starts; the HQL reads it first", t.link.Name))
		}
	}
	for i, a := range targets {
		for _, table := range slices.Compact(changedBy(writes[i])) {
			for _, j := range byTable[table] {
				b := targets[j]
				if a.link == b.link || !a.collides(writes[i], writes[j], b) || excludes(a.rows.where, b.rows.where) {
					continue
				}
				// A connector takes its links in order.
				if a.stage == b.stage && a.job.Kind == graph.Parallel {
					inLinkOrder = inLinkOrder || j < i
				} else if comesFirst := i < j || len(changedBy(writes[j])) == 0; !comesFirst || !sentBefore(a.link, b.link, a.job) {
					notes[i] = append(notes[i], a.raceNote(b, comesFirst))
				}
			}
		}
	}
	return notes, inLinkOrder
}

func (t target) raceNote(other target, comesFirst bool) finding.Finding {
	first := map[bool]target{true: t, false: other}[comesFirst]
	return t.finding(finding.LinksRace, t.link,
		"link %s may change the rows that link %s writes at the same time; the HQL takes link %s first", t.link.Name, other.link.Name, first.link.Name)
}

// sentBefore reports whether a server job's Transformer, which writes each row to its links in turn, takes a first.
func sentBefore(a, b *graph.Link, job *graph.Job) bool {
	return job.Kind == graph.Server && a.From != nil && a.From == b.From && slices.Index(a.From.Outputs, a) < slices.Index(a.From.Outputs, b)
}

// collides reports whether a link's changes can meet rows that another link adds, or columns that it sets.
func (t target) collides(changing, others []program.Step, other target) (collides bool) {
	program.EachStep(changing, func(change program.Step) {
		if !changesRows(change) {
			return
		}
		condition, set := picksAndSets(change)
		program.EachStep(others, func(step program.Step) {
			_, theirs := picksAndSets(step)
			collides = collides || addsRows(step) && !sparesNewRows(change, other.unrepeated(step)) || slices.ContainsFunc(theirs, func(a program.Assignment) bool {
				i := slices.IndexFunc(set, func(own program.Assignment) bool { return own.Column == a.Column })
				return i >= 0 && !program.EqualExpr(t.fromLink(set[i].Value), other.fromLink(a.Value)) || program.Contains(condition, func(e program.Expr) bool {
					column, ok := e.(*program.Column)
					return ok && column.Name == a.Column
				})
			})
		})
	})
	return collides
}

// unrepeated tells the columns in which the rows that a step adds match no old one: those generated, or left to the database.
func (t target) unrepeated(step program.Step) func(column string) bool {
	given := insertedBy(step)
	return func(name string) bool {
		i := slices.IndexFunc(given, func(a program.Assignment) bool { return a.Column == name })
		if i < 0 {
			return len(given) > 0
		}
		value := t.fromLink(given[i].Value)
		return program.IsNullLiteral(value) || len(t.generatorsOf(value)) > 0 || program.Contains(value, isGenerated)
	}
}

// fromLink follows a column of the link's row to its derivation.
func (t target) fromLink(value program.Expr) program.Expr {
	if column, ok := value.(*program.Column); ok && column.Table == t.rowAlias() {
		if c, found := t.rows.field(column.Name); found {
			return c.value
		}
	}
	return value
}
