package export

import (
	"slices"
	"strings"

	"scd2hive/translate/datastage/graph"
)

// enterpriseStages are the parallel database stages that came before connectors, by type in lower case.
var enterpriseStages = map[string]graph.Database{
	"pxoracle": graph.Oracle, "pxdb2": graph.DB2, "pxodbc": graph.ODBC,
	"pxsqlsvr": "sqlserver", "pxsybase": "sybase", "pxteradata": "teradata", "pxinformixcli": "informix", "pxnetezza": "netezza",
}

// pluginStages are the database plug-ins of server jobs, by type in lower case.
var pluginStages = map[string]graph.Database{
	"oraoci": graph.Oracle, "oraoci8": graph.Oracle, "oraoci9": graph.Oracle, "dsdb2": graph.DB2, "dsdb2px": graph.DB2, "drs": graph.ODBC,
}

// accessReader reads what a database stage does for one of its links.
type accessReader func(e end, writes bool) *graph.Access

func (b *jobBuilder) readDatabase(s site) {
	read := b.accessReaderFor(s)
	if read == nil {
		return
	}
	for _, in := range s.inputs {
		in.link.Write = checked(read(in, true))
	}
	for _, out := range s.outputs {
		// In a parallel job, what leaves a stage that writes is the rows it could not write.
		if len(s.inputs) > 0 && b.job.Kind == graph.Parallel {
			out.link.Kind = graph.Reject
			continue
		}
		out.link.Read = checked(read(out, false))
		out.link.Read.Sparse = out.link.Kind == graph.Reference && isOn(out.options.Value(`lookup\type`))
	}
}

// checked notes an access that lacks what it needs to run, so that it never passes for one that does nothing.
func checked(a *graph.Access) *graph.Access {
	switch {
	case a.Unreadable != nil:
	case a.Generated && a.Table == "":
		a.Unreadable = []string{"the stage names no table"}
	case !a.Generated && firstOf(a.Select, a.Insert, a.Update, a.Delete, a.Block) == "":
		a.Unreadable = []string{"the stage has no SQL"}
	}
	return a
}

func (b *jobBuilder) accessReaderFor(s site) accessReader {
	kind := strings.ToLower(string(s.Type))
	switch {
	case s.record.get("CloudConnection") != "":
		return s.cloudAccess
	case strings.Contains(kind, "connector"):
		return b.connectorReader(s)
	case enterpriseStages[kind] != "":
		return func(e end, writes bool) *graph.Access {
			return enterpriseAccess(enterpriseStages[kind], e.options, writes)
		}
	case pluginStages[kind] != "":
		return func(e end, writes bool) *graph.Access {
			return pluginAccess(pluginStages[kind], s.options, e.options, writes)
		}
	case kind == "tdmloadpx" && len(s.outputs) == 0:
		return s.multiLoadAccess
	case kind == "codbcstage":
		return s.odbcAccess
	default:
		return nil
	}
}

func scripts(texts ...string) []string {
	if texts = slices.DeleteFunc(texts, func(text string) bool { return text == "" }); len(texts) > 0 {
		return texts
	}
	return nil
}

var tableActions = map[string]graph.TableAction{
	"": graph.Append, "append": graph.Append, "create": graph.Create, "replace": graph.Replace, "truncate": graph.Truncate,
	"0": graph.Append, "1": graph.Create, "2": graph.Replace, "3": graph.Truncate,
}

func setTableAction(a *graph.Access, name string) {
	action, known := tableActions[name]
	if !known {
		a.Unreadable = append(a.Unreadable, "the table action "+name+" is unknown")
	}
	a.TableAction = action
}

func setUnknownMode(a *graph.Access, name string) {
	a.Mode, a.Unreadable = graph.UnknownWrite, append(a.Unreadable, "the write mode "+firstOf(name, "(none)")+" is unknown")
}

// modesByVerbs maps the verbs of a write mode's label, in their order.
var modesByVerbs = map[string]graph.WriteMode{
	"insert": graph.Insert, "update": graph.Update, "delete": graph.Delete, "load": graph.BulkLoad,
	"insert update": graph.InsertThenUpdate, "update insert": graph.UpdateThenInsert,
	"delete insert": graph.DeleteThenInsert, "replace": graph.DeleteThenInsert,
	"merge": graph.UpdateThenInsert, "upsert": graph.UpdateThenInsert,
}

