package main

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
)

// The collector's default, a cycle whenever the heap has doubled, spends much time on a small heap and much memory
// on a large one. Instead the heap may grow by a fixed amount, or by a share of itself once that is more.
const (
	heapHeadroom   = 128 << 20
	leastGrowthPct = 40
	// smallestHeap is the size below which Go does not count the live heap.
	smallestHeap = 4 << 20
)

// paceCollector sets the pace now and after every cycle, unless the user has set GOGC.
func paceCollector() {
	if os.Getenv("GOGC") != "" {
		return
	}
	live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(live)
	debug.SetGCPercent(max(leastGrowthPct, int(100*heapHeadroom/max(live[0].Value.Uint64(), smallestHeap))))
	runtime.AddCleanup(new(*int), func(struct{}) { paceCollector() }, struct{}{})
}
