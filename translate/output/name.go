package output

import (
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"
)

// maxNameBytes leaves room for a digest and an extension within the 255 bytes that file systems allow.
const maxNameBytes = 160

// windowsDevices cannot be the part of a file name before its first dot.
var windowsDevices = strings.Fields(`con prn aux nul conin$ conout$
	com0 com1 com2 com3 com4 com5 com6 com7 com8 com9 lpt0 lpt1 lpt2 lpt3 lpt4 lpt5 lpt6 lpt7 lpt8 lpt9`)

// The exports of the plan.
const (
	RunScript       = "run.sh"
	AirflowDAG      = "airflow_dag.py"
	DolphinWorkflow = "dolphinscheduler_workflow.py"
)

// topLevelFiles stand beside the loads' folders, and a table could have one of their names.
var topLevelFiles = []string{ReportJSON, ReportCSV, ReportHTML, SourcesDDL, RunScript, AirflowDAG, DolphinWorkflow, "hivevars.conf", "by-hand"}

// SafeName turns a name from the input into one file name that every system accepts. Different names give
// different results, also where case or Unicode form is ignored. An ordinary lower-case name stays as it is.
func SafeName(name string) string {
	var kept strings.Builder
	for _, r := range name {
		if kept.Len() >= maxNameBytes {
			break
		}
		if !isSafe(r) {
			r = '_'
		}
		kept.WriteRune(r)
	}
	safe := strings.Trim(kept.String(), ".-")
	if stem, _, _ := strings.Cut(safe, "."); stem == "" || slices.Contains(windowsDevices, stem) {
		safe = "_" + safe
	}
	if safe == name && norm.NFKC.IsNormalString(name) && !slices.Contains(topLevelFiles, name) {
		return name
	}
	digest := sha256.Sum256([]byte(name))
	return fmt.Sprintf("%s~%x", safe, digest[:6])
}

// isSafe admits one letter of each set that a case-insensitive disk takes for the same.
func isSafe(r rune) bool {
	if unicode.IsLetter(r) {
		return r == unicode.ToLower(unicode.ToUpper(r)) && r != 'ß'
	}
	return unicode.IsDigit(r) || strings.ContainsRune("_.-$#", r)
}