// setModeByLabel reads a mode that is given in words: "update_then_insert", "Update existing rows only".
func setModeByLabel(a *graph.Access, label string) {
	words := strings.FieldsFunc(strings.ToLower(label), func(c rune) bool { return c == ' ' || c == '_' })
	verbs := slices.DeleteFunc(slices.Clone(words), func(word string) bool { return modesByVerbs[word] == graph.NoWrite })
	a.Mode = modesByVerbs[strings.Join(verbs, " ")]
	switch {
	case a.Mode == graph.NoWrite:
		setUnknownMode(a, label)
	case a.Mode == graph.Insert && slices.Contains(words, "new") && slices.Contains(words, "only"):
		a.Mode = graph.InsertNewOnly
	case slices.Contains(words, "clear") || slices.Contains(words, "truncate") || slices.Contains(words, "overwrite"):
		a.TableAction = graph.Truncate
	}
}

func enterpriseAccess(database graph.Database, options graph.Properties, writes bool) *graph.Access {
	a := &graph.Access{
		Database:   database,
		Connection: identity(options.Value("server"), options.Value("dbname"), options.Value("data_source")),
		Login:      identity(firstOf(options.Value("user"), nestedValue(options, "dboptionssel", "user"))),
		Table:      options.Value("tablename"),
		BeforeSQL:  scripts(options.Value("open")), AfterSQL: scripts(options.Value("close")),
	}
	switch operator := options.Value("operator"); {
	case !writes:
		readEnterpriseSource(a, options)
	case strings.HasSuffix(operator, "write") || strings.HasSuffix(operator, "load"):
		a.Generated, a.Mode = true, graph.BulkLoad
		setTableAction(a, options.Value("mode"))
	case strings.HasSuffix(operator, "upsert"):
		readEnterpriseUpsert(a, options)
	default:
		setUnknownMode(a, operator)
	}
	return a
}

// nestedValue finds an option of a list's first item, or else one that stands alone.
func nestedValue(options graph.Properties, list, name string) string {
	if items := options.All(list); items != nil {
		return firstOf(items[0].Options.Value(name), options.Value(name))
	}
	return options.Value(name)
}

func readEnterpriseSource(a *graph.Access, options graph.Properties) {
	a.Partitioned = firstOf(nestedValue(options, "query", "part"), nestedValue(options, "tablename", "part")) != ""
	if options.Value("selection") != "table" {
		a.Select = firstOf(options.Value("query"), options.Value("sqlBuilderQuery"))
	}
	if a.Generated = a.Select == ""; a.Generated {
		a.Where = firstOf(nestedValue(options, "tablename", "filter"), nestedValue(options, "tablename", "where"))
		if nestedValue(options, "tablename", "selectlist") != "" {
			a.Unreadable = append(a.Unreadable, "the table is read through a select list")
		}
	}
	if a.Database != graph.DB2 {
		a.Unverified = append(a.Unverified, "the table or query that this Enterprise stage reads")
	}
}

func readEnterpriseUpsert(a *graph.Access, options graph.Properties) {
	a.Insert, a.Update, a.Delete = options.Value("insert"), options.Value("update"), options.Value("delete")
	// The operator has no statement for deletes: the stage passes one as the update.
	if strings.HasPrefix(strings.ToUpper(a.Update), "DELETE") {
		a.Update, a.Delete = "", a.Update
	}
	// The stage keeps the insert of an earlier mode.
	if mode := options.Value("upsertselection"); strings.HasSuffix(mode, "update") && !strings.Contains(mode, "ins") {
		a.Insert = ""
	}
	setModeByStatements(a)
	if a.Mode != graph.UpdateThenInsert {
		return
	}
	if order := options.Value("upsertmode"); order != "" {
		setModeByLabel(a, order)
		return
	}
	if options.Value("update_first") == "" {
		a.Mode = graph.InsertThenUpdate
	}
	a.Unverified = append(a.Unverified, "whether an Enterprise upsert tries its insert or its update first")
}

