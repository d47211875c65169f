package export

import (
	"slices"
	"strings"

	"scd2hive/translate/datastage/graph"
)

const (
	sqlInFile    = "the SQL is in a file that the export lacks"
	onePartition = "the stage works on one partition of the table"
	dropsBlanks  = "it is set not to preserve trailing blanks, which the HQL keeps"
)

// connectorModes are Oracle's WriteMode numbers. The other products have shown no other meaning for those up to 5.
var connectorModes = map[string]string{
	"0": "insert", "1": "update", "2": "delete", "3": "insert then update", "4": "update then insert", "5": "delete then insert",
}

var oracleModes = map[string]graph.WriteMode{"6": graph.BulkLoad, "8": graph.RunBlock, "9": graph.InsertNewOnly}

// untranslatedOptions change which rows a connector reads or writes. They are listed by plainName.
var untranslatedOptions = map[string]string{
	"beginsql": "runs SQL for each transaction", "endsql": "runs SQL for each transaction",
	"beforesqlfile": "runs SQL from a file", "aftersqlfile": "runs SQL from a file",
	"sourcetemporalsupport": "uses temporal tables", "targettemporalsupport": "uses temporal tables",
	"startrow": "limits the number of rows", "endrow": "limits the number of rows",
	"manualmode": "only writes files for a later load", "rowstart": "limits the number of rows", "rowend": "limits the number of rows",
	"actioncolumn": "takes the write mode of each row from a column",
}

// plainName is equal for an option's names in a connector's XML and in a Cloud Pak flow.
func plainName(name string) string {
	return strings.ToLower(strings.ReplaceAll(name[strings.LastIndexByte(name, '.')+1:], "_", ""))
}

func noteUntranslated(a *graph.Access, name, value string) {
	if why := untranslatedOptions[plainName(name)]; why != "" && isOn(value) && !slices.Contains(a.Unreadable, "the stage "+why) {
		a.Unreadable = append(a.Unreadable, "the stage "+why)
	}
}

// noteUntranslatedWithin passes over what stands under an option that is switched off.
func noteUntranslatedWithin(a *graph.Access, group *element) {
	for _, option := range group.children {
		if value := option.value(); value != "0" {
			noteUntranslated(a, option.name, value)
			noteUntranslatedWithin(a, option)
		}
	}
}

