package settings_test

import (
	"strings"
	"testing"

	"scd2hive/translate/oracle"
	"scd2hive/translate/settings"
)

func TestRoutinesAreReadAndChecked(t *testing.T) {
	config, err := settings.ParseConfig("c.yaml", []byte("version: 1\nroutines:\n  ETL.Clear: truncates\n"))
	if err != nil || config.UnseenCode().Routines["etl.clear"] != oracle.Truncates {
		t.Errorf("got %v, %v", config.Routines, err)
	}
	for _, entry := range []string{"etl.clear: empties", `"log[": harmless`} {
		if _, err := settings.ParseConfig("c.yaml", []byte("version: 1\nroutines:\n  "+entry)); err == nil || !strings.Contains(err.Error(), "c.yaml:3") {
			t.Errorf("%s: got %v", entry, err)
		}
	}
}
