package main

import (
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"scd2hive/translate/finding"
	"scd2hive/translate/report"
)

func newExplainCommand() *cobra.Command {
	var codes []string
	for _, entry := range finding.Catalogue() {
		codes = append(codes, string(entry.Code))
	}
	return &cobra.Command{
		Use:       "explain [CODE]",
		Short:     "Say what a finding means and what to do; with no code, list them",
		Example:   "  scd2hive explain job-changed",
		Args:      cobra.MaximumNArgs(1),
		ValidArgs: codes,
		RunE: func(cmd *cobra.Command, args []string) error {
			text := strings.Join(codes, "\n") + "\n"
			if len(args) > 0 {
				entry, known := finding.Explain(finding.Code(strings.ToLower(args[0])))
				if !known {
					return fmt.Errorf("there is no finding %q; %s", args[0], finding.Suggest(args[0], codes))
				}
				text = report.Explanation(entry)
			}
			_, err := io.WriteString(cmd.OutOrStdout(), text)
			return err
		},
	}
}
