package main

import (
	"os"
	"path/filepath"
	"testing"

	"scd2hive/translate"
	"scd2hive/translate/settings"
)

// released holds what the binary of that commit wrote for the samples. It is never written again.
const released = "testdata/447df99"

func TestDecisionsOfAReleaseStayConfirmed(t *testing.T) {
	configuration, err := settings.ReadConfig(filepath.Join(released, "scd2hive.yaml"))
	if err != nil {
		t.Fatal(err)
	}
	folder := filepath.Join(released, "decisions")
	files, err := os.ReadDir(folder)
	if err != nil || len(files) == 0 {
		t.Fatalf("no decisions in %s: %v", folder, err)
	}
	project, err := translate.Open(t.Context(), translate.Options{Paths: []string{"../../samples"}, Config: configuration, Decisions: folder}, nil)
	if err != nil {
		t.Fatal(err)
	}
	loads := map[string]*translate.Load{}
	for _, load := range project.Loads {
		loads[load.ID+".yaml"] = load
	}
	for _, file := range files {
		switch load := loads[file.Name()]; {
		case load == nil:
			t.Errorf("%s belongs to no load", file.Name())
		case !load.Confirmed || load.Status != translate.Ready:
			t.Errorf("%s is %s, confirmed %t: %v", load.ID, load.Status, load.Confirmed, load.Findings)
		}
	}
}
