package hivetest

import "testing"

// H2 is one test's exclusive use of an H2 database in Oracle mode: a judge of what legacy SQL means
// that shares no code with the product.
type H2 struct {
	lease
}

// OpenH2 returns an empty database, which is the test's own until it ends.
func OpenH2(tb testing.TB) *H2 {
	tb.Helper()
	h2 := &H2{h2Engine.acquire(tb)}
	h2.Reset()
	return h2
}