// connectorReader returns nil for a connector that is not one to a database, such as the File Connector.
func (b *jobBuilder) connectorReader(s site) accessReader {
	product, _, _ := strings.Cut(strings.ToLower(string(s.Type)), "connector")
	database := graph.Database(product)
	stage, problem := parseXML([]byte(s.options.Value("XMLProperties")), 1)
	b.noteLoginElements(stage.child("Connection"))
	usage := stage.child("Usage")
	if !slices.Contains([]graph.Database{graph.Oracle, graph.DB2, graph.ODBC}, database) && usage.child("SQL").name == "" && usage.child("TableName").name == "" {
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

func readsFromFile(option, value string) bool {
	name := plainName(option)
	return strings.HasPrefix(name, "read") && strings.Contains(name, "fromfile") && isOn(value)
}

func statement(a *graph.Access, e *element) string {
	for _, option := range e.children {
		if readsFromFile(option.name, option.value()) {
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
	a.Generated = generate == "1" || generate == "" && !hasStatement(usage, writes)
	if writes {
		readConnectorWrite(a, usage)
	} else if !a.Generated {
		a.Select = statement(a, connectorStatement(usage, "SelectStatement"))
	}
	if a.Generated {
		clause := func(name string) string {
			return firstOf(usage.child("SQL", name).value(), usage.child(name).value(), connectorStatement(usage, "SelectStatement").child(name).value())
		}
		setClauses(a, clause("WhereClause"), clause("OtherClause"), writes)
	}
	noteUntranslatedWithin(a, usage)
	a.Partitioned = !writes && isOn(firstOf(usage.child("EnablePartitionedReads").value(),
		usage.child("SQL", "EnablePartitionedReads").value(), usage.child("SQL", "EnablePartitioning").value()))
	a.SkipsRows = writes && usage.child("Session", "FailOnRowErrorPX").value() == "0"
	if a.Generated && isOn(usage.child("TableName", "TableScope").value()) {
		a.Unreadable = append(a.Unreadable, onePartition)
	}
	if !writes && isOn(usage.child("LimitRows").value()) {
		a.Unreadable = append(a.Unreadable, "the stage limits the number of rows it reads")
	}
	if !writes && isOn(usage.child("ReadMode").value()) {
		a.Unreadable = append(a.Unreadable, "the stage reads through PL/SQL or another mode than SELECT")
	}
}

func hasStatement(usage *element, writes bool) bool {
	verbs := []string{"Select"}
	if writes {
		verbs = []string{"Insert", "Update", "Delete"}
	}
	return slices.ContainsFunc(verbs, func(verb string) bool { return connectorStatement(usage, verb+"Statement").value() != "" })
}

// connectorStatement finds a statement in the group SQL, which Snowflake's connector does not have.
func connectorStatement(usage *element, name string) *element {
	if e := usage.child("SQL", name); e.name != "" {
		return e
	}
	return usage.child(name)
}

// setClauses takes what a stage adds to the SQL that it generates.
func setClauses(a *graph.Access, where, others string, writes bool) {
	switch {
	case where+others == "":
	case writes:
		a.Unreadable = append(a.Unreadable, "the stage adds a clause to the statement that it generates")
	default:
		if words := strings.Fields(where); len(words) > 0 && strings.EqualFold(words[0], "where") {
			where = strings.TrimSpace(where[len("where"):])
		}
		a.Where, a.Clauses = where, others
		a.Unverified = append(a.Unverified, "its Where clause and Other clause were taken to apply to the generated query")
	}
}

// columnList reads names that are given one at a time, or with commas between them.
func columnList(texts ...string) []string {
	names := strings.Split(strings.Join(texts, ","), ",")
	for i, name := range names {
		names[i] = strings.TrimSpace(name)
	}
	return scripts(names...)
}

func listedColumns(group *element, name string) []string {
	var texts []string
	for _, e := range group.all(name) {
		texts = append(texts, e.value())
	}
	return columnList(texts...)
}

func readConnectorWrite(a *graph.Access, usage *element) {
	sql := usage.child("SQL")
	setConnectorMode(a, usage.child("WriteMode").value(), usage)
	switch {
	case a.Mode == graph.BulkLoad:
		a.Generated = true
	case a.Mode == graph.RunBlock:
		a.Generated = false
		a.Block = firstOf(statement(a, sql.child("PlSqlStatement")), statement(a, userDefinedSQL(usage)))
	case !a.Generated:
		setStatements(a, func(verb string) string { return statement(a, connectorStatement(usage, verb+"Statement")) })
	}
	a.KeyColumns, a.UpdateColumns = listedColumns(sql, "KeyColumns"), listedColumns(sql, "UpdateColumns")
	if usage.child("Session", "PreserveTrailingBlanks").value() == "0" {
		a.Unverified = append(a.Unverified, dropsBlanks)
	}
	action := usage.child("TableAction")
	setTableAction(a, action.value())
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

// userDefinedSQL finds the statements of the mode that each product names in its own way.
func userDefinedSQL(usage *element) *element {
	for _, name := range []string{"User-definedSQL", "UserDefinedSQL", "User-defined", "UserDefined", "CustomStatements"} {
		e := connectorStatement(usage, name)
		if statements := e.child("Statements"); statements.name != "" {
			return statements
		}
		if e.name != "" {
			return e
		}
	}
	return &element{}
}

func setConnectorMode(a *graph.Access, number string, usage *element) {
	label := connectorModes[number]
	switch {
	case a.Database == graph.Oracle && oracleModes[number] != graph.NoWrite:
		a.Mode = oracleModes[number]
		return
	case label != "":
		setModeByLabel(a, label)
	case userDefinedSQL(usage).value() != "":
		a.Mode, label = graph.RunBlock, "user-defined SQL"
	case number == "" && a.Generated:
		a.Mode, a.Unverified = graph.Insert, append(a.Unverified, "it names no write mode, and was taken to insert")
		return
	case a.Database == graph.DB2 && usage.child("BulkLoad").name != "":
		a.Mode, label = graph.BulkLoad, "bulk load"
	default:
		setUnknownMode(a, number)
		return
	}
	shown := number == "4" && (a.Database == graph.DB2 || a.Database == graph.ODBC)
	if a.Database != graph.Oracle && number != "0" && !shown || connectorModes[number] == "" {
		a.Unverified = append(a.Unverified, "its write mode, number "+number+", was read as "+label)
	}
}
