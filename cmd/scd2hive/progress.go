package main

import (
	"fmt"
	"os"
	"strings"
	"sync/atomic"
	"time"

	"github.com/spf13/cobra"

	"scd2hive/translate"
)

const (
	redrawEvery = 100 * time.Millisecond
	barWidth    = 30
	// lineWidth is wider than any progress line, so that each covers the one before.
	lineWidth = 72
)

// openProject shows progress if stderr is a terminal. An interrupt ends it at once, even inside a huge file.
func openProject(cmd *cobra.Command, options translate.Options) (*translate.Project, error) {
	var latest atomic.Pointer[translate.Progress]
	var project *translate.Project
	done := make(chan error, 1)
	go func() {
		var err error
		project, err = translate.Open(cmd.Context(), options, func(p translate.Progress) { latest.Store(&p) })
		done <- err
	}()
	if err := await(cmd, done, &latest); err != nil {
		return nil, err
	}
	warnOfUnread(cmd, project)
	return project, nil
}

func await(cmd *cobra.Command, done <-chan error, latest *atomic.Pointer[translate.Progress]) error {
	var redraw <-chan time.Time
	if isTerminal(os.Stderr) {
		redraw = time.Tick(redrawEvery)
		defer showStatus(cmd, "")
	}
	for {
		select {
		case err := <-done:
			return err
		case <-cmd.Context().Done():
			return cmd.Context().Err()
		case <-redraw:
			if progress := latest.Load(); progress != nil {
				showStatus(cmd, barLine(progress.Phase.String(), progress.Done, progress.Total))
			}
		}
	}
}

// showStatus replaces the last line on a terminal. An empty text clears it.
func showStatus(cmd *cobra.Command, text string) {
	if isTerminal(os.Stderr) {
		cmd.PrintErrf("\r%-*s\r", lineWidth, text)
	}
}

func barLine(doing string, done, total int) string {
	filled := barWidth * done / max(total, 1)
	return fmt.Sprintf("%-11s [%-*s] %d/%d", doing, barWidth, strings.Repeat("=", filled), done, total)
}
