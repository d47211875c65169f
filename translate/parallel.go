package translate

import (
	"context"
	"fmt"
	"runtime"
	"strings"
	"sync"
	"sync/atomic"

	"scd2hive/translate/finding"
)

// each does the work for every index below count, on all cores, and passes its result to done. When ctx ends it
// finishes the work that has begun and starts no more.
func each[T any](ctx context.Context, count int, done func(T), work func(i int) T) error {
	var next atomic.Int64
	var workers sync.WaitGroup
	for range min(count, runtime.GOMAXPROCS(0)) {
		workers.Go(func() {
			for i := int(next.Add(1)) - 1; i < count && ctx.Err() == nil; i = int(next.Add(1)) - 1 {
				done(work(i))
			}
		})
	}
	workers.Wait()
	return ctx.Err()
}

// eachUntilError is each for work that can fail. The first failure ends it.
func eachUntilError(ctx context.Context, count int, work func(i int) error) error {
	ctx, fail := context.WithCancelCause(ctx)
	defer fail(nil)
	_ = each(ctx, count, func(err error) {
		if err != nil {
			fail(err)
		}
	}, work)
	return context.Cause(ctx)
}

// contain runs work, and returns a finding in place of a panic, so that one input cannot stop the rest.
func contain(place finding.Place, work func()) (fault *finding.Finding) {
	defer func() {
		if cause := recover(); cause != nil {
			fault = new(finding.InternalError.At(place, fmt.Sprintf("scd2hive failed in %s: %v", panickedIn(), cause)))
		}
	}()
	work()
	return nil
}

// panickedIn names the function of ours in which the current panic began.
func panickedIn() string {
	const framesOfRecovery = 3
	callers := make([]uintptr, 32)
	frames := runtime.CallersFrames(callers[:runtime.Callers(framesOfRecovery, callers)])
	for {
		frame, more := frames.Next()
		if name, ours := strings.CutPrefix(frame.Function, "scd2hive/"); ours || !more {
			return fmt.Sprintf("%s, line %d", name, frame.Line)
		}
	}
}
