package export

import (
	"slices"
	"strings"

	"scd2hive/internal/datastage/graph"
)

const sqlInFile = "the SQL is in a file that the export lacks"

// connectorMode is a WriteMode number of a connector.
type connectorMode struct {
	mode     graph.WriteMode
	verified bool
}

var commonModes = map[string]connectorMode{
	"0": {graph.Insert, true}, "1": {graph.Update, false}, "2": {graph.Delete, false},
	"3": {graph.InsertThenUpdate, false}, "4": {graph.UpdateThenInsert, true}, "5": {graph.DeleteThenInsert, false},
}

// connectorModes differ between products. Of any other only 0, insert, is taken as known.
var connectorModes = map[graph.Database]map[string]connectorMode{
	graph.DB2:  commonModes,
	graph.ODBC: commonModes,
	graph.Oracle: {
		"0": {graph.Insert, true}, "1": {graph.Update, true}, "2": {graph.Delete, false},
		"3": {graph.InsertThenUpdate, false}, "4": {graph.UpdateThenInsert, true}, "5": {graph.DeleteThenInsert, true},
		"6": {graph.BulkLoad, true}, "8": {graph.RunBlock, true}, "9": {graph.InsertNewOnly, true},
	},
}

// connectorReader returns nil for a connector that is not one to a database, such as the File Connector.
func (b *jobBuilder) connectorReader(s site) accessReader {
	product, _, _ := strings.Cut(strings.ToLower(string(s.Type)), "connector")
	database := graph.Database(product)
	stage, problem := parseXML([]byte(s.options.Value("XMLProperties")), 1)
	b.noteLoginElements(stage.child("Connection"))
	usage := stage.child("Usage")
	if connectorModes[database] == nil && usage.child("SQL").name == "" && usage.child("TableName").name == "" {
		return nil
	}
	connection, ends := stage.child("Connection"), slices.Concat(s.inputs, s.outputs)
	if b.job.Kind == graph.Parallel && len(s.inputs) > 0 {
		ends = s.inputs
	}
	return func(e end, writes bool) *graph.Access {
		a := &graph.Access{
			Database: database, Login: identity(connection.child("Username").value()),
			Connection: identity(connection.child("Server").value(), connection.child("DataSource").value(), connection.child("Database").value(), connection.child("URL").value()),
		}
		if problem != nil {
			a.Unreadable = append(a.Unreadable, "the connector's properties are damaged: "+problem.reason)
		}
		before, after := connectorScripts(a, usage)
		if e.pin == ends[0].pin {
			a.BeforeSQL = before
		}
		if e.pin == ends[len(ends)-1].pin {
			a.AfterSQL = after
		}
		readUsage(a, linkUsage(a, usage, e), writes)
		if writes && stage.child("Common", "Context").value() == "1" {
			a.Unreadable = append(a.Unreadable, "the connector has an input link but is set up to read")
		}
		return a
	}
}

func (b *jobBuilder) noteLoginElements(e *element) {
	b.noteLoginText(string(e.text))
	for _, child := range e.children {
		b.noteLoginElements(child)
	}
}

// linkUsage lays the options of one link of a connector over those of the stage.
func linkUsage(a *graph.Access, stage *element, e end) *element {
	text := e.options.Value("XMLProperties")
	if text == "" {
		return stage
	}
	link, problem := parseXML([]byte(text), 1)
	if problem != nil {
		a.Unreadable = append(a.Unreadable, "the link's properties are damaged: "+problem.reason)
	}
	own := link.child("Usage")
	before, after := connectorScripts(a, own)
	a.BeforeSQL, a.AfterSQL = append(a.BeforeSQL, before...), append(after, a.AfterSQL...)
	return &element{children: slices.Concat(own.children, stage.children)}
}

// connectorScripts reads the before and after SQL, whose elements each product names in its own way.
func connectorScripts(a *graph.Access, usage *element) (before, after []string) {
	group := usage.child("BeforeAfter")
	if group.name == "" {
		group = usage.child("BeforeAfterSQL")
	}
	script := func(names ...string) string {
		return firstOf(statement(a, group.child(names[0])), statement(a, group.child(names[1])))
	}
	before = scripts(script("BeforeSQL", "before"), script("BeforeSQLNode", "beforeNode"))
	after = scripts(script("AfterSQLNode", "afterNode"), script("AfterSQL", "after"))
	if group.value() == "0" && len(before)+len(after) > 0 {
		a.Unverified = append(a.Unverified, "before and after SQL is present but switched off, and was left out")
		return nil, nil
	}
	return before, after
}

