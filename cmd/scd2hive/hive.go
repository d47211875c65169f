package main

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"scd2hive/hql/server"
	"scd2hive/translate"
	"scd2hive/translate/hivetables"
	"scd2hive/translate/input"
	"scd2hive/translate/verify"
)

// hiveFlags say how to reach a server, and where its definitions are kept.
type hiveFlags struct {
	url, tables string
	hivevars    []string
	limit       time.Duration
}

func (f *hiveFlags) add(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringVar(&f.url, "hive", "", "JDBC `URL` of a HiveServer2, as for Beeline; a password goes in "+server.PasswordVariable)
	flags.StringArrayVar(&f.hivevars, "hivevar", nil, "`NAME=VALUE` for what is asked of the server; may be repeated")
	flags.DurationVar(&f.limit, "hive-timeout", verify.DefaultLimit, "`TIME` that one check on the server may take")
	flags.StringVar(&f.tables, "hive-tables", hivetables.DefaultFile, "`FILE` that keeps the definitions which were read from Hive")
}

// client is nil without --hive.
func (f *hiveFlags) client() (*verify.Client, error) {
	if f.url == "" {
		return nil, nil
	}
	address, err := server.ParseURL(f.url)
	if errors.Is(err, server.ErrKerberos) {
		return nil, fmt.Errorf("%w; scd2hive verify PATH... --beeline-script prints a script that gets the definitions through Beeline", err)
	} else if err != nil {
		return nil, fmt.Errorf("--hive: %w", err)
	}
	if f.limit <= 0 {
		return nil, errors.New("--hive-timeout must be a time such as 90s or 20m")
	}
	client := verify.Client{Address: address, Password: os.Getenv(server.PasswordVariable), Limit: f.limit}
	for _, pair := range f.hivevars {
		name, value, ok := strings.Cut(pair, "=")
		if !ok {
			return nil, errors.New("--hivevar takes NAME=VALUE")
		}
		client = client.With(name, value)
	}
	for name, value := range client.Address.Hivevars {
		if err := verify.CheckHivevar(name, value); err != nil {
			return nil, err
		}
	}
	return &client, nil
}

// addDefinitions gives the options the saved definitions, and those among the schemas that Beeline has printed.
func (f *hiveFlags) addDefinitions(options *translate.Options) (err error) {
	if options.Hive, err = hivetables.Read(f.tables); err != nil {
		return err
	}
	var schemas []string
	for _, path := range options.Schemas {
		var described hivetables.Set
		if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() {
			text, _ := input.ReadText(path, options.Encoding) // the reading of the project says why it cannot
			described = hivetables.ParseOutput(text)
		}
		if maps.Copy(options.Hive, described); described == nil {
			schemas = append(schemas, path)
		}
	}
	options.Schemas = schemas
	return nil
}

// logIn asks for the password if the server wants one and there is a terminal.
func logIn(cmd *cobra.Command, client *verify.Client) error {
	err := client.Ping(cmd.Context())
	if server.CauseOf(err) != server.LoginRefused || client.Password != "" {
		return err
	}
	if !isTerminal(os.Stdin) {
		return fmt.Errorf("%w; put user=NAME in the URL, and the password in %s", err, server.PasswordVariable)
	}
	if client.Password, err = readPassword(cmd, "Password for "+client.Address.String()+": "); err != nil {
		return err
	}
	return client.Ping(cmd.Context())
}

func readPassword(cmd *cobra.Command, question string) (string, error) {
	stdin := int(os.Stdin.Fd())
	state, err := term.GetState(stdin)
	if err != nil {
		return "", err
	}
	cmd.PrintErr(question)
	defer cmd.PrintErrln()
	var typed []byte
	done := make(chan error, 1)
	go func() {
		var err error
		typed, err = term.ReadPassword(stdin)
		done <- err
	}()
	select {
	case err := <-done:
		return string(typed), err
	case <-cmd.Context().Done():
		return "", errors.Join(context.Canceled, term.Restore(stdin, state))
	}
}

// readDefinitions brings the options' definitions up to date from a server, and saves them if told to.
func (f *hiveFlags) readDefinitions(cmd *cobra.Command, client *verify.Client, options *translate.Options, save bool) (*verify.Definitions, error) {
	if err := logIn(cmd, client); err != nil {
		return nil, interrupted(cmd, err)
	}
	outline, err := translate.Open(cmd.Context(), options.Outlining(), nil)
	if err != nil {
		return nil, err
	}
	defer showStatus(cmd, "")
	definitions, err := client.Definitions(cmd.Context(), outline.HiveTables(), func(done, total int) {
		showStatus(cmd, barLine("describing", done, total))
	})
	if err != nil {
		return nil, interrupted(cmd, err)
	}
	if options.Hive = definitions.Over(options.Hive); save {
		err = options.Hive.Save(f.tables)
	}
	return definitions, err
}

// refresh is readDefinitions for a command that needs no server.
func (f *hiveFlags) refresh(cmd *cobra.Command, options *translate.Options, save bool) error {
	client, err := f.client()
	if client == nil {
		return err
	}
	definitions, err := f.readDefinitions(cmd, client, options, save)
	if err != nil {
		return err
	}
	for _, unread := range definitions.Unread {
		warn(cmd, "%s cannot be read: %s", hivetables.Key(unread.Table), unread.Why)
	}
	for _, landing := range definitions.Landings {
		warn(cmd, "Hive has no table %s%s", hivetables.Key(landing.Source.Table), definitions.Suggestion(landing.Source.Table))
	}
	return nil
}

func interrupted(cmd *cobra.Command, err error) error {
	if cmd.Context().Err() != nil {
		return cmd.Context().Err()
	}
	return err
}
