package syntax

import (
	"strconv"

	"scd2hive/translate/finding"
	"scd2hive/translate/oracle/lex"
)

// noteCheck remembers a query, just read, that may be there to end the script by failing.
//
//	SELECT 1 / COUNT(*) FROM stage;
func (p *parser) noteCheck(statement Statement) {
	if _, shown := statement.(*Harmless); !shown || !p.exitsOnError || len(p.buffer) == 0 || !p.buffer[0].IsAny("select", "with") {
		return
	}
	for i, token := range p.buffer[:len(p.buffer)-1] {
		divisor, _ := strconv.ParseFloat(p.buffer[i+1].Text, 64)
		if token.Is("/") && divisor == 0 || token.Is("to_number") && p.buffer[min(i+2, len(p.buffer)-1)].Kind == lex.String {
			p.check = statement.Origin().Line
		}
	}
}

// doubtsWhetherRun says why SQL*Plus may not run the statement that starts on a line.
func (p *parser) doubtsWhetherRun(line int) (doubts []finding.Finding) {
	if line == p.continued {
		doubts = append(doubts, note(finding.AssumedCode, line,
			"the command above ends with a hyphen, so SQL*Plus takes this line for more of it; the statement was read as if it ran"))
	}
	if p.check > 0 {
		doubts = append(doubts, note(finding.AssumedCode, p.check, "this query ends the script if it fails, and may be meant to; the HQL does not run it"))
	}
	return doubts
}
