// Package warehouse puts the samples' tables into a HiveServer2 on this machine, as they are just before their second night.
package warehouse

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"scd2hive/hql"
	"scd2hive/hql/server"
	"scd2hive/translate"
	"scd2hive/translate/hivetables"
	"scd2hive/translate/sampletest"
	"scd2hive/translate/settings"
)

// Install creates the tables of the samples in these folders. It returns the hivevars of the night to come.
func Install(ctx context.Context, url string, folders ...string) (map[string]string, error) {
	address, err := server.ParseURL(url)
	if err != nil {
		return nil, err
	}
	session, err := server.Connect(ctx, address, "")
	if err != nil {
		return nil, err
	}
	defer session.Close()
	// Hive would record that each new table is empty.
	if err := session.Exec(ctx, "set hive.stats.autogather=false"); err != nil {
		return nil, err
	}
	i, hivevars := installer{ctx, session, map[string]bool{}}, map[string]string{}
	for _, folder := range folders {
		sample, err := sampletest.Read(folder)
		if err == nil {
			err = i.sample(sample)
		}
		if err != nil {
			return nil, fmt.Errorf("%s: %w", folder, err)
		}
		for name, value := range sample.Days[1].Params {
			hivevars[name] = max(hivevars[name], value)
		}
	}
	return hivevars, nil
}

type installer struct {
	ctx       context.Context
	session   *server.Session
	databases map[string]bool
}

func (i installer) sample(sample sampletest.Sample) error {
	for name, schema := range sample.Sources {
		var columns []hql.Column
		for _, column := range schema {
			columns = append(columns, hql.Column{Name: column.Name, Type: column.Type})
		}
		if err := i.table(settings.HiveTable(name).Table(), columns, sample.Days[1].Rows[name]); err != nil {
			return err
		}
	}
	project, err := translate.Open(i.ctx, translate.Options{Paths: []string{sample.Dir}, Decisions: filepath.Join(sample.Dir, "decisions"), NoReplay: true, NoHQL: true}, nil)
	if err != nil {
		return err
	}
	for _, load := range project.All() {
		for _, night := range load.Nights() {
			for _, written := range night.Writes() {
				if rows, ok := sample.Days[0].Want[hivetables.Key(written.Table)]; ok && err == nil {
					err = i.table(written.Table, written.Columns, rows)
				}
			}
		}
	}
	return err
}

// table lands a text file in its folder, which costs no job. A number that the sample leaves open is that of the row.
func (i installer) table(table hql.Table, columns []hql.Column, rows sampletest.Table) error {
	var text strings.Builder
	for number, row := range rows.Rows {
		values := make([]string, len(columns))
		for c, column := range columns {
			switch at := slices.Index(rows.Columns, column.Name); {
			case at >= 0 && column.Type == "timestamp" && len(row[at]) == len("2006-01-02"):
				values[c] = row[at] + " 00:00:00"
			case at >= 0:
				values[c] = row[at]
			case hivetables.FamilyOf(column.Type) == hivetables.Numbers:
				values[c] = strconv.Itoa(number + 1)
			default:
				values[c] = sampletest.Null
			}
		}
		text.WriteString(strings.Join(values, "\x01") + "\n")
	}
	statements := []string{strings.TrimSuffix(hql.CreateTable(table, columns, "textfile"), ";")}
	if table.Database != "" && !i.databases[table.Database] {
		statements, i.databases[table.Database] = slices.Insert(statements, 0, "create database if not exists "+hql.Identifier(table.Database)), true
	}
	for _, statement := range statements {
		if err := i.session.Exec(i.ctx, statement); err != nil {
			return err
		}
	}
	described, err := i.session.Query(i.ctx, hivetables.Describe(table))
	for _, row := range described.Values {
		if strings.HasPrefix(row[0].Text, "Location:") {
			folder := strings.TrimPrefix(strings.TrimSpace(row[1].Text), "file:")
			return os.WriteFile(filepath.Join(folder, "rows"), []byte(text.String()), 0o644)
		}
	}
	return cmp.Or(err, errors.New("the table has no folder"))
}
