package exporttest

import (
	"fmt"
	"slices"
	"strings"

	"scd2hive/translate/datastage/graph"
)

// pinAccess is what a database stage does at one of its pins.
type pinAccess struct {
	*graph.Access
	pin *record
}

func (j *jobRecords) addAccess(r *record, stage *graph.Stage) {
	var all []pinAccess
	for _, link := range stage.Inputs {
		all = append(all, pinAccess{link.Write, j.to[link]})
	}
	for _, link := range stage.Outputs {
		all = append(all, pinAccess{link.Read, j.from[link]})
	}
	if all = slices.DeleteFunc(all, func(a pinAccess) bool { return a.Access == nil }); len(all) == 0 {
		return
	}
	server, user := or(all[0].Connection, "SAMPLEDB"), or(all[0].Login, "sample_login")
	var write func(pinAccess)
	switch kind := string(stage.Type); {
	case strings.Contains(kind, "Connector"):
		write = connector(r, all, server, user)
	case strings.HasPrefix(kind, "Px"):
		write = func(a pinAccess) { a.enterprise(server, user) }
	case kind == "CODBCStage":
		r.set("DSN", server, "UserName", user, "Password", Password)
		write = pinAccess.odbc
	default:
		r.option("DATABASE", server, "USERID", user, "PASSWORD", Password)
		write = pinAccess.plugin
	}
	for _, a := range all {
		a.pin.option(`lookup\type`, when(a.Sparse, "pxbridge", ""))
		write(a)
	}
}

func (a pinAccess) writes() bool { return strings.HasSuffix(a.pin.kind, "Input") }

// setting is an element of a connector's properties, or nothing if it has no content.
func setting(name, kind, value string, children ...string) string {
	if value == "" {
		return ""
	}
	value = strings.ReplaceAll(value, "]]>", "]]]]><![CDATA[>")
	return fmt.Sprintf("<%s modified='1' type='%s'><![CDATA[%s]]>%s</%[1]s>", name, kind, value, strings.Join(children, ""))
}

func connectorXML(parts ...string) string {
	return "<?xml version='1.0' encoding='UTF-16'?><Properties version='1.1'>" + strings.Join(parts, "") + "</Properties >"
}

// connector keeps the usage of a single link with the stage, and that of several with their pins.
func connector(stage *record, all []pinAccess, server, user string) func(pinAccess) {
	place := map[graph.Database]string{graph.DB2: "Database", graph.ODBC: "DataSource"}[all[0].Database]
	common := "<Common>" + setting("Context", "int", when(all[0].writes(), "2", "1")) + "</Common><Connection>" +
		setting(or(place, "Server"), "string", server) + setting("Username", "string", user) + setting("Password", "protectedstring", Password) + "</Connection>"
	stage.option("Username", "/Connection/Username", "Password", "/Connection/Password")
	if len(all) == 1 {
		return func(a pinAccess) { stage.option("XMLProperties", connectorXML(common, a.usage())) }
	}
	stage.option("XMLProperties", connectorXML(common))
	return func(a pinAccess) { a.pin.option("XMLProperties", connectorXML(a.usage())) }
}

var connectorModes = map[graph.WriteMode]string{
	graph.Insert: "0", graph.Update: "1", graph.Delete: "2", graph.InsertThenUpdate: "3", graph.UpdateThenInsert: "4",
	graph.DeleteThenInsert: "5", graph.BulkLoad: "6", graph.RunBlock: "8", graph.InsertNewOnly: "9", graph.UnknownWrite: "99",
}

