package hql

import (
	"crypto/rand"
	"fmt"
	"slices"
	"strings"
)

// A trial is a night that changes no permanent table. Before a statement is written, every table that the script would
// write is replaced in the tree by a stand-in: a temporary table under a random name, which starts as a copy. So the
// writer knows no name under which it could reach a real table, other than as something to read.

// Trial is statements for one session, whose end drops what they make.
type Trial struct {
	Statements []Statement
	// Silent are the guards that print nothing unless they fire.
	Silent []Guard
	// Effects tell, once the statements have run, what the night would do.
	Effects []Effect

	prefix string
	// real has the table behind each stand-in, in the order of their numbers.
	real []Table
}

// Statement is one statement of a trial, with no semicolon.
type Statement struct {
	Text string
	Kind StatementKind
}

// StatementKind says what a statement can change.
type StatementKind uint8

// The kinds of statement.
const (
	// Sets changes a setting or a hivevar of the session.
	Sets StatementKind = iota
	// Creates makes a temporary table, and Fills writes to one.
	Creates
	Fills
	// Reads changes nothing. Guards print lines such as "PASS empty-table" and "STOP empty-table: why".
	Reads
)

// Effect has two queries about one table.
type Effect struct {
	Table Table
	// Counts gives one row of numbers, each under a name that says what it counts.
	Counts string
	// Rows gives a few of the rows that go and come. Its first column is "before" or "after", and the rest are Columns.
	Rows    string
	Columns []string
}

// Site is what a trial has to know of the server.
type Site struct {
	Has func(Table) bool
	// Declared has the columns of tables that the server lacks, and that another script would create.
	Declared map[Table][]Column
	// Empty makes every table an empty stand-in, so that no row is read.
	Empty bool
}

const standInPrefix = "scd2hive_trial_"

func newTrial() *Trial {
	return &Trial{prefix: standInPrefix + strings.ToLower(rand.Text()[:10]) + "_"}
}

// isStandIn also holds for the tables that are named after one. Whatever creates it makes it temporary.
func (t Table) isStandIn() bool { return strings.HasPrefix(t.Name, standInPrefix) }

func (t *Trial) standIn(table Table) Table {
	if !slices.Contains(t.real, table) {
		t.real = append(t.real, table)
	}
	return Table{Name: fmt.Sprintf("%s%04d", t.prefix, slices.Index(t.real, table))}
}

// RealNames puts the names of the real tables into a message about stand-ins.
func (t *Trial) RealNames(message string) string {
	for _, table := range t.real {
		name := t.standIn(table).Name
		message = strings.NewReplacer("default."+name, table.plain(), name, table.plain()).Replace(message)
	}
	return message
}

// Trial writes the statements of a dry run. Its error is that of writing the script.
func (n Night) Trial(site Site) (*Trial, error) {
	t := newTrial()
	if err := t.add(n.writer().settings()); err != nil {
		return nil, err
	}
	moved := map[Table]Table{}
	for _, source := range n.Sources {
		switch {
		case n.writes(source) || moved[source] != Table{}:
		case site.Has(source) && site.Empty:
			moved[source] = t.copy(source, t.standIn(source), site)
		case site.Declared[source] != nil && !site.Has(source):
			moved[source] = t.declare(t.standIn(source), site.Declared[source])
		}
	}
	n.Options.External = false
	if n.Load != nil {
		return t, t.ofLoad(n, site, moved)
	}
	return t, t.ofSteps(n, site, moved)
}

// copy starts a stand-in with the columns, the types and the rows of a real table.
func (t *Trial) copy(table, standIn Table, site Site) Table {
	return t.fill(standIn, selectFrom(unnamed(Number("*")), from(table, "t")), site)
}

func (t *Trial) fill(standIn Table, rows *Select, site Site) Table {
	if site.Empty {
		rows.Where = False
	}
	t.Statements = append(t.Statements, Statement{strings.TrimSuffix(temporaryTable(standIn, rows), ";"), Creates})
	return standIn
}

func (t *Trial) declare(standIn Table, columns []Column) Table {
	t.Statements = append(t.Statements, Statement{strings.TrimSuffix(Options{Format: ORC}.CreateTable(standIn, columns), ";"), Creates})
	return standIn
}

func withTables(query Relation, moved map[Table]Table) Relation {
	return rewritten(query, func(part Relation) Relation {
		if table, ok := part.(Table); ok && moved[table] != (Table{}) {
			return moved[table]
		}
		return part
	})
}

// movedLoad returns the load with its own tables beside a stand-in for the target. What its queries read changes as moved says.
func (t *Trial) movedLoad(real *Load, moved map[Table]Table) *Load {
	load := *real
	load.Target, load.PartitionColumns = t.standIn(real.Target), 0
	for _, query := range real.Staging {
		moved[real.Target.Work(query.Name)] = load.Target.Work(query.Name)
	}
	move := func(query Query) Query {
		query.Body = withTables(query.Body, moved)
		return query
	}
	load.Staging, load.Source = mapped(real.Staging, move), move(real.Source)
	if real.Deletes.KeyList != nil {
		load.Deletes.KeyList = new(move(*real.Deletes.KeyList))
	}
	return &load
}

