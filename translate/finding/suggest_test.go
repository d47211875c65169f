package finding

import (
	"strconv"
	"strings"
	"testing"
)

func TestTheNearestChoiceIsSuggested(t *testing.T) {
	choices := []string{"half-a-load", "null-blind-compare", "job-changed", "no-key", "客户名称", "地址"}
	for typed, want := range map[string]string{
		"JOB-CHAGNED": "job-changed",
		"null-blind":  "null-blind-compare",
		"nul-blind":   "null-blind-compare",
		"nokey":       "no-key",
		"客户":          "客户名称",
	} {
		if got := Suggest(typed, choices); !strings.HasPrefix(got, "did you mean "+strconv.Quote(want)) {
			t.Errorf("%s: %s; want %s", typed, got, want)
		}
	}
}
