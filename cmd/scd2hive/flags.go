package main

import (
	"errors"
	"fmt"
	"os"
	"slices"

	"github.com/spf13/cobra"

	"scd2hive/translate"
	"scd2hive/translate/finding"
	"scd2hive/translate/settings"
)

// projectFlags are the flags that the commands share.
type projectFlags struct {
	schemas                                     []string
	config, decisions, encoding, layout, output string
	noReplay, strict, prune                     bool
	hive                                        hiveFlags
}

func (f *projectFlags) addReading(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringArrayVar(&f.schemas, "schema", nil, "`PATH` with more table definitions; may be repeated")
	flags.StringVar(&f.config, "config", settings.DefaultFile, "configuration `FILE`")
	flags.StringVar(&f.decisions, "decisions", "decisions", "`DIR` that keeps the decisions")
	flags.StringVar(&f.encoding, "encoding", "", "`NAME` of the input's encoding, such as gbk, if it is not UTF-8")
	completeWith(cmd, "encoding", "gbk", "gb18030", "big5", "shift_jis", "euc-kr", "windows-1252", "utf-16le")
}

func (f *projectFlags) addTranslating(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringVar(&f.layout, "layout", "cte", "`FORM` of a load, where no decision sets it: cte, single-pass or partitioned")
	flags.BoolVar(&f.noReplay, "no-replay", false, "do not check each translation against its job on made-up rows")
	flags.BoolVar(&f.strict, "strict", false, "exit 1 also if a load or a scheduled job is not ready, or a script is edited or stale")
	completeWith(cmd, "layout", settings.Layout("").Words()...)
}

func (f *projectFlags) addOutput(cmd *cobra.Command) {
	cmd.Flags().StringVarP(&f.output, "output", "o", "out", "`DIR` to write to")
}

func completeWith(cmd *cobra.Command, flag string, values ...string) {
	cobra.CheckErr(cmd.RegisterFlagCompletionFunc(flag, cobra.FixedCompletions(values, cobra.ShellCompDirectiveNoFileComp)))
}

func (f *projectFlags) options(cmd *cobra.Command, paths []string) (translate.Options, error) {
	options, err := f.readingOptions(paths)
	if err != nil {
		return options, err
	}
	options.Config, err = settings.ReadConfig(f.config)
	if err != nil && (cmd.Flags().Changed("config") || !errors.Is(err, os.ErrNotExist)) {
		return options, err
	}
	if other := settings.Misnamed(f.config); err != nil && other != "" {
		return options, fmt.Errorf("%s is not read; rename it to %s, or name it with --config", other, f.config)
	}
	if cmd.Flags().Changed("layout") {
		layout := settings.Layout(f.layout)
		if !slices.Contains(layout.Words(), f.layout) {
			return options, fmt.Errorf("--layout cannot be %q; %s", f.layout, finding.Suggest(f.layout, layout.Words()))
		}
		options.Config.Defaults.Layout = layout
	}
	err = f.hive.addDefinitions(&options)
	return options, err
}

// readingOptions leaves the configuration out.
func (f *projectFlags) readingOptions(paths []string) (translate.Options, error) {
	options := translate.Options{Paths: paths, Schemas: f.schemas, Decisions: f.decisions, NoReplay: f.noReplay}
	if info, err := os.Stat(f.decisions); err == nil && !info.IsDir() {
		return options, fmt.Errorf("%s is a file, but --decisions names a folder", f.decisions)
	}
	if f.encoding == "" {
		return options, nil
	}
	name := settings.EncodingName(f.encoding)
	if err := name.Validate(); err != nil {
		return options, fmt.Errorf("--encoding %w", err)
	}
	options.Encoding = name.Encoding()
	return options, nil
}

// batchOptions are the options of a command that cannot create the decisions folder.
func (f *projectFlags) batchOptions(cmd *cobra.Command, paths []string) (translate.Options, error) {
	if cmd.Flags().Changed("decisions") && !exists(f.decisions) {
		warn(cmd, "the folder %s that --decisions names does not exist, so no decision applies", f.decisions)
	}
	if other := settings.Misnamed(f.config); other != "" && exists(f.config) && !cmd.Flags().Changed("config") {
		warn(cmd, "%s is read, and %s is not", f.config, other)
	}
	return f.options(cmd, paths)
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}
