package main

import (
	"os"
	"runtime/debug"
)

// How far the heap may grow between collections, in percent. Writing HQL makes much garbage, so there memory is traded
// for time.
const (
	inspectingGrowth = 40
	writingGrowth    = 200
)

// ballast makes a small heap look larger, so that collections do not follow each other closely. It is never touched,
// and so takes no real memory.
var ballast []byte

// paceCollector leaves the pace alone if the user has set GOGC.
func paceCollector(growth int) {
	if os.Getenv("GOGC") == "" && ballast == nil {
		ballast = make([]byte, 128<<20)
		debug.SetGCPercent(growth)
	}
}