func (a pinAccess) usage() string {
	parts := []string{
		"<Usage>", setting("WriteMode", "int", connectorModes[a.Mode]),
		setting("GenerateSQL", "bool", when(a.Mode == graph.BulkLoad, "", bit(a.Generated))),
		setting("TableName", "string", a.Table, setting("TableScope", "int", "0")), "<SQL>",
		setting("SelectStatement", "string", a.Select, setting("ReadFromFileSelect", "bool", "0")),
		setting("InsertStatement", "string", a.Insert), setting("UpdateStatement", "string", a.Update),
		setting("DeleteStatement", "string", a.Delete), setting("PlSqlStatement", "string", a.Block),
	}
	for _, key := range a.KeyColumns {
		parts = append(parts, setting("KeyColumns", "string", key))
	}
	parts = append(parts, setting("UpdateColumns", "string", strings.Join(a.UpdateColumns, ",")))
	names := [2]string{"before", "after"}
	if a.Database == graph.Oracle {
		names = [2]string{"BeforeSQL", "AfterSQL"}
	}
	return strings.Join(append(parts, "</SQL>", setting("TableAction", "int", when(a.writes(), number(a.TableAction), "")),
		setting("BeforeAfter", "bool", bit(len(a.BeforeSQL)+len(a.AfterSQL) > 0), setting(names[0], "string", script(a.BeforeSQL)), setting(names[1], "string", script(a.AfterSQL))),
		setting("EnablePartitionedReads", "bool", when(a.Partitioned, "1", "")),
		when(a.SkipsRows, "<Session>"+setting("FailOnRowErrorPX", "bool", "0")+"</Session>", ""),
		"</Usage>"), "")
}

func script(statements []string) string { return strings.Join(statements, ";\n") }

func (a pinAccess) enterprise(server, user string) {
	prefix := when(a.Database == graph.DB2, "db2", "ora")
	a.pin.option("server", server, "open", script(a.BeforeSQL), "close", script(a.AfterSQL))
	lists := graph.Properties{{Name: "dboptionssel", Value: "auto", Options: graph.Properties{{Name: "user", Value: user}, {Name: "password", Value: Password}}}}
	if a.Table != "" {
		lists = append(lists, graph.Property{Name: "tablename", Value: a.Table, Options: graph.Properties{{Name: "filter", Value: a.Where}}})
	}
	switch {
	case !a.writes():
		a.pin.option("selection", when(a.Generated, "table", "query"))
		lists = append(lists, graph.Property{Name: "query", Value: a.Select})
	case a.Generated:
		a.pin.option("operator", prefix+"write", "mode", []string{"append", "create", "replace", "truncate"}[a.TableAction])
	default:
		a.pin.option("operator", prefix+"upsert", "update", or(a.Update, a.Delete), "update_first", when(a.Mode == graph.UpdateThenInsert, "update_first", ""))
		lists = append(lists, graph.Property{Name: "insert", Value: a.Insert})
	}
	a.pin.options(lists)
}

var pluginModes = map[graph.WriteMode]string{
	graph.Insert: "Insert rows", graph.Update: "Update existing rows only", graph.Delete: "Delete existing rows only",
	graph.InsertThenUpdate: "Insert new rows or update existing rows", graph.UpdateThenInsert: "Update existing rows or insert new rows",
	graph.DeleteThenInsert: "Replace existing rows completely",
}

func (a pinAccess) plugin() {
	a.pin.option(when(a.writes(), "TABLE", "SOURCETABLES"), a.Table, "GENSQL", when(a.Generated, "Yes", "No"),
		"USERSQL", a.Select+a.Block+a.Update+a.Insert+a.Delete, "WHERE_CLAUSE", a.Where, "OTHER_CLAUSES", a.Clauses,
		"DOUPDATE", pluginModes[a.Mode], "DODELETE", when(a.writes(), when(a.TableAction == graph.Truncate, "Trunc", "No"), ""),
		"BEFORESQL", script(a.BeforeSQL), "AFTERSQL", script(a.AfterSQL))
}

func (a pinAccess) odbc() {
	a.pin.set("TableName", a.Table, "SqlPrimary", a.Select, "SqlInsert", a.Insert, "SqlUpdate", a.Update, "SqlDelete", a.Delete)
}
