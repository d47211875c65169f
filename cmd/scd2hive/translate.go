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
	cmd.Flags().BoolVar(&flags.prune, "prune", false, "remove the scripts of loads and jobs that are not in this input")
	return cmd
}

func runTranslate(cmd *cobra.Command, flags *projectFlags, paths []string) error {
	paceCollector(writingGrowth)
	options, err := flags.batchOptions(cmd, paths)
	if err != nil {
		return err
	}
	if err := flags.checkOutput(); err != nil {
		return err
	}
	project, err := openProject(cmd, options)
	if err != nil {
		return err
	}
	folder, err := output.Lock(cmd.Context(), flags.output, func() { warn(cmd, "waiting for another scd2hive that writes to %s", flags.output) })
	if err != nil {
		return err
	}
	found := report.New(project)
	outcome, err := writeAll(cmd, project, found, translate.NewWriter(folder), flags.prune)
	if err = errors.Join(err, folder.Close()); err != nil {
		return fmt.Errorf("cannot write to %s: %w", flags.output, err)
	}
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

func writeAll(cmd *cobra.Command, project *translate.Project, found *report.Report, writer *translate.Writer, prune bool) (translate.Outcome, error) {
	showStatus(cmd, "writing")
	defer showStatus(cmd, "")
	if err := writer.Loads(cmd.Context(), project.Loads...); err != nil {
		return translate.Outcome{}, err
	}
	if err := writer.Sweep(project, prune); err != nil {
		return translate.Outcome{}, err
	}
	found.AddOutcome(writer.Outcome())
	reports, err := found.Files()
	if err == nil {
		err = writer.Files(reports...)
	}
	return writer.Outcome(), err
}

func warnOfOutcome(cmd *cobra.Command, outcome translate.Outcome, folder *output.Folder) {
	for _, load := range outcome.Undecided {
		warn(cmd, "%s had been written under decisions, and %s is gone; it now follows the suggestion", load.ID, load.DecisionsPath())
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
