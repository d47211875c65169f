// Package proptest runs property tests from a fixed seed, so that a run can be repeated.
package proptest

import (
	"flag"
	"testing"

	"pgregory.net/rapid"
)

const (
	seedFlag    = "rapid.seed"
	defaultSeed = "1"
)

// Check is rapid.Check. Pass -rapid.seed or -rapid.checks to look at other cases.
func Check(t *testing.T, property func(*rapid.T)) {
	t.Helper()
	if seed := flag.Lookup(seedFlag).Value; seed.String() == "0" {
		if err := seed.Set(defaultSeed); err != nil {
			t.Fatal(err)
		}
	}
	rapid.Check(t, property)
}
