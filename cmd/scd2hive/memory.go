package main

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
)

const (
	// heapHeadroom is how far a small heap may grow between collections, which would otherwise follow each other closely.
	heapHeadroom = 128 << 20
	// smallestHeap is the size below which Go does not count the live heap.
	smallestHeap = 4 << 20
)

// How far a large heap may grow, in percent. Writing HQL makes much garbage, so there memory is traded for time.
const (
	inspectingGrowth = 50
	writingGrowth    = 200
)

// paceCollector sets the collector's pace now and after every cycle, unless the user has set GOGC.
func paceCollector(growth int) {
	if os.Getenv("GOGC") != "" {
		return
	}
	live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(live)
	debug.SetGCPercent(max(growth, int(100*heapHeadroom/max(live[0].Value.Uint64(), smallestHeap))))
	runtime.AddCleanup(new(*int), paceCollector, growth)
}
