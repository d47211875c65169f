package export_test

import (
	"bytes"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"scd2hive/hql/proptest"
	"scd2hive/translate/datastage/export"
	"scd2hive/translate/datastage/graph"
)

func TestAnExportThatIsCutOffIsReportedAsThat(t *testing.T) {
	for format, write := range writers {
		whole := write(everyKind()...)
		// Before this, too little is left to tell the format.
		start := max(bytes.Index(whole, []byte("END HEADER")), bytes.Index(whole, []byte("<Job ")), len("PK34"))
		check := func(t interface{ Fatalf(string, ...any) }, length int) {
			objects, err := tryRead(whole[:length], export.Options{})
			lastLine := string(bytes.TrimSpace(whole[bytes.LastIndexByte(bytes.TrimSpace(whole[:length]), '\n')+1 : length]))
			if len(objects) > 0 && err == nil {
				if damage, ok := objects[len(objects)-1].(*graph.Damage); ok {
					err = damage
				}
			}
			// Nothing marks the end of a DSX file, so one that ends between two objects is whole.
			betweenObjects := strings.HasPrefix(lastLine, "END ") && bytes.Contains(whole, []byte("\n"+lastLine+"\r\n")) || lastLine == "</DSExport>"
			if betweenObjects != (err == nil) || err != nil && !strings.Contains(err.Error(), "cut short") {
				t.Fatalf("%s that ends in %q: %v", format, lastLine, err)
			}
		}
		proptest.Check(t, func(t *rapid.T) { check(t, rapid.IntRange(start, len(whole)-1).Draw(t, "length")) })
		if boundary := bytes.Index(whole, []byte("END DSJOB")); boundary > 0 {
			for length := boundary - 20; length < boundary+60; length++ {
				check(t, length)
			}
		}
	}
}
