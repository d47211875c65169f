// Command scd2hive translates SCD type 2 loads from IBM DataStage and Oracle into HiveQL.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"runtime/debug"
	"syscall"

	"scd2hive/translate/output"
)

// The exit codes.
const (
	exitOK = iota
	exitNeedsWork
	exitCannotRun
	exitInterrupted = 130
)

// errNeedsWork ends a run that did all it could, and has already said what is left for a person.
var errNeedsWork = errors.New("some loads or jobs need work")

// version is set by the release build.
var version string

func main() { os.Exit(run()) }

func run() int {
	ctx, stop := signal.NotifyContext(context.Background(), stopSignals()...)
	defer stop()
	err := newRootCommand().ExecuteContext(ctx)
	switch {
	case err == nil:
		return exitOK
	case errors.Is(err, errNeedsWork):
		return exitNeedsWork
	case errors.Is(err, context.Canceled):
		fmt.Fprintln(os.Stderr, "scd2hive: interrupted")
		return exitInterrupted
	}
	fmt.Fprintln(os.Stderr, "scd2hive:", output.Printable(err.Error()))
	return exitCannotRun
}

// stopSignals end a run tidily. Listening for a hangup would undo nohup.
func stopSignals() []os.Signal {
	if signal.Ignored(syscall.SIGHUP) {
		return []os.Signal{os.Interrupt, syscall.SIGTERM}
	}
	return []os.Signal{os.Interrupt, syscall.SIGTERM, syscall.SIGHUP}
}

func versionText() string {
	if info, ok := debug.ReadBuildInfo(); ok && version == "" {
		return info.Main.Version
	}
	return version
}
