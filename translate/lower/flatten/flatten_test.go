package flatten

import (
	"slices"
	"testing"

	"scd2hive/translate/exprtest"
	"scd2hive/translate/finding"
	"scd2hive/translate/program"
)

// What the rewritten queries give is tested on Hive, by package lower.

func TestOnlyPlainSQLIsLeft(t *testing.T) {
	for _, c := range exprtest.Queries(t) {
		before := program.FormatQuery(c.Query)
		flat, _ := Query(c.Query, itemNames(c.Query), finding.Place{}, nil)
		if fault := leftOver(flat); fault != "" {
			t.Errorf("%s: %s is left in %s", c.Place, fault, program.FormatQuery(flat))
		}
		if program.FormatQuery(c.Query) != before {
			t.Errorf("%s: the input was changed", c.Place)
		}
	}
}

func leftOver(query program.Query) string {
	for _, branch := range Branches(query) {
		block, ok := branch.(*program.Select)
		switch {
		case !ok:
			return "a set operator"
		case block.Limit != nil || len(block.OrderBy) > 0:
			return "a limit or order"
		case anyContains(expressions(block), func(e program.Expr) bool { return isSubquery(e) || isRowNumber(e) }):
			return "a subquery or ROWNUM"
		case block.Aggregates() && (block.Distinct || anyContains(expressions(block), isWindow)):
			return "grouping beside DISTINCT or a window"
		}
		fault := ""
		mapLeaves(block.From, func(leaf program.Relation) program.Relation {
			if derived, ok := leaf.(*program.Derived); ok && fault == "" {
				fault = leftOver(derived.Query)
			}
			return leaf
		})
		if fault != "" {
			return fault
		}
	}
	return ""
}

func TestLayersThatOnlyRenameAreMerged(t *testing.T) {
	query := exprtest.Bound(t, "select who from (select called as who, tons from (select name as called, tons, came from ship) where tons > 1)")
	flat, _ := Query(query, []string{"who"}, finding.Place{}, nil)
	block := flat.(*program.Select)
	if _, isScan := block.From.(*program.Scan); !isScan || block.Where == nil || !slices.Equal(itemNames(block), []string{"who"}) {
		t.Errorf("got %s", program.FormatQuery(flat))
	}
}