func setModeByStatements(a *graph.Access) {
	var verbs []string
	for _, statement := range []field{{"delete", a.Delete}, {"update", a.Update}, {"insert", a.Insert}} {
		if statement.value != "" {
			verbs = append(verbs, statement.name)
		}
	}
	setModeByLabel(a, strings.Join(verbs, " "))
}

func pluginAccess(database graph.Database, stage, pin graph.Properties, writes bool) *graph.Access {
	a := &graph.Access{
		Database:   database,
		Connection: identity(stage.Value("DATABASE"), stage.Value("DSN")),
		Login:      identity(firstOf(stage.Value("USERID"), stage.Value("USERNAME"))),
		Table:      firstOf(pin.Value("TABLE"), pin.Value("SOURCETABLES")),
		BeforeSQL:  scripts(pin.Value("BEFORESQL")), AfterSQL: scripts(pin.Value("AFTERSQL")),
		Unverified: []string{"the options of a server database plug-in"},
	}
	var sql string
	switch strings.ToLower(pin.Value("GENSQL")) {
	case "yes", "":
		a.Generated = true
	case "no":
		sql = pin.Value("USERSQL")
	default:
		sql = firstOf(pin.Value("SQLBUILDERSQL"), pin.Value("FULLYGENSQL"))
	}
	if strings.HasPrefix(strings.ToUpper(sql), "FILE=") || strings.HasPrefix(strings.ToUpper(sql), "{FILE}") {
		a.Unreadable = append(a.Unreadable, sqlInFile)
	}
	switch {
	case !writes && a.Generated:
		a.Where, a.Clauses = pin.Value("WHERE_CLAUSE"), pin.Value("OTHER_CLAUSES")
	case !writes:
		a.Select = sql
	case a.Generated:
		setModeByLabel(a, pin.Value("DOUPDATE"))
	default:
		a.Mode, a.Block = graph.RunBlock, sql
	}
	if clearing := strings.ToLower(pin.Value("DODELETE")); writes && clearing != "" && clearing != "no" {
		a.TableAction = graph.Truncate
	}
	return a
}

// odbcAccess goes by the statements, which the stage stores even when it generates them: what its Action numbers mean is unknown.
func (s site) odbcAccess(e end, writes bool) *graph.Access {
	a := &graph.Access{
		Database: graph.ODBC, Connection: identity(s.record.get("DSN")), Login: identity(s.record.get("UserName")),
		Table:      firstOf(e.pin.get("TableName"), e.pin.get("TableNames")),
		Unverified: []string{"the options of a server ODBC stage, and whether it clears the table"},
	}
	if !writes {
		a.Select = e.pin.get("SqlPrimary")
		if e.link.Kind == graph.Reference {
			a.Select = firstOf(e.pin.get("SqlRef"), a.Select)
		}
		a.Generated = a.Select == ""
		return a
	}
	a.Insert, a.Update, a.Delete = e.pin.get("SqlInsert"), e.pin.get("SqlUpdate"), e.pin.get("SqlDelete")
	// A DELETE that takes no value from the row is the one that clears the table.
	if a.Insert != "" && a.Delete != "" && !strings.Contains(a.Delete, "?") {
		a.BeforeSQL, a.Delete = []string{a.Delete}, ""
	}
	setModeByStatements(a)
	return a
}

// multiLoadAccess reads the Teradata MultiLoad stage, which can only write.
func (s site) multiLoadAccess(e end, _ bool) *graph.Access {
	a := &graph.Access{
		Database: "teradata", Connection: identity(s.options.Value("SERVER"), s.options.Value("DATABASE")),
		Generated: true, Table: e.options.Value("TABLE"),
		BeforeSQL: scripts(e.options.Value("BEFORESQL")), AfterSQL: scripts(e.options.Value("AFTERSQL")),
	}
	setModeByLabel(a, e.options.Value("LOADTYPE"))
	for _, option := range e.options {
		noteUntranslated(a, option.Name, option.Value)
	}
	if e.options.Value("USERSQL") != "" {
		a.Unreadable = append(a.Unreadable, "the stage loads through a statement of the job's own")
	}
	return a
}
