package main

import (
	"context"
	"fmt"
	"sync"

	"github.com/spf13/cobra"

	"scd2hive/translate"
	"scd2hive/translate/output"
)

// destination is the output folder. It is created and locked by the first write, so a run that fails before leaves none.
type destination struct {
	cmd *cobra.Command
	dir string

	open   sync.Once
	folder *output.Folder
	writer *translate.Writer
	err    error
	// inUse lets the writes that are under way at an interrupt finish.
	inUse sync.RWMutex
}

func (d *destination) write(do func(*translate.Writer) error) error {
	d.inUse.RLock()
	defer d.inUse.RUnlock()
	d.open.Do(func() {
		waiting := func() { warn(d.cmd, "waiting for another scd2hive that writes to %s", d.dir) }
		if d.folder, d.err = output.Lock(d.cmd.Context(), d.dir, waiting); d.err == nil {
			d.writer = translate.NewWriter(d.folder)
		}
	})
	if d.err != nil {
		return d.err
	}
	if err := do(d.writer); err != nil {
		return fmt.Errorf("cannot write to %s: %w", d.dir, err)
	}
	return nil
}

func (d *destination) close() error {
	d.inUse.Lock()
	defer d.inUse.Unlock()
	d.open.Do(func() {})
	if d.err = context.Canceled; d.folder == nil {
		return nil
	}
	return d.folder.Close()
}