func statement(a *graph.Access, e *element) string {
	for _, option := range e.children {
		if strings.HasPrefix(option.name, "Read") && strings.Contains(option.name, "FromFile") && isOn(option.value()) {
			a.Unreadable = append(a.Unreadable, sqlInFile)
			return ""
		}
	}
	return e.value()
}

func readUsage(a *graph.Access, usage *element, writes bool) {
	a.Table = usage.child("TableName").value()
	// Where a mode has no user SQL, the switch is left out.
	generate := usage.child("GenerateSQL").value()
	a.Generated = generate == "1" || generate == "" && writes && usage.child("SQL", "InsertStatement").value() == ""
	if writes {
		readConnectorWrite(a, usage)
	} else if !a.Generated {
		a.Select = statement(a, usage.child("SQL", "SelectStatement"))
	}
	if a.Generated && isOn(usage.child("TableName", "TableScope").value()) {
		a.Unreadable = append(a.Unreadable, "the stage works on one partition of the table")
	}
	if !writes && isOn(usage.child("LimitRows").value()) {
		a.Unreadable = append(a.Unreadable, "the stage limits the number of rows it reads")
	}
	if !writes && isOn(usage.child("ReadMode").value()) {
		a.Unreadable = append(a.Unreadable, "the stage reads through PL/SQL or another mode than SELECT")
	}
}

func readConnectorWrite(a *graph.Access, usage *element) {
	sql := usage.child("SQL")
	setConnectorMode(a, usage.child("WriteMode").value(), sql)
	switch {
	case a.Mode == graph.BulkLoad:
		a.Generated = true
	case a.Mode == graph.RunBlock:
		a.Generated = false
		a.Block = firstOf(statement(a, sql.child("PlSqlStatement")), statement(a, userDefinedSQL(sql)))
	case !a.Generated:
		setStatements(a, func(verb string) string { return statement(a, sql.child(verb+"Statement")) })
	}
	for _, key := range sql.all("KeyColumns") {
		a.KeyColumns = append(a.KeyColumns, scripts(key.value())...)
	}
	action := usage.child("TableAction")
	setTableAction(a, action.value())
	if a.TableAction == graph.Create {
		a.Unverified = append(a.Unverified, "table action 1 is taken to mean create")
	}
	if a.TableAction == graph.Truncate && action.child("GenerateTruncateStatement").value() == "0" {
		a.Unreadable = append(a.Unreadable, "the table is emptied by a statement of the job's own")
	}
}

// setStatements takes only the statements that the mode runs: a stage keeps those of its earlier modes.
func setStatements(a *graph.Access, text func(verb string) string) {
	runs := func(modes ...graph.WriteMode) bool { return slices.Contains(modes, a.Mode) }
	if runs(graph.Insert, graph.InsertNewOnly, graph.InsertThenUpdate, graph.UpdateThenInsert, graph.DeleteThenInsert) {
		a.Insert = text("Insert")
	}
	if runs(graph.Update, graph.InsertThenUpdate, graph.UpdateThenInsert) {
		a.Update = text("Update")
	}
	if runs(graph.Delete, graph.DeleteThenInsert) {
		a.Delete = text("Delete")
	}
}

func userDefinedSQL(sql *element) *element {
	for _, name := range []string{"User-definedSQL", "UserDefinedSQL"} {
		if statements := sql.child(name, "Statements"); statements.name != "" {
			return statements
		}
		if e := sql.child(name); e.name != "" {
			return e
		}
	}
	return &element{}
}

func setConnectorMode(a *graph.Access, number string, sql *element) {
	known, found := connectorModes[a.Database][number]
	switch {
	case found:
	case number == "0":
		known = connectorMode{graph.Insert, true}
	case userDefinedSQL(sql).value() != "":
		known = connectorMode{graph.RunBlock, false}
	default:
		setUnknownMode(a, number)
		return
	}
	if a.Mode = known.mode; !known.verified {
		a.Unverified = append(a.Unverified, "the meaning of write mode "+number)
	}
}
