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
	return lines(prose(purpose), w.provenance(), Comment(status), Comment("Run:    "+command))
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
	return Comment("\nFindings:\n" + strings.Join(mapped(w.Header.Findings, func(f string) string { return "  * " + f }), "\n"))
}

func (w *writer) loadHeader() string {
	hivevars := []string{"", "Hivevars:"}
	for _, p := range w.params() {
		hivevars = append(hivevars, "  "+p.Name+" = "+p.Kind.example())
	}
	hivevars[2] += "  (the clock of the job, the same for a rerun)"
	hivevars = append(hivevars, "  first_load = true  (only to load an empty table)", "")
	var off string
	if len(w.GuardsOff) > 0 {
		off = prose("Guards turned off: " + strings.Join(mapped(w.GuardsOff, func(g Guard) string { return string(g) }), ", ") + ".")
	}
	return lines(
		w.header(LoadFile, "The nightly SCD type 2 load of "+w.Target.plain()+". Run "+DDLFile+" once before the first.", w.params()),
		w.findings(),
		Comment(strings.Join(hivevars, "\n")),
		prose("A guard that fires prints a line that begins with STOP and says what to do, and the next statement fails. "+
			"Never run this with --force, nor twice at once."),
		off,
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

func (w *writer) settings() string {
	own := lines(
		prose("Facts of one row are cross joined. Guards must count the files, not trust statistics."),
		"set hive.mapred.mode=nonstrict;",
		"set hive.strict.checks.cartesian.product=false;",
		"set hive.compute.query.using.stats=false;",
		prose("Working copies need no column statistics. The merge of small files fails on Parquet in Hive 2.3."),
		"set "+columnStatistics+"=false;",
		"set hive.merge.mapfiles=false;",
		prose("A map join that spills fails on decimals in Hive 3.1. Hive 4 has spilling off already."),
		"set hive.mapjoin.hybridgrace.hashtable=false;",
		prose("Vectorized execution gives wrong values in Hive 3.1 and 4, such as 1970 for the first of a month."),
		"set hive.vectorized.execution.enabled=false;",
	)
	return paragraphs(own, lines(mapped(w.Settings, func(s Setting) string { return "set " + s.Name + "=" + s.Value + ";" })...))
}
