package hql

import "slices"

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
func (p Param) isMalformed() Expr {
	value := Hivevar(p.Name)
	switch p.Kind {
	case NumberParam:
		return Format("not ({1} rlike '^([-+]?[0-9]*[.]?[0-9]+)?$')", value)
	case NameParam:
		return Format("not ({1} rlike '^[A-Za-z0-9_]+$')", value)
	case TimeParam:
		// Older versions read February 30 as a day in March, so the value must also survive a round trip.
		return Format("not ({1} rlike '^[0-9]{4}-[0-9]{2}-[0-9]{2}( [0-9]{2}:[0-9]{2}:[0-9]{2}([.][0-9]{1,9})?)?$') "+
			"or coalesce(instr(cast(cast({1} as timestamp) as string), substr({1}, 1, 19)), 0) <> 1", value)
	case TextParam:
	}
	// A client puts U+FFFD in place of what its locale cannot decode.
	return Format("{1} rlike {2}", value, Text(`^.[{]hivevar:|\uFFFD`))
}

func (p Param) complaint() string {
	return p.Name + " is not set or not well formed. Pass --hivevar " + p.Name + "=" + p.Kind.example()
}

func (w *writer) guardHivevars(c *checkpoint) {
	for _, p := range w.params() {
		c.stop(BadHivevar, p.isMalformed(), p.complaint())
	}
	for _, check := range w.ParamChecks {
		c.stop(BadHivevar, check.Fails, check.Problem+". Check the hivevars.")
	}
}

// paramsOfAudit lists the hivevars that check.hql and reconcile.hql need. Most loads have none.
func (w *writer) paramsOfAudit() []Param {
	read := together(append(w.targetKeys(), w.Current, w.Validity.OpenEnd)...).Hivevars()
	return slices.DeleteFunc(w.params(), func(p Param) bool { return p.Name != w.Target.DatabaseVar && !slices.Contains(read, p.Name) })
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
	stops := mapped(params, func(p Param) branch { return branch{p.isMalformed(), stopMessage(BadHivevar, p.complaint())} })
	if !slices.ContainsFunc(params, func(p Param) bool { return p.Kind != NameParam }) {
		return statement("", compact{verdictOf(stops)})
	}
	return verdictStatements(stops)
}

// wholeHivevars stops a script whose hivevars would not arrive as they were given. Hive pastes them in as raw text, and
// then reads quotes and backslashes in a literal, but not in a name. So a field is made by one and found by the other.
func wholeHivevars(params []Param) string {
	var fields []Expr
	for _, p := range params {
		if p.Name != runTimeVar && p.Kind != NameParam {
			label := string(BadHivevar) + " " + p.Name + "=" + pasted(p.Name)
			fields = append(fields, apply(fieldNode, ".`"+label+"`", Call("named_struct", Number("'"+label+"'"), verdictOK)))
		}
	}
	if len(fields) == 0 {
		return ""
	}
	return lines(prose("Hive would alter a value that holds a quote or a backslash. This fails instead, as it cannot find the field."),
		statement("", selectFrom([]Item{{Call("greatest", append(fields, verdictOK)...), "verdict"}})))
}

// opening is all that a nightly script needs before it reads a table. Its first checkpoint must have guardHivevars.
func (w *writer) opening() string {
	return paragraphs(w.settings(), wholeHivevars(w.params()), hivevarStatements(namesAmong(w.params())))
}

// runIdentity is the same text for two attempts at one run, and begins with the run's date.
func (w *writer) runIdentity() Expr {
	parts := []Expr{Cast(RunTime, "string")}
	for _, p := range w.params()[1:] {
		parts = append(parts, Text(" "+p.Name+"="), Hivevar(p.Name))
	}
	if len(parts) == 1 {
		return parts[0]
	}
	return Format("concat_ws('', {1...})", parts...)
}
