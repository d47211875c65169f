package hql

import (
	"slices"
	"strings"
)

// The hivevars that every load knows.
const (
	runTimeVar   = "run_ts"
	firstLoadVar = "first_load"
)

// params lists the hivevars that the load needs, run_ts first.
func (w *writer) params() []Param {
	params := []Param{{runTimeVar, TimeParam}}
	for _, p := range append(w.nameParams(), w.Params...) {
		if !slices.ContainsFunc(params, func(known Param) bool { return known.Name == p.Name }) {
			params = append(params, p)
		}
	}
	return params
}

// nameParams lists the hivevars that name the databases of the load's own tables.
func (w *writer) nameParams() []Param {
	var params []Param
	for _, table := range w.ownTables() {
		if p := (Param{table.DatabaseVar, NameParam}); p.Name != "" && !slices.Contains(params, p) {
			params = append(params, p)
		}
	}
	return params
}

func (k ParamKind) example() string {
	return [...]string{TextParam: "TEXT", NumberParam: "NUMBER", TimeParam: "YYYY-MM-DD[ HH:MM:SS]", NameParam: "NAME"}[k]
}

// isMalformed also holds for a hivevar that is not set, which Hive leaves as it is written.
func (p Param) isMalformed() string {
	value := HivevarString(p.Name)
	switch p.Kind {
	case NumberParam:
		return "not (" + value + " rlike '^([-+]?[0-9]*[.]?[0-9]+)?$')"
	case NameParam:
		return "not (" + value + " rlike '^[A-Za-z0-9_]+$')"
	case TimeParam:
		// Older versions read February 30 as a day in March, so the value must also survive a round trip.
		return "not (" + value + " rlike '^[0-9]{4}-[0-9]{2}-[0-9]{2}( [0-9]{2}:[0-9]{2}:[0-9]{2}([.][0-9]{1,9})?)?$')\n" +
			"  or coalesce(instr(cast(cast(" + value + " as timestamp) as string), substr(" + value + ", 1, 19)), 0) <> 1"
	case TextParam:
	}
	return value + " like '_{hivevar:%'"
}

func (p Param) complaint() string {
	return p.Name + " is not set or not well formed. Pass --hivevar " + p.Name + "=" + p.Kind.example()
}

func (w *writer) guardHivevars(c *checkpoint) {
	for _, p := range w.params() {
		c.stop(BadHivevar, p.isMalformed(), p.complaint())
	}
	for _, check := range w.ParamChecks {
		c.stop(BadHivevar, check.Fails.String(), check.Problem+". Check the hivevars.")
	}
}

// paramsOfAudit lists the hivevars that check.hql and reconcile.hql need. Most loads have none.
func (w *writer) paramsOfAudit() []Param {
	read := Concat(append(w.targetKeys(), w.Current, Text(w.Validity.OpenEnd))...)
	return slices.DeleteFunc(w.params(), func(p Param) bool { return p.Name != w.Target.DatabaseVar && !read.mentions(Hivevar(p.Name)) })
}

func namesAmong(params []Param) []Param {
	return slices.DeleteFunc(params, func(p Param) bool { return p.Kind != NameParam })
}

// hivevarStatements guard hivevars that cannot wait for a checkpoint. A bad name needs no assertion: it fails the first
// statement that uses it.
func hivevarStatements(params []Param) string {
	if len(params) == 0 {
		return ""
	}
	stops := mapped(params, func(p Param) branch {
		return branch{Text(p.isMalformed()), Text(stopMessage(BadHivevar, p.complaint()))}
	})
	verdict := selectList([]item{{choose(stops, Text(verdictOK)).String(), "verdict"}})
	if !slices.ContainsFunc(params, func(p Param) bool { return p.Kind != NameParam }) {
		return verdict + ";"
	}
	return lines(verdict+";", "select assert_true(max(g.verdict) = "+verdictOK+") as passed", "from "+subquery(verdict, "g")+";")
}

// runIdentity is the same text for two attempts at one run, and begins with the run's date.
func (w *writer) runIdentity() string {
	parts := []string{"cast(" + RunTime + " as string)"}
	for _, p := range w.params()[1:] {
		parts = append(parts, "'"+p.Name+"="+Hivevar(p.Name)+"'")
	}
	if len(parts) == 1 {
		return parts[0]
	}
	return "concat_ws(' ', " + strings.Join(parts, ", ") + ")"
}
