package hql

import (
	"slices"
	"strings"
)

// header says what a script does, where it came from and how to run it.
func (w *writer) header(file, purpose string, params []Param) string {
	command := "beeline -f " + file
	for _, p := range params {
		command += " --hivevar " + p.Name + "=..."
	}
	status := "Status: ready"
	if w.Header.Review {
		status = "Status: review. Something was assumed or mended: read the findings in " + LoadFile + " before you run this."
	}
	return lines(prose(purpose), w.provenance(), Comment(status), Comment(strings.Join(packed(strings.SplitAfter("Run:    "+command, "..."), "", commentWidth), "\n       ")))
}

func (w *writer) provenance() string {
	if len(w.Header.Jobs) == 0 {
		return Comment("Written by scd2hive.")
	}
	return prose("Written by scd2hive from " + strings.Join(w.Header.Jobs, ", ") + ".")
}

func (w *writer) findings() string {
	if len(w.Header.Findings) == 0 {
		return ""
	}
	return Comment("Findings:\n" + strings.Join(mapped(w.Header.Findings, func(f string) string {
		return "  * " + strings.Join(packed(strings.Fields(f), " ", commentWidth), "\n    ")
	}), "\n"))
}

func (w *writer) loadHeader() string {
	var off, whole string
	if len(w.GuardsOff) > 0 {
		off = prose("Guards turned off: " + strings.Join(mapped(w.GuardsOff, func(g Guard) string { return string(g) }), ", ") + ".")
	}
	if reason := w.wholeHistoryReason(); w.Layout == PartitionedLayout && reason != "" {
		whole = prose("Although the table is partitioned, each night reads and writes all of it, since " + reason + ".")
	}
	hivevars := mapped(w.params(), func(p Param) string { return "Hivevar " + p.Name + " = " + p.Kind.example() })
	hivevars[0] += ", the clock of the job and the same for a rerun. Only to load an empty table, add first_load=true."
	return lines(
		w.header(LoadFile, "The nightly SCD type 2 load of "+w.Target.plain()+". Run "+DDLFile+" once before the first.", w.params()),
		Comment(strings.Join(hivevars, "\n")),
		prose("A guard that fires prints STOP and what to do, and the next statement fails. Never run this with --force, nor twice at once."),
		off, whole, w.findings(),
	)
}

const columnStatistics = "hive.stats.column.autogather"

// restoreStatistics gives the table the statistics that the site's other tables get, unless a setting says otherwise.
func (w *writer) restoreStatistics() string {
	if slices.ContainsFunc(w.Settings, func(s Setting) bool { return s.Name == columnStatistics }) {
		return ""
	}
	return "reset " + columnStatistics + ";"
}

// settings turn off what is known to go wrong: the merge of small Parquet files fails in Hive 2.3, and so does a map join
// that spills decimals in 3.1. Chained CTEs that are materialised can lose rows (HIVE-24606). Vectorized execution gives
// wrong values in 3.1 and 4, such as 1970 for the first of a month.
func (w *writer) settings() string {
	own := lines(
		Comment("Facts of one row are cross joined. Guards count the files, not statistics, and working copies need none."),
		"set hive.mapred.mode=nonstrict; set hive.strict.checks.cartesian.product=false;",
		"set hive.compute.query.using.stats=false; set "+columnStatistics+"=false;",
		Comment("Each of these fails or gives wrong rows in some release. So do anti joins, which hash(x) is not null keeps Hive 4 from planning."),
		"set hive.merge.mapfiles=false; set hive.mapjoin.hybridgrace.hashtable=false;",
		"set hive.optimize.cte.materialize.threshold=-1; set hive.vectorized.execution.enabled=false;",
	)
	return lines(own, lines(mapped(w.Settings, func(s Setting) string { return "set " + s.Name + "=" + s.Value + ";" })...))
}
