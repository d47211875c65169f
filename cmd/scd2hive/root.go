package main

import (
	"errors"
	"fmt"
	"os"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"scd2hive/translate"
	"scd2hive/translate/output"
	"scd2hive/tui"
)

func newRootCommand() *cobra.Command {
	flags := &projectFlags{}
	root := &cobra.Command{
		Use:   "scd2hive [PATH...]",
		Short: "Translate SCD type 2 loads from DataStage and Oracle into HiveQL",
		Long: `scd2hive reads exported DataStage jobs and Oracle scripts, finds the loads that
keep history (SCD type 2), and writes each as a full-overwrite script for Hive.

With no command it opens the screens, where you confirm each load. A PATH is a
file or a folder; all paths of one call are one project.`,
		Example: `  scd2hive exports/                    confirm the loads on screen
  scd2hive translate exports/ -o out   write HQL and reports without asking
  scd2hive inspect load_customer.sql   show what is recognised, and why`,
		Version: versionText(),
		Args:    cobra.ArbitraryArgs,
		RunE:    func(cmd *cobra.Command, paths []string) error { return runScreens(cmd, flags, paths) },
		ValidArgsFunction: func(*cobra.Command, []string, string) ([]cobra.Completion, cobra.ShellCompDirective) {
			return nil, cobra.ShellCompDirectiveDefault
		},
		SilenceErrors:              true,
		SilenceUsage:               true,
		SuggestionsMinimumDistance: 2,
	}
	root.SetFlagErrorFunc(func(cmd *cobra.Command, err error) error {
		return fmt.Errorf("%w; see %s --help", err, cmd.CommandPath())
	})
	flags.addReading(root)
	flags.addTranslating(root)
	flags.addOutput(root)
	flags.hive.add(root)
	for _, cmd := range []*cobra.Command{newTranslateCommand(flags), newInspectCommand(flags), newVerifyCommand(flags)} {
		flags.hive.add(cmd)
		root.AddCommand(cmd)
	}
	root.AddCommand(newInitCommand(flags), newExplainCommand())
	return root
}

func runScreens(cmd *cobra.Command, flags *projectFlags, paths []string) error {
	for _, path := range paths {
		if _, err := os.Stat(path); !errors.Is(err, os.ErrNotExist) {
			continue
		}
		if commands := cmd.SuggestionsFor(path); len(commands) > 0 {
			return fmt.Errorf("%s does not exist; did you mean the command %q?", path, commands[0])
		}
		return fmt.Errorf("%s does not exist", path)
	}
	if !isTerminal(os.Stdin) || !isTerminal(os.Stdout) {
		return errors.New("the screens need a terminal; in a script, use: scd2hive translate PATH... -o DIR")
	}
	if _, err := flags.options(cmd, paths); err != nil {
		return err
	}
	if _, err := output.Open(flags.output); err != nil {
		return err
	}
	options := func(paths []string) (translate.Options, error) { return flags.options(cmd, paths) }
	config := tui.Config{Paths: paths, Options: options, Output: flags.output, File: flags.config}
	if client, err := flags.hive.client(); err != nil {
		return err
	} else if client != nil {
		config.Hive = &tui.Hive{Client: *client, Tables: flags.hive.tables, Config: flags.config}
	}
	return tui.Run(cmd.Context(), config, cmd.OutOrStdout())
}

func isTerminal(file *os.File) bool {
	return term.IsTerminal(int(file.Fd())) && os.Getenv("TERM") != "dumb"
}

func needPaths(cmd *cobra.Command, paths []string) error {
	if len(paths) == 0 {
		return fmt.Errorf("name at least one file or folder, as in: %s exports/", cmd.CommandPath())
	}
	return nil
}
