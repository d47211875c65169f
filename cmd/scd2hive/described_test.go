package main

import (
	"os"
	"path/filepath"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"scd2hive/translate"
)

func TestBeelinesOutputIsReadAsPowerShellSavesIt(t *testing.T) {
	saved, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String("scd2hive-table ods.shop\r\n名称\tstring\t\r\n")
	if err != nil {
		t.Fatal(err)
	}
	path := filepath.Join(t.TempDir(), "described.txt")
	if err := os.WriteFile(path, []byte(saved), 0o600); err != nil {
		t.Fatal(err)
	}
	flags, options := hiveFlags{tables: path + ".yaml"}, translate.Options{Schemas: []string{path}}
	if err := flags.addDefinitions(&options); err != nil || options.Hive["ods.shop"].TypeOf("名称") != "string" {
		t.Errorf("got %v and %v", options.Hive, err)
	}
}
