package main

import (
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"scd2hive/translate"
	"scd2hive/translate/finding"
	"scd2hive/translate/output"
	"scd2hive/translate/report"
)

const exitCodesHelp = `

Exit 0: no load is manual and every job could be read. Exit 1: otherwise, or with
--strict if a load needs review. Exit 2: bad usage, configuration or output folder.`

func newTranslateCommand(flags *projectFlags) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "translate PATH...",
		Short: "Write HQL and reports for every load, without asking",
		Long: `Writes a folder of HQL for each load, and report.html, report.json and report.csv.
Saved decisions are obeyed. A file that was edited by hand is left alone.` + exitCodesHelp,
		Example: `  scd2hive translate exports/
  scd2hive translate jobs/ --schema ddl/ --encoding gbk -o hql
  scd2hive translate jobs/ --layout single-pass --strict`,
		Args: needPaths,
		RunE: func(cmd *cobra.Command, paths []string) error { return runTranslate(cmd, flags, paths) },
	}
	flags.addReading(cmd)
	flags.addTranslating(cmd)
	flags.addOutput(cmd)
	return cmd
}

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
	paceCollector(inspectingGrowth)
	options, err := flags.options(cmd, paths)
	if err != nil {
		return err
	}
	options.NoHQL = true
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

func runTranslate(cmd *cobra.Command, flags *projectFlags, paths []string) error {
	paceCollector(writingGrowth)
	options, err := flags.options(cmd, paths)
	if err != nil {
		return err
	}
	folder, err := output.Open(flags.output)
	if err != nil {
		return err
	}
	project, err := openProject(cmd, options)
	if err != nil {
		return err
	}
	found := report.New(project)
	outcome, err := writeAll(cmd, project, found, folder)
	if err != nil {
		return fmt.Errorf("cannot write to %s: %w", flags.output, err)
	}
	for _, file := range outcome.Edited {
		warn(cmd, "%s was edited by hand, so it was not replaced; delete it to get the new one", folder.Path(file.Path))
	}
	for _, path := range outcome.EditedStale {
		warn(cmd, "%s is no longer part of the result, but was edited by hand, so it was not removed", folder.Path(path))
	}
	if err := found.WriteSummary(cmd.OutOrStdout()); err != nil {
		return err
	}
	if err := printOutcome(cmd.OutOrStdout(), outcome, folder); err != nil {
		return err
	}
	return flags.verdict(project)
}

func writeAll(cmd *cobra.Command, project *translate.Project, found *report.Report, folder *output.Folder) (translate.Outcome, error) {
	showStatus(cmd, "writing")
	defer showStatus(cmd, "")
	reports, err := found.Files()
	if err != nil {
		return translate.Outcome{}, err
	}
	return project.WriteAll(cmd.Context(), folder, reports)
}

func printOutcome(w io.Writer, outcome translate.Outcome, folder *output.Folder) error {
	line := fmt.Sprintf("Wrote %s to %s", report.Count(len(outcome.Written), "file"), folder.Path(""))
	for _, part := range []struct {
		count int
		what  string
	}{
		{len(outcome.Unchanged), "unchanged"}, {len(outcome.Removed), "stale removed"},
		{len(outcome.Edited) + len(outcome.EditedStale), "edited by hand and left alone"},
	} {
		if part.count > 0 {
			line += fmt.Sprintf(", %d %s", part.count, part.what)
		}
	}
	_, err := fmt.Fprintf(w, "%s. Start with %s\n", line, folder.Path(output.ReportHTML))
	return err
}

func warnOfUnread(cmd *cobra.Command, project *translate.Project) {
	for _, job := range project.Jobs {
		if job.Kind == translate.ErrorJob && len(job.Findings) > 0 {
			warn(cmd, "%s: %s", job.Findings[0].Place, job.Findings[0].Message)
		}
	}
	for _, load := range project.Loads {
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
	if project.Count(translate.Manual) > 0 || project.CountJobs(translate.ErrorJob) > 0 || f.strict && project.Count(translate.Review) > 0 {
		return errNeedsWork
	}
	return nil
}
