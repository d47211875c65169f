package main

import (
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"scd2hive/translate"
	"scd2hive/translate/finding"
	"scd2hive/translate/output"
	"scd2hive/translate/report"
)

const exitCodesHelp = `

Exit 0: no load is manual and every job could be read. Exit 1: otherwise, or with
--strict if a load or a job of the plan is not ready.
Exit 2: bad usage, configuration or output folder.`

func newInspectCommand(flags *projectFlags) *cobra.Command {
	var asJSON bool
	cmd := &cobra.Command{
		Use:   "inspect PATH...",
		Short: "Show what is recognised, and the evidence; write nothing",
		Long:  "Prints each load with its columns, evidence and findings, then what is not translated." + exitCodesHelp,
		Example: `  scd2hive inspect load_customer.sql
  scd2hive inspect exports/ --json | jq '.loads[] | select(.status != "ready") | .target'`,
		Args: needPaths,
		RunE: func(cmd *cobra.Command, paths []string) error { return runInspect(cmd, flags, paths, asJSON) },
	}
	flags.addReading(cmd)
	flags.addTranslating(cmd)
	cmd.Flags().BoolVar(&asJSON, "json", false, "print the report as JSON")
	return cmd
}

func runInspect(cmd *cobra.Command, flags *projectFlags, paths []string, asJSON bool) error {
	options, err := flags.batchOptions(cmd, paths)
	if err != nil {
		return err
	}
	if err := flags.hive.refresh(cmd, &options, false); err != nil {
		return err
	}
	if options.NoHQL = true; asJSON {
		options.Deliver = func(*translate.Load) error { return nil } // the JSON has no use for what the project then lets go
	}
	project, err := openProject(cmd, options)
	if err != nil {
		return err
	}
	found := report.New(project)
	write := found.WriteText
	if asJSON {
		write = found.WriteJSON
	}
	if err := write(cmd.OutOrStdout()); err != nil {
		return err
	}
	return flags.verdict(project)
}

func warnOfUnread(cmd *cobra.Command, project *translate.Project) {
	for _, job := range project.Jobs {
		if job.Kind == translate.ErrorJob && len(job.Findings) > 0 {
			warn(cmd, "%s: %s", job.Findings[0].Place, job.Findings[0].Message)
		}
	}
	for _, load := range project.All() {
		for _, f := range load.Findings {
			if f.Code == finding.DecisionsMistake || f.Code == finding.ImpossibleChoice {
				warn(cmd, "%s: %s", f.Place, f.Message)
			}
		}
	}
	for _, stray := range report.StrayDecisions(project) {
		warn(cmd, "%s", stray)
	}
}

func warn(cmd *cobra.Command, format string, args ...any) {
	cmd.PrintErrln(output.PrintableLine(fmt.Sprintf(format, args...)))
}

func (f *projectFlags) verdict(project *translate.Project) error {
	isHeld := func(load *translate.Load) bool { return load.Status != translate.Ready && load.Unscheduled == "" }
	if project.Count(translate.Manual) > 0 || project.CountJobs(translate.ErrorJob) > 0 || f.strict && slices.ContainsFunc(project.All(), isHeld) {
		return errNeedsWork
	}
	return nil
}
