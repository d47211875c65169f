// Package hivetest runs HQL on real Apache Hive, and SQL on H2 in Oracle mode, for tests.
//
// Each engine is one JVM that starts on first use and lives as long as the test binary. Maven
// resolves its jars once, and the result is kept in the user's cache folder. Where Java or Maven is
// missing a test is skipped, unless CI is "true"; "go test -short" always skips.
package hivetest

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
)

// Version is a release line of Hive.
type Version string

// The releases that the generated HQL must run on.
const (
	Hive4  Version = "4"
	Hive31 Version = "3.1"
	Hive23 Version = "2.3"
)

// versionsVariable selects the releases to test: "all", or a list such as "4,2.3".
const versionsVariable = "SCD2HIVE_TEST_HIVE"

// Versions returns the releases that SCD2HIVE_TEST_HIVE selects; Hive 4 when it is unset.
func Versions(tb testing.TB) []Version {
	tb.Helper()
	versions, err := parseVersions(os.Getenv(versionsVariable))
	if err != nil {
		tb.Fatal(err)
	}
	return versions
}

func parseVersions(list string) ([]Version, error) {
	all := []Version{Hive4, Hive31, Hive23}
	switch list {
	case "":
		return []Version{Hive4}, nil
	case "all":
		return all, nil
	}
	var versions []Version
	for name := range strings.SplitSeq(list, ",") {
		version := Version(strings.TrimSpace(name))
		if !slices.Contains(all, version) {
			return nil, fmt.Errorf(`%s names %q; want "all" or some of %v, with commas between`, versionsVariable, name, all)
		}
		versions = append(versions, version)
	}
	return versions, nil
}

// ForEachVersion runs test as a subtest on each selected release, with an empty warehouse.
func ForEachVersion(t *testing.T, test func(t *testing.T, hive *Hive)) {
	t.Helper()
	for _, version := range Versions(t) {
		t.Run("hive"+string(version), func(t *testing.T) { test(t, Open(t, version)) })
	}
}
