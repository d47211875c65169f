// Package tui is the screens. They edit decisions and show results, and know no SQL.
//
// The root model owns the window and routes keys. The screens share a session, through which every decision is saved
// and every file written. Each screen lists its actions, from which the footer and the help are made.
package tui

import (
	"context"
	"errors"
	"fmt"
	"io"

	tea "github.com/charmbracelet/bubbletea"
	"github.com/charmbracelet/lipgloss"

	"scd2hive/translate"
	"scd2hive/tui/view"
)

// Config is what the command line says.
type Config struct {
	// Paths is empty to start with the file picker.
	Paths []string
	// Options is called each time that a project is read, so that it sees an edited configuration.
	Options func(paths []string) (translate.Options, error)
	Output  string
	// File is the configuration, in which answers are saved. It need not exist.
	File string
	// Hive is nil if no server was named.
	Hive *Hive
}

// Run shows the screens until the user leaves or ctx ends. With the terminal restored, it then lists on out the files
// that were written.
func Run(ctx context.Context, config Config, out io.Writer) error {
	m := newModel(ctx, config, view.NewPalette(lipgloss.ColorProfile(), lipgloss.HasDarkBackground()))
	defer func() { m.stopReading() }()
	defer m.stopAsking()
	_, err := tea.NewProgram(m, tea.WithContext(ctx), tea.WithoutSignalHandler(), tea.WithAltScreen(), tea.WithMouseCellMotion()).Run()
	if ctx.Err() != nil {
		err = ctx.Err()
	}
	_, printErr := fmt.Fprint(out, m.farewell())
	return errors.Join(err, printErr)
}
