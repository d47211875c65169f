package syntax

import (
	"strings"
	"testing"

	"scd2hive/translate/oracle/lex"
)

func TestPastALimitTheRestOfAScriptIsUnread(t *testing.T) {
	for limit, body := range map[string]string{
		"statements that write": strings.Repeat("delete from t;\n", maxWrites+1),
		"tokens":                "v := 0" + strings.Repeat("+1", maxTokens/2) + ";",
	} {
		statements := Parse("delete from a;\nbegin\n"+body+"\nend;\n/\ndelete from z;\n", lex.Options{}).Statements
		rest, isUnread := statements[len(statements)-1].(*Unread)
		if len(statements) != 2 || !isUnread || rest.Line != 2 || !rest.Writes || !strings.Contains(rest.Notes[0].Message, limit) {
			t.Errorf("%s: got %d statements, the last at line %d", limit, len(statements), statements[len(statements)-1].Origin().Line)
		}
	}
}
