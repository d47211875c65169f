package main

import (
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"scd2hive/translate/output"
	"scd2hive/translate/settings"
)

func newInitCommand(flags *projectFlags) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "init [PATH...]",
		Short: "Write a commented scd2hive.yaml from what the input uses",
		Long: `Writes a configuration in which every setting is shown and commented out, with
the schemas, parameters, types and functions of the given jobs filled in.
An existing file is never replaced.`,
		Example: "  scd2hive init exports/",
		RunE: func(cmd *cobra.Command, paths []string) error {
			if _, err := os.Lstat(flags.config); err == nil {
				return fmt.Errorf("%s already exists; move it away, or name another file with --config", flags.config)
			}
			options, err := flags.readingOptions(paths)
			if err != nil {
				return err
			}
			options.NoReplay, options.NoHQL = true, true
			project, err := openProject(cmd, options)
			if err != nil {
				return err
			}
			if err := output.WriteFile(flags.config, []byte(settings.Starter(project.Usage()))); err != nil {
				return err
			}
			_, err = fmt.Fprintf(cmd.OutOrStdout(), "Wrote %s. Uncomment what you need.\n", flags.config)
			return err
		},
	}
	flags.addReading(cmd)
	return cmd
}
