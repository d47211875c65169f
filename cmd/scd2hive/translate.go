package main

import (
	"errors"
	"fmt"
	"io"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"scd2hive/translate"
	"scd2hive/translate/output"
	"scd2hive/translate/report"
)

func newTranslateCommand(flags *projectFlags) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "translate PATH...",
		Short: "Write HQL and reports for every load and job, without asking",
		Long: `Writes a folder of HQL for each load and job, the plan of the night, and the reports.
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
	cmd.Flags().BoolVar(&flags.prune, "prune", false, "remove the scripts of loads and jobs that are not in this input")
	return cmd
}

func runTranslate(cmd *cobra.Command, flags *projectFlags, paths []string) error {
	options, err := flags.batchOptions(cmd, paths)
	if err != nil {
		return err
	}
	if err := flags.checkOutput(); err != nil {
		return err
	}
	if err := flags.hive.refresh(cmd, &options, true); err != nil {
		return err
	}
	out := &destination{cmd: cmd, dir: flags.output}
	var pages report.Pages
	options.Deliver = func(load *translate.Load) error {
		return out.write(func(writer *translate.Writer) error { return errors.Join(writer.Load(load), pages.Add(load)) })
	}
	project, err := openProject(cmd, options)
	var found *report.Report
	if err == nil {
		found = report.New(project)
		found.Pages = &pages
		err = out.write(func(writer *translate.Writer) error { return writeReports(cmd, project, found, writer, flags.prune) })
	}
	if err = errors.Join(err, out.close()); err != nil {
		return err
	}
	outcome, folder := out.writer.Outcome(), out.folder
	warnOfOutcome(cmd, outcome, folder)
	if err := found.WriteSummary(cmd.OutOrStdout()); err != nil {
		return err
	}
	if err := printOutcome(cmd.OutOrStdout(), outcome, folder); err != nil {
		return err
	}
	if flags.strict && len(outcome.Edited)+len(outcome.Stale) > 0 {
		return errNeedsWork
	}
	return flags.verdict(project)
}

// checkOutput refuses to replace scripts that a person has decided on if all decisions are gone, as they are when the
// command is run from another folder.
func (f *projectFlags) checkOutput() error {
	folder, err := output.Open(f.output)
	if err != nil || exists(f.decisions) || len(folder.Decided()) == 0 {
		return err
	}
	return fmt.Errorf("%s was written under decisions, but the folder %s does not exist; name theirs with --decisions, "+
		"or create an empty one to go back to the suggestions", f.output, f.decisions)
}

func writeReports(cmd *cobra.Command, project *translate.Project, found *report.Report, writer *translate.Writer, prune bool) error {
	showStatus(cmd, "writing")
	defer showStatus(cmd, "")
	if err := writer.Sweep(project, prune); err != nil {
		return err
	}
	found.AddOutcome(writer.Outcome())
	if err := writer.Streams(found.Documents()...); err != nil {
		return err
	}
	return writer.Files(found.Scripts()...)
}

func warnOfOutcome(cmd *cobra.Command, outcome translate.Outcome, folder *output.Folder) {
	for _, file := range outcome.Undecided {
		warn(cmd, "%s is gone, so the scripts that were written under it now follow the suggestion", file)
	}
	for _, file := range outcome.Edited {
		warn(cmd, "%s was edited by hand, so it was not replaced; delete it to get the new one", folder.Path(file.Path))
	}
	stale := map[string][]string{}
	for _, file := range outcome.Stale {
		stale[path.Dir(file)] = append(stale[path.Dir(file)], path.Base(file))
	}
	for _, dir := range slices.Sorted(maps.Keys(stale)) {
		warn(cmd, "%s: %s is no longer part of the result, and was left alone; --prune removes what was not edited by hand",
			folder.Path(dir), strings.Join(stale[dir], " "))
	}
}

func printOutcome(w io.Writer, outcome translate.Outcome, folder *output.Folder) error {
	line := fmt.Sprintf("Wrote %s to %s", report.Count(len(outcome.Written), "file"), folder.Path(""))
	for _, part := range []struct {
		count int
		what  string
	}{
		{len(outcome.Unchanged), "unchanged"}, {len(outcome.Removed), "stale removed"},
		{len(outcome.Edited), "edited by hand and left alone"}, {len(outcome.Stale), "stale and left alone"},
	} {
		if part.count > 0 {
			line += fmt.Sprintf(", %d %s", part.count, part.what)
		}
	}
	_, err := fmt.Fprintf(w, "%s. Start with %s\n", line, folder.Path(output.ReportHTML))
	return err
}
