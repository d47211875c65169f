package export

import (
	"slices"
	"strings"

	"scd2hive/translate/datastage/graph"
)

// cloudOptions are a node's connection properties, which hold both the login and what the node does.
type cloudOptions graph.Properties

// get finds an option by its plainName, since each connector groups and prefixes them in its own way.
// Those of the native connectors start with an underscore, and win over their leftover twins.
func (options cloudOptions) get(names ...string) string {
	for _, prefix := range []string{"_", ""} {
		for _, p := range options {
			if strings.HasPrefix(p.Name, prefix) && slices.Contains(names, plainName(p.Name)) && !isDetail(p.Name) {
				return p.Value
			}
		}
	}
	return ""
}

// isDetail spots the options that share a name with a main one: the table to partition by, a work table, or what
// the SQL builder remembers of a statement.
func isDetail(name string) bool {
	group := name[:max(0, strings.LastIndexByte(name, '.'))]
	return strings.Contains(group, "partition") || strings.Contains(group, "work_table") || strings.Contains(group, "load") ||
		strings.HasPrefix(group, "sql.") && strings.HasSuffix(group, "_statement")
}

func (s site) cloudAccess(_ end, writes bool) *graph.Access {
	options := cloudOptions(s.options)
	product, _, _ := strings.Cut(strings.ToLower(string(s.Type)), "connector")
	a := &graph.Access{
		Database: graph.Database(product), Login: identity(options.get("username")),
		Connection: identity(s.record.get("CloudConnection"), options.get("host"), options.get("database"), options.get("servicename", "sid")),
		Table:      strings.Join(scripts(options.get("schemaname"), options.get("tablename")), "."),
	}
	if options.get("beforeafter") != "false" && s.options.Value("before_after_sql") != "false" {
		a.BeforeSQL = scripts(options.get("before", "beforesql", "staticbeforesql"), options.get("beforenode", "beforesqlnode"))
		a.AfterSQL = scripts(options.get("afternode", "aftersqlnode"), options.get("after", "aftersql"))
	}
	if writes {
		readCloudWrite(a, options)
	} else {
		readCloudSource(a, options)
	}
	if a.Generated {
		setClauses(a, options.get("whereclause"), options.get("otherclause"), writes)
	}
	if scope := options.get("tablescope"); a.Generated && strings.Contains(scope, "partition") {
		a.Unreadable = append(a.Unreadable, onePartition)
	}
	if writes && options.get("preservetrailingblanks") == "false" {
		a.Unverified = append(a.Unverified, dropsBlanks)
	}
	for _, p := range options {
		if noteUntranslated(a, p.Name, p.Value); readsFromFile(p.Name, p.Value) {
			a.Unreadable = append(a.Unreadable, sqlInFile)
		}
	}
	return a
}

func readCloudSource(a *graph.Access, options cloudOptions) {
	generate := options.get("generatesql")
	a.Generated = generate == "true" || generate == "" && options.get("readmode") != "select" && (a.Table != "" || options.get("selectstatement") == "")
	if !a.Generated {
		a.Select = options.get("selectstatement")
	}
	if isOn(options.get("limitrows")) || isOn(options.get("rowlimit")) || isOn(options.get("bytelimit")) ||
		strings.TrimSuffix(options.get("samplingtype"), "none") != "" {
		a.Unreadable = append(a.Unreadable, "the stage limits the number of rows it reads")
	}
}

func readCloudWrite(a *graph.Access, options cloudOptions) {
	setTableAction(a, strings.TrimPrefix(options.get("tableaction"), "_"))
	a.Generated = options.get("generatesql") != "false"
	a.KeyColumns, a.UpdateColumns = columnList(options.get("keycolumnnames", "keycolumns")), columnList(options.get("updatecolumns"))
	mode := firstOf(options.get("writemode"), "insert")
	switch {
	case a.Database == graph.Oracle && oracleModes[mode] != graph.NoWrite:
		a.Mode = oracleModes[mode]
	case strings.HasPrefix(mode, "update_statement"):
		a.Mode, a.Block = graph.RunBlock, options.get("updatestatement")
	case slices.Contains([]string{"pl_sql", "custom"}, mode) || strings.HasPrefix(mode, "user"):
		a.Mode = graph.RunBlock
	default:
		setModeByLabel(a, firstOf(connectorModes[mode], mode))
	}
	switch {
	case a.Mode == graph.RunBlock:
		a.Generated, a.Block = false, firstOf(a.Block, options.get("plsqlstatement", "customstatements", "statements"), options.get("userdefinedsql"))
	case a.Mode == graph.BulkLoad:
		a.Generated = true
	case !a.Generated:
		setStatements(a, func(verb string) string { return options.get(strings.ToLower(verb) + "statement") })
	}
	if a.Mode != graph.Insert {
		a.Unverified = append(a.Unverified, "its write mode, "+mode+", and its keys")
	}
}