func (t *Trial) ofLoad(n Night, site Site, moved map[Table]Table) error {
	real, options := n.writer(), n.Options
	moved[real.Target] = t.standIn(real.Target)
	load := t.movedLoad(n.Load, moved)
	load.Params = real.params()[1:] // the names of databases are part of a run's identity
	options.Layout, options.Tmp, options.Previous = real.Layout, t.standIn(real.Tmp), t.standIn(real.Previous)
	w := newWriter(load, options)
	if err := w.validate(); err != nil {
		return err
	}
	if !site.Has(real.Target) {
		t.declare(w.Target, w.storedColumns())
	} else {
		t.fill(w.Target, real.allOf(real.Target).where(real.isActive()), site)
	}
	standIns := Night{Load: load, Options: options}.Companions()
	for i, table := range n.Companions() {
		switch {
		case !site.Has(table):
		case table == real.Tmp: // the guards only ask whether it has a row
			t.fill(w.Tmp, &Select{Items: unnamed(Number("*")), From: []From{from(table, "t")}, Limit: 1}, site)
		default:
			t.copy(table, standIns[i], site)
		}
	}
	t.Effects = []Effect{w.effect(real.Target)}
	return t.add(w.ddlScript(), w.loadScript())
}

func (t *Trial) ofSteps(n Night, site Site, moved map[Table]Table) error {
	real, steps := newStepsWriter(n.Steps, n.Script, n.Options), *n.Steps
	steps.Params = real.params()[1:]
	steps.Results = mapped(steps.Results, func(r Result) Result {
		moved[r.Table] = t.standIn(r.Table)
		r.Table, r.Partitions = moved[r.Table], 0
		return r
	})
	if steps.History != nil {
		steps.History = new(*steps.History)
		steps.History.Target = t.standIn(steps.History.Target)
	}
	steps.Blocks = mapped(steps.Blocks, func(b Block) Block {
		b.Fills, b.Stops = slices.Clone(b.Fills), slices.Clone(b.Stops)
		for i, fill := range b.Fills {
			b.Fills[i].Query = withTables(fill.Query, moved)
		}
		for i, stop := range b.Stops {
			b.Stops[i].Rows = withTables(stop.Rows, moved)
			t.Silent = append(t.Silent, stop.Guard)
		}
		return b
	})
	w := newStepsWriter(&steps, Script{n.Script.File, t.standIn(n.Script.Base.Work("own"))}, n.Options)
	if err := w.validateSteps(); err != nil {
		return err
	}
	labels := []Expr{}
	for i, r := range real.results {
		own := w.results[i]
		if site.Has(r.Table) {
			t.copy(r.Table, own.Table, site)
		}
		if r.Partitions == 0 {
			labels = append(labels, Infix(Ref("t", "table_name"), "=", r.label()), own.label())
			if r.dependsOnOld() && site.Has(r.prev) {
				t.copy(r.prev, own.prev, site)
			}
		}
	}
	if real.isSealed() && site.Has(real.sealTable()) && len(labels) > 0 {
		entries := columnsOf("t", mapped(journalColumns, func(c Column) string { return c.Name })...)
		entries[0] = Item{Case(labels...), "table_name"}
		t.fill(w.sealTable(), selectFrom(entries, from(real.sealTable(), "t")), site)
	}
	if err := t.add(w.stepsDDL(), w.stepsScript(w.blocks())); err != nil || site.Empty {
		return err
	}
	for i, r := range real.results {
		if err := t.compare(r, w.results[i].Table, n, site); err != nil {
			return err
		}
	}
	return nil
}

// add takes in what the writer has made of stand-ins. No literal or comment of ours holds a semicolon.
func (t *Trial) add(scripts ...string) error {
	var code strings.Builder
	for line := range strings.Lines(lines(scripts...) + "\n") {
		if !strings.HasPrefix(line, "--") {
			code.WriteString(strings.ReplaceAll(line, "; ", ";\n"))
		}
	}
	for statement := range strings.SplitSeq(code.String(), ";\n") {
		// The tables are to outlast the script, for the questions that follow it.
		if statement = strings.TrimSpace(statement); statement == "" || strings.HasPrefix(statement, "drop table ") {
			continue
		}
		kind, ok := t.kindOf(statement)
		if !ok {
			return fmt.Errorf("a dry run cannot have the statement %.80q", statement)
		}
		t.Statements = append(t.Statements, Statement{statement, kind})
	}
	return nil
}

// kindOf is the second lock: it knows no statement that could change a permanent table.
func (t *Trial) kindOf(statement string) (StatementKind, bool) {
	switch verb := strings.Fields(statement)[0]; {
	case verb == "set", verb == "reset":
		return Sets, true
	case strings.HasPrefix(statement, createTemporary):
		return Creates, true
	case verb != "select" && verb != "with" && verb != "insert":
		return 0, false
	}
	kind := Reads
	for line := range strings.Lines(statement) {
		if words := strings.Fields(line); len(words) > 3 && words[0] == "insert" {
			if kind = Fills; !strings.HasPrefix(words[3], t.prefix) {
				return 0, false
			}
		}
	}
	return kind, true
}

// verdictItems begin the select list of a checkpoint. A trial is told what every guard says, and goes on.
func (c *checkpoint) verdictItems() []Item {
	if !c.table.isStandIn() {
		return []Item{{choose(c.stops, verdictOK), "verdict"}}
	}
	said := mapped(c.stops, func(stop branch) Expr {
		opening := stop.then
		if opening.kind == callNode {
			opening = opening.args[0]
		}
		guard, _, _ := strings.Cut(strings.TrimPrefix(opening.text, "STOP "), ":")
		return Case(stop.when, Call("coalesce", stop.then, opening), Text("PASS "+guard))
	})
	return []Item{{verdictOK, "verdict"}, {Call("concat_ws", append([]Expr{Text("\n"), Text("")}, said...)...), "guards"}}
}

// printVerdict shows what verdictItems have found.
func (c *checkpoint) printVerdict() string {
	items := c.verdictItems()
	return statement("", selectFrom(columnsOf("g", items[len(items)-1].Name), from(c.table, "g")))
}
