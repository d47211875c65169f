package main

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"scd2hive/hql"
	"scd2hive/translate"
	"scd2hive/translate/hivetables"
	"scd2hive/translate/output"
	"scd2hive/translate/report"
	"scd2hive/translate/verify"
)

type verifyFlags struct {
	*projectFlags
	data, asJSON, script bool
}

func newVerifyCommand(shared *projectFlags) *cobra.Command {
	flags := verifyFlags{projectFlags: shared}
	cmd := &cobra.Command{
		Use:   "verify PATH... --hive URL",
		Short: "Check the loads and jobs against a real Hive, and change no table",
		Long: `Checks that the tables and columns exist, and that every statement compiles. With --data
it also checks the keys, and runs each script on temporary copies. With -o it writes what
translate does, with the results in the reports.

Exit 0: all is well. Exit 1: there are faults. Exit 2: bad usage, or no connection.`,
		Example: `  scd2hive verify exports/ --hive 'jdbc:hive2://hive.example:10000/scratch;user=etl'
  scd2hive verify exports/ --hive "$URL" --data --hivevar run_ts=2025-03-01 -o out
  scd2hive verify exports/ --beeline-script > describe.hql`,
		Args: needPaths,
		RunE: func(cmd *cobra.Command, paths []string) error { return flags.run(cmd, paths) },
	}
	flags.addReading(cmd)
	flags.addTranslating(cmd)
	flags.addOutput(cmd)
	cmd.Flags().Lookup("output").DefValue = ""
	cmd.Flags().BoolVar(&flags.data, "data", false, "also read rows: check the keys, and make a dry run")
	cmd.Flags().BoolVar(&flags.asJSON, "json", false, "print the results as JSON")
	cmd.Flags().BoolVar(&flags.script, "beeline-script", false, "print a script whose output --schema reads, for a site with Kerberos")
	return cmd
}

func (f *verifyFlags) run(cmd *cobra.Command, paths []string) error {
	options, err := f.batchOptions(cmd, paths)
	if err != nil {
		return err
	}
	if f.script {
		return printBeelineScript(cmd, options)
	}
	client, err := f.hive.client()
	if client == nil {
		return cmp.Or(err, errors.New("name the server with --hive, as in --hive jdbc:hive2://HOST:10000"))
	}
	writes := cmd.Flags().Changed("output")
	if options.NoHQL = !writes; writes {
		if err := f.checkOutput(); err != nil {
			return err
		}
	}
	definitions, err := f.hive.readDefinitions(cmd, client, &options, true)
	if err != nil {
		return err
	}
	project, err := openProject(cmd, options)
	if err != nil {
		return err
	}
	result, err := f.check(cmd, client, project, definitions)
	if err == nil && writes {
		err = f.write(cmd, project, result)
	}
	if err != nil {
		return err
	}
	if result.Faults > 0 {
		return errNeedsWork
	}
	return f.verdict(project)
}

func (f *verifyFlags) check(cmd *cobra.Command, client *verify.Client, project *translate.Project, definitions *verify.Definitions) (*verify.Result, error) {
	loads, out := project.All(), cmd.OutOrStdout()
	result, err := client.Project(cmd.Context(), project, definitions, verify.Options{
		Data: f.data,
		Progress: func(load, done, total int) {
			showStatus(cmd, fmt.Sprintf("%s, step %d/%d", barLine("verifying", load, len(loads)), done+1, total))
		},
		Done: func(load verify.Load) {
			if showStatus(cmd, ""); !f.asJSON {
				printVerified(out, load)
			}
		},
	})
	if showStatus(cmd, ""); err != nil {
		return nil, interrupted(cmd, err)
	}
	if f.asJSON {
		encoder := json.NewEncoder(out)
		encoder.SetIndent("", "  ")
		return result, encoder.Encode(result)
	}
	_, err = fmt.Fprintf(out, "Checked %s and %s on %s: %s.\n", report.Count(len(project.Loads), "load"), report.Count(len(project.JobLoads), "job"),
		result.Server, report.Count(result.Faults, "fault"))
	return result, err
}

func printVerified(out io.Writer, load verify.Load) {
	line := func(format string, args ...any) {
		fmt.Fprintln(out, output.PrintableLine(fmt.Sprintf(format, args...)))
	}
	line("%-7s %s", load.Verdict, load.ID)
	for _, fault := range load.Faults {
		line("        FAULT %s: %s", fault.Check, strings.TrimSuffix(fault.Message+": "+fault.Detail, ": "))
	}
	for _, fact := range load.Facts() {
		line("        %s", fact)
	}
}

func (f *verifyFlags) write(cmd *cobra.Command, project *translate.Project, result *verify.Result) error {
	out, found := &destination{cmd: cmd, dir: f.output}, report.New(project)
	found.Verified = result
	err := out.write(func(writer *translate.Writer) error {
		if err := writer.Loads(cmd.Context(), project.All()...); err != nil {
			return err
		}
		return writeReports(cmd, project, found, writer, false)
	})
	if err = errors.Join(err, out.close()); err != nil {
		return err
	}
	warnOfOutcome(cmd, out.writer.Outcome(), out.folder)
	return printOutcome(cmd.ErrOrStderr(), out.writer.Outcome(), out.folder)
}

func printBeelineScript(cmd *cobra.Command, options translate.Options) error {
	project, err := openProject(cmd, options.Outlining())
	if err != nil {
		return err
	}
	var tables []hql.Table
	for _, table := range project.HiveTables() {
		tables = append(tables, table.Table)
	}
	_, err = io.WriteString(cmd.OutOrStdout(), hivetables.Script(slices.Compact(tables)))
	return err
}
